"""Spreadsheets: xlsx, xls, xlsb and ods. A sheet becomes a grid, and is then read as text is."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, listed, suggestion
from featurefront.reading import xlsx
from featurefront.reading.contents import Column, Contents, cell_text, reading_as
from featurefront.reading.grid import SPARE_LINES, Grid, Record, build_grid
from featurefront.reading.layout import Body, find_body
from featurefront.reading.options import ReadOptions
from featurefront.reading.turning import TurnedGrid
from featurefront.tables.limits import check_size

Cells = list[list[Any]]


def read_workbook(path: Path, options: ReadOptions) -> Contents:
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    with reading_as("an Excel workbook", path), path.open("rb") as file:
        with CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose_sheet(path, book, options.sheet)
            cells = sheet.to_python(skip_empty_area=False)
            with suppress(MergedCellsNotSupported):
                _fill_merged(cells, sheet.merged_cell_ranges)
        xlsx.restore_errors(cells, markup := xlsx.sheet_markup(path, sheet.name))
    grid, stored = _as_grid(cells)
    if not len(grid.cells):
        raise InputError(f"The sheet {sheet.name!r} of {path} is empty.")
    body = find_body(grid, options)
    _report_uncalculated(xlsx.uncalculated(markup), body)
    if isinstance(body.grid, TurnedGrid):
        stored = stored[body.grid.origins - 1].T

    def column(name: str) -> Column:
        return replace(body.column(name), stored=stored[body.grid.lines[body.rows] - 1, body.positions[name]])

    how = {"format": "excel", "sheet": sheet.name, "header": body.has_header}
    return body.contents(how, column)


def _report_uncalculated(places: list[tuple[int, int]], body: Body) -> None:
    """Only in the table itself: a total below it is left out anyway."""
    if isinstance(body.grid, TurnedGrid):
        positions = {int(origin): position for position, origin in enumerate(body.grid.origins)}
        places = [(position + 1, positions.get(number, -1)) for number, position in places]
    lines, names = set(body.grid.lines[body.rows].tolist()), {at: name for name, at in body.positions.items()}
    if found := [names[position] for line, position in places if line in lines and position in names]:
        notify(Finding("uncalculated_formulas", tuple(dict.fromkeys(found)), {"count": len(found)}))


def _choose_sheet(path: Path, book: Any, wanted: str | int | None) -> Any:
    """The one asked for, or else the visible sheet with the most filled cells."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if wanted is not None:
        return _load(path, book, _find_sheet(book.sheet_names, str(wanted)))
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown]
    sheets = [sheet for name in names if (sheet := _load(path, book, name)).height]
    if not sheets:
        raise InputError(
            f"{path} has no visible sheet with cells; its sheets are {listed(book.sheet_names)}."
        )
    if len(sheets) == 1:
        return sheets[0]
    best = max(sheets, key=lambda sheet: sum(len(row) - row.count("") for row in sheet.iter_rows()))
    others = [sheet.name for sheet in sheets if sheet is not best]
    notify(Finding("guessed_sheet", facts={"sheet": best.name, "others": others}))
    return best


def _find_sheet(names: list[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(
        f"There is no sheet {wanted!r}.{suggestion(wanted, names)} The sheets, counted from 1, are "
        f"{listed(names, most=20)}."
    )


def _load(path: Path, book: Any, name: str) -> Any:
    from python_calamine import MergedCellsNotSupported

    xlsx.check_extent(xlsx.sheet_markup(path, name))
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in an ods file
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end:
        check_size(sheet.end[0] + 1, sheet.end[1] + 1, SPARE_LINES)
    return sheet


def _fill_merged(cells: Cells, ranges: list[Any]) -> None:
    """A cell merged down one column holds for each of its rows; the file has it only in the first."""
    filled = 0
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(cells) and left < len(cells[top]) and cells[top][left] != "":
            filled += 1
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    if filled:
        notify(Finding("merged_cells", facts={"count": filled}))


def _as_grid(cells: Cells) -> tuple[Grid, NDArray[np.uint8]]:
    """The cells as text, and how each was stored."""
    width = max(map(len, cells), default=1)
    stored = np.zeros((len(cells), width), np.uint8)

    def records() -> Iterator[Record]:
        for index, row in enumerate(cells):
            texts, stored[index] = zip(*map(cell_text, row), strict=True)
            yield index + 1, width, list(texts)

    return build_grid(records(), len(cells), width), stored
