"""A problem and its subsets, in the plain values that a result holds."""

import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from featurefront import __version__
from featurefront.arrays import Floats
from featurefront.audit.shifts import profile_of
from featurefront.data.data import Data
from featurefront.data.folds import parts_of
from featurefront.learners.learner import Learner, LearnerRecord
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks
from featurefront.results.records import GapSummary, Outcome
from featurefront.settings import as_json
from featurefront.tables.frames import is_numeric
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target

_MOST_PATTERNS = 15
_MOST_COLUMNS_OF_A_PATTERN = 40


def front_table(problem: Problem, is_hurried: bool = False) -> pd.DataFrame:
    """A row for each subset of the problem's front, smallest first."""
    front = problem.front()
    errors = front.objectives[:, problem.error_axis]
    table = subset_table(problem, front.masks, errors, front.n_equivalent, is_hurried)
    return table.sort_values(["n_features", "error"], kind="stable", ignore_index=True)


def subset_table(
    problem: Problem,
    masks: Masks,
    errors: Floats | None = None,
    n_equivalent: Any = 0,
    is_hurried: bool = False,
) -> pd.DataFrame:
    errors = problem.scorer.errors(masks) if errors is None else errors
    table = pd.DataFrame({"features": [tuple(problem.data.frame.columns[mask]) for mask in masks]})
    for name in problem.free_objectives.reported:
        table[name] = errors if name == "error" else problem.free_objectives.measure(name, masks)
    table["complete_rows"] = problem.gaps.complete_rows(masks)
    table["error_se"] = _standard_errors(problem, masks, errors, is_hurried)
    table["n_equivalent"] = n_equivalent
    return table


def _standard_errors(problem: Problem, masks: Masks, errors: Floats, is_hurried: bool) -> Any:
    trainer, data = problem.trainer, problem.data
    splits = own = trainer.scored_splits
    if len(own) == 1 and trainer.scoring.name != "accuracy" and not is_hurried:
        splits = parts_of(own[0], data.target, trainer.scoring, problem.seed, data.groups)
    if own and (is_hurried or len(splits) < 2):
        # With no spread to go by, the error is taken for a proportion.
        n_tested = min(len(data), sum(len(split.test) for split in own))
        return np.round(np.sqrt(np.maximum(errors * (1 - errors), 0) / n_tested), 12)
    return (problem.scorer if splits is own else trainer.scorer_on(splits)).standard_errors(masks)


def describe_table(problem: Problem, stated_task: str | None) -> dict[str, Any]:
    """The fields of a `TableRecord`."""
    data, target = problem.data, problem.data.target
    return {
        "data": {
            "rows": len(data),
            "features": len(problem.feature_names),
            "missing_cells": int(problem.gaps.counts.sum()),
            "classes": len(target.class_names or ()) or None,
            **({"task": stated_task} if stated_task else {}),
            **target.facts(),
            **_describe_sampling(data),
        },
        "task": target.task,
        "target": target.name,
        "feature_names": list(problem.feature_names),
        "categorical": [name for name, dtype in data.frame.dtypes.items() if not is_numeric(dtype)],
        "excluded": problem.subsets.excluded,
        "set_aside": dict(data.set_aside),
        "gaps": _describe_gaps(problem),
        "outcome": describe_outcome(target),
        "n_groups": None if data.groups is None or data.n_repeats else int(data.groups.max()) + 1,
    }


def describe_outcome(target: Target) -> Outcome:
    values = pd.Series(target.own_times if isinstance(target, Survival) else target.plain_values)
    profile = profile_of((values.astype("category") if target.class_names else values).to_frame("y"))["y"]
    groups = {name: int(rows.sum()) for name, rows in target.outcome_groups().items() if rows.any()}
    return Outcome(profile=profile, base_rate=target.base_rate(), groups=groups)


def _describe_sampling(data: Data) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "repeated_rows": data.n_repeats,
        "grouped_by": data.grouped_by,
        "is_ordered": data.order is not None,
        "tick_boxes": dict(data.tick_boxes),
        "codes": {name: list(own) for name, own in data.codes.items()},
    }
    if data.target.weights is not None and "is_rate" not in data.target.facts():
        independent = replace(data.target, design_effect=1)
        facts["effective_rows"] = round(float(independent.effective_weights().sum()), 1)
    return {name: value for name, value in facts.items() if value}


def _describe_gaps(problem: Problem) -> GapSummary:
    """Each column's gaps, and the commonest combinations of gaps in the columns that have most."""
    counts = problem.gaps.counts
    gappiest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_COLUMNS_OF_A_PATTERN)]
    names = problem.data.frame.columns[gappiest]
    codes = np.zeros(len(problem.data), np.int64)
    for bit, name in enumerate(names):
        codes |= problem.data.frame[name].isna().to_numpy(np.int64) << bit
    patterns, sizes = np.unique(codes, return_counts=True)
    return {
        "counts": counts.tolist(),
        "complete_rows": int(problem.gaps.complete_rows(problem.constraints.usable[None])[0]),
        "pattern_columns": list(names),
        "patterns": [
            {
                "columns": list(names[patterns[each] >> np.arange(len(names)) & 1 > 0]),
                "rows": int(sizes[each]),
            }
            for each in np.argsort(-sizes, kind="stable")[:_MOST_PATTERNS]
        ],
    }


def describe_learner(learner: Learner) -> LearnerRecord:
    return LearnerRecord(
        name=learner.name,
        revision=learner.revision,
        settings=as_json(learner.settings()),
        description=learner.description,
        own_preparation=learner.own_preparation,
    )


@cache
def package_versions() -> dict[str, str]:
    others = {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "numba", "moocore")}
    return {"featurefront": __version__, "python": platform.python_version(), **others}
