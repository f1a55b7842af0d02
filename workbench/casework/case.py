"""Everything that a case's result and its reports depend on."""

import hashlib
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple

from workbench.casework.scales import SCALES, Scale
from workbench.casework.wording import Wording
from workbench.data import File, Measurements, as_sample
from workbench.data.files import load
from workbench.errors import InputError

RECOMMENDED = "recommended"


class InputFile(NamedTuple):
    """A file that a table was read from."""

    role: str
    name: str
    sha256: str

    @classmethod
    def of(cls, role: str, file: File) -> "InputFile":
        loaded = load(file)
        return cls(role, loaded.name, hashlib.sha256(loaded.content).hexdigest())


class Subset(NamedTuple):
    """Some of the background's sources, as another choice of relevant population."""

    name: str
    sources: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Case:
    """Three tables, the method, and the words to report in. The samples may also be DataFrames or arrays.

    Attributes
    ----------
    model, bandwidth, seed
        "recommended" or a name from the catalogue, its λ if it has one, and the seed of every random split.
    second_population, subset
        Other choices of relevant population. They appear in the sensitivity table, and never change the LR.
    simulated
        Whether the data are invented, which every page and report then says.
    """

    background: Measurements
    control: Measurements
    recovered: Measurements
    _: KW_ONLY
    model: str = RECOMMENDED
    bandwidth: float | None = None
    seed: int = 0
    wording: Wording = field(default_factory=Wording)
    scale: Scale = SCALES["enfsi"]
    second_population: Measurements | None = None
    subset: Subset | None = None
    files: tuple[InputFile, ...] = ()
    simulated: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.background, Measurements):
            raise InputError("Give the background as Measurements, from read_measurements or Measurements.from_frame.")
        if self.seed < 0:
            raise InputError("The seed must be a whole number, 0 or above.")
        features = self.background.features
        for role in ("control", "recovered"):
            object.__setattr__(self, role, as_sample(getattr(self, role), features, role))
        if self.second_population is not None:
            object.__setattr__(self, "second_population", self.second_population.select(features))
        if self.subset is not None:
            self.background.of_sources(self.subset.sources)  # which objects to an unknown source

    @property
    def known_source(self) -> bool:
        """Whether the model conditions on the control's source, rather than setting one unknown source against two."""
        return self.model == "evett"

    @property
    def calculation(self) -> tuple[object, ...]:
        """All that the LR depends on. The tables in it compare by identity."""
        return self.background, self.control, self.recovered, self.model, self.bandwidth, self.seed

    @property
    def other_populations(self) -> list[Measurements]:
        others = [] if self.second_population is None else [self.second_population]
        if self.subset is not None:
            others.append(replace(self.background.of_sources(self.subset.sources), name=self.subset.name, notes=()))
        return others
