"""Rows that are not part of the table: titles, units, repeated headers, totals and notes."""

import re

import numpy as np

from featurefront.arrays import Rows
from featurefront.reading.grid import SAMPLE_ROWS, Grid
from featurefront.reading.header import weigh_header
from featurefront.reading.numerals import is_number
from featurefront.reading.totals import is_total

MOST_SUBHEADINGS = 3

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|mean|average|median)(?: \(.*\))?:?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*")
_CAPTION = re.compile(r"[^\d:]+:(?: |$)")  # as in "Source: ..."


def skip_titles(grid: Grid, header: bool | None) -> int:
    """The table's first row. Above a header any ill-fitting row is a title; above data, only a remark."""
    comments = next((index for index in range(len(grid.cells)) if not grid.row(index)[0].startswith("#")), 0)
    rows = np.arange(comments, len(grid.cells))
    split = rows[grid.widths[rows] > 1]
    width = grid.usual_width(split if len(split) * 4 > len(rows) else rows)
    first = _first_fitting_row(grid, max(comments - 1, 0), width)
    if _is_outdone(grid, first):
        first += 1
    evidence = weigh_header(grid, first)
    if header is False or not (evidence.is_header and evidence.names + evidence.novel):
        first = next((index for index in range(first) if not _is_remark(grid, index, width)), first)
    grid.report_left_out(range(first), "above")
    return first


def _first_fitting_row(grid: Grid, start: int, width: int) -> int:
    filled = [_filled(row) for row in grid.sample(start)]
    usual = np.median(filled[len(filled) // 2 :])
    for index, count in enumerate(filled, start):
        is_full = count * 2 > usual or _is_sparse_header(grid, index)
        comment_sign = grid.row(index)[0] == "#"
        if is_full and grid.extents[index] - comment_sign <= width <= grid.widths[index] + 1:
            return index
    return start


def _is_sparse_header(grid: Grid, index: int) -> bool:
    """A header with many empty names, unlike a title, has data right below it."""
    if _filled(grid.row(index)) < 2 or index + 1 == len(grid.cells):
        return False
    return weigh_header(grid, index).names > 0 and weigh_header(grid, index + 1).numbers > 0


def _is_outdone(grid: Grid, index: int) -> bool:
    """Whether the next row is a fuller header, as below a title with commas or a row of group names."""
    if index + 2 >= len(grid.cells):
        return False
    row, evidence = grid.row(index), weigh_header(grid, index + 1)
    is_comment = row[0].startswith("#") and not evidence.numbers  # "#" may also name a column
    if _filled(row) >= _filled(grid.row(index + 1)) and not is_comment:
        return False
    return evidence.names + evidence.novel > 0 and not evidence.typical


def drop_subheadings(grid: Grid, rows: Rows) -> Rows:
    """Leave out a rule or a row of units below the header."""
    count = 0
    while count < min(MOST_SUBHEADINGS, len(rows) - 1) and _is_subheading(grid, rows[count]):
        count += 1
    grid.report_left_out(rows[:count], "headings")
    return rows[count:]


def _is_subheading(grid: Grid, index: int) -> bool:
    if _RULE.fullmatch("".join(grid.row(index))):
        return _is_unique(grid, index)
    evidence = weigh_header(grid, index)
    return evidence.names > 1 and not evidence.typical and not evidence.numbers


def drop_repeated_headers(grid: Grid, rows: Rows, header: int) -> Rows:
    names = grid.row(header)
    last = min(grid.extents[header], len(names)) - 1
    suspects = np.intersect1d(rows, grid.rows_with(last, names[last]), assume_unique=True)
    repeats = [index for index in suspects if grid.row(index) == names]
    grid.report_left_out(repeats, "header")
    return np.setdiff1d(rows, repeats) if repeats else rows


def drop_footers(grid: Grid, rows: Rows, are_new: bool = False) -> Rows:
    """Leave out the notes below the table. Among new rows, a lone word may be a record, and stays."""
    end, width = len(rows), grid.usual_width(rows)
    while end > max(1, len(rows) - SAMPLE_ROWS) and _is_footer(grid, rows[end - 1], width):
        if (
            are_new
            and grid.widths[rows[end - 1]] == width
            and re.fullmatch(r"\w+", " ".join(grid.row(rows[end - 1])).strip())
        ):
            break
        end -= 1
    grid.report_left_out(rows[end:], "below")
    return rows[:end]


def drop_totals(grid: Grid, rows: Rows) -> Rows:
    for end, others in ((rows[-1:], rows[:-1]), (rows[:1], rows[1:])):
        if len(others) and is_total(grid, end[0], others):
            grid.report_left_out(end, "totals")
            return others
    return rows


def _is_footer(grid: Grid, index: int, width: int) -> bool:
    label = next(filter(None, grid.row(index)), "")
    return _is_unique(grid, index) if _TOTAL.fullmatch(label) else _is_remark(grid, index, width)


def _is_remark(grid: Grid, index: int, width: int) -> bool:
    """Whether a row is prose: a comment, or a few words that occur nowhere else in their column."""
    cells = [cell for cell in grid.row(index) if cell]
    if not cells or width == 1 or grid.widths[index] < 1:
        return False
    if cells[0].startswith(("#", "//", "%")) and (len(cells) == 1 or grid.widths[index] != width):
        return True
    is_short, is_words = grid.widths[index] < width, not any(map(is_number, cells))
    if len(cells) == 1:
        is_prose = is_words and (is_short or width > 2)
    else:
        is_prose = is_short and (bool(_CAPTION.match(cells[0])) or (is_words and " " in "".join(cells)))
    return is_prose and _is_unique(grid, index)


def _is_unique(grid: Grid, index: int) -> bool:
    """Whether the row's first cell occurs only once in its column."""
    position, cell = next((position, cell) for position, cell in enumerate(grid.row(index)) if cell)
    return len(grid.rows_with(position, cell)) == 1


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")
