"""A model as plain lists and dicts, and back. It is a stored format."""

from dataclasses import fields, is_dataclass
from typing import Any, NotRequired, TypedDict, cast

import msgspec

from featurefront.arrays import Finite
from featurefront.model.hazards import CumulativeIncidence, ProportionalHazards
from featurefront.model.inputs import Input
from featurefront.model.links import ClassName, Identity, Link, Log, Logit, Softmax
from featurefront.model.model import Model
from featurefront.model.stand_ins import StandIns
from featurefront.model.terms import TERMS, MainEffect, Term

Json = dict[str, Any]

LINKS: dict[str, type[Link]] = {
    link.name: link for link in (Identity, Log, Logit, Softmax, ProportionalHazards, CumulativeIncidence)
}


class Formula(TypedDict):
    """The keys from `classes` on are the fields of the link."""

    task: str
    link: str
    intercept: list[Finite]
    inputs: list[Json]  # the fields of each
    terms: list[Json]  # the `kind` of each, its `features`, and its other fields
    stand_ins: Json | None
    per_point: Finite | None
    classes: list[ClassName] | None
    least: NotRequired[float | None]
    positive: NotRequired[ClassName]
    cutoff: NotRequired[float | None]
    baseline: NotRequired[Json]
    horizon: NotRequired[float]
    drifts: NotRequired[list[float]]
    scope: NotRequired[str]
    event: NotRequired[str]
    cause: NotRequired[str]
    competing: NotRequired[list[float]]
    entry: NotRequired[str | None]


def formula_of(model: Model) -> Formula:
    formula = {
        "task": model.task,
        "link": model.link.name,
        "classes": None,
        "intercept": list(model.intercept),
        "inputs": _plain(model.inputs),
        "terms": [_stored_term(term) for term in model.terms],
        "stand_ins": _plain(model.stand_ins),
        "per_point": model.per_point,
    }
    return cast(Formula, formula | _plain(model.link))


def model_of(formula: Formula) -> Model:
    """Raises KeyError, TypeError or ValueError unless the formula `is_coherent`."""
    inputs, terms = {each["name"]: each for each in formula["inputs"]}, []
    for stored in formula["terms"]:
        own = [inputs[name] for name in stored["features"]]
        terms.append(msgspec.convert(stored | {"inputs": own}, TERMS[stored["kind"]]))
    return Model(
        task=formula["task"],
        inputs=msgspec.convert(formula["inputs"], tuple[Input, ...]),
        intercept=tuple(map(float, formula["intercept"])),
        terms=tuple(terms),
        link=msgspec.convert(formula, LINKS[formula["link"]]),
        stand_ins=msgspec.convert(formula["stand_ins"], StandIns | None),
        per_point=formula["per_point"],
    )


def is_coherent(formula: Formula) -> bool:
    """Whether it is a model, and all that it says twice agrees."""
    try:
        again = formula_of(model_of(formula))
    except (KeyError, TypeError, ValueError, msgspec.ValidationError):
        return False
    terms = zip(formula["terms"], again["terms"], strict=True)
    return formula["classes"] == again["classes"] and all(own.items() <= term.items() for term, own in terms)


def features_of(formula: Formula) -> tuple[str, ...]:
    return tuple(each["name"] for each in formula["inputs"])


def _stored_term(term: Term) -> Json:
    stored: Json = {"kind": term.kind, "features": [each.name for each in term.inputs]}
    if isinstance(term, MainEffect):  # it can be read without the formula's `inputs`
        own = term.input
        stored |= {"feature": own.name, "is_date": own.kind == "date", "levels": list(own.levels)}
        stored["gap_share"] = own.gap_share
    return stored | _plain(term, without="inputs")


def _plain(value: Any, without: str = "") -> Any:
    if is_dataclass(value):
        return {
            each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.name != without
        }
    if isinstance(value, tuple):
        return [each if isinstance(each, float | str) else _plain(each) for each in value]
    return value
