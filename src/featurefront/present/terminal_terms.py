"""A model's terms, as text for a terminal."""

import math

import numpy as np
from rich.table import Table

from featurefront.messages import counted
from featurefront.model.model import Model
from featurefront.model.terms import ANY_OTHER, NOT_RECORDED, MainEffect, Pair, Term, code_name
from featurefront.present.performance import number
from featurefront.present.reading_a_model import points_by_feature, risk_by_total
from featurefront.tables.frames import level_name
from featurefront.terminal import console, plain, say, show_table

_MOST_TERMS, _MOST_CELLS = 8, 4  # of a model that is too large to be printed whole
_SMALL_MODEL = 120  # cells
_WIDEST_TITLE = 28


def print_terms(model: Model, target: str) -> None:
    if model.per_point:
        _print_points(model)
        return
    lead, rows, rest = term_rows(model, target)
    say(lead)
    _print_rows(rows)
    if rest:
        say(f"{rest} --json and --out have all.", "dim")
    say("")


def term_rows(model: Model, target: str) -> tuple[str, list[tuple[str, list[str]]], str]:
    """How the terms add up; each one's title and cells; and what is left out, unless the model is small."""
    terms, (intercept, *others) = model.strongest_first(), model.intercept
    is_whole = (
        len(model.classes) < 3
        and sum(len(_cells(term)) for term in terms) * len(model.intercept) <= _SMALL_MODEL
    )
    shown = terms if is_whole else terms[:_MOST_TERMS]
    start = f" to {number(intercept)}" if intercept and not others else ""
    lead = f"Add the terms{start}, to get {model.link.scale(target)}."
    if model.link.multiplies:
        lead = f"The prediction of {target} is {number(math.exp(intercept))} times a factor for each term."
    rows = []
    for term in shown:
        if others and model.classes:
            rows.append((term.title, _by_class(term, model)))
            continue
        rows.append((term.title, _values(term, model.link.multiplies, 0, is_whole)))
        if others:
            rows.append((f"  {model.link.score_names[1]}", _values(term, False, 1, is_whole)))
    n_more = len(terms) - len(shown)
    more = f", and {counted(n_more, 'more term is', 'more terms are')} left out" if n_more else ""
    rest = "" if is_whole else f"Each is shown at a few of its values{more}."
    return f"{lead} The strongest come first.", rows, rest


def points_rows(model: Model) -> list[tuple[str, list[str]]]:
    rows = [
        (title, [f"{line}: {points}" for line, points in lines]) for title, lines in points_by_feature(model)
    ]
    return [*rows, ("Total: risk", [f"{total}: {risk}" for total, risk in risk_by_total(model)])]


def _print_points(model: Model) -> None:
    say("Add up the points, and read off the risk:")
    _print_rows(points_rows(model))
    say("")


def _print_rows(rows: list[tuple[str, list[str]]]) -> None:
    """A line is broken only between cells."""
    table = Table(box=None, show_header=False)
    table.add_column(max_width=_WIDEST_TITLE, overflow="fold")
    table.add_column(overflow="fold")
    room = max(20, console().width - min(_WIDEST_TITLE, max(len(title) for title, _ in rows)) - 5)
    for title, cells in rows:
        lines = cells[:1] or [""]
        for cell in cells[1:]:
            lines[-1:] = (
                [f"{lines[-1]}   {cell}"] if len(lines[-1]) + 3 + len(cell) <= room else [lines[-1], cell]
            )
        for place, line in enumerate(lines):
            table.add_row(plain("" if place else title, "bold"), plain(line))
    show_table(table)


def _values(term: Term, multiplies: bool, score: int, is_whole: bool) -> list[str]:
    """Along a curve. Of any other term, from the least to the most."""
    cells = [(name, values[score]) for name, values in _cells(term)]
    if isinstance(term, Pair) and not is_whole:
        cells = _extremes(term, score)
    elif not isinstance(term, Pair) and not (isinstance(term, MainEffect) and term.knots):
        cells.sort(key=lambda cell: cell[1])
    places = np.linspace(0, len(cells) - 1, _MOST_CELLS).round().tolist()
    shown = [cell for place, cell in enumerate(cells) if is_whole or place in places]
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
