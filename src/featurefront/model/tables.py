"""A model as tables that can be read: its terms, its effects, and the risk at each total of a score."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from featurefront.model.model import Model
from featurefront.model.terms import MainEffect

INTERCEPT = "(intercept)"
Z = 1.96


def terms_of(model: Model) -> pd.DataFrame:
    """A row for each knot, band, level or gap, and what it adds to each score."""
    rows = [(INTERCEPT, INTERCEPT, "", *model.intercept)]
    for term in model.strongest_first():
        rows += [(term.name, term.title, " and ".join(cells), *adds) for cells, adds in term.tabulate()]
    names = model.link.score_names
    adds = [f"adds_{name}" for name in names] if len(names) > 1 else ["adds"]
    table = pd.DataFrame(rows, columns=["feature", "label", "value", *adds])
    if model.per_point:  # its intercept is in the table of totals
        table = table.iloc[1:].reset_index(drop=True)
        table["points"] = (table["adds"] / model.per_point).round().astype(int)
    if model.link.multiplies:
        table["factor"] = np.exp(table["adds"])
    return table


def totals_of(model: Model) -> pd.DataFrame:
    """Each total from 0 to the largest, and its risk."""
    assert model.per_point
    points = np.arange(terms_of(model).groupby("feature")["points"].max().sum() + 1)
    risks = model.link.apply(model.intercept[0] + model.per_point * points[None])[0]
    return pd.DataFrame({"points": points, "risk": risks})


def effects_of(model: Model) -> pd.DataFrame:
    """Each feature's ratio or difference over a contrast, and its 95% interval if that is known."""
    rows = [
        row
        for term in model.strongest_first()
        if isinstance(term, MainEffect)
        for row in _effects(model, term)
    ]
    name = "ratio" if model.link.ratio else "difference"
    table = pd.DataFrame(rows, columns=["feature", "label", "outcome", "contrast", name, "low", "high"])
    if model.link.ratio:
        table[[name, "low", "high"]] = np.exp(table[[name, "low", "high"]].astype(float).clip(upper=700))
    return table if len(model.intercept) > 1 else table.drop(columns="outcome")


def _effects(model: Model, term: MainEffect) -> Iterator[tuple[Any, ...]]:
    values, outcomes = term.contrasts(), dict(enumerate(model.link.score_names))
    errors = np.array(term.contrast_errors) if term.contrast_errors else np.full_like(values, np.nan)
    if len(model.classes) > 2:
        # The class that the errors were made against, though an update may have moved the intercepts.
        usual = int(errors.sum(axis=1).argmin() if term.contrast_errors else np.argmax(model.intercept))
        values = values - values[usual]
        outcomes = {
            place: f"{name} against {outcomes[usual]}" for place, name in outcomes.items() if place != usual
        }
    if term.knots:
        start, end = map(term.input.spell, term.contrast or (term.knots[0], term.knots[-1]))
        contrasts = {0: f"{end} against {start}"} if start != end else {}
    else:
        levels = term.input.levels
        contrasts = {
            place: f"{name} against {levels[term.commonest]}"
            for place, name in enumerate(levels)
            if place != term.commonest
        }
    for place, contrast in contrasts.items():
        for score, outcome in outcomes.items():
            value, margin = values[score, place], Z * errors[score, place]
            yield term.name, term.title, outcome, contrast, value, value - margin, value + margin
