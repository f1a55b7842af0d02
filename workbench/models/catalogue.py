"""The models by name, for the command and the dashboards' pickers. Listing them imports none of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from workbench import models
from workbench.errors import one_of

if TYPE_CHECKING:
    from workbench.models.base import Model


class Entry(NamedTuple):
    """``kind`` is a class in ``workbench.models``. A ``slow`` model is left out of default leaderboards."""

    kind: str
    summary: str
    slow: bool = False
    discriminates: bool = True
    settings: tuple[tuple[str, object], ...] = ()

    def make(self, **settings: object) -> Model:
        """An unfitted model."""
        return getattr(models, self.kind)(**dict(self.settings) | settings)


def _score(distance: str, summary: str) -> Entry:
    return Entry("ScoreBased", f"Score-based: {summary}", discriminates=False, settings=(("distance", distance),))


MODELS = {
    "normal": Entry("TwoLevelNormal", "Normal within and between sources"),
    "kernel": Entry("TwoLevelKernel", "Normal within sources, a kernel density between them"),
    "lindley-approximate": Entry("LindleyApproximate", "One feature: Lindley's formula for sources that differ widely"),
    "taylor": Entry("Taylor", "One feature: any smooth density between sources, by Taylor expansion"),
    "independence-normal": Entry("IndependenceNormal", "The product of each feature's normal LR (idiot's Bayes)"),
    "independence-kernel": Entry("IndependenceKernel", "The product of each feature's kernel LR (idiot's Bayes)"),
    "conjugate": Entry("Conjugate", "One feature: each source has its own variance, with a conjugate prior"),
    "non-informative": Entry("NonInformative", "One feature: each source has its own variance, with a flat prior"),
    "semi-conjugate": Entry("SemiConjugate", "One feature: each source has its own variance, apart from its mean"),
    "fully-bayesian": Entry("FullyBayesian", "One feature: semi-conjugate, with uncertain parameters", slow=True),
    "evett": Entry("Evett", "The control's own Student-t over a kernel density of the population"),
    "bozza": Entry("Bozza", "Each source has its own covariance; computed exactly"),
    "bozza-gibbs": Entry("BozzaGibbs", "Each source has its own covariance; by Gibbs sampling", slow=True),
    "three-level-normal": Entry("ThreeLevelNormal", "Sources, items and replicates, all normal"),
    "three-level-kernel": Entry("ThreeLevelKernel", "Sources, items and replicates; a kernel density between sources"),
    "exponential": Entry("Exponential", "One feature: exponential between sources"),
    "three-level-exponential": Entry(
        "Exponential", "One feature: exponential between sources, with items and replicates", settings=(("levels", 3),)
    ),
    "graphical-normal": Entry("GraphicalNormal", "Normal LRs on small groups of related features"),
    "graphical-kernel": Entry("GraphicalKernel", "Kernel LRs on small groups of related features"),
    "zeros-normal": Entry("ZerosNormal", "Which features are absent, and a normal LR on the others"),
    "zeros-kernel": Entry("ZerosKernel", "Which features are absent, and a kernel LR on the others"),
    "autocorrelated": Entry("Autocorrelated", "Rows in sequence, each like the one before (AR(1))"),
    "score-euclidean": _score("euclidean", "the straight-line distance"),
    "score-manhattan": _score("manhattan", "the sum of the features' differences"),
    "score-pearson": _score("pearson", "100(1 - r)/2 for the correlation r of two profiles"),
    "score-chebyshev": _score("chebyshev", "the largest difference in any feature"),
    "score-canberra": _score("canberra", "the sum of the features' relative differences"),
    "score-bray-curtis": _score("bray-curtis", "the summed difference over the summed size"),
    "score-cosine": _score("cosine", "one minus the cosine of the angle between two profiles"),
    "score-mahalanobis": _score("mahalanobis", "the distance in units of the spread within a source"),
}


def model_named(name: str, **settings: object) -> Model:
    """An unfitted model from ``MODELS``.

    Parameters
    ----------
    name
        A name that ``lr-workbench models`` lists.
    **settings
        Settings of that model's class.

    Returns
    -------
    Model
        The model, ready for ``fit``.

    Examples
    --------
    >>> model_named("score-manhattan", standardise=True)
    ScoreBased(distance='manhattan', standardise=True)
    """
    return MODELS[one_of(name, "model", MODELS)].make(**settings)
