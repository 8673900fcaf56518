"""A grid to the table in it: the header and the body, without titles, footers and bad lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featurefront.arrays import Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, counted, listed, option
from featurefront.reading.contents import Column, Contents, How
from featurefront.reading.grid import UNCLOSED_QUOTE, Grid
from featurefront.reading.header import weigh_header
from featurefront.reading.margins import (
    drop_footers,
    drop_repeated_headers,
    drop_subheadings,
    drop_totals,
    skip_titles,
)
from featurefront.reading.names import unique_names
from featurefront.reading.numerals import is_number
from featurefront.reading.options import ReadOptions
from featurefront.reading.turning import TurnedGrid, report_turned, turn
from featurefront.tables.limits import check_shape


@dataclass(frozen=True)
class Body:
    """Which rows and columns of a grid are the table."""

    grid: Grid
    rows: Rows
    positions: dict[str, int]
    header_line: int  # 0 if there is none

    @property
    def has_header(self) -> bool:
        return self.header_line > 0

    def column(self, name: str) -> Column:
        return Column(name, self.grid.column(self.positions[name], self.rows), self._place)

    def contents(self, how: How, column: Callable[[str], Column] | None = None) -> Contents:
        lines, empty = self.grid.lines[self.rows], self.grid.empty_lines
        if empty is None:
            empty = np.setdiff1d(np.arange(self.grid.lines[0], lines[-1]), self.grid.lines)
        places = lines.searchsorted(empty[empty > self.header_line]).tolist()
        first = next(iter(self.positions.values()))
        return Contents(
            list(self.positions),
            column or self.column,
            how | {"transpose": True} if isinstance(self.grid, TurnedGrid) else how,
            lambda name: self.grid.plain(self.positions[name], self.rows),
            places,
            lambda name: self.grid.column(first, np.arange(len(self.grid.cells))).count(name) == 1,
        )

    def _place(self, row: int) -> str:
        return f"{self.grid.unit} {self.grid.lines[self.rows[row]]}"


def find_body(grid: Grid, options: ReadOptions, delimiter: str | None = None) -> Body:
    if options.transpose:
        grid = _turned(grid, options.skip_bad_lines)
    said = options.expects_header or None if options.header is None else options.header
    start = 0 if options.transpose else skip_titles(grid, said)
    has_header = _decide_header(grid, start) if said is None else said
    if has_header and options.transpose is None and options.inherited is None:
        report_turned(grid, start)
    rows = np.arange(start + has_header, len(grid.cells))
    if has_header:
        rows = drop_repeated_headers(grid, drop_subheadings(grid, rows), start)
    rows = drop_footers(grid, rows, options.inherited is not None)
    if not len(rows):
        raise InputError(f"The table has a header on line {grid.lines[start]} but no rows.")
    width = grid.usual_width(rows)
    header = _header_cells(grid, start, rows, width, delimiter) if has_header else []
    if has_header:
        width = max(min(width, len(header)), _extent(header))
    rows = drop_bad_lines(grid, rows, width, _extent(header), options.skip_bad_lines)
    rows = drop_totals(grid, rows)
    header += [""] * (width - len(header))
    kept = _used_positions(grid, rows, header[:width])
    check_shape(len(rows), len(kept))
    names = unique_names([header[position] for position in kept])
    header_line = int(grid.lines[start]) if has_header else 0
    return Body(grid, rows, dict(zip(names, kept, strict=True)), header_line)


def _turned(grid: Grid, skips_bad_lines: bool) -> Grid:
    """Transpose the table, without its titles and notes, which would become columns."""
    full = np.flatnonzero((grid.extents > 1) & (grid.extents * 2 > np.median(grid.extents)))
    if not len(full):
        raise InputError(f"The table has one column, so {option('transpose', True)} would leave it no rows.")
    width = grid.usual_width(full)
    start, stop = full[0], np.flatnonzero(grid.widths * 2 > width)[-1] + 1
    grid.report_left_out(range(start), "above")
    grid.report_left_out(range(stop, len(grid.cells)), "below")
    rows = np.arange(start, stop)
    is_one_short = int(grid.widths[start] == width - 1)
    others = drop_bad_lines(grid, rows[is_one_short:], width, 1, skips_bad_lines)
    return turn(grid, np.append(rows[:is_one_short], others), width)


def _decide_header(grid: Grid, index: int) -> bool:
    evidence = weigh_header(grid, index)
    if not evidence.is_sure:
        taken_for = "column names" if evidence.is_header else "data"
        facts = {"place": grid.name_lines([index]).capitalize(), "taken_for": taken_for}
        quoted = {"line": listed(filter(None, grid.row(index)), most=4)}
        notify(Finding("guessed_header", facts=facts, quoted=quoted))
    return evidence.is_header


def _header_cells(grid: Grid, index: int, rows: Rows, width: int, delimiter: str | None) -> list[str]:
    if grid.widths[index] == UNCLOSED_QUOTE:
        raise InputError(f"The header on line {grid.lines[index]} opens a quote that is never closed.")
    header = grid.row(index)[: grid.widths[index]]
    if header[0] == "#" and len(header) == width + 1:  # NumPy writes its header as a comment
        return header[1:]
    header[0] = re.sub(r"^# (?=\w+$)", "", header[0])
    is_one_short = len(header) == width - 1 and (grid.extents[rows] == width).mean() > 0.5
    if is_one_short and _are_row_labels(grid.column(0, rows), delimiter):
        notify(Finding("row_labels"))
        return ["", *header]
    return header


def _are_row_labels(cells: list[str], delimiter: str | None) -> bool:
    if len(cells) < 2 or len(set(cells)) < len(cells):
        return False
    numbers = [cell for cell in cells if is_number(cell)]
    if delimiter == "," and numbers:  # the extra field may come from an unquoted decimal comma
        return sorted(cells) in (sorted(map(str, range(start, start + len(cells)))) for start in (0, 1))
    return all(map(str.isdecimal, numbers))


def drop_bad_lines(grid: Grid, rows: Rows, width: int, named: int, skip: bool) -> Rows:
    """Empty fields at the end of a line may be too many, or absent where their columns are unused."""
    extents = grid.extents[rows]
    overflows = extents > min(width, grid.cells.shape[1])
    is_bad = overflows | (grid.widths[rows] < extents[~overflows].max(initial=max(named, 1)))
    bad = rows[is_bad]
    if len(bad) and (not skip or is_bad.all()):
        fields = grid.widths[bad[0]]
        fault = (
            "opens a quote that is never closed"
            if fields == UNCLOSED_QUOTE
            else f"has {counted(fields, 'field')} where the table has {width:,}"
        )
        more = f" Also at fault: {grid.name_lines(bad[1:])}." if len(bad) > 1 else ""
        remedy = (
            f"Correct the header, or name the delimiter, such as {option('delimiter', ';')}."
            if is_bad.all()
            else f"Correct the file, or leave such lines out with {option('skip_bad_lines', True)}."
        )
        raise InputError(f"Line {grid.lines[bad[0]]} {fault}.{more} {remedy}")
    grid.report_left_out(bad, "malformed")
    return rows[~is_bad]


def _used_positions(grid: Grid, rows: Rows, header: list[str]) -> list[int]:
    """All columns but the empty margins and the row numbers that R and pandas write."""
    used = [position for position, name in enumerate(header) if name or any(grid.column(position, rows))]
    if not any(header):
        return list(range(used[0], used[-1] + 1))
    if header[used[0]] in ("", "Unnamed: 0"):
        labels = grid.column(used[0], rows)
        if all(map(str.isdecimal, labels)) and len(set(labels)) == len(labels):
            notify(Finding("row_numbers"))
            return used[1:]
    return used


def _extent(row: list[str]) -> int:
    return max((position for position, cell in enumerate(row, start=1) if cell), default=0)
