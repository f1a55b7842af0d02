"""What the normal and the kernel model share: rows are normal about their source's mean, with one covariance U."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import LN2PI, Floats, blocks
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.models.estimation import between_covariance, diagonalise, within_covariance
from workbench.models.marginal import MarginalModel, Summary

_PAIRS_PER_GROUP = 50  # with fewer pairs for each combination of m and n, matrix products gain nothing


def half_squares(x: Floats, y: Floats, weight: float = 1.0) -> Floats:
    """−weight · |x − y|² / 2 for all pairs of rows, as one matrix product."""
    left = np.column_stack([x, -0.5 * np.einsum("ij,ij->i", x, x), np.ones(len(x))])
    right = np.column_stack([y, np.ones(len(y)), -0.5 * np.einsum("ij,ij->i", y, y)])
    return (weight * left) @ right.T


def _matrix(given: ArrayLike, name: str, p: int) -> Floats:
    matrix = np.atleast_2d(np.asarray(given, dtype=float))
    if matrix.shape != (p, p) or not np.isfinite(matrix).all() or np.diag(matrix).min() <= 0:
        raise InputError(f"'{name}' must be a {p} × {p} covariance matrix with positive variances.")
    return matrix


@dataclass(eq=False, kw_only=True)
class TwoLevelModel(MarginalModel):
    """A subclass gives the density of a sample's mean, in coordinates where U is the identity.

    ``within`` and ``between`` are the covariances U and C (variances, for one feature), estimated unless given.
    """

    within: ArrayLike | None = None
    between: ArrayLike | None = None

    @abstractmethod
    def _log_density(self, mean: Floats, count: Floats) -> Floats:
        """The log density of (k, p) means of ``count`` rows each."""

    @abstractmethod
    def _log_density_pooled(self, x: Floats, y: Floats, m: float, n: float) -> Floats:
        """``_log_density`` at the pooled mean of every row of x with every row of y."""

    def _fit(self, background: Measurements) -> None:
        p = len(background.features)
        within = within_covariance(background) if self.within is None else _matrix(self.within, "within", p)
        between = (
            between_covariance(background, within) if self.between is None else _matrix(self.between, "between", p)
        )
        self.axes = diagonalise(background.means.mean(axis=0), within, between, background.features)
        self.notes += self.axes.notes

    def _summarise(self, samples: Measurements) -> Summary:
        residuals = samples.residuals @ self.axes.rotation
        scatter = np.bincount(samples.codes, np.einsum("ij,ij->i", residuals, residuals)).astype(float)
        return Summary(samples.counts.astype(float), self.axes(samples.means), scatter)

    def _log_within(self, count: Floats) -> Floats:
        """The part of log f that depends on the number of rows alone."""
        p = len(self.axes.between)
        return count * self.axes.log_jacobian - p / 2 * (np.log(count) + (count - 1) * LN2PI)

    def _log_marginal(self, samples: Summary) -> Floats:
        return self._log_within(samples.count) - samples.scatter / 2 + self._log_density(samples.mean, samples.count)

    def _log_joint_all(self, x: Summary, y: Summary) -> Floats:
        ms, ns = np.unique(x.count), np.unique(y.count)
        if len(ms) == len(ns) == 1:
            return self._log_joint_alike(x, y)
        if len(ms) * len(ns) * _PAIRS_PER_GROUP > len(x) * len(y):
            return super()._log_joint_all(x, y)
        joint = np.empty((len(x), len(y)))
        for rows in x.count == ms[:, None]:
            for columns in y.count == ns[:, None]:
                joint[np.ix_(rows, columns)] = self._log_joint_alike(x[rows], y[columns])
        return joint

    def _log_joint_alike(self, x: Summary, y: Summary) -> Floats:
        """All pairs, where every control has m rows and every recovered sample n."""
        m, n = x.count[0], y.count[0]
        joint = self._log_density_pooled(x.mean, y.mean, m, n)
        for part in blocks(len(x), len(y)):
            joint[part] += half_squares(x.mean[part], y.mean, m * n / (m + n))
        joint += (self._log_within(m + n) - x.scatter / 2)[:, None]
        joint -= y.scatter / 2
        return joint
