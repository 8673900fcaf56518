"""A model as one SELECT, in the SQL that SQLite, DuckDB and PostgreSQL share."""

import sys
from collections.abc import Iterable, Mapping, Sequence

from featurefront.exporting.card import UNMEASURED, Card
from featurefront.exporting.spellings import PADDING, number_places, text_places
from featurefront.messages import InputError
from featurefront.model.expressions import Curve, Lookup, Named, Node, Table, nodes_in, operands_of
from featurefront.model.inputs import Input
from featurefront.model.notation import Notation, names_in
from featurefront.tables.frames import level_name

_NEW_LINE = "\0"  # while the text is built, a line break inside a literal, which must not be indented
_BARRIER = "\nLIMIT 1000000000000000 OFFSET 0 -- so that these are worked out once, and not at each use"


class _Sql(Notation):
    def __init__(self, names: Mapping[Node, str], cells: Mapping[str, str]) -> None:
        super().__init__(names)
        self.cells = cells  # for each input, the column that holds it as it was read

    def number(self, value: float) -> str:
        """Never an integer, which SQL would divide as one."""
        return repr(value) if value.is_integer() else _number(value)

    def function(self, name: str, operands: list[str]) -> str:
        """The databases share no name for the larger of two numbers."""
        if name == "clip":
            value, low, high = operands
            return _case("", [(f"{value} < {low}", low), (f"{value} > {high}", high)], value)
        if name == "max":
            tests = [
                " AND ".join(f"{own} >= {later}" for later in operands[place + 1 :])
                for place, own in enumerate(operands[:-1])
            ]
            return _case("", zip(tests, operands, strict=False), operands[-1])
        return f"{'LN' if name == 'log' else name.upper()}({operands[0]})"

    def table(self, node: Table) -> str:
        cell = self.cells[node.input.name]
        if isinstance(node, Lookup):
            return _lookup(node, cell)
        assert isinstance(node, Curve)
        return _curve(node, cell)


def render(card: Card) -> str:
    model, (terms, scores, outputs), prefix = card.model, card.model.tree, "ff_"
    levels = [level for each in model.inputs for level in each.levels]
    if any("\0" in text for text in (*model.features, *levels, *model.classes)):
        raise InputError("A name or a level holds the character NUL, which SQL cannot. Use another format.")
    while any(name.lower().startswith(prefix) for name in card.columns):
        prefix += "_"
    names = {node: prefix + name for node, name in names_in([*scores, *outputs]).items()}
    sql = _Sql(names, {name: f"{prefix}{place}" for place, name in enumerate(model.features, start=1)})
    sums: dict[Node, str] = {
        score: "\n+ ".join([_double(_number(intercept)), *map(sql.write, adds)])
        for score, intercept, *adds in zip(scores, model.intercept, *terms, strict=True)
    }
    query = _select({sql.cells[each.name]: _cell(each) for each in model.inputs}, "input")
    for layer in _layers([*scores, *outputs]):
        query = _select({names[node]: sums.get(node) or sql.define(node) for node in layer}, _nested(query))
        if len(names) > 1:
            query += _BARRIER
    query = _select(
        _outputs(card, [sql.write(each) for each in outputs]), _nested(query), keeps_columns=False
    )
    return f"{_comments(card)}\n{query};\n".replace(_NEW_LINE, "\n")


def _layers(roots: Sequence[Node]) -> list[list[Named]]:
    """The named nodes, each after those that it needs: a SELECT cannot refer to its own columns."""
    depths: dict[Node | float, int] = {}
    layers: dict[int, list[Named]] = {}
    for node in nodes_in(roots):
        depths[node] = max((depths.get(each, 0) for each in operands_of(node)), default=0)
        if isinstance(node, Named):
            depths[node] += 1
            layers.setdefault(depths[node], []).append(node)
    return list(layers.values())


def _comments(card: Card) -> str:
    lines = [card.title, card.origin]
    lines += [
        f"{title} to expect: {value} (95% interval {span})" for title, value, span, _ in card.performance()
    ] or [UNMEASURED]
    lines += [f"Caution: {caution}" for caution in card.cautions]
    lines += ["", "It reads a table or view named input, with NULL for a value that was not recorded:"]
    lines += [f"  {each.name!r}: {card.expects(each)}" for each in card.model.inputs]
    lines += ["", "To return another column of input, such as an id, name it after the first SELECT."]
    # A line break in a name would end its comment.
    return "\n".join(f"-- {line if line.isprintable() else repr(line)}".rstrip() for line in lines)


def _select(columns: Mapping[str, str], source: str, keeps_columns: bool = True) -> str:
    items = [f"{value} AS {name}" for name, value in columns.items()]
    if keeps_columns:
        items.insert(0, "input.*")
    return "SELECT\n" + _indented(",\n".join(items)) + f"\nFROM {source}"


def _nested(query: str) -> str:
    return f"(\n{_indented(query)}\n) AS input"


def _indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.split("\n"))


def _name(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\n", _NEW_LINE) + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\n", _NEW_LINE) + "'"


def _number(value: float) -> str:
    """With an exponent, or DuckDB would take it for a decimal of few digits."""
    text = repr(float(value))
    return text if "e" in text else f"{text}e0"


def _plus(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {_number(abs(value))}"


def _double(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def _case(subject: str, branches: Iterable[tuple[object, object]], otherwise: str = "") -> str:
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    if otherwise:
        lines.append(f"ELSE {otherwise}")
    return f"CASE {subject}".rstrip() + "\n" + _indented("\n".join(lines)) + "\nEND"


def _column(feature: Input) -> str:
    """With its table, or SQLite would take the name of an absent column for text."""
    return f"input.{_name(feature.name)}"


def _cell(feature: Input) -> str:
    """A number, a date's seconds or a level's place. NULL for a gap, and for a cell that is none of these."""
    column = _column(feature)
    text = f"CAST({column} AS TEXT)"
    if feature.kind == "level":
        return _place(text, feature.levels)
    if feature.kind == "date":
        return _case("", [(f"{text} LIKE '____-__-__%'", _seconds(text))])
    # SQLite would cast a word to 0, but sorts it after all numbers, as the others do NaN.
    low, high = (_double(_number(sign * sys.float_info.max * 0.999)) for sign in (-1, 1))
    return f"CASE WHEN {column} BETWEEN {low} AND {high}\n  THEN {_double(column)} END"


def _place(text: str, levels: Sequence[str]) -> str:
    whole = f"CASE WHEN {text} LIKE '%.%' THEN RTRIM(RTRIM({text}, '0'), '.') ELSE {text} END"
    tables = {
        text: {level: place for place, level in enumerate(levels, start=1)},
        f"LOWER(TRIM({text}, {_text(PADDING)}))": text_places(levels),
        whole: {level_name(value): place for value, place in number_places(levels).items()},
    }
    lookups = [
        _case(subject, ((_text(key), place) for key, place in table.items()))
        for subject, table in tables.items()
        if table
    ]
    return "COALESCE(\n" + _indented(",\n".join([*lookups, "0"])) + "\n)" if lookups else "0"


def _seconds(text: str) -> str:
    """From ISO 8601 text, since the databases share no function of dates."""

    def part(start: int, length: int = 2, of: str = text) -> str:
        return _double(f"'0' || SUBSTR({of}, {start}, {length})")

    months = f"(12 * {part(1, 4)} + {part(6)} - 3)"  # since a March, so that a leap day ends its year
    zone = f"LTRIM(SUBSTR({text}, 17), ':.0123456789')"
    seconds = _double(f"'0' || LTRIM(REPLACE(SUBSTR({text}, 17), {zone}, ''), ':')")
    digits = f"REPLACE({zone}, ':', '')"
    lines = [
        f"86400 * (FLOOR(367 * ({months} + 1) / 12)",
        f"- 2 * FLOOR({months} / 12)",
        *(f"{sign} FLOOR({months} / {12 * years})" for sign, years in (("+", 4), ("-", 100), ("+", 400))),
        f"+ {part(9)} - 719499)",
        f"+ 3600 * {part(12)} + 60 * {part(15)}",
        f"+ {seconds}",
        f"+ CASE WHEN {zone} LIKE '-%' THEN 60 ELSE -60 END",
        f"* (60 * {part(2, of=digits)} + {part(4, of=digits)})",
    ]
    return "\n  ".join(lines)


def _lookup(node: Lookup, cell: str) -> str:
    place = f"CASE WHEN {_column(node.input)} IS NULL THEN -1 ELSE {cell} END"
    return _case(place, enumerate(map(_number, [node.gap, node.unseen, *node.values]), start=-1))


def _curve(node: Curve, cell: str) -> str:
    """NULL for a cell that should be a number or a date, and is not."""
    column, knots, values, gap = _column(node.input), node.knots, node.values, _number(node.gap)
    branches = [
        (f"{column} IS NULL", gap),
        (f"{cell} IS NULL", f"CASE WHEN LOWER(CAST({column} AS TEXT)) IN ('nan', '-nan') THEN {gap} END"),
        (f"{cell} <= {_number(knots[0])}", _number(values[0])),
    ]
    for start, end, value, slope in zip(knots, knots[1:], values, node.slopes, strict=False):
        rise = f" {_plus(slope)} * ({cell} {_plus(-start)})" if slope else ""
        branches.append((f"{cell} < {_number(end)}", _number(value) + rise))
    return _case("", branches, _number(values[-1]))


def _outputs(card: Card, values: list[str]) -> dict[str, str]:
    model = card.model
    names = map(_name, card.outputs) if len(values) > 1 else card.outputs
    columns = dict(zip(names, values, strict=True))
    if model.cutoff and model.positive is not None:
        tests = [f"{values[0]} {sign} {_number(model.cutoff)}" for sign in (">=", "<")]
        classes = [_text(model.classes[place]) for place in (model.positive, 1 - model.positive)]
        columns["predicted_class"] = _case("", zip(tests, classes, strict=True))
    return columns
