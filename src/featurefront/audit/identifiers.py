"""Columns that name the rows."""

import re
from collections.abc import Iterator

import numpy as np

from featurefront.arrays import Floats
from featurefront.audit.profiles import Levels, Profile
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.tables.frames import words_of

# One of these is an identifier's name by itself.
_PEOPLE = "animal|customer|household|individual|mouse|participant|pat|patient|person|respondent|subj|subject"
# "Patient number" and "sample code" name a row; "copy number" and "number of visits" are measurements.
_RECORDS = (
    "acct|account|adm|admission|case|client|cust|emp|employee|enc|encounter|fall|file|hosp|hospital|ind|lab|lfd|"
    "member|obs|order|part|patienten|pers|proband|pt|rec|record|reg|resp|sample|serial|specimen|stud|student|"
    "study|sub|unique|user"
)
# These have numbers too, but a "claim code" is a category.
_PAPERS = (
    "application|booking|chart|claim|invoice|passenger|phone|policy|ref|reference|roll|row|s|seq|sl|sr|ticket|"
    "transaction"
)
_NUMBERS, _CODES = "id|no|nr|nbr|num|number|nummer|numero|#", "code|key|ref"
IDENTIFIER = re.compile(
    r"\b(?:id|ident|identifier|uid|pid|mrn|nhs|ssn|seqn|usubjid|barcode|accession)\b|\bkey$"
    rf"|\b(?:{_PEOPLE}|{_RECORDS}|nhs) ?(?:{_NUMBERS}|{_CODES})$|\b(?:{_PAPERS}) ?(?:{_NUMBERS})$"
    rf"|^id(?:{_NUMBERS}|{_CODES}|{_PEOPLE}|{_RECORDS})$"
    rf"|^(?:{_NUMBERS}|code|index|row|serial|unnamed 0|[ceghr]id)$"
)
PERSON = re.compile(rf"(?:{_PEOPLE})(?: ?(?:{_NUMBERS}|{_CODES}))?")
PERSONS_LABEL = re.compile(rf"(?i:p|pt|s|sub|id|pid|{_PEOPLE})[-_ ]?#")
_ANY_NUMBER = re.compile(r"\b(?:no|nr|nbr|number|code)$")
_NO_NAME = re.compile(r"(?:[vxf]|var|col|column|field|unnamed)? ?\d+")
_PLACE_OR_TIME = re.compile(
    r"year|yr|date|day|week|month|time|epoch|stamp|rank|east|north|utm|coord|press|^[txy]$"
)
# In a smaller table, distinct values prove nothing.
_FEWEST_IF_NAMED, FEWEST_ROWS, _FEWEST_FOR_A_SHAPE = 10, 20, 50
_NEAR_UNIQUE, _FIRST_ROWS = 0.9, 200
END_COLUMNS = 10  # of a wide table, where the others would look like codes by chance


def numbers_name_rows(name: str, numbers: Floats) -> bool:
    """Whether they count the rows, or are whole, nearly all different and named like an identifier."""
    words = words_of(name)
    if IDENTIFIER.search(words):
        return _are_distinct_and_whole(numbers, _FEWEST_IF_NAMED)
    if numbers[0] in (0, 1):  # a few rows may have been left out
        counts_rows = _NEAR_UNIQUE * numbers[-1] <= len(numbers) and (np.diff(numbers) > 0).all()
        return bool(counts_rows) and _are_distinct_and_whole(numbers)
    if not (_ANY_NUMBER.search(words) and _are_distinct_and_whole(numbers)):
        return False
    present = numbers[~np.isnan(numbers)]
    return len(np.unique(present)) == len(present) and bool(np.ptp(present) < len(present) / _NEAR_UNIQUE)


def text_names_rows(name: str, levels: Levels) -> bool:
    is_varied = len(levels.names) >= max(_FEWEST_IF_NAMED, levels.counts.sum() / 2)
    return bool(is_varied and IDENTIFIER.search(words_of(name)))


def unnamed_codes(profile: Profile) -> list[str]:
    """The columns that are spread like codes, and have no name that could say otherwise."""
    return [
        name for name, numbers in _ends(profile) if _NO_NAME.fullmatch(words_of(name)) and are_codes(numbers)
    ]


def spread_like_codes(table: Examined) -> Iterator[Finding]:
    """A column with a name of its own is only doubted. Dates, ranks and coordinates look like codes too."""
    if names := [
        name
        for name, numbers in _ends(table.profile)
        if not _PLACE_OR_TIME.search(words_of(name)) and are_codes(numbers)
    ]:
        yield Finding("spread_like_codes", tuple(names))


def _ends(profile: Profile) -> list[tuple[str, Floats]]:
    places = range(len(profile.numeric))
    ends = sorted({*places[:END_COLUMNS], *places[-END_COLUMNS:]})
    return [(profile.numeric[place], profile.numbers[place]) for place in ends]


def _are_distinct_and_whole(numbers: Floats, fewest: int = FEWEST_ROWS) -> bool:
    present = numbers[np.isfinite(numbers)]
    if len(present) < fewest or (present % 1).any():
        return False
    return len(np.unique(present)) >= _NEAR_UNIQUE * len(present)


def are_codes(numbers: Floats) -> bool:
    """Whether they are spread as no measurement is."""
    first = numbers[:_FIRST_ROWS]
    if not (_are_distinct_and_whole(first) and np.nanmin(first) >= 0 and _are_distinct_and_whole(numbers)):
        return False
    present = numbers[np.isfinite(numbers)]
    ordered, count = np.sort(present), len(present)
    least, low, middle, high, most = ordered[np.arange(5) * (count - 1) // 4].tolist()
    if middle >= 1e4 and high - low < middle / 50:  # a long common prefix
        return True
    if np.diff(ordered).all() and count**2 / 20 > most - least:  # chance would repeat ten of them
        return True
    unevenness = np.abs((ordered - least) / (most - least) - np.linspace(0, 1, count)).max()
    if count < _FEWEST_FOR_A_SHAPE or least < 1000 or unevenness > 1.6 / count**0.5:
        return False
    top = 10 ** len(str(int(least)))
    return bool((np.diff(present) > 0).all() or (least < top // 5 and top - top // 10 < most < top))
