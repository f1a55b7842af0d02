"""Speech as the recognisers take it: a recording, or frames of cepstra that come without sound."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Floats
from workbench.voice.channels import Channel
from workbench.voice.features import (
    BAND,
    FEATURES,
    FRAME_RATE,
    HOP,
    RATE,
    WINDOW,
    is_speech,
    levels,
    standardised,
    with_deltas,
)

SHORTEST_PIECE = 0.75  # of the length asked for


@dataclass(frozen=True, eq=False, repr=False)
class Speech(ABC):
    """One stretch of one person's speech. ``values`` are samples or frames, as the subclass says."""

    name: str
    values: Floats
    rate: int | None = None
    notes: tuple[str, ...] = ()
    _features: dict[str, Floats] = field(default_factory=dict, init=False)

    @property
    @abstractmethod
    def length(self) -> int:
        """The number of 10 ms frames of speech."""

    @property
    def band(self) -> tuple[float, float] | None:
        """The lowest and highest frequency that carry sound, in Hz within the analysed band, if known."""
        return None

    @abstractmethod
    def _cepstra(self, kind: str) -> Floats:
        """The frames of speech, before standardising."""

    @abstractmethod
    def cut(self, start: int, stop: int) -> Self:
        """The stretch between two frames of speech, to be analysed afresh as if nothing else had been recorded."""

    @abstractmethod
    def through(self, channel: Channel, seed: int = 0) -> Self:
        """This speech as it would arrive over a channel."""

    @property
    def seconds(self) -> float:
        """The length of the speech, without its pauses."""
        return self.length / FRAME_RATE

    @cached_property
    def fingerprint(self) -> str:
        """The same for two copies of one recording, whatever their names."""
        return hashlib.sha256(self.values.tobytes()).hexdigest()

    def features(self, kind: str = "mfcc") -> Floats:
        """Frames by coefficients, standardised over this stretch alone."""
        if kind not in self._features:
            self._features[kind] = standardised(self._cepstra(kind))
        return self._features[kind]

    def pieces(self, length: int) -> list[Self]:
        """Consecutive pieces of ``length`` frames. The last is kept if it has three quarters of that."""
        starts = range(0, self.length - int(np.ceil(SHORTEST_PIECE * length)) + 1, length)
        return [self.cut(start, start + length) for start in starts]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} '{self.name}': {self.seconds:.1f} s of speech>"


class Recording(Speech):
    """Mono samples at 8 kHz. ``rate`` is that of the file they came from. Make one with ``read_recording``."""

    @cached_property
    def _speech(self) -> np.ndarray:
        return np.flatnonzero(is_speech(levels(self.values)))

    @property
    def length(self) -> int:
        return len(self._speech)

    @cached_property
    def band(self) -> tuple[float, float]:
        from scipy.signal import welch

        hertz, power = welch(self.values, RATE, nperseg=min(256, len(self.values)))
        # Speech itself falls away towards the top of the band, so that edge is looked for further down.
        low, high = (hertz[power >= power.max() * 10 ** (-drop / 10)] for drop in (25, 40))
        return float(np.clip(low[0], *BAND)), float(np.clip(high[-1], *BAND))

    def _cepstra(self, kind: str) -> Floats:
        return with_deltas(FEATURES[kind](self.values.astype(float)))[self._speech]

    def cut(self, start: int, stop: int) -> Self:
        if start == 0 and stop >= self.length:
            return self
        frames = self._speech[start:stop]
        return replace(self, values=self.values[frames[0] * HOP : frames[-1] * HOP + WINDOW])

    def through(self, channel: Channel, seed: int = 0) -> Self:
        return replace(self, values=channel.on_samples(self.values, seed))


class Frames(Speech):
    """Cepstra c₁ … c_p on a linear frequency scale, one row every 10 ms. They are used whatever kind is asked for."""

    @property
    def length(self) -> int:
        return len(self.values)

    def _cepstra(self, kind: str) -> Floats:
        return self.values

    def cut(self, start: int, stop: int) -> Self:
        return replace(self, values=self.values[start:stop])

    def through(self, channel: Channel, seed: int = 0) -> Self:
        return replace(self, values=channel.on_cepstra(self.values, seed))
