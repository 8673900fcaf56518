"""A first cut of a very wide table, and a test for any signal, by a statistic that needs no term."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata

from featurefront.arrays import Floats, Rows
from featurefront.tables.frames import is_numeric, levels_of, numbers_of

MOST_CANDIDATES = 800
_CELLS_AT_ONCE, _SHUFFLED_AT_ONCE = 2**21, 2**23
_N_SHUFFLES, _CHANCE_OF_THE_BEST, _CHANCE_OF_ALL = 199, 0.04, 0.02


def candidates(frame: pd.DataFrame, usable: Rows, amounts: Floats, most: int = MOST_CANDIDATES) -> Rows:
    """Every categorical column, and the numbers whose rank, its square or gaps go most with the responses."""
    is_number = np.array([is_numeric(dtype) for dtype in frame.dtypes])[usable]
    if len(numeric := usable[is_number]) <= most:
        return usable
    blocks = np.array_split(numeric, min(len(numeric), 1 + len(numeric) * len(frame) // _CELLS_AT_ONCE))
    strengths = np.concatenate(
        [_strengths(numbers_of(frame.iloc[:, each]), amounts).sum(axis=1) for each in blocks]
    )
    order = np.argsort(-(strengths / (strengths.max() or 1)).round(10), kind="stable")
    return np.union1d(numeric[order[:most]], usable[~is_number])


def beats_shuffles(frame: pd.DataFrame, amounts: Floats, seed: int) -> bool:
    """Whether the best column, or all together, go more with the amounts than with nearly all shuffles."""
    rng = np.random.default_rng(seed)
    orders = [np.arange(len(frame)), *(rng.permutation(len(frame)) for _ in range(_N_SHUFFLES))]
    count = -(-len(orders) * amounts.size // _SHUFFLED_AT_ONCE)
    batches = np.array_split(orders, min(count, len(orders)))
    strengths = np.hstack([_in_each_order(frame, amounts, batch) for batch in batches])
    # Only by the mean: one column's spread over so few shuffles would cap how far it can stand out.
    means = strengths.mean(axis=1, keepdims=True) + 1e-300
    scores = (strengths - means) / np.sqrt(means)
    best, whole = ((each >= each[0]).mean() for each in (scores.max(axis=0), scores.sum(axis=0)))
    return bool(best <= _CHANCE_OF_THE_BEST or whole <= _CHANCE_OF_ALL)


def _in_each_order(frame: pd.DataFrame, amounts: Floats, orders: Rows) -> Floats:
    """Each column's strength, of shape (columns, orders)."""
    shuffled = np.take(amounts, orders, axis=1).reshape(-1, len(frame))
    is_number = [is_numeric(dtype) for dtype in frame.dtypes]
    numeric, step = frame.loc[:, is_number], max(1, _CELLS_AT_ONCE // max(shuffled.shape))
    parts = [
        _strengths(numbers_of(numeric.iloc[:, start : start + step]), shuffled)
        for start in range(0, numeric.shape[1], step)
    ]
    for _, column in frame.loc[:, np.logical_not(is_number)].items():
        members = sparse.csr_array((np.ones(len(frame)), (levels_of(column)[0] + 1, np.arange(len(frame)))))
        parts.append(
            ((members @ shuffled.T) ** 2 / (members.sum(axis=1)[:, None] + 1)).sum(axis=0, keepdims=True)
        )
    return np.vstack([each.reshape(len(each), -1, len(orders)).sum(axis=1) for each in parts])


def _strengths(numbers: Floats, amounts: Floats) -> Floats:
    """Of shape (columns, amounts)."""
    is_gap = np.isnan(numbers)
    counts = (~is_gap).sum(axis=1, keepdims=True)
    ranks = np.where(is_gap, 0, rankdata(np.where(is_gap, np.inf, numbers), axis=1) - (counts + 1) / 2)
    total = np.zeros((len(numbers), len(amounts)))
    for shape, weight in ((ranks, 1), (ranks**2, 0.5), (is_gap, 1)):
        centred = shape - shape.mean(axis=1, keepdims=True)
        total += weight * (centred @ amounts.T) ** 2 / ((centred**2).sum(axis=1, keepdims=True) + 1e-9)
    return total
