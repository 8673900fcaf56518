"""Choosing one subset of a finished run. Nothing is scored here."""

from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from featurefront.messages import InputError, check_choice
from featurefront.results.result import Result, Subset, with_tuple

RULES = ("auto", "best", "knee", "one_se", "stable")
Choice = tuple[Subset, str]  # and why


@dataclass(frozen=True)
class PickLimits:
    max_features: int | None = None
    max_missing: float | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        for name, value in self.given.items():
            if not isinstance(value, Real) or not float(value) >= 0:
                raise InputError(f"{name} must be a number of at least 0; got {value!r}.")

    @property
    def given(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None and not _is_endless(value)}

    def apply(self, subsets: pd.DataFrame) -> pd.DataFrame:
        columns = {"max_features": "n_features", "max_missing": "missing", "max_cost": "cost"}
        for name, most in self.given.items():
            if columns[name] not in subsets:
                raise InputError("max_cost needs a run that was given costs.")
            subsets = subsets[subsets[columns[name]] <= most + 1e-12]
        return subsets

    def __str__(self) -> str:
        return " and ".join(f"{name} {value:g}" for name, value in self.given.items())


def _is_endless(limit: Any) -> bool:
    return isinstance(limit, Real) and float(limit) == np.inf


def check_rule(rule: object, has_fitness: bool = False) -> None:
    check_choice("pick", rule, [*RULES, *(["fitness"] if has_fitness else [])])


def needs_resampling(rule: str, is_knn: bool) -> bool:
    return rule == "stable" or (rule == "auto" and is_knn)


def choose(result: Result, rule: str, limits: PickLimits | None = None) -> Result:
    """The same run with another pick. An estimate holds only for the subset for which it was made."""
    check_rule(rule, result.genetic is not None)
    limits = limits or PickLimits()
    subset, reason = _choose(result, rule, limits)
    estimate = result.estimate or result.outdated_estimate
    applies = estimate is not None and tuple(estimate["features"]) == subset["features"]
    return replace(
        result,
        picked=subset,
        pick={
            "rule": rule,
            "limits": {name: float(most) for name, most in limits.given.items()},
            "reason": reason,
        },
        estimate=estimate if applies else None,
        outdated_estimate=None if applies else estimate,
    )


def _choose(result: Result, rule: str, limits: PickLimits) -> Choice:
    if (stored := _stored_choice(result, rule)) and len(limits.apply(pd.DataFrame([stored[0]]))):
        return stored
    front = limits.apply(result.front)
    if front.empty:
        least = ", ".join(
            f"{name} {result.front[name].min():g}" for name in _burdens(result.front, ["missing", "cost"])
        )
        raise InputError(f"No subset of the front is within {limits}. The least on it are {least}.")
    if stored:
        reason = (
            f"The {rule} subset is not within {limits}; of the front's that are, this has the lowest error."
        )
        return best(front)[0], reason
    subset, reason = (
        best(front) if rule == "best" else knee(front, result.objectives) if rule == "knee" else one_se(front)
    )
    return subset, f"Within {limits}, {reason[0].lower()}{reason[1:]}" if limits.given else reason


def _stored_choice(result: Result, rule: str) -> Choice | None:
    """The choices that took scoring were made with the run."""
    if rule == "fitness" and result.genetic:
        return with_tuple(
            result.genetic["subset"]
        ), "It has the best fitness that the genetic algorithm found."
    if result.resampling and rule in result.resampling["subsets"]:
        return with_tuple(result.resampling["subsets"][rule]), result.resampling["reasons"][rule]
    if rule == "stable":
        raise InputError("This run was stopped before its resampling, which the pick 'stable' needs.")
    return None


def best(front: pd.DataFrame) -> Choice:
    return _first(front, "error", "n_features", "missing"), "It has the lowest search error on the front."


def one_se(front: pd.DataFrame) -> Choice:
    lowest = best(front)[0]
    near = front[front["error"] <= lowest["error"] + lowest["error_se"] + 1e-12]
    return _first(near, "n_features", "missing", "error"), (
        f"It is the smallest subset whose search error is within one standard error "
        f"({lowest['error_se']:.3f}) of the lowest ({lowest['error']:.3f})."
    )


def knee(front: pd.DataFrame, objectives: list[str]) -> Choice:
    """The least sum of the error and the mean of the other objectives, each scaled by its range on the front.

    With two objectives that is the point furthest from the line between the front's ends.
    """
    spans = front[objectives].max() - front[objectives].min()
    scaled = ((front[objectives] - front[objectives].min()) / spans).loc[:, spans > 0]
    burden = scaled.drop(columns="error", errors="ignore").mean(axis=1).fillna(0)
    scored = front.assign(bend=np.round(scaled.get("error", 0) + burden, 12))
    subset = _first(scored, "bend", "error", "n_features")
    del subset["bend"]
    if len(front) < 3:
        return subset, "The front is too short to have a knee, and this is its lowest search error."
    return subset, "It is at the knee of the front, past which a lower error costs more than it gains."


def _first(front: pd.DataFrame, *keys: str) -> Subset:
    return front.sort_values(list(keys), kind="stable").head(1).to_dict("records")[0]


def _burdens(front: pd.DataFrame, names: list[str]) -> list[str]:
    return ["n_features", *(name for name in names if name in front)]
