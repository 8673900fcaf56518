"""The estimate that the outer folds give: the pick's metrics, its rivals', and what other subsets buy."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from featurefront.arrays import Rows
from featurefront.data.data import Data
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Judge
from featurefront.picking.stability import nogueira_index
from featurefront.problem.problem import Problem
from featurefront.results.records import (
    CheckpointFold,
    Comparison,
    Estimate,
    Expectation,
    SampleSize,
    Stability,
)
from featurefront.tables.frames import is_numeric
from featurefront.targets.target import Target
from featurefront.workflow.by_group import by_group
from featurefront.workflow.reruns import BLANK, PICK, Rerun

_STRETCHES = 40


def estimate_of(
    problem: Problem, held_out: pd.DataFrame, reruns: Sequence[Rerun], leader: str | None
) -> Estimate:
    """`held_out` has the `row` and the `fold` of each rerun's test rows in turn.

    The `leader` is the main metric, if that is not the target's first.
    """
    data, scoring, rows = problem.data, problem.trainer.scoring.name, held_out["row"].to_numpy()
    evaluation = evaluation_of(target := data.target.take(rows))
    judge = Judge(target, held_out["fold"].to_numpy(), _units(data, rows), is_nested=True)
    picked = joined(reruns, PICK)
    metrics = (judge.metrics(picked, [leader]) if leader else {}) | judge.metrics(picked)
    rivals = _rivals(judge, reruns, next(iter(metrics), ""))
    folds = _of_folds([rerun.fold for rerun in reruns if rerun.fold], target)
    own = {"metrics": metrics, "curves": evaluation.curves(picked), "scoring": scoring}
    estimate = cast(Estimate, own | rivals | folds)
    if metrics and (groups := by_group(data, rows, held_out["fold"].to_numpy(), picked, next(iter(metrics)))):
        estimate["by_group"] = groups
    if need := evaluation.needed_rows(count := _count_parameters(problem), picked):
        have = round(float(data.target.effective_weights().sum()), 1)
        estimate["sample_size"] = SampleSize(
            needed=need.rows, rows=have, parameters=count, r2=need.r2, is_r2_assumed=need.is_r2_assumed
        )
    return estimate


def joined(reruns: Sequence[Rerun], name: str) -> pd.DataFrame:
    """A fold whose pick lacks a column predicts the same with that column blank."""
    each_fold = [rerun.predictions.get(name, rerun.predictions[PICK]) for rerun in reruns]
    return pd.concat(each_fold, ignore_index=True)


def _rivals(judge: Judge, reruns: Sequence[Rerun], main: str) -> dict[str, Any]:
    """The main metric of the baselines, of the picks within limits, and with a column blank."""
    baselines, expected, without, picked = {}, [], {}, joined(reruns, PICK)
    for name in dict.fromkeys(name for rerun in reruns for name in rerun.predictions if name != PICK):
        kind, _, detail = name.partition(" ")
        is_known = kind == BLANK or all(name in rerun.predictions for rerun in reruns)
        if not (is_known and (value := judge.metrics(own := joined(reruns, name), [main]).get(main))):
            continue
        if kind == BLANK:
            without[detail] = value
        elif detail:
            expected.append(Expectation(limit=kind, most=float(detail), **value))
        elif gain := judge.gain(picked, own, main):
            baselines[name] = Comparison(**value, gain=gain)
    beaten = [name for name, each in baselines.items() if each["gain"]["low"] > 0]
    verdicts = {"beats_majority": "no_features" in beaten, "beats_all_features": "all_columns" in beaten}
    return {"baselines": baselines, "expected": expected, "without": without, **verdicts}


def _of_folds(folds: list[CheckpointFold], target: Target) -> dict[str, Any]:
    """The errors in the run's scoring, and for classes the pooled counts."""
    table = pd.DataFrame(folds).drop(columns=["alternatives", "confusion"], errors="ignore")
    table["features"] = table["features"].map(tuple)
    summary = {name: float(table[name].mean()) for name in ("error", "majority_error", "all_features_error")}
    summary["error_sd"] = float(table["error"].std()) if len(table) > 1 else 0.0
    by_class: dict[str, Any] = dict.fromkeys(("classes", "confusion", "recall"))
    if target.class_names:
        counts = np.sum([np.array(fold["confusion"]) for fold in folds], axis=0).tolist()
        by_class = {
            "classes": list(map(str, target.class_names)),
            "confusion": counts,
            "recall": [row[place] / sum(row) if any(row) else None for place, row in enumerate(counts)],
        }
    return {**summary, "folds": table.to_dict("records"), **by_class}


def _units(data: Data, rows: Rows) -> Rows | None:
    """What is weighted as one: a group, a stretch of time, or a row that was tested more than once."""
    if data.groups is not None:
        return data.groups[rows]
    if data.order is not None and len(np.unique(order := data.order[rows])) >= _STRETCHES:
        return np.sort(order).searchsorted(order) * _STRETCHES // len(order)
    return rows if len(np.unique(rows)) < len(rows) else None


def _count_parameters(problem: Problem) -> int:
    """One for a number and for each level but the first, and one more for a gap that may predict."""
    usable = problem.data.frame[problem.subsets.searched]
    count = sum(
        1 if is_numeric(dtype) else usable[name].nunique() - 1 for name, dtype in usable.dtypes.items()
    )
    if problem.trainer.learner.gaps == "flag":
        count += np.count_nonzero(problem.gaps.counts[problem.constraints.usable])
    return max(1, int(count))


def stability_of(names: Sequence[str], reruns: Sequence[Rerun], are_folds: bool) -> Stability:
    forecasts = np.array([rerun.forecast for rerun in reruns])  # of shape (reruns, outputs, rows)
    chosen = np.array([pd.Index(names).isin(rerun.features) for rerun in reruns])
    shares, moves = chosen.mean(axis=0), np.abs(forecasts - forecasts.mean(axis=0)).sum(axis=1).mean(axis=0)
    return Stability(
        n_resamples=len(reruns),
        are_folds=are_folds,
        frequency={
            names[place]: float(shares[place])
            for place in np.argsort(-shares, kind="stable")
            if shares[place]
        },
        stability=nogueira_index(chosen),
        movement=float(moves.mean()),
        largest_movement=float(np.quantile(moves, 0.95)),
    )
