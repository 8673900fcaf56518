"""What one input, or two together, add to a model's scores."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from featurefront.arrays import Finite
from featurefront.model.expressions import Curve, Lookup, Node, Table, evaluate, knots_in
from featurefront.model.inputs import Input
from featurefront.tables.codes import as_gaps
from featurefront.tables.frames import level_name

ANY_OTHER, NOT_RECORDED = "(any other)", "(not recorded)"


@dataclass(frozen=True, kw_only=True)
class Term(ABC):
    """A kind of term is a subclass with an entry in `TERMS`. Its fields are stored under their own names."""

    inputs: tuple[Input, ...]
    spread: Finite  # its standard deviation over the training rows

    kind: ClassVar[str]

    @abstractmethod
    def lower(self) -> Sequence[Node]:
        """What it adds to each score."""

    @property
    def name(self) -> str:
        return " and ".join(each.name for each in self.inputs)

    def with_inputs(self, inputs: tuple[Input, ...]) -> Self:
        return replace(self, inputs=inputs)

    def tabulate(self) -> list[tuple[tuple[str, ...], list[float]]]:
        """Each combination of its inputs' knots, levels and gaps, and what it adds there to each score."""
        nodes = self.lower()
        names, points = zip(*(_points_of(each, nodes) for each in self.inputs), strict=True)
        grids = np.meshgrid(*points, indexing="ij")
        cells = {each.name: grid.ravel() for each, grid in zip(self.inputs, grids, strict=True)}
        values = np.transpose([evaluate(node, cells, {}) for node in nodes])
        return list(zip(itertools.product(*names), values.tolist(), strict=True))


def _points_of(of: Input, nodes: Sequence[Node]) -> tuple[list[str], list[Any]]:
    if of.kind == "level":
        return [*of.levels, ANY_OTHER, NOT_RECORDED], [*range(1, len(of.levels) + 2), 0]
    knots = knots_in(nodes, of)
    names = [*map(of.spell, knots), *map(code_name, of.codes), NOT_RECORDED]
    return names, [*knots, *as_gaps(of.codes), np.nan]


def code_name(code: float) -> str:
    return f"(code {level_name(code)})"


@dataclass(frozen=True, kw_only=True)
class MainEffect(Term):
    """A curve of one number or date, or a value for each level. Its mean over the training rows is near 0."""

    knots: tuple[Finite, ...]  # none for levels
    values: tuple[tuple[Finite, ...], ...]  # for each score, at each knot or level
    gap: tuple[Finite, ...]  # before the row's other values stand in
    unseen: tuple[Finite, ...]  # for a level that training did not have, or had in very few rows
    shares: tuple[Finite, ...]  # of the training rows near each knot or at each level
    absence: Finite  # the part of its variance that is owed to whether the value is there
    codes: tuple[Finite, ...] = ()  # those of its input that have a value of their own
    coded: tuple[tuple[Finite, ...], ...] = ()  # for each of them, what it adds to each score

    kind = "main_effect"

    def __post_init__(self) -> None:
        if not (
            len(self.inputs) == 1
            and bool(self.knots) != (self.input.kind == "level")
            and list(self.knots) == sorted(set(self.knots))
            and len(self.values) == len(self.gap) == len(self.unseen)
            and {*map(len, self.values), len(self.shares)} == {len(self.knots or self.input.levels)}
            and set(self.codes) <= set(self.input.codes)
            and [*map(len, self.coded)] == [len(self.gap)] * len(self.codes)
        ):
            raise ValueError(f"The term of {self.name!r} needs a value at each rising knot, or each level.")

    @property
    def input(self) -> Input:
        return self.inputs[0]

    @property
    def cell_names(self) -> list[str]:
        """Its knots or levels, as text."""
        return [*map(self.input.spell, self.knots), *self.input.levels]

    def lower(self) -> list[Table]:
        coded = [
            {code: own[score] for code, own in zip(self.codes, self.coded, strict=True)}
            for score in range(len(self.gap))
        ]
        return list(map(self.table, self.values, self.gap, self.unseen, coded))

    def table(
        self, values: Sequence[float], gap: float, unseen: float, coded: Mapping[float, float] | None = None
    ) -> Table:
        """Any values at its knots or levels."""
        if self.knots:
            return Curve(self.input, values, gap, self.knots, coded=coded or {})
        return Lookup(self.input, values, gap, unseen)

    def with_inputs(self, inputs: tuple[Input, ...]) -> Self:
        """Its `gap` is documented as what a blank adds, so it follows a tick box."""
        term = super().with_inputs(inputs)
        return replace(term, gap=tuple(table.gap for table in term.lower()))


TERMS: dict[str, type[Term]] = {MainEffect.kind: MainEffect}
