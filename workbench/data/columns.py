"""Decide which column of a table is the source, which the item, and which are features."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.cells import BELOW_LIMIT, NOT_AVAILABLE, QUANTITY, is_number
from workbench.data.conversion import as_text, table_name, to_numbers
from workbench.data.limits import MAX_FEATURES, MAX_ID_LENGTH
from workbench.data.names import find, plain, require
from workbench.data.questions import Ambiguous
from workbench.errors import InputError, listing

_NUMBERED = r"[_.#-]?(id|no|nr|num|number)?[.#]?"
_SOURCES = ("source", "speaker", "batch", "window", "object", "subject", "item", "sample", "specimen", "lot")
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|\.\.\.\d+|")
_IDENTIFIER = re.compile(rf"(?i:(source|item){_NUMBERED}|(.*[ _.-])?id)|.*[a-z]I[Dd]")
_COUNTER = re.compile(
    rf"({'|'.join(_SOURCES)}|piece|fragment|replicate|replica|rep|repeat|repetition|measurement|run|row|index|idx|obs"
    rf"|observation|session|recording|token|trial|tablet|spot|case|pair|fold|class|group|label|year|date|level_0)?{_NUMBERED}"
)
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|median|st(andar)?d?\.? ?dev(iation)?\.?|%?rsd", re.I)
_SPREAD = re.compile(r"s\.?d\.?|std|min|max|n|count", re.I)  # these could also be names


def with_text_names(frame: pd.DataFrame, name: str | None = None) -> pd.DataFrame:
    """A view whose column names are text without stray spaces."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a DataFrame, not a {type(frame).__name__}. For a file, use read_measurements.")
    frame = frame.set_axis([" ".join(str(column).split()) for column in frame.columns], axis=1)
    frame.attrs = ({"name": name} if name else {}) | dict(frame.attrs)
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"There is more than one column {listing(twice)} in {table_name(frame)}. Rename one.")
    return frame


def add_note(frame: pd.DataFrame, note: str) -> None:
    frame.attrs["notes"] = (*frame.attrs.get("notes", ()), note)


def suggest_columns(frame: pd.DataFrame) -> tuple[str | None, str | None, list[str]]:
    """A likely source, item and features, to pre-fill pickers. None where no column looks the part."""
    frame = with_text_names(frame)
    named = [c for word in _SOURCES for c in frame.columns if re.fullmatch(word + _NUMBERED, plain(c))]
    measured = default_features(frame)
    others = [c for c in frame.columns if c not in measured]
    repeated = [c for c in named + others if c in others and 1 < frame[c].nunique() < len(frame)]
    source = find("source", frame.columns) or next(iter(repeated + named), None)
    item = item_column(frame, None, source)
    return source, item, default_features(frame, source, item)


def source_column(frame: pd.DataFrame, source: str | None) -> str:
    """The column of that name, or the one called "source". Otherwise ask, with the likeliest first."""
    if found := find("source" if source is None else source, frame.columns):
        return found
    likely = suggest_columns(frame)[0]
    absent = "" if source is None else f"There is no column '{source}' in {table_name(frame)}. "
    question = f"{absent}Which column of {table_name(frame)} says which source each row is from?"
    raise Ambiguous(question, "source", sorted(frame.columns, key=lambda column: column != likely))


def item_column(frame: pd.DataFrame, item: str | None, source: str | None) -> str | None:
    """The column of that name. None means the one called "item", unless that is the source, and "" means none."""
    if not item:
        found = find("item", frame.columns) if item is None else None
        return found if found and found != source and any(as_text(frame[found])) else None
    if (found := require([item], list(frame.columns), table_name(frame))[0]) == source:
        raise InputError(f"The column '{found}' of {table_name(frame)} cannot be both the source and the item.")
    return found


def default_features(frame: pd.DataFrame, source: str | None = None, item: str | None = None) -> list[str]:
    """The columns of numbers that neither identify nor count rows."""
    numeric = [c for c in frame.columns if c not in (source, item) and _holds_numbers(frame[c])]
    if not frame.attrs.get("header", True):
        return numeric
    numeric = [c for c in numeric if not (_UNNAMED.fullmatch(c) or _IDENTIFIER.fullmatch(c))]
    whole = {c: numbers for c in numeric if (numbers := _whole_numbers(frame[c])) is not None}
    sources = pd.factorize(frame[source].replace("", None).ffill())[0] + 1 if source and whole else None
    counting = {c for c, numbers in whole.items() if _counts_rows(numbers, sources)}
    named = {c for c in whole if _COUNTER.fullmatch(plain(c))}
    # A lone column of whole numbers is the feature, even if it is called "measurement" or happens to run 1, 2, 3.
    lone = [c for c in numeric if c not in named or (plain(c) == "measurement" and c not in counting)]
    return [c for c in numeric if c not in counting | named] or lone[: len(lone) == 1]


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "iuf" and bool(column.notna().any())
    for part in (column.iloc[:: 1 + len(column) // 200], column):
        counts = pd.Series(as_text(part)).value_counts()
        said = {
            str(cell): n for cell, n in counts.iloc[:1000].items() if cell and not NOT_AVAILABLE.fullmatch(str(cell))
        }
        numbers = sum(n for cell, n in said.items() if is_number(cell) or QUANTITY.fullmatch(cell))
        limits = sum(n for cell, n in said.items() if BELOW_LIMIT.fullmatch(cell))
        if said and 3 * (numbers + limits) >= sum(said.values()):
            return True
    return False


def _whole_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as floats, unless some number in it has a fraction."""
    for part in (column.iloc[:20], column):
        cells = part if part.dtype.kind in "iuf" else pd.Series(as_text(part)).str.replace(",", ".")
        numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
        if (numbers[np.isfinite(numbers)] % 1).any():
            return None
    return numbers


def _counts_rows(numbers: np.ndarray, sources: np.ndarray | None) -> bool:
    """Whether the numbers run on through the table, or from 1 within every source, in any order of the rows."""
    if len(numbers) < 6:
        return False
    if (np.diff(np.sort(numbers)) == 1).all():
        return True
    if sources is None:
        return False
    order, counts = np.lexsort((numbers, sources)), np.bincount(sources)
    place = np.arange(len(numbers)) - (np.cumsum(counts) - counts)[sources[order]]
    return bool(place.any()) and any((numbers[order] == place + first).all() for first in (0, 1))


def labels(frame: pd.DataFrame, column: str, within: np.ndarray | None = None) -> np.ndarray:
    """Ids as typed. One that is written only on the first row of its group is carried down."""
    ids = as_text(frame[column])
    if max(map(len, ids)) > MAX_ID_LENGTH or "\n" in "".join(ids):
        row = next(row for row, cell in zip(frame.index, ids, strict=True) if len(cell) > MAX_ID_LENGTH or "\n" in cell)
        raise InputError(
            f"In {table_name(frame)}, '{column}' in row {row} has a line break or over {MAX_ID_LENGTH} characters."
            " Shorten it, or look there for a stray quote."
        )
    if not (empty := ids == "").any():
        return ids
    starts = np.r_[True, np.zeros(len(ids) - 1, bool) if within is None else within[1:] != within[:-1]]
    if (empty & starts).any() or ((ids[1:] == ids[:-1]) & ~empty[1:] & ~starts[1:]).any():
        raise InputError(
            f"In {table_name(frame)}, '{column}' is empty in {empty.sum():,} of {len(ids):,} rows, first in row"
            f" {frame.index[empty & starts if (empty & starts).any() else empty][0]}."
            " Fill it in on every row, or on just the first row of each group."
        )
    add_note(frame, f"'{column}' was carried down to the {empty.sum():,} rows where it is empty.")
    return ids[np.maximum.accumulate(np.where(empty, 0, np.arange(len(ids))))]


def without_summaries(frame: pd.DataFrame, source: str | None = None) -> pd.DataFrame:
    """Leave out rows headed "Mean" or "Total", and with them those headed "SD" or "Max"."""
    if frame.shape[1] == 1:  # under a lone "Mean" stands its value, which would pass for a measurement
        return frame
    heads = [c for c in frame.columns if c in (frame.columns[0], source) or _COUNTER.fullmatch(plain(c))]
    heads += filter(_UNNAMED.fullmatch, frame.columns)
    summary, spread = np.zeros((2, len(frame)), bool)
    for column in (frame[c] for c in heads if frame[c].dtype.kind == "O"):
        words = list({cell for cell in column.to_numpy() if isinstance(cell, str) and not cell[-1:].isdigit()})
        if found := [word for word in words if _SUMMARY.fullmatch(word.rstrip(": "))]:
            summary |= column.isin(found).to_numpy()
            spread |= column.isin([word for word in words if _SPREAD.fullmatch(word.rstrip(": "))]).to_numpy()
    if not summary.any() or summary.all():
        return frame
    for _ in range(5):
        summary |= spread & np.r_[False, summary[:-1]]
    kept = frame[~summary]
    add_note(kept, f"Left out {summary.sum():,} rows of totals or averages, first row {frame.index[summary][0]}.")
    return kept


def measurement_fields(
    frame: pd.DataFrame,
    source: str | None,
    item: str | None,
    features: Sequence[str] | None,
    missing: str,
    only_source: str = "",
) -> dict[str, Any]:
    """The fields of ``Measurements``, from a view made by ``with_text_names``.

    ``source`` is a column of the frame, or None if all rows are from ``only_source``.
    """
    name = table_name(frame)
    if frame.empty:
        raise InputError(f"There are no measurements in {name}.")
    frame = without_summaries(frame, source)
    chosen = None if features is None else require(features, list(frame.columns), name)
    item = item_column(frame, item, source)
    if chosen is None:
        chosen = default_features(frame, source, item)
        if unused := [column for column in frame.columns if column not in (source, item, *chosen)]:
            add_note(frame, f"Not used as features (text, ids, counters or empty): {listing(unused, 30)}.")
    if not chosen:
        raise InputError(f"There are no features among {listing(frame.columns)} in {name}. Name columns of numbers.")
    if both := [column for column in chosen if column in (source, item)]:
        raise InputError(f"The column {listing(both)} of {name} labels the rows, so it cannot be a feature.")
    if len(chosen) > MAX_FEATURES:
        raise InputError(f"{name} has {len(chosen):,} features, over the limit of {MAX_FEATURES}. Choose fewer.")
    sources = np.full(len(frame), only_source) if source is None else labels(frame, source)
    items = None if item is None else labels(frame, item, sources)
    if item is not None:
        add_note(frame, f"Rows of a source with the same '{item}' are replicates of one item.")
    numbered = frame if frame.index.is_unique else frame.reset_index(drop=True)
    numbers = to_numbers(numbered, chosen, missing=missing)
    rows = slice(None) if len(numbers) == len(frame) else numbered.index.isin(numbers.index)
    return {
        "values": numbers.to_numpy(),
        "sources": sources[rows],
        "features": tuple(chosen),
        "items": None if items is None else items[rows],
        "name": name,
        "notes": numbers.attrs["notes"],
    }
