"""What a run needs before it is stored, so that it can be reported, picked again and applied."""

from collections.abc import Sequence
from dataclasses import replace

from featurefront.picking.rules import choose
from featurefront.problem.problem import Problem
from featurefront.results.records import ReversedClasses
from featurefront.results.result import Result
from featurefront.workflow.picks import profile_with, resampled
from featurefront.workflow.searching import Run

_MOST_PROFILES = 300
_ROWS_FOR_SPARE_MODELS = 2_000_000  # fitted rows in all, for a run that is stored without any
_LARGEST_SPARE_MODEL = 10


def completed(run: Run) -> Run:
    """With the evidence on its pick that takes time, and that only a report shows."""
    if run.plan.reports_agreement:
        run = resampled(run)
    features, known = list(run.result.picked["features"]), run.result.renamed
    if not run.result.partial and not (known and known["features"] == features):
        run = run.with_result(renamed=_with_classes_reversed(run.problem, features))
    return replace(run, problem=Problem(run.problem.subsets, run.problem.trainer.released()))


def _with_classes_reversed(problem: Problem, features: list[str]) -> ReversedClasses | None:
    trainer = problem.trainer
    scorer = trainer.learner.scorer_with_classes_reversed(
        trainer.training, trainer.scored_splits, trainer.scoring
    )
    if scorer is None:
        return None
    error = scorer.errors(problem.data.frame.columns.isin(features)[None])[0]
    return ReversedClasses(features=features, error=float(error))


def columns_to_store(run: Run) -> Sequence[str]:
    """Those that the model of any subset which can be picked is fitted on, in the table's order."""
    problem = run.problem
    needed = set(
        problem.trainer.learner.columns_to_fit(run.result.columns_in_use(), problem.subsets.searched)
    )
    return [name for name in problem.feature_names if name in needed]


def to_store(run: Run, keeps_rows: bool) -> Result:
    result = replace(run.result, profile=profile_with(run, run.result.columns_in_use()[:_MOST_PROFILES]))
    if keeps_rows:
        data = run.problem.data
        return replace(result, training_rows=replace(data, frame=data.frame[columns_to_store(run)]))
    if not result.formula:
        return result.without_rows()
    formulas = [run.problem.trainer.model(features).formula for features in _likely_picks(result)]
    return replace(result.without_rows(), other_formulas=list(filter(None, formulas)))


def _likely_picks(result: Result) -> list[tuple[str, ...]]:
    """Without rows no model can be fitted later, so a run keeps as many as a few seconds allow."""
    assert result.formula
    wanted = [choose(result, rule).picked["features"] for rule in ("auto", "one_se", "knee", "best")]
    largest = max(_LARGEST_SPARE_MODEL, len(wanted[0]))
    wanted += [features for features in result.front["features"] if len(features) <= largest]
    rows_of_a_model = max(result.data["rows"], 2000) * len(result.formula["intercept"])
    return list(dict.fromkeys(wanted))[: _ROWS_FOR_SPARE_MODELS // rows_of_a_model]
