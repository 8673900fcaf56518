"""The lines of an ARFF file to their values, without quotes, comments and weights."""

import re

from featurefront.reading.grid import UNCLOSED_QUOTE, Record
from featurefront.reading.numerals import is_number

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
QUOTED_GAP = "'?'"  # only a bare ? is a gap; as a level, it keeps its quotes

_BEFORE_COMMENT = re.compile(rf"""(?:[^%'"]+|(?<![^\s,{{])(?:{QUOTED})|['"])*+""")
_FIELD = re.compile(rf"""\s*({QUOTED}|(?!\s*['"])[^,]*?)\s*(,|$|(?<!\d)%.*|\s%.*)""")
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({QUOTED}|[^,\s]+)\s*(?:,|$)")
_WORD = re.compile(rf"{QUOTED}|\S+")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*\}$")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


class RowSplitter:
    """Splits the lines below @data, given each attribute's levels, and collects the weights by line."""

    def __init__(self, levels: list[tuple[str, ...]]) -> None:
        self.weights: dict[int, float] = {}
        self.has_quoted_gaps = False
        self._levels, self._width = levels, len(levels)
        self._zeros = [each[0] if each else "0" for each in levels]

    def record(self, number: int, line: str) -> Record:
        if "%" in line:
            line = self._uncommented(line)
        cells = None
        if line[-1:] == "}" and (weight := _WEIGHT.search(line)):
            cells = self._split(line[: weight.start()].rstrip().removesuffix(",").rstrip())
            if cells and len(cells) == self._width:
                self.weights[number] = float(weight[1])
            else:
                cells = None
        if (cells := cells or self._split(line)) is None:
            return number, UNCLOSED_QUOTE, [line]
        self.has_quoted_gaps |= "?" in line and QUOTED_GAP in cells
        return number, len(cells), cells

    def _uncommented(self, line: str) -> str:
        """Some writers leave 12% unquoted. That is no comment if the row is whole with it."""
        bare = without_comment(line)
        if bare[-1:].isdigit() and line.startswith("%", len(bare)):
            cells, place = self._split(line) or [], len(self._split(bare) or []) - 1
            is_whole = len(cells) == self._width and 0 <= place < self._width
            if is_whole and (is_number(cells[place]) or cells[place] in self._levels[place]):
                return line
        return bare

    def _split(self, line: str) -> list[str] | None:
        if line[:1] == "{":
            return _sparse_fields(line, self._zeros)
        if self._width > 1 and "," not in line:  # blanks may stand for commas
            return _words(line)
        if (cells := _fields(line)) and len(cells) >= self._width:
            return cells
        return _words(line) if self._width > 1 and _lacks_commas(line) else cells


def split_levels(text: str) -> list[str] | None:
    """
    >>> split_levels("a b, c"), split_levels("a 'b, c'")
    (['a b', 'c'], ['a', 'b, c'])
    """
    return (_lacks_commas(text) and _words(text)) or _fields(text)


def without_comment(line: str) -> str:
    """
    >>> without_comment("O'Neil,'5%',3% it's a comment")
    "O'Neil,'5%',3"
    """
    return _BEFORE_COMMENT.findall(line)[0].rstrip()


def unquoted(field: str) -> str:
    if not field.startswith(("'", '"')):
        return field
    text = (_ESCAPE.sub(_unescaped, field[1:-1]) if "\\" in field else field[1:-1]).strip()
    return QUOTED_GAP if text == "?" else text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def _lacks_commas(line: str) -> bool:
    return all("," not in word or re.fullmatch(QUOTED, word) for word in _WORD.findall(line))


def _words(line: str) -> list[str]:
    return [unquoted(word) for word in _WORD.findall(line)]


def _fields(line: str) -> list[str] | None:
    r"""
    >>> _fields(r"1, 'a, b\'s' ,? % a comment"), _fields("1,'a")
    (['1', "a, b's", '?'], None)
    """
    if not ("'" in line or '"' in line or "%" in line):
        return list(map(str.strip, line.split(",")))
    cells, start = [], 0
    while field := _FIELD.match(line, start):
        cells.append(unquoted(field[1]))
        if field[2] != ",":
            return cells
        start = field.end()
    return None


def _sparse_fields(line: str, zeros: list[str]) -> list[str]:
    """What a sparse row leaves out is 0, or the first level. A faulty row is one field, so it is refused."""
    cells, inside = zeros.copy(), line[1:].removesuffix("}")
    if not line.endswith("}") or _ENTRY.sub("", inside).strip():
        return [line]
    for position, value in _ENTRY.findall(inside):
        if int(position) >= len(cells):
            return [line]
        cells[int(position)] = unquoted(value)
    return cells
