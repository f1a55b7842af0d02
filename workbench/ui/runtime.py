"""What a page needs to draw charts with no network: Vega itself, and our template compiled for it."""

import hashlib
import json
import os
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from platformdirs import user_cache_path


def _build() -> str:
    import vl_convert

    from workbench.charts.template import specification
    from workbench.charts.theme import SCREEN_FONT

    spec = specification(SCREEN_FONT, {"expr": "xTitle"}, {"expr": "yTitle"})
    spec |= {"autosize": {"type": "none", "contains": "content"}, "width": 300, "height": 200}
    bundle = vl_convert.javascript_bundle("globalThis.lrWorkbench.embed = vegaEmbed;")
    return json.dumps([vl_convert.vegalite_to_vega(spec), bundle])


@cache
def runtime() -> tuple[dict[str, Any], bytes]:
    """The Vega specification and the JavaScript bundle. They take seconds to build, so the user's cache keeps them."""
    source = b"".join((files("workbench.charts") / name).read_bytes() for name in ("template.py", "theme.py"))
    source += (files("workbench.ui") / "runtime.py").read_bytes()
    key = f"{version('vl-convert-python')}-{hashlib.sha256(source).hexdigest()[:12]}"
    path = user_cache_path("lr-workbench", ensure_exists=True) / f"charts-{key}.json"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")  # other kernels may be building or reading it too
        draft.write_text(_build(), encoding="utf-8")
        draft.replace(path)
    spec, bundle = json.loads(path.read_text(encoding="utf-8"))
    return spec, bundle.encode()
