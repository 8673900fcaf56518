"""Columns that tell how the rows were gathered, and so are no predictors."""

import re

import pandas as pd

from featurefront.audit.forms import STATUS, status_columns
from featurefront.audit.identifiers import hints_at_people, names_people, words_of
from featurefront.tables.dates import are_dates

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
_FEWEST_TIMES, _FIRST_ROWS = 15, 200


def role_columns(frame: pd.DataFrame, target: str, n_outcomes: int) -> dict[str, str]:
    """The role of each such column. `n_outcomes` counts the target's different values.

    >>> role_columns(pd.DataFrame({"months": range(20), "weight": range(20)}), "died", 2)
    {'months': 'follow-up time'}
    """
    roles, outcome = {}, words_of(target)
    is_event = n_outcomes <= 3
    is_time = n_outcomes >= _FEWEST_TIMES and (_FOLLOW_UP.search(outcome) or _TIME.search(outcome))
    for place, (name, dtype) in enumerate(frame.dtypes.items()):
        words, is_number = words_of(name), dtype.kind in "iuf"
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
        elif (place == 0 or not is_number or hints_at_people(words)) and names_people(
            words, frame[name], place == 0
        ):
            roles[name] = "repeated identifier"
    return roles | dict.fromkeys(status_columns(frame), STATUS)


def _has_dates_and_numbers(column: pd.Series) -> bool:
    first = column.iloc[:_FIRST_ROWS].dropna().tolist()
    if isinstance(column.dtype, pd.CategoricalDtype) or not any(str(cell)[:5].isdecimal() for cell in first):
        return False
    cells = pd.Series(column.dropna().unique(), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce")
    return are_dates(list(map(str, cells[numbers.isna()][:_FIRST_ROWS])), numbers.dropna().to_numpy(float))
