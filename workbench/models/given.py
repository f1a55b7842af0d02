"""Checks on parameters given by hand."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Floats, correlations
from workbench.errors import InputError

# Each model has its own names and shapes, and checks those that come from a file.
Parameters = dict[str, Any]


def finite_numbers(given: object, name: str) -> Floats:
    """An array of any shape."""
    try:
        numbers = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"'{name}' must be made of numbers.") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"'{name}' must be finite.")
    return numbers


def number(given: object, name: str, above: float = -np.inf, below: float = np.inf) -> float:
    """One finite number, strictly between the limits."""
    value = finite_numbers(given, name)
    if value.size != 1 or not above < value.item() < below:
        limits = [f" {word} {limit:g}" for word, limit in (("above", above), ("below", below)) if np.isfinite(limit)]
        raise InputError(f"'{name}' must be a number{' and'.join(limits)}.")
    return value.item()


def whole(given: object, name: str, least: int, most: int) -> int:
    """A whole number from ``least`` to ``most``."""
    if not isinstance(given, int | np.integer) or not least <= given <= most:
        raise InputError(f"'{name}' must be a whole number from {least:,} to {most:,}.")
    return int(given)


def vector(given: ArrayLike, name: str, p: int, things: str = "features") -> Floats:
    """One number for each of p features, or other ``things``."""
    values = np.atleast_1d(finite_numbers(given, name))
    if values.shape != (p,):
        raise InputError(f"'{name}' must hold one number for each of the {p} {things}.")
    return values


def points(given: ArrayLike, name: str, p: int) -> Floats:
    """Rows of p features."""
    values = finite_numbers(given, name)
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or values.shape[1] != p or not len(values):
        raise InputError(f"'{name}' must have one row for each source and one column for each of the {p} features.")
    return values


def covariance(given: ArrayLike, name: str, p: int) -> Floats:
    """A p × p covariance matrix, which may be given as its p variances."""
    matrix = finite_numbers(given, name)
    matrix = np.diag(np.atleast_1d(matrix)) if matrix.ndim < 2 else matrix
    if matrix.shape != (p, p) or np.diag(matrix).min() <= 0:
        raise InputError(f"'{name}' must be a {p} × {p} covariance matrix with positive variances.")
    correlation = correlations(matrix)
    if np.abs(correlation - correlation.T).max() > 1e-8 or np.linalg.eigvalsh(correlation).min() < -1e-8:
        raise InputError(f"'{name}' is not a covariance matrix: it must be symmetric, with no negative eigenvalue.")
    return matrix


def interval(given: ArrayLike, name: str) -> tuple[float, float]:
    """A lower and a higher limit."""
    limits = finite_numbers(given, name)
    if limits.shape != (2,) or limits[0] >= limits[1]:
        raise InputError(f"'{name}' must be two numbers, the lower first.")
    return float(limits[0]), float(limits[1])
