"""What every comparison model can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from workbench.arrays import LN10, Floats, Ints
from workbench.data import Measurements, Sample, as_sample
from workbench.errors import InputError
from workbench.models.result import Result

Pairs = tuple[Ints, Ints]


@dataclass(eq=False, kw_only=True)
class Model(ABC):
    """A model's dataclass fields are its settings, so its ``repr`` is the Python that makes it again."""

    title: ClassVar[str]

    def __post_init__(self) -> None:
        self.features: tuple[str, ...] | None = None
        self.notes: tuple[str, ...] = ()

    @abstractmethod
    def _fit(self, background: Measurements) -> None:
        """Estimate the parameters, or raise an ``InputError`` that says why the data do not suit the model."""

    @abstractmethod
    def _log_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None) -> Floats:
        """Natural-log LRs: control source by recovered source, or one for each of the given pairs."""

    @abstractmethod
    def _typical(self) -> Floats:
        """The most typical point of the population."""

    def fit(self, background: Measurements) -> Self:
        """Estimate whatever was not given by hand from a background."""
        if not isinstance(background, Measurements):
            raise InputError("Fit on Measurements: make them with read_measurements or Measurements.from_frame.")
        self.features, self.notes = None, ()
        self._fit(background)
        self.features = background.features
        return self

    def fitted_on(self, background: Measurements) -> Self:
        """A model with these settings fitted on a background, leaving this one as it is."""
        return replace(self).fit(background)

    def compare(self, control: Sample, recovered: Sample) -> Result:
        """The LR that two samples, of shapes (m, p) and (n, p), share a source."""
        features = self._features_for(control)
        x, y = as_sample(control, features, "control"), as_sample(recovered, features, "recovered")
        total = self._log_lrs(x, y, None).item()
        baseline, similarity, rarity = self._terms(x, y, total)
        return Result(
            log10_lr=total / LN10,
            baseline=baseline / LN10,
            similarity=similarity / LN10,
            rarity=rarity / LN10,
            model=self.title,
            notes=self.notes,
        )

    def compare_all(self, controls: Measurements, recovereds: Measurements) -> pd.DataFrame:
        """The log10 LR of every control source (rows) with every recovered source (columns)."""
        return pd.DataFrame(
            self.log10_lrs(controls, recovereds),
            index=pd.Index(controls.source_ids, name="control"),
            columns=pd.Index(recovereds.source_ids, name="recovered"),
            copy=False,
        )

    def log10_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None = None) -> Floats:
        """``compare_all`` as a bare array. ``pairs``, positions in the two ``source_ids``, picks some pairs only."""
        if not (isinstance(controls, Measurements) and isinstance(recovereds, Measurements)):
            raise InputError("Comparing many sources takes two Measurements. For one pair of samples, use compare.")
        features = self._features_for(controls)
        lrs = self._log_lrs(controls.select(features), recovereds.select(features), pairs)
        lrs /= LN10
        return lrs

    def _features_for(self, sample: Sample) -> tuple[str, ...]:
        if self.features is None:
            raise InputError(f"The {self.title} model has no parameters yet: call fit(background) first.")
        return self.features

    def _terms(self, x: Measurements, y: Measurements, total: float) -> tuple[float, float, float]:
        """Baseline, similarity and rarity: move both samples to their pooled mean, then to the most typical point."""

        def moved_to(point: Floats) -> float:
            moved = (replace(sample, values=sample.residuals + point) for sample in (x, y))
            return self._log_lrs(next(moved), next(moved), None).item()

        together = moved_to(np.vstack([x.values, y.values]).mean(axis=0))
        baseline = moved_to(self._typical())
        return baseline, total - together, together - baseline
