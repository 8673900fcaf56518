"""The kernel's Python entry: share the work among threads, in pieces short enough to interrupt."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.messages import InputError
from featurefront.neighbors.kernel import Scratch, allocate_scratch, vote
from featurefront.neighbors.layout import Layout
from featurefront.neighbors.simd import LANES

# Work is counted in pairs of rows times columns; a core does some 5e10 of these a second.
_COLUMNS_OF_OVERHEAD = 9
_LEAST_WORK_OF_A_THREAD = 4e6
_MOST_WORK_OF_A_CALL = 1e10
_NO_SHARES = np.empty((0, 0, 0))


class Voter:
    """Classifies a layout's queries under any masks. One thread at a time may use it."""

    def __init__(self, layout: Layout, n_threads: int = 1) -> None:
        if layout.n_neighbors * layout.references.count >= 2**31:
            raise InputError(
                f"n_neighbors={layout.n_neighbors} is too many for {layout.references.count:,} rows: "
                "their product must be under 2**31."
            )
        self.layout = layout
        self.n_threads = n_threads
        self._scratch: list[Scratch] = []
        features = np.concatenate([layout.numeric_features, layout.categorical_features])
        self._n_columns = len(features)
        self._most_columns_of_a_feature = int(np.bincount(features).max(initial=0))

    def __reduce__(self) -> tuple[Any, ...]:
        return Voter, (self.layout, self.n_threads)  # scratch must stay writable and aligned

    def predict(self, masks: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The winning class, of shape (masks, queries)."""
        return self._run(masks, _NO_SHARES)

    def shares(self, masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Each class's share of the votes, of shape (masks, queries, classes)."""
        shares = np.empty((len(masks), len(self.layout.queries.folds), len(self.layout.class_starts) - 1))
        self._run(masks, shares)
        return shares[:, : self.layout.queries.count]

    def _run(self, masks: NDArray[np.bool_], shares: NDArray[np.float64]) -> NDArray[np.int32]:
        masks = np.require(masks, bool, ["C", "W"])  # one array type, so one compilation
        winners = np.empty((len(masks), len(self.layout.queries.folds)), np.int32)
        sizes = masks.sum(axis=1)
        self._make_room(min(int(sizes.max(initial=0)) * self._most_columns_of_a_feature, self._n_columns))
        bounds = self._divide(sizes)
        calls = [
            (
                self.layout,
                self._scratch[part % self.n_threads],
                masks,
                *bounds[part : part + 2],
                winners,
                shares,
            )
            for part in range(len(bounds) - 1)
        ]
        for first in range(0, len(calls), self.n_threads):
            self._run_together(*calls[first : first + self.n_threads])
        return winners[:, : self.layout.queries.count]

    def _run_together(self, own: tuple[Any, ...], *others: tuple[Any, ...]) -> None:
        futures = [_helpers(os.getpid(), self.n_threads - 1).submit(vote, *call) for call in others]
        try:
            vote(*own)
            for future in futures:
                future.result()
        except BaseException:
            wait(futures)  # their scratch is in use until they end
            raise

    def _make_room(self, widest: int) -> None:
        if not self._scratch or widest > len(self._scratch[0].numeric):
            self._scratch = [allocate_scratch(self.layout, widest) for _ in range(self.n_threads)]

    def _divide(self, sizes: NDArray[np.intp]) -> list[int]:
        """Bounds that cut the (mask, tile) items into parts of equal work."""
        n_tiles = len(self.layout.queries.folds) // LANES
        pairs = self.layout.references.count * self.layout.queries.count
        columns = int(sizes.sum()) + _COLUMNS_OF_OVERHEAD * len(sizes)
        n_threads = max(1, min(self.n_threads, int(pairs * columns / _LEAST_WORK_OF_A_THREAD)))
        n_parts = n_threads * (1 + int(pairs * columns / (n_threads * _MOST_WORK_OF_A_CALL)))
        if n_parts == 1:
            return [0, n_tiles * len(sizes)]
        done = np.concatenate([[0], np.cumsum(sizes + _COLUMNS_OF_OVERHEAD)])
        bounds = np.interp(np.arange(n_parts + 1) * (columns / n_parts), done, np.arange(len(done)) * n_tiles)
        return [round(bound) for bound in bounds.tolist()]


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(count, thread_name_prefix="featurefront")
