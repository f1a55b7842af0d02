import json

import pytest


@pytest.fixture
def cases(reference):
    return json.loads((reference / "small-cases.json").read_text())
