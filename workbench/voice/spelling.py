"""Speakers' and sessions' names, which decide what is kept apart, and what comes first."""

import numpy as np
import pandas as pd

from workbench.data.names import plain
from workbench.errors import InputError, listing

_DATES = "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y", "%d/%b/%y"


def require_one_spelling(names: np.ndarray, column: str, table: str) -> None:
    """Refuse 'Anna' beside 'anna.': taken for two people, one would inform the test of the other."""
    seen: dict[str, str] = {}
    for name in pd.unique(names):
        if (other := seen.setdefault(plain(name).rstrip("."), name)) != name:
            raise InputError(
                f"In {table}, the column '{column}' holds {listing([other, name])}. Spell them alike if they are the"
                " same, or more differently if not."
            )


def with_sortable_dates(sessions: np.ndarray, table: str) -> np.ndarray:
    """Sessions are ordered as text, so dates that a spreadsheet has saved with the year last get it back in front."""
    typed = pd.Series(sessions).str.replace("[-. ]", "/", regex=True)
    readings = [pd.to_datetime(typed, format=form, errors="coerce") for form in _DATES]
    readings = [dates for dates in readings if (dates.notna() == (typed != "")).all()]
    if len({tuple(dates.dropna().rank()) for dates in readings}) > 1:
        raise InputError(
            f"In {table}, the order of the sessions depends on whether the day or the month comes first in"
            f" {listing(pd.unique(sessions), 3)}. Write them as 2024-03-15, or number them."
        )
    return readings[0].dt.strftime("%Y-%m-%d").fillna("").to_numpy(str) if readings else sessions
