"""The share of comparable pairs that scores put in the right order: the AUC, and Harrell's and Uno's C."""

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled


def concordance(
    scores: Floats,
    is_event: Masks,
    parts: list[Rows],
    weights: Floats,
    times: Rows | None = None,
    emphasis: Floats | None = None,
) -> Floats:
    """For each weighting. Pairs lie within a part, and equal scores count half.

    An event is compared with every later row, and with those of its own time that had none. `times` are
    ranks. `emphasis` multiplies the pairs of each event.
    """
    turns = ~is_event + (0 if times is None else 2 * times)
    factors = is_event * (1.0 if emphasis is None else emphasis)
    right, pairs = np.zeros((2, len(weights)))
    for rows in parts:
        rows = rows[np.argsort(-turns[rows], kind="stable")]
        ranks = np.unique(scores[rows], return_inverse=True)[1]
        _count(ranks, turns[rows], factors[rows], np.ascontiguousarray(weights.T[rows]), right, pairs)
    return right / pairs


@compiled
def _count(ranks: Rows, turns: Rows, emphasis: Floats, weights: Floats, right: Floats, pairs: Floats) -> None:
    """Rows come latest first, and join a Fenwick tree of the weight at each rank."""
    tree, at = np.zeros((ranks.max() + 2, len(right))), np.zeros((ranks.max() + 1, len(right)))
    total, below, n_joined = np.zeros(len(right)), np.zeros(len(right)), 0
    for row in range(len(ranks)):
        if not emphasis[row]:
            continue
        while turns[n_joined] > turns[row]:
            node = ranks[n_joined] + 1
            for each in range(len(right)):
                total[each] += weights[n_joined, each]
                at[node - 1, each] += weights[n_joined, each]
            while node < len(tree):
                for each in range(len(right)):
                    tree[node, each] += weights[n_joined, each]
                node += node & -node
            n_joined += 1
        node = ranks[row]
        for each in range(len(right)):
            below[each] = at[node, each] / 2
        while node:
            for each in range(len(right)):
                below[each] += tree[node, each]
            node &= node - 1
        for each in range(len(right)):
            right[each] += emphasis[row] * weights[row, each] * below[each]
            pairs[each] += emphasis[row] * weights[row, each] * total[each]
