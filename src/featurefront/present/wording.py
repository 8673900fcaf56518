"""The sentences that the terminal and the report share."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Any, Literal

from scipy.special import stdtrit

from featurefront.messages import counted
from featurefront.metrics.naming import capitalised, error_name
from featurefront.present import performance
from featurefront.results.records import Estimate, Genetic, Resampling, Sample, Stability
from featurefront.results.result import Result

ENDINGS = {
    "exhaustion": "That is every admissible subset, but not on all rows, so the front is not proven.",
    "proof": "Bounds rule out every other one, so the front is exact.",
    "max_evaluations": "The budget is spent; a better front may exist.",
    "max_time": "The time is up; a better front may exist.",
    "patience": "The front had stalled; a better one may exist.",
    "memory": "The record of visited subsets is full, so the search stopped; a better front may exist.",
    "interruption": "It was interrupted: this is the front so far.",
    "algorithm": "The algorithm came to its end; a better front may exist.",
}
SEARCH_SCORE = (
    "The front's error is a search score, not an expected error: the subsets were chosen for it, so new "
    "rows usually do worse."
)
EQUIVALENT = '"+1 equivalent" means that one other subset has exactly the same figures.'
OUTER_FOLDS = "An outer fold is a part of the rows that a whole rerun of the selection never saw."


def score_sentence(result: Result) -> str:
    return (
        SEARCH_SCORE.replace("error", result.error_name)
        if result.searches_error
        else performance.SEARCH_SCORE
    )


def data_sentence(result: Result) -> str:
    data = result.data
    kind = " ".join(result.target_kind.describe(data["classes"]))
    groups = f" in {counted(result.n_groups, 'group')}" if result.n_groups else ""
    table = (
        f"{counted(data['rows'], 'row')}{groups}, {counted(data['features'], 'feature')}, "
        f"{counted(data['missing_cells'], 'missing cell')}; the target {result.target!r} {kind}."
    )
    return " ".join([table, *sampling_sentences(result)])


def sampling_sentences(result: Result) -> list[str]:
    data, sentences = result.data, []
    if "events" in data:
        event = result.reading and result.reading.get("roles", {}).get("event")
        chosen = ", a round time that follow-up supports" * (result.settings["horizon"] is None)
        sentences += [
            f"{counted(data['events'], 'row has', 'rows have')} the event{f' ({event})' if event else ''}, "
            f"and the other {data['rows'] - data['events']:,} count as censored.",
            f"Risks are given at the horizon {data['horizon']:,.10g}{chosen}.",
        ]
    if "effective_rows" in data:
        sentences.append(
            f"The rows are weighted, and count as {data['effective_rows']:,.0f} unweighted ones."
        )
    if "repeated_rows" in data:
        sentences.append(f"Copies of a row ({data['repeated_rows']:,}) stay with it in every split.")
    return sentences + ["Every split tests on later rows than it trains on."] * ("is_ordered" in data)


def search_sentences(result: Result) -> list[str]:
    work = f"scored {counted(result.n_subsets, 'subset')}"
    if result.n_evaluations != result.n_subsets:
        work += f" in {counted(result.n_evaluations, 'evaluation')}"
    ending = (
        "That is every admissible one, so the front is exact."
        if result.exact and result.stopped_by != "proof"
        else ""
    )
    name = "genetic" if result.algorithm == "ga" else result.algorithm
    sentences = [f"The {name} search {work}.", ending or ENDINGS[result.stopped_by]]
    if result.sample:
        sentences.append(_sample_sentence(result.sample, result.error_name))
    if result.partial:
        sentences.append("The result is partial.")
    return sentences


def _sample_sentence(sample: Sample, name: str) -> str:
    searched = f"It saw a sample of {sample['search_rows']:,} rows"
    if "finalists" not in sample:
        return f"{searched}, and the figures are of that sample."
    where = "on all rows"
    if "test_rows" in sample:
        where = f"for {sample['test_rows']:,} test rows against {sample['training_rows']:,} training rows"
    return f"{searched}; {counted(sample['finalists'], 'finalist')} then had the {name} measured {where}."


def estimate_sentences(estimate: Estimate, majority: str, scoring: str = "accuracy") -> list[str]:
    """The error to expect, the baselines, and what follows from them."""
    return [
        f"{capitalised(error_name(scoring))} to expect on new rows: {estimate['error']:.3f} "
        f"(SD {estimate['error_sd']:.3f} over {counted(len(estimate['folds']), 'outer fold')}).",
        f"On the same folds all columns give {estimate['all_features_error']:.3f}, and {majority} "
        f"{estimate['majority_error']:.3f}.",
        f"{_verdict(estimate, majority)}.",
    ]


def _verdict(estimate: Estimate, majority: str) -> str:
    def against(baseline: Literal["majority_error", "all_features_error"], rival: str) -> str:
        if is_clear_lead(estimate["folds"], "error", baseline):
            return f"does worse than {rival}"
        is_lower = estimate["error"] < estimate[baseline] - 5e-4
        return f"does no better than {rival}{', within the noise of the folds' if is_lower else ''}"

    if len(estimate["folds"]) == 1:
        return "One split cannot show whether these differences are more than chance"
    against_all = against("all_features_error", "keeping all columns")
    if not estimate["beats_majority"]:
        also = f", and {against_all}" if against_all.startswith("does worse") else ""
        blind = majority if majority == "chance" else f"always answering with {majority}"
        return f"Selection {against('majority_error', blind)}{also}"
    if estimate["beats_all_features"]:
        return "Selection beats both"
    return f"Selection beats {majority}, but {against_all}"


def is_clear_gain(gains: Sequence[float], test_to_training: float | None = None) -> bool:
    """Whether the mean over the splits is above 0 by two standard errors, or more if they are few.

    Splits share training rows, so the standard error has the correction of Nadeau and Bengio (2003), from the
    ratio of their sizes. One split has no spread to go by.

    >>> is_clear_gain([0.0, 0.0, 0.2, 0.2, 0.2]), is_clear_gain([0.0, 0.2, 0.2, 0.2, 0.2])
    (False, True)
    """
    if (count := len(gains)) < 2:
        return False
    standard_error = stdev(gains) * sqrt(1 / count + (test_to_training or 1 / (count - 1)))
    return bool(fmean(gains) > max(2, stdtrit(count - 1, 0.95)) * standard_error + 1e-12)


def is_clear_lead(folds: Sequence[Any], higher: str, lower: str) -> bool:
    """Of one of the folds' errors over another."""
    trained = sum(fold.get("training_rows", 0) for fold in folds)
    ratio = sum(fold["test_rows"] for fold in folds) / trained if trained else None
    return is_clear_gain([fold[higher] - fold[lower] for fold in folds], ratio)


def missing_estimate_sentence(result: Result) -> str:
    if result.outdated_estimate:
        return "The run's estimate was made for another pick. For this one, run featurefront assess DIR FILE."
    name = "performance" if result.command == "fit" else result.error_name
    return f"The {name} to expect on new rows was not estimated."


def complete_rows_sentence(result: Result) -> str:
    rows, own, every = result.data["rows"], result.picked["complete_rows"], result.gaps["complete_rows"]
    if own == every == rows:
        return "No searched column has a gap." if result.data["missing_cells"] else "The table has no gaps."
    others = f"{every:,} in all searched columns"
    return f"{own:,} of {counted(rows, 'row')} are complete in this subset, and {others}."


def genetic_sentence(genetic: Genetic) -> str:
    bound = genetic["bound"] if isinstance(genetic["bound"], str) else f"{genetic['bound']:,}"
    return (
        f"In {counted(genetic['generations'], 'generation')} the {genetic['fitness']} fitness reached "
        f"{genetic['best_fitness']:.4g}, and {100 * genetic['visited_share']:.3g}% of the admissible subsets "
        f"were visited. Disjoint generations would visit all within {bound}."
    )


def agreement_of(result: Result) -> Resampling | Stability | None:
    """From the learner that was really used, if there is any such evidence; else from its stand-in."""
    estimate, resampling = result.estimate or result.outdated_estimate, result.resampling
    own = estimate.get("stability") if estimate else None
    return (
        resampling if not own or (own["are_folds"] and resampling and resampling["is_own_learner"]) else own
    )


def stability_sentence(result: Result) -> str:
    """The bands are those that Nogueira, Sechidis and Brown suggest."""
    if not (agreement := agreement_of(result)) or agreement.get("is_own_learner") is False:
        return ""
    index, runs = (
        agreement["stability"],
        counted(agreement["n_resamples"], "outer fold" if agreement.get("are_folds") else "resample"),
    )
    if index is None:
        return f"All {runs} chose every feature that was open to them."
    band = "high" if index > 0.75 else "moderate" if index >= 0.4 else "low"
    gloss = "1 means the same columns each time"
    return f"Stability across {runs} is {band} (Nogueira's index {index:.2f}: {gloss})."
