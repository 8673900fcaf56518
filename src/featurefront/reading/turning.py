"""A table that has its samples in columns."""

import re
from dataclasses import dataclass

import numpy as np

from featurefront.arrays import Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.reading.grid import Grid
from featurefront.reading.numerals import is_number

_FEWEST_SAMPLES, _MOST_SEEN, _END_ROWS = 6, 60, 4
_NAME_OF_FEATURES = re.compile(
    r"(?:gene|probe|feature|variable|protein|metabolite|analyte|transcript|otu|taxon)s?"
    r"[ _.]?(?:id|name|symbol)?|id_ref",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TurnedGrid(Grid):
    """A transposed grid: its rows are the file's columns, which `lines` numbers."""

    origins: Rows  # the file's line for each of its columns

    unit = "column"


def turn(grid: Grid, rows: Rows, width: int) -> TurnedGrid:
    cells = np.zeros((width, len(rows) + 1), np.dtypes.StringDType())  # one spare, as in any grid
    for position in range(width):
        cells[position, :-1] = grid.column(position, rows)
    if grid.widths[rows[0]] == width - 1:  # R writes no name above the row labels
        cells[:, 0] = np.roll(cells[:, 0], 1)
    is_filled = cells != ""
    used, extents = np.flatnonzero(is_filled.any(axis=1)), len(rows) + 1 - is_filled[:, ::-1].argmax(axis=1)
    widths, empty = np.full(len(used), len(rows)), np.empty(0, np.intp)
    return TurnedGrid(cells[used], used + 1, widths, extents[used], empty, grid.lines[rows])


def report_turned(grid: Grid, header: int) -> None:
    """Advise transposing if names run down the first column with numbers beside them, and either a row
    holds classes or the corner cell says "gene" or the like.
    """
    rows = np.arange(header, len(grid.cells))
    if grid.extents[header] <= _FEWEST_SAMPLES or len(rows) <= _END_ROWS:
        return
    labels = grid.column(0, rows[1:_MOST_SEEN])
    if len(set(labels)) < len(labels) or any(map(is_number, labels)):
        return
    if not _are_numbers(_cells(grid, rows[len(rows) // 2])):
        return
    corner, *names = grid.row(header)[:_MOST_SEEN]
    are_numbered = len({re.sub(r"\d+", "#", name) for name in names if name}) <= 3
    ends = [*rows[1:_END_ROWS], *rows[-_END_ROWS:]] if are_numbered else []
    if _NAME_OF_FEATURES.fullmatch(corner) or any(_are_classes(_cells(grid, row)) for row in [header, *ends]):
        notify(Finding("samples_in_columns", quoted={"cell": labels[1]}))


def _cells(grid: Grid, index: int) -> list[str]:
    return [cell for cell in grid.row(index)[1:] if cell][:1000]


def _are_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > 0.8 * len(cells)


def _are_classes(cells: list[str]) -> bool:
    return 2 <= len(set(cells)) <= len(cells) / 3 and not any(map(is_number, cells))
