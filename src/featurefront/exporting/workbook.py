"""A model as a workbook: type or paste rows, and live formulas predict them."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from featurefront.exporting.card import Card
from featurefront.exporting.cells import (
    Formulas,
    Grid,
    gap_place,
    grid_of,
    levels_in,
    place_formula,
    write_tables,
)
from featurefront.exporting.sheets import (
    DATE,
    HEADER,
    Block,
    Sheet,
    add_effects,
    add_score,
    describe,
    in_sheet_units,
)
from featurefront.messages import InputError
from featurefront.model.expressions import Node
from featurefront.model.notation import names_in
from featurefront.present.row_notes import FAR, NOT_RECORDED, NOTE, UNLIKE, UNREADABLE

_MOST_ROWS, _MOST_FORMULAS, _MOST_COLUMNS, _LONGEST_FORMULA = 1000, 200_000, 16_384, 8192
_MOST_TEXT = 50_000_000  # characters of all formulas
_USUAL, _GAP, _UNUSUAL, _FAR, _WRONG = range(5)  # the states of a cell
_LINED = {"border": 1, "border_color": "#DDE2E8"}
_ANSWER = _LINED | {"bg_color": "#FFF4EC", "bold": True, "align": "center"}
_WORKING = {"font_color": "#52606D", "num_format": "+#,##0.000;-#,##0.000;0"}

Key = TypeVar("Key")


class _Column(NamedTuple):
    title: str
    formula: str  # with @ for the row's number. No name or level is ever part of one.
    style: dict[str, Any] = _WORKING
    width: int = 13


class _Layout:
    """Where the groups of columns are on the sheet Predict."""

    def __init__(self, card: Card, n_grids: int) -> None:
        model, (_, sums, scores, outputs) = card.model, card.model.tree
        self.steps = {
            node: name for node, name in names_in([*scores, *outputs]).items() if node not in {*sums, *scores}
        }
        sizes = {"label": 1, "inputs": len(model.all_inputs), "outputs": len(outputs)}
        sizes |= {"class": int(card.gives_a_class), "points": int(bool(model.per_point)), "note": 1}
        sizes |= {"adds": len(model.terms) * len(scores), "sums": len(sums)}
        sizes |= {"scores": 0 if scores == sums else len(scores)}
        # The hidden groups
        sizes |= {"used": 1, "steps": len(self.steps), "places": n_grids, "states": len(model.all_inputs)}
        self.groups, self.width = {}, 0
        for name, size in sizes.items():
            self.groups[name] = range(self.width, self.width + size)
            self.width += size

    def cell(self, group: str, place: int = 0) -> str:
        return f"${xl_col_to_name(self.groups[group][place])}@"

    def cells(self, group: str, keys: Iterable[Key]) -> dict[Key, str]:
        return {key: self.cell(group, place) for place, key in enumerate(keys)}

    def span(self, group: str, first: int = 0, last: int = -1) -> str:
        return f"{self.cell(group, first)}:{self.cell(group, last)}"


def render(card: Card) -> bytes:
    model, (_, sums, scores, _), stream = card.model, card.model.tree, io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        rows, about = Sheet(book, "Predict"), Sheet(book, "About", [26, 12, 20, 66])
        if model.per_point:
            add_score(Sheet(book, "Points", [34, 34, 10]), model)
        add_effects(Sheet(book, "Effects", [34, 34, 22, 22, 22]), card)
        tables = Sheet(book, "Model", [26, 7, 24, *[20] * 2 * len(scores)])
        spellings = Sheet(book, "Spellings")
        of_stand_ins = Sheet(book, "StandIns")
        spellings.cells.hide()
        of_stand_ins.cells.hide()
        about.cells.activate()  # what is predicted, and the cautions, are read first
        titles = [title + ending for title in ("Adds", "Slope from here") for ending in _endings(card)]
        tables.add([["Feature", "Place", "Value", *titles]], HEADER | {"align": "center"})
        tables.cells.freeze_panes(1, 0)
        intercept = tables.add([["Intercept", None, None, *model.intercept]], {"bold": True})
        written = write_tables(tables, of_stand_ins, model)
        blocks: dict[Grid, Block] = {}
        for table, where in written.items():
            blocks.setdefault(grid_of(table), where.block)
        at = _Layout(card, len(blocks))
        names: dict[Node, str] = {**at.cells("sums", sums), **at.cells("steps", at.steps)}
        names |= at.cells("scores", [each for each in scores if each not in names]).items()
        inputs = at.cells("inputs", (each.name for each in model.all_inputs))
        formulas = Formulas(names, inputs, at.cells("places", blocks), written, len(scores))
        columns = [
            *_answers(card, at, formulas, spellings.add([[name] for name in model.classes])),
            *_sums(card, at, formulas, intercept),
            *_hidden(card, at, formulas, blocks, spellings),
        ]
        if at.width > _MOST_COLUMNS or any(len(each.formula) > _LONGEST_FORMULA for each in columns):
            raise InputError("This model has too many terms and classes for a sheet. Use another format.")
        n_rows = min(
            _MOST_ROWS, _MOST_FORMULAS // at.width, _MOST_TEXT // sum(len(each.formula) for each in columns)
        )
        describe(about, card, n_rows)
        _write_formulas(rows, at, columns, n_rows)
        _write_inputs(rows, card, at, blocks, n_rows)
    return stream.getvalue()


def _endings(card: Card) -> list[str]:
    """Of the titles of each score's columns."""
    names = card.model.link.score_names
    return [f" for {name}" for name in names] if len(names) > 1 else [""]


def _answers(card: Card, at: _Layout, formulas: Formulas, classes: Block) -> list[_Column]:
    model, outputs = card.model, at.span("outputs")
    style = _ANSWER | {"num_format": "0.0%" if card.gives_probabilities else "General"}
    columns = [
        _Column(name, formulas.write(node), style, 18)
        for name, node in zip(card.outputs, model.tree.outputs, strict=True)
    ]
    if card.gives_a_class:
        place = f"MATCH(MAX({outputs}),{outputs},0)"
        if model.positive is not None:
            place = f"IF({at.cell('outputs')}>={model.cutoff:.17G},{model.positive + 1},{2 - model.positive})"
        columns.append(_Column("predicted_class", f"INDEX({classes.column(0)},{place})", _ANSWER, 17))
    if model.per_point:
        points = f"ROUND(SUM({at.span('adds')})/{formulas.number(model.per_point)},0)"
        columns.append(_Column("points", points, _ANSWER, 9))
    states, names = at.span("states"), at.span("inputs").replace("@", "$1")
    note = f'IF(COUNTIF({states},{_GAP})>0,COUNTIF({states},{_GAP})&"{NOT_RECORDED}","")'
    for state, words, ending in ((_UNUSUAL, UNLIKE, ""), (_FAR, UNLIKE, FAR), (_WRONG, UNREADABLE, "")):
        name = f"INDEX({names},MATCH({state},{states},0))"
        note = f'IF(COUNTIF({states},{state})>0,"{words}"&{name}&"{ending}",{note})'
    return [*columns, _Column(NOTE, note, _LINED, 52)]


def _sums(card: Card, at: _Layout, formulas: Formulas, intercept: Block) -> list[_Column]:
    """What each term adds to each score, their sums, and those with the stand-ins."""
    terms, tree, adds, sums, scores = card.model.terms, card.model.tree, [], [], []
    for score, ending in enumerate(_endings(card)):
        for term, nodes in zip(terms, tree.terms, strict=True):
            verb = "adds" if len(term.inputs) == 1 else "add"
            adds.append(_Column(f"{term.title} {verb}{ending}", formulas.write(nodes[score])))
        own = at.span("adds", score * len(terms), (score + 1) * len(terms) - 1)
        title = "Sum" if card.model.stand_ins else "Score"
        sums.append(_Column(f"{title}{ending}", f"{intercept.column(3 + score)}+SUM({own})"))
        if card.model.stand_ins:
            scores.append(_Column(f"Score{ending}, with stand-ins", formulas.define(tree.scores[score])))
    return [*adds, *sums, *scores]


def _hidden(
    card: Card, at: _Layout, formulas: Formulas, blocks: Mapping[Grid, Block], spellings: Sheet
) -> list[_Column]:
    # An empty row above a filled one is a case with nothing recorded.
    below = f"{at.cell('label')}:{at.cell('inputs', -1).replace('@', '$1048576')}"
    columns = [_Column("In use", f"COUNTA({below})>0")]
    columns += [_Column(name, formulas.define(node)) for node, name in at.steps.items()]
    inputs = {each.name: each for each in card.model.all_inputs}
    for number, ((name, _), block) in enumerate(blocks.items(), start=1):
        formula = place_formula(formulas.inputs[name], inputs[name], block, spellings)
        columns.append(_Column(f"Place {number}", formula))
    grids = {grid[0]: grid for grid in blocks}  # any one of an input's will do
    for number, (name, feature) in enumerate(inputs.items(), start=1):
        cell, place = formulas.inputs[name], formulas.places[grids[name]]
        is_gap = f"{place}>={gap_place(blocks[grids[name]]) - len(feature.codes)}"
        if feature.kind == "level":
            state = f"IF({place}=1,{_UNUSUAL},{_USUAL})"
        else:
            state = str(_USUAL)
            for own, ends in {_UNUSUAL: card.range_of(feature), _FAR: card.limits_of(feature)}.items():
                low, high = (in_sheet_units(feature, end) for end in ends)
                state = f"IF(OR(N({cell})<{low:.15G},N({cell})>{high:.15G}),{own},{state})"
        state = f"IF(ISERROR({place}),{_WRONG},IF({is_gap},{_GAP},{state}))"
        columns.append(_Column(f"State {number}", state))
    return columns


def _write_formulas(sheet: Sheet, at: _Layout, columns: Sequence[_Column], n_rows: int) -> None:
    used = at.groups["used"].start
    for place, column in enumerate(columns, start=at.groups["outputs"].start):
        colour = {"bg_color": "#B34E00"} if place < at.groups["adds"].start else {}
        sheet.put(0, place, column.title, HEADER | {"align": "center"} | colour)
        sheet.cells.set_column(place, place, column.width, None, {"hidden": place >= used})
        formula = column.formula if place == used else f'IF({at.cell("used")},{column.formula},"")'
        style = sheet.format(column.style)
        for row in range(1, n_rows + 1):
            sheet.cells.write_formula(row, place, formula.replace("@", str(row + 1)), style, "")


def _write_inputs(sheet: Sheet, card: Card, at: _Layout, blocks: Mapping[Grid, Block], n_rows: int) -> None:
    cells, blue = sheet.cells, HEADER | {"bg_color": "#0072B2", "align": "center"}
    sheet.put(0, 0, "Case (optional)", blue)
    cells.set_column(0, 0, 12)
    for row in range(1, n_rows + 1):
        sheet.put(row, 0, None, _LINED | {"num_format": "@"})
    for place, feature in zip(at.groups["inputs"], card.model.all_inputs, strict=True):
        sheet.put(0, place, feature.title, blue)
        cells.set_column(place, place, min(28, 3 + max(9, *map(len, [feature.title, *feature.levels]))))
        # Levels as text, or one such as 01 or 1-2 would be changed as it is typed.
        style = {"number": {}, "date": DATE, "level": {"num_format": "@"}}[feature.kind]
        for row in range(1, n_rows + 1):
            sheet.put(row, place, None, _LINED | {"align": "center"} | style)
        hint = f"Seen: {card.expects(feature)}. Leave it empty if it was not recorded."
        check: dict[str, Any] = {"validate": "any", "input_message": hint}
        if feature.levels:
            levels = levels_in(blocks[feature.name, ()]).column(2)
            check |= {"validate": "list", "source": f"={levels}", "show_error": False}
        cells.data_validation(1, place, n_rows, place, check)
    state = f"{xl_col_to_name(at.groups['states'].start)}2"
    for value, colour in ((_UNUSUAL, "#FFE98A"), (_FAR, "#FFB65C"), (_WRONG, "#F8B4AD")):
        rule = {"type": "formula", "criteria": f"={state}={value}"}
        cells.conditional_format(
            1, 1, n_rows, len(card.model.all_inputs), rule | {"format": sheet.format({"bg_color": colour})}
        )
    for place in at.groups["outputs"]:
        cells.data_validation(0, place, n_rows, place, {"validate": "any", "input_message": card.title[:250]})
    cells.set_row(0, 48)
    cells.freeze_panes(1, 1)
    cells.set_selection(1, 1, 1, 1)
    cells.set_landscape()
    cells.repeat_rows(0)
    cells.print_area(0, 0, n_rows, at.groups["note"].start)
