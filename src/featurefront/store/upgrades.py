"""The one place where an earlier release's files become this release's.

A step spells out what its release meant, and imports no default: those may have changed since.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from featurefront.arrays import State
from featurefront.data.data import Data, hash_of
from featurefront.store.rows import hash_arrays, hash_run
from featurefront.tables.codes import with_codes_as_numbers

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


def _options_1(reading: Json) -> Json:
    """Version 1 has not the options that the file was read with, but much of what they did."""
    said = reading["declarations"].items()
    options = {
        key: {name: own[key] for name, own in said if key in own} for key in ("missing", "not_missing")
    }
    layout = {key: reading["how"].get(key) for key in ("sheet", "header", "delimiter")}
    return options | layout | {"categorical": [name for name, own in said if "codes" in own]}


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
    formula = formula | ({"least": None} if link == "identity" else {})
    formula |= {"scope": "any_time", "event": "", "cause": "1"} if link == "proportional_hazards" else {}
    for term in formula["terms"]:
        name, kind = term["feature"], "date" if term["is_date"] else "number"
        if not term["knots"]:  # even a column of dates, if it was all gaps
            kind = "level"
        own = {"levels": term["levels"], "gap_share": term["gap_share"], "blank": None}
        own |= {"missing": [], "not_missing": [], "codes": [], "label": ""}
        inputs.append({"name": name, "kind": kind} | own)
        added = {"kind": "main_effect", "features": [name], "is_date": kind == "date"}
        empty = ("codes", "coded", "ends", "contrast", "errors", "contrast_errors")
        terms.append(term | added | {key: [] for key in empty})
    return formula | {"link": link, "inputs": inputs, "terms": terms, "stand_ins": None, "per_point": None}


def _exported_model_1(stored: Json) -> Json:
    return stored | {"formula": _formula_2(stored["formula"]), "checksum": None}


def _result_2(stored: Json) -> Json:
    is_fit = stored["command"] == "fit"
    is_costed, resampled = "cost" in stored["front"][0], (stored["resampling"] or {}).get("subsets", {})
    rule = "auto" if "auto" in resampled else "sufficient" if is_costed else "one_se"
    stored["default_rules"] = {
        "auto": "sufficient" if is_fit or stored["has_signal"] is not None else rule,
        "limits": "auto" if is_fit else "best",
    }
    stored |= {"outlook": None, "majority_error": None, "copies": []}
    if (reading := stored["reading"]) and "roles" not in reading:
        # Made by version 1, whose only role was the groups, which it excluded last.
        roles = {"groups": stored["settings"]["exclude"][-1]} if stored["n_groups"] else {}
        reading |= {"roles": roles, "options": _options_1(reading)}
    stored["training_file"] = None
    stored["findings"] = [{"code": "text", "facts": {"text": text}} for text in stored["notices"]]
    for name in ("estimate", "outdated_estimate"):
        if stored[name]:
            empty: Json = {"metrics": {}, "curves": {}, "baselines": {}, "expected": [], "without": {}}
            stored[name] = empty | {"scoring": stored["scoring"]} | stored[name]
            if stored[name]["curves"] and "horizon" in stored["data"]:
                stored[name]["curves"]["horizon"] = stored["data"]["horizon"]
    stored |= {"sketch": None, "labels": {}, "outcome": None, "by_outcome": {}, "updates": []}
    stored["formula"] = stored["formula"] and _formula_2(stored["formula"])
    stored["other_formulas"] = [_formula_2(each) for each in stored["other_formulas"]]
    return stored


def _rows_1(stored: State, run: Json) -> State:
    """Version 1 has no hashes, and could leave another run's rows behind. Those give no arrays."""
    subsets = [run["picked"], *run["front"], *(run["resampling"] or {}).get("subsets", {}).values()]
    needed = {name for subset in subsets for name in subset["features"]}
    if stored.pop("data_hash") != run["data_hash"] or not needed <= set(stored["names"][1:]):
        return {}
    if len(stored["labels"]) != run["data"]["rows"]:
        raise ValueError("labels")
    stored["task"] = np.array("numbers" if stored.pop("is_regression") else "classes")
    stored["run_hash"] = np.array(hash_run(run))
    return stored | {"hash": np.array(hash_arrays(stored))}


def _checkpoint_1(stored: State) -> State:
    identity = json.loads(stored["identity"].item())
    settings, learner = identity["settings"], _learner_1(identity["settings"])
    stored["identity"] = np.array(json.dumps(identity | {"learner": learner}))
    # It averaged R² over the folds, and searched these with other algorithms.
    is_classifier = re.search(
        "^knn$|Classifier|ogistic|SVC|forest$|boosting$", settings["estimator"] or "knn"
    )
    is_r2 = settings["scoring"] == "r2" or not (settings["scoring"] or is_classifier)
    is_slow = learner["name"] != "knn" or settings["scoring"] == "average_precision"
    if is_r2 or (is_slow and settings.get("algorithm") == "auto"):
        stored["scored"] = np.array("")
    subsets, errors = (json.loads(str(stored.pop(f"fitted_{name}", "[]"))) for name in ("subsets", "errors"))
    stored |= {"resamples": np.array("{}")}
    if subsets:
        stored["scorer.subsets"] = np.array([list(bytes.fromhex(each)) for each in subsets], np.uint8)
        stored["scorer.errors"] = np.array(errors)
    return stored


def _checkpoint_2(stored: State) -> State:
    """Its hash was that of the table as it was scored. The columns that it searched were not stored."""
    identity = json.loads(stored["identity"].item())
    if identity["settings"].get("pick") == "auto":  # which stood for another rule in its folds
        stored |= {"folds": np.array("{}"), "resamples": np.array("{}")}
    return {"scored": np.array(identity["data_hash"])} | stored


def earlier_hashes(data: Data) -> Iterator[str]:
    """What earlier releases stored as the hash of this audited table.

    Version 2 hashed it as audited. Version 1 had no audit, and kept whole classes as floats if some rows had
    no label.
    """
    data = replace(data, groups=None) if data.grouped_by else data
    data = replace(data, frame=with_codes_as_numbers(data.frame, data.codes))
    yield hash_of(data)
    if data.target.classes.dtype.kind == "i":
        floating = replace(data.target, classes=data.target.classes.astype(float))
        yield hash_of(replace(data, target=floating, groups=None if data.n_repeats else data.groups))


# A format's first step takes version 1 to 2, and so on. Its present version follows from their number.
RESULT_STEPS = [_result_1, _result_2]
ROWS_STEPS = [_rows_1]
CHECKPOINT_STEPS = [_checkpoint_1, _checkpoint_2]
EXPORTED_MODEL_STEPS = [_exported_model_1]
FIRST_SEALED_RESULT = 3


def version_of(steps: Sequence[object]) -> int:
    return len(steps) + 1


def upgraded(stored: Stored, version: int, steps: Sequence[Callable[..., Stored]], *context: Any) -> Stored:
    for step in steps[version - 1 :]:
        stored = step(stored, *context)
    return stored
