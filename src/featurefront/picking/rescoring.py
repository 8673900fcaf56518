"""Picks that the front may not hold, for a run whose rows are at hand."""

import numpy as np
import pandas as pd

from featurefront.messages import InputError
from featurefront.picking.limits import PickLimits
from featurefront.problem.problem import Problem
from featurefront.results.describing import front_table, subset_table
from featurefront.search.algorithm import Tuning
from featurefront.search.catalog import start_search
from featurefront.search.loop import Limits

_MOST_RESCORED = 30


def candidates_for(problem: Problem, front: pd.DataFrame, limits: PickLimits) -> pd.DataFrame:
    """The subsets to pick among.

    A front often has its best column in every row, so barring it leaves none.
    """
    columns = problem.subsets.columns
    if limits.features:
        mask = columns.mask("features", limits.features)
        is_same = front["features"].map(tuple(columns.named(mask)).__eq__)
        return front[is_same] if is_same.any() else subset_table(problem, mask[None])
    if not limits.exclude:
        return front
    barred = problem.data.frame.columns.isin(limits.exclude)
    narrowed = Problem(problem.subsets.without(barred), problem.trainer)
    if problem.scorer.is_monotone and narrowed.space.n_bits:  # scores then cost next to nothing
        start_search("beam", narrowed, Tuning(), Limits()).run()
        return front_table(narrowed)
    masks = (
        np.array([columns.mask("features", each) for each in front["features"]]) & narrowed.constraints.usable
    )
    spread = np.unique(np.linspace(0, len(masks) - 1, _MOST_RESCORED).round().astype(int))
    is_untouched = masks.sum(axis=1) == front["n_features"].to_numpy()
    narrowed.evaluate(masks[np.union1d(spread, np.flatnonzero(is_untouched))])
    if not len(narrowed.front().masks):
        raise InputError(f"No subset of the front is left with {limits}. Exclude that in a new run.")
    return front_table(narrowed)
