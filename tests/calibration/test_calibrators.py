import json

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import gaussian_kde, norm

from workbench import InputError, assess
from workbench.calibration import (
    CALIBRATORS,
    Bounded,
    KernelDensities,
    Logistic,
    as_calibrator,
    calibrate_out_of_fold,
    elub,
)

every_calibrator = pytest.mark.parametrize("name", CALIBRATORS)


def classes(same, different):
    return {"same_source": same, "different_source": different}


def reference_case(reference, name):
    case = json.loads((reference / "metrics.json").read_text())[name]
    lrs, same = np.array(case["log10_lr"], dtype=float), np.array(case["label"]) == 1
    return case, classes(lrs[same], lrs[~same])


@pytest.mark.parametrize("name", ["ties", "no_ties", "all_equal", "separated", "extreme"])
def test_elub_matches_lir(reference, name):
    case, scores = reference_case(reference, name)
    assert elub(**scores) == pytest.approx(case["lir.elub_log10"], abs=1e-9)


@pytest.mark.parametrize("name", ["ties", "no_ties", "all_equal", "extreme"])
def test_unpenalised_logistic_matches_lir(reference, name):
    case, scores = reference_case(reference, name)
    fitted, expected = Logistic(penalised=False).fit(**scores), case["lir.logistic_unpenalised"]
    assert fitted.intercept * np.log(10) == pytest.approx(expected["ln_lr_intercept"], abs=1e-3)
    assert fitted.slopes[0] * np.log(10) == pytest.approx(expected["ln_lr_per_log10_unit"], abs=1e-3)


def test_penalised_logistic_is_firths_estimate():
    x, y = np.column_stack([np.ones(4), [4, 5, 0, 3]]), np.array([1, 1, 0, 0])

    def loss(beta):
        p = 1 / (1 + np.exp(-x @ beta))
        return -np.log(np.where(y, p, 1 - p)).sum() - np.linalg.slogdet((x.T * p * (1 - p)) @ x)[1] / 2

    fitted = Logistic().fit(**classes([4, 5], [0, 3]))
    assert np.log(10) * np.r_[fitted.intercept, fitted.slopes] == pytest.approx(minimize(loss, [0, 0]).x, abs=1e-3)


@every_calibrator
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (-1e-5, 1.5)])
def test_recovers_the_true_lr_from_similarities_or_distances(name, scale, shift):
    rng = np.random.default_rng(0)
    scores = classes(rng.normal(1, 1, 20_000) * scale + shift, rng.normal(-1, 1, 60_000) * scale + shift)
    at = np.linspace(-1.5, 1.5, 7)
    found = as_calibrator(name).fit(**scores).log10_lr(at * scale + shift)
    assert found == pytest.approx(2 * at / np.log(10), abs=0.1)


@every_calibrator
def test_unequal_class_sizes_do_not_shift_the_lr(name):
    same, different = (norm.ppf((np.arange(size) + 0.5) / size, mean) for size, mean in ((100, 1), (10_000, -1)))
    at = np.array([-0.5, 0, 0.5])
    lrs = as_calibrator(name).fit(**classes(same, different)).log10_lr(at)
    assert lrs == pytest.approx(2 * at / np.log(10), abs=0.1)


@every_calibrator
def test_separated_scores_give_modest_lrs(name):
    lrs = as_calibrator(name).fit(**classes([4, 5], [0, 3])).log10_lr([0, 3, 4, 5])
    assert np.abs(lrs).max() < 1.5
    assert lrs[0] < 0 < lrs[-1]


@every_calibrator
def test_far_and_infinite_scores_stay_within_the_bounds(name):
    scores = classes(np.r_[np.linspace(1.4, 3, 30), np.inf], np.r_[np.linspace(0, 1.6, 90), -np.inf])
    bounded = Bounded(as_calibrator(name)).fit(**scores)
    far = [-np.inf, -10, 10, np.inf]
    assert np.isfinite(bounded.unbounded.log10_lr(far)).all()
    assert (np.sign(bounded.log10_lr(far)) == np.sign(far)).all()
    assert bounded.log10_lr(far).tolist() == np.repeat(bounded.bounds, 2).tolist()


@every_calibrator
def test_constant_scores_give_an_lr_near_one(name):
    assert as_calibrator(name).fit(**classes([2] * 5, [2] * 5)).log10_lr(2) == pytest.approx(0, abs=1e-9)


@every_calibrator
def test_fusion_beats_either_system_and_ignores_a_repeated_one(name):
    rng = np.random.default_rng(0)
    same, different = rng.normal(1, 1, (1500, 2)), rng.normal(-1, 1, (1500, 2))

    def cllr(columns):
        fitted = as_calibrator(name).fit(**classes(same[:, columns], different[:, columns]))
        return assess(**classes(fitted.log10_lr(same[:, columns]), fitted.log10_lr(different[:, columns]))).cllr

    assert cllr([0, 1]) < 0.7 * cllr([0])
    assert cllr([0, 1, 1]) == pytest.approx(cllr([0, 1]), abs=1e-6)


def test_kernel_densities_match_scipy():
    rng = np.random.default_rng(0)
    same, different, at = rng.normal(1, 1, 50), rng.normal(-1, 2, 9000), np.linspace(-3, 3, 3000)
    fitted = KernelDensities(bandwidth=(0.3, 0.5), penalised=False).fit(**classes(same, different))
    expected = [gaussian_kde(s, h / s.std(ddof=1))(at[::50]) for s, h in ((same, 0.3), (different, 0.5))]
    assert np.array(fitted.densities(at))[:, ::50] == pytest.approx(np.array(expected), rel=2e-3)
    assert fitted.log10_lr(at[::50]) == pytest.approx(np.log10(expected[0] / expected[1]), abs=1e-3)


def test_mostly_tied_scores_have_a_positive_bandwidth():
    assert min(KernelDensities().fit(**classes([1, 1, 1, 1, 2], [0])).bandwidths) > 0


@pytest.fixture
def pairs():
    first, second = np.indices((24, 24)).reshape(2, -1)
    return np.random.default_rng(0).normal(3.0 * (first == second)), first, second


def test_out_of_fold_calibration_never_sees_a_pairs_sources(pairs):
    scores, first, second = pairs
    calls = []

    class Watched(Logistic):
        def _fit(self, same, different):
            self.seen = np.isin(scores, np.r_[same, different])

        def _log10_lr(self, values):
            calls.append([{*first[rows], *second[rows]} for rows in (self.seen, np.isin(scores, values))])
            return values[:, 0]

    result = calibrate_out_of_fold(scores, first == second, sources=(first, second), calibrator=Watched())
    assert "without either of its own sources" in result.description
    assert (result.log10_lr == scores).all()
    assert all(seen and not seen & tested for seen, tested in calls)


def test_renaming_sources_changes_no_out_of_fold_lr(pairs):
    scores, first, second = pairs
    names = np.random.default_rng(1).permutation(24)
    before, after = (
        calibrate_out_of_fold(scores, first == second, sources=ids).log10_lr
        for ids in ((first, second), (names[first], names[second]))
    )
    assert (before == after).all()


def test_splitting_by_pair_is_said_and_ignores_row_order(pairs):
    scores, first, second = pairs
    result = calibrate_out_of_fold(scores, first == second)
    assert "may flatter" in result.description
    assert "not known" in result.description
    assert calibrate_out_of_fold(scores[::-1], (first == second)[::-1]).log10_lr[::-1] == pytest.approx(result.log10_lr)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="too few comparisons"):
        calibrate_out_of_fold([1, 0, 0], [1, 0, 0])
    with pytest.raises(InputError, match="call fit"):
        Bounded().log10_lr([1])
    with pytest.raises(InputError, match="no calibrator 'x'"):
        as_calibrator("x")
    with pytest.raises(InputError, match="fuses 2"):
        Logistic().fit(**classes([[1, 2], [2, 1]], [[0, 1]])).log10_lr([1, 2, 3])
