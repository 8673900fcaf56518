"""A few subsets of a front beside the pick, as a table for a terminal."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from rich import box
from rich.table import Table

from featurefront.messages import InputError, counted
from featurefront.picking.limits import PickLimits
from featurefront.picking.pricing import incomplete_share
from featurefront.picking.rules import best, choose
from featurefront.present import performance, wording
from featurefront.present.report.charts import percent
from featurefront.results.records import Subset, figure_of, with_tuple
from featurefront.results.result import Result
from featurefront.terminal import plain, say, show_table
from featurefront.workflow.reruns import SIZES

_MOST_SIZES, _MOST_NAMES = 4, 4
_TITLES = {"n_features": "features", "incomplete_rows": "incomplete rows", "missing": "share of gaps"}
_RIVALS = {
    "next choice for fewer gaps": "fewer gaps",
    "next choice for less cost": "cheaper",
    "next choice for fewer features": "smaller",
    "best": "best allowed",
}


class Offer(NamedTuple):
    title: str
    subset: Subset


def print_front(result: Result) -> None:
    estimate = result.any_estimate
    metric = performance.main_title(estimate) if estimate and estimate["metrics"] else None
    # A search score that is no error says less than the metric.
    shows_error = bool(result.n_splits or not metric)
    others = [name for name in (*result.objectives, "cost") if name != "error" and name in result.front]
    figures = list(
        dict.fromkeys(["n_features", "incomplete_rows", *others, *(["error"] if shows_error else [])])
    )
    titles = _TITLES | {"error": result.search_error_name}
    table = Table("model", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in [
        *(titles.get(name, name) for name in figures),
        *([f"{metric} to expect"] if metric else []),
    ]:
        # Many figures would leave the names no room.
        table.add_column(
            plain(title), justify="right", max_width=10 if len(figures) > 3 else None, overflow="fold"
        )
    table.add_column("columns", overflow="fold")
    before: tuple[str, ...] = ()
    verdict = f"* {performance.pick_title(result).lower()}"
    offers = [*_alternatives(result), Offer(verdict, result.picked)]
    expected = result.expected([offer.subset["error"] for offer in offers]) or []
    for place, (title, subset) in enumerate(offers):
        cells = [_figure(result, subset, name) for name in figures]
        if metric:
            cells.append(performance.number(expected[place]))
        names = plain(_change(before if title.startswith("best of") else (), subset["features"]))
        if subset["n_equivalent"]:
            names.append(f" (+{subset['n_equivalent']:,} equivalent)", "dim")
        if subset["features"] not in set(result.front["features"]):
            names.append(" (off the front)", "dim")
        table.add_row(title, *cells, names, style="bold" if subset is result.picked else "")
        before = subset["features"]
    show_table(table)
    notes = [f"The front has {counted(len(result.front), 'model')}, which --json and --out list."]
    if shows_error:
        notes.append(wording.score_sentence(result))
    if len(expected) > 1 and result.n_splits and min(expected) == max(expected):
        notes.append(
            "The outer folds saw no sign that a lower search error does better, so all expect the same."
        )
    if any(offer.subset["n_equivalent"] for offer in offers):
        notes.append(wording.EQUIVALENT)
    say(" ".join(notes), "dim")


def _alternatives(result: Result) -> Iterator[Offer]:
    """Among them, those that the reason for the pick speaks of."""
    offers = []
    for title, rule, limit, most in _wishes(result):
        with suppress(InputError):  # the front has nothing within the limit
            subset = choose(result, rule, PickLimits.of({limit: most})).picked
            offers.append(Offer(title.format(size=subset["n_features"]), subset))
    offers += [
        Offer(_RIVALS[title], with_tuple(each)) for title, each in result.pick.get("rivals", {}).items()
    ]
    shown = {result.picked["features"]}
    for offer in offers:
        if offer.subset["features"] not in shown:
            shown.add(offer.subset["features"])
            yield offer


def _wishes(result: Result) -> Iterator[tuple[str, str, str, float]]:
    """The best of a few sizes up to the pick's and just past it, the best of all, and fewer gaps."""
    size, share = result.picked["n_features"], incomplete_share(result.picked, result)
    near = [each for each in SIZES if each <= max(size + 1, 3)]
    for place in np.unique(np.linspace(0, len(near) - 1, _MOST_SIZES).round().astype(int)):
        yield "best of {size}", "best", "max_features", near[place]
    largest = best(result.front)[0]["n_features"]
    yield "best of all", "best", "max_features", next((each for each in SIZES if each >= largest), largest)
    for most in (0.2 if share > 0.3 else 0.05, 0):
        if most < share:
            title = f"gaps up to {most:.0%}" if most else "no gaps"
            yield title, result.default_rules["limits"], "max_incomplete_rows", most


def _figure(result: Result, subset: Subset, name: str) -> str:
    if name == "incomplete_rows":
        return percent(incomplete_share(subset, result))
    return format(figure_of(subset, name), {"error": ",.3f", "missing": ".0%"}.get(name, ",.6g"))


def _change(before: tuple[str, ...], names: tuple[str, ...]) -> str:
    """
    >>> _change(("a", "b"), ("a", "b", "c")), _change(("b",), tuple("acdefgh"))
    ('+ c', 'a, c, d, e and 3 more')
    """
    is_extension = before and set(before) < set(names)
    shown = [name for name in names if name not in before] if is_extension else names
    text = ", ".join(shown)
    if len(shown) > _MOST_NAMES + 1:
        text = f"{', '.join(shown[:_MOST_NAMES])} and {len(shown) - _MOST_NAMES:,} more"
    return f"+ {text}" if is_extension else text
