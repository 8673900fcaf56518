"""Columns that tell how the rows were gathered, and so are no predictors."""

import re
import shlex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.audit.forms import STATUS, status_columns
from featurefront.audit.identifiers import JOINED_NAME, identifier_columns
from featurefront.audit.screening import IDENTIFIER_NAME, words_of
from featurefront.findings.notices import notify
from featurefront.tables.dates import are_dates

_PEOPLE = "patient|pat|subject|subj|person|participant|respondent|individual|household|customer|animal|mouse"
_PERSON = re.compile(rf"^(?:{_PEOPLE})(?: ?(?:id|no|nr|num|number|code|key))?$")
_WEIGHT = re.compile(
    r"\b(?:sampl(?:e|ing)|survey|svy|design|case|person|household|hh|final|raking|analysis|population|frequency|"
    r"post ?strat\w*|ipw|iptw) ?(?:weights?|wts?|wgts?)\b|^(?:weights|[pfas]weight|pwgtp?|fnlwgt|perwt|"
    r"hhwt|ipw|iptw|pspwght|dweight|llcpwt|wt(?:int|mec)\w*)$"
)
_UNIT = "(?:time|days?|weeks?|months?|years?|yrs?|duration)"
_FOLLOW_UP = re.compile(
    rf"\bfollow ?up\b|^lenfol$|^survival$|\b(?:fu|surv|survival|os|pfs|dfs|rfs|efs|event|obs) ?{_UNIT}\b"
    rf"|\b{_UNIT} (?:to|until) (?:event|death)"
)
_TIME = re.compile(rf"^(?:\w )?{_UNIT}(?: in)?(?: {_UNIT})?$|^t$")
_EVENT = re.compile(
    r"\b(?:died|dead|death|deceased|mortality|event|status|fstat|fustat|censor(?:ed|ing)?|cens|relapsed?|"
    r"recurrence|failure|failed|progression)\b"
)
_FEWEST_PEOPLE, _FEWEST_TIMES, _MOST_ROWS_OF_A_PERSON = 10, 15, 50
_FIRST_ROWS = 200

_ADVICE = {
    "repeated identifier": (
        "looks like the identifier of a person on several rows. Unless each person's rows stay together, the "
        "estimate flatters: give --group {column} (in Python, groups=)"
    ),
    "weight": "looks like a sampling weight. If so, give fit --weight {column} (in Python, sample_weight=)",
    "follow-up time": (
        "looks like follow-up time, which is known only with the outcome. To model the time to the event, "
        "give fit "
        "--target {column} --event {target} (in Python, ParetoSurvival)"
    ),
    "event": (
        "looks like the event that ends the time {target}, which is then censored. To model that, give fit "
        "--target "
        "{target} --event {column} (in Python, ParetoSurvival)"
    ),
}


def role_columns(frame: pd.DataFrame, target: str, n_outcomes: int) -> dict[str, str]:
    """The role of each such column. `n_outcomes` counts the target's different values.

    >>> role_columns(pd.DataFrame({"months": range(20), "weight": range(20)}), "died", 2)
    {'months': 'follow-up time'}
    """
    roles, outcome, all_words = {}, words_of(target), list(map(words_of, frame.columns))
    is_event, is_time = (
        n_outcomes <= 3,
        n_outcomes >= _FEWEST_TIMES and (_FOLLOW_UP.search(outcome) or _TIME.search(outcome)),
    )
    for place, (name, dtype) in enumerate(frame.dtypes.items()):
        words, is_number = all_words[place], dtype.kind in "iuf"
        is_named_time = _FOLLOW_UP.search(words) or (_TIME.search(words) and _EVENT.search(outcome))
        if is_number and _WEIGHT.search(words) and frame[name].min() >= 0:
            roles[name] = "weight"
        elif (
            is_number
            and is_event
            and is_named_time
            and frame[name].min() >= 0
            and frame[name].nunique() >= _FEWEST_TIMES
        ):
            roles[name] = "follow-up time"
        elif is_time and _EVENT.search(words) and len(words.split()) <= 2 and frame[name].nunique() in (2, 3):
            roles[name] = "event"
        elif dtype.kind == "O" and _has_dates_and_numbers(frame[name]):
            roles[name] = "date"
        elif (
            place == 0 or not is_number or _PERSON.search(words) or _is_identifier_name(words)
        ) and _names_people(words, frame[name], place):
            roles[name] = "repeated identifier"
    roles |= dict.fromkeys(identifier_columns(frame, all_words), "identifier")
    return roles | dict.fromkeys(status_columns(frame), STATUS)


def _has_dates_and_numbers(column: pd.Series) -> bool:
    first = column.iloc[:_FIRST_ROWS].dropna().tolist()
    if isinstance(column.dtype, pd.CategoricalDtype) or not any(str(cell)[:5].isdecimal() for cell in first):
        return False
    cells = pd.Series(column.dropna().unique(), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce")
    return are_dates(list(map(str, cells[numbers.isna()][:_FIRST_ROWS])), numbers.dropna().to_numpy(float))


def _is_identifier_name(words: str) -> bool:
    """A bare "code" that repeats is a category."""
    return bool(IDENTIFIER_NAME.search(words) or (words != "code" and JOINED_NAME.search(words)))


def _names_people(words: str, column: pd.Series, place: int) -> bool:
    codes, values = pd.factorize(column)
    is_number = column.dtype.kind in "iuf"
    if not _FEWEST_PEOPLE <= len(values) <= 0.9 * (codes >= 0).sum() or (is_number and (values % 1).any()):
        return False
    if _PERSON.search(words):
        return True
    if len(values) * _MOST_ROWS_OF_A_PERSON < len(column):  # then it is a code for a site or the like
        return False
    if _is_identifier_name(words):
        return True
    if is_number:
        return (
            place == 0 and len(values) >= 2 * _FEWEST_PEOPLE and _counts_blocks(codes, values.to_numpy(float))
        )
    stems = {re.sub(r"\d+$", "#", str(value)) for value in values[:300]}
    return (
        len(values) >= 2 * _FEWEST_PEOPLE
        and len(stems) == 1
        and bool(re.fullmatch(rf"(?i:p|pt|s|sub|id|pid|{_PEOPLE})[-_ ]?#", stems.pop()))
    )


def _counts_blocks(codes: NDArray[np.intp], values: NDArray[np.float64]) -> bool:
    """Each value has one block of rows, all of about one size, which a table sorted by age would not have."""
    sizes = np.bincount(codes[codes >= 0])
    is_counting = (np.diff(codes) >= 0).all() and (np.diff(values) == 1).all()
    return bool(is_counting and (sizes == np.median(sizes)).mean() >= 0.8)


def audited(reasons: dict[str, str]) -> list[str]:
    """The columns that `role_columns` may have set aside."""
    return [name for name, reason in reasons.items() if reason in (*_ADVICE, "identifier", "date", STATUS)]


def roles_of(reasons: dict[str, str]) -> dict[str, str]:
    return {name: reason for name, reason in reasons.items() if reason in _ADVICE}


def report_roles(reasons: dict[str, str], target: str, has_groups: bool = False) -> None:
    for name, role in roles_of(reasons).items():
        advice = _ADVICE[role].format(column=shlex.quote(name), target=shlex.quote(target))
        advice = advice.partition(".")[0] if has_groups and role == "repeated identifier" else advice
        notify(f"Set aside {name!r}, which {advice}. --keep has it used as a feature.")
