"""The kernel's working memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.learners.neighbors.blocks import BLOCK, FEW
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.simd import LANES

BAND = 128 // LANES  # tiles that are screened together


class Scratch(NamedTuple):
    """One thread's working memory.

    The arrays of float32 and int32 hold a vector for each row, column, level or class.
    """

    numeric: NDArray[np.intp]  # the subset's columns
    categorical: NDArray[np.intp]
    packed_references: NDArray[np.float32]
    packed_queries: NDArray[np.float32]
    packed_band: NDArray[np.float32]
    norms: NDArray[np.float32]  # of the references
    fold_distances: NDArray[np.float32]
    level_distances: NDArray[np.float32]
    minima: NDArray[np.float32]  # for each tile of a band, the least distance in each block
    listed: NDArray[np.intp]  # the first row of each block that a tile must measure
    listed_starts: NDArray[np.intp]  # where each class starts among the rows of those blocks
    distances: NDArray[np.float32]  # to the rows of those blocks
    nearest: NDArray[np.float32]
    votes: NDArray[np.int32]
    nearer: NDArray[np.int32]
    candidates: NDArray[np.intp]  # three rows: the tile's places in `distances`, their classes, one lane's
    exact_distances: NDArray[np.float64]  # the k least, then those of the lane's candidates


def allocate_scratch(layout: Layout, widest: int) -> Scratch:
    n_references, n_classes = len(layout.references.folds), len(layout.class_starts) - 1
    n_blocks = -(-n_references // BLOCK**2) * BLOCK  # their minima are read in blocks too
    fold_distances = vectors(layout.n_folds + 1, np.float32)
    fold_distances[:-LANES], fold_distances[-LANES:] = 0, np.inf
    minima = vectors(BAND * n_blocks, np.float32)
    minima.reshape(BAND, n_blocks, LANES)[:, layout.references.count // BLOCK :] = np.inf
    return Scratch(
        numeric=np.empty(widest, np.intp),
        categorical=np.empty(widest, np.intp),
        packed_references=vectors(widest * n_references // LANES, np.float32),
        packed_queries=vectors(widest, np.float32),
        packed_band=vectors(BAND * (widest + 1), np.float32),
        norms=vectors(n_references // LANES, np.float32),
        fold_distances=fold_distances,
        level_distances=vectors(len(layout.gap_distances), np.float32),
        minima=minima,
        listed=np.empty(n_blocks, np.intp),
        listed_starts=np.empty(n_classes + 1, np.intp),
        distances=vectors(n_references, np.float32),
        nearest=vectors(max(layout.n_neighbors, FEW), np.float32),
        votes=vectors(n_classes, np.int32),
        nearer=vectors(n_classes, np.int32),
        candidates=np.empty((3, n_references), np.intp),
        exact_distances=np.empty(layout.n_neighbors + n_references),
    )


def vectors(count: int, dtype: type) -> NDArray[Any]:
    """Room for `count` vectors, none of which straddles a cache line."""
    room: NDArray[Any] = np.empty(count * LANES + 16, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + count * LANES]
