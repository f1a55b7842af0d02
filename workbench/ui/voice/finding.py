"""A voice case as the Courtroom tells it."""

import numpy as np

from workbench import voice
from workbench.casework import Wording
from workbench.charts import court
from workbench.errors import InputError
from workbench.reporting import Answer, Exhibit, Finding, WhatIf, likeness_exhibit
from workbench.ui.voice.cards import CAUTION
from workbench.validation import Performance

_WORDING = Wording(
    title="Voice comparison",
    prosecution="the suspect is the speaker in the questioned recording",
    defence="someone else in the population is the speaker",
    population="speakers like those recorded for comparison",
    control="the suspect's known recordings",
    recovered="the questioned recording",
    material="speech",
    source="speaker",
    piece="recording",
)
_SMOOTHINGS = {"Half as smooth": 0.5, "Twice as smooth": 2}


def _rarity(result: voice.CaseResult) -> Exhibit:
    better = int(np.sum(result.between >= result.evidence))
    plot = court.among(
        result.between,
        result.evidence,
        name="Other speakers",
        title="How well the questioned recording fits each voice",
        ends=("worse", "better"),
    )
    return Exhibit(
        plot,
        f"The questioned recording was also compared with {len(result.between):,} other speakers. It fits"
        f" {f'{better:,}' if better else 'none'} of their voices as well as it fits the suspect's.",
        "Taller bars mean more speakers. The marker is the suspect. People who were not recorded may fit better.",
    )


def _what_ifs(result: voice.CaseResult, smoothing: float) -> tuple[WhatIf, ...]:
    def answer(supposing: str, smoothing: float, pieces: int) -> Answer:
        other = voice.interpret(result.scores, smoothing=smoothing, control_pieces=pieces)
        return Answer(supposing, other.log10_lr, other.bounds)

    used, available = len(result.within), len(result.scores.within)
    counts = sorted({available, (available + voice.MIN_WITHIN) // 2, voice.MIN_WITHIN} - {used}, reverse=True)
    questions = (
        WhatIf(
            "What if you had used another amount of the suspect's speech?",
            tuple(answer(f"{count:,} pieces of speech", smoothing, count) for count in counts),
            f"The result uses {used:,} pieces of the suspect's speech to learn how much that voice varies.",
        ),
        WhatIf(
            "What if you had drawn the curves differently?",
            tuple(answer(words, factor * smoothing, used) for words, factor in _SMOOTHINGS.items()),
            "The figure compares two smooth curves drawn through known results. How smooth they are is a choice.",
        ),
    )
    return tuple(question for question in questions if question.answers)


def finding_of(
    result: voice.CaseResult, performance: Performance | None, *, smoothing: float = 1, simulated: bool = False
) -> Finding:
    """``performance`` is that of mock cases, and ``smoothing`` the one that gave the result."""
    if result.hypothetical:
        raise InputError("E has been moved, so this LR is hypothetical. Go back to the measured E first.")
    cautions = [CAUTION]
    if (used := len(result.within)) < (available := len(result.scores.within)):
        cautions.append(f"Only {used:,} of the {available:,} pieces of the suspect's control speech were used.")
    if not np.isclose(smoothing, 1):
        cautions.append(f"The curves behind the figure were drawn {smoothing:.2g} times as smooth as is usual.")
    return Finding(
        wording=_WORDING,
        known_source=True,
        log10_lr=result.log10_lr,
        bounds=result.bounds,
        performance=performance,
        likeness=likeness_exhibit(
            same_source=result.within, different_source=result.between, case=result.evidence, source="speaker"
        ),
        rarity=_rarity(result),
        what_ifs=_what_ifs(result, smoothing),
        cautions=tuple(cautions),
        simulated=simulated,
    )
