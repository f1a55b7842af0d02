"""Whether two sets of recordings were made alike."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from workbench.voice.speech import Speech

_LENGTH_RATIO = 1.5
_EDGES = 75, 200  # Hz by which the lower and the upper edge of the band may differ


class Condition(NamedTuple):
    """One row of the comparison. ``alike`` is None where the quantity is unknown."""

    comparison: str
    quantity: str
    first: str
    second: str
    alike: bool | None


def compare_lengths(comparison: str, first: float, second: float) -> Condition:
    """Seconds of speech."""
    alike = max(first, second) <= _LENGTH_RATIO * min(first, second)
    return Condition(comparison, "length of speech", f"{first:.1f} s", f"{second:.1f} s", alike)


def compare_channels(comparison: str, first: Sequence[Speech], second: Sequence[Speech]) -> list[Condition]:
    """The sampling rates of the files, and the median edges of their bands."""
    if any(part.rate is None or part.band is None for part in (*first, *second)):
        return [Condition(comparison, name, "no audio", "no audio", None) for name in ("sampling rate", "bandwidth")]
    rates = [sorted({part.rate for part in side if part.rate}) for side in (first, second)]
    bands = [[median(part.band[edge] for part in side if part.band) for edge in (0, 1)] for side in (first, second)]
    rate_texts = [", ".join(f"{rate / 1000:g}" for rate in side) + " kHz" for side in rates]
    band_texts = [f"{round(low, -1):,.0f}–{round(high, -1):,.0f} Hz" for low, high in bands]
    alike = all(abs(a - b) <= most for a, b, most in zip(*bands, _EDGES, strict=True))
    return [
        Condition(comparison, "sampling rate", rate_texts[0], rate_texts[1], rates[0] == rates[1]),
        Condition(comparison, "bandwidth", band_texts[0], band_texts[1], alike),
    ]
