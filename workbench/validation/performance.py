"""How good a set of log10 LRs is: the metrics and curves of Meuwly, Ramos and Haraksim (2017)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri

from workbench.arrays import LN10, Floats, area_under_roc
from workbench.calibration.classes import as_numbers, sorted_classes
from workbench.calibration.isotonic import Steps, pav_steps
from workbench.errors import InputError
from workbench.validation.entropy import cllr, cost, mean_cost

PRIORS = np.linspace(-3, 3, 61)
PRIORS.flags.writeable = False

_WIDEST_PRIOR = 50
_PRIORS_AT_ONCE = 256


class Shares(NamedTuple):
    """How many comparisons of each kind met a condition, out of how many.

    Parameters
    ----------
    same_count, same_total
        The same-source comparisons that met it, and all of them.
    different_count, different_total
        The same for different-source comparisons.

    Examples
    --------
    >>> shares = Shares(9, 10, 5, 100)
    >>> shares.same_source, shares.different_source, shares.ratio
    (0.9, 0.05, 18.0)
    """

    same_count: int
    same_total: int
    different_count: int
    different_total: int

    @property
    def same_source(self) -> float:
        return self.same_count / self.same_total

    @property
    def different_source(self) -> float:
        return self.different_count / self.different_total

    @property
    def ratio(self) -> float | None:
        """The same-source share over the different-source share; None where no different-source pair counts."""
        return self.same_source / self.different_source if self.different_count else None


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """Sorted log10 LRs of known comparisons, and what follows from them. Each figure is computed on first use.

    Parameters
    ----------
    same_source, different_source
        log10 LRs in rising order. ``assess`` checks and sorts them.

    Examples
    --------
    >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
    >>> round(known.cllr, 2), round(known.cllr_min, 2), round(known.eer, 2)
    (0.66, 0.33, 0.17)
    """

    same_source: Floats
    different_source: Floats

    @cached_property
    def _steps(self) -> Steps:
        return pav_steps(self.same_source, self.different_source)

    @cached_property
    def cllr(self) -> float:
        """The log-LR cost in bits: 0 is perfect, and 1 is no better than always reporting an LR of 1."""
        return cllr(self.same_source, self.different_source)

    @cached_property
    def cllr_min(self) -> float:
        """Cllr after the best monotone recalibration (PAV): what imperfect discrimination costs."""
        return float(np.mean(self._calibrated_costs(np.zeros(1))))

    @property
    def cllr_cal(self) -> float:
        """What miscalibration costs."""
        return max(self.cllr - self.cllr_min, 0.0)

    @cached_property
    def _hull(self) -> tuple[Floats, Floats]:
        """False positive and false negative rates at the corners of the ROC convex hull."""
        passed = np.r_[0, np.cumsum(self._steps.different)] / len(self.different_source)
        return 1 - passed, np.r_[0, np.cumsum(self._steps.same)] / len(self.same_source)

    @cached_property
    def eer(self) -> float:
        """The equal error rate on the ROC convex hull."""
        false_positive, false_negative = self._hull
        return float(np.interp(0, false_negative - false_positive, false_negative))

    @property
    def misleading_same(self) -> float:
        """The share of same-source LRs below 1."""
        return float(np.searchsorted(self.same_source, 0) / len(self.same_source))

    @property
    def misleading_different(self) -> float:
        """The share of different-source LRs above 1."""
        return self.lr_test.different_source

    @property
    def lr_test(self) -> Shares:
        """Rose's LR_test is the ``ratio`` of these shares of LRs above 1."""
        return self.share_above(0, inclusive=False)

    def share_above(self, log10_lr: float, *, inclusive: bool = True) -> Shares:
        """The Tippett reading of a case: the known comparisons of each kind with an LR at least this large.

        Parameters
        ----------
        log10_lr
            The case's log10 LR.
        inclusive
            Whether an equal LR counts.

        Returns
        -------
        Shares
            The counts, and the totals.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.share_above(0.3)
        Shares(same_count=2, same_total=3, different_count=1, different_total=3)
        """
        same, different = (
            len(lrs) - int(np.searchsorted(lrs, log10_lr, "left" if inclusive else "right"))
            for lrs in (self.same_source, self.different_source)
        )
        return Shares(same, len(self.same_source), different, len(self.different_source))

    def share_below(self, log10_lr: float) -> Shares:
        """The known comparisons of each kind with an LR at most this large.

        Parameters
        ----------
        log10_lr
            The case's log10 LR.

        Returns
        -------
        Shares
            The counts, and the totals.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.share_below(-1)
        Shares(same_count=0, same_total=3, different_count=2, different_total=3)
        """
        same, same_total, different, different_total = self.share_above(log10_lr, inclusive=False)
        return Shares(same_total - same, same_total, different_total - different, different_total)

    @cached_property
    def devpav(self) -> float:
        """The mean distance, in log10 units, of the PAV map from the identity (Vergeer et al. 2021).

        NaN, for undefined, where the two classes do not overlap.
        """
        steps = self._steps
        finite = np.isfinite(steps.log10_lr)
        x = np.column_stack([steps.low, steps.high])[finite].ravel()
        if len(x) == 0:
            return np.nan
        if np.isinf(x).any():
            return np.inf
        gap = np.repeat(steps.log10_lr[finite], 2) - x
        if x[0] == x[-1]:
            return float(abs(gap[0]))
        a, b = np.abs(gap[:-1]), np.abs(gap[1:])
        crossing = gap[:-1] * gap[1:] < 0
        height = np.divide(a**2 + b**2, a + b, out=a + b, where=crossing) / 2
        return float(height @ np.diff(x) / (x[-1] - x[0]))

    @cached_property
    def looks_swapped(self) -> bool:
        """Whether a different-source LR usually exceeds a same-source one, clearly more often than by chance."""
        same, different = self.same_source, self.different_source
        error = np.sqrt((1 / len(same) + 1 / len(different)) / 12)
        return bool(area_under_roc(same, different) < 0.5 - min(3 * error, 0.4))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a user should know before relying on the figures."""
        same, different = self.same_source, self.different_source
        notes = []
        if zero := int(np.sum(same == -np.inf)):
            notes.append(f"Cllr is infinite, because {zero:,} of the same-source LRs are 0: certain, and wrong.")
        if sure := int(np.sum(different == np.inf)):
            notes.append(
                f"Cllr is infinite, because {sure:,} of the different-source LRs are infinite: certain, and wrong."
            )
        if right := int(np.sum(same == np.inf) + np.sum(different == -np.inf)):
            notes.append(f"{right:,} LRs are 0 or infinite in the right direction, and cost nothing.")
        if self.looks_swapped:
            notes.append("Different-source pairs mostly have higher LRs than same-source ones. Are the labels swapped?")
        if np.isnan(self.devpav):
            notes.append("The two kinds of comparison do not overlap, so Cllr_min is 0 and devPAV is undefined.")
        return tuple(notes)

    def _calibrated_costs(self, priors: Floats) -> tuple[Floats, Floats]:
        steps = self._steps
        mixed = (steps.same > 0) & (steps.different > 0)  # the other steps cost nothing
        posterior = priors[:, None] + steps.log10_lr[mixed]
        return (
            cost(-posterior) @ steps.same[mixed] / len(self.same_source),
            cost(posterior) @ steps.different[mixed] / len(self.different_source),
        )

    def ece_curves(self, prior_log10_odds: ArrayLike = PRIORS, *, calibrated: bool = True) -> dict[str, Floats]:
        """``ece`` as bare arrays.

        Parameters
        ----------
        prior_log10_odds
            The priors; by default 61 from −3 to 3.
        calibrated
            False leaves that curve out, and so saves the PAV.

        Returns
        -------
        dict
            The columns of ``ece``.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> list(known.ece_curves(calibrated=False))
        ['observed', 'neutral']
        """
        priors = np.ravel(as_numbers(prior_log10_odds, "prior"))
        if priors.size == 0 or np.abs(priors).max() > _WIDEST_PRIOR:
            raise InputError(f"Give one or more prior log10 odds between −{_WIDEST_PRIOR} and {_WIDEST_PRIOR}.")
        parts = [priors[start : start + _PRIORS_AT_ONCE] for start in range(0, len(priors), _PRIORS_AT_ONCE)]
        negated = -self.same_source[::-1]
        costs = {
            "observed": (
                np.concatenate([mean_cost(negated, -part) for part in parts]),
                np.concatenate([mean_cost(self.different_source, part) for part in parts]),
            )
        }
        if calibrated:
            costs["calibrated"] = self._calibrated_costs(priors)
        costs["neutral"] = cost(-priors), cost(priors)
        p, q = expit(priors * LN10), expit(-priors * LN10)
        return {name: p * same + q * different for name, (same, different) in costs.items()}

    def ece(self, prior_log10_odds: ArrayLike = PRIORS) -> pd.DataFrame:
        """Empirical cross-entropy in bits: ``observed``, PAV-``calibrated`` and ``neutral``, indexed by the prior.

        Parameters
        ----------
        prior_log10_odds
            The priors; by default 61 from −3 to 3.

        Returns
        -------
        DataFrame
            One row for each prior. At even odds its columns are Cllr, Cllr_min and 1.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.ece([0]).round(2)
                          observed  calibrated  neutral
        prior_log10_odds
        0                     0.66        0.33      1.0
        """
        curves = self.ece_curves(prior_log10_odds)
        return pd.DataFrame(curves, index=pd.Index(np.ravel(np.asarray(prior_log10_odds)), name="prior_log10_odds"))

    def _thresholds(self, points: int) -> Floats:
        """About ``points`` of the finite LRs, spread evenly by rank and more densely in the tails."""
        picked = []
        for lrs in (self.same_source, self.different_source):
            finite = lrs[np.searchsorted(lrs, -np.inf, "right") : np.searchsorted(lrs, np.inf)]
            if (count := len(finite)) > points // 2:
                tail = np.geomspace(1, count / 2, max(points // 8, 2)).astype(int)
                even = np.linspace(0, count - 1, max(points // 4, 2)).astype(int)
                finite = finite[np.concatenate([tail - 1, even, count - tail])]
            picked.append(finite)
        thresholds = np.unique(np.concatenate(picked))
        return thresholds if len(thresholds) else np.zeros(1)

    def tippett_curves(self, log10_lrs: ArrayLike | None = None, *, points: int = 300) -> dict[str, Floats]:
        """``tippett`` as bare arrays.

        Parameters
        ----------
        log10_lrs
            The thresholds; by default some of the LRs themselves.
        points
            About the most points to give.

        Returns
        -------
        dict
            The columns of ``tippett``.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.tippett_curves([0, 3])["same_source"].round(2)
        array([0.67, 0.  ])
        """
        at = self._thresholds(points) if log10_lrs is None else np.asarray(log10_lrs, dtype=float)
        classes = {"same_source": self.same_source, "different_source": self.different_source}
        return {"log10_lr": at} | {name: 1 - np.searchsorted(lrs, at) / len(lrs) for name, lrs in classes.items()}

    def tippett(self, *, points: int = 300) -> pd.DataFrame:
        """The shares of ``same_source`` and ``different_source`` LRs at or above each finite ``log10_lr``.

        Infinite LRs count in the shares, and ``infinite`` says how many there are.

        Parameters
        ----------
        points
            About the most points to give.

        Returns
        -------
        DataFrame
            One row for each threshold, from the lowest up.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.tippett().tail(3).round(2)
           log10_lr  same_source  different_source
        3       0.3         0.67              0.33
        4       1.0         0.67              0.00
        5       2.0         0.33              0.00
        """
        return pd.DataFrame(self.tippett_curves(points=points))

    @property
    def infinite(self) -> Shares:
        """The LRs that are 0 or infinite."""
        same, different = (int(np.isinf(lrs).sum()) for lrs in (self.same_source, self.different_source))
        return Shares(same, len(self.same_source), different, len(self.different_source))

    def det_curves(self, *, points: int = 300, hull: bool = False) -> dict[str, Floats]:
        """``det`` as bare arrays.

        Parameters
        ----------
        points
            About the most points to give.
        hull
            Give the corners of the convex hull, on which the EER lies.

        Returns
        -------
        dict
            The columns of ``det``.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.det_curves(hull=True)["false_positive"].round(2).tolist()
        [1.0, 0.33, 0.0, 0.0]
        """
        if hull:
            false_positive, false_negative = self._hull
        else:
            shares = self.tippett_curves(points=points)
            false_positive = np.r_[1, shares["different_source"], 0]
            false_negative = np.r_[0, 1 - shares["same_source"], 1]
        return {
            "false_positive": false_positive,
            "false_negative": false_negative,
            "false_positive_probit": ndtri(false_positive),
            "false_negative_probit": ndtri(false_negative),
        }

    def det(self, *, points: int = 300, hull: bool = False) -> pd.DataFrame:
        """Error rates as the threshold rises, with their normal quantiles, which are infinite at rates of 0 and 1.

        Parameters
        ----------
        points
            About the most points to give.
        hull
            Give the corners of the convex hull, on which the EER lies.

        Returns
        -------
        DataFrame
            ``false_positive``, ``false_negative``, and the ``_probit`` of each.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.det(hull=True)["false_negative"].round(2).tolist()
        [0.0, 0.0, 0.33, 1.0]
        """
        return pd.DataFrame(self.det_curves(points=points, hull=hull))

    def pav_curves(self, *, points: int = 300) -> dict[str, Floats]:
        """``pav`` as bare arrays.

        Parameters
        ----------
        points
            About the most points to give.

        Returns
        -------
        dict
            ``log10_lr`` and ``calibrated``.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.pav_curves()["calibrated"].tolist()
        [-inf, -inf, 0.0, 0.0, inf, inf]
        """
        steps = self._steps
        kept = np.unique(np.linspace(0, len(steps.low) - 1, min(len(steps.low), points // 2)).round().astype(int))
        return {
            "log10_lr": np.column_stack([steps.low, steps.high])[kept].ravel(),
            "calibrated": np.repeat(steps.log10_lr[kept], 2),
        }

    def pav(self, *, points: int = 300) -> pd.DataFrame:
        """Both ends of each PAV step: ``log10_lr``, its ``calibrated`` value, and whether either is ``infinite``.

        Parameters
        ----------
        points
            About the most points to give.

        Returns
        -------
        DataFrame
            Two rows for each step, from the lowest up.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> known.pav().query("not infinite")
           log10_lr  calibrated  infinite
        2      -0.5         0.0     False
        3       0.3         0.0     False
        """
        curves = self.pav_curves(points=points)
        return pd.DataFrame(curves).assign(infinite=np.isinf(curves["log10_lr"]) | np.isinf(curves["calibrated"]))

    def summary(self) -> dict[str, float]:
        """The single figures, by name.

        Returns
        -------
        dict
            Each is also an attribute.

        Examples
        --------
        >>> known = assess(same_source=[-0.5, 1, 2], different_source=[-2, -1, 0.3])
        >>> round(known.summary()["eer"], 2)
        0.17
        """
        names = ("cllr", "cllr_min", "cllr_cal", "eer", "misleading_same", "misleading_different", "devpav")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return (
            f"<Performance: Cllr {self.cllr:.3g}, Cllr_min {self.cllr_min:.3g}, EER {self.eer:.2%}, on"
            f" {len(self.same_source):,} same-source and {len(self.different_source):,} different-source LRs>"
        )

    def _repr_html_(self) -> str:
        figures = {
            "C<sub>llr</sub>": f"{self.cllr:.3g}",
            "C<sub>llr</sub><sup>min</sup>": f"{self.cllr_min:.3g}",
            "C<sub>llr</sub><sup>cal</sup>": f"{self.cllr_cal:.3g}",
            "equal error rate": f"{self.eer:.2%}",
            "devPAV": "undefined" if np.isnan(self.devpav) else f"{self.devpav:.3g}",
            "misleading, same source": f"{self.misleading_same:.2%} of {len(self.same_source):,}",
            "misleading, different source": f"{self.misleading_different:.2%} of {len(self.different_source):,}",
        }
        rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in figures.items())
        return f"<table>{rows}</table>" + "".join(f"<p>{escape(note)}</p>" for note in self.notes)


def assess(*, same_source: ArrayLike, different_source: ArrayLike) -> Performance:
    """Assess the log10 LRs of comparisons whose truth is known. They may be infinite, but not missing.

    Parameters
    ----------
    same_source, different_source
        The log10 LRs of each kind of comparison, in any order and shape.

    Returns
    -------
    Performance
        Cllr, Cllr_min, the equal error rate and the curves.

    Examples
    --------
    >>> round(assess(same_source=[1, 2], different_source=[-1, 0.3]).cllr, 2)
    0.47
    """
    return Performance(*sorted_classes(same_source, different_source))
