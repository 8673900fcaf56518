"""What the exports of data-capture systems such as REDCap hide: unopened forms, and records of many rows."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from featurefront.arrays import Masks
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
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


def unopened_forms(table: Examined) -> Iterator[Finding]:
    """The boxes of a form that nobody opened are exported as unticked. A form ends with its status."""
    frame, start = table.candidates, 0
    for status in status_columns(frame) if table.subject.is_named else ():
        is_unopened, end = _is_among(frame[status], {"0", "incomplete"}), frame.columns.get_loc(status)
        boxes, chance = [], 1.0
        for name in frame.columns[start:end] if is_unopened.any() else ():
            if (
                frame[name].nunique() == 2
                and (is_off := _is_among(frame[name], _UNTICKED))[is_unopened].all()
            ):
                boxes.append(name)
                chance *= is_off.mean() ** is_unopened.sum()
        if chance < _CHANCE:
            yield Finding("unopened_form", tuple(boxes), {"status": status, "count": is_unopened.sum()})
        start = end + 1


def _is_among(column: pd.Series, wanted: set[str]) -> Masks:
    codes, names = levels_of(column)
    return np.array([*(name.casefold() in wanted for name in names), False])[codes]


def labelled_rows(frame: pd.DataFrame, labelled: pd.Series) -> pd.DataFrame:
    """The rows with a label. A column that loses all its values is marked, so it is not called empty."""
    kept = frame[labelled]
    empty = kept.columns[kept.count() == 0]
    if lost := empty[frame[empty].count() > 0].tolist():
        _report_records(frame, labelled)
        kept.attrs[UNLABELLED_ONLY] = lost
    return kept


def _report_records(frame: pd.DataFrame, labelled: pd.Series) -> None:
    for name in frame.columns[:_FIRST_COLUMNS]:
        own, others = frame[name][labelled], frame[name][~labelled]
        if own.is_unique and not frame[name].hasnans and others.isin(own).mean() >= 0.8:
            sizes = frame[name].value_counts()
            notify(
                Finding("records_span_rows", (name,), {"rows": sizes.max(), "is_even": sizes.nunique() == 1})
            )
            return
