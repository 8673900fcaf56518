"""The charts of a model's terms. All share one scale, so that the strong ones look strong."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from featurefront.model.model import Model
from featurefront.model.notation import Notation
from featurefront.model.terms import MainEffect, Pair
from featurefront.present.performance import number
from featurefront.present.report.charts import PALETTE, Axis, Panel, Series, abridged, percent
from featurefront.tables.frames import level_name

MOST_TERMS = 24
_MOST_LEVELS, _MOST_LINES, _MOST_TICKS = 12, 4, 7
_LADDERS = [(1, 1.05, 1.1, 1.25, 1.5, 2), (1, 1.25, 1.5, 2, 3), (1, 2, 4, 10, 20, 50), (1, 10, 100, 1000)]


class _Rounded(Notation):
    def number(self, value: float) -> str:
        return f"{value:.4g}"


def link_sentence(model: Model) -> str:
    """How the sum of the terms becomes the prediction, if there is one sum and it is not that already."""
    scores, outputs = model.link_tree
    if len(scores) > 1 or outputs == scores or model.link.inputs:
        return ""
    subject = "probability" if model.classes else "prediction"
    if model.horizon is not None:
        subject = "risk by the horizon"
    text = _Rounded({scores[0]: "sum"}).write(outputs[0]).replace("*", "\N{MULTIPLICATION SIGN}")
    return f"The {subject} is {text}."


def term_panels(model: Model, target: str) -> list[Panel]:
    """Of the main effects and the pairs. A term of another kind is shown only in the table."""
    terms = [term for term in model.strongest_first() if isinstance(term, MainEffect | Pair)][:MOST_TERMS]
    values = [float(value) for term in terms for value in _drawn(term)]
    low, high = min(values, default=0), max(values, default=0)
    scale_name = re.split(" of | to | for ", model.link.scale(target))[0]
    scale = Axis.around(abridged(f"Adds to {scale_name}", 30), [low - 0.14 * (high - low), high])
    if model.link.multiplies:
        scale = _of_factors(scale, target)
    return [
        _pair(term, model, scale)
        if isinstance(term, Pair)
        else (_curve if term.knots else _levels)(term, _scores(model, term), scale, model.link.multiplies)
        for term in terms
    ]


def _drawn(term: MainEffect | Pair) -> list[float]:
    if isinstance(term, Pair):
        return list(np.array(term.values)[:, term.inner_cells(0)][:, :, term.inner_cells(1)].ravel())
    return [value for row in (*term.values, term.gap, *term.coded) for value in row]


def _of_factors(scale: Axis, target: str) -> Axis:
    """The same scale, with its ticks at round factors."""
    low, high = scale.limits
    for ladder in _LADDERS:
        factors = sorted({each for step in ladder for each in (step, 1 / step)})
        if len(factors := [each for each in factors if low <= math.log(each) <= high]) <= _MOST_TICKS:
            break
    names = [f"{each:.3g}" for each in factors]
    return Axis(abridged(f"Multiplies {target} by", 30), scale.limits, np.log(factors).tolist(), names=names)


def _pair(term: Pair, model: Model, scale: Axis) -> Panel:
    """Along the input with more knots, a line for each of a few of the other's values."""
    across = int(
        (len(term.knots[1]), len(term.cell_names[1])) > (len(term.knots[0]), len(term.cell_names[0]))
    )
    score = int(np.ptp(term.recorded, axis=1).argmax())
    table = np.array(term.values[score]) if across else np.transpose(term.values[score])
    others, columns = term.inner_cells(1 - across), list(term.inner_cells(across))
    names, knots = (
        [term.cell_names[across][each] for each in columns],
        [term.knots[across][each] for each in columns if term.knots[across]],
    )
    places, title = knots or [*map(float, range(len(names)))], abridged(term.features[across], 24)
    axis = Axis.around(title, places)
    if not knots or term.inputs[across].kind == "date":
        step = 1 + (len(names) - 1) // _MOST_TICKS if not knots else max(1, len(names) - 1)
        axis = Axis(title, axis.limits, places[::step], names=[abridged(name, 10) for name in names[::step]])
    series = []
    for hue, row in enumerate(np.unique(np.linspace(others[0], others[-1], _MOST_LINES).round().astype(int))):
        name = f"{abridged(term.features[1 - across], 16)} {abridged(term.cell_names[1 - across][row], 14)}"
        values = table[row, columns].tolist()
        notes = [
            [abridged(own, 40), name, _adds(value, model.link.multiplies)]
            for own, value in zip(names, values, strict=True)
        ]
        series.append(Series(name, "line", places, values, notes, hue=hue))
    ending = f", for {model.link.score_names[score]}" if len(model.intercept) > 1 else ""
    return Panel(axis, scale, series, title=abridged(f"{term.name}{ending}", 40))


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
    across = Axis.around("", knots)
    if term.input.kind == "date":
        across = Axis("", across.limits, [knots[0], knots[-1]], names=[names[0], names[-1]])
    series = [Series.rug(knots, term.shares, scale)]
    for hue, (place, score) in enumerate(scores.items()):
        values, gap = list(term.values[place]), term.gap[place]
        notes = _notes(names, values, term.shares, score, multiplies)
        series.append(Series(score, "line", knots, values, notes, hue=hue))
        if gap_share:
            name = (
                ""
                if score
                else "Not recorded"
                if term.codes
                else f"Not recorded ({percent(gap_share)} of rows)"
            )
            series.append(Series(name, "level", across.limits, [gap, gap], hue=hue if score else None))
        for shade, (code, own) in enumerate(
            zip(term.codes, term.coded, strict=True) if not score else (), start=1
        ):
            series.append(Series(f"Code {level_name(code)}", "level", across.limits, [own[0]] * 2, hue=shade))
    return Panel(across, scale, series, title=abridged(term.name, 40))


def _levels(term: MainEffect, scores: dict[int, str], scale: Axis, multiplies: bool) -> Panel:
    """The commonest levels, in the order of their values."""
    levels, title = term.input.levels, abridged(term.name, 30)
    common = np.argsort(np.negative(term.shares), kind="stable")[:_MOST_LEVELS]
    shown = sorted(common.tolist(), key=term.values[next(iter(scores))].__getitem__, reverse=True)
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
    for hue, (place, score) in enumerate(scores.items()):
        values = of_shown(term.values[place], term.unseen[place], term.gap[place])
        series.append(
            Series(score, "dots", values, rows, _notes(names, values, shares, score, multiplies), hue=hue)
        )
    ticks = [f"{abridged(name, 18)} ({percent(share)})" for name, share in zip(names, shares, strict=True)]
    return Panel(scale, Axis("", (0.4, len(rows) + 0.6), rows, names=ticks), series, title=title)
