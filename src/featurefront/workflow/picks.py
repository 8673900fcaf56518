"""A front to one subset and its model, with the rows at hand or from a stored run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from featurefront.audit.shifts import profile_of
from featurefront.audit.sketch import Sketch, sketch_of
from featurefront.data.data import Data
from featurefront.findings.notices import noticing
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError, listed
from featurefront.picking.agreement import study_agreement
from featurefront.picking.limits import PickLimits
from featurefront.picking.resampling import N_RESAMPLES
from featurefront.picking.rescoring import candidates_for
from featurefront.picking.rules import RULES, check_rule, choose, rule_of
from featurefront.problem.constraints import Columns
from featurefront.problem.problem import Problem
from featurefront.results.cautions import predicting_by_absence
from featurefront.results.result import Result
from featurefront.store.checkpoint import Checkpoint
from featurefront.tables.frames import level_name
from featurefront.terminal import progress
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import pose
from featurefront.workflow.searching import Interrupted, Run, search

NO_LIMITS = PickLimits()
_RARE, _MOST_TRIED = 0.25, 1000
_FEWEST_DESCRIBED = 20  # rows: the quartiles of fewer are too nearly single rows' values


def fit(plan: Plan, data: Data, checkpoint: Checkpoint | None = None) -> Run:
    """Search, pick by the plan's rule, and fit. Ctrl-C raises `Interrupted`, with a model if it can."""
    run = None
    try:
        run = search(plan, data, checkpoint)
        if plan.reports_agreement and plan.rule == "auto" and plan.method.learner.resamples:
            run = resampled(run)  # for its stability, which with any other learner waits until it is stored
        run = pick(run, plan.rule)
        return run.with_result(sketch=_sketch(run))
    except KeyboardInterrupt as stop:
        if not (run := stop.run if isinstance(stop, Interrupted) else run):
            raise
        rule = "auto" if plan.rule == "stable" else plan.rule  # there is no time for resampling
        raise Interrupted(pick(run.with_result(partial=True), rule)) from None


def _sketch(run: Run) -> Sketch | None:
    data, features = run.problem.data, run.result.picked["features"]
    return sketch_of(data.frame, data.target.values, features, run.problem.subsets.searched)


def pick(run: Run, rule: str, limits: PickLimits = NO_LIMITS) -> Run:
    """The run with another pick, and its model. There is no new search of the table."""
    run = chosen(run, rule, limits)
    trainer, features = run.problem.trainer, run.result.picked["features"]
    model = trainer.model(features)
    unflagged = _class_never_predicted(trainer.data, model)
    result = with_profiles(run.result, run.problem.data, features)
    result = replace(result, formula=model.formula, unflagged=unflagged)
    model.profile = {name: result.profile[name] for name in features}
    if result.pick["decided_by"] == "priced" and result.has_signal and model.additive:
        result = _saying_why_gaps_are_kept(result, predicting_by_absence(model.additive))
    return Run(run.plan, Problem(run.problem.subsets, trainer.released()), result, model)


def _saying_why_gaps_are_kept(result: Result, names: Sequence[str]) -> Result:
    if not names:
        return result
    why = f"The pick keeps the gaps of {listed(names)}, which predict the outcome themselves."
    return replace(result, pick=result.pick | {"reason": f"{result.pick['reason']} {why}"})


def chosen(run: Run, rule: str, limits: PickLimits) -> Run:
    """Like `pick`, but with no model."""
    check_rule(rule, run.result.genetic is not None)
    if RULES[rule_of(run.result, rule)].needs_resampling and not limits.features:
        run = resampled(run)
    result = choose(run.result, rule, limits, candidates_for(run.problem, run.result.front, limits))
    return replace(run, result=result, model=None)


def resampled(run: Run) -> Run:
    if run.result.resampling or run.result.partial:
        return run
    with progress("Resampling", N_RESAMPLES, run.plan.verbose) as show:
        return run.with_result(resampling=study_agreement(run.problem, run.result.front, show))


def with_profiles(result: Result, data: Data, names: Iterable[str]) -> Result:
    """With these columns described too: in all rows, and by outcome."""
    frame = data.frame[[name for name in names if name not in result.profile]]
    by_outcome = {
        group: result.by_outcome.get(group, {}) | profile_of(frame[rows])
        for group, rows in data.target.outcome_groups().items()
        if rows.sum() >= _FEWEST_DESCRIBED
    }
    return replace(result, profile=result.profile | profile_of(frame), by_outcome=by_outcome)


def _class_never_predicted(data: Data, model: FittedModel) -> str | None:
    """The rarer of two classes, if it is rare and the model does not give it even to its own rows."""
    if len(names := data.target.class_names or []) != 2:
        return None
    sizes = np.bincount(data.target.labels, minlength=2)
    if sizes.min() > _RARE * sizes.sum():
        return None
    rare = int(sizes.argmin())
    rows = data.frame.take(np.flatnonzero(data.target.labels == rare)[:_MOST_TRIED])
    return None if (model.predict(rows) == names[rare]).any() else level_name(names[rare])


def reopened(plan: Plan, result: Result) -> Run:
    """A stored run, able to score and fit any subset of the columns that it stored."""
    assert result.training_rows is not None
    present = set(result.training_rows.frame)
    set_aside = {name: reason for name, reason in result.set_aside.items() if name in present}
    codes = {name: own for name, own in result.codes.items() if name in present}
    data = replace(
        result.training_rows,
        tick_boxes=result.tick_boxes,
        codes=codes,
        all_columns=result.feature_names,
        set_aside=set_aside,
    )
    rules = plan.subsets.among(Columns(result.feature_names), present)
    return Run(plan, pose(data, rules, plan.method, result.data["missing_cells"]), result)


def pick_stored(
    result: Result,
    rule: str,
    limits: PickLimits,
    plan: Callable[[], Plan],
    needs: str = "This needs the training rows.",
) -> Result:
    """Another pick of a stored run. Its rows are used if a formula must be fitted, or a subset scored.

    If it has no rows, and cannot do without them, `needs` tells the user how to supply them.
    """
    result.check_not_updated("Another pick")
    if result.training_rows is not None and (result.formula or limits.exclude or limits.features):
        if absent := [name for name in limits.features if name not in result.training_rows.frame]:
            raise InputError(f"The run did not store {listed(absent)}. Use --keep in a new run.")
        with noticing(silent=True):
            picked = pick(reopened(plan(), result), rule, limits).result
    elif PickLimits(exclude=limits.exclude, features=limits.features).apply(result.front, 1).empty:
        raise InputError(f"No subset of the front is within {limits}, so another must be scored. {needs}")
    else:
        picked = choose(result, rule, limits)
        if result.training_rows is not None:
            picked = with_profiles(picked, result.training_rows, picked.picked["features"])
    # A formula that the run has had stays as it is, so that going back to it gives the same predictions.
    others = result.formulas()
    formula = others.pop(picked.picked["features"], picked.formula)
    if result.formula and not formula:
        raise InputError(f"The run does not hold the model of {listed(picked.picked['features'])}. {needs}")
    return replace(picked, formula=formula, other_formulas=list(others.values()))
