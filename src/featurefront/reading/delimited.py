"""Delimited text to a grid of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.reading import grid
from featurefront.reading.aligned import aligned_records
from featurefront.reading.contents import Contents, How
from featurefront.reading.grid import UNCLOSED_QUOTE, Grid, Record
from featurefront.reading.indexed import index_grid
from featurefront.reading.layout import find_body
from featurefront.reading.numerals import is_number
from featurefront.reading.options import ReadOptions
from featurefront.reading.source import Source
from featurefront.tables import limits

DELIMITERS = "\t;|, "  # the less likely a character is inside a cell, the earlier
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 500_000
MOST_LINES_IN_ROW = 1_000

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\A\s*(?:<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")|^@attribute\s', re.I | re.M)
_QUOTED = re.compile(r'"([^"]*)"')
_RUN_OF_NUMBERS = re.compile(r"[\d.+-]+(?:\s+[\d.+?-]+)+")


def read_delimited(path: Path, source: Source, options: ReadOptions) -> Contents:
    cells, delimiter = _read_grid(path, source, options)
    if not len(cells.cells):
        raise InputError(f"{path} is empty.")
    is_uneven = delimiter == " " and options.delimiter is None and np.ptp(cells.widths) > 0
    if is_uneven and (records := aligned_records(source.open())):
        cells = grid.build_grid(records, len(records), 1 + records[-1][1])
        notify(Finding("fixed_width"))
    try:
        body = find_body(cells, options, delimiter)
    except InputError as error:
        if delimiter != " " or "--skip-bad-lines" not in str(error):
            raise
        raise InputError(
            f"{error} But if this is fixed-width text, with blanks in its cells, those lines are sound: save "
            "it as CSV."
        ) from None
    if len(body.positions) == 1 and options.delimiter is None:
        notify(Finding("one_column"))
    how: How = {
        "format": "delimited",
        "delimiter": delimiter,
        "encoding": source.name,
        "header": body.has_header,
    }
    return body.contents(how)


def _read_grid(path: Path, source: Source, options: ReadOptions) -> tuple[Grid, str]:
    count = source.n_lines
    sample = _sample(source)
    if _OTHER_FORMAT.search(source.open().read(SAMPLE_CHARACTERS)):
        raise InputError(
            f"{path} holds JSON, markup or damaged ARFF, not delimited text. Save the table as CSV."
        )
    declared = _DECLARATION.match(sample[0]) if sample else None
    delimiter = options.delimiter_character or (declared[1] if declared else _guess_delimiter(sample))
    # One spare column, for a header that is longer than the rows.
    width = 1 + max((len(row) for _, _, row in _records(sample, delimiter)), default=1)
    most_rows = limits.MAX_ROWS + grid.SPARE_LINES
    if count <= most_rows and not declared and (indexed := index_grid(source, delimiter)):
        limits.check_shape(count, width - 1, grid.SPARE_LINES)
        return indexed, delimiter
    if count > most_rows:  # rows may be fewer than lines
        count = sum(1 for _ in islice(_records(source.open(), delimiter), most_rows + 1))
    limits.check_shape(count, width - 1, grid.SPARE_LINES)
    limits.check_memory(2 * len(source.content) + count * width * limits.BYTES_PER_CELL)
    empty: dict[int, bool] = {}
    doubtful: list[int] = []
    cells = grid.build_grid(_records(source.open(), delimiter, empty, doubtful), count, width)
    if doubtful:
        where = cells.name_lines(cells.lines.searchsorted(doubtful))
        notify(Finding("quoted_lines", facts={"count": len(doubtful), "place": where}))
    # A blank line is a record only between the rows of a single column.
    last = cells.lines.max(initial=0) if width == 2 else 0
    records = [number for number, is_blank in empty.items() if number < last or not is_blank]
    return replace(cells, empty_lines=np.array(records, np.intp)), delimiter


def _sample(source: Source) -> list[str]:
    """The first lines, from below the opening comments where there are other lines."""
    below = dropwhile(lambda line: line[0] == "#", _lines(source))
    return _first_lines(below) or _first_lines(_lines(source))


def _lines(source: Source) -> Iterator[str]:
    return (line.lstrip("\ufeff") for line in source.open() if line.strip("\ufeff \t\n"))


def _first_lines(lines: Iterable[str]) -> list[str]:
    sample, size = [], 0
    for line in islice(lines, SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > SAMPLE_CHARACTERS and len(sample) >= 10:
            break
    return sample


def _guess_delimiter(sample: list[str]) -> str:
    sample = [_QUOTED.sub(lambda cell: cell[0] if is_number(cell[1]) else '"text"', line) for line in sample]
    scores = {mark: _fit(sample, mark) for mark in DELIMITERS if any(mark in line for line in sample)}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _fit(sample: list[str], delimiter: str) -> float:
    """High where rows are equally long and cells are numbers, low where cells seem to need splitting."""
    rows = [row for _, _, row in _records(sample, delimiter)]
    split = Counter(len(row) for row in rows if len(row) > 1)
    if split.total() * 4 <= len(rows):
        return 0
    width, count = split.most_common(1)[0]
    cells = [cell for row in [row for row in rows if len(row) == width][-20:] for cell in row[:30]]
    stronger = set(DELIMITERS[: DELIMITERS.index(delimiter)])
    others = [cell for cell in cells if not is_number(cell)]
    unsplit = sum(bool(stronger.intersection(cell) or _RUN_OF_NUMBERS.fullmatch(cell)) for cell in others)
    share_split = 1 - unsplit / len(cells)
    numbers_in_row = (len(cells) - len(others)) / min(count, 20)
    return count * (0.1 + share_split) * (2 + numbers_in_row) * (0.5 if delimiter == " " else 1)


def _records(
    lines: Iterable[str],
    delimiter: str,
    empty: dict[int, bool] | None = None,
    doubtful: list[int] | None = None,
) -> Iterator[Record]:
    """Split each row that holds anything. A line whose quote never closes spoils no other line.

    `empty` gets the other lines' numbers, and whether each is blank. `doubtful` gets the first line of each
    row that may be several.
    """
    numbered = enumerate(_tidy_lines(lines, delimiter), start=1)
    ahead: deque[tuple[int, str]] = deque()
    while entry := ahead.popleft() if ahead else next(numbered, None):
        number, line = entry
        if number == 1 and _DECLARATION.match(line):
            continue
        if '"' not in line:
            fields = line.split(None if delimiter == " " else delimiter)
        elif (quoted := _split_quoted(line, ahead, numbered, delimiter)) is not None:
            fields, taken = quoted
            if len(taken) > 1 and doubtful is not None and _are_alike(taken, delimiter):
                doubtful.append(number)
        else:
            yield number, UNCLOSED_QUOTE, [line.strip()]
            continue
        if any(row := list(map(str.strip, fields))):
            yield number, len(row), row
        elif empty is not None:
            empty[number] = len(row) < 2 and '"' not in line


def _tidy_lines(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    for line in lines:
        bare = line.strip("\ufeff\x1a\n")  # joined files hold byte-order marks; DOS ends with Ctrl-Z
        yield (bare.strip().replace("\t", " ") if delimiter == " " else bare) + "\n"


def _split_quoted(
    line: str, ahead: deque[tuple[int, str]], rest: Iterator[tuple[int, str]], delimiter: str
) -> tuple[list[str], list[str]] | None:
    """The fields and lines of the row that starts here. With None, the following lines stay in `ahead`."""
    taken = [line]

    def lines() -> Iterator[str]:
        yield line
        for index in range(MOST_LINES_IN_ROW):
            if index == len(ahead):
                ahead.extend(islice(rest, 1))
            if index == len(ahead):
                break
            taken.append(ahead[index][1])
            yield taken[-1]
        raise csv.Error

    try:
        fields = next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return None
    if len(taken) > 1 and _swallows_rows(taken, fields, delimiter):
        return None
    for _ in taken[1:]:
        ahead.popleft()
    return fields, taken


def _swallows_rows(lines: list[str], fields: list[str], delimiter: str) -> bool:
    """Whether a quote was closed by one that belongs to another row."""
    unpaired = sum(line.count('"') for line in lines) % 2
    each_is_a_row = delimiter != " " and all(
        line.count(delimiter) >= max(len(fields) - 1, 1) for line in lines if line.strip()
    )
    return bool(unpaired) or (each_is_a_row and not _is_quoted_cell(lines, delimiter))


def _is_quoted_cell(lines: list[str], delimiter: str) -> bool:
    """Whether the quotes follow RFC 4180, and are not two ditto marks."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    ends = [[cell.strip() for cell in line.split(delimiter) if '"' in cell] for line in (lines[0], lines[-1])]
    return ends[0][-1:] + ends[1][:1] != ['"', '"']


def _are_alike(lines: list[str], delimiter: str) -> bool:
    """Whether the lines, taken as rows, have numbers in the same columns."""
    kinds = {tuple(is_number(cell.strip()) for cell in line.split(delimiter)) for line in lines}
    return len(kinds) == 1 and any(kinds.pop())
