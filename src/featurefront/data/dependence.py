"""How much less rows in groups tell than independent rows would."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.tables.likeness import likeness, ranked_columns


def design_effect(frame: pd.DataFrame, responses: Floats, groups: Rows) -> float:
    """Moulton's (1986) factor: from the groups' size, and how alike their outcomes and their columns are.

    It is applied to each group by itself, so that one large group takes nothing from the other rows.
    """
    sizes = np.bincount(groups)
    if not 1 < len(sizes) < len(groups):
        return 1.0
    of_columns, of_outcome = (
        np.mean([likeness(each, groups) for each in part])
        for part in (ranked_columns(frame).values(), responses)
    )
    return round(float(len(groups) / (sizes / (1 + (sizes - 1) * of_columns * of_outcome)).sum()), 6)
