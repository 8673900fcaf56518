"""The steps of reading, joined."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from featurefront.messages import InputError
from featurefront.tables.reading.contents import How
from featurefront.tables.reading.decimals import decimal_marks
from featurefront.tables.reading.declarations import Declaration, declare
from featurefront.tables.reading.formats import read_contents
from featurefront.tables.reading.kinds import settle
from featurefront.tables.reading.options import Columns, ReadOptions, Spellings


@dataclass(frozen=True)
class Table:
    """A table and how it was read."""

    frame: pd.DataFrame
    gap_spellings: dict[str, dict[str, int]]  # column -> cell as written -> count
    how: How  # format and, where they apply, delimiter, decimal, encoding, header and sheet
    declared: dict[str, Declaration]

    def declarations(self, columns: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
        """JSON for `ReadOptions(inherited=...)`, which reads another file's columns as these were read.

        Each column then has the same gaps, kind and level names, whatever the format. Columns are matched
        by name, and those that the other file lacks are ignored.
        """
        names = self.declared if columns is None else columns
        return {name: self.declared[name].to_json(self.frame[name]) for name in names}


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Spellings = None,
    not_missing: Spellings = None,
    categorical: Columns = None,
    skip_bad_lines: bool = False,
) -> pd.DataFrame:
    """Read a table from a file, with gaps as missing values.

    Parameters
    ----------
    path
        Delimited text or ARFF (either may be compressed with gzip), or an Excel, Parquet, SPSS, Stata, SAS
        or MATLAB file.
    sheet
        A workbook's sheet, by name or by position counted from 1. By default, the fullest visible one.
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
        sheet=sheet,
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
    contents = read_contents(Path(path).expanduser(), options)
    marks = decimal_marks(contents, options.decimal)
    declared = declare(contents.names, options)
    values, spellings = {}, {}
    for name in contents.names:
        values[name], spellings[name] = settle(contents.column(name), declared[name], marks[name])
    how = contents.how
    if how["format"] == "delimited":
        how = {**how, "decimal": Counter(marks.values()).most_common(1)[0][0]}
    return Table(pd.DataFrame(values), spellings, how, declared)
