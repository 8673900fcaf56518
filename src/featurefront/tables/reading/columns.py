"""One column's cells to numbers or levels, with gaps."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.messages import counted, listed, notify
from featurefront.tables.reading.gaps import PLACEHOLDERS, Gaps
from featurefront.tables.reading.numerals import CURRENCY_SIGNS, parse_number, parse_plain
from featurefront.tables.reading.options import option

MOST_CODES = 12  # a column with no more whole numbers than this may be coded levels
EXACT_INTEGERS = 2**53

_NEARLY_NUMBER = re.compile(r"[<>≤≥=~ ]*[+-]?[.,]*\d[\d.,]*(?:[eE][+-]?\d+)?[*?]*")
_OPEN_LEVEL = re.compile(r"\d+ ?(?:\+|-\d+|or more|more)|[<>≤≥]=? ?\d+")
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    line: Callable[[int], int]  # of a row, in the file


def type_column(column: Column, gaps: Gaps, mark: str, categorical: bool) -> tuple[Any, dict[str, int]]:
    """The column's values, and how often each spelling was read as a gap."""
    numbers, words = _parse(column.cells, gaps, mark)
    is_gap = np.isin(numbers, gaps.numbers) if gaps.numbers else np.zeros(len(numbers), dtype=bool)
    spellings = Counter(column.cells[row] for row in np.flatnonzero(is_gap))
    numbers[is_gap] = np.nan
    spellings.update({word: words.pop(word) for word in list(words) if word in gaps})
    if words and not categorical and _are_strays(column, words, numbers, gaps):
        spellings.update(words)
        words.clear()
    if (
        words
        or _loses_digits(column.cells, numbers)
        or (categorical and _merges_codes(column.cells, numbers))
    ):
        levels = _levels(column, spellings)
        return pd.Categorical(levels) if categorical else levels, dict(spellings)
    _settle_units(column, numbers)
    return _codes(numbers) if categorical else _narrowed(numbers), dict(spellings)


def _parse(cells: list[str], gaps: Gaps, mark: str) -> tuple[NDArray[np.float64], Counter[str]]:
    """Each cell's number or NaN, and a count of the cells that are not numbers."""
    numbers = parse_plain(cells, mark)
    rows = np.flatnonzero(np.isnan(numbers))
    rest = [cells[row] for row in rows.tolist()]
    values = {cell: np.nan if cell in gaps else parse_number(cell, mark) for cell in set(rest)}
    numbers[rows] = [values[cell] for cell in rest]
    return numbers, Counter(cell for cell in rest if values[cell] != values[cell])


def _are_strays(column: Column, words: Counter[str], numbers: NDArray[np.float64], gaps: Gaps) -> bool:
    """Whether the words are slips among numbers rather than levels. Where it is open, say which."""
    present = numbers[~np.isnan(numbers)]
    if not len(present) or any(word.casefold() in gaps.kept for word in words):
        return False
    share = len(present) / (len(present) + words.total())
    distinct = np.unique(present)
    real = Counter({word: count for word, count in words.items() if word.casefold() not in PLACEHOLDERS})
    nearly_numbers = all(map(_NEARLY_NUMBER.fullmatch, real))
    is_whole = (distinct == distinct.round()).all()
    if is_whole and len(distinct) <= MOST_CODES:
        is_level = any(
            _OPEN_LEVEL.fullmatch(word) or count > max(1, len(present) / 100) for word, count in real.items()
        )
        strays = not real or (share > 0.5 and real.total() <= max(2, len(present) / 20) and not is_level)
    else:
        strays = nearly_numbers or share >= 0.9 or (share >= 0.5 and len(real) <= 3)
    may_be_identifiers = is_whole and len(real) > 20 and share < 0.8  # ticket numbers, some with letters
    if (
        strays
        or nearly_numbers
        or (share >= 0.5 and not may_be_identifiers)
        or len(real) <= 3 < len(distinct)
    ):
        _report_words(column, words, strays)
    return strays


def _report_words(column: Column, words: Counter[str], strays: bool) -> None:
    first = next(iter(words))
    found = (
        f"Column {column.name!r} holds numbers and {counted(words.total(), 'other cell')}: "
        f"{listed(words, most=5)} (first on line {column.line(column.cells.index(first))})."
    )
    if strays:
        remedy = f"To read the column as levels, use {option('categorical', column.name)}."
        notify(f"{found} Those were read as gaps. {remedy}")
    else:
        notify(f"{found} It was read as levels. If those cells are gaps, use {option('missing', first)}.")


def _loses_digits(cells: list[str], numbers: NDArray[np.float64]) -> bool:
    """Whether these are identifiers so long that floats would merge some of them."""
    rows = np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS)
    long = {cells[row] for row in rows}
    return bool(long) and all(map(str.isdecimal, long)) and len(long) > len(np.unique(numbers[rows]))


def _merges_codes(cells: list[str], numbers: NDArray[np.float64]) -> bool:
    """Whether different codes have one value, as 250.1 and 250.10 or 008 and 8 do."""
    rows = np.flatnonzero(~np.isnan(numbers))
    codes = {re.sub(r"[.,]0+$", "", cell) for cell in {cells[row] for row in rows}}
    return len(codes) > len(np.unique(numbers[rows]))


def _settle_units(column: Column, numbers: NDArray[np.float64]) -> None:
    """Beside a bare 40, "35%" means 35; beside a bare 0.4, it means 0.35."""
    text = "".join(column.cells)
    if len(signs := [sign for sign in CURRENCY_SIGNS if sign in text]) > 1:
        notify(f"Column {column.name!r} mixes the currencies {listed(signs)}; the signs were ignored.")
    if "%" not in text:
        return
    is_percent = np.array(["%" in cell for cell in column.cells]) & ~np.isnan(numbers)
    largest_bare = np.nanmax(np.abs(numbers[~is_percent]), initial=0)
    if not is_percent.any() or not largest_bare:
        return
    if largest_bare > 1:
        numbers[is_percent] = [float(f"{number * 100:.15g}") for number in numbers[is_percent]]
    done = "the sign was ignored" if largest_bare > 1 else "those were divided by 100"
    notify(f"Only some numbers in column {column.name!r} have a percent sign; {done}.")


def _narrowed(numbers: NDArray[np.float64]) -> NDArray[Any]:
    is_whole = (np.abs(numbers) < EXACT_INTEGERS).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if is_whole else numbers


def _codes(numbers: NDArray[np.float64]) -> pd.Categorical:
    codes, values = pd.factorize(numbers, sort=True)
    return pd.Categorical.from_codes(codes, _narrowed(values))


def _levels(column: Column, gaps: Iterable[str]) -> NDArray[np.object_]:
    """Give the spellings of one level its most frequent one."""
    counts = Counter(column.cells)
    level: dict[str, str | float] = dict.fromkeys(gaps, np.nan)
    spellings = [cell for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)) if cell not in level]
    case_matters = all(map(_GENOTYPE.fullmatch, spellings))  # AA, Aa, aa
    groups = defaultdict(list)
    for cell in spellings:
        groups[cell if case_matters else _folded(cell)].append(cell)
    level.update(
        {cell: group[0].replace("\N{NO-BREAK SPACE}", " ") for group in groups.values() for cell in group}
    )
    if merged := [" = ".join(group) for group in groups.values() if len(group) > 1]:
        notify(
            f"In column {column.name!r}, spellings that differ only in letter case, spacing or a final "
            f"period were read as one level: {listed(merged, most=4)}."
        )
    return np.array([level[cell] for cell in column.cells], dtype=object)


def _folded(cell: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded
