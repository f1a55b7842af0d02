"""Choose a background: a simulated population, a published set, or the user's own table and its columns."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import pandas as pd

from workbench import data
from workbench.data import DATASETS, Measurements, Upload
from workbench.ui import controls
from workbench.ui.board import Board
from workbench.ui.panel import Question
from workbench.ui.questions import Questions
from workbench.ui.ticks import Ticks
from workbench.ui.transfer import FilePicker

UPLOAD = "upload"
PUBLISHED = {name: dataset.title for name, dataset in DATASETS.items() if dataset.kind == "measurements"}

_FILE_EACH = "(each file is a source)"


class TablePicker(widgets.Box):
    """Give a panel its ``controls``, and call ``read`` from the panel's ``prepare``.

    ``built_in`` maps further choices to their titles, and ``make`` gives the table for one of them.
    With ``one_feature``, the features control is a drop-down list rather than check boxes.
    """

    def __init__(
        self,
        label: str,
        built_in: Mapping[str, str],
        make: Callable[[str], Measurements] = data.simulate,
        *,
        value: str | None = None,
        one_feature: bool = False,
    ) -> None:
        self._make, self._one_feature = make, one_feature
        self.choice = controls.choice(label, {**built_in, **PUBLISHED, UPLOAD: "Your own file…"}, value)
        self.file = FilePicker(f"{label} file", multiple=True)
        self.questions = Questions(self.file)
        self.source, self.item = controls.choice("Source column"), controls.choice("Item column")
        self.features = controls.choice("Feature") if one_feature else Ticks("Features")
        self.credit = controls.note()
        self._columns = controls.row(self.source, self.item)
        super().__init__([self.choice, self.file, self.questions, self._columns, self.features, self.credit])
        self.add_class("wb-group")
        self.controls: dict[str, Any] = {"data": self.choice, "file": self.file, "answers": self.questions}
        self.controls |= {"source": self.source, "item": self.item, "features": self.features}
        self.frame = pd.DataFrame()  # every column of the (first) file as typed, for previews and subsets
        self._opened: object = None
        self._read: tuple[object, Measurements] | None = None
        self.file.observe(self._uploaded, "value")
        self.show_parts()

    @property
    def is_upload(self) -> bool:
        return bool(self.choice.value == UPLOAD)

    @property
    def files(self) -> tuple[Upload, ...]:
        return self.file.files() if self.is_upload else ()

    def _uploaded(self, _change: Any) -> None:
        self.choice.value = UPLOAD

    def show_parts(self, table: bool = False) -> None:
        """Show the controls that apply. ``table`` says whether one is open."""
        controls.reveal(self.is_upload, self.file, self.questions)
        controls.reveal(table and self.is_upload, self._columns)
        controls.reveal(table, self.features, self.credit)

    def read(self, board: Board) -> Measurements:
        """The chosen table. It is the same object for as long as the choices stay the same."""
        name = self.choice.value
        layout = {option: answer for option, answer in self.questions.value.items() if option in ("sheet", "decimal")}
        opened = (name, self.file.value, layout) if self.is_upload else name
        if opened != self._opened:
            self._opened = None
            self.show_parts()
            board.say("Reading the table…", "busy")
            self._open_upload() if self.is_upload else self._open_named(name)
            self._opened = opened
        self.show_parts(table=True)
        features: Any = [self.features.value] if self._one_feature else self.features.value
        if not any(features):
            raise Question("Choose at least one feature: a column of numbers.")
        key = (opened, self.source.value, self.item.value, features, self.questions.value)
        if self._read is None or self._read[0] != key:
            table = self._read_upload(features) if self.is_upload else self._named.select(features)
            credit = [f"{DATASETS[name].credit}."] if name in DATASETS else table.notes
            controls.write(self.credit, " ".join(credit))
            self._read = key, table
        return self._read[1]

    def _offer_features(self, names: list[str], likely: list[str]) -> None:
        if self._one_feature:
            controls.set_options(self.features, names, next(iter(likely), None))
        else:
            self.features.offer(names, likely)

    def _open_named(self, name: str) -> None:
        table = data.load_dataset(name) if name in PUBLISHED else self._make(name)
        assert isinstance(table, Measurements)
        self._named, self.frame = replace(table, notes=()), table.to_frame()
        self._offer_features(list(table.features), list(table.features))

    def _open_upload(self) -> None:
        if not self.files:
            raise Question(
                "Choose a file with a row for each measurement, a column that names its source, and a column for each"
                " feature. CSV and spreadsheets both work, and so does one file for each source."
            )
        self.frame = self.questions.ask(
            lambda sheet=None, decimal=None, **_: data.read_table(self.files[0], sheet=sheet, decimal=decimal)
        )
        source, item, features = data.suggest_columns(self.frame)
        columns = {name: name for name in self.frame.columns}
        controls.set_options(self.source, {"": _FILE_EACH if self.files[1:] else "Choose…"} | columns, source)
        controls.set_options(self.item, {"": "(none)"} | columns, item)
        self._offer_features([name for name in columns if name not in (source, item) or name in features], features)

    def _read_upload(self, features: list[str]) -> Measurements:
        source, item = self.source.value or None, self.item.value
        if source is None and not self.files[1:]:
            raise Question("Under “Source column”, choose the column that says which object or person a row is from.")
        return self.questions.ask(
            lambda **answers: data.read_measurements(self.files, source, item, features, **answers)
        )
