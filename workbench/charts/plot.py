"""A finished chart: marks, axes and words, ready for a live page, a notebook or a PDF."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from workbench.arrays import Floats
from workbench.charts import theme
from workbench.charts.marks import Area, Axis, Boxes, Label, Line, Mark, Points
from workbench.charts.specification import specification

if TYPE_CHECKING:
    import altair as alt


def _columns(mark: Mark) -> Floats:
    """One row for each of the mark's columns, broadcast against one another."""
    given = [np.asarray(getattr(mark, column), dtype=float) for column in mark.columns]
    table = np.empty((len(given), np.broadcast(*given).size))
    for row, values in zip(table, given, strict=True):
        row[:] = values
    return table


@dataclass(frozen=True)
class Plot:
    """In a notebook a plot shows itself, with no network. ``altair()`` gives the chart to restyle or combine."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    caption: str = ""

    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """One row for each mark, by layer, with its coordinates as finite arrays."""
        rows: dict[str, list[dict[str, Any]]] = {kind.layer: [] for kind in (Area, Boxes, Line, Points, Label)}
        domains = {"x": sorted(self.x.domain), "y": sorted(self.y.domain)}
        for number, mark in enumerate(self.marks):
            table = _columns(mark)
            known = ~np.isnan(table).any(axis=0)
            row = vars(mark) | {"id": number}
            # Lines and shapes run off the edge and are cut there; points and labels stop at it.
            beyond = 0 if isinstance(mark, Points | Label) else 50
            for name, values in zip(mark.columns, table[:, known], strict=True):
                low, high = domains[name[0]]
                row[name] = np.minimum(np.maximum(values, low - beyond * (high - low)), high + beyond * (high - low))
            if isinstance(mark, Points) and len(mark.keys):
                row["keys"] = np.asarray(mark.keys)[known].tolist()
            rows[mark.layer].append(row)
        return rows

    def parameters(self, font_size: int = 13) -> dict[str, Any]:
        values: dict[str, Any] = {"fontSize": font_size}
        for name, axis in (("x", self.x), ("y", self.y)):
            values[f"{name}Title"] = axis.title
            values[f"{name}Domain"] = [float(end) for end in axis.domain]
            values[f"{name}Ticks"] = None if axis.ticks is None else [float(tick) for tick in axis.ticks]
            values[f"{name}Labels"] = None if axis.ticks is None else list(axis.ticks.values())
        return values

    def vega_lite(self, width: int = 480, height: int = 280, font_size: int = 13) -> dict[str, Any]:
        """A self-contained Vega-Lite specification, with a plotting area of the given size."""

        def plain(value: Any) -> Any:
            return np.asarray(value).tolist() if isinstance(value, np.ndarray | np.generic | tuple) else value

        return specification(theme.PRINT_FONT, self.x.title, self.y.title) | {
            "width": width,
            "height": height,
            "params": [{"name": name, "value": value} for name, value in self.parameters(font_size).items()],
            "datasets": {
                layer: [{key: plain(value) for key, value in row.items()} for row in rows]
                for layer, rows in self.datasets().items()
            },
        }

    def altair(self, width: int = 480, height: int = 280) -> alt.LayerChart:
        import altair as alt

        return alt.LayerChart.from_dict(self.vega_lite(width, height) | {"title": self.title})

    def svg(self, width: int = 480, height: int = 280, font_size: int = 13) -> str:
        """The chart without its title and caption."""
        import vl_convert

        return vl_convert.vegalite_to_svg(self.vega_lite(width, height, font_size), allowed_base_urls=[])

    def table(self) -> pd.DataFrame:
        """The numbers behind the named marks."""
        parts = [
            pd.DataFrame({"series": m.name, **dict(zip(m.columns, _columns(m), strict=True))})
            for m in self.marks
            if m.name
        ]
        table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["series", "x", "y"])
        titles = {"x": self.x.title, "y": self.y.title}
        return table.rename(columns={name: f"{name}: {title}" for name, title in titles.items() if title})

    def _repr_svg_(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.vega_lite() | {"title": self.title}, allowed_base_urls=[])

    def __repr__(self) -> str:
        return f"<Plot: {self.title}>"
