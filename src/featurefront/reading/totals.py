"""A row of totals that no label gives away."""

import numpy as np

from featurefront.arrays import Floats, Rows
from featurefront.reading.grid import SAMPLE_ROWS, Grid
from featurefront.reading.numerals import is_number, parse_number, parse_plain, proven_marks
from featurefront.tables.sums import FEWEST_ADDENDS, are_totals

_MOST_COLUMNS, _MOST_SEEN = 12, 200


@np.errstate(all="ignore")
def is_total(grid: Grid, index: int, others: Rows) -> bool:
    """Whole columns are read only if the row outweighs a sample of the others."""
    if len(others) < FEWEST_ADDENDS:
        return False
    cells = enumerate(grid.row(index)[:_MOST_SEEN])
    positions = [position for position, cell in cells if is_number(cell) and cell != "0"][:_MOST_COLUMNS]
    sample = np.append(others[:SAMPLE_ROWS], index)
    tried = (_numbers(grid, position, sample) for position in positions)
    n_large = sum(own[-1] >= 0.99 * np.nansum(own[:-1]) > 0 <= np.nanmin(own) for own in tried)
    if not positions or n_large < max(1, len(positions) // 3):
        return False
    columns = np.array([_numbers(grid, position, np.append(others, index), True) for position in positions])
    return are_totals(columns[:, -1], columns[:, :-1])


def _numbers(grid: Grid, position: int, rows: Rows, are_many: bool = False) -> Floats:
    if are_many and (plain := grid.plain(position, rows)):
        return plain.numbers
    cells = [*grid.column(position, rows[:-1]), *grid.column(position, rows[-1:])]
    numbers = parse_plain(cells, ".")
    if len(rest := np.flatnonzero(np.isnan(numbers))):
        mark = next(iter(proven_marks(cells[:_MOST_SEEN])), ".")
        numbers[rest] = [parse_number(cells[row], mark) for row in rest.tolist()]
    return np.where(np.isinf(numbers), np.nan, numbers)
