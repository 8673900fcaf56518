"""The least number of rows for developing a model, by the criteria of Riley and others (2019).

Each asks for a shrinkage of at least 0.9, an optimism in R² of at most 0.05, and a precise overall level.
"""

import math
from typing import NamedTuple

_SHRINKAGE, _OPTIMISM, _MARGIN = 0.9, 0.05, 0.05
_USUAL, _LEAST = 0.15, 0.03  # shares of the greatest R²: Riley's default, and what counts as no evidence
MOST_R2 = 0.85  # the criteria break down as R² nears the shrinkage that they ask for


class Need(NamedTuple):
    rows: int
    r2: float  # for an event, Cox and Snell's
    is_r2_assumed: bool


def _anticipated(r2: float, most: float) -> tuple[float, bool]:
    return (min(r2, 0.95 * most, MOST_R2), False) if r2 >= _LEAST * most else (_USUAL * most, True)


def _for_events(n_parameters: int, r2: float, log_likelihood: float, for_precision: float) -> Need:
    """`log_likelihood` is that of one row under a model without features."""
    r2, is_assumed = _anticipated(r2, most := 1 - math.exp(2 * log_likelihood))
    shrinkage = max(_SHRINKAGE, r2 / (r2 + _OPTIMISM * most))
    rows = n_parameters / ((shrinkage - 1) * math.log(1 - r2 / shrinkage))
    return Need(math.ceil(max(rows, for_precision)), r2, is_assumed)


def for_two_classes(n_parameters: int, r2: float, share: float) -> Need:
    """Their model for Chagas disease, at 4.8 events a parameter:

    >>> round(for_two_classes(24, 0.288, 0.174).rows * 0.174 / 24, 1)
    4.8
    """
    null = share * math.log(share) + (1 - share) * math.log(1 - share)
    return _for_events(n_parameters, r2, null, (1.96 / _MARGIN) ** 2 * share * (1 - share))


def for_survival(n_parameters: int, r2: float, share: float, follow_up: float, horizon: float) -> Need:
    """`share` of the rows have the event, in a mean `follow_up`. Their model for thromboembolism needs 23:

    >>> round(for_survival(30, 0.051, 0.065 * 2.07, 2.07, 2).rows * 0.065 * 2.07 / 30)
    23
    """
    hazard = share * horizon / follow_up
    for_precision = (1.96 / _MARGIN * hazard * math.exp(-hazard)) ** 2 / share
    return _for_events(n_parameters, r2, share * math.log(share) - share, for_precision)


def for_numbers(n_parameters: int, r2: float) -> Need:
    """The precision of the mean is left out, as it depends on the target's origin. For lung function:

    >>> for_numbers(25, 0.2).rows
    918
    """
    r2, is_assumed = _anticipated(r2, 1.0)
    rows = max(234 + n_parameters, math.ceil(1 + n_parameters * (1 - r2) / _OPTIMISM))
    while (
        1 + (n_parameters - 2) / (rows * math.log((1 - r2) * (rows - n_parameters - 1) / (rows - 1)))
        < _SHRINKAGE
    ):
        rows += 1 + rows // 10_000
    return Need(rows, r2, is_assumed)
