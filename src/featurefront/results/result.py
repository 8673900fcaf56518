"""What a run found."""

import hashlib
import platform
from dataclasses import dataclass, fields
from functools import cache
from importlib.metadata import version
from typing import Any, Self

import pandas as pd

from featurefront import __version__
from featurefront.problem.problem import SelectionProblem

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Result:
    """A finished run. Its attributes are the keys of `result.json`."""

    data: dict[str, int]  # rows, features, missing_cells and classes of the table as read
    target: str
    feature_names: list[str]
    set_aside: dict[str, str]  # column -> reason
    objectives: list[str]
    algorithm: str
    n_evaluations: int
    n_subsets: int  # different ones among the evaluations
    stopped_by: str
    exact: bool
    front: pd.DataFrame
    picked: dict[str, Any]
    settings: dict[str, Any]
    seed: int
    data_hash: str
    versions: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        return {"format_version": FORMAT_VERSION, **stored, "front": self.front.to_dict("records")}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        values = {field.name: stored[field.name] for field in fields(cls)}
        values["front"] = pd.DataFrame([_with_tuple(subset) for subset in stored["front"]])
        values["picked"] = _with_tuple(stored["picked"])
        return cls(**values)


def _with_tuple(subset: dict[str, Any]) -> dict[str, Any]:
    return subset | {"features": tuple(subset["features"])}


def front_table(problem: SelectionProblem) -> pd.DataFrame:
    """A row for each subset of the problem's front, smallest first."""
    front = problem.front()
    table = pd.DataFrame(front.objectives, columns=list(problem.objectives))
    table.insert(0, "features", [tuple(problem.frame.columns[mask]) for mask in front.masks])
    table["n_features"] = front.masks.sum(axis=1)
    table["complete_rows"] = problem.gaps.complete_rows(front.masks)
    table["n_equivalent"] = front.n_equivalent
    return table.sort_values(["n_features", "error"], kind="stable", ignore_index=True)


def describe_data(problem: SelectionProblem) -> dict[str, int]:
    return {
        "rows": len(problem.frame),
        "features": len(problem.feature_names),
        "missing_cells": int(problem.gaps.counts.sum()),
        "classes": len(problem.target.classes),
    }


def hash_data(problem: SelectionProblem) -> str:
    """SHA-256 over the names, the cells and the target."""
    digest = hashlib.sha256(repr(problem.feature_names).encode())
    for part in (problem.frame, pd.Series(problem.target.values)):
        digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    return digest.hexdigest()


@cache
def package_versions() -> dict[str, str]:
    others = {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "numba", "moocore")}
    return {"featurefront": __version__, "python": platform.python_version(), **others}
