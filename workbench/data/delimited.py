"""Text files: their encoding, their separator and their first rows."""

import csv
import io
import re
import unicodedata
from itertools import islice

from workbench.data.cells import is_value
from workbench.data.files import Upload
from workbench.data.limits import MAX_COLUMNS, MAX_FEATURES, MAX_ROWS
from workbench.errors import InputError

HEAD = 200  # filled rows that decide the layout
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1250", "cp1251"]


def utf8(file: Upload) -> bytes:
    """The text as UTF-8. Only what is not UTF-8 is left to detection, which misjudges short files."""
    content = file.content
    if b"\0" in content or content.decode(errors="ignore").encode() != content:
        from charset_normalizer import from_bytes

        match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False).best()
        content = b"\0" if match is None else str(match).encode()
    if b"\0" in content or re.match(rb"%PDF|\s*(<[?!]|<html|<table|\{|\[\s*\{)", content):
        raise InputError(f"{file.name} is not a table. Save it as CSV, xlsx, xls or ods.")
    if not content.isascii():
        content = unicodedata.normalize("NFC", content.decode("utf-8-sig")).encode()
    return content.removesuffix(b"\x1a")


def find_separator(content: bytes, decimal: str | None) -> tuple[bytes, str]:
    """The text, less any line in which Excel states the separator, and the separator."""
    if stated := re.match(rb'"?sep=([ -~\t])"?(?=[\r\n])', content):
        return content[stated.end() :], stated[1].decode()
    lines = [line[:200] for line in content[:500_000].decode(errors="ignore").splitlines() if line.strip()][:60]
    numbers = [line for line in lines if is_value(line.strip(' "')) and not re.search(r"[\d.] +\d", line)]
    if numbers and 2 * len(numbers) > len(lines) - (first := lines.index(numbers[0])):
        # One number a line. Its comma separates two whole numbers only under a header of two names.
        has_commas = any("," in line and '"' not in line for line in numbers)
        two_names = len(next(csv.reader(lines[:first][-1:]), [])) > 1
        return content, "," if has_commas and decimal != "," and two_names else "\t"
    sample = lines[len(lines) // 3 :][-20:]  # titles lie above
    candidates = [mark for mark in "\t;|, " if 2 * sum(mark in line for line in sample) > len(sample)]
    if len(candidates) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(sample), delimiters=candidates)
        if dialect is not None and dialect.delimiter in set(candidates) - {" "}:
            return content, str(dialect.delimiter)
    # Names and ids hold spaces, so a space separates only where nothing else does, or where commas are decimal marks.
    if candidates == [",", " "] and all(is_value(cell) for line in sample for cell in line.split()[1:]):
        return content, " " if not any(", " in line for line in sample) else ","
    if candidates == [" "] and not any(map(is_value, sample[-1].split()[1:])):
        return content, ","
    return content, (*candidates, ",")[0]


def first_rows(content: bytes, separator: str, name: str) -> list[list[str]]:
    """Stripped cells, with blank rows kept in their places."""
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    rows: list[list[str]] = []
    filled = 0
    for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), MAX_ROWS):
        if len(row) > MAX_COLUMNS:
            raise InputError(
                f"{name} has more than {MAX_COLUMNS:,} columns. The limit is {MAX_FEATURES} features, with one"
                " measurement a row."
            )
        rows.append([cell.strip() for cell in row])
        if (filled := filled + any(rows[-1])) == HEAD:
            break
    if not filled:
        raise InputError(f"{name} is empty.")
    return rows
