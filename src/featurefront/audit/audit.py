"""The audit: one look at a whole table, before any search. What it decides holds in every fold."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import msgspec
import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit import boxes, disguises, forms, identifiers, leaks, outcomes, repeats, screening
from featurefront.audit.boxes import Boxes, without_blanks
from featurefront.audit.subject import Examined, Subject
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify

Check = Callable[[Examined], Iterable[Finding]]

# In order: a check sees the table as the findings of those above it have left it.
CHECKS: list[Check] = [
    boxes.tick_boxes,
    screening.unfit_columns,
    forms.unopened_forms,
    repeats.repeated_rows,
    leaks.leaks,
    disguises.disguised_gaps,
    disguises.numbers_as_text,
    identifiers.spread_like_codes,
    screening.rows_of_totals,
    screening.far_cells,
    disguises.gaps_in_target,
    outcomes.ill_suited_target,
]


class Audit(NamedTuple):
    frame: pd.DataFrame  # with the blanks of tick boxes filled in
    tick_boxes: Boxes
    set_aside: dict[str, str]  # column -> reason
    groups: Rows | None  # that keep repeated rows together
    findings: list[Finding]


def audit(subject: Subject) -> Audit:
    """Run every check, do what its findings say, and give notice of each."""
    frame, table = subject.frame, Examined(subject, subject.frame)
    blanks: Boxes = {}
    reasons: dict[str, str] = {}
    groups, findings = None, []
    for check in CHECKS:
        for finding in list(check(table)):
            if finding.code == "tick_boxes":
                blanks = finding.facts["blanks"]
                frame = without_blanks(frame, blanks)
                table = Examined(subject, frame)
                findings += _sparing(finding, subject.excluded)
            elif finding.action == "set_aside":
                findings += _sparing(finding, subject.forced)
                reason = finding.facts.get("reason", finding.code)
                reasons |= {name: reason for name in finding.columns if name not in subject.forced}
            else:
                findings.append(finding)
                if finding.code == "repeated_rows":
                    groups = repeats.groups_of_copies(table)
        if unfit := reasons.keys() & set(table.usable.columns):
            table.set_aside(unfit)
    for finding in findings:
        notify(finding)
    return Audit(frame, blanks, {name: reasons[name] for name in frame if name in reasons}, groups, findings)


def _sparing(finding: Finding, settled: Collection[str]) -> list[Finding]:
    """The finding without the columns that the user has settled, or nothing if it is about no others."""
    columns = tuple(name for name in finding.columns if name not in settled)
    return [msgspec.structs.replace(finding, columns=columns)] if columns else []
