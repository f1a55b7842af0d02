"""One table cut into the populations that discrimination tells apart."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from workbench.data import Measurements
from workbench.errors import InputError

MOST_POPULATIONS = 30


def by_label(table: Measurements, labels: ArrayLike) -> dict[str, Measurements]:
    """The rows with each label. Where the labels are the sources themselves, each row counts as a source."""
    labels = np.asarray(labels, dtype=str)
    if len(labels) != len(table):
        raise InputError(f"The population column of {table.name} must have a value in every row.")
    if np.array_equal(labels, table.sources):
        table = replace(table, sources=np.char.add("row ", np.arange(1, len(table) + 1).astype(str)), items=None)
    return {str(name): table.take(labels == name) for name in np.unique(labels)}


def shared_sources(groups: dict[str, Measurements]) -> list[str]:
    """A warning, if some source ids are in several populations."""
    _, counts = np.unique(np.concatenate([group.source_ids for group in groups.values()]), return_counts=True)
    if not (shared := int(np.sum(counts > 1))):
        return []
    return [
        f"{shared:,} source ids are in more than one population, and were taken to be different sources there. If they"
        " are the same objects or people, these figures are not from unseen sources."
    ]


def two_factories(table: Measurements) -> dict[str, Measurements]:
    """A simulated example: the second half of the sources, moved up by two standard deviations."""
    second = table.codes >= len(table.source_ids) // 2
    moved = replace(table, values=table.values + 2 * table.means.std(axis=0) * second[:, None])
    return by_label(moved, np.where(second, "factory B", "factory A"))
