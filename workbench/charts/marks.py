"""The few shapes that every chart is drawn with, in data coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from numpy.typing import ArrayLike

from workbench.charts.theme import INK, SOLID


@dataclass(frozen=True)
class Axis:
    """``ticks`` maps positions to their labels; without it the axis is numbered. Empty, it has no ticks."""

    title: str
    domain: tuple[float, float]
    ticks: Mapping[float, str] | None = None


@dataclass(frozen=True)
class Mark:
    """The fields in ``columns`` broadcast against one another. A mark with a ``name`` appears in the chart's CSV."""

    layer: ClassVar[str]
    columns: ClassVar[tuple[str, ...]] = ("x", "y")

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    name: str = ""
    color: str = INK
    opacity: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Line(Mark):
    layer = "lines"
    dash: Sequence[int] = SOLID
    width: float = 2.5


@dataclass(frozen=True, kw_only=True)
class Area(Mark):
    """The band between ``y`` and ``y2``."""

    layer = "areas"
    columns = ("x", "y", "y2")
    y2: ArrayLike = 0.0
    opacity: float = 0.16


@dataclass(frozen=True, kw_only=True)
class Boxes(Mark):
    layer = "boxes"
    columns = ("x", "y", "x2", "y2")
    x2: ArrayLike
    y2: ArrayLike


@dataclass(frozen=True, kw_only=True)
class Points(Mark):
    """``keys``, one a point, are shown on hover and reported on a click."""

    layer = "points"
    shape: str = "circle"
    size: float = 70
    keys: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Label(Mark):
    """One piece of text, moved from its point by ``dx`` and ``dy`` pixels."""

    layer = "labels"
    text: str
    align: str = "left"
    dx: float = 0
    dy: float = 0
