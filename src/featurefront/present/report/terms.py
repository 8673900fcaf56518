"""The charts of a model's terms. All share one scale, so that the strong ones look strong."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from featurefront.model.model import Model
from featurefront.model.notation import Notation
from featurefront.model.terms import MainEffect
from featurefront.present.performance import number
from featurefront.present.report.charts import PALETTE, Axis, Panel, Series, abridged, percent
from featurefront.tables.frames import level_name

MOST_TERMS = 24
_MOST_LEVELS = 12


class _Rounded(Notation):
    def number(self, value: float) -> str:
        return f"{value:.4g}"


def link_sentence(model: Model) -> str:
    """How the sum of the terms becomes the prediction, if there is one sum and it is not that already."""
    scores, outputs = model.link_tree
    if len(scores) > 1 or outputs == scores:
        return ""
    subject = "probability" if model.classes else "prediction"
    if model.horizon is not None:
        subject = "risk by the horizon"
    text = _Rounded({scores[0]: "sum"}).write(outputs[0]).replace("*", "\N{MULTIPLICATION SIGN}")
    return f"The {subject} is {text}."


def term_panels(model: Model, target: str) -> list[Panel]:
    """Of the main effects. A term of another kind is shown only in the table."""
    terms = [term for term in model.strongest_first() if isinstance(term, MainEffect)][:MOST_TERMS]
    values = [value for term in terms for row in (*term.values, term.gap, *term.coded) for value in row]
    low, high = min(values, default=0), max(values, default=0)
    scale_name = re.split(" of | to | for ", model.link.scale(target))[0]
    scale = Axis.around(abridged(f"Adds to {scale_name}", 30), [low - 0.14 * (high - low), high])
    return [(_curve if term.knots else _levels)(term, _scores(model, term), scale) for term in terms]


def _scores(model: Model, term: MainEffect) -> dict[int, str]:
    """The places and names of the scores to draw: of many classes, those that the term moves most."""
    reach = np.ptp(np.column_stack([term.values, term.gap]), axis=1)
    places = np.sort(np.argsort(-reach, kind="stable")[: len(PALETTE) - 2]).tolist()
    return {place: abridged(model.link.score_names[place], 20) for place in places}


def _notes(names: list[str], values: Sequence[float], shares: Sequence[float], score: str) -> list[list[str]]:
    ending = f" for {score}" if score else ""
    return [
        [abridged(name, 40), f"Adds {number(value)}{ending}", f"{percent(share)} of rows"]
        for name, value, share in zip(names, values, shares, strict=True)
    ]


def _curve(term: MainEffect, scores: dict[int, str], scale: Axis) -> Panel:
    knots, names, gap_share = list(term.knots), term.cell_names, term.input.gap_share
    across = Axis.around("", knots)
    if term.input.kind == "date":
        across = Axis("", across.limits, [knots[0], knots[-1]], names=[names[0], names[-1]])
    series = [Series.rug(knots, term.shares, scale)]
    for hue, (place, score) in enumerate(scores.items()):
        values, gap = list(term.values[place]), term.gap[place]
        notes = _notes(names, values, term.shares, score)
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


def _levels(term: MainEffect, scores: dict[int, str], scale: Axis) -> Panel:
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
        series.append(Series(score, "dots", values, rows, _notes(names, values, shares, score), hue=hue))
    ticks = [f"{abridged(name, 18)} ({percent(share)})" for name, share in zip(names, shares, strict=True)]
    return Panel(scale, Axis("", (0.4, len(rows) + 0.6), rows, names=ticks), series, title=title)
