"""What can be wrong with a case's samples, whichever model compares them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from workbench.arrays import Floats
from workbench.casework.case import Case
from workbench.data import Measurements, shared_rows
from workbench.errors import listing
from workbench.models.items import Items
from workbench.validation.candidates import has_items
from workbench.validation.extent import outside

_FALSE_ALARMS = 0.005  # the share of samples from one source that may be called mixed


class Concern(NamedTuple):
    """``kind`` is "mixed", "outside", "own rows" or "same rows". ``note`` is for the expert, ``plain`` for a court."""

    kind: str
    note: str
    plain: str


def within_spread(table: Measurements) -> Floats:
    """Each feature's pooled standard deviation within a source."""
    return np.sqrt(np.sum(table.residuals**2, axis=0) / max(len(table) - len(table.counts), 1))


def varying(table: Measurements) -> Measurements | None:
    """The features that vary within a source, if any do."""
    kept = within_spread(table) > 1e-13 * np.abs(table.values).max(axis=0)
    return table.select(np.compress(kept, table.features).tolist()) if kept.any() else None


def _straying(table: Measurements, spread: Floats) -> Floats:
    """How far each row lies from the others of its source, by feature, in standard errors."""
    counts = table.counts[table.codes]
    return np.abs(table.residuals[counts > 1]) / spread * np.sqrt(counts / np.maximum(counts - 1, 1))[counts > 1, None]


def mixed(background: Measurements, sample: Measurements) -> str | None:
    """In what way a sample's pieces differ more than those of one source do, if they do.

    The limit allows for normal errors and for the background's own tails, whichever is wider.
    """
    by_item = sample.items is not None and has_items(background)
    if by_item:
        background, sample = Items.of(background).means, Items.of(sample).means
    if len(sample) < 2 or (known := varying(background)) is None:
        return None
    spread, chance = within_spread(known), _FALSE_ALARMS / len(sample)
    limit = max(
        -stdtrit(len(known) - len(known.counts), chance / 2 / len(spread)),
        np.quantile(_straying(known, spread).max(axis=1), 1 - 2 * chance),
    )
    strays = _straying(sample.select(known.features), spread)
    if strays.max() <= limit:
        return None
    row, feature = np.unravel_index(strays.argmax(), strays.shape)
    which = "its items differ" if by_item else "its two rows differ" if len(sample) == 2 else f"row {row + 1} differs"
    return f"{which} by {strays.max():,.0f} standard errors in '{known.features[feature]}'"


def concerns(case: Case, *, own_rows_removed: bool) -> Iterator[Concern]:
    background = case.background
    samples = {"control": case.control, "recovered": case.recovered}
    own = sorted({source for sample in samples.values() for source in shared_rows(background, sample)})
    if own:
        found = f"The case's own rows are in the background, as source {listing(own)}."
        if own_rows_removed:
            yield Concern("own rows", f"{found} The LR was computed without that data.", "")
        else:
            yield Concern(
                "own rows",
                f"{found} A named model uses the background as it is, so they inform their own LR. Remove them.",
                "The case's own measurements are also in the reference collection, which can distort the figure.",
            )
    others = background.take(~np.isin(background.sources, own)) if len(own) < len(background.counts) else background
    spread_out = np.compress(np.ptp(others.values, axis=0) > 0, others.features).tolist()
    for role, sample in samples.items():
        if how := mixed(others, sample):
            yield Concern(
                "mixed",
                f"The {role} sample does not look like one source: {how}. The LR treats it as one. Check for an error,"
                " or compare each group of pieces separately.",
                f"The pieces of the {role} sample differ so much that they may not share a source. The figure assumes"
                " that they do.",
            )
        if spread_out and (how := outside(others.select(spread_out), sample.select(spread_out).means[0])):
            yield Concern(
                "outside",
                f"The {role} sample lies outside the background data, {how}. The method was not tested on such samples:"
                " check the units, and that this is the relevant population.",
                f"The {role} sample is unlike anything in the reference collection, so the method is untested on it.",
            )
    x, y = (np.sort(sample.values, axis=0) for sample in samples.values())
    if x.size > 1 and np.array_equal(x, y):
        yield Concern(
            "same rows",
            "The control and the recovered sample hold the very same rows. Check that one file was not given twice.",
            "The two samples have the very same measurements, which suggests that one was entered twice.",
        )
