"""The charts of a model's terms. They share one scale, so that the strong ones look strong."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featurefront.model.model import Model
from featurefront.model.notation import Notation
from featurefront.model.tables import Z
from featurefront.model.terms import Bands, MainEffect, Pair
from featurefront.present.performance import digits, number
from featurefront.present.report.charts import PALETTE, Axis, Panel, Series, abridged, percent
from featurefront.tables.frames import level_name

MOST_TERMS = 24
_MOST_LEVELS, _MOST_LINES, _MOST_TICKS = 12, 4, 6
_N_COMMONEST, _RARE = 3, 0.02
_FOR_THE_RARE = 0.5  # how far the shared scale stretches for values of few rows, in its own lengths
_LADDERS = [
    (0.9, 0.95, 1, 1.05, 1.1, 1.15),
    (0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5),
    (0.3, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 3),
    (0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10, 20, 50),
    (0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000, 10_000),
]


class _Rounded(Notation):
    def number(self, value: float) -> str:
        return digits(value)


def link_sentence(model: Model) -> str:
    """How the sum of the terms becomes the prediction, if that is short to say and it is not that already."""
    if len(model.classes) > 2:
        return "A class's probability is exp(its sum), over the total of that for all classes."
    scores, outputs = model.link_tree
    if len(scores) > 1 or outputs == scores or model.link.inputs:
        return ""
    subject = "probability" if model.classes else "prediction"
    if model.horizon is not None:
        subject = f"risk by the time {model.horizon:,.10g}"
    text = _Rounded({scores[0]: "sum"}).write(outputs[0]).replace("*", "\N{MULTIPLICATION SIGN}")
    return f"The {subject} is {text}."


def term_panels(model: Model, target: str) -> list[Panel]:
    """Of the main effects and the pairs. A term of another kind is shown only in the table."""
    terms = [term for term in model.strongest_first() if isinstance(term, MainEffect | Pair)][:MOST_TERMS]
    if model.per_point:
        terms = [term.scaled(np.array([1 / model.per_point])) for term in terms]
    usual = [value for term in terms for value in _drawn(term, _RARE)]
    low, high = min(usual, default=0), max(usual, default=0)
    reach = _FOR_THE_RARE * (high - low)
    usual = [value for term in terms for value in _drawn(term, 0) if low - reach <= value <= high + reach]
    shared, panels = _scale(model, target, usual), []
    for term in terms:
        own = _drawn(term, 0)
        fits = shared.limits[0] <= min(own) and max(own) <= shared.limits[1]
        scale = shared if fits else _scale(model, target, [*usual, *own])
        if isinstance(term, Pair):
            panel = _pair(term, model, scale)
        else:
            panel = (_curve if term.knots else _levels)(
                term, _scores(model, term), scale, model.link.multiplies
            )
        panels.append(panel if fits else replace(panel, title=f"{abridged(panel.title, 28)} (wider scale)"))
    return panels


def _scale(model: Model, target: str, values: Sequence[float]) -> Axis:
    low, high = min(values, default=0), max(values, default=0)
    name = re.split(" of | to | for | that ", model.link.scale(target))[0]
    scale = Axis.around(abridged(f"Adds to {name}", 30), [low - 0.14 * (high - low), high])
    if model.per_point:
        return replace(scale, title="Points", ticks=Axis.counting("", [0, high], may_be_log=False).ticks)
    return _of_factors(scale, target) if model.link.multiplies else scale


def _drawn(term: MainEffect | Pair, least_share: float) -> list[float]:
    """Its values, where at least this share of the rows are."""
    if isinstance(term, Pair):
        return list(np.array(term.values)[:, term.inner_cells(0)][:, :, term.inner_cells(1)].ravel().tolist())
    values = np.array(term.values)[:, np.array(term.shares) >= least_share].ravel().tolist()
    has_gaps = term.input.gap_share > least_share
    return [*values, *(value for row in (term.gap, *term.coded) if has_gaps for value in row)] or [0.0]


def _of_factors(scale: Axis, target: str) -> Axis:
    """The same scale, with its ticks at round factors."""
    low, high = scale.limits
    for ladder in _LADDERS:
        factors = [each for each in ladder if low <= math.log(each) <= high]
        if len(factors) <= _MOST_TICKS and len(factors) < len(ladder):
            break
    names = [f"{each:,g}" for each in factors]
    return Axis(abridged(f"Multiplies {target} by", 30), scale.limits, np.log(factors).tolist(), names=names)


def _pair(term: Pair, model: Model, scale: Axis) -> Panel:
    """Along the input with more knots, a line for each of a few of the other's values."""
    across = int(
        (len(term.knots[1]), len(term.cell_names[1])) > (len(term.knots[0]), len(term.cell_names[0]))
    )
    score = int(np.ptp(term.recorded, axis=1).argmax())
    table = np.array(term.values[score]) if across else np.transpose(term.values[score])
    others, columns = term.inner_cells(1 - across), list(term.inner_cells(across))
    names = [term.cell_names[across][each] for each in columns]
    knots = [term.knots[across][each] for each in columns if term.knots[across]]
    places, title = knots or [*map(float, range(len(names)))], abridged(term.inputs[across].title, 24)
    axis = Axis.around(title, places)
    if not knots or term.inputs[across].kind == "date":
        step = 1 + (len(names) - 1) // _MOST_TICKS if not knots else max(1, len(names) - 1)
        axis = Axis(title, axis.limits, places[::step], names=[abridged(name, 10) for name in names[::step]])
    series = []
    for hue, row in enumerate(np.unique(np.linspace(others[0], others[-1], _MOST_LINES).round().astype(int))):
        name = (
            f"{abridged(term.inputs[1 - across].title, 16)} {abridged(term.cell_names[1 - across][row], 14)}"
        )
        values = table[row, columns].tolist()
        notes = [
            [abridged(own, 40), name, _adds(value, model.link.multiplies)]
            for own, value in zip(names, values, strict=True)
        ]
        series.append(Series(name, "line", places, values, notes, hue=hue))
    ending = f", for {model.link.score_names[score]}" if len(model.intercept) > 1 else ""
    return Panel(axis, scale, series, title=abridged(f"{term.title}{ending}", 40))


def _adds(value: float, multiplies: bool) -> str:
    return f"Times {math.exp(value):.3g}" if multiplies else f"Adds {number(value)}"


def _scores(model: Model, term: MainEffect) -> dict[int, str]:
    """The places and names of the scores to draw: of many classes, those that the term moves most."""
    reach = np.ptp(np.column_stack([term.values, term.gap]), axis=1)
    places = np.sort(np.argsort(-reach, kind="stable")[: len(PALETTE) - 2]).tolist()
    return {place: abridged(model.link.score_names[place], 20) for place in places}


def _notes(
    names: list[str], values: Sequence[float], shares: Sequence[float], score: str, multiplies: bool
) -> list[list[str]]:
    ending = f" for {score}" if score else ""
    return [
        [abridged(name, 40), _adds(value, multiplies) + ending, f"{percent(share)} of rows"]
        for name, value, share in zip(names, values, shares, strict=True)
    ]


def _curve(term: MainEffect, scores: dict[int, str], scale: Axis, multiplies: bool) -> Panel:
    knots, names, gap_share = list(term.knots), term.cell_names, term.input.gap_share
    places = knots
    if isinstance(term, Bands):  # whose outer bands have no end
        width = (knots[-1] - knots[1]) / (len(knots) - 2) if len(knots) > 2 else knots[-1] - knots[0] or 1
        places = [max(knots[0], knots[min(1, len(knots) - 1)] - width), *knots[1:], knots[-1] + width]
    across = Axis.around("", places)
    if term.input.kind == "date":
        ends = [places[0], places[-1]]
        across = Axis("", across.limits, ends, names=[*map(term.input.spell, ends)])
    middles = (np.add(places[:-1], places[1:]) / 2).tolist() if isinstance(term, Bands) else knots
    series = [Series.rug(middles, term.shares, scale)]
    for place, score in scores.items():
        values, gap = list(term.values[place]), term.gap[place]
        notes = _notes(names, values, term.shares, score, multiplies)
        if isinstance(term, Bands):
            series.append(
                Series(score, "steps", places, [*values, values[-1]], [*notes, notes[-1]], hue=place)
            )
        else:
            errors = zip(values, term.errors[place], strict=True) if term.errors else ()
            spans = [(value - Z * error, value + Z * error) for value, error in errors]
            series.append(Series(score, "band", knots, values, notes, spans=spans or None, hue=place))
        if gap_share:
            name = "Not recorded" if term.codes else f"Not recorded ({percent(gap_share)} of rows)"
            name = name if len(scores) == 1 else "Dashed: not recorded" if place == max(scores) else ""
            series.append(Series(name, "level", across.limits, [gap, gap], hue=place if score else None))
        for shade, (code, own) in enumerate(
            zip(term.codes, term.coded, strict=True) if not score else (), start=1
        ):
            series.append(Series(f"Code {level_name(code)}", "level", across.limits, [own[0]] * 2, hue=shade))
    return Panel(across, scale, series, title=abridged(term.title, 40))


def _levels(term: MainEffect, scores: dict[int, str], scale: Axis, multiplies: bool) -> Panel:
    """The commonest few levels and the strongest, in the order of their values."""
    levels, title = term.input.levels, abridged(term.title, 30)
    commonest = np.argsort(np.negative(term.shares), kind="stable")[:_N_COMMONEST]
    strongest = np.argsort(-np.abs(term.values).max(axis=0), kind="stable")
    shown = sorted(
        pd.unique(np.append(commonest, strongest))[:_MOST_LEVELS].tolist(),
        key=term.values[next(iter(scores))].__getitem__,
        reverse=True,
    )
    if len(shown) < len(levels):
        title += f": {len(shown)} of {len(levels):,} levels"
    if (pooled := 1 - sum(term.shares) - term.input.gap_share) > 1e-4 * len(levels):  # shares are rounded
        shown.append(len(levels))
    if term.input.gap_share:
        shown.append(len(levels) + 1)

    def of_shown(at_levels: Sequence[Any], at_others: Any, at_gap: Any) -> list[Any]:
        return [(*at_levels, at_others, at_gap)[place] for place in shown]

    names = of_shown(levels, "any other", "not recorded")
    shares = of_shown(term.shares, pooled, term.input.gap_share)
    rows, series = list(range(len(names), 0, -1)), []
    for place, score in scores.items():
        values = of_shown(term.values[place], term.unseen[place], term.gap[place])
        series.append(
            Series(score, "dots", values, rows, _notes(names, values, shares, score, multiplies), hue=place)
        )
    ticks = [f"{abridged(name, 18)} ({percent(share)})" for name, share in zip(names, shares, strict=True)]
    return Panel(scale, Axis("", (0.4, len(rows) + 0.6), rows, names=ticks), series, title=title)
