"""Charts as Matplotlib figures, made without pyplot and its global state."""

import io
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, NullLocator

from featurefront.present.report.charts import (
    BLUE,
    INK,
    PICKED,
    SHADES,
    Axis,
    Bars,
    Grid,
    Panel,
    Series,
    abridged,
)

Chart = Panel | Grid

# Sizes in inches.
_PANEL = (4.2, 3.3)
_LONE_PANEL = (6.6, 4.2)
_CELL, _BAR, _CHARACTER, _LINE = 0.2, 1.5, 0.075, 0.16
_FONTS_OF_OTHER_SCRIPTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"),
)


class NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used. This one shows itself."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def draw(charts: Sequence[Chart], across: int | None = None) -> Figure:
    """The charts side by side: by default two to a row, or three where that fills the rows."""
    panel = _LONE_PANEL if len(charts) == 1 else _PANEL
    sizes = [panel if isinstance(chart, Panel) else _size(chart) for chart in charts]
    across = across or (3 if len(charts) % 3 == 0 or len(charts) > 4 else 2)
    widths, n_rows = [width for width, _ in sizes[:across]], -(-len(charts) // across)
    size = (sum(widths), n_rows * max(height for _, height in sizes))
    figure = NotebookFigure(figsize=size, layout=ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.06))
    parts = figure.subfigures(n_rows, len(widths), squeeze=False, width_ratios=widths, wspace=0.04)
    for chart, part in zip(charts, parts.flat, strict=False):
        if isinstance(chart, Panel):
            _draw_panel(part, chart)
        else:
            _draw_grid(part, chart)
    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False, fontfamily=[*text.get_fontfamily(), *_fallback_fonts()])
    return figure


@cache
def _fallback_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _FONTS_OF_OTHER_SCRIPTS if name in installed]


def _draw_panel(part: FigureBase, panel: Panel) -> None:
    axes = part.add_subplot()
    handles = [_draw_series(axes, series) for series in panel.series]
    for series, drawn in zip(panel.series, handles, strict=True):
        if panel.depth and series.style == "dots":
            bar = part.colorbar(drawn, ax=axes, label=panel.depth.title, aspect=30, pad=0.02)
            bar.outline.set_visible(False)
            _set_ticks(bar.ax.yaxis, panel.depth, drawn.get_clim())
    for label in panel.labels:
        align, shift = ("left", 9) if label.side == "right" else ("right", -9)
        place: dict[str, Any] = {
            "xytext": (shift, 0),
            "textcoords": "offset points",
            "ha": align,
            "va": "center",
        }
        axes.annotate(label.text, (label.x, label.y), fontsize=8, **place)
    for name, axis in {"x": panel.x, "y": panel.y}.items():
        axes.set(**{f"{name}scale": "log" if axis.is_log else "linear"})
        axes.set(**{f"{name}lim": axis.limits, f"{name}label": axis.title})
        _set_ticks(getattr(axes, f"{name}axis"), axis, axis.limits)
    axes.grid(color="#E8ECF0")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    if panel.title:
        part.suptitle(panel.title, x=0.02, ha="left", fontsize=11, fontweight="bold")
    if named := [
        (each, series.name) for each, series in zip(handles, panel.series, strict=True) if series.name
    ]:
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 2}
        axes.legend(*zip(*named, strict=True), frameon=False, fontsize=9, borderpad=0, **place)


def _draw_series(axes: Axes, series: Series) -> Any:
    look: dict[str, Any] = {"color": series.color, "label": series.name}
    x, y = np.array(series.x, float), np.array(series.y, float)
    if series.style == "cloud":
        return axes.scatter(x, y, series.areas, alpha=0.4, lw=0, **look)
    if series.spans and series.style == "band":
        axes.fill_between(x, *np.transpose(series.spans), color=series.color, lw=0, alpha=0.15)
    elif series.spans:
        axes.vlines(x, *np.transpose(series.spans), color=series.color, lw=1, alpha=0.55)
    if series.style == "star":
        return axes.scatter(x, y, 190, marker="*", edgecolors=INK, lw=0.6, zorder=4, **look)
    if series.style == "dots":
        if series.depth:
            look |= {"color": None, "c": series.depth, "cmap": LinearSegmentedColormap.from_list("", SHADES)}
        area = 45 if len(series.x) < 150 else 16
        return axes.scatter(x, y, area, edgecolors=INK, lw=0.4, zorder=3, **look)
    if series.style == "rug":
        look |= {"lw": 4, "solid_capstyle": "butt"}
    return axes.plot(
        x,
        y,
        drawstyle="steps-post" if series.style == "steps" else "default",
        linestyle="--" if series.style == "level" else "-",
        marker="." if series.notes and len(series.x) < 60 else "",
        **look,
    )[0]


def _set_ticks(drawn: Any, axis: Axis, limits: tuple[float, float]) -> None:
    if axis.names:
        drawn.set_ticks(axis.ticks, axis.names, fontsize=9)
    elif ticks := [tick for tick in axis.ticks or [] if limits[0] <= tick <= limits[1]]:
        drawn.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
        drawn.set_minor_locator(NullLocator())
    elif axis.is_share:
        drawn.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")
    else:
        is_long = max(map(abs, limits)) >= 10_000  # a year takes no comma
        drawn.set_major_formatter(
            lambda value, _: format(round(value, 12) + 0, ",.10g" if is_long else ".10g")
        )
        if is_long and not axis.is_log:
            drawn.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _longest(names: list[str]) -> float:
    return _CHARACTER * max((len(abridged(name)) for name in names), default=0)


def _widths(grid: Grid) -> list[float]:
    return ([_CELL * len(grid.columns)] if grid.columns else []) + [_BAR] * len(grid.bars)


def _width(grid: Grid) -> float:
    return 0.7 + _longest(grid.rows) + sum(_widths(grid))


def _caption(grid: Grid) -> list[str]:
    return textwrap.wrap(
        ("★ is the pick. " if any(grid.is_picked) else "") + grid.caption, int(_width(grid) / 0.066)
    )


def _size(grid: Grid) -> tuple[float, float]:
    head = max(0.3, _longest(grid.columns))
    return _width(grid), 0.45 + head + _CELL * max(3, len(grid.rows)) + _LINE * len(_caption(grid))


def _draw_grid(part: FigureBase, grid: Grid) -> None:
    widths = _widths(grid)
    every = part.subplots(1, len(widths), width_ratios=widths, sharey=True, squeeze=False)[0]
    for axes in every:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=9)
    if grid.columns:
        _draw_cells(every[0], grid)
    for axes, bars in zip(every[-len(grid.bars) :], grid.bars, strict=True):
        _draw_bars(axes, bars, grid.is_picked)
    rows = zip(grid.rows, grid.is_picked, strict=True)
    every[0].set_yticks(
        range(len(grid.rows)), [("★ " if is_picked else "") + abridged(row) for row, is_picked in rows]
    )
    every[0].set(ylim=(max(3, len(grid.rows)) - 0.5, -0.5), ylabel=grid.row_title if grid.columns else "")
    if lines := _caption(grid):
        part.supxlabel("\n".join(lines), fontsize=8, color="#52606D")


def _draw_cells(axes: Axes, grid: Grid) -> None:
    kinds = np.array(grid.cells) * (1 + np.array(grid.is_picked))[:, None]
    colors = ListedColormap(["#EEF1F4", BLUE, PICKED])
    places = [np.arange(count + 1) - 0.5 for count in reversed(kinds.shape)]
    axes.pcolormesh(*places, kinds, cmap=colors, vmin=0, vmax=2, edgecolors="white", linewidth=1)
    axes.xaxis.set_ticks_position("top")
    axes.set_xticks(range(len(grid.columns)), [abridged(name) for name in grid.columns], rotation=90)


def _draw_bars(axes: Axes, bars: Bars, is_picked: list[bool]) -> None:
    colors = [PICKED if each else "#7FB8D8" for each in is_picked]
    drawn = axes.barh(range(len(colors)), bars.lengths, 0.7, color=colors)
    axes.bar_label(drawn, bars.texts, padding=3, fontsize=8)
    axes.set(xlim=(0, 1.45), xticks=[])
    axes.set_title(textwrap.fill(bars.title, 20), loc="left", fontsize=9, y=1)
