"""Comparison, written once for every model that can give the density of a sample from one unknown source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import product
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints, Mask, blocks
from workbench.data import Measurements
from workbench.models.base import Model, Pairs

Selection = Ints | Mask | slice


_PAIRS_PER_GROUP = 50  # with fewer pairs for each combination of designs, matrix products gain nothing


class Statistics(ABC):
    """What a model keeps of several samples: a dataclass of arrays, each with one row for each sample."""

    mean: Floats

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, index: Selection) -> Self:
        return type(self)(*(part[index] for part in vars(self).values()))

    @property
    @abstractmethod
    def design(self) -> Floats:
        """What decides how precise each mean is, such as the number of rows."""

    @abstractmethod
    def pool(self, other: Self) -> Self:
        """The statistics of each sample joined with its counterpart."""


S = TypeVar("S", bound=Statistics)


def alike_rows(design: NDArray[np.generic]) -> list[Ints]:
    """The positions of each distinct value, or distinct row, of an array."""
    design = design.reshape(len(design), -1)
    if (design == design[0]).all():
        return [np.arange(len(design))]
    order = np.lexsort(design.T)
    return np.split(order, np.flatnonzero(np.diff(design[order], axis=0).any(axis=1)) + 1)


@dataclass(frozen=True)
class Summary(Statistics):
    """The sufficient statistics of several samples: ``count`` (k,), ``mean`` (k, p) and ``scatter`` (k,).

    ``scatter`` is the summed squared distance of the rows from their mean or, where a model needs them, the (k, p, p)
    scatter matrices.
    """

    count: Floats
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, samples: Measurements, origin: Floats, rotation: Floats, *, matrices: bool = False) -> Summary:
        """Each source's statistics in the coordinates (values − origin) @ rotation."""
        residuals = samples.residuals @ rotation
        if matrices:
            scatter = np.stack([samples.totals(residuals * column[:, None]) for column in residuals.T], axis=1)
        else:
            scatter = np.bincount(samples.codes, np.einsum("ij,ij->i", residuals, residuals)).astype(float)
        return cls(samples.counts.astype(float), (samples.means - origin) @ rotation, scatter)

    @property
    def design(self) -> Floats:
        return self.count

    def pool(self, other: Summary) -> Summary:
        count, gap = self.count + other.count, other.mean - self.mean
        share = other.count / count
        between = np.einsum(
            "ki,ki->k" if self.scatter.ndim == 1 else "ki,kj->kij", (self.count * share)[:, None] * gap, gap
        )
        return Summary(count, self.mean + share[:, None] * gap, self.scatter + other.scatter + between)


@dataclass(eq=False, kw_only=True)
class MarginalModel(Model, Generic[S]):
    """log LR = log f(x ∪ y) − log f(x) − log f(y), which is (9) in Aitken (2018)."""

    @abstractmethod
    def _summarise(self, samples: Measurements) -> S:
        """Reduce each source's rows to what ``_log_marginal`` needs."""

    @abstractmethod
    def _log_marginal(self, samples: S) -> Floats:
        """log f: the natural-log density of each sample's rows, given that they come from one unknown source."""

    def _log_evidence(self, samples: Measurements) -> Floats:
        return self._log_marginal(self._summarise(samples))

    def _log_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None) -> Floats:
        return self._log_ratios(self._summarise(controls), self._summarise(recovereds), pairs)

    def _log_ratios(self, x: S, y: S, pairs: Pairs | None) -> Floats:
        if pairs is not None:
            return self._log_joint(x, y, pairs) - self._log_marginal(x)[pairs[0]] - self._log_marginal(y)[pairs[1]]
        lrs = self._log_joint_all(x, y)
        lrs -= self._log_marginal(x)[:, None]
        lrs -= self._log_marginal(y)
        return lrs

    def _log_joint(self, x: S, y: S, pairs: Pairs) -> Floats:
        joint = np.empty(len(pairs[0]))
        for part in blocks(len(joint), 32 * (x.mean.shape[1] + 5)):
            joint[part] = self._log_marginal(x[pairs[0][part]].pool(y[pairs[1][part]]))
        return joint

    def _log_joint_all(self, x: S, y: S) -> Floats:
        """log f(x ∪ y) for all pairs, one combination of designs at a time unless they are too many for that to pay."""
        rows, columns = alike_rows(x.design), alike_rows(y.design)
        if len(rows) == len(columns) == 1:
            return self._log_joint_alike(x, y)
        if len(rows) * len(columns) * _PAIRS_PER_GROUP > len(x) * len(y):
            return self._log_joint_each(x, y)
        joint = np.empty((len(x), len(y)))
        for i, j in product(rows, columns):
            joint[np.ix_(i, j)] = self._log_joint_alike(x[i], y[j])
        return joint

    def _log_joint_alike(self, x: S, y: S) -> Floats:
        """All pairs, where each side has one design. A model overrides this where it knows a faster way."""
        return self._log_joint_each(x, y)

    def _log_joint_each(self, x: S, y: S) -> Floats:
        joint = np.empty((len(x), len(y)))
        for part in blocks(len(x), len(y)):
            rows, columns = np.indices(joint[part].shape).reshape(2, -1)
            joint[part] = self._log_joint(x[part], y, (rows, columns)).reshape(-1, len(y))
        return joint
