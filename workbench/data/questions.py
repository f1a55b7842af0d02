"""Input that can be read in more than one way."""

from collections.abc import Iterable

from workbench.errors import InputError, listing


class Ambiguous(InputError):
    """Only the user can say how to read this. Read it again with the keyword ``option`` set to one of ``choices``.

    A page shows ``question`` above the choices. The text of the error adds how to answer in Python or on the command
    line.
    """

    def __init__(self, question: str, option: str, choices: Iterable[str]) -> None:
        self.question, self.option, self.choices = question, option, tuple(choices)
        super().__init__(question, option, self.choices)

    def __str__(self) -> str:
        return f"{self.question} Set --{self.option} (in Python, {self.option}=) to one of {listing(self.choices, 20)}."
