"""The one way to make a PDF: a Typst template of ours, filled with data and charts, with no network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench import __version__
from workbench.charts import Plot

TEMPLATES = Path(__file__).parent / "typst"

HALF = (300, 215)  # the plotting area, in pixels, of a chart that shares a row with another


def chart(plot: Plot, size: tuple[int, int] = HALF) -> dict[str, str]:
    """A plot as data for ``chart`` in ``common.typ``. Within the data of ``render``, a bare plot is drawn at HALF."""
    return {"title": plot.title, "caption": plot.caption, "svg": plot.svg(*size)}


def render(template: str, data: Mapping[str, Any]) -> bytes:
    """The PDF of ``typst/<template>.typ``, which imports ``data`` from ``common.typ``.

    ``data`` holds plots, and whatever JSON can: so no NaN or infinity. It reaches Typst as values and never as source,
    so users' text stays text. The same data give the same bytes on a machine with the same fonts.
    """
    import typst

    text = json.dumps(data, default=chart, allow_nan=False, ensure_ascii=False)
    inputs = {"data": text.encode(errors="replace").decode(), "version": __version__}  # a file's name may be any bytes
    return typst.compile(TEMPLATES / f"{template}.typ", root=TEMPLATES, sys_inputs=inputs)
