"""What the outer folds of a model say: its metrics, its rivals', and what more or fewer columns would buy."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Judge
from featurefront.picking.limits import PickLimits
from featurefront.picking.rules import choose
from featurefront.picking.stability import nogueira_index
from featurefront.problem.problem import SelectionProblem
from featurefront.results.records import Comparison, Evidence, Expectation, SampleSize, Stability
from featurefront.results.result import Result
from featurefront.tables.frames import is_numeric
from featurefront.targets.target import Target

PICK, BLANK = "pick", "blank"
_STRETCHES = 40
_SIZES = (*range(1, 11), 12, 15, 20, 25)
_SHARES_OF_INCOMPLETE_ROWS = (0.0, 0.05, 0.2, 0.5)


def alternatives(result: Result, problem: SelectionProblem) -> dict[str, list[str]]:
    """The other subsets that one fold's run offers: the best of each size, and the pick with fewer gaps."""
    subsets = {"all_columns": list(problem.frame.columns[problem.constraints.usable])}
    if problem.constraints.kept.any():
        subsets["kept"] = list(problem.frame.columns[problem.constraints.kept])
    ranked = result.front.sort_values(["error", "n_features", "missing"], kind="stable")["features"].tolist()
    for size in _SIZES:
        if features := next((each for each in ranked if len(each) <= size), None):
            subsets[f"max_features {size}"] = list(features)
    for share in _SHARES_OF_INCOMPLETE_ROWS if result.data["missing_cells"] else ():
        with suppress(InputError):  # the front has nothing within it
            picked = choose(result, "sufficient", PickLimits(max_incomplete_rows=share)).picked
            subsets[f"max_incomplete_rows {share}"] = list(picked["features"])
    return subsets


def gather_evidence(
    problem: SelectionProblem, held_out: pd.DataFrame, folds: Sequence[Mapping[str, pd.DataFrame]]
) -> Evidence:
    """`folds` has each fold's predictions by model, and `held_out` the `row` and `fold` of all in turn."""
    rows = held_out["row"].to_numpy()
    target = problem.target.take(rows)
    judge = Judge(target, held_out["fold"].to_numpy(), _units(problem, rows), is_nested=True)

    def joined(name: str) -> pd.DataFrame:
        return pd.concat([fold.get(name, fold[PICK]) for fold in folds], ignore_index=True)

    metrics = judge.metrics(picked := joined(PICK))
    evidence = Evidence(metrics=metrics, curves=evaluation_of(target).curves(picked))
    if "no_features" not in folds[0]:
        return evidence
    evidence |= Evidence(baselines={}, expected=[], without={})
    main = next(iter(metrics), "")
    for name in dict.fromkeys(name for fold in folds for name in fold if name != PICK):
        kind, _, detail = name.partition(" ")
        is_known = kind == BLANK or all(name in fold for fold in folds)
        if not (is_known and (value := judge.metrics(own := joined(name), [main]).get(main))):
            continue
        if kind == BLANK:
            evidence["without"][detail] = value
        elif detail:
            evidence["expected"].append(Expectation(limit=kind, most=float(detail), **value))
        elif gain := judge.difference(picked, own, main):
            evidence["baselines"][name] = Comparison(**value, gain=gain)
    if need := evaluation_of(target).needed_rows(count := _count_parameters(problem), picked):
        have = round(float(problem.target.effective_weights().sum()), 1)
        evidence["sample_size"] = SampleSize(
            needed=need.rows, rows=have, parameters=count, r2=need.r2, is_r2_assumed=need.is_r2_assumed
        )
    return evidence


def _units(problem: SelectionProblem, rows: Rows) -> Rows | None:
    """What is weighted as one: a group, a stretch of time, or a row that was tested more than once."""
    if problem.groups is not None:
        return problem.groups[rows]
    if problem.order is not None and len(np.unique(order := problem.order[rows])) >= _STRETCHES:
        return np.sort(order).searchsorted(order) * _STRETCHES // len(order)
    return rows if len(np.unique(rows)) < len(rows) else None


def _count_parameters(problem: SelectionProblem) -> int:
    """One for a number and for each level but the first, and one more for a gap that may predict."""
    usable = problem.frame.loc[:, problem.constraints.usable]
    levels = sum(usable[name].nunique() - 2 for name, dtype in usable.dtypes.items() if not is_numeric(dtype))
    gaps = np.count_nonzero(problem.gaps.counts[problem.constraints.usable]) * (
        problem.learner.gaps == "flag"
    )
    return max(1, int(usable.shape[1] + levels + gaps))


def stability_of(
    names: Sequence[str], subsets: Sequence[Sequence[str]], forecasts: Floats, are_folds: bool
) -> Stability:
    """`forecasts` are of shape (runs, outputs, rows)."""
    chosen = np.array([pd.Index(names).isin(each) for each in subsets])
    shares, moves = chosen.mean(axis=0), np.abs(forecasts - forecasts.mean(axis=0)).sum(axis=1).mean(axis=0)
    return Stability(
        n_resamples=len(subsets),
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


def enough_folds(target: Target, tests: Sequence[Rows]) -> int:
    """On a tall table a few folds hold so many rows that more would only cost time."""
    for count in range(1, len(tests)):
        rows = np.concatenate(tests[:count])
        if len(rows) >= 40_000 and target.take(rows).information() >= 2000:
            return count
    return len(tests)
