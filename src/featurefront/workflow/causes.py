"""What each value of a file's event column means: the event, censoring, or a competing event."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

import pandas as pd

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, listed
from featurefront.tables.blurring import FEWEST_ROWS
from featurefront.tables.frames import level_name, words_of
from featurefront.targets.events import is_censoring, is_doubtful

_WORDS_FOR_AN_EVENT = {
    "1": "0",
    "true": "false",
    "yes": "no",
    "y": "n",
    "dead": "alive",
    "died": "alive",
    "deceased": "living",
    "event": "censored",
}
_MAY_MARK_NO_EVENT = re.compile(r"\b(?:cens(?:or(?:ed|ing)?)?|cnsr|alive|living|survived|survivor|free)\b")
_NAMES_AN_EVENT = re.compile(
    r"\b(?:died|dead|deaths?|deceased|relapsed?|recurrence|transplant\w*|prepa\w+|other)\b"
)


def causes_of(
    column: pd.Series, event: str | None, censored: str | None, trained: Mapping[str, Any] | None
) -> tuple[pd.Series, str]:
    """For each row 1 for the event, 0 for censoring and 2 for a competing event; and the event's name.

    `trained` has the facts of a stored run's table, if the rows are read for that run.
    """
    texts, title = column.astype(object).map(level_name), str(column.name)
    present = sorted(texts.unique())
    events = _plain_event(title, present) if event is None else _named(event, present)
    if event is not None and not events:
        raise InputError(f"No row has the event: {title!r} is never {event!r}. It has {listed(present)}.")
    others, named = [each for each in present if each not in events], _named(censored or "", present)
    if censored and not named and not trained:
        raise InputError(
            f"{title!r} is never {censored!r}, which --censored names. It has {listed(present)}."
        )
    if both := set(named) & set(events):
        raise InputError(f"{listed(both)} cannot be both the event and censoring.")
    ends = [each for each in others if is_censoring(each) or each in named]
    is_settled = bool(censored or (trained and trained.get("competing_events")))
    is_plain = len(others) == 1 and (event is None or not _NAMES_AN_EVENT.search(words_of(others[0])))
    if (is_plain and not is_settled) or (trained and "competing_events" not in trained):
        ends = others  # as in the usual coding of 1 and 2, or in a run from before events could compete
    competing = [each for each in others if each not in ends]
    if competing and not is_settled and (not ends or any(map(is_doubtful, competing))):
        notify(Finding("no_censoring", (title,), quoted={"cells": listed(present)}))
    if len(others) > 1 or (event is not None and not all(map(is_censoring, others))):
        kinds = {"the event": events, "censoring": ends, "competing": competing}
        how = "; ".join(f"{listed(own)} as {kind}" for kind, own in kinds.items() if own)
        if texts.value_counts().min() >= FEWEST_ROWS:
            notify(Finding("event_values", (title,), {"cells": how}))
        else:  # a rare value is shown, but not stored
            notify(Finding("event_values", (title,), quoted={"cells": how}))
    return texts.isin(events) + 2 * texts.isin(competing), _event_name(title, events)


def _event_name(column: str, values: list[str]) -> str:
    """
    >>> [_event_name("end", each) for each in (["1"], ["2", "3"], ["Died of Disease"])]
    ['end = 1', 'end = 2 or 3', "'Died of Disease'"]
    """
    if all(
        re.search("[a-z]{4}", each.casefold()) and each.casefold() not in ("true", "false", "event")
        for each in values
    ):
        return " or ".join(map(repr, values))
    return f"{column} = {' or '.join(values)}"


def _plain_event(column: str, present: list[str]) -> list[str]:
    for yes, no in _WORDS_FOR_AN_EVENT.items():
        if {each.casefold() for each in present} <= {yes, no}:
            if yes in ("1", "true", "yes", "y") and _MAY_MARK_NO_EVENT.search(words_of(column)):
                one, other = (shlex.quote(f"{column}={each}") for each in (no, yes))
                raise InputError(
                    f"By its name, {column!r} may mark the rows without the event. Say which value is the "
                    f"event: --event {one} or --event {other}."
                )
            return [each for each in present if each.casefold() == yes]
    raise InputError(
        f"The event {column!r} has the values {listed(present)}. Say which is the event, as in "
        f"--event {shlex.quote(f'{column}={present[-1]}')}."
    )


def _named(text: str, present: list[str]) -> list[str]:
    """One value, or several with commas between."""
    folded = [each.casefold() for each in present]
    wanted = [text] if text.casefold() in folded else [each.strip() for each in text.split(",")]
    keys = {each.casefold().removesuffix(".0") for each in wanted}
    return [each for each in present if each.casefold() in keys]
