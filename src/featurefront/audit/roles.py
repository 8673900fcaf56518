"""Columns that tell how the rows were gathered. A name is the hint, and the values must bear it out."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.tables.frames import levels_of, words_of
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target

_WEIGHT = re.compile(
    r"\b(?:sampl(?:e|ing)|survey|svy|design|case|person|household|hh|final|raking|analysis|population|frequency|"
    r"row|obs|instance|probability|post ?strat\w*|ipw|iptw) ?(?:weights?|wts?|wgts?)\b|^(?:weights|"
    r"[pfas]weight|pwgtp?|fnlwgt|perwt|hhwt|ipw|iptw|pspwght|dweight|llcpwt|wt(?:int|mec)\w*)$"
)
_PLAIN_WEIGHT = re.compile("(?:sample|sampling|survey|design|p) ?weights?")
_ANY_WEIGHT = re.compile(r"weight|gewicht|\b(?:w|wt|wgt|poids|peso)\b")
_UNIT = (
    "(?:time|days?|weeks?|months?|years?|yrs?|duration|zeit|tage|monate|jours|mois|temps|tiempo|dias|meses)"
)
_FOLLOW_UP = re.compile(
    rf"\bfollow ?up\b|^lenfol$|^survival$|\b(?:fu|surv|survival|os|pfs|dfs|rfs|efs|event|obs) ?{_UNIT}\b"
    rf"|\b{_UNIT} (?:to|until) (?:event|death|last|relapse|recurrence|progression|failure)"
)
_TIME = re.compile(rf"^(?:\w )?{_UNIT}(?: in)?(?: {_UNIT})?$|^t$")
_ANY_TIME = re.compile(
    rf"^(?:\w{{1,3}}time|tenure|lifetime|tte|os|pfs|dfs|t?stop)$|(?:berlebens|beobachtungs)(?:zeit|dauer)"
    rf"|\b{_UNIT} (?:to|until|observed|[io]n study)\b"
)
_EVENT = re.compile(
    r"\b(?:died|dead|death|deceased|mortality|event|fstat|fustat|censor(?:ed|ing)?|cens|cnsr|relapsed?|"
    r"recurrence|failure|failed|progression|churn(?:ed)?|verstorben|ereignis|tod|deces|muerte)\b"
    r"|^(?:(?:vital|survival|surv|os|pfs|dfs|rfs|efs|fu|patient) ?)?status$"
)
_EVENT_BESIDE_A_TIME = ("outcome", "delta")  # too vague by themselves
_CONDITION = re.compile(r"heart|renal|kidney|liver|respiratory|history|prior|previous|family")  # at the start
_FATE = re.compile(r"\b(?:died|dead|death|deceased|alive|living|censored)\b")
_FLAGS = {"0", "1", "2", "true", "false", "yes", "no", "y", "n", "ja", "nein", "oui", "non", "c", "d", "cl"}
_FEWEST_TIMES, _MOST_FATES, _FEWEST_ROWS = 15, 6, 5


def role_columns(table: Examined) -> Iterator[Finding]:
    subject, frame, target = table.subject, table.usable, table.target
    if not subject.is_named:
        return
    for name in [name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"]:
        words = words_of(name)
        if (_WEIGHT.search(words) or _ANY_WEIGHT.search(words)) and _are_weights(frame[name], words, target):
            is_weighted = target is not None and target.weights is not None
            yield Finding(
                "weight_column" if is_weighted else "sampling_weight", (name,), {"reason": "weight"}
            )
        elif target and len(target.classes) <= 3 and _is_follow_up(frame, name, words, target):
            yield Finding("follow_up_time", (name,), {"reason": "follow-up time", "target": target.name})
    if target and len(target.classes) >= _FEWEST_TIMES and not isinstance(target, Survival):
        # An event that is excluded together with another time belongs to that one.
        has_other_time = any(map(_is_time, subject.excluded))
        yield from _censored_time(table.candidates if has_other_time else table.frame, target)


def _are_weights(column: pd.Series, words: str, target: Target | None) -> bool:
    """What a scale shows varies by a fifth or so, in many steps, and does not average 1."""
    values = column.dropna().astype(float)
    if values.nunique() < 2 or values.min() < 0 or values.isin([0, 1]).all() or np.isinf(values.max()):
        return False
    averages_one = abs(values.mean() - 1) < 0.005 and bool((values % 1).any())
    if _WEIGHT.search(words):
        return averages_one or values.nunique() <= len(values) / 20 or values.std() >= 0.3 * values.mean()
    is_by_class = target is not None and column.groupby(target.labels).nunique().max() == 1
    return averages_one or (is_by_class and values.nunique() <= len(values) / 20)


def plain_weights(frame: pd.DataFrame) -> str | None:
    """The one column that can be nothing but sampling weights: by its name, and as those of a few strata."""
    names = [name for name in frame if _PLAIN_WEIGHT.fullmatch(words_of(name))]
    if len(names) != 1 or (values := frame[names[0]]).dtype.kind not in "iuf":
        return None
    return names[0] if 2 <= values.nunique() <= len(values) / 20 and values.between(0, 1e12).all() else None


def _is_follow_up(frame: pd.DataFrame, name: str, words: str, target: Target) -> bool:
    """Mere "years" may be those of smoking. Follow-up is shorter where the event ended it."""
    is_plain = bool(_FOLLOW_UP.search(words))
    if not (is_plain or (_TIME.search(words) and _is_event(pd.Series(target.values, name=target.name)))):
        return False
    times = frame[name].astype(float)
    if not times.min() >= 0 or times.nunique() < _FEWEST_TIMES:
        return False
    is_event = _likely_events(target)[times.notna()]
    if is_plain or is_event.all() or not is_event.any():
        return is_plain
    return bool(np.corrcoef(times.dropna().rank(), is_event)[0, 1] * np.sqrt(len(is_event)) < -2)


def _likely_events(target: Target) -> np.ndarray:
    names = [words_of(each) for each in target.classes]
    if any(is_death := [bool(re.search("died|dead|death|deceased", name)) for name in names]):
        return np.array(is_death)[target.labels]
    return (target.labels == len(names) - 1) ^ ("cens" in target.name.lower())


def _is_time(name: str) -> bool:
    return any(pattern.search(words_of(name)) for pattern in (_FOLLOW_UP, _TIME, _ANY_TIME))


def _is_event(column: pd.Series, is_beside_a_time: bool = False) -> bool:
    """By values such as "alive", or by its name if its values are flags: "ER Status" is neither."""
    words = words_of(str(column.name))
    is_named = _EVENT.search(words) and len(words.split()) <= 3 and not _CONDITION.match(words)
    is_named = is_named or (is_beside_a_time and words in _EVENT_BESIDE_A_TIME)
    if not (is_named or column.dtype.kind == "O") or not 2 <= column.nunique() <= _MOST_FATES:
        return False
    levels = [words_of(level) for level in levels_of(column)[1]]
    has_fates = any(_FATE.search(level) for level in levels) and not re.search("mother|father|parent", words)
    return has_fates or bool(is_named and all(each in _FLAGS or _EVENT.search(each) for each in levels))


def _censored_time(frame: pd.DataFrame, target: Target) -> Iterator[Finding]:
    """A target of any name is a time if many rows end at its greatest value, none of them in the event."""
    if target.classes.dtype.kind not in "iuf" or target.classes[0] < 0:
        return
    is_last = target.labels == len(target.classes) - 1
    has_an_end = is_last.sum() >= max(2 * _FEWEST_ROWS, 0.05 * len(is_last))
    if not ((is_time := _is_time(target.name)) or has_an_end):
        return
    names = [name for name in frame if _is_event(frame[name], is_time)]
    if not is_time:
        names = [name for name in names if _marks_the_end(frame[name], is_last)]
    if names:
        yield Finding("censored_time", tuple(names), {"reason": "event", "target": target.name})


def _marks_the_end(column: pd.Series, is_last: np.ndarray) -> bool:
    codes = pd.factorize(column)[0]
    last = codes[is_last]
    return bool((last == last[0]).all() and (codes == last[0]).mean() ** len(last) < 1e-4)


def report_times_elsewhere(frame: pd.DataFrame, target: str, event: str | None) -> None:
    """Before rows without a time are left out: whether those are the censored rows, or the events."""
    is_blank = frame[target].isna()
    if is_blank.sum() < _FEWEST_ROWS or frame[target].dtype.kind not in "iuf":
        return
    if event is None and not (_is_time(target) and frame[target].nunique() >= _FEWEST_TIMES):
        return
    for name in [event] if event else [name for name in frame if _is_event(frame[name])]:
        is_tick = frame[name].nunique() == 1
        blanks = is_blank.groupby(frame[name], dropna=not is_tick, observed=True).agg(["mean", "size"])
        shares = blanks["mean"][blanks["size"] >= _FEWEST_ROWS]
        if shares.max() - shares.min() >= 0.5:
            numbers = frame.select_dtypes("number").notna()
            others = numbers.columns[(numbers[is_blank].mean() > 0.8) & (numbers[~is_blank].mean() < 0.5)]
            others = (
                others if len(others) else [each for each in numbers if each != target and _is_time(each)]
            )
            facts = {"count": is_blank.sum(), "event": name, "others": list(others)}
            notify(Finding("times_elsewhere", (target,), facts))
            return
