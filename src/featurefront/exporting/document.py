"""A model as JSON, written and read. It is a stored format."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, TypedDict

import numpy as np
import pandas as pd
from msgspec import Meta

from featurefront.arrays import Finite, Floats
from featurefront.audit.shifts import TrainingProfile
from featurefront.exporting.card import Card, date_text
from featurefront.learners.fitted import FittedModel
from featurefront.learners.formula import Formula, Term, features_of, is_coherent
from featurefront.messages import InputError
from featurefront.metrics.intervals import Interval
from featurefront.store.files import checked, json_text, parse_json, read_versioned, reading

FORMAT_VERSION = 1
_TOLERANCE = 1e-9
_STOPS = (0.0, 0.15, 0.35, 0.5, 0.65, 0.85, 1.0)  # of the way along a term's knots or levels
_RULES = {
    "score": "For each output, the intercept plus what each term adds.",
    "number": "Interpolate linearly between the knots. Beyond an outer knot, take its value.",
    "date": "A number: the seconds since 1970-01-01 00:00 UTC.",
    "level": "Take the level that is spelt the same. Failing that, for a number, the only level that reads "
    "as that number. Failing that, the last that is the same without padding and letter case, where true is "
    "1 and false is 0.",
    "unseen": "Any other level adds the term's `unseen`.",
    "gap": "A value that was not recorded adds the term's `gap`.",
}

Cell = Finite | str | None


class Input(TypedDict):
    kind: Literal["number", "date", "level"]
    unit: str
    range: list[Finite]  # in training; none for levels


class Case(TypedDict):
    input: dict[str, Cell]
    prediction: list[Finite]


class Document(TypedDict):
    format: Literal["featurefront model"]
    format_version: int
    title: str
    origin: str
    target: str
    inputs: dict[str, Input]
    outputs: list[str]
    rules: dict[str, str]
    formula: Formula
    metrics: dict[str, Interval]
    cautions: list[str]
    tests: Annotated[list[Case], Meta(min_length=1)]
    profile: TrainingProfile
    columns: list[str]


def render(card: Card) -> str:
    terms = card.formula["terms"]
    cells = {term["feature"]: _test_cells(term) for term in terms}
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    answers = predictions_of(
        FittedModel.of_formula(card.formula, card.target, card.columns), pd.DataFrame(rows)
    )
    document = Document(
        format="featurefront model",
        format_version=FORMAT_VERSION,
        title=card.title,
        origin=card.origin,
        target=card.target,
        inputs={term["feature"]: _input(card, term) for term in terms},
        outputs=card.outputs,
        rules=_RULES | {"prediction": _link(card)},
        formula=card.formula,
        metrics=card.metrics,
        cautions=card.cautions,
        tests=[Case(input=row, prediction=own) for row, own in zip(rows, answers.tolist(), strict=True)],
        profile=card.profile,
        columns=card.columns,
    )
    return json_text(document)


def load_model(file: str | PathLike[str]) -> FittedModel:
    """Open a model that `export` wrote as JSON, if it gives the answers of its own test cases.

    It has `predict`, and `predict_proba` or `predict_risk`, as the predictor had.
    """
    path = Path(file).expanduser()
    with reading(path):
        kind = parse_json(path.read_bytes()).get("format")
    if kind != "featurefront model":
        raise InputError(f"{path} is not an exported model. Write one with featurefront export.")
    document = checked(read_versioned(path, FORMAT_VERSION), Document, path)
    formula, tests, profile = document["formula"], document["tests"], document["profile"]
    if not (
        is_coherent(formula)
        and set(document["columns"]).issuperset(features_of(formula))
        and all(
            len(own["quantiles"]) in (0, 7) and own["rows"] >= max(1, own["gaps"]) for own in profile.values()
        )
    ):
        raise InputError(f"{path} is damaged: its parts do not agree.")
    with reading(path):
        model = FittedModel.of_formula(formula, document["target"], document["columns"])
        found = predictions_of(model, pd.DataFrame([case["input"] for case in tests]))
        expected = np.reshape([case["prediction"] for case in tests], found.shape)
    if not np.allclose(found, expected, _TOLERANCE, _TOLERANCE):
        raise InputError(f"{path} is damaged: its model does not give the answers of its test cases.")
    model.profile = profile
    return model


def predictions_of(model: FittedModel, rows: pd.DataFrame) -> Floats:
    """What every export computes: a column for each of a card's `outputs`."""
    assert model.formula
    if classes := model.formula["classes"]:
        shares = model.predict_proba(rows)
        return shares[:, [classes.index(model.formula["positive"])]] if len(classes) == 2 else shares
    return (model.predict_risk(rows) if "baseline" in model.formula else model.predict(rows))[:, None]


def _input(card: Card, term: Term) -> Input:
    if not term["knots"]:
        return Input(kind="level", unit="", range=[])
    if term["is_date"]:
        return Input(kind="date", unit="seconds since 1970", range=list(card.range_of(term)))
    return Input(kind="number", unit="as in the training table", range=list(card.range_of(term)))


def _link(card: Card) -> str:
    if card.hazard is not None:
        return f"1 - exp(-{card.hazard!r} * exp(score)), with the baseline's hazard by the horizon."
    if card.positive is not None:
        return "1 / (1 + exp(-score)), the probability of the positive class."
    return "For each class, exp(score) over the sum of exp(score)." if card.classes else "The score."


def _test_cells(term: Term) -> list[Cell]:
    """Made from the term alone: along it, off both its ends or in other spellings, and a gap."""
    if knots := term["knots"]:
        margin = knots[-1] / 10 - knots[0] / 10 or 1
        along = np.interp(_STOPS, np.linspace(0, 1, len(knots)), np.divide(knots, 2)) * 2
        numbers = np.nan_to_num([*along, knots[0] - margin, knots[-1] + margin]).tolist()
        return [*(map(date_text, numbers) if term["is_date"] else numbers), None]
    levels = term["levels"] or ["a level"]
    named = [levels[round(stop * (len(levels) - 1))] for stop in _STOPS]
    return [*named, f" {levels[0].swapcase()} ", "a level that training did not have", None]
