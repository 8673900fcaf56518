"""A model's expressions as a list of steps in JSON, which the calculator runs and a port can."""

from typing import Any, NotRequired, TypedDict

from featurefront.model.expressions import Curve, Expression, Lookup, Named, Node, Operation, nodes_in
from featurefront.model.model import Model

RULE = (
    "`computation` gives the predictions of any model, whatever its link and its kinds of term. Work out its "
    "`steps` in order; a step is referred to by its place, from 0. A `constant` is its `value`. A `curve` of "
    "an `input` is `values[i] + slopes[i] * (x - knots[i])` for the last knot up to x, and `values[0]` below "
    "the first; at one of its `codes` it is that code's entry of `coded`. A `lookup` has `values` for the "
    "input's levels, and `unseen`. Both give `gap` for a gap. `add`, `subtract`, `multiply`, `divide`, "
    "`negate`, `exp`, `one_minus_exp`, `log`, `max` and `clip` (of a value, its least and its most) apply to "
    "the steps in `of`. `outputs` names the predicted steps."
)


class Computation(TypedDict):
    """The integers are places among the steps."""

    steps: list[dict[str, Any]]
    terms: list[list[int]]  # for each term, what it adds to each score
    witnesses: NotRequired[list[int]]  # of the stand-ins
    scores: list[int]
    outputs: list[int]


def computation_of(model: Model) -> Computation:
    steps: list[dict[str, Any]] = []
    places: dict[Expression, int] = {}

    def add(node: Expression, step: dict[str, Any]) -> None:
        places[node] = len(steps)
        steps.append(step)

    def place_of(node: Expression) -> int:
        if not isinstance(node, Node) and node not in places:
            add(node, {"op": "constant", "value": node})
        return places[node]

    terms, _, scores, outputs = model.tree
    for node in nodes_in([*scores, *outputs, *model.witnesses]):
        if isinstance(node, Named):
            places[node] = place_of(node.of)
        elif isinstance(node, Operation):
            add(node, {"op": node.operator, "of": [place_of(each) for each in node.operands]})
        elif isinstance(node, Curve):
            codes = {"codes": list(node.input.codes), "coded": node.at_codes}
            add(node, _table("curve", node) | {"knots": list(node.knots), "slopes": node.slopes} | codes)
        elif isinstance(node, Lookup):
            add(node, _table("lookup", node) | {"unseen": node.unseen})
    return Computation(
        steps=steps,
        terms=[[places[node] for node in adds] for adds in terms],
        witnesses=[places[node] for node in model.witnesses],
        scores=[places[node] for node in scores],
        outputs=[places[node] for node in outputs],
    )


def _table(operator: str, node: Curve | Lookup) -> dict[str, Any]:
    return {"op": operator, "input": node.input.name, "values": list(node.values), "gap": node.gap}
