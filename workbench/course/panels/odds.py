"""What an LR does to odds, how several combine, and why no other measure will do."""

import math
from dataclasses import replace

import numpy as np

from workbench.charts import Boxes, Label, Line, Plot, Points, theme
from workbench.charts.court import kaye
from workbench.charts.guides import lr_axis, rows_axis, vertical
from workbench.charts.marks import Mark
from workbench.course.panels.parts import as_lr, as_percent, headline, lr_tile, steps, tile
from workbench.formatting import decimal
from workbench.reporting.odds import TABLE_PRIORS, Odds, step
from workbench.ui import Card, Panel, markup

_PRIORS = tuple(10.0**power for power in range(-6, 3))
_LRS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000)


def _worded(prior: float, *lrs: float) -> str:
    """The odds after these LRs, exactly."""
    odds = Odds.of(round(math.log10(prior)))
    for lr in lrs:
        odds = odds.after(math.log10(lr))
    return str(odds)


def _bayes(prior: float, lr: float) -> list[Card]:
    probability = prior * lr / (1 + prior * lr)
    chart = kaye(math.log10(lr))
    curves = [mark for mark in chart.marks if isinstance(mark, Line) and mark.name]
    lines = [replace(curve, name=name) for curve, name in zip(curves, ("without the LR", "with the LR"), strict=True)]
    here = Points(math.log10(prior), probability, color=theme.SAME, size=170)
    rows = [(_worded(10.0**power), step(math.log10(lr)), _worded(10.0**power, lr)) for power in TABLE_PRIORS]
    table = markup.join(
        markup.heading("Four jurors, one LR"), markup.table(("Prior odds", "LR", "Posterior odds"), rows, (0, 1, 2))
    )
    return [
        headline(
            tile("prior", "Prior odds", prior, _worded),
            tile("lr", "× Likelihood ratio", lr, as_lr),
            tile("posterior", "= Posterior odds", prior * lr, lambda _: _worded(prior, lr)),
            tile("probability", "As a probability", probability, as_percent),
        ),
        Card("kaye", replace(chart, title="Kaye's chart", marks=[*lines, here], legend=lines), 8, height=250),
        Card("table", table, 4),
    ]


def bayes() -> Panel:
    """Prior odds times an LR, as numbers, as a table and as Kaye's chart.

    Returns
    -------
    Panel
        Its controls are ``prior`` and ``lr``.

    Examples
    --------
    >>> panel = bayes()
    >>> panel.set(lr=100)
    >>> list(panel.board.cards)
    ['headline', 'kaye', 'table']
    """
    return Panel(
        _bayes, {"prior": steps("Prior odds", _PRIORS, 1, _worded), "lr": steps("Likelihood ratio", _LRS, 1000, as_lr)}
    )


def _weights(prior: float, **lrs: float) -> list[Card]:
    ends = np.cumsum(np.log10([prior, *lrs.values()]))
    last = len(lrs) + 1
    marks: list[Mark] = [vertical(0), Points(ends[[0, -1]], [0, last], size=150)]
    for row, lr in enumerate(lrs.values(), 1):
        start, end = ends[row - 1 : row + 1]
        color = theme.SAME if lr >= 1 else theme.DIFFERENT
        marks += [
            Boxes(start, row - 0.3, x2=end, y2=row + 0.3, color=color),
            Line(start, [row - 1, row + 0.3], width=1),
            Label(
                max(start, end),
                row,
                text=f"{step(math.log10(lr))}: weight {decimal(math.log10(lr))}",
                color=color,
                dx=8,
            ),
        ]
    plot = Plot(
        "Weights of evidence add, like steps along a ruler",
        lr_axis(-6.4, 6.4, "Odds on the prosecution's proposition", ticks=7),
        rows_axis(["prior", *lrs, "posterior"]),
        [*marks, Line(ends[-1], [last - 1, last], width=1)],
        numbers={"step": ["prior", *lrs], "LR": [np.nan, *lrs.values()], "odds after it": 10**ends},
    )
    together = math.prod(lrs.values())
    return [
        headline(
            lr_tile("lr", "LR of all three", math.log10(together)),
            tile("weight", "Total weight", round(math.log10(together), 9)),
            tile("posterior", "Posterior odds", prior * together, lambda _: _worded(prior, *lrs.values())),
        ),
        Card("weights", plot, height=220),
    ]


def weights() -> Panel:
    """Three independent findings, one after another.

    Returns
    -------
    Panel
        Its controls are ``shoe``, ``fibres``, ``witness`` and ``prior``.

    Examples
    --------
    >>> panel = weights()
    >>> panel.set(fibres=10)
    >>> list(panel.board.cards)
    ['headline', 'weights']
    """
    findings = {
        "shoe": ("LR of the shoe mark", 1000),
        "fibres": ("LR of the fibres", 1),
        "witness": ("LR of the witness", 1),
    }
    sliders = {name: steps(label, _LRS[1:-2], value, as_lr) for name, (label, value) in findings.items()}
    return Panel(_weights, sliders | {"prior": steps("Prior odds", _PRIORS[2:7], 1e-4, _worded)})


def _irrelevance(tosses: int) -> list[Card]:
    x, y = 0.8 / 2**tosses, 0.1 / 2**tosses
    return [
        headline(
            tile("x", "x, if the prosecution is right", x),
            tile("y", "y, if the defence is right", y),
            tile("difference", "Difference, x − y", x - y),
            tile("ratio", "Ratio, x / y", x / y),
        )
    ]


def irrelevance() -> Panel:
    """Good's argument: tosses of a coin, added to the evidence, change every measure but the ratio.

    Returns
    -------
    Panel
        Its control is ``tosses``.

    Examples
    --------
    >>> panel = irrelevance()
    >>> panel.set(tosses=3)
    >>> list(panel.board.cards)
    ['headline']
    """
    return Panel(_irrelevance, {"tosses": steps("Coin tosses added", range(7), 0)})
