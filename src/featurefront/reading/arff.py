"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, listed
from featurefront.reading.arff_rows import (
    QUOTED,
    QUOTED_GAP,
    RowSplitter,
    split_levels,
    unquoted,
    without_comment,
)
from featurefront.reading.contents import DATE, Column, Contents, How
from featurefront.reading.gaps import DEFAULT_GAPS
from featurefront.reading.grid import build_grid
from featurefront.reading.java_dates import strptime_format
from featurefront.reading.layout import Body, drop_bad_lines
from featurefront.reading.names import unique_names
from featurefront.reading.numerals import is_number, parse_number
from featurefront.reading.options import ReadOptions
from featurefront.reading.source import Source
from featurefront.tables.limits import check_size

Lines = Iterator[tuple[int, str]]

WEIGHT = "sample_weight"

_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_NOMINAL = re.compile(rf"\{{((?:{QUOTED}|[^}}])*+)\}}")
_SCALAR = re.compile(r"(?:numeric|real|integer|string)\b", re.IGNORECASE)
_ISO_PATTERN = re.compile(
    r"(?:yyyy-MM-dd(?:(?: |'?T'?)HH:mm(?::ss(?:\.S+)?)?(?:Z|X+|'Z')?)?)?", re.IGNORECASE
)
_DATE = re.compile(rf"date\b\s*({QUOTED}|.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Attribute:
    name: str
    levels: tuple[str, ...] | None = None
    is_date: bool = False
    date_format: str = ""


def is_arff(source: Source) -> bool:
    return next(_lines(source), (0, ""))[1].lower().startswith(("@relation", "@attribute"))


def read_arff(path: Path, source: Source, options: ReadOptions) -> Contents:
    lines = _lines(source)
    attributes = _read_header(path, lines)
    width, count = len(attributes), sum(1 for _ in _lines(source)) - len(attributes)
    check_size(count, width, spare_rows=2)
    splitter = RowSplitter([attribute.levels or () for attribute in attributes])
    grid = build_grid((splitter.record(number, line) for number, line in lines), count, width)
    if not len(grid.cells):
        raise InputError(f"{path} has no rows below @data.")
    rows = drop_bad_lines(grid, np.arange(len(grid.cells)), width, width, options.skip_bad_lines)
    declared = [attribute.name for attribute in attributes]
    names = unique_names([*declared, WEIGHT] if splitter.weights else declared)
    body = Body(grid, rows, {name: position for position, name in enumerate(names[:width])}, header_line=1)

    def cells(name: str) -> Column:
        own, attribute = body.column(name), attributes[body.positions[name]]
        if splitter.has_quoted_gaps and QUOTED_GAP not in (attribute.levels or ()):
            own = replace(own, cells=["?" if cell == QUOTED_GAP else cell for cell in own.cells])
        stored = np.full(len(rows), DATE, np.uint8) if attribute.is_date else None
        levels = attribute.levels and tuple(level for level in attribute.levels if level != "?")
        return replace(own, levels=levels, stored=stored, date_format=attribute.date_format)

    def column(name: str) -> Column | pd.Series:
        if name in body.positions:
            return cells(name)
        return pd.Series([splitter.weights.get(line, 1.0) for line in grid.lines[rows].tolist()], name=name)

    for name, attribute in zip(body.positions, attributes, strict=True):
        if attribute.levels:
            _report_undeclared(cells(name), attribute.levels)
    how: How = {"format": "arff", "encoding": source.name}
    if splitter.weights:
        names.insert(width - 1, weight := names.pop())  # the class stays last, where Weka expects it
        how["weights"] = weight
        if options.inherited is None:
            notify(Finding("row_weights", (weight,)))
    return Contents(names, column, how)


def _lines(source: Source) -> Lines:
    stripped = enumerate((line.strip("\ufeff \t\n") for line in source.open()), start=1)
    return ((number, line) for number, line in stripped if line and line[0] != "%")


def _read_header(path: Path, lines: Lines) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(number, line))
    raise InputError(f"{path} has no @data line.")


def _attribute(number: int, line: str) -> Attribute:
    if declared := _ATTRIBUTE.fullmatch(line):
        name, kind = unquoted(declared[1]), declared[2]
        if (nominal := _NOMINAL.match(kind)) and (levels := split_levels(nominal[1])):
            return Attribute(name, tuple(levels))
        if date := _DATE.match(without_comment(kind)):
            return _date_attribute(name, unquoted(date[1]))
        if _SCALAR.match(kind):
            return Attribute(name)
    raise InputError(
        f"Line {number} ({listed([line])}) is not a numeric, nominal, string or date attribute. Correct it."
    )


def _date_attribute(name: str, pattern: str) -> Attribute:
    if _ISO_PATTERN.fullmatch(pattern):
        return Attribute(name, is_date=True)
    if form := strptime_format(pattern):
        return Attribute(name, is_date=True, date_format=form)
    notify(Finding("unknown_date_format", (name,), {"pattern": pattern}))
    return Attribute(name, levels=())


def _report_undeclared(column: Column, levels: tuple[str, ...]) -> None:
    known = DEFAULT_GAPS.union(level.casefold() for level in levels)
    values = {parse_number(level) for level in levels if is_number(level)}
    cells = [cell for cell in dict.fromkeys(column.cells) if cell.casefold() not in known]
    if others := [cell for cell in cells if parse_number(cell) not in values]:
        notify(
            Finding("undeclared_levels", (column.name,), {"count": len(others)}, {"cells": listed(others)})
        )
