"""Nested cross-validation: the whole procedure is run again on each outer fold's training rows."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit

from featurefront.arrays import Rows, Split
from featurefront.data.data import Data
from featurefront.data.folds import among_rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, check_count
from featurefront.metrics.registry import metric_of
from featurefront.parallel import Workers, in_threads, one_blas_thread, threads_for
from featurefront.picking.limits import PickLimits
from featurefront.problem.problem import Problem
from featurefront.problem.tall import thinned
from featurefront.results.records import Estimate, Pick
from featurefront.store.checkpoint import Checkpoint
from featurefront.targets.target import Target
from featurefront.terminal import progress
from featurefront.workflow.evidence import estimate_of, joined, stability_of
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import pose
from featurefront.workflow.reruns import PICK, Rerun, Setting, UnfitFolds, run_fold, run_resample

N_FOLDS = 5
_N_PROBES = 500


def assess(
    plan: Plan,
    data: Data,
    pick: Pick | None = None,
    cv: Any = N_FOLDS,
    resamples: int = 0,
    checkpoint: Checkpoint | None = None,
) -> tuple[Estimate, pd.DataFrame]:
    """The estimate for a pick's rule and limits, or else the plan's rule; and the held-out predictions."""
    check_count("resamples", resamples, least=0 if resamples == 0 else 2)
    _check_general(plan.method.cv)
    problem = pose(data, plan.subsets, plan.method)
    splits = _outer_splits(plan, problem, among_rows(cv, data.is_used))
    setting = Setting(
        replace(plan, strategy=plan.strategy.for_reruns(), verbose=False),
        problem.data,
        pick["rule"] if pick else plan.rule,
        PickLimits.of(pick["limits"] if pick else {}, problem.feature_names),
        problem.trainer.scoring.over(data.target, splits),
        metric_of(problem.trainer.scoring.name) if plan.leads_with_scoring else None,
        np.unique(np.linspace(0, len(data) - 1, _N_PROBES).astype(int)),
    )
    runner = _Runner(setting, _is_light(problem), plan.verbose)
    folds = runner.folds(splits, checkpoint)
    halves = runner.halves(resamples, checkpoint) if resamples else []
    places = [pd.DataFrame({"row": split.test, "fold": number}) for number, split in enumerate(splits)]
    held_out = pd.concat(places, ignore_index=True)
    estimate = estimate_of(problem, held_out, folds, setting.leader)
    if len(reruns := halves if len(halves) > 1 else folds) > 1:
        estimate["stability"] = stability_of(problem.subsets.searched, reruns, are_folds=reruns is folds)
    return estimate, held_out.assign(row=data.given_places[held_out["row"]]).join(joined(folds, PICK))


class _Runner:
    """On a cluster if there is one. Otherwise reruns take turns on every core, or share them if light."""

    def __init__(self, setting: Setting, is_light: bool, verbose: bool) -> None:
        alone = setting._replace(plan=setting.plan.on_one_core())
        self._workers, self._n_threads, self._verbose = Workers(alone, n_jobs=1), 0, verbose
        if not self._workers.cluster and is_light:
            self._n_threads = setting.plan.method.n_jobs
        elif not self._workers.cluster:
            self._workers = Workers(setting, n_jobs=1)

    def folds(self, splits: list[Split], checkpoint: Checkpoint | None) -> list[Rerun]:
        data: Data = self._workers.shared.data
        shape = len(splits), list(data.frame.columns), len(data.target.class_names or ())
        finished = checkpoint.finished_folds(*shape) if checkpoint else {}

        def keep(number: int, rerun: Rerun) -> None:
            if checkpoint and rerun.fold:
                checkpoint.keep_fold(number, rerun.fold)

        tasks = [(number, split, finished.get(number)) for number, split in enumerate(splits)]
        return self._run("Estimating", run_fold, tasks, keep)

    def halves(self, count: int, checkpoint: Checkpoint | None) -> list[Rerun]:
        finished = checkpoint.resamples if checkpoint else {}

        def keep(number: int, rerun: Rerun) -> None:
            if checkpoint:
                checkpoint.keep_resample(number, list(rerun.features))

        reruns = self._run(
            "Resampling", run_resample, [(each, finished.get(each)) for each in range(count)], keep
        )
        if len(reruns) < count:
            notify(Finding("halves_too_small", facts={"unfit": count - len(reruns), "halves": count}))
        return reruns

    def _run(
        self,
        title: str,
        function: Callable[..., Rerun | None],
        tasks: list[Any],
        keep: Callable[[int, Rerun], None],
    ) -> list[Rerun]:
        done = {}
        with (
            progress(title, len(tasks), self._verbose) as show,
            one_blas_thread() if self._n_threads else nullcontext(),
        ):
            if self._n_threads:
                arrivals: Any = enumerate(
                    in_threads(self._n_threads, partial(function, self._workers.shared), tasks)
                )
            else:
                arrivals = self._workers.as_completed(function, tasks)
            for number, rerun in arrivals:
                done[number] = rerun
                if rerun:
                    keep(number, rerun)
                show(len(done))
        return [rerun for _, rerun in sorted(done.items()) if rerun]


def _is_quick_on_any_height(problem: Problem) -> bool:
    return problem.trainer.learner.most_searched_rows(problem.trainer.scoring) is None


def _is_light(problem: Problem) -> bool:
    """Whether a rerun is too small to keep several cores busy."""
    return _is_quick_on_any_height(problem) and threads_for(2, len(problem.data)) == 1


def _check_general(cv: Any) -> None:
    if not (isinstance(cv, Integral | None) or hasattr(cv, "split")) or isinstance(cv, PredefinedSplit):
        raise InputError(
            "The selector's cv is a list of indices, which fits one table only, and assess fits parts of "
            "it. Give cv a number of folds or a splitter."
        )


def _outer_splits(plan: Plan, problem: Problem, cv: Any) -> list[Split]:
    seed = int(np.random.default_rng([problem.seed, 5]).integers(2**31))  # apart from the search's folds
    is_ordered = problem.data.order is not None
    if is_ordered and cv == N_FOLDS and hasattr(plan.method.cv, "split"):
        cv = plan.method.cv  # with its own gap and window
    try:
        splits = problem.trainer.split(cv, seed)
    except InputError as error:
        raise UnfitFolds(f"For the outer folds: {error}") from error
    if plan.max_rows is None:
        return splits
    if not _is_quick_on_any_height(problem):
        return [thinned(problem, split) for split in splits]
    if not isinstance(cv, Integral) or is_ordered:
        return splits
    return splits[: _enough_folds(problem.data.target, [split.test for split in splits])]


def _enough_folds(target: Target, tests: Sequence[Rows]) -> int:
    """On a tall table a few folds hold so many rows that more would only cost time."""
    for count in range(1, len(tests)):
        rows = np.concatenate(tests[:count])
        if len(rows) >= 40_000 and target.take(rows).information() >= 2000:
            return count
    return len(tests)
