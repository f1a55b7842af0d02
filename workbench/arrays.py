"""Array types and constants shared by every layer."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

LN10 = math.log(10)
LN2PI = math.log(2 * math.pi)

_BLOCK = 2_000_000  # numbers in one temporary array: 16 MB


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Cut ``rows`` into slices small enough that ``width`` numbers a row stay in modest memory."""
    step = max(1, _BLOCK // max(1, width))
    return (slice(start, start + step) for start in range(0, rows, step))


def mid_ranks(ascending: Floats, at: Floats) -> Floats:
    """How many of the sorted values lie below each point. One that is equal counts as a half."""
    return (np.searchsorted(ascending, at, "left") + np.searchsorted(ascending, at, "right")) / 2


def area_under_roc(same: Floats, different: Floats) -> float:
    """The chance that a same-source value exceeds one of the sorted different-source values."""
    return float(mid_ranks(different, same).mean() / len(different))


def correlations(covariance: Floats) -> Floats:
    """The correlation matrix of a covariance matrix, with NaN for whatever does not vary."""
    spread = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), np.nan))
    return covariance / np.outer(spread, spread)
