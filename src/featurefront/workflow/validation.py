"""A frozen model, judged on new rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from featurefront.arrays import Rows
from featurefront.audit.boxes import without_blanks
from featurefront.audit.outcomes import new_outcomes
from featurefront.audit.pairing import report_other_order
from featurefront.audit.people import groups_of_people
from featurefront.audit.shifts import TrainingProfile, profile_of
from featurefront.audit.sketch import are_mostly_sketched
from featurefront.audit.units import outcome_factor
from featurefront.data.data import Data
from featurefront.data.roles import as_rates, read_groups, read_weights
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify, stopping
from featurefront.findings.registry import in_words
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Interval, Judge
from featurefront.results.describing import describe_outcome
from featurefront.results.records import Subgroup, ValidationRecord
from featurefront.results.result import Result
from featurefront.tables.frames import as_frame, has_names, levels_of, take_rows

FORMAT_VERSION = 1
_FEW, _MOST_SUBGROUPS = 30, 50


class NewSample(NamedTuple):
    """New rows with a known outcome, read and checked as the model's own were."""

    data: Data  # with the model's columns
    rows: Rows  # their places among the given ones
    predictions: pd.DataFrame
    findings: list[Finding]
    whole: pd.DataFrame  # with their other columns too, as a sketch reads them
    profile: TrainingProfile  # of the model's columns

    def metrics(self, places: Rows | None = None) -> dict[str, Interval]:
        own = self.data if places is None else self.data.take(places)
        predictions = self.predictions if places is None else self.predictions.take(places)
        with noticing(silent=True):
            predictions = evaluation_of(own.target).judgeable(predictions)
        return Judge(own.target, np.zeros(len(own), np.intp), own.groups).metrics(predictions)


def new_sample(
    result: Result,
    model: FittedModel,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    exposure: Any = None,
) -> NewSample:
    """The model says which stops to pass."""
    n_rows = len(frame := as_frame(X))
    with noticing() as findings, stopping(model.accept):
        report_other_order(X, y=y, sample_weight=sample_weight, groups=groups)
        weights = read_weights(_role(result, frame, "sample_weight", sample_weight), n_rows)
        units = read_groups(_role(result, frame, "groups", groups), n_rows)
        outcomes, is_stray = new_outcomes(model.target, y, n_rows)
        exposure = frame.get(result.roles.get("exposure")) if exposure is None else exposure
        if ("is_rate" in result.data) != (exposure is not None):
            raise InputError(
                "A model of rates needs the new rows' exposure (--exposure COLUMN), and no other takes one."
            )
        if exposure is not None:
            outcomes, weights = as_rates(outcomes, exposure, weights)
        rows = np.flatnonzero(~is_stray if weights is None else ~is_stray & (weights > 0))
        X = X if len(rows) == n_rows else take_rows(X, rows)
        target = replace(outcomes, weights=weights).take(rows)
        evaluation, own = evaluation_of(target), model.columns_of(X)[list(model.features)]
        with noticing(silent=True):  # `columns_of` has told how the rows differ
            predictions = evaluation.predictions(model, X)
        if factor := outcome_factor(target, predictions["prediction"].to_numpy(), model.additive):
            notify(Finding("outcome_in_other_unit", (target.name,), {"value": factor}))
        predictions, whole = evaluation.judgeable(predictions), _as_sketched(result, model, X, own)
        sketches = filter(None, [result.sketch, *(each["sketch"] for each in result.updates)])
        if _have_one_profile(profile := profile_of(own), model) or any(
            are_mostly_sketched(each, whole, target.values) for each in sketches
        ):
            notify(Finding("validates_training_rows"))
        if (count := target.information()) < _FEW:
            notify(Finding("few_new_rows", facts={"count": round(count), "counted_as": target.counted_as}))
    data = Data(own, target, None if units is None else read_groups(units[rows], len(rows)))
    return NewSample(data, rows, predictions, findings, whole, profile)


def validate(
    result: Result, model: FittedModel, X: Any, y: Any, by: Any = None, **roles: Any
) -> ValidationRecord:
    """`by` names a column of `X`, or has a value for each row. The `roles` are those of `new_sample`."""
    frame = as_frame(X)
    if isinstance(by, str) and by not in frame:
        raise InputError(f"by names {by!r}, which is no column of X.")
    with noticing() as findings, stopping(model.accept):
        report_other_order(X, by=by)
        new = new_sample(result, model, X, y, **roles)
        target = new.data.target
        parts = _subgroups(frame[by] if isinstance(by, str) else by, len(frame), new.rows)
        thin = [name for name, own in parts.items() if target.take(own).information() < _FEW]
        if thin and target.information() >= _FEW:
            facts = {"subgroups": thin, "least": _FEW, "counted_as": target.counted_as}
            notify(Finding("thin_subgroups", facts=facts))
    findings[:0] = [each for each in result.findings if each.action == "accepted"]
    record = ValidationRecord(
        format_version=FORMAT_VERSION,
        rows=len(new.rows),
        features=list(model.features),
        metrics=new.metrics(),
        development=result.held_out["metrics"] if result.held_out else {},
        subgroups={name: Subgroup(rows=len(own), metrics=new.metrics(own)) for name, own in parts.items()},
        curves=evaluation_of(target).curves(new.predictions),
        profile=new.profile,
        training_profile={
            name: each for name, each in (model.profile or {}).items() if name in model.features
        },
        outcome=describe_outcome(target),
        notices=[in_words(finding.unquoted(), with_remedy=False) for finding in findings],
        accepted=accepted_among(findings),
    )
    if name := by if isinstance(by, str) else getattr(by, "name", None):
        record["by"] = str(name)
    return record


def accepted_among(findings: list[Finding]) -> list[str]:
    return sorted({each.code for each in findings if each.action == "accepted"})


def columns_to_judge(result: Result) -> list[str]:
    """The model's, and any others by which people and its training rows are known."""
    people = [result.data["grouped_by"]] if "grouped_by" in result.data else []
    return [*result.picked["features"], *people, *(result.sketch["columns"] if result.sketch else ())]


def _role(result: Result, frame: pd.DataFrame, role: str, given: Any) -> Any:
    """The weights or the groups: as given, or from the column that had them in training."""
    had_them = "effective_rows" in result.data if role == "sample_weight" else result.n_groups
    if given is not None or not had_them:
        return given
    name = result.roles.get(role, result.data.get("grouped_by") if role == "groups" else None)
    facts = {"argument": "weights" if role == "sample_weight" else role}
    is_there = name is not None and name in frame
    notify(Finding("role_found" if is_there else "role_absent", (name,) if name else (), facts))
    if not is_there:
        return None
    return frame[name] if role in result.roles else groups_of_people(frame[name])


def _as_sketched(result: Result, model: FittedModel, X: Any, own: pd.DataFrame) -> pd.DataFrame:
    """`own` has the model's columns, as it reads them. The others of X follow."""
    frame = as_frame(X)
    if not (model.is_named and has_names(X)):
        frame = frame.set_axis(model.columns, axis=1)
    others = without_blanks(frame.drop(columns=list(own), errors="ignore"), result.tick_boxes)
    return pd.concat([own, others], axis=1)


def _have_one_profile(new: TrainingProfile, model: FittedModel) -> bool:
    """A number's two levels play no part, since an earlier release's profile lacks them."""
    trained = model.profile or {}
    return all(
        name in trained
        and own == (trained[name] | {"levels": own["levels"]} if own["quantiles"] else trained[name])
        for name, own in new.items()
    )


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
