"""Fixed-width text, whose cells may be blank or hold blanks."""

import re
from collections.abc import Iterable

import numpy as np

from featurefront.reading.grid import Record

_MOST_TITLES, _FEWEST_LINES, _WIDEST = 5, 4, 2000
_RULE = re.compile(r"[-=_+| ]+")

Span = tuple[int, int]


def aligned_records(text: Iterable[str]) -> list[Record] | None:
    """The rows, if splitting at blanks gives uneven ones and the lines are aligned."""
    lines = [(number, line.rstrip().lstrip("\ufeff")) for number, line in enumerate(text, 1) if line.strip()]
    if any("\t" in line or '"' in line or len(line) > _WIDEST for _, line in lines):
        return None
    for n_titles in range(min(_MOST_TITLES, len(lines) - _FEWEST_LINES) + 1):
        body = [line for _, line in lines[n_titles:] if not _RULE.fullmatch(line)]
        is_even = len({len(line.split()) for line in body}) < 2
        if is_even or 2 * sum("  " in line for line in body) < len(body):
            return None
        if spans := _columns(body):
            titles = [(number, 1, [line.strip()]) for number, line in lines[:n_titles]]
            rows = [(number, [line[a:b].strip() for a, b in spans]) for number, line in lines[n_titles:]]
            return titles + [(number, len(row), row) for number, row in rows]
    return None


def _columns(lines: list[str]) -> list[Span] | None:
    """A stretch with no heading, or no cells, belongs to its neighbour one blank away, as in "10 years"."""
    is_used = np.zeros(max(map(len, lines)), bool)
    for line in lines:
        is_used[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    spans: list[Span] = []
    for start, end in np.flatnonzero(np.diff(is_used, prepend=False, append=False)).reshape(-1, 2).tolist():
        is_close = spans and start == spans[-1][1] + 1
        if is_close and not (_is_column(lines, start, end) and _is_column(lines, *spans[-1])):
            start = spans.pop()[0]
        spans.append((start, end))
    cells = [[line[start:end].strip() for start, end in spans] for line in lines]
    is_headed = all(cells[0][1:])  # R and pandas leave the row labels unnamed
    is_split = not any(
        "  " in cell or re.fullmatch(r"[-+.\d]+(?: [-+.\d]+)+", cell) for row in cells for cell in row
    )
    return spans if len(spans) > 1 and is_headed and is_split else None


def _is_column(lines: list[str], start: int, end: int) -> bool:
    return bool(lines[0][start:end].strip()) and any(line[start:end].strip() for line in lines[1:])
