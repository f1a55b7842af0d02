"""One table cut into the populations that discrimination tells apart."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from workbench.data import DATASETS, Measurements
from workbench.errors import InputError

MOST_POPULATIONS = 30


def by_label(table: Measurements, labels: ArrayLike) -> dict[str, Measurements]:
    """The rows with each label. Where the labels are the sources themselves, each row counts as a source."""
    labels = np.asarray(labels, dtype=str)
    if len(labels) != len(table):
        raise InputError(f"The population column of {table.name} must have a value in every row.")
    if table.name in DATASETS:  # the parts go by other names
        table = replace(table, notes=(f"From {table.name}: {DATASETS[table.name].credit}.",))
    if np.array_equal(labels, table.sources):
        table = replace(table, sources=np.char.add("row ", np.arange(1, len(table) + 1).astype(str)), items=None)
    # Folds are dealt within each population, so a source in two would be fitted on in one while tested in the other.
    names, codes = np.unique(labels, return_inverse=True)
    held = np.unique(np.column_stack([table.codes, codes]), axis=0)
    count = np.bincount(held[:, 0])
    home = held[np.cumsum(count) - count + np.arange(len(count)) % count, 1]
    kept = codes == home[table.codes]
    if not kept.all():
        note = (
            f"{np.sum(count > 1):,} sources are in more than one population. Each was kept in one, so that none informs"
            f" its own LR, which leaves out {np.sum(~kept):,} rows. If they only share an id, give each its own."
        )
        table = replace(table, notes=(*table.notes, note))
    return {str(names[code]): table.take(kept & (codes == code)) for code in np.unique(home)}


def two_factories(table: Measurements) -> dict[str, Measurements]:
    """A simulated example: the second half of the sources, moved up by two standard deviations."""
    second = table.codes >= len(table.source_ids) // 2
    moved = replace(table, values=table.values + 2 * table.means.std(axis=0) * second[:, None])
    note = "These data are simulated. Factory B is half of one population, moved up by two standard deviations."
    return by_label(replace(moved, notes=(note,)), np.where(second, "factory B", "factory A"))
