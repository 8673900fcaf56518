"""The note beside a row's prediction, in `apply` and in the workbook alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.model.inputs import Input

NOTE = "Note"
UNREADABLE, UNLIKE, NOT_RECORDED = "Cannot read: ", "Unlike the model's data: ", " not recorded"


def row_notes(
    frame: pd.DataFrame,
    inputs: Sequence[Input],
    ranges: Mapping[str, Sequence[float]],
    unreadable: pd.DataFrame,
) -> NDArray[Any]:
    """The first column that cannot be read, or the first unlike training's, or the count of gaps."""
    counts = np.array([None, *(f"{count}{NOT_RECORDED}" for count in range(1, len(inputs) + 1))])
    notes = counts[frame[[each.name for each in inputs]].isna().sum(axis=1).to_numpy(int)]
    for each in reversed(inputs):
        cells = each.read(frame[each.name])
        if each.kind == "level":
            notes[cells > len(each.levels)] = UNLIKE + each.name
        elif ends := ranges.get(each.name):
            notes[(cells < ends[0]) | (cells > ends[-1])] = UNLIKE + each.name
    for name, is_unreadable in reversed(list(unreadable.items())):
        notes[is_unreadable.to_numpy()] = UNREADABLE + name
    return notes


def has_odd_rows(notes: NDArray[Any]) -> bool:
    """Gaps are usual, and show in the row itself."""
    return any(note and note.startswith((UNREADABLE, UNLIKE)) for note in set(notes))
