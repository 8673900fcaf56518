"""A run's model, recalibrated on a new site's rows, and judged on rows that the update did not see."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featurefront.audit.sketch import sketch_of
from featurefront.data.data import Data
from featurefront.data.dependence import design_effect
from featurefront.data.folds import make_splits
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify, stopping
from featurefront.learners.additive.signs import signs_by_name
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Judge
from featurefront.metrics.scoring import Scoring
from featurefront.model.formula import formula_of
from featurefront.results.records import Update
from featurefront.results.result import Result
from featurefront.targets.survival import Survival
from featurefront.workflow.recalibrating import recalibrated
from featurefront.workflow.validation import columns_to_judge, new_sample

_N_FOLDS, _LEAST_INFORMATION = 5, 5
_GUESSING = {"concordance": 0.5, "auc": 0.5, "calibration_slope": 0.0}


def check_updatable(result: Result) -> None:
    if not result.formula:
        raise InputError("Only an additive or linear model can be updated. Fit one, with fit.")


def update(result: Result, frozen: FittedModel, X: Any, y: Any, **roles: Any) -> Result:
    """The `roles` are those of `new_sample`."""
    check_updatable(result)
    assert frozen.additive
    new = new_sample(result, frozen, X, y, **roles)
    data, before = _fit_to_update_on(new.data, new.predictions), new.metrics()
    with noticing() as findings, stopping(frozen.accept):
        name = next((name for name in _GUESSING if name in before), None)
        if name and before[name]["high"] < _GUESSING[name]:
            notify(Finding("outcome_reversed", (result.target,)))
    frozen = frozen.with_terms(frozen.additive)
    frozen.profile, frozen.is_named = None, True  # the rows have been compared with it, and now have names
    signed = signs_by_name(result.learner["settings"].get("monotonic_cst"), result.feature_names) or {}
    with noticing(silent=True):
        model, method, factors = recalibrated(frozen, data.frame, data.target, signed)
        splits = make_splits(data, _N_FOLDS, Scoring(None, data.target), 2, result.seed)
        held_out = []
        for train, test in splits:
            own = recalibrated(frozen, data.frame.take(train), data.target.take(train), signed).model
            held_out.append(
                evaluation_of(data.target).predictions(frozen.with_terms(own), data.frame.take(test))
            )
    tested = data.take(np.concatenate([test for _, test in splits]))
    predictions = pd.concat(held_out, ignore_index=True)
    folds = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
    others = [name for name in columns_to_judge(result) if name in new.whole]
    record = Update(
        rows=len(data),
        method=method,
        factors={
            " and ".join(names): own
            for names, own in zip(model.contributors, factors.round(4).tolist(), strict=True)
        },
        before=before,
        metrics=Judge(tested.target, folds, tested.groups, is_nested=True).metrics(predictions),
        curves=evaluation_of(tested.target).curves(predictions),
        sketch=sketch_of(new.whole, data.target.values, list(data.frame), others),
        origin=result.to_json()["seal"],
    )
    return replace(
        result,
        formula=formula_of(model),
        other_formulas=[],
        unflagged=None,
        estimate=None,
        outdated_estimate=None,
        updates=[*result.updates, record],
        outcome=result.outcome and result.outcome | {"base_rate": data.target.base_rate()},
        findings=[
            *result.findings,
            *(each for each in (*new.findings, *findings) if each.action == "accepted"),
        ],
        training_file=None,
        training_path=None,
        reread=None,
    ).without_rows()


def _fit_to_update_on(data: Data, predictions: pd.DataFrame) -> Data:
    target = data.target
    if isinstance(target, Survival) and "risk" not in predictions:
        raise InputError(
            f"The new rows' follow-up ends before the horizon, {target.horizon:,.10g}, so they say "
            "nothing of the risk by then. Fit the model with an earlier horizon, and update that."
        )
    if (count := target.information()) < _LEAST_INFORMATION:
        raise InputError(
            f"An update needs at least {_LEAST_INFORMATION} {target.counted_as}, and there are {count:.0f}."
        )
    if (
        isinstance(target, Survival)
        and len(target.by_score()) > 1
        and (count := target.is_competing.sum()) < _LEAST_INFORMATION
    ):
        raise InputError(
            f"An update needs at least {_LEAST_INFORMATION} competing events too, and there are {count}."
        )
    # Such large groups are the new sites themselves, and the estimate is for more rows of those.
    if data.groups is None or np.bincount(data.groups).max() > len(data) / _N_FOLDS:
        return replace(data, groups=None)
    return replace(
        data, target=replace(target, design_effect=design_effect(data.frame, target.responses(), data.groups))
    )
