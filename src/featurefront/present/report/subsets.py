"""The charts of subsets: the front, and the map of their features."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from featurefront.messages import capitalised, check_choice, counted
from featurefront.metrics.registry import error_name
from featurefront.present.performance import pick_title
from featurefront.present.report.charts import Axis, Bars, Grid, Panel, Series, abridged
from featurefront.results.records import Subset, figure_of
from featurefront.results.result import Result

_TITLES = {
    "n_features": "Number of features",
    "missing": "Share of the table's gaps",
    "incomplete_rows": "Incomplete rows",
    "cost": "Cost",
    "complete_rows": "Complete rows",
}
_SHARES = ("missing", "incomplete_rows")
_MOST_NAMES_IN_A_NOTE, _WIDTH_OF_A_NOTE = 30, 42
_MOST_SUBSETS, _MOST_FEATURES, _MOST_OF_THE_PICK = 28, 32, 24


def title_of(result: Result, figure: str) -> str:
    if figure == "error":
        return capitalised(result.search_error_name)
    return _TITLES.get(figure, figure)


def figure_text(subset: Subset, figure: str) -> str:
    value = figure_of(subset, figure)
    if figure in _SHARES:
        return "<0.1%" if 0 < value < 0.001 else f"{value:.1%}"
    if figure == "error":
        return f"{value:,.3f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _figure_of_gaps(result: Result) -> str:
    return "incomplete_rows" if "incomplete_rows" in result.objectives else "missing"


def trade_offs(result: Result) -> list[str]:
    """What the error is traded against: the other objectives, then the figures that every subset has."""
    names = dict.fromkeys([*result.objectives, "n_features", _figure_of_gaps(result), "cost"])
    return [name for name in names if name != "error" and name in result.front]


def varying_trade_offs(result: Result) -> list[str]:
    """Those that tell the subsets apart, and so are worth an axis."""
    names = trade_offs(result)
    varying = [name for name in names if len({*result.front[name], figure_of(result.picked, name)}) > 1]
    return varying or names[:1]


def is_pick(result: Result, subset: Subset) -> bool:
    return bool(subset["features"] == result.picked["features"])


def is_off_front(result: Result) -> bool:
    return result.picked["features"] not in set(result.front["features"])


def front_panel(result: Result, against: str | None = None) -> Panel:
    """The error against one other figure, with another as the depth."""
    varying = varying_trade_offs(result)
    against = varying[0] if against is None else against
    check_choice("against", against, trade_offs(result))
    deep = next((name for name in varying if name != against), None)
    front, figures = result.front.to_dict("records"), ["error", *trade_offs(result), "complete_rows"]

    def points(subsets: list[Subset]) -> dict[str, Any]:
        return {
            "x": [figure_of(subset, against) for subset in subsets],
            "y": [subset["error"] for subset in subsets],
            "depth": [figure_of(subset, deep) for subset in subsets] if deep else None,
            "notes": [_note(result, subset, figures) for subset in subsets],
        }

    across = _axis(result, against)
    series = [
        _lowest_errors(front, against),
        Series("Subset on the front", "dots", **points(front)),
        Series(
            pick_title(result) + (" (off the front)" if is_off_front(result) else ""),
            "star",
            **points([result.picked]),
        ),
    ]
    errors = [*result.front["error"], result.picked["error"]]
    if result.estimate and result.n_splits:
        errors.append(expected := result.estimate["error"])
        name = f"{capitalised(error_name(result.scoring))} to expect on new rows, {expected:.3f}"
        series.append(Series(name, "level", list(across.limits), [expected] * 2))
    return Panel(
        across, Axis.around(title_of(result, "error"), errors), series, _axis(result, deep) if deep else None
    )


def _axis(result: Result, figure: str) -> Axis:
    values = [*result.front[figure], figure_of(result.picked, figure)]
    if figure == "n_features":
        return Axis.counting(title_of(result, figure), values)
    return Axis.around(abridged(title_of(result, figure)), values, figure in _SHARES)


def _lowest_errors(front: list[Subset], against: str) -> Series:
    """The lowest error to be had at each value of the other figure, or less."""
    trade_off, errors = zip(
        *sorted((figure_of(subset, against), subset["error"]) for subset in front), strict=True
    )
    return Series("", "steps", list(trade_off), np.minimum.accumulate(errors).tolist())


def _note(result: Result, subset: Subset, figures: list[str]) -> list[str]:
    lines = name_lines([*map(result.label, subset["features"])])
    lines += [f"{abridged(title_of(result, figure))}: {figure_text(subset, figure)}" for figure in figures]
    if subset["n_equivalent"]:
        lines.append(f"{counted(subset['n_equivalent'], 'other subset')} with the same figures")
    return lines


def name_lines(names: Sequence[str]) -> list[str]:
    """Names in lines that fit a phone, broken only between names."""
    shown = [abridged(name, _WIDTH_OF_A_NOTE) for name in names[:_MOST_NAMES_IN_A_NOTE]]
    lines = shown[:1]
    for name in shown[1:]:
        if len(lines[-1]) + len(name) + 2 <= _WIDTH_OF_A_NOTE:
            lines[-1] += f", {name}"
        else:
            lines[-1:] = [f"{lines[-1]},", name]
    return lines if len(shown) == len(names) else [*lines, f"and {len(names) - len(shown):,} more"]


def subsets_grid(result: Result) -> Grid:
    """A row a subset and a column a feature. What is too many to read is counted in the caption."""
    every = result.subsets()
    kept = {*np.linspace(0, len(result.front) - 1, _MOST_SUBSETS).round(), result.front["error"].argmin()}
    subsets = [subset for place, subset in enumerate(every) if place in kept or is_pick(result, subset)]
    subsets.sort(key=lambda subset: (subset["n_features"], subset["error"]))
    uses = Counter(name for subset in subsets for name in subset["features"])
    commonest = [name for name, _ in uses.most_common()]
    picked = [name for name in commonest if name in result.picked["features"]]
    # A large pick leaves some room for the features of the other subsets.
    columns = list(dict.fromkeys(picked[:_MOST_OF_THE_PICK] + commonest))[:_MOST_FEATURES]
    bars = [Bars.of(title_of(result, "error"), [subset["error"] for subset in subsets], ",.3f")]
    if result.data["missing_cells"]:
        figure = _figure_of_gaps(result)
        bars.append(
            Bars.of(title_of(result, figure), [figure_of(each, figure) for each in subsets], "%", full=1)
        )
    caption = []
    if len(subsets) < len(every):
        caption.append(f"Shown are {len(subsets)} of {len(every):,} subsets, spread over the front.")
    if len(columns) < len(uses):
        caption.append(
            f"Of the {len(uses):,} features in use, {len(columns)} are shown: the pick's first, then "
            "the commonest."
        )
    hidden = [len(set(subset["features"]).difference(columns)) for subset in subsets]
    caption += ["A row says how many of its features are not shown."] if any(hidden) else []
    return Grid(
        row_title="Features",
        rows=[
            f"{each['n_features']:,}" + (f" ({count:,} not shown)" if count else "")
            for each, count in zip(subsets, hidden, strict=True)
        ],
        is_picked=[is_pick(result, subset) for subset in subsets],
        bars=bars,
        columns=[*map(result.label, columns)],
        cells=[[name in subset["features"] for name in columns] for subset in subsets],
        caption=" ".join(caption),
    )
