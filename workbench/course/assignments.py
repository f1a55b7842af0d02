"""A different simulated case for each student, and the key to them all."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.course.lessons import generator, roll
from workbench.data import Measurements, csv_bytes, simulate
from workbench.errors import InputError
from workbench.models import TwoLevelKernel, TwoLevelNormal

_SOURCES, _ROWS, _DECIMALS = 100, 3, 6


@dataclass(frozen=True)
class Assignment:
    """Three simulated tables, and the truth about them."""

    background: Measurements
    control: Measurements
    recovered: Measurements
    same_source: bool

    def key(self) -> dict[str, object]:
        """The truth, and the log10 LRs of the two textbook models with their default settings."""
        models = {"normal": TwoLevelNormal(), "kernel": TwoLevelKernel()}
        return {"same_source": self.same_source} | {
            f"log10_lr_{name}": model.fit(self.background).compare(self.control, self.recovered).log10_lr
            for name, model in models.items()
        }


def assignment(student: object, *, secret: str = "", population: str = "glass") -> Assignment:
    """One student's case, from a population of ``simulate``. Without the ``secret``, nobody can draw it again."""
    rng = generator(student, f"assignment {secret}")
    same = bool(rng.integers(2))
    drawn = simulate(population, sources=_SOURCES + 2, replicates=2 * _ROWS, seed=int(rng.integers(2**63)))
    rows = drawn.values.round(_DECIMALS).reshape(_SOURCES + 2, 2 * _ROWS, -1)
    count = _SOURCES * 2 * _ROWS
    background = Measurements(
        rows[:_SOURCES].reshape(count, -1), drawn.sources[:count], drawn.features, name=drawn.name
    )
    control, recovered = (
        Measurements(values, np.full(_ROWS, role), drawn.features, name=f"the simulated {role} sample")
        for role, values in (("control", rows[-1, :_ROWS]), ("recovered", rows[-1 if same else -2, _ROWS:]))
    )
    return Assignment(background, control, recovered, same)


def write_assignments(
    folder: str | Path, students: Iterable[object], *, secret: str, population: str = "glass"
) -> pd.DataFrame:
    """Write each student's three CSV files to a subfolder of a new ``folder``. Returns the key, unwritten."""
    names = roll(students)
    subfolders = [re.sub(r"\W+", "-", name).strip("-").lower() for name in names]
    if "" in subfolders or len(set(subfolders)) < len(names):
        raise InputError("Each student needs a name that differs from the others' in its letters or digits.")
    cases = [assignment(name, secret=secret, population=population) for name in names]
    root = Path(folder)
    if root.exists():
        raise InputError(f"'{root}' exists already. Name a new folder, so that nothing is overwritten.")
    for subfolder, case in zip(subfolders, cases, strict=True):
        (root / subfolder).mkdir(parents=True)
        for role in "background", "control", "recovered":
            (root / subfolder / f"simulated-{role}.csv").write_bytes(csv_bytes(getattr(case, role).to_frame()))
    rows = zip(names, subfolders, cases, strict=True)
    return pd.DataFrame([{"student": name, "folder": subfolder} | case.key() for name, subfolder, case in rows])
