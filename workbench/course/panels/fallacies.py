"""Counting the people who share a trait, and climbing from source to activity."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Floats
from workbench.charts import Axis, Label, Plot, Points, theme
from workbench.course.answers import digits, percent, ratio
from workbench.course.panels.parts import headline, lr_curves, lr_tile, steps, tile
from workbench.ui import Card, Panel

_ACROSS = 50


def _town(others: int, one_in: int) -> list[Card]:
    expected = others / one_in
    dots = np.arange(1, round(expected) + 1)
    plot = Plot(
        "Everyone who has this blood type",
        Axis("", (-1, _ACROSS), {}),
        Axis("", (10.8, -1.8), {}),
        [
            Points(dots % _ACROSS, dots // _ACROSS, name="others", color=theme.DIFFERENT, size=70, opacity=0.7),
            Points(0, 0, name="the source", color=theme.SAME, shape="diamond", size=190),
            Label(0, -1.1, text="the one who left the stain", color=theme.SAME, dx=-6),
        ],
        "Each round dot is a person who has the type by chance. Nothing in the blood tells them from the diamond.",
    )
    return [
        headline(
            tile("lr", "Likelihood ratio", one_in),
            tile("others", "Others expected to have it", expected),
            tile(
                "probability",
                "Probability that he is the source",
                1 / (1 + expected),
                percent,
                "with no other evidence",
            ),
        ),
        Card("people", plot, height=200),
    ]


def town() -> Panel:
    """A blood type in a town, as a count of people."""
    return Panel(
        _town,
        {
            "others": steps("Other possible sources", (10, 100, 1000, 10_000, 50_000, 200_000, 500_000), 10_000),
            "one_in": steps("The type is 1 in", (1000, 2000, 5000, 10_000, 100_000), 1000),
        },
    )


def activity_lr(source_lr: float, transfer: float, background: ArrayLike) -> Floats:
    """The LR of one group of agreeing glass on a jacket, for breaking the window against having nothing to do with it.

    ``transfer`` is the probability that the breaker still carries its glass, and ``background`` that such a person
    carries a group of unrelated glass. Nobody carries two unrelated groups.
    """
    chance = np.asarray(background)
    return 1 - transfer + transfer * (1 - chance) * source_lr / chance


def _activity(background: float, transfer: float, source: float) -> list[Card]:
    grid = np.linspace(0.02, 0.99, 98)
    named = {"activity": np.log10(activity_lr(source, transfer, grid)), "source": np.full(len(grid), np.log10(source))}
    axis = Axis(
        "Chance that such a person carries unrelated glass", (0, 1), {s: percent(s) for s in (0, 0.25, 0.5, 0.75, 1)}
    )
    plot = lr_curves(
        "One finding, two questions",
        axis,
        (-1.3, 4.8),
        grid,
        named,
        here=background,
        key=(0.75, 0.95),
        caption="All of these probabilities are invented.",
    )
    return [
        headline(
            tile("source", "Source-level LR", source, digits),
            lr_tile("activity", "Activity-level LR", float(np.log10(activity_lr(source, transfer, background)))),
            tile("nothing", "Activity-level LR of finding no glass", 1 - transfer, ratio),
        ),
        Card("lrs", plot),
    ]


def activity() -> Panel:
    """How transfer and background glass turn a source-level LR into an activity-level one."""
    return Panel(
        _activity,
        {
            "background": steps("Carries unrelated glass", (0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95), 0.1, percent),
            "transfer": steps("Breaker still has its glass", (0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9), 0.6, percent),
            "source": steps("Source-level LR", (10, 30, 100, 300, 1000), 100),
        },
    )
