"""A stored run at work again: its plan from its settings, and its rows from its training file."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featurefront.data.data import Data
from featurefront.findings.notices import noticing
from featurefront.learners.catalog import restore_learner
from featurefront.messages import InputError, as_list
from featurefront.reading.load import Table, load_table
from featurefront.reading.options import ReadOptions
from featurefront.results.result import Result
from featurefront.store import storage
from featurefront.store.identity import is_same_table
from featurefront.workflow.roles import as_task, split_roles

if TYPE_CHECKING:  # a run that predicts from its formula does not wait for the search's modules
    from featurefront.workflow.plan import Plan

_NAME_IT = "Name the file with --training FILE (in Python, load_result's training=)"


def load_result(
    folder: str | PathLike[str], *, training: str | PathLike[str] | None = None, rows_if_needed: bool = False
) -> Result:
    """Open the folder that `--out` or `save` wrote, as a `Result` with the keys of its result.json.

    A model with no formula, such as k-NN, is refitted by `model()`. Unless the run was stored with its rows,
    that reads the training file again, and checks that it is the same table. `training` says where that file
    is, if it has moved or the run was saved from Python.

    With `rows_if_needed`, the stored rows of a model that has a formula are not read, as they may be many.
    """
    result = storage.load_result(folder, rows_if_needed=rows_if_needed)
    path = result.training_path if training is None else Path(training).expanduser().absolute()
    return replace(result, training_path=path, reread=_reread)


def stored_plan(result: Result, n_jobs: int = -1, verbose: bool = False) -> "Plan":
    from featurefront.estimators.genetic import GeneticSelector
    from featurefront.estimators.pareto import ParetoSelector
    from featurefront.estimators.predictors import PREDICTORS, ParetoRegressor

    learner, settings = restore_learner(result.learner, result.seed), result.settings
    if "(" in str(settings["estimator"]):  # the text of an object, which its learner's record stands for
        settings = settings | {"estimator": learner}
    kind: Any = GeneticSelector if "selection" in result.settings else ParetoSelector
    if "task" in result.data:  # only a predictor states it
        kind = PREDICTORS.get(result.task, ParetoRegressor)
    plan: Plan = kind(**settings, random_state=result.seed, n_jobs=n_jobs, verbose=verbose).plan()
    # What the run decided stands: its positive class, its codes, and that its model's columns may be used.
    subsets = replace(plan.subsets, allow=[*as_list(plan.subsets.allow), *result.picked["features"]])
    if not result.codes:
        subsets = replace(subsets, codes=[])
    return replace(
        plan, task=result.data.get("task"), subsets=subsets, finds_positive="positive" in result.data
    )


def _reread(result: Result) -> Result:
    return result.with_rows(*training_data(stored_plan(result), result))


def training_data(
    plan: "Plan", result: Result, options: Mapping[str, Any] | None = None
) -> tuple[Data, Table]:
    """The training file, read as it was for the run and with any further `options`, if it is that table."""
    from featurefront.workflow.posing import prepare

    if (file := result.training_path) is None:
        otherwise = "" if result.reading else ", or save the run with data=True"
        raise InputError(
            f"This needs the training rows, and the run does not say where they are. {_NAME_IT}{otherwise}."
        )
    if not file.exists():
        raise InputError(f"This needs the training rows, and there is no file {file}. {_NAME_IT}.")
    stored = result.reading["options"] if result.reading else {"at_limits": True}  # as read_table reads
    try:
        with noticing(silent=True):
            table = load_table(file, ReadOptions(**stored | dict(options or {})))
            X, y, roles = split_roles(table.frame, result.target, result.roles, result.data)
            if not result.reading:  # saved from Python, where X was some of the file's columns
                X = X.filter(result.feature_names)
                if (rows := result.training_rows) is not None:
                    roles = {"groups": rows.groups, "order": rows.order, "sample_weight": rows.target.weights}
            if "event" not in result.roles and result.task in ("classes", "numbers"):
                y = as_task(y, result.task)[1]
            data = prepare(plan, X, y, **roles) if list(X) == result.feature_names else None
            if data is not None and len(data) < result.data["rows"]:  # the run keeps the rows that it had
                data = prepare(replace(plan, leaves_rows_out=False), X, y, **roles)
    except InputError as error:
        raise InputError(f"{_not_its_table(file, result)} {error}") from error
    if data is None or not is_same_table(result.data_hash, data):
        raise InputError(_not_its_table(file, result))
    return data, table


def _not_its_table(file: Path, result: Result) -> str:
    words = (
        f"{file} is not the table that this run was made from, or needs the options that it was read with."
    )
    if result.reading:
        return f"{words} {_NAME_IT}."
    return (
        f"{words} If the table was changed in Python, or had groups or weights, save the run with data=True."
    )
