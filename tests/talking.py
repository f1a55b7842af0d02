"""Synthetic voices, for tests that need sound."""

import io

import numpy as np
import soundfile
from scipy.signal import lfilter

from workbench.data import Upload

VOWELS = np.array([[300, 2200, 2900], [700, 1200, 2500], [450, 850, 2400], [500, 1700, 2600]])


def talk(speaker, take=0, seconds=3.0):
    """Buzz through the four vowels of an invented vocal tract, with pauses, at 8 kHz."""
    own = VOWELS * np.random.default_rng(speaker).uniform(0.85, 1.15, VOWELS.shape)
    rng = np.random.default_rng([speaker, take])
    sounds = []
    for number in range(round(seconds * 10)):
        poles = 0.94 * np.exp(2j * np.pi / 8000 * own[number % 4] * rng.normal(1, 0.02, 3))
        buzz = (np.arange(800) % rng.integers(55, 75) == 0) + rng.normal(0, 0.05, 800)
        sound = lfilter([1], np.poly(np.r_[poles, poles.conj()]).real, buzz)
        sounds.append(sound / sound.std() * (0 if number % 10 == 9 else rng.uniform(0.03, 0.1)))
    samples = np.concatenate(sounds)
    return samples + rng.normal(0, 3e-4, len(samples))


def upload(samples, rate=8000, name="sound.wav", subtype=None):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=name.rpartition(".")[2])
    return Upload(name, buffer.getvalue())
