"""Ranking models on the same held-out pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from workbench.calibration import Calibrator, calibrator_named
from workbench.data import Measurements
from workbench.errors import InputError, listing
from workbench.models import MODELS, Model
from workbench.validation.folds import MAX_PAIRS
from workbench.validation.held_out import HeldOut
from workbench.validation.performance import Performance
from workbench.validation.recommended import Recommended
from workbench.validation.resampling import resampled_cllrs, spread_and_ties
from workbench.validation.trial import Counter, Progress, Trial

RECOMMENDED = "recommended"

Models = Mapping[str, Model] | Sequence[str | Model] | str | Model


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    """Models ranked by held-out Cllr.

    Attributes
    ----------
    table
        One row for each model, the best first: ``cllr``, the central 95% of it when sources are resampled
        (``cllr_low``, ``cllr_high``), ``cllr_min``, ``cllr_cal``, ``eer``, ``devpav``, the rates ``misleading_same``
        and ``misleading_different``, the number of ``failed`` comparisons, and ``tied`` (with the best).
    trials
        Each model's LRs and ``performance``, in the same order.
    unsuitable
        The models that could not be fitted, each with the reason.
    settings
        The keyword arguments of ``validate`` that reproduce this, but for the models and the tables.
    """

    table: pd.DataFrame
    trials: dict[str, Trial]
    unsuitable: dict[str, str]
    held_out: HeldOut
    background: Measurements
    validation: Measurements | None
    settings: dict[str, Any]

    @property
    def best(self) -> str:
        return next(iter(self.trials))

    @property
    def performances(self) -> dict[str, Performance]:
        return {name: trial.performance for name, trial in self.trials.items()}

    @property
    def m(self) -> int:
        return self.held_out.m

    @property
    def n(self) -> int:
        return self.held_out.n

    @property
    def counts(self) -> dict[str, int]:
        """The numbers of ``sources`` tested, and of ``same_source`` and ``different_source`` pairs."""
        design = self.held_out.design
        same = int(design.same.sum())
        return {
            "sources": len(np.unique(design.control)),
            "same_source": same,
            "different_source": len(design.same) - same,
        }

    @property
    def description(self) -> str:
        """How the sources were split, and what the LRs are."""
        counts, calibration = self.counts, self.settings["calibration"]
        text = (
            f"{self.held_out.description} That gave {counts['same_source']:,} same-source and"
            f" {counts['different_source']:,} different-source comparisons, at m = {self.m} and n = {self.n}."
        )
        if all(isinstance(trial.model, Recommended) for trial in self.trials.values()):
            return text
        if calibration is None:
            return f"{text} The LRs of named models are raw: neither calibrated nor bounded."
        name = calibration if isinstance(calibration, str) else calibration.title
        return f"{text} Named models were calibrated ({name}) and bounded on their training sources alone."

    @property
    def verdict(self) -> str:
        """Which model is best, and how sure that is."""
        row, tied = self.table.iloc[0], self.table.index[1:][self.table["tied"].iloc[1:]]
        figures = f"Cllr {row['cllr']:.3g} ({row['cllr_low']:.3g} to {row['cllr_high']:.3g} when sources are resampled)"
        text = f"'{self.best}' has {figures}."
        if len(self.table) > 1:
            rest = f"These data cannot tell it apart from {listing(tied)}." if len(tied) else "Its lead is clear."
            text = f"'{self.best}' is best, with {figures}. {rest}"
        return text + (" That is no better than always reporting an LR of 1." if row["cllr"] >= 1 else "")

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, what failed, and what differs from what was asked."""
        notes = list(self.held_out.notes)
        notes += [
            f"'{name}' failed on {count:,} comparisons, which count as an LR of 1."
            for name, count in self.table["failed"].items()
            if count
        ]
        if len(self.table) > 1:
            notes.append("The best model was picked on these same pairs, so its figures are a little optimistic.")
        return tuple(notes)

    def to_frame(self) -> pd.DataFrame:
        """One row for each pair: its two sources, whether they are one, and a column of log10 LRs for each model."""
        pairs = self.trials[self.best].to_frame().drop(columns=["log10_lr", "failed"])
        lrs = {f"log10_lr {name}": np.where(t.failed, np.nan, t.log10_lr) for name, t in self.trials.items()}
        return pairs.assign(**lrs)

    def _remarks(self) -> list[str]:
        unsuitable = (f"'{name}' does not suit: {reason}" for name, reason in self.unsuitable.items())
        return [self.verdict, self.description, *self.notes, *unsuitable]

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.3g}".format), "", *self._remarks()])

    def _repr_html_(self) -> str:
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks())
        return self.table.to_html(float_format="{:.3g}".format) + remarks


def default_models(scheme: str = "k-fold") -> list[str]:
    """The names that ``validate`` tries unless told otherwise."""
    if scheme == "leave-pair-out":
        return ["normal", "kernel"]  # the others would be refitted for every pair
    return [RECOMMENDED, *(name for name, entry in MODELS.items() if not entry.slow)]


def by_name(models: Models, recommended: Model | None = None) -> dict[str, Model]:
    """Unfitted models, each under its catalogue name or its ``repr``."""
    if isinstance(models, Mapping):
        named = dict(models)
    else:
        named = {}
        choices = [*([RECOMMENDED] if recommended else []), *MODELS]
        for model in [models] if isinstance(models, str | Model) else models:
            if isinstance(model, Model):
                named[repr(model)] = model
            elif model not in choices:
                raise InputError(f"There is no model '{model}'. Choose from {listing(choices, len(choices))}.")
            else:
                named[model] = recommended if recommended and model == RECOMMENDED else MODELS[model].make()
    if not named:
        raise InputError("Choose at least one model.")
    return named


def nothing_suits(unsuitable: dict[str, str]) -> InputError:
    name, reason = next(iter(unsuitable.items()))
    return InputError(reason if len(unsuitable) == 1 else f"No model suits these data. For '{name}': {reason}")


def validate(
    background: Measurements,
    models: Models | None = None,
    *,
    m: int | None = None,
    n: int | None = None,
    scheme: str = "k-fold",
    folds: int = 5,
    repeats: int | None = None,
    validation: Measurements | None = None,
    calibration: str | Calibrator | None = None,
    max_pairs: int = MAX_PAIRS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Leaderboard:
    """Rank models by their Cllr on sources that took no part in fitting, choosing, calibrating or bounding them.

    Parameters
    ----------
    models
        Names from the catalogue, ``"recommended"``, or models; or a mapping from your own names to models. The default
        is the recommended system and every model that is not slow.
    calibration
        A calibrator or its name, applied with ELUB bounds to each model but the recommended system, which has its
        own. By default a model is tested as ``compare`` gives it: raw.
    progress
        Called as ``progress(done, total)``. It may raise to cancel.

    The other parameters are those of ``HeldOut``.
    """
    named = by_name(default_models(scheme) if models is None else models, Recommended(m=m, n=n, seed=seed))
    calibrator = calibrator_named(calibration) if isinstance(calibration, str) else calibration
    settings: dict[str, Any] = {"m": m, "n": n, "scheme": scheme, "folds": folds, "repeats": repeats}
    settings |= {"max_pairs": max_pairs, "seed": seed}
    held_out = HeldOut(background, validation=validation, **settings)
    counter = Counter(progress, len(named) * held_out.steps)
    trials, unsuitable = {}, {}
    for number, (name, model) in enumerate(named.items()):
        report = counter.part(number * held_out.steps)
        try:
            trial = held_out.trial(model, calibrator, progress=report)
            if trial.failed.all():
                raise InputError("It failed on every comparison.")
            trials[name] = trial
        except InputError as error:
            unsuitable[name] = str(error)
            report(held_out.steps, held_out.steps)
    if not trials:
        raise nothing_suits(unsuitable)
    trials = dict(sorted(trials.items(), key=lambda entry: entry[1].performance.cllr))
    table = pd.DataFrame([trial.performance.summary() for trial in trials.values()], pd.Index(trials, name="model"))
    low, high, tied = spread_and_ties(resampled_cllrs(list(trials.values()), seed), best=0)
    table.insert(1, "cllr_low", low)
    table.insert(2, "cllr_high", high)
    table = table.assign(failed=[int(trial.failed.sum()) for trial in trials.values()], tied=tied)
    settings |= {"calibration": calibration}
    return Leaderboard(table, trials, unsuitable, held_out, background, validation, settings)
