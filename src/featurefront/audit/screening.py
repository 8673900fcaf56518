"""Columns that cannot help a prediction, and columns that deserve a second look."""

import re
import shlex
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.audit.disguises import report_disguised_gaps, report_numbers_as_text
from featurefront.audit.forms import STATUS, UNLABELLED_ONLY
from featurefront.audit.identifiers import ends_of, may_be_identifier
from featurefront.audit.leaks import report_leaks
from featurefront.audit.profiles import Levels, Profile
from featurefront.findings.notices import notify
from featurefront.messages import counted, listed
from featurefront.tables.dates import DATE
from featurefront.tables.sums import FEWEST_ADDENDS, are_totals

FEWEST_ROWS = 20  # in a smaller table, distinct values prove nothing
NEAR_UNIQUE = 0.9
_FAR, _MOST_FAR_CELLS = 100, 3  # in ranges of the other cells
_MOST_SUMMED, _FIRST_ROWS = 12, 100

_NOUNS = {
    "empty": "empty column",
    "constant": "constant column",
    "identifier": "identifier",
    "free text": "free-text column",
    "date": "date column",
    STATUS: "form status column",
}

_THINGS = (
    "account|admission|application|booking|case|chart|claim|client|customer|employee|encounter|file|hospital|"
    "household|invoice|member|order|participant|passenger|patient|person|phone|policy|record|ref|reference|"
    "respondent|roll|row|s|sample|seq|serial|sl|specimen|sr|student|study|subject|ticket|transaction|user"
)
# "Patient number" names a row; "copy number" and "number of visits" are measurements.
IDENTIFIER_NAME = re.compile(
    rf"\b(?:id|identifier|uid|pid|mrn|seqn|usubjid|subjid)\b|\bkey$|\b(?:{_THINGS})id$"
    rf"|(?:^|\b(?:{_THINGS}) ?)(?:no|nr|nbr|num|number|#)$|^(?:index|row|serial|unnamed 0)$"
)
_NUMBER_NAME = re.compile(r"\b(?:no|nr|nbr|number|code)$")


def useless_columns(frame: pd.DataFrame, named: bool = True) -> dict[str, str]:
    """The reason for each column that should be set aside, in the table's order.

    The reasons are "empty", "constant", "identifier", "free text" and "date". Numbers are an identifier only
    if they count the rows, or if they are whole, nearly all different and named like one; and never if the
    table is not `named`, that is, an array.

    >>> useless_columns(pd.DataFrame({"id": range(70, 100), "dose": range(70, 100), "site": "A"}))
    {'id': 'identifier', 'site': 'constant'}
    """
    profile = Profile.of(frame)
    reasons: dict[str, str | None] = {name: _clock_reason(frame[name]) for name in profile.clocks}
    reasons |= {name: _text_reason(name, levels) for name, levels in profile.levels.items()}
    for name, numbers, low, high in profile.ranges():
        if np.isinf(low):
            continue  # preparation refuses infinity, and names the row
        if not low < high:
            reasons[name] = "constant" if low == high else "empty"
        elif named and low.is_integer() and high.is_integer() and _is_identifier(name, numbers):
            reasons[name] = "identifier"
    lost = frame.attrs.get(UNLABELLED_ONLY, ())
    reasons |= {name: UNLABELLED_ONLY for name in lost if reasons.get(name) == "empty"}
    return {name: reason for name in frame.columns if (reason := reasons.get(name))}


def _clock_reason(column: pd.Series) -> str | None:
    distinct = column.nunique()
    if distinct < 2:
        return "constant" if distinct else "empty"
    return None if column.dtype.kind == "m" else "date"  # a duration is a measurement


def _is_identifier(name: str, numbers: NDArray[np.float64]) -> bool:
    words = words_of(name)
    is_named, may_count_rows = IDENTIFIER_NAME.search(words), numbers[0] in (0, 1)
    if not (is_named or may_count_rows or _NUMBER_NAME.search(words)):
        return False
    present = numbers[~np.isnan(numbers)]
    if len(present) < (FEWEST_ROWS / 2 if is_named else FEWEST_ROWS) or (present != present.round()).any():
        return False
    if is_named:
        return len(np.unique(present)) >= NEAR_UNIQUE * len(present)
    if may_count_rows:  # a few rows may have been left out
        return bool((np.diff(numbers) > 0).all() and NEAR_UNIQUE * numbers[-1] <= len(numbers))
    distinct = np.unique(present)
    return len(distinct) == len(present) and distinct[-1] - distinct[0] < len(present) / NEAR_UNIQUE


def words_of(name: str) -> str:
    """
    >>> words_of("PassengerId"), words_of("Sl. No")
    ('passenger id', 'sl no')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def _text_reason(name: str, levels: Levels) -> str | None:
    distinct, present = len(levels.names), int(levels.counts.sum())
    if distinct < 2:
        return "constant" if distinct else "empty"
    sample = levels.sample()
    dates = sum(count for text, count in sample.items() if DATE.fullmatch(text))
    if dates >= NEAR_UNIQUE * sum(sample.values()) and not levels.is_declared:
        return "date"
    if IDENTIFIER_NAME.search(words_of(name)) and distinct >= max(FEWEST_ROWS / 2, present / 2):
        return "identifier"
    if distinct < FEWEST_ROWS or distinct <= present / 2 or levels.are_measurements():
        return None
    return "free text" if np.mean([len(text.split()) for text in sample]) >= 2 else "identifier"


def report_set_aside(reasons: dict[str, str]) -> None:
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        if reason in _NOUNS:
            by_reason[reason].append(name)
    for reason, names in by_reason.items():
        message = f"Set aside {counted(len(names), _NOUNS[reason])}: {listed(names)}."
        if reason not in ("empty", "constant"):
            message += (
                f" To have {'it' if len(names) == 1 else 'one'} used, in every subset, give "
                f"--keep {shlex.quote(names[0])} (in Python, keep=[{names[0]!r}])."
            )
        notify(message)


def report_suspects(
    frame: pd.DataFrame, y: NDArray[Any] | None, is_measured: bool, is_scaled: bool = False
) -> None:
    """Give notice of columns that give the target away, of disguised gaps, and of numbers held as text.

    If the columns are scaled by their range or variance, also of far cells. Pass only the columns that will
    be used. Nothing is changed.
    """
    profile = Profile.of(frame)
    if y is not None:
        report_leaks(profile, np.asarray(y), is_measured)
    report_disguised_gaps(profile)
    report_numbers_as_text(profile)
    _report_codes(profile)
    _report_totals(profile)
    if is_scaled:
        _report_far_cells(profile)


def _report_far_cells(profile: Profile) -> None:
    found = {name: far for name, numbers, _, _ in profile.ranges() if (far := _far_cell(numbers)) is not None}
    if found:
        name = next(iter(found))
        others = f" So it is with {listed(list(found)[1:], 3)}." * (len(found) > 1)
        notify(
            f"In {name!r} the value {found[name]:g} lies so far out that scaling flattens the rest, and the "
            f"column may be dropped for that alone.{others} Correct it, or give --scaler robust "
            "(scaler='robust')."
        )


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


def _report_codes(profile: Profile) -> None:
    ends = (
        (profile.numeric[place], profile.numbers[place]) for place in sorted(ends_of(len(profile.numeric)))
    )
    if names := [name for name, numbers in ends if may_be_identifier(words_of(name), numbers)]:
        notify(
            f"The numbers in {listed(names)} are spread like identifiers, and not like measurements. If they "
            f"name the rows, give --exclude {shlex.quote(names[0])} (in Python, exclude=[{names[0]!r}])."
        )


def _report_totals(profile: Profile) -> None:
    """The reader leaves such a row out of text and workbooks, but any table can have one."""
    numbers = profile.numbers[:_MOST_SUMMED]
    if numbers.shape[1] <= FEWEST_ADDENDS:
        return
    for which, row, others in (
        ("last", numbers[:, -1], numbers[:, :-1]),
        ("first", numbers[:, 0], numbers[:, 1:]),
    ):
        is_filled = np.abs(row) > 0
        is_large = row / 2 > np.fmax.reduce(others[:, :_FIRST_ROWS], axis=1)
        if is_large.any() and are_totals(row[is_filled], others[is_filled]):
            notify(f"The {which} row is the sum of the others, so it looks like totals. If so, remove it.")
