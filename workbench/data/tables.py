"""The one reader: a file as people save it in, a table of cells out."""

import csv
import io
import re
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.cells import NUMBER, decimal_marks, is_number, is_value
from workbench.data.delimited import HEAD, find_separator, first_rows, utf8
from workbench.data.files import File, load
from workbench.data.layout import Layout, find_layout
from workbench.data.limits import MAX_CELLS, MAX_ROWS
from workbench.data.names import plain
from workbench.data.questions import Ambiguous
from workbench.errors import InputError, listing


def read_table(
    file: File, *, sheet: str | int | None = None, decimal: str | None = None, text: Collection[str] | None = None
) -> pd.DataFrame:
    """Read a CSV, TSV, text, xlsx, xls or ods file, leaving out titles, units, blank rows and empty columns.

    Parameters
    ----------
    file : path or Upload
    sheet : str or int, optional
        A name, or a position from 1. Needed when several sheets hold numbers.
    decimal : "." or ",", optional
        Needed when no cell shows whether 1,234 is above a thousand.
    text : column names, optional
        Keep only these columns as text. Other columns of a long file may then come as numbers, which is faster.

    Returns
    -------
    DataFrame
        Cells as typed, less surrounding spaces, with "" for an empty one; ``to_numbers`` converts them. The index is
        the row number in the file. A column without a name is called "column 1", "column 2"... by its place.
        ``attrs`` holds the file's ``name``, ``notes`` on what was left out, and whether it has a ``header``.
    """
    if decimal not in (None, *NUMBER):
        raise Ambiguous(f"'{decimal}' is not a decimal mark.", "decimal", NUMBER)
    upload = load(file)
    name = upload.name
    if is_spreadsheet := upload.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from workbench.data.spreadsheets import sheet_text

        content, notes = sheet_text(upload, sheet, decimal or ".")
    else:
        content, notes = utf8(upload), []
    del upload
    try:
        content, separator = (content, "\t") if is_spreadsheet else find_separator(content, decimal)
        head = first_rows(content, separator, name)
        layout = find_layout(head, text or ())
        names = _names(head, layout, separator, content, name)
        frame = _body(content, separator, head, layout, names, name, decimal, text)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = str(error).split("C error: ")[-1].strip()
        raise InputError(f"Cannot read {name} as a table: {cause}. Check its separators and quotes.") from None
    if titles := sum(map(any, head[: layout.start if layout.header is None else layout.header])):
        notes.append(f"Skipped {titles} title row{'s' * (titles > 1)} above the table.")
    if layout.units is not None:
        notes.append(f"Row {layout.units + 1} was read as units.")
    frame = _tidy(frame, name, notes)
    frame.attrs = {
        "name": name,
        "notes": tuple(notes),
        "header": layout.header is not None,
        "decimal": decimal,
        "separator": None if is_spreadsheet else separator,
    }
    return frame


def _names(head: list[list[str]], layout: Layout, separator: str, content: bytes, name: str) -> list[str]:
    """A name for every column, with "" where the header has none."""
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(f"{name} has no rows under its header.")
    width = max(map(len, body))
    if layout.header is None:
        return [""] * width
    names = [" ".join(cell.split()) for cell in head[layout.header]]
    longer = [at + 1 for at, row in enumerate(head) if at >= layout.start and any(row[len(names) :])]
    indexed = len(longer) == len(body) == len({row[0] for row in body}) and width == len(names) + 1
    if indexed and (separator != "," or b'\n"' in content[:100_000]):
        names.insert(0, "")  # R's write.table gives its row names no place in the header
    elif longer:
        raise InputError(
            f"Row {longer[0]} of {name} has more cells than the header has names. Name every column, and if commas are"
            " also decimal marks, save the file with semicolons."
        )
    if twice := sorted({cell for cell in names if cell and names.count(cell) > 1}):
        raise InputError(f"{name} has more than one column called {listing(twice)}. Give each its own name.")
    return names + [""] * (width - len(names))


def _body(
    content: bytes,
    separator: str,
    head: list[list[str]],
    layout: Layout,
    names: list[str],
    name: str,
    decimal: str | None,
    text: Collection[str] | None,
) -> pd.DataFrame:
    lines = max(content.count(b"\n"), content.count(b"\r")) - layout.start + (content[-1] not in b"\r\n")
    # Excel can pad a short table with empty rows to its last, the 1,048,576th.
    if lines > 2**20 or (lines > MAX_ROWS and len(re.findall(rb"\w[^\r\n]*", content)) - layout.start > MAX_ROWS):
        raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Save fewer.")
    if lines * len(names) > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells. Save fewer rows or columns.")

    def read(**options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            header=None,
            names=range(len(names)),
            index_col=False,
            skiprows=layout.start,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            **options,
        )

    # Leave a column to pandas only if its first cells are numbers and their decimal mark is beyond doubt.
    quick: dict[int, list[str]] = {}
    if text is not None and lines > 10 * HEAD:
        kept = {plain(label) for label in text}
        cells = {j: [row[j] for row in head[layout.start :] if row[j:] and row[j]] for j in range(len(names))}
        quick = {j: c for j, c in cells.items() if plain(names[j]) not in kept and c and all(map(is_number, c))}
    marks = [decimal] if decimal else list(decimal_marks(cell for column in quick.values() for cell in column))
    if quick and (len(marks) == 1 or (not marks and separator == ",")):
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = read(
                dtype={j: object for j in range(len(names)) if j not in quick},
                na_values={j: [""] for j in quick},
                decimal=marks[0] if marks else ".",
            )
        if mixed := [j for j in quick if frame[j].dtype.kind not in "if"]:
            frame[mixed] = read(dtype=object, usecols=mixed)
    else:
        frame = read(dtype=object)
    padded = not content.isascii() or any(space in content for space in {b" ", b"\t", b'"'} - {separator.encode()})
    for j in frame.columns[frame.dtypes == np.dtype(object)] if padded else ():
        frame[j] = pd.Series(list(map(str.strip, frame[j].to_numpy())), dtype=object)
    frame.index = pd.Index(np.arange(len(frame)) + layout.start + 1)
    frame.columns = pd.Index(names, dtype=object)
    return frame


def _tidy(frame: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """Leave out blank rows, empty columns without a name, repeats of the header and remarks under the table."""
    columns = [column.to_numpy() for _, column in frame.items()]
    filled = np.column_stack([column != "" if column.dtype == object else ~np.isnan(column) for column in columns])
    used = [j for j, label in enumerate(frame.columns) if label or filled[:, j].any()]
    keep = np.asarray(filled.any(axis=1))
    repeats = [columns[j] == frame.columns[j] for j in used if columns[j].dtype == object]
    if len(repeats) == len(used):
        keep &= ~np.all(repeats, axis=0)
    for at in np.flatnonzero(keep)[:0:-1] if len(used) > 1 else ():
        cell = str(columns[filled[at].argmax()][at])
        is_remark = cell.startswith(("#", "*", "```")) or len(cell.split()) > 2 or not filled[at - 1].any()
        if filled[at].sum() > 1 or is_value(cell) or not is_remark:
            break
        keep[at] = False
        notes.append(f"Row {frame.index[at]} was read as a remark under the table.")
    if not keep.any():
        raise InputError(f"{name} has no rows under its header.")
    labels = [frame.columns[j] or f"column {place}" for place, j in enumerate(used, 1)]
    return frame.iloc[:, used].set_axis(labels, axis=1).loc[slice(None) if keep.all() else keep]
