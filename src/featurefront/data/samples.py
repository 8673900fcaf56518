"""Samples of the rows that keep groups whole, and a rare class present."""

import numpy as np
import pandas as pd

from featurefront.arrays import Rows


def sample_rows(strata: Rows, n_rows: int, rng: np.random.Generator, groups: Rows | None = None) -> Rows:
    """About `n_rows` rows, ascending: whole groups if there are any, and otherwise a part of each stratum."""
    if groups is not None:
        turns = rng.random(groups.max() + 1)[groups]
        return np.flatnonzero(turns <= np.sort(turns)[n_rows - 1])
    order = np.lexsort((rng.random(len(strata)), strata))
    sizes = np.bincount(strata)
    places = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata[order]]
    return np.sort(order[np.argsort(places / sizes[strata[order]], kind="stable")[:n_rows]])


def with_rare_rows(
    rows: Rows, strata: Rows, rng: np.random.Generator, groups: Rows | None = None, share: float = 1.0
) -> Rows:
    """A sample, topped up until each stratum has a tenth of an even part of it, or `share` of its own rows.

    A row brings its group, as long as the sample does not double.

    >>> with_rare_rows(np.arange(40), np.array([0] * 98 + [1] * 2), np.random.default_rng(0))[-3:].tolist()
    [39, 98, 99]
    """
    sizes, is_taken = np.bincount(strata), np.zeros(len(strata), bool)
    is_taken[rows] = True
    wanted = np.minimum(len(rows) // (10 * np.count_nonzero(sizes)), share * sizes).astype(int)
    units = np.arange(len(strata)) if groups is None else groups
    for stratum in np.argsort(sizes, kind="stable"):
        if (lacking := wanted[stratum] - np.count_nonzero(strata[is_taken] == stratum)) > 0:
            added = pd.unique(
                units[rng.permutation(np.flatnonzero(~is_taken & (strata == stratum)))[:lacking]]
            )
            fits = np.bincount(units)[added].cumsum() <= 2 * len(rows) - is_taken.sum()
            is_taken |= np.isin(units, added[fits])
    return np.flatnonzero(is_taken)
