"""The memetic search's inner loop: choose a parent under a cap, and move from it to an unvisited mask."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import compiled, inlined
from featurefront.problem.space import Masks, Objectives
from featurefront.search.parts.visited import Hashes, visit

ADD, DROP, SWAP, CROSS = range(4)
_MOST_ATTEMPTS = 24
_DRAWS_TO_FIT = 4


class Pool(NamedTuple):
    masks: Masks
    objectives: Objectives
    order: NDArray[np.intp]  # the members, most promising first
    tries: NDArray[np.float64]


class Guide(NamedTuple):
    move_odds: NDArray[np.float64]  # cumulative, as are those of adding
    add_odds: NDArray[np.float64]
    increments: Objectives
    sizes: NDArray[np.intp]
    least: int
    most: int
    breadth: float


class Brood(NamedTuple):
    masks: Masks
    parents: NDArray[np.intp]


@compiled
def breed(
    pool: Pool,
    guide: Guide,
    caps: Objectives,
    keys: Hashes,
    table: Hashes,
    brood: Brood,
    rng: np.random.Generator,
) -> int:
    """Try for one child under each cap, and return how many were made. Failures widen the moves."""
    count, bits = 0, np.empty(brood.masks.shape[1], np.intp)
    for cap in range(len(caps)):
        child = brood.masks[count]
        for attempt in range(_MOST_ATTEMPTS):
            parent = _parent(pool, caps, cap, guide.breadth * (1 + attempt // 4), rng)
            move, dropped = _draw(guide.move_odds, rng), -1
            mate = _parent(pool, caps, cap, 4 * guide.breadth, rng) if move == CROSS else parent
            size = _inherit(pool.masks, parent, mate, child, bits, rng)
            n_drops = 1 + attempt // 8 if move in (DROP, SWAP) else 0
            n_adds = 1 + attempt // 8 if move in (ADD, SWAP) else 0
            for _ in range(min(n_drops, size)):
                place = int(rng.random() * size)
                dropped, size = bits[place], size - 1
                child[dropped], bits[place] = False, bits[size]
            for _ in range(n_adds):
                added = _addable(pool, guide, caps, cap, parent, child, dropped, rng)
                if not child[added]:
                    child[added], bits[size] = True, added
                    size += 1
            value, total = keys[len(child)], 0
            for place in range(size):
                value, total = value ^ keys[bits[place]], total + guide.sizes[bits[place]]
            pool.tries[parent] += 1
            if guide.least <= total <= guide.most and visit(table, value):
                brood.parents[count] = parent
                count += 1
                break
            for place in range(size):
                child[bits[place]] = False
    return count


@inlined
def _parent(pool: Pool, caps: Objectives, cap: int, breadth: float, rng: np.random.Generator) -> int:
    """The member of a geometrically drawn rank among those under the cap, or the last of them."""
    rank, chosen = int(rng.standard_exponential() * breadth), pool.order[int(rng.random() * len(pool.order))]
    for member in pool.order:
        is_under = True
        for axis in range(caps.shape[1]):
            is_under &= pool.objectives[member, axis] <= caps[cap, axis]
        if is_under:
            chosen, rank = member, rank - 1
            if rank < 0:
                break
    return chosen


@inlined
def _inherit(
    masks: Masks, parent: int, mate: int, child: Masks, bits: NDArray[np.intp], rng: np.random.Generator
) -> int:
    """Give the child the bits of both parents, and a random share of those of one. Returns their number."""
    size, share = 0, rng.random()
    for bit in range(len(child)):
        if (masks[parent, bit] | masks[mate, bit]) and (
            masks[parent, bit] == masks[mate, bit] or rng.random() < share
        ):
            child[bit], bits[size] = True, bit
            size += 1
    return size


@inlined
def _draw(odds: NDArray[np.float64], rng: np.random.Generator) -> int:
    point, low, high = rng.random() * odds[len(odds) - 1], 0, len(odds) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if odds[middle] <= point else (low, middle)
    return low


@inlined
def _addable(
    pool: Pool,
    guide: Guide,
    caps: Objectives,
    cap: int,
    parent: int,
    child: Masks,
    dropped: int,
    rng: np.random.Generator,
) -> int:
    """A bit that the child lacks and that keeps it under the cap, if a few draws find one."""
    bit = 0
    for _ in range(_DRAWS_TO_FIT):
        bit = _draw(guide.add_odds, rng)
        fits = not child[bit] and bit != dropped
        for axis in range(caps.shape[1]):
            freed = guide.increments[dropped, axis] if dropped >= 0 else 0.0
            fits &= (
                pool.objectives[parent, axis] - freed + guide.increments[bit, axis] <= caps[cap, axis] + 1e-9
            )
        if fits:
            break
    return bit
