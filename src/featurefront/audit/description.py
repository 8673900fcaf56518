"""What a table holds, as JSON."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from featurefront.audit.boxes import find_boxes, report_boxes, without_blanks
from featurefront.audit.disguises import report_target_gaps
from featurefront.audit.forms import report_unopened_forms
from featurefront.audit.repeats import find_repeats
from featurefront.audit.roles import report_roles, role_columns
from featurefront.audit.screening import report_set_aside, report_suspects, useless_columns
from featurefront.findings.notices import notify
from featurefront.messages import listed
from featurefront.reading import Table
from featurefront.tables.frames import level_name

MOST_LEVELS = 12
MOST_CLASSES = 30


def describe(table: Table, X: pd.DataFrame, y: pd.Series | None) -> dict[str, Any]:
    """Describe the features `X` and the target `y` of a table, with the notices that a search would give."""
    target = None if y is None else _describe_target(y)
    classes = target.get("class_counts") if target else None
    boxes = find_boxes(X)
    X = without_blanks(X, boxes)
    report_boxes(boxes)
    reasons = useless_columns(X)
    reasons |= role_columns(X, "" if y is None else str(y.name), len(X) if y is None else y.nunique())
    report_set_aside(reasons)
    report_roles(reasons, "" if y is None else str(y.name))
    report_unopened_forms(X, reasons)
    if y is not None:
        report_target_gaps(str(y.name), y.to_numpy(), classes is not None)
        find_repeats(X.drop(columns=list(reasons)), pd.factorize(y)[0])
    report_suspects(X.drop(columns=list(reasons)), None if y is None else y.to_numpy(), classes is None)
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


def _describe_target(y: pd.Series) -> dict[str, Any]:
    if y.dtype.kind in "iuf" and ((y != y.round()).any() or y.nunique() > max(len(y) / 2, MOST_CLASSES / 3)):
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
        notify(
            f"A search will refuse the infinite values in {listed(names)}. To read them as gaps, use "
            "--missing inf and --missing -inf."
        )
