"""How the held-out performance differs between a few large groups, such as hospitals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from featurefront.arrays import Rows
from featurefront.data.data import Data
from featurefront.findings.notices import noticing
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Judge, spread_of
from featurefront.results.records import ByGroup, Subgroup
from featurefront.targets.target import Target

_LEAST_ROWS, _LEAST_INFORMATION, _FEWEST_TO_POOL = 50, 10, 3
_OF_CALIBRATION = ("calibration_slope", "observed_expected")


def by_group(data: Data, rows: Rows, folds: Rows, predictions: pd.DataFrame, main: str) -> ByGroup | None:
    """None unless most rows are in groups that are large enough to be measured."""
    if data.groups is None or not data.group_names:
        return None
    held_out, groups = data.groups[rows], {}
    target: Target = replace(data.target.take(rows), design_effect=1.0)
    for group in np.argsort(-np.bincount(held_out), kind="stable").tolist():
        own = np.flatnonzero(held_out == group)
        if len(own) >= _LEAST_ROWS and (part := target.take(own)).information() >= _LEAST_INFORMATION:
            with noticing(silent=True):
                judgeable = evaluation_of(part).judgeable(predictions.take(own))
            metrics = Judge(part, folds[own], None).metrics(judgeable, [main, *_OF_CALIBRATION])
            groups[data.group_names[group]] = Subgroup(rows=len(own), metrics=metrics)
    if len(groups) < 2 or 2 * sum(each["rows"] for each in groups.values()) < len(rows):
        return None
    spread = {}
    for name in (main, *_OF_CALIBRATION):
        intervals = [each["metrics"][name] for each in groups.values() if name in each["metrics"]]
        if len(intervals) >= _FEWEST_TO_POOL:
            spread[name] = spread_of(name, intervals)
    return ByGroup(groups=groups, spread=spread)
