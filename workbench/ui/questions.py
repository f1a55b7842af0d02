"""Ask on the page what a file leaves ambiguous."""

from collections.abc import Callable
from typing import Any, TypeVar

import ipywidgets as widgets
import traitlets

from workbench.data import Ambiguous
from workbench.ui import controls
from workbench.ui.panel import Question
from workbench.ui.transfer import FilePicker

T = TypeVar("T")

_LABELS = {"sheet": "Sheet", "decimal": "Decimal mark", "missing": "Cells that are not numbers"}
_ANSWERS = {".": "point (1.5)", ",": "comma (1,5)", "drop": "leave out those rows", "zero": "count them as zero"}


class Questions(widgets.Box):
    """A drop-down list for each question that reading a picker's files has raised. ``value`` holds the answers."""

    value = traitlets.Dict()

    def __init__(self, picker: FilePicker) -> None:
        super().__init__()
        self.add_class("wb-group")
        self._asked: dict[str, Any] = {}
        picker.observe(self._forget, "value")

    def ask(self, read: Callable[..., T]) -> T:
        """Call ``read`` with the answers so far as keywords, and put any further question to the user."""
        try:
            return read(**self.value)
        except Ambiguous as open_question:
            option = open_question.option
            if option not in self._asked:
                choices = {"": "Choose…"} | {c: _ANSWERS.get(c, c) for c in open_question.choices if c != "refuse"}
                self._asked[option] = controls.choice(_LABELS.get(option, option.capitalize()), choices)
                self._asked[option].observe(self._answered, "value")
                self.children = tuple(self._asked.values())
            raise Question(f"{open_question.question} Answer under “{self._asked[option].description}”.") from None

    def _answered(self, _change: Any) -> None:
        self.value = {option: control.value for option, control in self._asked.items() if control.value}

    def _forget(self, _change: Any) -> None:
        self._asked, self.children, self.value = {}, (), {}
