"""An LR as people should read it."""

import math
from decimal import Decimal

from workbench.charts.guides import superscript

_LARGEST = 1e15  # beyond this a float holds no figure of the LR, as when a model is given the wrong units


def strength(log10_lr: float) -> Decimal:
    """The larger of LR and 1/LR, rounded down to two figures so that it never overstates: 999.6 becomes 990."""
    size = min(abs(log10_lr), _LARGEST) + 1e-12  # a logarithm's last bit must not turn 300 into 290
    exponent = math.floor(size) - 1
    return Decimal(f"{math.floor(10 ** (size - exponent))}e{exponent}")


def figure(log10_lr: float) -> str:
    """``strength`` in digits: 1.4, 300, 12,000, or 3.1 × 10¹⁵ where that is too long."""
    value = strength(log10_lr)
    if value.adjusted() < 9:
        return f"{value.normalize():,f}"
    first, second = value.as_tuple().digits
    return f"{first}.{second} × 10{superscript(value.adjusted())}"


def ratio(log10_lr: float) -> str:
    """The LR itself: 300, or 1/300."""
    digits = figure(log10_lr)
    if log10_lr >= 0 or digits == "1":
        return digits
    return f"1/({digits})" if "×" in digits else f"1/{digits}"
