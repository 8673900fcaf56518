"""How much less rows in groups tell than independent rows would."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.tables.likeness import largest_usual, likeness, ranked_columns


def design_effect(frame: pd.DataFrame, responses: Floats, groups: Rows) -> float:
    """Moulton's (1986) factor: from the groups' size, and how alike their outcomes and their columns are.

    A group that dwarfs the others is counted by itself, so that it takes nothing from their rows.
    """
    sizes = np.bincount(groups)
    if not 1 < len(sizes) < len(groups):
        return 1.0
    of_columns, of_outcome = (
        np.mean([likeness(each, groups) for each in part])
        for part in (ranked_columns(frame).values(), responses)
    )
    is_usual = sizes <= largest_usual(sizes)
    parts = [sizes[is_usual], *sizes[~is_usual, None]]
    n_effective = sum(
        each.sum() / (1 + (each @ each / each.sum() - 1) * of_columns * of_outcome) for each in parts
    )
    return round(float(len(groups) / n_effective), 6)
