"""A model's expressions as a workbook's formulas. In each, @ stands for the number of its row."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from featurefront.exporting.sheets import Block, Sheet, add_gaps, add_spellings, add_tables
from featurefront.exporting.spellings import PADDING, places_of
from featurefront.model.expressions import Curve, Node, Table, nodes_in
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.model.notation import Notation

Grid = tuple[str, tuple[float, ...]]  # an input's name, and any knots: tables on one grid share a row's place


class Written(NamedTuple):
    """Where a table is on the sheet Model."""

    block: Block
    score: int


def grid_of(table: Table) -> Grid:
    return table.input.name, tuple(table.knots) if isinstance(table, Curve) else ()


def write_tables(sheet: Sheet, of_stand_ins: Sheet, model: Model) -> dict[Table, Written]:
    written: dict[Table, Written] = {}
    for term, adds in zip(model.terms, model.tree.terms, strict=True):
        side_by_side: dict[tuple[Grid, int], dict[int, Table]] = {}
        for score, root in enumerate(adds):
            counts = Counter[Grid]()
            for node in nodes_in([root]):
                if isinstance(node, Table) and node not in written:
                    counts[grid := grid_of(node)] += 1
                    side_by_side.setdefault((grid, counts[grid]), {})[score] = node
        for tables in side_by_side.values():
            own = next(iter(tables.values())).input.title
            title = own if len(term.inputs) == 1 else f"{own}, in {term.title}"
            block = add_tables(sheet, title, tables, len(adds))
            written |= {table: Written(block, score) for score, table in tables.items()}
    for node in nodes_in([*model.tree.scores, *model.tree.outputs]):
        if isinstance(node, Table) and node not in written:
            written[node] = Written(
                add_tables(of_stand_ins, node.input.name, {0: node}, len(model.intercept)), 0
            )
    return written


class Formulas(Notation):
    """`names`, `inputs` and `places` give cells of the sheet Predict."""

    def __init__(
        self,
        names: Mapping[Node, str],
        inputs: Mapping[str, str],
        places: Mapping[Grid, str],
        written: Mapping[Table, Written],
        n_scores: int,
    ) -> None:
        super().__init__(names)
        self.inputs, self.places, self.written, self.n_scores = inputs, places, written, n_scores

    def number(self, value: float) -> str:
        return super().number(value).upper()

    def function(self, name: str, operands: list[str]) -> str:
        if name == "clip":
            return "MAX({1},MIN({2},{0}))".format(*operands)
        return f"{'LN' if name == 'log' else name.upper()}({','.join(operands)})"

    def table(self, node: Table) -> str:
        (block, score), place = self.written[node], self.places[grid_of(node)]
        value = f"INDEX({block.column(3 + score)},{place})"
        if not isinstance(node, Curve):
            return value
        slope, knot = (f"N(INDEX({block.column(each)},{place}))" for each in (3 + self.n_scores + score, 2))
        return f"({value}+{slope}*MAX(0,IFERROR(N({self.inputs[node.input.name]}),0)-{knot}))"


def place_formula(cell: str, feature: Input, block: Block, spellings: Sheet) -> str:
    """The row of the block that a cell falls in."""
    found = (
        _level(cell, feature, block, spellings) if feature.kind == "level" else _knot(cell, feature, block)
    )
    for place, code in enumerate(feature.codes, start=gap_place(block) - len(feature.codes)):
        found = f"IF(AND(ISNUMBER({cell}),{cell}={code:.15G}),{place},{found})"
    return f"IF({_is_gap(cell, feature, spellings)},{gap_place(block)},{found})"


def gap_place(block: Block) -> int:
    return block.last - block.first + 1


def _is_gap(cell: str, feature: Input, spellings: Sheet) -> str:
    """An error such as #N/A is one, as it is in a file that is read."""
    words, codes = add_gaps(spellings, feature)
    is_word = f"SUMPRODUCT(--EXACT({words.column(0)},LOWER(TRIM({_spaced(cell)}))))>0"
    is_code = f"SUMPRODUCT(--({codes.column(0)}={cell}))>0" if feature.gap_numbers else "FALSE"
    return f'IF(ISERROR({cell}),TRUE,IF(ISNUMBER({cell}),{is_code},OR({cell}="",{is_word})))'


def _spaced(cell: str) -> str:
    """With a space for each other kind of padding."""
    for blank in PADDING[1:]:
        character = f"CHAR({ord(blank)})" if blank.isascii() else f'"{blank}"'
        cell = f'SUBSTITUTE({cell},{character}," ")'
    return cell


def _knot(cell: str, feature: Input, table: Block) -> str:
    """The place of the last knot up to the cell, or of the first. Text is an error."""
    knots = table._replace(last=table.last - 1 - len(feature.codes)).column(2)
    return f"IF(OR(ISNUMBER({cell}),ISLOGICAL({cell})),MAX(1,SUMPRODUCT(--({knots}<=N({cell})))),NA())"


def _level(cell: str, feature: Input, table: Block, spellings: Sheet) -> str:
    """The place of the cell's level. MATCH and COUNTIF would ignore case, and take * and ? for wildcards."""
    if not feature.levels:
        return "1"
    texts, numbers = add_spellings(spellings, feature.levels)
    levels, spaced = levels_in(table), _spaced(cell)
    exact = f"SUMPRODUCT(EXACT({levels.column(2)},{cell})*({levels.column(1)}-1))"
    # TRIM also closes up the spaces inside, so the key must be found in the cell as it is, too.
    is_folded = (
        f"EXACT({texts.column(2)},LOWER(TRIM({spaced})))*ISNUMBER(FIND({texts.column(1)},LOWER({cell})))"
    )
    text = f"IF({exact}>0,{exact},SUMPRODUCT({is_folded}*{texts.column(0)}))"
    number = f"SUMPRODUCT(({numbers.column(1)}={cell})*{numbers.column(0)})"
    true, false = places_of([True, False], feature.levels)
    return f"1+IF(ISLOGICAL({cell}),IF({cell},{true},{false}),IF(ISNUMBER({cell}),{number},{text}))"


def levels_in(table: Block) -> Block:
    return table._replace(first=table.first + 1, last=table.last - 1)
