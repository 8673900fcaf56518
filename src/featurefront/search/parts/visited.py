"""A record of the masks that a search has proposed: 64 bits for each, in an open hash table.

A mask's hash is the exclusive or of a random key for each of its bits, so a move updates it in one step. If
two masks ever share a hash, the second is skipped. That cannot make a front pass for exact.
"""

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import compiled, inlined
from featurefront.problem.space import Masks

Hashes = NDArray[np.int64]

MOST_SLOTS = 2**25  # 256 MiB, half of which is filled at most


def hash_keys(n_bits: int) -> Hashes:
    """A key for each bit, and last the hash of the empty mask."""
    return np.random.default_rng(0).integers(1, 2**63, n_bits + 1)


def with_room(table: Hashes, n_entries: int) -> Hashes | None:
    """The table, grown if it must be; None if so many entries are past the bound."""
    if 2 * n_entries <= len(table):
        return table
    if 2 * n_entries > MOST_SLOTS:
        return None
    grown = np.zeros(1 << (2 * n_entries).bit_length(), np.int64)[:MOST_SLOTS]
    _visit_all(grown, table[table != 0])
    return grown


def visit_masks(table: Hashes, keys: Hashes, masks: Masks) -> NDArray[np.bool_]:
    """Enter the masks, and mark those that were new."""
    rows, bits = np.divmod(np.flatnonzero(masks), masks.shape[1])
    hashes = np.full(len(masks), keys[-1])
    np.bitwise_xor.at(hashes, rows, keys[bits])
    return _visit_all(table, hashes)


@inlined
def visit(table: Hashes, value: int) -> bool:
    """Enter a hash, and say whether it was new."""
    slot = value & (len(table) - 1)
    while table[slot] != 0 and table[slot] != value:
        slot = (slot + 1) & (len(table) - 1)
    is_new = table[slot] != value
    table[slot] = value
    return is_new


@compiled
def _visit_all(table: Hashes, hashes: Hashes) -> NDArray[np.bool_]:
    is_new = np.empty(len(hashes), np.bool_)
    for place in range(len(hashes)):
        is_new[place] = visit(table, hashes[place])
    return is_new
