"""A result, as text for a terminal. The answer comes last, where the eye is when the command ends."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich import box
from rich.table import Table

from featurefront.findings.registry import in_words
from featurefront.messages import counted
from featurefront.present import wording
from featurefront.present.showing_models import print_model
from featurefront.results.cautions import cautions
from featurefront.results.records import StandInPair, Subset, figure_of
from featurefront.results.result import Result
from featurefront.store.files import json_text
from featurefront.terminal import plain, say, show_table

_MOST_NAMES_IN_A_ROW = 4
_MOST_ROWS = 6
_MOST_STAND_INS = 3
_MOST_CLASSES = 8


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(json_text(result.to_json()), end="")
        for caution in cautions(result):
            say(f"Beware: {in_words(caution)}", "yellow", stderr=True)
    elif result.command == "fit":
        print_model(result)
    else:
        _print_selection(result)


def _print_selection(result: Result) -> None:
    say(wording.data_sentence(result))
    say(" ".join(wording.search_sentences(result)))
    subsets = _shown_subsets(result)
    show_table(_front_table(result, subsets))
    if hidden := len(result.subsets()) - len(subsets):
        say(f"Not shown: {counted(hidden, 'more subset')} of the front, which --json and --out have.", "dim")
    glosses = [wording.EQUIVALENT] * any(each["n_equivalent"] for each in subsets)
    say(
        " ".join([wording.score_sentence(result), *glosses, *[wording.OUTER_FOLDS] * bool(result.estimate)]),
        "dim",
    )
    say("")
    say(f"* Recommended: {', '.join(result.picked['features'])}", "bold")
    say(f"{result.pick['reason']} {wording.complete_rows_sentence(result)}")
    if result.genetic:
        say(wording.genetic_sentence(result.genetic))
    stand_ins = result.resampling["stand_ins"][:_MOST_STAND_INS] if result.resampling else []
    if sentences := " ".join(
        [wording.stability_sentence(result), *map(_stand_in_sentence, stand_ins)]
    ).strip():
        say(sentences)
    for caution in cautions(result):
        say(f"Beware: {in_words(caution)}", "yellow")
    say("")
    _print_estimate(result)


def _print_estimate(result: Result) -> None:
    if not result.estimate:
        say(wording.missing_estimate_sentence(result))
        return
    expected, *others = wording.estimate_sentences(result.estimate, result.baseline_name, result.scoring)
    say(expected, "bold")
    say(" ".join(others))
    if (classes := result.estimate["classes"]) and len(classes) <= _MOST_CLASSES:
        recalls = zip(classes, result.estimate["recall"] or [], strict=True)
        parts = [f"{share:.2f} of {name!r}" for name, share in recalls if share is not None]
        say(f"Recall: {', '.join(parts)}.")


def _stand_in_sentence(pair: StandInPair) -> str:
    return "{!r} and {!r} can stand in for each other.".format(*pair["features"])


def _shown_subsets(result: Result) -> list[Subset]:
    """Of a long front, evenly spread rows, with the lowest error and the pick among them."""
    subsets = result.subsets()
    spread = np.linspace(0, len(result.front) - 1, _MOST_ROWS).round()
    places = {*spread, result.front["error"].argmin()}
    return [
        subset
        for place, subset in enumerate(subsets)
        if place in places or subset["features"] == result.picked["features"]
    ]


def _front_table(result: Result, subsets: list[Subset]) -> Table:
    figures = [name for name in result.front.columns if name not in ("features", "n_equivalent", "error_se")]
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    titles = {"missing": "share of the table's gaps", "n_features": "size", "complete_rows": "complete rows"}
    titles["error"] = result.error_name if result.searches_error else "search score"
    for name in figures:
        table.add_column(plain(titles.get(name, name)), justify="right", no_wrap=True)
    table.add_column("features", overflow="fold")
    for subset in subsets:
        is_picked = subset["features"] == result.picked["features"]
        names = plain(_abridged(subset["features"]))
        if subset["n_equivalent"]:
            names.append(f" (+{subset['n_equivalent']:,} equivalent)", "dim")
        if is_picked and subset["features"] not in set(result.front["features"]):
            names.append(" (off the front)", "dim")
        cells = [_figure(figure_of(subset, name)) for name in figures]
        table.add_row("*" if is_picked else "", *cells, names, style="bold" if is_picked else "")
    return table


def _figure(value: Any) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _abridged(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES_IN_A_ROW + 2:
        return ", ".join(names)
    return f"{', '.join(names[:_MOST_NAMES_IN_A_ROW])} and {len(names) - _MOST_NAMES_IN_A_ROW:,} more"
