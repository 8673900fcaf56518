"""What the whole table says about the target. A subset is judged by how much of that it reproduces.

Searching hard on the target itself finds its noise. Searching hard on a good model's fitted values does not
(Piironen, Paasiniemi and Vehtari 2020).
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featurefront.arrays import Floats, Masks, Rows
from featurefront.learners.additive.averaging import Moments, Ridge, average_models, ridge_by_evidence
from featurefront.learners.additive.basis import Design, basis_of, principal_directions
from featurefront.learners.additive.cells import Cells, level_cells, numeric_cells
from featurefront.learners.additive.scoring import WIDTH, Quadratic
from featurefront.learners.additive.screening import candidates
from featurefront.parallel import in_threads
from featurefront.tables.frames import is_numeric, numbers_of
from featurefront.tables.preparation import Preparation
from featurefront.targets.target import Target

_MOST_FEATURES, _MOST_SHAPES = 300, 2000  # in the reference; the others are screened out
_SHAPES_OF_A_CURVE = 6
_SHAPES_OF_A_TRIAL, _ROWS_OF_A_TRIAL = 600, 20_000
_NEARLY_STRAIGHT, _CLEAR_EVIDENCE = 0.005, 5
_N_SWEEPS = 400
_SEARCH_PENALTY = 4.0  # in rows
_LEAST_SIGNAL = 8.0  # in the squares that one shape of pure noise explains
_MOST_OF_CHANCE, _NEGLIGIBLE = 0.03, 0.007  # shares of what the reference explains
_CELLS_AT_ONCE = 2**22


class Reference:
    """Features are counted by their places in the frame.

    A column with nothing to learn from has no shapes.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        target: Target,
        usable: Rows,
        curvature: float,
        flags_gaps: bool,
        seed: int,
        n_threads: int,
    ) -> None:
        self._frame, self.usable, self._flags_gaps = frame, usable, flags_gaps
        self.target, self._n_threads = target, n_threads
        self.weights, self._is_weighted = target.effective_weights(), target.weights is not None
        self.cells: dict[int, Cells] = {}
        self._use_curvature(curvature)
        responses = target.responses()
        self._amounts, self.n_rows = responses * self.weights, float(self.weights.sum())
        self._squares = float(np.vdot(self._amounts, responses))
        self.pool = self._screened()
        self._average(*self._choose_curvature(curvature), seed)

    def _find_cells(self, features: Rows) -> Iterator[Cells]:
        step = max(1, _CELLS_AT_ONCE // len(self._frame))
        for start in range(0, len(features), step):
            part = self._frame.iloc[:, features[start : start + step]]
            are_numbers = [is_numeric(dtype) for dtype in part.dtypes]
            find = partial(numeric_cells, weights=self.weights, is_weighted=self._is_weighted)
            numeric = iter([*in_threads(self._n_threads, find, numbers_of(part.loc[:, are_numbers]))])
            for place, is_number in enumerate(are_numbers):
                yield next(numeric) if is_number else level_cells(part.iloc[:, place], self.weights)

    def _use_curvature(self, curvature: float) -> None:
        self.curvature = curvature
        self._bases: dict[int, Floats] = {}

    def design(self, features: Sequence[int], is_short: bool = False) -> Design:
        """A short one leaves out the finest bends."""
        if absent := [each for each in features if each not in self.cells]:
            self.cells.update(zip(absent, self._find_cells(np.array(absent)), strict=True))
        for feature in features:
            if feature not in self._bases:
                self._bases[feature] = basis_of(self.cells[feature], self.curvature, self._flags_gaps)
        cells = [self.cells[feature] for feature in features]
        limits = [
            _SHAPES_OF_A_CURVE + len(each.codes) if is_short and not each.levels else None for each in cells
        ]
        bases = [self._bases[each][:most] for each, most in zip(features, limits, strict=True)]
        return Design(cells, bases, self._n_threads)

    def _moments(self, design: Design) -> Moments:
        return Moments(design.gram(self.weights), design.products(self._amounts), self._squares, self.n_rows)

    def _screened(self) -> list[int]:
        """By each feature's evidence alone. So the order of the table's columns plays no part."""
        design = self.design(
            features := candidates(self._frame, self.usable, self._amounts).tolist(), is_short=True
        )
        variances = (
            np.concatenate([_variances(*pair) for pair in zip(design.cells, design.bases, strict=True)])
            * self.n_rows
        )
        pulls = (design.products(self._amounts) ** 2).mean(axis=0) * self.n_rows * len(self._amounts)
        evidence = pulls / self._squares / (variances + 20) - np.log1p(variances / 20) / 2
        widths = np.diff(design.starts)
        totals = np.bincount(np.repeat(np.arange(len(features)), widths), evidence, len(features))
        order = np.argsort(-totals.round(8), kind="stable")[:_MOST_FEATURES]
        return [features[place] for place in order[: max(1, (widths[order].cumsum() <= _MOST_SHAPES).sum())]]

    def _choose_curvature(self, curvature: float) -> tuple[Moments, Ridge]:
        """Spectra and the like are exactly linear and nearly collinear, and the least bend spoils them."""
        design = self.design(self.pool, is_short=True)
        count = max(1, (design.starts[1:] <= _SHAPES_OF_A_TRIAL).sum())
        moments, width = self._moments(design), design.starts[count]
        part = moments._replace(gram=moments.gram[:width, :width], products=moments.products[:, :width])
        curved, bases = ridge_by_evidence(part), self._bases
        if curvature and len(self._frame) <= _ROWS_OF_A_TRIAL:
            self._use_curvature(_NEARLY_STRAIGHT)
            straight = ridge_by_evidence(self._moments(self.design(self.pool[:count], is_short=True)))
            if straight.log_evidence > curved.log_evidence + _CLEAR_EVIDENCE:
                return self._moments(self.design(self.pool, is_short=True)), straight
            self.curvature, self._bases = curvature, bases
        return moments, curved

    def _average(self, moments: Moments, ridge: Ridge, seed: int) -> None:
        design = self.design(self.pool, is_short=True)
        first = np.zeros_like(moments.products)
        first[:, : ridge.coefficients.shape[1]] = ridge.coefficients
        average = average_models(moments, design.starts, len(self.usable), first, _N_SWEEPS, seed)
        self.inclusion, self._slab_penalty = average.inclusion, average.penalty
        self._penalty = min(_SEARCH_PENALTY, ridge.penalty, average.penalty)
        self._fitted_amounts = design.times(average.coefficients) * self.weights
        self._explained = max(
            float(np.vdot(average.coefficients @ moments.gram, average.coefficients)), 1e-200
        )
        self._moments_of_pool, self._coefficients = moments, average.coefficients
        shapes = np.split(np.arange(design.starts[-1]), design.starts[1:-1])
        self._shapes = dict(zip(self.pool, shapes, strict=True))
        self._noise = average.noise * len(first) ** 0.5 / self._explained
        self.has_signal = self._noise * _LEAST_SIGNAL < 1

    @property
    def tolerance(self) -> float:
        """The loss that the data cannot tell from none: what the idle features explain by chance."""
        if not self.has_signal:
            return 1.0
        idle = 1 - self.inclusion.sum() / len(self.usable)
        return round(min(3 * idle * self._noise, _MOST_OF_CHANCE) + _NEGLIGIBLE, 6)

    def _shapes_of(self, features: Sequence[int]) -> Rows | None:
        """Where the features are in the pool's moments, which spares a pass over the rows."""
        is_pooled = self._shapes.keys() >= set(features)
        return np.concatenate([self._shapes[feature] for feature in features]) if is_pooled else None

    def _narrowing(self, feature: int, cells: Cells, basis: Floats, pull: Floats) -> Floats:
        """The few mixtures of a feature's shapes that the reference needs most. They make a score cheap."""
        if len(basis) <= WIDTH:
            return np.eye(WIDTH, len(basis))
        roots = np.sqrt(_variances(cells, basis) * self.n_rows + self._penalty)
        own = self._coefficients[:, self._shapes[feature]] if feature in self._shapes else 0 * pull
        needs = sum(each.T @ each / (np.vdot(each, each) + 1e-200) for each in (pull / roots, own * roots))
        needs += np.diag(0.02 * (roots / roots[0]) ** 2)
        return np.linalg.qr((principal_directions(needs)[1][:WIDTH] / roots).T)[0].T

    def quadratic(self, features: Sequence[int]) -> Quadratic:
        design = self.design(features, is_short=True)
        pulls = design.products(self._fitted_amounts)
        each_pull = np.split(pulls, design.starts[1:-1], axis=1)
        mixtures = list(map(self._narrowing, features, design.cells, design.bases, each_pull))
        mixing = sparse.block_diag(mixtures, "csr")
        if (shapes := self._shapes_of(features)) is None:
            gram = design._replace(bases=list(map(np.matmul, mixtures, design.bases))).gram(self.weights)
        else:
            gram = mixing @ (mixing @ self._moments_of_pool.gram[np.ix_(shapes, shapes)]).T
        gram = (gram + gram.T) / 2 + self._penalty * np.eye(len(gram))
        return Quadratic(
            np.ascontiguousarray(gram), np.ascontiguousarray((mixing @ pulls.T).T / self._explained**0.5)
        )

    @property
    def fitted(self) -> Floats:
        """Its values for the target's responses."""
        return self._fitted_amounts / self.weights

    @property
    def explained_share(self) -> float:
        return self._explained / self._squares

    def projections(self, masks: Masks, rows: Rows) -> Iterator[Floats]:
        """In these rows, each subset's least squares fit to the reference."""
        features = np.flatnonzero(masks.any(axis=0))
        design, weights = self.design(features.tolist(), is_short=True), self.weights[rows]
        matrix, owners = design.dense(rows), np.repeat(features, np.diff(design.starts))
        gram, pulls = matrix * weights @ matrix.T, matrix @ self._fitted_amounts[:, rows].T
        for is_own in masks[:, owners]:
            block = gram[np.ix_(is_own, is_own)] + self._penalty * np.eye(is_own.sum())
            yield np.linalg.solve(block, pulls[is_own]).T @ matrix[is_own]

    def expected_slope(self, features: Sequence[int]) -> float:
        """Chosen features look stronger than they are. The reference, which saw all, says by how much."""
        if (shapes := self._shapes_of(features)) is None:
            design = self.design(features, is_short=True)
            (gram, products, *_), pulls = self._moments(design), design.products(self._fitted_amounts)
        else:
            whole, products, *_ = self._moments_of_pool
            gram, products, pulls = (
                whole[np.ix_(shapes, shapes)],
                products[:, shapes],
                self._coefficients @ whole[:, shapes],
            )
        own = np.linalg.solve(gram + self._slab_penalty * np.eye(len(gram)), products.T).T
        return float(np.clip(np.vdot(own, pulls) / (np.vdot(own @ gram, own) + 1e-200), 0.1, 1))

    @cached_property
    def _plain(self) -> Preparation:
        return Preparation(self._frame, self.usable)

    def matrix(self, frame: pd.DataFrame) -> Any:
        """As any preparation gives it, for the searches that look at the columns themselves."""
        return self._plain.matrix(frame)


def _variances(cells: Cells, basis: Floats) -> Floats:
    return ((basis @ cells.moments) * basis).sum(axis=1)
