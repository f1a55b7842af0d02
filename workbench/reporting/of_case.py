"""From a case's evaluation to its finding."""

from dataclasses import replace
from typing import cast

from workbench.casework import Evaluation, MeasurementEvaluation, ScoreEvaluation, each_feature
from workbench.casework.phrases import say
from workbench.errors import InputError
from workbench.notes import with_severity
from workbench.progress import Progress
from workbench.reporting import disclosures, exhibits
from workbench.reporting.finding import Finding
from workbench.reporting.sentences import against_record, capital
from workbench.systems import Method


def finding_of(evaluation: Evaluation, progress: Progress | None = None) -> Finding:
    """Put a case in a court's terms.

    Parameters
    ----------
    evaluation
        From ``casework.evaluate``. A textbook model has no finding until it is calibrated.
    progress
        Called as ``progress(done, total)``. It may raise to cancel.

    Returns
    -------
    Finding
        Without its annex, which ``case_report`` adds.

    Examples
    --------
    >>> finding_of(wb.casework.evaluate(wb.casework.example("defence"))).log10_lr < 0
    True
    """
    if evaluation.for_study:
        raise InputError(evaluation.verdict.refusal)
    case = evaluation.case
    finding = Finding(
        wording=case.wording,
        particulars=case.particulars,
        scale=case.scale,
        known_source=evaluation.known_source,
        log10_lr=evaluation.result.log10_lr,
        bounds=evaluation.bounds,
        performance=evaluation.performance,
        verdict=evaluation.verdict,
        cautions=(*with_severity(evaluation.notes, "caution"), *against_record(evaluation)),
        simulated=evaluation.simulated,
    )
    if isinstance(evaluation, MeasurementEvaluation):
        return _of_measurements(finding, evaluation, progress)
    return _of_score(finding, cast(ScoreEvaluation, evaluation))


def _of_measurements(finding: Finding, evaluation: MeasurementEvaluation, progress: Progress | None) -> Finding:
    method = cast(Method, evaluation.system.method).plain
    finding = replace(finding, method=method, samples=_samples(evaluation), grid=exhibits.grid(evaluation))
    if not finding.reportable:
        return finding
    if not evaluation.by_feature:
        evaluation = replace(evaluation, by_feature=each_feature(evaluation, progress))
    return replace(
        finding,
        likeness=exhibits.likeness(evaluation, say("likeness.caption")),
        rarity=exhibits.rarity(evaluation),
        what_ifs=tuple(asked for asked in exhibits.what_ifs(evaluation) if asked.answers),
        disclosures=disclosures.of_measurements(evaluation),
    )


def _of_score(finding: Finding, evaluation: ScoreEvaluation) -> Finding:
    finding = replace(finding, method=evaluation.case.method or say("method.score", source=evaluation.words.source))
    if not finding.reportable:
        return finding
    likeness = exhibits.likeness(evaluation, say("likeness.caption_score"))
    return replace(finding, likeness=likeness, disclosures=disclosures.of_score(evaluation))


def _samples(evaluation: MeasurementEvaluation) -> tuple[str, str, str]:
    case, words = evaluation.case, evaluation.words

    def described(name: str, rows: int, samples: int = 1) -> str:
        key = "report.samples" if samples > 1 else "report.sample" if rows > 1 else "report.sample_one"
        return say(key, words=capital(name), count=rows, samples=samples)

    count = len(evaluation.system.background.counts)
    return (
        described(words.control, len(case.control), len(case.control.counts)),
        described(words.recovered, len(case.recovered)),
        say("report.collection", words=capital(words.population), count=count, sources=words.sources),
    )
