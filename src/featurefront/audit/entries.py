"""Columns that say when a row came under observation, and so that it had no event until then."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from featurefront.arrays import Floats
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.frames import numbers_in, words_of
from featurefront.targets.survival import Survival

_ENTRY = re.compile(r"\b(?:t?start|entry|enter|entered|begin|enrol\w*|inclusion|recruit\w*|t ?0|left|from)\b")
_MAY_BE_ONE = re.compile(r"\b(?:age|baseline|time|days?|months?|years?)\b")
_LEAST_BY_NAME, _LEAST_BY_VALUES = 5, 15  # rows that would lie after their time, were the two unrelated


def entry_columns(table: Examined) -> Iterator[Finding]:
    if not isinstance(target := table.target, Survival):
        return
    numbers = {name: column for name, column in table.frame.items() if column.dtype.kind in "iuf"}
    if target.has_entry:
        if same := [
            name
            for name in table.usable
            if name == target.entry_name or _are_entries(table.frame[name], target)
        ]:
            yield Finding("entry_column", tuple(same), {"reason": "entry time"})
        return
    for name, column in numbers.items():
        words = words_of(name)
        # An excluded column may well be the time of an earlier event.
        if (name in table.usable or _ENTRY.search(words)) and _is_entry(
            numbers_in(column), target.times, words
        ):
            yield Finding("late_entry", (name,), {"reason": "entry time", "target": target.name})
            return


def with_entry_named(frame: pd.DataFrame, target: Survival) -> Survival:
    """After the column of X that holds the entries, so that new rows can give theirs in it."""
    if not target.has_entry or target.entry_name in frame:
        return target
    return replace(
        target, entry_name=next((name for name in frame if _are_entries(frame[name], target)), "entry")
    )


def _are_entries(column: pd.Series, target: Survival) -> bool:
    return column.dtype.kind in "iuf" and np.array_equal(numbers_in(column), target.entries)


def _is_entry(values: Floats, times: Floats, words: str) -> bool:
    """It precedes the time in all rows, as chance would not have it, and may be only just before."""
    is_named, is_known = bool(_ENTRY.search(words)), ~np.isnan(values)
    if is_known.mean() < 0.5 or (values[is_known] > times[is_known]).mean() > 0.01:
        return False
    values, times = values[is_known], times[is_known]
    by_chance, leads = np.sort(times).searchsorted(values).sum() / len(times), times - values
    # The time of an earlier event is this one's in most rows that never had it.
    if (
        values.min() < 0
        or (leads < 0).sum() > 0.02 * by_chance
        or (leads == 0).mean() > (0.8 if is_named else 0.2)
    ):
        return False
    if is_named or _MAY_BE_ONE.search(words):
        return bool(by_chance > _LEAST_BY_NAME)
    return bool(by_chance > _LEAST_BY_VALUES and leads.min() < times.std() / 4)
