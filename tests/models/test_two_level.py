import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from models.worlds import BETWEEN, MEAN, WITHIN, log10_ratio, table, two_level
from scipy import stats
from scipy.special import logsumexp

import workbench as wb
from workbench.models import model_named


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
        assert table.loc[row.control, row.recovered] == pytest.approx(row[column], abs=1e-8)


def test_lindley_matches_brute_force_integration(reference):
    cases = json.loads((reference / "small-cases.json").read_text())
    x, y, case = cases["control"], cases["recovered"], cases["lindley"]
    expected = case.pop("log10_lr")
    assert wb.lindley(np.mean(x), np.mean(y), m=len(x), n=len(y), **case).log10_lr == pytest.approx(expected, abs=1e-8)


def kernel_log_density(rows, centres, within, kernel):
    """The density of all the rows at once: one large normal for each centre."""
    n = len(rows)
    joint = stats.multivariate_normal(cov=np.kron(np.eye(n), within) + np.kron(np.ones((n, n)), kernel))
    return logsumexp([joint.logpdf((rows - centre).ravel()) for centre in centres]) - np.log(len(centres))


def test_kernel_matches_brute_force_integration(cases):
    centres, theta = np.array([-1.0, 0.3, 1.2, 2.5]), np.linspace(-8, 10, 20_001)
    prior = stats.norm.pdf(theta[:, None], centres, 0.5 * 1.1).mean(axis=1)

    def log_density(rows):
        return np.log(np.trapezoid(stats.norm.pdf(rows, theta[:, None], 0.4).prod(axis=1) * prior, theta))

    x, y = cases["control"], cases["recovered"]
    model = wb.TwoLevelKernel(0.5, centres=centres, within=0.16, between=1.21)
    assert model.compare(x, y).log10_lr == pytest.approx(log10_ratio(log_density, x, y), abs=1e-9)


def test_unbalanced_data_follow_the_stated_convention():
    groups = [rows[:size] for rows, size in zip(two_level(12, 5), [1, 2, 5, 3] * 3, strict=True)]
    sizes, means = np.array([len(g) for g in groups]), np.array([g.mean(axis=0) for g in groups])
    within = sum((len(g) - 1) * np.cov(g.T) for g in groups if len(g) > 1) / (sizes.sum() - 12)
    between = np.cov(means.T) - within * np.mean(1 / sizes)
    background = wb.Measurements(np.vstack(groups), np.repeat(np.arange(12), sizes), ("a", "b", "c"))
    x, y = np.split(two_level(1, 5, seed=3)[0], [2])
    for model, centres, kernel in [
        (wb.TwoLevelNormal(), [means.mean(axis=0)], between),
        (wb.TwoLevelKernel(), means, (4 / (7 * 12)) ** (2 / 7) * between),
    ]:
        expected = log10_ratio(partial(kernel_log_density, centres=centres, within=within, kernel=kernel), x, y)
        assert model.fit(background).compare(x, y).log10_lr == pytest.approx(expected, abs=1e-9)


def test_lrs_far_below_the_smallest_float_are_kept():
    centres, within = np.array([[-40.0], [0.0], [1.0], [45.0]]), 2.15 * np.eye(1)
    model = wb.TwoLevelKernel(0.1, centres=centres, within=within, between=900)
    x, y = np.array([[-41.0, -40, -39], [0, 1, 2], [300, 301, 302]]), np.array([[44.0, 45, 46], [-300, -301, -300]])
    density = partial(kernel_log_density, centres=centres, within=within, kernel=9 * np.eye(1))
    expected = np.array([[log10_ratio(density, a[:, None], b[:, None]) for b in y] for a in x])
    assert -1300 < expected[0, 0] < -1000
    assert model.log10_lrs(table(x), table(y)) == pytest.approx(expected, rel=1e-10)


def test_the_terms_are_the_three_factors_of_12():
    x, y, mu, sigma, tau, m, n = 1.3, 1.5, 0.2, 0.4, 1.1, 4, 3
    a2, (v1, v2, v3) = 1 / m + 1 / n, (tau**2 + sigma**2 / count for count in (m, n, m + n))
    w, z = (m * x + n * y) / (m + n), (v2 * x + v1 * y) / (v1 + v2)
    factors = [
        np.sqrt(v1 * v2 / (a2 * v3)) / sigma,
        np.exp(-((x - y) ** 2) * tau**2 / (a2 * sigma**2 * (v1 + v2))),
        np.exp(-((w - mu) ** 2) / (2 * v3) + (z - mu) ** 2 * (v1 + v2) / (2 * v1 * v2)),
    ]
    for result in (
        wb.lindley(x, y, mu=mu, sigma=sigma, tau=tau, m=m, n=n),
        wb.TwoLevelNormal(mean=mu, within=sigma**2, between=tau**2).compare([x] * m, [y] * n),
    ):
        assert [result.baseline, result.similarity, result.rarity] == pytest.approx(np.log10(factors))


def test_the_general_terms_agree_with_12_for_equal_sizes():
    x, y = np.split(two_level(1, 6)[0], 2)
    given = {"within": WITHIN, "between": BETWEEN}
    exact = wb.TwoLevelNormal(mean=MEAN, **given).compare(x, y)
    moved = wb.TwoLevelKernel(1, centres=[MEAN], **given).compare(x, y)
    assert (moved.baseline, moved.rarity) == pytest.approx((exact.baseline, exact.rarity))


def test_the_typical_point_of_two_humps_is_on_a_hump():
    model = wb.TwoLevelKernel(0.1, centres=[-5, -5, -5, 5, 5], within=0.01, between=25)
    assert model.compare([-5], [-5]).rarity == pytest.approx(0)
    assert model.compare([-1], [-1]).rarity > 5


def test_lindley_broadcasts():
    grid = wb.lindley([[0], [1]], [0, 0.1, 0.2], m=[1, 2, 3])
    assert grid.log10_lr.shape == grid.baseline.shape == (2, 3)
    assert grid.log10_lr[1, 2] == pytest.approx(wb.lindley(1, 0.2, m=3).log10_lr)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"sigma": 0}, "'sigma' must be above zero"),
        ({"tau": [1, -1]}, "'tau' must be above zero"),
        ({"mu": np.nan}, "'mu' must be finite"),
        ({"n": 0}, "at least 1"),
        ({"m": [1, 2, 3]}, "broadcast"),
        ({"mu": "zero"}, "must be made of numbers"),
    ],
)
def test_lindley_refuses_bad_input(bad, message):
    with pytest.raises(wb.InputError, match=message):
        wb.lindley([0, 1], 0, **bad)


@pytest.mark.parametrize(
    "name", ["normal", "kernel", "independence-kernel", "graphical-normal", "conjugate", "semi-conjugate", "bozza"]
)
def test_a_between_variance_below_zero_gives_an_lr_near_one_and_the_reason(name):
    result = model_named(name).fit(table([[0, 10], [1, 9], [2, 8]])).compare([1, 9], [2, 8])
    assert abs(result.log10_lr) < 0.01
    assert any("no more than replicates" in note for note in result.notes)


@pytest.mark.parametrize("name", ["normal", "kernel", "bozza", "three-level-normal", "autocorrelated", "evett"])
def test_textbook_models_name_the_columns_at_fault(name):
    cube = two_level(10, 4)
    with pytest.raises(wb.InputError, match="'d' never varies"):
        model_named(name).fit(table(np.dstack([cube, np.full((10, 4), 0.1)]), 2))
    with pytest.raises(wb.InputError, match="'b', 'd' are exact combinations"):
        model_named(name).fit(table(np.dstack([cube, cube[..., 1]]), 2))


def test_whole_numbers_give_what_floats_give():
    whole = np.rint(10 * two_level(20, 4)).astype(int)
    lrs = [
        wb.TwoLevelKernel()
        .fit(wb.Measurements(c.reshape(-1, 3), np.repeat(np.arange(20), 4), tuple("abc")))
        .compare(c[0], c[1])
        for c in (whole, whole.astype(float))
    ]
    assert lrs[0] == lrs[1]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"within": [[1, 2], [2, 1]]}, "no negative eigenvalue"),
        ({"between": [[1, 0.5], [0, 1]]}, "symmetric"),
        ({"within": [1, 1, 1]}, "2 × 2"),
        ({"centres": [1, 2]}, "one column for each"),
        ({"bandwidth": 0}, "above 0"),
        ({"heavy_tails": 2}, "above 2"),
        ({"transform": "sqrt"}, "no transform"),
    ],
)
def test_bad_parameters_are_named(bad, message):
    with pytest.raises(wb.InputError, match=message):
        wb.TwoLevelKernel(**bad).fit(table(two_level(10, 3)[..., :2]))


def test_repr_shows_what_was_changed_in_full():
    assert repr(wb.TwoLevelKernel()) == "TwoLevelKernel()"
    assert repr(wb.TwoLevelKernel(0.5, within=np.eye(1) / 3)) == f"TwoLevelKernel(within=[[{1 / 3}]], bandwidth=0.5)"


def test_the_typical_point_of_a_large_background_is_on_a_hump():
    model = wb.TwoLevelKernel().fit(wb.simulate("two-humped", sources=5000, replicates=2))
    rarity = [model.compare([at], [at]).rarity for at in (-0.9, 0, 0.9)]
    assert min(rarity) == pytest.approx(0, abs=0.01)
    assert rarity[1] > 0.3
