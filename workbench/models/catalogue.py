"""The models by name, for the command and the dashboards' pickers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.errors import InputError, listing
from workbench.models.base import Model
from workbench.models.kernel import TwoLevelKernel
from workbench.models.normal import TwoLevelNormal


class Entry(NamedTuple):
    make: Callable[..., Model]
    summary: str


MODELS = {
    "normal": Entry(TwoLevelNormal, "Normal within and between sources"),
    "kernel": Entry(TwoLevelKernel, "Normal within sources, a kernel density between them"),
}


def model_named(name: str, **settings: Any) -> Model:
    """An unfitted model from ``MODELS``."""
    if name not in MODELS:
        raise InputError(f"There is no model '{name}'. Choose one of {listing(MODELS, len(MODELS))}.")
    return MODELS[name].make(**settings)
