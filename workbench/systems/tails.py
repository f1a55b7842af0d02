"""Limits learnt from a background's own extremes, so that no check has to assume normal data."""

from collections.abc import Iterator

import numpy as np

from workbench.arrays import Floats, Ints, Mask
from workbench.data import Measurements

_FOLDS = 5
_FEWEST_IN_TAIL = 5


def within_spread(table: Measurements) -> Floats:
    """Each feature's pooled standard deviation within a source.

    Parameters
    ----------
    table
        Sources with one row add nothing.

    Returns
    -------
    (p,) array

    Examples
    --------
    >>> within_spread(wb.Measurements([[1], [2], [3], [9]], ["a", "a", "a", "b"], ["K"]))
    array([1.])
    """
    return np.sqrt(np.sum(table.residuals**2, axis=0) / max(len(table) - len(table.counts), 1))


def varying(table: Measurements) -> Measurements | None:
    """The features that vary within a source.

    Parameters
    ----------
    table
        Any measurements.

    Returns
    -------
    Measurements or None
        None if no feature does.

    Examples
    --------
    >>> varying(wb.Measurements([[1, 8], [2, 8]], ["a", "a"], ["weight", "diameter"])).features
    ('weight',)
    """
    kept = within_spread(table) > 1e-13 * np.abs(table.values).max(axis=0)  # more than floating-point error
    return table.select(np.compress(kept, table.features).tolist()) if kept.any() else None


def tail_limit(known: Floats, chance: float | Floats) -> Floats:
    """What a new value exceeds with about this chance.

    The largest √k values are given an exponential tail (peaks over a threshold). Its scale is at least half a standard
    deviation, since a few values can lie close together by luck.

    Parameters
    ----------
    known
        k values, or k rows with a column for each quantity.
    chance
        Small; it may be less than 1/k.

    Returns
    -------
    array
        A limit for each column, or for each chance. It is infinite if k is 1.

    Examples
    --------
    >>> print(tail_limit(np.arange(100.0), 0.001).round())
    155.0
    """
    size = min(len(known) - 1, max(_FEWEST_IN_TAIL, round(len(known) ** 0.5)))
    if size < 1:
        return np.full(np.broadcast_shapes(known.shape[1:], np.shape(chance)), np.inf)
    largest = np.sort(known, axis=0)[::-1]
    scale = np.maximum((largest[:size] - largest[size]).mean(axis=0), known.std(axis=0) / 2)
    return largest[size] + scale * np.log(size / len(known) / chance)


def value_ranks(background: Measurements) -> Ints:
    """Each source's place in an order that depends on its values alone, and not on names or the order of rows."""
    values = background.values
    standard = (values - values.mean(axis=0)) / np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
    return np.argsort(np.lexsort([background.totals(standard**power).sum(axis=1).round(8) for power in (3, 2, 1)]))


def evenly(background: Measurements, most: int) -> Measurements:
    """At most so many sources, picked by their values alone."""
    ranks = np.linspace(0, len(background.counts) - 1, most).round()
    return background.take(np.isin(value_ranks(background), ranks)[background.codes])


def held_out(background: Measurements) -> Iterator[Mask]:
    """The sources of each fold in turn."""
    fold = value_ranks(background) % _FOLDS
    return (fold == number for number in np.unique(fold))


def largest_of_each(samples: Measurements, per_row: Floats) -> Floats:
    """The largest of an (N, ...) array within each source, giving (k, ...)."""
    return np.maximum.reduceat(per_row[samples.by_source], samples.starts)


def any_of_each(samples: Measurements, per_row: Mask) -> Mask:
    """Whether an (N, ...) mask holds for any row of each source, giving (k, ...)."""
    return samples.totals(per_row.astype(float)) > 0


def ranges(samples: Measurements) -> Floats:
    """Each source's largest value less its smallest, by feature."""
    return largest_of_each(samples, samples.values) + largest_of_each(samples, -samples.values)
