"""A file's cells as text, before anything is known about their meaning."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from featurefront.messages import InputError, counted, listed, notify

MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000
SAMPLE_ROWS = 100
SAMPLE_CELLS = 200_000
SPARE_LINES = 1_000  # for titles, the header and footers
BYTES_PER_CELL = 40  # its place in the grid, its value, and the frame's copy of that

UNCLOSED_QUOTE = -1

Rows = NDArray[np.intp]
Record = tuple[int, int, list[str]]  # line number, count of fields or UNCLOSED_QUOTE, cells


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything, with cells stripped of padding and short rows filled with ""."""

    cells: np.ndarray
    lines: NDArray[np.intp]  # where each row starts in the file, counted from 1
    widths: NDArray[np.intp]  # fields as written, empty ones included
    extents: NDArray[np.intp]  # fields up to the last that is not empty

    def row(self, index: int) -> list[str]:
        return self.cells[index].tolist()

    def column(self, position: int, rows: Rows) -> list[str]:
        if rows[-1] - rows[0] + 1 == len(rows):
            return self.cells[rows[0] : rows[-1] + 1, position].tolist()
        return self.cells[:, position].astype(object)[rows].tolist()

    def sample(self, start: int) -> list[list[str]]:
        count = min(SAMPLE_ROWS, max(SAMPLE_CELLS // self.cells.shape[1], 10))
        return self.cells[start : start + count].tolist()

    def usual_width(self, rows: Rows) -> int:
        counts = Counter(width for width in self.widths[rows].tolist() if width != UNCLOSED_QUOTE)
        return max(counts, key=counts.__getitem__, default=1)

    def name_lines(self, rows: Iterable[int]) -> str:
        numbers = self.lines[list(rows)].tolist()
        more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
        return f"{'line' if len(numbers) == 1 else 'lines'} {', '.join(map(str, numbers[:5]))}{more}"

    def report_left_out(self, rows: Iterable[int], why: str) -> None:
        if dropped := list(rows):
            first = listed([" ".join(filter(None, self.row(dropped[0])))])
            notify(f"Left out {counted(len(dropped), 'line')} {why} ({self.name_lines(dropped)}): {first}.")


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
    return Grid(cells[:count], *shapes[:count].T)


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    if rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows, which is the limit. Use a sample.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def check_memory(needed: int) -> None:
    if needed > (memory := memory_size()):
        raise InputError(
            f"Reading the table needs at least {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory / 1e9:,.1f} GB. Use fewer rows or columns."
        )


def memory_size() -> float:
    """Bytes of memory in the machine or its container; infinite where the system does not say."""
    sizes = [float("inf")]
    with suppress(AttributeError, OSError, ValueError):
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(OSError, ValueError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return min(sizes)
