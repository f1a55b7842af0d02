"""A stored calibrator gives the LRs of the one that was saved, in this release and in every later one."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
from models.worlds import damaged

from workbench.calibration import CALIBRATORS, PAV, Bounded, KernelDensities, Logistic, Unchanged, as_calibrator
from workbench.calibration.stored import restore_calibrator, store_calibrator
from workbench.errors import InputError

VARIANTS = {name: as_calibrator(name) for name in CALIBRATORS} | {
    "bounded": Bounded(),
    "bounded PAV": Bounded(PAV()),
    "compressed": Logistic(compress=2, penalised=False),
    "plain kernels": KernelDensities(bandwidth=(0.3, 0.5), penalised=False),
}
every_calibrator = pytest.mark.parametrize("variant", VARIANTS)


def fitted(variant, size=12, systems=1, sign=1):
    same, different = sign * (
        np.random.default_rng(0).normal(size=(2, size, systems)) + np.array([[[1]], [[-1]]])
    ).round(2)
    return VARIANTS[variant].fitted_on(same_source=same, different_source=different)


@every_calibrator
@pytest.mark.parametrize(("size", "systems", "sign"), [(1, 1, 1), (40, 1, -1), (40, 3, 1), (3000, 1, 1)])
def test_a_restored_calibrator_gives_exactly_the_same_lrs(variant, size, systems, sign):
    calibrator = fitted(variant, size, systems, sign)
    text = json.dumps(store_calibrator(calibrator), allow_nan=False)
    again = restore_calibrator(json.loads(text))
    scores = np.tile(np.r_[-np.inf, np.linspace(-6, 6, 50), np.inf][:, None], systems)
    assert np.array_equal(again.log10_lr(scores), calibrator.log10_lr(scores))
    assert json.dumps(store_calibrator(again)) == text


def test_entries_of_the_first_version_give_the_lrs_that_they_gave_then(reference):
    saved = json.loads((reference / "stored-calibrators.json").read_text())
    assert len(saved) == 16
    for case in saved:
        assert restore_calibrator(case["entry"]).log10_lr(case["scores"]) == pytest.approx(case["log10_lrs"])


@every_calibrator
@pytest.mark.parametrize("systems", [1, 2])
def test_an_entry_with_a_part_missing_or_spoilt_is_refused(variant, systems):
    for entry in damaged(store_calibrator(fitted(variant, systems=systems))):
        with pytest.raises(InputError, match="stored calibrator is damaged"):
            restore_calibrator(entry)


@pytest.mark.parametrize(
    ("variant", "change", "message"),
    [
        ("logistic", {"slopes": [1, 2]}, "each of the 1 systems"),
        ("pav", {"scores": [1, 0], "log10_lrs": [0, 1]}, "rising order"),
        ("bounded", {"bounds": [2, 3]}, "either side of zero"),
        ("bounded", {"unbounded": 3}, "damaged"),
    ],
)
def test_impossible_parameters_are_refused(variant, change, message):
    entry = store_calibrator(fitted(variant))
    with pytest.raises(InputError, match=message):
        restore_calibrator(entry | {"parameters": entry["parameters"] | change})


def test_lrs_left_unchanged_are_stored_with_their_bounds():
    bounded = Bounded(Unchanged()).fit(same_source=np.linspace(0, 4, 50), different_source=np.linspace(-5, 0.5, 500))
    again = restore_calibrator(json.loads(json.dumps(store_calibrator(bounded))))
    assert again.log10_lr([-9, 0.5, 9]).tolist() == [-1.5, 0.5, 2.31]


def test_code_and_unfitted_calibrators_are_refused_at_saving():
    @dataclass(eq=False, kw_only=True)
    class Mine(Logistic):
        pass

    with pytest.raises(InputError, match="'Mine' cannot be saved"):
        store_calibrator(Bounded(Mine()).fit(same_source=[1, 2], different_source=[0, 1]))
    with pytest.raises(InputError, match="call fit"):
        store_calibrator(Logistic())
