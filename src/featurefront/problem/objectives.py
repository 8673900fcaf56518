"""The objectives that need no estimator."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.gaps import Gaps
from featurefront.messages import InputError, check_choice, listed
from featurefront.problem.constraints import Columns
from featurefront.problem.space import Masks

DEFAULT_OBJECTIVES = ("error", "n_features", "missing")
OBJECTIVES = (*DEFAULT_OBJECTIVES, "cost", "incomplete_rows")
_OTHER_COLUMNS_OF_A_FRONT = ("features", "complete_rows", "n_equivalent", "picked", "error_se", "expected")


class Costs:
    """A feature's cost, or a group's: that given under its name, or else that of its dearest member."""

    def __init__(self, costs: Any, columns: Columns, groups: Mapping[Any, Masks], usable: Masks) -> None:
        given = costs_by_reference(costs, columns)
        self._own = np.full(len(columns.names), given.pop("*", np.nan))
        by_group = {name: given.pop(name) for name in groups if isinstance(name, str) and name in given}
        for reference, cost in given.items():
            self._own[columns.find("costs", reference)] = cost
        self._groups = [
            (members, by_group[name] if name in by_group else float(np.fmax.reduce(self._own[members])))
            for name, members in groups.items()
        ]
        for members, cost in self._groups:
            self._own[members] = 0 * cost
        if (unpriced := np.isnan(self._own) & usable).any():
            raise InputError(
                f"costs has no entry for {listed(columns.named(unpriced))}. Add them, or give '*' the cost "
                "of every other feature."
            )
        self._own = np.nan_to_num(self._own)
        self.total = 1.0
        self.total = float(self(np.ones((1, len(usable)), bool))[0]) or 1.0

    def shares(self) -> NDArray[np.float64]:
        """Each feature's part of the total, with a group's cost spread over its members."""
        spread = sum(members * np.nan_to_num(cost) / members.sum() for members, cost in self._groups)
        return (self._own + spread) / self.total

    def __call__(self, masks: Masks) -> NDArray[np.float64]:
        costs = np.einsum("mf,f->m", masks, self._own)
        for members, cost in self._groups:
            costs += masks[:, members].any(axis=1) * np.nan_to_num(cost)
        return np.round(costs, 11 - math.ceil(math.log10(self.total)))  # so that 0.1 + 0.2 equals 0.3


def costs_by_reference(costs: Any, columns: Columns) -> dict[Any, float]:
    if not hasattr(costs, "items"):
        if np.shape(costs) != (len(columns.names),):
            raise InputError(f"costs must map columns to numbers, or list all {len(columns.names)} in order.")
        costs = dict(zip(columns.names, costs, strict=True))
    for name, cost in costs.items():
        if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
            raise InputError(f"A cost must be a number of at least 0, but that of {name!r} is {cost!r}.")
    return {name: float(cost) for name, cost in costs.items()}


class FreeObjectives:
    """Names the objectives, and measures all but the error."""

    def __init__(self, objectives: Any, columns: Columns, gaps: Gaps, costs: Costs | None) -> None:
        self._columns, self._gaps, self._costs = columns, gaps, costs
        self._custom: dict[str, Callable[[tuple[str, ...]], float]] = {}
        is_list = isinstance(objectives, Iterable) and not isinstance(objectives, str)
        listing = objectives if is_list else [objectives]
        self.names = tuple(self._name(each, number) for number, each in enumerate(listing, start=1))
        if (
            not 2 <= len(self.names) <= 5
            or len(set(self.names)) < len(self.names)
            or "error" not in self.names
        ):
            raise InputError(
                "objectives must be two to five different ones, with 'error' among them; "
                f"got {listed(self.names)}."
            )
        if "cost" in self.names and costs is None:
            raise InputError("The objective 'cost' needs costs.")

    def _name(self, objective: Any, number: int) -> str:
        if not callable(objective):
            check_choice("An objective", objective, OBJECTIVES)
            return str(objective)
        name = getattr(objective, "__name__", "")
        if not name.isidentifier() or name in (*OBJECTIVES, *_OTHER_COLUMNS_OF_A_FRONT, *self._custom):
            name = f"objective_{number}"
        self._custom[name] = objective
        return name

    @property
    def reported(self) -> list[str]:
        """The figures that every subset is shown with, whether or not they are searched."""
        return list(dict.fromkeys([*self.names, *DEFAULT_OBJECTIVES, *(["cost"] if self._costs else [])]))

    def measure(self, name: str, masks: Masks) -> NDArray[Any]:
        if name == "n_features":
            return np.count_nonzero(masks, axis=1)
        if name == "missing":
            return self._gaps.missing(masks)
        if name == "incomplete_rows":
            return self._gaps.incomplete_share(masks)
        if name == "cost" and self._costs:
            return self._costs(masks)
        return np.array([self._call(name, mask) if mask.any() else 0.0 for mask in masks])

    def per_feature(self, name: str) -> NDArray[np.float64]:
        """About what each feature adds to a scaled objective; 0 where that is not known."""
        counts = self._gaps.counts
        shares = {
            "n_features": np.full(len(counts), 1 / len(counts)),
            "missing": counts / max(1, counts.sum()),
            "incomplete_rows": counts / self._gaps.n_rows,
            "cost": self._costs.shares() if self._costs else 0.0 * counts,
        }
        return shares.get(name, 0.0 * counts)

    def _call(self, name: str, mask: Masks) -> float:
        features = tuple(self._columns.named(mask))
        value = self._custom[name](features)
        if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
            raise InputError(
                f"The objective {name} must give a finite number; for {listed(features)} it gave {value!r}."
            )
        return float(f"{value:.12g}")

    def bounds(self, name: str, usable: Masks) -> tuple[float, float]:
        """What is scaled to 0 and to 1. A callable's are its extremes on single features and on all."""
        if name in self._custom:
            probes = [np.arange(len(usable)) == place for place in np.flatnonzero(usable)[:1000]]
            values = self.measure(name, np.array([*probes, usable]))
            low = min(0.0, values.min())
            return low, values.max() if values.max() > low else low + 1
        highest = {"n_features": len(usable), "cost": self._costs.total if self._costs else 1}
        return 0.0, highest.get(name, 1)
