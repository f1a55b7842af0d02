"""A fast model for awkward data: Student-t differences within a source, over a kernel density between sources."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import gammaln

from workbench.arrays import LN2PI, Floats, blocks
from workbench.data import Measurements
from workbench.errors import InputError, listing
from workbench.models.base import Model, Pairs
from workbench.models.estimation import between_covariance, diagonalise, estimate_within
from workbench.models.given import number
from workbench.models.kernel import default_bandwidth
from workbench.models.sums import half_squares, log_kernel_sum

_DIRECTIONS = ("joint", "features", "decorrelated")
_FREEDOMS = np.geomspace(2, 100, 25)[:, None]
_RATES = np.geomspace(0.04, 120, 60)
_LEAST_SCATTER = 0.02  # of the pooled variance, so that replicates equal after rounding do not look exact
_FARTHEST = 3  # standard deviations, in every direction at once, beyond which a sample is no rarer
_STRAYS = 2  # sources' worth of the population's density that is spread widely, for samples unlike any seen


@dataclass(frozen=True)
class _Samples:
    """Means (k, q), scatters, their degrees of freedom, and row counts, in one group of q directions."""

    mean: Floats
    scatter: Floats
    freedom: Floats
    count: Floats


def _binned(points: Floats) -> tuple[Floats, Floats]:
    """Weighted grid points, a quarter apart, that stand for a column of numbers."""
    cell, rest = np.divmod(4 * (points - points.min()), 1)
    weights = np.bincount(np.r_[cell, cell + 1].astype(int), np.r_[1 - rest, rest])
    filled = np.flatnonzero(weights)
    return filled[:, None] / 4 + points.min(), np.log(weights[filled])


class _Group:
    """Directions that share each source's scale s, which is inverse gamma (``nu``/2, ``rate``/2)."""

    def __init__(self, sources: _Samples, variance: Floats, smoothing: float, spread_as_evidence: bool) -> None:
        k, self.q = sources.mean.shape
        logs = np.log(_RATES[:, None] + sources.scatter)
        freedoms, repeats = np.unique(sources.freedom, return_counts=True)
        likelihood = _FREEDOMS / 2 * (k * np.log(_RATES) - logs.sum(axis=1)) - logs @ sources.freedom / 2
        likelihood += (gammaln((_FREEDOMS + freedoms) / 2) - gammaln(_FREEDOMS / 2)) @ repeats[:, None]
        row, column = np.unravel_index(likelihood.argmax(), likelihood.shape)
        self.nu, self.rate = float(_FREEDOMS[row, 0]), float(_RATES[column])
        noise = 2 * np.mean(1 / sources.count)
        self.width = np.sqrt((smoothing * default_bandwidth(k, self.q)) ** 2 * variance + noise)
        self.spread = np.sqrt(variance + noise)
        centres = sources.mean / self.width
        self.centres: Floats
        self.log_weights: Floats
        self.centres, self.log_weights = _binned(centres[:, 0]) if self.q == 1 else (centres, np.zeros(k))
        self.k, self.spread_as_evidence = k, spread_as_evidence

    def log_density(self, mean: Floats) -> Floats:
        q = self.q
        seen = log_kernel_sum(mean / self.width, self.centres, self.log_weights) - np.sum(
            np.log(self.width) + LN2PI / 2
        )
        stray = gammaln(2 + q / 2) - q / 2 * np.log(4 * np.pi) - np.sum(np.log(self.spread))
        stray = stray - (2 + q / 2) * np.log1p(
            np.minimum(np.sum((mean / self.spread) ** 2, axis=1), _FARTHEST**2 * q) / 4
        )
        return np.logaddexp(seen, stray + np.log(_STRAYS)) - np.log(self.k + _STRAYS)

    def _integral(self, scatter: Any, freedom: Any) -> Floats:
        """log ∫ s^(−freedom/2) exp(−scatter/2s) over the prior of s, less constants."""
        return gammaln((self.nu + freedom) / 2) - (self.nu + freedom) / 2 * np.log(self.rate + scatter)

    def own_terms(self, samples: _Samples) -> Floats:
        """The part of the log LR that belongs to one sample."""
        terms = -self.log_density(samples.mean) / 2
        if self.spread_as_evidence:
            terms += self._integral(0, 0) / 2 - self._integral(samples.scatter, samples.freedom)
        return terms

    def shared_terms(self, squares: Floats, scatter: Floats, m: Any, n: Any) -> Floats:
        """The log density of a difference of means whose squared length is ``squares``."""
        noise, freedom = 1 / m + 1 / n, (m + n - 2) * self.q
        terms = self._integral(scatter + squares / noise, freedom + self.q) - self.q / 2 * np.log(np.pi * noise)
        return terms if self.spread_as_evidence else terms - self._integral(scatter, freedom)


@dataclass(eq=False, kw_only=True)
class Student(Model):
    """LR ≈ t(x̄ − ȳ) / √(g(x̄) g(ȳ)): an approximation that is meant to be calibrated.

    Each source has its own scale on U, so the difference t is Student's, widened or narrowed by the samples' own
    scatter. g is a kernel density of the source means, with a floor: rarity stops growing beyond the data, so that a
    wide enough gap always counts against one source.

    Parameters
    ----------
    directions
        ``"joint"`` gives a source one scale. ``"features"`` multiplies one LR for each feature, so that one wild
        feature does not spoil the rest. ``"decorrelated"`` does so after removing the within-source correlations.
    smoothing
        Multiplies the default bandwidth of g.
    spread_as_evidence
        Whether two samples that are about equally scattered count toward one source.
    """

    title: ClassVar[str] = "Student"
    directions: str = "joint"
    smoothing: float = 1.0
    spread_as_evidence: bool = False

    def _fit(self, background: Measurements) -> None:
        if self.directions not in _DIRECTIONS:
            raise InputError(f"'directions' must be one of {listing(_DIRECTIONS)}.")
        within, self._means = estimate_within(background, shrinkage=True), background.means
        self._origin, between = self._means.mean(axis=0), between_covariance(background, within)
        axes = diagonalise(self._origin, within, between, background.features, self._means)
        spread = np.sqrt(np.diag(within))
        if self.directions == "joint":
            self._rotation, self._columns = axes.rotation, [slice(None)]
        else:
            self._rotation, self._columns = np.diag(1 / spread), [slice(j, j + 1) for j in range(len(spread))]
        if self.directions == "decorrelated":  # the whitening that stays closest to the features
            values, vectors = np.linalg.eigh(within / np.outer(spread, spread))
            self._rotation = self._rotation @ (vectors / np.sqrt(values)) @ vectors.T
        variance = axes.between if self.directions == "joint" else np.var(self._means @ self._rotation, axis=0)
        smoothing = number(self.smoothing, "smoothing", above=0)
        self._groups = [
            _Group(sources, variance[columns], smoothing, self.spread_as_evidence)
            for sources, columns in zip(self._summaries(background), self._columns, strict=True)
        ]

    def _summaries(self, samples: Measurements) -> list[_Samples]:
        count, mean = samples.counts.astype(float), (samples.means - self._origin) @ self._rotation
        scatter = samples.totals((samples.residuals @ self._rotation) ** 2) + _LEAST_SCATTER * (count[:, None] - 1)
        return [
            _Samples(mean[:, c], scatter[:, c].sum(axis=1), (count - 1) * mean[:, c].shape[1], count)
            for c in self._columns
        ]

    def _log_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None) -> Floats:
        parts = list(zip(self._groups, self._summaries(controls), self._summaries(recovereds), strict=True))
        left = np.sum([group.own_terms(x) for group, x, _ in parts], axis=0)
        right = np.sum([group.own_terms(y) for group, _, y in parts], axis=0)
        if pairs is not None:
            i, j = pairs
            lrs = left[i] + right[j]
            for group, x, y in parts:
                squares = np.sum((x.mean[i] - y.mean[j]) ** 2, axis=1)
                lrs += group.shared_terms(squares, x.scatter[i] + y.scatter[j], x.count[i], y.count[j])
            return lrs
        lrs = left[:, None] + right
        # Samples all of one size share their gamma functions.
        n = parts[0][2].count if np.ptp(recovereds.counts) else float(recovereds.counts[0])
        for size in np.unique(controls.counts):
            alike = np.flatnonzero(controls.counts == size)
            for block in blocks(len(alike), 32 * len(right)):
                rows = alike[block]
                terms = np.zeros((len(rows), len(right)))
                for group, x, y in parts:
                    squares = np.abs(half_squares(x.mean[rows], y.mean, 2))
                    terms += group.shared_terms(squares, x.scatter[rows, None] + y.scatter, size, n)
                lrs[rows] += terms
        return lrs

    def _typical(self) -> Floats:
        means = (self._means - self._origin) @ self._rotation
        density = [group.log_density(means[:, c]) for group, c in zip(self._groups, self._columns, strict=True)]
        return self._means[np.argmax(np.sum(density, axis=0))]
