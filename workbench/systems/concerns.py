"""The words of each concern about a case's samples: its cause and its remedy, and never an LR."""

import numpy as np

from workbench.arrays import Floats, Ints, Mask
from workbench.data import Measurements
from workbench.errors import listing
from workbench.notes import Note
from workbench.systems.mixed import Scatter, Split
from workbench.systems.population import Population
from workbench.systems.units import Slip

_MOST_ROWS = 6  # named in a message


def _rows(chosen: Mask | np.bool) -> str:
    numbers = [str(row + 1) for row in np.flatnonzero(chosen)]
    if len(numbers) == 1:
        return f"measurement {numbers[0]}"
    if len(numbers) > _MOST_ROWS:
        numbers[_MOST_ROWS - 1 :] = [f"{len(numbers) - _MOST_ROWS + 1:,} more"]
    return f"measurements {', '.join(numbers[:-1])} and {numbers[-1]}"


def sentinel(role: str, sample: Measurements, cells: Mask) -> Note:
    features = np.compress(cells.any(axis=0), sample.features).tolist()
    codes = " and ".join(f"{code + 0:.12g}" for code in np.unique(sample.values[cells]))
    where = f" ({_rows(cells.any(axis=1))})" if len(sample) > 1 else ""
    text = (
        f"The {role} sample has {codes} in {listing(features, 4)}{where}, which looks like a code for a missing"
        " reading. Enter the reading, or remove that measurement or that feature."
    )
    return Note("sentinel", text, "concern", role=role, features=features)


def lone_zero(role: str, sample: Measurements, cells: Mask) -> Note:
    features = np.compress(cells.any(axis=0), sample.features).tolist()
    text = (
        f"The {role} sample has a 0 in {listing(features, 4)} ({_rows(cells.any(axis=1))}), which may stand for a"
        " missing reading. Its other readings lead to much the same result."
    )
    return Note("lone-zero", text, "caution", role=role, features=features)


def outside(role: str, sample: Measurements, population: Population, far: Mask, kinds: Ints) -> Note:
    slip = Slip.numbered(kinds.item(), population) if kinds.item() >= 0 else None
    features = slip.features if slip else np.compress(far[0], population.features).tolist()
    values, (low, high) = sample.select(population.features).values, population.ends
    excess = np.maximum(low - values, values - high) / (high - low)
    row, column = np.unravel_index(np.where(np.isin(population.features, features), excess, -1).argmax(), values.shape)
    where = f"{listing(features, 4)}, given its other features and the spread of its readings"
    if excess[row, column] > 0:
        which = f"'{population.features[column]}' is" if len(features) > 1 else "it is"
        where = (
            f"{listing(features, 4)}: {which} {values[row, column]:.6g}, and the background runs from"
            f" {low[column]:.6g} to {high[column]:.6g}"
        )
    text = f"The {role} sample lies outside the background data, in {where}."
    if slip:
        text += f" It would fit, for example, {slip.condition}."
    remedy = "Check its units and scale, and that the background is the relevant population."
    return Note("outside", f"{text} {remedy}", "concern", role=role, features=features)


def units(role: str, population: Population, kinds: Ints, evidence: Floats) -> Note:
    slip = Slip.numbered(kinds[np.nanargmax(evidence)], population)
    whose = "Both samples have" if role == "both" else f"The {role} sample has"
    text = (
        f"{whose} values of an unusual size for this background. The two samples would be far more probable"
        f" {slip.condition}. Check the units and scale against the background's."
    )
    return Note("units", text, "concern", role=role, features=slip.features)


def mixed(role: str, sample: Measurements, scatter: Scatter, split: Split, *, gross: bool) -> Note:
    apart = split.apart if 2 * split.apart.sum() <= len(sample) else ~split.apart
    feature = scatter.most_different(sample)
    if len(sample) == 2:
        how = "its two measurements differ"
    else:
        how = f"{_rows(apart)} {'differs' if apart.sum() == 1 else 'differ'} from the rest"
    if gross:
        cause = f"does not look like one source: {how} by more than replicates do, most of all in '{feature}'"
    else:
        cause = f"may not be one source: {how}, most of all in '{feature}', and one part alone fits the other sample"
    text = f"The {role} sample {cause}. Check for a wrong value, or compare each group of pieces separately."
    return Note("mixed", text, "concern", role=role, rows=(np.flatnonzero(apart) + 1).tolist(), features=[feature])


def same_rows(control: Measurements, recovered: Measurements, count: int) -> Note:
    what = "all their measurements" if count == len(control) == len(recovered) else f"{count:,} of their measurements"
    text = (
        f"The two samples share {what}, exactly or but for rounding, which separate measurements of one source would"
        " hardly ever do. Check that one sample was not given twice, in whole or in part."
    )
    return Note("same-rows", text, "concern", rows=count)


def repeated_row(recovered: Measurements, rows: Ints) -> Note:
    text = (
        f"The control sample also holds {_rows(np.isin(np.arange(len(recovered)), rows))} of the recovered sample. The"
        " other measurements lead to the same conclusion, but check which sample it belongs to."
    )
    return Note("repeated-row", text, "caution", rows=(rows + 1).tolist())


def left_out_feature(control: Measurements, recovered: Measurements, column: int) -> Note:
    feature = control.features[column]
    text = (
        f"The samples differ in '{feature}' ({control.means[0, column]:.6g} and {recovered.means[0, column]:.6g}) by"
        " more than any source of the background does, but the method leaves that feature out and supports the same"
        " source. Check the values, or use a background with separate readings of that feature within each source."
    )
    return Note("left-out-feature", text, "concern", features=[feature])


def models_disagree(log10_lr: float, rivals: int) -> Note:
    ours, theirs = ("the same source", "different sources")[:: 1 if log10_lr > 0 else -1]
    text = (
        f"The method supports {ours}, but all {rivals} other calibrated models support {theirs}, so the conclusion"
        " rests on the choice of model. Look for a feature or a row that stands apart, and measure again if you can."
    )
    return Note("models-disagree", text, "concern")
