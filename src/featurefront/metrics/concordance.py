"""The share of comparable pairs that scores put in the right order: the AUC, and Harrell's and Uno's C."""

import numpy as np
from scipy import sparse

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled
from featurefront.targets.risk_sets import RiskSets

_WORTH_A_SPARSE_MATRIX = 10_000  # cells


def concordance(scores: Floats, is_case: Masks, parts: list[Rows], weights: Floats) -> Floats:
    """The AUC for each weighting. Pairs lie within a part, and equal scores count half."""
    right, pairs = np.zeros((2, len(weights)))
    for rows in parts:
        cases, others = rows[is_case[rows]], rows[~is_case[rows]]
        levels, places = np.unique(scores[cases], return_inverse=True)
        # An odd step is a case's score, and an even one lies between two of those.
        steps = levels.searchsorted(scores[others]) + levels.searchsorted(scores[others], "right")
        sums, own = _sums(steps, others, 2 * len(levels) + 1, weights), weights.T[cases]
        passed = sums.cumsum(axis=0)
        right += np.einsum("cw,cw->w", own, (passed[1::2] - sums[1::2] / 2)[places])
        pairs += own.sum(axis=0) * passed[-1]
    return right / pairs


def _sums(steps: Rows, rows: Rows, n_steps: int, weights: Floats) -> Floats:
    """The weights of the rows at each step, of shape (steps, weightings)."""
    if len(weights) == 1:
        return np.bincount(steps, weights[0, rows], n_steps)[:, None].astype(float)
    if n_steps * len(rows) < _WORTH_A_SPARSE_MATRIX:
        return np.asarray((steps == np.arange(n_steps)[:, None]) @ weights.T[rows])
    members = sparse.csr_array((np.ones(len(rows)), (steps, rows)), (n_steps, weights.shape[1]))
    return np.asarray(members @ weights.T)


def concordance_in_time(
    scores: Floats, sets: RiskSets, parts: list[Rows], emphasis: Floats, followed: Floats, weights: Floats
) -> Floats:
    """An event is compared with the rows at risk then, except tied events. `emphasis` multiplies its pairs.

    It is also compared with each earlier competing event, as far as that row would still be `followed`
    (Wolbers and others 2014).
    """
    right, pairs = np.zeros((2, len(weights)))

    def count(turns: Rows, factors: Floats, shares: Floats) -> None:
        """Each row, by its factor, against the rows of later turns, by their shares. Some come twice."""
        for part in parts:
            places = np.concatenate([part + start for start in range(0, len(turns), len(scores))])
            places = places[(factors[places] != 0) | (shares[places] != 0)]
            places = places[np.argsort(-turns[places], kind="stable")]
            if len(rows := places % len(scores)):
                ranks, own = (
                    np.unique(scores[rows], return_inverse=True)[1],
                    np.ascontiguousarray(weights.T[rows]),
                )
                _count(ranks, turns[places], factors[places], shares[places], own, right, pairs)

    turns, factors, ones = 2 * sets.lasts + ~sets.is_event, emphasis * sets.is_event, np.ones(len(scores))
    if sets.firsts is None:
        count(turns, factors, ones)
    else:  # a twin of the opposite weight cancels each row before it enters
        count(np.append(turns, 2 * sets.firsts - 1), np.append(factors, 0 * ones), np.append(ones, -ones))
    if sets.is_competing.any():
        count(-turns, factors * followed[sets.lasts], sets.is_competing / followed[sets.lasts])
    return right / pairs


@compiled
def _count(
    ranks: Rows, turns: Rows, emphasis: Floats, shares: Floats, weights: Floats, right: Floats, pairs: Floats
) -> None:
    """Rows come latest first, and join a Fenwick tree of the weight at each rank."""
    tree, at = np.zeros((ranks.max() + 2, len(right))), np.zeros((ranks.max() + 1, len(right)))
    total, below, n_joined = np.zeros(len(right)), np.zeros(len(right)), 0
    for row in range(len(ranks)):
        if not emphasis[row]:
            continue
        while turns[n_joined] > turns[row]:
            node = ranks[n_joined] + 1
            for each in range(len(right)):
                total[each] += shares[n_joined] * weights[n_joined, each]
                at[node - 1, each] += shares[n_joined] * weights[n_joined, each]
            while node < len(tree):
                for each in range(len(right)):
                    tree[node, each] += shares[n_joined] * weights[n_joined, each]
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
