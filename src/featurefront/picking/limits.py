"""The limits within which a rule picks."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from featurefront.messages import InputError, check_choice, listed
from featurefront.problem.constraints import Columns

_FIGURES = {
    "max_features": "n_features",
    "max_missing": "missing",
    "max_incomplete_rows": "incomplete_rows",
    "max_cost": "cost",
}


@dataclass(frozen=True)
class PickLimits:
    max_features: int | None = None
    max_missing: float | None = None
    max_cost: float | None = None
    max_incomplete_rows: float | None = None
    exclude: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    gap_price: float | None = None  # no limit, but like one it holds for this pick alone

    @classmethod
    def of(cls, given: Mapping[str, Any], names: tuple[str, ...] = ()) -> Self:
        """With any columns found among `names`."""
        for name in given:
            check_choice("A limit", name, [each.name for each in fields(cls)])
        columns, values = Columns(names), dict(given)
        for name in {"exclude", "features"} & given.keys():
            values[name] = tuple(columns.named(columns.mask(name, given[name])))
        if given.get("features") is not None and not values["features"]:
            raise InputError("features must name at least one column.")
        return cls(**values)

    def __post_init__(self) -> None:
        if both := [name for name in self.features if name in self.exclude]:
            raise InputError(f"{listed(both)} cannot be both in features and in exclude.")
        check_gap_price(self.gap_price)
        for name, value in self._bounds().items():
            if not isinstance(value, Real) or not float(value) >= 0:
                raise InputError(f"{name} must be a number of at least 0; got {value!r}.")
            if name == "max_incomplete_rows" and float(value) > 1:
                raise InputError(f"{name} is a share of the rows, such as 0.05 for 5%; got {value!r}.")

    def _bounds(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _FIGURES}
        return {name: each for name, each in values.items() if each is not None and not _is_endless(each)}

    @property
    def given(self) -> dict[str, Any]:
        """As JSON holds them."""
        columns = {name: list(each) for name in ("exclude", "features") if (each := getattr(self, name))}
        price = {} if self.gap_price is None else {"gap_price": float(self.gap_price)}
        return {name: float(most) for name, most in self._bounds().items()} | columns | price

    def apply(self, subsets: pd.DataFrame, n_rows: int) -> pd.DataFrame:
        figures = {"incomplete_rows": 1 - subsets["complete_rows"] / n_rows, **subsets}
        is_within = np.ones(len(subsets), bool)
        for name, most in self._bounds().items():
            if _FIGURES[name] not in figures:
                raise InputError("max_cost needs a run that was given costs.")
            is_within &= figures[_FIGURES[name]].to_numpy() <= most + 1e-12
        if self.exclude or self.features:
            is_within &= [
                set(self.exclude).isdisjoint(each) and self.features in ((), each)
                for each in subsets["features"]
            ]
        return subsets[is_within]

    def within(self, front: pd.DataFrame, n_rows: int) -> pd.DataFrame:
        """Like `apply`, but refuses to leave nothing."""
        if (left := self.apply(front, n_rows)).empty:
            front = PickLimits(features=self.features).apply(front, n_rows)
            least = ", ".join(f"{name} {front[name].min():g}" for name in _FIGURES.values() if name in front)
            if self.features:
                bounds = replace(self, features=(), exclude=())
                raise InputError(f"The named features are not within {bounds}. They have {least}.")
            raise InputError(f"No subset of the front is within {self}. The least on it are {least}.")
        return left

    def __str__(self) -> str:
        parts = {
            name: listed(each) if isinstance(each, list) else f"{each:g}" for name, each in self.given.items()
        }
        return " and ".join(f"{name} {text}" for name, text in parts.items() if name != "gap_price")


def check_gap_price(price: Any) -> None:
    if price is not None and (
        isinstance(price, bool) or not isinstance(price, Real) or not 0 <= float(price) < np.inf
    ):
        raise InputError(f"gap_price must be a number of at least 0, such as 0.05; got {price!r}.")


def _is_endless(limit: Any) -> bool:
    return isinstance(limit, Real) and float(limit) == np.inf
