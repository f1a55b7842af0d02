"""An exercise, and how it judges an answer. Nothing here knows of widgets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.course.answers import digits, percent, readings

T = TypeVar("T")

TOLERANCE = 0.03  # room for rounding along the way


class Feedback(NamedTuple):
    right: bool
    words: str


@dataclass(frozen=True)
class Number:
    """``slips`` are the results of typical mistakes, each with what to say about it.

    A ``share`` is written as a percentage. An ``exact`` answer is a count, which no rounding excuses.
    """

    question: str
    answer: float
    _: KW_ONLY
    hint: str
    solution: str
    slips: Sequence[tuple[float, str]] = ()
    share: bool = False
    exact: bool = False

    @property
    def key(self) -> str:
        return self._written(self.answer)

    def _written(self, value: float) -> str:
        return percent(value) if self.share else digits(value)

    def _near(self, value: float, target: float) -> bool:
        if self.exact:
            return math.isclose(value, target)
        two_figures = float(f"{target:.2g}")
        return math.isclose(value, target, rel_tol=TOLERANCE) or math.isclose(value, two_figures)

    def check(self, typed: str) -> Feedback:
        values = readings(typed)
        if not values:
            return Feedback(False, "Type one number, such as 250, 0.05, 1/20 or 5%.")
        if any(self._near(value, self.answer) for value in values):
            return Feedback(True, f"Right: {self.key}.")
        slips = [*self.slips]
        if self.share:
            slips.append((100 * self.answer, "If you mean a percentage, add the % sign."))
        for slip, words in slips:
            if any(self._near(value, slip) for value in values):
                return Feedback(False, f"Not yet. {words}")
        close = not self.exact and math.isclose(values[0], self.answer, rel_tol=0.15)
        advice = "That is close, so keep more figures as you work." if close else "Try the hint."
        return Feedback(False, f"Not yet: the answer is not {self._written(values[0])}. {advice}")


@dataclass(frozen=True)
class Choice:
    """``wrong`` maps each of the other options to what is wrong with it."""

    question: str
    answer: str
    wrong: Mapping[str, str]
    _: KW_ONLY
    hint: str
    solution: str

    @property
    def key(self) -> str:
        return self.answer

    def check(self, chosen: str) -> Feedback:
        if chosen == self.answer:
            return Feedback(True, "Right. The worked solution says why.")
        return Feedback(False, f"Not yet. {self.wrong[chosen]}" if chosen in self.wrong else "Choose an answer first.")


Exercise = Number | Choice


def pick(rng: np.random.Generator, *options: T) -> T:
    return options[rng.integers(len(options))]
