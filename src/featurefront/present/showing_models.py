"""The result of `fit`, as text for a terminal. The answer comes last."""

import numpy as np
from rich import box
from rich.table import Table

from featurefront.findings.registry import in_words
from featurefront.messages import InputError, counted
from featurefront.model.formula import model_of
from featurefront.picking.limits import PickLimits
from featurefront.picking.rules import choose
from featurefront.present import performance, wording
from featurefront.present.terminal_terms import print_terms
from featurefront.results.cautions import cautions
from featurefront.results.records import Subset, figure_of
from featurefront.results.result import Result
from featurefront.terminal import plain, say, show_table

_MOST_SIZES = 4
_MOST_NAMES = 4


def print_model(result: Result) -> None:
    say(wording.data_sentence(result))
    say(" ".join(wording.search_sentences(result)))
    _print_front(result)
    if result.formula:
        print_terms(model_of(result.formula), result.target)
    if result.estimate and (size := result.estimate.get("sample_size")) and size["rows"] < size["needed"]:
        say(performance.size_sentence(size))
    for caution in cautions(result):
        say(f"Beware: {in_words(caution)}", "yellow")
    say(f"* Recommended: {', '.join(result.picked['features'])}", "bold")
    say(f"{result.pick['reason']} {performance.reliance_sentence(result)}")
    if result.estimate:
        say(performance.headline(result.estimate["metrics"]), "bold")
        say(" ".join(performance.comparison_sentences(result.estimate)))
        if (stability := result.estimate.get("stability")) and not stability["are_folds"]:
            say(f"{wording.stability_sentence(result)} {performance.movement_sentence(stability)}")
    else:
        say(wording.missing_estimate_sentence(result))


def _offers(result: Result) -> list[tuple[str, str, float, Subset]]:
    """The best model of each size up to the pick's and just past it, and the pick with fewer gaps."""
    size, share = result.picked["n_features"], performance.incomplete_share(result, result.picked)
    sizes = [each for each in (*range(1, 11), 12, 15, 20, 25) if each <= max(size + 1, 3)]
    sizes = [
        sizes[place] for place in np.unique(np.linspace(0, len(sizes) - 1, _MOST_SIZES).round().astype(int))
    ]
    wanted = [(f"best of {each}", "best", "max_features", each) for each in sizes]
    wanted += [
        (f"gaps up to {each:.0%}" if each else "no gaps", "sufficient", "max_incomplete_rows", each)
        for each in (0.2 if share > 0.3 else 0.05, 0)
        if each < share
    ]
    offers: dict[tuple[str, ...], tuple[str, str, float, Subset]] = {}
    for title, rule, limit, most in wanted:
        try:
            subset = choose(result, rule, PickLimits.of({limit: most})).picked
        except InputError:  # the front has nothing within it
            continue
        offers.setdefault(subset["features"], (title, limit, float(most), subset))
    offers.pop(result.picked["features"], None)
    return list(offers.values())


def _print_front(result: Result) -> None:
    estimate = result.estimate or result.outdated_estimate
    estimate = estimate if estimate and estimate["metrics"] else None
    table = Table("model", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    titles = ["features", "incomplete rows", *(["cost"] if "cost" in result.front else [])]
    for title in [*titles, f"{performance.main_title(estimate)} to expect" if estimate else "search score"]:
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column("columns", overflow="fold")
    rows = [
        (title, performance.expected(result, limit).get(most), each)
        for title, limit, most, each in _offers(result)
    ]
    own = performance.main_metric(result)
    before: tuple[str, ...] = ()
    for title, value, subset in [*rows, ("* recommended", own, result.picked)]:
        cells = [str(subset["n_features"]), f"{performance.incomplete_share(result, subset):.0%}"]
        cells += [f"{figure_of(subset, 'cost'):,.6g}"] if "cost" in subset else []
        cells.append(
            (performance.number(value["value"]) if value else "") if estimate else f"{subset['error']:.3f}"
        )
        is_picked = subset is result.picked
        names = _change(before if title.startswith("best") else (), subset["features"])
        table.add_row(title, *cells, plain(names), style="bold" if is_picked else "")
        before = subset["features"]
    show_table(table)
    note = "" if estimate else f" {performance.SEARCH_SCORE}"
    say(f"The front has {counted(len(result.front), 'model')}, which --json and --out list.{note}", "dim")


def _change(before: tuple[str, ...], names: tuple[str, ...]) -> str:
    """
    >>> _change(("a", "b"), ("a", "b", "c")), _change(("b",), tuple("acdefgh"))
    ('+ c', 'a, c, d, e and 3 more')
    """
    is_extension = before and set(before) < set(names)
    shown = [name for name in names if not is_extension or name not in before]
    rest = f" and {len(shown) - _MOST_NAMES:,} more" if len(shown) > _MOST_NAMES + 1 else ""
    return "+ " * bool(is_extension) + ", ".join(shown[: _MOST_NAMES if rest else None]) + rest
