"""The part of a file in which one person speaks."""

import re
from dataclasses import dataclass

from workbench.data import File
from workbench.errors import InputError

Stretch = tuple[float, float]

_TIME = r"(?:\d{1,5}:){0,2}\d{1,6}(?:\.\d+)?"
_SIDES = {"left": 1, "right": 2}


@dataclass(frozen=True)
class Excerpt:
    """One channel of a file, or some stretches of time in it. It is taken wherever a recording is.

    Parameters
    ----------
    file
        A path or an upload.
    channel
        Counted from 1, or "left" or "right". By default the loudest, if all carry the same sound.
    time
        Stretches in seconds, minutes:seconds or hours:minutes:seconds. By default the whole file.

    Examples
    --------
    >>> wb.voice.Excerpt("call.wav", channel="right", time="5-20.5, 1:00-1:30").stretches
    [(5.0, 20.5), (60.0, 90.0)]
    """

    file: File
    channel: int | str | None = None
    time: str = ""

    @property
    def channel_number(self) -> int | None:
        """The channel, counted from 1."""
        text = "" if self.channel is None else str(self.channel).strip().casefold().removesuffix(".0")
        if text and text not in _SIDES and not re.fullmatch(r"[1-9]\d?", text):
            raise InputError(f"'{self.channel}' is no channel. Give left, right, or its number, counted from 1.")
        return _SIDES.get(text) or (int(text) if text else None)

    @property
    def stretches(self) -> list[Stretch]:
        """The start and the end of each stretch in seconds, in order."""
        stretches: list[Stretch] = []
        for part in filter(str.strip, re.split("[,;]", self.time)):
            if not (match := re.fullmatch(rf"\s*({_TIME})\s*[-–]\s*({_TIME})\s*", part)):
                raise InputError(f"'{self.time}' is no stretch of time. Write it like 5-20.5, or 0:05-1:30, 2:00-2:45.")
            start, end = map(_seconds, match.groups())
            if end <= start or (stretches and start < stretches[-1][1]):
                raise InputError(f"The times in '{self.time}' must rise from left to right.")
            stretches.append((start, end))
        return stretches

    @property
    def description(self) -> str:
        """What was chosen, in words; empty for the whole file."""
        parts = [f"channel {self.channel_number}"] if self.channel_number else []
        return ", ".join(parts + [f"{start:g}–{end:g} s" for start, end in self.stretches])


def _seconds(time: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))
