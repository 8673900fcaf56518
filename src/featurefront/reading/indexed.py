"""A large, regular text file as a grid that is never split: it only knows where each cell ends.

Splitting a million rows into Python strings takes most of a minute, and gigabytes.
"""

import codecs
import io
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Rows
from featurefront.reading.contents import Plain
from featurefront.reading.gaps import DEFAULT_GAPS
from featurefront.reading.grid import Grid
from featurefront.reading.numerals import proven_marks
from featurefront.reading.source import Source

FEWEST_LINES = 5000
_BYTES_AT_ONCE, _ROWS_AT_ONCE, _LONGEST_NUMBER, _MOST_HITS = 2**20, 2**15, 32, 100
_NEWLINE, _RETURN, _QUOTE = b'\n\r"'
_IN_A_NUMBER = np.isin(np.arange(256), list(b"0123456789.+-eE\0"))


@dataclass(frozen=True)
class IndexedGrid(Grid):
    """Its `cells` are, for each, the distance of its end from the start of its line."""

    source: Source
    starts: Rows

    def _bounds(self, position: int, rows: Any) -> tuple[Rows, Rows]:
        starts = self.starts[rows]
        ends = starts + self.cells[rows, position]
        return (starts + self.cells[rows, position - 1] + 1 if position else starts), ends

    def _texts(self, starts: Rows, ends: Rows) -> list[str]:
        sizes = ends - starts + 1
        stops = sizes.cumsum()
        joined = np.frombuffer(self.source.content, np.uint8).take(
            np.arange(stops[-1]) + np.repeat(starts + sizes - stops, sizes), mode="clip"
        )
        joined[stops - 1] = _NEWLINE
        cells = (text := joined[:-1].tobytes().decode(self.source.encoding)).split("\n")
        if '"' in text:
            cells = [cell[1:-1].replace('""', '"') if cell[:1] == '"' else cell for cell in cells]
        return list(map(str.strip, cells))

    def row(self, index: int) -> list[str]:
        ends = self.starts[index] + self.cells[index]
        return [*self._texts(np.append(self.starts[index], ends[:-2] + 1), ends[:-1]), ""]

    def column(self, position: int, rows: Rows) -> list[str]:
        if position == self.cells.shape[1] - 1:
            return [""] * len(rows)
        parts = (
            self._texts(*self._bounds(position, rows[at : at + _ROWS_AT_ONCE]))
            for at in range(0, len(rows), _ROWS_AT_ONCE)
        )
        return [cell for part in parts for cell in part]

    def rows_with(self, position: int, cell: str) -> Rows:
        rows, hits = np.arange(len(self.starts)), [-1]
        wanted = cell.replace('"', '""').encode(self.source.encoding)
        while len(hits) < _MOST_HITS and (at := self.source.content.find(wanted, hits[-1] + 1)) >= 0:
            hits.append(at)
        if len(hits) < _MOST_HITS:
            rows = np.unique(self.starts.searchsorted(hits[1:], "right") - 1).clip(0)
        return rows[[each == cell for each in self.column(position, rows)]]

    def plain(self, position: int, rows: Rows) -> Plain | None:
        first = self.column(position, rows[:200])
        text = "".join(cell for cell in first if cell.casefold() not in DEFAULT_GAPS)
        if not _IN_A_NUMBER[list(text.encode())].all():
            return None
        proofs, numbers, spellings = proven_marks(first), np.full(len(rows), np.nan), Counter[str]()
        content = np.frombuffer(self.source.content, np.uint8)
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            starts, ends = self._bounds(position, rows[at : at + _ROWS_AT_ONCE])
            if (longest := max(3, (ends - starts).max())) > _LONGEST_NUMBER:
                return None
            places = np.arange(longest)
            block = content.take(starts[:, None] + places, mode="clip") * (places < (ends - starts)[:, None])
            cells = block.view(f"S{longest}").ravel()
            is_number = ends > starts
            is_number[np.flatnonzero(~_IN_A_NUMBER.take(block)) // longest] = False
            is_code = (block[:, 0] == ord("0")) & (block[:, 1] >= ord("0"))  # its spelling may be wanted
            spellings.update(
                {cell.decode("latin-1"): count for cell, count in Counter(cells[~is_number].tolist()).items()}
            )
            is_doubtful = list(proofs) != ["."] and (block == ord(".")).any()
            if is_code.any() or is_doubtful or not DEFAULT_GAPS.issuperset(map(str.casefold, spellings)):
                return None
            try:
                numbers[at : at + len(cells)][is_number] = _as_numbers(cells[is_number])
            except ValueError:
                return None
        return None if (np.abs(numbers) >= 2**53).any() else Plain(numbers, dict(spellings), proofs)


def _as_numbers(cells: NDArray[np.bytes_]) -> Floats:
    """pandas is twice as fast as NumPy, but rounds rightly only up to 15 digits with no exponent."""
    lines = np.strings.add(cells, b"\n").tobytes().replace(b"\0", b"")
    if not lines or cells.itemsize > 15 or b"e" in lines or b"E" in lines:
        return cells.astype(float)
    return np.asarray(pd.read_csv(io.BytesIO(lines), header=None, dtype=float, na_filter=False)[0])


def index_grid(source: Source, delimiter: str) -> IndexedGrid | None:
    """None unless every line has the same number of fields, with no padding and no line break in a quote."""
    content, encoding = source.content, codecs.lookup(source.encoding).name
    if source.n_lines < FEWEST_LINES or encoding not in ("utf-8", "cp1252") or delimiter not in ",;|\t":
        return None
    has_mark = encoding == "utf-8" and content.startswith(codecs.BOM_UTF8)
    start, stop = len(codecs.BOM_UTF8) if has_mark else 0, len(content)
    if b"\x1a" in content or content.find(codecs.BOM_UTF8, start) >= 0:
        return None
    while stop > start and content[stop - 1] in b"\r\n":
        stop -= 1
    cuts = [start]
    while cuts[-1] < stop:
        cuts.append(min(content.find(b"\n", cuts[-1] + _BYTES_AT_ONCE) + 1 or stop, stop))

    def index(start: int, end: int) -> Any:
        part = _index(content[start:end] + (b"\n" if end == stop else b""), ord(delimiter))
        return part and (start + part[0], *part[1:])

    with ThreadPoolExecutor(2) as threads:
        parts = list(takewhile(bool, threads.map(index, cuts, cuts[1:])))
        threads.shutdown(cancel_futures=True)
    if len(parts) < len(cuts) - 1 or len({part[1].shape[1] for part in parts}) != 1:
        return None
    starts, extents = (np.concatenate([part[each] for part in parts]) for each in (0, 2))
    lines, is_filled, width = np.arange(1, len(starts) + 1), extents > 0, parts[0][1].shape[1]
    ends = np.zeros((is_filled.sum(), width + 1), np.uint16, order="F")  # one spare, as in any grid
    filled = 0
    while parts:
        _, own, counts = parts.pop(0)
        ends[filled : (filled := filled + int(np.count_nonzero(counts))), :-1] = own[counts > 0]
    return IndexedGrid(
        ends,
        lines[is_filled],
        np.full(len(ends), width),
        extents[is_filled],
        lines[~is_filled],
        source,
        starts[is_filled],
    )


def _index(chunk: bytes, delimiter: int) -> tuple[Rows, NDArray[np.uint16], Rows] | None:
    """For whole lines: their starts, the ends of their cells, and their fields up to the last filled one."""
    text = np.frombuffer(chunk, np.uint8)
    is_end = (text == delimiter) | (text == _NEWLINE)
    if b"\r" in chunk and chunk.count(b"\r") != chunk.count(b"\r\n"):
        return None
    if b'"' in chunk:
        quotes, is_end = np.flatnonzero(text == _QUOTE), is_end & ~np.logical_xor.accumulate(text == _QUOTE)
        around = np.concatenate([text[quotes[::2] - 1], text[quotes[1::2] + 1]])
        if not np.isin(around, (delimiter, _NEWLINE, _RETURN, _QUOTE)).all():
            return None
    ends, n_lines = np.flatnonzero(is_end), np.count_nonzero(text == _NEWLINE)
    if (
        len(ends) % n_lines
        or len(ends) < 2 * n_lines
        or (text[ends.reshape(n_lines, -1)[:, -1]] != _NEWLINE).any()
    ):
        return None
    starts = np.append(0, ends[:-1] + 1)
    if b"\r" in chunk:
        ends -= text[ends - 1] == _RETURN
    is_filled = ends > starts
    if (
        any(blank in chunk for blank in b" \t" if blank != delimiter)
        and (is_filled & ((text[starts] <= 32) | (text[ends - 1] <= 32))).any()
    ):
        return None
    if b'""' in chunk:
        is_filled &= (ends - starts != 2) | (text[starts] != _QUOTE)
    is_filled, firsts = is_filled.reshape(n_lines, -1), starts.reshape(n_lines, -1)[:, 0]
    distances = ends.reshape(n_lines, -1) - firsts[:, None]
    extents = (is_filled.shape[1] - is_filled[:, ::-1].argmax(axis=1)) * is_filled.any(axis=1)
    return (firsts, distances.astype(np.uint16), extents) if distances[:, -1].max() < 2**16 else None
