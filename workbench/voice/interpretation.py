"""The second stage of Drygajlo's method: from the scores of any recogniser to a likelihood ratio."""

from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd

from workbench.arrays import Floats
from workbench.calibration import Bounds, KernelDensities, elub
from workbench.errors import InputError
from workbench.voice.conditions import Condition, UnlikeConditions
from workbench.voice.features import BAND, Band

MIN_WITHIN, MIN_BETWEEN = 5, 10  # the fewest scores that give an LR


@dataclass(frozen=True, eq=False, kw_only=True)
class CaseScores:
    """What a recogniser says about one case.

    Attributes
    ----------
    evidence
        E: the trace against the suspect's model.
    within
        Pieces of the control recordings, each with ``piece_seconds`` of speech, against the suspect's model.
    between
        The trace against the model of each speaker in the population.
    band
        The frequencies that were analysed, in Hz.
    """

    evidence: float
    within: Floats
    between: Floats
    piece_seconds: float | None = None
    band: Band = BAND
    conditions: tuple[Condition, ...] = ()
    recogniser: str = ""
    notes: tuple[str, ...] = ()

    @property
    def ruled_out(self) -> bool:
        """Whether the ``conditions`` differ too much for an LR, or the scores betray a difference that they miss.

        With within-source scores below between-source ones, a poor fit to the suspect would count against them.
        """
        if not self.conditions:
            return False
        return any(row.rules_out for row in self.conditions) or bool(np.median(self.within) <= np.median(self.between))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CaseResult:
    """The LR that the suspect, and not another speaker of the population, is the source of the trace.

    Attributes
    ----------
    log10_lr
        The figure to report: within ``bounds``, and level where E lies beyond all the scores.
    raw_log10_lr
        The plain ratio of the two densities at E, as in the paper.
    evidence, within
        As used here, which may differ from those in ``scores``.
    """

    log10_lr: float
    raw_log10_lr: float
    bounds: Bounds
    evidence: float
    within: Floats
    between: Floats
    kernels: KernelDensities
    scores: CaseScores
    notes: tuple[str, ...]

    @property
    def hypothetical(self) -> bool:
        """Whether E is another value than the measured one, so that this is no result of the case."""
        return self.evidence != self.scores.evidence

    @property
    def at_bound(self) -> bool:
        return self.log10_lr in self.bounds

    @property
    def heights(self) -> tuple[float, float]:
        """The within-source and the between-source density at E."""
        within, between = self.kernels.densities(self.evidence)
        return float(within), float(between)

    def densities(self, points: int = 200) -> dict[str, Floats]:
        """``score``, ``within`` and ``between``: the paper's Figure 2, on an axis that no setting moves."""
        seen = np.r_[self.scores.within, self.between, self.scores.evidence]
        margin = np.ptp(seen) / 5 or 1
        score = np.linspace(seen.min() - margin, seen.max() + margin, points)
        within, between = self.kernels.densities(score)
        return {"score": score, "within": within, "between": between}

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Lengths, sampling rates, bandwidths and noise of R against P, and of C against the trace."""
        return pd.DataFrame(self.scores.conditions, columns=list(Condition._fields))

    def __repr__(self) -> str:
        return f"<CaseResult: log10 LR {self.log10_lr:.2f} at E = {self.evidence:.3g}>"

    def _repr_html_(self) -> str:
        figures = {
            "E": f"{self.evidence:.3g}",
            "within- and between-source scores": f"{len(self.within):,} and {len(self.between):,}",
            "log<sub>10</sub> ratio of the densities": f"{self.raw_log10_lr:.2f}",
            "bounds": "{:.2f} to {:.2f}".format(*self.bounds),
            "log<sub>10</sub> LR": f"{self.log10_lr:.2f}",
        }
        rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in figures.items())
        conditions = self.conditions.to_html(index=False) if self.scores.conditions else ""
        return f"<table>{rows}</table>{conditions}" + "".join(f"<p>{escape(note)}</p>" for note in self.notes)


def interpret(
    scores: CaseScores, *, smoothing: float = 1.0, evidence: float | None = None, control_pieces: int | None = None
) -> CaseResult:
    """Kernel densities of the within- and between-source scores, and their ratio at E within ELUB bounds.

    Parameters
    ----------
    smoothing
        Multiplies both bandwidths, which follow Silverman's rule.
    evidence
        Another value of E, to see what it would give.
    control_pieces
        Use only this many of the within-source scores, from the first.

    Raises
    ------
    UnlikeConditions
        Where R is unlike P, or C unlike the trace, in a way that was not removed.
    """
    if scores.ruled_out:
        raise UnlikeConditions(scores.conditions)
    e = float(scores.evidence if evidence is None else evidence)
    within, between = np.ravel(scores.within).astype(float), np.ravel(scores.between).astype(float)
    within = within if control_pieces is None else within[: max(control_pieces, 0)]
    if len(within) < MIN_WITHIN or len(between) < MIN_BETWEEN:
        raise InputError(
            f"An LR needs at least {MIN_WITHIN} within-source and {MIN_BETWEEN} between-source scores, and there are"
            f" {len(within)} and {len(between)}. Add control speech of the suspect, or speakers to the population."
        )
    seen = np.r_[within, between]
    if not np.isfinite([e, *seen]).all():
        raise InputError("E and every within-source and between-source score must be finite numbers.")
    kernels = KernelDensities(smoothing=smoothing, penalised=False).fit(same_source=within, different_source=between)
    # Beyond the scores the wider kernel always wins, whichever side E is on.
    held = float(np.clip(e, seen.min(), seen.max()))
    (raw, nearest), same, different = np.split(kernels.log10_lr(np.r_[e, held, seen]), [2, 2 + len(within)])
    bounds = elub(same_source=same, different_source=different)
    log10_lr = float(np.clip(nearest, *bounds))

    notes = [] if e == scores.evidence else [f"E is hypothetical: the measured value is {scores.evidence:.3g}."]
    if held != e:
        notes.append("E lies beyond all the within- and between-source scores, so the LR is that of the nearest one.")
    if log10_lr != nearest:
        notes.append(
            f"The LR is held at the most that {len(within):,} within-source and {len(between):,} between-source scores"
            " can support."
        )
    return CaseResult(
        log10_lr=log10_lr,
        raw_log10_lr=float(raw),
        bounds=bounds,
        evidence=e,
        within=within,
        between=between,
        kernels=kernels,
        scores=scores,
        notes=(*notes, *scores.notes),
    )
