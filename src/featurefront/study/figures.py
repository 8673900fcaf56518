"""A study's figures: a panel for each table."""

import io
import math
import warnings
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from featurefront.problem.space import Objectives
from featurefront.study.analysis import Comparison
from featurefront.study.indicators import nondominated
from featurefront.terminal import plain

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000", "#999999")
_MARKERS = "os^vD<>ph"


def fronts_figure(study: Comparison, rows: str) -> Figure:
    """The fronts of each table's first seed, on the "training" or the "test" rows."""
    figure, panels = _panels(study, f"Fronts on the {rows} rows", height=4.2, projection="3d")
    objectives = ["error" if rows == "training" else "test_error", "n_features", "missing"]
    styles = _styles(study)
    # The layout overlooks the third axis's label.
    figure.set_layout_engine("constrained", rect=(0, 0, 0.96, 1))
    for table, axes in panels.items():
        runs = study.runs[study.runs["table"] == table]
        seed = int(runs["seed"].min())
        for place, label in enumerate(reversed(runs["algorithm"].unique())):
            points = nondominated(study.subsets(table, seed, label)[objectives].to_numpy(float))
            axes.plot(*_stems(points), color="0.6", linewidth=0.5, zorder=1)
            # Hollow markers of different sizes, because algorithms often find the very same points.
            axes.plot(
                *points.T, linestyle="", fillstyle="none", markersize=3.5 + 1.3 * place, **styles[label]
            )
        axes.set_title(f"{_shown(table)}, seed {seed}", parse_math=False, y=1)
        axes.set(xlabel="error", ylabel="n_features")
        axes.set_zlabel("missing", labelpad=4)
        axes.tick_params(labelsize=8)
        axes.locator_params(nbins=5)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.set_zlim(0, max(axes.get_zlim()[1], 0.01))
        axes.set_box_aspect(None, zoom=0.84)
    return figure


def _stems(points: Objectives) -> Objectives:
    """A line from each point down to the floor, which shows its depth; NaN parts one from the next."""
    return np.stack([points, points * [1, 1, 0], points * np.nan], axis=1).reshape(-1, 3).T


def curves_figure(study: Comparison, against: str) -> Figure:
    """Mean training HV against "n_evaluations" or "seconds"."""
    figure, panels = _panels(study, "Training HV of all that was scored, as a mean over seeds", height=3.2)
    styles = _styles(study)
    for (table, label), curves in study.curves.groupby(["table", "algorithm"], sort=False):
        spent, volumes = mean_curve(curves, against)
        panels[table].plot(spent, volumes, fillstyle="none", markevery=[-1], **styles[label])
    for table, axes in panels.items():
        axes.set_title(_shown(table), parse_math=False)
        axes.set(xscale="log", xlabel=against.removeprefix("n_"), ylabel="HV")
        axes.ticklabel_format(axis="y", useOffset=False)
        is_short = np.ptp(np.log10(axes.get_xlim())) < 2
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_short else (1,)))
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
    return figure


def mean_curve(curves: pd.DataFrame, against: str) -> tuple[Any, Any]:
    """From when every seed has a front until the last has ended. A run that has ended keeps its HV."""
    seeds = [(np.log(each[against].clip(1e-6)), each["train_hv"]) for _, each in curves.groupby("seed")]
    grid = np.linspace(max(x.min() for x, _ in seeds), max(x.max() for x, _ in seeds), 60)
    return np.exp(grid), np.mean([np.interp(grid, x, y) for x, y in seeds], axis=0)


def as_png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the box that is drawn instead says as much
        figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()


def _panels(study: Comparison, title: str, height: float, **kind: str) -> tuple[Figure, dict[str, Any]]:
    tables, styles = list(study.plan.tables), _styles(study)
    n_columns = 2 if len(tables) == 4 else min(3, len(tables))
    n_rows = math.ceil(len(tables) / n_columns)
    figure = Figure(figsize=(max(6.5, 4.4 * n_columns), height * n_rows + 0.9), layout="constrained")
    figure.suptitle(title)
    handles = [Line2D([], [], fillstyle="none", **style) for style in styles.values()]
    n_across = max(1, int(figure.get_figwidth() / (0.7 + 0.09 * max(len(_shown(each)) for each in styles))))
    legend = figure.legend(handles, ["label"] * len(handles), loc="outside lower center", ncols=n_across)
    for text, label in zip(legend.get_texts(), styles, strict=True):
        text.set(text=_shown(label), parse_math=False)  # set here, or a leading underscore would hide it
    panels = [figure.add_subplot(n_rows, n_columns, place + 1, **kind) for place in range(len(tables))]
    return figure, dict(zip(tables, panels, strict=True))


def _styles(study: Comparison) -> dict[str, dict[str, Any]]:
    looks = zip(study.plan.algorithms, cycle(_COLORS), cycle(_MARKERS))
    return {label: {"color": color, "marker": marker} for label, color, marker in looks}


def _shown(name: str) -> str:
    text = plain(name).plain
    return text if len(text) <= 36 else text[:33] + "..."
