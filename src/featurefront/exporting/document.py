"""A model as JSON, written and read. It is a stored format."""

import json
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
import pandas as pd
from msgspec import Meta

from featurefront.arrays import Finite
from featurefront.audit.shifts import TrainingProfile
from featurefront.exporting import steps
from featurefront.exporting.card import Card
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.intervals import Interval
from featurefront.model.formula import Formula, features_of, formula_of, is_coherent, model_of
from featurefront.model.inputs import Input
from featurefront.model.notation import Notation, names_in
from featurefront.store.files import checked, json_text, parse_json, read_versioned, reading
from featurefront.store.rows import hash_record
from featurefront.store.upgrades import EXPORTED_MODEL_STEPS, upgraded, version_of
from featurefront.tables.frames import as_frame, level_name

FORMAT_VERSION = version_of(EXPORTED_MODEL_STEPS)
_TOLERANCE = 1e-9
_STOPS = (0.0, 0.15, 0.35, 0.5, 0.65, 0.85, 1.0)  # of the way along an input's knots or levels
_RULES = {
    "score": "In a complete row, each score is its intercept plus what each term adds. The rules for a "
    "number, a date, a level and a gap are those of a term of the kind `main_effect`. For any other, see "
    "`computation`.",
    "number": "Interpolate linearly between the knots. Beyond an outer knot, take its value; but a term with "
    "`ends` is a line, which goes on as far as those.",
    "bands": "A term of the kind `bands` is not interpolated: a number takes the value of the last knot up "
    "to it, or else of the first. Its values over the formula's `per_point` are whole points.",
    "date": "A number: the seconds since 1970-01-01 00:00 UTC.",
    "level": "Take the level that is spelt the same. Failing that, for a number, the only level that reads "
    "as that number. Failing that, the last that is the same without padding and letter case, where true is "
    "1 and false is 0.",
    "unseen": "Any other level adds the term's `unseen`.",
    "gap": "A value that was not recorded adds the term's `gap`. So does a number among its input's "
    "`gap_numbers`, and text that, without padding and in lower case, is among its `gap_words`.",
    "code": "A number among its input's `codes` is a gap too. If the term has it among its own `codes`, it "
    "adds that code's entry of `coded`.",
    "stand_ins": "In a row with a gap or a code, the recorded values stand in for the absent ones, unless "
    "the formula's `stand_ins` is null. The scores then need `computation`.",
    "computation": steps.RULE,
}

Cell = Finite | str | None


class Field(TypedDict):
    kind: Literal["number", "date", "level"]
    unit: str
    range: list[Finite]  # in training; none for levels
    gap_words: NotRequired[list[str]]
    gap_numbers: NotRequired[list[Finite]]


class Case(TypedDict):
    input: dict[str, Cell]
    prediction: list[Finite]


class Document(TypedDict):
    format: Literal["featurefront model"]
    format_version: int
    title: str
    origin: str
    target: str
    labels: NotRequired[dict[str, str]]  # of the target and the event; those of the inputs are in the formula
    inputs: dict[str, Field]
    outputs: list[str]
    rules: dict[str, str]
    formula: Formula
    computation: NotRequired[steps.Computation]  # for ports; `load_model` reads the formula
    metrics: dict[str, Interval]
    cautions: list[str]
    tests: Annotated[list[Case], Meta(min_length=1)]
    profile: TrainingProfile
    columns: list[str]
    checksum: str | None  # None in a file from before there was one


def render(card: Card) -> str:
    model = card.model
    cells = {each.name: _test_cells(card, each) for each in model.all_inputs}
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    coded = [each for each in model.all_inputs if each.kind != "date" and each.gap_numbers]
    if coded:
        rows.append(rows[0] | {each.name: _code_cell(each) for each in coded})
    for each in model.all_inputs:
        rows += [rows[1] | {each.name: cell} for cell in (None, *each.codes)]
    answers = model.outputs(as_frame(pd.DataFrame(rows))).T
    document = Document(
        format="featurefront model",
        format_version=FORMAT_VERSION,
        title=card.title,
        origin=card.origin,
        target=card.target,
        labels=dict(card.labels),
        inputs={each.name: _field(card, each) for each in model.all_inputs},
        outputs=card.outputs,
        rules=_RULES | {"prediction": _link_rule(card)},
        formula=formula_of(model),
        computation=steps.computation_of(model),
        metrics=card.metrics,
        cautions=card.cautions,
        tests=[Case(input=row, prediction=own) for row, own in zip(rows, answers.tolist(), strict=True)],
        profile=card.profile,
        columns=card.columns,
        checksum=None,
    )
    return json_text(document | {"checksum": _checksum(document)})


def _checksum(document: Document) -> str:
    """Of all that `load_model` uses. Another program may write the keys in any order, and 1.0 as 1."""
    parts = json.dumps([document["formula"], document["target"], document["columns"], document["profile"]])
    return hash_record(json.loads(parts, parse_int=_plain_number, parse_float=_plain_number))


def _plain_number(text: str) -> float:
    return float(text) + 0.0  # which makes -0 into 0


def load_model(file: str | PathLike[str], *, accept: Any = None) -> FittedModel:
    """Open a model that `export` wrote as JSON, unless it has been changed since.

    It has `predict`, and `predict_proba` or `predict_risk`, as the predictor had. `accept` names the stops
    that it passes when it is given new rows.
    """
    path = Path(file).expanduser()
    with reading(path):
        kind = parse_json(path.read_bytes()).get("format")
    if kind != "featurefront model":
        raise InputError(f"{path} is not an exported model. Write one with featurefront export.")
    stored = read_versioned(path, FORMAT_VERSION)
    with reading(path):
        document = checked(upgraded(stored, stored["format_version"], EXPORTED_MODEL_STEPS), Document, path)
    formula, tests, profile = document["formula"], document["tests"], document["profile"]
    if not (
        is_coherent(formula)
        and _is_as_described(document)
        and set(document["columns"]).issuperset(features_of(formula))
        and all(
            len(own["quantiles"]) in (0, 7) and own["rows"] >= max(1, own["gaps"]) for own in profile.values()
        )
    ):
        raise InputError(f"{path} is damaged: its parts do not agree.")
    with reading(path):
        model = FittedModel.of_formula(formula, document["target"], document["columns"])
        found = model_of(formula).outputs(model.inputs_of(pd.DataFrame([case["input"] for case in tests]))).T
        expected = np.reshape([case["prediction"] for case in tests], found.shape)
    if not np.allclose(found, expected, _TOLERANCE, _TOLERANCE):
        raise InputError(f"{path} is damaged: its model does not give the answers of its test cases.")
    if document["checksum"] not in (None, _checksum(document)):
        raise InputError(
            f"{path} is damaged: its model has been changed since it was exported. Export it again. For "
            "another cutoff, use the loaded model's with_cutoff."
        )
    model.profile = profile
    return model.accepting(accept)


def _is_as_described(document: Document) -> bool:
    """The title and the outputs name the classes and the horizon again, also in a file with no checksum."""
    model, classes = model_of(document["formula"]), document["formula"]["classes"] or []
    card = Card(
        model, document["target"], document["columns"], 0, {}, {}, [], labels=document.get("labels", {})
    )
    is_sorted = len({isinstance(each, str) for each in classes}) < 2 and classes == sorted(set(classes))
    return is_sorted and (card.title, card.outputs) == (document["title"], document["outputs"])


def _field(card: Card, feature: Input) -> Field:
    return Field(
        kind=feature.kind,
        unit={"level": "", "date": "seconds since 1970", "number": "as in the training table"}[feature.kind],
        range=[] if feature.kind == "level" else list(card.range_of(feature)),
        gap_words=feature.gap_words,
        gap_numbers=feature.gap_numbers,
    )


def _link_rule(card: Card) -> str:
    """As in "prediction = 1 / (1 + exp(-score))"."""
    scores, outputs = card.model.link_tree
    names = names_in([*scores, *outputs])
    notation = Notation(names)
    known = names_in(scores)
    lines = [f"{name} = {notation.define(node)}" for node, name in names.items() if node not in known]
    lines += [f"{name} = {notation.write(node)}" for name, node in zip(card.outputs, outputs, strict=True)]
    return "; ".join(lines)


def _code_cell(feature: Input) -> Cell:
    return level_name(feature.gap_numbers[0]) if feature.kind == "level" else feature.gap_numbers[0]


def _test_cells(card: Card, feature: Input) -> list[Cell]:
    """Made from the model alone: along the input, off both its ends or in other spellings, and a gap."""
    if feature.kind == "level":
        levels = feature.levels or ["a level"]
        named = [levels[round(stop * (len(levels) - 1))] for stop in _STOPS]
        return [*named, f" {levels[0].swapcase()} ", "a level that training did not have", None]
    knots = card.knots_of(feature)
    margin = knots[-1] / 10 - knots[0] / 10 or 1
    along = np.interp(_STOPS, np.linspace(0, 1, len(knots)), np.divide(knots, 2)) * 2
    numbers = np.nan_to_num([*along, knots[0] - margin, knots[-1] + margin]).tolist()
    if feature.kind == "date":
        return [*(str(np.datetime64(round(seconds), "s")) for seconds in numbers), None]
    return [*numbers, None]
