"""A model as one SELECT, in the SQL that SQLite, DuckDB and PostgreSQL share."""

from collections.abc import Mapping, Sequence

from featurefront.exporting.card import UNMEASURED, Card
from featurefront.exporting.sql_cells import cell_value, gap_flag
from featurefront.exporting.sql_text import (
    NEW_LINE,
    case,
    double,
    indented,
    is_among,
    sql_name,
    sql_number,
    sql_text,
)
from featurefront.messages import InputError, listed
from featurefront.model.expressions import (
    Curve,
    Expression,
    Lookup,
    Named,
    Node,
    Table,
    nodes_in,
    operands_of,
)
from featurefront.model.inputs import Input
from featurefront.model.notation import Notation, names_in
from featurefront.present.row_notes import FAR, NOT_RECORDED, UNLIKE, UNREADABLE
from featurefront.tables.frames import level_name

_BARRIER = "\nLIMIT 1000000000000000 OFFSET 0 -- so that these are worked out once, and not at each use"


class _Sql(Notation):
    def __init__(self, names: Mapping[Node, str], cells: Mapping[str, str]) -> None:
        super().__init__(names)
        self.cells = cells  # for each input, the column that holds it as it was read; with _gap, its flag

    def define(self, node: Expression) -> str:
        """PostgreSQL would multiply a table's constants as decimals, with ever more digits."""
        text = super().define(node)
        return double(text) if isinstance(node, Named) and isinstance(node.of, Table) else text

    def number(self, value: float) -> str:
        """Never an integer, which SQL would divide as one."""
        return repr(value) if value.is_integer() else sql_number(value)

    def function(self, name: str, operands: list[str]) -> str:
        """The databases share no name for the larger of two numbers."""
        if name == "clip":
            value, low, high = operands
            return case("", [(f"{value} < {low}", low), (f"{value} > {high}", high)], value)
        if name == "max":
            tests = [
                " AND ".join(f"{own} >= {later}" for later in operands[place + 1 :])
                for place, own in enumerate(operands[:-1])
            ]
            return case("", zip(tests, operands, strict=False), operands[-1])
        return f"{'LN' if name == 'log' else name.upper()}({operands[0]})"

    def table(self, node: Table) -> str:
        cell = self.cells[node.input.name]
        if isinstance(node, Lookup):
            return _lookup(node, cell)
        assert isinstance(node, Curve)
        return _curve(node, cell)


def render(card: Card) -> str:
    model, (terms, sums, scores, outputs), prefix = card.model, card.model.tree, "ff_"
    levels = [level for each in model.all_inputs for level in (*each.levels, *each.missing)]
    if any("\0" in text for text in (*model.features, *levels, *model.classes)):
        raise InputError("A name or a level holds the character NUL, which SQL cannot. Use another format.")
    while any(name.lower().startswith(prefix) for name in card.columns):
        prefix += "_"
    names = {node: prefix + name for node, name in names_in([*scores, *outputs]).items()}
    cells = {each.name: f"{prefix}{place}" for place, each in enumerate(model.all_inputs, start=1)}
    sql = _Sql(names, cells)
    written: dict[Node, str] = {
        score: "\n+ ".join([double(sql_number(intercept)), *map(sql.write, adds)])
        for score, intercept, *adds in zip(sums, model.intercept, *terms, strict=True)
    }
    query = _select(_cells(card, cells), "input")
    if any(each.kind == "date" for each in model.all_inputs):
        query += _BARRIER
    steps = []
    for number, layer in enumerate(_layers([*scores, *outputs]), start=1):
        steps.append(f"{prefix}step_{number} AS (\n{indented(query)}\n)")
        columns = {names[node]: written.get(node) or sql.define(node) for node in layer}
        query = _select(columns, f"{prefix}step_{number} AS input") + (_BARRIER if len(names) > 1 else "")
    # A chain, since SQLite's parser refuses to nest so deep
    query = "WITH " + ",\n".join(steps) + f"\n{query}"
    columns = _outputs(card, list(map(sql.write, outputs)))
    if model.per_point:
        columns["points"] = f"ROUND({sql.write((sums[0] - model.intercept[0]) / model.per_point)})"
    columns["note"] = _note(card, cells)
    query = _select(columns, f"(\n{indented(query)}\n) AS input", keeps_columns=False)
    return f"{_comments(card)}\n{query};\n".replace(NEW_LINE, "\n")


def _cells(card: Card, names: Mapping[str, str]) -> dict[str, str]:
    columns = {}
    for each in card.model.all_inputs:
        may_be_boolean = each.kind == "number" and set(card.knots_of(each)) <= {0, 1}
        columns[names[each.name]] = cell_value(each, may_be_boolean)
        columns[f"{names[each.name]}_gap"] = gap_flag(each)
    return columns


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
    lines += [f"  {each.name!r}: {_described(card, each)}" for each in card.model.all_inputs]
    lines += [
        "",
        "The column note names a value that is unlike the model's data. Check it before you use that row.",
    ]
    lines += ["", "To return another column of input, such as an id, name it after the first SELECT."]
    # A line break in a name would end its comment.
    return "\n".join(f"-- {line if line.isprintable() else repr(line)}".rstrip() for line in lines)


def _described(card: Card, feature: Input) -> str:
    words = {"read as gaps": feature.missing, "special codes": tuple(map(level_name, feature.codes))}
    declared = (f"{title}: {listed(own)}" for title, own in words.items() if own)
    return "; ".join(filter(None, [feature.label, card.expects(feature), *declared]))


def _note(card: Card, cells: Mapping[str, str]) -> str:
    """As `row_notes` gives it."""
    unreadable, far, unlike = f"{UNREADABLE}{{}}", f"{UNLIKE}{{}}{FAR}", f"{UNLIKE}{{}}"
    tests: dict[str, list[tuple[str, str]]] = {unreadable: [], far: [], unlike: []}
    gaps = []
    for each in card.model.all_inputs:
        cell = cells[each.name]
        is_gap = f"{cell}_gap = 1"
        if each.kind != "level" and (codes := [*each.gap_numbers, *each.codes]):
            is_gap = f"{is_gap} OR {is_among(cell, map(sql_number, codes))}"
        gaps += [f"CASE WHEN {is_gap} THEN 1 ELSE 0 END"] if each.blank is None else []
        if each.kind == "level":
            tests[unlike].append((f"{cell} = 0 AND NOT {is_gap}", each.name))
            continue
        tests[unreadable].append((f"{cell} IS NULL AND {cell}_gap = 0", each.name))
        for words, (low, high) in {far: card.limits_of(each), unlike: card.range_of(each)}.items():
            tests[words].append(
                (f"{cell} NOT BETWEEN {sql_number(low)} AND {sql_number(high)} AND NOT ({is_gap})", each.name)
            )
    branches = [(test, sql_text(words.format(name))) for words, own in tests.items() for test, name in own]
    count = "\n  + ".join(gaps or ["0"])
    return case("", branches, f"NULLIF(CAST({count} AS TEXT), '0') || {sql_text(NOT_RECORDED)}")


def _select(columns: Mapping[str, str], source: str, keeps_columns: bool = True) -> str:
    items = [f"{value} AS {name}" for name, value in columns.items()]
    if keeps_columns:
        items.insert(0, "input.*")
    return "SELECT\n" + indented(",\n".join(items)) + f"\nFROM {source}"


def _plus(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {sql_number(abs(value))}"


def _lookup(node: Lookup, cell: str) -> str:
    place = f"CASE WHEN {cell}_gap = 1 THEN -1 ELSE {cell} END"
    return case(place, enumerate(map(sql_number, [node.gap, node.unseen, *node.values]), start=-1))


def _curve(node: Curve, cell: str) -> str:
    """NULL for a cell that should be a number or a date, and is neither that nor a gap."""
    knots, values, gap = node.knots, node.values, sql_number(node.gap)
    branches = [(f"{cell} IS NULL", f"CASE WHEN {cell}_gap = 1 THEN {gap} END")]
    if codes := node.input.gap_numbers:
        branches.append((is_among(cell, map(sql_number, codes)), gap))
    for code, value in zip(node.input.codes, node.at_codes, strict=True):
        branches.append((f"{cell} = {sql_number(code)}", sql_number(value)))
    if len(set(values)) == 1:
        return case("", branches, sql_number(values[0]))
    branches.append((f"{cell} <= {sql_number(knots[0])}", sql_number(values[0])))
    for start, end, value, slope in zip(knots, knots[1:], values, node.slopes, strict=False):
        rise = f" {_plus(slope)} * ({cell} {_plus(-start)})" if slope else ""
        branches.append((f"{cell} < {sql_number(end)}", sql_number(value) + rise))
    return case("", branches, sql_number(values[-1]))


def _outputs(card: Card, values: list[str]) -> dict[str, str]:
    model = card.model
    names = map(sql_name, card.outputs) if len(values) > 1 else card.outputs
    columns = dict(zip(names, values, strict=True))
    if model.cutoff and model.positive is not None:
        tests = [f"{values[0]} {sign} {sql_number(model.cutoff)}" for sign in (">=", "<")]
        classes = [sql_text(model.classes[place]) for place in (model.positive, 1 - model.positive)]
        columns["predicted_class"] = case("", zip(tests, classes, strict=True))
    return columns
