"""Expressions as text. SQL and the workbook are dialects of the plain arithmetic that is written here."""

from collections.abc import Iterable, Mapping

from featurefront.model.expressions import Expression, Named, Node, Operation, Table, nodes_in

_SIGNS = {"add": " + ", "subtract": " - ", "multiply": " * ", "divide": " / "}
_SUM, _PRODUCT, _ATOM = range(3)  # how tightly a text binds


class Notation:
    """Writes a node that has a name as that name."""

    def __init__(self, names: Mapping[Node, str]) -> None:
        self.names = dict(names)

    def write(self, node: Expression) -> str:
        return self._bound(node, _SUM)

    def define(self, node: Expression) -> str:
        """Written out, even if it has a name."""
        return self.write(node.of) if isinstance(node, Named) else self._text(node)[0]

    def number(self, value: float) -> str:
        return repr(value).removesuffix(".0")

    def function(self, name: str, operands: list[str]) -> str:
        """exp, log, max, or clip of a value, its least and its most. A reader is spared the clip."""
        return operands[0] if name == "clip" else f"{name}({', '.join(operands)})"

    def table(self, node: Table) -> str:
        return f"f({node.input.name})"

    def _bound(self, node: Expression, least: int) -> str:
        if isinstance(node, Node) and node in self.names:
            return self.names[node]
        text, binding = self._text(node)
        return text if binding >= least else f"({text})"

    def _text(self, node: Expression) -> tuple[str, int]:
        if isinstance(node, Table):
            return self.table(node), _ATOM
        if not isinstance(node, Operation):
            assert not isinstance(node, Node)
            return self.number(float(node)), _PRODUCT if node < 0 else _ATOM
        first, *others = node.operands
        if node.operator in _SIGNS:
            binding = _SUM if node.operator in ("add", "subtract") else _PRODUCT
            parts = [self._bound(first, binding), *(self._bound(each, binding + 1) for each in others)]
            return _SIGNS[node.operator].join(parts), binding
        if node.operator == "negate":
            return f"-{self._bound(first, _ATOM)}", _PRODUCT
        if node.operator == "one_minus_exp":
            return f"1 - {self.function('exp', [self.write(first)])}", _SUM
        return self.function(node.operator, [self.write(each) for each in node.operands]), _ATOM


def names_in(roots: Iterable[Expression]) -> dict[Node, str]:
    """A different name for each named node, in an order in which they can be worked out."""
    named: dict[str, Node] = {}
    for node in nodes_in(roots):
        if isinstance(node, Named):
            named[f"{node.name}_{len(named)}" if node.name in named else node.name] = node
    return {node: name for name, node in named.items()}
