"""Targets that the search's scoring or the model will treat otherwise than the user may expect."""

from collections.abc import Iterator
from dataclasses import replace

from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers
from featurefront.targets.positive import case_among
from featurefront.targets.target import Target

_RARE = 0.2  # of an even share
_DOMINANT = 0.85  # of the rows


def ill_suited_target(table: Examined) -> Iterator[Finding]:
    target, scoring = table.target, table.subject.search_scoring
    if isinstance(target, Classes):
        yield from numbers_as_classes(target)
        if scoring == "accuracy" and not target.looks_counted:
            yield from _rare_class(target)
    elif isinstance(target, Numbers) and scoring == "reference":
        yield from _wild_values(target)


def with_case_positive(target: Target) -> Target:
    """With the class whose name marks a case as the positive one, even if it sorts first."""
    if not isinstance(target, Classes) or (place := case_among(target.class_names)) in (
        None,
        target.positive,
    ):
        return target
    other, case = target.class_names[::-1] if place == 0 else target.class_names
    notify(Finding("positive_class", (target.name,), {"class": case, "other": other}))
    return replace(target, named_positive=place)


def numbers_as_classes(target: Classes) -> Iterator[Finding]:
    if target.looks_counted:
        yield Finding("numbers_as_classes", (target.name,), {"count": len(target.classes)})


def _rare_class(target: Classes) -> Iterator[Finding]:
    counts, names = target.class_sizes, target.class_names
    if counts.min() < _RARE * counts.mean() or counts.max() >= _DOMINANT * counts.sum():
        facts = {
            "rarest": names[counts.argmin()],
            "count": counts.min(),
            "commonest": names[counts.argmax()],
            "baseline_error": 1 - counts.max() / counts.sum(),
        }
        yield Finding("rare_class", (target.name,), facts)


def _wild_values(target: Numbers) -> Iterator[Finding]:
    low, high = target.fences()
    if len(wild := target.classes[(target.classes < low) | (target.classes > high)]):
        quoted = {"cells": listed(wild, 3), "range": f"{low:g} to {high:g}"}
        yield Finding("wild_target", (target.name,), {"count": len(wild)}, quoted)
