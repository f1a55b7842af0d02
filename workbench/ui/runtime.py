"""What a page needs to draw charts with no network: Vega itself, and our template compiled for it."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from workbench.charts.specification import kept, specification
from workbench.charts.theme import SCREEN_FONT


def _build() -> tuple[Any, str]:
    import vl_convert

    spec = specification(SCREEN_FONT, {"expr": "xTitle"}, {"expr": "yTitle"})
    spec |= {"autosize": {"type": "none", "contains": "content"}, "width": 300, "height": 200}
    return vl_convert.vegalite_to_vega(spec), vl_convert.javascript_bundle("globalThis.lrWorkbench.embed = vegaEmbed;")


@cache
def runtime() -> tuple[dict[str, Any], bytes]:
    """The Vega specification and the JavaScript bundle."""
    spec, bundle = json.loads(kept("runtime", _build, Path(__file__).read_bytes()))
    return spec, bundle.encode()
