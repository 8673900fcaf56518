"""What the whole table says about the target. A subset is judged by how much of that it reproduces.

Searching hard on the target itself finds its noise. Searching hard on a good model's fitted values does not
(Piironen, Paasiniemi and Vehtari 2020).
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featurefront.arrays import Floats, Masks, Rows
from featurefront.learners.additive.averaging import Moments, Ridge, average_models, ridge_by_evidence
from featurefront.learners.additive.basis import Design, basis_of, principal_directions, variances_of
from featurefront.learners.additive.cells import Cells, level_cells, numeric_cells
from featurefront.learners.additive.fitting import fit_terms
from featurefront.learners.additive.refining import Refined, refined
from featurefront.learners.additive.scoring import WIDTH, Quadratic
from featurefront.learners.additive.screening import beats_shuffles, candidates
from featurefront.learners.additive.sketching import Sketch, partners, sketch
from featurefront.parallel import in_threads
from featurefront.tables.frames import is_numeric, numbers_in, numbers_of
from featurefront.tables.preparation import Preparation
from featurefront.targets.target import Target

_MOST_FEATURES, _MOST_SHAPES = 300, 2000  # in the reference; the others are screened out
_SHAPES_OF_A_CURVE = 6
_SHAPES_OF_A_TRIAL, _ROWS_OF_A_TRIAL = 600, 20_000
_ROWS_OF_A_ROUGH_FIT = 20_000
_NEARLY_STRAIGHT, _CLEAR_EVIDENCE = 0.005, 5
_N_SWEEPS = 400
_SEARCH_PENALTY = 4.0  # in rows
_LEAST_SIGNAL = 8.0  # in the squares that one shape of pure noise explains
_MOST_OF_CHANCE, _NEGLIGIBLE = 0.03, 0.007  # shares of what the reference explains
_CELLS_AT_ONCE = 2**22
_MOST_SKETCHED, _MOST_OF_A_PAIR = 15, 0.95
_SURE_EVIDENCE, _LEAST_SLOPE = 30, 0.1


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
        most_pairs: int,
        seed: int,
        n_threads: int,
    ) -> None:
        self._frame, self.usable, self._flags_gaps = frame, usable, flags_gaps
        self.target, self._main, self._n_threads = target, target.by_score()[0], n_threads
        self.weights, self._is_weighted = target.likelihood().weights, target.weights is not None
        self.cells: dict[int, Cells] = {}
        self._use_curvature(curvature)
        responses = target.responses()
        self._amounts, self.n_rows = responses * self.weights, float(self.weights.sum())
        self._squares = float(np.vdot(self._amounts, responses))
        self._fine: dict[int, tuple[Cells, Floats] | None] = {}
        self.pool = self._screened()
        self._average(*self._choose_curvature(curvature), seed)
        self._sketch(most_pairs)
        self._noise: float = self._noise_of_a_shape / self._whole
        self.has_signal = bool(self.pairs) or (self._noise * _LEAST_SIGNAL < 1 and self._beats_shuffles(seed))

    def _sketch(self, most_pairs: int) -> None:
        """Add to the reference what the pairs of a model of its strong features explain."""
        order = np.argsort(-self.inclusion.round(9), kind="stable")
        features = [
            self.pool[place] for place in order[: np.clip((self.inclusion > 0.5).sum(), 1, _MOST_SKETCHED)]
        ]
        if most_pairs and len(self._candidates) > 1:
            design = self.design(self._candidates, is_short=True)
            features += [
                self._candidates[place]
                for place in partners(design, self._amounts - self._fitted_amounts, self.target)
            ]
        features, count = sorted(set(features)), math.comb(len(self._candidates), 2)
        self.sketch = self._sketched(self._main, features, most_pairs, count)
        model = self.sketch.model
        self.pairs = {
            (features[one], features[other]): gain
            for (one, other), gain in zip(model.pairs, self._gains(model), strict=True)
        }
        self._whole = self._explained + sum(self.pairs.values())

    def _gains(self, model: Refined) -> list[float]:
        """What each pair takes from the squares that the reference leaves, by its evidence."""
        left, gains = max(0.0, self._squares - self._explained), []
        for evidence in model.evidence:
            gains.append(left * min(_MOST_OF_A_PAIR, 2 * evidence / self.n_rows / len(self._amounts)))
            left -= gains[-1]
        return gains

    def _beats_shuffles(self, seed: int) -> bool:
        """With few rows for its columns, the average of all models can take noise for many weak effects."""
        if self._best_evidence > _SURE_EVIDENCE or len(self._frame) > _ROWS_OF_A_TRIAL:
            return True
        return beats_shuffles(self._frame.iloc[:, self.usable], self._amounts, seed)

    def sketched(self, features: list[int], most_pairs: int) -> Sketch:
        """A link is costly to try where there are pairs, so there the first sketch's stands."""
        return self._sketched(self.sketch.target if self.pairs else self._main, features, most_pairs, 0)

    def _sketched(self, target: Target, features: list[int], most_pairs: int, n_candidates: int) -> Sketch:
        def finer(place: int) -> tuple[Cells, Floats] | None:
            return self._finer(features[place])

        design = self.design(features)
        return sketch(
            target, features, lambda linked: refined(design, linked, finer, most_pairs, n_candidates)
        )

    def like_the_sketch(self, features: list[int]) -> Sketch:
        """With the sketch's link, finer curves and pairs, as far as these features have them.

        Only the size of a pair's table is fitted again.
        """
        design, (target, sketched, model) = self.design(features), self.sketch
        cells, bases, places = (
            list(design.cells),
            list(design.bases),
            {each: place for place, each in enumerate(features)},
        )
        for feature, own, basis in zip(sketched, model.design.cells, model.design.bases, strict=False):
            if feature in places:
                cells[places[feature]], bases[places[feature]] = own, basis
        kept = [number for number, pair in enumerate(self.pairs) if places.keys() >= set(pair)]
        tables = list(model.design.values(model.fit.coefficients))[len(sketched) :]
        bases += [tables[number] for number in kept]
        design = Design(cells, bases, self._n_threads, [model.design.pairs[number] for number in kept])
        pairs = [(places[one], places[other]) for one, other in self.pairs if {one, other} <= places.keys()]
        is_rough = target.has_many_classes or design.n_rows > _ROWS_OF_A_ROUGH_FIT
        fit = fit_terms(design, target, target.likelihood(), like=model.fit, is_rough=is_rough)
        return Sketch(target, features, Refined(design, fit, pairs, []))

    def _finer(self, feature: int) -> tuple[Cells, Floats] | None:
        if feature not in self._fine:
            self._fine[feature], knots = None, self.cells[feature].knots
            if len(knots) > 5 and self.curvature > _NEARLY_STRAIGHT:
                fine = numeric_cells(
                    numbers_in(self._frame.iloc[:, feature]), self.weights, self._is_weighted, is_fine=True
                )
                self._fine[feature] = fine, basis_of(fine, self.curvature, self._flags_gaps)
        return self._fine[feature]

    @property
    def is_straight(self) -> bool:
        return self.curvature <= _NEARLY_STRAIGHT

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
            np.concatenate([variances_of(*pair) for pair in zip(design.cells, design.bases, strict=True)])
            * self.n_rows
        )
        pulls = (design.products(self._amounts) ** 2).mean(axis=0) * self.n_rows * len(self._amounts)
        evidence = pulls / self._squares / (variances + 20) - np.log1p(variances / 20) / 2
        widths = np.diff(design.starts)
        totals = np.bincount(np.repeat(np.arange(len(features)), widths), evidence, len(features))
        self._candidates, self._best_evidence = features, totals.max() - math.log(len(self.usable))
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
        self._noise_of_a_shape = average.noise * len(first) ** 0.5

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
        roots = np.sqrt(variances_of(cells, basis) * self.n_rows + self._penalty)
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
            np.ascontiguousarray(gram),
            np.ascontiguousarray((mixing @ pulls.T).T / self._whole**0.5),
            *self._pairs_among(features),
        )

    def _pairs_among(self, features: Sequence[int]) -> tuple[Rows, Floats]:
        places = {feature: place for place, feature in enumerate(features)}
        own = {pair: gain / self._whole for pair, gain in self.pairs.items() if places.keys() >= set(pair)}
        return np.array([[places[each] for each in pair] for pair in own], np.intp).reshape(-1, 2), np.array(
            [*own.values()], float
        )

    @property
    def fitted(self) -> Floats:
        """Its values for the target's responses."""
        return self._fitted_amounts / self.weights

    @property
    def explained_share(self) -> float:
        return self._explained / self._squares

    @property
    def paired_share(self) -> float:
        """Of the responses' squares, what the pairs explain beyond that."""
        return (self._whole - self._explained) / self._squares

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
        paired = sum(gain for pair, gain in self.pairs.items() if set(pair) <= set(features))
        slope = (np.vdot(own, pulls) + paired) / (np.vdot(own @ gram, own) + paired + 1e-200)
        return float(np.clip(slope, _LEAST_SLOPE, 1 if self.has_signal else _LEAST_SLOPE))

    @cached_property
    def _plain(self) -> Preparation:
        return Preparation(self._frame, self.usable)

    def matrix(self, frame: pd.DataFrame) -> Any:
        """As any preparation gives it, for the searches that look at the columns themselves."""
        return self._plain.matrix(frame)
