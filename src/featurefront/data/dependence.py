"""How much less rows in groups tell than independent rows would."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.tables.frames import is_numeric, numbers_in

_MOST_COLUMNS = 30


def design_effect(frame: pd.DataFrame, responses: Floats, groups: Rows) -> float:
    """Moulton's (1986) factor: from the groups' size, and how alike their outcomes and their columns are."""
    sizes = np.bincount(groups)
    if not 1 < len(sizes) < len(groups):
        return 1.0
    columns = [column for _, column in frame.iloc[:, :: -(-frame.shape[1] // _MOST_COLUMNS)].items()]
    ranks = [
        pd.Series(numbers_in(each) if is_numeric(each.dtype) else pd.factorize(each)[0]).rank(na_option="top")
        for each in columns
    ]
    of_columns, of_outcome = (
        np.mean([_likeness(np.asarray(each), groups, sizes) for each in part]) for part in (ranks, responses)
    )
    return round(float(1 + (sizes @ sizes / len(groups) - 1) * of_columns * of_outcome), 6)


def _likeness(values: Floats, groups: Rows, sizes: Rows) -> float:
    """The correlation within groups."""
    within = values - (np.bincount(groups, values) / sizes)[groups]
    variance = values.var(ddof=1)
    return max(0.0, float(1 - within @ within / (len(groups) - len(sizes)) / variance)) if variance else 0.0
