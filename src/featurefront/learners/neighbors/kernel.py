"""k-nearest-neighbour votes, for many subsets of the features. docs/development.md explains the design.

Queries go in tiles, one query a SIMD lane. For a tile, one pass measures the float32 distances to the
references and keeps each lane's k least; a second counts, class by class, the references within the k-th
distance. There are no indices and no sort of rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from featurefront.compiling import borrowing, compiled, intrinsic
from featurefront.learners.neighbors.blocks import BLOCK
from featurefront.learners.neighbors.counting import count_votes, settle
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.measuring import measure
from featurefront.learners.neighbors.packing import PackedSubset, pack_references
from featurefront.learners.neighbors.scratch import BAND, Scratch
from featurefront.learners.neighbors.screening import (
    list_all_blocks,
    list_near_blocks,
    screen_by_differences,
    screen_by_products,
    store_norms,
)
from featurefront.learners.simd import (
    LANES,
    as_doubles,
    broadcast,
    emit_address,
    load,
    store,
    where,
)

_TAKEN, _DONE = 0, 1
_PLAINLY, _MIRRORED, _BY_DIFFERENCES, _BY_PRODUCTS = range(4)  # the last two screen the references first


class VotingBatch(NamedTuple):
    """The work is cut into pieces of `tiles_a_piece` tiles of one subset, numbered subset by subset."""

    cells: NDArray[np.intp]  # the flat places at which the masks are set
    starts: NDArray[np.intp]  # of each subset among the cells
    n_features: int
    tiles_a_piece: int
    winners: NDArray[np.int32]  # to fill: (subsets, padded queries)
    shares: NDArray[np.float64]  # to fill unless empty: (subsets, classes, padded queries)


@compiled
def vote(
    layout: Layout,
    scratch: Scratch,
    mirror: NDArray[np.float32],
    job: VotingBatch,
    progress: NDArray[np.intp],
    stop: int,
    patience: int,
) -> bool:
    """Take pieces until number `stop`. Threads share `progress`, which counts the pieces taken and done.

    Returns whether the other threads have done theirs too, after looking up to `patience` times.
    """
    n_tiles = len(layout.queries.folds) // LANES
    pieces_a_subset = (n_tiles + job.tiles_a_piece - 1) // job.tiles_a_piece
    packed, subset, way = -1, PackedSubset(0, 0, 0.0, 0.0, 0.0), _PLAINLY
    while True:
        piece = _add_atomically(progress, _TAKEN, 1)
        if piece >= stop:
            break
        index, first_tile = piece // pieces_a_subset, piece % pieces_a_subset * job.tiles_a_piece
        if index != packed:
            packed, cells = index, job.cells[job.starts[index] : job.starts[index + 1]]
            subset = pack_references(layout, scratch, cells, index * job.n_features)
            can_mirror = len(mirror) > 0 and pieces_a_subset == 1
            way = _fastest_way(subset, layout.references.count, layout.n_neighbors, can_mirror)
            if way == _BY_PRODUCTS:
                store_norms(
                    scratch.packed_references, subset.n_numeric, layout.references.count, scratch.norms
                )
        stop_tile = min(first_tile + job.tiles_a_piece, n_tiles)
        for start in range(first_tile, stop_tile, BAND):
            end, slack = min(start + BAND, stop_tile), 0.0
            n_listed = n_blocks = list_all_blocks(layout.class_starts, scratch.listed, scratch.listed_starts)
            if way == _BY_PRODUCTS:
                slack = screen_by_products(layout, scratch, subset, start, end)
            elif way == _BY_DIFFERENCES:
                screen_by_differences(layout, scratch, subset, start, end)
            for tile in range(start, end):
                first = tile * LANES
                if way >= _BY_DIFFERENCES:
                    n_listed = list_near_blocks(layout, scratch, subset, tile - start, slack)
                measure(layout, scratch, subset, first, n_listed, mirror, way == _MIRRORED)
                doubtful_lanes = count_votes(layout, scratch, subset, first)
                if doubtful_lanes:
                    settle(layout, scratch, subset, first, doubtful_lanes)
                _report(scratch.votes, job, index, first)
            if way == _BY_PRODUCTS and n_listed > 2 * LANES * layout.n_neighbors:
                way = _BY_DIFFERENCES  # the rows lie too close together for products to tell
            elif way == _BY_DIFFERENCES and 3 * n_listed > 2 * n_blocks:
                way = _PLAINLY  # too many rows tie
        _add_atomically(progress, _DONE, 1)
    while patience and _add_atomically(progress, _DONE, 0) < stop:
        patience -= 1  # waking from sleep would take longer than a small piece does
    return patience > 0


@borrowing
def _fastest_way(subset: PackedSubset, n_references: int, n_neighbors: int, can_mirror: bool) -> int:
    """Every way gives the same votes. Costs are in columns for each reference."""
    n_columns = subset.n_numeric + subset.n_categorical
    if can_mirror and n_columns > 3 + n_references // 256:  # a larger mirror lies in a slower cache
        return _MIRRORED
    by_products = subset.n_numeric > 4 and subset.n_categorical == 0
    saved = 4 + n_columns / (5 if by_products else 16)
    share_measured_again = n_neighbors * BLOCK * LANES / n_references
    if share_measured_again * (n_columns + 5) > saved:
        return _PLAINLY
    return _BY_PRODUCTS if by_products else _BY_DIFFERENCES


@borrowing
def _report(votes: NDArray[np.int32], job: VotingBatch, index: int, first: int) -> None:
    n_classes, n_queries = len(votes) // LANES, job.winners.shape[1]
    most = total = winner = broadcast(0)
    for label in range(n_classes):
        count = load(votes, label * LANES)
        winner = where(most < count, label, winner)
        most = where(most < count, count, most)
        total = total + count
    store(job.winners, index * n_queries + first, winner)
    for label in range(job.shares.shape[1]):
        share = as_doubles(load(votes, label * LANES)) / as_doubles(total)
        store(job.shares, (index * n_classes + label) * n_queries + first, share)


@intrinsic
def _add_atomically(_: Any, array: Any, offset: Any, amount: Any) -> Any:
    """Add to an entry, safely beside other threads, and return what it held before."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw(
            "add", emit_address(context, builder, array, *values[:2]), values[2], "seq_cst"
        )

    return types.intp(array, types.intp, types.intp), emit
