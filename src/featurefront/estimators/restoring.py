"""The plan of a stored run, from the settings of the estimator that made it."""

from dataclasses import replace
from typing import Any

from featurefront.estimators.genetic import GeneticSelector
from featurefront.estimators.pareto import ParetoSelector
from featurefront.estimators.predictors import PREDICTORS, ParetoRegressor
from featurefront.learners.catalog import restore_learner
from featurefront.reading.options import as_list
from featurefront.results.result import Result
from featurefront.workflow.plan import Plan


def stored_plan(result: Result, n_jobs: int = -1, verbose: bool = False) -> Plan:
    restore_learner(result.learner, result.seed)  # refuses what was a Python object
    kind: Any = GeneticSelector if "selection" in result.settings else ParetoSelector
    if "task" in result.data:  # only a predictor states it
        kind = PREDICTORS.get(result.task, ParetoRegressor)
    plan: Plan = kind(**result.settings, random_state=result.seed, n_jobs=n_jobs, verbose=verbose).plan()
    # What the run decided stands: its positive class, and that its model's columns may be used.
    subsets = replace(plan.subsets, allow=[*as_list(plan.subsets.allow), *result.picked["features"]])
    return replace(
        plan, task=result.data.get("task"), subsets=subsets, finds_positive="positive" in result.data
    )
