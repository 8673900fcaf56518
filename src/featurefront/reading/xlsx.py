"""What calamine does not tell about a sheet of an xlsx file: its size before loading, and its errors."""

import re
import zipfile
from functools import reduce
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from featurefront.messages import InputError
from featurefront.reading.gaps import DEFAULT_GAPS
from featurefront.reading.grid import SPARE_LINES
from featurefront.tables.limits import check_memory, check_size

COPIES_IN_MEMORY = 4  # the markup, calamine's cells, Python's, and the grid

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vfi]')
_ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]+)</v>')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')
_FEWEST_ZEROS = 10


def sheet_markup(path: Path, name: str) -> bytes:
    """The sheet's XML in an xlsx file; empty for any other kind of workbook."""
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return b""
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(each for each in sheets if each.get("name") == name)
        key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        member = archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
        check_memory(COPIES_IN_MEMORY * member.file_size)
        return archive.read(member)


def check_extent(markup: bytes) -> None:
    """One cell in a far corner makes calamine allocate the whole rectangle."""
    if not (corner := _DIMENSION.search(markup[:10_000])):
        return
    try:
        check_size(int(corner[2]), _column_number(corner[1]), SPARE_LINES)
    except InputError:  # the stated extent includes cells that are only formatted
        rows, letters = 0, set()
        for cell in _FILLED.finditer(markup):
            rows = max(rows, int(cell[2]))
            letters.add(cell[1])
        check_size(rows, max(map(_column_number, letters), default=0), SPARE_LINES)


def restore_errors(cells: list[list[Any]], markup: bytes) -> None:
    """Put back error values such as #N/A, which Calamine reads as empty cells."""
    for letters, number, error in _ERROR.findall(markup) if b't="e"' in markup else []:
        row, position = int(number) - 1, _column_number(letters) - 1
        if error.decode().casefold() in DEFAULT_GAPS and row < len(cells) and position < len(cells[row]):
            cells[row][position] = error.decode()


def uncalculated(markup: bytes) -> list[tuple[int, int]]:
    """The row number and the column's position of each formula without a result.

    Some programs that cannot calculate store 0 for every formula.
    """
    formulas = _FORMULA.findall(markup) if b"</f>" in markup else []
    are_zeros = len(formulas) >= _FEWEST_ZEROS and all(value == b"0" for *_, value in formulas)
    return [
        (int(number), _column_number(letters) - 1)
        for letters, number, attributes, value in formulas
        if are_zeros or not (value or b't="str"' in attributes)
    ]


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"AB")
    (1, 28)
    """
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
