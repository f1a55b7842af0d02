"""How a table compares with what the two-level models assume."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from workbench.arrays import Floats
from workbench.data import Measurements, duplicate_sources
from workbench.models import within_covariance
from workbench.models.estimation import require_sources

LEVEL = 0.01  # the chance, for each kind of check, of a false alarm anywhere in the table
_MOST_TESTED = 5000  # beyond this, Shapiro and Wilk's p-value is not accurate


@dataclass(frozen=True, eq=False)
class Checks:
    """
    Attributes
    ----------
    features
        One row each: ``sigma``, ``tau``, Shapiro and Wilk's ``p_within`` and ``p_between``, and the numbers of
        ``zeros`` and ``outliers``. What a table without replicates cannot show is NaN.
    contrasts
        (N − k, p) differences within sources, which are independent and normal if the models are right.
    within, between
        Correlations within sources, and of the source means.
    outliers
        The ``source``, ``feature``, ``value`` and ``z`` of measurements far from their source's mean, the worst first.
    """

    table: Measurements
    features: pd.DataFrame
    contrasts: Floats
    within: Floats
    between: Floats
    outliers: pd.DataFrame
    twins: list[tuple[str, str]]
    repeated_rows: int

    def not_normal(self, column: str) -> list[str]:
        return list(self.features.index[self.features[column] < LEVEL / len(self.features)])


def _contrasts(table: Measurements) -> Floats:
    """Helmert's: each row against the mean of its source's earlier rows. Plain residuals depend on one another."""
    rows = pd.DataFrame(table.residuals).groupby(table.codes)
    before = rows.cumcount().to_numpy()
    later, count = table.residuals[before > 0], before[before > 0, None]
    mean_before = (rows.cumsum().to_numpy()[before > 0] - later) / count
    return (later - mean_before) * np.sqrt(count / (count + 1))


def _p_normal(values: Floats) -> float:
    from scipy.stats import shapiro

    some = values[:: 1 + len(values) // (_MOST_TESTED + 1)]
    return float(shapiro(some / some.std()).pvalue) if len(some) > 2 and np.ptp(some) > 0 else np.nan


def _correlations(covariance: Floats) -> Floats:
    spread = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), np.nan))
    return covariance / np.outer(spread, spread)


def check(table: Measurements) -> Checks:
    require_sources(table)
    p, varies = len(table.features), np.ptp(table.values, axis=0) > 0
    within = within_covariance(table) if table.counts.max() > 1 else np.full((p, p), np.nan)
    of_means = np.atleast_2d(np.cov(table.means, rowvar=False)) * np.outer(varies, varies)
    sigma = np.sqrt(np.diag(within))
    tau = np.sqrt(np.maximum(np.diag(of_means) - sigma**2 * np.mean(1 / table.counts), 0))
    contrasts = _contrasts(table) * (sigma > 0)
    expected = sigma * np.sqrt(1 - 1 / table.counts[table.codes])[:, None]
    z = np.divide(table.residuals, expected, out=np.zeros_like(expected), where=expected > 0)
    rows, columns = np.nonzero(np.abs(z) > -ndtri(LEVEL / 2 / z.size))
    outliers = pd.DataFrame(
        {
            "source": table.sources[rows],
            "feature": np.array(table.features)[columns],
            "value": table.values[rows, columns],
            "z": z[rows, columns],
        }
    )
    features = {
        "sigma": sigma,
        "tau": tau,
        "p_within": [_p_normal(column) for column in contrasts.T],
        "p_between": [_p_normal(column) for column in (table.means * varies).T],
        "zeros": np.sum(table.values == 0, axis=0),
        "outliers": np.bincount(columns, minlength=p),
    }
    return Checks(
        table,
        pd.DataFrame(features, index=list(table.features)),
        contrasts,
        _correlations(within),
        _correlations(of_means),
        outliers.sort_values("z", key=np.abs, ascending=False, kind="stable"),
        duplicate_sources(table),
        int(pd.DataFrame(np.column_stack([table.codes, table.values])).duplicated().sum()),
    )
