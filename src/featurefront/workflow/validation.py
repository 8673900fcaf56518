"""A frozen model, judged on new rows."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurefront.audit.pairing import report_other_order
from featurefront.audit.shifts import profile_of
from featurefront.data.folds import read_groups, read_weights
from featurefront.findings.notices import noticing, notify
from featurefront.findings.registry import in_words
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError, counted, listed
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.curves import Curves
from featurefront.metrics.intervals import Judge
from featurefront.present.performance import headline
from featurefront.results.records import Interval, Subgroup, ValidationRecord
from featurefront.results.result import Result
from featurefront.store.files import check_room, write_files
from featurefront.store.storage import result_of
from featurefront.tables.frames import as_frame, levels_of, take_rows

FORMAT_VERSION = 1
_FEW, _MOST_SUBGROUPS = 30, 50


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """How a frozen model did on new rows.

    Attributes
    ----------
    metrics : dict
        As for `assess`.
    subgroups : dict
        The `rows` and `metrics` of each value of `by`.
    """

    record: ValidationRecord
    result: Result

    @property
    def metrics(self) -> dict[str, Interval]:
        return self.record["metrics"]

    @property
    def subgroups(self) -> dict[str, Subgroup]:
        return self.record["subgroups"]

    @property
    def curves(self) -> Curves:
        return self.record["curves"]

    def to_json(self) -> ValidationRecord:
        return self.record

    def save(self, file: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write its page: one HTML file, which opens with no network."""
        from featurefront.present.report.page import render_validation

        path = Path(file).expanduser()
        check_room(path.parent, [path.name], overwrite)
        write_files(path.parent, {path.name: render_validation(self.record, self.result)})

    def __repr__(self) -> str:
        return headline(self.metrics, f"On {counted(self.record['rows'], 'new row')}")


def validate(
    model: Any, X: Any, y: Any, *, by: Any = None, sample_weight: Any = None, groups: Any = None
) -> Validation:
    """Measure a fitted model on rows that it has never seen. The model is not changed.

    Parameters
    ----------
    model : a fitted predictor or selector, a Result, or the folder of a stored run
    X, y, sample_weight, groups
        As for `fit`. The intervals take a group's rows as one.
    by : column name or array of shape (rows,) or None
        Repeat the metrics for each of its values, such as the sites.

    Returns
    -------
    validation
        It has `metrics` as an estimate does, and `subgroups`. Its `save` writes a page.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from featurefront import ParetoRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> r2 = validate(ParetoRegressor().fit(X[:300], y[:300]), X[300:], y[300:]).metrics["r2"]
    >>> 0.3 < r2["low"] < r2["value"] < r2["high"] < 0.7
    True
    """
    result = result_of(model)
    frozen: FittedModel = getattr(model, "model_", None) or result.model()
    n_rows = len(frame := as_frame(X))
    given, of_rows = X, {"by": by, "sample_weight": sample_weight, "groups": groups}
    if isinstance(by, str) and by not in frame:
        raise InputError(f"by names {by!r}, which is no column of X.")
    names, weights, groups = (
        frame[by] if isinstance(by, str) else by,
        read_weights(sample_weight, n_rows),
        read_groups(groups, n_rows),
    )
    rows = np.arange(n_rows) if weights is None else np.flatnonzero(weights)
    X = X if len(rows) == n_rows else take_rows(X, rows)
    with noticing() as notices:
        report_other_order(given, y=y, **of_rows)
        target = replace(frozen.target.of_new_rows(y, n_rows), weights=weights).take(rows)
        columns = frozen.columns_of(X)[list(frozen.features)]
        with noticing(silent=True):
            predictions = evaluation_of(target).predictions(frozen, X)
        predictions = evaluation_of(target).judgeable(predictions)
        profile, parts = profile_of(columns), _subgroups(names, n_rows, rows)
        trained = {name: each for name, each in (frozen.profile or {}).items() if name in frozen.features}
        if profile == trained:
            notify(
                "These look like the training rows. If they are, the figures flatter, and validate nothing."
            )
        if (count := target.information()) < _FEW:
            notify(
                f"There are too few {target.counted_as} ({count:.0f}), so these figures are very uncertain. "
                "Aim for at least 100."
            )
        elif thin := [name for name, own in parts.items() if target.take(own).information() < _FEW]:
            notify(f"The figures of {listed(thin)} rest on under {_FEW} {target.counted_as}, and say little.")

    def metrics(places: Any) -> dict[str, Interval]:
        own = target.take(places)
        judge = Judge(own, np.zeros(len(places), np.intp), None if groups is None else groups[rows][places])
        with noticing(silent=True):
            return judge.metrics(evaluation_of(own).judgeable(predictions.take(places)))

    record = ValidationRecord(
        format_version=FORMAT_VERSION,
        rows=len(rows),
        features=list(frozen.features),
        metrics=metrics(np.arange(len(rows))),
        development=result.estimate.get("metrics", {}) if result.estimate else {},
        subgroups={name: Subgroup(rows=len(own), metrics=metrics(own)) for name, own in parts.items()},
        curves=evaluation_of(target).curves(predictions),
        profile=profile,
        training_profile=trained,
        notices=list(map(in_words, notices)),
    )
    return Validation(record, result)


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
