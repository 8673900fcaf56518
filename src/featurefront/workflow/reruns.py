"""The whole procedure, run again on a part of the rows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows, Split
from featurefront.data.data import Data
from featurefront.data.samples import sample_rows
from featurefront.findings.notices import noticing
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.scoring import Scoring
from featurefront.picking.limits import PickLimits
from featurefront.picking.rules import choose
from featurefront.problem.problem import Problem
from featurefront.problem.trainer import baseline_error
from featurefront.results.records import CheckpointFold
from featurefront.results.result import Result
from featurefront.workflow.flexible import flexible_predictions
from featurefront.workflow.picks import chosen
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import pose, without_useless
from featurefront.workflow.searching import search

PICK, BLANK = "pick", "blank"
SIZES = (*range(1, 11), 12, 15, 20, 25)
_FEWER_SIZES = (1, 2, 3, 5, 8, 12, 25)
_SHARES_OF_INCOMPLETE_ROWS = (0.0, 0.05, 0.2, 0.5)
_MOST_BLANKED = 25


class UnfitFolds(InputError):
    """The table can be searched, but not the parts of it that an estimate needs."""


class Setting(NamedTuple):
    """What all the reruns share."""

    plan: Plan
    data: Data
    rule: str
    limits: PickLimits
    scoring: Scoring  # of the folds' errors
    leader: str | None  # the main metric, unless that is the target's first
    probes: Rows  # the rows that every rerun predicts


class Rerun(NamedTuple):
    features: tuple[str, ...]
    forecast: Floats  # of the probes
    predictions: dict[str, pd.DataFrame]  # of the test rows, by model
    fold: CheckpointFold | None = None


def run_fold(setting: Setting, task: tuple[int, Split, CheckpointFold | None]) -> Rerun:
    """A fold that a checkpoint has is fitted again, since no prediction is stored, but is not searched."""
    number, split, fold = task
    try:
        with noticing(silent=True):
            return _tested(setting, split, fold)
    except InputError as error:
        where = f"In outer fold {number + 1}, of {len(split.train):,} training rows"
        raise UnfitFolds(f"{where}: {error}") from error


def run_resample(setting: Setting, task: tuple[int, list[str] | None]) -> Rerun | None:
    """On half of the rows, which varies as much as a new table of all would. None if that is too few."""
    (number, features), data = task, setting.data
    rng = np.random.default_rng([setting.plan.method.seed, 7, number])
    with suppress(InputError), noticing(silent=True):
        half = sample_rows(data.target.strata, len(data) // 2, rng, data.groups)
        problem, picked, _ = _selected(setting, half, features)
        return Rerun(picked, _forecast(setting, problem.trainer.model(picked)), {})
    return None


def _selected(
    setting: Setting, rows: Rows, known: Sequence[str] | None
) -> tuple[Problem, tuple[str, ...], Result | None]:
    """The problem on these rows, and its pick. The audit's decisions hold, and it is not repeated."""
    plan = setting.plan
    part = without_useless(setting.data.as_table(rows), plan.subsets, ("empty", "constant"))
    if known:
        return pose(part, plan.subsets, plan.method), tuple(known), None
    run = chosen(search(plan, part), setting.rule, setting.limits)
    return run.problem, run.result.picked["features"], run.result


def _tested(setting: Setting, split: Split, fold: CheckpointFold | None) -> Rerun:
    problem, picked, result = _selected(setting, split.train, fold["features"] if fold else None)
    test = setting.data.take(split.test)
    quicker = problem.trainer.learner.for_comparing()
    model_of = cache(
        lambda features: problem.trainer.model(features, None if features == picked else quicker)
    )
    evaluation = evaluation_of(test.target)
    predict = cache(
        lambda features: evaluation.predictions_for(setting.leader, model_of(features), test.frame)
    )
    others = _alternatives(result, _FEWER_SIZES if test.target.has_many_classes else SIZES) if result else {}
    if fold:
        others = fold.get("alternatives", {})
    subsets = {"all_columns": problem.subsets.searched, **others}
    if kept := problem.subsets.columns.named(problem.constraints.kept):
        subsets["kept"] = kept
    predictions = {PICK: evaluation.predictions(model_of(picked), test.frame)}
    predictions |= {name: predict(tuple(features)) for name, features in subsets.items()}
    predictions |= _rivals(setting, split, problem, model_of(picked))
    if not fold:
        error, all_features_error = _errors(setting, problem, test, picked, model_of)
        fold = CheckpointFold(
            features=picked,
            error=error,
            all_features_error=all_features_error,
            majority_error=baseline_error(setting.data.target, [split], setting.scoring),
            confusion=evaluation.confusion(predictions[PICK]),
            test_rows=len(split.test),
            alternatives=others,
        )
    fold["training_rows"] = len(split.train)
    return Rerun(picked, _forecast(setting, model_of(picked)), predictions, fold)


def _errors(
    setting: Setting,
    problem: Problem,
    test: Data,
    picked: tuple[str, ...],
    model_of: Callable[[tuple[str, ...]], FittedModel],
) -> list[float]:
    """Of the pick, and of all columns."""
    masks = np.array([test.frame.columns.isin(picked), problem.constraints.usable])
    return list(problem.trainer.held_out_errors(test, masks, setting.scoring, model_of).tolist())


def _alternatives(result: Result, sizes: Sequence[int]) -> dict[str, list[str]]:
    """The other subsets that a fold's front offers: the best of each size, and picks with fewer gaps."""
    subsets = {}
    ranked = result.front.sort_values(["error", "n_features", "missing"], kind="stable")["features"].tolist()
    for size in sizes:
        if features := next((each for each in ranked if len(each) <= size), None):
            subsets[f"max_features {size}"] = list(features)
    for share in _SHARES_OF_INCOMPLETE_ROWS if result.data["missing_cells"] else ():
        with suppress(InputError):  # the front has nothing within it
            within = choose(result, result.default_rules["limits"], PickLimits(max_incomplete_rows=share))
            subsets[f"max_incomplete_rows {share}"] = list(within.picked["features"])
    return subsets


def _rivals(setting: Setting, split: Split, problem: Problem, model: FittedModel) -> dict[str, pd.DataFrame]:
    """The predictions of no features, of trees, of a score's curves, and with each column blank."""
    frame, target = setting.data.frame.take(split.test), setting.data.target
    rivals = {"no_features": evaluation_of(target.take(split.train)).blind_predictions(len(frame))}
    if model.additive and not setting.leader:  # trees are judged by the first metric only
        rivals["flexible"] = flexible_predictions(problem, frame)
    if model.additive and model.additive.per_point:
        curves = problem.trainer.model(model.features, problem.trainer.learner.without_points())
        rivals["curves"] = evaluation_of(target).predictions_for(setting.leader, curves, frame)
    for name in model.features[:_MOST_BLANKED]:
        blanked = frame.copy(deep=False)
        blanked[name] = frame[name].where(np.zeros(len(frame), bool))
        rivals[f"{BLANK} {name}"] = evaluation_of(target).predictions_for(setting.leader, model, blanked)
    return rivals


def _forecast(setting: Setting, model: FittedModel) -> Floats:
    evaluation = evaluation_of(setting.data.target)
    return evaluation.forecast(evaluation.predictions(model, setting.data.frame.take(setting.probes)))
