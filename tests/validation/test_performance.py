import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

from workbench import InputError, assess
from workbench.data import Scores
from workbench.validation import assess_scores

INF = np.inf
CASES = ["ties", "no_ties", "all_equal", "separated", "extreme"]
tied_scores = st.lists(st.integers(-4, 4).map(float), min_size=1, max_size=25)


def of(same, different):
    return assess(same_source=same, different_source=different)


@pytest.mark.parametrize("name", CASES)
def test_matches_llreval_and_lir(reference, name):
    case = json.loads((reference / "metrics.json").read_text())[name]
    lrs, same = np.array(case["log10_lr"], dtype=float), np.array(case["label"]) == 1
    performance = of(lrs[same], lrs[~same])
    assert performance.cllr == pytest.approx(case["llreval.cllr"], abs=1e-10)
    assert performance.cllr_min == pytest.approx(case["llreval.cllr_min"], abs=1e-10)
    assert performance.eer == pytest.approx(case["llreval.eer_rocch"], abs=1e-8)
    assert performance.ece()["observed"].to_numpy() == pytest.approx(case["llreval.ece"], abs=1e-7)
    if name != "extreme":  # where lir's odds underflow
        assert performance.devpav == pytest.approx(float(case["lir.devpav"]), nan_ok=True)


@given(tied_scores, tied_scores)
def test_pav_equals_plain_isotonic_regression(same, different):
    scores, labels = np.r_[same, different], np.r_[np.ones(len(same)), np.zeros(len(different))]
    p = IsotonicRegression().fit_transform(scores, labels)
    with np.errstate(divide="ignore"):
        expected = np.log10(p / (1 - p) * len(different) / len(same))
    steps = of(same, different).pav()
    found = steps["calibrated"].to_numpy()[np.searchsorted(steps["log10_lr"], scores)]
    assert found == pytest.approx(expected)
    best = of(expected[labels == 1], expected[labels == 0])
    assert of(same, different).ece()["calibrated"].to_numpy() == pytest.approx(best.ece()["observed"], abs=1e-7)


def test_ece_equals_the_plain_formula_at_any_priors():
    rng = np.random.default_rng(0)
    same, different = rng.standard_t(2, 3000) * 3 + 2, rng.standard_t(1, 5000) - 4
    priors = np.r_[rng.uniform(-8, 5, 300), 0]
    p = 1 / (1 + 10**-priors)
    expected = p * np.logaddexp(0, -np.log(10) * (same + priors[:, None])).mean(axis=1)
    expected += (1 - p) * np.logaddexp(0, np.log(10) * (different + priors[:, None])).mean(axis=1)
    assert of(same, different).ece(priors)["observed"].to_numpy() == pytest.approx(expected / np.log(2), abs=1e-7)


@pytest.mark.parametrize(
    ("same", "different", "expected"),
    [([INF, 1], [-INF, -1], 0.068752), ([-400, 1], [-1], 332.29594), ([1], [-1], 0.137504), ([-1], [1], 3.459432)],
)
def test_cllr_of_awkward_lrs(same, different, expected):
    performance = of(same, different)
    assert performance.cllr == pytest.approx(expected, abs=1e-5)
    assert performance.ece(0)["observed"].item() == pytest.approx(expected, abs=1e-5)
    assert np.isfinite(performance.ece()).all(axis=None)
    assert np.isfinite(performance.tippett()).all(axis=None)


def test_infinite_lrs_are_marked_or_explained():
    harmless = of([INF, 1], [-INF, -1])
    assert harmless.pav()["infinite"].all()
    assert harmless.infinite == (1, 2, 1, 2)
    wrong = of([-INF, 1], [-1])
    assert wrong.cllr == INF
    assert (wrong.ece()["observed"] == INF).all()
    assert "same-source LRs are 0" in wrong.notes[0]
    assert np.isfinite(of([1], [17]).ece()).all(axis=None)


def test_swapped_labels_are_questioned():
    assert any("swapped" in note for note in of([-1], [1]).notes)
    assert not of([1], [-1]).looks_swapped
    assert not of([0, 0], [0, 0]).looks_swapped


@pytest.mark.parametrize(
    ("same", "different", "message"),
    [([], [1], "no same-source"), ([1], [], "no different-source"), ([1, np.nan], [1], "NaN"), (["a"], [1], "numbers")],
)
def test_bad_input_is_named(same, different, message):
    with pytest.raises(InputError, match=message):
        of(same, different)


def test_counts_behind_rates_and_readings():
    performance = of([-1, 0, 1, 2], [-3, -2, 0, 1, -1])
    assert (performance.misleading_same, performance.misleading_different) == (0.25, 0.2)
    assert performance.lr_test == (2, 4, 1, 5)
    assert performance.lr_test.ratio == 2.5
    assert performance.share_above(1) == (2, 4, 1, 5)
    assert performance.share_below(-1) == (1, 4, 3, 5)
    assert performance.share_above(2).ratio is None


def test_curves_are_reduced_and_inputs_untouched():
    rng = np.random.default_rng(1)
    same, different = rng.normal(1, 1, 50_000), rng.normal(-1, 1, 50_000)
    before = same.copy()
    performance = of(same, different)
    assert max(len(performance.tippett()), len(performance.det()), len(performance.pav())) <= 302
    det = performance.det().query("0.01 < false_positive < 0.9")
    assert (det["false_positive_probit"] + det["false_negative_probit"]).to_numpy() == pytest.approx(-2, abs=0.1)
    assert (same == before).all()


@pytest.mark.parametrize(("name", "heading"), [("score", "score"), ("cosine", "score cosine")])
def test_exported_scores_are_headed_as_scores_once(name, heading):
    known = Scores(np.arange(40.0), np.arange(40) % 4 == 3, (name,))
    assert assess_scores(known).to_frame()[heading].tolist() == list(range(40))
