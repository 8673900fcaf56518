"""Nested cross-validation: the whole procedure is run again on each outer fold's training rows."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit

from featurefront.arrays import Split
from featurefront.audit.pairing import report_other_order
from featurefront.data.folds import among_rows, make_splits
from featurefront.estimators.base import Procedure
from featurefront.findings.notices import noticing, notify
from featurefront.messages import InputError, check_count
from featurefront.parallel import Workers, in_threads, one_blas_thread, threads_for
from featurefront.problem.problem import SelectionProblem
from featurefront.problem.tall import thinned
from featurefront.results.cautions import estimate_cautions
from featurefront.store.checkpoint import Checkpoint
from featurefront.tables.frames import as_frame
from featurefront.terminal import progress
from featurefront.workflow.assessment import Assessment
from featurefront.workflow.evidence import PICK, enough_folds, gather_evidence, stability_of
from featurefront.workflow.reruns import Rerun, Setting, UnfitFolds, run_fold, run_resample

_N_FOLDS, _N_PROBES = 5, 500


def assess(
    selector: Procedure,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    *,
    sample_weight: Any = None,
    order: Any = None,
    resamples: int = 0,
) -> Assessment:
    """Estimate how a whole procedure does on new rows: its preparation, search and pick.

    It costs one fit for each fold. The selector or predictor is left as it is; if it is fitted, the rule and
    limits of its last `choose` are assessed.

    Parameters
    ----------
    selector : a selector or a predictor of this package
        Its `random_state` also shuffles the outer folds.
    X, y, groups, sample_weight, order
        As for `fit`. One group's rows never straddle outer or inner folds.
    cv : int or splitter
        The outer folds. If the selector's own `cv` looks forward, so do they.
    resamples : int
        Run the procedure on this many halves of the rows too, for a sounder `stability` than the folds give.

    Returns
    -------
    estimate
        It prints as sentences. Its `metrics` each have a `value`, a `low` and a `high`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featurefront import ParetoSelector
    >>> estimate = assess(ParetoSelector(random_state=0), *load_iris(return_X_y=True))
    >>> estimate.error < 0.1, round(estimate.majority_error, 2)
    (True, 0.67)
    """
    _check_procedure(selector)
    report_other_order(X, y=y, groups=groups, sample_weight=sample_weight, order=order)
    assessment = nest(
        selector,
        X,
        y,
        {"groups": groups, "sample_weight": sample_weight, "order": order},
        cv,
        resamples=resamples,
    )
    for caution in estimate_cautions(assessment.to_json(), assessment.trees):
        notify(caution)
    return assessment


def nest(
    procedure: Procedure,
    X: Any,
    y: Any,
    of_rows: dict[str, Any],
    cv: Any = 5,
    checkpoint: Checkpoint | None = None,
    resamples: int = 0,
) -> Assessment:
    check_count("resamples", resamples, least=0 if resamples == 0 else 2)
    stored = getattr(procedure, "result_", None)
    inner = clone(procedure).set_params(verbose=False, **({"random_state": stored.seed} if stored else {}))
    pick = stored.pick if stored else None
    if True:
        with noticing(silent=True):  # `fit` gives the table's notices
            problem = inner._pose(X, y, **of_rows)
        splits = _outer_splits(
            problem,
            among_rows(cv, problem.rows, len(as_frame(X))),
            inner.set_params(random_state=problem.seed),
        )
        problem.metric = problem.metric.over(problem.target, splits)
    probes = np.unique(np.linspace(0, len(problem.frame) - 1, _N_PROBES).astype(int))
    runner = _Runner(Setting(inner, pick, X, problem, probes), procedure.verbose)
    shape = len(splits), problem.feature_names, len(problem.target.class_names or ())
    finished = checkpoint.finished_folds(*shape) if checkpoint else {}
    tasks = [(number, split, finished.get(number)) for number, split in enumerate(splits)]
    folds = runs = runner.run("Estimating", run_fold, tasks, checkpoint and checkpoint.keep_fold)
    if resamples:
        halves = [
            (number, checkpoint.resamples.get(number) if checkpoint else None) for number in range(resamples)
        ]
        runs = runner.run("Resampling", run_resample, halves, checkpoint and checkpoint.keep_resample)
        if len(runs) < resamples:
            notify(f"{resamples - len(runs):,} of the {resamples:,} halves were too small to be fitted.")
    places = [pd.DataFrame({"row": split.test, "fold": number}) for number, split in enumerate(splits)]
    held_out = pd.concat(places, ignore_index=True)
    evidence = gather_evidence(problem, held_out, [fold.predictions for fold in folds])
    if len(runs := runs if len(runs) > 1 else folds) > 1:
        names, forecasts = (
            list(problem.frame.columns[problem.constraints.usable]),
            np.array([each.forecast for each in runs]),
        )
        evidence["stability"] = stability_of(
            names, [each.features for each in runs], forecasts, runs is folds
        )
    picked = pd.concat([fold.predictions[PICK] for fold in folds], ignore_index=True)
    held_out = held_out.assign(row=problem.rows[held_out["row"]]).join(picked)
    run = {**inner._identity(problem), "pick": pick}
    records = [fold.record for fold in folds]
    return Assessment.of(records, problem.target, run, held_out, evidence, problem.metric.name)


class _Runner:
    """On a cluster if there is one. Otherwise runs take turns on every core, or share them if light."""

    def __init__(self, setting: Setting, verbose: bool) -> None:
        self._workers, self._verbose, problem = Workers(setting, n_jobs=1), verbose, setting.problem
        self._is_light = (
            not (problem.needs_folds or self._workers.cluster) and threads_for(2, len(problem.frame)) == 1
        )
        if self._is_light or self._workers.cluster:
            setting.procedure.set_params(n_jobs=1)

    def run(
        self, title: str, function: Callable[..., Rerun | None], tasks: list[Any], keep: Any
    ) -> list[Rerun]:
        setting, done = self._workers.shared, {}
        with (
            progress(title, len(tasks), self._verbose) as show,
            one_blas_thread() if self._is_light else nullcontext(),
        ):
            side_by_side = enumerate(in_threads(setting.problem.n_jobs, partial(function, setting), tasks))
            for number, rerun in (
                side_by_side if self._is_light else self._workers.as_completed(function, tasks)
            ):
                done[number] = rerun
                if keep and rerun:
                    keep(number, rerun.record)
                show(len(done))
        return [rerun for _, rerun in sorted(done.items()) if rerun]


def _check_procedure(procedure: Any) -> None:
    if not isinstance(procedure, Procedure):
        raise InputError(
            "assess takes a ParetoSelector or a GeneticSelector, or a predictor such as ParetoClassifier; "
            f"got a {type(procedure).__name__}."
        )
    is_general = isinstance(procedure.cv, Integral | None) or hasattr(procedure.cv, "split")
    if not is_general or isinstance(procedure.cv, PredefinedSplit):
        raise InputError(
            "The selector's cv is a list of indices, which fits one table only, and assess fits parts of "
            "it. Give cv a number of folds or a splitter."
        )


def _outer_splits(problem: SelectionProblem, cv: Any, procedure: Procedure) -> list[Split]:
    seed = int(np.random.default_rng([problem.seed, 5]).integers(2**31))  # apart from the search's folds
    least = problem.learner.least_rows
    if problem.order is not None and cv == _N_FOLDS and hasattr(procedure.cv, "split"):
        cv = procedure.cv  # with its own gap and window
    try:
        splits = make_splits(
            cv, problem.frame, problem.target, least, seed, problem.groups, problem.metric, problem.order
        )
    except InputError as error:
        raise UnfitFolds(f"For the outer folds: {error}") from error
    if procedure.max_rows is None:
        return splits
    if problem.needs_folds:
        return [thinned(problem, split) for split in splits]
    if not isinstance(cv, Integral) or problem.order is not None:
        return splits
    return splits[: enough_folds(problem.target, [split.test for split in splits])]
