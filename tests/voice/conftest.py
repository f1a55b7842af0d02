import pandas as pd
import pytest
import soundfile
import talking

from workbench import voice


@pytest.fixture(scope="session")
def talk():
    return talking.talk


@pytest.fixture(scope="session")
def upload():
    return talking.upload


@pytest.fixture(scope="session")
def list_file(tmp_path_factory):
    """Twelve speakers with two sessions of two files, and twelve background speakers, all synthetic."""
    folder = tmp_path_factory.mktemp("voices")
    rows = []
    for speaker in range(24):
        for take in range(4 if speaker < 12 else 1):
            soundfile.write(folder / f"{speaker}-{take}.flac", talking.talk(speaker, take), 8000)
            role = "test" if speaker < 12 else "background"
            rows.append((f"{speaker}-{take}.flac", f"{speaker:03}", take // 2, "MF"[speaker % 2], role))
    pd.DataFrame(rows, columns=["file", "source", "session", "sex", "role"]).to_csv(folder / "list.csv", index=False)
    return folder / "list.csv"


@pytest.fixture(scope="session")
def recordings(list_file):
    return voice.read_recordings(list_file)
