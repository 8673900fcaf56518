"""Rows that are copies of each other, more often than chance explains."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Rows
from featurefront.findings.notices import notify
from featurefront.messages import counted

_FEWEST, _LEAST_SHARE = 4, 0.01
_TIMES_CHANCE = 3

Keys = NDArray[np.uint64]


def find_repeats(
    frame: pd.DataFrame,
    labels: Rows,
    remedy: str = "Each is kept with its copies, on one side of every split.",
) -> Rows | None:
    """A group for each row and its copies, with a notice; None if copies are few, or natural."""
    rows, keys = np.arange(len(frame)), labels.astype(np.uint64)
    for place in range(frame.shape[1]):
        keys = keys + _keys(frame.iloc[rows, place], place)
        is_copy = pd.Series(keys).duplicated(keep=False).to_numpy()
        rows, keys = rows[is_copy], keys[is_copy]
        if len(rows) < _FEWEST:
            return None
    codes = pd.factorize(keys)[0]
    count = len(rows) - codes.max() - 1
    if not frame.shape[1] or count < max(_FEWEST, _LEAST_SHARE * len(frame)):
        return None
    if _are_natural(frame, labels):
        return None
    notify(
        f"{counted(count, 'row repeats', 'rows repeat')} an earlier one exactly, which is more than chance "
        f"explains. {remedy}"
    )
    groups = np.arange(len(frame))
    groups[rows] = len(frame) + codes
    return pd.factorize(groups)[0]


def _keys(column: pd.Series, place: int) -> Keys:
    """Random for each value. Their sum over columns tells rows apart."""
    codes, values = pd.factorize(column)
    return np.random.default_rng(place).integers(2**64, size=len(values) + 1, dtype=np.uint64)[codes]


def _pairs(keys: Keys) -> float:
    counts = np.bincount(pd.factorize(keys)[0]).astype(float)
    return float(counts @ (counts - 1)) / 2


def _are_natural(frame: pd.DataFrame, labels: Rows) -> bool:
    """Where rows agree by chance, many others differ in just one column, or the columns alone explain it."""
    whole, n_pairs = labels.astype(np.uint64), len(frame) * (len(frame) - 1) / 2
    by_chance = _pairs(whole)
    for place in range(frame.shape[1]):
        own = _keys(frame.iloc[:, place], place)
        whole, by_chance = whole + own, by_chance * _pairs(own) / n_pairs
    exact = _pairs(whole)
    # Among different rows only, since copies would multiply the near ones too.
    firsts, sizes = np.unique(whole, return_index=True, return_counts=True)[1:]
    near = sum(
        _pairs((whole - _keys(frame.iloc[:, place], place))[firsts]) for place in range(frame.shape[1])
    )
    return bool(exact <= _TIMES_CHANCE * by_chance or near >= (sizes > 1).sum() / 2)
