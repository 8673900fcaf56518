"""Columns that cannot help a prediction, and the cells that would distort one."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.audit.forms import STATUS, UNLABELLED_ONLY, status_columns
from featurefront.audit.identifiers import FEWEST_ROWS, numbers_name_rows, text_names_rows, unnamed_codes
from featurefront.audit.profiles import Levels, Profile
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.dates import DATE, are_dates, read_dates

_MOSTLY = 0.9
_FAR, _MOST_FAR_CELLS = 100, 3  # in ranges of the other cells
_FIRST_ROWS = 200

_CODES = {  # of the finding, by the reason that a result stores
    "empty": "empty_column",
    "constant": "constant_column",
    "identifier": "identifier",
    "free text": "free_text",
    "date": "date_column",
    STATUS: "form_status",
    UNLABELLED_ONLY: "only_in_unlabelled_rows",
}


def unfit_columns(table: Examined) -> Iterator[Finding]:
    frame, is_named = table.usable, table.subject.is_named
    reasons = _useless(frame, table.profile, is_named)
    if is_named:
        reasons |= dict.fromkeys(unnamed_codes(table.profile), "identifier")
        reasons |= {name: "date" for name in table.profile.levels if _has_dates_and_numbers(frame[name])}
        reasons |= dict.fromkeys(status_columns(frame), STATUS)
    return set_aside_findings(reasons)


def set_aside_findings(reasons: Mapping[str, str]) -> Iterator[Finding]:
    for reason in dict.fromkeys(reasons.values()):
        yield Finding(
            _CODES[reason], tuple(name for name in reasons if reasons[name] == reason), {"reason": reason}
        )


def _has_dates_and_numbers(column: pd.Series) -> bool:
    first = column.iloc[:_FIRST_ROWS].dropna().tolist()
    if isinstance(column.dtype, pd.CategoricalDtype) or not any(str(cell)[:5].isdecimal() for cell in first):
        return False
    cells = pd.Series(column.dropna().unique(), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce")
    return are_dates(list(map(str, cells[numbers.isna()][:_FIRST_ROWS])), numbers.dropna().to_numpy(float))


def text_dates(table: Examined) -> Iterator[Finding]:
    """Dates that the user has asked for are used as dates, and not as a level for each day."""
    for name in [name for name in table.profile.levels if name in table.subject.forced]:
        if _text_reason(name, table.profile.levels[name]) == "date":
            is_clear = read_dates(table.usable[name]) is not None
            yield Finding("text_dates" if is_clear else "unclear_dates", (name,))


def useless_columns(frame: pd.DataFrame, is_named: bool = True) -> dict[str, str]:
    """The reason for each column that should be set aside, in the table's order.

    The reasons are "empty", "constant", "identifier", "free text" and "date". Numbers are an identifier only
    if they count the rows, or if they are whole, nearly all different and named like one; and never if the
    table has no names of its own, as an array has none.

    >>> useless_columns(pd.DataFrame({"id": range(70, 100), "dose": range(70, 100), "site": "A"}))
    {'id': 'identifier', 'site': 'constant'}
    """
    return _useless(frame, Profile.of(frame), is_named)


def _useless(frame: pd.DataFrame, profile: Profile, is_named: bool) -> dict[str, str]:
    reasons: dict[str, str | None] = {name: _clock_reason(frame[name]) for name in profile.clocks}
    reasons |= {name: _text_reason(name, levels) for name, levels in profile.levels.items()}
    for name, numbers, low, high in profile.ranges():
        if np.isinf(low):
            continue  # preparation refuses infinity, and names the row
        if not low < high:
            reasons[name] = "constant" if low == high else "empty"
        elif is_named and low.is_integer() and high.is_integer() and numbers_name_rows(name, numbers):
            reasons[name] = "identifier"
    lost = frame.attrs.get(UNLABELLED_ONLY, ())
    reasons |= {name: UNLABELLED_ONLY for name in lost if reasons.get(name) == "empty"}
    return {name: reason for name in frame.columns if (reason := reasons.get(name))}


def _clock_reason(column: pd.Series) -> str | None:
    distinct = column.nunique()
    if distinct < 2:
        return "constant" if distinct else "empty"
    return None if column.dtype.kind == "m" else "date"  # a duration is a measurement


def _text_reason(name: str, levels: Levels) -> str | None:
    distinct, present = len(levels.names), int(levels.counts.sum())
    if distinct < 2:
        return "constant" if distinct else "empty"
    sample = levels.sample()
    dates = sum(count for text, count in sample.items() if DATE.fullmatch(text))
    if dates >= _MOSTLY * sum(sample.values()) and not levels.is_declared:
        return "date"
    if text_names_rows(name, levels):
        return "identifier"
    if distinct < FEWEST_ROWS or distinct <= present / 2 or levels.are_measurements():
        return None
    return "free text" if np.mean([len(text.split()) for text in sample]) >= 2 else "identifier"


def far_cells(table: Examined) -> Iterator[Finding]:
    columns = (
        zip(table.profile.numeric, table.profile.numbers, strict=True) if table.subject.is_scaled else ()
    )
    if found := {name: far for name, numbers in columns if (far := _far_cell(numbers)) is not None}:
        yield Finding("far_cell", tuple(found), quoted={"cell": f"{next(iter(found.values())):g}"})


def _far_cell(numbers: NDArray[np.float64]) -> float | None:
    """The furthest, if a few cells stretch the range a hundredfold."""
    halves = numbers[np.isfinite(numbers)] / 2  # so that no range overflows
    if len(halves) < FEWEST_ROWS:
        return None
    n_far = min(_MOST_FAR_CELLS, len(halves) // FEWEST_ROWS)
    low, high = np.partition(halves, [n_far, -1 - n_far])[[n_far, -1 - n_far]]
    beyond = np.maximum(low - halves, halves - high) / _FAR
    if low == high or beyond.max() <= high - low:
        return None
    is_flattened = np.ptp(halves[beyond <= (high - low) / 10]) < beyond.max()
    return float(2 * halves[beyond.argmax()]) if is_flattened else None
