"""A file's cells as text, before anything is known about their meaning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.reading.contents import Plain

SAMPLE_ROWS = 100
SAMPLE_CELLS = 200_000
SPARE_LINES = 1_000  # for titles, the header and footers

UNCLOSED_QUOTE = -1

Record = tuple[int, int, list[str]]  # line number, count of fields or UNCLOSED_QUOTE, cells


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything, with cells stripped of padding and short rows filled with ""."""

    cells: np.ndarray
    lines: NDArray[np.intp]  # where each row starts in the file, counted from 1
    widths: NDArray[np.intp]  # fields as written, empty ones included
    extents: NDArray[np.intp]  # fields up to the last that is not empty
    empty_lines: Rows | None  # the records without any cell; None if they are the lines that are left out

    unit: ClassVar[str] = "line"

    def row(self, index: int) -> list[str]:
        return self.cells[index].tolist()

    def column(self, position: int, rows: Rows) -> list[str]:
        if rows[-1] - rows[0] + 1 == len(rows):
            return self.cells[rows[0] : rows[-1] + 1, position].tolist()
        return self.cells[:, position].astype(object)[rows].tolist()

    def sample(self, start: int) -> list[list[str]]:
        count = min(SAMPLE_ROWS, max(SAMPLE_CELLS // self.cells.shape[1], 10))
        return [self.row(index) for index in range(start, min(start + count, len(self.cells)))]

    def rows_with(self, position: int, cell: str) -> Rows:
        return np.flatnonzero(self.cells[:, position] == cell)

    def plain(self, position: int, rows: Rows) -> Plain | None:
        return None

    def usual_width(self, rows: Rows) -> int:
        counts = Counter(self.widths[rows].tolist())
        del counts[UNCLOSED_QUOTE]
        return max(counts, key=counts.__getitem__, default=1)

    def name_lines(self, rows: Iterable[int]) -> str:
        numbers = self.lines[list(rows)].tolist()
        more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
        return f"{self.unit}{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:5]))}{more}"

    def report_left_out(self, rows: Iterable[int], why: str) -> None:
        if dropped := list(rows):
            first = listed([" ".join(filter(None, self.row(dropped[0])))])
            facts = {"count": len(dropped), "unit": self.unit, "why": why, "place": self.name_lines(dropped)}
            notify(Finding("lines_left_out", facts=facts, quoted={"line": first}))


def build_grid(records: Iterable[Record], most_rows: int, width: int) -> Grid:
    """Fields beyond `width` are counted but not kept."""
    # NumPy's own strings take a quarter of the memory of Python's.
    cells = np.empty((most_rows, width), dtype=np.dtypes.StringDType())
    shapes = np.empty((most_rows, 3), dtype=np.intp)
    count = 0
    for line, fields, row in records:
        while row and not row[-1]:
            row.pop()
        if row:
            cells[count, : len(row)] = row[:width]
            shapes[count] = line, fields, len(row)
            count += 1
    lines, widths, extents = shapes[:count].T
    return Grid(cells[:count], lines, widths, extents, None)
