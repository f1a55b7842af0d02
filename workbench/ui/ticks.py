"""A control for choosing several of many."""

from collections.abc import Iterable, Mapping

import anywidget
import traitlets

from workbench.ui.board import STATIC


class Ticks(anywidget.AnyWidget):
    """Check boxes in one widget, however many there are. ``value`` lists the ticked ones."""

    _esm = (STATIC / "ticks.js").read_text(encoding="utf-8")
    description = traitlets.Unicode().tag(sync=True)
    options: traitlets.List[tuple[str, str]] = traitlets.List().tag(sync=True)
    value = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, label: str, options: Mapping[str, str] | Iterable[str] = (), value: Iterable[str] = ()) -> None:
        super().__init__(description=label)
        self.offer(options, value)

    def offer(self, options: Mapping[str, str] | Iterable[str], value: Iterable[str]) -> None:
        """Replace the options. A mapping gives each a hint to show on hover."""
        self.options = list(options.items()) if isinstance(options, Mapping) else [(name, "") for name in options]
        self.value = list(value)
