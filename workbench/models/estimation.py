"""The mean and the two covariances of a two-level population, and the coordinates in which both are diagonal."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.data import Measurements
from workbench.errors import InputError, listing

_SINGULAR = 1e-10  # an eigenvalue of the within-source correlation matrix below this is rounding error
_FLOOR = 1e-6  # the least between-source variance, as a share of the within-source variance


def within_covariance(background: Measurements) -> Floats:
    """U: the pooled scatter over N − k. A source with one row adds nothing."""
    freedom = len(background) - len(background.source_ids)
    if freedom == 0:
        raise InputError(
            f"Every source in {background.name} has one row. Replicates are needed to learn the spread within a"
            " source: check the source column, or measure some sources more than once."
        )
    within = background.residuals.T @ background.residuals / freedom
    # Identical rows leave residuals of rounding size, not zero.
    flat = np.sqrt(np.diag(within)) <= 1e-14 * np.abs(background.values).max(axis=0)
    within[flat], within[:, flat] = 0, 0
    return within


def between_covariance(background: Measurements, within: Floats) -> Floats:
    """C: the covariance of the source means, less U · mean(1/nᵢ)."""
    if len(background.source_ids) < 2:
        raise InputError(
            f"There is one source in {background.name}. A background needs several: check the source column."
        )
    return np.atleast_2d(np.cov(background.means, rowvar=False)) - within * np.mean(1 / background.counts)


@dataclass(frozen=True)
class Axes:
    """Coordinates in which μ is 0, U is the identity and C is the diagonal ``between``."""

    origin: Floats
    rotation: Floats
    between: Floats
    log_jacobian: float
    notes: tuple[str, ...]

    def __call__(self, values: Floats) -> Floats:
        return (values - self.origin) @ self.rotation


def diagonalise(mean: Floats, within: Floats, between: Floats, features: tuple[str, ...]) -> Axes:
    """Solve the generalised eigenproblem of C and U, naming the features that make U singular."""
    if (flat := np.diag(within) <= 0).any():
        raise InputError(
            f"{listing(np.compress(flat, features))} never varies within a source, so this model cannot use it."
            " Leave it out, or use the recommended system."
        )
    spread = np.sqrt(np.diag(within))
    values, vectors = np.linalg.eigh(within / np.outer(spread, spread))
    if (null := values < _SINGULAR).any():
        involved = np.compress(np.linalg.norm(vectors[:, null], axis=1) > 1e-4, features)
        raise InputError(
            f"Within sources, {listing(involved)} are exact combinations of one another: one repeats others, or there"
            " are more features than replicates can support. Use fewer features, or the recommended system."
        )
    whiten = vectors / np.sqrt(values) / spread[:, None]
    ratios, turn = np.linalg.eigh(whiten.T @ between @ whiten)
    notes: tuple[str, ...] = ()
    if floored := int(np.sum(ratios < _FLOOR)):
        where = "" if len(ratios) == 1 else f" in {floored} of {len(ratios)} directions"
        notes = (
            f"The between-source variance was estimated at or below zero{where} and was set to almost zero: sources"
            " differ there no more than replicates do, which leaves the LR near 1 on that count.",
        )
    log_jacobian = -float(np.sum(np.log(spread)) + np.sum(np.log(values)) / 2)
    return Axes(mean, whiten @ turn, np.maximum(ratios, _FLOOR), log_jacobian, notes)
