"""One feature: the population, the two samples, and how the LR changes as they move."""

from collections.abc import Mapping

import numpy as np

from workbench.arrays import Floats
from workbench.charts import theme
from workbench.charts.guides import horizontal, lr_axis, vertical
from workbench.charts.marks import Area, Axis, Boxes, Label, Line, Mark, Points
from workbench.charts.plot import Plot

_SAMPLES = (("control", theme.CONTROL, "circle", theme.SOLID), ("recovered", theme.RECOVERED, "diamond", theme.DASHED))


def population(
    axis: Axis, grid: Floats, outline: tuple[str, Floats], estimate: Floats, means: tuple[float, float], top: float
) -> Plot:
    """The population (its true density or its histogram, named), its kernel estimate, and the two sample means."""
    name, density = outline
    marks: list[Mark] = [
        Area(grid, density, name=name, color=theme.POPULATION, opacity=0.25),
        Line(grid, estimate, name="kernel estimate", color=theme.POPULATION, width=2),
        Boxes(
            grid[0],
            0.9 * top,
            x2=np.interp(0.045, [0, 1], axis.domain),
            y2=0.98 * top,
            color=theme.POPULATION,
            opacity=0.25,
        ),
        Label(grid[0], 0.94 * top, text=name, color=theme.POPULATION, dx=16),
        Line(np.interp([0, 0.045], [0, 1], axis.domain), 0.81 * top, color=theme.POPULATION, width=2),
        Label(grid[0], 0.81 * top, text="kernel", color=theme.POPULATION, dx=16),
    ]
    for mean, height, (role, color, shape, dash) in zip(means, (0.58, 0.44), _SAMPLES, strict=True):
        side = -1 if mean > np.interp(0.74, [0, 1], axis.domain) else 1
        marks += [
            Line(mean, [0, height * top], color=color, dash=dash, width=2),
            Points(mean, height * top, name=role, color=color, shape=shape, size=90),
            Label(mean, height * top, text=role, color=color, dx=8 * side, align="left" if side > 0 else "right"),
        ]
    return Plot("Rarity: the population", axis, Axis("Density", (0, top), {}), marks)


def close_up(control: Floats, recovered: Floats, sigma: float, reach: float) -> Plot:
    """Each measurement, under a bell that shows how well its sample's mean is known."""
    origin = control.mean()
    marks: list[Mark] = []
    for rows, height, (role, color, shape, dash) in zip((control, recovered), (-0.12, -0.3), _SAMPLES, strict=True):
        z = np.linspace(-4, 4, 49)
        x, bell = rows.mean() - origin + z * sigma / np.sqrt(len(rows)), np.exp(-(z**2) / 2)
        side = 1 if (role == "recovered") == (recovered.mean() >= origin) else -1
        marks += [
            Area(x, bell, color=color),
            Line(x, bell, color=color, dash=dash, width=2),
            Points(rows - origin, height, name=role, color=color, shape=shape, size=45, opacity=0.85),
            Label(side * reach, 1.15, text=role, color=color, align="right" if side > 0 else "left", dx=-4 * side),
        ]
    return Plot(
        "Similarity: close up",
        Axis("Distance from the control mean", (-reach, reach)),
        Axis("", (-0.42, 1.25), {}),
        marks,
    )


def lr_curves(
    title: str,
    axis: Axis,
    grid: Floats,
    curves: Mapping[str, Floats],
    here: tuple[float, float],
    domain: tuple[float, float],
    caption: str,
    key_top: float,
) -> Plot:
    """log10 LRs by model along a grid, with a dot at the present case."""
    marks: list[Mark] = [horizontal(0), vertical(here[0], dash=theme.DOTTED)]
    for place, ((name, lrs), (color, dash)) in enumerate(zip(curves.items(), theme.SERIES, strict=False)):
        height = np.interp(key_top - 0.11 * place, [0, 1], domain)
        ends = np.interp([0.02, 0.1], [0, 1], axis.domain)
        marks += [
            Line(grid, lrs, name=name, color=color, dash=dash),
            Line(ends, height, color=color, dash=dash),
            Label(ends[1], height, text=name, color=color, dx=5),
        ]
    return Plot(title, axis, lr_axis(*domain, "Likelihood ratio", ticks=5), [*marks, Points(*here, size=90)], caption)
