"""Choose scores: a built-in set, one labelled file, or a file of each kind."""

from collections.abc import Callable, Mapping
from typing import Any, cast

import ipywidgets as widgets

from workbench import data
from workbench.data import DATASETS, SCALES, Ambiguous, Scores
from workbench.errors import InputError
from workbench.ui import controls as ui
from workbench.ui.latest import Latest
from workbench.ui.panel import Question
from workbench.ui.questions import Questions
from workbench.ui.transfer import FilePicker

ONE_FILE, TWO_FILES = "one-file", "two-files"
PUBLISHED = {name: dataset.title for name, dataset in DATASETS.items() if dataset.kind == "scores"}
UNLINKED = ("file", "same_file", "different_file", "answers", "scale")


class ScorePicker(widgets.Box):
    """Give a panel its ``controls``, and call ``read`` from the panel's ``prepare``.

    ``built_in`` maps further choices to their titles, and ``make`` gives the scores for one of them, or None if the
    panel makes its own.
    """

    def __init__(self, built_in: Mapping[str, str], make: Callable[[str], Scores | None] = lambda name: None) -> None:
        own = {ONE_FILE: "Your own: one labelled file…", TWO_FILES: "Your own: a file of each kind…"}
        self.choice = ui.choice("Scores", {**built_in, **PUBLISHED, **own})
        self.file = FilePicker("Labelled file")
        self.same, self.different = FilePicker("Same-source file"), FilePicker("Different-source file")
        self.scale = ui.choice("The values are", {"": "Choose…"} | SCALES)
        self.questions, self.credit = Questions(self.file), ui.note()
        self.controls: dict[str, Any] = {"data": self.choice, "file": self.file, "same_file": self.same}
        self.controls |= {"different_file": self.different, "scale": self.scale, "answers": self.questions}
        super().__init__([*self.controls.values(), self.credit])
        self.add_class("wb-group")
        self._make, self._latest = make, Latest()

    @property
    def is_upload(self) -> bool:
        return self.choice.value in (ONE_FILE, TWO_FILES)

    def read(self) -> Scores | None:
        """The chosen scores. They are the same object for as long as the choices stay the same."""
        name = self.choice.value
        ui.reveal(name == ONE_FILE, self.file)
        ui.reveal(name == TWO_FILES, self.same, self.different)
        ui.reveal(self.is_upload, self.scale, self.questions)
        ui.write(self.credit, f"{DATASETS[name].credit}." if name in PUBLISHED else "")
        if not self.is_upload:
            make = data.load_dataset if name in PUBLISHED else self._make
            return cast(Scores | None, self._latest("scores", name, lambda: make(name)))
        files = self.file.files(), self.same.files(), self.different.files()
        self._latest("files", (name, files), self._forget)
        return self._latest("scores", (name, files, self.scale.value, self.questions.value), self._read_upload)

    def _forget(self) -> None:
        """What was said of one file says nothing of the next."""
        self.scale.value = ""
        self.file.value += 1  # which clears the questions

    def _read_upload(self) -> Scores:
        if self.choice.value == ONE_FILE:
            files = {"file": self.file.files()}
            wanted = "a file with a row for each comparison, a column that says whether it is same-source, and a"
            wanted += " column of values for each system. Columns source_1 and source_2 let sources be held out."
        else:
            files = {"same_source": self.same.files(), "different_source": self.different.files()}
            wanted = "one file with the values of same-source comparisons, and one with those of different sources."
        if not all(files.values()):
            raise Question(f"Choose {wanted}")
        if not self.scale.value:
            raise Question("Under “The values are”, say what scale the values are on. It is never guessed.")

        def read(**answers: Any) -> Scores:
            given: dict[str, Any] = {role: chosen[0] for role, chosen in files.items()}
            try:
                return data.read_scores(**given, scale=self.scale.value, **answers)
            except Ambiguous as doubt:
                if doubt.option != "scale":
                    raise
                raise InputError(f"{doubt.question} Answer under “The values are”.") from None

        return self.questions.ask(read)
