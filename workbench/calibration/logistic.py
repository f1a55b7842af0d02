"""Logistic regression with the two classes weighted equally, for calibration and for fusion."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit

from workbench.arrays import LN10, Floats, Ints
from workbench.calibration.base import Calibrator
from workbench.models.given import Parameters, number, vector

_GROUPS = 300  # in each half of a long list of scores
_TOLERANCE = 1e-11


def softplus(x: Floats) -> Floats:
    """log(1 + eˣ), without overflow, and several times faster than ``np.logaddexp``."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.minimum(np.abs(x), 700)))


@lru_cache(maxsize=64)
def _group_starts(count: int) -> Ints:
    ranks = np.geomspace(1, count / 2, _GROUPS).astype(np.intp)
    return np.unique(np.r_[0, ranks, count - ranks])


def condensed(scores: Floats) -> tuple[Floats, Floats]:
    """A few hundred weighted rows that stand for many scores of one system.

    Neighbours in rank are averaged, in groups that shrink to single scores in both tails.
    """
    if scores.shape[1] > 1 or len(scores) <= 4 * _GROUPS:
        return scores, np.ones(len(scores))
    starts = _group_starts(len(scores))
    sizes = np.diff(starts, append=len(scores)).astype(float)
    return (np.add.reduceat(np.sort(scores[:, 0]), starts) / sizes)[:, None], sizes


def _regress(design: Floats, sign: Floats, weight: Floats, firth: bool) -> Floats:
    """Newton's method with step halving, on a design of full rank. ``sign`` is +1 for same source, else −1."""

    def evaluate(beta: Floats) -> tuple[float, Floats, Floats, Floats]:
        margin = sign * (design @ beta)
        wrong = expit(-margin)
        spread = weight * wrong * expit(margin)
        information = (design.T * spread) @ design
        loss = weight @ softplus(-margin) - (np.linalg.slogdet(information)[1] / 2 if firth else 0)
        return float(loss), wrong, spread, information

    beta = np.zeros(design.shape[1])
    loss, wrong, spread, information = evaluate(beta)
    for _ in range(200):
        try:
            inverse = np.linalg.inv(information)
        except np.linalg.LinAlgError:  # separated classes without the penalty: there is no optimum
            break
        pull = weight * wrong
        if firth:
            pull += spread * np.einsum("ij,ij->i", design @ inverse, design) * (wrong - 0.5)
        gradient = design.T @ (sign * pull)
        step = inverse @ gradient
        if gradient @ step < _TOLERANCE:
            break
        for _ in range(40):
            if (trial := evaluate(beta + step))[0] <= loss - 0.1 * (gradient @ step):
                break
            step /= 2
        else:
            break
        beta += step
        loss, wrong, spread, information = trial
    return beta


class Linear(Calibrator):
    """log10 LR = ``intercept`` + ``slopes`` · inputs, where each input is a rising function of one system's score."""

    @abstractmethod
    def _inputs(self, scores: Floats) -> Floats: ...

    def _restore(self, parameters: Parameters) -> None:
        self.intercept = number(parameters["intercept"], "intercept")
        self.slopes = vector(parameters["slopes"], "slopes", self._systems, "systems")
        self.parameters = {"intercept": self.intercept, "slopes": self.slopes}

    def _log10_lr(self, scores: Floats) -> Floats:
        inputs = self._inputs(scores)
        return (inputs[:, 0] * self.slopes[0] if len(self.slopes) == 1 else inputs @ self.slopes) + self.intercept


@dataclass(eq=False, kw_only=True)
class Logistic(Linear):
    """log10 LR = ``intercept`` + ``slopes`` · scores (Brümmer et al. 2007).

    Parameters
    ----------
    penalised
        Add Firth's (1993) penalty, which keeps the fit finite on separated classes, fades as data grow, and does not
        depend on the scores' units. False gives the textbook fit.
    compress
        If given, regress on asinh(score / compress), so that far-out scores count by their order of magnitude.

    Examples
    --------
    >>> fitted = Logistic().fit(same_source=[1, 2, 4], different_source=[-3, -1, 0, 1.5])
    >>> fitted.log10_lr([-2, 1, 3]).round(2)
    array([-0.86,  0.03,  0.63])
    """

    title = "logistic"
    penalised: bool = True
    compress: float | None = None

    def _inputs(self, scores: Floats) -> Floats:
        return scores if self.compress is None else np.arcsinh(scores / number(self.compress, "compress", above=0))

    def _fit(self, same: Floats, different: Floats) -> None:
        classes = [condensed(s) if self.penalised else (s, np.ones(len(s))) for s in (same, different)]
        inputs = self._inputs(np.vstack([rows for rows, _ in classes]))
        share = np.concatenate([sizes / sizes.sum() / 2 for _, sizes in classes])
        sign = np.repeat([1.0, -1.0], [len(sizes) for _, sizes in classes])
        # Whitening drops constant and repeated systems, and keeps the equations well conditioned.
        centre = np.median(inputs[sign > 0], axis=0)
        scale = np.abs(inputs - centre).max(axis=0)
        scale[scale == 0] = 1
        scaled = (inputs - centre) / scale
        variances, directions = np.linalg.eigh((scaled.T * share) @ scaled)
        kept = variances > 1e-12 * variances.max()
        whiten = directions[:, kept] / np.sqrt(variances[kept])
        design = np.column_stack([np.ones(len(sign)), scaled @ whiten])
        effective_size = 4 / (1 / len(same) + 1 / len(different))
        beta = _regress(design, sign, share * effective_size, self.penalised) / LN10
        slopes = whiten @ beta[1:] / scale
        self._restore({"intercept": beta[0] - slopes @ centre, "slopes": slopes})
