"""Sorting recovered pieces into groups that each have one source, and weighing every control against every group.

References
----------
Triggs, Curran, Buckleton and Walsh (1997), The grouping problem in forensic glass analysis: a divisive approach.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp

from workbench.arrays import LN10, Floats, Ints, Mask
from workbench.casework.case import MAX_PIECES, Case
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.systems import MeasurementSystem, Textbook
from workbench.systems.mixed import Scatter

APART = -1.0  # a sample is one group unless two parts of it are ten times more probable from different sources


def pieces_of(sample: Measurements) -> Measurements:
    """The sample with each piece as a source: each item, or each row if there are no items."""
    if sample.items is None:
        return replace(sample, sources=np.arange(1, len(sample) + 1))
    several = len(sample.counts) > 1  # item 1 of one source is not item 1 of another
    return replace(sample, sources=sample.sources + " " + sample.items if several else sample.items)


def cluster(log10_lrs: Floats) -> Ints:
    """A group number for each piece, from the LR of every piece with every other, by average linkage.

    Once a sample is seen to have several sources, pieces stay together only where their LRs favour one source. To
    split a source costs little, and to hide a piece among foreign ones can turn the result round.
    """
    one_group = np.zeros(len(log10_lrs), dtype=np.intp)
    lrs = np.nan_to_num(log10_lrs + log10_lrs.T)[np.triu_indices(len(log10_lrs), 1)] / 2
    if not (lrs < APART).any():
        return one_group
    from scipy.cluster.hierarchy import fcluster, linkage

    top = max(lrs.max(), 0)
    tree = linkage(top - lrs, "average")
    return pd.factorize(fcluster(tree, top, "distance"))[0] if top - tree[-1, 2] < APART else one_group


def too_scattered(groups: Measurements, scatter: Scatter | None) -> Mask:
    """Which of the software's groups the check for mixtures would stop. Their pieces are compared one by one."""
    return scatter.mixed(groups, scatter.split(groups)) if scatter else np.zeros(len(groups.counts), dtype=bool)


def mean_lr(log10_lrs: ArrayLike, axis: int | None = None) -> Floats:
    """The log10 of the mean LR: that one of these pairs shares a source, each as likely as another, against none."""
    lrs = np.asarray(log10_lrs)
    mean = logsumexp(lrs * LN10, axis=axis) / LN10 - np.log10(lrs.size if axis is None else lrs.shape[axis])
    return np.where(np.ptp(lrs, axis=axis) == 0, lrs.max(axis=axis), mean)  # all at one bound is exactly that bound


@dataclass(frozen=True, eq=False)
class Grouping:
    """The recovered ``pieces``, with the name of each one's group in ``labels``, and whether the expert chose those."""

    pieces: Measurements
    labels: NDArray[np.str_]
    by_expert: bool

    @property
    def groups(self) -> Measurements:
        """The recovered sample with each group as a source."""
        items = None if self.pieces.items is None else self.pieces.sources
        return replace(self.pieces, sources=self.labels[self.pieces.codes], items=items)

    @property
    def members(self) -> dict[str, list[str]]:
        """The names of the pieces in each group."""
        return {
            name: self.pieces.source_ids[self.labels == name].tolist() for name in dict.fromkeys(self.labels.tolist())
        }


def group(case: Case, system: MeasurementSystem | Textbook) -> Grouping:
    """The expert's groups, named in the case or by the table's own sources; or those that a calibrated system finds."""
    recovered, pieces = case.recovered, pieces_of(case.recovered)
    count = len(pieces.counts)
    if given := case.groups or case.found_groups:
        if len(given) != count or not all(map(str.strip, given)):
            raise InputError(f"There are {count:,} recovered pieces. Name a group for each, not for {len(given):,}.")
        return Grouping(pieces, np.array(given, dtype=str), by_expert=bool(case.groups))
    if len(recovered.counts) > 1:
        return Grouping(pieces, recovered.sources[np.unique(pieces.codes, return_index=True)[1]], by_expert=True)
    numbers = np.zeros(count, dtype=np.intp)
    if isinstance(system, MeasurementSystem) and 1 < count <= MAX_PIECES:
        between = system.method.log10_lrs(pieces, pieces)
        numbers = cluster(between)
        dissolved = too_scattered(Grouping(pieces, numbers.astype(str), False).groups, system.checks.scatter)
        numbers = pd.factorize(np.where(dissolved[numbers], count + np.arange(count), numbers))[0]
        if numbers.any() and system.checks.flagged(pieces, pieces, between)["outside"].diagonal().all():
            numbers[:] = 0  # no piece is like the background, as in other units, so nothing can be said about groups
    return Grouping(pieces, (numbers + 1).astype(str), by_expert=False)
