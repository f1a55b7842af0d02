import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.fixture(scope="module")
def background(reference):
    return wb.Measurements.from_frame(pd.read_csv(reference / "two-level-background.csv"))


@pytest.mark.parametrize(
    ("model", "column"),
    [
        (wb.TwoLevelNormal(), "comparison_normal"),
        (wb.TwoLevelKernel(), "comparison_kernel"),
        (wb.TwoLevelKernel((4 / (5 * 30)) ** (1 / 7)), "lir_kernel"),
    ],
)
def test_matches_other_software(reference, background, model, column):
    model = model.fitted_on(background)
    place = np.arange(len(background)) % 4
    controls, recovereds = background.take(place < 2), background.take(place >= 2)
    table = model.compare_all(controls, recovereds)
    for _, row in pd.read_csv(reference / "two-level-log10-lrs.csv").iterrows():
        result = model.compare(controls.of_sources([row.control]), recovereds.of_sources([row.recovered]))
        assert result.log10_lr == pytest.approx(row[column], abs=1e-8)
        assert result.baseline + result.similarity + result.rarity == pytest.approx(row[column], abs=1e-8)
        assert table.loc[row.control, row.recovered] == pytest.approx(row[column], abs=1e-8)


def test_lindley_matches_brute_force_integration(reference):
    cases = json.loads((reference / "small-cases.json").read_text())
    x, y, case = cases["control"], cases["recovered"], cases["lindley"]
    expected = case.pop("log10_lr")
    assert wb.lindley(np.mean(x), np.mean(y), m=len(x), n=len(y), **case).log10_lr == pytest.approx(expected, abs=1e-8)
