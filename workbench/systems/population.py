"""A density for samples like the background's, with tails as heavy as its own. The checks of scale rest on it.

Each feature is put on a scale between logarithmic and plain, and predicted from the sample's other features. A zero is
zero in any unit, so it counts as missing.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, log_softmax, logsumexp

from workbench.arrays import Floats, Ints, Mask
from workbench.data import Measurements
from workbench.models.rescaled import has_items
from workbench.systems.tails import any_of_each, held_out

_BENDS = (0.01, 1, 10)  # times a feature's median size. Its scale is plain below the bend, and logarithmic above
_CLIPPED = 0.02  # the share of each tail to which predictors are clipped, so that one slip stays in its column
_FREEDOM = 3  # of the inverse gamma law of a sample's own variance
_FARTHEST = 20  # standard errors from a prediction, beyond which no tail is trusted
_FALSE_ALARMS = 0.001  # the share of genuine samples that the fitted tails put outside
_FAR_TOGETHER = 7.5  # standard deviations, in a quarter of the features. No distribution has 2% so far out
_ERRORS = np.sinh(np.linspace(0, 16, 400))  # at which the density of a standard error is tabulated


@cache
def _student_laws() -> Floats:
    """The log densities of Student laws of many shapes and scales, a row for each."""
    nu, scale = 1 / np.linspace(0.025, 0.6, 20)[:, None, None], np.geomspace(0.2, 1.5, 16)[:, None]
    constant = gammaln((nu + 1) / 2) - gammaln(nu / 2) - np.log(nu * np.pi) / 2 - np.log(scale)
    return (constant - (nu + 1) / 2 * np.log1p((_ERRORS / scale) ** 2 / nu)).reshape(-1, len(_ERRORS))


def _error_law(errors: Floats) -> Floats:
    """The posterior mixture of those laws. A source counts once, so few sources leave heavy tails plausible."""
    k, p = errors.shape
    others = (np.sum(errors**2, axis=0) - errors**2) / (k - 1)
    known = np.abs(errors / np.sqrt(np.maximum(others, 1e-9)))[errors != 0]
    counts = np.bincount(np.searchsorted((_ERRORS[1:] + _ERRORS[:-1]) / 2, known), minlength=len(_ERRORS))
    return logsumexp(log_softmax(_student_laws() @ counts / p)[:, None] + _student_laws(), axis=0)


def _readings(values: Floats) -> Floats:
    return np.where(values == 0, np.nan, values)


class _Summary(NamedTuple):
    """By sample and feature: the number of readings, their mean (NaN if none) and their sum of squared deviations."""

    counts: Floats
    means: Floats
    scatter: Floats

    @classmethod
    def of(cls, samples: Measurements, rows: Floats) -> "_Summary":
        known = ~np.isnan(rows)
        counts = samples.totals(known.astype(float))
        means = samples.totals(np.where(known, rows, 0)) / np.where(counts > 0, counts, np.nan)
        return cls(counts, means, samples.totals(np.where(known, rows - means[samples.codes], 0) ** 2))

    @property
    def freedom(self) -> Floats:
        return np.maximum(self.counts - 1, 0)

    @property
    def within_variance(self) -> Floats:
        return self.scatter.sum(axis=0) / np.maximum(self.freedom.sum(axis=0), 1)


def _likeliest(background: Measurements, bends: Floats) -> Ints:
    """For each feature, the row of ``bends`` with the highest two-level likelihood, for Laplace errors."""
    values, costs = _readings(background.values), []
    for bend in bends:
        sources = _Summary.of(background, np.arcsinh(values / bend))
        within = np.sqrt(sources.scatter * sources.freedom).sum(axis=0) + 1e-9
        between = np.nanstd(sources.means, axis=0) + 1e-9
        cost = sources.freedom.sum(axis=0) * np.log(within) + np.sum(sources.counts > 0, axis=0) * np.log(between)
        costs.append(cost + np.nansum(np.log(np.hypot(values, bend)), axis=0))
    return np.argmin(np.round(costs, 6), axis=0)


def _slopes(deviations: Floats, sources: int) -> Floats:
    """The ridge regression of each column on the others."""
    spread, p = np.sqrt(np.mean(deviations**2, axis=0)) + 1e-9, deviations.shape[1]
    z = deviations / spread
    precision = np.linalg.inv(z.T @ z / len(z) + np.eye(p) * (0.03 + p / sources / 2))
    return (np.eye(p) - precision / np.diag(precision)) * spread / spread[:, None]


class Population:
    """The model of one background, which has several sources."""

    def __init__(self, background: Measurements) -> None:
        values, k = background.values, len(background.counts)
        self.features, self.ends = background.features, (values.min(axis=0), values.max(axis=0))
        self._mean, self._deviation = values.mean(axis=0), values.std(axis=0)
        bends = np.outer(_BENDS, np.nanmedian(np.abs(_readings(values)), axis=0))
        shapes = _likeliest(background, bends)
        self._bends = np.choose(shapes, bends)
        self.logarithmic = np.compress(shapes == 0, self.features).tolist()
        rows = self._scaled(_readings(values))
        levels = [background]  # a sample's rows may scatter as a source's do, or as the replicates of one item
        if has_items(background):
            levels.append(replace(background, sources=background.item_codes, items=None))
        self._within = np.array([[_Summary.of(level, rows).within_variance + 1e-12] for level in levels])
        self._clip = np.nanquantile(rows, [_CLIPPED, 1 - _CLIPPED], axis=0)
        self._centre = np.nanmean(np.clip(rows, *self._clip), axis=0)
        deviations, errors = self._deviations(rows), rows - self._centre
        self._slopes = _slopes(deviations, k)
        for held in held_out(background):
            inside = held[background.codes]
            centre = deviations[~inside].mean(axis=0)
            errors[inside] -= centre + (deviations[inside] - centre) @ _slopes(deviations[~inside] - centre, k)
        known = _Summary.of(background, errors)
        self._of_a_row = np.nanmean(errors**2, axis=0) + 1e-12
        self._of_replicates = np.minimum(known.within_variance, self._of_a_row)
        self._law = _error_law(np.nan_to_num(known.means / self._standard_error(known.counts)))
        beyond = 2 * np.cumsum((np.exp(self._law) * np.gradient(_ERRORS))[::-1])[::-1]
        self._limit = min(_FARTHEST, _ERRORS[np.argmax(beyond * len(self.features) < _FALSE_ALARMS)])

    def _scaled(self, values: Floats) -> Floats:
        return np.arcsinh(values / self._bends)

    def _deviations(self, scaled: Floats) -> Floats:
        return np.nan_to_num(np.clip(scaled, *self._clip) - self._centre)

    def _expected(self, scaled: Floats) -> Floats:
        return self._centre + self._deviations(scaled) @ self._slopes

    def _standard_error(self, counts: Floats) -> Floats:
        return np.sqrt(self._of_a_row - self._of_replicates * (1 - 1 / np.maximum(counts, 1)))

    def expected(self, samples: Measurements) -> Floats:
        """Each sample's scaled means, as its other features predict them."""
        return self._expected(_Summary.of(samples, self._scaled(_readings(samples.values))).means)

    def log_densities(self, samples: Measurements, expected: Floats, values: Floats, log_slopes: Floats) -> Floats:
        """The log density of each sample's columns, each given the others, if its rows were really ``values``.

        ``log_slopes`` are those of the conversion to them. The first of two tables takes the other columns as they
        stand, where they give ``expected``. The second takes them as converted too.
        """
        values = np.where(samples.values == 0, np.nan, values)
        new = _Summary.of(samples, self._scaled(values))
        stretch = samples.totals(np.where(samples.values == 0, 0, log_slopes - np.log(np.hypot(values, self._bends))))
        stretch /= np.where(new.scatter < 1e-20, np.maximum(new.counts, 1), 1)  # equal readings show one place only
        by_level = (_FREEDOM + new.freedom) * np.log1p(2 * new.scatter / self._within / _FREEDOM)
        rest = stretch + np.logaddexp.reduce(-(by_level + new.freedom * np.log(self._within)) / 2)
        errors = (new.means - np.stack([expected, self._expected(new.means)])) / self._standard_error(new.counts)
        return rest + np.interp(np.abs(np.nan_to_num(errors)), _ERRORS, self._law)

    def outside(self, samples: Measurements) -> Mask:
        """By sample and feature, what is too far from the background, whatever the cause."""
        samples = samples.select(self.features)
        rows = self._scaled(_readings(samples.values))
        given = _Summary.of(samples, rows)
        far = np.abs(given.means - self._expected(given.means)) > self._limit * self._standard_error(given.counts)
        far |= any_of_each(samples, np.abs(rows - self._expected(rows)) > _FARTHEST * np.sqrt(self._of_a_row))
        shifted = np.abs(samples.means - self._mean) > _FAR_TOGETHER * self._deviation
        return far | (shifted & (shifted.mean(axis=1, keepdims=True) >= 0.25))


def population_of(background: Measurements) -> Population | None:
    """The model of those features whose readings differ. There is none without such features, or with one source."""
    values = background.values
    differ = np.where(values == 0, np.inf, values).min(axis=0) < np.where(values == 0, -np.inf, values).max(axis=0)
    if len(background.counts) < 2 or not differ.any():
        return None
    return Population(background.select(np.compress(differ, background.features).tolist()))
