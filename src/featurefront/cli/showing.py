"""A result, as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.table import Table

from featurefront.messages import counted
from featurefront.results.files import json_text
from featurefront.results.result import Result
from featurefront.terminal import console, plain, say

_MOST_NAMES_IN_A_ROW = 10
_ENDINGS = {
    "exhaustion": "That is every admissible subset, so the front is exact.",
    "max_evaluations": "The budget is spent; a better front may exist.",
    "max_time": "The time is up; a better front may exist.",
    "algorithm": "The algorithm came to its end; a better front may exist.",
}


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(json_text(result.to_json()), end="")
        return
    data, picked = result.data, result.picked
    say(
        f"{counted(data['rows'], 'row')}, {counted(data['features'], 'feature')}, "
        f"{counted(data['missing_cells'], 'missing cell')}; "
        f"the target {result.target!r} has {counted(data['classes'], 'class', 'classes')}."
    )
    say(
        f"{result.algorithm} made {counted(result.n_evaluations, 'evaluation')} of "
        f"{counted(result.n_subsets, 'different subset')}. {_ENDINGS[result.stopped_by]}"
    )
    console().print(_front_table(result))
    say(f"* Picked, for the lowest error: {', '.join(picked['features'])}", "bold")
    say("")
    say(
        "The error is a search score, not an expected error: the subsets were chosen for it, so new rows "
        "will usually do worse. 'missing' is the subset's share of all the table's missing cells.",
        "dim",
    )


def _front_table(result: Result) -> Table:
    figures = [name for name in result.front.columns if name not in ("features", "n_equivalent")]
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in figures:
        table.add_column(plain(name), justify="right", no_wrap=True)
    table.add_column("features", overflow="fold")
    for subset in result.front.to_dict("records"):
        is_picked = subset["features"] == result.picked["features"]
        names = plain(_abridged(subset["features"]))
        if subset["n_equivalent"]:
            names.append(f" (+{subset['n_equivalent']:,} equivalent)", "dim")
        cells = [_figure(subset[name]) for name in figures]
        table.add_row("*" if is_picked else "", *cells, names, style="bold" if is_picked else "")
    return table


def _figure(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _abridged(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES_IN_A_ROW + 2:
        return ", ".join(names)
    return f"{', '.join(names[:_MOST_NAMES_IN_A_ROW])} and {len(names) - _MOST_NAMES_IN_A_ROW:,} more"
