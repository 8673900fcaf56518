"""Results beyond what could be measured, such as <5 and >9, as numbers at those limits."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.reading.contents import Column
from featurefront.reading.numerals import parse_number

_BOUND = re.compile(r"(?:[<>]=?|=[<>]|[≤≥])\s*(.+)")
_MOST_STEPS = 4


def limits_in(words: Iterable[str], mark: str = ".") -> dict[str, float]:
    """
    >>> limits_in(["<5", ">= 0,5", "<LOD", "low"])
    {'<5': 5.0, '>= 0,5': 0.5}
    """
    values = {word: parse_number(bound[1], mark) for word in words if (bound := _BOUND.fullmatch(word))}
    return {word: value for word, value in values.items() if value == value}


def are_steps(numbers: NDArray[np.float64], limits: Iterable[float]) -> bool:
    """Whether these are levels such as 1, 2 and >2, two of which would become one."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    is_short_scale = len(distinct) <= _MOST_STEPS and not (distinct % 1).any()
    return not len(distinct) or (is_short_scale and bool(np.isin(list(limits), distinct).any()))


def put_at_limits(column: Column, numbers: NDArray[np.float64], limits: dict[str, float]) -> None:
    rows = np.flatnonzero(np.isnan(numbers))
    numbers[rows] = [limits.get(column.cells[row], np.nan) for row in rows.tolist()]


def report_limits(column: Column, counts: Counter[str]) -> None:
    notify(Finding("at_limits", (column.name,), {"count": counts.total()}, {"cells": listed(counts, most=5)}))
