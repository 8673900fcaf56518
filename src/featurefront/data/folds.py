"""The splits on which every subset is scored."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, check_cv

from featurefront.arrays import Floats, Rows, Split
from featurefront.findings.notices import notify
from featurefront.messages import InputError, check_count, counted
from featurefront.metrics.scoring import Scoring
from featurefront.tables.frames import levels_of
from featurefront.targets.target import Target


def read_groups(groups: Any, n_rows: int) -> Rows | None:
    """Each row's group, as a number."""
    if groups is None:
        return None
    values = np.asarray(groups, dtype=object if isinstance(groups, list | tuple) else None)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"groups must hold one value for each of the {n_rows:,} rows; got shape {values.shape}."
        )
    values = values.ravel()
    if n_gaps := int(pd.isna(values).sum()):
        raise InputError(f"The group is missing in {counted(n_gaps, 'row')}. Fill it in, or leave them out.")
    is_typed = values.dtype.kind != "O"
    return np.unique(values, return_inverse=True)[1] if is_typed else levels_of(pd.Series(values))[0]


def read_weights(weights: Any, n_rows: int) -> Floats | None:
    if weights is None:
        return None
    try:
        values = np.array(weights.to_numpy() if hasattr(weights, "to_numpy") else weights)
        values = np.where(pd.isna(values), np.nan, values).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The weights (sample_weight) must be numbers: {error}.") from error
    if values.shape not in ((), (n_rows,)):
        raise InputError(
            f"sample_weight must hold one number for each of the {n_rows:,} rows; got shape {values.shape}."
        )
    values = np.broadcast_to(values, n_rows)
    for fault, is_bad in {
        "missing": np.isnan(values),
        "negative": values < 0,
        "infinite": np.isinf(values),
    }.items():
        if is_bad.any():
            raise InputError(
                f"The weight is {fault} in {counted(int(is_bad.sum()), 'row')}, first in data row "
                f"{is_bad.argmax() + 1}. A weight is a number of at least 0."
            )
    if not values.any():
        raise InputError("Every weight is zero, so no row is left.")
    return values


def make_splits(
    cv: Any,
    frame: pd.DataFrame,
    target: Target,
    least_rows: int,
    seed: int,
    groups: Rows | None = None,
    metric: Scoring | None = None,
    order: Rows | None = None,
) -> list[Split]:
    cv = 5 if cv is None else cv  # as in scikit-learn
    metric = metric or Scoring(None, target)
    if isinstance(cv, Integral):
        check_count("cv", cv, least=2)
        n_folds = _affordable_folds(int(cv), target, least_rows, groups, metric)
        splits = (
            splits_of(draw_folds(target, n_folds, seed, groups))
            if order is None
            else forward_splits(order, n_folds, groups, target, metric)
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
    _check_classes(splits, target, metric)
    return splits


def among_rows(cv: Any, rows: Rows, n_rows: int) -> Any:
    """`cv` for a table of which only these rows are left. Only splits that are given as indices change."""
    if len(rows) < n_rows and isinstance(cv, PredefinedSplit):
        cv = cv.split()
    if len(rows) == n_rows or isinstance(cv, str) or not isinstance(cv, Iterable):
        return cv
    sides = ([_rows(side, n_rows) for side in pair] for pair in cv)
    return [Split(*(rows.searchsorted(side[np.isin(side, rows)]) for side in pair)) for pair in sides]


def look_forward(splits: list[Split], order: Rows) -> bool:
    return all(len(train) and len(test) and order[train].max() < order[test].min() for train, test in splits)


def forward_splits(
    order: Rows, n_folds: int, groups: Rows | None, target: Target, metric: Scoring
) -> list[Split]:
    """The later half of the rows is tested, a block at a time, each on all that came before it.

    A group is tested only if it has no earlier row. A block that lacks what the metric needs joins the next.
    """
    ordered = np.sort(order)
    splits: list[Split] = []
    cuts = ordered[np.linspace(len(order) // 2, len(order), n_folds, endpoint=False).astype(int)]
    later = ordered[ordered > ordered[0]]
    start, *ends = np.unique([*cuts.clip(later[0]), ordered[-1] + 1]).tolist() if len(later) else [0]
    for end in ends:
        train, test = np.flatnonzero(order < start), np.flatnonzero((start <= order) & (order < end))
        test = test if groups is None else test[~np.isin(groups[test], groups[train])]
        if len(test) and np.isin(metric.needed_classes(), target.labels[test]).all():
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
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    affinities = (
        shares / np.maximum(counts.sum(axis=0), 1) + 1e-6 / len(labels) ** 2
    )  # the smaller fold wins ties
    held, fold_of_group = np.zeros((n_folds, counts.shape[1])), np.empty(len(counts), np.intp)
    for group in np.lexsort((np.random.default_rng(seed).random(len(counts)), -counts.sum(axis=1))):
        fold_of_group[group] = fold = (held * affinities[group]).sum(axis=1).argmin()
        held[fold] += counts[group]
    return fold_of_group[groups]


def sample_rows(strata: Rows, n_rows: int, rng: np.random.Generator, groups: Rows | None = None) -> Rows:
    """About `n_rows` rows, ascending: whole groups if there are any, and otherwise a part of each stratum."""
    if groups is not None:
        turns = rng.random(groups.max() + 1)[groups]
        return np.flatnonzero(turns <= np.sort(turns)[n_rows - 1])
    order = np.lexsort((rng.random(len(strata)), strata))
    sizes = np.bincount(strata)
    places = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata[order]]
    return np.sort(order[np.argsort(places / sizes[strata[order]], kind="stable")[:n_rows]])


def with_rare_rows(
    rows: Rows, strata: Rows, rng: np.random.Generator, groups: Rows | None = None, share: float = 1.0
) -> Rows:
    """A sample, topped up until each stratum has a tenth of an even part of it, or `share` of its own rows.

    A row brings its group, as long as the sample does not double.

    >>> with_rare_rows(np.arange(40), np.array([0] * 98 + [1] * 2), np.random.default_rng(0))[-3:].tolist()
    [39, 98, 99]
    """
    sizes, is_taken = np.bincount(strata), np.zeros(len(strata), bool)
    is_taken[rows] = True
    wanted = np.minimum(len(rows) // (10 * np.count_nonzero(sizes)), share * sizes).astype(int)
    units = np.arange(len(strata)) if groups is None else groups
    for stratum in np.argsort(sizes, kind="stable"):
        if (lacking := wanted[stratum] - np.count_nonzero(strata[is_taken] == stratum)) > 0:
            added = pd.unique(
                units[rng.permutation(np.flatnonzero(~is_taken & (strata == stratum)))[:lacking]]
            )
            fits = np.bincount(units)[added].cumsum() <= 2 * len(rows) - is_taken.sum()
            is_taken |= np.isin(units, added[fits])
    return np.flatnonzero(is_taken)


def parts_of(split: Split, target: Target, metric: Scoring, seed: int, groups: Rows | None) -> list[Split]:
    """Its test rows in up to ten like parts, each with all its training rows; none if they are too few."""
    strata = target.strata[split.test]
    n_parts = int(max(2, min(10, np.unique(strata, return_counts=True)[1].min())))
    units = np.arange(len(strata)) if groups is None else groups[split.test]
    folds = grouped_folds(strata, units, n_parts, seed)
    parts = [split.test[folds == fold] for fold in np.unique(folds)]
    parts = [part for part in parts if np.isin(metric.needed_classes(), target.labels[part]).all()]
    return [Split(split.train, part) for part in parts if len(part) > 1]


def _affordable_folds(wanted: int, target: Target, k: int, groups: Rows | None, metric: Scoring) -> int:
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
    for label in metric.needed_classes():
        count, name = len(np.unique(units[target.labels == label])), target.classes.tolist()[label]
        limits.append(
            (count, f"{counted(count, noun)} of the class {name!r}, which {metric.name} needs in each fold")
        )
    n_folds, cause = min(limits, key=lambda limit: limit[0])
    if n_folds < 2:
        raise InputError(f"The rows cannot be split into folds: there is only {cause}.")
    if n_folds < wanted:
        notify(f"With only {cause}, {n_folds} folds are used instead of {wanted}.")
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


def _check_classes(splits: list[Split], target: Target, metric: Scoring) -> None:
    needed = metric.needed_classes()
    for number, (_, test) in enumerate(splits, start=1):
        if len(absent := np.setdiff1d(needed, target.labels[test])):
            raise InputError(
                f"The scoring {metric.name} is not defined on split {number}, which has no test row of the "
                f"class {target.classes.tolist()[absent[0]]!r}. Use fewer or stratified folds, or another "
                "scoring."
            )
