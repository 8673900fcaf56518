"""Branch and bound over all objectives at once, after the leaps and bounds of Furnival and Wilson (1974).

The score never rises when a feature is added, and no other objective falls. So a branch is dropped when a
known subset beats what all of its features together would score, at the price of its cheapest extension.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import borrowing, compiled
from featurefront.gaps import Words, join_gaps
from featurefront.learners.additive.scoring import DECIMALS, WIDTH, Quadratic
from featurefront.learners.learner import Proof

_MOST_FOUND = 30_000
_SLACK = 1e-9


class _Tree(NamedTuple):
    """Features are taken in their order, the kept ones first."""

    increments: Floats
    least_increments: Floats  # over each feature and all later ones
    gaps: Words
    weights: Floats
    overlaps: Floats  # the share of rows in which two features both have a gap
    n_kept: int
    least: int
    most: int
    pairs: Rows
    gains: Floats


def find_contenders(quadratic: Quadratic, proof: Proof) -> Masks | None:
    """Over the proof's features. None if that takes more work than it allows."""
    order = _forward_order(quadratic, proof.n_kept)
    gram, products, pairs, gains = quadratic.take(order)
    increments, gaps = proof.increments[order], np.ascontiguousarray(proof.gaps[order])
    least_increments = np.minimum.accumulate(np.vstack([increments, increments[-1:]])[::-1])[::-1].copy()
    overlaps = _overlaps(gaps, proof.weights)
    tree = _Tree(
        increments,
        least_increments,
        gaps,
        proof.weights,
        overlaps,
        proof.n_kept,
        proof.least,
        proof.most,
        pairs,
        gains,
    )
    known = np.zeros((len(proof.known) + _MOST_FOUND, proof.known.shape[1]))
    known[: len(proof.known)] = proof.known[np.argsort(proof.known[:, 0], kind="stable")]
    matrices = np.zeros((proof.most + 2, len(gram), len(gram) + len(products)))
    matrices[0] = np.hstack([gram, products.T])
    found = np.zeros((_MOST_FOUND, len(order)), bool)
    count = _branch(tree, matrices, known, len(proof.known), found, proof.most_work)
    return None if count < 0 else found[:count, np.argsort(order)]


def _forward_order(quadratic: Quadratic, n_kept: int) -> Rows:
    """With the strongest first, the many branches that lack them have poor bounds."""
    n_features, order = len(quadratic.gram) // WIDTH, list(range(n_kept))
    rest = np.arange(n_kept, n_features)
    while len(rest) and len(order) < n_kept + 30:
        trials = np.eye(n_features, dtype=bool)[rest]
        trials[:, order] = True
        first, *others = rest[np.argsort(quadratic.errors(trials), kind="stable")]
        order, rest = [*order, first], np.array(others, np.intp)
    return np.array([*order, *rest])


@compiled
def _overlaps(gaps: Words, weights: Floats) -> Floats:
    shares, none, scratch = np.zeros((len(gaps), len(gaps))), np.zeros_like(gaps[0]), gaps[0].copy()
    for first in range(len(gaps)):
        own = join_gaps(none, gaps[first], weights, scratch)
        for second in range(len(gaps)):
            shares[first, second] = own - join_gaps(gaps[second], gaps[first], weights, scratch)
    return shares


@compiled
def _branch(
    tree: _Tree, matrices: Floats, known: Floats, n_known: int, found: Masks, most_work: float
) -> int:
    """A point is the score without pairs, the share of incomplete rows, and the summed objectives."""
    n_features, n_levels = len(tree.increments), tree.most + 1
    path, points = np.zeros(n_levels + 1, np.intp), np.zeros((n_levels, known.shape[1]))
    touched, bounds = np.zeros((n_levels, tree.gaps.shape[1]), np.uint64), np.zeros((n_levels, n_features))
    point, rows = np.zeros(known.shape[1]), np.zeros((WIDTH, matrices.shape[2]))
    points[0, 0], depth, n_found, work = 1.0, 0, 0, 0.0
    n_outputs = matrices.shape[2] - matrices.shape[1]
    n_counted = 0  # the levels whose incomplete rows are counted; deeper ones have a lower bound
    while depth >= 0:
        feature = path[depth]
        if (
            feature == n_features
            or feature > depth < tree.n_kept
            or depth + n_features - feature < tree.least
        ):
            depth -= 1
            continue
        if work > most_work or n_found == len(found):
            return -1
        path[depth] += 1
        work, n_counted = work + 380 + 20 * n_outputs, min(n_counted, depth)
        child, can_grow = points[depth + 1], depth + 1 < tree.most and feature + 1 < n_features
        child[0] = points[depth, 0] - _gain(matrices[depth], feature, rows)
        least_added = tree.overlaps[feature, feature]  # Bonferroni's bound spares most counts of rows
        for earlier in range(depth):
            least_added -= tree.overlaps[feature, path[earlier] - 1]
        child[1] = max(points[depth, 1] + max(least_added, 0.0), tree.overlaps[feature, feature])
        for axis in range(2, len(child)):
            child[axis] = points[depth, axis] + tree.increments[feature, axis - 2]
        paired, in_reach = _paired(tree, path, depth)
        is_open = depth + 1 >= max(tree.least, tree.n_kept)
        is_bushy = tree.gaps.shape[1] < 100 or (depth + 2 < tree.most and feature + 8 < n_features)
        while True:
            is_open = is_open and not _is_beaten(known, n_known, child, child[0] - paired)
            if can_grow:
                for axis in range(len(child)):
                    point[axis] = child[axis] + (
                        tree.least_increments[feature + 1, axis - 2] if axis > 1 else 0
                    )
                can_grow = not _is_beaten(known, n_known, point, bounds[depth, feature] - in_reach - _SLACK)
            if n_counted > depth or not (is_open or (can_grow and is_bushy)):
                break
            for level in range(n_counted, depth + 1):
                added = join_gaps(
                    touched[level], tree.gaps[path[level] - 1], tree.weights, touched[level + 1]
                )
                points[level + 1, 1], work = points[level, 1] + added, work + 2 * tree.gaps.shape[1]
            n_counted = depth + 1
        if is_open:
            for member in range(depth + 1):
                found[n_found, path[member] - 1] = True
            _insert(known, n_known, child, child[0] - paired)
            n_found, n_known = n_found + 1, n_known + 1
        if can_grow:
            n_left, n_free = n_features - feature - 1, tree.most - depth - 1
            _condition(matrices[depth], matrices[depth + 1], feature, rows, n_free == 1)
            depth += 1
            path[depth], work = feature + 1, work + 32 * n_left * (n_left + n_outputs - 1)
            for later in range(feature + 1, n_features):
                bounds[depth, later] = bounds[depth - 1, feature]
            if n_free > 1 and 3 <= n_left <= 5 * n_free:  # otherwise the bounds cost more than they spare
                _bound(matrices[depth], matrices[-1], feature + 1, child[0], bounds[depth])
                work += 11 * n_left**2 * (n_left + n_outputs - 1)
    return n_found


@borrowing
def _paired(tree: _Tree, path: Rows, depth: int) -> tuple[float, float]:
    """The gains of the pairs within this subset, and of those that its extensions could have too."""
    within = in_reach = 0.0
    for pair in range(len(tree.gains)):
        n_members = n_later = 0
        for feature in tree.pairs[pair]:
            n_later += feature >= path[depth]
            for level in range(depth + 1):
                n_members += feature == path[level] - 1
        within += tree.gains[pair] * (n_members == 2)
        in_reach += tree.gains[pair] * (n_members + n_later == 2)
    return within, in_reach


@borrowing
def _is_beaten(known: Floats, n_known: int, point: Floats, score: float) -> bool:
    """`known` is sorted by score. An equal point does not beat this one, so that equals are counted."""
    score, low, high = max(0.0, np.rint(score * 10**DECIMALS)) / 10**DECIMALS, 0, n_known
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if known[middle, 0] <= score + _SLACK else (low, middle)
    for other in range(low - 1, -1, -1):
        is_better = known[other, 0] < score - _SLACK
        for axis in range(len(point) - 1, 0, -1):
            if known[other, axis] > point[axis] + _SLACK:
                break
            is_better |= known[other, axis] < point[axis] - _SLACK
        else:
            if is_better:
                return True
    return False


@borrowing
def _insert(known: Floats, n_known: int, point: Floats, score: float) -> None:
    score, place = max(0.0, np.rint(score * 10**DECIMALS)) / 10**DECIMALS, n_known
    while place and known[place - 1, 0] > score:
        for axis in range(len(point)):
            known[place, axis] = known[place - 1, axis]
        place -= 1
    for axis in range(len(point)):
        known[place, axis] = point[axis] if axis else score


@borrowing
def _gain(matrix: Floats, feature: int, rows: Floats) -> float:
    """What the feature adds. Its own block and products of the Cholesky factor are left in `rows`."""
    start, gain = WIDTH * feature, 0.0
    for shape in range(WIDTH):
        for column in range(start + shape, start + WIDTH):
            entry = matrix[start + shape, column]
            for earlier in range(shape):
                entry -= rows[earlier, start + shape] * rows[earlier, column]
            rows[shape, column] = (
                1 / np.sqrt(entry) if column == start + shape else entry * rows[shape, start + shape]
            )
        for column in range(len(matrix), matrix.shape[1]):
            entry = matrix[start + shape, column]
            for earlier in range(shape):
                entry -= rows[earlier, start + shape] * rows[earlier, column]
            rows[shape, column] = entry * rows[shape, start + shape]
            gain += rows[shape, column] ** 2
    return gain


@borrowing
def _condition(matrix: Floats, left: Floats, feature: int, rows: Floats, is_last: bool) -> None:
    """The upper triangle of the later features, given this one. A last feature needs only its own block."""
    start, stop, width = WIDTH * feature, WIDTH * (feature + 1), len(matrix)
    for shape in range(WIDTH):
        for column in range(stop, width):
            entry = matrix[start + shape, column]
            for earlier in range(shape):
                entry -= rows[earlier, start + shape] * rows[earlier, column]
            rows[shape, column] = entry * rows[shape, start + shape]
    for row in range(stop, width):
        _subtract(matrix, left, rows, row, row, row - row % WIDTH + WIDTH if is_last else width)
        _subtract(matrix, left, rows, row, width, matrix.shape[1])


@borrowing
def _subtract(matrix: Floats, left: Floats, rows: Floats, row: int, start: int, stop: int) -> None:
    a, b, c, d = rows[0, row], rows[1, row], rows[2, row], rows[3, row]
    for at in range(np.uint64(start), np.uint64(stop)):
        left[row, at] = matrix[row, at] - (
            a * rows[0, at] + b * rows[1, at] + c * rows[2, at] + d * rows[3, at]
        )


@borrowing
def _bound(matrix: Floats, work: Floats, first: int, score: float, bounds: NDArray[np.float64]) -> None:
    """The score with each later feature and all after it, from one factorisation that starts at the end."""
    start, width, end = WIDTH * first, len(matrix), matrix.shape[1]
    for row in range(start, width):  # transposed, so that the inner loop below runs along a row
        for column in range(row, width):
            work[column, row] = matrix[row, column]
        for column in range(width, end):
            work[row, column] = matrix[row, column]
    for pivot in range(width - 1, start - 1, -1):
        inverse = 1 / work[pivot, pivot]
        for column in range(width, end):
            score -= work[pivot, column] ** 2 * inverse
        bounds[pivot // WIDTH] = score
        for row in range(start, pivot):
            ratio = work[pivot, row] * inverse
            for at in range(np.uint64(start), np.uint64(row + 1)):
                work[row, at] -= ratio * work[pivot, at]
            for column in range(width, end):
                work[row, column] -= ratio * work[pivot, column]
