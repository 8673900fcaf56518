"""What a run keeps of single rows, so that it can predict and be judged later. It may be confidential."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from featurefront.arrays import State
from featurefront.data.data import Data
from featurefront.tables.frames import is_numeric, levels_of, numbers_in, order_of
from featurefront.targets.catalog import TARGETS


def data_to_arrays(data: Data) -> State:
    """Columns are stored under their places, since a name may be any text."""
    classes = data.target.classes
    arrays = {
        "names": np.array([data.target.name, *data.frame.columns], str),
        "labels": data.target.labels,
        "classes": classes.astype(str) if classes.dtype.kind == "O" else classes,
        "task": np.array(data.target.task),
    }
    roles = {"groups": data.groups, "order": data.order, "sample_weight": data.target.weights}
    arrays |= {name: values for name, values in roles.items() if values is not None}
    if dates := [place for place, dtype in enumerate(data.frame.dtypes) if dtype.kind == "M"]:
        arrays["dates"] = np.array(dates)
    for place, (_, column) in enumerate(data.frame.items()):
        if is_numeric(column.dtype):
            arrays[f"numbers_{place}"] = numbers_in(column)
        else:
            arrays[f"codes_{place}"], levels = levels_of(column)
            arrays[f"levels_{place}"] = np.array(levels, str)
            if order := order_of(column):
                arrays[f"order_{place}"] = np.array(order, str)
    return arrays


def data_from_arrays(arrays: State) -> Data:
    target_name, *names = arrays["names"].tolist()
    columns = {
        name: pd.Categorical.from_codes(arrays[f"codes_{place}"], arrays[f"levels_{place}"])
        if f"codes_{place}" in arrays
        else arrays[f"numbers_{place}"].astype(np.float64, casting="safe", copy=False)
        for place, name in enumerate(names)
    }
    for place, name in enumerate(names):
        if f"order_{place}" in arrays:
            columns[name] = pd.Categorical(columns[name]).set_categories(
                arrays[f"order_{place}"], ordered=True
            )
    for place in arrays.get("dates", ()):
        columns[names[place]] = pd.to_datetime(columns[names[place]], unit="s", utc=True)
    frame, labels, classes = pd.DataFrame(columns, copy=False), arrays["labels"], arrays["classes"]
    if labels.shape != (len(frame),) or not np.isin(labels, np.arange(len(classes))).all():
        raise ValueError("labels")
    labels = labels.astype(np.intp, casting="safe")
    target = TARGETS[arrays["task"].item()](target_name, labels, classes, arrays.get("sample_weight"))
    return Data(frame, target, arrays.get("groups"), arrays.get("order"))


def predictions_to_arrays(predictions: pd.DataFrame) -> State:
    return {
        "prediction_names": np.array(predictions.columns, str),
        "predictions": predictions.to_numpy(float),
    }


def predictions_from_arrays(arrays: State) -> pd.DataFrame | None:
    if "predictions" not in arrays:
        return None
    table = pd.DataFrame(arrays["predictions"], columns=arrays["prediction_names"].tolist())
    return table.astype({"row": int, "fold": int})


def hash_arrays(arrays: State) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        array = np.ascontiguousarray(arrays[name])
        digest.update(f"{name}{array.dtype.descr}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def hash_record(record: object) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def hash_run(stored: Mapping[str, Any]) -> str:
    """It ties rows to their `result.json`. An upgrade that changes one of these parts must renew it."""
    return hash_record(
        [stored["data_hash"], stored["seed"], stored["settings"], stored["learner"]["settings"]]
    )
