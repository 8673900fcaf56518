"""Whole numbers that name the rows, under a run-together name or none."""

import re

import numpy as np
import pandas as pd

from featurefront.arrays import Floats

_THINGS = (
    "acct|account|adm|admission|case|client|cust|customer|emp|employee|enc|fall|file|hosp|hospital|ind|lab|lfd|"
    "member|nhs|obs|order|part|participant|pat|patient|patienten|pers|person|proband|pt|rec|record|reg|resp|"
    "respondent|sample|serial|specimen|stud|student|study|sub|subj|subject|unique|user"
)
_NUMBERS = "id|no|nr|nbr|num|number|nummer|numero|code|key|ref"
JOINED_NAME = re.compile(
    rf"^id(?:{_NUMBERS}|{_THINGS})$|\b(?:{_THINGS}) ?(?:{_NUMBERS})$|\b(?:ident|barcode|accession|ssn|nhs)\b"
    r"|^(?:code|nummer|numero|[ceghprs]id)$"
)
_NO_NAME = re.compile(r"(?:[vxf]|var|col|column|field|unnamed)? ?\d+")
_PLACE_OR_TIME = re.compile(
    r"year|yr|date|day|week|month|time|epoch|stamp|rank|east|north|utm|coord|press|^[txy]$"
)
_FEWEST, _FEWEST_FOR_A_SHAPE, _NEAR_UNIQUE, _FIRST_ROWS = 20, 50, 0.9, 200
_END_COLUMNS = 10  # of a wide table, where the others would look like codes by chance


def identifier_columns(frame: pd.DataFrame, words: list[str]) -> list[str]:
    """Those named like one, and those without a name whose values look like one. `words` are the names'."""
    found, ends = [], ends_of(len(words))
    for place, own in enumerate(words):
        is_named = JOINED_NAME.search(own)
        if is_named or (place in ends and _NO_NAME.fullmatch(own)):
            column = frame.iloc[:, place]
            numbers = column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "iuf" else np.empty(0)
            if _are_distinct_and_whole(numbers) if is_named else look_like_codes(numbers):
                found.append(column.name)
    return found


def ends_of(n_columns: int) -> set[int]:
    places = range(n_columns)
    return {*places[:_END_COLUMNS], *places[-_END_COLUMNS:]}


def may_be_identifier(words: str, numbers: Floats) -> bool:
    """For a column that has a name of its own. Dates, ranks and coordinates look like codes too."""
    return not _PLACE_OR_TIME.search(words) and look_like_codes(numbers)


def _are_distinct_and_whole(numbers: Floats) -> bool:
    present = numbers[np.isfinite(numbers)]
    if len(present) < _FEWEST or (present % 1).any():
        return False
    return len(np.unique(present)) >= _NEAR_UNIQUE * len(present)


def look_like_codes(numbers: Floats) -> bool:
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
