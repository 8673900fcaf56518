"""What a figure shows, apart from how it is drawn. Matplotlib and the page both draw from these.

All text here is plain: each drawer escapes it for its own medium.
"""

import colorsys
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from featurefront.terminal import plain

# Okabe and Ito's blue and vermilion, which readers with colour blindness can tell apart.
BLUE, PICKED, GRAY, INK = "#0072B2", "#D55E00", "#8A94A0", "#1F2933"
# From least to most. They change fastest at the low end, where most of a front lies.
SHADES = ((0, "#0B1F40"), (0.14, "#0072B2"), (0.45, "#5CC4B0"), (1, "#F0E442"))

PALETTE = (BLUE, PICKED, "#009E73", "#CC79A7", "#E69F00", "#56B4E9")

Style = Literal["dots", "star", "line", "faint", "steps", "level", "rug", "band", "cloud"]
_COLORS = {"star": PICKED, "faint": GRAY, "steps": "#C5CCD4", "level": PICKED, "rug": "#C5CCD4"}


@dataclass(frozen=True)
class Axis:
    title: str
    limits: tuple[float, float]
    ticks: Sequence[float] | None = None  # None leaves them to the drawer
    is_log: bool = False
    is_share: bool = False
    names: list[str] | None = None  # of the ticks, if they are not numbers

    @classmethod
    def around(cls, title: str, values: Sequence[float], is_share: bool = False) -> Self:
        low, high = min(values), max(values)
        if low == high == 0:
            high = 0.1  # so that no tick is negative
        margin = 0.07 * (high - low) or 0.1 * abs(high)
        return cls(title, (low - margin, high + margin), is_share=is_share)

    @classmethod
    def counting(cls, title: str, values: Sequence[float], may_be_log: bool = True) -> Self:
        """Ticks at whole numbers only, on a log scale if the values span a factor of 50.

        >>> Axis.counting("", [2, 4]).ticks, Axis.counting("", [3, 300]).ticks
        ([2, 3, 4], [3, 10, 30, 100, 300])
        """
        low, high = min(values), max(values)
        if may_be_log and high >= 50 * low > 0:
            ticks = [tick for tick in _rounds((1,) if high > 500 * low else (1, 3)) if low <= tick <= high]
            return cls(title, (low / 1.3, high * 1.3), ticks, is_log=True)
        step = next(step for step in _rounds((1, 2, 5)) if (high - low) / step <= (7 if high < 1000 else 4))
        margin = max(0.5, 0.05 * (high - low))
        ticks = list(range(math.ceil(low / step) * step, int(high) + 1, step))
        return cls(title, (low - margin, high + margin), ticks)


def _rounds(leads: tuple[int, ...]) -> list[int]:
    return [lead * 10**power for power in range(15) for lead in leads]


@dataclass(frozen=True)
class Series:
    name: str  # for the legend; none if empty
    style: Style
    x: Sequence[float | None]  # None breaks a line
    y: Sequence[float | None]
    notes: list[list[str]] | None = None  # for each point, the lines that hovering shows
    depth: list[float] | None = None  # a third figure: a shade in two dimensions, an axis in three
    spans: list[tuple[float, float]] | None = None  # an interval around each y
    hue: int | None = None  # its place in the palette, among several of one style

    @property
    def color(self) -> str:
        if self.hue is None:
            return _COLORS.get(self.style, BLUE)
        if self.hue < len(PALETTE):
            return PALETTE[self.hue]
        # Each of many classes keeps one colour. The golden angle keeps any few of them apart.
        parts = colorsys.hls_to_rgb(0.382 * self.hue % 1, (0.25, 0.4, 0.55)[self.hue % 3], 0.65)
        return "#" + "".join(f"{round(255 * each):02X}" for each in parts)

    @property
    def areas(self) -> list[float]:
        """Of a cloud's points, from its depth, in square points."""
        return [5 + 70 * each / max(self.depth or [1]) for each in self.depth or []]

    @classmethod
    def rug(cls, places: Sequence[float], shares: Sequence[float], up: Axis, name: str = "") -> Self:
        """Bars along the foot of a panel, which show where the rows are."""
        floor, unit = up.limits[0], 0.13 * (up.limits[1] - up.limits[0]) / (max(shares) or 1)
        tops = [end for share in shares for end in (floor, floor + unit * share, None)]
        return cls(name, "rug", [end for place in places for end in (place, place, None)], tops)


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    side: Literal["left", "right"]


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    series: list[Series]
    depth: Axis | None = None
    labels: list[Label] = field(default_factory=list)
    title: str = ""


@dataclass(frozen=True)
class Bars:
    title: str
    lengths: list[float]  # from 0 to 1
    texts: list[str]

    @classmethod
    def of(cls, title: str, values: Sequence[float], form: str, full: float | None = None) -> Self:
        full = full or max(*values, 1e-12)
        texts = [percent(value) if form == "%" else format(value, form) for value in values]
        return cls(title, [max(0, value) / full for value in values], texts)


@dataclass(frozen=True)
class Grid:
    """Named rows, each with some cells that are filled or empty, and some bars."""

    row_title: str
    rows: list[str]
    is_picked: list[bool]
    bars: list[Bars]
    columns: list[str] = field(default_factory=list)
    cells: list[list[bool]] = field(default_factory=list)
    caption: str = ""


def printable(text: str) -> str:
    """With control characters spelt out, as in the terminal."""
    return text if text.isprintable() else plain(text).plain


def abridged(name: str, most: int = 28) -> str:
    """Long names often differ only at their ends, so the middle goes.

    >>> abridged("systolic pressure at visit 12", 16)
    'systolic …sit 12'
    """
    name, tail = printable(name), 2 * most // 5
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"


def percent(share: float) -> str:
    """Never rounded to none or to all.

    >>> [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
