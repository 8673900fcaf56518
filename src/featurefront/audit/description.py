"""What a table holds, as JSON."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from featurefront.audit.audit import audit
from featurefront.audit.subject import Subject
from featurefront.audit.totals import rows_of_totals
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.reading import Table
from featurefront.tables.frames import level_name
from featurefront.targets.classes import Classes
from featurefront.targets.guessing import look_of
from featurefront.targets.numbers import Numbers
from featurefront.targets.target import Target

MOST_LEVELS = 12


def describe(table: Table, X: pd.DataFrame, y: pd.Series | None) -> dict[str, Any]:
    """Describe the features `X` and the target `y` of a table, with the notices that a search would give."""
    if (is_total := rows_of_totals(X)).any():
        X, y = X[~is_total], None if y is None else y[~is_total]
    target = None if y is None else _describe_target(y)
    classes = target.get("class_counts") if target else None
    audited = audit(Subject(X, None if y is None else _read_target(y, classes is not None)))
    X, boxes, reasons = audited.frame, audited.tick_boxes, audited.set_aside
    gaps = X.isna().to_numpy()
    positions = {name: position for position, name in enumerate(table.frame.columns, start=1)}
    columns = [
        {
            "name": name,
            "position": positions[name],
            **_describe_values(values),
            "missing_cells": count,
            "gap_spellings": {} if name in boxes else table.gap_spellings[name],
            "set_aside": reasons.get(name),
        }
        for (name, values), count in zip(X.items(), gaps.sum(axis=0).tolist(), strict=True)
    ]
    _report_infinities(columns)
    return {
        "data": {
            "rows": len(X),
            "features": X.shape[1],
            "missing_cells": int(gaps.sum()),
            "classes": len(classes) if classes else None,
        },
        "how": table.how,
        "complete_rows": int((~gaps.any(axis=1)).sum()),
        "gap_spellings": dict(sum((Counter(column["gap_spellings"]) for column in columns), Counter())),
        "target": target,
        "columns": columns,
    }


def _read_target(y: pd.Series, has_classes: bool) -> Target | None:
    """A table is described even if its target cannot be used."""
    try:
        return (Classes if has_classes else Numbers).read(y, len(y))
    except InputError as error:
        notify(Finding("unusable_target", (str(y.name),), quoted={"refusal": str(error)}))
        return None


def _describe_target(y: pd.Series) -> dict[str, Any]:
    """Counts are described as classes, since `select` takes them so."""
    is_numeric = y.dtype.kind in "iuf"
    if is_numeric and look_of(y, str(y.name), *np.unique(y, return_counts=True)) not in ("classes", "counts"):
        return {"name": y.name, **_describe_values(y), "kind": "continuous"}
    counts = {level_name(value): int(count) for value, count in y.value_counts().items() if count}
    return {"name": y.name, "kind": "classes", "class_counts": counts}


def _describe_values(values: pd.Series) -> dict[str, Any]:
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy()
        distinct = np.unique(numbers[~np.isnan(numbers)])
        ends = [
            end if math.isfinite(end) else str(end) for end in distinct[:1].tolist() + distinct[-1:].tolist()
        ]
        return {"kind": "numeric", "distinct": len(distinct), **dict(zip(("min", "max"), ends, strict=False))}
    present = values.dropna().unique()
    if values.dtype.kind == "M" and len(present):
        first, last = (f"{end:%Y-%m-%d}" for end in (values.min(), values.max()))
        return {"kind": "date", "distinct": len(present), "min": first, "max": last}
    levels = {"levels": sorted(map(level_name, present))} if len(present) <= MOST_LEVELS else {}
    return {"kind": "categorical", "distinct": len(present), **levels}


def _report_infinities(columns: list[dict[str, Any]]) -> None:
    if names := [each["name"] for each in columns if {each.get("min"), each.get("max")} & {"inf", "-inf"}]:
        notify(Finding("infinite_values", tuple(names)))
