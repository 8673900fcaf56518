"""How a row's recorded values stand in for its absent ones.

The absent terms are predicted by least squares from a few curves of the recorded features. One covariance
matrix gives that regression for every pattern of gaps. NumPy solves it once a pattern; for the exports the
same elimination is written out as expressions.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from featurefront.arrays import Finite, Floats, Masks, Rows
from featurefront.model.expressions import Expression, Named, Node, product, total

Vector = tuple[Finite, ...]
Matrix = tuple[Vector, ...]

NORMAL_TAIL = 1.645  # the 95% point


@dataclass(frozen=True)
class Witness:
    """A curve of one feature, on the knots or levels of its term, that tells of the other terms."""

    feature: str
    values: Vector
    unseen: Finite


class Spread(NamedTuple):
    """How far the rows' scores could move, were their gaps recorded."""

    low: Floats
    high: Floats
    most_needed: Rows  # the place of the feature that would narrow that most, or -1


@dataclass(frozen=True)
class StandIns:
    """In its methods `is_absent` has the shape (features, rows), and `seen` has each witness's values."""

    features: tuple[str, ...]  # one that is no input of the model is absent from every row
    pairs: tuple[tuple[int, int], ...]  # places among them. The terms are the features' own, and then these.
    means: Matrix  # what each term adds to each score in the mean of its values
    uncollected: Matrix  # what a feature adds beyond that where no row has it, to keep the mean prediction
    witnesses: tuple[Witness, ...]  # each has the mean 0
    covariance: Matrix  # of the witnesses
    unit: Finite  # of the scores, in the next two
    cross: tuple[Matrix, ...]  # the covariance of each term, for each score, with each witness
    variances: Matrix  # the covariance of each two terms, summed over the scores
    tails: Matrix  # the 5% and 95% points of what is left of each feature, in standard deviations

    def __post_init__(self) -> None:
        n_features, n_witnesses, n_scores = len(self.features), len(self.witnesses), np.shape(self.means)[-1]
        n_terms = n_features + len(self.pairs)
        shapes = [np.shape(each) for each in (self.means, self.cross, self.variances)]
        if (
            shapes != [(n_terms, n_scores), (n_terms, n_scores, n_witnesses), (n_terms,) * 2]
            or (np.shape(self.uncollected), np.shape(self.tails)) != ((n_features, n_scores), (n_features, 2))
            or not all(0 <= place < n_features for pair in self.pairs for place in pair)
            or not {each.feature for each in self.witnesses} <= set(self.features)
            or len(self.covariance) != n_witnesses
            or not (np.linalg.eigvalsh(self._covariance) > 0).all()
        ):
            raise ValueError("The stand-ins need a covariance of their terms and witnesses.")

    @cached_property
    def _covariance(self) -> Floats:
        return np.reshape(np.array(self.covariance, float), (len(self.witnesses),) * 2)

    @cached_property
    def _cross(self) -> Floats:
        return np.array(self.cross, float)

    @cached_property
    def _variances(self) -> Floats:
        return np.array(self.variances, float)

    @cached_property
    def _owners(self) -> Rows:
        return np.array([self.features.index(each.feature) for each in self.witnesses], np.intp)

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        """The features of each."""
        return [*zip(self.features), *(tuple(self.features[place] for place in pair) for pair in self.pairs)]

    @cached_property
    def _reads(self) -> Masks:
        """Of shape (terms, features)."""
        return np.array([[name in term for name in self.features] for term in self.terms])

    def by_term(self, is_absent: Masks) -> Masks:
        """A pair is absent where either of its features is."""
        return np.vstack([is_absent, *(is_absent[one] | is_absent[other] for one, other in self.pairs)])

    def without(self, feature: str) -> Self:
        kept = [place for place, each in enumerate(self.witnesses) if each.feature != feature]
        return replace(
            self,
            witnesses=tuple(self.witnesses[place] for place in kept),
            covariance=as_matrix(self._covariance[np.ix_(kept, kept)]),
            cross=tuple(map(as_matrix, self._cross[:, :, kept])),
        )

    def scaled(self, factors: Floats) -> Self:
        """For terms that were multiplied by these, of shape (terms, scores)."""
        sizes = factors.mean(axis=1)
        return replace(
            self,
            means=as_matrix(factors * self.means),
            uncollected=as_matrix(factors[: len(self.features)] * self.uncollected),
            cross=tuple(map(as_matrix, factors[:, :, None] * self._cross)),
            variances=as_matrix(np.outer(sizes, sizes) * self._variances),
        )

    def shifts(self, is_absent: Masks, seen: Floats) -> tuple[Floats, Floats]:
        """What standing in adds to each score, and the variance that it leaves: each row's doubt."""
        patterns, own = _patterns_of(is_absent)
        n_terms, n_scores, n_witnesses = self._cross.shape
        # A product for each pattern, and not one for all, so that no last digit depends on the other rows
        flags = np.ascontiguousarray(self.by_term(patterns.T).T[:, None, :], float)
        wanted = (flags @ self._cross.reshape(n_terms, -1)).reshape(len(flags), n_scores, n_witnesses)
        slopes = self._solved(patterns, wanted)
        whole = (flags @ self._variances * flags).sum(axis=(1, 2))
        doubts = whole - (wanted * slopes).reshape(len(flags), -1).sum(axis=1)
        shifts = np.zeros((n_scores, len(own)))
        for witness in range(n_witnesses):
            shifts += slopes[own, :, witness].T * seen[witness]
        return shifts * self.unit, doubts[own]

    def shifts_by_term(self, is_absent: Masks, seen: Floats) -> Floats:
        """Of shape (terms, scores, rows)."""
        weights = self._solved(is_absent.T, seen.T[:, None, :])[:, 0]
        return self._cross @ weights.T * self.by_term(is_absent)[:, None, :] * self.unit

    def shares(self, is_absent: Masks) -> Floats:
        """Each absent term's part in a row's hedging, by its variance."""
        variances = self.by_term(is_absent) * (self._variances.diagonal()[:, None] + 1e-300)
        return variances / variances.sum(axis=0).clip(1e-300)

    def spread(self, is_absent: Masks, can_be_had: Masks) -> Spread:
        """The tails are one feature's own where it makes most of the doubt, and normal where many do."""
        patterns, own = _patterns_of(is_absent)
        left = np.tile(self._variances, (len(patterns), 1, 1))
        for cross in self._cross.transpose(1, 0, 2):
            left -= self._solved(patterns, cross[None]) @ cross.T
        flags = self.by_term(patterns.T).T
        left *= flags[:, :, None] & flags[:, None, :]
        reads = self._reads * patterns[:, None, :]  # each absent feature's terms
        with_own = left @ reads
        gains = with_own.sum(axis=1) ** 2 / (with_own * reads).sum(axis=1).clip(1e-300)
        parts = gains / gains.sum(axis=1, keepdims=True).clip(1e-300)
        if len(self.means[0]) == 1:  # the tails of many classes are on no common scale with the normal's
            parts **= 2
        tails = parts @ self.tails + (1 - parts.sum(axis=1, keepdims=True)) * [-NORMAL_TAIL, NORMAL_TAIL]
        low, high = tails.T * np.sqrt(left.sum(axis=(1, 2)).clip(0)) * self.unit
        needs = np.where(patterns & can_be_had, gains, -1)
        return Spread(low[own], high[own], np.where(needs.max(axis=1) < 0, -1, needs.argmax(axis=1))[own])

    def _solved(self, patterns: Masks, vectors: Floats) -> Floats:
        """For each pattern, its vectors over the covariance of its recorded witnesses; 0 for the others."""
        is_seen = ~patterns[:, None, self._owners]
        is_kept = is_seen & is_seen.transpose(0, 2, 1)
        matrices = np.where(is_kept, self._covariance, np.eye(len(self.witnesses)))
        solved: Floats = np.linalg.solve(matrices, (vectors * is_seen).transpose(0, 2, 1)).astype(float)
        return solved.transpose(0, 2, 1)

    def lower(self, is_absent: Sequence[Expression], seen: Sequence[Node]) -> tuple[list[Node], Node]:
        """`shifts` as expressions, by Gaussian elimination. An absent witness has the pivot 0."""
        both = (product(1 - is_absent[one], 1 - is_absent[other]) for one, other in self.pairs)
        is_absent = [*is_absent, *(_named("is_absent", 1 - each) for each in both)]
        pivots: list[Node] = []
        rows: list[list[Expression]] = []  # each witness's covariance with earlier ones, given those before

        def reduced(name: str, vector: Iterable[Expression]) -> list[Expression]:
            found: list[Expression] = []
            for entry, row in zip(vector, rows, strict=False):
                found.append(_named(name, _less(entry, pivots, row, found)))
            return found

        for place, owner in enumerate(self._owners):
            rows.append(row := reduced("covariance", self.covariance[place][:place]))
            variance = _less(self.covariance[place][place], pivots, row, row)
            pivots.append(Named("pivot", total([1 - is_absent[owner]]) / variance, is_bounded=False))
        news, shifts, explained = reduced("news", seen), [], []
        for cross in self._cross.transpose(1, 2, 0):
            wanted = reduced("wanted", (_weighted(each, is_absent) for each in cross))
            shifts.append(Named("stand_in", self.unit * _dot(pivots, wanted, news), is_bounded=False))
            explained.append(Named("explained", _dot(pivots, wanted, wanted), is_bounded=False))
        doubled = np.tril(self._variances) + np.tril(self._variances, -1)
        whole = [
            Named("variance", _weighted(row, is_absent) * flag, is_bounded=False)
            for row, flag in zip(doubled, is_absent, strict=True)
        ]
        return list(shifts), Named("doubt", total(whole) - total(explained), is_bounded=False)


def as_matrix(array: Floats) -> Matrix:
    return tuple(map(tuple, array.tolist()))


def _patterns_of(is_absent: Masks) -> tuple[Masks, Rows]:
    """The different patterns of gaps, of shape (patterns, features), and each row's."""
    packed = np.ascontiguousarray(np.packbits(is_absent, axis=0).T)
    _, first, own = np.unique(packed.view(f"S{packed.shape[1]}")[:, 0], True, True)
    return is_absent.T[first], own


def _named(name: str, value: Expression) -> Expression:
    return value if isinstance(value, Named | float) else Named(name, value, is_bounded=False)


def _dot(*vectors: Sequence[Expression]) -> Node:
    return total([product(*parts) for parts in zip(*vectors, strict=False)] or [0.0])


def _weighted(weights: Floats, flags: Sequence[Expression]) -> Node:
    return _dot(weights[weights != 0].tolist(), [flags[place] for place in np.flatnonzero(weights).tolist()])


def _less(entry: Expression, *vectors: Sequence[Expression]) -> Expression:
    return entry - _dot(*vectors) if all(vectors) else entry
