"""What can be wrong with a case's samples. Each finding is a concern for the verdict.

Every rule is written once, for a table of control by recovered samples. One case is a table of one cell.
"""

from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple, cast

import numpy as np

from workbench.arrays import Floats, Mask
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.models import Model
from workbench.models.base import Pairs
from workbench.notes import Note
from workbench.systems import concerns
from workbench.systems.copies import Copies
from workbench.systems.method import Method
from workbench.systems.mixed import Scatter
from workbench.systems.population import Population, population_of
from workbench.systems.readings import TELLING, Readings, either_way
from workbench.systems.rivals import opposed
from workbench.systems.sentinels import Sentinels
from workbench.systems.tails import any_of_each, ranges
from workbench.systems.units import Limits, Scales, log10_priors

CODES = ("sentinel", "outside", "units", "mixed", "same-rows", "left-out-feature", "models-disagree")

CAUTIONS = ("lone-zero", "repeated-row")  # these stop nothing
_SLIGHT = 0.3  # a change in log10 LR, by a factor of 2
_LEFT_OUT_MARGIN = 2  # times the largest difference that the feature shows within any source


class _Finding(NamedTuple):
    """``cells`` broadcast to the table. ``note`` describes them if the table is one case."""

    code: str
    cells: Mask
    note: Callable[[], Note]


class _Side(NamedTuple):
    """The control or the recovered samples, with a row of ``log10_lrs`` for each."""

    role: str
    samples: Measurements
    others: Measurements
    log10_lrs: Floats

    def turned(self, cells: np.ndarray) -> np.ndarray:
        """To or from a table with the controls as its rows."""
        return cells if self.role == "control" else cells.T


class Checks:
    """The checks of one background, whose limits depend on nothing but its values.

    Parameters
    ----------
    background
        The sources that the method was fitted on.
    method
        The fitted method. Unless it is calibrated, the checks that rest on its LRs are left out.
    used
        The features that the method uses.
    rivals
        Other calibrated models of the same background, by title.

    Examples
    --------
    >>> background = wb.simulate("normal", sources=40)
    >>> control, recovered = background.of_sources(background.source_ids[:1]), background.take([-1])
    >>> checks = Checks(background, None, background.features, {})
    >>> [note.code for note in checks.concerns(control, control, 2.0)], checks.concerns(control, recovered, -2.0)
    (['same-rows'], [])
    """

    def __init__(
        self, background: Measurements, method: Model | None, used: Collection[str], rivals: Mapping[str, Model]
    ) -> None:
        self.background, self.rivals = background, rivals
        self.method = method if isinstance(method, Method) and method.is_calibrated else None
        self.scatter = Scatter(background, self.method.scorer) if self.method else None
        self._left_out = [column for column, feature in enumerate(background.features) if feature not in used]
        rounding = 1e-9 * np.abs(background.values).max(axis=0)
        self._largest_gap = _LEFT_OUT_MARGIN * ranges(background).max(axis=0) + rounding

    @cached_property
    def _population(self) -> Population | None:
        return population_of(self.background)

    @cached_property
    def _limits(self) -> Limits:
        return Limits.of(cast(Population, self._population), self.background)

    @cached_property
    def _sentinels(self) -> Sentinels:
        return Sentinels(self.background, self._population.logarithmic if self._population else [])

    @cached_property
    def _copies(self) -> Copies:
        return Copies(self.background)

    def concerns(self, control: Measurements, recovered: Measurements, log10_lr: float) -> list[Note]:
        """Check one case.

        Parameters
        ----------
        control, recovered
            One source each.
        log10_lr
            What the method gives them.

        Returns
        -------
        list of Note
            The concerns, with the likeliest cause of the others first; then any caution.
        """
        found = [each for each in self._findings(control, recovered, np.array([[log10_lr]])) if each.cells.any()]
        return [each.note() for each in sorted(found, key=lambda each: (CODES + CAUTIONS).index(each.code))]

    def flagged(self, controls: Measurements, recovereds: Measurements, log10_lrs: Floats) -> dict[str, Mask]:
        """Check every pair of samples.

        Parameters
        ----------
        controls, recovereds
            Each source is a sample.
        log10_lrs
            What the method gives them, with a row for each control.

        Returns
        -------
        dict
            For each code, the cells of that table on which ``concerns`` would raise it.
        """
        cells = {code: np.zeros(log10_lrs.shape, dtype=bool) for code in CODES}
        for finding in self._findings(controls, recovereds, log10_lrs):
            if finding.code in cells:
                cells[finding.code] |= finding.cells
        return cells

    def _findings(self, controls: Measurements, recovereds: Measurements, lrs: Floats) -> Iterator[_Finding]:
        x, y = (samples.select(self.background.features) for samples in (controls, recovereds))
        x, y, lrs = yield from self._of_sentinels(x, y, lrs)
        sides = [_Side("control", x, y, lrs), _Side("recovered", y, x, lrs.T)]
        if self._population:
            sides = yield from self._of_scale(self._population, sides)
        if self.scatter:
            yield from self._of_scatter(self.scatter, sides)
        yield from self._of_copies(x, y, lrs)
        for column in self._left_out:
            differ = np.abs(x.means[:, column, None] - y.means[:, column]) > self._largest_gap[column]
            note = partial(concerns.left_out_feature, x, y, column)
            yield _Finding("left-out-feature", differ & (lrs > 0), note)
        unexplained = np.where(np.isnan(sides[1].log10_lrs.T), np.nan, sides[0].log10_lrs)
        against = opposed(self.rivals.values(), x, y, unexplained)
        yield _Finding("models-disagree", against, lambda: concerns.models_disagree(lrs.item(), len(self.rivals)))

    def _lrs(self, controls: Measurements, recovereds: Measurements, pairs: Pairs | None = None) -> Floats:
        """The method's LRs of other readings, or NaN where it has none."""
        try:
            if self.method is not None:
                return self.method.log10_lrs(controls, recovereds, pairs)
        except InputError:
            pass  # such as a model that needs two rows, given a part with one
        return np.full(len(pairs[0]) if pairs else (len(controls.counts), len(recovereds.counts)), np.nan)

    def _lrs_of(self, readings: Readings, side: _Side) -> Floats:
        """A row for each reading, and a column for each sample of the other side."""
        pair = (readings.samples, side.others) if side.role == "control" else (side.others, readings.samples)
        return side.turned(self._lrs(*pair))

    def _of_sentinels(
        self, x: Measurements, y: Measurements, lrs: Floats
    ) -> Generator[_Finding, None, tuple[Measurements, Measurements, Floats]]:
        """Returns the samples and their LRs as if the codes were ordinary values, so that each is reported once."""
        sides = _Side("control", x, y, lrs), _Side("recovered", y, x, lrs.T)
        codes = [self._sentinels.cells(side.samples) for side in sides]
        if not any(cells.any() for cells in codes):
            return x, y, lrs
        x, y = (self._sentinels.filled(side.samples, cells) for side, cells in zip(sides, codes, strict=True))
        without, touched = self._lrs(x, y), np.zeros(lrs.shape, dtype=bool)
        unchanged = (np.abs(without - lrs) < _SLIGHT) & (without * lrs > 0)
        for side, cells in zip(sides, codes, strict=True):
            coded, certain = (
                side.turned(any_of_each(side.samples, np.any(some, axis=1, keepdims=True)))
                for some in (cells, self._sentinels.certain(side.samples, cells))
            )
            about = side.role, side.samples, cells
            yield _Finding("sentinel", certain | (coded & ~unchanged), partial(concerns.sentinel, *about))
            yield _Finding("lone-zero", coded & ~certain & unchanged, partial(concerns.lone_zero, *about))
            touched |= coded
        return x, y, np.where(touched, np.where(unchanged, without, np.nan), lrs)

    def _of_scale(self, population: Population, sides: list[_Side]) -> Generator[_Finding, None, list[_Side]]:
        """Returns the sides with evident slips undone, since a wrong scale distorts a sample's scatter too."""
        doubted, repaired, limits = [], [], self._limits
        for side in sides:
            scales = Scales(population, side.samples)
            likeliest = scales.kinds[np.arange(len(scales.kinds)), scales.evidence.argmax(axis=1)]
            kinds = np.where(scales.evidence.max(axis=1) > limits.decisive, likeliest, -1)
            far, undone = population.outside(side.samples), scales.undone(side.samples, kinds)
            outside = far.any(axis=1) | (kinds >= 0)
            if far.any():  # a conversion that leaves a sample outside explains nothing
                kinds[far.any(axis=1) & population.outside(undone).any(axis=1)] = -1
            unexplained = np.where(kinds[:, None] < 0, side.log10_lrs, np.nan)
            repaired.append(side._replace(samples=undone, log10_lrs=unexplained))
            note = partial(concerns.outside, side.role, side.samples, population, far, kinds)
            yield _Finding("outside", side.turned(outside[:, None]), note)
            if readings := scales.readings((scales.evidence > limits.doubtful) & ~outside[:, None]):
                doubted.append(readings)
                evidence = readings.in_pairs(self._lrs_of(readings, side), side.log10_lrs)
                note = partial(concerns.units, side.role, population, readings.kind, evidence)
                cells = readings.strongest(evidence, len(kinds)) > limits.decisive
                yield _Finding("units", side.turned(cells), note)
        if len(doubted) == 2:
            yield from self._of_shared_scale(population, doubted[0], doubted[1], sides[0].log10_lrs)
        return repaired

    def _of_shared_scale(self, population: Population, x: Readings, y: Readings, lrs: Floats) -> Iterator[_Finding]:
        """Both samples may be on one wrong scale. They are two witnesses of that, or one if they share a source."""
        i, j = np.nonzero(x.kind[:, None] == y.kind)
        if not len(i):
            return
        prior = log10_priors(x.kind[i], population)
        place, each = (x.origin[i], y.origin[j]), (x.evidence[i] + y.evidence[j]) / 2 - prior
        undone = self._lrs(x.samples, y.samples, (i, j))
        # A slip that makes different sources look alike is not excused by that likeness.
        as_given = np.where(undone < 0, 0, either_way(lrs[place]))
        evidence, cells = prior + 2 * each + either_way(undone - each) - as_given, np.zeros(lrs.shape, dtype=bool)
        np.logical_or.at(cells, place, evidence > self._limits.decisive)
        yield _Finding("units", cells, partial(concerns.units, "both", population, x.kind[i], evidence))

    def _of_scatter(self, scatter: Scatter, sides: list[_Side]) -> Iterator[_Finding]:
        splits = [scatter.split(side.samples) for side in sides]
        gross = [scatter.mixed(side.samples, split) for side, split in zip(sides, splits, strict=True)]
        for side, split, mixed, other_mixed in zip(sides, splits, gross, gross[::-1], strict=True):
            note = partial(concerns.mixed, side.role, side.samples, scatter, split)
            yield _Finding("mixed", side.turned(mixed[:, None]), partial(note, gross=True))
            if parts := scatter.parts(side.samples, split):
                evidence = parts.strongest(parts.in_pairs(self._lrs_of(parts, side), side.log10_lrs), len(mixed))
                cells = scatter.exceeds(evidence) & ~other_mixed
                yield _Finding("mixed", side.turned(cells), partial(note, gross=False))

    def _of_copies(self, x: Measurements, y: Measurements, lrs: Floats) -> Iterator[_Finding]:
        """Laboratories' own files repeat the odd row. That is let pass if the other rows give much the same LR."""
        stopped, passed = np.zeros((2, *lrs.shape), dtype=bool)
        found = self._copies.shared(x, y)
        for i, j, size, rows in found:
            if 2 * max(size, len(rows)) <= min(x.counts[i], y.counts[j]) and lrs[i, j] > 0:
                rest = y.take(np.setdiff1d(np.flatnonzero(y.codes == j), rows))
                passed[i, j] = self._lrs(x.take(x.codes == i), rest).item() > max(lrs[i, j] - TELLING, 0)
            stopped[i, j] = not passed[i, j]
        yield _Finding("same-rows", stopped, lambda: concerns.same_rows(x, y, found[0].size))
        yield _Finding("repeated-row", passed, lambda: concerns.repeated_row(y, found[0].rows))
