"""One column's cells to numbers or levels, with gaps."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.reading.answers import in_order
from featurefront.reading.bounds import are_steps, limits_in, put_at_limits, report_limits
from featurefront.reading.contents import Column, cell_text
from featurefront.reading.declarations import Declaration
from featurefront.reading.gaps import GAPS_AMONG_NUMBERS, GapSpellings
from featurefront.reading.numerals import currencies_in, parse_number, parse_plain
from featurefront.tables.dates import DATE, are_dates

MOST_CODES = 12  # a column with no more whole numbers than this may be coded levels
EXACT_INTEGERS = 2**53

_NEARLY_NUMBER = re.compile(r"[<>≤≥=~ ]*[+-]?[.,]*\d[\d.,]*(?:[eE][+-]?\d+)?[*?]*")
_OPEN_LEVEL = re.compile(r"\d+ ?(?:\+|-\d+|or more|more)|[<>≤≥]=? ?\d+")
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)


def type_column(
    column: Column, gaps: GapSpellings, mark: str, said: Declaration
) -> tuple[Any, dict[str, int]]:
    """The column's values, and how often each spelling was read as a gap."""
    numbers, words = _parse(column.cells, gaps, mark)
    is_gap = np.isin(numbers, gaps.numbers) if gaps.numbers else np.zeros(len(numbers), dtype=bool)
    spellings = Counter(column.cells[row] for row in np.flatnonzero(is_gap))
    numbers[is_gap] = np.nan
    spellings.update({word: words.pop(word) for word in list(words) if word in gaps})
    if said.answers:
        return pd.Categorical(_levels(in_order(column), spellings)), dict(spellings)
    if said.categorical:
        return _categories(column, numbers, bool(words), spellings, said.codes), dict(spellings)
    if words and not said.numeric and _are_dates(column, words, numbers):
        return _levels(column, spellings), dict(spellings)
    limits = limits_in(words, mark) if said.at_limits else {}
    beyond = Counter[str]()
    if limits and (said.numeric or not are_steps(numbers, limits.values())):
        put_at_limits(column, numbers, limits)
        beyond.update({word: words.pop(word) for word in limits})
    if words and (_were_strays(column, words, said) or _are_strays(column, words, numbers, gaps)):
        spellings.update(words)
        words.clear()
    if words or _loses_digits(column.cells, numbers):
        return _levels(column, spellings), dict(spellings)
    if beyond:
        report_limits(column, beyond)
    _settle_units(column, numbers)
    return narrowed(numbers), dict(spellings)


def _are_dates(column: Column, words: Counter[str], numbers: NDArray[np.float64]) -> bool:
    """Whether these are dates, some of which a spreadsheet has written as numbers."""
    sample, rows = list(islice(words, 200)), np.flatnonzero(~np.isnan(numbers))
    if not len(rows) or not are_dates(sample, numbers[rows]):
        return False
    quoted = {"date": next(filter(DATE.fullmatch, sample)), "number": column.cells[rows[0]]}
    notify(Finding("mixed_dates", (column.name,), quoted=quoted))
    return True


def _were_strays(column: Column, words: Counter[str], said: Declaration) -> bool:
    """A few new rows cannot show that a column holds numbers; the table that came before them did."""
    if said.numeric and all(
        word.casefold() in GAPS_AMONG_NUMBERS or _NEARLY_NUMBER.fullmatch(word) for word in words
    ):
        _report_words(column, words, strays=True)
        return True
    return False


def _parse(cells: list[str], gaps: GapSpellings, mark: str) -> tuple[NDArray[np.float64], Counter[str]]:
    """Each cell's number or NaN, and a count of the cells that are not numbers."""
    numbers = parse_plain(cells, mark)
    rows = np.flatnonzero(np.isnan(numbers))
    rest = [cells[row] for row in rows.tolist()]
    values = {cell: np.nan if cell in gaps else parse_number(cell, mark) for cell in set(rest)}
    numbers[rows] = [values[cell] for cell in rest]
    return numbers, Counter(cell for cell in rest if values[cell] != values[cell])


def _are_strays(
    column: Column, words: Counter[str], numbers: NDArray[np.float64], gaps: GapSpellings
) -> bool:
    """Whether the words are slips among numbers rather than levels. Where it is open, say which."""
    present = numbers[~np.isnan(numbers)]
    if not len(present) or any(word.casefold() in gaps.kept for word in words):
        return False
    share = len(present) / (len(present) + words.total())
    distinct = np.unique(present)
    real = Counter(
        {word: count for word, count in words.items() if word.casefold() not in GAPS_AMONG_NUMBERS}
    )
    nearly_numbers = all(map(_NEARLY_NUMBER.fullmatch, real))
    is_whole = (distinct == distinct.round()).all()
    if is_whole and len(distinct) <= MOST_CODES:
        is_level = any(
            _OPEN_LEVEL.fullmatch(word) or count > max(1, len(present) / 100) for word, count in real.items()
        )
        are_open = real == words and all(map(_OPEN_LEVEL.fullmatch, real))
        if are_open and (not (limits := limits_in(real)) or are_steps(numbers, limits.values())):
            return False  # 1-2 and 3+ are levels like any other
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
    facts = {"holds": "numbers", "count": words.total(), "place": column.place(column.cells.index(first))}
    quoted, limits = {"cells": listed(words, most=5), "cell": first}, limits_in(words)
    if limits and (strays or len(limits) == len(words)):  # then --at-limits would change the reading
        word, value = next(iter(limits.items()))
        quoted |= {"limit": word, "number": f"{value:g}"}
    notify(Finding("strays_as_gaps" if strays else "strays_as_levels", (column.name,), facts, quoted))


def _loses_digits(cells: list[str], numbers: NDArray[np.float64]) -> bool:
    """Whether these are identifiers so long that floats would merge some of them."""
    rows = np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS)
    long = {cells[row] for row in rows}
    return bool(long) and all(map(str.isdecimal, long)) and len(long) > len(np.unique(numbers[rows]))


def _categories(
    column: Column, numbers: NDArray[np.float64], has_words: bool, gaps: Iterable[str], known: tuple[str, ...]
) -> pd.Categorical:
    values = {
        cell: value for cell, value in zip(column.cells, numbers.tolist(), strict=True) if value == value
    }
    names = _code_names(values, known)
    if not has_words and all(names[cell] == cell_text(value)[0] for cell, value in values.items()):
        return _codes(numbers)
    return pd.Categorical(
        _levels(replace(column, cells=[names.get(cell, cell) for cell in column.cells]), gaps)
    )


def _code_names(values: dict[str, float], known: tuple[str, ...]) -> dict[str, str]:
    """A code is named by its value, whatever else the column holds, or as an earlier table named it.

    Different codes of one value, such as 250.1 and 250.10, keep their spellings.

    >>> _code_names({"01": 1.0, "2.0": 2.0, "008": 8.0, "8": 8.0}, ())
    {'01': '1', '2.0': '2', '008': '008', '8': '8'}
    """
    written = {cell: re.sub(r"[.,]0+$", "", cell) for cell in values}
    uses = Counter(value for _, value in {(written[cell], value) for cell, value in values.items()})
    earlier, known_codes = {parse_number(code): code for code in known}, set(known)
    names = {}
    for cell, value in values.items():
        if written[cell] in known_codes or abs(value) >= EXACT_INTEGERS:
            names[cell] = written[cell]
        else:
            names[cell] = earlier.get(value, written[cell] if uses[value] > 1 else cell_text(value)[0])
    return names


def _settle_units(column: Column, numbers: NDArray[np.float64]) -> None:
    """Beside a bare 40, "35%" means 35; beside a bare 0.4, it means 0.35."""
    text = "".join(column.cells)
    if len(signs := currencies_in(text)) > 1:
        notify(Finding("mixed_currencies", (column.name,), {"signs": signs}))
    if "%" not in text:
        return
    is_percent = np.array(["%" in cell for cell in column.cells]) & ~np.isnan(numbers)
    largest_bare = np.nanmax(np.abs(numbers[~is_percent]), initial=0)
    if not is_percent.any() or not largest_bare:
        return
    if largest_bare > 1:
        numbers[is_percent] = [float(f"{number * 100:.15g}") for number in numbers[is_percent]]
    notify(Finding("mixed_percents", (column.name,), {"is_divided": largest_bare <= 1}))


def narrowed(numbers: NDArray[np.float64]) -> NDArray[Any]:
    is_whole = (np.abs(numbers) < EXACT_INTEGERS).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if is_whole else numbers


def _codes(numbers: NDArray[np.float64]) -> pd.Categorical:
    codes, values = pd.factorize(numbers, sort=True)
    return pd.Categorical.from_codes(codes, narrowed(values))


def _levels(column: Column, gaps: Iterable[str]) -> NDArray[np.object_]:
    """Give the spellings of one level its most frequent one."""
    counts = Counter(column.cells)
    level: dict[str, str | float] = dict.fromkeys(gaps, np.nan)
    spellings = [cell for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)) if cell not in level]
    declared = set(column.levels or ())
    are_genotypes = all(map(_GENOTYPE.fullmatch, spellings))  # AA, Aa, aa
    case_matters = are_genotypes or len(set(map(_folded, declared))) < len(declared)
    groups = defaultdict(list)
    for cell in spellings:
        groups[cell if case_matters else _folded(cell)].append(cell)
    level.update({cell: _tidied(group[0]) for group in groups.values() for cell in group})
    if merged := [" = ".join(group) for group in groups.values() if len(group) > 1]:
        quoted = {"cells": listed(merged, most=4)}
        notify(Finding("merged_spellings", (column.name,), {"count": len(merged)}, quoted))
    return np.array([level[cell] for cell in column.cells], dtype=object)


def _tidied(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")


def _folded(cell: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded
