"""What a comparison returns."""

from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Result:
    """A likelihood ratio, and the terms that sum to its base-10 logarithm.

    The numbers are floats, or arrays where ``lindley`` was given arrays.

    Attributes
    ----------
    baseline
        The log10 LR of two identical, perfectly typical samples.
    similarity
        What the difference between the samples changes.
    rarity
        What their place in the population changes.
    bound
        What limiting the LR to the range that the data support changes; zero for a plain model.
    monte_carlo_error
        The standard error of ``log10_lr`` where it comes from random draws, otherwise None.
    notes
        What a user should know before relying on the number.
    """

    log10_lr: Any
    baseline: Any
    similarity: Any
    rarity: Any
    bound: Any = 0.0
    monte_carlo_error: float | None = None
    model: str = ""
    notes: tuple[str, ...] = ()

    def noting(self, *notes: str) -> "Result":
        """This result with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def _repr_html_(self) -> str:
        terms = {"baseline": self.baseline, "similarity": self.similarity, "rarity": self.rarity}
        terms |= {"bound": self.bound} if np.any(self.bound) else {}
        terms |= {"log<sub>10</sub> LR": self.log10_lr}
        terms |= {} if self.monte_carlo_error is None else {"Monte Carlo error": self.monte_carlo_error}
        rows = "".join(
            f"<tr><th>{name}</th><td>{np.array2string(np.asarray(value), precision=3, threshold=8)}</td></tr>"
            for name, value in terms.items()
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<table><caption>{escape(self.model)}</caption>{rows}</table>{notes}"
