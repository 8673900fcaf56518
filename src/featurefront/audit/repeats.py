"""Rows that are copies of each other, more often than chance explains."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Rows
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding

_FEWEST, _LEAST_SHARE = 4, 0.01
_TIMES_CHANCE = 3

Keys = NDArray[np.uint64]


def repeated_rows(table: Examined) -> Iterator[Finding]:
    subject, frame = table.subject, table.usable
    if subject.has_groups or table.target is None or (groups := groups_of_copies(table)) is None:
        return
    count = len(groups) - groups.max() - 1
    if count >= max(_FEWEST, _LEAST_SHARE * len(frame)) and not _are_natural(frame, table.target.labels):
        code = "repeats_across_splits" if subject.has_own_splits else "repeated_rows"
        yield Finding(code, facts={"count": count})


def groups_of_copies(table: Examined) -> Rows | None:
    """A group for each row and its copies; None if there are hardly any."""
    frame = table.usable
    if table.target is None or not frame.shape[1]:
        return None
    rows, keys = np.arange(len(frame)), table.target.labels.astype(np.uint64)
    for place in range(frame.shape[1]):
        keys = keys + _keys(frame.iloc[rows, place], place)
        is_copy = pd.Series(keys).duplicated(keep=False).to_numpy()
        rows, keys = rows[is_copy], keys[is_copy]
        if len(rows) < _FEWEST:
            return None
    groups = np.arange(len(frame))
    groups[rows] = len(frame) + pd.factorize(keys)[0]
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
