"""Weighted least squares over step functions whose steps are whole points, within a largest total."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from featurefront.arrays import Floats, Masks, Rows
from featurefront.tables.blurring import FEWEST_ROWS

MOST_BANDS = 5
_FLAT = 1e-6
_DECIMALS = 11  # many choices are exactly as good, and rounding noise must not decide among them
_PRICE_OF_A_BAND = 0.002  # of the scores' variance
_N_SWEEPS, _N_ROUNDS, _N_STARTS, _N_PAIRED, _MOST_MOVES = 3, 2, 3, 40, 60


class Bins(NamedTuple):
    """A feature's finest cells.

    The first are in order, and form the bands; the others, such as a gap, not.
    """

    places: Rows  # of each row
    n_ordered: int
    n_bins: int
    sign: int  # 1 or -1 if the points may only rise or fall along the order


class Scorecard:
    """Its `points` have, for each feature, those of each bin.

    A line is a band, or a bin outside the order.
    """

    def __init__(self, features: Sequence[Bins], scores: Floats, weights: Floats, most: int) -> None:
        self._features, self._most, self.slope = features, most, 0.0
        self._counts = [np.bincount(each.places, minlength=each.n_bins) for each in features]
        self._weights = weights / weights.sum()
        self._scores = scores - self._weights @ scores
        self._variance = float(self._weights @ self._scores**2) + 1e-300
        self._lines = [np.zeros(each.n_bins, np.intp) for each in features]  # of each bin
        values: list[Floats] = [np.zeros(each.n_bins) for each in features]
        for _, place in itertools.product(range(_N_SWEEPS), range(len(features))):
            values[place] = self._new_bands(place, self._left_by_others(place, values))
        points = self._whole(values)
        for _ in range(_N_ROUNDS):
            for place in range(len(features)):
                values = [self.slope * each.astype(float) for each in points]
                points[place] = self._moved_cuts(place, self._left_by_others(place, values), points[place])
            points = self._whole([each.astype(float) for each in points])
        self.points = [self._settled(place, each) for place, each in enumerate(points)]

    def _left_by_others(self, place: int, values: Sequence[Floats]) -> tuple[Floats, Floats]:
        """For each bin of one feature, its weight and its weighted sum of what the others do not explain."""
        adds = [own[each.places] for own, each in zip(values, self._features, strict=True)]
        left = self._scores - np.sum(adds, axis=0)
        left += adds[place] - self._weights @ left
        places, count = self._features[place].places, self._features[place].n_bins
        weights, sums = (
            np.bincount(places, each, count).astype(float) for each in (self._weights, self._weights * left)
        )
        return weights + 1e-12, sums

    def _spans(self, place: int, weights: Floats, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """For each span of the ordered bins: its weight, its sum, and infinity if its rows are too few."""
        count = self._features[place].n_ordered
        passed = (np.append(0, each[:count].cumsum()) for each in (weights, sums, self._counts[place]))
        weights, sums, rows = (each - each[:, None] for each in passed)
        is_barred = rows < FEWEST_ROWS
        is_barred[0, -1] = False
        return weights.clip(1e-12), sums, np.where(is_barred, np.inf, 0.0)

    def _new_bands(self, place: int, left: tuple[Floats, Floats]) -> Floats:
        """The value of each bin, under the bands that explain most for their number."""
        (weights, sums), (_, count, n_bins, sign) = left, self._features[place]
        if sign and count:
            own = weights[:count]
            sums[:count] = own * isotonic_regression(sums[:count] / own, weights=own, increasing=sign > 0).x
        whole, summed, barred = self._spans(place, weights, sums)
        options = _best_cuts([barred - summed**2 / whole] * MOST_BANDS)
        is_apart = self._counts[place][count:] >= FEWEST_ROWS
        if not is_apart.any() and np.isfinite(options[1][0]):  # every feature is to count
            del options[0]
        cuts = min(options, key=lambda each: each[0] + _PRICE_OF_A_BAND * self._variance * len(each[1]))[1]
        lines = np.searchsorted(cuts, np.arange(n_bins), "right")
        of_bands = np.bincount(lines[:count], weights[:count], 1).clip(1e-12)
        means = np.bincount(lines[:count], sums[:count], 1) / of_bands
        usual = np.abs(means - sums[:count].sum() / (weights[:count].sum() or 1)).argmin()
        lines[count:] = np.where(is_apart, len(means) - 1 + is_apart.cumsum(), usual)
        self._lines[place] = lines
        return np.append(means, (sums / weights)[count:][is_apart])[lines]

    def _moved_cuts(self, place: int, left: tuple[Floats, Floats], points: Rows) -> Rows:
        """Where the bands should end, now that their points are whole."""
        count, lines = self._features[place].n_ordered, self._lines[place]
        of_lines = np.zeros(lines.max() + 1, np.intp)
        of_lines[lines] = points
        whole, summed, barred = self._spans(place, *left)
        values = self.slope * of_lines[: lines[:count].max(initial=0) + 1]
        cuts = _best_cuts([barred + whole * each**2 - 2 * summed * each for each in values])[-1][1]
        lines[:count] = np.searchsorted(cuts, np.arange(count), "right")
        return of_lines[lines]

    def _whole(self, values: Sequence[Floats]) -> list[Rows]:
        """Each bin's points: the values rounded at several scales, and then moved while that helps."""
        starts = np.cumsum([0, *(lines.max() + 1 for lines in self._lines)])
        matrix, real = np.zeros((starts[-1], len(self._scores))), np.zeros(starts[-1])
        rules = [np.zeros((0, starts[-1]))]
        for each, lines, own, start in zip(self._features, self._lines, values, starts, strict=False):
            matrix[start + lines[each.places], np.arange(len(self._scores))] = 1
            real[start + lines] = (own - own.min()).round(9)
            bands = np.eye(starts[-1])[start : start + lines[: each.n_ordered].max(initial=0) + 1]
            rules.append(each.sign * np.diff(bands, axis=0))
        shares, weighted = matrix @ self._weights, matrix * self._weights
        problem = _WholeProblem(
            weighted @ matrix.T - np.outer(shares, shares),
            weighted @ self._scores,
            starts,
            np.vstack(rules),
            self._most,
        )
        best = problem.solved(real)
        pull, size = best @ problem.pulls, best @ problem.gram @ best
        self.slope = float(pull.clip(0) / (size + 1e-12))
        return [
            best[start + lines].astype(np.intp) for lines, start in zip(self._lines, starts, strict=False)
        ]

    def _settled(self, place: int, points: Rows) -> Rows:
        """From 0 up. A gap or a level that training hardly had gets the mean of the recorded ones."""
        counts, count, points = self._counts[place], self._features[place].n_ordered, points - points.min()
        is_rare = (np.arange(len(points)) >= count) & (counts < FEWEST_ROWS)
        known = slice(count or None)
        return np.where(is_rare, round(np.average(points[known], weights=counts[known] + 1e-9)), points)


def _best_cuts(costs: Sequence[Floats]) -> list[tuple[float, list[int]]]:
    """For one band, two and so on, the least cost and its cuts. `costs` has each band's for each span."""
    least, before, found = costs[0][0], [], []
    for number in range(len(costs)):
        if number:
            totals = (least[:, None] + costs[number]).round(_DECIMALS)
            least = totals.min(axis=0)
            before.append(totals.argmin(axis=0))
        cuts = [len(least) - 1]
        for each in reversed(before):
            cuts.append(int(each[cuts[-1]]))
        found.append((float(least[-1]), cuts[:0:-1]))
    return found


class _WholeProblem(NamedTuple):
    """Whole points for the lines, whose total explains as much of the scores as can be."""

    gram: Floats
    pulls: Floats
    starts: Rows  # of each feature's lines
    rules: Floats  # no product of a rule with the points may be negative
    most: int

    def solved(self, real: Floats) -> Floats:
        """`real` has each line's value, from 0 in each feature."""
        sizes = np.diff(self.starts)
        ranges = np.maximum.reduceat(real, self.starts[:-1])
        is_flat = np.repeat(ranges < _FLAT, sizes)  # but for rounding
        real, own = np.where(is_flat, 0, real), np.repeat(ranges.clip(_FLAT), sizes)
        scales = np.append(np.geomspace(0.5, 1.6, 40), (0, 1))[:, None] * self.most / (ranges.sum() + 1e-300)
        # A weak feature is stretched to one point.
        starts = np.unique(np.rint(real / own * np.maximum(1, own * scales)), axis=0)
        starts = starts[self._is_allowed(starts)]
        best = starts[np.argsort(-self._explained(starts), kind="stable")[:_N_STARTS]]
        moves = self._moves()
        found = np.array([self._improved(each, moves) for each in best])
        return np.asarray(found[self._explained(found).argmax()])

    def _moves(self) -> Floats:
        """One point more or less, for a line, or for all of a feature's lines from one on."""
        places, blocks = np.arange(self.starts[-1]), [np.eye(self.starts[-1])]
        for start, end in itertools.pairwise(self.starts):
            blocks.append((np.arange(start + 2, end - 1)[:, None] <= places) & (places < end))
        return np.vstack([*blocks, *(-1.0 * each for each in blocks)])

    def _improved(self, points: Floats, moves: Floats) -> Floats:
        """Two moves at once can take a point from one feature and give it to another."""
        least = np.minimum(1, self._ranges(points[None]))
        for _ in range(_MOST_MOVES):
            good = moves[np.argsort(-self._explained(points + moves), kind="stable")[:_N_PAIRED]]
            ones, others = np.triu_indices(len(good), 1)
            trials = points + np.vstack([0 * points, moves, good[ones] + good[others]])
            gains = self._explained(trials)
            trials, gains = trials[is_better := gains > gains[0] * (1 + 1e-6) + 1e-15], gains[is_better]
            is_allowed = self._is_allowed(trials) & (self._ranges(trials) >= least).all(axis=1)
            if not is_allowed.any():
                break
            points = trials[is_allowed][gains[is_allowed].argmax()]
        return points

    def _is_allowed(self, points: Floats) -> Masks:
        return np.asarray(
            (self._ranges(points).sum(axis=1) <= self.most) & (points @ self.rules.T >= 0).all(axis=1)
        )

    def _ranges(self, points: Floats) -> Floats:
        firsts = self.starts[:-1]
        return np.asarray(
            np.maximum.reduceat(points, firsts, axis=1) - np.minimum.reduceat(points, firsts, axis=1)
        )

    def _explained(self, points: Floats) -> Floats:
        sizes = (points @ self.gram * points).sum(axis=1)
        return np.round((points @ self.pulls).clip(0) ** 2 / (sizes.clip(0) + 1e-12), _DECIMALS)
