"""Columns that cannot help a prediction, and the rows and cells that would distort one."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.audit.forms import STATUS, UNLABELLED_ONLY
from featurefront.audit.identifiers import FEWEST_ROWS, numbers_name_rows, text_names_rows, unnamed_codes
from featurefront.audit.profiles import Levels, Profile
from featurefront.audit.roles import role_columns
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.dates import DATE
from featurefront.tables.sums import FEWEST_ADDENDS, are_totals

_MOSTLY = 0.9
_FAR, _MOST_FAR_CELLS = 100, 3  # in ranges of the other cells
_MOST_SUMMED, _FIRST_ROWS = 12, 100

_CODES = {  # of the finding, by the reason that a result stores
    "empty": "empty_column",
    "constant": "constant_column",
    "identifier": "identifier",
    "free text": "free_text",
    "date": "date_column",
    STATUS: "form_status",
    UNLABELLED_ONLY: "only_in_unlabelled_rows",
}
_CODES_OF_ROLES = {  # each such column has a finding to itself, since its remedy names it
    "repeated identifier": "repeated_identifier",
    "weight": "sampling_weight",
    "follow-up time": "follow_up_time",
    "event": "event_column",
}


def unfit_columns(table: Examined) -> Iterator[Finding]:
    subject, frame, target = table.subject, table.usable, table.target
    reasons, name = _useless(frame, table.profile, subject.is_named), target.name if target else ""
    if subject.is_named:
        reasons |= dict.fromkeys(unnamed_codes(table.profile), "identifier")
        reasons |= role_columns(frame, name, len(target.classes) if target else len(frame))
    return set_aside_findings(reasons, name, subject.has_groups)


def set_aside_findings(
    reasons: Mapping[str, str], target: str = "", has_groups: bool = False
) -> Iterator[Finding]:
    """`target` and `has_groups` bear only on the columns that describe the rows."""
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name in reasons if reasons[name] == reason]
        if reason in _CODES_OF_ROLES:
            facts = {"reason": reason, "target": target, "has_groups": has_groups}
            yield from (Finding(_CODES_OF_ROLES[reason], (name,), facts) for name in names)
        else:
            yield Finding(_CODES[reason], tuple(names), {"reason": reason})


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


def rows_of_totals(table: Examined) -> Iterator[Finding]:
    """The reader leaves such a row out of text and workbooks, but any table can have one."""
    numbers = table.profile.numbers[:_MOST_SUMMED]
    if numbers.shape[1] <= FEWEST_ADDENDS:
        return
    for which, row, others in (
        ("last", numbers[:, -1], numbers[:, :-1]),
        ("first", numbers[:, 0], numbers[:, 1:]),
    ):
        is_filled = np.abs(row) > 0
        is_large = row / 2 > np.fmax.reduce(others[:, :_FIRST_ROWS], axis=1)
        if is_large.any() and are_totals(row[is_filled], others[is_filled]):
            yield Finding("row_of_totals", facts={"which": which})
