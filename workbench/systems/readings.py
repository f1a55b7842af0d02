"""Other readings of doubtful samples, such as without one row, and how they add to the evidence of a slip."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.data import Measurements

DECISIVE = np.log10(50)  # the evidence that stops a case: the log10 of a Bayes factor for a slip against none
DOUBTFUL = -1.0  # from this evidence, the other sample is asked too
MOST_SOURCES = 300  # of the background, to learn a limit from
TELLING = 1.0  # the log10 LR from which a reading is taken to be a match


def regrouped(table: Measurements, rows: Ints, numbers: Ints) -> Measurements:
    """A table of those ``rows``, which may repeat, in samples that are ``numbers`` 0, 1, 2, ..."""
    order = np.argsort(numbers, kind="stable")
    items = None if table.items is None else table.items[rows[order]]
    return replace(table, values=table.values[rows[order]], sources=numbers[order], items=items)


def rows_of(samples: Measurements, positions: Ints) -> tuple[Ints, Ints]:
    """The rows of the samples at these positions, which may repeat, and each row's place in ``positions``."""
    counts = samples.counts[positions]
    numbers = np.repeat(np.arange(len(positions)), counts)
    within = np.arange(len(numbers)) - (np.cumsum(counts) - counts)[numbers]
    return samples.by_source[samples.starts[positions][numbers] + within], numbers


def either_way(log10_lrs: Floats) -> Floats:
    """log10(1 + LR). With even odds on one source, a pair's density is this times each sample's own, halved."""
    return np.log10(1 + 10.0**log10_lrs)


@dataclass(frozen=True)
class Readings:
    """Source i of ``samples`` is the sample at position ``origin[i]``, with the slip ``kind[i]`` undone.

    ``evidence[i]`` is for that slip, from that sample alone.
    """

    samples: Measurements
    origin: Ints
    kind: Ints
    evidence: Floats

    def in_pairs(self, log10_lrs: Floats, given: Floats) -> Floats:
        """The evidence for each reading, once the other sample counts too.

        ``log10_lrs`` has a row for each reading and ``given`` one for each sample, with a column for each other sample.
        A slip that would hide a match does more harm, so up to ten times less evidence will do for it.
        """
        given = given[self.origin]
        harm = np.where(log10_lrs >= TELLING, np.clip(-given, 0, 1), 0)
        return self.evidence[:, None] + either_way(log10_lrs) - either_way(given) + harm

    def strongest(self, evidence: Floats, count: int) -> Floats:
        """From a row of evidence for each reading, the highest for each of ``count`` samples; NaN if it has none."""
        best = np.full((count, evidence.shape[1]), np.nan)
        np.fmax.at(best, self.origin, evidence)
        return best
