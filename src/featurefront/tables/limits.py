"""The largest table that is accepted."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from featurefront.messages import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000
BYTES_PER_CELL = 40  # a cell as it was given, as a number, and that number's working copies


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


def check_memory(needed: int) -> None:
    if needed > (memory := memory_size()):
        raise InputError(
            f"The table needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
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
