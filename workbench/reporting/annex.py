"""The technical annex of a case's report."""

from collections.abc import Iterable, Iterator

import numpy as np

from workbench import __version__, charts
from workbench.casework import Evaluation, InputFile, MeasurementEvaluation
from workbench.charts.case import samples_close_up, samples_in_population
from workbench.formatting import decimal, percent
from workbench.reporting import expert
from workbench.reporting.document import Block, Bullets, Charts, Code, Facts, Table, Text, section
from workbench.reporting.sentences import spread
from workbench.systems.documents import checksum
from workbench.validation.resampling import cllr_spread

_FEATURES_A_TABLE, _MOST_CELLS = 7, 4000


def annex(evaluation: Evaluation, command: str) -> list[Block]:
    """``command`` reproduces the report."""
    notes = Bullets(list(dict.fromkeys([*evaluation.verdict.reasons, *evaluation.notes])))
    inputs = [file._replace(role=f"{file.role} file") for file in evaluation.case.files]
    details, measurements = [], []
    if isinstance(evaluation, MeasurementEvaluation):
        details, measurements = _details(evaluation), _measurements(evaluation)
        used = evaluation.case.tables | {"background": evaluation.system.background}
        inputs += [InputFile(f"{role} table", table.name, checksum(table)) for role, table in used.items()]
    return [
        Facts([*_figures(evaluation), *evaluation.facts, *_method(evaluation)]),
        *section("Notes", notes, level=2),
        *details,
        *_validation(evaluation),
        *measurements,
        *checksums(inputs),
        *reproduction(command),
    ]


def checksums(inputs: Iterable[InputFile]) -> list[Block]:
    rows = [(one.role.replace("_", " ").capitalize(), f"{one.name}\n{one.sha256}") for one in inputs]
    how = "A file's checksum is that of its bytes. A table's is that of the ids and numbers used, as in a saved case."
    return section("Inputs, with their SHA-256 checksums", Facts(rows), Text(how if rows else "", "small"), level=2)


def reproduction(command: str) -> list[Block]:
    how = (
        f"Run this with lr-workbench {__version__}, in a folder that holds the files that it names. It gives the same"
        " figures, and replaces no file."
    )
    return section("To reproduce this report", Text(how), Code(command), level=2) if command else []


def _figures(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    result = evaluation.today
    if not evaluation.reportable:
        return
    of_record = evaluation.result is not result
    yield "log10 LR of record" if of_record else "log10 LR, unrounded", evaluation.in_terms
    if of_record:
        yield "log10 LR today", f"{result.log10_lr:.3f}"
    if limits := spread(result):
        yield "Range of the LR", f"{limits}, from the central 95% when the sources are resampled"


def _method(evaluation: Evaluation) -> list[tuple[str, str]]:
    scale, system = evaluation.case.scale, evaluation.system
    kind = (
        "Known source: the control's, or another" if evaluation.known_source else "Common source: one unknown, or two"
    )
    return [
        ("Propositions", kind),
        ("Method", system.explanation),
        ("System fingerprint", system.fingerprint),
        ("Verbal scale", f"{scale.name}. {scale.source}."),
    ]


def _details(evaluation: MeasurementEvaluation) -> list[Block]:
    heading, plots = "The samples", [samples_in_population(evaluation.pair), samples_close_up(evaluation.pair)]
    if evaluation.several:
        heading = "The strongest comparison: control {} against group {}".format(*evaluation.several.strongest)
    if not evaluation.reportable:
        return section(heading, Charts(plots), level=2)
    plots += filter(None, [expert.terms(evaluation), expert.features(evaluation)])
    summary, table = expert.sensitivity(evaluation)
    return [
        *section(heading, Charts(plots), level=2),
        *section("Sensitivity", Text(summary), table, Text(expert.SENSITIVITY_METHOD, "small"), level=2),
    ]


def _measurements(evaluation: MeasurementEvaluation) -> list[Block]:
    control, grouping, several = evaluation.case.control, evaluation.grouping, evaluation.several
    values = np.vstack([control.values, grouping.pieces.values])
    if values.size > _MOST_CELLS:
        too_many = Text(f"The {values.size:,} values are too many to print. The saved case holds them all.")
        return section("The measurements", too_many, level=2)
    names = [f"Control {source}" if several else "Control" for source in control.sources]
    names += [
        f"Recovered {piece}, group {name}" if several else f"Recovered {piece}"
        for piece, name in zip(grouping.pieces.sources, grouping.groups.sources, strict=True)
    ]
    count = len(control.features)
    tables = [
        Table(
            ["Sample", *(control.features[j] for j in columns)],
            [[name, *(f"{value:.7g}" for value in row[columns])] for name, row in zip(names, values, strict=True)],
        )
        for columns in np.array_split(np.arange(count), -(-count // _FEATURES_A_TABLE))
    ]
    return section("The measurements", *tables, level=2)


def _validation(evaluation: Evaluation) -> list[Block]:
    if (known := evaluation.validation) is None:
        return []
    p, (low, high) = known.performance, cllr_spread(known, evaluation.system.seed)
    limits = [f"{check.measure} within {check.limit}" for check in evaluation.system.verdict.checks if check.limit]
    rates = (
        f"{percent(p.misleading_same)} of same-source and {percent(p.misleading_different)} of different-source tests"
    )
    rows = [
        (
            "Design",
            f"{known.description} That gave {len(p.same_source):,} same-source and {len(p.different_source):,}"
            f" different-source tests, of which {known.failed.sum():,} failed and count as an LR of 1.",
        ),
        ("Cllr", f"{decimal(p.cllr)} (95% from resampling: {decimal(low)} to {decimal(high)})"),
        ("Criteria", f"{'; '.join(limits)}: {'met' if evaluation.system.verdict.reportable else 'NOT met'}"),
        ("Discrimination", f"Cllr_min {decimal(p.cllr_min)}; equal error rate {percent(p.eer)}"),
        ("Misleading LRs", rates),
    ]
    plots = [expert.among_known(evaluation), charts.ece(p)]
    return section("Validation on held-out sources", Facts(rows), Charts(plots), level=2)
