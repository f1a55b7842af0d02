"""Find the header among a file's first rows, past titles and above units."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median_low

from workbench.data.cells import UNIT, is_number, is_value
from workbench.data.names import plain

_LABEL = re.compile(r"(source|item|sample|object|speaker|batch|window|name|label|class)?[_.-]?(id)?")


@dataclass(frozen=True)
class Layout:
    """Positions among the rows, from 0. A table may have no header and no row of units."""

    header: int | None
    units: int | None
    start: int


def find_layout(rows: list[list[str]], labels: Collection[str] = ()) -> Layout:
    """Lay out rows of stripped cells, of which some are filled. ``labels`` are names expected in the header."""
    filled = {at: {j for j, cell in enumerate(row) if cell} for at, row in enumerate(rows) if any(row)}
    values = {at: {j for j in columns if is_value(rows[at][j])} for at, columns in filled.items()}
    with_values = [at for at in filled if values[at]]
    usual = median_low(len(filled[at]) for at in with_values or filled)
    body = [at for at in with_values if len(filled[at]) >= usual]
    numeric = {j for j in range(max(map(len, rows))) if 2 * sum(j in values[at] for at in body) > len(body)}
    if not numeric or not any(is_number(rows[at][j]) for at in body for j in values[at]):
        header = next(at for at in filled if len(filled[at]) >= median_low(map(len, filled.values())))
        if is_value(rows[header][min(filled[header])]):
            return Layout(None, None, header)
        return Layout(header, None, header + 1)

    first = next((at for at in body if 2 * len(values[at] & numeric) > len(numeric)), body[0])
    above = [at for at in filled if at < first and not values[at] >= filled[at] & numeric > set()]
    widest = max((len(filled[at]) for at in above), default=0)
    if 2 * widest <= usual + 1 and len(body) > 1:  # the header's names may be numbers, such as wavelengths
        expected = {plain(label) for label in labels}
        words = {j: plain(rows[first][j]) for j in filled[first] - values[first]}
        named = any(word in expected or _LABEL.fullmatch(word) or j in numeric for j, word in words.items())
        if named and not any(rows[at][j] == rows[first][j] for at in body[1:2] for j in words if at != first):
            return Layout(first, None, first + 1)
    if 2 * widest < usual:
        return Layout(None, None, with_values[0])

    def are_units(at: int) -> bool:
        cells = [rows[at][j] for j in filled[at] & numeric if rows[at][j] != "-"]
        known = sum((bool(UNIT.fullmatch(cell)) and not cell.istitle()) or cell == "Hz" for cell in cells)
        return not any(map(is_value, cells)) and 2 * known >= len(cells) > 0

    def is_garbled_data(at: int) -> bool:
        """Whether the row has numbers, however mistyped, and a row above it that could be the header."""
        numbers = values[at] & numeric or any(re.search(r"\d[.,]\d", rows[at][j]) for j in filled[at] & numeric)
        return bool(numbers) and any(len(filled[other]) >= len(filled[at]) - 1 for other in above if other < at)

    # Of equally wide rows, the lowest is the header, unless it gives the units of the one above.
    candidates = [at for at in above if not (len(filled.get(at - 1, ())) >= len(filled[at]) and are_units(at))]
    header = max(candidates, key=lambda at: (not is_garbled_data(at) and len(filled[at]), len(filled[at]), at))
    below = header + 1
    dashes = [rows[below][j] for j in filled.get(below, ())]
    if usual > 1 and "-" in dashes and all(cell == "-" or UNIT.fullmatch(cell) for cell in dashes):
        return Layout(header, below, below + 1)
    unlabelled = below in above and not values[below] and min(filled[below]) > min(filled[first])
    if unlabelled or (below in above and are_units(below)):
        return Layout(header, below, below + 1)
    return Layout(header, None, below)
