"""Means and covariances of tables with gaps, which are NaN here."""

import numpy as np

from workbench.arrays import Floats
from workbench.data import Measurements
from workbench.models.marginal import alike_rows
from workbench.models.shrinkage import shrunk

_EM_STEPS = 60


def _ratio(top: Floats, bottom: Floats, otherwise: float = 0.0) -> Floats:
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, otherwise), where=bottom > 0)


def source_means(samples: Measurements, values: Floats) -> tuple[Floats, Floats]:
    """Each source's mean of the values it has, and their number, both (k, p)."""
    counts = samples.totals(np.isfinite(values).astype(float))
    return _ratio(samples.totals(np.nan_to_num(values)), counts, np.nan), counts


def _repaired(matrix: Floats) -> Floats:
    """Covariances from different cases can contradict each other. Reflect the eigenvalues that then go negative."""
    spread = np.sqrt(np.diag(matrix))
    values, vectors = np.linalg.eigh(_ratio(matrix, np.outer(spread, spread)))
    if values.min() > -1e-10:
        return matrix
    mended = (vectors * np.abs(values)) @ vectors.T
    scale = _ratio(spread, np.sqrt(np.diag(mended)))
    return mended * np.outer(scale, scale)


def impute(values: Floats, weights: Floats, *, centred: bool) -> tuple[Floats, Floats]:
    """EM for a normal: the rows with each gap at its conditional mean, and the covariance with that guess's variance.

    With ``centred`` the mean is known to be zero.
    """
    seen, p = np.isfinite(values), values.shape[1]
    origin = np.zeros(p) if centred else np.nanmean(values, axis=0)
    unit = np.sqrt(np.nanmean((values - origin) ** 2, axis=0))
    divisor = np.where(unit > 0, unit, 1)
    rows, mean, matrix = np.nan_to_num((values - origin) / divisor), np.zeros(p), np.eye(p)
    groups = [(group, seen[group[0]]) for group in alike_rows(seen.astype(float)) if not seen[group[0]].all()]
    for _ in range(_EM_STEPS if groups else 1):
        doubt, precision = np.zeros((p, p)), np.linalg.inv(matrix + 1e-8 * np.eye(p))
        for group, has in groups:
            gaps = np.ix_(~has, ~has)
            conditional = np.linalg.inv(precision[gaps])
            known = (rows[group] - mean) * has
            rows[np.ix_(group, ~has)] = mean[~has] - known @ precision[:, ~has] @ conditional
            doubt[gaps] += weights[group].sum() * conditional
        mean = mean if centred else np.average(rows, axis=0, weights=weights)
        matrix = (weights * (rows - mean).T @ (rows - mean) + doubt) / weights.sum()
    return origin + rows * unit, matrix * np.outer(unit, unit)


def within_with_gaps(samples: Measurements, values: Floats, *, imputation: bool, shrinkage: bool) -> Floats:
    """U. Without gaps, either method gives the pooled scatter over N − k."""
    means, counts = source_means(samples, values)
    residuals, share = values - means[samples.codes], _ratio(np.ones(1), counts)[samples.codes]
    seen, filled = np.isfinite(values).astype(float), np.nan_to_num(residuals)
    if imputation:
        weights = 1 - 1 / samples.counts[samples.codes]
        unbiased = _ratio(residuals, np.sqrt(1 - share), np.nan)
        within = impute(unbiased[weights > 0], weights[weights > 0], centred=True)[1]
    else:
        # Where both are present, the product of two residuals has expectation U · (1 − 1/nⱼ − 1/nₖ + nⱼₖ/(nⱼ nₖ)).
        both = np.stack([samples.totals(seen * column[:, None]) for column in seen.T], axis=1)
        inverse = _ratio(np.ones(1), counts)
        a, b = inverse[:, :, None], inverse[:, None, :]
        within = _repaired(_ratio(filled.T @ filled, np.sum(both * (1 - a - b + both * a * b), axis=0).round(9)))
    return shrunk(within, samples.with_values(filled, samples.features[: len(within)])) if shrinkage else within


def covariance_with_gaps(means: Floats, *, imputation: bool) -> Floats:
    """The covariance of the source means. By available cases, features that few sources share are unrelated."""
    k = len(means)
    if imputation:
        return impute(means, np.ones(k), centred=False)[1] * k / (k - 1)
    seen, rows = np.isfinite(means).astype(float), np.nan_to_num(means - np.nanmean(means, axis=0))
    both, sums = seen.T @ seen, rows.T @ seen
    return _repaired(_ratio(rows.T @ rows - _ratio(sums * sums.T, both), (both - 1) * (both > 2)))
