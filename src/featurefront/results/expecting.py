"""The performance to expect of any subset of a front: the pick's estimate, and the distance from the pick."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from featurefront.arrays import Floats
from featurefront.learners.learner import Outlook
from featurefront.metrics.registry import METRICS
from featurefront.results.records import RunEstimate


def expected_at(
    errors: Sequence[float], estimate: RunEstimate, subsets: pd.DataFrame, outlook: Outlook | None
) -> list[float]:
    """It never improves as the search error rises, so it agrees with the reason for a pick.

    The distance is the outlook's, or else what the outer folds measured for the best subset of each size.
    """
    metric, own = next(iter(estimate["metrics"].items()))
    anchors = subsets.loc[subsets["features"].map(tuple(estimate["features"]).__eq__), "error"].tolist()
    if outlook and outlook["metric"] == metric and anchors:
        grid, values = np.array(outlook["errors"]), np.array(outlook["values"])
    else:
        grid, values = _measured(estimate, subsets, METRICS[metric].is_loss)
    if not len(grid):
        grid, values = np.zeros(1), np.array([own["value"]])
    found = np.interp(errors, grid, values)
    if anchors:
        found = own["value"] + (found - np.interp(anchors[0], grid, values))
    return list((found.clip(0, None) if METRICS[metric].is_loss else found.clip(None, 1)).tolist())


def _measured(estimate: RunEstimate, subsets: pd.DataFrame, is_loss: bool) -> tuple[Floats, Floats]:
    points = [
        (subsets.loc[subsets["n_features"] <= each["most"], "error"].min(), each["value"])
        for each in estimate["expected"]
        if each["limit"] == "max_features"
    ]
    means = pd.DataFrame(points, columns=["error", "value"], dtype=float).groupby("error")["value"].mean()
    return means.index.to_numpy(), isotonic_regression(means, increasing=is_loss).x
