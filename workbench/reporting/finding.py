"""What a court is told, whatever the evidence and the method."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.casework import SCALES, Scale, Wording, validates
from workbench.charts import Plot, court
from workbench.errors import InputError
from workbench.reporting.sentences import Bounds
from workbench.validation import Performance


class Exhibit(NamedTuple):
    """A chart under one plain ``sentence``, with a ``caption``. ``charts.court`` draws suitable ones."""

    plot: Plot
    sentence: str
    caption: str = ""


class Answer(NamedTuple):
    """The LR if things were as ``supposing`` says: "Only fragment 2"."""

    supposing: str
    log10_lr: float
    bounds: Bounds = None


class WhatIf(NamedTuple):
    """A cross-examiner's question. A slider runs from the actual result through the ``answers``."""

    question: str
    answers: tuple[Answer, ...]
    explanation: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """What the Courtroom steps are made from. All its words are for a lawyer.

    Attributes
    ----------
    wording
        The propositions and the population. Empty phrases get general ones.
    known_source
        Whether the LR sets the control's own source against others, rather than one unknown source against two.
    log10_lr, bounds
        The result, and the least and greatest log10 LR that the data support, if it is bounded.
    performance
        The method's LRs on known cases. If it is None or its Cllr is 1 or more, the steps give no figure.
    likeness, rarity
        How alike the samples are, and how common such measurements are. A step without its exhibit is left out.
    cautions
        Sentences that must be read with the result.
    simulated
        Whether the data are invented, which every screen then says.
    """

    wording: Wording = field(default_factory=Wording)
    known_source: bool = False
    log10_lr: float
    bounds: Bounds = None
    performance: Performance | None
    likeness: Exhibit | None = None
    rarity: Exhibit | None = None
    what_ifs: tuple[WhatIf, ...] = ()
    scale: Scale = SCALES["enfsi"]
    cautions: tuple[str, ...] = ()
    simulated: bool = False

    def __post_init__(self) -> None:
        if not np.isfinite([self.log10_lr, *(a.log10_lr for asked in self.what_ifs for a in asked.answers)]).all():
            raise InputError("A finding needs finite log10 LRs. Bound them first.")

    @property
    def words(self) -> Wording:
        return self.wording.completed(self.known_source)

    @property
    def reportable(self) -> bool:
        return validates(self.performance)


def likeness_exhibit(*, same_source: ArrayLike, different_source: ArrayLike, case: float, source: str) -> Exhibit:
    """From scores that rise as two samples are more alike. ``source`` is a singular noun: "window", "speaker"."""
    same, different = np.ravel(same_source), np.ravel(different_source)
    names = f"Pairs from the same {source}", f"Pairs not from the same {source}"
    return Exhibit(
        court.likeness(same, different, case, names),
        f"These two samples are {_place(same, case)} pairs known to come from the same {source}, and"
        f" {_place(different, case)} pairs known not to.",
        "Taller bars mean more pairs. Two measurements of one thing never agree exactly. Being alike is only half of"
        " the question: it also matters how common such measurements are.",
    )


def _place(known: np.ndarray, case: float) -> str:
    """Never "all": the known pairs are a sample, and a court could hear that as a claim of uniqueness."""
    below = np.mean(known < case)
    if 0.1 <= below <= 0.9:
        return "about as alike as ordinary"
    return f"{'more' if below > 0.5 else 'less'} alike than {'nearly all' if abs(below - 0.5) > 0.47 else 'most'}"
