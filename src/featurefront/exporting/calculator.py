"""A model as a calculator: one HTML file that needs no other, and no network."""

from typing import Any

import jinja2

from featurefront.exporting.card import UNMEASURED, Card
from featurefront.exporting.steps import computation_of
from featurefront.model.formula import formula_of
from featurefront.model.model import Model
from featurefront.model.ranges import reach_of
from featurefront.present.reading_a_model import points_by_feature, risk_by_total

_LONG_SPAN = 60 * 86400  # in a shorter one, a date's field asks for the time of day too


def render(card: Card) -> str:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(f"featurefront.{package}") for package in ("exporting", "present.report")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["visible"] = _visible
    environment.globals |= {"points_by_feature": points_by_feature, "risk_by_total": risk_by_total}
    model = card.model
    inputs = [
        {"name": each.name, "title": each.title, "kind": each.kind, "had_gaps": each.gap_share > 0}
        | {"gap_words": each.gap_words, "gap_numbers": each.gap_numbers, "codes": each.codes}
        | {"is_box": each.blank is not None, "is_feature": each in model.inputs}
        | ({} if each.kind == "level" else {"range": card.range_of(each), "limits": card.limits_of(each)})
        for each in model.all_inputs
    ]
    for_script = {
        **computation_of(model),
        "inputs": inputs,
        "intercept": model.intercept,
        "spread": max(term.spread for term in model.terms),
        "stand_ins": formula_of(model)["stand_ins"],
        "stood_in": _stood_in(model),
        "classes": model.classes,
        "positive": model.positive,
        "cutoff": model.cutoff,
        "per_point": model.per_point,
        "base_rate": card.base_rate,
        "margins": card.margins,
        "least": 0 if model.link.multiplies else getattr(model.link, "least", None),
        "is_rate": bool(card.rate_of),
        "multiplies": model.link.multiplies,
        "gives_probabilities": card.gives_probabilities,
    }
    return environment.get_template("calculator.html").render(
        card=card, for_script=for_script, unmeasured=UNMEASURED, long_span=_LONG_SPAN
    )


def _stood_in(model: Model) -> list[dict[str, Any] | None]:
    """For each term of the stand-ins, its place in the model and its reach; None if it was dropped."""
    if not (stand_ins := model.stand_ins):
        return []
    own = {
        term.features: {"place": place, "reach": reach_of(stand_ins, term)[[0, 2], 0].tolist()}
        for place, term in enumerate(model.terms)
    }
    return list(map(own.get, stand_ins.terms))


def _visible(text: str) -> str:
    """In quotes, if a page would not show all of it."""
    return text if text and text.isprintable() and text == " ".join(text.split()) else repr(text)
