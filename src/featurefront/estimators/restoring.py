"""A stored run, as the selector or predictor that made it."""

from typing import Any

import numpy as np
import pandas as pd

from featurefront.estimators.base import Procedure
from featurefront.estimators.genetic import GeneticSelector
from featurefront.estimators.pareto import ParetoSelector
from featurefront.estimators.predictors import PREDICTORS
from featurefront.findings.notices import noticing
from featurefront.learners.catalog import restore_learner
from featurefront.results.result import Result


def procedure_of(result: Result, **changes: Any) -> Procedure:
    """With the run's settings, and its result as if it had been fitted."""
    restore_learner(result.learner, result.seed)  # refuses what was a Python object
    kind: Any = GeneticSelector if "selection" in result.settings else ParetoSelector
    kind = PREDICTORS[result.task] if result.command == "fit" else kind
    procedure = kind(**result.settings | {"random_state": result.seed, "n_jobs": -1} | changes)
    procedure.result_ = result
    return procedure


def with_stored_rows(result: Result) -> Procedure:
    """Able to fit any subset of the stored columns. The others are blanks that keep their counts of gaps."""
    assert result.training_rows
    frame, target, *_ = result.training_rows
    counts, rows = zip(result.feature_names, result.gaps["counts"], strict=True), np.arange(len(frame))
    X = pd.DataFrame(
        {name: frame[name] if name in frame else np.where(rows < n, np.nan, 0) for name, n in counts}
    )
    absent = [name for name in result.feature_names if name not in frame]
    procedure = procedure_of(result, exclude=absent, feature_groups=result.settings["feature_groups"])
    with noticing(silent=True):
        procedure._problem = procedure._pose(
            X, target.as_y(), audit=False, tick_boxes=result.tick_boxes, **result.training_rows.of_rows()
        )
    return procedure
