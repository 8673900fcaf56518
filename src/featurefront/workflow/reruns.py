"""The whole procedure, run again on a part of the rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from featurefront.arrays import Floats, Rows, Split
from featurefront.audit.roles import audited
from featurefront.data.folds import sample_rows
from featurefront.estimators.base import Procedure
from featurefront.findings.notices import noticing
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.problem.problem import SelectionProblem
from featurefront.results.records import CheckpointFold, Pick
from featurefront.tables.frames import take_rows
from featurefront.workflow.evidence import BLANK, PICK, alternatives
from featurefront.workflow.flexible import flexible_predictions

_MOST_BLANKED = 25

Subsets = dict[str, tuple[str, ...]]  # by name


class UnfitFolds(InputError):
    """The table can be searched, but not the parts of it that an estimate needs."""


class Setting(NamedTuple):
    procedure: Procedure
    pick: Pick | None
    X: Any
    problem: SelectionProblem
    probes: Rows  # the rows that every run predicts


class Rerun(NamedTuple):
    record: (
        Any  # for a checkpoint, which holds no prediction. With it, a run is fitted again but not searched
    )
    features: tuple[str, ...]
    forecast: Floats  # of the probes
    predictions: dict[str, pd.DataFrame]  # of the test rows, by model


def run_fold(setting: Setting, task: tuple[int, Split, CheckpointFold | None]) -> Rerun:
    number, split, fold = task
    whole, is_model = setting.problem, setting.procedure._command == "fit"
    rows, target = take_rows(setting.X, whole.rows[split.test]), whole.target.take(split.test)
    try:
        with noticing(silent=True):
            procedure, problem, model = _select(setting, split.train, fold and list(fold["features"]))
            others = (
                fold.get("alternatives", {})
                if fold
                else alternatives(procedure.result_, problem)
                if is_model
                else {}
            )
            subsets: Subsets = {PICK: model.features} | {name: tuple(each) for name, each in others.items()}
            models = {each: problem.model(each) for each in {*subsets.values()} - {model.features}} | {
                model.features: model
            }
            by_subset = {
                features: evaluation_of(target).predictions(each, rows) for features, each in models.items()
            }
            predictions = {name: by_subset[features] for name, features in subsets.items()}
            predictions |= _rivals(setting, problem, model, split.test) if is_model else {}
            problem.metric = whole.metric
            if not fold and is_model:
                errors = [
                    problem.metric.error(models[subsets[name]], rows, target)
                    for name in (PICK, "all_columns")
                ]
            elif not fold:
                masks = [whole.frame.columns.isin(model.features), problem.constraints.usable]
                errors = problem.held_out_errors(rows, target.values, masks, target.weights).tolist()
            forecast = _forecast(setting, model)
    except InputError as error:
        raise UnfitFolds(
            f"In outer fold {number + 1}, of {len(split.train):,} training rows: {error}"
        ) from error
    fold = fold or CheckpointFold(
        features=model.features,
        error=errors[0],
        all_features_error=errors[1],
        majority_error=whole.baseline_error(whole.frame, whole.target, [split]),
        confusion=evaluation_of(target).confusion(predictions[PICK]),
        test_rows=len(split.test),
        alternatives=others,
    )
    return Rerun(fold | {"training_rows": len(split.train)}, model.features, forecast, predictions)


def run_resample(setting: Setting, task: tuple[int, list[str] | None]) -> Rerun | None:
    """On half of the rows, which varies as much as a new table of all would. None if that is too few."""
    whole, rng = setting.problem, np.random.default_rng([setting.problem.seed, 7, task[0]])
    try:
        with noticing(silent=True):
            model = _select(
                setting, sample_rows(whole.target.strata, len(whole.frame) // 2, rng, whole.groups), task[1]
            )[2]
            return Rerun(list(model.features), model.features, _forecast(setting, model), {})
    except InputError:
        return None


def _forecast(setting: Setting, model: FittedModel) -> Floats:
    whole = setting.problem
    return evaluation_of(whole.target).forecast(
        evaluation_of(whole.target).predictions(model, take_rows(setting.X, whole.rows[setting.probes]))
    )


def _rivals(
    setting: Setting, problem: SelectionProblem, model: FittedModel, test: Rows
) -> dict[str, pd.DataFrame]:
    frame, target = setting.problem.frame.take(test), setting.problem.target
    rivals = {"no_features": evaluation_of(problem.target).blind_predictions(len(test))}
    if model.additive:
        rivals["flexible"] = flexible_predictions(problem, frame)
    for name in model.features[:_MOST_BLANKED]:
        blanked = frame.copy(deep=False)
        blanked[name] = frame[name].where(np.zeros(len(frame), bool))
        rivals[f"{BLANK} {name}"] = evaluation_of(target).predictions(model, blanked)
    return rivals


def _select(
    setting: Setting, train: Rows, features: list[str] | None
) -> tuple[Procedure, SelectionProblem, FittedModel]:
    whole, procedure, pick = setting.problem, clone(setting.procedure), setting.pick
    X, y, given = (
        take_rows(setting.X, whole.rows[train]),
        whole.target.take(train).as_y(),
        whole.of_rows(train),
    )
    if True:  # what the whole table has set aside is not judged again, nor is its horizon
        given |= {
            "audit": False,
            "horizon": None,
            "exclude": [*whole.excluded, *audited(whole.set_aside)] or None,
            "tick_boxes": whole.tick_boxes,
        }
    if features:
        problem = procedure._pose(X, y, **given)
        return procedure, problem, problem.model(features)
    procedure._fit(X, y, **given)
    if pick and (pick["rule"], pick["limits"]) != (procedure.result_.pick["rule"], {}):
        procedure.choose(pick["rule"], **pick["limits"])
    procedure.model_.profile = None
    return procedure, procedure._problem, procedure.model_
