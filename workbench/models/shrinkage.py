"""Covariances that stay sound with few sources or many features."""

import numpy as np

from workbench.arrays import Floats, Ints, correlations
from workbench.data import Measurements

_INTENSITIES = np.geomspace(0.002, 1, 19)


def _ledoit_wolf_intensity(background: Measurements, residuals: Floats, correlation: Floats) -> float:
    """The sampling variance of the correlations as a share of their squares, from standardised residuals.

    The residuals of one source depend on each other, so that variance is taken over sources.
    """
    freedoms, apart = background.counts - 1, correlation - np.diag(np.diag(correlation))
    residuals, squares = residuals[background.by_source], 0.0
    for count in np.unique(background.counts):
        rows = residuals[np.repeat(background.counts == count, background.counts)].reshape(-1, count, len(apart))
        squares += np.sum((rows @ rows.mT if count < len(apart) else rows.mT @ rows) ** 2)
        squares -= np.sum(np.sum(rows**2, axis=1) ** 2) + 2 * (count - 1) * np.sum(rows @ apart * rows)
    signal = float(np.sum(apart**2))
    noise = (squares + freedoms @ freedoms * signal) / freedoms.sum() ** 2
    return max(noise / signal, 1 / (1 + freedoms.sum())) if signal > max(noise, 0) else 1.0


def shrunk(within: Floats, background: Measurements) -> Floats:
    """U with its correlations shrunk toward zero by Ledoit and Wolf's intensity, which makes it invertible."""
    spread = np.sqrt(np.diag(within))
    if len(within) == 1 or not spread.all():
        return within
    intensity = _ledoit_wolf_intensity(background, background.residuals / spread, correlations(within))
    return (1 - intensity) * within + intensity * np.diag(np.diag(within))


def _cross_validated_intensity(parts: Floats, freedoms: Ints, values: Floats) -> float:
    """The shrinkage under which sources' scatters are likeliest, each left out in turn and with a scale of its own.

    ``parts`` holds each source's scatter along the eigenvectors, whose eigenvalues are ``values``.
    """
    total, p = freedoms.sum(), len(values)
    shrunk = (1 - _INTENSITIES) * values[:, None] + _INTENSITIES
    inside = parts @ (1 / shrunk) / freedoms[:, None]
    left_out = inside / np.maximum(1 - (1 - _INTENSITIES) * inside / total, 1e-3)
    return float(_INTENSITIES[np.argmin(total * np.log(shrunk).sum(0) + p * freedoms @ np.log(left_out + 0.002 * p))])


def whitening(within: Floats, background: Measurements, *, cross_validated: bool) -> Floats:
    """The matrix that makes U the identity and stays closest to the features, once U's correlations are shrunk."""
    spread = np.sqrt(np.diag(within))
    correlation, residuals = correlations(within), background.residuals / spread
    values, vectors = np.linalg.eigh(correlation)
    values = np.maximum(values, 0)
    if cross_validated:
        replicated = background.counts > 1
        parts = background.totals((residuals @ vectors) ** 2)[replicated]
        intensity = _cross_validated_intensity(parts, background.counts[replicated] - 1, values)
    else:
        intensity = _ledoit_wolf_intensity(background, residuals, correlation)
    return (vectors / np.sqrt((1 - intensity) * values + intensity)) @ vectors.T / spread[:, None]


def shrunk_ratios(ratios: Floats, means: Floats) -> Floats:
    """C's eigenvalues, moved toward their mean by Ledoit and Wolf's intensity for the whitened source means."""
    means = means - means.mean(axis=0)
    k, p = means.shape
    second = means.T @ means / k
    noise = (np.mean(np.sum(means**2, axis=1) ** 2) - np.sum(second**2)) / k
    signal = np.sum(second**2) - np.trace(second) ** 2 / p
    intensity = max(noise / signal, 1 / k**2) if noise < signal and signal > 0 else 1.0
    ratios = np.maximum(ratios, 0)
    return (1 - intensity) * ratios + intensity * ratios.mean()


def shrunk_eigenvalues(values: Floats, freedom: int) -> Floats:
    """Ledoit and Wolf's (2022) quadratic-inverse shrinkage of a sample covariance's ascending eigenvalues."""
    p, c = len(values), len(values) / freedom
    inverse = 1 / np.maximum(values[-freedom:], 1e-3)
    h = (min(c, 1 / c) ** 2 / p) ** 0.35
    each, gaps = inverse[:, None], inverse[:, None] - inverse
    weights = each / (gaps**2 + (h * each) ** 2)
    theta, conjugate = np.mean(weights * gaps, axis=0), np.mean(weights * h * each, axis=0)
    if c <= 1:
        shrunk = 1 / (inverse * ((1 - c + c * theta) ** 2 + (c * conjugate) ** 2))
    else:
        shrunk = np.r_[np.full(p - freedom, 1 / ((c - 1) * inverse.mean())), 1 / (inverse * (theta**2 + conjugate**2))]
    return shrunk * values.sum() / shrunk.sum()
