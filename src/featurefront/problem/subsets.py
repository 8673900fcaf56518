"""Which subsets may be chosen, and what each weighs apart from its error."""

import math
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from featurefront.arrays import Masks
from featurefront.data.data import Data
from featurefront.gaps import Gaps
from featurefront.messages import InputError, listed
from featurefront.problem.constraints import Columns, Constraints
from featurefront.problem.objectives import DEFAULT_OBJECTIVES, Costs, FreeObjectives, costs_by_reference
from featurefront.tables.codes import as_code


@dataclass(frozen=True)
class SubsetRules:
    """As the user gave them: a column is a name or a position."""

    objectives: Any = DEFAULT_OBJECTIVES
    costs: Any = None
    min_features: int = 1
    max_features: int | None = None
    keep: Any = None
    exclude: Any = None
    feature_groups: Any = None
    allow: Any = None
    codes: Any = None

    def excluded(self, columns: Columns) -> list[str]:
        return columns.named(columns.mask("exclude", self.exclude))

    def forced(self, columns: Columns) -> list[str]:
        """The columns that the user has asked for, which are never set aside."""
        groups = columns.groups(self.feature_groups).values()
        return columns.named(
            np.any([columns.mask("keep", self.keep), columns.mask("allow", self.allow), *groups], axis=0)
        )

    def declared_codes(self, columns: Columns) -> dict[str, list[float]]:
        """By column, or under "*" for all."""
        if self.codes is None:
            return {}
        found = {}
        for key, own in self.codes.items() if hasattr(self.codes, "items") else [("*", self.codes)]:
            values = list(own) if isinstance(own, Iterable) and not isinstance(own, str) else [own]
            if not all(
                isinstance(each, Real) and math.isfinite(each) and as_code(float(each)) == each
                for each in values
            ):
                raise InputError(f"codes must be numbers of at most 11 digits, as in [-7, -8]; got {own!r}.")
            found["*" if key == "*" else columns.names[columns.find("codes", key)]] = list(map(float, values))
        return found

    def among(self, columns: Columns, present: Collection[str]) -> Self:
        """For a table that has only these of the columns."""

        def names_in(mask: Masks) -> list[str]:
            return [name for name in columns.named(mask) if name in present]

        groups = {name: names_in(mask) for name, mask in columns.groups(self.feature_groups).items()}
        costs = {}
        for reference, cost in costs_by_reference(self.costs or {}, columns).items():
            if reference == "*" or groups.get(reference):
                costs[reference] = cost
            elif reference not in groups:
                costs |= dict.fromkeys(names_in(columns.mask("costs", reference)), cost)
        return replace(
            self,
            keep=names_in(columns.mask("keep", self.keep)),
            exclude=names_in(columns.mask("exclude", self.exclude)),
            feature_groups=groups,
            allow=names_in(columns.mask("allow", self.allow)),
            codes=None,  # the rows have them as gaps already
            costs=None if self.costs is None else costs,
        )


def columns_of(data: Data) -> Columns:
    return Columns(tuple(data.frame.columns), data.column_keys)


class Subsets:
    """`n_gaps_in_table` is for data that has only some of a table's columns."""

    def __init__(self, data: Data, rules: SubsetRules, n_gaps_in_table: int | None = None) -> None:
        self.columns = columns = columns_of(data)
        self.excluded, groups = rules.excluded(columns), columns.groups(rules.feature_groups)
        try:
            self.constraints = Constraints(
                columns,
                columns.mask("keep", rules.keep),
                columns.mask("exclude", rules.exclude),
                data.frame.columns.isin(list(data.set_aside)),
                groups,
                rules.min_features,
                rules.max_features,
            )
        except InputError as error:
            if not data.set_aside:
                raise
            causes = ", ".join(dict.fromkeys(data.set_aside.values()))
            raise InputError(f"{error} Set aside ({causes}): {listed(data.set_aside)}.") from None
        usable = self.constraints.usable
        self.gaps = Gaps(data.frame.isna().to_numpy(), data.target.weights, n_gaps_in_table)
        costs = None if rules.costs is None else Costs(rules.costs, columns, groups, usable)
        self.objectives = FreeObjectives(rules.objectives, columns, self.gaps, costs)
        self.bounds = np.array(
            [self.objectives.bounds(name, usable) for name in self.objectives.names], float
        )

    @property
    def searched(self) -> list[str]:
        return self.columns.named(self.constraints.usable)

    def without(self, barred: Masks) -> Self:
        """Those that have none of these features, on the same scales."""
        fewer = copy(self)
        fewer.constraints = self.constraints.without(barred)
        return fewer
