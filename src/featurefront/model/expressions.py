"""The few nodes that every model comes to, and their values in NumPy. Each export renders the same nodes.

An expression is a constant, a `Curve` or a `Lookup` of one input, an `Operation` on other expressions, or a
`Named` one. Nodes are compared by identity, and combined with + - * / and the functions here.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats
from featurefront.model.inputs import Input
from featurefront.tables.codes import codes_of

LARGEST_POWER = 600.0  # past about 700, EXP fails in PostgreSQL and in spreadsheets

Operator = Literal[
    "add", "subtract", "multiply", "divide", "negate", "exp", "one_minus_exp", "log", "max", "clip"
]


class Node:
    def __add__(self, other: "Expression") -> "Operation":
        return Operation("add", (self, other))

    def __radd__(self, other: float) -> "Operation":
        return Operation("add", (other, self))

    def __sub__(self, other: "Expression") -> "Operation":
        return Operation("subtract", (self, other))

    def __rsub__(self, other: float) -> "Operation":
        return Operation("subtract", (other, self))

    def __mul__(self, other: "Expression") -> "Operation":
        return Operation("multiply", (self, other))

    def __rmul__(self, other: float) -> "Operation":
        return Operation("multiply", (other, self))

    def __truediv__(self, other: "Expression") -> "Operation":
        return Operation("divide", (self, other))

    def __rtruediv__(self, other: float) -> "Operation":
        return Operation("divide", (other, self))

    def __neg__(self) -> "Operation":
        return Operation("negate", (self,))


Expression = Node | float


@dataclass(frozen=True, eq=False)
class Table(Node, ABC):
    """The only nodes that read an input."""

    input: Input
    values: Sequence[float]
    gap: float

    def __post_init__(self) -> None:
        if self.input.blank is not None:  # an unticked box is a value, and no gap
            object.__setattr__(self, "gap", self.at(self.input.read(pd.Series([self.input.blank]))).item())

    @abstractmethod
    def at(self, cells: NDArray[Any]) -> Floats:
        """Its value for each cell, as the input reads them."""


@dataclass(frozen=True, eq=False)
class Curve(Table):
    """Of a number or a date: straight between its knots, or level from each on if stepped. Flat beyond."""

    knots: Sequence[float]
    is_stepped: bool = False
    coded: Mapping[float, float] = field(default_factory=dict)  # its value at a code; any other gets `gap`

    @property
    def at_codes(self) -> list[float]:
        """For each code of its input."""
        return [self.coded.get(code, self.gap) for code in self.input.codes]

    def at(self, cells: Floats) -> Floats:
        if self.is_stepped:
            places = np.searchsorted(self.knots[1:], cells, "right")
            for place, knot in enumerate(self.knots):
                if knot % 1:  # in single precision, 0.7 is a little under 0.7
                    np.putmask(places, cells == float(np.float32(knot)), place)
            values = np.array(self.values, float)[places]
        elif math.isfinite(self.knots[-1] - self.knots[0]):
            values = np.interp(cells, self.knots, self.values)
        else:  # halved, since the range of the largest floats overflows
            values = np.interp(cells / 2, np.divide(self.knots, 2), self.values)
        np.putmask(values, np.isnan(cells), self.gap)
        if self.coded:
            codes = codes_of(cells)
            for code, value in self.coded.items():
                np.putmask(values, codes == code, value)
        return values

    @property
    def slopes(self) -> list[float]:
        """From each knot on.

        >>> Curve(Input("dose", "number"), [1, 2, 0], gap=0, knots=[0, 2, 3]).slopes
        [0.5, -2.0, 0.0]
        """
        if self.is_stepped:
            return [0.0] * len(self.knots)
        return [*(np.diff(np.divide(self.values, 2)) / np.diff(np.divide(self.knots, 2))).tolist(), 0.0]


@dataclass(frozen=True, eq=False)
class Lookup(Table):
    """A value for each of the input's levels."""

    unseen: float

    def at(self, cells: NDArray[Any]) -> Floats:
        return np.array([self.gap, *self.values, self.unseen], float)[cells]


@dataclass(frozen=True, eq=False)
class Operation(Node):
    operator: Operator
    operands: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Named(Node):
    """Worked out once, however often it is used. It gets a column of its own in SQL and in the workbook."""

    name: str  # a word of the code's own, never a user's
    of: Expression
    is_bounded: bool = True  # False spares working out bounds that would be of no use

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return bounds(self.of) if self.is_bounded else (math.nan, math.nan)


def total(parts: Iterable[Expression]) -> Operation:
    return Operation("add", tuple(parts))


def product(*parts: Expression) -> Expression:
    return reduce(lambda one, other: Operation("multiply", (one, other)), parts)


def largest(parts: Iterable[Expression]) -> Operation:
    return Operation("max", tuple(parts))


def log(of: Expression) -> Operation:
    """`of` must be positive in every row."""
    return Operation("log", (of,))


def exp(power: Expression, low: float = -LARGEST_POWER, high: float = LARGEST_POWER) -> Operation:
    """With the power held between `low` and `high`, if some row could take it that far."""
    least, most = bounds(power)
    is_safe = low <= least and most <= high
    return Operation("exp", (power if is_safe else Operation("clip", (power, low, high)),))


_UNARY: dict[Operator, Callable[[Any], Any]] = {
    "negate": np.negative,
    "exp": np.exp,
    "one_minus_exp": lambda power: 0 - np.expm1(power),  # exact near 0, and never -0
    "log": np.log,
}
_BINARY: dict[Operator, Callable[[Any, Any], Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "max": np.maximum,
}


def _calculate(operator: Operator, operands: Iterable[Any]) -> Any:
    if operator in _BINARY:  # one operand at a time, so that a long sum holds few arrays
        return reduce(_BINARY[operator], operands)
    return np.clip(*operands) if operator == "clip" else _UNARY[operator](*operands)


def evaluate(node: Expression, cells: Mapping[str, NDArray[Any]], known: dict[Named, Any]) -> Any:
    """In each row. `cells` has each input as it reads its column, and `known` gathers the named values."""
    if isinstance(node, Table):
        return node.at(cells[node.input.name])
    if isinstance(node, Operation):
        return _calculate(node.operator, (evaluate(each, cells, known) for each in node.operands))
    if isinstance(node, Named):
        if node not in known:
            known[node] = evaluate(node.of, cells, known)
        return known[node]
    return node


def bounds(node: Expression) -> tuple[float, float]:
    """No row gives less than the first, or more than the second. They are NaN where that is not known.

    >>> bounds(3 - 2 * Lookup(Input("ward", "level", ("a",)), [1], gap=-1, unseen=0))
    (1.0, 5.0)
    """
    if isinstance(node, Named):
        return node.bounds
    if isinstance(node, Table):
        values = [*node.values, node.gap]
        values += node.coded.values() if isinstance(node, Curve) else [cast(Lookup, node).unseen]
        return min(values), max(values)
    if not isinstance(node, Operation):
        assert not isinstance(node, Node)
        return node, node
    ends = np.array([bounds(each) for each in node.operands], float)
    if node.operator == "divide" and not (ends[1, 0] > 0 or ends[1, 1] < 0):
        return np.nan, np.nan
    # Each operator only rises or only falls with each operand, so its extremes lie at their ends.
    corners = np.ix_(*ends) if node.operator in ("subtract", "multiply", "divide") else ends
    with np.errstate(all="ignore"):
        found = _calculate(node.operator, corners)
    return float(found.min()), float(found.max())


def operands_of(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Named):
        return (node.of,)
    return node.operands if isinstance(node, Operation) else ()


def nodes_in(roots: Iterable[Expression]) -> list[Node]:
    """Each node once, after all that it is worked out from."""
    found: dict[Node, None] = {}

    def visit(node: Expression) -> None:
        if isinstance(node, Node) and node not in found:
            for each in operands_of(node):
                visit(each)
            found[node] = None

    for root in roots:
        visit(root)
    return list(found)


def knots_in(roots: Iterable[Expression], of: Input) -> list[float]:
    """Those of all the curves of one input."""
    curves = [node for node in nodes_in(roots) if isinstance(node, Curve) and node.input.name == of.name]
    return sorted({knot for curve in curves for knot in curve.knots})
