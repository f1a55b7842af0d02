"""Increasing maps of each feature, learnt from a background. Unlike a logarithm, they take any value."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from workbench.arrays import Floats
from workbench.data import Measurements

_SHARES = np.linspace(0, 1, 12)
_NEIGHBOURHOOD = 0.15  # the share of sources, either side of a value, whose spread counts there
_POOLED_WEIGHT = 2  # in sources: how strongly a local spread is drawn to the overall one


@dataclass(frozen=True)
class Rescaling:
    """For each feature, knots and their new values. Lines join them, and continue at the overall slope."""

    knots: list[tuple[Floats, Floats]]

    def __call__(self, values: Floats) -> Floats:
        rescaled = np.empty_like(values)
        for column, result, (old, new) in zip(values.T, rescaled.T, self.knots, strict=True):
            beyond = column - np.clip(column, old[0], old[-1])
            result[:] = np.interp(column, old, new) + beyond * (new[-1] - new[0]) / (old[-1] - old[0])
        return rescaled


def _quantile_knots(background: Measurements, new: Floats) -> list[tuple[Floats, Floats]]:
    """Map quantiles to ``new``. Those that coincide, as at a detection limit, become one knot."""
    knots = []
    for old in np.quantile(background.values, _SHARES, axis=0).T:
        knot = np.cumsum(np.r_[0, np.diff(old) > 1e-7 * (old[-1] - old[0])])
        sizes = np.bincount(knot)
        knots.append((np.bincount(knot, old) / sizes, np.bincount(knot, new) / sizes))
    return knots


def normal_scores(background: Measurements) -> Rescaling:
    """Make each feature roughly normal over the population, which opens up crowded values."""
    return Rescaling(_quantile_knots(background, ndtri(0.02 + 0.96 * _SHARES)))


def even_spread(background: Measurements) -> Rescaling:
    """Make the spread within a source about the same at every level, as a logarithm does for concentrations."""
    replicated = background.counts > 1
    variances = background.totals(background.residuals**2)[replicated] / (background.counts[replicated, None] - 1)
    roots = (variances * (variances > 1e-20 * variances.max(axis=0))) ** 0.25  # rounding error is no spread
    knots = []
    for (old, share), level, root in zip(
        _quantile_knots(background, _SHARES), background.means[replicated].T, roots.T, strict=True
    ):
        grid = np.interp(np.arange(3 * len(old) - 2) / 3, np.arange(len(old)), old)
        middle = (grid[1:] + grid[:-1])[:, None] / 2
        gaps = (np.interp(middle, old, share) - np.interp(level, old, share)) / _NEIGHBOURHOOD
        weights = np.exp(-(gaps**2 + ((middle - level) / (level.std() + root.mean() ** 2)) ** 2) / 2)
        spread = ((weights @ root + _POOLED_WEIGHT * root.mean()) / (weights.sum(axis=1) + _POOLED_WEIGHT)) ** 2
        knots.append((grid, np.r_[0, np.cumsum(np.diff(grid) / spread)]))
    return Rescaling(knots)


RESCALINGS: dict[str, Callable[[Measurements], Rescaling]] = {
    "normal scores": normal_scores,
    "even spread": even_spread,
}
