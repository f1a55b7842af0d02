"""Speakers' and sessions' names, which decide what is kept apart."""

import numpy as np
import pandas as pd

from workbench.data.names import plain
from workbench.errors import InputError, listing


def require_one_spelling(names: np.ndarray, column: str, table: str) -> None:
    """Refuse 'Anna' beside 'anna.': taken for two people, one would inform the test of the other."""
    seen: dict[str, str] = {}
    for name in pd.unique(names):
        if (other := seen.setdefault(plain(name).rstrip("."), name)) != name:
            raise InputError(
                f"In {table}, the column '{column}' holds {listing([other, name])}. Spell them alike if they are the"
                " same, or more differently if not."
            )
