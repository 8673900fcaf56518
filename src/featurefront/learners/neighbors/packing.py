"""Copies of a subset's columns, in the order in which they will be read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import borrowing
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.scratch import Scratch
from featurefront.learners.simd import LANES, broadcast, load, store, where
from featurefront.tables.points import GAP_CODE

FLOAT32_ROUNDING = 2.0**-24
_MOST_COARSE_TERMS = 2**16  # more could add up to 2**24 64ths


class PackedSubset(NamedTuple):
    """The columns that `pack_references` has copied for one subset, and how far rounding can mislead."""

    n_numeric: int
    n_categorical: int
    absolute_doubt: float  # rounding moves two distances near r apart by at most absolute + relative * r
    relative_doubt: float
    squared_extent: float  # at least (|query| + |reference|)², over the numeric columns


@borrowing
def pack_references(
    layout: Layout, scratch: Scratch, cells: NDArray[np.intp], first_cell: int
) -> PackedSubset:
    """List the columns of the features `cells - first_cell`, and copy the numeric ones tile by tile."""
    rounded = layout.references.rounded
    width = n_categorical = 0
    is_coarse = True
    for cell in cells:
        feature = cell - first_cell
        if feature + 1 >= len(layout.feature_starts):
            break  # the last features have no column
        for place in range(layout.feature_starts[feature], layout.feature_starts[feature + 1]):
            column = layout.columns[place]
            is_coarse &= layout.is_coarse[column]
            if column < len(rounded):
                scratch.numeric[width] = column
                width += 1
            else:
                scratch.categorical[n_categorical] = column - len(rounded)
                n_categorical += 1
    squared_rounding = squared_extent = 0.0
    for place in range(width):
        column = scratch.numeric[place]
        rounding = layout.references.rounding[column] + layout.queries.rounding[column]
        squared_rounding += rounding * rounding
        extent = 2 * max(layout.references.extent[column], layout.queries.extent[column])
        squared_extent += extent * extent
        for first in range(0, rounded.shape[1], LANES):
            values = load(rounded, column * rounded.shape[1] + first)
            store(scratch.packed_references, first * width + place * LANES, values)
    # One rounding for each term of the sum, and a few for the differences, the root and the band's edges.
    n_terms = width + n_categorical
    n_roundings = 6 if is_coarse and n_terms < _MOST_COARSE_TERMS else n_terms + 6
    return PackedSubset(
        width,
        n_categorical,
        2 * np.sqrt(squared_rounding) + 1e-12,
        n_roundings * FLOAT32_ROUNDING,
        squared_extent,
    )


@borrowing
def pack_queries(layout: Layout, scratch: Scratch, subset: PackedSubset, first: int) -> None:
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


@borrowing
def set_own_folds(
    fold_distances: NDArray[np.float32], folds: NDArray[np.int32], first: int, distance: float
) -> None:
    """Set each lane's distance to its own fold: infinity while the tile is measured, and then 0 again."""
    for lane in range(LANES):
        fold_distances[np.uintp(folds[np.uintp(first + lane)] * LANES + lane)] = distance
    store(fold_distances, len(fold_distances) - LANES, np.inf)  # nobody sees the padding
