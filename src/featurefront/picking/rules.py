"""The rules that choose one subset of a finished run. Nothing is scored here."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from featurefront.messages import InputError, check_choice
from featurefront.model.formula import features_of
from featurefront.picking import pricing
from featurefront.picking.limits import PickLimits
from featurefront.picking.pricing import first_by, incomplete_share, lowest_error
from featurefront.results.records import Grounds, Pick, Subset, with_tuple
from featurefront.results.result import Result

Choice = tuple[Subset, str]  # and why
Grounded = tuple[Subset, str, Grounds]

_IDLE_SHAPES = 12  # of three features; each explains by chance about one row's share of the noise


class Rule(NamedTuple):
    """A rule reads the front, or has its subset stored with the run, since finding it took scoring."""

    method: str  # for the methods: "The choice was ..."
    of_front: Callable[[pd.DataFrame, Result], Choice | Grounded] | None = None
    stored: Callable[[Result], Choice | None] = lambda result: None
    needs_resampling: bool = False


def check_rule(rule: object, has_fitness: bool = False) -> None:
    unnamed = ["named", "priced", *([] if has_fitness else ["fitness"])]
    check_choice("pick", rule, [name for name in RULES if name not in unnamed])


def rule_of(result: Result, name: str) -> str:
    """What a name stands for in this run."""
    return result.default_rules["auto"] if name == "auto" else name


def choose(
    result: Result, rule: str, limits: PickLimits | None = None, among: pd.DataFrame | None = None
) -> Result:
    """The same run with another pick, by default from its front.

    An estimate holds only for the subset for which it was made.
    """
    check_rule(rule, result.genetic is not None)
    limits, among = limits or PickLimits(), result.front if among is None else among
    decided_by, (subset, reason, *grounds) = _decide(
        result, "named" if limits.features else rule_of(result, rule), limits, among
    )
    formulas = [*filter(None, [result.formula]), *result.other_formulas]
    by_features = {features_of(formula): formula for formula in formulas}
    formula = by_features.pop(subset["features"], None)
    estimate = result.any_estimate
    applies = estimate is not None and tuple(estimate["features"]) == subset["features"]
    return replace(
        result,
        picked=subset,
        formula=formula,
        unflagged=result.unflagged if subset["features"] == result.picked["features"] else None,
        other_formulas=list(by_features.values()) if result.other_formulas else [],
        pick=Pick(
            rule=rule,
            limits=limits.given,
            reason=reason.replace("search error", result.search_error_name),
            decided_by=decided_by,
            **(grounds[0] if grounds else Grounds()),
        ),
        estimate=estimate if applies else None,
        outdated_estimate=None if applies else estimate,
    )


def _decide(
    result: Result, name: str, limits: PickLimits, among: pd.DataFrame
) -> tuple[str, Choice | Grounded]:
    rule, n_rows = RULES[name], result.data["rows"]
    if limits.gap_price is not None and name != "priced":
        raise InputError(f"The rule {name!r} has no price on gaps, so gap_price does not go with it.")
    if stored := rule.stored(result):
        if len(limits.apply(pd.DataFrame([stored[0]]), n_rows)):
            return name, stored
        reason = (
            f"The {name} subset is not within {limits}; of the front's that are, this has the lowest "
            "search error."
        )
        return "best", (best(limits.within(among, n_rows))[0], reason)
    if rule.of_front:
        if limits.gap_price is not None:
            result = replace(result, settings=result.settings | {"gap_price": limits.gap_price})
        choice = rule.of_front(limits.within(among, n_rows), result)
        if str(limits) and not limits.features:
            reason = f"Within {limits}, {choice[1][0].lower()}{choice[1][1:]}"
            return name, (choice[0], reason, choice[2] if len(choice) == 3 else Grounds())
        return name, choice
    cause = "was stopped before its resampling" if result.partial else "has no resampling"
    raise InputError(f"This run {cause}, which the pick {name!r} needs. Give --pick {name} in a new run.")


def _resampled(name: str) -> Callable[[Result], Choice | None]:
    def stored(result: Result) -> Choice | None:
        if not result.resampling or name not in result.resampling["subsets"]:
            return None
        return with_tuple(result.resampling["subsets"][name]), result.resampling["reasons"][name]

    return stored


def _fittest(result: Result) -> Choice | None:
    reason = "It has the best fitness that the genetic algorithm found."
    return (with_tuple(result.genetic["subset"]), reason) if result.genetic else None


def best(front: pd.DataFrame) -> Choice:
    return lowest_error(front), "It has the lowest search error on the front."


def near_best(front: pd.DataFrame) -> pd.DataFrame:
    lowest = lowest_error(front)
    return front[front["error"] <= lowest["error"] + lowest["error_se"] + 1e-12]


def one_se(front: pd.DataFrame) -> Choice:
    lowest = lowest_error(front)
    return first_by(near_best(front), "n_features", "missing", "error"), (
        f"It is the smallest subset whose search error is within one standard error "
        f"({lowest['error_se']:.3f}) of the lowest ({lowest['error']:.3f})."
    )


def sufficient(front: pd.DataFrame, result: Result) -> Choice:
    """The cheapest, and then the smallest. A fifth of the rows incomplete counts as one feature more."""
    lowest = lowest_error(front)
    # What limits put out of the reference's reach is noise too, of which idle features explain a part.
    lost = 0 if result.n_splits else max(0, lowest["error"] - result.front["error"].min())
    tolerance = lowest["error_se"] + _IDLE_SHAPES * lost / result.data["rows"]
    near = front[front["error"] <= lowest["error"] + tolerance + 1e-12]
    sizes = np.round(near["n_features"] + 5 * incomplete_share(near, result), 9)
    has_costs = "cost" in front
    subset = first_by(near, near.get("cost", sizes), sizes, "error")
    if result.has_signal is False:
        return subset, "No model does clearly better than none, and this is the smallest."
    merit = "cheapest" if has_costs else "smallest"
    if result.data["missing_cells"]:
        merit += " and most complete"
    noun = "subset" if result.n_splits else "model"
    return subset, f"It is the {merit} {noun} that the data cannot tell from the best."


def knee(front: pd.DataFrame, objectives: list[str]) -> Choice:
    """The least sum of the error and the mean of the other objectives, each scaled by its range on the front.

    With two objectives that is the point furthest from the line between the front's ends.
    """
    spans = front[objectives].max() - front[objectives].min()
    scaled = ((front[objectives] - front[objectives].min()) / spans).loc[:, spans > 0]
    others = scaled.drop(columns="error", errors="ignore").mean(axis=1).fillna(0)
    subset = first_by(front, np.round(scaled.get("error", 0) + others, 12), "error", "n_features")
    if len(front) < 3:
        return subset, "The front is too short to have a knee, and this is its lowest search error."
    return subset, "It is at the knee of the front, past which a lower error costs more than it gains."


_ONE_SE = "the smallest subset of the front within one standard error of the lowest error"
RULES = {
    "priced": Rule(pricing.METHOD, pricing.priced),
    "auto": Rule(  # only a stored run can have such a subset
        "the top of a ranking by frequency of choice and by the F-test, as far as it lowered the "
        "cross-validated score; or, if the front was far better, its smallest within one standard error",
        stored=_resampled("auto"),
    ),
    "best": Rule("the subset of the front with the lowest error", lambda front, _: best(front)),
    "knee": Rule(
        "the knee of the front (the least sum of the error and the mean of the other objectives, each scaled "
        "by its range)",
        lambda front, result: knee(front, result.objectives),
    ),
    "one_se": Rule(_ONE_SE, lambda front, _: one_se(front)),
    "stable": Rule(
        "the features that were chosen in at least half of the subsamples, near-copies pooling their votes, "
        "or else the admissible subset nearest to that",
        stored=_resampled("stable"),
        needs_resampling=True,
    ),
    "sufficient": Rule(
        "the simplest model whose search score the data could not tell from the best",
        sufficient,
    ),
    "named": Rule(
        "the features that the analyst named", lambda front, _: (best(front)[0], "You named these features.")
    ),
    "fitness": Rule("the subset with the best fitness", stored=_fittest),
}
