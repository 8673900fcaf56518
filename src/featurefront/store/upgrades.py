"""The one place where an earlier release's files become this release's.

A step spells out what its release meant, and imports no default: those may have changed since.
"""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from featurefront.arrays import State

Stored = TypeVar("Stored")
Json = dict[str, Any]

_ESTIMATORS_1 = {
    "logistic_regression": ("linear_model.LogisticRegression", {"max_iter": 1000}),
    "random_forest": ("ensemble.RandomForestClassifier", {}),
    "gradient_boosting": ("ensemble.HistGradientBoostingClassifier", {}),
    "linear_regression": ("linear_model.LinearRegression", {}),
    "random_forest_regressor": ("ensemble.RandomForestRegressor", {}),
    "gradient_boosting_regressor": ("ensemble.HistGradientBoostingRegressor", {}),
}


def _learner_1(settings: Json) -> Json:
    """Version 1 has only the estimator's name or its repr."""
    estimator, own = settings["estimator"] or "knn", {name: settings[name] for name in ("scaler", "imputer")}
    record = {"name": "estimator", "revision": 1, "description": estimator, "own_preparation": None}
    knn = re.fullmatch(r"NeighborsClassifier\((?:n_neighbors=(?:np\.\w+\()?(\d+))?.*\)", estimator)
    if knn or estimator == "knn":
        k = int(knn[1] or 5) if knn else settings["n_neighbors"]
        text = f"k-nearest neighbours (k = {k}, Euclidean distance, tied neighbours sharing their votes)"
        return record | {"name": "knn", "settings": own | {"n_neighbors": k}, "description": text}
    if estimator in _ESTIMATORS_1:
        record["description"] = f"scikit-learn's {estimator.replace('_', ' ')}"
        estimator = dict(
            zip(("name", "path", "parameters"), (estimator, *_ESTIMATORS_1[estimator]), strict=True)
        )
    elif re.match(r"(Pipeline\(steps=\[\('[^']*', )+ColumnTransformer\(", estimator):
        record["own_preparation"] = (
            "The columns were prepared by the estimator's own pipeline, within each fold."
        )
    return record | {"settings": own | {"estimator": estimator}}


def _result_1(stored: Json) -> Json:
    learner, resampling = _learner_1(stored["settings"]), stored["resampling"]
    if resampling:
        resampling["is_own_learner"] = learner["name"] == "knn"
        resampling["is_overruled"] = "standard error" in resampling["reasons"].get("auto", "")
    estimates = filter(None, (stored["estimate"], stored["outdated_estimate"]))
    for pick in (stored["pick"], *(estimate["pick"] for estimate in estimates)):
        is_one_se = pick["rule"] == "auto" and "auto" not in (resampling or {}).get("subsets", {})
        is_beyond_limits = " subset is not within " in pick["reason"]
        pick["decided_by"] = "best" if is_beyond_limits else "one_se" if is_one_se else pick["rule"]
    stored |= {"profile": {}, "unflagged": None, "renamed": None}
    stored |= {"command": "select", "formula": None, "other_formulas": [], "has_signal": None}
    return stored | {
        "learner": learner,
        "task": "numbers" if stored["data"]["classes"] is None else "classes",
    }


def _formula_2(formula: Json) -> Json:
    """Version 2 has one term for each input, and its link follows from the task."""
    if formula["classes"]:
        link = "logit" if len(formula["classes"]) == 2 else "softmax"
    else:
        link = "proportional_hazards" if formula["task"] == "survival" else "identity"
    inputs, terms = [], []
    for term in formula["terms"]:
        name, kind = term["feature"], "date" if term["is_date"] else "number"
        if not term["knots"]:  # even a column of dates, if it was all gaps
            kind = "level"
        own = {"levels": term["levels"], "gap_share": term["gap_share"], "blank": None}
        inputs.append({"name": name, "kind": kind} | own)
        terms.append(term | {"kind": "main_effect", "features": [name], "is_date": kind == "date"})
    return formula | {"link": link, "inputs": inputs, "terms": terms}


def _result_2(stored: Json) -> Json:
    return stored | {
        "formula": stored["formula"] and _formula_2(stored["formula"]),
        "other_formulas": [_formula_2(each) for each in stored["other_formulas"]],
    }


def _exported_model_1(stored: Json) -> Json:
    return stored | {"formula": _formula_2(stored["formula"])}


def _rows_1(stored: State) -> State:
    return stored | {"task": np.array("numbers" if stored.pop("is_regression") else "classes")}


def _checkpoint_1(stored: State) -> State:
    identity = json.loads(stored["identity"].item())
    stored["identity"] = np.array(json.dumps(identity | {"learner": _learner_1(identity["settings"])}))
    subsets, errors = (json.loads(str(stored.pop(f"fitted_{name}", "[]"))) for name in ("subsets", "errors"))
    stored |= {"resamples": np.array("{}")}
    if subsets:
        stored["scorer.subsets"] = np.array([list(bytes.fromhex(each)) for each in subsets], np.uint8)
        stored["scorer.errors"] = np.array(errors)
    return stored


# A format's first step takes version 1 to 2, and so on. Its present version follows from their number.
RESULT_STEPS, ROWS_STEPS, CHECKPOINT_STEPS = [_result_1, _result_2], [_rows_1], [_checkpoint_1]
EXPORTED_MODEL_STEPS = [_exported_model_1]


def version_of(steps: Sequence[object]) -> int:
    return len(steps) + 1


def upgraded(stored: Stored, version: int, steps: Sequence[Callable[[Stored], Stored]]) -> Stored:
    for step in steps[version - 1 :]:
        stored = step(stored)
    return stored
