"""Round numbers in the place of one person's own, for whatever is stored or exported."""

import itertools
import math

from featurefront.arrays import Floats

FEWEST_ROWS = 5  # what fewer rows share may point to a person
_FENCE = 1.5  # how far past the other values a range goes on, in widths of those values


def round_step(most: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is at most this.

    >>> round_step(7), round_step(0.2), round_step(1999)
    (5.0, 0.2, 1000.0)
    """
    most = min(max(most, 1e-300), 1e307) * (1 + 1e-9)
    power = math.floor(math.log10(most))
    return max(step for lead in (1, 2, 5) if (step := float(f"{lead}e{power}")) <= most or lead == 1)


def rounded_up(value: float, most: float) -> float:
    """To a multiple of a round step, so by less than `most`.

    >>> rounded_up(91.3, 7), rounded_up(0.3, 0.1), rounded_down(0.3, 7)
    (95.0, 0.3, 0.0)
    """
    step = round_step(most)
    if abs(value) >= 1e12 * step:  # floats are no finer than that
        return value
    near = float(f"{math.ceil(round(value / step, 9)) * step:.15g}")
    return near if math.isfinite(near) else value


def rounded_down(value: float, most: float) -> float:
    return 0.0 - rounded_up(-value, most)


def round_range(ordered: Floats) -> tuple[float, float]:
    """The least and the greatest of sorted values. An end that few rows share is rounded outwards.

    A far outlier is left outside, since even a rough figure would point to its row.

    >>> import numpy as np
    >>> round_range(np.append(np.arange(18.5, 91), 1e6)), round_range(np.repeat([0.25, 1.75], 5))
    ((15.0, 185.0), (0.25, 1.75))
    """
    inner = min(FEWEST_ROWS - 1, (len(ordered) - 1) // 4)
    least, low, high, most = ordered[[0, inner, -1 - inner, -1]].tolist()
    is_shared = len(ordered) >= FEWEST_ROWS
    if width := high - low:
        least, most = max(least, low - _FENCE * width), min(most, high + _FENCE * width)
    step = (width or most - least or abs(most)) / 10
    return (
        least if is_shared and ordered[FEWEST_ROWS - 1] == least else rounded_down(least, step),
        most if is_shared and ordered[-FEWEST_ROWS] == most else rounded_up(most, step),
    )


def roundest_between(low: float, high: float) -> float:
    """The roundest number that is above `low` and at most `high`.

    >>> roundest_between(61, 68), roundest_between(0.82, 1.3), roundest_between(2, 3), roundest_between(-4, 9)
    (65.0, 1.0, 3.0, 0.0)
    """
    if low < 0 <= high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power, lead in itertools.product(range(top, top - 6, -1), (10, 5, 2, 1)):
        if 1e-300 < (step := float(f"{lead}e{power}")) < 1e300:
            middle = low / 2 + high / 2
            below, above = rounded_down(middle, step), rounded_up(middle, step)
            for each in sorted((below, above), key=lambda each: abs(each - middle)):
                if low < each <= high:
                    return each
    return high
