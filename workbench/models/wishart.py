"""The inverse-Wishart prior on a source's own covariance W: its estimate, and the density of a sample under it.

Samples are ``Summary`` objects with scatter matrices, in coordinates where μ is 0 and B is the diagonal ``between``.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from workbench.arrays import LN2PI, Floats, blocks
from workbench.models.likelihood import LEAST_LOG_SPREAD, maximise
from workbench.models.marginal import Summary, alike_rows
from workbench.models.sums import log_sum_along

_NEGLIGIBLE = 20.0  # the integrand is left out where its log is this far below its peak
_DEEPEST = 300.0  # far enough down in log u, the integrand falls by at least a half for each unit, whatever ν is


def log_gamma_ratio(nu: float, added: Floats, p: int) -> Floats:
    """log Γ_p((ν + added)/2) − log Γ_p(ν/2)."""
    halves = (nu - np.arange(p)) / 2
    return np.sum(gammaln(halves + added[..., None] / 2) - gammaln(halves), axis=-1)


def _whitening(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverse of each matrix's Cholesky factor, and each matrix's log determinant."""
    # Forward substitution over the whole stack is several times quicker than np.linalg.inv on small matrices.
    root = np.linalg.cholesky(matrices).transpose(1, 2, 0).copy()
    inverse = np.zeros_like(root)
    for i, row in enumerate(root):
        inverse[i, i] = 1 / row[i]
        inverse[i, :i] = -np.einsum("jk,jik->ik", row[:i], inverse[:i, :i]) / row[i]
    return inverse.transpose(2, 0, 1).copy(), 2 * np.log(np.diagonal(root)).sum(axis=1)


@dataclass(frozen=True)
class Prior:
    """θ ~ N(0, diag(``between``)) and, independently, W ~ inverse Wishart(``nu``, ``scale``)."""

    between: Floats
    nu: float
    scale: Floats

    def log_marginal(self, samples: Summary) -> Floats:
        """log f = log c + log E_u N(z̄; 0, B + T/(n u)), where T = Ψ + S and u ~ χ²(ν + n − p)."""
        p, total = len(self.between), self.scale + samples.scatter
        if p == 1:
            log_det = np.log(total[:, 0, 0])
            between, squares = self.between / total[:, 0], samples.mean**2 / total[:, 0]
        else:  # coordinates in which T is the identity and B is diagonal
            whiten, log_det = _whitening(total)
            between, turn = np.linalg.eigh((whiten * self.between) @ whiten.mT)
            between, squares = np.maximum(between, 0), (turn.mT @ (whiten @ samples.mean[..., None]))[..., 0] ** 2
        density = np.empty(len(samples))
        for rows in alike_rows(samples.count):
            n = samples.count[rows[0]]
            constant = log_gamma_ratio(self.nu, np.array(n - 1), p) + self.nu / 2 * np.linalg.slogdet(self.scale)[1]
            constant -= p / 2 * ((n - 1) * np.log(np.pi) + np.log(n) + LN2PI)
            expected = _log_expectation(between[rows], squares[rows], n, (self.nu + n - p) / 2)
            density[rows] = constant - (self.nu + n) / 2 * log_det[rows] + expected
        return density


def _log_expectation(between: Floats, squares: Floats, n: float, a: float) -> Floats:
    """log E_u Π_j v_j^(−1/2) exp(−squares_j / (2 v_j)), where v_j = between_j + 1/(n u) and u ~ χ²(2a).

    The trapezoid rule in log u converges geometrically. The integrand can have two modes when a sample lies far from
    the population, so the grid covers every place where bounds on its slope allow any mass, not one mode alone.
    """
    p = between.shape[1]
    sharpest = a + p / 2  # no mode lies above u = 2 · sharpest, or is more sharply curved than a gamma of that shape
    step = 1 / np.sqrt(sharpest + 6)
    ratio = _NEGLIGIBLE / sharpest
    top = np.log(2 * sharpest) + np.log1p(ratio + np.sqrt(2 * ratio))

    def descent(fall: Floats | float) -> Floats:
        """A distance in log u, below its mode, over which the log of the χ² density falls by at least this much."""
        return (fall + np.sqrt(fall * (fall + 8 * a))) / (2 * a)

    gain = np.sum(squares / (between + 1 / (2 * a * n)), axis=1) / 2  # the most that a smaller u can win back
    depth = np.minimum(descent(_NEGLIGIBLE + gain), descent(_NEGLIGIBLE) + np.log1p(n * squares.sum(axis=1)))
    sizes = 4 * np.ceil((top - np.log(2 * a) + np.minimum(depth, _DEEPEST)) / (4 * step) + 0.25)
    expected = np.empty(len(sizes))
    for rows in alike_rows(sizes):
        t = top - step * np.arange(sizes[rows[0]])
        noise, log_weights = np.exp(-t) / n, a * (t - np.log(2)) - np.exp(t) / 2 - gammaln(a) + np.log(step)
        for part in blocks(len(rows), 64 * len(t)):
            terms = np.tile(-2 * log_weights[:, None], len(rows[part]))  # node by sample, so the inner loops are long
            for b, d in zip(between[rows[part]].T, squares[rows[part]].T, strict=True):
                variance = b + noise[:, None]
                terms += d / variance
                terms += np.log(variance, out=variance)
            terms *= -0.5
            expected[rows[part]] = log_sum_along(terms, 0)
    return expected


def estimate_prior(
    sources: Summary, nu: float | None, scale: Floats | None, per_degree: bool
) -> tuple[float, Floats, bool]:
    """The ν and Ψ under which the scatter matrices are most likely, and whether Ψ stopped at its lower limit.

    The coordinates make the pooled U the identity. A given ``scale`` is Ψ or, with ``per_degree``, Ψ/ν.
    """
    sources = sources[sources.count > 1]
    p, freedom = sources.mean.shape[1], sources.count - 1
    lower = np.tril_indices(p)
    diagonal = lower[0] == lower[1]

    def unpack(point: Floats) -> tuple[float, Floats, Floats]:
        degrees, root = p - 1 + float(np.exp(point[0])) if nu is None else nu, np.zeros((p, p))
        root[lower] = point[1:]
        root[np.diag_indices(p)] = np.exp(point[1:][diagonal])
        return degrees, degrees * root @ root.T if scale is None else scale * (degrees if per_degree else 1), root

    def likelihood(point: Floats) -> tuple[float, Floats]:
        degrees, psi, root = unpack(point)
        own, (whiten, joint) = np.linalg.slogdet(psi)[1], _whitening(psi + sources.scatter)
        value = np.mean(log_gamma_ratio(degrees, freedom, p) + (degrees * own - (degrees + freedom) * joint) / 2)
        rows = whiten.reshape(-1, p)
        inverses = rows.T * np.repeat(degrees + freedom, p) @ rows / len(freedom)
        by_psi = (degrees * np.linalg.inv(psi) - inverses) / 2
        halves = (degrees - np.arange(p)) / 2
        by_nu = np.mean(np.sum(digamma(halves + freedom[:, None] / 2) - digamma(halves), axis=1) + own - joint) / 2
        by_nu += np.sum(by_psi * psi) / degrees if scale is None or per_degree else 0
        by_root = (2 * degrees * by_psi @ root)[lower] * np.where(diagonal, root[lower], 1)
        return value, np.append(by_nu * np.exp(point[0]) * (nu is None), by_root * (scale is None))

    bounds = [(0.0, 7.0), *((LEAST_LOG_SPREAD, 3.0) if on else (-20.0, 20.0) for on in diagonal)]
    best = maximise(likelihood, np.append(np.log(p + 8), np.zeros(len(diagonal))), bounds, gradient=True)
    degrees, psi, _ = unpack(best)
    return degrees, psi, bool(np.any(best[1:][diagonal] <= LEAST_LOG_SPREAD))
