"""Whether a row names the columns, judged by how it differs from the rows below it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from featurefront.reading.gaps import DEFAULT_GAPS, GAPS_AMONG_NUMBERS
from featurefront.reading.grid import Grid
from featurefront.reading.numerals import is_number, parse_number

MOST_COLUMNS = 40  # from each end of a wide table


@dataclass(frozen=True)
class HeaderSigns:
    """How many of a row's cells speak for its being the header, and how many against."""

    names: int  # words above numbers
    novel: int  # values that their columns would not hold
    typical: int  # values like those below them
    numbers: int

    @property
    def is_header(self) -> bool:
        return self.names * 2 + self.novel >= max(self.typical, 1 if self.numbers else 0)

    @property
    def is_sure(self) -> bool:
        if not self.is_header:
            return self.typical > 2 * (self.names * 2 + self.novel)
        return not self.numbers and self.names * 2 + self.novel > 2 * self.typical + (not self.names)


def weigh_header(grid: Grid, index: int) -> HeaderSigns:
    folded, *below = [[cell.casefold() for cell in _ends(row)] for row in grid.sample(index)]
    others = [row for row in below if row != folded]
    names = novel = typical = 0
    numbered: list[tuple[str, list[str]]] = []
    for position, cell in enumerate(folded):
        column = [other[position] for other in others if other[position] not in DEFAULT_GAPS]
        if not cell:
            continue
        if is_number(cell.upper()):
            numbered.append((cell, column))
        elif cell in DEFAULT_GAPS or cell in column:
            typical += 1
        elif _holds_numbers(column):
            names += cell not in GAPS_AMONG_NUMBERS and not is_number(cell.strip("<>=≤≥+.* "))
        else:
            novel += len(set(column)) * 2 <= len(column)
    labels = _count_numeric_labels(numbered)
    return HeaderSigns(names, novel + labels, typical + len(numbered) - labels, len(numbered))


def _ends(row: Sequence[str]) -> Sequence[str]:
    return row if len(row) <= 2 * MOST_COLUMNS else [*row[:MOST_COLUMNS], *row[-MOST_COLUMNS:]]


def _holds_numbers(column: list[str]) -> bool:
    return sum(is_number(cell.upper()) for cell in column[:20]) * 2 > len(column[:20])


def _count_numeric_labels(numbered: list[tuple[str, list[str]]]) -> int:
    """Years, wavelengths and 0, 1, 2... run in order, and are unlike the values below them."""
    labels = [parse_number(cell) for cell, _ in numbered]
    if len(labels) < 2 or not _is_ordered(labels):
        return 0
    columns = [[parse_number(cell) for cell in column] for _, column in numbered]
    rows = list(zip(*columns, strict=False))
    unseen = sum(label not in column for label, column in zip(labels, columns, strict=True))
    for pattern, least in ((_is_evenly_spaced, 3), (_is_ordered, 8)):
        if len(labels) >= least and unseen and pattern(labels) and sum(map(pattern, rows)) * 4 < len(rows):
            return len(labels)
    return sum(_is_far(label, column) for label, column in zip(labels, columns, strict=True))


def _is_ordered(values: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _is_evenly_spaced(values: Sequence[float]) -> bool:
    return all(math.isclose(b - a, values[1] - values[0]) for a, b in pairwise(values))


def _is_far(value: float, column: list[float]) -> bool:
    known = [number for number in column if not math.isnan(number)]
    if len(known) < 3:
        return False
    low, high = min(known), max(known)
    return not low - 2 * (high - low) <= value <= high + 2 * (high - low)
