"""The sentences about a model's performance, which the terminal and the report share."""

from collections.abc import Mapping

import numpy as np

from featurefront.messages import capitalised, counted
from featurefront.metrics.catalog import EVALUATIONS
from featurefront.metrics.intervals import Interval
from featurefront.metrics.registry import METRICS, baseline_name, error_name, in_a_sentence, metric_of
from featurefront.metrics.sizes import MOST_R2
from featurefront.model.formula import model_of
from featurefront.picking.pricing import incomplete_share
from featurefront.results.records import (
    ByGroup,
    Comparison,
    Estimate,
    SampleSize,
    Stability,
    Subgroup,
    Update,
)
from featurefront.results.result import Result
from featurefront.targets.target import Target

_BASELINES = {
    "no_features": "a model with no columns",
    "kept": "one with the kept columns alone",
    "all_columns": "one with all columns",
}
_NOTABLE = 0.1
_UPDATES = {
    "none": "The rows gave no clear reason for a change, so the model is as it was.",
    "intercept": "The model got a new {level}.",
    "slope": "The model got a new {level}, and its terms were multiplied by {slope}.",
    "terms": "The model got a new {level}, and each term a factor of its own, from {low} to {high}.",
}


def number(value: float) -> str:
    """
    >>> [number(value) for value in (0.8412, 12.345, 23456.7, 0.00012, -0.0)]
    ['0.841', '12.3', '23,457', '0.00012', '0.000']
    """
    if not value or 0.001 <= abs(value) < 1:
        return f"{value + 0.0:.3f}"
    return format(value, ",.0f" if 99.95 <= abs(value) < 1e9 else "#.3g" if abs(value) >= 1 else ".2g")


def digits(value: float) -> str:
    """Four significant ones, or all that stand before the point.

    >>> [digits(value) for value in (0.123456, -23456.7, 0.00001234)]
    ['0.1235', '-23,457', '0.00001234']
    """
    if 1e-9 < abs(value) < 1000:
        return np.format_float_positional(value, 4, fractional=False, trim="-")
    return f"{value:z,.0f}" if abs(value) < 1e15 else f"{value:.4g}"


def span(interval: Interval) -> str:
    return f"{number(interval['low'])} to {number(interval['high'])}"


def with_span(interval: Interval) -> str:
    return f"{number(interval['value'])} ({span(interval)})"


def metric_rows(metrics: Mapping[str, Interval]) -> list[tuple[str, str, str, str]]:
    """Each metric's title, value, interval and meaning."""
    return [
        (METRICS[name].title, number(each["value"]), span(each), METRICS[name].gloss)
        for name, each in metrics.items()
    ]


def main_metric(result: Result) -> Interval | None:
    return next(iter(result.estimate["metrics"].values()), None) if result.estimate else None


def main_title(estimate: Estimate) -> str:
    return METRICS[next(iter(estimate["metrics"]))].title


def headline(metrics: dict[str, Interval], lead: str = "To expect on new rows") -> str:
    if not metrics:
        return "Too few rows were held out to measure the performance."
    figures = [
        f"{in_a_sentence(METRICS[name].title)} {number(each['value'])}" for name, each in metrics.items()
    ]
    figures[0] += f" (95% interval {span(next(iter(metrics.values())))})"
    return f"{lead}: {', '.join(figures[:2])}."


def estimate_sentences(estimate: Estimate, kind: type[Target]) -> list[str]:
    """The headline first, and then what it is worth beside the baselines."""
    sentences = [headline(estimate["metrics"]), *verdicts(estimate)] if estimate["metrics"] else []
    if curves := estimate["baselines"].get("curves"):
        sentences.append(points_sentence(curves, main_title(estimate)))
    is_measured = metric_of(estimate["scoring"]) in {*estimate["metrics"], "concordance"}  # or has no meaning
    if not estimate["baselines"] or not is_measured:
        sentences.append(error_sentence(estimate, kind))  # the intervals do not speak for its scoring
    return sentences


def points_sentence(curves: Comparison, metric: str) -> str:
    gain = curves["gain"]
    return (
        f"As smooth curves, the same columns give {in_a_sentence(metric)} {curves['value']:.3f}: "
        f"whole points change it by {gain['value']:+z.3f} ({gain['low']:+z.3f} to {gain['high']:+z.3f})."
    )


def update_sentence(update: Update, task: str) -> str:
    factors = [factor for own in update["factors"].values() for factor in own]
    done = _UPDATES[update["method"]].format(
        level="baseline hazard" if task == "survival" else "intercept",
        slope=" and ".join(dict.fromkeys(f"{each:.2f}" for each in factors)),
        low=f"{min(factors):.2f}",
        high=f"{max(factors):.2f}",
    )
    source = f"The model of the run {update['folder']!r}" if "folder" in update else "The model"
    file = f" of {update['file']}" if "file" in update else ""
    return f"{source} was updated on {counted(update['rows'], 'new row')}{file}. {done}"


def measured_in(groups: Mapping[str, Subgroup]) -> list[str]:
    """The main metric, and those of calibration."""
    names = dict.fromkeys(name for each in groups.values() for name in each["metrics"])
    return [
        name
        for place, name in enumerate(names)
        if not place or name in ("calibration_slope", "observed_expected")
    ]


def spread_sentence(by_group: ByGroup) -> str:
    groups = list(by_group["groups"].values())
    sentences = []
    for name in measured_in(by_group["groups"]):
        values = [each["metrics"][name]["value"] for each in groups if name in each["metrics"]]
        words = f"{METRICS[name].title} runs from {number(min(values))} to {number(max(values))}"
        if spread := by_group["spread"].get(name):
            words += f", and in another such group expect {span(spread)}"
        sentences.append(f"{words}.")
    return " ".join([f"{len(groups)} groups are large enough to be judged alone.", *sentences])


def miscalibration(metrics: Mapping[str, Interval]) -> list[str]:
    """What new rows clearly show to be off."""
    faults = {
        "observed_expected": ("too high", "too low"),
        "calibration_slope": ("too extreme", "too moderate"),
    }
    return [
        f"The predictions are {words[own['value'] > 1]} here: {in_a_sentence(METRICS[name].title)} is "
        f"{with_span(own)}, where 1 is ideal. Updating the model on these rows can correct that."
        for name, words in faults.items()
        if (own := metrics.get(name))
        and not own["low"] <= 1 <= own["high"]
        and abs(own["value"] - 1) > _NOTABLE
    ]


def futility(result: Result) -> str:
    """What the pick does no better than, if there is no sign that it predicts. It is then not recommended."""
    estimate = result.any_estimate
    if (
        estimate
        and "no_features" in estimate["baselines"]
        and (result.estimate or not estimate["beats_majority"])
    ):
        is_futile = not estimate["beats_majority"]  # another pick of such a front has no better claim
    elif result.majority_error is not None:  # the search's own score flatters, so it must lead clearly
        is_futile = result.picked["error"] + 2 * result.picked["error_se"] >= result.majority_error
    else:
        is_futile = False
    if not (is_futile or result.has_signal is False):
        return ""
    usual = EVALUATIONS[result.target_kind.measured_as].baseline_name
    return baseline_name(result.scoring, usual) if result.n_splits else _BASELINES["no_features"]


def pick_title(result: Result) -> str:
    return "Picked" if futility(result) else "Recommended"


def verdicts(estimate: Estimate) -> list[str]:
    """A baseline is beaten if the interval of the gain over it lies above 0."""
    sentences = []
    for name, rival in _BASELINES.items():
        if not (own := estimate["baselines"].get(name)):
            continue
        gain, verdict = own["gain"], "cannot be told from"
        if gain["low"] > 0:
            verdict = "predicts better than"
        elif gain["high"] < 0:
            verdict = "predicts worse than"
        sentences.append(
            f"It {verdict} {rival} ({in_a_sentence(main_title(estimate))} {own['value']:.3f}; gain "
            f"{gain['value']:+z.3f}, {gain['low']:+z.3f} to {gain['high']:+z.3f})."
        )
    return sentences


def error_sentence(estimate: Estimate, kind: type[Target]) -> str:
    scoring = estimate["scoring"]
    blind = baseline_name(scoring, EVALUATIONS[kind.measured_as].baseline_name)
    return (
        f"{capitalised(error_name(scoring))} to expect on new rows: {estimate['error']:.3f} (SD "
        f"{estimate['error_sd']:.3f} over {counted(len(estimate['folds']), 'outer fold')}), against "
        f"{estimate['all_features_error']:.3f} for all columns and {estimate['majority_error']:.3f} for "
        f"{blind}."
    )


def missing_estimate_sentence(result: Result) -> str:
    if result.outdated_estimate:
        return "The run's estimate was made for another pick."
    return "The performance to expect on new rows was not estimated."


def reliance_sentence(result: Result) -> str:
    rows, share = result.data["rows"], incomplete_share(result.picked, result)
    own = "No row needs a filled-in value"
    if share:
        count = f"{rows - result.picked['complete_rows']:,} of {counted(rows, 'row')}"
        own = (
            f"{'Under 1%' if share < 0.01 else format(share, '.0%')} of rows need a filled-in value ({count})"
        )
    if (every := rows - result.gaps["complete_rows"]) <= rows - result.picked["complete_rows"]:
        return f"{own}."
    return f"{own}; with all searched columns, {every:,} would."


def expected(result: Result, limit: str) -> dict[float, Interval]:
    """By the value of a limit, the main metric of the pick within it.

    It does not depend on the present pick.
    """
    estimate = result.any_estimate
    return {
        each["most"]: each for each in (estimate["expected"] if estimate else []) if each["limit"] == limit
    }


def scale_of(result: Result) -> str:
    """What the terms add up to."""
    formula = result.formula or next(iter(result.other_formulas), None)
    return model_of(formula).link.scale(result.label(result.target)) if formula else "its link"


def anticipated_r2(size: SampleSize, task: str) -> str:
    """The R² that Riley's criteria were given, which is capped, and for an event is not the usual one."""
    if task != "numbers":
        return f"an {'assumed' if size['is_r2_assumed'] else 'anticipated'} Cox-Snell R² of {size['r2']:.2f}"
    if size["r2"] >= MOST_R2:
        return "an R² as high as this model's"
    return f"{'an assumed' if size['is_r2_assumed'] else 'the estimated'} R² of {size['r2']:.2f}"


def size_sentence(size: SampleSize, task: str) -> str:
    verdict = "is large enough" if size["rows"] >= size["needed"] else "is small for its columns"
    return (
        f"The table {verdict}: for {counted(size['parameters'], 'candidate parameter')} and "
        f"{anticipated_r2(size, task)}, Riley's criteria ask for {size['needed']:,} rows, and it has "
        f"{size['rows']:,.0f}."
    )


def movement_sentence(stability: Stability) -> str:
    runs = "outer folds, which share most of their rows," if stability["are_folds"] else "halves of the rows,"
    return (
        f"Across {stability['n_resamples']:,} {runs} a row's prediction moves by "
        f"{number(stability['movement'])} on average, and for one row in twenty by "
        f"{number(stability['largest_movement'])} or more."
    )
