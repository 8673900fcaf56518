"""A grid to the table in it: the header and the body, without titles, footers and bad lines."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from featurefront.messages import InputError, counted, listed, notify
from featurefront.tables.reading.grid import UNCLOSED_QUOTE, Grid, check_shape
from featurefront.tables.reading.header import Evidence, weigh_header
from featurefront.tables.reading.names import unique_names
from featurefront.tables.reading.numerals import is_number
from featurefront.tables.reading.options import ReadOptions, option

Rows = NDArray[np.intp]

SAMPLE_ROWS = 100
SAMPLE_CELLS = 200_000

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|mean|average|median)(?: \(.*\))?:?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*")


@dataclass(frozen=True)
class Body:
    """Which rows and columns of a grid are the table."""

    grid: Grid
    rows: Rows
    positions: dict[str, int]
    has_header: bool

    def column(self, name: str) -> list[str]:
        return _column(self.grid, self.rows, self.positions[name])

    def line(self, row: int) -> int:
        return int(self.grid.lines[self.rows[row]])


def find_body(grid: Grid, options: ReadOptions) -> Body:
    start = _skip_titles(grid, options.header)
    has_header = _decide_header(grid, start) if options.header is None else options.header
    rows = np.arange(start + has_header, len(grid.cells))
    if has_header:
        rows = _drop_repeated_headers(grid, _drop_subheadings(grid, rows), start)
    rows = _drop_footers(grid, rows)
    if not len(rows):
        raise InputError(f"The table has a header on line {grid.lines[start]} but no rows.")
    width = _usual(grid.widths[rows])
    header = _header_cells(grid, start, rows, width) if has_header else []
    if has_header:
        width = max(min(width, len(header)), _extent(header))
    rows = _drop_bad_lines(grid, rows, width, _extent(header), options.skip_bad_lines)
    header += [""] * (width - len(header))
    kept = _used_positions(grid, rows, header[:width])
    check_shape(len(rows), len(kept))
    names = unique_names([header[position] for position in kept])
    return Body(grid, rows, dict(zip(names, kept, strict=True)), has_header)


def _skip_titles(grid: Grid, header: bool | None) -> int:
    """The table's first row. Above a header any ill-fitting row is a title; above data, only a remark."""
    sample = _sample(grid, 0)
    width = _usual(grid.widths[grid.widths > 1]) if (grid.widths > 1).mean() > 0.25 else 1
    filled = float(np.median([_filled(row) for row in sample[len(sample) // 2 :]]))

    def fits(index: int) -> bool:
        is_sparse = _filled(sample[index]) * 2 <= filled and not _reads_as_header(grid, index)
        return not is_sparse and grid.extents[index] <= width <= grid.widths[index] + 1

    first = next(filter(fits, range(len(sample))), 0)
    if _is_outdone(grid, first):
        first += 1
    if first and header is not False and (evidence := _weigh(grid, first)).is_header and evidence.names:
        start = first
    else:
        start = next((index for index in range(first) if not _is_remark(grid, index, width)), first)
    _report(grid, range(start), "above the table")
    return start


def _reads_as_header(grid: Grid, index: int) -> bool:
    """A header with many empty names, unlike a title, has data right below it."""
    return (
        _filled(grid.row(index)) > 1 and _weigh(grid, index).names > 0 and _weigh(grid, index + 1).numbers > 0
    )


def _is_outdone(grid: Grid, index: int) -> bool:
    """Whether the next row is a fuller header, as below a title with commas or a row of group names."""
    if index + 2 >= len(grid.cells):
        return False
    row, following = grid.row(index), grid.row(index + 1)
    is_lesser = _filled(row) < _filled(following) or row[0].startswith("#")
    return is_lesser and _is_all_names(_weigh(grid, index + 1))


def _is_all_names(evidence: Evidence) -> bool:
    return evidence.names > 0 and not evidence.numbers and not evidence.typical


def _is_remark(grid: Grid, index: int, width: int) -> bool:
    """Whether a row is prose: a comment, or a few words that occur nowhere else in their columns."""
    cells = [cell for cell in grid.row(index) if cell]
    if not cells or width == 1:
        return False
    is_short = 0 < grid.widths[index] < width
    if cells[0].startswith(("#", "//", "%")) and (len(cells) == 1 or grid.widths[index] != width):
        return True
    if len(cells) == 1 and not is_number(cells[0]) and (is_short or width > 2):
        return grid.widths[index] > 0 and _is_unique(grid, index)
    return is_short and " " in cells[0] and not any(map(is_number, cells)) and _is_unique(grid, index)


def _is_unique(grid: Grid, index: int) -> bool:
    position, cell = next((position, cell) for position, cell in enumerate(grid.row(index)) if cell)
    return np.count_nonzero(grid.cells[:, position] == cell) == 1


def _decide_header(grid: Grid, index: int) -> bool:
    evidence = _weigh(grid, index)
    if not evidence.is_sure:
        taken_for = "column names" if evidence.is_header else "data"
        notify(
            f"Line {grid.lines[index]} ({listed(filter(None, grid.row(index)), most=4)}) was taken for "
            f"{taken_for}. If that is wrong, use {option('header', not evidence.is_header)}."
        )
    return evidence.is_header


def _header_cells(grid: Grid, index: int, rows: Rows, width: int) -> list[str]:
    if grid.widths[index] == UNCLOSED_QUOTE:
        raise InputError(f"The header on line {grid.lines[index]} opens a quote that is never closed.")
    header = grid.row(index)[: grid.widths[index]]
    if header[0] == "#" and len(header) == width + 1:  # NumPy writes its header as a comment
        return header[1:]
    header[0] = header[0].removeprefix("# ") if header[0][2:].isidentifier() else header[0]
    if len(header) == width - 1 and (grid.extents[rows] == width).mean() > 0.5:
        labels = _column(grid, rows, 0)
        if len(set(labels)) == len(labels) > 1 and not any("." in label for label in labels[:SAMPLE_ROWS]):
            return ["", *header]  # R leaves out the name of its row labels
    return header


def _drop_subheadings(grid: Grid, rows: Rows) -> Rows:
    """Leave out a rule or a row of units below the header."""
    count = 0
    for index in rows[:-1][:3]:
        evidence = _weigh(grid, index)
        is_units = evidence.names > 1 and not evidence.numbers and evidence.typical < evidence.names
        if not (is_units or (_RULE.fullmatch("".join(grid.row(index))) and _is_unique(grid, index))):
            break
        count += 1
    _report(grid, rows[:count], "of headings below the header")
    return rows[count:]


def _drop_repeated_headers(grid: Grid, rows: Rows, header: int) -> Rows:
    names = grid.row(header)
    last = min(grid.extents[header], len(names)) - 1
    suspects = rows[(grid.cells[:, last] == names[last])[rows]]
    repeats = [index for index in suspects if grid.row(index) == names]
    _report(grid, repeats, "repeating the header")
    return np.setdiff1d(rows, repeats) if repeats else rows


def _drop_footers(grid: Grid, rows: Rows) -> Rows:
    end = len(rows)
    width = _usual(grid.widths[rows]) if end else 0
    while end > max(1, len(rows) - SAMPLE_ROWS) and _is_footer(grid, rows[end - 1], width):
        end -= 1
    _report(grid, rows[end:], "below the table")
    return rows[:end]


def _is_footer(grid: Grid, index: int, width: int) -> bool:
    label = next(filter(None, grid.row(index)), "")
    is_total = _TOTAL.fullmatch(label) and _is_unique(grid, index)
    return bool(is_total) or _is_remark(grid, index, width)


def _drop_bad_lines(grid: Grid, rows: Rows, width: int, named: int, skip: bool) -> Rows:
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
        more = f" Also at fault: {_lines(grid, bad[1:])}." if len(bad) > 1 else ""
        remedy = (
            f"Correct the header, or name the delimiter, such as {option('delimiter', ';')}."
            if is_bad.all()
            else f"Correct the file, or leave such lines out with {option('skip_bad_lines', True)}."
        )
        raise InputError(f"Line {grid.lines[bad[0]]} {fault}.{more} {remedy}")
    _report(grid, bad, "with the wrong number of fields or an unclosed quote")
    return rows[~is_bad]


def _used_positions(grid: Grid, rows: Rows, header: list[str]) -> list[int]:
    """All columns but the empty margins and the row numbers that R and pandas write."""
    used = [position for position, name in enumerate(header) if name or any(_column(grid, rows, position))]
    if not any(header):
        return list(range(used[0], used[-1] + 1))
    if header[used[0]] in ("", "Unnamed: 0"):
        labels = _column(grid, rows, used[0])
        if all(map(str.isdecimal, labels)) and len(set(labels)) == len(labels):
            notify("The first column has no name and holds row numbers, so it was left out.")
            return used[1:]
    return used


def _weigh(grid: Grid, index: int) -> Evidence:
    below = _sample(grid, index + 1)
    return weigh_header(grid.row(min(index, len(grid.cells) - 1)), below)


def _sample(grid: Grid, start: int) -> list[list[str]]:
    count = min(SAMPLE_ROWS, max(SAMPLE_CELLS // grid.cells.shape[1], 10))
    return grid.cells[start : start + count].tolist()


def _column(grid: Grid, rows: Rows, position: int) -> list[str]:
    if rows[-1] - rows[0] + 1 == len(rows):
        return grid.cells[rows[0] : rows[-1] + 1, position].tolist()
    return grid.cells[:, position].astype(object)[rows].tolist()


def _usual(widths: Rows) -> int:
    counts = Counter(widths[widths > 0].tolist())
    return max(counts, key=counts.__getitem__, default=1)


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _extent(row: list[str]) -> int:
    return max((position for position, cell in enumerate(row, start=1) if cell), default=0)


def _lines(grid: Grid, rows: Iterable[int]) -> str:
    numbers = [str(grid.lines[index]) for index in rows]
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"{'line' if len(numbers) == 1 else 'lines'} {', '.join(numbers[:5])}{more}"


def _report(grid: Grid, rows: Iterable[int], where: str) -> None:
    if dropped := list(rows):
        first = " ".join(filter(None, grid.row(dropped[0])))
        notify(
            f"Left out {counted(len(dropped), 'line')} {where} ({_lines(grid, dropped)}): {listed([first])}."
        )
