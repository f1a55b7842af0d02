"""Normal within sources, a kernel density between them: (15) in Aitken (2018), for any number of features."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench.arrays import LN2PI, Floats, blocks
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.models.two_level import TwoLevelModel, half_squares

_LEAST_EXPONENT = -350.0  # products of two such terms stay normal floats, which keeps the matrix product fast
_UNRELIABLE = 1e-135  # below this, a sum may consist of clipped terms


def default_bandwidth(sources: int, features: int) -> float:
    """Aitken and Lucy's λ."""
    return float((4 / ((2 * features + 1) * sources)) ** (1 / (features + 4)))


def _scaled_kernels(points: Floats, centres: Floats, weight: float = 1.0) -> tuple[Floats, Floats]:
    """exp(−weight · |point − centre|² / 2) over each row's largest, and the log of that largest."""
    table = half_squares(points, centres, weight)
    peak = table.max(axis=1)
    table -= peak[:, None]
    return np.exp(np.maximum(table, _LEAST_EXPONENT, out=table), out=table), peak


def _log_kernel_sum(points: Floats, centres: Floats) -> Floats:
    sums = np.empty(len(points))
    for part in blocks(len(points), 16 * len(centres)):  # small enough to stay in the processor's cache
        table, peak = _scaled_kernels(points[part], centres)
        sums[part] = np.log(table.sum(axis=1)) + peak
    return sums


@dataclass(eq=False)
class TwoLevelKernel(TwoLevelModel):
    """Source means follow a kernel density on the background's, with covariance λ²C (Aitken and Lucy 2004).

    ``bandwidth`` is λ. The default is (4 / ((2p + 1) k))^(1/(p+4)) for k sources and p features.
    """

    title: ClassVar[str] = "two-level kernel"
    bandwidth: float | None = None

    def _fit(self, background: Measurements) -> None:
        if self.bandwidth is not None and not 0 < self.bandwidth < np.inf:
            raise InputError("The bandwidth must be a number above zero.")
        super()._fit(background)
        self.fitted_bandwidth = self.bandwidth or default_bandwidth(*background.means.shape)
        self._means = background.means
        self._centres = self.axes(background.means)

    def _kernel(self, count: float) -> tuple[Floats, float]:
        """The kernel's spread for a mean of ``count`` rows, and the log of its weight in the density."""
        spread = np.sqrt(self.fitted_bandwidth**2 * self.axes.between + 1 / count)
        return spread, -float(np.sum(np.log(spread) + LN2PI / 2) + np.log(len(self._centres)))

    def _log_density(self, mean: Floats, count: Floats) -> Floats:
        density = np.empty(len(count))
        for size in np.unique(count):
            spread, log_weight = self._kernel(size)
            density[count == size] = _log_kernel_sum(mean[count == size] / spread, self._centres / spread) + log_weight
        return density

    def _log_density_pooled(self, x: Floats, y: Floats, m: float, n: float) -> Floats:
        # |w − z|² = α|x − z|² + β|y − z|² − αβ|x − y|², so the sum over z for all pairs is one matrix product.
        spread, log_weight = self._kernel(m + n)
        x, y, centres = x / spread, y / spread, self._centres / spread
        alpha, beta = m / (m + n), n / (m + n)
        right, right_peak = _scaled_kernels(y, centres, beta)
        density = np.empty((len(x), len(y)))
        for part in blocks(len(x), max(len(y), len(centres))):
            left, left_peak = _scaled_kernels(x[part], centres, alpha)
            sums = np.matmul(left, right.T, out=density[part])
            lost = np.nonzero(sums < _UNRELIABLE) if sums.min() < _UNRELIABLE else None
            np.log(sums, out=sums)
            sums -= half_squares(x[part], y, alpha * beta)
            sums += (left_peak + log_weight)[:, None]
            sums += right_peak
            if lost is not None:
                sums[lost] = _log_kernel_sum(alpha * x[part][lost[0]] + beta * y[lost[1]], centres) + log_weight
        return density

    def _typical(self) -> Floats:
        return self._means[np.argmax(self._log_density(self._centres, np.full(len(self._centres), np.inf)))]
