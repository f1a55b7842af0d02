"""From a case's evaluation to its finding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.casework import MeasurementEvaluation, ScoreEvaluation, Variation, each_feature
from workbench.casework.phrases import say
from workbench.errors import InputError
from workbench.progress import Progress
from workbench.reporting import disclosures, exhibits
from workbench.reporting.finding import Exhibit, Finding, likeness_exhibit
from workbench.reporting.sentences import capital
from workbench.systems.scores import comparable


def finding_of(
    evaluation: MeasurementEvaluation | ScoreEvaluation,
    progress: Progress | None = None,
    *,
    by_feature: Sequence[Variation] | None = None,
) -> Finding:
    """Put a case in a court's terms.

    Parameters
    ----------
    evaluation
        From ``casework.evaluate``. A textbook model has no finding until it is calibrated.
    progress
        Called as ``progress(done, total)``. It may raise to cancel.
    by_feature
        The result of ``casework.each_feature``, if it is at hand.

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
        cautions=disclosures.cautions(evaluation),
        simulated=evaluation.simulated,
    )
    if isinstance(evaluation, ScoreEvaluation):
        method = evaluation.case.method or say("method.score", source=evaluation.words.source)
        if not finding.reportable:
            return replace(finding, method=method)
        return replace(
            finding, method=method, likeness=_likeness(evaluation), disclosures=disclosures.of_score(evaluation)
        )
    finding = replace(
        finding,
        method=evaluation.system.method.plain,  # type: ignore[attr-defined]
        samples=_samples(evaluation),
        grid=exhibits.grid(evaluation),
    )
    if not finding.reportable:
        return finding
    return replace(
        finding,
        likeness=exhibits.likeness(evaluation),
        rarity=exhibits.rarity(evaluation),
        what_ifs=tuple(asked for asked in exhibits.what_ifs(evaluation) if asked.answers),
        disclosures=disclosures.of_measurements(
            evaluation, each_feature(evaluation, progress) if by_feature is None else by_feature
        ),
    )


def _likeness(evaluation: ScoreEvaluation) -> Exhibit:
    """On the calibrated scale, which rises with likeness whether the scores are distances, or several are fused."""
    system, words = evaluation.system, evaluation.words
    lrs, same = np.ravel(system.calibration.unbounded.log10_lr(comparable(system.known))), system.known.is_same
    case = evaluation.today.log10_lr - evaluation.today.bound
    shown = likeness_exhibit(
        same_source=lrs[same], different_source=lrs[~same], case=case, source=words.source, sources=words.sources
    )
    return shown._replace(caption=say("likeness.caption_score"))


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
