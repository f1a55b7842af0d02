"""The widget that shows a panel's results. All its cards change in one message, so they can never disagree."""

import json
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from markupsafe import escape

from workbench import data
from workbench.charts import Plot
from workbench.ui.runtime import runtime

STATIC = Path(__file__).parent / "static"


@dataclass(frozen=True)
class Card:
    """A chart or some text, ``span`` twelfths of the board wide. Text is escaped unless it is ``Markup``."""

    name: str
    content: Plot | str
    span: int = 12
    _: KW_ONLY
    height: int = 240
    rows: int = 1
    plain: bool = False  # no frame around it
    font_size: int = 13

    def packed(self) -> dict[str, Any]:
        layout = {"name": self.name, "span": self.span, "rows": self.rows, "plain": self.plain}
        plot = self.content
        if not isinstance(plot, Plot):
            return layout | {"html": str(escape(plot))}
        words = {"title": plot.title, "caption": plot.caption}
        return (
            layout
            | words
            | {"height": self.height, "parameters": plot.parameters(self.font_size), "datasets": plot.datasets()}
        )


def _serialised(frame: dict[str, Any], _widget: Any) -> dict[str, Any]:
    """The cards as one string, with all their arrays in one buffer: a hundred small buffers travel slowly."""
    numbers = bytearray()

    def place(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        numbers.extend(value.tobytes())
        return {"end": len(numbers) // 8, "count": len(value)}

    return frame | {"cards": json.dumps(frame["cards"], default=place, allow_nan=False), "numbers": numbers}


class Board(anywidget.AnyWidget):
    """Shows cards, or a message in their place: a result never outlives the input that it came from."""

    _esm = (STATIC / "board.js").read_text(encoding="utf-8")
    _css = (STATIC / "panel.css").read_text(encoding="utf-8")
    frame: Any = traitlets.Dict({"state": "busy", "cards": [], "serial": 0}).tag(sync=True, to_json=_serialised)
    progress = traitlets.Float().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self.handlers: dict[str, Callable[..., None]] = {}  # "cancel", "again" and "pick"
        self.on_msg(self._receive)

    def show(self, cards: Sequence[Card]) -> None:
        self._set(cards, state="ready")

    def say(self, message: str, state: str = "error", *, cancellable: bool = False, cards: Sequence[Card] = ()) -> None:
        """Replace the results with a message, above any ``cards``. ``state``: error, question, busy or cancelled."""
        self._set(cards, state=state, message=message, cancellable=cancellable)

    def _set(self, cards: Sequence[Card], **status: Any) -> None:
        packed = [card.packed() for card in cards]
        self.cards = {card.name: card for card in cards}
        self.frame = {"serial": self.frame["serial"] + 1, "cards": packed, **status}

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        kind = message.pop("kind", None)
        if kind == "runtime":
            spec, bundle = runtime()
            self.send({"kind": kind, "spec": spec}, [bundle])
        elif kind == "csv":
            card = self.cards[message["card"]]
            if isinstance(card.content, Plot):
                self.send({"kind": kind, "name": f"{card.name}.csv"}, [data.csv_bytes(card.content.table())])
        elif kind in self.handlers:
            self.handlers[kind](**message)
