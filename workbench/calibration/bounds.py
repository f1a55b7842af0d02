"""The range of LRs that a set of known comparisons can support."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Floats
from workbench.calibration.base import Calibrator
from workbench.calibration.classes import sorted_classes
from workbench.calibration.logistic import Logistic
from workbench.errors import InputError
from workbench.models.given import Parameters, vector

_STEP = 0.01


class Bounds(NamedTuple):
    """The least and the greatest log10 LR to report.

    Parameters
    ----------
    lower, upper
        At most zero, and at least zero.

    Examples
    --------
    >>> np.clip([-5, 0.5, 5], *Bounds(-2, 1.5)).tolist()
    [-2.0, 0.5, 1.5]
    """

    lower: float
    upper: float


def elub(*, same_source: ArrayLike, different_source: ArrayLike) -> Bounds:
    """Empirical lower and upper bounds of log10 LRs, to 0.01 (Vergeer et al. 2016).

    They enclose the thresholds at which deciding by the LRs costs no more than ignoring them, even after one
    misleading LR is added to each class.

    Parameters
    ----------
    same_source, different_source
        The log10 LRs of known comparisons.

    Returns
    -------
    Bounds
        The lower and the upper bound.

    Examples
    --------
    >>> elub(same_source=np.linspace(0, 4, 50), different_source=np.linspace(-5, 0.5, 500))
    Bounds(lower=-1.5, upper=2.31)
    """
    same, different = sorted_classes(same_source, different_source)
    least = max(min(same[0], different[0], 0), -np.log10(len(same) + 1))
    most = min(max(same[-1], different[-1], 0), np.log10(len(different) + 1))
    steps = np.arange(least // _STEP, most // _STEP + 2)
    thresholds = steps * _STEP
    missed = (np.searchsorted(same, thresholds, "right") + 1) / (len(same) + 1)
    accepted = 1 - np.searchsorted(different, thresholds, "right") / (len(different) + 1)
    worse = steps[missed + 10**thresholds * accepted > np.minimum(10**thresholds, 1)]
    lower = np.max(worse[worse <= 0] + 1, initial=steps[0])
    upper = np.min(worse[worse >= 0] - 1, initial=steps[-1])
    return Bounds(round(float(min(lower, 0)) * _STEP, 2) + 0.0, round(float(max(upper, 0)) * _STEP, 2) + 0.0)


@dataclass(eq=False)
class Bounded(Calibrator):
    """A calibrator whose LRs are held within the ELUB ``bounds`` of the scores it was fitted on.

    Parameters
    ----------
    calibrator
        The calibrator to bound, logistic by default. Its fitted copy is ``unbounded``.

    Examples
    --------
    >>> fitted = Bounded().fit(same_source=np.linspace(0, 4, 50), different_source=np.linspace(-5, 0.5, 500))
    >>> fitted.log10_lr([-100, 100]).tolist() == list(fitted.bounds)
    True
    """

    title = "bounded"
    calibrator: Calibrator = field(default_factory=Logistic)

    def _fit(self, same: Floats, different: Floats) -> None:
        inner = self.calibrator.fitted_on(same_source=same, different_source=different)
        bounds = elub(same_source=inner.log10_lr(same), different_source=inner.log10_lr(different))
        self._restore({"unbounded": inner, "bounds": bounds})

    def _restore(self, parameters: Parameters) -> None:
        self.unbounded: Calibrator = parameters["unbounded"]
        self.bounds = Bounds(*vector(parameters["bounds"], "bounds", 2, "ends").tolist())
        if not self.bounds.lower <= 0 <= self.bounds.upper:
            raise InputError("'bounds' must lie on either side of zero, the lower first.")
        self.parameters = {"unbounded": self.unbounded, "bounds": self.bounds}

    def _log10_lr(self, scores: Floats) -> Floats:
        return np.clip(self.unbounded.log10_lr(scores), *self.bounds)
