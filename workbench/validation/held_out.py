"""One division of the data, on which any number of models can be tried."""

import numpy as np

from workbench.arrays import Floats
from workbench.calibration import Bounded, Calibrator, as_calibrator, calibrate_out_of_fold
from workbench.data import Measurements
from workbench.data.splits import Splitter
from workbench.errors import InputError, one_of
from workbench.models import Model
from workbench.progress import Counter, Progress
from workbench.systems.method import Method, OneModel
from workbench.validation.comparisons import Comparisons
from workbench.validation.folds import MAX_PAIRS, fold_scores, k_fold, pairwise, separate, usual_repeats
from workbench.validation.leakage import apart_from, distinct_sources
from workbench.validation.pair_out import pair_out_scores
from workbench.validation.performance import Performance

SCHEMES = ("k-fold", "leave-pair-out")


class HeldOut:
    """Splits sources and samples once, so that every model meets the same pairs and a slider pays for the model only.

    Parameters
    ----------
    m, n
        The numbers of control and recovered measurements. By default, half of a source's rows or items each.
    scheme
        ``"k-fold"`` or ``"leave-pair-out"``.
    repeats
        How many times to deal the sources into folds. The default is 2 below 30 sources, and otherwise 1.
    validation
        A table of other sources to test on, in place of folds.
    ordered
        Always take a source's first rows as its control and its last as its recovered sample. By default that is done
        where a test finds that their order matters, and otherwise they are divided at random.
    max_pairs
        Beyond about this many, different-source pairs are sampled.

    Attributes
    ----------
    m, n
        The typical sizes actually used.
    description, notes
        How the sources were split; what was left out, or differs from what was asked.

    Examples
    --------
    >>> held_out = HeldOut(wb.simulate("normal", sources=40), m=2, n=1)
    >>> held_out.performance(wb.TwoLevelNormal()).cllr < 1
    True
    """

    def __init__(
        self,
        background: Measurements,
        *,
        m: int | None = None,
        n: int | None = None,
        scheme: str = "k-fold",
        folds: int = 5,
        repeats: int | None = None,
        validation: Measurements | None = None,
        ordered: bool = False,
        max_pairs: int = MAX_PAIRS,
        seed: int = 0,
    ) -> None:
        one_of(scheme, "scheme", SCHEMES)
        data, notes = distinct_sources(background)
        if validation is not None:
            if scheme != "k-fold":
                raise InputError(f"Give a validation table or the scheme '{scheme}', not both.")
            tested, twins = distinct_sources(validation)
            tested = tested.select(data.features)
            data, shared = apart_from(data, tested)
            splitter = Splitter(tested, m, n, ordered=ordered)
            self.design = separate(data, splitter, max_pairs=max_pairs, seed=seed)
            notes += twins + shared
        else:
            splitter = Splitter(data, m, n, ordered=ordered)
            if scheme == "k-fold":
                repeats = usual_repeats(splitter) if repeats is None else repeats
                self.design = k_fold(splitter, folds=folds, repeats=repeats, max_pairs=max_pairs, seed=seed)
            else:
                self.design = pairwise(splitter, max_pairs=max_pairs, seed=seed)
        self.scheme = scheme if validation is None else "validation table"
        self.background = data  # less repeated sources, and those of the validation table
        self.asked, self.seed = (m, n), seed
        self.m, self.n = self.design.m, self.design.n
        self.description, self.notes = self.design.description, notes + self.design.notes

    @property
    def steps(self) -> int:
        """The ``total`` that ``trial`` reports to its ``progress``."""
        return len(self.design.folds) or len(self.design.control)

    def trial(
        self,
        model: Model,
        calibration: str | Calibrator | None = None,
        *,
        nested: bool = True,
        progress: Progress | None = None,
    ) -> Comparisons:
        """A model's held-out LRs: raw, or with a ``calibration`` and ELUB bounds.

        Calibration is learnt by a cross-validation within each fold's training sources. ``nested=False`` is the quick
        form for sliders: it calibrates on the held-out LRs of the other sources. No calibrator then sees a comparison
        of the sources it is applied to, but the models behind its LRs were fitted on them. Report the nested figure.
        """
        quick, calibrator = None, as_calibrator(calibration)
        if calibrator is not None and not isinstance(model, Method):
            if nested:
                model = OneModel(model, calibrator, m=self.asked[0], n=self.asked[1], seed=self.seed)
            else:
                quick = Bounded(calibrator)
        score = fold_scores if self.design.folds else pair_out_scores
        lrs = score(self.design, model, Counter(progress, self.steps))
        return Comparisons.of_plan(self.design, lrs if quick is None else self._calibrated(lrs, quick))

    def performance(
        self, model: Model, calibration: str | Calibrator | None = None, *, nested: bool = True
    ) -> Performance:
        """The ``performance`` of ``trial``."""
        return self.trial(model, calibration, nested=nested).performance

    def _calibrated(self, lrs: Floats, calibrator: Calibrator) -> Floats:
        design, known, calibrated = self.design, ~np.isnan(lrs), lrs.copy()
        if len(design.folds) < 2:
            sources = design.control[known], design.recovered[known]
            calibrated[known] = calibrate_out_of_fold(
                lrs[known], design.same[known], sources=sources, calibrator=calibrator, seed=self.seed
            ).log10_lr
            return calibrated
        for fold in design.folds:
            free = np.isin(design.data.source_ids, fold.training.source_ids)
            others = known & free[design.control] & free[design.recovered]
            calibrator.fit(same_source=lrs[others & design.same], different_source=lrs[others & ~design.same])
            calibrated[fold.pairs][known[fold.pairs]] = calibrator.log10_lr(lrs[fold.pairs][known[fold.pairs]])
        return calibrated
