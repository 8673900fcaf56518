"""What a run keeps of single rows, so that it can predict and be judged later. It may be confidential."""

import hashlib
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Rows, State
from featurefront.tables.frames import is_numeric, levels_of, numbers_in
from featurefront.targets.catalog import TARGETS
from featurefront.targets.target import Target


class TrainingRows(NamedTuple):
    frame: pd.DataFrame
    target: Target
    groups: Rows | None = None
    order: Rows | None = None

    def of_rows(self) -> dict[str, Any]:
        """The arguments of `fit` beside X and y."""
        given = {"groups": self.groups, "order": self.order, "sample_weight": self.target.weights}
        return {name: values for name, values in given.items() if values is not None}

    def to_arrays(self) -> State:
        """Columns are stored under their places, since a name may be any text."""
        classes = self.target.classes
        arrays = {
            "names": np.array([self.target.name, *self.frame.columns], str),
            "labels": self.target.labels,
            "classes": classes.astype(str) if classes.dtype.kind == "O" else classes,
            "task": np.array(self.target.task),
        }
        arrays |= self.of_rows()
        if dates := [place for place, dtype in enumerate(self.frame.dtypes) if dtype.kind == "M"]:
            arrays["dates"] = np.array(dates)
        for place, (_, column) in enumerate(self.frame.items()):
            if is_numeric(column.dtype):
                arrays[f"numbers_{place}"] = numbers_in(column)
            else:
                arrays[f"codes_{place}"], levels = levels_of(column)
                arrays[f"levels_{place}"] = np.array(levels, str)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: State) -> Self:
        target_name, *names = arrays["names"].tolist()
        columns = {
            name: pd.Categorical.from_codes(arrays[f"codes_{place}"], arrays[f"levels_{place}"])
            if f"codes_{place}" in arrays
            else arrays[f"numbers_{place}"].astype(np.float64, casting="safe", copy=False)
            for place, name in enumerate(names)
        }
        for place in arrays.get("dates", ()):
            columns[names[place]] = pd.to_datetime(columns[names[place]], unit="s", utc=True)
        frame, labels, classes = pd.DataFrame(columns, copy=False), arrays["labels"], arrays["classes"]
        if labels.shape != (len(frame),) or not np.isin(labels, np.arange(len(classes))).all():
            raise ValueError("labels")
        labels = labels.astype(np.intp, casting="safe")
        target = TARGETS[arrays["task"].item()](target_name, labels, classes, arrays.get("sample_weight"))
        return cls(frame, target, arrays.get("groups"), arrays.get("order"))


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
