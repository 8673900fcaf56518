"""Columns that cannot help a prediction."""

from collections import defaultdict

import numpy as np
import pandas as pd

from featurefront.messages import counted, listed, notify
from featurefront.tables.frames import is_numeric, levels_of, numbers_of

_NOUNS = {"empty": "empty column", "constant": "constant column"}


def useless_columns(frame: pd.DataFrame) -> dict[str, str]:
    """The reason for each column that should be set aside, in the table's order."""
    numeric = frame.columns[[is_numeric(dtype) for dtype in frame.dtypes]]
    numbers = numbers_of(frame[numeric])
    low, high = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
    reasons = dict.fromkeys(numeric[low == high], "constant") | dict.fromkeys(numeric[np.isnan(low)], "empty")
    for name in frame.columns.difference(numeric, sort=False):
        if len(levels := levels_of(frame[name])[1]) < 2:
            reasons[name] = "constant" if levels else "empty"
    return {name: reasons[name] for name in frame.columns if name in reasons}


def report_set_aside(reasons: dict[str, str]) -> None:
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        notify(f"Set aside {counted(len(names), _NOUNS[reason])}: {listed(names)}.")
