import numpy as np
import pytest
from models.worlds import BETWEEN, MEAN, WITHIN, table, two_level
from scipy import stats

from workbench.errors import InputError
from workbench.models import (
    Bozza,
    Conjugate,
    Discrimination,
    SemiConjugate,
    TwoLevelKernel,
    TwoLevelNormal,
    model_named,
)

ROWS = two_level(1, 3, seed=5)[0]
SINGLES = {name: two_level(25, 1, seed)[:, 0] * (1 + seed / 20) for seed, name in enumerate("ABC")}
BACKGROUNDS = {name: table(rows[:, None]) for name, rows in SINGLES.items()}


@pytest.mark.parametrize(
    "make",
    [
        lambda mean, within: TwoLevelNormal(mean=mean, within=within, between=BETWEEN),
        lambda mean, within: TwoLevelKernel(1, centres=[mean], within=within, between=BETWEEN),
        lambda mean, within: Bozza(mean=mean, between=BETWEEN, dof=1e7, scale=1e7 * within),
    ],
)
def test_11_matches_one_large_normal(make):
    def log_density(mean, within):
        joint = np.kron(np.eye(3), within) + np.kron(np.ones((3, 3)), BETWEEN)
        return stats.multivariate_normal.logpdf((ROWS - mean).ravel(), cov=joint)

    result = Discrimination({"A": make(MEAN, WITHIN), "B": make(MEAN + 1, 3 * WITHIN)}).compare(ROWS, "A")
    expected = (log_density(MEAN, WITHIN) - log_density(MEAN + 1, 3 * WITHIN)) / np.log(10)
    assert result.log10_lr == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["kernel", "taylor", "conjugate", "semi-conjugate", "non-informative", "zeros-normal"])
def test_the_density_of_one_row_integrates_to_one(name):
    grid = np.linspace(-30, 90, 3001) + 0.01
    model = model_named(name).fit(table(7 * two_level(100, 3)[..., 0] / 3 - 40))
    assert np.trapezoid(np.exp(model._log_evidence(table(grid[:, None]))), grid) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("name", ["normal", "kernel"])
def test_10_without_replicates_matches_scipy_and_weighs_the_alternatives(name):
    def density(rows):
        if name == "kernel":
            return stats.gaussian_kde(rows.T, (4 / (7 * 25)) ** (1 / 7)).pdf(ROWS.mean(axis=0)).item()
        return stats.multivariate_normal.pdf(ROWS.mean(axis=0), rows.mean(axis=0), np.cov(rows.T))

    a, b, c = map(density, SINGLES.values())
    fitted = Discrimination(model_named(name)).fit(BACKGROUNDS)
    result = fitted.compare(ROWS, "A", {"B": 3, "C": 1})
    assert result.log10_lr == pytest.approx(np.log10(a / (0.75 * b + 0.25 * c)), abs=1e-6)
    assert result.against_each == pytest.approx({"B": np.log10(a / b), "C": np.log10(a / c)}, abs=1e-6)
    lrs = fitted.compare_all(table([ROWS]), {"A": 1, "B": 3, "C": 1})
    assert lrs.loc["s0", "C"] == pytest.approx(np.log10(c / (0.25 * a + 0.75 * b)), abs=1e-6)


@pytest.mark.parametrize(
    ("population", "weights", "message"),
    [
        ("A", None, "Give weights"),
        ("A", {"B": 1}, "Give weights"),
        ("A", {"B": 1, "C": -1}, "negative"),
        ("D", "equal", "no population 'D'"),
    ],
)
def test_alternatives_are_never_guessed(population, weights, message):
    with pytest.raises(InputError, match=message):
        Discrimination(TwoLevelNormal()).fit(BACKGROUNDS).compare(ROWS, population, weights)


def test_bad_populations_are_named():
    with pytest.raises(InputError, match="two or more"):
        Discrimination(TwoLevelNormal()).fit({"A": BACKGROUNDS["A"]})
    with pytest.raises(InputError, match="population 'B': 'c' never varies"):
        Discrimination(TwoLevelNormal()).fit(BACKGROUNDS | {"B": table(SINGLES["B"][:, None] * [1, 1, 0])})
    with pytest.raises(InputError, match="one kind of model"):
        Discrimination({"A": Conjugate(), "B": SemiConjugate()})


def test_zeros_stay_free_of_units_when_one_population_lacks_a_feature():
    def lr(unit):
        backgrounds = {"A": table(SINGLES["A"][:, None] * [1, 1, unit]), "B": table(SINGLES["B"][:, None] * [1, 1, 0])}
        return Discrimination(model_named("zeros-kernel")).fit(backgrounds).compare(ROWS * [1, 1, unit], "A").log10_lr

    assert 1 < lr(1) == pytest.approx(lr(1000))


def test_names_stay_text_in_a_notebook():
    fitted = Discrimination(TwoLevelNormal()).fit({"<b>": BACKGROUNDS["A"], "<i>": BACKGROUNDS["B"]})
    html = fitted.compare(ROWS, "<b>")._repr_html_()
    assert "<b>" not in html
    assert "&lt;i&gt;" in html


def test_too_few_single_rows_for_the_features_are_named_as_the_cause():
    populations = {"many": table(two_level(20, 1)), "few": table(two_level(3, 1))}
    with pytest.raises(InputError, match=r"'few'.*3 sources are too few for 3 features"):
        Discrimination(TwoLevelNormal()).fit(populations)
