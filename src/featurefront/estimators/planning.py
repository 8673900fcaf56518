"""An estimator's parameters, as the parts of a plan."""

from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Integral
from typing import Any

from featurefront.findings.notices import accepted_codes
from featurefront.learners.additive.learner import AdditiveLearner
from featurefront.learners.catalog import resolve_learner
from featurefront.messages import InputError
from featurefront.parallel import count_jobs
from featurefront.picking.limits import check_gap_price
from featurefront.picking.rules import check_rule
from featurefront.problem.subsets import SubsetRules
from featurefront.problem.tall import check_max_rows
from featurefront.problem.trainer import Method
from featurefront.search.algorithm import Tuning
from featurefront.search.loop import Limits
from featurefront.settings import as_json, as_seed
from featurefront.workflow.strategies import FrontSearch

Parameters = Mapping[str, Any]

_OF_SHAPES = ("max_pairs", "monotonic_cst", "points", "link")
# The last two are stored beside the settings.
_WITHOUT_EFFECT = ("n_jobs", "verbose", "random_state", "labels")


def method_of(given: Parameters, task: str | None = None, preferred_scoring: str | None = None) -> Method:
    """`preferred_scoring` is for a learner with probabilities, if the user names none."""
    seed, n_jobs = as_seed(given["random_state"]), count_jobs(given["n_jobs"])
    steps = {name: given[name] for name in ("scaler", "imputer", "gaps") if name in given}
    learner = resolve_learner(given["estimator"], given["n_neighbors"], task, seed=seed, **steps)
    if shapes := {name: given[name] for name in _OF_SHAPES if as_json(given.get(name)) not in (None, "auto")}:
        if not isinstance(learner, AdditiveLearner):
            raise InputError(f"{next(iter(shapes))} is for the additive and linear models only.")
        signs = as_json(given["monotonic_cst"])
        learner = replace(learner, max_pairs=given["max_pairs"], monotonic_cst=signs, points=given["points"])
    return Method(
        learner, learner.choose_scoring(given["scoring"], preferred_scoring), given["cv"], seed, n_jobs
    )


def subset_rules_of(given: Parameters) -> SubsetRules:
    return SubsetRules(**{each.name: given[each.name] for each in fields(SubsetRules) if each.name in given})


def limits_of(given: Parameters) -> Limits:
    return Limits(given["max_evaluations"], given["max_time"], given["patience"])


def front_search_of(given: Parameters) -> dict[str, Any]:
    """A plan's `strategy` and `rule`."""
    check_rule(given["pick"])
    tuning = Tuning(given["population_size"], given["threshold"], given["scale_n_features"])
    return {"strategy": FrontSearch(tuning, limits_of(given), given["algorithm"]), "rule": given["pick"]}


def shared_parts_of(given: Parameters) -> dict[str, Any]:
    """A plan's `max_rows`, `accept`, `verbose` and `settings`."""
    check_max_rows(given["max_rows"])
    check_gap_price(given["gap_price"])
    settings = {name: value for name, value in given.items() if name not in _WITHOUT_EFFECT}
    if not isinstance(given["cv"], Integral | None) and not hasattr(given["cv"], "split"):
        settings["cv"] = "a list of splits"
    return {
        "max_rows": given["max_rows"],
        "accept": accepted_codes(given["accept"]),
        "verbose": given["verbose"],
        "settings": as_json(settings),
    }
