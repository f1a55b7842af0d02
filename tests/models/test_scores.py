import numpy as np
import pandas as pd
import pytest
from models.worlds import table, two_level
from scipy import stats

from workbench.errors import InputError
from workbench.models import ScoreBased

RNG = np.random.default_rng(0)
SAME, DIFFERENT = RNG.gamma(2, 0.4, 300), RNG.gamma(4, 1.5, 2000)
GIVEN = {"same_source": SAME, "different_source": DIFFERENT}
X, Y = np.array([[1.0, 2.0, 4.0], [1.4, 2.2, 3.0]]), np.array([[2.0, 2.1, 3.1]])
A, B = X.mean(axis=0), Y[0]


def normal_lr(score):
    return np.log10(
        stats.norm.pdf(score, SAME.mean(), SAME.std()) / stats.norm.pdf(score, DIFFERENT.mean(), DIFFERENT.std())
    )


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ({"distance": "euclidean"}, np.sqrt(np.sum((A - B) ** 2))),
        ({"distance": "manhattan"}, np.sum(abs(A - B))),
        ({"distance": "pearson"}, 100 * (1 - np.corrcoef(A, B)[0, 1]) / 2),
        ({"distance": "chebyshev"}, np.max(abs(A - B))),
        ({"distance": "canberra"}, np.sum(abs(A - B) / (A + B))),
        ({"distance": "bray-curtis"}, np.sum(abs(A - B)) / np.sum(A + B)),
        ({"distance": "cosine"}, 1 - A @ B / np.sqrt(A @ A * (B @ B))),
        ({"distance": "manhattan", "on": "pairwise"}, np.sum(abs(X - B)) / 2),
    ],
)
def test_distances(settings, score):
    result = ScoreBased(density="normal", **GIVEN, **settings).compare(table([X]), table([Y]))
    assert (result.log10_lr, result.rarity) == pytest.approx((normal_lr(score), 0))


@pytest.mark.parametrize("density", ["kernel", "gamma", "weibull"])
def test_densities_match_scipy(density):
    def pdf(scores, at):
        if density == "kernel":
            width = 0.9 * min(scores.std(), stats.iqr(scores) / 1.34) * len(scores) ** -0.2
            return 2 * stats.norm.pdf(at[:, None], np.append(scores, -scores), width).mean(axis=1)
        family = stats.gamma if density == "gamma" else stats.weibull_min
        return family.pdf(at, *family.fit(scores, floc=0))

    at = np.array([0.3, 0.8, 1.5, 2.5])
    lrs = ScoreBased(density=density, **GIVEN).log10_lrs(table([[0]]), table(at[:, None]))[0]
    assert lrs == pytest.approx(np.log10(pdf(SAME, at) / pdf(DIFFERENT, at)), abs=0.01)


@pytest.mark.parametrize(("m", "n"), [(1, 1), (5, 3)])
def test_learned_scores_have_the_spread_of_their_sample_sizes(m, n):
    rng = np.random.default_rng(1)
    background = table(rng.normal(0, 3, (6600, 1)) + rng.standard_normal((6600, 8)))
    learned = ScoreBased().fit(background).densities(m, n)
    assert np.mean(learned.same_source**2) == pytest.approx(1 / m + 1 / n, rel=0.06)
    assert np.mean(learned.different_source**2) == pytest.approx(18 + 1 / m + 1 / n, rel=0.06)
    assert len(learned.different_source) < 300_000


def test_a_case_larger_than_the_background_allows_says_so():
    cube = two_level(30, 3)
    model = ScoreBased().fit(table(cube))
    assert "samples of 1 and 2 rows; this case has 3 and 3" in model.compare(cube[0], cube[1]).notes[0]
    assert not any("learned from" in note for note in model.compare(cube[0, :2], cube[0, 2]).notes)


def test_tied_scores_have_a_positive_bandwidth_and_a_huge_distance_never_supports_one_source():
    model = ScoreBased(same_source=[1, 1, 1, 1, 2], different_source=[5, 5.01, 5.02])
    assert model.compare([0], [1]).log10_lr > 0
    far = model.compare([0], [1e4])
    assert -np.inf < far.log10_lr < 0
    assert "tail of a fitted density" in far.notes[0]


def test_unsuitable_data_and_settings_are_explained():
    cube = two_level(10, 3)
    with pytest.raises(InputError, match="needs 3 features"):
        ScoreBased("pearson").fit(table(cube[..., :2]))
    with pytest.raises(InputError, match="undefined"):
        ScoreBased("pearson").fit(table(cube)).compare([1, 1, 1], cube[0])
    with pytest.raises(InputError, match="no density 'beta'"):
        ScoreBased(density="beta").fit(table(cube))
    with pytest.raises(InputError, match="Give both"):
        ScoreBased(same_source=[1, 2]).compare([0], [1])


def test_a_model_given_by_hand_takes_arrays_and_ignores_label_columns():
    model = ScoreBased(density="normal", **GIVEN)
    x, y = (
        pd.DataFrame(rows, columns=list("abc")).assign(id=np.arange(len(rows)) + start)
        for rows, start in ((X, 1), (Y, 90))
    )
    assert (
        model.compare(x, y).log10_lr == model.compare(X, Y).log10_lr == pytest.approx(normal_lr(np.linalg.norm(A - B)))
    )
