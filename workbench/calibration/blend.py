"""Fusion of many similar systems from few sources, where free logistic weights would overfit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from workbench.arrays import LN10, Floats
from workbench.calibration.base import Calibrator
from workbench.calibration.logistic import Logistic, softplus

_COMPRESS = 2.0  # log10 LRs within about ±2 are taken at face value, and larger ones by their order of magnitude
_PRIOR_WEIGHT = 8.0
_LEAST_WEIGHT = 0.03
_MOST_PAIRS = 20_000


def _loss(same: Floats, different: Floats) -> float:
    return float(softplus(-same).mean() + softplus(different).mean())


def _weights(same: Floats, different: Floats, start: Floats) -> Floats:
    """Logistic weights for natural-log LRs: none negative, and drawn toward ``start`` as far as data are few."""
    from scipy.optimize import minimize

    def objective(point: Floats) -> tuple[float, Floats]:
        a, b, moved = same @ point[1:] + point[0], different @ point[1:] + point[0], point[1:] - start
        pull_a, pull_b = -expit(-a) / len(a), expit(b) / len(b)
        gradient = np.r_[pull_a.sum() + pull_b.sum(), pull_a @ same + pull_b @ different + 2 * ridge * moved]
        return _loss(a, b) + ridge * float(moved @ moved), gradient

    ridge = _PRIOR_WEIGHT / len(same)
    limits = [(-np.inf, np.inf)] + [(0, np.inf)] * len(start)
    options = {"ftol": 1e-15, "gtol": 1e-10}
    return minimize(objective, np.r_[0, start], jac=True, method="L-BFGS-B", bounds=limits, options=options).x[1:]  # type: ignore[call-overload]


@dataclass(eq=False, kw_only=True)
class Blend(Calibrator):
    """Calibrate each system's log10 LRs, average them, and calibrate the average.

    ``weights`` sum to 1, or are all 0 where no system's LRs are higher for one source; every LR is then 1.
    ``cllrs`` is each system's Cllr after its own calibration, on the scores fitted to.
    """

    title: ClassVar[str] = "blend"

    def _fit(self, same: Floats, different: Floats) -> None:
        self._lines = [
            Logistic(compress=_COMPRESS).fit(same_source=a, different_source=b)
            for a, b in zip(same.T, different.T, strict=True)
        ]
        same, different = self._each(same), self._each(different)
        self.cllrs = np.array([_loss(LN10 * a, LN10 * b) for a, b in zip(same.T, different.T, strict=True)]) / np.log(4)
        useful = np.array([line.slopes[0] > 0 for line in self._lines])
        self.weights = useful.astype(float)
        if useful.sum() > 1:
            start = self.cllrs[useful] ** -4 / np.sum(self.cllrs[useful] ** -4)
            some = different[:: 1 + len(different) // _MOST_PAIRS]
            weights = _weights(LN10 * same[:, useful], LN10 * some[:, useful], start)
            weights = weights if weights.any() else start
            weights[weights < min(_LEAST_WEIGHT * weights.sum(), weights.max())] = 0
            self.weights[useful] = weights / weights.sum()
        self._last = Logistic().fit(same_source=same @ self.weights, different_source=different @ self.weights)

    def _each(self, scores: Floats) -> Floats:
        return np.array([line.log10_lr(s) for line, s in zip(self._lines, scores.T, strict=True)]).T

    def _log10_lr(self, scores: Floats) -> Floats:
        return self.of_chosen([scores[:, j] for j in np.flatnonzero(self.weights)], len(scores))

    def of_chosen(self, scores: Iterable[Floats], shape: int | tuple[int, ...]) -> Floats:
        """``log10_lr`` from the scores of only the systems that have weight, one array at a time."""
        average = np.zeros(shape)
        for j, values in zip(np.flatnonzero(self.weights), scores, strict=True):
            average += self.weights[j] * self._lines[j].log10_lr(values.ravel()).reshape(shape)
        return self._last.log10_lr(average.ravel()).reshape(shape) if self.weights.any() else average
