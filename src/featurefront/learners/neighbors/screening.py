"""Among many references, rule out the blocks that hold no voter for any query of a tile.

Screening keeps only the least distance in each block. The blocks that remain are then measured in full.
"""

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import borrowing
from featurefront.learners.neighbors.blocks import BLOCK, add_products, least_of, load_block, sum_norms
from featurefront.learners.neighbors.counting import band_around
from featurefront.learners.neighbors.layout import Layout
from featurefront.learners.neighbors.measuring import distances_to_block, forget_nearest, keep_nearest
from featurefront.learners.neighbors.packing import (
    FLOAT32_ROUNDING,
    PackedSubset,
    pack_queries,
    set_own_folds,
)
from featurefront.learners.neighbors.scratch import BAND, Scratch
from featurefront.learners.simd import LANES, bits, broadcast, load, store

_TILES_AT_ONCE = 2 if LANES == 16 else 1  # as many blocks as the registers hold
_CELLS_OF_A_STRETCH = 2**15
_LEAST_STRETCH = 256


@borrowing
def _stretch(subset: PackedSubset) -> int:
    """A number of references that stay in the cache while a band of tiles passes over them."""
    return max(_CELLS_OF_A_STRETCH // (subset.n_numeric + subset.n_categorical + 1) & -LANES, _LEAST_STRETCH)


@borrowing
def screen_by_differences(
    layout: Layout, scratch: Scratch, subset: PackedSubset, start: int, stop: int
) -> None:
    """Store the least distance in each block, for the band of tiles from `start` to `stop`."""
    n_references, stretch = layout.references.count, _stretch(subset)
    for first_row in range(0, n_references, stretch):
        for tile in range(start, stop):
            pack_queries(layout, scratch, subset, tile * LANES)
            set_own_folds(scratch.fold_distances, layout.queries.folds, tile * LANES, np.inf)
            offset = (tile - start) * (len(scratch.minima) // BAND)
            for row in range(first_row, min(first_row + stretch, n_references), BLOCK):
                least = least_of(distances_to_block(layout, scratch, subset, row))
                store(scratch.minima, offset + row * (LANES // BLOCK), least)
            set_own_folds(scratch.fold_distances, layout.queries.folds, tile * LANES, 0.0)


@borrowing
def screen_by_products(
    layout: Layout, scratch: Scratch, subset: PackedSubset, start: int, stop: int
) -> float:
    """The same from |q|² + |r|² - 2 q·r, with half the arithmetic but more rounding. Returns the slack."""
    references, queries, width = layout.references, layout.queries, subset.n_numeric
    # The norms, the products and the measured distance each round once a column, by a share of the extent.
    error = 4 * (width + 4) * FLOAT32_ROUNDING * subset.squared_extent + 1e-30
    band, size = scratch.packed_band, (width + 1) * LANES  # a tile's columns times -2, then its norms
    for tile in range(stop - start):
        norms = broadcast(error)
        for place in range(width):
            values = load(
                queries.rounded, scratch.numeric[place] * len(queries.folds) + (start + tile) * LANES
            )
            store(band, tile * size + place * LANES, values * -2.0)
            norms = norms + values * values
        store(band, tile * size + width * LANES, norms)
    stretch, minima_a_tile = _stretch(subset), len(scratch.minima) // BAND
    for first_row in range(0, references.count, stretch):
        stop_row = min(first_row + stretch, references.count)
        for tile in range(0, stop - start, _TILES_AT_ONCE):
            other = min(tile + _TILES_AT_ONCE, stop - start) - 1
            folds, other_folds = (
                load(queries.folds, (start + tile) * LANES),
                load(queries.folds, (start + other) * LANES),
            )
            norms, other_norms = load(band, (tile + 1) * size - LANES), load(band, (other + 1) * size - LANES)
            for row in range(first_row, stop_row, BLOCK):
                block = sum_norms(norms, folds, scratch.norms, references.folds, row)
                other_block = sum_norms(other_norms, other_folds, scratch.norms, references.folds, row)
                offset = (row & -LANES) * width + (row & LANES - 1)
                for step in range(0, width * LANES, LANES):
                    values, other_values = load(band, tile * size + step), load(band, other * size + step)
                    block = add_products(block, values, scratch.packed_references, offset + step)
                    other_block = add_products(
                        other_block, other_values, scratch.packed_references, offset + step
                    )
                store(scratch.minima, tile * minima_a_tile + row * (LANES // BLOCK), least_of(block))
                if _TILES_AT_ONCE == 2:
                    store(
                        scratch.minima, other * minima_a_tile + row * (LANES // BLOCK), least_of(other_block)
                    )
    return 2 * error


@borrowing
def store_norms(packed: NDArray[np.float32], width: int, stop: int, norms: NDArray[np.float32]) -> None:
    """What `screen_by_products` needs: the references' squared norms, and infinity for the padding."""
    for first in range(0, stop, LANES):
        total = broadcast(0.0)
        for offset in range(first * width, (first + LANES) * width, LANES):
            total = total + load(packed, offset) * load(packed, offset)
        store(norms, first, total)
    for row in range(stop, stop + -stop % LANES):
        norms[row] = np.inf


@borrowing
def list_near_blocks(
    layout: Layout, scratch: Scratch, subset: PackedSubset, place_in_band: int, slack: float
) -> int:
    """List the blocks that may hold a voter: the k-th least of their minima bounds the k-th distance.

    A minimum may be too great by up to `slack`, but never too small.
    """
    size = len(scratch.minima) // BAND
    start = place_in_band * size
    forget_nearest(scratch.nearest)
    for offset in range(start, start + size, BLOCK * LANES):
        keep_nearest(scratch.nearest, load_block(scratch.minima, offset))
    edge = band_around(load(scratch.nearest, (layout.n_neighbors - 1) * LANES), subset)[-1] + slack
    count = 0
    for row in range(0, layout.references.count, BLOCK):
        scratch.listed[count] = row
        count += bits(load(scratch.minima, start + row * (LANES // BLOCK)) <= edge) != 0
    place = 0
    for label in range(len(layout.class_starts)):
        row = layout.class_starts[label]
        while place < count and scratch.listed[place] + BLOCK <= row:
            place += 1
        within = max(row - scratch.listed[place], 0) if place < count else 0
        scratch.listed_starts[label] = place * BLOCK + within
    return count


@borrowing
def list_all_blocks(
    class_starts: NDArray[np.intp], listed: NDArray[np.intp], listed_starts: NDArray[np.intp]
) -> int:
    count = (class_starts[-1] + BLOCK - 1) // BLOCK
    for place in range(count):
        listed[place] = place * BLOCK
    for label in range(len(class_starts)):
        listed_starts[label] = class_starts[label]
    return count
