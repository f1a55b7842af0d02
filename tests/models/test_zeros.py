from itertools import product

import numpy as np
import pytest
from models.worlds import BETWEEN, MEAN, WITHIN, table, two_level

from workbench.errors import InputError
from workbench.models import TwoLevelKernel, TwoLevelNormal, ZerosKernel, ZerosNormal
from workbench.models.patterns import Patterns

METHODS = ["available", "imputation"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shrinkage", [False, True])
@pytest.mark.parametrize(("zeros", "plain"), [(ZerosNormal, TwoLevelNormal), (ZerosKernel, TwoLevelKernel)])
def test_without_zeros_it_is_the_plain_model(zeros, plain, method, shrinkage):
    cube = two_level(200, 4)
    background, x, y = table(cube).take(np.arange(800) % 7 > 0), table(cube[:5, :2]), table(cube[:5, 2:])
    expected = plain(shrinkage=shrinkage).fit(background).log10_lrs(x, y)
    lrs = zeros(method=method, shrinkage=shrinkage).fit(background).log10_lrs(x, y)
    assert lrs == pytest.approx(expected, abs=1e-4)


def test_patterns_match_a_sum_over_all_true_patterns():
    sources, flip = np.array([[1.0, 1, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]]), np.array([0.01, 0.1, 0.2])
    every, common = np.array(list(product([0.0, 1], repeat=3))), (sources.sum(axis=0) + 0.5) / 5
    prior = ((every[:, None] == sources).all(axis=2).sum(axis=1) + np.where(every, common, 1 - common).prod(axis=1)) / 5
    shown = np.where(every[:, None] == every, 1 - flip, flip).prod(axis=2)
    assert np.exp(Patterns(sources, flip).log_joint(every)) == pytest.approx(shown @ prior)
    assert np.exp(Patterns(sources, flip).log_joint(every, every)) == pytest.approx(shown * prior @ shown.T)


def test_a_pattern_of_one_source_in_twenty_multiplies_the_lr_by_about_twenty():
    cube, given = two_level(1000, 4), {"mean": MEAN, "within": WITHIN, "between": BETWEEN}
    cube[::20, :, 2] = 0
    model = ZerosNormal(**given).fit(table(cube))
    two = TwoLevelNormal(mean=MEAN[:2], within=WITHIN[:2, :2], between=BETWEEN[:2, :2])
    x, y = cube[0, :2], cube[0, 2:]
    shared, plain = model.compare(x, y), two.compare(x[:, :2], y[:, :2])
    assert 10 ** (shared.log10_lr - plain.log10_lr) == pytest.approx(20, rel=0.03)
    assert 10 ** (shared.rarity - plain.rarity) == pytest.approx(19, rel=0.03)
    strict = model.compare(x, y + np.array([0, 0, 40])).log10_lr - plain.log10_lr
    cube[1:200, 0, 2] = 0
    lenient = model.fitted_on(table(cube)).compare(x, y + np.array([0, 0, 40])).log10_lr - plain.log10_lr
    assert -4 < strict < lenient - 1 < -1


@pytest.mark.parametrize("method", METHODS)
def test_covariances_are_recovered_through_the_gaps(method):
    rng = np.random.default_rng(0)
    cube = two_level(3000, 4) * (rng.random((3000, 1, 3)) < [0.4, 0.9, 0.7]) * (rng.random((3000, 4, 3)) < 0.9)
    model = ZerosNormal(method=method).fit(table(cube))
    assert model._within == pytest.approx(WITHIN, abs=0.04)
    assert model._between == pytest.approx(BETWEEN, abs=0.45)


def test_a_limit_and_logarithms_leave_absent_values_absent():
    cube = two_level(40, 4)
    cube[::3, :, 1] = 0.5
    logs = np.where(cube > 1, np.log10(cube), 0)
    expected = ZerosKernel().fit(table(logs)).log10_lrs(table(logs[:4, :2]), table(logs[:4, 2:]))
    model = ZerosKernel(limit=1, transform="log").fit(table(cube))
    assert model.log10_lrs(table(cube[:4, :2]), table(cube[:4, 2:])) == pytest.approx(expected)
    with pytest.raises(InputError, match="reference 'b' is absent"):
        ZerosKernel(limit=1, reference="b").fit(table(cube))


def test_a_scarce_feature_counts_by_its_presence_alone():
    cube = two_level(40, 4)
    cube[1:, :, 2] = 0
    model = ZerosNormal().fit(table(cube))
    assert "'c' is too scarce" in model.notes[0]
    assert model.compare(cube[0], cube[0] * [1, 1, 9]).log10_lr == pytest.approx(
        model.compare(cube[0], cube[0]).log10_lr
    )


def test_it_works_by_hand_and_with_nothing_in_common():
    model = ZerosNormal(mean=[1, 1], within=[1, 1], between=[4, 4], patterns=[[1, 0], [0, 1]], disagreement=0.01)
    assert -5 < model.compare([1, 0], [0, 1]).log10_lr < -1
