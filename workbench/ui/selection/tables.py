"""The controls that choose this page's tables, and the Python that reads the same ones."""

from dataclasses import replace
from typing import Any, cast

import pandas as pd

from workbench import data
from workbench.data import DATASETS, POPULATIONS, Measurements, Upload
from workbench.ui import controls as ui
from workbench.ui.board import Board, Card
from workbench.ui.latest import Latest
from workbench.ui.panel import Question
from workbench.ui.questions import Questions
from workbench.ui.selection.data_cards import preview
from workbench.ui.selection.populations import MOST_POPULATIONS, by_label, two_factories
from workbench.ui.selection.run import Inputs, call
from workbench.ui.table_picker import TablePicker
from workbench.ui.transfer import FilePicker

SIMULATED = {"glass": "Simulated glass: 200 windows"} | {
    name: f"Simulated, one feature: {p.title[0].lower()}{p.title[1:]}" for name, p in POPULATIONS.items()
}
GIVEN = "given"


def _reading(files: tuple[Upload, ...], **options: Any) -> str:
    names = [file.name for file in files]
    return call("wb.read_measurements", names if names[1:] else names[0], **options)


class Tables:
    """A background, and with it a validation table or a column of populations."""

    def __init__(self, given: Measurements | None) -> None:
        self.picker = TablePicker(
            "Data",
            SIMULATED if given is None else {GIVEN: given.name[0].upper() + given.name[1:]} | SIMULATED,
            lambda name: given if given is not None and name == GIVEN else data.simulate(name),
        )
        self.file = FilePicker("Validation file", multiple=True)
        self.questions = Questions(self.file)
        self.column = ui.choice("Population column")
        self.controls = self.picker.controls | {"validation": self.file, "validation_answers": self.questions}
        self.controls |= {"column": self.column}
        self._latest = Latest()

    @property
    def _columns(self) -> dict[str, Any]:
        picker, name = self.picker, self.picker.choice.value
        if picker.is_upload:
            return {"source": picker.source.value or None, "item": picker.item.value}
        return {"source": DATASETS[name].source if name in DATASETS else None}

    def _forget_rows(self) -> None:
        """A file that cannot be opened must not be previewed with the rows of the last one."""
        self.picker.frame = pd.DataFrame()

    def read(self, board: Board) -> Inputs:
        name = self.picker.choice.value
        self._latest("frame", (name, self.picker.file.value), self._forget_rows)
        table, files = self.picker.read(board), self.picker.files
        features = list(table.features)
        if files:
            python = _reading(files, **self._columns, features=features, **self.picker.questions.value)
        elif name == GIVEN:
            python = call("wb.read_measurements", "background.csv", features=features) + "  # save your table first"
        else:
            python = f"{call('wb.simulate' if name in SIMULATED else 'wb.load_dataset', name)}.select({features!r})"
        return Inputs(table, (f"background = {python}",), files, simulated=name in SIMULATED)

    def preview(self) -> Card:
        picker = self.picker
        ids = (picker.source.value, picker.item.value) if picker.is_upload else ("source", "item")
        roles = dict.fromkeys(picker.features.value, "feature") | dict(zip(ids, ("source", "item"), strict=True))
        return preview(picker.frame, roles)

    def with_validation(self, inputs: Inputs) -> Inputs:
        if not (files := self.file.files()):
            raise Question("Under “Validation file”, choose a table of other sources, with the same columns.")
        options = self._columns
        options["features"] = list(cast(Measurements, inputs.background).features)
        table = self._latest(
            "validation",
            (self.file.value, options, self.questions.value),
            lambda: self.questions.ask(lambda **answers: data.read_measurements(files, **options | answers)),
        )
        python = f"validation = {_reading(files, **options | self.questions.value)}"
        return replace(inputs, python=(*inputs.python, python), files=inputs.files + files, validation=table)

    def _offer_columns(self) -> None:
        """The columns with a few values. One is chosen only if it is the only one that could sort the sources."""
        picker, frame = self.picker, self.picker.frame
        names = frame.columns if picker.is_upload else ["source"]
        few = [name for name in names if 1 < len(set(frame[name])) <= MOST_POPULATIONS]
        source = picker.source.value if picker.is_upload else "source"
        likely = [name for name in few if source and frame.groupby(source)[name].nunique().max() == 1]
        likely = [name for name in likely if name != source] or likely
        options = {"": "Choose…"} | {name: name for name in few}
        ui.set_options(self.column, options, likely[0] if len(likely) == 1 else "")

    def populations(self, board: Board) -> Inputs:
        """The background as several populations."""
        picker, inputs = self.picker, self.read(board)
        if inputs.simulated:
            table = cast(Measurements, inputs.background)
            split = self._latest("populations", table, lambda: two_factories(table))
            python = "background = populations.two_factories(background)"
            return replace(inputs, background=split, python=(*inputs.python, python))
        self._latest(
            "columns",
            (picker.choice.value, picker.file.value, list(picker.frame.columns), picker.source.value),
            self._offer_columns,
        )
        if not (column := self.column.value):
            raise Question(
                "Discrimination asks which of several populations a sample is from. It needs a column that names them,"
                f" with 2 to {MOST_POPULATIONS} values: "
                + ("choose it under “Population column”." if self.column.options[1:] else "this table has none.")
            )
        if column in picker.features.value:  # it would give the answer away
            picker.features.value = [name for name in picker.features.value if name != column]
            inputs = self.read(board)
        table = cast(Measurements, inputs.background)
        options = {"source": column, "item": "", "features": list(table.features), **picker.questions.value}

        def labels() -> Any:
            return data.read_measurements(inputs.files, **options).sources if inputs.files else picker.frame[column]

        split = self._latest("populations", (table, column), lambda: by_label(table, labels()))
        python = (
            f"{_reading(inputs.files, **options)}.sources" if inputs.files else f"background.to_frame()[{column!r}]"
        )
        lines = (*inputs.python, f"background = populations.by_label(background, {python})")
        return replace(inputs, background=split, python=lines)
