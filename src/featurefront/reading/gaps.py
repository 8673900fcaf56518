"""Which cells mean that nothing was recorded."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from featurefront.reading.numerals import parse_number

# In lower case, by how surely each means a gap.
GAP_WORDS = {
    # Read as a gap, wherever it stands in a file.
    "certain": [
        *["", "?", "na", "n/a", "nan", "-nan", "null", "<na>", "\\n"],
        *["#n/a", "#name?", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#spill!", "#calc!"],
        *["#nv", "#wert!"],
    ],
    # A gap among numbers. Among words it stays a level, which the audit doubts.
    "likely": [
        *["missing", "unknown", "unk", "n.a.", "n.a", "no data"],
        *["not known", "not recorded", "not available", "not reported", "not stated"],
        *[".", "..", "...", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"],
    ],
    # A gap among numbers, but an ordinary level among words, as in "none, mild, severe".
    "among numbers": ["none", "nil", "nd", "n.d."],
    # An answer of a kind, which the audit doubts but the reader takes as any other word.
    "possible": ["no answer", "don't know", "refused"],
}
DEFAULT_GAPS = frozenset(GAP_WORDS["certain"])
GAPS_AMONG_NUMBERS = frozenset(GAP_WORDS["likely"] + GAP_WORDS["among numbers"])
DOUBTED_LEVELS = frozenset(GAP_WORDS["certain"] + GAP_WORDS["likely"] + GAP_WORDS["possible"])


@dataclass(frozen=True)
class GapSpellings:
    """One column's gap spellings, in lower case, and the numbers among them."""

    words: frozenset[str]
    numbers: tuple[float, ...]
    kept: frozenset[str]
    # What a file declares holds only as it is spelled.
    own: frozenset[str] = frozenset()
    levels: frozenset[str] = frozenset()

    @classmethod
    def declared(cls, missing: Iterable[str], not_missing: Iterable[str], mark: str) -> "GapSpellings":
        kept = frozenset(word.casefold() for word in not_missing)
        words = DEFAULT_GAPS.union(word.casefold() for word in missing) - kept
        numbers = {_value(word, mark) for word in words - DEFAULT_GAPS}
        numbers -= {_value(word, mark) for word in kept}
        return cls(words, tuple(number for number in numbers if not math.isnan(number)), kept)

    def in_file(self, own: Iterable[str], levels: Iterable[str], missing: Iterable[str]) -> "GapSpellings":
        """With a file's own gaps and levels. The user's `missing` and `not_missing` win over both."""
        gaps = frozenset(word for word in own if word.casefold() not in self.kept)
        defaults = DEFAULT_GAPS - {"", *(word.casefold() for word in missing)}
        return replace(
            self, own=gaps, levels=frozenset(each for each in levels if each.casefold() in defaults)
        )

    def __contains__(self, cell: str) -> bool:
        return cell in self.own or (cell.casefold() in self.words and cell not in self.levels)


def _value(word: str, mark: str) -> float:
    if word.lstrip("+-") in ("inf", "infinity"):
        return float(word)
    # A comma was copied from the file, while a point may be Python's.
    return parse_number(word, mark if "," in word else ".")
