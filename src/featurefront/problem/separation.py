"""The Mahalanobis distance between classes: a criterion that never falls when a feature is added."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks

Matrix = NDArray[Any]

RIDGE = 1e-4  # of a column's variance. With it, the covariance of collinear columns has an inverse.


class Separation(NamedTuple):
    """The mean, over rows, of the squared Mahalanobis distance from their class's mean to the overall mean.

    For two classes with the shares p and q, that is pq times the squared distance between their means.
    """

    within: Matrix  # the pooled covariance within classes
    offsets: Matrix  # of shape (columns, classes): the class means, weighted by the roots of their shares
    bits: NDArray[np.intp]  # the bit of each column; -1 if it is in every subset

    @classmethod
    def of_matrix(cls, matrix: Matrix, labels: NDArray[np.intp], bits: NDArray[np.intp]) -> Self:
        known = np.ma.masked_invalid(matrix)
        centred = (known - known.mean(axis=0)).filled(0)
        spreads = centred.std(axis=0)
        standard = centred / np.where(spreads > 1e-12, spreads, np.inf)
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        means = np.array([standard[labels == label].mean(axis=0) for label in range(len(sizes))])
        residuals = standard - means[labels]
        within = residuals.T @ residuals / len(labels) + RIDGE * np.eye(len(bits))
        return cls(within, means.T * np.sqrt(sizes / len(labels)), bits)

    @classmethod
    def of_problem(cls, problem: Problem) -> Self:
        """On the prepared table. The classes of a regression are the fifths of its values."""
        matrix, features = problem.trainer.preparation.matrix(problem.data.frame)
        return cls.of_matrix(matrix, problem.data.target.strata, problem.constraints.bit_of_feature[features])

    def measure(self, mask: Masks) -> float:
        columns = np.flatnonzero(np.append(mask, True)[self.bits])
        offsets = self.offsets[columns]
        return float(np.vdot(offsets, np.linalg.solve(self.within[columns][:, columns], offsets)))

    def whole(self) -> "Inverted":
        precision = np.linalg.inv(self.within)
        weights = precision @ self.offsets
        return Inverted(precision, weights, self.bits, float(np.vdot(self.offsets, weights)))


class Inverted(NamedTuple):
    """A subset with the inverse of its covariance, from which that of a smaller subset follows cheaply."""

    precision: Matrix
    weights: Matrix  # the precision times the offsets
    bits: NDArray[np.intp]
    value: float

    def losses(self, bits: NDArray[np.intp]) -> NDArray[Any]:
        """How far the criterion falls without each of these bits."""
        alone = np.einsum("ck,ck->c", self.weights, self.weights) / self.precision.diagonal()
        losses = np.bincount(self.bits + 1, alone)[bits + 1]
        for place in np.flatnonzero(np.bincount(self.bits + 1)[bits + 1] > 1):
            own = np.flatnonzero(self.bits == bits[place])
            weights = self.weights[own]
            losses[place] = np.vdot(weights, np.linalg.solve(self.precision[own][:, own], weights))
        return losses

    def without(self, bit: int, loss: float) -> "Inverted":
        is_own = self.bits == bit
        rows, others = self.precision[is_own], ~is_own
        cross = rows[:, others]
        ratios = (cross / rows[:, is_own] if len(rows) == 1 else np.linalg.solve(rows[:, is_own], cross)).T
        return Inverted(
            self.precision[others][:, others] - ratios @ cross,
            self.weights[others] - ratios @ self.weights[is_own],
            self.bits[others],
            self.value - loss,
        )
