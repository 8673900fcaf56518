"""The kernel's Python entry: share the work among threads, in pieces short enough to interrupt."""

import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.learners.neighbors.kernel import VotingBatch, vote
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.scratch import BAND, Scratch, allocate_scratch, vectors
from featurefront.learners.simd import LANES
from featurefront.messages import InputError

# Work is counted in pairs of rows times columns; a core does some 5e10 of these a second.
_COLUMNS_OF_OVERHEAD = 4  # and one for each neighbour
_LEAST_WORK_OF_A_THREAD = 4e6
_MOST_WORK_OF_A_CALL = 4e9
_SECONDS_OF_A_CALL = 0.2
_MOST_ROWS_TO_MIRROR = 2048
_PATIENCE = 50_000
_NO_SHARES, _NO_MIRROR = np.empty((0, 0, 0)), np.empty(0, np.float32)
_this_thread = threading.local()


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
        self._most_columns_of_a_feature = int(np.diff(layout.feature_starts).max(initial=0))
        self._n_tiles = len(layout.queries.folds) // LANES
        self._can_mirror = (
            layout.queries is layout.references and layout.queries.count <= _MOST_ROWS_TO_MIRROR
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Voter, (self.layout, self.n_threads)  # scratch must stay writable and aligned

    def predict(self, masks: NDArray[np.bool_]) -> NDArray[np.int32]:
        """The winning class, of shape (masks, queries)."""
        return self._run(masks, _NO_SHARES)

    def shares(self, masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Each class's share of the votes, of shape (masks, queries, classes)."""
        shares = np.empty((len(masks), len(self.layout.class_starts) - 1, len(self.layout.queries.folds)))
        self._run(masks, shares)
        return shares[:, :, : self.layout.queries.count].transpose(0, 2, 1)

    def _run(self, masks: NDArray[np.bool_], shares: NDArray[np.float64]) -> NDArray[np.int32]:
        n_masks, n_features = masks.shape
        cells = np.flatnonzero(masks)
        starts = cells.searchsorted(np.arange(n_masks + 1) * n_features)
        most_features = int((starts[1:] - starts[:-1]).max(initial=0))
        widest = min(most_features * self._most_columns_of_a_feature, len(self.layout.columns))
        if not self._scratch or widest > len(self._scratch[0].numeric):
            self._scratch = [allocate_scratch(self.layout, widest) for _ in range(self.n_threads)]
        n_threads, tiles_a_piece, pieces_a_call = self._divide(n_masks, widest)
        winners = np.empty((n_masks, len(self.layout.queries.folds)), np.int32)
        job = VotingBatch(cells, starts, n_features, tiles_a_piece, winners, shares)
        self._run_in_calls(job, n_masks * -(-self._n_tiles // tiles_a_piece), pieces_a_call, n_threads)
        return winners[:, : self.layout.queries.count]

    def _divide(self, n_masks: int, widest: int) -> tuple[int, int, int]:
        """The number of threads, of tiles in a piece, and at most of pieces in a call."""
        columns = widest + _COLUMNS_OF_OVERHEAD + self.layout.n_neighbors
        tile_work = LANES * self.layout.references.count * columns
        worthwhile = int(n_masks * self._n_tiles * tile_work / _LEAST_WORK_OF_A_THREAD)
        n_threads = max(1, min(self.n_threads, worthwhile))
        tiles_a_call = max(1, int(_MOST_WORK_OF_A_CALL / tile_work))
        if self._can_mirror and n_masks >= n_threads and self._n_tiles <= tiles_a_call:
            tiles_a_piece = self._n_tiles
        else:
            tiles_a_piece = max(1, min(BAND, tiles_a_call, n_masks * self._n_tiles // n_threads))
        return n_threads, tiles_a_piece, tiles_a_call // tiles_a_piece * n_threads

    def _run_in_calls(self, job: VotingBatch, n_pieces: int, most: int, n_threads: int) -> None:
        """Settling in float64 can make work far slower than it counts, so each call's time sizes the next."""
        start, count = 0, most // 8
        while start < n_pieces:
            stop, began = min(start + max(count, n_threads), n_pieces), time.perf_counter()
            self._run_together(job, start, stop, n_threads)
            pieces_a_second = (stop - start) / (time.perf_counter() - began + 1e-9)
            start, count = stop, min(most, int(pieces_a_second * _SECONDS_OF_A_CALL))

    def _run_together(self, job: VotingBatch, start: int, stop: int, n_threads: int) -> None:
        """A helper that wakes late finds no piece left and touches nothing, so nobody waits for it."""
        progress, futures = np.array([start, start], np.intp), []
        try:
            for scratch in self._scratch[1:n_threads]:
                helpers = _helpers(os.getpid(), self.n_threads - 1)
                futures.append(helpers.submit(self._vote, scratch, job, progress, stop, 0))
            is_done = self._vote(self._scratch[0], job, progress, stop, _PATIENCE)
            started = _cancel_waiting(futures)
            if not is_done:
                for future in started:
                    future.result()
        except BaseException:
            wait(_cancel_waiting(futures))  # their scratch is in use until they end
            raise

    def _vote(
        self, scratch: Scratch, job: VotingBatch, progress: NDArray[np.intp], stop: int, patience: int
    ) -> bool:
        mirror = _mirror(self._n_tiles) if self._can_mirror else _NO_MIRROR
        return bool(vote(self.layout, scratch, mirror, job, progress, stop, patience))


def _cancel_waiting(futures: list[Future[bool]]) -> list[Future[bool]]:
    """Return those that have started. On a busy machine the others would pile up, and run long after."""
    return [future for future in futures if not future.cancel()]


def _mirror(n_tiles: int) -> NDArray[np.float32]:
    """Room for the distances between all pairs of tiles. A thread keeps one for all its voters."""
    n_vectors = n_tiles * (n_tiles - 1) // 2 * LANES
    if len(getattr(_this_thread, "mirror", _NO_MIRROR)) <= n_vectors * LANES:
        _this_thread.mirror = vectors(n_vectors + 1, np.float32)
    mirror: NDArray[np.float32] = _this_thread.mirror
    return mirror


@cache
def _helpers(process: int, count: int) -> ThreadPoolExecutor:
    """The pool of this process. Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(count, thread_name_prefix="featurefront")
