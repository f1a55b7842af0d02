"""Other reasonable models of a background, each calibrated and bounded. A case's LR is set beside theirs."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from workbench.arrays import Floats, Mask
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.models import Model, model_named
from workbench.systems.method import Method, OneModel
from workbench.systems.tails import evenly

_MOST_SOURCES = 1500  # a kernel model's cost grows with their square
_MOST_FEATURES = 100  # beyond this the kernel models are slow, and add little
_STRONG = 1.0  # the log10 LR from which support for different sources is set against the rivals'
_APART = 2.0  # to stop support for the same source, every rival must be on the other side, and this much lower


def fit_rivals(background: Measurements, m: int | None, n: int | None, seed: int) -> dict[str, Method]:
    """Calibrate the other models that suit a background.

    Parameters
    ----------
    background
        With only the features that the system uses.
    m, n, seed
        As for the system's own method.

    Returns
    -------
    dict
        Fitted methods by title, the quickest first.

    Examples
    --------
    >>> list(fit_rivals(wb.simulate("normal", sources=40), 3, 3, 0))
    ['Normal', 'Kernel']
    """
    models = {"Normal": model_named("normal", shrinkage=True), "Kernel": model_named("kernel", shrinkage=True)}
    if len(background.features) > _MOST_FEATURES:
        del models["Kernel"]
        models["Normal, with heavy tails"] = model_named("normal", shrinkage=True, heavy_tails=True)
    elif len(background.features) > 1:
        models["Kernel, features independent"] = model_named("independence-kernel")
    if len(background.counts) > _MOST_SOURCES:
        background = evenly(background, _MOST_SOURCES)
        models = {f"{title}, on {_MOST_SOURCES:,} sources": model for title, model in models.items()}
    rivals: dict[str, Method] = {}
    for title, model in models.items():
        with suppress(InputError):
            rivals[title] = OneModel(model, m=m, n=n, seed=seed).fit(background)
    return rivals


def opposed(rivals: Collection[Model], controls: Measurements, recovereds: Measurements, log10_lrs: Floats) -> Mask:
    """Where an LR is contradicted by every rival, of at least two. Each is asked only about the pairs left."""
    found = ((log10_lrs > 0) | (log10_lrs <= -_STRONG)) & (len(rivals) > 1)
    for rival in rivals:
        if found.mean() > 0.1:
            theirs = rival.log10_lrs(controls, recovereds)[found]
        else:
            rows, columns = np.nonzero(found)
            theirs = rival.log10_lrs(controls, recovereds, (rows, columns))
        ours = log10_lrs[found]
        # Cruder models often give mild support to different sources that are alike, so there they too must be strong.
        found[found] = np.where(ours > 0, theirs < np.minimum(ours - _APART, 0), theirs > _STRONG)
    return found
