"""The models in which each source has its own spread: Alberink's, Bozza's and Evett's."""

import numpy as np
import pytest
from models import worlds
from models.worlds import BETWEEN, MEAN, WITHIN, log10_ratio, table
from scipy import stats
from scipy.special import logsumexp

from workbench.errors import InputError
from workbench.models import Bozza, BozzaGibbs, Conjugate, Evett, FullyBayesian, NonInformative, SemiConjugate


def given_variance(rows, variance, mu, tau2):
    """The log density of rows for each σ², with their mean integrated over N(mu, tau2)."""
    n, scatter = len(rows), np.sum((rows - rows.mean()) ** 2)
    within = -((n - 1) * np.log(2 * np.pi * variance) + np.log(n) + scatter / variance) / 2
    return within + stats.norm.logpdf(rows.mean(), mu, np.sqrt(tau2 + variance / n))


def semi_conjugate(rows, mu0, tau0, nu0, sigma0):
    logs, step = np.linspace(-25, 60, 6001, retstep=True)
    prior = stats.invgamma.logpdf(np.exp(logs), nu0 / 2, scale=nu0 * sigma0**2 / 2) + logs + np.log(step)
    return logsumexp(prior + given_variance(rows, np.exp(logs), mu0, tau0**2))


@pytest.mark.parametrize(
    ("kind", "key"), [(Conjugate, "conjugate"), (SemiConjugate, "semi_conjugate"), (FullyBayesian, "semi_conjugate")]
)
def test_matches_the_reference(cases, kind, key):
    expected = cases[key].pop("log10_lr")
    assert kind(**cases[key]).compare(cases["control"], cases["recovered"]).log10_lr == pytest.approx(
        expected, abs=1e-7
    )


@pytest.mark.parametrize("nu0", [0.3, 2, 30, 900])
@pytest.mark.parametrize(("centre", "gap"), [(0, 0.1), (0, 50), (8, 0.1), (14, 0.1), (40, 0.1), (1e4, 3)])
@pytest.mark.parametrize("m", [1, 12])
def test_the_integral_holds_for_far_pairs_and_two_modes(nu0, centre, gap, m):
    x, y = centre + np.linspace(0, 0.2, m), np.array([centre + gap])
    expected = log10_ratio(lambda rows: semi_conjugate(rows, 0, 1, nu0, 0.1), x, y)
    assert SemiConjugate(mu0=0, tau0=1, nu0=nu0, sigma0=0.1).compare(x, y).log10_lr == pytest.approx(expected, abs=1e-5)


def test_parameters_are_recovered():
    truth = {"mu0": 3, "kappa0": 0.05, "nu0": 6, "sigma0": 0.2}
    assert Conjugate().fit(table(worlds.conjugate(3000, 5, **truth))).parameters == pytest.approx(truth, rel=0.1)
    background, truth = (
        table(worlds.own_covariance(3000, 5, 6, 1.5 * np.eye(1))),
        {"mu0": 30, "tau0": 2, "nu0": 6, "sigma0": 0.5},
    )
    for given in ({}, {"nu0": 6}, {"sigma0": 0.5}):
        assert SemiConjugate(**given).fit(background).parameters == pytest.approx(truth, rel=0.1)
    fitted = Bozza().fit(table(worlds.own_covariance(3000, 3, 9, 5 * WITHIN))).parameters
    assert fitted["dof"] == pytest.approx(9, rel=0.1)
    assert fitted["scale"] == pytest.approx(5 * WITHIN, abs=0.3)
    assert fitted["between"] == pytest.approx(BETWEEN, abs=0.35)


@pytest.mark.parametrize("kind", [Conjugate, SemiConjugate, Bozza])
def test_fitted_parameters_given_by_hand_make_the_same_model(kind):
    cube = worlds.own_covariance(40, 4, 7, WITHIN)[..., : 1 if kind.one_feature else 3]
    model = kind().fit(table(cube))
    assert kind(**model.parameters).compare(cube[0], cube[1]).log10_lr == pytest.approx(
        model.compare(cube[0], cube[1]).log10_lr
    )


@pytest.mark.parametrize("kind", [Conjugate, SemiConjugate])
def test_rounded_values_are_noted(kind):
    cube = np.repeat(np.arange(40.0)[:, None], 5, axis=1)
    cube[:3, 0] += 1
    assert "rounded" in kind().fit(table(cube)).notes[-1]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1.1, 1.5, 1.3], [1.6]),
        ([1], [1]),
        ([2, 2, 2], [2, 2]),
        ([2.99, 2.9], [3.2]),
        ([-1.0, -1.1], [2.9, 2.8]),
        ([9, 9.1], [9]),
    ],
)
def test_non_informative_matches_integration(x, y):
    def log_density(rows):
        (mu, a), (log_variance, b) = (np.polynomial.legendre.leggauss(size) for size in (400, 100))
        sigma = np.sqrt(0.05 * 0.8 * np.exp(log_variance * np.log(0.8 / 0.05)))
        return logsumexp(
            stats.norm.logpdf(rows, 1 + 2 * mu[:, None, None], sigma[:, None]).sum(axis=2), b=np.outer(a, b) / 4
        )

    result = NonInformative(mean_range=(-1, 3), sigma_range=(0.05, 0.8)).compare(x, y)
    assert result.log10_lr == pytest.approx(log10_ratio(log_density, x, y), abs=1e-5)
    assert ("outside the range" in result.notes[-1]) == (max(abs(np.mean(x) - 1), abs(np.mean(y) - 1)) > 2)


def test_non_informative_shows_that_its_lr_grows_with_the_ranges(cases):
    result = NonInformative(mean_range=(-50, 50), sigma_range=(1e-3, 1e2)).compare(cases["control"], cases["recovered"])
    assert "between -50 and 50" in result.notes[0]
    assert f"would be {result.log10_lr + np.log10(4):.2f}" in result.notes[1]


def test_fully_bayesian_matches_integration_over_the_hyperprior():
    cube, fixed = worlds.own_covariance(6, 3, 6, np.eye(1))[..., 0], {"tau0": 1, "nu0": 6, "sigma0": 0.5}
    x, y, means = np.array([32.0, 32.4]), np.array([32.3]), cube.mean(axis=1)
    total = means.var(ddof=1) + cube.var(axis=1, ddof=1).mean() * 2 / 3
    grid = means.mean() + np.linspace(-2.5, 3, 23)

    def f(rows):
        return np.array([semi_conjugate(rows, mu0, **fixed) for mu0 in grid])

    posterior = stats.norm.logpdf(grid, means.mean(), 10 * np.sqrt(total)) + sum(map(f, cube))
    expected = (logsumexp(posterior + f(np.append(x, y))) - logsumexp(posterior + f(x) + f(y))) / np.log(10)
    separately = log10_ratio(lambda rows: logsumexp(posterior + f(rows)) - logsumexp(posterior), x, y)
    result = FullyBayesian(**fixed, draws=600).fit(table(cube)).compare(x, y)
    assert abs(result.log10_lr - expected) < 3 * result.monte_carlo_error < abs(separately - expected)


def test_the_posterior_covers_the_truth():
    posterior = FullyBayesian(draws=200).fit(table(worlds.own_covariance(300, 5, 6, 1.5 * np.eye(1)))).posterior
    assert (abs(posterior.mean() - [30, 2, 6, 0.5]) < 3 * posterior.std()).all()
    assert posterior["mu0"].std() == pytest.approx(2 / np.sqrt(300), rel=0.25)


@pytest.fixture
def wishart_case(cases):
    case = cases["inverse_wishart"]
    given = {"mean": case["mu"], "between": case["between"], "dof": case["dof"], "scale": case["scale"]}
    return given, (case["control"], case["recovered"]), case["log10_lr"]


def test_bozzas_integral_matches_the_reference(wishart_case):
    given, samples, expected = wishart_case
    assert Bozza(**given).compare(*samples).log10_lr == pytest.approx(expected, abs=1e-7)


def test_the_sampler_converges_on_the_integral(wishart_case):
    given, samples, expected = wishart_case
    result, running = BozzaGibbs(**given).compare(*samples), BozzaGibbs(**given).convergence(*samples)
    assert abs(result.log10_lr - expected) < 3 * result.monte_carlo_error < 0.05
    assert running.iloc[-1].tolist() == pytest.approx([4000, result.log10_lr, result.monte_carlo_error, expected])
    assert running["monte_carlo_error"].iloc[0] > 5 * result.monte_carlo_error


def test_the_monte_carlo_error_is_the_spread_between_seeds(wishart_case):
    given, samples, expected = wishart_case
    runs = [BozzaGibbs(**given, draws=400, seed=seed).convergence(*samples).iloc[-1] for seed in range(25)]
    assert 0.6 < np.sqrt(np.mean([((run.log10_lr - expected) / run.monte_carlo_error) ** 2 for run in runs])) < 1.5


def test_the_sampler_refuses_hours_of_work():
    many = table(worlds.two_level(200, 2))
    with pytest.raises(InputError, match="Choose 'bozza'"):
        BozzaGibbs(mean=MEAN, between=BETWEEN, dof=5, scale=WITHIN).compare_all(many, many)


@pytest.mark.parametrize(("p", "n"), [(1, 1), (2, 1), (3, 4)])
def test_evett_is_a_student_t_over_a_kernel_density(p, n):
    m, centres = 6, worlds.two_level(15, 1)[:, 0, :p]
    x, y = np.split(worlds.two_level(1, m + n, seed=4)[0, :, :p], [m])
    shape = np.cov(x.T) * (m - 1) / (m - p) * (1 / m + 1 / n)
    predictive = stats.multivariate_t(x.mean(axis=0), shape, df=m - p).pdf(y.mean(axis=0))
    population = stats.gaussian_kde(centres.T, 0.5).pdf(y.mean(axis=0)).item()
    result = Evett(bandwidth=0.5).fit(table(centres[:, None])).compare(x, y)
    assert result.log10_lr == pytest.approx(np.log10(predictive / population), abs=1e-6)


def test_evett_needs_a_control_that_varies():
    cube = worlds.two_level(10, 4)
    model = Evett().fit(table(cube))
    with pytest.raises(InputError, match="needs 4 control rows"):
        model.compare(cube[0, :3], cube[1])
    with pytest.raises(InputError, match="do not vary"):
        model.compare(cube[0, [0, 0, 1, 2]], cube[1])
