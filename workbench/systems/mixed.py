"""Whether a sample's rows come from several sources, by the method's own LR for one row against the others."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints, Mask
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.systems.readings import DOUBTFUL, MOST_SOURCES, Readings, regrouped, rows_of
from workbench.systems.scorer import Scorer
from workbench.systems.tails import any_of_each, evenly, ranges, tail_limit, within_spread

_LEAST_LIMIT = np.log10(200)  # more than for a wrong scale, since one source's rows often stray
_FALSE_ALARMS = 0.002  # the share of samples like the background's sources that the limit aims to stop
_MOST_OTHERS = 5  # rows that each row is first set against


class Split(NamedTuple):
    """Each sample in two parts: its most unlike row with those that resemble it, and the rest."""

    evidence: Floats  # that this row has another source than the rest; -inf for a sample of one row
    apart: Mask  # for each row, whether it is in the first part


class Scatter:
    """The check for one background, with a ``scorer`` that was calibrated on it."""

    def __init__(self, background: Measurements, scorer: Scorer) -> None:
        self._background, self._scorer = background, scorer

    @cached_property
    def limit(self) -> float:
        """The evidence that stops a sample. It is raised where the background's own sources have stray rows."""
        known = self.split(evenly(self._background, MOST_SOURCES)).evidence
        return max(_LEAST_LIMIT, float(tail_limit(known[np.isfinite(known)], _FALSE_ALARMS)))

    def _lrs(self, samples: Measurements, rows: Ints, others: Ints, numbers: Ints) -> Floats:
        """Each of ``rows`` against those of the ``others`` that have its place as their number."""
        each = np.arange(len(rows))
        pair = regrouped(samples, others, numbers), regrouped(samples, rows, each)
        try:
            return np.nan_to_num(self._scorer.log10_lrs(*pair, (each, each)))
        except InputError:  # from a model that needs several rows
            return np.zeros(len(rows))

    def split(self, samples: Measurements) -> Split:
        """Each sample in two parts."""
        evidence, apart = np.full(len(samples.counts), -np.inf), np.zeros(len(samples), dtype=bool)
        if len(several := np.flatnonzero(samples.counts > 1)):
            rows, codes = rows_of(samples, several)
            scrambled = np.sin(1e4 * samples.values[rows]).sum(axis=1).round(9)  # by value, so that order cannot count
            rows = rows[np.lexsort([scrambled, codes])]
            evidence[several], apart[rows] = self._split(regrouped(samples, rows, codes))
        return Split(evidence, apart)

    def _split(self, samples: Measurements) -> Split:
        """For samples of several rows, one after another."""
        codes, counts, starts, each = samples.codes, samples.counts, samples.starts, np.arange(len(samples))
        row, step = np.nonzero(np.arange(1, _MOST_OTHERS + 1) < counts[codes, None])
        others = starts[codes[row]] + (row - starts[codes[row]] + step + 1) % counts[codes[row]]
        against_others = self._lrs(samples, each, others, row)
        oddest = np.lexsort([against_others.round(9), codes])[starts]
        apart, lrs = np.isin(each, oddest), against_others[oddest]
        if (counts > 3).any():  # the oddest row may have company, which would hide it: the rows that match it
            matching = apart | (self._lrs(samples, each, oddest[codes], each) > 0)
            apart |= matching & ((counts > 3) & any_of_each(samples, ~matching))[codes]
            lrs = self._lrs(samples, oddest, each[~apart], codes[~apart])
        return Split(-lrs - np.log10(counts), apart)

    def exceeds(self, evidence: Floats) -> Mask:
        """Where evidence is beyond the limit, which most cases never need."""
        return evidence > (self.limit if (evidence > _LEAST_LIMIT).any() else _LEAST_LIMIT)

    def mixed(self, samples: Measurements, split: Split) -> Mask:
        """Which samples are too scattered for one source."""
        return self.exceeds(split.evidence)

    def parts(self, samples: Measurements, split: Split) -> Readings | None:
        """Both parts of each sample that is in doubt."""
        doubted = np.flatnonzero((split.evidence > DOUBTFUL) & ~self.exceeds(split.evidence))
        if not len(doubted):
            return None
        rows, numbers = rows_of(samples, doubted)
        origin, kind = np.repeat(doubted, 2), np.tile([0, 1], len(doubted))
        return Readings(regrouped(samples, rows, 2 * numbers + split.apart[rows]), origin, kind, split.evidence[origin])

    def most_different(self, sample: Measurements) -> str:
        """The feature in which one sample's rows differ most, for its spread within a source."""
        spread = within_spread(self._background)
        return sample.features[int(np.argmax(ranges(sample)[0] / np.where(spread > 0, spread, np.inf)))]
