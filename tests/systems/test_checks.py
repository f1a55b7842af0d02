"""The checks of a case's samples, on simulated data."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.systems.checks import CAUTIONS, CODES, Checks
from workbench.systems.method import OneModel
from workbench.systems.population import Population
from workbench.systems.rivals import fit_rivals, opposed
from workbench.systems.tails import tail_limit
from workbench.systems.units import Scales

FEATURES = ("a", "b", "c", "d", "grade")


def population(sources, rows, seed):
    """Four skewed, positive features, and one with a single value for each source."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(sources), rows)
    logs = rng.normal(1, 0.35, (sources, 4))[codes] + 0.02 * rng.standard_t(5, (len(codes), 4))
    return wb.Measurements(np.column_stack([10**logs, 1 + codes % 3]), codes, FEATURES)


def sample(values):
    return wb.Measurements(values, ["case"] * len(values), FEATURES)


def checks_of(background):
    used = background.select(FEATURES[:4])
    method = OneModel(wb.TwoLevelNormal(transform="log"), m=3, n=2).fit(used)
    return Checks(background, method, used.features, fit_rivals(used, 3, 2, 0))


@pytest.fixture(scope="module")
def checks():
    return checks_of(population(150, 5, seed=0))


def spoilt_cases(seed, sources=14):
    """Controls and recovered samples of several sizes, most of them with some slip."""
    rng = np.random.default_rng(seed)
    rows = population(sources, 6, seed + 1).values.reshape(sources, 6, -1)
    xs, ys = [each[: rng.integers(1, 4)].copy() for each in rows], [each[rng.integers(3, 6) :].copy() for each in rows]
    for at, slip in enumerate(rng.permutation(sources) % 9):
        column, factor = rng.integers(4), 10.0 ** rng.choice([-3, -1, -1, 1, 1])
        if slip in (0, 1, 2):
            ys[at][:, column] *= factor
        if slip in (2, 3):
            xs[at][:, column] *= factor
        if slip == 4:
            xs[at] = np.vstack([xs[at], xs[at][:1] * [1.5, 1, 0.8, 1, 1], ys[at - 1][: rng.integers(2)]])
        if slip == 5:
            ys[at][0, column] = 9999
        if slip == 6:
            ys[at] = np.vstack([xs[at][:1].round(3), ys[at][1:]])
        if slip == 7:
            ys[at][:, 4] += 1
    tables = (wb.Measurements(np.vstack(s), np.repeat(range(sources), [len(r) for r in s]), FEATURES) for s in (xs, ys))
    return [table.take(rng.permutation(len(table))) for table in tables]


def flagged(checks, x, y):
    return checks.flagged(x, y, checks.method.log10_lrs(x, y))


def codes(checks, x, y):
    return [note.code for note in checks.concerns(x, y, checks.method.log10_lrs(x, y).item())]


@settings(max_examples=4)
@given(seed=st.integers(0, 1000))
def test_a_table_stops_exactly_the_pairs_that_are_stopped_alone(checks, seed):
    x, y = spoilt_cases(seed, 9)
    cells = flagged(checks, x, y)
    for i, j in np.ndindex(9, 9):
        alone = set(codes(checks, x.take(x.codes == i), y.take(y.codes == j))) - set(CAUTIONS)
        assert alone == {code for code in CODES if cells[code][i, j]}


def test_those_cases_meet_every_check_of_a_sample(checks):
    cells = flagged(checks, *spoilt_cases(0, 45))
    assert {code for code in CODES if cells[code].any()} >= set(CODES) - {"models-disagree"}


@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_names_and_order_in_the_background_change_nothing(checks, seed):
    rng, background = np.random.default_rng(seed), checks.background
    renamed = replace(background, sources=rng.permutation(150)[background.codes])
    shuffled = renamed.take(rng.permutation(len(renamed))).select(rng.permutation(FEATURES).tolist())
    other = Checks(shuffled, checks.method, FEATURES[:4], checks.rivals)
    x, y = spoilt_cases(seed, 45)
    np.testing.assert_equal(flagged(other, x, y), flagged(checks, x, y))
    np.testing.assert_allclose(other.scatter.split(x).evidence, checks.scatter.split(x).evidence, atol=1e-9)
    assert other.scatter.limit == pytest.approx(checks.scatter.limit)


@pytest.mark.parametrize(("sources", "most"), [(20, 0.05), (150, 0.02)])
def test_few_genuine_cases_are_stopped(sources, most):
    checks, new = checks_of(population(sources, 5, seed=1)), population(300, 5, seed=2)
    first = np.arange(len(new)) % 5 < 3
    stopped = np.any(list(flagged(checks, new.take(first), new.take(~first)).values()), axis=0)
    assert max(stopped.mean(), np.diag(stopped).mean()) <= most


@pytest.mark.parametrize("shape", ["normal", "peaked", "skewed"])
def test_values_near_zero_are_not_taken_for_logarithms_or_other_units(shape):
    table = wb.simulate(shape, sources=300, replicates=6, seed=1)
    background, new = table.take(table.codes < 150), table.take(table.codes >= 150)
    first = np.arange(len(new)) % 6 < 3
    checks = Checks(background, OneModel(wb.TwoLevelKernel()).fit(background), table.features, {})
    assert np.any(list(flagged(checks, new.take(first), new.take(~first)).values()), axis=0).mean() <= 0.02


def test_the_close_replicates_of_one_item_are_not_taken_for_a_smaller_unit():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 1, (300, 1, 1)) + rng.normal(0, 0.1, (300, 4, 1)) + rng.normal(0, 0.001, (300, 4, 3))
    row = np.arange(values.size)
    table = wb.Measurements(values.reshape(-1, 1), row // 12, ["a"], row // 3 % 4)
    x, y = (table.take((table.codes >= 150) & (row // 3 % 4 == item)) for item in (0, 1))
    cells = Checks(table.take(table.codes < 150), None, ["a"], {}).flagged(x, y, np.zeros((150, 150)))
    assert cells["outside"].mean() <= 0.02


def test_the_tail_limit_is_that_of_an_exponential_distribution():
    known = np.random.default_rng(0).exponential(size=(2000, 200))
    assert np.mean(tail_limit(known, 1e-4)) == pytest.approx(-np.log(1e-4), rel=0.02)


def test_a_sample_of_many_rows_is_mixed_only_if_it_has_several_sources(checks):
    new = population(40, 30, seed=3)
    assert checks.scatter.mixed(new, checks.scatter.split(new)).sum() <= 1
    two = sample(np.vstack([new.values[:15], new.values[90:105]]))
    assert "mixed" in codes(checks, sample(new.values[15:18]), two)
    apart = checks.scatter.split(two).apart
    assert apart[:15].all() != apart[15:].all()
    assert apart.sum() == 15


def test_tiny_values_in_a_feature_that_passes_through_zero_show_by_their_scatter():
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(200), 3)
    background = wb.Measurements(rng.normal(size=(200, 3))[sources] + rng.normal(0, 0.1, (600, 3)), sources, "abc")
    checks, other = Checks(background, None, "abc", {}), background.take([0])
    near_zero = np.array([[0.03, 1.1, -0.5], [-0.06, 1.2, -0.4], [0.01, 1.0, -0.6]])
    assert checks.concerns(wb.Measurements(near_zero, ["case"] * 3, "abc"), other, -1) == []
    [note] = checks.concerns(wb.Measurements(near_zero / [1, 10_000, 1], ["case"] * 3, "abc"), other, -1)
    assert (note.code, note.values["features"]) == ("outside", ["b"])
    assert "multiplied by 10,000" in note


def test_a_zero_is_a_reading_where_the_background_has_many():
    counts = np.random.default_rng(0).poisson(np.repeat(np.linspace(0.5, 6, 60), 4)[:, None], (240, 5))
    checks = Checks(wb.Measurements(counts, np.arange(240) // 4, FEATURES), None, FEATURES, {})
    x = sample([[0, 2, 1, 3, 0], [2, 0, 1, 1, 2]])
    assert checks.concerns(x, sample([[1, 1, 0, 2, 1]]), 0.5) == []
    assert [note.code for note in checks.concerns(x, sample([[1, 1, -1, 2, 1]]), 0.5)] == ["sentinel"]


def test_coarse_readings_may_agree_by_chance():
    background = wb.simulate("normal", sources=60)
    checks = Checks(replace(background, values=background.values.round(1)), None, background.features, {})
    x, y = (wb.Measurements(rows, ["case"] * 2, background.features) for rows in ([[0.5], [0.6]], [[0.5], [0.4]]))
    assert checks.concerns(x, y, 1.0) == []


def test_a_feature_left_out_stops_only_support_for_the_same_source(checks):
    rows = population(2, 5, seed=4).values
    other_grade = [1, 1, 1, 1, 2]
    assert codes(checks, sample(rows[:3]), sample(rows[3:5])) == []
    assert codes(checks, sample(rows[:3]), sample(rows[3:5] * other_grade)) == ["left-out-feature"]
    assert codes(checks, sample(rows[:3]), sample(rows[5:7])) == []


def test_a_strong_lr_is_stopped_only_if_every_rival_opposes_it(checks):
    rows = population(2, 5, seed=4).values
    x, alike, unlike = sample(rows[:3]), sample(rows[3:5]), sample(rows[5:7])
    rivals = list(checks.rivals.values())

    def stops(y, log10_lr, rivals=rivals):
        return opposed(rivals, x, y, np.array([[log10_lr]])).item()

    assert stops(unlike, 2.3)
    assert stops(unlike, 0.9)
    assert stops(alike, -2.3)
    assert not any([stops(alike, -0.9), stops(unlike, -2.3), stops(alike, 2.3), stops(unlike, 2.3, rivals[:1])])
    credulous = wb.TwoLevelNormal(within=1e4 * np.eye(4), between=1e6 * np.eye(4)).fit(x.select(FEATURES[:4]))
    assert not stops(unlike, 2.3, [*rivals, credulous])


@settings(max_examples=60)
@given(
    sources=st.integers(1, 7),
    rows=st.integers(1, 3),
    numbers=st.lists(st.sampled_from([0, 1, -1, 2.5, 999, 1e-12, -1e29]), min_size=1, max_size=4),
    seed=st.integers(0, 1000),
)
@pytest.mark.filterwarnings("error")
def test_tiny_and_degenerate_backgrounds_give_notes_and_never_fail(sources, rows, numbers, seed):
    rng = np.random.default_rng(seed)
    background = wb.Measurements(rng.choice(numbers, (sources * rows, 5)), np.arange(sources * rows) // rows, FEATURES)
    x, y = (sample(rng.choice([*numbers, 7], (size, 5))) for size in (3, 1))
    for note in Checks(background, None, FEATURES[:4], {}).concerns(x, y, 1.5):
        assert (note.code in CODES, note.severity, "nan" in note) == (True, "concern", False)


def test_ordinary_values_in_an_unheard_of_combination_are_outside():
    glass = wb.simulate("glass")
    odd = glass.values.mean(axis=0) + glass.values.std(axis=0) * [2.5, -2.5, 0, 0, 0, 0, 0]  # K and Rb go together
    x, y = wb.Measurements([odd], ["case"], glass.features), glass.take([0])
    [note] = Checks(glass, None, glass.features, {}).concerns(x, y, -2.0)
    assert "given its other features" in note


def test_checks_survive_being_pickled_for_a_shared_cache(checks):
    x, y = spoilt_cases(0)
    np.testing.assert_equal(flagged(pickle.loads(pickle.dumps(checks)), x, y), flagged(checks, x, y))


def test_rare_sources_in_one_feature_make_a_slip_less_evident_in_the_others():
    rng, sources = np.random.default_rng(5), np.arange(150) // 3
    logs = rng.normal(0, 0.25, (50, 5))[sources] + rng.normal(0, 0.02, (150, 5))
    background = wb.Measurements(10**logs, sources, FEATURES)
    rare = replace(background, values=background.values * np.where(sources[:, None] < 3, [60, 1, 1, 1, 1], 1))
    odd = [[1, 100, 1, 1, 1], [1, 1e5, 1, 1, 1]]
    lenient, wary = (
        Scales(Population(table), wb.Measurements(odd, range(2), FEATURES)) for table in (rare, background)
    )
    assert lenient.evidence[0, 1] < wary.evidence[0, 1]
    assert lenient.evidence[1, 1] > np.log10(50)


def test_the_evidence_of_a_slip_is_the_likelihood_ratio_where_that_is_known():
    """Log-normal sources with a standard deviation of 0.4 decades, read once, and the slip of a factor of 10."""
    rng, sources = np.random.default_rng(0), np.arange(6000) // 2
    background = wb.Measurements(10 ** rng.normal(rng.normal(0, 0.4, 3000)[sources], 0.03)[:, None], sources, "a")
    decades = np.array([0.7, 0.8, 1.0])
    found = Scales(Population(background), wb.Measurements(10 ** decades[:, None], range(3), "a")).evidence[:, 1]
    np.testing.assert_allclose(found, (decades**2 - (decades - 1) ** 2) / (2 * 0.4**2) / np.log(10), rtol=0.15)


def test_a_single_number_given_twice_is_stopped_where_replicates_seldom_tie():
    background = wb.simulate("normal", sources=60)
    for decimals, found in ((1, []), (4, ["same-rows"])):
        table = replace(background, values=background.values.round(decimals))
        x = wb.Measurements([[round(0.5123, decimals)]], ["case"], table.features)
        assert [note.code for note in Checks(table, None, table.features, {}).concerns(x, x, 1.0)] == found
