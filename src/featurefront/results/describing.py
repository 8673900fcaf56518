"""A problem and its subsets, in the plain values that a result holds."""

import hashlib
import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront import __version__
from featurefront.data.folds import parts_of
from featurefront.learners.learner import Learner, LearnerRecord
from featurefront.problem.problem import SelectionProblem
from featurefront.problem.space import Masks
from featurefront.results.records import Gaps
from featurefront.settings import as_json
from featurefront.tables.frames import is_numeric

_MOST_PATTERNS = 15
_MOST_COLUMNS_OF_A_PATTERN = 40


def front_table(problem: SelectionProblem, skips_rescoring: bool = False) -> pd.DataFrame:
    """A row for each subset of the problem's front, smallest first."""
    front = problem.front()
    errors = front.objectives[:, problem.error_axis]
    table = subset_table(problem, front.masks, errors, front.n_equivalent, skips_rescoring)
    return table.sort_values(["n_features", "error"], kind="stable", ignore_index=True)


def subset_table(
    problem: SelectionProblem,
    masks: Masks,
    errors: NDArray[np.float64] | None = None,
    n_equivalent: Any = 0,
    skips_rescoring: bool = False,
) -> pd.DataFrame:
    errors = problem.scorer.errors(masks) if errors is None else errors
    table = pd.DataFrame({"features": [tuple(problem.frame.columns[mask]) for mask in masks]})
    for name in problem.free_objectives.reported:
        table[name] = errors if name == "error" else problem.free_objectives.measure(name, masks)
    table["complete_rows"] = problem.gaps.complete_rows(masks)
    table["error_se"] = _standard_errors(problem, masks, errors, skips_rescoring)
    table["n_equivalent"] = n_equivalent
    return table


def _standard_errors(
    problem: SelectionProblem, masks: Masks, errors: NDArray[np.float64], skips_rescoring: bool
) -> Any:
    if problem.scorer.tolerance is not None:
        return problem.scorer.tolerance
    splits = problem.splits
    if len(splits) == 1 and problem.metric.name != "accuracy" and not skips_rescoring:
        splits = parts_of(splits[0], problem.target, problem.metric, problem.seed, problem.groups)
    if skips_rescoring or len(splits) < 2:
        # With no spread to go by, the error is taken for a proportion.
        n_tested = min(len(problem.frame), sum(len(split.test) for split in problem.splits))
        return np.round(np.sqrt(np.maximum(errors * (1 - errors), 0) / n_tested), 12)
    scorer = problem.scorer if splits is problem.splits else problem.scorer_on(splits)
    return np.round(scorer.split_errors(masks).std(axis=1, ddof=1) / np.sqrt(len(splits)), 12)


def describe_problem(problem: SelectionProblem) -> dict[str, Any]:
    """The fields of a result that no search changes."""
    return {
        "data": {
            "rows": len(problem.frame),
            "features": len(problem.feature_names),
            "missing_cells": int(problem.gaps.counts.sum()),
            "classes": len(problem.target.class_names or ()) or None,
            **problem.target.facts(),
            **_describe_sampling(problem),
        },
        "task": problem.target.task,
        "learner": describe_learner(problem.learner),
        "target": problem.target.name,
        "objectives": list(problem.objectives),
        "scoring": problem.metric.name,
        "feature_names": list(problem.feature_names),
        "categorical": [name for name, dtype in problem.frame.dtypes.items() if not is_numeric(dtype)],
        "excluded": problem.excluded,
        "set_aside": problem.set_aside,
        "gaps": _describe_gaps(problem),
        "n_groups": None if problem.groups is None or problem.n_repeats else int(problem.groups.max()) + 1,
        "n_splits": len(problem.splits) if problem.needs_folds else 0,
        "seed": problem.seed,
        "data_hash": hash_data(problem),
        "versions": dict(package_versions()),
    }


def _describe_sampling(problem: SelectionProblem) -> dict[str, Any]:
    weights = problem.target.weights
    facts = {
        "effective_rows": weights is not None
        and round(float(replace(problem.target, design_effect=1).effective_weights().sum()), 1),
        "repeated_rows": problem.n_repeats,
        "is_ordered": problem.order is not None,
        "tick_boxes": dict(problem.tick_boxes),
    }
    return {name: value for name, value in facts.items() if value}


def _describe_gaps(problem: SelectionProblem) -> Gaps:
    """Each column's gaps, and the commonest combinations of gaps in the columns that have most."""
    counts = problem.gaps.counts
    gappiest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_COLUMNS_OF_A_PATTERN)]
    names = problem.frame.columns[gappiest]
    codes = problem.frame[names].isna().to_numpy(bool) @ (1 << np.arange(len(names)))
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


def hash_data(problem: SelectionProblem) -> str:
    """SHA-256 over the names, the cells, the target, the groups, the weights and the order."""
    digest = hashlib.sha256(repr(problem.feature_names).encode())
    numbers = problem.frame.select_dtypes(["integer", "floating"], exclude="timedelta")
    for start in range(0, len(numbers), step := max(1000, 2**20 // max(1, numbers.shape[1]))):
        part = numbers.iloc[start : start + step].to_numpy(np.float64, na_value=np.nan)
        digest.update(np.ascontiguousarray(part).tobytes())
    others = (
        [column for name, column in problem.frame.items() if name not in numbers]
        if numbers.size < problem.frame.size
        else []
    )
    others += [pd.Series(each) for each in (problem.target.weights, problem.order) if each is not None]
    values = problem.target.values
    outcome = pd.DataFrame(values) if values.dtype.names else pd.Series(values)
    for column in (*others, outcome, pd.Series(problem.groups, dtype=float)):
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()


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
