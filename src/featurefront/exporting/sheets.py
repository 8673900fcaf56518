"""The sheets of a workbook that hold no formula: the terms, their spellings, and what the model is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_range_abs

from featurefront.exporting.card import UNMEASURED, Card
from featurefront.exporting.spellings import PADDING, gap_keys, number_places, text_places
from featurefront.messages import capitalised
from featurefront.model.expressions import Curve, Lookup, Table
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.model.tables import effects_of, totals_of
from featurefront.model.terms import ANY_OTHER, NOT_RECORDED, code_name
from featurefront.present.reading_a_model import effects_guide, measure_of, points_by_feature
from featurefront.tables.frames import level_name

HEADER = {"bold": True, "font_color": "white", "bg_color": "#52606D", "text_wrap": True, "valign": "vcenter"}
DATE = {"num_format": "yyyy-mm-dd"}
_SPACES = str.maketrans(PADDING, " " * len(PADDING))


class Block(NamedTuple):
    """Rows of a sheet, for formulas to refer to."""

    sheet: str
    first: int
    last: int

    def column(self, place: int) -> str:
        return f"{self.sheet}!{xl_range_abs(self.first, place, self.last, place)}"


class Sheet:
    """Written from the top down. Text is always written as text."""

    def __init__(self, book: Any, name: str, widths: Sequence[float] = ()) -> None:
        self.book, self.cells, self.n_rows = book, book.add_worksheet(name), 0
        self._formats: dict[str, Any] = {}
        self.cells.fit_to_pages(1, 0)
        for place, width in enumerate(widths):
            self.cells.set_column(place, place, width)

    def format(self, style: dict[str, Any]) -> Any:
        if str(style) not in self._formats:
            self._formats[str(style)] = self.book.add_format(style)
        return self._formats[str(style)]

    def put(self, row: int, column: int, value: str | float | None, style: dict[str, Any]) -> None:
        if not isinstance(value, str):
            self.cells.write(row, column, value, self.format(style))
        elif value.startswith("<r>"):  # XlsxWriter would take it for its own markup
            self.cells.write_rich_string(row, column, "<", self.format({}), value[1:], self.format(style))
        else:
            self.cells.write_string(row, column, value, self.format(style))

    def add(self, rows: Sequence[Sequence[Any]], style: dict[str, Any] | None = None) -> Block:
        for row in rows:
            for column, value in enumerate(row):
                self.put(self.n_rows, column, value, style or {})
            self.n_rows += 1
        return Block(self.cells.name, self.n_rows - len(rows), self.n_rows - 1)


def in_sheet_units(feature: Input, value: float) -> float:
    """A sheet counts dates in days, from the end of 1899."""
    return value / 86400 + 25569 if feature.kind == "date" else value


def add_tables(sheet: Sheet, title: str, tables: Mapping[int, Table], n_scores: int) -> Block:
    """Tables of the same knots or levels, side by side, each in the columns of its score.

    The columns are the title, the place, the knot or level, the values, and the slopes.
    The first row is an unseen level's, if there are levels, and the last are the codes' and a gap's.
    """
    first = next(iter(tables.values()))
    knots = [in_sheet_units(first.input, knot) for knot in first.knots] if isinstance(first, Curve) else []
    cells = [*(knots or (ANY_OTHER, *first.input.levels)), *map(code_name, first.input.codes), NOT_RECORDED]
    columns: dict[int, Sequence[Any]] = {1: range(1, len(cells) + 1), 2: cells}
    for score, table in tables.items():
        if isinstance(table, Curve):
            columns[3 + score] = [*table.values, *table.at_codes, table.gap]
            columns[3 + n_scores + score] = replace(table, knots=knots).slopes
        elif isinstance(table, Lookup):
            columns[3 + score] = [table.unseen, *table.values, table.gap]
    sheet.add([[]])
    block = sheet.add([[]] * len(cells))
    sheet.put(block.first, 0, title, {"bold": True})
    for column, values in columns.items():
        style = DATE if column == 2 and first.input.kind == "date" else {}
        for row, value in enumerate(values, start=block.first):
            sheet.put(row, column, value, style | {"align": "right"})
    return block


def add_spellings(sheet: Sheet, levels: Sequence[str]) -> tuple[Block, Block]:
    """Of text and of numbers. Their columns are the level's place, the key, and the key as TRIM leaves it."""
    texts = [
        (place, key, " ".join(filter(None, key.translate(_SPACES).split(" "))))
        for key, place in text_places(levels).items()
    ]
    numbers = [(place, key) for key, place in number_places(levels).items()]
    return sheet.add(texts or [(0,)]), sheet.add(numbers or [(0,)])


def add_gaps(sheet: Sheet, feature: Input) -> tuple[Block, Block]:
    """The words and the numbers that stand for a gap."""
    words = [[" ".join(key.split())] for key in gap_keys(feature)]
    codes = [[in_sheet_units(feature, code)] for code in feature.gap_numbers]
    return sheet.add(words or [[""]]), sheet.add(codes)


def add_effects(sheet: Sheet, card: Card) -> None:
    """With numbers, for a user to format."""
    table = effects_of(card.model).drop(columns="feature")
    titles = {"label": "Feature", "low": "95% interval: low", "high": "95% interval: high"}
    titles["ratio"] = capitalised(measure_of(card.model, bool(card.rate_of)))
    sheet.add([[titles.get(name, capitalised(name)) for name in table]], HEADER)
    sheet.add(
        table.astype(object).where(table.notna(), None).to_numpy().tolist(),
        {"num_format": "#,##0.00#", "align": "left"},
    )
    sheet.add([[], *([sentence] for sentence in effects_guide(card.model))])


def add_score(sheet: Sheet, model: Model) -> None:
    sheet.add([["Feature", "Value", "Points"]], HEADER)
    for title, lines in points_by_feature(model):
        sheet.add([[None if place else title, *line] for place, line in enumerate(lines)])
    sheet.add([[], ["Total", "Risk"]], HEADER)
    for total, risk in totals_of(model).itertuples(index=False):
        sheet.put(sheet.n_rows, 1, risk, {"num_format": "0.0%", "align": "left"})
        sheet.add([[total]], {"align": "left"})


def describe(sheet: Sheet, card: Card, n_rows: int) -> None:
    def paragraph(text: str, **style: Any) -> None:
        row, look = sheet.n_rows, {"text_wrap": True, "valign": "top", **style}
        sheet.cells.merge_range(row, 0, row, 3, "", sheet.format(look))
        sheet.cells.set_row(row, (1 + len(text) // 115) * 1.4 * look.get("font_size", 11) + 4)
        sheet.add([[text]], look)

    def heading(text: str) -> None:
        sheet.add([[]])
        paragraph(text, bold=True, font_size=13)

    sheet.cells.hide_gridlines(2)
    paragraph(card.title, bold=True, font_size=16)
    paragraph(f"{card.origin} Use it for cases like those, with values in the same units.")
    for caution in card.cautions:
        paragraph(caution, bg_color="#FFF6D6")
    heading("How to use it")
    paragraph("On the sheet Predict, type or paste one case a row, in the columns with blue headings.")
    paragraph(
        "Leave a cell empty if its value was not recorded. That can itself change the prediction."
        + (" The row's other values then stand in for it." if card.model.stand_ins else "")
    )
    paragraph(
        "A yellow cell is unlike the model's data, and an orange one is far outside it: check the "
        "value and its unit before you use that row's prediction. A red one should be a number or a "
        "date, and its row gets no prediction."
    )
    paragraph(f"There are formulas for {n_rows:,} rows. For more, copy the whole of the last row downwards.")
    paragraph(
        f"The grey columns show what each value adds to the score. With the intercept, they add up to "
        f"{card.scale}. They describe associations, not causes."
    )
    heading("Performance to expect on new cases")
    lined = {"bottom": 1, "bottom_color": "#DDE2E8", "text_wrap": True, "valign": "top"}
    if card.metrics:
        sheet.add([["Measure", "Value", "95% interval", "Meaning"]], HEADER)
        sheet.add(card.performance(), lined)
    else:
        paragraph(UNMEASURED, bg_color="#FFF6D6")
    heading("What the model has seen")
    sheet.add([["Column", "Kind", "Not recorded", "Values"]], HEADER)
    for each in card.model.all_inputs:
        kind = "category" if each.kind == "level" else each.kind
        seen = ", ".join(each.levels) if 0 < len(each.levels) <= 8 else card.expects(each)
        if each.missing:
            seen += f". Read as not recorded: {', '.join(each.missing)}"
        if each.codes:
            seen += f". Special codes: {', '.join(map(level_name, each.codes))}"
        name = f"{each.name}: {each.label}" if each.label else each.name
        sheet.add([[name, kind, f"{each.gap_share:.1%}", seen]], lined)
    sheet.cells.ignore_errors({"number_stored_as_text": f"A1:D{sheet.n_rows}"})
