"""The splits on which every subset is scored."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, check_cv

from featurefront.messages import InputError, check_count, counted, notify
from featurefront.tables.target import Target


class Split(NamedTuple):
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def make_splits(cv: Any, frame: pd.DataFrame, target: Target, n_neighbors: int, seed: int) -> list[Split]:
    cv = 5 if cv is None else cv  # as in scikit-learn
    if isinstance(cv, Integral):
        check_count("cv", cv, least=2)
        n_folds = _affordable_folds(int(cv), len(frame), n_neighbors)
        folds = stratified_folds(target.labels, n_folds, seed)
        splits = [
            Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(n_folds)
        ]
    elif isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv must be a number of folds, a splitter or a list of splits; got {cv!r}.")
    else:
        pairs = check_cv(cv).split(frame, target.values)
        splits = [Split(_rows(train, len(frame)), _rows(test, len(frame))) for train, test in pairs]
    _check_splits(splits, n_neighbors)
    return splits


def stratified_folds(labels: NDArray[np.intp], n_folds: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Where scikit-learn can stratify, these are its folds."""
    folds = np.empty(len(labels), np.intp)
    if np.unique(labels, return_counts=True)[1].min() >= n_folds:
        splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        for fold, (_, test) in enumerate(splitter.split(labels, labels)):
            folds[test] = fold
    else:
        dealing_order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
        folds[dealing_order] = np.arange(len(labels)) % n_folds
    return folds


def _affordable_folds(wanted: int, n_rows: int, n_neighbors: int) -> int:
    if n_rows < 2 * n_neighbors:
        raise InputError(
            f"Too few rows: the table has {n_rows}, and two folds with n_neighbors={n_neighbors} "
            f"need at least {2 * n_neighbors}."
        )
    n_folds = min(wanted, n_rows // n_neighbors)
    if n_folds < wanted:
        notify(f"With only {counted(n_rows, 'row')}, {n_folds} folds are used instead of {wanted}.")
    return n_folds


def _rows(indices: Any, n_rows: int) -> NDArray[np.intp]:
    try:
        return np.arange(n_rows)[np.asarray(indices)] if len(indices) else np.arange(0)
    except IndexError as error:
        raise InputError(f"cv does not fit this table of {counted(n_rows, 'row')}: {error}.") from error


def _check_splits(splits: list[Split], n_neighbors: int) -> None:
    if not splits:
        raise InputError("cv gave no splits. A generator of splits can be used only once: pass a list.")
    for number, (train, test) in enumerate(splits, start=1):
        if not len(test):
            raise InputError(f"Split {number} of cv has no test rows.")
        if len(train) < n_neighbors:
            raise InputError(
                f"Too few rows: split {number} trains on {len(train)}, and n_neighbors is {n_neighbors}."
            )
