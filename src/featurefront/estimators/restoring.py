"""The plan of a stored run, from the settings of the estimator that made it."""

from dataclasses import replace
from typing import Any

from featurefront.estimators.genetic import GeneticSelector
from featurefront.estimators.pareto import ParetoSelector
from featurefront.estimators.predictors import PREDICTORS, ParetoRegressor
from featurefront.learners.catalog import restore_learner
from featurefront.results.result import Result
from featurefront.workflow.plan import Plan


def stored_plan(result: Result, n_jobs: int = -1, verbose: bool = False) -> Plan:
    restore_learner(result.learner, result.seed)  # refuses what was a Python object
    kind: Any = GeneticSelector if "selection" in result.settings else ParetoSelector
    if "task" in result.data:  # only a predictor states it
        kind = PREDICTORS.get(result.task, ParetoRegressor)
    plan: Plan = kind(**result.settings, random_state=result.seed, n_jobs=n_jobs, verbose=verbose).plan()
    return replace(plan, task=result.data.get("task"))
