"""A panel is controls, one function from their values to cards, and a board that shows those."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import ipywidgets as widgets
import traitlets

from workbench.errors import InputError
from workbench.ui.board import Board, Card

_log = logging.getLogger(__name__)


class Question(InputError):
    """Nothing is wrong, but the user has something to choose or supply before there can be a result."""


class Panel(widgets.Box):
    """Controls in a rail beside the cards that ``render`` makes from them.

    Parameters
    ----------
    render
        Takes each control's value by its name and returns cards. If it raises, the message replaces the cards.
    controls
        Widgets with a ``value``, by name.
    rail
        What the rail shows, if not simply the controls.
    start
        Whether to render at once.

    Examples
    --------
    >>> def render(gap):
    ...     return [Card("terms", wb.charts.waterfall(wb.lindley(1, 1 + gap)))]
    >>> panel = Panel(render, {"gap": wb.ui.controls.slider("ȳ − x̄, the gap", 0.05, 0, 0.4, 0.01)})
    >>> panel.set(gap=0.2)
    >>> list(panel.board.cards)
    ['terms']
    """

    def __init__(
        self,
        render: Callable[..., Sequence[Card]],
        controls: Mapping[str, widgets.Widget],
        rail: Sequence[widgets.Widget] | None = None,
        *,
        start: bool = True,
    ) -> None:
        self.render, self.controls = render, dict(controls)
        self.board = Board()
        self.lock = threading.RLock()
        self._held = 0
        self.rail = widgets.Box(list(self.controls.values() if rail is None else rail)).add_class("wb-rail")
        super().__init__([self.rail, self.board] if self.rail.children else [self.board])
        self.add_class("wb-panel")
        for control in self.controls.values():
            control.observe(self._control_changed, "value")
        if start:
            self.refresh()

    @property
    def values(self) -> dict[str, Any]:
        """Each control's value, by its name."""
        return {name: control.value for name, control in self.controls.items()}

    @contextmanager
    def batch_updates(self) -> Iterator[None]:
        """Change controls without a refresh for each. The page sees their final state only."""
        with self.lock, ExitStack() as unsent:
            for control in self.controls.values():
                unsent.enter_context(control.hold_sync())
            self._held += 1
            try:
                yield
            finally:
                self._held -= 1

    def set(self, **values: object) -> None:
        """Set several controls in the order given, and refresh once."""
        with self.batch_updates():
            for name, value in values.items():
                self.controls[name].value = value
        self.refresh()

    def _control_changed(self, change: traitlets.Bunch) -> None:
        self.refresh()

    def refresh(self, _change: object = None) -> None:
        """Draw the cards again, unless controls are still being changed together."""
        with self.lock:
            if not self._held:
                self._update()

    def _update(self) -> None:
        with self.describe_errors(), self.batch_updates():
            self.board.show(self.render(**self.values))

    @contextmanager
    def describe_errors(self) -> Iterator[None]:
        """Put whatever goes wrong on the board. A widget callback would otherwise fail unseen."""
        try:
            yield
        except InputError as error:
            self.board.say(str(error), "question" if isinstance(error, Question) else "error")
        except Exception as error:
            _log.exception("A panel failed")
            self.board.say(
                f"The workbench failed on this input, so there is no result ({type(error).__name__}: {error})."
            )

    def wait(self) -> Self:
        """Block until no work is under way, for scripts and tests. Returns the panel."""
        return self
