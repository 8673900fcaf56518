"""Where a table's gaps are, counted before filling. A column's gaps are a bit for each row."""

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import borrowing, compiled, intrinsic

Words = NDArray[np.uint64]


class Gaps:
    """`weights` bear on the share of incomplete rows, and on nothing else.

    `n_in_table` counts the gaps of the whole table, if these are only some of its columns.
    """

    def __init__(self, is_gap: Masks, weights: Floats | None = None, n_in_table: int | None = None) -> None:
        self.n_rows = len(is_gap)
        self.counts = is_gap.sum(axis=0)
        self._n_in_table = n_in_table or max(1, self.counts.sum())
        self._columns = np.flatnonzero(self.counts)
        packed = np.zeros((len(self._columns) + 1, -(-self.n_rows // 64) * 8), np.uint8)
        packed[:-1, : -(-self.n_rows // 8)] = np.packbits(is_gap.T[self._columns], axis=1, bitorder="little")
        self._words = packed.view("<u8")  # the last are those of any column without gaps
        # A single weight stands for every row's, which lets whole words be counted at once.
        self.weights = np.array([1 / self.n_rows]) if weights is None else weights / weights.sum()

    def missing(self, masks: Masks) -> Floats:
        """Each subset's share of all the missing cells."""
        return masks[:, self._columns] @ self.counts[self._columns] / self._n_in_table

    def complete_rows(self, masks: Masks) -> Rows:
        return self.n_rows - self._incomplete(masks, np.ones(1)).astype(np.intp)

    def incomplete_share(self, masks: Masks) -> Floats:
        if len(self.weights) == 1:
            return self._incomplete(masks, np.ones(1)) / self.n_rows
        return self._incomplete(masks, self.weights).round(10)

    def words(self, features: Rows) -> Words:
        """With no words at all if these features have no gaps."""
        places = np.where(self.counts[features] > 0, self._columns.searchsorted(features), -1)
        return self._words[places][:, : None if self.counts[features].any() else 0]

    def _incomplete(self, masks: Masks, weights: Floats) -> Floats:
        totals, touched = np.zeros(len(masks)), np.empty_like(self._words[-1])
        if len(self._columns):
            _count_incomplete(masks.take(self._columns, axis=1), self._words, weights, touched, totals)
        return totals


@compiled
def _count_incomplete(masks: Masks, words: Words, weights: Floats, touched: Words, totals: Floats) -> None:
    for subset in range(len(masks)):
        before = words[-1]
        for column in range(masks.shape[1]):
            if masks[subset, column]:
                totals[subset] += join_gaps(before, words[column], weights, touched)
                before = touched


@borrowing
def join_gaps(before: Words, gaps: Words, weights: Floats, after: Words) -> float:
    """The weight of the rows that these gaps make incomplete. `after` gets all the incomplete rows."""
    count, total = 0, 0.0
    if len(weights) == 1:
        for word in range(len(gaps)):
            count += _count_bits(gaps[word] & ~before[word])
    else:
        for word in range(len(gaps)):
            new = gaps[word] & ~before[word]
            while new:
                lower = new - np.uint64(1)
                total += weights[64 * word + _count_bits(lower & ~new)]
                new &= lower
    for word in range(len(gaps)):
        after[word] = before[word] | gaps[word]
    return total + count * weights[0]


@intrinsic
def _count_bits(_: object, word: object) -> object:
    def emit(context: object, builder: ir.IRBuilder, signature: object, values: list[ir.Value]) -> ir.Value:
        return builder.ctpop(values[0])

    return types.int64(types.uint64), emit
