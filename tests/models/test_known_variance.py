"""Lindley's approximations, and the exponential, three-level and autocorrelated models."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from models import worlds
from models.worlds import BETWEEN, ITEMS, MEAN, WITHIN, log10_ratio, table
from scipy import stats
from scipy.special import logsumexp

from workbench.data.simulated_banknotes import BANKNOTES, simulate_banknotes
from workbench.errors import InputError
from workbench.models import (
    Autocorrelated,
    Discrimination,
    Exponential,
    LindleyApproximate,
    Taylor,
    ThreeLevelKernel,
    ThreeLevelNormal,
    TwoLevelKernel,
    TwoLevelNormal,
)

GAP = 2 * np.sqrt(2)


@pytest.mark.parametrize(
    ("x", "y", "lr"), [(0, 0, 70.71), (-GAP / 2, GAP / 2, 9.57), (300 - GAP / 2, 300 + GAP / 2, 861.4)]
)
def test_the_figures_of_13(x, y, lr):
    given = {"mean": 0, "within": 1, "between": 100**2}
    assert 10 ** LindleyApproximate(**given).compare(x, y).log10_lr == pytest.approx(lr, rel=1e-4)
    assert 10 ** TwoLevelNormal(**given).compare(x, y).log10_lr == pytest.approx(lr, rel=1e-3)


def test_13_is_refused_where_sources_hardly_differ():
    with pytest.raises(InputError, match="far larger than σ"):
        LindleyApproximate().fit(table([[0, 10], [1, 9], [2, 8]]))


def test_taylor_is_14_and_close_to_the_kernel_model(cases):
    x, y, centres, sigma, spread = cases["control"], cases["recovered"], np.array([-1, 0.3, 1.2, 2.5]), 0.4, 0.88

    def density(at):
        return stats.norm.pdf(np.asarray(at)[..., None], centres, spread).mean(axis=-1)

    def bend(at):
        return (density(at + 1e-4) - 2 * density(at) + density(at - 1e-4)) / 1e-8

    def bracket(rows):
        return density(np.mean(rows)) + bend(np.mean(rows)) * sigma**2 / (2 * len(rows))

    lr = (
        stats.norm.pdf(np.mean(x), np.mean(y), sigma * np.sqrt(1 / 4 + 1 / 3))
        * bracket(x + y)
        / bracket(x)
        / bracket(y)
    )
    given = {"centres": centres, "within": sigma**2}
    for model in (Taylor(0.8, between=1.21, **given), Taylor(density=density, second_derivative=bend, **given)):
        assert model.compare(x, y).log10_lr == pytest.approx(np.log10(lr), abs=1e-7)
    assert TwoLevelKernel(0.8, between=1.21, **given).compare(x, y).log10_lr == pytest.approx(np.log10(lr), abs=1e-3)


def test_taylor_fails_at_a_sharp_peak_and_only_there():
    model = Taylor(0.1, centres=[0], within=1, between=1)
    with pytest.raises(InputError, match="expansion fails"):
        model.compare([0], [0.5])
    assert np.isnan(model.log10_lrs(table([[0], [0.5]]), table([[0.5]]))[:, 0]).tolist() == [True, False]
    result = model.compare([0.5], [0.5])
    assert 10**result.baseline == pytest.approx(stats.norm.pdf(0, 0, np.sqrt(2)) / stats.norm.pdf(0, 0, 0.1))
    assert "fails close by" in result.notes[0]


def test_exponential_matches_the_reference(cases):
    x, y, case = np.array(cases["control"]), np.array(cases["recovered"]), cases["exponential_between"]
    for origin in (0, -7):
        model = Exponential(rate=case["rate"], within=case["sigma"] ** 2, origin=origin)
        assert model.compare(x + origin, y + origin).log10_lr == pytest.approx(case["log10_lr"], abs=1e-8)
    with pytest.raises(InputError, match=r"1 values of .* lie below 0"):
        Exponential(rate=1, within=1).compare([1, -1], [1])


def test_three_level_exponential_matches_integration():
    rows, items, theta = np.array([0.3, 0.5, 0.9, 0.1, 0.4]), np.array([0, 0, 1, 2, 2]), np.linspace(0, 8, 40_001)

    def log_density(picked):
        noise = 0.04 * np.eye(len(picked)) + 0.09 * np.equal.outer(items[picked], items[picked])
        likelihood = stats.multivariate_normal(cov=noise).pdf(rows[picked] - theta[:, None])
        return np.log(np.trapezoid(likelihood * stats.expon.pdf(theta, scale=1 / 0.8), theta))

    frame = pd.DataFrame({"value": rows, "item": items})
    result = Exponential(rate=0.8, within=0.04, between_items=0.09, levels=3).compare(frame[:3], frame[3:])
    assert result.log10_lr == pytest.approx(log10_ratio(log_density, [0, 1, 2], [3, 4]), abs=1e-7)


def test_the_rate_is_recovered():
    rng = np.random.default_rng(0)
    cube = np.abs(5 + rng.exponential(4, (3000, 1)) + rng.uniform(0, 0.01, (3000, 3)))
    assert Exponential(origin=5).fit(table(cube)).parameters["rate"] == pytest.approx(0.25, rel=0.05)


def test_three_level_matches_the_reference(cases):
    case = cases["three_level"]
    x, y = (pd.DataFrame({"value": cases[role], "item": case[f"{role}_items"]}) for role in ("control", "recovered"))
    model = ThreeLevelNormal(
        mean=case["mu"], between=case["tau"] ** 2, between_items=case["item_sd"] ** 2, within=case["replicate_sd"] ** 2
    )
    assert model.compare(x, y).log10_lr == pytest.approx(case["log10_lr"], abs=1e-8)


def test_three_level_kernel_matches_one_large_normal():
    rows, items, centres = (
        worlds.three_level(1, 4, 2)[0],
        np.array([0, 0, 0, 1, 2, 3, 3, 4]),
        worlds.two_level(5, 1)[:, 0],
    )

    def log_density(picked):
        n, same = len(picked), np.equal.outer(items[picked], items[picked])
        joint = np.kron(np.eye(n), WITHIN) + np.kron(same, ITEMS) + np.kron(np.ones((n, n)), 0.25 * BETWEEN)
        return logsumexp(
            [stats.multivariate_normal.logpdf((rows[picked] - c).ravel(), cov=joint) for c in centres], b=0.2
        )

    frame = pd.DataFrame(rows, columns=list("abc")).assign(item=items)
    model = ThreeLevelKernel(bandwidth=0.5, centres=centres, within=WITHIN, between_items=ITEMS, between=BETWEEN)
    expected = log10_ratio(log_density, np.arange(4), np.arange(4, 8))
    assert model.compare(frame[:4], frame[4:]).log10_lr == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kept", [1, 0.6])
def test_three_covariances_are_recovered(kept):
    background = table(worlds.three_level(3000, 3, 3), per_item=3)
    model = ThreeLevelNormal().fit(background.take(np.random.default_rng(0).random(len(background)) < kept))
    assert model.parameters["within"] == pytest.approx(WITHIN, abs=0.03)
    assert model.parameters["between_items"] == pytest.approx(ITEMS, abs=0.04)
    assert model.parameters["between"] == pytest.approx(BETWEEN, abs=0.35)


@pytest.mark.parametrize(
    ("per_item", "message"), [(None, "item column"), (1, "item .* has one row"), (4, "has one item")]
)
def test_three_levels_need_items_with_replicates(per_item, message):
    with pytest.raises(InputError, match=message):
        ThreeLevelNormal().fit(table(worlds.two_level(10, 4), per_item))


def test_a_three_level_sample_needs_its_items():
    cube = worlds.three_level(10, 2, 2)
    with pytest.raises(InputError, match="which rows of the control sample"):
        ThreeLevelNormal().fit(table(cube, 2)).compare(cube[0], cube[1, 0])


def test_autocorrelated_matches_the_reference(cases):
    case = cases["ar1"]
    model = Autocorrelated(
        rho=case["rho"], mean=case["mu"], between=case["tau"] ** 2, within=case["stationary_sigma"] ** 2
    )
    assert model.compare(cases["control"], cases["recovered"]).log10_lr == pytest.approx(case["log10_lr"], abs=1e-8)


def test_autocorrelated_discrimination_matches_one_large_normal():
    rows, make = worlds.two_level(1, 5)[0], partial(Autocorrelated, mean=MEAN, between=BETWEEN)

    def log_density(rho, within):
        joint = np.kron(worlds.series_covariance(5, rho), within) + np.kron(np.ones((5, 5)), BETWEEN)
        return stats.multivariate_normal.logpdf((rows - MEAN).ravel(), cov=joint)

    result = Discrimination({"A": make(rho=0.7, within=WITHIN), "B": make(rho=-0.2, within=ITEMS)}).compare(rows, "A")
    assert result.log10_lr == pytest.approx((log_density(0.7, WITHIN) - log_density(-0.2, ITEMS)) / np.log(10))


@pytest.mark.parametrize("population", BANKNOTES)
def test_the_banknotes_parameters_are_recovered(population):
    mu, _, sigma, rho = BANKNOTES[population]
    model = Autocorrelated().fit(simulate_banknotes(population, sources=2000, notes=6))
    assert (model.parameters["rho"], 1 / model.axes.rotation.item(), *model.axes.origin) == pytest.approx(
        (rho, sigma, mu), abs=0.03
    )


def test_a_correlation_needs_three_rows():
    with pytest.raises(InputError, match="three or more"):
        Autocorrelated().fit(simulate_banknotes(notes=2))
