"""The objectives that need no classifier."""

import numpy as np
from numpy.typing import NDArray

from featurefront.problem.space import Masks


class Gaps:
    """Where a table's gaps are, counted before filling."""

    def __init__(self, is_gap: NDArray[np.bool_]) -> None:
        self.n_rows = len(is_gap)
        self.counts = is_gap.sum(axis=0)
        self._columns = np.flatnonzero(self.counts)
        self._packed_rows = np.packbits(is_gap[:, self._columns].T, axis=1)

    def missing(self, masks: Masks) -> NDArray[np.float64]:
        """Each subset's share of all the missing cells."""
        return masks[:, self._columns] @ self.counts[self._columns] / max(1, self.counts.sum())

    def complete_rows(self, masks: Masks) -> NDArray[np.intp]:
        touched = np.zeros((len(masks), self._packed_rows.shape[1]), np.uint8)
        for column, rows in zip(self._columns, self._packed_rows, strict=True):
            touched[masks[:, column]] |= rows
        return self.n_rows - np.bitwise_count(touched).sum(axis=1, dtype=np.intp)
