"""The models that the recommended system tries, and how data are made ready for them."""

from dataclasses import dataclass, replace
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import LN10, Floats
from workbench.data import Measurements
from workbench.errors import InputError, listing
from workbench.models import Model, TwoLevelKernel, TwoLevelNormal, default_bandwidth, within_covariance
from workbench.models.base import Pairs
from workbench.models.items import Items
from workbench.models.student import Student
from workbench.validation.rescaling import RESCALINGS

_ITEM_MEANS: WeakKeyDictionary[Measurements, Measurements] = WeakKeyDictionary()


def _item_means(samples: Measurements) -> Measurements:
    """One row for each item. Rows with no item labels count as one item, which claims the least."""
    if samples not in _ITEM_MEANS:  # every candidate asks for the same tables
        labelled = samples if samples.items is not None else replace(samples, items=samples.sources)
        _ITEM_MEANS[samples] = Items.of(labelled).means
    return _ITEM_MEANS[samples]


def has_items(background: Measurements) -> bool:
    """Whether some item has several rows, and some source several items."""
    return background.items is not None and len(background.counts) < len(_item_means(background)) < len(background)


def _varying(background: Measurements) -> list[str]:
    varies = np.diag(within_covariance(background)) > 0
    if not varies.any():
        raise InputError(
            f"No feature of {background.name} varies within a source, so nothing shows how much replicates differ."
            " Check that the rows of a source are separate measurements."
        )
    return [name for name, kept in zip(background.features, varies, strict=True) if kept]


def usable_features(background: Measurements) -> tuple[list[str], tuple[str, ...]]:
    """The features that vary within sources and repeat no other, in alphabetical order, and notes on the rest."""
    data = _item_means(background) if has_items(background) else background
    varying, notes = sorted(_varying(data), key=str.lower), []
    if flat := [name for name in data.features if name not in varying]:
        notes.append(f"Left out, because they never vary within a source: {listing(flat)}.")
    alike = np.tril(np.abs(np.atleast_2d(np.corrcoef(data.select(varying).values, rowvar=False))) > 1 - 1e-10, -1)
    repeats = {varying[row]: varying[alike[row].argmax()] for row in np.flatnonzero(alike.any(axis=1))}
    notes += [f"'{name}' was left out, because it repeats '{first}'." for name, first in repeats.items()]
    kept = [name for name in varying if name not in repeats]
    if len(kept) > (freedom := min(len(data) - len(data.counts), len(data.counts) - 1)):
        notes.append(
            f"There are more features ({len(kept)}) than degrees of freedom ({freedom}), so the covariances rest on"
            " shrinkage toward simpler ones."
        )
    return kept, tuple(notes)


@dataclass(eq=False)
class Prepared(Model):
    """A model of the features that vary within a source, after ``rescaling`` them and taking ``item_means``."""

    title: ClassVar[str] = "prepared"
    model: Model
    rescaling: str | None = None
    item_means: bool = False

    def _fit(self, background: Measurements) -> None:
        data = _item_means(background) if self.item_means else background
        self._kept = _varying(data)
        self._rescale = None if self.rescaling is None else RESCALINGS[self.rescaling](data.select(self._kept))
        self._fitted = self.model.fitted_on(self._ready(background))
        self._means = background.means

    def _ready(self, samples: Measurements) -> Measurements:
        data = (_item_means(samples) if self.item_means else samples).select(self._kept)
        if self._rescale is None:
            return data
        rescaled = replace(data, values=self._rescale(data.values))
        vars(rescaled)["_grouping"] = data._grouping  # sorting the ids again would cost more than the model
        return rescaled

    def _log_lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None) -> Floats:
        return LN10 * self._fitted.log10_lrs(self._ready(controls), self._ready(recovereds), pairs)

    def _typical(self) -> Floats:
        return np.median(self._means, axis=0)


def smoothed(model: Model, factor: float, background: Measurements) -> Model | None:
    """The unfitted model with its bandwidth multiplied, or None if it has none."""
    if isinstance(model, Prepared):
        inner = smoothed(model.model, factor, background)
        return inner and replace(model, model=inner)
    if isinstance(model, Student):
        return replace(model, smoothing=model.smoothing * factor)
    if isinstance(model, TwoLevelKernel):
        return replace(model, bandwidth=factor * (model.bandwidth or default_bandwidth(*background.means.shape)))
    return None


def default_candidates(background: Measurements) -> dict[str, Model]:
    """Unfitted models by name, each suited to another way in which real data depart from normality."""
    several = len(background.features) > 1
    joint = Student(smoothing=0.5, spread_as_evidence=True)
    apart = Student(directions="features", smoothing=0.3)
    decorrelated = Student(directions="decorrelated", smoothing=0.5)
    normal = TwoLevelNormal(shrinkage=True)
    recipes: dict[str, tuple[Model, str | None] | None] = {
        "normal": (normal, None),
        "heavy-tailed normal": (TwoLevelNormal(shrinkage=True, heavy_tails=True), None),
        "normal, on normal scores": (normal, "normal scores"),
        "Student": (joint, None),
        "Student, on an even spread": (joint, "even spread"),
        "Student, feature by feature": (apart, None),
        "Student, feature by feature, on normal scores": (apart, "normal scores"),
        "Student, decorrelated, on an even spread": (decorrelated, "even spread") if several else None,
        "Student, decorrelated, on normal scores": (decorrelated, "normal scores") if several else None,
    }
    by_item = has_items(background)
    return {name: Prepared(*recipe, by_item) for name, recipe in recipes.items() if recipe}
