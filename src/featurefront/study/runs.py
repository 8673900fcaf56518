"""What one algorithm found on one split, and its stored form."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from featurefront.problem.space import Objectives

FORMAT_VERSION = 1
CURVE_COLUMNS = ("n_evaluations", "seconds", "train_hv", "train_log_hv")


class Key(NamedTuple):
    table: str
    seed: int
    algorithm: str | None  # None for the enumeration that gives the exact front


class Subsets(NamedTuple):
    """A front. `train` and `test` hold error, n_features and missing, and differ only in the error."""

    features: list[list[int]]  # each subset's columns, counted from 0
    train: Objectives
    test: Objectives

    def to_json(self) -> dict[str, Any]:
        return {"features": self.features, "train": self.train.tolist(), "test": self.test.tolist()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        shape = (len(stored["features"]), 3)
        return cls(stored["features"], *(np.reshape(stored[rows], shape) * 1.0 for rows in ("train", "test")))


@dataclass(frozen=True)
class Run:
    table: str
    seed: int
    algorithm: str | None
    n_evaluations: int
    n_subsets: int
    seconds: float
    cpu_seconds: float
    all_features_test_error: float
    all: Subsets  # the front of all that was scored
    population: Subsets | None  # the front of the final population, if the algorithm has one
    curve: NDArray[np.float64]  # rows of CURVE_COLUMNS, for the front of all scored so far

    @property
    def key(self) -> Key:
        return Key(self.table, self.seed, self.algorithm)

    def front(self, kind: str) -> Subsets:
        return self.population if kind == "population" and self.population is not None else self.all

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "all": self.all.to_json(),
            "population": self.population and self.population.to_json(),
            "curve": dict(zip(CURVE_COLUMNS, self.curve.T.tolist(), strict=True)),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        own = {field.name: stored[field.name] for field in fields(cls)}
        own["all"] = Subsets.from_json(own["all"])
        own["population"] = own["population"] and Subsets.from_json(own["population"])
        own["curve"] = np.array([own["curve"][name] for name in CURVE_COLUMNS], float).T
        return cls(**own)
