"""The note beside a row's prediction, in `apply`, the workbook and the query alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.model.inputs import Input

NOTE = "Note"
UNREADABLE, UNLIKE, NOT_RECORDED = "Cannot read: ", "Unlike the model's data: ", " not recorded"
FAR = ", far outside its range"  # after the name
_NARROW = 20  # the largest value over the least


def plausible(feature: Input, low: float, high: float) -> tuple[float, float]:
    """Beyond these, a value is more likely a slip or in another unit than a new extreme.

    >>> [plausible(Input("x", "number"), *ends) for ends in ((26, 78), (0.3, 28), (-4, 4))]
    [(13.0, 104.0), (0, 41.85), (-8.0, 8.0)]
    """
    reach = high / 2 - low / 2
    least = low - reach
    if feature.kind == "number" and low >= 0:
        least = max(least, low / 2 if high / _NARROW <= low else 0)
    return max(least, -1e307), min(high + reach, 1e307)


def row_notes(
    frame: pd.DataFrame,
    inputs: Sequence[Input],
    ranges: Mapping[str, Sequence[float]],
    unreadable: pd.DataFrame,
) -> NDArray[Any]:
    """The first column that is unreadable, far outside training's or unlike it; or the count of gaps."""
    counts = np.array([None, *(f"{count}{NOT_RECORDED}" for count in range(1, len(inputs) + 1))])
    notes = counts[frame[[each.name for each in inputs]].isna().sum(axis=1).to_numpy(int)]
    far = []
    for each in reversed(inputs):
        cells = each.read(frame[each.name])
        if each.kind == "level":
            notes[cells > len(each.levels)] = UNLIKE + each.name
        elif ends := ranges.get(each.name):
            notes[(cells < ends[0]) | (cells > ends[-1])] = UNLIKE + each.name
            least, most = plausible(each, ends[0], ends[-1])
            far.append((each.name, (cells < least) | (cells > most)))
    for name, is_far in far:
        notes[is_far] = UNLIKE + name + FAR
    for name, is_unreadable in reversed(list(unreadable.items())):
        notes[is_unreadable.to_numpy()] = UNREADABLE + name
    return notes


def has_odd_rows(notes: NDArray[Any]) -> bool:
    """Gaps are usual, and show in the row itself."""
    return any(note and note.startswith((UNREADABLE, UNLIKE)) for note in set(notes))
