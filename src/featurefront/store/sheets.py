"""Tables for spreadsheets, in which text stays text."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
import numpy as np
import pandas as pd

from featurefront.messages import InputError

_STARTS_OF_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_CELLS_AT_ONCE = 500_000
_MOST_ROWS, _MOST_COLUMNS = 2**20 - 1, 2**14


def csv_text(table: pd.DataFrame, delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers are left alone.

    >>> print(csv_text(pd.DataFrame({"=a": [-1, 2], "b": ["-x", "y,z"]})), end="")
    '=a,b
    -1,'-x
    2,"y,z"
    """
    return "".join(csv_parts(table, delimiter))


def csv_parts(table: pd.DataFrame, delimiter: str) -> Iterator[str]:
    """Three times as fast as pandas, since each different value is written out only once."""
    gap, needs_quotes = '""' if table.shape[1] == 1 else "", re.compile(f'["\n\r{re.escape(delimiter)}]')

    def cell(value: object) -> str:
        text = str(value)
        if (
            isinstance(value, str)
            and text.lstrip(" ").startswith(_STARTS_OF_A_FORMULA)
            and not _NUMBER.fullmatch(text)
        ):
            text = f"'{text}"
        return '"{}"'.format(text.replace('"', '""')) if needs_quotes.search(text) else text or gap

    def cells(column: pd.Series) -> list[str]:
        codes, values = pd.factorize(column)
        texts = (
            _numerals(values.tolist())
            if values.dtype.kind in "iuf"
            else map(cell, values.astype(str) if values.dtype.kind in "mM" else values)
        )
        return list(np.array([*texts, gap], object)[codes].tolist())

    yield delimiter.join(map(cell, table.columns)) + "\n"
    for start in range(0, len(table), step := max(1, _CELLS_AT_ONCE // max(1, table.shape[1]))):
        columns = [cells(column) for _, column in table.iloc[start : start + step].items()]
        yield "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"


def _numerals(numbers: list[float]) -> Iterable[str]:
    """msgspec finds the shortest digits several times as fast as Python, but has no infinity."""
    text = msgspec.json.encode(numbers).decode()
    return map(str, numbers) if "null" in text or not numbers else text[1:-1].split(",")


def workbook_bytes(table: pd.DataFrame) -> bytes:
    import xlsxwriter

    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise InputError(
            f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Write a .csv file instead."
        )
    options = {
        "constant_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "nan_inf_to_errors": True,
    }
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.shape[1] - 1, 18)
        for row, values in enumerate(chain([table.columns], table.itertuples(index=False))):
            for place, value in enumerate(values):
                if isinstance(value, str) and sheet.write_string(row, place, value):
                    raise InputError(
                        f"A cell of {table.columns[place]!r} is too long for a workbook. Write a .csv file "
                        "instead."
                    )
                if not isinstance(value, str) and not pd.isna(value):
                    sheet.write(row, place, value.item() if isinstance(value, np.generic) else value)
    return content.getvalue()
