"""The columns of a file that are no features: the outcome, and those that describe the rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from featurefront.audit.boxes import as_outcome
from featurefront.audit.forms import labelled_rows
from featurefront.audit.roles import plain_weights, report_times_elsewhere
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, check_choice
from featurefront.reading import Table, find_column
from featurefront.tables.dates import CONVENTIONS, read_order
from featurefront.targets.catalog import guess_task
from featurefront.terminal import say
from featurefront.workflow.causes import causes_of


def column_and_value(columns: Sequence[str], text: str) -> tuple[str, str | None]:
    """
    >>> column_and_value(["a=b", "c"], "a=b"), column_and_value(["a=b", "c"], "2=x")
    (('a=b', None), ('c', 'x'))
    """
    name, is_split, value = text.rpartition("=")
    if text in columns or not is_split:
        return find_column(columns, text), None
    return find_column(columns, name), value


def resolve_roles(columns: Sequence[str], typed: Mapping[str, str | None], target: str) -> dict[str, str]:
    """With each column under its own name."""
    roles = {}
    for role, text in typed.items():
        if text:
            name, value = (
                column_and_value(columns, text)
                if role in ("event", "censored", "order")
                else (find_column(columns, text), None)
            )
            if name == find_column(columns, target):
                raise InputError(
                    f"{name!r} is the target, so it cannot be the {role.replace('sample_', '')} too."
                )
            roles[role] = name if value is None else f"{name}={value}"
    return roles


def with_own_weights(
    roles: dict[str, str | None], table: Table, target: str, subsets: Mapping[str, Any]
) -> dict[str, str | None]:
    """With the weights that a file plainly has, if the command takes weights and was told nothing else."""
    if "sample_weight" not in roles or roles["sample_weight"]:
        return roles
    name, columns = table.how.get("weights") or plain_weights(table.frame), table.frame.columns
    settled = [target, *(each for option in ("exclude", "keep", "allow") for each in subsets[option] or ())]
    if not name or name in {find_column(columns, each) for each in settled}:
        return roles
    notify(Finding("weights_used", (str(name),)))
    return roles | {"sample_weight": str(name)}


def split_target(
    frame: pd.DataFrame, target: str, event: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target, without the rows that have no label."""
    name = find_column(frame.columns, target)
    y = as_outcome(frame[name])
    labelled = y.notna()
    if frame.shape[1] == 1:
        raise InputError(f"The table has no column besides the target {name!r}. Is the delimiter right?")
    if not labelled.any():
        raise InputError(f"The target {name!r} is empty in every row.")
    if not labelled.all():
        report_times_elsewhere(frame, name, event)
        notify(Finding("unlabelled_rows", (name,), {"count": (~labelled).sum()}))
        frame, y = labelled_rows(frame, labelled), y[labelled]
    return frame.drop(columns=name), y


def split_roles(
    frame: pd.DataFrame, target: str, roles: Mapping[str, str], trained: Mapping[str, Any] | None = None
) -> tuple[pd.DataFrame, Any, dict[str, Any]]:
    """X, y and the other arguments of `fit`. Columns with a role stay in X, to be excluded."""
    named = {role: column_and_value(list(frame.columns), text) for role, text in roles.items()}
    X, y = split_target(frame, target, named["event"][0] if "event" in named else None)
    y = _with_whole_classes(y)
    if "event" in named:
        name, value = named.pop("event")
        X = X.assign(**{name: as_outcome(X[name])})
        if not (is_known := X[name].notna()).all():
            notify(Finding("unknown_events", (name,), {"count": (~is_known).sum()}))
            X, y = X[is_known], y[is_known]
        causes, event = causes_of(X[name], value, named.pop("censored", (name, None))[1], trained)
        names, y = {"name": y.name, "event": event}, pd.DataFrame({"time": y, "event": causes})
        if "entry" in named:
            names["entry"] = named.pop("entry")[0]
            y["entry"] = X[names["entry"]]
        y.attrs = names
    of_rows = {role: X[name] for role, (name, _) in named.items()}
    if "order" in named:
        if (convention := named["order"][1]) is not None:
            check_choice("What follows = in --order", convention, CONVENTIONS)
        of_rows["order"] = read_order(of_rows["order"], len(X), convention)
    return X, y, of_rows


def with_censored(event: str | None, values: Sequence[str] | None) -> dict[str, str | None]:
    """The roles of the event column."""
    column = event and (event.rpartition("=")[0] or event)
    return {"event": event, "censored": f"{column}={','.join(values)}" if values else None}


def _with_whole_classes(y: pd.Series) -> pd.Series:
    """Restore whole-number classes, which pandas reads as floats when some labels are missing."""
    is_whole = y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53
    return y.astype("int64") if is_whole else y


def as_task(y: pd.Series, task: str | None) -> tuple[str, pd.Series]:
    kind = task or guess_task(y, len(y))
    if kind == "numbers" and y.dtype.kind not in "iufb":
        words = y[y.astype(str).str.fullmatch(r"[-+.\d]+").eq(False)].astype(str).unique()[:3].tolist()
        examples = f" such as {words}" if words else ""
        raise InputError(f"The target {y.name!r} is to be numbers, but it holds text{examples}.")
    if task is None and y.dtype.kind in "iuf" and y.nunique() > 2:
        other = "classes" if kind == "numbers" else "numbers"
        say(
            f"The target {y.name!r} was taken as {kind}, by its values. --task {other} overrides that.",
            stderr=True,
        )
    return kind, y.astype("category") if kind == "classes" else y
