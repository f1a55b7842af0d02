"""A case in its own words."""

import re
import unicodedata
from copy import copy
from dataclasses import dataclass, fields

from workbench.errors import InputError

MAX_WORDS_LENGTH = 400

# Any other capital could begin a name.
_OPENER = re.compile(r"(The|An?|This|These|That|Those|Some|Someone|Another|Other|It|They|Both|All) (?![A-Z]\b)")


def tidy(text: str, what: str) -> str:
    """One line of printable text, within the length limit."""
    text = " ".join(text.split())
    if len(text) > MAX_WORDS_LENGTH:
        raise InputError(f"The {what} has {len(text):,} characters. Shorten it to {MAX_WORDS_LENGTH} or fewer.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError(f"The {what} holds a character that cannot be printed. Type it again.")
    return text


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The phrases that sentences are built from. ``completed`` fills in those left empty.

    Attributes
    ----------
    title
        The case's name or reference.
    prosecution, defence
        The propositions, each to follow "if": "the fragments and the control glass came from the same window".
    population
        Where else the recovered sample could have come from: "windows of houses in the region".
    control, recovered
        The samples: "the glass from the shop window", "the fragments from the jacket".
    material, source, piece
        Singular nouns: "glass", "window", "fragment".
    """

    title: str = ""
    prosecution: str = ""
    defence: str = ""
    population: str = ""
    control: str = ""
    recovered: str = ""
    material: str = ""
    source: str = ""
    piece: str = ""

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, tidy(getattr(self, field.name), f"wording for '{field.name}'"))

    def completed(self, known_source: bool = False) -> "Wording":
        """Every phrase present, and fit for the middle of a sentence."""
        given = {name: _inside(words) for name, words in vars(self).items() if name != "title" and words.strip(". ")}
        usual = {
            "population": "a population that has yet to be named",
            "control": "the control sample",
            "recovered": "the recovered sample",
            "material": "material",
            "source": "source",
            "piece": "recovered piece",
        }
        control, recovered, source = ((usual | given)[name] for name in ("control", "recovered", "source"))
        if known_source:
            usual["prosecution"] = f"{recovered} came from the {source} of {control}"
            usual["defence"] = f"{recovered} came from some other {source}"
        else:
            usual["prosecution"] = f"{recovered} and {control} came from the same {source}"
            usual["defence"] = f"{recovered} and {control} came from different sources"
        done = copy(self)
        vars(done).update(usual | given)  # phrases that are each within the limit may together exceed it
        return done


def _inside(words: str) -> str:
    words = words.removesuffix(".")
    return words[0].lower() + words[1:] if _OPENER.match(words) else words
