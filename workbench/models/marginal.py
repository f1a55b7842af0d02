"""Comparison, written once for every model that can give the density of a sample from one unknown source."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import Floats, blocks
from workbench.data import Measurements
from workbench.models.base import Model, Pairs


@dataclass(frozen=True)
class Summary:
    """The sufficient statistics of several samples: ``count`` (k,), ``mean`` (k, p) and ``scatter`` (k,).

    ``scatter`` is the summed squared distance of the rows from their mean.
    """

    count: Floats
    mean: Floats
    scatter: Floats

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, index: Any) -> Summary:
        return Summary(self.count[index], self.mean[index], self.scatter[index])

    def pool(self, other: Summary) -> Summary:
        """The statistics of each sample joined with its counterpart."""
        count, gap = self.count + other.count, other.mean - self.mean
        share = other.count / count
        between = self.count * share * np.einsum("ij,ij->i", gap, gap)
        return Summary(count, self.mean + share[:, None] * gap, self.scatter + other.scatter + between)


@dataclass(eq=False, kw_only=True)
class MarginalModel(Model):
    """log LR = log f(x ∪ y) − log f(x) − log f(y), which is (9) in Aitken (2018)."""

    @abstractmethod
    def _summarise(self, samples: Measurements) -> Summary:
        """Reduce each source's rows to what ``_log_marginal`` needs."""

    @abstractmethod
    def _log_marginal(self, samples: Summary) -> Floats:
        """log f: the natural-log density of each sample's rows, given that they come from one unknown source."""

    def _log_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None) -> Floats:
        x, y = self._summarise(controls), self._summarise(recovereds)
        if pairs is not None:
            return self._log_joint(x, y, pairs) - self._log_marginal(x)[pairs[0]] - self._log_marginal(y)[pairs[1]]
        lrs = self._log_joint_all(x, y)
        lrs -= self._log_marginal(x)[:, None]
        lrs -= self._log_marginal(y)
        return lrs

    def _log_joint(self, x: Summary, y: Summary, pairs: Pairs) -> Floats:
        joint = np.empty(len(pairs[0]))
        for part in blocks(len(joint), 8 * x.mean.shape[1]):
            joint[part] = self._log_marginal(x[pairs[0][part]].pool(y[pairs[1][part]]))
        return joint

    def _log_joint_all(self, x: Summary, y: Summary) -> Floats:
        """log f(x ∪ y) for all pairs. A model overrides this where it knows a faster way."""
        joint = np.empty((len(x), len(y)))
        for part in blocks(len(x), len(y)):
            rows, columns = np.indices(joint[part].shape).reshape(2, -1)
            joint[part] = self._log_joint(x[part], y, (rows, columns)).reshape(-1, len(y))
        return joint
