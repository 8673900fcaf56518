"""The shapes that a term can take, each scaled by how likely it is, so that one ridge penalty serves all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.cells import FENCE, Cells, Crossed
from featurefront.parallel import in_threads

_BENDS = 2**0.5 * np.array([0.35, 0.25, 0.18, 0.14, 0.12, 0.1, 0.09, 0.08])  # of 2, 3, ... half waves
_HALF_WAVES = np.pi * np.arange(2, 2 + len(_BENDS))[:, None]
GAP_SCALE, _LEVEL, _BY_ITSELF = 1.2, 2**0.5, 0.2
_MOST_WAVES, _TAIL = 24, 0.3
_CELLS_OF_A_CHUNK, _ROWS_OF_A_CHUNK = 2**20, 2**15


def basis_of(cells: Cells, curvature: float, flags_gaps: bool) -> Floats:
    """Of shape (shapes, cells): centred, uncorrelated, and the likeliest first.

    `curvature` 0 leaves lines.
    """
    shares, count = cells.shares, cells.n_recorded
    recorded = shares[:count] / max(shares[:count].sum(), 1e-300)
    shapes = _curves(cells, recorded, curvature) if len(cells.knots) else _indicators(recorded)
    if cells.is_ordered and len(cells.levels) > 2:  # a curve along the levels, and a little of each by itself
        shapes = np.vstack([_along_levels(cells, recorded, curvature), _BY_ITSELF * curvature * shapes])
    basis = np.zeros((len(shapes) + len(shares) - count, len(shares)))
    basis[: len(shapes), :count] = shapes
    if flags_gaps:
        flags = np.eye(len(shares))[count:] - shares[count:, None]
        basis[len(shapes) :] = GAP_SCALE * flags * (shares[count:, None] > 0)
    variances, directions = principal_directions(basis @ cells.moments @ basis.T)
    return directions[variances > 1e-6 * variances[0] + 1e-12] @ basis


def _curves(cells: Cells, shares: Floats, curvature: float) -> Floats:
    """A line between the value and its normal score, their difference, and smooth bends of the rank.

    What a long tail adds to the value is a shape of its own, so that its few rows do not tilt the rest.
    """
    if len(shares) < 2:
        return np.zeros((1, 1))
    ranks, knots = shares.cumsum() - shares / 2, cells.knots / 2
    whole = (knots - knots[0]) / (knots[-1] - knots[0])
    low, high = np.interp((0.05, 0.95), ranks, whole)
    margin = FENCE * (high - low)
    lines = np.array([whole, whole.clip(low - margin, high + margin), ndtri(ranks.clip(0.01, 0.99))])
    lines -= (lines @ shares)[:, None]
    moments = cells.moments[: len(shares), : len(shares)]
    variances = ((lines @ moments) * lines).sum(axis=1) / moments.sum()
    value, tame, score = lines / np.sqrt(np.maximum(variances, 1e-18))[:, None]
    bends = np.cos(_HALF_WAVES * ranks)[: len(shares) - 2] * (curvature * _BENDS[: len(shares) - 2, None])
    apart, tail = curvature / 2 * (tame - score), curvature * (value - tame)
    return np.vstack([value - tail - apart, apart, _TAIL * tail, bends - (bends @ shares)[:, None]])


def _along_levels(cells: Cells, shares: Floats, curvature: float) -> Floats:
    """With 0 for the rare and unseen levels, which have no place in the order."""
    steps = cells._replace(knots=np.arange(float(len(cells.levels))))
    return np.pad(_curves(steps, shares[:-1] / shares[:-1].sum(), curvature), [(0, 0), (0, 1)])


def waves_of(cells: Cells, decay: float) -> Floats:
    """Shapes of the recorded values alone, for what is added on clear evidence: they die away more slowly.

    They are centred and uncorrelated, and the first has about the variance 1.
    """
    shares, count = cells.shares[: cells.n_recorded], cells.n_recorded
    shares = shares / max(shares.sum(), 1e-300)
    if len(cells.knots):
        waves = np.arange(2.0, min(count, _MOST_WAVES))[:, None]
        bends = 2**0.5 * waves**-decay * np.cos(np.pi * waves * (shares.cumsum() - shares / 2))
        shapes = np.vstack([_curves(cells, shares, 1.0)[:3], bends - (bends @ shares)[:, None]])
    else:
        shapes = _indicators(shares)
    shapes = np.pad(shapes, [(0, 0), (0, len(cells.shares) - count)])
    variances, directions = principal_directions(shapes @ cells.moments @ shapes.T)
    return directions[variances > 1e-6 * variances[0] + 1e-12] @ shapes / np.sqrt(max(variances[0], 1e-12))


def variances_of(cells: Cells, basis: Floats) -> Floats:
    return ((basis @ cells.moments) * basis).sum(axis=1)


def _indicators(shares: Floats) -> Floats:
    """An unseen level has the value of the pooled rare ones, or else the term's mean, which is 0."""
    if shares[-1]:
        return _LEVEL * (np.eye(len(shares)) - shares[:, None])
    known = shares[:-1] / max(shares[:-1].sum(), 1e-300)
    return _LEVEL * np.column_stack([np.eye(len(known)) - known[:, None], np.zeros(len(known))])


def principal_directions(covariance: Floats) -> tuple[Floats, Floats]:
    """Variances, falling, and a row for each direction. Ties and signs fall alike on every machine."""
    places = np.arange(1.0, len(covariance) + 1)
    nudged = covariance + np.diag(1e-7 * covariance.diagonal().max() * places / len(places))
    variances, directions = np.linalg.eigh(nudged)
    return variances[::-1], (directions * np.where(np.sin(places) @ directions < 0, -1, 1)).T[::-1]


class Design(NamedTuple):
    """The matrix of some features' shapes in each row. It is never held whole. Rows are its last axis."""

    cells: Sequence[Cells]
    bases: Sequence[Floats]  # the features', and then the pairs'
    n_threads: int = 1
    pairs: Sequence[Crossed] = ()

    @property
    def parts(self) -> list[Cells | Crossed]:
        return [*self.cells, *self.pairs]

    def take(self, rows: Rows | slice) -> "Design":
        return self._replace(
            cells=[each.take(rows) for each in self.cells], pairs=[each.take(rows) for each in self.pairs]
        )

    @property
    def starts(self) -> Rows:
        return np.cumsum([0, *map(len, self.bases)])

    @property
    def n_rows(self) -> int:
        return len(self.cells[0].positions)

    def dense(self, rows: Rows | slice) -> Floats:
        starts = self.starts
        matrix = np.zeros((starts[-1], len(self.cells[0].positions[rows])))
        for cells, basis, start in zip(self.parts, self.bases, starts.tolist(), strict=False):
            cells.take(rows).add(basis, matrix[start : start + len(basis)])
        return matrix

    def values(self, coefficients: Floats) -> Iterator[Floats]:
        """Each feature's term, of shape (outputs, cells)."""
        for basis, start in zip(self.bases, self.starts.tolist(), strict=False):
            yield coefficients[:, start : start + len(basis)] @ basis

    def terms(self, coefficients: Floats) -> Iterator[Floats]:
        """Each feature's term, of shape (outputs, rows)."""
        for cells, values in zip(self.parts, self.values(coefficients), strict=True):
            cells.add(values, sums := np.zeros((len(values), self.n_rows)))
            yield sums

    def times(self, coefficients: Floats) -> Floats:
        terms = list(zip(self.parts, self.values(coefficients), strict=True))
        terms, of_pairs = terms[: len(self.cells)], terms[len(self.cells) :]

        def of_rows(rows: slice) -> Floats:
            sums = np.zeros((len(coefficients), rows.stop - rows.start))
            for cells, values in terms:
                cells.take(rows).add(values, sums)
            return sums

        sums = np.hstack([*in_threads(self.n_threads, of_rows, self._chunks(_ROWS_OF_A_CHUNK))])
        for crossed, values in of_pairs:  # whole, since a part of their rows costs a new matrix
            crossed.add(values, sums)
        return sums

    def products(self, amounts: Floats) -> Floats:
        """Of shape (outputs, shapes): the sums, over rows, of each amount times each shape."""

        def of_feature(cells: Cells | Crossed, basis: Floats) -> Floats:
            return cells.sums(amounts) @ basis.T

        return np.hstack([*in_threads(self.n_threads, of_feature, self.parts, self.bases)])

    def gram(self, weights: Floats) -> Floats:
        width, roots = self.starts[-1], np.sqrt(weights) if np.ptp(weights) else None

        def of_rows(rows: slice) -> Floats:
            chunk = self.dense(rows)
            if roots is not None:
                chunk *= roots[rows]
            return chunk @ chunk.T

        chunks = self._chunks(max(1024, _CELLS_OF_A_CHUNK // max(1, width)))
        gram = sum(in_threads(self.n_threads, of_rows, chunks), np.zeros((width, width)))
        return gram * weights[0] if roots is None else gram

    def _chunks(self, step: int) -> list[slice]:
        return [slice(start, min(start + step, self.n_rows)) for start in range(0, self.n_rows, step)]
