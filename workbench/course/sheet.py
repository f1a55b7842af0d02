"""The widget in which a student answers a lesson's exercises, with or without the code in sight."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from workbench.course.exercise import Choice
from workbench.course.lessons import exercises_for, generator

_STATIC = Path(__file__).parent / "static"


class Exercises(anywidget.AnyWidget):
    """A lesson's exercises. Each ``student`` name or number, given here or typed on the page, has its own numbers."""

    _esm = (_STATIC / "sheet.js").read_text(encoding="utf-8")
    _css = "".join((_STATIC / name).read_text(encoding="utf-8") for name in ("sheet.css", "lesson.css"))
    sheet: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, lesson: int, student: object = "") -> None:
        super().__init__()
        self.lesson = lesson
        self.draw(str(student))
        self.on_msg(self._receive)

    def draw(self, student: str) -> None:
        self.exercises = exercises_for(self.lesson, student)
        rng = generator(student, f"options of lesson {self.lesson}")
        items = [
            {
                "question": exercise.question,
                "options": rng.permutation([exercise.answer, *exercise.wrong]).tolist()
                if isinstance(exercise, Choice)
                else [],
                "hint": exercise.hint,
                "solution": exercise.solution,
            }
            for exercise in self.exercises
        ]
        self.sheet = {"student": student, "items": items}

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["student"] != self.sheet["student"]:
            self.draw(message["student"])
        if "answer" in message:
            self.send(message | self.exercises[message["index"]].check(message["answer"])._asdict())
