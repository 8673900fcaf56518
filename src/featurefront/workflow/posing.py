"""From a user's table to audited `Data`, and from that to a `Problem`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from featurefront.arrays import Masks, Rows, Split
from featurefront.audit.audit import Subject, audit
from featurefront.audit.entries import with_entry_named
from featurefront.audit.outcomes import stray_labels, with_case_positive
from featurefront.audit.pairing import report_other_order
from featurefront.audit.screening import useless_columns
from featurefront.audit.totals import rows_of_totals
from featurefront.data.data import Data, hash_of, read_data
from featurefront.data.dependence import design_effect
from featurefront.data.folds import among_rows, look_forward, make_splits
from featurefront.findings.notices import noticing
from featurefront.learners.learner import Learner
from featurefront.messages import InputError, check_choice
from featurefront.metrics.scoring import Scoring
from featurefront.problem.problem import Problem
from featurefront.problem.subsets import SubsetRules, Subsets, columns_of
from featurefront.problem.trainer import Method, Trainer
from featurefront.targets.catalog import TARGETS
from featurefront.targets.survival import Survival
from featurefront.workflow.plan import Plan

_ENOUGH_TO_TEST = 100


def prepare(plan: Plan, X: Any, y: Any, *, outer_cv: Any = None, **roles: Any) -> Data:
    """Read the table and audit it. The `roles` are its groups, sample_weight and order."""
    learner, options = plan.method.learner, plan.target_options
    unwanted = _unwanted_rows if plan.leaves_rows_out else None
    data = read_for(learner, plan.task, options, X, y, unwanted=unwanted, **roles)
    if isinstance(data.target, Survival) and data.is_named:
        data = replace(data, target=with_entry_named(data.frame, data.target))
    if plan.finds_positive and options.get("positive") is None:
        data = replace(data, target=with_case_positive(data.target))
    data = audited(replace(data, digest=hash_of(data)), plan.subsets, plan.method, outer_cv)
    unused = {*plan.subsets.excluded(columns_of(data)), *data.set_aside}
    return replace(data, target=learner.suited(data.frame.drop(columns=list(unused)), data.target))


def _unwanted_rows(data: Data) -> Masks:
    is_total = rows_of_totals(data.frame)
    # The caller of a bare array expects a column of probabilities for each of its labels.
    return is_total | stray_labels(data.target, ~is_total) if data.is_named else is_total


def read_for(
    learner: Learner, task: str | None, target_options: Mapping[str, Any], X: Any, y: Any, **roles: Any
) -> Data:
    if task is not None:
        check_choice("task", task, TARGETS)
        if task not in learner.tasks:
            raise InputError(
                f"The target is to be {task}, but {learner.description} is for {learner.tasks[0]}."
            )
    data = read_data(X, y, learner.tasks if task is None else [task], target_options, **roles)
    report_other_order(X, y=y, **roles)
    if data.target.weights is not None:
        learner.check_takes_weights()
    return data


def audited(data: Data, rules: SubsetRules, method: Method, outer_cv: Any = None) -> Data:
    """With what the audit decides. Splits of the user's own that look forward give the rows their order."""
    learner, columns, scoring = method.learner, columns_of(data), Scoring(method.scoring, data.target)
    has_own_splits = not isinstance(method.cv, Integral | None)
    cv = among_rows(list(method.cv) if isinstance(method.cv, Iterator) else method.cv, data.is_used)

    def splits_with(groups: Rows | None, cv: Any) -> list[Split]:
        return make_splits(replace(data, groups=groups), cv, scoring, learner.least_rows, method.seed)

    def can_keep_together(groups: Rows) -> bool:
        try:
            with noticing(silent=True):
                if has_own_splits:
                    splits_with(groups, cv)
                elif data.order is not None:  # only those who begin late are tested, and they may be too few
                    n_tested = sum(len(test) for _, test in splits_with(groups, cv))
                    if n_tested < min(_ENOUGH_TO_TEST, len(data) / 8):
                        return False
                if data.is_named and hasattr(outer_cv, "split"):
                    splits_with(groups, among_rows(outer_cv, data.is_used))
        except InputError:
            return False
        return True

    subject = Subject(
        data.frame,
        data.target,
        is_named=data.is_named,
        excluded=rules.excluded(columns),
        forced=rules.forced(columns),
        tick_boxes=data.tick_boxes or None,
        codes=rules.declared_codes(columns),
        has_groups=data.groups is not None,
        can_keep_together=can_keep_together,
        is_scaled=learner.scaler in ("minmax", "standard") and not learner.own_preparation,
        search_scoring=learner.score_name(scoring),
    )
    found = audit(subject)
    data = replace(
        data, frame=found.frame, tick_boxes=found.tick_boxes, codes=found.codes, set_aside=found.set_aside
    )
    if found.groups is not None:
        n_repeats = 0 if found.grouped_by else int(len(data) - found.groups.max() - 1)
        data = replace(data, groups=found.groups, n_repeats=n_repeats, grouped_by=found.grouped_by)
    if has_own_splits:
        splits, order = splits_with(data.groups, cv), np.arange(len(data))
        is_ordered = data.order is None and look_forward(splits, order)
        data = replace(data, own_splits=splits, order=order if is_ordered else data.order)
    return data


def without_useless(data: Data, rules: SubsetRules, reasons: Collection[str] | None = None) -> Data:
    """With the columns that cannot help in these rows set aside too: for any reason, or only for these."""
    columns = columns_of(data)
    candidates = data.frame.drop(columns=[*rules.excluded(columns), *rules.forced(columns), *data.set_aside])
    found = useless_columns(candidates, data.is_named) if candidates.shape[1] else {}
    useless = {name: reason for name, reason in found.items() if reasons is None or reason in reasons}
    return replace(data, set_aside={**data.set_aside, **useless})


def pose(data: Data, rules: SubsetRules, method: Method, n_gaps_in_table: int | None = None) -> Problem:
    subsets = Subsets(data, rules, n_gaps_in_table)
    if data.groups is not None:
        effect = design_effect(data.frame[subsets.searched], data.target.responses(), data.groups)
        data = replace(data, target=replace(data.target, design_effect=effect))
    method = replace(
        method,
        learner=method.learner.for_columns(data.all_columns or list(data.frame.columns)),
        cv=data.own_splits or among_rows(method.cv, data.is_used),
    )
    return Problem(subsets, Trainer(data, method, subsets.constraints.usable))
