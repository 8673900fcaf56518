"""A row of totals. The reader leaves one out of text and workbooks, but any table can have one."""

import numpy as np
import pandas as pd

from featurefront.arrays import Masks
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.tables.sums import FEWEST_ADDENDS, are_totals

_MOST_SUMMED, _FIRST_ROWS = 12, 100


def rows_of_totals(frame: pd.DataFrame) -> Masks:
    """Whether each row is one, with a notice that it is left out."""
    is_total = np.zeros(len(frame), bool)
    places = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"][:_MOST_SUMMED]
    numbers = frame.iloc[:, places].to_numpy(np.float64, na_value=np.nan).T
    for which, place in (("last", -1), ("first", 0)) if len(frame) > FEWEST_ADDENDS else ():
        row, others = numbers[:, place], np.delete(numbers, place, axis=1)
        is_filled = np.abs(row) > 0
        is_large = row / 2 > np.fmax.reduce(others[:, :_FIRST_ROWS], axis=1)
        if is_large.any() and are_totals(row[is_filled], others[is_filled]):
            notify(Finding("row_of_totals", facts={"which": which}))
            is_total[place] = True
    return is_total
