"""The models on published measurements, always on sources that they were not fitted on."""

import numpy as np
import pandas as pd
import pytest

from workbench.data import Measurements
from workbench.models import Discrimination, model_named


def held_out(model, samples, is_control):
    """Cllr, and the share of (same-source, different-source) couples of LRs in the right order, over two folds."""
    same, different = [], []
    for fold in (0, 1):
        test = samples.codes % 2 == fold
        lrs = model.fitted_on(samples.take(~test)).compare_all(
            samples.take(test & is_control), samples.take(test & ~is_control)
        )
        alike = np.equal.outer(lrs.index.to_numpy(), lrs.columns.to_numpy())
        same.append(lrs.to_numpy()[alike])
        different.append(lrs.to_numpy()[~alike])
    same, different = np.log(10) * np.concatenate(same), np.log(10) * np.concatenate(different)
    assert np.isfinite(np.append(same, different)).all()
    return (np.logaddexp(0, -same).mean() + np.logaddexp(0, different).mean()) / (2 * np.log(2)), np.mean(
        same[:, None] > different
    )


@pytest.fixture(scope="module")
def zadora(real_data):
    frame = pd.read_csv(real_data / "tables" / "zadora_glass.csv")
    return Measurements(frame.iloc[:, 3:], frame["source"], tuple(frame.columns[3:]), frame["item"])


@pytest.mark.parametrize("density", ["normal", "kernel"])
def test_three_levels_beat_two_on_fragments(zadora, density):
    is_control = np.isin(zadora.items, ["f1", "f2"])
    three, two = (held_out(model_named(name), zadora, is_control) for name in (f"three-level-{density}", density))
    assert three[0] < two[0]
    assert three[1] > 0.9


@pytest.mark.parametrize("name", ["zeros-normal", "zeros-kernel"])
@pytest.mark.parametrize("method", ["available", "imputation"])
def test_zeros_separate_glass_objects(zadora, name, method):
    result = held_out(model_named(name, limit=-4, method=method), zadora, np.isin(zadora.items, ["f1", "f2"]))
    assert result[1] > 0.9


@pytest.mark.parametrize("name", ["normal", "kernel", "zeros-normal", "zeros-kernel"])
def test_window_glass_is_told_from_other_glass(real_data, name):
    frame = pd.read_csv(real_data / "tables" / "uci_glass.csv")
    glass = Measurements(frame.iloc[:, 2:], frame["source"], tuple(frame.columns[2:]))
    window, right = frame["class"].str.contains("float").to_numpy(), []
    for fold in range(5):
        test = glass.codes % 5 == fold
        fitted = Discrimination(model_named(name)).fit(
            {"window": glass.take(~test & window), "other": glass.take(~test & ~window)}
        )
        right += list((fitted.compare_all(glass.take(test))["window"] > 0) == window[test])
    assert np.mean(right) > 0.85


def test_six_kinds_of_glass_some_of_which_lack_elements(real_data):
    frame = pd.read_csv(real_data / "tables" / "uci_glass.csv")
    glass = Measurements(frame.iloc[:, 2:], frame["source"], tuple(frame.columns[2:]))
    kinds, test = frame["class"].to_numpy(), glass.codes % 3 == 0
    fitted = Discrimination(model_named("zeros-kernel", shrinkage=True))
    lrs = fitted.fit({kind: glass.take(~test & (kinds == kind)) for kind in sorted(set(kinds))}).compare_all(
        glass.take(test), "equal"
    )
    assert np.isfinite(lrs).all(axis=None)
    assert np.mean(lrs.idxmax(axis=1) == kinds[test]) > 0.5


def test_independence_overstates_correlated_formants(real_data):
    frame = pd.read_csv(real_data / "tables" / "peterson_barney.csv", keep_default_na=False)
    wide = frame.pivot(index=["source", "replicate"], columns="vowel", values=["f1", "f2", "f3"]).iloc[:, ::3]
    vowels = Measurements(np.log(wide), wide.index.get_level_values(0), tuple(map(str, wide.columns)))
    first = wide.index.get_level_values(1) == 1
    independent, joint = (
        held_out(model, vowels, first)
        for model in (model_named("independence-normal"), model_named("normal", shrinkage=True))
    )
    assert joint[0] < independent[0]


def test_independence_and_the_joint_model_on_unbalanced_speech(real_data):
    frame = pd.read_csv(real_data / "tables" / "qb_vowels.csv").query("vowel == 'DRESS'").groupby("source").head(20)
    vowels = Measurements(np.log(frame[["F1_50", "F2_50"]]), frame["source"], ("F1", "F2"))
    first = (frame.groupby("source").cumcount() < frame.groupby("source")["source"].transform("size") / 2).to_numpy()
    results = [held_out(model_named(name), vowels, first) for name in ("independence-normal", "normal")]
    assert all(cllr < 1 and ordered > 0.85 for cllr, ordered in results)
