"""The audit: one look at a whole table, before any search. What it decides holds in every fold."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit.boxes import Boxes, find_boxes, report_boxes, without_blanks
from featurefront.audit.disguises import report_target_gaps
from featurefront.audit.forms import report_unopened_forms
from featurefront.audit.repeats import find_repeats
from featurefront.audit.roles import report_roles, role_columns
from featurefront.audit.screening import report_set_aside, report_suspects, useless_columns
from featurefront.targets.target import Target


class Subject(NamedTuple):
    """A table, and what its user has said about it."""

    frame: pd.DataFrame
    target: Target
    is_named: bool = True  # or else its names are made up, and are no hints
    excluded: Collection[str] = ()
    forced: Collection[str] = ()  # used whatever they look like: kept, or in a feature group
    tick_boxes: Boxes | None = None  # None finds them
    has_groups: bool = False
    has_own_splits: bool = False  # which no groups of the audit's can change
    is_scaled: bool = False  # by range or variance, so that one far cell flattens a column


class Audit(NamedTuple):
    frame: pd.DataFrame  # with the blanks of tick boxes filled in
    tick_boxes: Boxes
    set_aside: dict[str, str]  # column -> reason
    groups: Rows | None  # that keep repeated rows together


def audit(subject: Subject) -> Audit:
    """Gives notice of each finding."""
    target, boxes = subject.target, dict(subject.tick_boxes or find_boxes(subject.frame))
    frame = without_blanks(subject.frame, boxes)
    candidates = frame.drop(columns=list(subject.excluded))
    reasons = useless_columns(candidates, subject.is_named) if candidates.shape[1] else {}
    if subject.is_named:
        reasons |= role_columns(candidates, target.name, len(target.classes))
    set_aside = {name: reason for name, reason in reasons.items() if name not in subject.forced}
    usable = candidates.drop(columns=list(set_aside))
    report_boxes([name for name in boxes if name in usable])
    report_set_aside(set_aside)
    report_unopened_forms(frame, reasons, subject.excluded)
    report_roles(set_aside, target.name, subject.has_groups)
    groups = None
    if not subject.has_groups and subject.has_own_splits:
        find_repeats(usable, target.labels, "Unless cv keeps them together, every score flatters.")
    elif not subject.has_groups:
        groups = find_repeats(usable, target.labels)
    report_suspects(usable, target.plain_values, not target.class_names, subject.is_scaled)
    report_target_gaps(target.name, target.plain_values, bool(target.class_names))
    return Audit(frame, boxes, set_aside, groups)
