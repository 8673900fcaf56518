"""What the exports of data-capture systems such as REDCap hide: unopened forms, and records of many rows."""

import re
import shlex
from collections.abc import Container, Mapping

import numpy as np
import pandas as pd

from featurefront.arrays import Masks
from featurefront.findings.notices import notify
from featurefront.messages import counted, listed
from featurefront.tables.frames import levels_of

STATUS = "form status"
UNLABELLED_ONLY = "only in unlabelled rows"  # a reason, and the key of a frame's attrs that lists them

_STATUS_NAME = re.compile(r"[_ .]complete$|^complete\?(?:_\d+)?$", re.IGNORECASE)
_STATES = ({"0", "1", "2"}, {"incomplete", "unverified", "complete"})
_UNTICKED = {"0", "unchecked", "false"}
_CHANCE, _FIRST_COLUMNS = 1e-4, 3


def status_columns(frame: pd.DataFrame) -> list[str]:
    """A 0 or 1 under such a name may be a finding, as in treatment_complete."""
    found = []
    for name in filter(_STATUS_NAME.search, frame.columns):
        states = {level.casefold() for level in levels_of(frame[name])[1]}
        is_export = states & {"2", "unverified"} or any(re.search("___|choice=", each) for each in frame)
        if is_export and len(states) > 1 and any(states <= known for known in _STATES):
            found.append(name)
    return found


def report_unopened_forms(
    frame: pd.DataFrame, reasons: Mapping[str, str], excluded: Container[str] = ()
) -> None:
    """The boxes of a form that nobody opened are exported as unticked. A form ends with its status."""
    start = 0
    for status in [name for name, reason in reasons.items() if reason == STATUS]:
        is_unopened, end = _is_among(frame[status], {"0", "incomplete"}), frame.columns.get_loc(status)
        boxes, chance = [], 1.0
        for name in frame.columns[start:end] if is_unopened.any() else ():
            if (
                name not in excluded
                and frame[name].nunique() == 2
                and (is_off := _is_among(frame[name], _UNTICKED))[is_unopened].all()
            ):
                boxes.append(name)
                chance *= is_off.mean() ** is_unopened.sum()
        if chance < _CHANCE:
            notify(
                f"No box of {listed(boxes)} is ticked in the {counted(int(is_unopened.sum()), 'row')} where "
                f"{status!r} marks the form as incomplete, so those zeros may be gaps. If so, empty those "
                f"cells, or give --exclude {shlex.quote(boxes[0])} and so on (in Python, exclude=)."
            )
        start = end + 1


def _is_among(column: pd.Series, wanted: set[str]) -> Masks:
    codes, names = levels_of(column)
    return np.array([*(name.casefold() in wanted for name in names), False])[codes]


def labelled_rows(frame: pd.DataFrame, labelled: pd.Series) -> pd.DataFrame:
    """With a notice of the columns that lose all their values, which are then not called empty."""
    kept = frame[labelled]
    empty = kept.columns[kept.count() == 0]
    if lost := empty[frame[empty].count() > 0].tolist():
        notify(
            f"{listed(lost)} {'has' if len(lost) == 1 else 'have'} values only in rows with no label, and so "
            f"cannot be used.{_records(frame, labelled)}"
        )
        kept.attrs[UNLABELLED_ONLY] = lost
    return kept


def _records(frame: pd.DataFrame, labelled: pd.Series) -> str:
    for name in frame.columns[:_FIRST_COLUMNS]:
        own, others = frame[name][labelled], frame[name][~labelled]
        if own.is_unique and not frame[name].hasnans and others.isin(own).mean() >= 0.8:
            sizes = frame[name].value_counts()
            return (
                f" Each {name!r} spans {'' if sizes.nunique() == 1 else 'up to '}{sizes.max():,} rows, of "
                "which one has the label. Join them into one row, or repeat the label in each and give "
                f"--group {shlex.quote(name)}."
            )
    return ""
