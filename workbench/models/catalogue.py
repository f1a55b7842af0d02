"""The models by name, for the command and the dashboards' pickers. Listing them imports none of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from workbench import models
from workbench.errors import InputError, listing

if TYPE_CHECKING:
    from workbench.models.base import Model


class Entry(NamedTuple):
    """``kind`` is a class in ``workbench.models``. A ``slow`` model is left out of default leaderboards."""

    kind: str
    summary: str
    slow: bool = False
    discriminates: bool = True
    settings: tuple[tuple[str, Any], ...] = ()

    def make(self, **settings: Any) -> Model:
        """An unfitted model."""
        return getattr(models, self.kind)(**dict(self.settings) | settings)


MODELS = {
    "normal": Entry("TwoLevelNormal", "Normal within and between sources"),
    "kernel": Entry("TwoLevelKernel", "Normal within sources, a kernel density between them"),
    "independence-normal": Entry("IndependenceNormal", "The product of each feature's normal LR (idiot's Bayes)"),
    "independence-kernel": Entry("IndependenceKernel", "The product of each feature's kernel LR (idiot's Bayes)"),
    "three-level-normal": Entry("ThreeLevelNormal", "Sources, items and replicates, all normal"),
    "three-level-kernel": Entry("ThreeLevelKernel", "Sources, items and replicates; a kernel density between sources"),
}


def model_named(name: str, **settings: Any) -> Model:
    """An unfitted model from ``MODELS``."""
    if name not in MODELS:
        raise InputError(f"There is no model '{name}'. Choose one of {listing(MODELS, len(MODELS))}.")
    return MODELS[name].make(**settings)
