import io

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import lfilter

from workbench import voice
from workbench.data import Upload

VOWELS = np.array([[300, 2200, 2900], [700, 1200, 2500], [450, 850, 2400], [500, 1700, 2600]])


def _talk(speaker, take=0, seconds=3.0):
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


def _upload(samples, rate=8000, name="sound.wav", subtype=None):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=name.rpartition(".")[2])
    return Upload(name, buffer.getvalue())


@pytest.fixture(scope="session")
def talk():
    return _talk


@pytest.fixture(scope="session")
def upload():
    return _upload


@pytest.fixture(scope="session")
def list_file(tmp_path_factory):
    """Twelve speakers with two sessions of two files, and twelve background speakers, all synthetic."""
    folder = tmp_path_factory.mktemp("voices")
    rows = []
    for speaker in range(24):
        for take in range(4 if speaker < 12 else 1):
            soundfile.write(folder / f"{speaker}-{take}.flac", _talk(speaker, take), 8000)
            role = "test" if speaker < 12 else "background"
            rows.append((f"{speaker}-{take}.flac", f"{speaker:03}", take // 2, "MF"[speaker % 2], role))
    pd.DataFrame(rows, columns=["file", "source", "session", "sex", "role"]).to_csv(folder / "list.csv", index=False)
    return folder / "list.csv"


@pytest.fixture(scope="session")
def recordings(list_file):
    return voice.read_recordings(list_file)
