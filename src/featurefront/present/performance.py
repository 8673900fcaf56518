"""The sentences about a model's performance, which the terminal and the report share."""

from featurefront.messages import counted
from featurefront.metrics.measures import MEANINGS
from featurefront.model.formula import model_of
from featurefront.results.records import Estimate, Interval, SampleSize, Stability, Subset, figure_of
from featurefront.results.result import Result

BASELINES = {"no_features": "no features", "kept": "the kept columns alone", "all_columns": "all columns"}
SEARCH_SCORE = "The search score only orders the models, lowest first. It is not their performance."


def number(value: float) -> str:
    """
    >>> [number(value) for value in (0.8412, 12.345, 23456.7, 0.00012, -0.0)]
    ['0.841', '12.3', '23,457', '0.00012', '0.000']
    """
    if not value or 0.001 <= abs(value) < 1:
        return f"{value + 0.0:.3f}"
    return format(value, ",.0f" if 99.95 <= abs(value) < 1e9 else "#.3g" if abs(value) >= 1 else ".2g")


def span(interval: Interval) -> str:
    return f"{number(interval['low'])} to {number(interval['high'])}"


def with_span(interval: Interval) -> str:
    return f"{number(interval['value'])} ({span(interval)})"


def main_metric(result: Result) -> Interval | None:
    return next(iter(result.estimate.get("metrics", {}).values()), None) if result.estimate else None


def main_title(estimate: Estimate) -> str:
    return MEANINGS[next(iter(estimate["metrics"]))].title


def headline(metrics: dict[str, Interval], lead: str = "To expect on new rows") -> str:
    if not metrics:
        return "Too few rows were held out to measure the performance."
    (name, first), *others = metrics.items()
    rest = "".join(f", {MEANINGS[name].title} {number(each['value'])}" for name, each in others[:1])
    return f"{lead}: {MEANINGS[name].title} {number(first['value'])} (95% interval {span(first)}){rest}."


def comparison_sentences(estimate: Estimate) -> list[str]:
    sentences = []
    for name, rival in BASELINES.items():
        if own := estimate["baselines"].get(name):
            gain = own["gain"]
            verdict = (
                "beats"
                if gain["low"] > 0
                else "does worse than"
                if gain["high"] < 0
                else "cannot be told from"
            )
            sentences.append(
                f"It {verdict} {rival} ({main_title(estimate)} {own['value']:.3f}; difference "
                f"{gain['value']:+z.3f}, {gain['low']:+z.3f} to {gain['high']:+z.3f})."
            )
    return sentences


def incomplete_share(result: Result, subset: Subset) -> float:
    is_measured = "incomplete_rows" in subset
    return (
        figure_of(subset, "incomplete_rows")
        if is_measured
        else 1 - subset["complete_rows"] / result.data["rows"]
    )


def reliance_sentence(result: Result) -> str:
    rows, share = result.data["rows"], incomplete_share(result, result.picked)
    if not share:
        return "No row needs a filled-in value."
    count = f"{rows - result.picked['complete_rows']:,} of {counted(rows, 'row')}"
    return f"{'Under 1%' if share < 0.01 else format(share, '.0%')} of rows need a filled-in value ({count})."


def expected(result: Result, limit: str) -> dict[float, Interval]:
    """By the value of a limit, the main metric of the pick within it.

    It does not depend on the present pick.
    """
    estimate = result.estimate or result.outdated_estimate
    return {
        each["most"]: each
        for each in (estimate.get("expected", []) if estimate else [])
        if each["limit"] == limit
    }


def scale_of(result: Result) -> str:
    """What the terms add up to."""
    formula = result.formula or next(iter(result.other_formulas), None)
    return model_of(formula).link.scale(result.target) if formula else "its link"


def size_sentence(size: SampleSize) -> str:
    verdict = "is large enough" if size["rows"] >= size["needed"] else "is small for its columns"
    r2 = "an assumed" if size["is_r2_assumed"] else "this model's"
    return (
        f"The table {verdict}: for {counted(size['parameters'], 'candidate parameter')} and {r2} R² of "
        f"{size['r2']:.2f}, Riley's criteria ask for {size['needed']:,} rows, and it has {size['rows']:,.0f}."
    )


def movement_sentence(stability: Stability) -> str:
    runs = "outer folds, which share most of their rows," if stability["are_folds"] else "halves of the rows,"
    return (
        f"Across {stability['n_resamples']:,} {runs} a row's prediction moves by "
        f"{number(stability['movement'])} on average, and for one row in twenty by "
        f"{number(stability['largest_movement'])} or more."
    )
