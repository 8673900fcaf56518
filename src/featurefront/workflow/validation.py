"""A frozen model, judged on new rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit.pairing import report_other_order
from featurefront.audit.shifts import profile_of
from featurefront.data.roles import read_groups, read_weights
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify
from featurefront.findings.registry import in_words
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Interval, Judge
from featurefront.results.records import Subgroup, ValidationRecord
from featurefront.results.result import Result
from featurefront.tables.frames import as_frame, levels_of, take_rows
from featurefront.targets.target import Target

FORMAT_VERSION = 1
_FEW, _MOST_SUBGROUPS = 30, 50


def validate(
    result: Result,
    model: FittedModel,
    X: Any,
    y: Any,
    by: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
) -> ValidationRecord:
    """`by` names a column of `X`, or has a value for each row."""
    n_rows = len(frame := as_frame(X))
    if isinstance(by, str) and by not in frame:
        raise InputError(f"by names {by!r}, which is no column of X.")
    weights, units = read_weights(sample_weight, n_rows), read_groups(groups, n_rows)
    rows = np.arange(n_rows) if weights is None else np.flatnonzero(weights)
    parts = _subgroups(frame[by] if isinstance(by, str) else by, n_rows, rows)
    with noticing() as findings:
        report_other_order(X, y=y, by=by, sample_weight=sample_weight, groups=groups)
        X = X if len(rows) == n_rows else take_rows(X, rows)
        target = replace(model.target.of_new_rows(y, n_rows), weights=weights).take(rows)
        evaluation, profile = evaluation_of(target), profile_of(model.columns_of(X)[list(model.features)])
        with noticing(silent=True):  # `columns_of` has told how the rows differ
            predictions = evaluation.predictions(model, X)
        predictions = evaluation.judgeable(predictions)
        trained = {name: each for name, each in (model.profile or {}).items() if name in model.features}
        if profile == trained:
            notify(Finding("validates_training_rows"))
        _warn_if_few(target, parts)

    def metrics(places: Rows) -> dict[str, Interval]:
        own = target.take(places)
        judge = Judge(own, np.zeros(len(places), np.intp), None if units is None else units[rows][places])
        with noticing(silent=True):
            return judge.metrics(evaluation_of(own).judgeable(predictions.take(places)))

    return ValidationRecord(
        format_version=FORMAT_VERSION,
        rows=len(rows),
        features=list(model.features),
        metrics=metrics(np.arange(len(rows))),
        development=result.estimate["metrics"] if result.estimate else {},
        subgroups={name: Subgroup(rows=len(own), metrics=metrics(own)) for name, own in parts.items()},
        curves=evaluation.curves(predictions),
        profile=profile,
        training_profile=trained,
        notices=[in_words(finding.unquoted()) for finding in findings],
    )


def _warn_if_few(target: Target, parts: dict[str, Rows]) -> None:
    noun = {"counted_as": target.counted_as}
    if (count := target.information()) < _FEW:
        notify(Finding("few_new_rows", facts={"count": round(count), **noun}))
    elif thin := [name for name, own in parts.items() if target.take(own).information() < _FEW]:
        notify(Finding("thin_subgroups", facts={"subgroups": thin, "least": _FEW, **noun}))


def _subgroups(by: Any, n_rows: int, rows: Any) -> dict[str, Any]:
    if by is None:
        return {}
    if len(column := pd.Series(np.asarray(by, object).ravel())) != n_rows:
        raise InputError(f"by must hold one value for each of the {n_rows:,} rows; got {len(column):,}.")
    codes, names = levels_of(column.take(rows))
    if len(names) > _MOST_SUBGROUPS:
        raise InputError(
            f"by has {len(names):,} different values, and at most {_MOST_SUBGROUPS} are allowed. Cut it into "
            "bands."
        )
    return {
        [*names, "(not recorded)"][code]: np.flatnonzero(codes == code)
        for code in sorted(set(codes), key=lambda code: code % (len(names) + 1))
    }
