"""The pictures and the what-ifs of a case of measurements."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from workbench.casework import MeasurementEvaluation, Variation, illustrations
from workbench.casework.phrases import say
from workbench.casework.variations import if_common, if_one_piece, if_ungrouped
from workbench.charts import court
from workbench.reporting.comparisons import comparisons_table, who_grouped
from workbench.reporting.finding import Answer, Exhibit, Grid, WhatIf, likeness_exhibit
from workbench.reporting.sentences import joined

_MOST_DOTS = 700
_WAYS = (0.25, 0.5, 0.75, 1.0)


def _which_pair(evaluation: MeasurementEvaluation) -> str:
    several = evaluation.several
    return say("groups.strongest", control=several.strongest[0], group=several.strongest[1]) if several else ""


def likeness(evaluation: MeasurementEvaluation) -> Exhibit:
    case = evaluation.pair
    same, different, own = illustrations.likeness(case.background, case.control, case.recovered)
    shown = likeness_exhibit(same_source=same, different_source=different, case=own, wording=case.wording)
    return shown._replace(sentence=joined(_which_pair(evaluation), shown.sentence))


def rarity(evaluation: MeasurementEvaluation) -> Exhibit:
    case, words = evaluation.pair, evaluation.words
    background, count = case.background, len(case.background.counts)
    telling = illustrations.most_telling(background, case.control, case.recovered)[:2]
    means, x, y = (table.select(telling).means for table in (background, case.control, case.recovered))
    if len(telling) == 1:
        plot = court.among(means[:, 0], y.item(), name=say("rarity.collection"), title=telling[0])
        how = [say("rarity.bars")]
    else:
        dots = means[:: 1 + (count - 1) // _MOST_DOTS]
        name = say("rarity.dots", source=words.source)
        plot = court.among_two(dots, x[0], y[0], name=name, titles=(telling[0], telling[1]))
        how = [say("rarity.crowded")]
        if len(dots) < count:
            how.append(say("rarity.some_dots", shown=len(dots), count=count, sources=words.sources))
    if len(background.features) > 2:
        how.append(say("rarity.two_of", count=len(background.features)))
    commoner, sources = illustrations.crowding(background, case.recovered)
    share = commoner / sources
    kind = "rare" if share > 0.95 else "unusual" if share > 0.7 else "ordinary" if share > 0.35 else "common"
    recovered = say("groups.that") if evaluation.several else words.recovered
    stands_for = say("rarity.stands_for", population=words.population)
    return Exhibit(
        plot,
        joined(_which_pair(evaluation), say(f"rarity.{kind}", recovered=recovered, count=count, sources=words.sources)),
        joined(stands_for, *how, say("rarity.meaning")),
    )


def grouping(evaluation: MeasurementEvaluation) -> Exhibit:
    """Which recovered pieces are alike, by group, and who grouped them."""
    pieces = evaluation.grouping.pieces
    plot = court.groups(
        evaluation.system.method.log10_lrs(pieces, pieces),
        pieces.source_ids.tolist(),
        [say("groups.name", name=name) for name in evaluation.grouping.labels],
    )
    caption = say("groups.picture", source=evaluation.words.source)
    return Exhibit(replace(plot, caption=caption), who_grouped(evaluation), caption)


def grid(evaluation: MeasurementEvaluation) -> Grid | None:
    several = evaluation.several
    return Grid(grouping(evaluation), *comparisons_table(evaluation), *several.log10_lrs.shape) if several else None


def _answers(labels: Iterable[str], variations: Iterable[Variation]) -> tuple[Answer, ...]:
    pairs = zip(labels, variations, strict=False)
    return tuple(Answer(label, one.log10_lr, one.bounds) for label, one in pairs if one.log10_lr is not None)


def what_ifs(evaluation: MeasurementEvaluation) -> Iterator[WhatIf]:
    """The questions, of which those without answers do not apply."""
    case, material = evaluation.case, evaluation.words.material
    ways = (say(f"what_if.common_{100 * way:.0f}", material=material) for way in _WAYS)
    common = _answers(ways, if_common(evaluation, _WAYS))
    yield WhatIf(say("what_if.common", material=material), common, say("what_if.common_how"))
    # Rows that nothing calls pieces may be replicates of one.
    named = case.wording.piece or case.recovered.items is not None
    piece, pieces = evaluation.words.piece if named else say("usual.measurement"), if_one_piece(evaluation)
    alone = _answers((say("what_if.only", piece=piece, name=one.change) for one in pieces), pieces)
    yield WhatIf(say("what_if.one", piece=piece), alone, say("what_if.one_how", piece=piece))
    ungrouped = _answers([say("what_if.each_alone")], if_ungrouped(evaluation))
    yield WhatIf(say("what_if.ungrouped"), ungrouped, say("what_if.ungrouped_how"))
