"""A question with several answers in a cell, such as 1,3, which is no decimal."""

import re
from collections import Counter
from dataclasses import replace

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.reading.contents import Column
from featurefront.reading.declarations import Declaration
from featurefront.reading.gaps import DEFAULT_GAPS, GAPS_AMONG_NUMBERS

_SEPARATOR = re.compile(r" ?([,;|]) ?| ")
_CODES = re.compile(rf"[1-9]?\d(?:(?:{_SEPARATOR.pattern})[1-9]?\d)*")
_FRACTIONS = {5, 25, 75}
_FEWEST_UNORDERED = 40  # among so many decimals, one like 3,3 would show


def may_hold_answers(column: Column, said: Declaration) -> bool:
    """Whether the cells are lists of codes, in which no code comes twice and which draw on one stock."""
    if said.is_inherited or column.levels or column.labels:
        return said.answers
    gaps = DEFAULT_GAPS | GAPS_AMONG_NUMBERS | {word.casefold() for word in said.missing}
    if not all(_CODES.fullmatch(cell) or cell.casefold() in gaps for cell in set(column.cells[:200])):
        return False
    if not (cells := {cell for cell in set(column.cells) if not cell.isdecimal()}):
        return False
    lists = {cell: _codes(cell) for cell in cells if cell.casefold() not in gaps}
    if not lists or not all(codes and len(set(codes)) == len(codes) for codes in lists.values()):
        return False
    counts = Counter(column.cells)
    firsts = {codes[0] for cell in counts if (codes := _codes(cell))}
    later = {code for codes in lists.values() for code in codes[1:]}
    is_shared = len(later & firsts) * 2 >= len(later)
    if not all(map(_may_be_decimal, lists)):
        return is_shared or said.categorical
    if later <= _FRACTIONS and not (said.categorical and is_shared):
        return False
    if all(codes == sorted(codes) for codes in lists.values()):
        return said.categorical or (is_shared and len(lists) > 1)
    return later <= firsts and (said.categorical or sum(map(counts.__getitem__, lists)) >= _FEWEST_UNORDERED)


def holds_answers(column: Column, said: Declaration, mark: str) -> bool:
    """`mark` is that of the other columns. Beside their decimal commas, 1,3 stays a number."""
    if not may_hold_answers(column, said):
        return False
    if said.answers or said.categorical:
        return True
    lists = sorted(cell for cell in set(column.cells) if len(_codes(cell)) > 1)
    quoted = {"cell": lists[0]}
    is_open = all(map(_may_be_decimal, lists))
    if is_open and mark == ",":
        notify(Finding("answers_as_decimals", (column.name,), quoted=quoted))
        return False
    notify(Finding("lists_of_answers", (column.name,), {"is_open": is_open}, quoted))
    return True


def in_order(column: Column) -> Column:
    """The column with each cell's codes sorted, so that 3,1 and 1,3 are one level."""
    names = {
        cell: (separator[1] or " ").join(map(str, sorted(codes)))
        for cell in set(column.cells)
        if (codes := _codes(cell)) and (separator := _SEPARATOR.search(cell))
    }
    return replace(column, cells=[names.get(cell, cell) for cell in column.cells])


def _codes(cell: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", cell))) if _CODES.fullmatch(cell) else []


def _may_be_decimal(cell: str) -> bool:
    return re.fullmatch(r"\d+,\d+", cell) is not None
