"""A case's LR, and the verdict on it."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from html import escape
from typing import NamedTuple, Self, overload

import numpy as np

from workbench.arrays import Floats
from workbench.casework.case import Case, Record, ScoreCase
from workbench.casework.grouping import Grouping, group, pieces_of
from workbench.casework.illustrations import Likeness, likeness
from workbench.casework.several import Several, compare_several
from workbench.casework.wording import Words
from workbench.data import Measurements
from workbench.errors import InputError, listing
from workbench.formatting import log10_terms, reported
from workbench.models import MODELS, Model, Result, model_named
from workbench.notes import Note, with_severity
from workbench.progress import Progress, stages
from workbench.systems import BoundedResult, Calibrated, MeasurementSystem, Recommended, ScoreSystem, System, Textbook
from workbench.validation import RECOMMENDED, Comparisons, Performance, Verdict, judge

_SAME = 1e-6  # in log10 LR: machines differ in the last digits
TERMS = ("log10_lr", "baseline", "similarity", "rarity", "bound")


class Variation(NamedTuple):
    """The LR after one change.

    Attributes
    ----------
    group, change
        The kind of change, and the change itself.
    log10_lr, bounds
        The LR, and the bounds of the method that gave it.
    note
        Why there is no LR, if there is none.

    Examples
    --------
    >>> Variation("Bandwidth", "Halved", 2.1).log10_lr
    2.1
    """

    group: str
    change: str
    log10_lr: float | None
    bounds: tuple[float, float] | None = None
    note: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """See ``evaluate``.

    Attributes
    ----------
    system, today
        The system that was used, and what it gives. That is the ``result``, unless an earlier figure of record stands.
    several
        Every control against every group; None if there is one of each.
    by_feature, variations
        What ``each_feature`` and ``sensitivity`` give, once ``with_variations`` has added it.

    Examples
    --------
    >>> done = wb.casework.evaluate(wb.casework.example("defence"))
    >>> done.reportable, done.result.log10_lr < 0
    (True, True)
    """

    case: Case | ScoreCase
    system: System
    today: Result
    _: KW_ONLY
    several: Several | None = None
    by_feature: tuple[Variation, ...] = ()
    variations: tuple[Variation, ...] = ()

    def reworded(self, case: Case | ScoreCase) -> Self:
        """This evaluation, for a case that differs in nothing that the LR depends on."""
        return replace(self, case=case, variations=())  # which depend on the case's other populations

    @cached_property
    def record(self) -> Record | None:
        """What the case's file recorded, unless its evidence or its method has been changed since it was opened."""
        record = self.case.record
        return record if record and record.basis == self.case.basis else None

    @property
    def differs_from_record(self) -> bool:
        """Whether the case was saved with a reportable LR other than today's."""
        record = self.record
        return bool(record and record.result and abs(record.result.log10_lr - self.today.log10_lr) > _SAME)

    @property
    def result(self) -> Result:
        record = self.record
        if record and record.result and record.stands and self.differs_from_record and self.system.bounds:
            return record.result
        return self.today

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.result.bounds if isinstance(self.result, BoundedResult) else None

    @property
    def in_terms(self) -> str:
        """The log10 LR as the sum of its terms. The mean of several has none."""
        if self.several:
            return f"{self.result.log10_lr:.3f}"
        return log10_terms({term: getattr(self.result, term) for term in TERMS[1:]}, self.result.log10_lr)

    @property
    def validation(self) -> Comparisons | None:
        """The tests of the procedure that gave the result."""
        if self.several is None:
            return self.system.validation
        return self.several.mock.comparisons if self.several.mock else None

    @property
    def performance(self) -> Performance | None:
        return self.validation.performance if self.validation else None

    @property
    def words(self) -> Words:
        return self.case.wording.completed(self.known_source)

    @property
    def known_source(self) -> bool:
        """Whether the LR sets the control's own source against others, rather than one unknown source against two."""
        raise NotImplementedError

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What was compared, as rows of (name, value) for another expert."""
        raise NotImplementedError

    def likeness(self) -> Likeness:
        """Where the case falls among known pairs, by a score that rises as two samples are more alike."""
        raise NotImplementedError

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What the expert should know, the concerns first."""
        notes: list[str] = [*self.today.notes, *self.case.notes]
        then, now = self.result.log10_lr, self.today.log10_lr
        if then * now < 0 and abs(then - now) > 1:
            text = "The saved LR and today's favour different sides. Find out why before you rely on either."
            notes.append(Note("record", text, "concern"))
        return tuple(dict.fromkeys([*with_severity(notes, "concern"), *notes]))

    @cached_property
    def verdict(self) -> Verdict:
        verdict = self.system.judge(self.notes, self.case.accepted)
        if verdict.reportable and self.validation is not self.system.validation:
            return judge(self.performance, self.notes, accepted=self.case.accepted)
        return verdict

    @property
    def reportable(self) -> bool:
        return self.verdict.reportable

    @property
    def for_study(self) -> bool:
        """Whether the LR is a textbook model's, which may be shown as that and never reported."""
        return self.system.bounds is None

    @property
    def simulated(self) -> bool:
        """Whether the case, or the data behind its system, are invented."""
        return self.case.simulated or self.system.simulated

    def summary(self) -> dict[str, object]:
        """The result as JSON values. Without a reportable LR every figure is None, unless it is ``for_study``."""
        result, shown = self.result, self.reportable or self.for_study
        numbers = {term: getattr(result, term) for term in TERMS}
        numbers |= {"raw_log10_lr": result.log10_lr - result.bound, "monte_carlo_error": result.monte_carlo_error}
        spread = result.log10_range if shown and isinstance(result, BoundedResult) else None
        return {
            name: float(v) if shown and v is not None and np.isfinite(v) else None for name, v in numbers.items()
        } | {
            "log10_range": spread and list(spread),
            "bounds": self.bounds and list(self.bounds),
            "cllr": self.performance and self.performance.cllr,
            "reportable": self.reportable,
            "concerns": sorted({note.code for note in self.verdict.reasons}),
            "accepted": {note.code: reason for note, reason in self.verdict.accepted},
            "notes": list(dict.fromkeys([*self.verdict.reasons, *self.notes])),
        }

    def __repr__(self) -> str:
        said = f"an LR of {reported(self.result.log10_lr)}" if self.reportable else "no reportable LR"
        return f"<Evaluation: {said}, by the {self.system.title} system>"

    def _repr_html_(self) -> str:
        if self.reportable or self.for_study:
            return replace(self.result, notes=self.notes)._repr_html_()
        return f"<p>{escape(self.verdict.refusal)}</p>"


@dataclass(frozen=True, eq=False, repr=False)
class ScoreEvaluation(Evaluation):
    """The evaluation of a ``ScoreCase``.

    Attributes
    ----------
    case, system
        The ``ScoreCase``, and its ``ScoreSystem``.

    Examples
    --------
    >>> same = np.arange(400) < 100
    >>> system = wb.ScoreSystem().fit(wb.Scores(np.random.default_rng(0).normal(2.0 * same), same, ("score",)))
    >>> evaluate(ScoreCase(system, 75)).verdict.acceptable
    ['outside']
    """

    case: ScoreCase
    system: ScoreSystem

    @property
    def known_source(self) -> bool:
        return self.case.known_source

    @property
    def facts(self) -> list[tuple[str, str]]:
        scores = zip(self.system.known.names, np.ravel(self.case.score), strict=True)
        return [("Score", ", ".join(f"{name} = {score:.10g}" for name, score in scores)), *self.case.facts]

    def likeness(self) -> Likeness:
        """On the calibrated scale, which rises with likeness even if the scores are distances, or several are fused."""
        known = self.system.known
        lrs = np.ravel(self.system.calibration.unbounded.log10_lr(known.comparable))
        return Likeness(lrs[known.is_same], lrs[~known.is_same], self.today.log10_lr - self.today.bound)


@dataclass(frozen=True, eq=False, repr=False)
class MeasurementEvaluation(Evaluation):
    """The evaluation of a ``Case``.

    Attributes
    ----------
    grouping
        How the recovered pieces were grouped, and by whom.

    Examples
    --------
    >>> done = wb.casework.evaluate(wb.casework.example("defence"))
    >>> done.grouping.members
    {'1': ['1', '2', '3']}
    """

    case: Case
    system: MeasurementSystem | Textbook
    grouping: Grouping

    @property
    def known_source(self) -> bool:
        return self.system.method.known_source

    @property
    def facts(self) -> list[tuple[str, str]]:
        case, system = self.case, self.system
        sizes = f"{len(case.control):,} control and {len(case.recovered):,} recovered measurements; seed {system.seed}"
        return [("Conditions", sizes), ("Features used", listing(system.used_features, 60))]

    @property
    def words(self) -> Words:
        return self.case.wording.completed(self.known_source, len(self.case.control.counts), len(self.grouping.members))

    def likeness(self) -> Likeness:
        return likeness(self.pair.background, self.pair.control, self.pair.recovered)

    def among_pieces(self) -> Floats:
        """The log10 LR of every recovered piece with every other."""
        return self.system.method.log10_lrs(self.grouping.pieces, self.grouping.pieces)

    @cached_property
    def pair(self) -> Case:
        """The case with the background that its LR rests on, and of several pairs only the strongest."""
        case = replace(self.case, background=self.system.background, subset=None, groups=None, found_groups=None)
        if self.several is None:
            return replace(case, recovered=self.grouping.groups)
        control, name = self.several.strongest
        return replace(
            case, control=case.control.of_sources([control]), recovered=self.grouping.groups.of_sources([name])
        )


def _named_model(case: Case) -> Model:
    model = model_named(case.model)
    settings = {setting.name for setting in fields(model)}
    if case.bandwidth is not None and "bandwidth" not in settings:
        smooth = [other for other in MODELS if hasattr(model_named(other), "bandwidth")]
        raise InputError(f"The '{case.model}' model has no bandwidth. These have: {listing(smooth, len(smooth))}.")
    given = {"bandwidth": case.bandwidth, "seed": case.seed}
    return model_named(
        case.model, **{key: value for key, value in given.items() if key in settings and value is not None}
    )


def _system_for(case: Case, m: int, n: int, progress: Progress | None) -> MeasurementSystem | Textbook:
    """The one place where the name of a model becomes a system."""
    if case.system is not None:
        return case.system
    if case.model == RECOMMENDED:
        if case.bandwidth is not None or case.calibration is not None:
            raise InputError(
                "The recommended system has its own bandwidths and calibration. To set one, name a model such as"
                " 'kernel'."
            )
        system = MeasurementSystem(Recommended(m=m, n=n, seed=case.seed))
    elif case.calibration is None:
        return Textbook(_named_model(case), case.background)
    else:
        system = Calibrated(_named_model(case), case.calibration, m=m, n=n, seed=case.seed)
    return system.fit(case.background, progress, apart_from=(case.control, case.recovered))


def usual_size(samples: Measurements) -> int:
    return int(np.quantile(samples.counts, 0.5, method="lower"))


@overload
def evaluate(case: Case, progress: Progress | None = None) -> MeasurementEvaluation: ...
@overload
def evaluate(case: ScoreCase, progress: Progress | None = None) -> ScoreEvaluation: ...
def evaluate(case: Case | ScoreCase, progress: Progress | None = None) -> MeasurementEvaluation | ScoreEvaluation:
    """Compute a case's LR, check its evidence, and judge whether the LR may be reported.

    A case of measurements without a system gets one, fitted and validated at the case's m and n.

    Parameters
    ----------
    case
        A ``Case`` or a ``ScoreCase``.
    progress
        Called as ``progress(done, total)``. It may raise to cancel.

    Returns
    -------
    Evaluation
        Check ``reportable`` before you use its ``result``.

    Examples
    --------
    >>> background = wb.simulate("normal", sources=40)
    >>> evaluate(Case(background, [0.5, 0.6, 0.4], [0.55, 0.45])).verdict.status
    'passed'
    >>> evaluate(Case(background, [50, 60, 40], [55, 45])).verdict.status
    'refused'
    """
    if isinstance(case, ScoreCase):
        return ScoreEvaluation(case, case.system, case.system.examine(case.score))
    for table in case.tables.values():
        Measurements.check_magnitude(table)
    fitting, testing = stages(progress, 2)
    m, piece = usual_size(case.control), usual_size(pieces_of(case.recovered))
    is_single = len(case.control.counts) == len(set(case.groups or case.recovered.source_ids)) == 1
    system = _system_for(case, m, len(case.recovered) if is_single else piece, fitting)
    grouping = group(case, system)
    if len(case.control.counts) > 1 or len(grouping.members) > 1:
        if isinstance(system, Textbook):
            raise InputError("A textbook model compares one control with one recovered sample. Give it a calibration.")
        if is_single and system.is_for_more_than(m, piece):  # it was made for one large sample, and groups are small
            system = _system_for(case, m, piece, fitting)
        assert isinstance(system, MeasurementSystem)
        overall, several = compare_several(system, case.control, grouping, testing)
        return MeasurementEvaluation(case, system, overall, grouping, several=several)
    result = system.examine(case.control, grouping.groups)
    if not np.isfinite(result.log10_lr):
        raise InputError(
            f"The {system.title} model gives no finite LR for these samples. Choose another, or the recommended system."
        )
    return MeasurementEvaluation(case, system, result, grouping)
