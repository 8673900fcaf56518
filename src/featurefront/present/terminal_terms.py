"""A model's terms, as text for a terminal."""

import numpy as np
from rich.table import Table

from featurefront.learners.formula import Formula, Term, cell_names
from featurefront.messages import counted
from featurefront.present import performance
from featurefront.results.result import Result
from featurefront.terminal import plain, say, show_table

_MOST_TERMS, _MOST_CELLS = 5, 4


def print_terms(result: Result, formula: Formula) -> None:
    terms, is_single = performance.strongest_first(formula), len(formula["intercept"]) == 1
    start = (
        f" and {performance.number(formula['intercept'][0])}" if is_single and formula["intercept"][0] else ""
    )
    say(f"The terms{start} add up to {performance.scale_of(result)}. The strongest come first:")
    table = Table(box=None, show_header=False)
    for term in terms[:_MOST_TERMS]:
        table.add_row(
            plain(term["feature"], "bold"), plain(_values(term) if is_single else _by_class(term, formula))
        )
    show_table(table)
    if len(terms) > _MOST_TERMS:
        say(f"And {counted(len(terms) - _MOST_TERMS, 'more term')}, which --json and --out have.", "dim")
    say("")


def _values(term: Term) -> str:
    names, values = cell_names(term), term["values"][0]
    order = np.arange(len(names)) if term["knots"] else np.argsort(values, kind="stable")
    places = order[np.unique(np.linspace(0, len(names) - 1, _MOST_CELLS).round().astype(int))]
    pairs = [(names[place], values[place]) for place in places] + [("gap", term["gap"][0])] * (
        term["gap_share"] > 0
    )
    digits = int(np.clip(2 - np.floor(np.log10(max(abs(value) for _, value in pairs) or 1)), 0, 12))
    return "   ".join(
        f"{name}: {value:+,.{min(digits, 2) if digits < 4 else digits}f}" for name, value in pairs
    )


def _by_class(term: Term, formula: Formula) -> str:
    names, classes, values = cell_names(term), formula["classes"] or [], np.array(term["values"])
    places = sorted({0, len(names) - 1}) if term["knots"] else range(min(len(names), 3))
    return "   ".join(f"{names[place]} favours {classes[values[:, place].argmax()]!r}" for place in places)
