"""The splits on which every subset is scored."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, check_cv

from featurefront.arrays import Masks, Rows, Split
from featurefront.data.data import Data
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, check_count, counted
from featurefront.metrics.scoring import Scoring
from featurefront.tables.likeness import largest_usual
from featurefront.targets.target import Target


def make_splits(data: Data, cv: Any, scoring: Scoring, least_rows: int, seed: int) -> list[Split]:
    """Each has at least `least_rows` to train on, and among its test rows what the scoring needs."""
    frame, target, groups, order = data.frame, data.target, data.groups, data.order
    cv = 5 if cv is None else cv  # as in scikit-learn
    if isinstance(cv, Integral):
        check_count("cv", cv, least=2)
        n_folds = _affordable_folds(int(cv), target, least_rows, groups, scoring)
        splits = (
            splits_of(draw_folds(target, n_folds, seed, groups))
            if order is None
            else forward_splits(order, n_folds, groups, target, scoring)
        )
    elif isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv must be a number of folds, a splitter or a list of splits; got {cv!r}.")
    else:
        splits = _given_splits(cv, frame, target, groups)
    if order is not None and not look_forward(splits, order):
        raise InputError(
            "The rows have an order, but cv tests some on later rows. Give cv a number of folds."
        )
    _check_splits(splits, least_rows, groups)
    _check_classes(splits, target, scoring)
    return splits


def among_rows(cv: Any, is_used: Masks | None) -> Any:
    """`cv` for a table that has lost some rows. Only splits that are given as indices change."""
    if is_used is None:
        return cv
    if isinstance(cv, PredefinedSplit):
        cv = cv.split()
    if isinstance(cv, str) or not isinstance(cv, Iterable):
        return cv
    places = is_used.cumsum() - 1
    sides = ([_rows(side, len(is_used)) for side in pair] for pair in cv)
    return [Split(*(places[side[is_used[side]]] for side in pair)) for pair in sides]


def look_forward(splits: list[Split], order: Rows) -> bool:
    return all(len(train) and len(test) and order[train].max() < order[test].min() for train, test in splits)


def forward_splits(
    order: Rows, n_folds: int, groups: Rows | None, target: Target, scoring: Scoring
) -> list[Split]:
    """The later half of the rows is tested, a block at a time, each on all that came before it.

    A group is tested only if it has no earlier row. A block that lacks what the scoring needs joins the next.
    """
    ordered = np.sort(order)
    splits: list[Split] = []
    cuts = ordered[np.linspace(len(order) // 2, len(order), n_folds, endpoint=False).astype(int)]
    later = ordered[ordered > ordered[0]]
    start, *ends = np.unique([*cuts.clip(later[0]), ordered[-1] + 1]).tolist() if len(later) else [0]
    for end in ends:
        train, test = np.flatnonzero(order < start), np.flatnonzero((start <= order) & (order < end))
        test = test if groups is None else test[~np.isin(groups[test], groups[train])]
        if len(test) and np.isin(scoring.needed_classes(), target.labels[test]).all():
            splits, start = [*splits, Split(train, test)], end
    if not splits:
        cause = (
            "all rows have one date"
            if not len(later)
            else "the later rows lack a class"
            if groups is None
            else "no group begins late enough. Give the groups or the order alone"
        )
        raise InputError(f"No split can look forward: {cause}.")
    return splits


def splits_of(folds: Rows) -> list[Split]:
    return [Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]


def draw_folds(target: Target, n_folds: int, seed: int, groups: Rows | None) -> Rows:
    if groups is not None:
        return grouped_folds(target.strata, groups, n_folds, seed)
    return target.draw_folds(n_folds, seed)


def grouped_folds(labels: Rows, groups: Rows, n_folds: int, seed: int) -> Rows:
    """Each group in turn, the largest first, joins the fold that has least of its classes."""
    groups = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    # An outsized group counts for less, or its fold would get none of the other rows of its class.
    sizes = counts.sum(axis=1)
    counts *= np.minimum(1, largest_usual(sizes) / sizes)[:, None]
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    # The smaller fold wins ties.
    affinities = shares / np.maximum(counts.sum(axis=0), 1) + 1e-6 / len(labels) ** 2
    held, fold_of_group = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), np.intp)
    for group in np.lexsort((np.random.default_rng(seed).random(len(counts)), -sizes)):
        fold_of_group[group] = fold = (held * affinities[group]).sum(axis=1).argmin()
        held[fold] += counts[group]
    return fold_of_group[groups]


def parts_of(split: Split, target: Target, scoring: Scoring, seed: int, groups: Rows | None) -> list[Split]:
    """Its test rows in up to ten like parts, each with all its training rows; none if they are too few."""
    strata = target.strata[split.test]
    n_parts = int(max(2, min(10, np.unique(strata, return_counts=True)[1].min())))
    units = np.arange(len(strata)) if groups is None else groups[split.test]
    folds = grouped_folds(strata, units, n_parts, seed)
    parts = [split.test[folds == fold] for fold in np.unique(folds)]
    parts = [part for part in parts if np.isin(scoring.needed_classes(), target.labels[part]).all()]
    return [Split(split.train, part) for part in parts if len(part) > 1]


def _affordable_folds(wanted: int, target: Target, k: int, groups: Rows | None, scoring: Scoring) -> int:
    n_rows = len(target.labels)
    if n_rows < 2 * k:
        raise InputError(
            f"Too few rows: the table has {n_rows}, and two folds of {k} (n_neighbors) need at least {2 * k}."
        )
    units, noun = (np.arange(n_rows), "row") if groups is None else (groups, "group")
    limits = [
        (n_rows // k, counted(n_rows, "row")),
        (n_units := len(np.unique(units)), counted(n_units, noun)),
    ]
    for label in scoring.needed_classes():
        count, name = len(np.unique(units[target.labels == label])), target.classes.tolist()[label]
        limits.append(
            (count, f"{counted(count, noun)} of the class {name!r}, which {scoring.name} needs in each fold")
        )
    n_folds, cause = min(limits, key=lambda limit: limit[0])
    if n_folds < 2:
        raise InputError(f"The rows cannot be split into folds: there is only {cause}.")
    if n_folds < wanted:
        notify(Finding("fewer_folds", facts={"cause": cause, "folds": n_folds, "wanted": wanted}))
    return min(n_folds, wanted)


def _given_splits(cv: Any, frame: pd.DataFrame, target: Target, groups: Rows | None) -> list[Split]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")  # _check_splits says more
        try:
            pairs = list(check_cv(cv).split(frame, target.values, groups))
        except ValueError as error:
            raise InputError(f"cv could not split this table: {error}") from error
    return [Split(_rows(train, len(frame)), _rows(test, len(frame))) for train, test in pairs]


def _rows(indices: Any, n_rows: int) -> Rows:
    try:
        return np.arange(n_rows)[np.asarray(indices)] if len(indices) else np.arange(0)
    except IndexError as error:
        raise InputError(f"cv does not fit this table of {counted(n_rows, 'row')}: {error}.") from error


def _check_splits(splits: list[Split], least_rows: int, groups: Rows | None) -> None:
    if not splits:
        raise InputError("cv gave no splits. A generator of splits can be used only once: pass a list.")
    for number, (train, test) in enumerate(splits, start=1):
        if not len(test):
            raise InputError(f"Split {number} of cv has no test rows.")
        if len(train) < least_rows:
            raise InputError(
                f"Too few rows: split {number} trains on {len(train)}, and n_neighbors is {least_rows}."
            )
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise InputError(
                f"Split {number} of cv has rows of one group on both sides. With groups, give cv a number of "
                "folds, or a splitter such as StratifiedGroupKFold."
            )


def _check_classes(splits: list[Split], target: Target, scoring: Scoring) -> None:
    needed = scoring.needed_classes()
    for number, (_, test) in enumerate(splits, start=1):
        if len(absent := np.setdiff1d(needed, target.labels[test])):
            raise InputError(
                f"The scoring {scoring.name} is not defined on split {number}, which has no test row of the "
                f"class {target.classes.tolist()[absent[0]]!r}. "
                "Use fewer or stratified folds, or another scoring."
            )
