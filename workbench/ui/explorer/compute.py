"""From the Explorer's settings to its numbers. Nothing here knows of widgets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from workbench import models
from workbench.arrays import Floats
from workbench.data import Measurements
from workbench.models import Model, Result
from workbench.models.difference import SimilarityOnly
from workbench.ui.explorer.worlds import Real, Simulated, Trial, samples, spreads
from workbench.validation import Performance, assess

MODELS = {
    "kernel": "Kernel",
    "normal": "Normal",
    "taylor": "Taylor",
    "conjugate": "Conjugate (σ unknown)",
    "semi-conjugate": "Semi-conjugate (σ unknown)",
    "score-euclidean": "Score-based",
}
PRIOR_WEIGHT = 10  # ν₀: the unknown-σ models trust the assumed σ as much as this many degrees of freedom


@dataclass(frozen=True)
class Method:
    """Everything that the known comparisons depend on. On real data the true σ and τ are the fitted ones."""

    world: Simulated | Real
    model: str
    true_sigma: float
    true_tau: float
    sigma: float
    tau: float
    m: int
    n: int
    bandwidth: float
    sources: int

    def background(self) -> Measurements:
        if isinstance(self.world, Real):
            return self.world.background(self.sources)
        rows = self.m + self.n if self.model.startswith("score") else 0  # scores are learned at the samples' sizes
        return self.world.background(self.sources, self.true_sigma, self.true_tau, rows)

    def make(self, name: str, background: Measurements) -> Model:
        """One of ``MODELS``, unfitted, with the analyst's σ and τ."""
        variances = {"within": self.sigma**2, "between": self.tau**2}
        prior = {"mu0": float(background.means.mean()), "nu0": PRIOR_WEIGHT, "sigma0": self.sigma}
        settings: dict[str, dict] = {
            "kernel": variances | {"bandwidth": self.bandwidth},
            "normal": variances,
            "taylor": variances | {"bandwidth": self.bandwidth},
            "conjugate": prior | {"kappa0": (self.sigma / self.tau) ** 2},
            "semi-conjugate": prior | {"tau0": self.tau},
            "score-euclidean": {"m": self.m, "n": self.n},
        }
        return models.model_named(name, **settings[name])

    def trial(self) -> Trial:
        if isinstance(self.world, Real):
            return self.world.trial(self.sources, self.m, self.n)
        return self.world.trial(self.background(), self.true_sigma, self.true_tau, self.m, self.n)


@dataclass(frozen=True)
class Evaluation:
    performance: Performance
    similarity_only: Performance
    description: str
    failed: int


@lru_cache(2)  # moving the two means changes nothing here
def evaluate(method: Method) -> Evaluation:
    """The chosen model's LRs, and those of similarity alone, on comparisons whose truth is known."""
    trial = method.trial()
    full, alone = [], []
    for fold in trial.folds:
        own = method
        if trial.held_out:
            # The fitted σ and τ have seen every source, so a fold departs from its own estimates in the same ratio.
            sigma, tau = spreads(fold.training)
            own = replace(
                method, sigma=method.sigma * sigma / method.true_sigma, tau=method.tau * tau / method.true_tau
            )
        bandwidth = None if method.model in ("normal", "conjugate", "semi-conjugate") else method.bandwidth
        gap_only = SimilarityOnly(within=own.sigma**2, between=own.tau**2, bandwidth=bandwidth)
        full.append(fold.score(own.make(method.model, fold.training).fit(fold.training)))
        alone.append(fold.score(gap_only.fit(fold.training)))
    lrs, gap_lrs = np.concatenate(full), np.concatenate(alone)
    failed = np.isnan(lrs)
    lrs[failed] = 0  # a comparison with no LR tells the court nothing
    same = trial.same
    return Evaluation(
        assess(same_source=lrs[same], different_source=lrs[~same]),
        assess(same_source=gap_lrs[same], different_source=gap_lrs[~same]),
        trial.description,
        int(failed.sum()),
    )


@dataclass(frozen=True)
class Exploration:
    """One case. ``results`` and the two sets of curves are by model, the chosen one first."""

    method: Method
    background: Measurements
    control: Floats
    recovered: Floats
    fitted: dict[str, Model]
    results: dict[str, Result]
    gaps: Floats
    by_gap: dict[str, Floats]
    positions: Floats
    by_position: dict[str, Floats]


def _pattern(rows: int) -> Floats:
    """Evenly spread measurements about zero, with a standard deviation of exactly 1."""
    quantiles = ndtri((np.arange(rows) + 0.5) / rows)
    return quantiles / quantiles.std(ddof=1) if rows > 1 else quantiles


def explore(method: Method, x: float, gap: float, positions: Floats, gaps: Floats) -> Exploration:
    """The LR of a control with mean x and a recovered sample ``gap`` from it, and along both grids."""
    background = method.background()
    feature = background.features[0]
    control, recovered = (method.true_sigma * _pattern(rows) for rows in (method.m, method.n))
    names = dict.fromkeys([method.model, "kernel", "normal"])
    fitted = {name: method.make(name, background).fit(background) for name in names}
    apart = samples(x + control[None], feature), samples(x + gaps[:, None] + recovered, feature)
    moved = samples(positions[:, None] + control, feature), samples(positions[:, None] + gap + recovered, feature)
    diagonal = np.arange(len(positions))
    return Exploration(
        method,
        background,
        x + control,
        x + gap + recovered,
        fitted,
        {name: model.compare(x + control, x + gap + recovered) for name, model in fitted.items()},
        gaps,
        {name: model.log10_lrs(*apart)[0] for name, model in fitted.items()},
        positions,
        {name: model.log10_lrs(*moved, (diagonal, diagonal)) for name, model in fitted.items()},
    )


def kernel_density(centres: Floats, spread: float, grid: Floats) -> Floats:
    """For drawing only, so single precision will do, and is several times faster."""
    at, about = (((points - grid[0]) / spread).astype(np.float32) for points in (grid, centres))
    return np.exp(-0.5 * np.minimum((at[:, None] - about) ** 2, 100)).mean(axis=1) / (spread * np.sqrt(2 * np.pi))
