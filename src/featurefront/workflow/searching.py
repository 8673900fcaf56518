"""The search of a table, on a sample if it is tall, and the record of what it found."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from featurefront.data.data import Data
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.learners.fitted import FittedModel
from featurefront.picking.rules import best
from featurefront.picking.stability import find_copies
from featurefront.problem.problem import Problem
from featurefront.problem.tall import rescored, sampled
from featurefront.problem.trainer import baseline_error
from featurefront.results.describing import describe_table, front_table, package_versions, subset_table
from featurefront.results.records import Ending, Pick, Sample
from featurefront.results.result import Result
from featurefront.search.loop import Search
from featurefront.store.checkpoint import Checkpoint
from featurefront.terminal import progress
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import pose

_SECONDS_WORTH_A_NOTICE = 600  # nominal
_LONGEST_BAR = 10**10


@dataclass(frozen=True)
class Run:
    """A result whose rows are at hand, so that any subset can be scored and fitted."""

    plan: Plan
    problem: Problem
    result: Result
    model: FittedModel | None = None  # of the pick, once it is fitted

    def with_result(self, **changes: Any) -> "Run":
        return replace(self, result=replace(self.result, **changes))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the partial run."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


def search(plan: Plan, data: Data, checkpoint: Checkpoint | None = None) -> Run:
    """The front. Until a rule picks, the pick is its lowest error."""
    whole = pose(data, plan.subsets, plan.method)
    start = partial(plan.strategy.start, part := _searched_part(plan, whole))
    running = checkpoint.resumed(start) if checkpoint else start()
    _warn_if_long(running)
    try:
        _run(plan, running, checkpoint)
        return _recorded(plan, whole, running, part if part is whole else rescored(whole, part))
    except KeyboardInterrupt:
        if not len(part.front().masks):
            raise
        running.stopped_by = running.stopped_by or "interruption"
        raise Interrupted(_recorded(plan, whole, running, part, is_partial=True)) from None


def _searched_part(plan: Plan, whole: Problem) -> Problem:
    is_auto = plan.max_rows == "auto"
    n_rows = whole.trainer.learner.most_searched_rows(whole.trainer.scoring) if is_auto else plan.max_rows
    if n_rows is None or len(whole.data) <= int(n_rows) or (is_auto and plan.strategy.can_prove(whole)):
        return whole
    part = sampled(whole, int(n_rows))
    if len(part.data) == len(whole.data):  # its groups left no row out
        return whole
    notify(Finding("searches_a_sample", facts={"sampled": len(part.data), "rows": len(whole.data)}))
    return part


def _warn_if_long(running: Search) -> None:
    problem = running.problem
    count = min(running.budget or 0, problem.space.count)
    seconds = count * problem.scorer.seconds(10)
    if seconds > _SECONDS_WORTH_A_NOTICE and not running.limits.max_time:
        facts = {"evaluations": int(count), "rows": len(problem.data), "minutes": round(seconds / 60)}
        notify(Finding("long_search", facts=facts))


def _run(plan: Plan, running: Search, checkpoint: Checkpoint | None) -> None:
    problem, title = running.problem, f"Searching with {plan.strategy.name(running.problem)}"
    total = min(running.budget or problem.space.count, problem.space.count)
    ends_sooner = problem.scorer.is_monotone or total >= _LONGEST_BAR
    with progress(title, None if ends_sooner else total, plan.verbose) as show:
        if checkpoint is None:
            running.run(lambda running: show(running.n_evaluations))
            return

        def observe(running: Search) -> None:
            show(running.n_evaluations)
            checkpoint.keep_scorer(running)

        checkpoint.keep(running)
        running.run(observe, checkpoint.keep)
    if (masks := checkpoint.earlier_front) is not None and not running.is_exact:
        known = {mask.tobytes() for mask in problem.front().masks}
        if len(masks := masks[[mask.tobytes() not in known for mask in masks]]):
            problem.evaluate(masks[problem.constraints.admits(masks)])


def _recorded(plan: Plan, whole: Problem, running: Search, final: Problem, is_partial: bool = False) -> Run:
    """`final` holds the front: it is the searched problem or, after a sample, the whole table's."""
    searched, trainer = running.problem, final.trainer
    sample = None if searched is whole else _describe_sample(whole, searched, final)
    if (genetic := plan.strategy.evolution(running)) and final is not searched:
        mask = whole.data.frame.columns.isin(genetic["subset"]["features"])
        genetic["subset"] = subset_table(final, mask[None]).to_dict("records")[0]
    picked, reason = best(front := front_table(final, is_hurried=is_partial))
    found, splits = final.front(), trainer.scored_splits
    is_named = splits and not callable(trainer.scoring.given)  # a user's scorer may need a real model
    result = Result(
        **describe_table(whole, plan.task),
        front=front,
        exact=running.is_exact and sample is None,
        partial=is_partial,
        has_signal=final.scorer.has_signal,
        outlook=final.scorer.outlook(found.masks, found.objectives[:, final.error_axis]),
        copies=find_copies(final, np.asarray(found.masks.any(axis=0))) if splits else [],
        majority_error=baseline_error(final.data.target, splits, trainer.scoring) if is_named else None,
        objectives=list(whole.objectives),
        scoring=trainer.learner.score_name(trainer.scoring),
        n_splits=len(whole.splits) if trainer.scored_splits else 0,
        algorithm=plan.strategy.name(searched),
        n_evaluations=running.n_evaluations,
        n_subsets=searched.n_subsets,
        stopped_by=cast(Ending, running.stopped_by),
        convergence=running.convergence,
        sample=sample,
        genetic=genetic,
        command=plan.command,
        default_rules=plan.default_rules,
        versions=dict(package_versions()),
        **plan.identity(whole.data),
        picked=picked,
        pick=Pick(rule="best", limits={}, reason=reason, decided_by="best"),
    )
    return Run(plan, Problem(whole.subsets, whole.trainer if is_partial else trainer), result)


def _describe_sample(whole: Problem, searched: Problem, final: Problem) -> Sample:
    sample = Sample(search_rows=len(searched.data))
    if final is not searched:
        sample["finalists"] = final.n_subsets
        n_tested, n_all = (sum(len(split.test) for split in each.splits) for each in (final, whole))
        if len(final.splits) == 1 or n_tested < n_all:
            sample |= {"training_rows": len(final.splits[-1].train), "test_rows": n_tested}
    return sample
