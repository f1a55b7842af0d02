"""Counting the people who share a trait, and climbing from source to activity."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Floats
from workbench.charts import Axis, Label, Plot, Points, theme
from workbench.course.panels.parts import as_lr, as_percent, headline, in_full, lr_curves, lr_tile, steps, tile
from workbench.formatting import percent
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
            Points(dots % _ACROSS, dots // _ACROSS, color=theme.DIFFERENT, size=70, opacity=0.7),
            Points(0, 0, color=theme.SAME, shape="diamond", size=190),
            Label(0, -1.1, text="the one who left the stain", color=theme.SAME, dx=-6),
        ],
        "Each round dot is a person who has the type by chance. Nothing in the blood tells them from the diamond.",
        numbers={"who": ["the source", "others expected to have the type"], "people": [1, expected]},
    )
    return [
        headline(
            tile("lr", "Likelihood ratio", one_in, as_lr),
            tile("others", "Others expected to have it", expected, in_full),
            tile(
                "probability",
                "Probability that he is the source",
                1 / (1 + expected),
                as_percent,
                "with no other evidence",
            ),
        ),
        Card("people", plot, height=200),
    ]


def town() -> Panel:
    """A blood type in a town, as a count of people.

    Returns
    -------
    Panel
        Its controls are ``others`` and ``one_in``.

    Examples
    --------
    >>> panel = town()
    >>> panel.set(others=200_000)
    >>> list(panel.board.cards)
    ['headline', 'people']
    """
    return Panel(
        _town,
        {
            "others": steps("Other possible sources", (10, 100, 1000, 10_000, 50_000, 200_000, 500_000), 10_000),
            "one_in": steps("The type is 1 in", (1000, 2000, 5000, 10_000, 100_000), 1000),
        },
    )


def activity_lr(source_lr: float, transfer: float, background: ArrayLike) -> Floats:
    """The LR of one group of agreeing glass on a jacket, for breaking the window against having nothing to do with it.

    Nobody carries two unrelated groups.

    Parameters
    ----------
    source_lr
        The LR of the glass coming from the window, against its coming from elsewhere.
    transfer
        The probability that the breaker still carries the window's glass.
    background
        The probability that such a person carries a group of unrelated glass. It may be an array.

    Returns
    -------
    ndarray
        The LR itself, not its logarithm.

    Examples
    --------
    >>> float(activity_lr(100, transfer=0.5, background=0.5))
    50.5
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
        caption="All of these probabilities are invented.",
    )
    return [
        headline(
            tile("source", "Source-level LR", source, as_lr),
            lr_tile("activity", "Activity-level LR", float(np.log10(activity_lr(source, transfer, background)))),
            lr_tile("nothing", "Activity-level LR of finding no glass", np.log10(1 - transfer)),
        ),
        Card("lrs", plot),
    ]


def activity() -> Panel:
    """How transfer and background glass turn a source-level LR into an activity-level one.

    Returns
    -------
    Panel
        Its controls are ``background``, ``transfer`` and ``source``.

    Examples
    --------
    >>> panel = activity()
    >>> panel.set(background=0.9)
    >>> list(panel.board.cards)
    ['headline', 'lrs']
    """
    return Panel(
        _activity,
        {
            "background": steps(
                "Carries unrelated glass", (0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95), 0.1, as_percent
            ),
            "transfer": steps(
                "Breaker still has its glass", (0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9), 0.6, as_percent
            ),
            "source": steps("Source-level LR", (10, 30, 100, 300, 1000), 100),
        },
    )
