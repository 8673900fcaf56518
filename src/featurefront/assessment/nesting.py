"""Nested cross-validation: the whole procedure is run again on each outer fold's training rows."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit
from sklearn.utils import _safe_indexing

from featurefront.assessment.assessment import Assessment, Fold
from featurefront.messages import InputError, noticing
from featurefront.parallel import Workers
from featurefront.problem.folds import Split, make_splits
from featurefront.problem.problem import SelectionProblem
from featurefront.problem.tall import thinned
from featurefront.results.checkpoint import Checkpoint
from featurefront.selectors.base import BaseSelector
from featurefront.terminal import progress


class UnfitFolds(InputError):
    """The table can be searched, but not the parts of it that an estimate needs."""


class _Procedure(NamedTuple):
    selector: BaseSelector
    pick: dict[str, Any] | None
    X: Any
    problem: SelectionProblem


def assess(selector: BaseSelector, X: Any, y: Any, groups: Any = None, cv: Any = 5) -> Assessment:
    """Estimate the error on new rows of the selector's whole procedure: preparation, search and pick.

    It costs one fit for each fold. The selector is left as it is; if it is fitted, the rule and limits
    of its last `choose` are assessed.

    Parameters
    ----------
    selector : ParetoSelector or GeneticSelector
        Its `random_state` also shuffles the outer folds.
    X, y, groups
        As for `fit`. One group's rows never straddle outer or inner folds.
    cv : int or splitter
        The outer folds.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featurefront import ParetoSelector
    >>> estimate = assess(ParetoSelector(random_state=0), *load_iris(return_X_y=True))
    >>> estimate.error < 0.1, round(estimate.majority_error, 2)
    (True, 0.67)
    """
    return nest(selector, X, y, groups, cv)


def nest(
    selector: BaseSelector, X: Any, y: Any, groups: Any, cv: Any = 5, checkpoint: Checkpoint | None = None
) -> Assessment:
    _check_selector(selector)
    stored = getattr(selector, "result_", None)
    inner = clone(selector).set_params(verbose=False, **({"random_state": stored.seed} if stored else {}))
    with noticing(silent=True):  # `fit` gives the table's notices
        problem = inner._pose(X, y, groups)
    inner.set_params(random_state=problem.seed)
    splits = _outer_splits(problem, cv, inner.max_rows is not None)
    workers = Workers(_Procedure(inner, stored.pick if stored else None, X, problem), n_jobs=1)
    if workers.cluster:  # otherwise the folds take turns, each on every core
        inner.set_params(n_jobs=1)
    folds = checkpoint.folds if checkpoint else {}
    waiting = [(number, split) for number, split in enumerate(splits) if number not in folds]
    with progress("Estimating the error", len(splits), selector.verbose) as show:
        for place, fold in workers.as_completed(_run_fold, waiting):
            folds[waiting[place][0]] = fold
            if checkpoint:
                checkpoint.keep_fold(waiting[place][0], fold)
            show(len(folds))
    classes = None if problem.target.is_regression else problem.target.classes.tolist()
    run = inner._identity(problem) | {"pick": stored.pick if stored else None}
    return Assessment.of([folds[number] for number in range(len(splits))], classes, run)


def _check_selector(selector: Any) -> None:
    if not isinstance(selector, BaseSelector):
        raise InputError(
            f"assess takes a ParetoSelector or a GeneticSelector; got a {type(selector).__name__}."
        )
    is_general = isinstance(selector.cv, Integral | None) or hasattr(selector.cv, "split")
    if not is_general or isinstance(selector.cv, PredefinedSplit):
        raise InputError(
            "The selector's cv is a list of indices, which fits one table only, and assess fits parts of "
            "it. Give cv a number of folds or a splitter."
        )


def _outer_splits(problem: SelectionProblem, cv: Any, may_sample: bool) -> list[Split]:
    seed = int(np.random.default_rng([problem.seed, 5]).integers(2**31))  # apart from the search's folds
    k = problem.learner.k or 2
    try:
        splits = make_splits(cv, problem.frame, problem.target, k, seed, problem.groups, problem.scoring)
    except InputError as error:
        raise UnfitFolds(f"For the outer folds: {error}") from error
    return [thinned(problem, split) for split in splits] if may_sample else splits


def _run_fold(procedure: _Procedure, numbered: tuple[int, Split]) -> Fold:
    number, split = numbered
    whole, (train, test) = procedure.problem, split
    values = whole.target.values
    y = values[train] if whole.target.is_regression else pd.Series(pd.Categorical(values[train]))
    groups = None if whole.groups is None else whole.groups[train]
    try:
        with noticing(silent=True):
            fitted = clone(procedure.selector).fit(_safe_indexing(procedure.X, train), y, groups)
            if procedure.pick:
                fitted.choose(procedure.pick["rule"], **procedure.pick["limits"])
    except InputError as error:
        raise UnfitFolds(f"In outer fold {number + 1}, of {len(train):,} training rows: {error}") from error
    rows, problem = _safe_indexing(procedure.X, test), fitted._problem
    errors = problem.held_out_errors(rows, values[test], [fitted.get_support(), problem.constraints.usable])
    confusion = None
    if not whole.target.is_regression:
        confusion = np.zeros((len(whole.target.classes),) * 2, int)
        predicted = whole.target.classes.searchsorted(fitted.model_.predict(rows))
        np.add.at(confusion, (whole.target.labels[test], predicted), 1)
    return Fold(
        features=list(fitted.result_.picked["features"]),
        error=float(errors[0]),
        all_features_error=float(errors[1]),
        majority_error=whole.baseline_error(whole.frame, whole.target, [split]),
        confusion=None if confusion is None else confusion.tolist(),
        test_rows=len(test),
    )
