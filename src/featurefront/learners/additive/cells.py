"""A column as cells: its knots or levels, any special codes, and its gap. A term is a value for each cell.

A row's position is its cell's number. Between two knots it has a fraction, so a term is piecewise linear.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats
from featurefront.compiling import compiled
from featurefront.tables.blurring import FEWEST_ROWS, rounded_down, rounded_up
from featurefront.tables.codes import codes_of
from featurefront.tables.frames import levels_of

Positions = NDArray[np.float32]

MOST_LEVELS = 500  # rarer ones are pooled
_INNER_SHARES = np.array([0.03, 0.12, 0.26, 0.42, 0.58, 0.74, 0.88, 0.97])
_FENCE = 1.5  # how far past the middle 90% of the values a term goes on, in widths of that middle


class Cells(NamedTuple):
    knots: Floats  # none for a categorical column
    levels: list[str]  # after them comes a cell for all rare and unseen levels
    positions: Positions
    moments: Floats  # the weighted mean of the products of two cells' shares in a row
    codes: tuple[float, ...] = ()

    @property
    def n_recorded(self) -> int:
        """The cells before the codes and the gap."""
        return len(self.moments) - len(self.codes) - 1

    @property
    def shares(self) -> Floats:
        return self.moments.sum(axis=0)


def numeric_cells(values: Floats, weights: Floats, is_weighted: bool) -> Cells:
    is_gap = np.isnan(values)
    knots = place_knots(values[~is_gap], weights[~is_gap] if is_weighted else None)
    positions = _positions(values, knots)
    gaps = np.flatnonzero(is_gap)
    coded = codes_of(values[gaps])
    distinct, counts = np.unique(coded[~np.isnan(coded)], return_counts=True)
    if len(codes := distinct[counts >= FEWEST_ROWS]):  # a rarer one is a plain gap
        positions[gaps] += np.where(np.isin(coded, codes), codes.searchsorted(coded), len(codes))
    moments = _moments(positions, weights, len(knots) + len(codes) + 1)
    return Cells(knots, [], positions, moments, tuple(codes.tolist()))


def level_cells(column: pd.Series, weights: Floats) -> Cells:
    """Levels of very few rows are pooled, since a model that names one would tell of its rows."""
    codes, names = levels_of(column)
    counts = np.bincount(codes + 1, weights, len(names) + 1)[1:]
    shared = np.flatnonzero(np.bincount(codes + 1, minlength=len(names) + 1)[1:] >= FEWEST_ROWS)
    kept = np.sort(shared[np.argsort(-counts[shared], kind="stable")[:MOST_LEVELS]])
    cell_of_code = np.append(np.full(len(names), len(kept)), len(kept) + 1)
    cell_of_code[kept] = np.arange(len(kept))
    positions = cell_of_code[codes].astype(np.float32)
    levels = [names[code] for code in kept]
    return Cells(np.empty(0), levels, positions, _moments(positions, weights, len(kept) + 2))


def place_knots(values: Floats, weights: Floats | None) -> Floats:
    """At most ten round numbers, spread by rank. A far outlier lies beyond them, and so has no leverage.

    >>> place_knots(np.append(np.arange(100.0), 1e9), None)
    array([  0.,   3.,  12.,  26.,  42.,  58.,  74.,  88.,  97., 300.])
    """
    if not len(values):
        return np.zeros(1)
    shares = np.concatenate([_INNER_SHARES, (0.05, 0.95)])
    if weights is None:
        ordered = np.sort(values)
        places = (shares * len(values) - 1e-7).astype(np.intp)
    else:
        order = np.argsort(values)
        ordered, passed = values[order], weights[order].cumsum()
        places = passed.searchsorted((shares - 1e-7 / len(values)) * passed[-1])
    distinct = ordered[np.concatenate([(True,), ordered[1:] != ordered[:-1]])]
    *inner, low, high = ordered[places].tolist()
    if low == high:  # nearly all rows have one value
        low, high = (
            min(low, distinct[len(distinct) // 20]),
            max(high, distinct[(len(distinct) - 1) * 19 // 20]),
        )
    margin = _FENCE * (high - low) if len(distinct) > 2 else math.inf
    first, last = max(float(distinct[0]), low - margin), min(float(distinct[-1]), high + margin)
    if len(distinct) <= len(inner) + 2:
        return _rounded_unless_shared(np.unique(distinct.clip(first, last)), ordered)
    if len(set(inner)) <= len(inner) // 2:  # a spike has most rows, so the other values get their own knots
        inner = [*{*inner}, *distinct[np.arange(1, 5) * len(distinct) // 5].tolist()]
    return _rounded_unless_shared(
        np.unique([first, last, *(each for each in inner if first < each < last)]), ordered
    )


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
def _positions(values: Floats, knots: Floats) -> Positions:
    """Halved, so that the range of the largest floats does not overflow."""
    positions = np.zeros(len(values), np.float32)
    for start in range(0, len(values), 1024):
        part, sums = values[start : start + 1024], np.zeros(1024)
        for knot in range(len(knots) - 1):
            low, inverse = knots[knot] / 2, 1 / (knots[knot + 1] / 2 - knots[knot] / 2)
            for row in range(len(part)):
                sums[row] += (
                    1.0
                    if part[row] >= knots[knot + 1]
                    else (part[row] / 2 - low) * inverse
                    if part[row] > knots[knot]
                    else 0.0
                )
        for row in range(len(part)):
            positions[start + row] = len(knots) if np.isnan(part[row]) else sums[row]
    return positions


@compiled
def _moments(positions: Positions, weights: Floats, n_cells: int) -> Floats:
    sums, total = np.zeros((n_cells + 1, n_cells + 1)), 0.0
    for row in range(len(positions)):
        cell = int(positions[row])
        upper = np.float64(positions[row]) - cell
        both = weights[row] * upper * (1 - upper)
        sums[cell, cell] += weights[row] * (1 - upper) - both
        sums[cell + 1, cell + 1] += weights[row] * upper - both
        sums[cell, cell + 1] += both
        sums[cell + 1, cell] += both
        total += weights[row]
    return sums[:n_cells, :n_cells] / total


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
def sum_by_cell(positions: Positions, amounts: Floats, n_cells: int) -> Floats:
    """The transpose of `add_values`."""
    sums = np.zeros((len(amounts), n_cells + 1))
    for output in range(len(amounts)):
        own, total = amounts[output], sums[output]
        for row in range(len(positions)):
            cell = np.uint32(positions[row])
            upper = (np.float64(positions[row]) - cell) * own[row]
            total[cell] += own[row] - upper
            total[cell + 1] += upper
    return sums[:, :n_cells]
