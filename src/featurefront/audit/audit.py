"""The audit: one look at a whole table, before any search. What it decides holds in every fold."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import msgspec
import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit import (
    boxes,
    codes,
    disguises,
    entries,
    forms,
    identifiers,
    leaks,
    outcomes,
    people,
    repeats,
    restating,
    roles,
    screening,
)
from featurefront.audit.boxes import Boxes, without_blanks
from featurefront.audit.subject import Examined, Subject
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.tables.codes import Codes, with_codes_as_gaps
from featurefront.tables.dates import read_dates

Check = Callable[[Examined], Iterable[Finding]]

# In order: a check sees the table as the findings of those above it have left it.
CHECKS: list[Check] = [
    boxes.tick_boxes,
    people.people,
    screening.unfit_columns,
    screening.text_dates,
    disguises.gaps_in_target,
    roles.role_columns,
    entries.entry_columns,
    restating.restating_columns,
    forms.unopened_forms,
    repeats.repeated_rows,
    leaks.leaks,
    codes.special_codes,
    disguises.disguised_gaps,
    disguises.numbers_as_text,
    identifiers.spread_like_codes,
    screening.far_cells,
    outcomes.ill_suited_target,
]


class Audit(NamedTuple):
    frame: pd.DataFrame  # with the blanks of tick boxes filled in, and with dates as dates
    tick_boxes: Boxes
    codes: Codes  # which the frame has as gaps
    set_aside: dict[str, str]  # column -> reason
    groups: Rows | None  # that keep the rows of one person together, or else a row and its copies
    grouped_by: str | None  # the column that names those people
    findings: list[Finding]


def audit(subject: Subject) -> Audit:
    """Run every check, do what its findings say, and give notice of each."""
    table = Examined(subject)
    blanks: Boxes = {}
    coded: Codes = {}
    reasons: dict[str, str] = {}
    groups, grouped_by, findings = None, None, []
    for check in CHECKS:
        for finding in list(check(table)):
            if finding.code == "tick_boxes":
                blanks = finding.facts["blanks"]
                table.replace(without_blanks(table.frame, blanks))
                findings += _sparing(finding, subject.excluded)
            elif finding.action == "set_aside" or "reason" in finding.facts:  # as a stop that is passed does
                findings += _sparing(finding, subject.forced)
                reason = finding.facts.get("reason", finding.code)
                names = [name for name in finding.columns if name in table.usable]
                reasons |= {name: reason for name in names if name not in subject.forced}
            else:
                findings.append(finding)
            if finding.code == "text_dates":
                table.replace(
                    table.frame.assign(**{name: read_dates(table.frame[name]) for name in finding.columns})
                )
            elif finding.code == "special_codes":
                coded = finding.facts["codes"]
                table.replace(
                    table.frame.assign(
                        **{name: with_codes_as_gaps(table.frame[name], own) for name, own in coded.items()}
                    )
                )
            elif finding.code == "grouped_by_person":
                grouped_by, table.is_grouped = finding.columns[0], True
                groups = people.groups_of_people(table.frame[grouped_by])
            elif finding.code == "repeated_rows":
                groups = repeats.groups_of_copies(table)
        if unfit := reasons.keys() & set(table.usable.columns):
            table.set_aside(unfit)
    for finding in findings:
        # An array without names comes from a program, where nobody could answer a stop.
        is_spared = finding.action == "stop" and not subject.is_named
        notify(msgspec.structs.replace(finding, action="nothing") if is_spared else finding)
    set_aside = {name: reasons[name] for name in table.frame if name in reasons}
    return Audit(table.frame, blanks, coded, set_aside, groups, grouped_by, findings)


def _sparing(finding: Finding, settled: Collection[str]) -> list[Finding]:
    """The finding without the columns that the user has settled, or nothing if it is about no others."""
    columns = tuple(name for name in finding.columns if name not in settled)
    return [msgspec.structs.replace(finding, columns=columns)] if columns else []
