"""What one input, or two together, add to a model's scores."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Finite, Floats
from featurefront.messages import InputError
from featurefront.model.expressions import Curve, Lookup, Named, Node, Table, evaluate, knots_in, total
from featurefront.model.inputs import Input
from featurefront.model.stand_ins import Matrix, as_matrix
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

    def adds(self, cells: Mapping[str, NDArray[Any]]) -> Floats:
        """Of shape (scores, rows). `cells` has each input as it reads its column."""
        known: dict[Named, Any] = {}
        return np.array([evaluate(node, cells, known) for node in self.nodes], float)

    @cached_property
    def nodes(self) -> Sequence[Node]:
        return self.lower()

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def name(self) -> str:
        return " and ".join(self.features)

    @property
    def title(self) -> str:
        return " and ".join(each.title for each in self.inputs)

    def with_inputs(self, inputs: tuple[Input, ...]) -> Self:
        return replace(self, inputs=inputs)

    def scaled(self, factors: Floats) -> Self:
        """With what it adds to each score multiplied by that score's factor."""
        raise InputError(f"A term of the kind {self.kind!r} cannot be given another slope.")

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
    ends: tuple[Finite, ...] = ()  # of a straight line: how far it goes on, beyond its outer knots
    contrast: tuple[Finite, ...] = ()  # of a number: the two values that its effect is stated between
    errors: Matrix = ()  # the standard errors of `values`, where they are known
    # For each score, those of its effect, or of each level against the commonest
    contrast_errors: Matrix = ()

    kind = "main_effect"

    def __post_init__(self) -> None:
        if not (
            len(self.inputs) == 1
            and bool(self.knots) != (self.input.kind == "level")
            and list(self.knots) == sorted(set(self.knots))
            and len(self.values) == len(self.gap) == len(self.unseen)
            and {*map(len, self.values), len(self.shares)} == {len(self.knots or self.input.levels)}
            and (
                not self.ends
                or (len(self.knots) > 1 and self.ends[0] <= self.knots[0] and self.knots[-1] <= self.ends[1])
            )
            and set(self.codes) <= set(self.input.codes)
            and [*map(len, self.coded)] == [len(self.gap)] * len(self.codes)
            and np.shape(self.errors) in ((0,), np.shape(self.values))
            and len(self.contrast) in (0, 2)
            and np.shape(self.contrast_errors) in ((0,), (len(self.gap), len(self.input.levels) or 1))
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
        if not (knots := self.knots):
            return Lookup(self.input, values, gap, unseen)
        if self.ends:
            slope = (values[-1] - values[0]) / (knots[-1] - knots[0])
            low, high = ([end] if end not in knots else [] for end in self.ends)
            before, after = (
                [values[side] + slope * (end - knots[side]) for end in own]
                for side, own in ((0, low), (-1, high))
            )
            knots, values = (*low, *knots, *high), [*before, *values, *after]
        return Curve(self.input, values, gap, knots, coded=coded or {})

    @property
    def commonest(self) -> int:
        """The place of the level that the others are compared with."""
        return int(np.argmax(self.shares))

    def contrasts(self) -> Floats:
        """Of shape (scores, contrasts): its rise along `contrast`, or from the commonest level to each."""
        if not self.knots:
            values = np.array(self.values)
            return values - values[:, [self.commonest]] if self.shares else values
        return np.diff(self.adds({self.name: np.array(self.contrast or (self.knots[0], self.knots[-1]))}))

    @property
    def recorded(self) -> Floats:
        """Of shape (scores, cells): all that a recorded value within the training range can add."""
        return np.array(self.values) if self.knots else np.column_stack([self.values, self.unseen])

    def with_inputs(self, inputs: tuple[Input, ...]) -> Self:
        """Its `gap` is documented as what a blank adds, so it follows a tick box."""
        term = super().with_inputs(inputs)
        return replace(term, gap=tuple(table.gap for table in term.lower()))

    def scaled(self, factors: Floats) -> Self:
        """The standard errors were those of another model."""
        return replace(
            self,
            values=as_matrix(factors[:, None] * self.values),
            gap=tuple((factors * self.gap).tolist()),
            unseen=tuple((factors * self.unseen).tolist()),
            coded=tuple(tuple((factors * own).tolist()) for own in self.coded),
            spread=self.spread * float(np.abs(factors).mean()),
            errors=(),
            contrast_errors=(),
        )


@dataclass(frozen=True, kw_only=True)
class Bands(MainEffect):
    """A term of a points score. A number's knots are where its bands begin; the first has no lower end."""

    unrounded: Matrix  # the `contrasts` of the curve that it was made from

    kind = "bands"

    def contrasts(self) -> Floats:
        """Its own would depend on which side of a cut-off a quartile happens to lie."""
        return np.array(self.unrounded)

    @property
    def cell_names(self) -> list[str]:
        if not self.knots:
            return list(self.input.levels)
        if not (cuts := list(map(self.input.spell, self.knots[1:]))):
            return ["any value"]
        below, above = ("before", "later") if self.input.kind == "date" else ("under", "more")
        between = [f"{start} to {below} {end}" for start, end in itertools.pairwise(cuts)]
        return [f"{below} {cuts[0]}", *between, f"{cuts[-1]} or {above}"]

    def table(
        self, values: Sequence[float], gap: float, unseen: float, coded: Mapping[float, float] | None = None
    ) -> Table:
        table = super().table(values, gap, unseen, coded)
        return replace(table, is_stepped=True) if isinstance(table, Curve) else table

    def tabulate(self) -> list[tuple[tuple[str, ...], list[float]]]:
        rows = super().tabulate()
        named = [((name,), values) for name, (_, values) in zip(self.cell_names, rows, strict=False)]
        return [*named, *rows[len(named) :]]

    def scaled(self, factors: Floats) -> Self:
        """Exactly, if the factor takes one `exact` step to another."""
        term = super().scaled(factors)
        return replace(
            term,
            values=as_matrix(exact(term.values)),
            unrounded=as_matrix(factors[:, None] * self.unrounded),
            coded=as_matrix(exact(term.coded)),
            gap=tuple(exact(term.gap).tolist()),
            unseen=tuple(exact(term.unseen).tolist()),
        )


def exact(values: Any) -> Floats:
    """Rounded so that their sums have no rounding error, and so rows of one total get the very same risk."""
    return np.asarray(np.round(np.multiply(values, 2**20)) / 2**20)


@dataclass(frozen=True, kw_only=True)
class Pair(Term):
    """What two inputs add together, beyond their own terms: a table, interpolated along each curve."""

    knots: tuple[tuple[Finite, ...], tuple[Finite, ...]]  # of each input; none for levels
    values: tuple[tuple[tuple[Finite, ...], ...], ...]  # for each score, a row for each cell of the first
    gap: tuple[Finite, ...]  # where either is absent, before the row's other values stand in

    kind = "pair"

    def __post_init__(self) -> None:
        sides = list(zip(self.inputs, self.knots, strict=True))
        if np.shape(self.values) != (len(self.gap), *map(len, self.cell_names)) or not all(
            bool(knots) != (each.kind == "level") and list(knots) == sorted(set(knots))
            for each, knots in sides
        ):
            raise ValueError(f"The term of {self.name!r} needs a value at each two rising knots or levels.")

    @property
    def cell_names(self) -> list[list[str]]:
        """Of each input, its knots; or its levels, and then any other."""
        sides = zip(self.inputs, self.knots, strict=True)
        return [[*map(each.spell, knots)] or [*each.levels, ANY_OTHER] for each, knots in sides]

    def inner_cells(self, side: int) -> range:
        """One input's levels, or its knots without the outer ones if it has many."""
        count = len(self.knots[side]) or len(self.inputs[side].levels)
        return range(1, count - 1) if len(self.knots[side]) > 4 else range(max(1, count))

    @property
    def recorded(self) -> Floats:
        return np.reshape(self.values, (len(self.gap), -1))

    def scaled(self, factors: Floats) -> Self:
        return replace(
            self,
            values=tuple(map(as_matrix, factors[:, None, None] * self.values)),
            gap=tuple((factors * self.gap).tolist()),
            spread=self.spread * float(np.abs(factors).mean()),
        )

    def lower(self) -> list[Node]:
        """A sum over the cells of the shorter side: that cell's weight, times a table of the other input."""
        tables = np.array(self.values) - np.reshape(self.gap, (-1, 1, 1))
        short = int(tables.shape[2] < tables.shape[1])
        tables = tables.transpose(0, 2, 1) if short else tables
        weights = [self._table(short, each) for each in np.eye(tables.shape[1])]
        nodes: list[Node] = []
        for gap, table in zip(self.gap, tables, strict=True):
            parts = [weight * self._table(1 - short, row) for weight, row in zip(weights, table, strict=True)]
            nodes.append(total([gap, *parts]))
        return nodes

    def _table(self, side: int, values: Floats) -> Table:
        if self.knots[side]:
            return Curve(self.inputs[side], values.tolist(), 0.0, self.knots[side])
        return Lookup(self.inputs[side], values[:-1].tolist(), 0.0, float(values[-1]))

    def adds(self, cells: Mapping[str, NDArray[Any]]) -> Floats:
        """From the four cells around each row, which is far quicker than its sum of products."""
        tables = np.array(self.values) - np.reshape(self.gap, (-1, 1, 1))
        tables, corners = np.pad(tables, [(0, 0), (1, 1), (1, 1)]), []  # so that a gap is the cell 0
        for side, each in enumerate(self.inputs):
            positions = self._table(side, np.arange(1.0, tables.shape[1 + side] - 1)).at(cells[each.name])
            places = positions.astype(np.intp)
            corners.append([(places, 1 - (positions - places)), (places + 1, positions - places)])
        parts = (
            tables[:, row, column] * (one * other)
            for (row, one), (column, other) in itertools.product(*corners)
        )
        return np.asarray(sum(parts, np.array(self.gap)[:, None]))


TERMS: dict[str, type[Term]] = {kind.kind: kind for kind in (MainEffect, Bands, Pair)}
