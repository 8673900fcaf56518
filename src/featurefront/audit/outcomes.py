"""Targets that the search's scoring or the model will treat otherwise than the user may expect."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from featurefront.arrays import Masks
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers
from featurefront.targets.positive import case_among
from featurefront.targets.target import Target

_RARE = 0.2  # of an even share
_MOST_OF_A_STRAY, _ROWS_FOR_A_STRAY = 4, 1000  # a stray label has at most four rows, or one in a thousand
_TIMES_A_STRAY = 15  # the least that a real class beside it has
_MOST_STRAY_ROWS = 0.05
_DOMINANT = 0.85  # of the rows


def ill_suited_target(table: Examined) -> Iterator[Finding]:
    target, scoring = table.target, table.subject.search_scoring
    if isinstance(target, Classes):
        yield from numbers_as_classes(target)
        if scoring == "accuracy" and not target.looks_counted:
            yield from _rare_class(target)
    elif isinstance(target, Numbers) and scoring == "reference":
        yield from _wild_values(target)


def stray_labels(target: Target, is_counted: Masks) -> Masks:
    """The rows to leave out: those whose labels are too rare to learn, beside two real classes.

    Among more classes they do no harm, and are only named.
    """
    left_out = np.zeros(len(is_counted), bool)
    if not isinstance(target, Classes):
        return left_out
    sizes = np.bincount(target.labels[is_counted], minlength=len(target.classes))
    is_stray = (sizes > 0) & (sizes <= max(_MOST_OF_A_STRAY, sizes.sum() // _ROWS_FOR_A_STRAY))
    real = sizes[~is_stray & (sizes > 0)]
    if not is_stray.any() or len(real) < 2 or sizes[is_stray].max() * _TIMES_A_STRAY > real.min():
        return left_out
    if sizes[is_stray].sum() > _MOST_STRAY_ROWS * sizes.sum():
        return left_out
    facts, quoted = {"count": sizes[is_stray].sum()}, {"cells": listed(target.classes[is_stray])}
    notify(Finding("stray_labels" if len(real) == 2 else "tiny_classes", (target.name,), facts, quoted))
    return is_stray[target.labels] if len(real) == 2 else left_out


def new_outcomes(target: Target, y: Any, n_rows: int) -> tuple[Target, Masks]:
    """The outcomes of new rows, and the rows to leave out: a few whose label is neither of two classes."""
    if isinstance(target, Classes) and len(target.classes) == 2:
        values = target.read_values(y, target.name, n_rows)
        count = (is_stray := target.places_of(values) == 2).sum()
        if 0 < count <= min(max(_MOST_OF_A_STRAY, n_rows // _ROWS_FOR_A_STRAY), _MOST_STRAY_ROWS * n_rows):
            quoted = {"cells": listed(list(dict.fromkeys(values[is_stray])))}
            notify(Finding("stray_labels", (target.name,), {"count": count}, quoted))
            return target.of_new_rows(np.where(is_stray, values[~is_stray][0], values), n_rows), is_stray
    return target.of_new_rows(y, n_rows), np.zeros(n_rows, bool)


def with_case_positive(target: Target) -> Target:
    """With the class whose name marks a case as the positive one, even if it sorts first."""
    if not isinstance(target, Classes):
        return target
    if (place := case_among(target.class_names)) in (None, target.positive):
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
