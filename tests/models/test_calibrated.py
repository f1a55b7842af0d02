"""On data drawn from a model itself, its LRs are calibrated."""

import numpy as np
import pytest
from models import worlds
from models.worlds import BETWEEN, ITEMS, MEAN, WITHIN, normal, table
from scipy.optimize import isotonic_regression

from workbench.models import model_named

K = 3000
GIVEN = {"within": WITHIN, "between": BETWEEN}
CENTRES = worlds.two_level(12, 1, seed=9)[:, 0]


def cllr(same, different):
    return (np.logaddexp(0, -same).mean() + np.logaddexp(0, different).mean()) / (2 * np.log(2))


def calibration_loss(same, different):
    """Cllr − Cllr_min, from as many natural-log LRs of one kind as of the other."""
    order = np.argsort(np.concatenate([same, different]))
    truth = order < len(same)
    posterior = isotonic_regression(truth.astype(float)).x
    return cllr(same, different) + np.log2(np.where(truth, posterior, 1 - posterior)).mean()


def world(name, rng):
    """The model's parameters, and six rows from each of K sources: four for the control and two to recover."""
    noise, unit = normal(rng, WITHIN, K, 6), rng.standard_normal((K, 6))
    items = np.repeat(normal(rng, ITEMS, K, 3), 2, axis=1)
    gaussian = MEAN + normal(rng, BETWEEN, K, 1)
    kernel = CENTRES[rng.integers(12, size=(K, 1))] + 0.4 * normal(rng, BETWEEN, K, 1)
    on_kernel = GIVEN | {"centres": CENTRES, "bandwidth": 0.4}
    match name.split(",")[0]:
        case "normal" if "heavy" in name:
            return GIVEN | {"mean": MEAN, "heavy_tails": 4}, gaussian + noise * np.sqrt(2 / rng.chisquare(4, (K, 1, 1)))
        case "normal":
            return GIVEN | {"mean": MEAN}, gaussian + noise
        case "kernel":
            return on_kernel, kernel + noise
        case "three-level-normal":
            return GIVEN | {"mean": MEAN, "between_items": ITEMS}, gaussian + items + noise
        case "three-level-kernel":
            return on_kernel | {"between_items": ITEMS}, kernel + items + noise
        case "independence-normal" | "independence-kernel":
            return {}, rng.normal(0, 2, (K, 1, 3)) + rng.standard_normal((K, 6, 3))
        case "graphical-normal" | "graphical-kernel":  # a Markov chain between sources, a–b–c
            return {}, np.cumsum(rng.normal(0, 1, (K, 1, 3)), axis=2) + 0.3 * rng.standard_normal((K, 6, 3))
        case "taylor" | "lindley-approximate":
            return {}, rng.normal(0, 10, (K, 1)) + unit
        case "conjugate":
            return {}, worlds.conjugate(K, 6, 1, 0.2, 4, 0.5)
        case "semi-conjugate" | "fully-bayesian":
            return {"draws": 20} if name[0] == "f" else {}, worlds.own_covariance(K, 6, 4, np.eye(1))
        case "bozza":
            return {}, worlds.own_covariance(K, 6, 6, 3 * WITHIN)
        case "non-informative":
            rows = rng.uniform(0, 5, (K, 1)) + np.exp(rng.uniform(np.log(0.2), np.log(3), (K, 1))) * unit
            return {"mean_range": (0, 5), "sigma_range": (0.2, 3)}, rows
        case "exponential":
            return {}, np.abs(rng.exponential(10, (K, 1)) + 0.3 * unit)
        case "three-level-exponential":
            return {}, np.abs(rng.exponential(10, (K, 1)) + 0.2 * unit + items[..., 0])
        case "autocorrelated":
            series = (normal(rng, worlds.series_covariance(rows, 0.6), K) for rows in (4, 2))
            return {"rho": 0.6, "within": 1, "between": 4, "mean": 0}, rng.normal(0, 2, (K, 1)) + np.hstack([*series])
        case "zeros-normal" | "zeros-kernel":
            return {}, (gaussian + noise) * (rng.random((K, 1, 3)) < [0.5, 0.9, 0.3])
        case "score-euclidean":
            return {}, gaussian + noise


@pytest.mark.parametrize(
    "name",
    """normal; normal, heavy tails; kernel; three-level-normal; three-level-kernel; independence-normal;
    independence-kernel; graphical-normal; graphical-kernel; taylor; lindley-approximate; conjugate; semi-conjugate;
    fully-bayesian; bozza; non-informative; exponential; three-level-exponential; autocorrelated; zeros-normal;
    zeros-kernel; score-euclidean""".replace("\n   ", "").split("; "),
)
def test_cllr_is_close_to_its_minimum(name):
    parameters, cube = world(name, np.random.default_rng(1))
    model, cube = model_named(name.split(",")[0], **parameters).fit(table(cube[:600], 2)), cube[600:]
    controls, recovereds, sources = table(cube[:, :4], 2), table(cube[:, 4:], 2), np.arange(len(cube))
    same, different = (
        model.log10_lrs(controls, recovereds, (sources, partners)) * np.log(10)
        for partners in (sources, np.roll(sources, 1))
    )
    if name == "taylor":
        same, different = same[np.isfinite(same + different)], different[np.isfinite(same + different)]
        assert len(same) > 0.99 * len(cube)
    assert calibration_loss(same, different) < 0.015
    assert calibration_loss(same + 1.5, different + 1.5) > 0.015  # the check can fail
