"""A fitted model's problem as least squares, in which further shapes can be weighed with no new fit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.basis import Design
from featurefront.learners.additive.fitting import Fit
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

Singles = NDArray[np.float32]

_MOST_ROWS = 10_000
_RELATIVE_PENALTIES = np.geomspace(1e-5, 10, 25)  # of a block's largest curvature


class Block(NamedTuple):
    """Shapes that were weighed, with what the model has already taken out of them."""

    evidence: float  # the logarithm of the Bayes factor for them
    penalty: float  # under which they are likeliest
    shapes: Singles
    overlap: Singles  # with the model's own
    gram: Floats


class Working:
    """On a sample of the rows, each scaled by the root of its curvature."""

    def __init__(self, design: Design, fit: Fit, target: Target, likelihood: Likelihood) -> None:
        self.rows: Rows
        self.rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
        scores = design.times(fit.coefficients) + fit.intercept[:, None]
        self._design_effect = target.design_effect
        self.roots = np.sqrt(likelihood.curvature(scores)[:, self.rows].mean(axis=0) * inflation).clip(1e-12)
        self.residuals = -likelihood.loss(scores)[1][:, self.rows] * inflation / self.roots
        matrix = np.vstack([np.ones(len(self.rows)), design.dense(self.rows)]) * self.roots
        penalties = np.append(1e-9, np.full(len(matrix) - 1, fit.penalty))
        self.factor = np.linalg.cholesky(matrix @ matrix.T + np.diag(penalties))  # of the Hessian
        self._matrix, inverse = matrix, solve_triangular(self.factor, np.eye(len(matrix)), lower=True)
        self._inverse, n_determined = inverse, len(matrix) - float((inverse**2).sum(axis=0) @ penalties)
        self._dispersion = likelihood.dispersion(scores, n_determined)
        self._first_squares = float(np.vdot(self.residuals, self.residuals)) + 1e-300
        self._has_dispersion = likelihood.dispersion(scores, 0) != 1

    @cached_property
    def _spanned(self) -> Singles:
        """The model's shapes, about orthonormal. Single precision is enough to weigh others."""
        return (self._inverse @ self._matrix).astype(np.float32)

    @property
    def leverages(self) -> Floats:
        return np.einsum("sr,sr->r", self._spanned, self._spanned).astype(float)

    @property
    def dispersion(self) -> float:
        share = np.vdot(self.residuals, self.residuals) / self._first_squares
        return float(self._dispersion * (share if self._has_dispersion else 1))

    def weigh(self, shapes: Floats) -> Block:
        own = (shapes * self.roots).astype(np.float32)
        return self.weigh_again(
            Block(0, 0, own, np.empty((0, len(own)), own.dtype), (own @ own.T).astype(float))
        )

    def weigh_again(self, block: Block) -> Block:
        """The noise is measured where the shapes are large, so that a few wild rows make no evidence."""
        shapes, new = block.shapes, self._spanned[len(block.overlap) :] @ block.shapes.T
        overlap, gram = np.vstack([block.overlap, new]), block.gram - new.T @ new
        sizes = np.einsum("sr,sr->r", shapes, shapes)
        noise = (self.residuals**2).mean(axis=0) @ sizes / (sizes.sum() + 1e-300) * self._design_effect
        variances, directions = np.linalg.eigh(gram)
        variances, pulls = (
            variances.clip(0),
            ((self.residuals.astype(np.float32) @ shapes.T @ directions) ** 2).sum(axis=0),
        )
        penalties = _RELATIVE_PENALTIES[:, None] * (variances[-1] + 1e-12)
        evidence = pulls / max(noise, self.dispersion) / (variances + penalties)
        evidence = (evidence - len(self.residuals) * np.log1p(variances / penalties)).sum(axis=1) / 2
        return Block(float(evidence.max()), float(penalties[evidence.argmax(), 0]), shapes, overlap, gram)

    def add(self, block: Block) -> None:
        variances, directions = np.linalg.eigh(block.gram)
        inverse = (directions / np.sqrt(variances.clip(0) + block.penalty)).T.astype(np.float32)
        new = inverse @ (block.shapes - block.overlap.T @ self._spanned)
        change = self.residuals.astype(np.float32) @ block.shapes.T @ inverse.T @ new
        self._spanned = np.vstack([self._spanned, new])
        self.residuals = self.residuals - change
