"""A model's effects and points in words and cells, which the terminal, the report and the exports share."""

import math
from typing import NamedTuple

import numpy as np

from featurefront.messages import capitalised
from featurefront.model.model import Model
from featurefront.model.tables import effects_of, terms_of, totals_of
from featurefront.model.terms import ANY_OTHER
from featurefront.present.performance import number

_MOST_TOTALS = 31


class Sheet(NamedTuple):
    titles: list[str]
    rows: list[list[str]]


def measure_of(model: Model, is_rate: bool) -> str:
    return "rate ratio" if is_rate and model.link.ratio else model.link.ratio or "difference"


def effects_sheet(model: Model, is_rate: bool) -> Sheet:
    table = effects_of(model)
    words = [name for name in ("label", "contrast", "outcome") if name in table]
    rows = [
        [*texts, number(value), "not known" if math.isnan(low) else f"{number(low)} to {number(high)}"]
        for *texts, value, low, high in table[[*words, *table.columns[-3:]]].itertuples(index=False)
    ]
    titles = ["Feature", "Contrast", "Outcome"][: len(words)]
    return Sheet([*titles, capitalised(measure_of(model, is_rate)), "95% interval"], rows)


def effects_guide(model: Model) -> list[str]:
    sentences = [
        "A number is compared between about its quartiles, and a level with the commonest one.",
        "Each effect holds with the other chosen columns fixed: beside other columns it would differ.",
        "It is an association, and not a cause.",
    ]
    if any(term.contrast_errors for term in model.main_effects.values()):
        sentences.append("The intervals take the choice of columns as given.")
    if model.per_point:
        sentences.append(
            f"These are the effects of the curves that the score was made from. In the score, each point has "
            f"the {model.link.ratio} {number(math.exp(model.per_point))}."
        )
    if model.pairs:
        sentences.append("Where two features act together, the effect of one is averaged over the other.")
    return sentences


def points_by_feature(model: Model) -> list[tuple[str, list[tuple[str, int]]]]:
    """Each feature's label, and its lines. Levels with equal points share one."""
    features = []
    for name, own in terms_of(model).groupby("feature", sort=False):
        lines, count = list(zip(own["value"], own["points"].tolist(), strict=True)), 0
        if not (term := model.main_effects[name]).knots:
            count = len(term.input.levels)
            if count == 2 and sum(term.shares) + term.input.gap_share > 0.999:  # there is no other
                lines.remove((ANY_OTHER, lines[count][1]))
        shared = [
            (", ".join(level for level, own in lines[:count] if own == points), points)
            for points in sorted({points for _, points in lines[:count]})
        ]
        features.append((term.title, [*shared, *lines[count:]]))
    return features


def risk_by_total(model: Model) -> list[tuple[int, str]]:
    """Of a long score, some evenly spread totals."""
    totals = totals_of(model)
    step = next(step for step in (1, 2, 5, 10, 20, 50) if len(totals) <= step * _MOST_TOTALS)
    shown = totals.iloc[np.unique([*range(0, len(totals), step), len(totals) - 1])]
    return [(points, risk_text(risk)) for points, risk in shown.itertuples(index=False)]


def risk_text(risk: float) -> str:
    """
    >>> [risk_text(each) for each in (0.0002, 0.0123, 0.456, 0.9999)]
    ['<0.1%', '1.2%', '46%', '>99%']
    """
    if risk < 0.001:
        return "<0.1%"
    if risk > 0.99:
        return ">99%"
    return f"{risk:.1%}" if risk < 0.0995 else f"{risk:.0%}"
