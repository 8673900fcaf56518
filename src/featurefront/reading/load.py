"""The steps of reading, joined."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from featurefront.findings.notices import stopping
from featurefront.messages import InputError
from featurefront.reading.answers import holds_answers
from featurefront.reading.columns import narrowed
from featurefront.reading.contents import Column, Contents, How
from featurefront.reading.decimals import decimal_marks
from featurefront.reading.declarations import Declaration, carrying_gaps, declare
from featurefront.reading.formats import read_contents
from featurefront.reading.kinds import settle
from featurefront.reading.labels import carrying_labels
from featurefront.reading.options import Columns, ReadOptions, Spellings

_MOST_BLOCKS = 90  # pandas warns of a frame in more pieces


@dataclass(frozen=True)
class Table:
    """A table and how it was read."""

    frame: pd.DataFrame
    gap_spellings: dict[str, dict[str, int]]  # column -> cell as written -> count
    how: How  # format and, where they apply, delimiter, decimal, encoding, header and sheet
    declared: dict[str, Declaration]
    written: dict[str, pd.Categorical]
    labels: Mapping[str, str]  # of the columns, if the file has any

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
    transpose: bool = False,
    at_limits: bool = True,
    accept: str | Iterable[str] | None = None,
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
        Numbers match by value, words in any letter case. A model that is fitted on the frame reads them as
        gaps too.
    not_missing
        Default spellings of a gap to switch off, in the same shapes.
    categorical
        Columns to read as categoricals, such as those coded with numbers.
    skip_bad_lines
        Leave out lines with the wrong number of fields or an unclosed quote, instead of refusing the file.
    transpose
        The file has a column for each sample, and a row for each feature. For delimited text and Excel.
    at_limits
        Read cells such as "<5" and ">9" as the numbers 5 and 9. Otherwise they are gaps.
    accept
        The codes of stops to pass.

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
        transpose=transpose or None,
        at_limits=at_limits,
    )
    with stopping(accept):
        table = load_table(path, options)
    # In few pieces, so that pandas does not warn when the caller adds columns. A wide frame already is.
    frame = table.frame if table.frame.shape[1] > _MOST_BLOCKS else table.frame.copy()
    return carrying_labels(carrying_gaps(frame, table.declared), table.labels)


def load_table(path: str | PathLike[str], options: ReadOptions | None = None) -> Table:
    """Like `read_table`, but also say how the file was read."""
    options = options or ReadOptions()
    return settle_table(open_table(path, options), options)


def open_table(path: str | PathLike[str], options: ReadOptions) -> Contents:
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must be the name of a file; got {type(path).__name__}.")
    return read_contents(Path(path).expanduser(), options)


def settle_table(contents: Contents, options: ReadOptions, only: Container[str] | None = None) -> Table:
    """With `only` some columns, their cells are kept as `written` too."""
    declared = declare(contents.names, options)
    names = [name for name in contents.names if only is None or name in only]
    undeclared = [name for name in names if options.decimal != "," and declared[name].leaves_plain_numbers]
    plain = {name: found for name in undeclared if (found := contents.plain(name))}
    marks = decimal_marks(contents, options.decimal, names, plain, declared)
    values, spellings, written = {}, {}, {}
    for name in names:
        if name in plain:
            numbers, spellings[name], _ = plain.pop(name)
            values[name] = narrowed(numbers)
            continue
        column = contents.column(name)
        if isinstance(column, Column) and holds_answers(column, declared[name], marks[name]):
            declared[name] = replace(declared[name], answers=True)
        values[name], spellings[name] = settle(column, declared[name], marks[name])
        if isinstance(column, Column):
            declared[name] = declared[name].with_codes_of(column, spellings[name])
            if only is not None and not column.labels and not declared[name].verbatim:
                written[name] = pd.Categorical(column.cells)
    how = contents.how
    if how["format"] == "delimited":
        how = {**how, "decimal": max(counts := Counter(marks.values()), key=counts.__getitem__, default=".")}
    frame = pd.DataFrame(values, copy=len(values) > _MOST_BLOCKS)
    return Table(frame, spellings, how, declared, written, contents.labels)
