"""What the Case page shows. Each card is a function of the ``Worked`` case, and gives None where it does not apply."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

import numpy as np

from workbench import data
from workbench.casework import MeasurementEvaluation, ScoreEvaluation
from workbench.casework.phrases import say
from workbench.charts import Plot
from workbench.charts.case import samples_close_up, samples_in_population
from workbench.errors import listing
from workbench.formatting import decimal, nearest, percent
from workbench.notes import with_severity
from workbench.reporting import Finding, expert, sentences
from workbench.ui import markup
from workbench.ui.board import Card
from workbench.ui.case.work import Evaluation, Worked
from workbench.ui.page import Drawing


def _of_measurements(draw: Callable[[MeasurementEvaluation, Worked], Drawing]) -> Callable[[Worked], Drawing]:
    @wraps(draw)
    def card(worked: Worked) -> Drawing:
        return draw(worked.evaluation, worked) if isinstance(worked.evaluation, MeasurementEvaluation) else None

    return card


def _rows_high(evaluation: MeasurementEvaluation) -> int:
    return min(max(200, 70 + 26 * len(evaluation.case.background.features)), 380)


def headline(worked: Worked) -> str:
    """The LR and its sentence; or, if the verdict stops it, only the causes and their remedies."""
    evaluation, finding = worked.evaluation, worked.finding
    if finding is None:
        result, warnings = _for_study(evaluation), sentences.against_record(evaluation)
    else:
        result, warnings = (_result if finding.reportable else _refusal)(evaluation, finding), finding.warnings
    about = [say("report.simulated")] if evaluation.simulated else []
    if isinstance(evaluation, MeasurementEvaluation):
        features = evaluation.system.used_features
        about.append(f"Features used: {listing(features, 60)}.")
    about += [_origin(evaluation), _draft(worked)]
    lines = (markup.paragraph(f"⚠ {warning}", "warning") for warning in warnings)
    return markup.join(result, *lines, markup.paragraph(sentences.joined(*about), "caption"))


def _origin(evaluation: Evaluation) -> str:
    """That a saved case still gives its figure (a warning says if not), or which saved system is used."""
    if (record := evaluation.record) is None:
        return f"Saved system {evaluation.system.fingerprint}." if evaluation.case.system else ""
    agrees = record.result and evaluation.reportable and not evaluation.differs_from_record
    return f"Today's figure is the one that version {record.entry['software_version']} saved." if agrees else ""


def _result(evaluation: Evaluation, finding: Finding) -> str:
    lr, bounds = finding.log10_lr, finding.bounds
    if evaluation.result is evaluation.today:
        spread = sentences.spread(evaluation.result)
        detail = f"with other data: {spread}" if spread else ""
        tiles = [markup.tile("Likelihood ratio", sentences.brief(lr, bounds), detail, log10_lr=lr)]
    else:
        today = evaluation.today
        tiles = [
            markup.tile("Figure of record", sentences.brief(lr, bounds), "as it was reported", log10_lr=lr),
            markup.tile("Today", sentences.brief(today.log10_lr, evaluation.system.bounds), "from the same data"),
        ]
    words = sentences.direction(lr), sentences.limit(lr, bounds), sentences.on_scale(lr, finding.scale)
    return markup.join(
        markup.strip(*tiles, markup.paragraph(finding.conclusion, "lead")), markup.paragraph(sentences.joined(*words))
    )


def _refusal(evaluation: Evaluation, finding: Finding) -> str:
    verdict = evaluation.verdict
    advice = (
        "If you have checked, and all is as it should be, say so in the box for that concern. Page 1 of the report"
        " prints your reason."
    )
    return markup.join(
        markup.paragraph("There is no reportable LR.", "lead"),
        *(markup.paragraph(f"⚠ “{note.code}”: {note}", "warning") for note in verdict.reasons),
        markup.paragraph(advice if verdict.acceptable else ""),
    )


def _for_study(evaluation: Evaluation) -> str:
    lr = evaluation.result.log10_lr
    tile = markup.tile("For study only", nearest(lr), "not calibrated", log10_lr=lr)
    words = (
        "A textbook model's LR may not be reported. It gets no sentence, report or Courtroom until it is calibrated."
    )
    concerns = with_severity(evaluation.notes, "concern")
    return markup.join(
        markup.strip(tile, markup.paragraph(words, "lead")),
        *(markup.paragraph(f"⚠ {note}", "warning") for note in concerns if note.code != "uncalibrated"),
    )


def _draft(worked: Worked) -> str:
    case = worked.evaluation.case
    needed = {"its author": case.particulars.author, "the relevant population": case.wording.population}
    lacking = " and ".join(name for name, given in needed.items() if not given)
    return f"The report is a draft until you name {lacking}." if lacking and worked.finding else ""


def groups(worked: Worked) -> Plot | None:
    """Which recovered pieces are alike, and who grouped them."""
    if not (grid := worked.finding and worked.finding.grid):
        return None
    return replace(grid.grouping.plot, caption=sentences.joined(grid.grouping.sentence, grid.grouping.caption))


def comparisons(worked: Worked) -> str | None:
    """Every control against every group."""
    if not (worked.finding and worked.finding.reportable and (grid := worked.finding.grid)):
        return None
    table = markup.table(grid.table.header, grid.table.rows)
    return markup.join(markup.heading(say("groups.heading")), table, markup.paragraph(grid.reading, "caption"))


def disclosures(worked: Worked) -> str | None:
    """What page 1 of the report says with the result."""
    if not (points := worked.finding and worked.finding.disclosures):
        return None
    return markup.join(markup.heading(say("report.cautions")), markup.bullets(points))


def _of_pair(evaluation: MeasurementEvaluation, plot: Plot) -> Plot:
    if evaluation.several is None:
        return plot
    which = "This is control {} against group {}.".format(*evaluation.several.strongest)
    return replace(plot, caption=sentences.joined(which, plot.caption))


@_of_measurements
def population(evaluation: MeasurementEvaluation, worked: Worked) -> Card:
    """The samples among the background's sources."""
    plot = _of_pair(evaluation, samples_in_population(evaluation.pair))
    return Card("population", plot, 6, height=_rows_high(evaluation))


@_of_measurements
def close_up(evaluation: MeasurementEvaluation, worked: Worked) -> Card:
    """Each measurement against the control's mean."""
    return Card("close-up", _of_pair(evaluation, samples_close_up(evaluation.pair)), 6, height=_rows_high(evaluation))


@_of_measurements
def terms(evaluation: MeasurementEvaluation, worked: Worked) -> Plot | None:
    """The LR as the product of its terms."""
    today = evaluation.today
    if not ((evaluation.reportable or evaluation.for_study) and np.isfinite(today.similarity + today.rarity)):
        return None
    plot = expert.terms(evaluation)
    return plot if evaluation.result is today else replace(plot, title="Today's LR, term by term")


@_of_measurements
def features(evaluation: MeasurementEvaluation, worked: Worked) -> Card | None:
    """The LR of each feature alone."""
    if len(worked.by_feature) < 2:
        return None
    return Card("features", _of_pair(evaluation, expert.features(worked.by_feature)), 6, height=_rows_high(evaluation))


def likeness(worked: Worked) -> Plot | None:
    """Where a score falls among the known ones."""
    if not (isinstance(worked.evaluation, ScoreEvaluation) and worked.finding and (shown := worked.finding.likeness)):
        return None
    return replace(shown.plot, caption=shown.sentence)


def known_cases(worked: Worked) -> Plot | None:
    """The LRs of the tests, and the case's among them."""
    return expert.among_known(worked.evaluation) if worked.evaluation.performance else None


def method(worked: Worked) -> str:
    """The system, and how it did on sources that it had not seen."""
    evaluation = worked.evaluation
    system, parts = evaluation.system, [markup.heading("The method")]
    if (tests := evaluation.performance) is not None:
        rates = f"{percent(tests.misleading_same)} and {percent(tests.misleading_different)}"
        counts = f"of {len(tests.same_source):,} same-source and {len(tests.different_source):,} other tests"
        cllr = markup.tile("Cllr, held out", decimal(tests.cllr), "always saying 1 scores 1", cllr=tests.cllr)
        parts.append(markup.strip(cllr, markup.tile("Misleading LRs", rates, counts)))
    if not evaluation.for_study:
        origin = "A saved system, used as it is" if evaluation.case.system else "Fitted for this case"
        parts.append(markup.paragraph(f"{origin}. Its fingerprint is {system.fingerprint}."))
    said_elsewhere: set[str] = {
        *with_severity(evaluation.notes, "concern"),
        *with_severity(evaluation.notes, "caution"),
    }
    if isinstance(evaluation, MeasurementEvaluation):
        said_elsewhere |= set(evaluation.case.notes)
    parts.append(markup.bullets(note for note in evaluation.notes if note not in said_elsewhere))
    return markup.join(*parts, markup.paragraph(system.explanation, "caption"))


def files(worked: Worked) -> str:
    """How each table was read; or the score, and what is known about it."""
    evaluation = worked.evaluation
    if isinstance(evaluation, ScoreEvaluation):
        known, case = evaluation.system.known, evaluation.case
        rows = [
            (f"Score '{name}'", f"{score:.10g}") for name, score in zip(known.names, np.ravel(case.score), strict=True)
        ]
        rows += [*case.facts, *data.describe(known).lines.items()]
        return markup.join(
            markup.heading("The score, and the known scores"), markup.table(("", known.name), rows, (0, 1))
        )
    tables = {role.replace("_", " "): data.describe(table) for role, table in evaluation.case.tables.items()}
    headings = dict.fromkeys(heading for told in tables.values() for heading in told.lines)
    header = ["Table", *(f"{role.capitalize()}: {told.name}" for role, told in tables.items())]
    lines = [[heading, *(told.lines.get(heading, "") for told in tables.values())] for heading in headings]
    notes = dict.fromkeys(note for told in tables.values() for note in told.notes)
    table = markup.table(header, lines, range(len(header)))
    return markup.join(markup.heading("How the data were read"), table, markup.bullets(notes))


@_of_measurements
def sensitivity(evaluation: MeasurementEvaluation, worked: Worked) -> str | None:
    """The LR under other reasonable choices."""
    if not worked.variations:
        return None
    table = expert.sensitivity_table(evaluation, worked.variations)
    return markup.join(
        markup.heading("Sensitivity: would another reasonable choice change the result?"),
        markup.paragraph(expert.sensitivity_range(evaluation, worked.variations)),
        markup.table(table.header, table.rows, (0, 1, 2)),
        markup.paragraph(expert.SENSITIVITY_METHOD, "caption"),
    )
