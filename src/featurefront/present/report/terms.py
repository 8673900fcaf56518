"""The charts of a model's terms. All share one scale, so that the strong ones look strong."""

import re

import numpy as np

from featurefront.learners.formula import Formula, Term, cell_names
from featurefront.present.performance import number, strongest_first
from featurefront.present.report.charts import PALETTE, Axis, Panel, Series, abridged, percent

MOST_TERMS = 24
_MOST_LEVELS = 12


def term_panels(formula: Formula, scale_name: str) -> list[Panel]:
    terms = strongest_first(formula)[:MOST_TERMS]
    low, high = np.percentile(
        np.concatenate([np.ravel([*each["values"]]) for each in terms] + [each["gap"] for each in terms]),
        [0, 100],
    )
    scale = Axis.around(
        abridged(f"Adds to {re.split(' of | to | for ', scale_name)[0]}", 30),
        [low - 0.14 * (high - low), high],
    )
    return [(_curve if term["knots"] else _levels)(term, _outputs(formula, term), scale) for term in terms]


def _outputs(formula: Formula, term: Term) -> dict[int, str]:
    """Of many classes, those that the term moves most."""
    if len(term["gap"]) == 1:
        return {0: ""}
    reach = np.ptp(np.column_stack([term["values"], term["gap"]]), axis=1)
    places = np.sort(np.argsort(-reach, kind="stable")[: len(PALETTE) - 2]).tolist()
    return {place: abridged(str((formula["classes"] or [])[place]), 20) for place in places}


def _notes(names: list[str], values: list[float], shares: list[float], output: str) -> list[list[str]]:
    return [
        [
            abridged(name, 40),
            f"Adds {number(value)}{f' for {output}' * bool(output)}",
            f"{percent(share)} of rows",
        ]
        for name, value, share in zip(names, values, shares, strict=True)
    ]


def _curve(term: Term, outputs: dict[int, str], scale: Axis) -> Panel:
    knots, names = term["knots"], cell_names(term)
    across = Axis.around("", knots)
    if term["is_date"]:
        across = Axis("", across.limits, [knots[0], knots[-1]], names=[names[0], names[-1]])
    series = [Series.rug(knots, term["shares"], scale)]
    for hue, (place, output) in enumerate(outputs.items()):
        values, gap = term["values"][place], term["gap"][place]
        series.append(
            Series(output, "line", knots, values, _notes(names, values, term["shares"], output), hue=hue)
        )
        if term["gap_share"]:
            name = "" if output else f"Not recorded ({percent(term['gap_share'])} of rows)"
            series.append(Series(name, "level", across.limits, [gap, gap], hue=hue if output else None))
    return Panel(across, scale, series, title=abridged(term["feature"], 40))


def _levels(term: Term, outputs: dict[int, str], scale: Axis) -> Panel:
    """The commonest levels, in the order of their values."""
    common = np.argsort(np.negative(term["shares"]), kind="stable")[:_MOST_LEVELS]
    shown = sorted(common.tolist(), key=term["values"][next(iter(outputs))].__getitem__, reverse=True)
    has_gap = term["gap_share"] > 0
    names = [term["levels"][each] for each in shown] + ["not recorded"] * has_gap
    shares = [term["shares"][each] for each in shown] + [term["gap_share"]] * has_gap
    rows, series = list(range(len(names), 0, -1)), []
    for hue, (place, output) in enumerate(outputs.items()):
        values = [term["values"][place][each] for each in shown] + [term["gap"][place]] * has_gap
        series.append(Series(output, "dots", values, rows, _notes(names, values, shares, output), hue=hue))
    ticks = [f"{abridged(name, 18)} ({percent(share)})" for name, share in zip(names, shares, strict=True)]
    rest = f": {len(shown)} of {len(term['levels']):,} levels" * (len(shown) < len(term["levels"]))
    up = Axis("", (0.4, len(rows) + 0.6), rows, names=ticks)
    return Panel(scale, up, series, title=abridged(term["feature"], 30) + rest)
