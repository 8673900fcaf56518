"""How alike the rows of one group are, and how large a group usually is."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.tables.frames import is_numeric

_MOST_COLUMNS = 30


def largest_usual(sizes: Rows | Floats) -> int:
    """The size beyond which a group dwarfs the others: 20 times that of nearly all of them."""
    return int(20 * max(1.0, float(np.quantile(sizes, 0.95))))


def ranked_columns(frame: pd.DataFrame) -> dict[str, Floats]:
    """Of a wide table only some, evenly spread."""
    return {
        name: (each if is_numeric(each.dtype) else pd.Series(pd.factorize(each)[0]))
        .rank(na_option="top")
        .to_numpy(float)
        for name, each in frame.iloc[:, :: max(1, -(-frame.shape[1] // _MOST_COLUMNS))].items()
    }


def likeness(values: Floats, groups: Rows) -> float:
    """The correlation within groups, which are numbered from 0. Some group must have two rows."""
    sizes = np.bincount(groups)
    within = values - (np.bincount(groups, values) / sizes)[groups]
    variance = values.var(ddof=1)
    return max(0.0, float(1 - within @ within / (len(groups) - len(sizes)) / variance)) if variance else 0.0
