"""k-nearest-neighbour votes, for many subsets of the features.

Queries go in tiles, one query a SIMD lane. For a tile, one pass measures the float32 distances to all
references and sifts out each lane's k least; a second counts, class by class, the references within the
k-th distance. There are no indices, no sort and no rows-by-rows matrix.

The rounding error of a float32 distance is bounded. A query with a reference so near the edge of the tie
band that rounding could matter is settled in float64, so the votes are those of plain float64 arithmetic on
any processor and in any order of rows or columns.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import compiled, inlined
from featurefront.neighbors.blocks import BLOCK, add, add_squared_differences, look_up, sift, store_block
from featurefront.neighbors.layout import Layout
from featurefront.neighbors.simd import LANES, bits, broadcast, load, sqrt, store, where
from featurefront.tables.points import GAP_CODE

TIE_TOLERANCE = 1e-6
_FLOAT32_ROUNDING = 2.0**-24


class Scratch(NamedTuple):
    """One thread's working memory. Most arrays hold a vector for each row, column, level or class."""

    numeric: NDArray[np.intp]  # the subset's columns
    categorical: NDArray[np.intp]
    packed_references: NDArray[np.float32]
    packed_queries: NDArray[np.float32]
    fold_distances: NDArray[np.float32]
    level_distances: NDArray[np.float32]
    distances: NDArray[np.float32]
    nearest: NDArray[np.float32]
    votes: NDArray[np.int32]
    nearer: NDArray[np.int32]
    candidate_distances: NDArray[np.float64]
    candidate_classes: NDArray[np.intp]
    least_exact: NDArray[np.float64]


class Subset(NamedTuple):
    n_numeric: int
    n_categorical: int
    absolute_doubt: float  # rounding moves two distances near r apart by at most absolute + relative * r
    relative_doubt: float


def allocate_scratch(layout: Layout, widest: int) -> Scratch:
    n_references, n_classes = len(layout.references.folds), len(layout.class_starts) - 1
    fold_distances = _vectors(layout.n_folds + 1, np.float32)
    fold_distances[:-LANES], fold_distances[-LANES:] = 0, np.inf
    return Scratch(
        numeric=np.empty(widest, np.intp),
        categorical=np.empty(widest, np.intp),
        packed_references=_vectors(widest * n_references // LANES, np.float32),
        packed_queries=_vectors(widest, np.float32),
        fold_distances=fold_distances,
        level_distances=_vectors(len(layout.gap_distances), np.float32),
        distances=_vectors(n_references, np.float32),
        nearest=_vectors(layout.n_neighbors, np.float32),
        votes=_vectors(n_classes, np.int32),
        nearer=_vectors(n_classes, np.int32),
        candidate_distances=np.empty(n_references),
        candidate_classes=np.empty(n_references, np.intp),
        least_exact=np.empty(layout.n_neighbors),
    )


def _vectors(count: int, dtype: type) -> NDArray[Any]:
    """Room for `count` vectors, none of which straddles a cache line."""
    room: NDArray[Any] = np.empty(count * LANES + 16, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + count * LANES]


@compiled
def vote(
    layout: Layout,
    scratch: Scratch,
    masks: NDArray[np.bool_],
    start: int,
    stop: int,
    winners: NDArray[np.int32],
    shares: NDArray[np.float64],
) -> None:
    """Do items `start` to `stop` of the work, where item `i` is tile `i % tiles` of mask `i // tiles`.

    Fills `winners` (masks, padded queries), and `shares` (masks, padded queries, classes) unless it is empty.
    """
    n_tiles = len(layout.queries.folds) // LANES
    for index in range(start // n_tiles, (stop + n_tiles - 1) // n_tiles):
        subset = _pack_references(layout, scratch, masks, index)
        for tile in range(max(start - index * n_tiles, 0), min(stop - index * n_tiles, n_tiles)):
            first = tile * LANES
            _pack_queries(layout, scratch, subset, first)
            _set_own_folds(layout, scratch, first, np.inf)
            _measure(layout, scratch, subset)
            _set_own_folds(layout, scratch, first, 0.0)
            _count_votes(layout, scratch, subset, first)
            store(winners, index * winners.shape[1] + first, _winners(scratch.votes))
            if shares.size:
                _write_shares(scratch.votes, shares, index, first)


@inlined
def _pack_references(layout: Layout, scratch: Scratch, masks: NDArray[np.bool_], index: int) -> Subset:
    """List the subset's columns, and copy the numeric ones into the order in which they will be read."""
    width = _list_columns(layout.numeric_features, masks, index, scratch.numeric)
    n_categorical = _list_columns(layout.categorical_features, masks, index, scratch.categorical)
    rounded = layout.references.rounded
    squared_rounding = 0.0
    for place in range(width):
        column = scratch.numeric[place]
        rounding = layout.references.rounding[column] + layout.queries.rounding[column]
        squared_rounding += rounding * rounding
        for first in range(0, rounded.shape[1], LANES):
            values = load(rounded, column * rounded.shape[1] + first)
            store(scratch.packed_references, first * width + place * LANES, values)
    # One rounding for each term of the sum, and a few for the differences, the root and the band's edges.
    relative_doubt = (width + n_categorical + 6) * _FLOAT32_ROUNDING
    return Subset(width, n_categorical, 2 * np.sqrt(squared_rounding) + 1e-12, relative_doubt)


@inlined
def _list_columns(
    features: NDArray[np.intp], masks: NDArray[np.bool_], index: int, columns: NDArray[np.intp]
) -> int:
    count = 0
    for column in range(len(features)):
        if masks[index, features[column]]:
            columns[count] = column
            count += 1
    return count


@inlined
def _pack_queries(layout: Layout, scratch: Scratch, subset: Subset, first: int) -> None:
    """Copy the tile's numeric columns, and tabulate its distances to each level of the categorical ones."""
    queries = layout.queries
    stride = len(queries.folds)
    for place in range(subset.n_numeric):
        values = load(queries.rounded, scratch.numeric[place] * stride + first)
        store(scratch.packed_queries, place * LANES, values)
    for place in range(subset.n_categorical):
        column = scratch.categorical[place]
        start = layout.level_starts[column]
        codes = load(queries.codes, column * stride + first)
        to_gap = broadcast(0.0)
        for level in range(GAP_CODE + 1, layout.level_starts[column + 1] - start):
            gap_distance = layout.gap_distances[start + level]
            if_other = where(codes == GAP_CODE, gap_distance, broadcast(1.0))
            store(scratch.level_distances, (start + level) * LANES, where(codes == level, 0.0, if_other))
            to_gap = where(codes == level, gap_distance, to_gap)
        store(scratch.level_distances, (start + GAP_CODE) * LANES, to_gap)


@inlined
def _set_own_folds(layout: Layout, scratch: Scratch, first: int, distance: float) -> None:
    for lane in range(min(LANES, layout.queries.count - first)):
        scratch.fold_distances[layout.queries.folds[first + lane] * LANES + lane] = distance


@inlined
def _measure(layout: Layout, scratch: Scratch, subset: Subset) -> None:
    """Store the tile's squared distances to every reference, and each lane's k least in rising order."""
    references, width = layout.references, subset.n_numeric
    for rank in range(layout.n_neighbors):
        store(scratch.nearest, rank * LANES, np.inf)
    for row in range(0, references.count, BLOCK):
        block = look_up(scratch.fold_distances, 0, references.folds, row)
        offset = (row & -LANES) * width + (row & LANES - 1)
        for place in range(width):
            queries = load(scratch.packed_queries, place * LANES)
            block = add_squared_differences(block, queries, scratch.packed_references, offset + place * LANES)
        for place in range(subset.n_categorical):
            column = scratch.categorical[place]
            start, codes_offset = layout.level_starts[column], column * len(references.folds) + row
            block = add(block, look_up(scratch.level_distances, start, references.codes, codes_offset))
        store_block(scratch.distances, row * LANES, block)
        for rank in range(layout.n_neighbors):
            block, least = sift(block, load(scratch.nearest, rank * LANES))
            store(scratch.nearest, rank * LANES, least)


@inlined
def _count_votes(layout: Layout, scratch: Scratch, subset: Subset, first: int) -> None:
    """Leave in `scratch.votes` whole numbers in proportion to each class's votes."""
    k = layout.n_neighbors
    radius = sqrt(load(scratch.nearest, (k - 1) * LANES))
    tolerance = radius * TIE_TOLERANCE + TIE_TOLERANCE
    doubt = radius * subset.relative_doubt + subset.absolute_doubt
    outer_edge = _squared(radius + (tolerance + doubt))
    n_within = _count_by_class(layout, scratch, outer_edge, scratch.votes)
    if not bits(n_within != k):
        return  # exactly k references can have a vote, so each has one

    nearer_edge = _squared(radius - (tolerance + doubt))
    nearer_edge = where(nearer_edge == 0.0, -1.0, nearer_edge)
    n_nearer = _count_by_class(layout, scratch, nearer_edge, scratch.nearer)
    for offset in range(0, len(scratch.votes), LANES):
        nearer = load(scratch.nearer, offset)
        tied = load(scratch.votes, offset) - nearer
        store(scratch.votes, offset, nearer * (n_within - n_nearer) + tied * (k - n_nearer))

    # Those counted as tied certainly are if they all lie within the tolerance less the doubt.
    margin = tolerance - doubt
    n_certain = _count(scratch.distances, 0, layout.references.count, _squared(radius + margin))
    doubtful = (n_certain != n_within) | (margin < 0.0)
    inner_edge = _squared(radius - margin)
    for rank in range(k):
        distance = load(scratch.nearest, rank * LANES)
        doubtful = doubtful | ((nearer_edge < distance) & (distance < inner_edge))
    lanes = bits(doubtful & (n_within != k))
    if lanes:
        store(scratch.nearest, 0, outer_edge)
        for lane in range(min(LANES, layout.queries.count - first)):
            if lanes >> lane & 1:
                _settle(layout, scratch, subset, first + lane, scratch.nearest[lane])


@inlined
def _squared(distance: Any) -> Any:
    return where(distance < 0.0, 0.0, distance * distance)


@inlined
def _count(distances: NDArray[np.float32], start: int, stop: int, edge: Any) -> Any:
    count = broadcast(0)
    for row in range(start, stop):
        count = where(load(distances, row * LANES) <= edge, count + 1, count)
    return count


@inlined
def _count_by_class(layout: Layout, scratch: Scratch, edge: Any, counts: NDArray[np.int32]) -> Any:
    total = broadcast(0)
    for label in range(len(layout.class_starts) - 1):
        count = _count(scratch.distances, layout.class_starts[label], layout.class_starts[label + 1], edge)
        store(counts, label * LANES, count)
        total = total + count
    return total


@inlined
def _settle(layout: Layout, scratch: Scratch, subset: Subset, query: int, edge: float) -> None:
    """Count one query's votes again in float64, among the references within `edge`."""
    lane, k, least = query % LANES, layout.n_neighbors, scratch.least_exact
    for rank in range(k):
        least[rank] = np.inf
    count = 0
    for label in range(len(layout.class_starts) - 1):
        scratch.votes[label * LANES + lane] = 0
        for row in range(layout.class_starts[label], layout.class_starts[label + 1]):
            if scratch.distances[row * LANES + lane] > edge:
                continue
            if layout.references.folds[row] != layout.queries.folds[query]:
                distance = _exact_distance(layout, scratch, subset, query, row)
                scratch.candidate_distances[count], scratch.candidate_classes[count] = distance, label
                count += 1
                for rank in range(k):
                    least[rank], distance = min(least[rank], distance), max(least[rank], distance)
    radius = least[k - 1]
    tolerance = TIE_TOLERANCE * (1 + radius)
    n_nearer = n_within = 0
    for place in range(count):
        n_nearer += scratch.candidate_distances[place] < radius - tolerance
        n_within += scratch.candidate_distances[place] <= radius + tolerance
    for place in range(count):
        distance = scratch.candidate_distances[place]
        if distance <= radius + tolerance:
            weight = n_within - n_nearer if distance < radius - tolerance else k - n_nearer
            scratch.votes[scratch.candidate_classes[place] * LANES + lane] += weight


@inlined
def _exact_distance(layout: Layout, scratch: Scratch, subset: Subset, query: int, row: int) -> float:
    total = 0.0
    for place in range(subset.n_numeric):
        column = scratch.numeric[place]
        difference = layout.queries.exact[column, query] - layout.references.exact[column, row]
        total += difference * difference
    for place in range(subset.n_categorical):
        column = scratch.categorical[place]
        own, other = layout.queries.codes[column, query], layout.references.codes[column, row]
        if own == GAP_CODE or other == GAP_CODE:
            total += layout.gap_distances[layout.level_starts[column] + own + other - GAP_CODE]
        elif own != other:
            total += 1.0
    return np.sqrt(total)


@inlined
def _winners(votes: NDArray[np.int32]) -> Any:
    most, winner = load(votes, 0), broadcast(0)
    for label in range(1, len(votes) // LANES):
        count = load(votes, label * LANES)
        winner = where(most < count, label, winner)
        most = where(most < count, count, most)
    return winner


@inlined
def _write_shares(votes: NDArray[np.int32], shares: NDArray[np.float64], index: int, first: int) -> None:
    for lane in range(LANES):
        total = 0
        for label in range(shares.shape[2]):
            total += votes[label * LANES + lane]
        for label in range(shares.shape[2]):
            shares[index, first + lane, label] = votes[label * LANES + lane] / total
