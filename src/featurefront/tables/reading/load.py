"""The steps of reading, joined."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path

import pandas as pd

from featurefront.messages import InputError, notify
from featurefront.tables.reading.columns import Column, type_column
from featurefront.tables.reading.decimals import decimal_marks
from featurefront.tables.reading.delimited import read_delimited
from featurefront.tables.reading.gaps import Gaps
from featurefront.tables.reading.layout import Body, find_body
from featurefront.tables.reading.names import find_column
from featurefront.tables.reading.options import (
    Columns,
    ReadOptions,
    Spellings,
    as_list,
    option,
    spellings_by_column,
)


@dataclass(frozen=True)
class Table:
    """A table and how it was read."""

    frame: pd.DataFrame
    gap_spellings: dict[str, dict[str, int]]  # column -> cell as written -> count
    how: dict[str, str | bool]  # delimiter, decimal, encoding, header


def read_table(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Spellings = None,
    not_missing: Spellings = None,
    categorical: Columns = None,
    skip_bad_lines: bool = False,
) -> pd.DataFrame:
    """Read a file of delimited text, with gaps as missing values.

    Parameters
    ----------
    path
        The file, which may be compressed with gzip.
    header
        Whether a row names the columns. Without one they are named "1", "2", and so on.
    delimiter, decimal, encoding
        Worked out from the file unless given. A space as delimiter stands for any run of blanks.
    missing
        More spellings of a gap: a list for all columns, or a dict from a column ("*" for all) to a list.
        Numbers match by value, words in any letter case.
    not_missing
        Default spellings of a gap to switch off, in the same shapes.
    categorical
        Columns to read as categoricals, such as those coded with numbers.
    skip_bad_lines
        Leave out lines with the wrong number of fields or an unclosed quote, instead of refusing the file.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways. Whatever is left out or assumed is
        reported as a `Notice` warning.
    """
    options = ReadOptions(
        header=header,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        missing=missing,
        not_missing=not_missing,
        categorical=categorical,
        skip_bad_lines=skip_bad_lines,
    )
    return load_table(path, options).frame


def load_table(path: str | PathLike[str], options: ReadOptions | None = None) -> Table:
    """Like `read_table`, but also say how the file was read."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must be the name of a file; got {type(path).__name__}.")
    options = options or ReadOptions()
    grid, delimiter, encoding = read_delimited(Path(path).expanduser(), options)
    if not len(grid.cells):
        raise InputError(f"{path} is empty.")
    if encoding == "cp1252" and options.encoding is None:
        notify(
            "The file was read as Windows-1252. If letters look wrong, name its encoding, such as "
            f"{option('encoding', 'cp1250')}."
        )
    body = find_body(grid, options, delimiter)
    if len(body.positions) == 1 and options.delimiter is None:
        notify(
            f"Only one column was found. If there are more, use an option like {option('delimiter', ':')}."
        )
    marks = decimal_marks(body, delimiter, options.decimal)
    frame, gap_spellings = _type_columns(body, marks, options)
    how: dict[str, str | bool] = {
        "delimiter": delimiter,
        "decimal": Counter(marks.values()).most_common(1)[0][0],
        "encoding": encoding.replace("_", "-"),
        "header": body.has_header,
    }
    return Table(frame, gap_spellings, how)


def _type_columns(
    body: Body, marks: dict[str, str], options: ReadOptions
) -> tuple[pd.DataFrame, dict[str, dict[str, int]]]:
    names = list(body.positions)
    missing = spellings_by_column(options.missing, names)
    not_missing = spellings_by_column(options.not_missing, names)
    categorical = {find_column(names, reference) for reference in as_list(options.categorical)}
    declared = cache(Gaps.declared)
    values, spellings = {}, {}
    for name in names:
        column = Column(name, body.column(name), body.line)
        gaps = declared(missing[name], not_missing[name], marks[name])
        values[name], spellings[name] = type_column(column, gaps, marks[name], name in categorical)
    return pd.DataFrame(values), spellings
