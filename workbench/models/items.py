"""The middle level: items (fragments, or recording sessions) within a source, each measured several times."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import LN2PI, Floats
from workbench.data import Measurements
from workbench.errors import InputError
from workbench.models.estimation import Axes, diagonalise, estimate_within
from workbench.models.given import Parameters, covariance
from workbench.models.weighted import Weighted


@dataclass(frozen=True)
class Items:
    """``rows`` has the items as its sources; ``means`` has one row for each item, under its real source."""

    rows: Measurements
    means: Measurements

    @classmethod
    def of(cls, samples: Measurements) -> "Items":
        if samples.items is None and samples.counts.max() > 1:
            raise InputError(
                f"A three-level model needs to know which rows of {samples.name} are replicates of one item (a"
                " fragment, or a session). Name the item column, or choose a two-level model."
            )
        rows = replace(samples, sources=samples.item_codes, items=None)
        first = np.unique(rows.codes, return_index=True)[1]
        return cls(rows, replace(samples, values=rows.means, sources=samples.sources[first], items=None))

    def summarise(self, axes: Axes) -> Weighted:
        """Combine each source's item means by precision, where U is the identity and V is ``axes.between``."""
        items, total = Weighted.of(axes.summarise(self.rows), axes), self.means.totals
        each = 1 / (axes.between + 1 / items.precision)
        precision = total(each)
        mean = total(each * items.mean) / precision
        agreement = np.sum(np.log(each) - LN2PI - each * (items.mean - mean[self.means.codes]) ** 2, axis=1) / 2
        return Weighted(precision, mean, total(items.rest + agreement) - np.sum(np.log(precision) - LN2PI, axis=1) / 2)

    def covariance(self, within: Floats) -> Floats:
        """V: the moment estimate, then EM steps to the restricted maximum likelihood. Balanced data need no steps."""
        means, features = self.means, self.means.features
        if (freedom := len(means) - len(means.counts)) == 0:
            raise InputError(
                f"Every source in {means.name} has one item, so nothing shows how items differ. Check the item"
                " column, or choose a two-level model."
            )
        noise = np.sum((1 - 1 / means.counts[means.codes]) / self.rows.counts)
        estimate = (means.residuals.T @ means.residuals - noise * within) / freedom
        if np.ptp(self.rows.counts) == 0:
            return estimate
        for _ in range(200):
            axes = diagonalise(means.values.mean(axis=0), within, estimate, features)
            z, each = axes(means.values), 1 / (axes.between + 1 / self.rows.counts[:, None])
            precision, kept = means.totals(each)[means.codes], axes.between * each
            effects = kept * (z - means.totals(each * z)[means.codes] / precision)
            step = effects.T @ effects / len(z) + np.diag(np.mean(axes.between * (1 - kept) + kept**2 / precision, 0))
            estimate = axes.covariance_in_units(step)
            if np.abs(step - np.diag(axes.between)).max() < 1e-7 * (1 + axes.between.max()):
                break
        return estimate


def item_covariances(axes: Axes) -> Parameters:
    """U and V from ``item_axes``, under the names ``within`` and ``between_items``."""
    return dict(zip(("within", "between_items"), axes.covariances().values(), strict=True))


def item_axes(
    background: Measurements, origin: Floats, within: ArrayLike | None, items: ArrayLike | None, shrinkage: bool = False
) -> Axes:
    """Coordinates in which U is the identity and V is diagonal, each estimated unless it is given."""
    p = len(background.features)
    if within is None or items is None:
        if background.items is None:
            raise InputError(
                f"A three-level model needs an item column in {background.name}, naming the fragment or session that"
                " each row comes from. Name that column, or choose a two-level model."
            )
        grouped = Items.of(background)
        if within is None and grouped.rows.counts.max() == 1:
            raise InputError(
                f"Every item in {background.name} has one row, so items and replicates cannot be told apart."
                " Choose a two-level model."
            )
    u = estimate_within(grouped.rows, shrinkage=shrinkage) if within is None else covariance(within, "within", p)
    v = grouped.covariance(u) if items is None else covariance(items, "between_items", p)
    axes = diagonalise(
        origin, u, v, background.features, grouped.means.residuals if shrinkage and items is None else None
    )
    note = (
        "Items differ no more than their replicates do, in some direction; their variance there was set to almost zero."
    )
    return replace(axes, notes=(note,) if axes.notes else ())
