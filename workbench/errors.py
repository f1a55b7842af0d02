"""The one exception that bad input raises."""

from collections.abc import Collection, Iterable


class InputError(ValueError):
    """The input cannot be used. The text names the file, column or source, and says what to do.

    Examples
    --------
    >>> wb.simulate("sand")
    Traceback (most recent call last):
    workbench.errors.InputError: There is no simulated population 'sand'. Choose ...
    """


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def one_of(given: str, name: str, choices: Collection[str]) -> str:
    """The word that was given, if it is among the choices. ``name`` says what it should name."""
    if given not in choices:
        raise InputError(f"There is no {name} '{given}'. Choose one of {listing(choices, len(choices))}.")
    return given
