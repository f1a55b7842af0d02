"""The evidence that a column of a sample, or all of it, was given on another scale than the background's."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.arrays import LN10, Floats, Ints, Mask
from workbench.data import Measurements
from workbench.data.limits import MAX_MAGNITUDE
from workbench.systems.population import Population
from workbench.systems.readings import DECISIVE, DOUBTFUL, MOST_SOURCES, Readings, regrouped, rows_of
from workbench.systems.tails import evenly


class Conversion(NamedTuple):
    """``words`` complete "if the values were ...". ``weight`` is the prior weight of that slip in one column."""

    words: str
    apply: Callable[[Floats], Floats]
    weight: float


_MILD = 0.2  # the weight of a slip that moves a column no farther than rare sources are known to lie
_ORDINARY = 0.95  # the share of the background's own sources that are not to be doubted
_STEP = 1e-6  # of a value, for the slope of a conversion
_POWERS = {10**power: _MILD if power == 1 else 1.0 for power in range(1, 7)}
CONVERSIONS = (
    *(Conversion(f"divided by {by:,}", partial(np.multiply, 1 / by), weight) for by, weight in _POWERS.items()),
    *(Conversion(f"multiplied by {by:,}", partial(np.multiply, by), weight) for by, weight in _POWERS.items()),
    Conversion("replaced by their base-10 logarithms", np.log10, _MILD),
    Conversion("replaced by their natural logarithms", np.log, _MILD),
    Conversion("turned back from base-10 logarithms", partial(np.power, 10.0), _MILD),
    Conversion("turned back from natural logarithms", np.exp, _MILD),
)


def log10_priors(kinds: Ints, population: Population) -> Floats:
    """The prior weight of each kind of slip. That of a whole sample is 1, and the columns share theirs.

    It is less where features take both signs, since their readings may be as near to zero as any slip makes them.
    """
    p, (low, high) = len(population.features), population.ends
    columns, numbers = np.divmod(kinds, len(CONVERSIONS))
    both_signs = (low < 0) & (high > 0)
    weights = np.where(columns < p, np.log10([each.weight / p for each in CONVERSIONS])[numbers], 0)
    return weights + np.log10(_MILD) * np.r_[both_signs, both_signs.mean()][columns]


class Slip(NamedTuple):
    """A conversion of one feature, or of all."""

    features: list[str]
    conversion: Conversion

    @classmethod
    def numbered(cls, kind: int, population: Population) -> "Slip":
        """The slip behind a reading of this ``kind``."""
        column, number = divmod(int(kind), len(CONVERSIONS))
        return cls(list(population.features[column : column + 1] or population.features), CONVERSIONS[number])

    @property
    def condition(self) -> str:
        which = f"the values of '{self.features[0]}'" if len(self.features) == 1 else "all values"
        return f"if {which} were {self.conversion.words}"


class Scales:
    """The likeliest conversion of each column of some samples, and in one more column that of all together.

    ``evidence`` is the log10 of its prior weight times the density with it undone, over that of the sample as given.
    """

    def __init__(self, population: Population, samples: Measurements) -> None:
        self.population, self.samples = population, samples
        narrowed, p = samples.select(population.features), len(population.features)
        values = narrowed.values
        log_densities = partial(population.log_densities, narrowed, population.expected(narrowed))
        as_given = log_densities(values, np.zeros(values.shape))[0]
        self.evidence = np.full((len(samples.counts), p + 1), -np.inf)
        self.kinds = np.zeros(self.evidence.shape, dtype=np.intp)
        for number, conversion in enumerate(CONVERSIONS):
            with np.errstate(all="ignore"):  # what cannot be converted gives NaN, which is never the likeliest
                new = conversion.apply(values)
                new[np.abs(new) > MAX_MAGNITUDE] = np.nan
                slopes = (conversion.apply(values * (1 + _STEP)) - new) / (values * _STEP)
                alone, together = log_densities(new, np.log(slopes)) - as_given
            kinds = np.arange(p + 1) * len(CONVERSIONS) + number
            # Features stray together, so p of them count as √p witnesses.
            found = np.column_stack([alone, together.sum(axis=1) / np.sqrt(p)]) / LN10 + log10_priors(kinds, population)
            self.kinds = np.where(found > self.evidence, kinds, self.kinds)
            self.evidence = np.fmax(found, self.evidence)

    def readings(self, wanted: Mask) -> Readings | None:
        """The samples with a slip undone, for each wanted cell of ``evidence``."""
        origin = np.nonzero(wanted)[0]
        if not len(origin):
            return None
        table = regrouped(self.samples, *rows_of(self.samples, origin))
        return Readings(self.undone(table, self.kinds[wanted]), origin, self.kinds[wanted], self.evidence[wanted])

    def undone(self, samples: Measurements, kinds: Ints) -> Measurements:
        """Each sample with a slip of its kind undone. A kind of -1 leaves it as it is."""
        values = samples.values.copy()
        for kind in np.unique(kinds[kinds >= 0]):
            slip = Slip.numbered(kind, self.population)
            cells = (kinds == kind)[samples.codes, None] & np.isin(samples.features, slip.features) & (values != 0)
            values[cells] = slip.conversion.apply(values[cells])
        return samples.with_values(values)


class Limits(NamedTuple):
    """The evidence from which a sample's scale is in doubt, and that which stops it."""

    doubtful: float
    decisive: float

    @classmethod
    def of(cls, population: Population, background: Measurements) -> "Limits":
        """They are raised where ordinary values look like converted ones, as those between -3 and 3 do."""
        known = Scales(population, evenly(background, MOST_SOURCES)).evidence.max(axis=1)
        ordinary = float(np.quantile(known, _ORDINARY, method="lower"))
        return cls(max(DOUBTFUL, ordinary), max(DECISIVE, ordinary + 1))
