"""Special codes, such as -7 for "refused": gaps that remember which code they were.

A code becomes a NaN that carries it in its spare bits, as Stata's .a to .z do in R's haven. So all that
counts or fills gaps takes it for one, and only a term that has a value for the code looks closer.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from featurefront.arrays import Floats

Codes = Mapping[str, Sequence[float]]  # by column

_NAN, _DROPPED_BITS, _DIGITS = np.uint64(0x7FF8 << 48), np.uint64(13), 11
_LEAST = 5e-324 * 2**13  # stands for the code 0, whose bits would be those of a plain gap


def as_gaps(codes: Sequence[float] | Floats) -> Floats:
    """
    >>> gaps = as_gaps([-7, 888.8, 0])
    >>> np.isnan(gaps).all().item(), codes_of(np.append(gaps, [np.nan, 1.0]))
    (True, array([ -7. , 888.8,   0. ,   nan,   nan]))
    """
    numbers = np.array([code or _LEAST for code in codes], float)
    return (numbers.view(np.uint64) >> _DROPPED_BITS | _NAN).view(np.float64)


def codes_of(numbers: Floats) -> Floats:
    """Each cell's code, or NaN if it has none."""
    bits, codes = numbers.view(np.uint64), np.full(len(numbers), np.nan)
    is_code = (bits > _NAN) & (bits >> np.uint64(63) == 0)
    if is_code.any():
        distinct, places = np.unique((bits[is_code] << _DROPPED_BITS).view(np.float64), return_inverse=True)
        codes[is_code] = np.array([0 if each == _LEAST else as_code(each) for each in distinct])[places]
    return codes


def as_code(number: float) -> float:
    """With the digits that a gap has room for."""
    return float(f"{number:.{_DIGITS}g}")


def with_codes_as_gaps(column: pd.Series, codes: Collection[float]) -> pd.Series:
    """For a column of numbers. It is the same object if it has none of the codes."""
    precision = np.float32 if column.dtype == np.float32 else np.float64
    cells = column.to_numpy(precision, na_value=np.nan)
    places = {code: np.flatnonzero(cells == precision(code)) for code in codes}
    if not any(map(len, places.values())):
        return column
    # Not np.array of the column itself, which pandas 2.2 does not copy.
    numbers = np.array(column.to_numpy() if column.dtype == np.float64 else cells, float)
    for gap, rows in zip(as_gaps(list(places)), places.values(), strict=True):
        numbers[rows] = gap
    return pd.Series(numbers, column.index, name=column.name)


def with_codes_as_numbers(frame: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """These columns as they were given."""
    frame = frame.copy(deep=False)
    for name in names:
        numbers = frame[name].to_numpy(float)
        frame[name] = np.where(np.isnan(numbers), codes_of(numbers), numbers)
    return frame
