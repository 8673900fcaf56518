"""The float32 distances from a tile of queries to the references, and each lane's k least."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import borrowing
from featurefront.learners.neighbors.blocks import (
    BLOCK,
    FEW,
    add,
    add_squared_differences,
    keep_few,
    load_transposed,
    look_up,
    sift,
    store_block,
)
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.packing import PackedSubset, pack_queries, set_own_folds
from featurefront.learners.neighbors.scratch import Scratch
from featurefront.learners.simd import LANES, load, store


@borrowing
def measure(
    layout: Layout,
    scratch: Scratch,
    subset: PackedSubset,
    first: int,
    n_listed: int,
    mirror: NDArray[np.float32],
    mirrors: bool,
) -> None:
    """Store the tile's squared distances to the listed blocks, and each lane's k least in rising order.

    If it `mirrors`, the queries are the references, and the tiles come in order. Each leaves its distances to
    the later tiles in `mirror`, where these find them.
    """
    pack_queries(layout, scratch, subset, first)
    set_own_folds(scratch.fold_distances, layout.queries.folds, first, np.inf)
    forget_nearest(scratch.nearest)
    for place in range(n_listed):
        row = scratch.listed[place]
        within = row & LANES - 1
        if mirrors and row < first:
            block = load_transposed(mirror, _square(row - within, first) + within)
        else:
            block = distances_to_block(layout, scratch, subset, row)
            if mirrors and row >= first + LANES:
                store_block(mirror, _square(first, row - within) + within * LANES, block)
        store_block(scratch.distances, place * BLOCK * LANES, block)
        keep_nearest(scratch.nearest, block)
    set_own_folds(scratch.fold_distances, layout.queries.folds, first, 0.0)


@borrowing
def distances_to_block(layout: Layout, scratch: Scratch, subset: PackedSubset, row: int) -> Any:
    references, width = layout.references, subset.n_numeric
    block = look_up(scratch.fold_distances, 0, references.folds, row)
    offset = (row & -LANES) * width + (row & LANES - 1)
    for place in range(width):
        queries = load(scratch.packed_queries, place * LANES)
        block = add_squared_differences(block, queries, scratch.packed_references, offset + place * LANES)
    for place in range(subset.n_categorical):
        column = scratch.categorical[place]
        start, codes_offset = layout.level_starts[column], column * len(references.folds) + row
        block = add(block, look_up(scratch.level_distances, start, references.codes, codes_offset))
    return block


@borrowing
def _square(earlier: int, later: int) -> int:
    """Where the mirror holds the distances between the tiles that start at these rows."""
    return later * (later - LANES) // 2 + earlier * LANES


@borrowing
def forget_nearest(nearest: NDArray[np.float32]) -> None:
    for offset in range(0, len(nearest), LANES):
        store(nearest, offset, np.inf)


@borrowing
def keep_nearest(nearest: NDArray[np.float32], block: Any) -> None:
    if len(nearest) == FEW * LANES:
        keep_few(nearest, block)
    else:
        for offset in range(0, len(nearest), LANES):
            block, least = sift(block, load(nearest, offset))
            store(nearest, offset, least)
