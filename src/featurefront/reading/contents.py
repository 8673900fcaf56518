"""What the reader of any format hands on: named columns, whose gaps and kinds are not yet settled."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.messages import InputError, Notice
from featurefront.reading.names import unique_names
from featurefront.tables.limits import check_size

TEXT, NUMBER, DATE = range(3)  # how a file stores a cell

How = dict[str, str | bool]


@dataclass(frozen=True)
class Column:
    """Cells as text, and whatever the file says about them."""

    name: str
    cells: list[str]
    place: Callable[[int], str]  # of a row, in the file
    stored: NDArray[np.uint8] | None = None  # TEXT, NUMBER or DATE for each cell
    levels: tuple[str, ...] | None = None  # of a column that the file declares categorical
    labels: Mapping[str, str] = field(default_factory=dict)  # code -> its meaning
    missing: tuple[str, ...] = ()
    date_format: str = ""  # for strptime, where dates are not in ISO 8601

    @property
    def holds_dates(self) -> bool:
        return self.stored is not None and (self.stored == DATE).sum() > (self.stored == NUMBER).sum()

    def typed_by_hand(self) -> Self:
        """Only the cells stored as text, since only they say anything about the decimal mark."""
        if self.stored is None:
            return self
        rows = np.flatnonzero(self.stored == TEXT).tolist()
        cells = [self.cells[row] for row in rows]
        return replace(self, cells=cells, place=lambda row: self.place(rows[row]), stored=None)

    def with_mark(self, mark: str) -> Self:
        if self.stored is None or mark == ".":
            return self
        pairs = zip(self.cells, self.stored.tolist(), strict=True)
        return replace(
            self, cells=[cell.replace(".", mark) if kind == NUMBER else cell for cell, kind in pairs]
        )


class Plain(NamedTuple):
    """A column of nothing but bare numbers and the usual gaps, read without making its cells."""

    numbers: NDArray[np.float64]
    spellings: dict[str, int]  # of its gaps
    proofs: dict[str, str]  # of its decimal mark


@dataclass(frozen=True)
class Contents:
    """A column is made on demand, as text takes much room. One that is stored as numbers is a Series."""

    names: list[str]
    column: Callable[[str], Column | pd.Series]
    how: How
    plain: Callable[[str], Plain | None] = lambda name: None
    empty_records: Sequence[int] = ()  # for each record without any cell, the row before which it stands
    labels: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # of the columns
    names_a_row: Callable[[str], bool] = lambda name: False  # as in a table that should be transposed

    def renamed(self, names: list[str]) -> Self:
        own = dict(zip(names, self.names, strict=True))
        return replace(
            self,
            names=names,
            column=lambda name: self.column(own[name]),
            plain=lambda name: self.plain(own[name]),
        )


def cell_text(value: Any) -> tuple[str, int]:
    """A stored value as it would stand in a CSV file, and how it was stored.

    >>> cell_text(3.0), cell_text(" a "), cell_text(datetime.datetime(2020, 1, 2))
    (('3', 1), ('a', 0), ('2020-01-02', 2))
    """
    if isinstance(value, str):
        return value.strip(), TEXT
    if isinstance(value, float | int | Decimal | np.number) and not isinstance(value, bool):
        return ("", TEXT) if value != value else (str(value).removesuffix(".0"), NUMBER)
    if value is None or value is pd.NA or value is pd.NaT:
        return "", TEXT
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00"), DATE
    if isinstance(value, datetime.timedelta):
        return cell_text(value.total_seconds())
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip(), TEXT


def as_cells(values: pd.Series) -> Column:
    is_single = values.dtype == np.float32  # as a double, its 0.1 would have 17 digits
    pairs = [cell_text(value) for value in (values.to_numpy() if is_single else values.tolist())]
    is_declared = isinstance(values.dtype, pd.CategoricalDtype)
    return Column(
        str(values.name),
        [text for text, _ in pairs],
        lambda row: f"row {row + 1}",
        np.array([kind for _, kind in pairs], np.uint8),
        levels=tuple(cell_text(level)[0] for level in values.cat.categories) if is_declared else None,
    )


def frame_contents(frame: pd.DataFrame, how: How) -> Contents:
    check_size(*frame.shape)
    if frame.empty:
        raise InputError(f"The table has no {'columns' if len(frame) else 'rows'}.")
    names = unique_names([str(name) for name in frame.columns])
    columns = dict(frame.set_axis(names, axis=1).items())

    def column(name: str) -> Column | pd.Series:
        return columns[name] if columns[name].dtype.kind in "iuf" else as_cells(columns[name])

    return Contents(names, column, how)


def optional_reader(module: str, extra: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {path} needs {module.partition('.')[0]}. Install it: "
            f'pip install "featurefront[{extra}]"'
        ) from None


@contextmanager
def reading_as(kind: str, path: Path) -> Iterator[None]:
    """Readers of binary formats raise errors of every type on a damaged file."""
    try:
        yield
    except (InputError, Notice):
        raise
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind} ({error}). Save it again without a password, or as CSV."
        ) from error
