"""Tall tables: search a sample of the rows, then score the finalists against all of them."""

from numbers import Integral
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Rows, Split
from featurefront.data.samples import sample_rows, with_rare_rows
from featurefront.findings.notices import noticing
from featurefront.learners.learner import SAMPLE_ROWS
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks, Objectives

MOST_QUERIES = 5000
_MOST_FINALISTS = 30
_SECONDS_FOR_FINALISTS = 10  # nominal
_RARE_QUERIES, _MOST_TIMES_THE_QUERIES = 50, 5
_BLIND_TO_SHARES = ("balanced_accuracy", "recall", "recall_macro", "roc_auc", "roc_auc_ovo")


def check_max_rows(max_rows: Any) -> None:
    is_count = isinstance(max_rows, Integral) and int(max_rows) >= 20
    if not (is_count or max_rows is None or (isinstance(max_rows, str) and max_rows == "auto")):
        raise InputError(f"max_rows must be 'auto', None or a whole number of at least 20; got {max_rows!r}.")


def on_rows(problem: Problem, rows: Rows, cv: Any, seed: int, scoring: Any = None) -> Problem:
    """The same subsets, with the error measured on some rows (ascending)."""
    return Problem(problem.subsets, problem.trainer.on_rows(rows, cv, seed, scoring))


def sampled(problem: Problem, n_rows: int) -> Problem:
    """The problem on a stratified sample, or on whole groups. A list of splits is cut down to it."""
    strata, rng = problem.data.target.strata, np.random.default_rng([problem.seed, 3])
    rows = sample_rows(strata, n_rows, rng, problem.data.groups)
    rows = with_rare_rows(rows, strata, rng, problem.data.groups)
    if not isinstance(cv := problem.trainer.method.cv, Integral | None):
        cv = [[np.flatnonzero(np.isin(rows, side)) for side in split] for split in problem.splits]
    try:
        return on_rows(problem, rows, cv, problem.seed)
    except InputError as error:
        raise InputError(f"In a sample of {len(rows):,} rows: {error} Or raise max_rows.") from error


def some_rows(
    problem: Problem, n_rows: int, rng: np.random.Generator, groups: Rows | None, share: float = 1.0
) -> Rows:
    """A sample to judge features by. It keeps a rare class on a tall table, or if the scorer may need it."""
    strata = problem.data.target.strata
    rows = sample_rows(strata, n_rows, rng, groups)
    weighs_rows_alike = problem.trainer.scoring.name in (
        evaluation_of(problem.data.target).default_scoring,
        "neg_brier_score",
    )
    if weighs_rows_alike and len(strata) <= SAMPLE_ROWS:
        return rows
    return with_rare_rows(rows, strata, rng, groups, share)


def rescored(problem: Problem, searched: Problem) -> Problem:
    """The whole problem with the sample's front scored: in its own folds or, if those are slow, in a few."""
    front = searched.front()
    masks: Masks = front.masks[_finalists(searched.scale(front.objectives), problem.error_axis)]
    splits = problem.splits
    if len(masks) * problem.scorer.seconds(masks.sum(axis=1).mean()) > _SECONDS_FOR_FINALISTS:
        splits = _few_splits(problem)
    with noticing(silent=True):
        final = on_rows(problem, np.arange(len(problem.data)), splits, problem.seed)
    final.evaluate(masks)
    return final


def _few_splits(problem: Problem) -> list[Split]:
    """The last one, thinned; or as many as it takes to test enough rows of a rare class."""
    strata, name = problem.data.target.strata, problem.trainer.scoring.name
    sizes = np.bincount(strata)
    rare = np.where(sizes >= len(problem.splits), sizes, np.inf).argmin()  # one that every fold can have
    last = thinned(problem, problem.splits[-1])
    if name == "accuracy" or (strata[last.test] == rare).sum() >= _RARE_QUERIES:
        return [last]
    counts = np.cumsum([(strata[split.test] == rare).sum() for split in problem.splits[::-1]])
    splits = problem.splits[-1 - int(counts.searchsorted(_RARE_QUERIES)) :]
    if name not in _BLIND_TO_SHARES:  # more of one class would bias the score, so it takes more of all
        n_rows = min(_RARE_QUERIES * len(strata) // sizes[rare], _MOST_TIMES_THE_QUERIES * MOST_QUERIES)
        splits = splits[-1 - (n_rows - 1) // len(splits[-1].test) :]
        return [thinned(problem, split, n_rows // len(splits)) for split in splits]
    few = [thinned(problem, split, MOST_QUERIES // len(splits)).test for split in splits]
    return [
        Split(train, np.union1d(rows, test[strata[test] == rare][:_RARE_QUERIES]))
        for (train, test), rows in zip(splits, few, strict=True)
    ]


def thinned(problem: Problem, split: Split, n_rows: int | None = None) -> Split:
    """With all its training rows, and a stratified sample of its test rows if they are many."""
    rng, strata = np.random.default_rng([problem.seed, 4]), problem.data.target.strata[split.test]
    return Split(split.train, split.test[sample_rows(strata, n_rows or MOST_QUERIES, rng)])


def _finalists(points: Objectives, error_axis: int) -> NDArray[np.intp]:
    """Those that add least to the hypervolume leave, a few at a time. The lowest error stays."""
    places = np.arange(len(points))
    while len(places) > _MOST_FINALISTS:
        worth = moocore.hv_contributions(points[places], ref=max(1.1, points.max() + 0.1))
        worth[points[places, error_axis].argmin()] = np.inf
        n_leaving = max(1, (len(places) - _MOST_FINALISTS) // 4)
        places = np.sort(places[np.argsort(worth, kind="stable")[n_leaving:]])
    return places
