"""A column of any format to its values, so that gaps, levels and strays mean the same in all of them."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.reading.columns import EXACT_INTEGERS, narrowed, type_column
from featurefront.reading.contents import DATE, Column, as_cells, cell_text
from featurefront.reading.declarations import Declaration
from featurefront.reading.gaps import GapSpellings
from featurefront.reading.numerals import is_number, parse_number

Typed = tuple[Any, dict[str, int]]  # the values, and how often each spelling was read as a gap

_gaps = lru_cache(GapSpellings.declared)


def settle(column: Column | pd.Series, said: Declaration, mark: str) -> Typed:
    if isinstance(column, pd.Series):
        numbers = column.to_numpy(np.float64, copy=True, na_value=np.nan)
        is_long_code = column.dtype.kind in "iu" and (np.abs(numbers) >= EXACT_INTEGERS).any()
        if not (said.categorical or is_long_code):
            return _stored_numbers(
                numbers, column.dtype == np.float32, _gaps(said.missing, said.not_missing, mark)
            )
        column = as_cells(column)
    if said.verbatim and not column.labels:
        return np.array([cell or np.nan for cell in column.cells], dtype=object), {}
    if column.labels:
        column = _labelled(column, _gaps_of(column, said, mark), said)
    if said.levels:
        column = replace(column, levels=(*(column.levels or ()), *said.levels))
    gaps = _gaps_of(column, said, mark)
    if column.levels is not None and not said.numeric:
        said = replace(said, categorical=True)
    if column.holds_dates and not said.categorical and (dates := _dates(column, gaps)):
        return dates
    return type_column(column.with_mark(mark), gaps, mark, said)


def _gaps_of(column: Column, said: Declaration, mark: str) -> GapSpellings:
    if not (column.missing or column.levels or column.labels):
        return _gaps(said.missing, said.not_missing, mark)
    gaps = _gaps(said.missing + tuple(filter(is_number, column.missing)), said.not_missing, mark)
    levels = () if said.numeric else (*(column.levels or ()), *column.labels)
    return gaps.in_file([each for each in column.missing if not is_number(each)], levels, said.missing)


def _stored_numbers(numbers: Any, is_single: bool, gaps: GapSpellings) -> Typed:
    spellings = {"": int(np.isnan(numbers).sum())}
    for code in gaps.numbers:
        is_gap = numbers == (float(np.float32(code)) if is_single else code)
        spellings[cell_text(code)[0]] = int(is_gap.sum())
        numbers[is_gap] = np.nan
    return narrowed(numbers), {spelling: count for spelling, count in spellings.items() if count}


def _labelled(column: Column, gaps: GapSpellings, said: Declaration) -> Column:
    """Codes that all have labels are levels. With labels only at its ends, a scale stays a scale."""
    codes = {
        cell for cell in set(column.cells) if cell not in gaps and parse_number(cell) not in gaps.numbers
    }
    labels = {code: column.labels[code] for code in codes if code in column.labels}
    if said.categorical or (labels and len(labels) == len(codes) and not said.numeric):
        column = replace(column, levels=tuple(labels.values()))
    else:
        labels = {code: label for code, label in labels.items() if label in gaps}
        asked = {word.casefold() for word in said.missing}
        if unasked := sorted(label for label in labels.values() if label.casefold() not in asked):
            notify(Finding("labelled_gaps", (column.name,), {"labels": unasked}))
    return replace(column, cells=[labels.get(cell, cell) for cell in column.cells], stored=None)


def _dates(column: Column, gaps: GapSpellings) -> Typed | None:
    """The column as dates, or None if most of its cells are not dates."""
    spellings = Counter(cell for cell in column.cells if cell in gaps)
    cells = pd.Series(column.cells, dtype=object)
    is_gap = cells.isin(list(spellings))
    if form := column.date_format:
        has_zones, may_be_date = "%z" in form.lower(), ~is_gap
    else:
        has_zones = cells[column.stored == DATE].str.contains(r":\d\d.*(?:[+-]\d\d:?\d\d|Z)$").any()
        may_be_date = ~is_gap & cells.str.match(r"\d{4}-\d\d-\d\d")
    dates = pd.to_datetime(cells.where(may_be_date), format=form or "ISO8601", errors="coerce", utc=True)
    strays = cells[dates.isna() & ~is_gap]
    if len(strays) > dates.count():
        return None
    if len(strays):
        facts = {"holds": "dates", "count": len(strays), "place": column.place(strays.index[0])}
        notify(Finding("strays_as_gaps", (column.name,), facts, {"cells": listed(strays.unique(), most=5)}))
    return (dates if has_zones else dates.dt.tz_localize(None)).array, dict(spellings + Counter(strays))
