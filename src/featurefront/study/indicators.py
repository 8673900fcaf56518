"""The quality of a front. Points hold error, n_features and missing, with the size as a count."""

import moocore
import numpy as np

from featurefront.problem import front
from featurefront.problem.space import Objectives


def hypervolume(points: Objectives, n_features: int) -> float:
    """The share of the box from 0 to 1.1 that the points dominate, with size as a share of `n_features`.

    >>> round(hypervolume(np.array([[0.5, 5, 0.5]]), n_features=10), 5)
    0.16228
    """
    return front.hypervolume(points / [1, n_features, 1])


def log_hypervolume(points: Objectives, n_features: int) -> float:
    """With size as log(1 + size) / log(1 + all features), so that size still counts on a wide table."""
    sizes = np.log1p(points[:, 1]) / np.log1p(n_features)
    return hypervolume(np.column_stack([points[:, 0], sizes, points[:, 2]]), n_features=1)


def igd(points: Objectives, reference: Objectives, n_features: int) -> float:
    """The mean distance from each reference point to the nearest of the non-dominated `points`."""
    scale = [1, n_features, 1]
    return float(moocore.igd(nondominated(points) / scale, ref=reference / scale))


def share_found(points: Objectives, reference: Objectives) -> float:
    found = set(map(tuple, points.round(12).tolist()))
    return float(np.mean([tuple(point) in found for point in reference.round(12).tolist()]))


def nondominated(points: Objectives) -> Objectives:
    """Each non-dominated point once, sorted."""
    distinct = np.unique(points, axis=0)
    return distinct[moocore.is_nondominated(distinct)]
