"""Checking the same-source and different-source numbers that every calibrator and metric starts from."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Floats
from workbench.errors import InputError


def as_numbers(values: ArrayLike, what: str) -> Floats:
    """An array of floats, which may be infinite but not missing."""
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} values must be numbers: {error}.") from None
    if numbers.size and np.isnan(numbers.min()):
        raise InputError(
            f"{np.isnan(numbers).sum():,} of the {numbers.size:,} {what} values are missing (NaN)."
            " Correct or remove them."
        )
    return numbers


def both_classes(same_source: ArrayLike, different_source: ArrayLike) -> tuple[Floats, Floats]:
    """Two arrays of numbers, neither of them empty."""
    classes = {"same-source": same_source, "different-source": different_source}
    same, different = (np.atleast_1d(as_numbers(values, what)) for what, values in classes.items())
    for what, numbers in zip(classes, (same, different), strict=True):
        if numbers.size == 0:
            raise InputError(f"There are no {what} values. Both kinds of comparison are needed: check the labels.")
    return same, different


def sorted_classes(same_source: ArrayLike, different_source: ArrayLike) -> tuple[Floats, Floats]:
    """``both_classes``, as flat, sorted, read-only copies."""
    same, different = (np.sort(numbers, axis=None) for numbers in both_classes(same_source, different_source))
    same.flags.writeable = different.flags.writeable = False
    return same, different
