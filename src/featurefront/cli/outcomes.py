"""A file of new rows with their outcomes, for `validate` and `update`."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from featurefront.cli.new_rows import NewRows
from featurefront.cli.reading import Reading
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, stopping
from featurefront.messages import InputError
from featurefront.reading import find_column
from featurefront.results.result import Result
from featurefront.workflow.roles import column_and_value, resolve_roles, split_roles, with_censored
from featurefront.workflow.validation import columns_to_judge

_OF_TIMES = ("event", "censored", "entry")  # without which the outcome cannot be read


class Outcomes(NamedTuple):
    X: pd.DataFrame
    y: Any
    roles: dict[str, Any]  # the weights, the groups and the exposure
    by: str | None
    findings: list[Finding]


def rows_with_outcomes(
    file: Path,
    reading: Reading,
    result: Result,
    accept: Any,
    event: str | None,
    censored: list[str] | None,
    exposure: str | None,
    by: str | None = None,
) -> Outcomes:
    roles: Any = {role: text for role, text in result.roles.items() if role != "order"}
    roles |= {"exposure": exposure} if exposure else {}
    if result.task == "survival":
        if event or censored or "event" not in roles:
            usual = (
                f"event={result.formula['cause']}" if result.formula and result.formula["event"] else "event"
            )
            roles |= with_censored(event or roles.get("event", usual), censored)
        if result.formula and (entry := result.formula.get("entry")):
            roles["entry"] = entry
    with noticing() as notices, stopping(accept):
        rows = NewRows(file, reading, result)
        target = "time" if result.task == "survival" and not result.reading else result.target
        if target not in rows.names:
            raise InputError(
                f"{file} has no column {target!r}, the target. Without outcomes, use apply to predict."
            )
        roles = {
            role: name for role, name in roles.items() if name and (role in _OF_TIMES or name in rows.names)
        }
        by = by and find_column(rows.names, by)
        others = [column_and_value(rows.names, each)[0] for each in roles.values()]
        rows.check_has_features(result, "the model")
        roles = resolve_roles(rows.names, roles, target)
        read = rows.read([target, by or target, *others, *columns_to_judge(result)])
        read.report_unreadable()
        X, y, of_rows = split_roles(read.frame[read.is_readable], target, roles, result.data)
        if result.formula and result.formula.get("cause", "1") != "1":  # a model from Python
            y = y.assign(event=y["event"].map({0: "0", 1: result.formula["cause"], 2: "another cause"}))
    return Outcomes(X, y, of_rows, by, notices)
