"""A column as cells: its knots or levels, any special codes, and its gap. A term is a value for each cell.

A row's position is its cell's number. Between two knots it has a fraction, so a term is piecewise linear.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled
from featurefront.tables.blurring import FEWEST_ROWS, rounded_down, rounded_up
from featurefront.tables.codes import codes_of
from featurefront.tables.frames import level_name, levels_of, order_of

Positions = NDArray[np.float32]

MOST_LEVELS = 500  # rarer ones are pooled
_INNER_SHARES = np.array([0.03, 0.12, 0.26, 0.42, 0.58, 0.74, 0.88, 0.97])
_FINE_SHARES = np.linspace(0.01, 0.99, 24)
FENCE = 1.5  # how far past the middle 90% of the values none is wild, in widths of that middle
_LEAP = 5  # past that, a value is wild if it is this many times as far from the median as the one before


class Cells(NamedTuple):
    knots: Floats  # none for a categorical column
    levels: list[str]  # after them comes a cell for all rare and unseen levels
    positions: Positions
    moments: Floats  # the weighted mean of the products of two cells' shares in a row
    codes: tuple[float, ...] = ()
    is_ordered: bool = False  # of levels
    wild_share: float = 0.0  # of the rows, whose values are counted in the gap's cell

    @property
    def n_recorded(self) -> int:
        """The cells before the codes and the gap."""
        return len(self.moments) - len(self.codes) - 1

    @property
    def shares(self) -> Floats:
        return self.moments.sum(axis=0)

    @property
    def n_steps(self) -> int:
        """The first cells, as far as they have an order."""
        return len(self.knots) or self.is_ordered * len(self.levels)

    @property
    def is_recorded(self) -> Masks:
        """For each cell."""
        return np.arange(len(self.moments)) < self.n_recorded

    @property
    def is_absent(self) -> Masks:
        """For each row."""
        return self.positions >= self.n_recorded

    def take(self, rows: Rows | slice) -> "Cells":
        return self._replace(positions=self.positions[rows])

    def add(self, values: Floats, sums: Floats) -> None:
        add_values(self.positions, values, sums)

    def sums(self, amounts: Floats) -> Floats:
        sums = np.zeros((len(amounts), len(self.moments) + 1))
        _sum_by_cell(self.positions, amounts, sums)
        return sums[:, :-1]


class Crossed:
    """The cells of two columns together: each of the first's with each of the second's."""

    def __init__(self, first: Cells, second: Cells, weights: Floats | None = None) -> None:
        self.first, self.second, self._weights = first, second, weights
        self.shape = len(first.moments), len(second.moments)
        self.is_recorded = np.outer(first.is_recorded, second.is_recorded).ravel()

    @cached_property
    def _matrix(self) -> Any:
        """Each row's shares of its four cells."""
        (rows, downs), (columns, acrosses) = (_neighbours(each) for each in (self.first, self.second))
        places = rows[:, :, None] * self.shape[1] + columns[:, None, :]
        shares = downs[:, :, None] * acrosses[:, None, :]
        starts = np.arange(0, shares.size + 1, 4, dtype=np.int32)
        return sparse.csr_array((shares.ravel(), places.ravel(), starts), (len(rows), len(self.is_recorded)))

    @cached_property
    def moments(self) -> Floats:
        assert self._weights is not None
        return np.asarray((self._matrix.T * (self._weights / self._weights.sum()) @ self._matrix).toarray())

    @property
    def is_absent(self) -> Masks:
        return self.first.is_absent | self.second.is_absent

    def take(self, rows: Rows | slice) -> "Crossed":
        if isinstance(rows, slice) and rows.indices(len(self.first.positions))[:2] == (
            0,
            len(self.first.positions),
        ):
            return self
        return Crossed(
            self.first.take(rows),
            self.second.take(rows),
            None if self._weights is None else self._weights[rows],
        )

    def add(self, values: Floats, sums: Floats) -> None:
        sums += (self._matrix @ values.T).T

    def sums(self, amounts: Floats) -> Floats:
        return np.asarray(amounts @ self._matrix)


def _neighbours(cells: Cells) -> tuple[NDArray[np.int32], Floats]:
    """Each row's two cells, and its shares of them."""
    places = cells.positions.astype(np.int32)
    upper = cells.positions.astype(float) - places
    return np.column_stack([places, np.minimum(places + 1, len(cells.moments) - 1)]), np.column_stack(
        [1 - upper, upper]
    )


def numeric_cells(values: Floats, weights: Floats, is_weighted: bool, is_fine: bool = False) -> Cells:
    is_gap = np.isnan(values)
    knots = place_knots(values[~is_gap], weights[~is_gap] if is_weighted else None, is_fine)
    is_wild = (values < knots[0]) | (values > knots[-1])
    # At the end of a long tail even one would tilt the curve, so a few are fitted as if they were absent.
    is_wild &= len(knots) > 1 and np.count_nonzero(is_wild) < FEWEST_ROWS
    positions = np.empty(len(values), np.float32)
    _place(np.where(is_wild, np.nan, values) if is_wild.any() else values, knots, np.empty(1024), positions)
    gaps = np.flatnonzero(is_gap | is_wild)
    coded = codes_of(values[gaps])
    distinct, counts = np.unique(coded[~np.isnan(coded)], return_counts=True)
    if len(codes := distinct[counts >= FEWEST_ROWS]):  # a rarer one is a plain gap
        positions[gaps] += np.where(np.isin(coded, codes), codes.searchsorted(coded), len(codes))
    elif len(knots) == 2 and not len(distinct) and _are_two_levels(values[~is_gap], knots):
        positions[gaps] = 3
        return Cells(
            np.empty(0), list(map(level_name, knots)), positions, _moments(positions, weights, 4), (), True
        )
    moments = _moments(positions, weights, len(knots) + len(codes) + 1)
    return Cells(
        knots,
        [],
        positions,
        moments,
        tuple(codes.tolist()),
        False,
        float(weights[is_wild].sum() / weights.sum()),
    )


def _are_two_levels(values: Floats, knots: Floats) -> bool:
    """Only small whole numbers are spelt alike everywhere, as a level must be."""
    counts = [np.count_nonzero(values == knot) for knot in knots]
    is_plain = not (knots % 1).any() and np.abs(knots).max() < 1e6
    return bool(is_plain and sum(counts) == len(values) and min(counts) >= FEWEST_ROWS)


def level_cells(column: pd.Series, weights: Floats) -> Cells:
    """Levels of very few rows are pooled, since a model that names one would tell of its rows."""
    codes, names = levels_of(column)
    counts = np.bincount(codes + 1, weights, len(names) + 1)[1:]
    shared = np.flatnonzero(np.bincount(codes + 1, minlength=len(names) + 1)[1:] >= FEWEST_ROWS)
    kept = np.sort(shared[np.argsort(-counts[shared], kind="stable")[:MOST_LEVELS]])
    if order := order_of(column):
        kept = kept[np.argsort([order.index(names[code]) for code in kept])]
    cell_of_code = np.append(np.full(len(names), len(kept)), len(kept) + 1)
    cell_of_code[kept] = np.arange(len(kept))
    positions = cell_of_code[codes].astype(np.float32)
    levels = [names[code] for code in kept]
    return Cells(np.empty(0), levels, positions, _moments(positions, weights, len(kept) + 2), (), bool(order))


def place_knots(values: Floats, weights: Floats | None, is_fine: bool = False) -> Floats:
    """About ten round numbers by rank, or 26 if fine. A wild value lies beyond them.

    >>> place_knots(np.append(np.arange(100.0), 1e9), None)
    array([  0.,   3.,  12.,  26.,  42.,  58.,  74.,  88.,  97., 100.])
    """
    if not len(values):
        return np.zeros(1)
    shares = np.concatenate([_FINE_SHARES if is_fine else _INNER_SHARES, (0.05, 0.5, 0.95)])
    if weights is None:
        ordered = np.sort(values)
        places = (shares * len(values) - 1e-7).astype(np.intp)
    else:
        order = np.argsort(values)
        ordered, passed = values[order], weights[order].cumsum()
        places = passed.searchsorted((shares - 1e-7 / len(values)) * passed[-1])
    distinct = ordered[np.concatenate([(True,), ordered[1:] != ordered[:-1]])]
    *inner, low, middle, high = ordered[places].tolist()
    if low == high:  # nearly all rows have one value
        low, high = (
            min(low, distinct[len(distinct) // 20]),
            max(high, distinct[(len(distinct) - 1) * 19 // 20]),
        )
    margin = FENCE * (high - low) if len(distinct) > 2 else math.inf
    last = _last_tame(distinct, middle, high + margin)
    first = -_last_tame(-distinct[::-1], -middle, margin - low)
    if len(distinct) <= len(inner) + 2:
        return _rounded_unless_shared(np.unique(distinct.clip(first, last)), ordered)
    if len(set(inner)) <= len(inner) // 2:  # a spike has most rows, so the other values get their own knots
        inner = [*{*inner}, *distinct[np.arange(1, 5) * len(distinct) // 5].tolist()]
    if len(ordered) >= 100:  # a long tail gets a knot of its own
        tails = ordered[[max(5, len(ordered) // 200), -1 - max(5, len(ordered) // 200)]].tolist()
        inner += [
            tail
            for tail, is_long in zip(tails, (first < low - margin, last > high + margin), strict=True)
            if is_long
        ]
    return _rounded_unless_shared(
        np.unique([first, last, *(each for each in inner if first < each < last)]), ordered
    )


def _last_tame(distinct: Floats, middle: float, fence: float) -> float:
    """The last value before the first leap past the fence."""
    distances = distinct[max(0, distinct.searchsorted(fence, "right") - 1) :] / 2 - middle / 2
    leaps = np.flatnonzero((distances[1:] / _LEAP > distances[:-1]) & (distances[:-1] > 0))
    return float(distinct[len(distinct) - len(distances) + leaps[0]] if len(leaps) else distinct[-1])


def _rounded_unless_shared(knots: Floats, ordered: Floats) -> Floats:
    """A value that several rows have, such as a code or a limit of detection, stays as it is."""
    is_shared = ordered.searchsorted(knots, "right") - ordered.searchsorted(knots) >= FEWEST_ROWS
    return knots if is_shared.all() else np.unique(np.where(is_shared, knots, _rounded(knots.tolist())))


def _rounded(knots: list[float]) -> Floats:
    """Each moves by a small part of the distance to the next.

    The outer ones are single rows' values, so they move further, and only outwards.
    """
    if len(knots) == 1:
        return np.array([float(f"{knots[0]:.1g}")])
    rounded = [rounded_down(knots[0], knots[1] - knots[0])]
    for before, knot, after in zip(knots, knots[1:], knots[2:], strict=False):
        room = min(knot / 2 - before / 2, after / 2 - knot / 2)
        rounded.append(round(knot, min(300, 1 - math.floor(math.log10(max(room, 1e-300))))))
    return np.array([*rounded, rounded_up(knots[-1], knots[-1] - knots[-2])])


@compiled
def _place(values: Floats, knots: Floats, sums: Floats, positions: Positions) -> None:
    """Halved, so that the range of the largest floats does not overflow. `sums` is room for some rows."""
    for start in range(0, len(values), len(sums)):
        part = values[start : start + len(sums)]
        for row in range(len(part)):
            sums[row] = 0.0
        for knot in range(len(knots) - 1):
            low, high = knots[knot], knots[knot + 1]
            inverse = 1 / (high / 2 - low / 2)
            for row in range(len(part)):
                share = (part[row] / 2 - low / 2) * inverse if part[row] > low else 0.0
                sums[row] += 1.0 if part[row] >= high else share
        for row in range(len(part)):
            positions[start + row] = len(knots) if np.isnan(part[row]) else sums[row]


def _moments(positions: Positions, weights: Floats, n_cells: int) -> Floats:
    sums = np.zeros((n_cells + 1, n_cells + 1))
    total = _add_moments(positions, weights, sums)
    return np.asarray(sums[:n_cells, :n_cells] / total)


@compiled
def _add_moments(positions: Positions, weights: Floats, sums: Floats) -> float:
    total = 0.0
    for row in range(len(positions)):
        cell = np.intp(positions[row])
        upper = np.float64(positions[row]) - cell
        both = weights[row] * upper * (1 - upper)
        sums[cell, cell] += weights[row] * (1 - upper) - both
        sums[cell + 1, cell + 1] += weights[row] * upper - both
        sums[cell, cell + 1] += both
        sums[cell + 1, cell] += both
        total += weights[row]
    return total


@compiled
def add_values(positions: Positions, values: Floats, sums: Floats) -> None:
    """To `sums`, of shape (outputs, rows), add each row's `values`, of shape (outputs, cells)."""
    last = values.shape[1] - 1
    for output in range(len(values)):
        own, total = values[output], sums[output]
        for row in range(len(positions)):
            cell = np.uint32(positions[row])
            upper = np.float64(positions[row]) - cell
            total[row] += own[cell] + upper * (own[np.uint32(min(cell + 1, last))] - own[cell])


@compiled
def _sum_by_cell(positions: Positions, amounts: Floats, sums: Floats) -> None:
    """The transpose of `add_values`, with a spare cell at the end."""
    for output in range(len(amounts)):
        own, total = amounts[output], sums[output]
        for row in range(len(positions)):
            cell = np.uint32(positions[row])
            upper = (np.float64(positions[row]) - cell) * own[row]
            total[cell] += own[row] - upper
            total[cell + 1] += upper
