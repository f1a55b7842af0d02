import os
from pathlib import Path

import driving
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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (executable := driving.chromium()):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("NO BROWSER, so the pages go untested. Put chromium on PATH, or set LR_WORKBENCH_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=driving.FLAGS)


@pytest.fixture(scope="session")
def server():
    """The dashboards, with the real data as a filled download cache if we have them."""
    folder = os.environ.get("LR_WORKBENCH_TEST_DATA")
    with driving.serving(env={"LR_WORKBENCH_DATA": folder} if folder else {}) as running:
        yield running


@pytest.fixture
def visitor(browser):
    """Someone at a 1366 × 768 screen. The test fails if their page calls another host or throws."""
    person = driving.Visitor(browser)
    yield person
    person.close()
    assert person.problems == []
