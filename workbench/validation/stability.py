"""How much Cllr depends on which speakers were drawn: the experiments of Wang, Hughes and Foulkes (2019)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.arrays import Floats
from workbench.calibration import Calibrator, Logistic
from workbench.calibration.classes import sorted_classes
from workbench.errors import InputError, listing
from workbench.validation.entropy import cllr

EXPERIMENTS = ("both", "training", "test")


@dataclass(frozen=True, eq=False)
class Study:
    """The Cllr of each repeat, and what was drawn afresh for it."""

    cllr: Floats
    vary: str
    speakers: int
    notes: tuple[str, ...] = ()

    def summary(self) -> pd.Series:
        """One column of the paper's tables."""
        least, lower, median, upper, most = np.percentile(self.cllr, [0, 25, 50, 75, 100])
        figures = {"minimum": least, "first quartile": lower, "median": median, "third quartile": upper}
        figures |= {"maximum": most, "interquartile range": upper - lower, "overall range": most - least}
        return pd.Series(figures, name=self.vary)

    def _repr_html_(self) -> str:
        return self.summary().to_frame().to_html(float_format="{:.3f}".format)


def simulate_scores(
    *,
    same_mean: float = 0.5,
    same_sd: float = 0.25,
    different_mean: float = -0.5,
    different_sd: float = 0.5,
    seed: int = 0,
) -> dict[str, Floats]:
    """1,000 ``same_source`` and 99,000 ``different_source`` normal scores.

    The paper's sets (a), (b) and (c) have ``same_mean`` 0.5, 0.75 and 1.
    """
    if not (same_sd > 0 and different_sd > 0):
        raise InputError("The standard deviations of the scores must be above zero.")
    rng = np.random.default_rng(seed)
    return {
        "same_source": rng.normal(same_mean, same_sd, 1000),
        "different_source": rng.normal(different_mean, different_sd, 99_000),
    }


def score_sampling(
    *,
    same_source: ArrayLike,
    different_source: ArrayLike,
    vary: str = "both",
    speakers: int = 20,
    repeats: int = 100,
    calibrator: Calibrator | None = None,
    seed: int = 0,
) -> Study:
    """Repeatedly calibrate on the scores of some speakers and take the Cllr of as many others.

    A set has one same-source score for each speaker and one different-source score for each ordered pair of them.
    No score is in both the training and the test set. ``vary`` says which sets are drawn afresh in each repeat:
    ``"both"``, ``"training"`` or ``"test"``. The default calibrator is logistic.
    """
    pools = sorted_classes(same_source, different_source)
    if vary not in EXPERIMENTS:
        raise InputError(f"'vary' must be one of {listing(EXPERIMENTS)}, not '{vary}'.")
    if speakers < 2 or repeats < 1:
        raise InputError("Score sampling needs at least 2 speakers and 1 repeat.")
    if len(pools[0]) < 2 * speakers or len(pools[1]) < 2:
        raise InputError(
            f"Separate training and test sets of {speakers:,} speakers need {2 * speakers:,} same-source scores and"
            f" some different-source ones, but there are {len(pools[0]):,} and {len(pools[1]):,}. Use fewer speakers."
        )
    wanted = speakers * (speakers - 1)
    sizes = speakers, min(wanted, len(pools[1]) // 2)
    notes = (f"Each set has {sizes[1]:,} different-source scores, not {wanted:,}: half of all that there are.",)
    rng = np.random.default_rng(seed)

    def draw(source: list[Floats], sets: int) -> list[tuple[Floats, ...]]:
        picked = (rng.choice(pool, (sets, size), replace=False) for pool, size in zip(source, sizes, strict=True))
        return list(zip(*picked, strict=True))

    shuffled = [rng.permutation(pool) for pool in pools]
    fixed = tuple(pool[:size] for pool, size in zip(shuffled, sizes, strict=True))
    rest = [pool[size:] for pool, size in zip(shuffled, sizes, strict=True)]
    costs = np.empty(repeats)
    for repeat in range(repeats):
        if vary == "both":
            training, test = draw(shuffled, 2)
        else:
            training, test = (*draw(rest, 1), fixed) if vary == "training" else (fixed, *draw(rest, 1))
        if vary != "test" or repeat == 0:
            fitted = (calibrator or Logistic()).fitted_on(same_source=training[0], different_source=training[1])
        costs[repeat] = cllr(fitted.log10_lr(test[0]), fitted.log10_lr(test[1]))
    return Study(costs, vary, speakers, notes if sizes[1] < wanted else ())
