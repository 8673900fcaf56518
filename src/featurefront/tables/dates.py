"""Dates as people write them, and a column that orders the rows."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError, counted, listed

CONVENTIONS = ("day-first", "month-first", "year-first")
_YEAR_LAST = r"^(?:[^\W\d]+,? )?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)[T ,:]*(.*)$"
_HAS_A_YEAR = re.compile(r"(?<!\d)\d{4}(?:\d{4})?(?!\d)|\d\d?[- /]?[^\W\d]{3,}\.?[- /]\d\d\b|^\d\d?:\d\d")
_DAYS_OF_A_LONG_SPAN = 20

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:1[6-9]|2[01])\d\d"
DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_YEAR}[-/.]{_DAY}[-/.]{_DAY}|{_YEAR}-(?:0[1-9]|1[0-2])"
    rf"|{_DAY}[-/.] ?{_DAY}[-/.] ?(?:{_YEAR}|\d\d)"
    rf"|{_DAY}(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*(?:{_YEAR}|\d\d)"
    rf"|{_MONTH}[- ](?:{_DAY}(?:st|nd|rd|th)?,? )?{_YEAR})(?:[T ,:]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_AS_NUMBERS = ((3_000, 60_000), (19_000_101, 20_991_231))  # a spreadsheet's count of days, and 20230131


def are_dates(texts: list[str], numbers: Floats) -> bool:
    """Whether nearly all of a column's words are dates, and so are the numbers among them."""
    if not texts or sum(1 for text in texts if DATE.fullmatch(text)) < 0.75 * len(texts):
        return False
    is_date = np.any([(low <= numbers) & (numbers <= high) for low, high in _AS_NUMBERS], axis=0)
    return bool(len(numbers) and is_date.mean() >= 0.9)


def read_dates(column: pd.Series) -> pd.Series | None:
    """Text as dates, or None unless exactly one order of day and month fits all that looks like a date.

    >>> read_dates(pd.Series(["31/01/2020", "01/02/2020"])).dt.month.tolist()
    [1, 2]
    >>> read_dates(pd.Series(["01/02/2020"]))
    """
    codes, values = pd.factorize(column)
    texts = pd.Series([str(value).strip() for value in values], dtype=object)
    texts = texts[[bool(DATE.fullmatch(text)) for text in texts]]
    readings = [_dates(texts, each) for each in CONVENTIONS[:2]] if len(texts) else []
    whole = [dates.set_axis(texts.index) for dates in readings if dates.notna().all()]
    if not whole or not whole[0].equals(whole[-1]):
        return None
    return whole[0].reindex(codes).set_axis(column.index).rename(column.name)


def read_order(order: Any, n_rows: int, convention: str | None = None) -> Rows | None:
    """Each row's rank in time. The rows of one date share it, unless there are only a few dates."""
    if order is None:
        return None
    column = (
        order
        if isinstance(order, pd.Series)
        else pd.Series(np.asarray(order, object).ravel()).infer_objects()
    )
    if len(column) != n_rows:
        raise InputError(f"order must hold one value for each of the {n_rows:,} rows; got {len(column):,}.")
    if n_gaps := int(column.isna().sum()):
        raise InputError(f"The order is missing in {counted(n_gaps, 'row')}. Fill it in, or leave them out.")
    if column.dtype.kind in "iuf":
        column = _unpacked(column)
    if column.dtype.kind not in "iufbmM" and not getattr(column.dtype, "ordered", False):
        codes, texts = pd.factorize(column.astype(str))
        column = _parsed(pd.Series(texts).str.strip(), convention).take(codes)
    if column.dtype.kind == "M" and (days := column.dt.normalize()).nunique() >= _DAYS_OF_A_LONG_SPAN:
        column = days
    return pd.factorize(column, sort=True)[0]


def _unpacked(numbers: pd.Series) -> pd.Series:
    """31122019 and 12.2019 are read as numbers, but do not sort as their dates do. Those become text."""
    values = numbers.to_numpy(float)
    if not ((values >= 1) & (values < 32e6)).all():
        return numbers
    digits = (values * (10**4 if (values % 1).any() else 1)).round(6)
    heads, years = np.divmod(digits.astype(np.int64), 10**4)
    if (digits % 1).any() or years.min() < 1900 or years.max() > 2099 or np.ptp(heads) == 0:
        return numbers
    if heads.min() >= 1 and heads.max() <= 12:
        return pd.Series(years * 12 + heads)
    if heads.min() < 101 or heads.max() > 3112:
        return numbers
    return pd.Series([f"{head // 100}/{head % 100}/{year}" for head, year in zip(heads, years, strict=True)])


def _parsed(texts: pd.Series, convention: str | None) -> pd.Series:
    if (numbers := pd.to_numeric(texts, errors="coerce")).notna().all():
        unpacked = _unpacked(numbers)
        return unpacked if unpacked.dtype.kind in "iuf" else _parsed(unpacked, convention)
    texts = texts.str.replace(r"^([Qq][1-4])[-/ ]?(\d{4})$", r"\2\1", regex=True)
    readings = {each: _dates(texts, each) for each in ([convention] if convention else CONVENTIONS)}
    whole = {name: dates for name, dates in readings.items() if dates.notna().all()}
    if not whole:
        name, nearest = max(readings.items(), key=lambda reading: reading[1].count())
        raise InputError(
            f"The order must be numbers or dates, all written one way. Read {name}, these are none: "
            f"{listed(texts[nearest.isna()], 3)}."
        )
    (name, dates), *others = whole.items()
    for other, rival in others:
        # Nearly any 15/01/20 could be 2015-01-20, but days that are taken for years spread over decades.
        is_likely = other != "year-first" or np.ptp(rival.dt.year) <= np.ptp(dates.dt.year)
        if is_likely and not dates.rank().equals(rival.rank()):
            raise InputError(
                f"Dates such as {listed(texts[dates != rival], 2)} may be {name} or {other}. Say which, as "
                f"in --order COLUMN={name} (in Python, convert them with pandas.to_datetime)."
            )
    return dates


def _dates(texts: pd.Series, convention: str) -> pd.Series:
    """pandas would swap the day and the month of any date that does not fit, so they are sorted out here."""
    first, second, third, rest = (part for _, part in texts.str.extract(_YEAR_LAST).astype(object).items())
    day, month, year = {
        "day-first": (first, second, third),
        "month-first": (second, first, third),
        "year-first": (third, second, first),
    }[convention]
    in_full = _in_full({y for y in year.dropna() if len(y) < 4})
    rewritten = [
        f"{in_full.get(y, y)}-{m:0>2}-{d:0>2} {time}"
        if isinstance(y, str) and int(m) <= 12 and len(d) <= 2
        else text
        if not isinstance(y, str) and _HAS_A_YEAR.search(text)
        else None
        for text, y, m, d, time in zip(texts, year, month, day, rest, strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(pd.Series(rewritten, dtype=object), format="mixed", errors="coerce", utc=True)


def _in_full(years: set[str]) -> dict[str, int]:
    """Years of two digits, in the centuries that keep them closest together."""
    numbers = sorted(map(int, years))
    if not numbers:
        return {}
    first = numbers[np.diff(numbers, prepend=numbers[-1] - 100).argmax()]
    start = first + (1900 if first > 68 or first > numbers[0] else 2000)
    return {year: start + (int(year) - first) % 100 for year in years}
