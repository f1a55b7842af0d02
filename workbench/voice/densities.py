"""The two kernel densities of a P/R/C case, and from them a curve of LRs that never falls as the score rises."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from workbench.arrays import Floats
from workbench.calibration import Bounds, elub
from workbench.calibration.curves import silverman_bandwidth
from workbench.errors import InputError

_EVEN = 101  # evenly spaced scores at which the curve is worked out
_MARKS = 16  # the most further places, at scores of each kind, in case those lie close together
_FAR = 300  # a kernel never falls below e to the minus this, so that every ratio is finite


class Curve(NamedTuple):
    """Log10 LRs that never fall from one of the ``scores`` to the next, and their ELUB bounds."""

    scores: Floats
    log10_lrs: Floats
    bounds: Bounds

    def at(self, score: float) -> float:
        return float(np.interp(score, self.scores, self.log10_lrs))

    def bounded_at(self, score: float) -> float:
        return min(max(self.at(score), self.bounds.lower), self.bounds.upper)


@dataclass(frozen=True, eq=False)
class Densities:
    """Within- and between-source scores, the usual bandwidth of each kind, and a ``grid`` of cells that spans them."""

    within: Floats
    between: Floats
    bandwidths: tuple[float, float]
    grid: Floats
    widths: Floats

    @classmethod
    def of(cls, within: Floats, between: Floats) -> Self:
        seen = np.concatenate([within, between])
        pooled = float(seen.std()) or 1.0
        marks = [np.sort(scores)[:: 1 + len(scores) // _MARKS] for scores in (within, between)]
        grid = np.union1d(np.concatenate(marks), np.linspace(seen.min(), seen.max(), _EVEN))
        bandwidths = silverman_bandwidth(within, pooled), silverman_bandwidth(between, pooled)
        return cls(within, between, bandwidths, grid, np.gradient(grid) if len(grid) > 1 else np.ones(1))

    def first(self, count: int) -> Self:
        """With only so many of the within-source scores."""
        within = self.within[:count]
        return replace(
            self, within=within, bandwidths=(silverman_bandwidth(within, self.bandwidths[0]), self.bandwidths[1])
        )

    @cached_property
    def height(self) -> float:
        """About the greatest density."""
        masses = map(self._masses, (self.within, self.between), self.bandwidths)
        return max(float(np.max(mass / self.widths)) for mass in masses)

    def _masses(self, scores: Floats, bandwidth: float) -> Floats:
        exponents = np.subtract.outer(scores / bandwidth, self.grid / bandwidth) ** 2
        kernels = np.exp(np.maximum(-0.5 * exponents, -_FAR))
        return kernels.sum(axis=0) * self.widths / (len(scores) * bandwidth * np.sqrt(2 * np.pi))

    def curve(self, smoothing: float) -> Curve:
        """A density on a few scores has holes, in which the plain ratio falls as the score rises.

        Wherever it does, the two densities are pooled over that stretch (PAV). Elsewhere the ratio stays as it is.
        """
        from scipy.optimize import isotonic_regression

        if not 0 < smoothing < np.inf:
            raise InputError("The smoothing must be a number above zero.")
        within = self._masses(self.within, smoothing * self.bandwidths[0])
        between = self._masses(self.between, smoothing * self.bandwidths[1])
        blocks = isotonic_regression(within / (within + between), weights=within + between).blocks
        pooled = np.log10(np.add.reduceat(within, blocks[:-1]) / np.add.reduceat(between, blocks[:-1]))
        lrs = np.maximum.accumulate(pooled).repeat(blocks[1:] - blocks[:-1])  # against the last digit's rounding
        same, different = (np.interp(scores, self.grid, lrs) for scores in (self.within, self.between))
        return Curve(self.grid, lrs, elub(same_source=same, different_source=different))
