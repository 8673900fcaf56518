"""The largest table that is accepted."""

from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from featurefront.messages import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000
BYTES_PER_CELL = 40  # a cell as it was given, as a number, and that number's working copies
LARGEST_SQUARED = 1e150  # sums of squares of anything larger could overflow float64


def check_table(table: Any) -> None:
    """Refuse a frame or array that is too large, by its shape alone. Call it before copying the table."""
    if len(shape := getattr(table, "shape", ())) == 2:
        check_size(*shape)


def check_size(rows: int, columns: int, spare_rows: int = 0) -> None:
    check_shape(rows, columns, spare_rows)
    check_memory(rows * columns * BYTES_PER_CELL)


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    if rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows, which is the limit. Use a sample.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def check_magnitudes(numbers: NDArray[np.float64], names: Any, remedy: str) -> None:
    """`numbers` has a row for each of the named columns."""
    if (is_huge := np.abs(numbers) > LARGEST_SQUARED).any():
        column, row = np.argwhere(is_huge)[0]
        raise InputError(
            f"Column {names[column]!r} holds {numbers[column, row]:g}, which is too large to square; the "
            f"limit is {LARGEST_SQUARED:g}. Rescale the column, declare the value a gap, or {remedy}."
        )


def check_memory(needed: int) -> None:
    if needed > (memory := memory_size()):
        raise InputError(
            f"The table needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory / 1e9:,.1f} GB. Use fewer rows or columns."
        )


def memory_size() -> float:
    """Bytes of memory in the machine. A container's own limit is not seen."""
    return psutil.virtual_memory().total
