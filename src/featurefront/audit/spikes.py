"""Values that stand so far from a column's others that they are likelier codes than measurements."""

import re
from itertools import product

import numpy as np

from featurefront.arrays import Floats, Masks, Rows

FEWEST_MEASUREMENTS = 10  # different values; fewer may be codes or counts

_MOST_AT_AN_END, _FEWEST_CELLS, _SAMPLE = 3, 3, 200
USUAL_CODE = re.compile(r"-\d+|[789]|9+[5-9]|(\d)\1+|(\d)\2+\.\2+")


@np.errstate(all="ignore")
def may_have_spikes(columns: Floats, low: Floats, high: Floats) -> Masks:
    """A quick look at a sample of the rows, which has every hole that its column has."""
    found = (high - low >= 6) & (high - low < np.inf) & (_has_few_decimals(low) | _has_few_decimals(high))
    sample = np.column_stack([columns[found, :: 1 + columns.shape[1] // _SAMPLE], low[found], high[found]])
    sample.sort(axis=1)
    steps = np.diff(sample, axis=1)
    n_negative = ((steps > 0) & (sample[:, :-1] < 0)).sum(axis=1)
    has_hole = (steps >= (high - low)[found, None] / 5).any(axis=1)
    found[found.copy()] = has_hole | ((n_negative > 0) & (n_negative <= _MOST_AT_AN_END))
    return found


@np.errstate(over="ignore")
def far_spikes(values: Floats, counts: Rows) -> list[int]:
    """The places, among the sorted different values, of the most that can be peeled off the two ends."""
    found: list[int] = []
    for n_low, n_high in product(range(_MOST_AT_AN_END + 1), repeat=2):
        stop = len(values) - n_high
        if n_low + n_high > len(found) and stop - n_low >= 2:
            ends = [end for end in (slice(0, n_low), slice(stop, len(values))) if end.stop > end.start]
            if all(_stand_apart(values[end], counts[end], values[n_low:stop]) for end in ends):
                found = [*range(n_low), *range(stop, len(values))]
    return found


def _has_few_decimals(values: Floats) -> Masks:
    return np.asarray((values.round(2) == values) | (values.round(2).astype(np.float32) == values))


def _stand_apart(codes: Floats, counts: Rows, others: Floats) -> bool:
    if counts.sum() < _FEWEST_CELLS or not _has_few_decimals(codes).all() or not codes.all():
        return False
    are_usual = [bool(USUAL_CODE.fullmatch(f"{code:.7g}")) for code in codes]
    if any(count < _FEWEST_CELLS and not is_usual for count, is_usual in zip(counts, are_usual, strict=True)):
        return False
    distance, spread = max(others[0] - codes[-1], codes[0] - others[-1]), others[-1] - others[0]
    if len(others) < FEWEST_MEASUREMENTS:  # doses of 1, 2 and 100 are no codes
        is_scale = spread <= len(others) and not (others % 1).any()
        return all(are_usual) and is_scale and distance >= max(4, 2 * spread)
    is_only_negative = (
        codes[-1] < 0 <= others[0] and not (codes % 1).any() and distance >= max(5, spread / 20)
    )
    return bool(is_only_negative or distance >= 1.5 * spread)
