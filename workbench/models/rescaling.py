"""Increasing maps of each feature, learnt from a background. Beyond its range they go on straight."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from workbench.arrays import Floats
from workbench.data import Measurements

_POWERS = np.array([1, 0.75, 0.5, 0.25, 0, -0.5, -1, 1.5, 2])
_SHARES = np.linspace(0, 1, 12)


def _box_cox(logs: Floats, power: Floats | float) -> Floats:
    """(u^λ − 1)/λ from ln u. A power too small to matter stands in for 0, where the limit is ln u."""
    power = np.where(power == 0, 1e-30, power)
    return np.expm1(power * logs) / power


@dataclass(frozen=True)
class BoxCox:
    """Box and Cox's (1964) transform of u = (x + ``shift``) / ``unit``, for x from ``low`` to ``high``."""

    power: Floats
    shift: Floats
    unit: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, background: Measurements) -> Self:
        """Each feature's likeliest power under a two-level normal model, with a weak preference for none."""
        values, (k, p) = background.values, background.means.shape
        low, high = values.min(axis=0), values.max(axis=0)
        least_positive = np.where(values > 0, values, np.inf).min(axis=0)
        shift = np.select([low > 0, low == 0], [0, least_positive], (high - low) / 4 - low)
        logs = np.log(values + shift)
        log_unit = logs.mean(axis=0)  # dividing by the geometric mean makes every power's Jacobian 1
        logs = (logs - log_unit)[background.by_source]
        counts, likelihoods = background.counts, np.empty((len(_POWERS), p))
        for likelihood, power in zip(likelihoods, _POWERS, strict=True):
            powered = _box_cox(logs, power)
            means = np.add.reduceat(powered, background.starts) / counts[:, None]
            powered -= np.repeat(means, counts, axis=0)
            within, between = np.einsum("ij,ij->j", powered, powered), means.var(axis=0)
            logged = np.log(np.maximum([within, between], 1e-20 * (within + between) + 1e-300))
            likelihood[:] = -((len(values) - k) * logged[0] + k * logged[1]) / 2 - (power - 1) ** 2
        return cls(_POWERS[likelihoods.argmax(axis=0)], shift, np.exp(log_unit), low, high)

    def __call__(self, values: Floats) -> Floats:
        inside = np.clip(values, self.low, self.high)
        logs = np.log((inside + self.shift) / self.unit)
        return _box_cox(logs, self.power) + (values - inside) / self.unit * np.exp((self.power - 1) * logs)


@dataclass(frozen=True)
class NormalScores:
    """Lines that take each feature's row of ``quantiles`` to its row of ``scores``, which opens up crowded values."""

    quantiles: Floats
    scores: Floats

    @classmethod
    def of(cls, background: Measurements) -> Self:
        """Quantiles that coincide, as at a detection limit, share the mean of their scores."""
        quantiles = np.quantile(np.sort(background.values, axis=0), _SHARES, axis=0).T
        tied = np.abs(quantiles[:, :, None] - quantiles[:, None]) <= 1e-7 * np.ptp(quantiles, axis=1)[:, None, None]
        return cls(quantiles, tied @ ndtri(0.02 + 0.96 * _SHARES) / tied.sum(axis=2))

    def __call__(self, values: Floats) -> Floats:
        inside = np.clip(values, self.quantiles[:, 0], self.quantiles[:, -1])
        scores = [np.interp(*line) for line in zip(inside.T, self.quantiles, self.scores, strict=True)]
        return np.transpose(scores) + (values - inside) * np.ptp(self.scores, axis=1) / np.ptp(self.quantiles, axis=1)


RESCALINGS: dict[str, type[BoxCox | NormalScores]] = {"Box-Cox": BoxCox, "normal scores": NormalScores}
