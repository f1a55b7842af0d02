import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """Invented data, with values from other software and from brute-force integration."""
    return Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def real_data():
    """The folder of real measurements, which are not ours to commit."""
    folder = os.environ.get("LR_WORKBENCH_TEST_DATA")
    if not folder:
        pytest.skip("LR_WORKBENCH_TEST_DATA does not name the folder of real data")
    return Path(folder)
