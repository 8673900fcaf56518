"""Rows that are copies of each other, more often than chance explains."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Masks, Rows
from featurefront.audit.disguises import HIGH_CODES, LOW_CODES
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.reading.gaps import DOUBTED_LEVELS

_FEWEST, _LEAST_SHARE = 4, 0.01
_TIMES_CHANCE, _CROWD = 3, 20
_BLANKS = [
    *range(-9, 1),
    *LOW_CODES,
    *HIGH_CODES,
    *(spell(word) for word in DOUBTED_LEVELS for spell in (str.lower, str.capitalize, str.upper)),
]

Keys = NDArray[np.uint64]


def repeated_rows(table: Examined) -> Iterator[Finding]:
    subject, frame = table.subject, table.usable
    if table.is_grouped or table.target is None or (groups := groups_of_copies(table)) is None:
        return
    count = len(groups) - groups.max() - 1
    if count < max(_FEWEST, _LEAST_SHARE * len(frame)):
        return
    is_told = ~_are_blank(frame, np.arange(len(frame)))
    if not _are_natural(frame[is_told], table.target.labels[is_told]):
        code = "repeated_rows" if subject.can_keep_together(groups) else "repeats_across_splits"
        yield Finding(code, facts={"count": count})


def groups_of_copies(table: Examined) -> Rows | None:
    """A group for each row and its copies; None if there are hardly any."""
    frame = table.usable
    if table.target is None or not frame.shape[1]:
        return None
    rows, keys = np.arange(len(frame)), np.zeros(len(frame), np.uint64)
    for place in range(frame.shape[1]):
        keys = keys + _keys(frame.iloc[rows, place], place)
        is_copy = pd.Series(keys).duplicated(keep=False).to_numpy()
        rows, keys = rows[is_copy], keys[is_copy]
        if len(rows) < _FEWEST:
            return None
    labels = table.target.labels[rows]
    is_one = ~(_are_blank(frame, rows) | _are_a_crowd(keys, labels))
    groups = np.arange(len(frame))
    groups[rows[is_one]] = len(frame) + pd.factorize((keys + labels.astype(np.uint64))[is_one])[0]
    return pd.factorize(groups)[0]


def _are_blank(frame: pd.DataFrame, rows: Rows) -> Masks:
    """Whether most of each row's cells say nothing, and the others are common among strangers."""
    n_recorded, log_chance = np.zeros(len(rows)), np.zeros(len(rows))
    for _, column in frame.items():
        codes, values = pd.factorize(column)
        own, shares = codes[rows], np.bincount(codes + 1)[1:] / len(frame)
        is_recorded = np.append(~pd.Index(values).isin(_BLANKS), False)[own]
        n_recorded += is_recorded
        log_chance[is_recorded] += np.log(shares[own[is_recorded]])
    return (2 * n_recorded < frame.shape[1]) & (log_chance > -np.log(len(frame)))


def _are_a_crowd(keys: Keys, labels: Rows) -> Masks:
    """Many equal rows with different outcomes are different people, whatever filled their cells."""
    rows = pd.DataFrame({"key": keys, "label": labels})
    size, own = (rows.groupby(by)["label"].transform("size") for by in (["key"], ["key", "label"]))
    return ((size >= _CROWD) & (own.groupby(keys).transform("max") <= 0.9 * size)).to_numpy(bool)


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
