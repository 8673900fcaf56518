"""What a run needs before it is stored, so that it can be reported, picked again and applied."""

from collections.abc import Sequence
from dataclasses import replace

from featurefront.picking.rules import choose
from featurefront.problem.problem import Problem
from featurefront.results.records import ReversedClasses
from featurefront.results.result import Result
from featurefront.workflow.picks import resampled, with_profiles
from featurefront.workflow.searching import Run

_MOST_PROFILES = 300
# The rows that are fitted in all for spare models: if a run has a training file to go back to, and if not
_ROWS_FOR_SMALLER_MODELS, _ROWS_FOR_SPARE_MODELS = 10_000, 2_000_000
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


def to_store(run: Run, keeps_rows: bool, fits_spares: bool = True) -> Result:
    result, data = run.result, run.problem.data
    if keeps_rows:
        rows = replace(data, frame=data.frame[columns_to_store(run)])
        described = with_profiles(result, data, result.columns_in_use()[:_MOST_PROFILES])
        return replace(described, training_rows=rows)
    if result.formula and fits_spares:
        spare = [run.problem.trainer.model(features).formula for features in _likely_picks(result)]
        result = replace(result, other_formulas=[*result.other_formulas, *filter(None, spare)])
    used = [name for name in result.feature_names if any(name in each for each in result.formulas())]
    return with_profiles(result, data, used).without_rows()


def _likely_picks(result: Result) -> list[tuple[str, ...]]:
    """With no training file no model can be fitted later, so a run keeps as many as a few seconds allow.

    With one it keeps only a few that tell of no further column, for whoever gets the folder alone.
    """
    assert result.formula
    wanted = [choose(result, rule).picked["features"] for rule in ("auto", "one_se", "knee", "best")]
    largest = max(_LARGEST_SPARE_MODEL, len(wanted[0]))
    wanted += [features for features in result.front["features"] if len(features) <= largest]
    rows_of_a_model = max(result.data["rows"], 2000) * len(result.formula["intercept"])
    budget, known = _ROWS_FOR_SPARE_MODELS, result.formulas()
    if result.training_path:
        budget = _ROWS_FOR_SMALLER_MODELS
        wanted = list(filter(set(result.picked["features"]).issuperset, wanted))
    lacking = [features for features in dict.fromkeys(wanted) if features not in known]
    return lacking[: budget // rows_of_a_model]
