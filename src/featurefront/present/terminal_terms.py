"""A model's terms, as text for a terminal."""

import math

import numpy as np
from rich.table import Table

from featurefront.messages import counted
from featurefront.model.model import Model
from featurefront.model.terms import ANY_OTHER, NOT_RECORDED, MainEffect, Pair, Term, code_name
from featurefront.present.performance import number
from featurefront.tables.frames import level_name
from featurefront.terminal import plain, say, show_table

_MOST_TERMS, _MOST_CELLS = 5, 4


def print_terms(model: Model, target: str) -> None:
    terms, (intercept, *others) = model.strongest_first(), model.intercept
    start = f" and {number(intercept)}" if intercept and not others else ""
    lead = f"The terms{start} add up to {model.link.scale(target)}."
    if model.link.multiplies:
        lead = f"The prediction of {target} is {number(math.exp(intercept))} times a factor for each term."
    say(f"{lead} The strongest come first:")
    table = Table(box=None, show_header=False)
    for term in terms[:_MOST_TERMS]:
        cells = _by_class(term, model) if others and model.classes else _values(term, model.link.multiplies)
        table.add_row(plain(term.name, "bold"), plain("   ".join(cells)))
        if others and not model.classes:
            table.add_row(plain(f"  {model.link.score_names[1]}"), plain("   ".join(_values(term, False, 1))))
    show_table(table)
    if len(terms) > _MOST_TERMS:
        say(f"And {counted(len(terms) - _MOST_TERMS, 'more term')}, which --json and --out have.", "dim")
    say("")


def _values(term: Term, multiplies: bool, score: int = 0) -> list[str]:
    """Along a curve. Of any other term, from the least to the most."""
    cells = [(name, values[score]) for name, values in _cells(term)]
    if isinstance(term, Pair):
        cells = _extremes(term, score)
    elif not (isinstance(term, MainEffect) and term.knots):
        cells.sort(key=lambda cell: cell[1])
    places = np.linspace(0, len(cells) - 1, _MOST_CELLS).round().tolist()
    shown = [cell for place, cell in enumerate(cells) if place in places]
    if isinstance(term, MainEffect) and term.input.gap_share:
        shown += [
            (f"code {level_name(code)}", own[score]) for code, own in zip(term.codes, term.coded, strict=True)
        ]
        shown.append(("gap", term.gap[score]))
    if multiplies:
        return [f"{name}: times {math.exp(value):.3g}" for name, value in shown]
    largest = max((abs(value) for _, value in shown), default=0)
    digits = int(np.clip(2 - np.floor(np.log10(largest or 1)), 0, 12))
    return [f"{name}: {value:+,.{min(digits, 2) if digits < 4 else digits}f}" for name, value in shown]


def _extremes(term: Pair, score: int) -> list[tuple[str, float]]:
    """Its least and its most, away from the outer knots, where rows are few."""
    cells = [
        (f"{term.cell_names[0][row]} and {term.cell_names[1][column]}", term.values[score][row][column])
        for row in term.inner_cells(0)
        for column in term.inner_cells(1)
    ]
    return [extreme(cells, key=lambda cell: cell[1]) for extreme in (min, max)]


def _by_class(term: Term, model: Model) -> list[str]:
    cells = _cells(term)
    if isinstance(term, MainEffect) and term.knots:
        del cells[1:-1]
    return [f"{name} favours {model.link.score_names[np.argmax(values)]!r}" for name, values in cells[:3]]


def _cells(term: Term) -> list[tuple[str, list[float]]]:
    """What it adds to each score where its inputs are recorded."""
    if isinstance(term, MainEffect):
        return list(zip(term.cell_names, np.transpose(term.values).tolist(), strict=True))
    unrecorded = {ANY_OTHER, NOT_RECORDED, *(code_name(code) for each in term.inputs for code in each.codes)}
    rows = [row for row in term.tabulate() if not unrecorded & set(row[0])]
    return [(" and ".join(names), values) for names, values in rows]
