"""The search score: the share of the reference that a subset's penalised least squares fit leaves out.

It needs no rows, only one factorisation of the subset's block of a Gram matrix. The lanes of a vector hold
different subsets of one size, so a score never depends on what else is in its batch.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import borrowing, compiled
from featurefront.learners.simd import LANES, load, store

WIDTH = 4  # the shapes of each feature. The kernels are unrolled for it.
DECIMALS = 6
_LARGEST_IN_LANES = 32


class Quadratic(NamedTuple):
    """A subset's score is 1 - b' G^-1 b, over the rows and columns of its features, less its pairs' gains."""

    gram: Floats  # G, with the penalty
    products: Floats  # b, of shape (outputs, shapes)
    pairs: Rows = np.empty((0, 2), np.intp)  # the two features of each
    gains: Floats = np.empty(0)

    def errors(self, masks: Masks) -> Floats:
        sizes, explained = np.count_nonzero(masks, axis=1), np.zeros(len(masks))
        for size in np.unique(sizes[sizes > 0]).tolist():
            places = np.flatnonzero(sizes == size)
            members = np.flatnonzero(masks[places]).reshape(-1, size) % masks.shape[1]
            is_small = size <= _LARGEST_IN_LANES
            explained[places] = self._in_lanes(members) if is_small else [*map(self._solved, members)]
        for (one, other), gain in zip(self.pairs, self.gains, strict=True):
            explained += gain * (masks[:, one] & masks[:, other])
        return np.round(1 - explained, DECIMALS).clip(0) + 0.0

    def take(self, features: Rows) -> "Quadratic":
        shapes = (WIDTH * features[:, None] + np.arange(WIDTH)).ravel()
        places = np.full(len(self.gram) // WIDTH, -1)
        places[features] = np.arange(len(features))
        is_kept = (places[self.pairs] >= 0).all(axis=1)
        gram = self.gram[np.ix_(shapes, shapes)]
        return Quadratic(gram, self.products[:, shapes], places[self.pairs[is_kept]], self.gains[is_kept])

    def _in_lanes(self, members: Rows) -> Floats:
        width, explained = WIDTH * members.shape[1], np.zeros(len(members) + LANES)
        work, pivots = np.empty((width + len(self.products)) * width * LANES), np.empty(5 * width * LANES)
        _explain(self.gram, self.products, members, work, pivots, explained)
        return explained[: len(members)]

    def _solved(self, features: Rows) -> float:
        gram, products, *_ = self.take(features)
        return float(np.vdot(products.T, cho_solve(cho_factor(gram), products.T)))


@compiled
def _explain(
    gram: Floats, products: Floats, members: Rows, work: Floats, pivots: Floats, explained: Floats
) -> None:
    n_subsets, size = members.shape
    width = WIDTH * size
    stride = width * LANES  # the products are further rows, below the block's lower triangle
    for first in range(0, n_subsets, LANES):
        for lane in range(LANES):
            _gather(gram, products, members[min(first + lane, n_subsets - 1)], work[lane:])
        for column in range(0, width, WIDTH):
            _eliminate(work, pivots, column, width, width + len(products))
        total = load(explained, first)
        for row in range(width, width + len(products)):
            for at in range(0, stride, LANES):
                entry = load(work, row * stride + at)
                total = total + entry * entry * load(pivots, at)
        store(explained, first, total)


@borrowing
def _gather(gram: Floats, products: Floats, members: Rows, work: Floats) -> None:
    width = WIDTH * len(members)
    for row in range(width + len(products)):
        source = gram[WIDTH * members[row // WIDTH] + row % WIDTH] if row < width else products[row - width]
        for block in range(min(row // WIDTH + 1, len(members))):
            start, at = np.uint64(WIDTH * members[block]), np.uint64((row * width + WIDTH * block) * LANES)
            for shape in range(WIDTH):
                work[at + np.uint64(shape * LANES)] = source[start + np.uint64(shape)]


@borrowing
def _eliminate(work: Floats, pivots: Floats, column: int, width: int, height: int) -> None:
    """Four columns of L D, where the block is L D L'. `pivots` holds 1 / D, and then these four rows of L."""
    stride, at = width * LANES, column * LANES
    for shape in range(WIDTH):
        for earlier in range(0, at, LANES):
            entry = load(work, (column + shape) * stride + earlier)
            store(pivots, (shape + 1) * stride + earlier, entry * load(pivots, earlier))
    for row in range(column, height):
        start = row * stride
        a, b = load(work, start + at), load(work, start + at + LANES)
        c, d = load(work, start + at + 2 * LANES), load(work, start + at + 3 * LANES)
        for earlier in range(0, at, LANES):
            entry = load(work, start + earlier)
            a = a - entry * load(pivots, stride + earlier)
            b = b - entry * load(pivots, 2 * stride + earlier)
            c = c - entry * load(pivots, 3 * stride + earlier)
            d = d - entry * load(pivots, 4 * stride + earlier)
        store(work, start + at, a)
        store(work, start + at + LANES, b)
        store(work, start + at + 2 * LANES, c)
        store(work, start + at + 3 * LANES, d)
    for own in range(column, column + WIDTH):
        inverse = 1.0 / load(work, own * stride + own * LANES)
        store(pivots, own * LANES, inverse)
        for later in range(own + 1, column + WIDTH):
            ratio = load(work, later * stride + own * LANES) * inverse
            for row in range(later, height):
                place = row * stride + later * LANES
                store(work, place, load(work, place) - ratio * load(work, row * stride + own * LANES))
