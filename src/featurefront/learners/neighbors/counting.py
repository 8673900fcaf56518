"""From a tile's distances to its votes.

The rounding error of a float32 distance is bounded. A query with a reference so near the edge of the tie
band that rounding could matter is settled in float64, so the votes are those of plain float64 arithmetic on
any processor and in any order of rows or columns.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import borrowing
from featurefront.learners.neighbors.blocks import BLOCK
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.packing import PackedSubset
from featurefront.learners.neighbors.scratch import Scratch
from featurefront.learners.simd import LANES, bits, broadcast, load, sqrt, store, where
from featurefront.tables.points import GAP_CODE

TIE_TOLERANCE = 1e-6


@borrowing
def band_around(squared_radius: Any, subset: PackedSubset) -> tuple[Any, Any, Any, Any]:
    """Four squared distances. A reference is certainly nearer than the tie band up to the first, certainly
    in it from the second to the third, and certainly beyond it after the fourth. -1 stands for none."""
    radius = sqrt(squared_radius)
    tolerance = radius * TIE_TOLERANCE + TIE_TOLERANCE
    doubt = radius * subset.relative_doubt + subset.absolute_doubt
    margin, reach = tolerance - doubt, tolerance + doubt
    nearer, low, high, outer = radius - reach, radius - margin, radius + margin, radius + reach
    return (
        where(nearer > 0.0, nearer * nearer, -1.0),
        where(low > 0.0, low * low, -1.0),
        where(margin >= 0.0, high * high, -1.0),
        outer * outer,
    )


@borrowing
def count_votes(layout: Layout, scratch: Scratch, subset: PackedSubset, first: int) -> int:
    """Leave in `scratch.votes` whole numbers in proportion to each class's votes.

    Returns a bit for each lane that must be settled. The outer edge is then left in `scratch.nearest`.
    """
    k, real_lanes = layout.n_neighbors, (1 << min(LANES, layout.queries.count - first)) - 1
    nearer_edge, low, high, outer_edge = band_around(load(scratch.nearest, (k - 1) * LANES), subset)
    distances, starts = scratch.distances, scratch.listed_starts
    n_within = _count_by_class(distances, starts, outer_edge, scratch.votes, high)[0]
    if not bits(n_within != k) & real_lanes:
        return 0  # exactly k references can have a vote, so each has one

    n_nearer, n_certain = _count_by_class(distances, starts, nearer_edge, scratch.nearer, high)
    for offset in range(0, len(scratch.votes), LANES):
        nearer = load(scratch.nearer, offset)
        tied = load(scratch.votes, offset) - nearer
        store(scratch.votes, offset, nearer * (n_within - n_nearer) + tied * (k - n_nearer))

    doubtful = n_certain != n_within
    for rank in range(k):
        distance = load(scratch.nearest, rank * LANES)
        doubtful = doubtful | ((nearer_edge < distance) & (distance < low))
    store(scratch.nearest, 0, outer_edge)
    return bits(doubtful & (n_within != k)) & real_lanes


@borrowing
def _count_by_class(
    distances: NDArray[np.float32],
    starts: NDArray[np.intp],
    edge: Any,
    counts: NDArray[np.int32],
    other_edge: Any,
) -> tuple[Any, Any]:
    """Count each class's distances up to `edge`. Returns the totals up to `edge` and `other_edge`."""
    one = broadcast(starts[0] + 1)  # LLVM would take two instructions to add a constant 1 under a mask
    total = other_even = other_odd = broadcast(0)
    for label in range(len(starts) - 1):
        even = odd = broadcast(0)  # two chains of additions, which overlap
        offset, stop = starts[label] * LANES, starts[label + 1] * LANES
        while offset + LANES < stop:
            first, second = load(distances, offset), load(distances, offset + LANES)
            even = where(first <= edge, even + one, even)
            odd = where(second <= edge, odd + one, odd)
            other_even = where(first <= other_edge, other_even + one, other_even)
            other_odd = where(second <= other_edge, other_odd + one, other_odd)
            offset += 2 * LANES
        if offset < stop:
            last = load(distances, offset)
            even = where(last <= edge, even + one, even)
            other_even = where(last <= other_edge, other_even + one, other_even)
        store(counts, label * LANES, even + odd)
        total = total + even + odd
    return total, other_even + other_odd


@borrowing
def settle(layout: Layout, scratch: Scratch, subset: PackedSubset, first: int, lanes: int) -> None:
    """Count the votes of `lanes` again in float64, among the references within their outer edges."""
    candidates, edge, count = scratch.candidates, load(scratch.nearest, 0), 0
    for label in range(len(scratch.listed_starts) - 1):
        for place in range(scratch.listed_starts[label], scratch.listed_starts[label + 1]):
            candidates[0, count], candidates[1, count] = place, label
            count += bits(load(scratch.distances, place * LANES) <= edge) & lanes != 0
    for lane in range(LANES):
        if not lanes >> lane & 1:
            continue
        n_own = np.intp(0)  # with a literal 0, Numba would compile the next step twice
        for candidate in range(count):
            candidates[2, n_own] = candidate
            n_own += scratch.distances[candidates[0, candidate] * LANES + lane] <= scratch.nearest[lane]
        for own in range(n_own):
            place = candidates[0, candidates[2, own]]
            row = scratch.listed[place // BLOCK] + place % BLOCK
            scratch.exact_distances[layout.n_neighbors + own] = _exact_distance(
                layout, scratch, subset, first + lane, row
            )
        _vote_exactly(scratch.exact_distances, layout.n_neighbors, candidates, n_own, scratch.votes, lane)


@borrowing
def _vote_exactly(
    distances: NDArray[np.float64],
    k: int,
    candidates: NDArray[np.intp],
    count: int,
    votes: NDArray[np.int32],
    lane: int,
) -> None:
    for rank in range(k):
        distances[rank] = np.inf
    for own in range(count):
        distance = distances[k + own]
        for rank in range(k):
            kept = distances[rank]
            distances[rank] = kept if kept < distance else distance
            distance = kept if kept > distance else distance
    radius = distances[k - 1]
    tolerance = TIE_TOLERANCE * (1 + radius)
    n_nearer = n_within = 0
    for own in range(count):
        n_nearer += distances[k + own] < radius - tolerance
        n_within += distances[k + own] <= radius + tolerance
    for offset in range(lane, len(votes), LANES):
        votes[offset] = 0
    for own in range(count):
        if distances[k + own] <= radius + tolerance:
            weight = n_within - n_nearer if distances[k + own] < radius - tolerance else k - n_nearer
            votes[candidates[1, candidates[2, own]] * LANES + lane] += weight


@borrowing
def _exact_distance(layout: Layout, scratch: Scratch, subset: PackedSubset, query: int, row: int) -> float:
    if layout.references.folds[row] == layout.queries.folds[query]:
        return np.inf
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
        else:
            total += own != other
    return np.sqrt(total)
