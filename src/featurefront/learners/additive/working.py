"""A fitted model's problem as least squares, in which further shapes can be weighed with no new fit."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.basis import Design
from featurefront.learners.additive.fitting import Fit
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_MOST_ROWS = 10_000
_RELATIVE_PENALTIES = np.geomspace(1e-7, 10, 33)  # of a block's largest curvature


class Block(NamedTuple):
    """Shapes that were weighed, with what the model has already taken out of them."""

    evidence: float  # the logarithm of the Bayes factor for them
    penalty: float  # under which they are likeliest
    shapes: Floats
    overlap: Floats  # with the model's own
    gram: Floats


class Working:
    """On a sample of the rows, each scaled by the root of its curvature."""

    def __init__(self, design: Design, fit: Fit, target: Target, likelihood: Likelihood) -> None:
        self.rows: Rows
        self.rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
        scores = design.times(fit.coefficients) + fit.intercept[:, None]
        self.scores, self._design_effect = scores[:, self.rows], target.design_effect
        self.roots = np.sqrt(likelihood.curvature(scores)[:, self.rows].mean(axis=0) * inflation).clip(1e-12)
        self.residuals = -likelihood.loss(scores)[1][:, self.rows] * inflation / self.roots
        matrix = np.vstack([np.ones(len(self.rows)), design.dense(self.rows)]) * self.roots
        penalties = np.append(1e-9, np.full(len(matrix) - 1, fit.penalty))
        self.factor = np.linalg.cholesky(matrix @ matrix.T + np.diag(penalties))  # of the Hessian
        self._spanned = solve_triangular(self.factor, matrix, lower=True, check_finite=False)
        self._dispersion = likelihood.dispersion(scores, float(self.leverages.sum()))
        self._first_squares = float(np.vdot(self.residuals, self.residuals)) + 1e-300
        self._has_dispersion = likelihood.dispersion(scores, 0) != 1

    @property
    def leverages(self) -> Floats:
        return np.asarray(np.einsum("sr,sr->r", self._spanned, self._spanned))

    @property
    def dispersion(self) -> float:
        share = np.vdot(self.residuals, self.residuals) / self._first_squares
        return float(self._dispersion * (share if self._has_dispersion else 1))

    def left_out_scores(self) -> Floats:
        """About what each row would get from the model fitted without it."""
        leverages = self.leverages.clip(0, 0.9)
        return self.scores - self.residuals / self.roots * leverages / (1 - leverages)

    def weigh(self, shapes: Floats) -> Block:
        """The noise is measured where the shapes are large, so that a few wild rows make no evidence."""
        shapes = shapes * self.roots
        overlap = self._spanned @ shapes.T
        gram = shapes @ shapes.T - overlap.T @ overlap
        sizes = np.einsum("sr,sr->r", shapes, shapes)
        noise = (self.residuals**2).mean(axis=0) @ sizes / (sizes.sum() + 1e-300) * self._design_effect
        variances, directions = np.linalg.eigh(gram)
        variances, pulls = variances.clip(0), ((self.residuals @ shapes.T @ directions) ** 2).sum(axis=0)
        penalties = _RELATIVE_PENALTIES[:, None] * (variances[-1] + 1e-12)
        evidence = pulls / max(noise, self.dispersion) / (variances + penalties)
        evidence = (evidence - len(self.residuals) * np.log1p(variances / penalties)).sum(axis=1) / 2
        return Block(float(evidence.max()), float(penalties[evidence.argmax(), 0]), shapes, overlap, gram)

    def add(self, block: Block) -> None:
        factor = np.linalg.cholesky(block.gram + block.penalty * np.eye(len(block.gram)))
        new = solve_triangular(
            factor, block.shapes - block.overlap.T @ self._spanned, lower=True, check_finite=False
        )
        change = solve_triangular(factor, block.shapes @ self.residuals.T, lower=True).T @ new
        self._spanned = np.vstack([self._spanned, new])
        self.residuals, self.scores = self.residuals - change, self.scores + change / self.roots
