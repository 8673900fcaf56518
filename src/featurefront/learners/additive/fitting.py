"""The final model: the target's own likelihood on all rows, under a ridge penalty chosen by evidence."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from featurefront.arrays import Floats
from featurefront.learners.additive.basis import Design
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_CELLS_OF_A_SAMPLE, _LEAST_SAMPLE = 2**22, 5000
_MOST_DENSE = 2**19  # cells
_MOST_ROUNDS, _MOST_STEPS, _MOST_TURNS = 12, 25, 8


class Fit(NamedTuple):
    intercept: Floats
    coefficients: Floats  # of shape (outputs, shapes)
    penalty: float


class _Problem:
    """Works along the design's principal axes, where the curvature is nearly diagonal.

    That makes a quasi-Newton method about as quick as Newton's, with no Hessian. On a tall table a sample
    gives the axes and the curvature, and all rows the loss and its gradient.
    """

    def __init__(self, design: Design, target: Target, likelihood: Likelihood, is_rough: bool) -> None:
        self.design, self.likelihood = design, likelihood
        width = int(design.starts[-1])
        most = max(_LEAST_SAMPLE, 2 * width, _CELLS_OF_A_SAMPLE // max(1, width))
        self.rows, self.inflation = balanced_sample(target.strata, most, seed=0)
        matrix = design.dense(self.rows)
        # Past some size, a pass over the rows' cells is quicker than a product with the matrix.
        is_large = matrix.size > _MOST_DENSE * len(likelihood.intercept) and width <= len(self.rows)
        self.is_whole = len(self.rows) == design.n_rows and not is_large
        if width > len(self.rows):  # the coefficients then lie in the span of the rows
            variances, mixes = np.linalg.eigh(matrix.T @ matrix)
            kept = variances > 1e-12 * variances[-1]
            self.axes = matrix @ (mixes[:, kept] / np.sqrt(variances[kept]))
            self.rotated = np.vstack(
                [np.ones(len(self.rows)), self.axes.T @ matrix]
            )  # the intercept comes first
        else:
            self.axes, precision = np.eye(width), np.float64 if self.is_whole and not is_rough else np.float32
            self.rotated = np.vstack([np.ones(len(self.rows)), matrix], dtype=precision)
            self.turn(likelihood.weights)

    def turn(self, curvatures: Floats) -> Floats:
        """To the principal axes under these curvatures of the rows. Returns the rotation."""
        shapes = self.rotated[1:]
        scaled = shapes * np.sqrt(curvatures[self.rows] * self.inflation).astype(shapes.dtype)
        rotation = np.linalg.eigh((scaled @ scaled.T).astype(float))[1]
        self.axes, self.rotated[1:] = self.axes @ rotation, rotation.T.astype(shapes.dtype) @ shapes
        return rotation

    def scores(self, point: Floats) -> Floats:
        if self.is_whole:
            return point.astype(self.rotated.dtype) @ self.rotated
        return self.design.times(point[:, 1:] @ self.axes.T) + point[:, :1]

    def curvature(self, scores: Floats) -> Floats:
        of_rows = (self.likelihood.curvature(scores)[:, self.rows] * self.inflation).astype(
            self.rotated.dtype
        )
        return np.einsum(
            "or,sr,sr->os", of_rows, self.rotated, self.rotated, optimize=len(scores) > 1
        ).astype(float)

    def minimise(self, point: Floats, curvature: Floats, penalty: float, precision: float) -> Floats:
        """Where some rows are nearly certain, the curvature moves far. Then the axes follow it."""
        if len(point) > 1:
            return self._descend(point, curvature, penalty, precision, _MOST_STEPS * _MOST_TURNS)[0]
        for _ in range(_MOST_TURNS):
            point, is_done = self._descend(point, curvature, penalty, precision, _MOST_STEPS)
            if is_done:
                break
            scores = self.scores(point)
            point[:, 1:] = point[:, 1:] @ self.turn(self.likelihood.curvature(scores)[0])
            curvature = self.curvature(scores)
        return point

    def _descend(
        self, start: Floats, curvature: Floats, penalty: float, precision: float, most: int
    ) -> tuple[Floats, bool]:
        penalties = np.append(0, np.full(start.shape[1] - 1, penalty))
        steps = 1 / np.sqrt(curvature + penalties + 1e-9)

        def loss_and_gradient(move: Floats) -> tuple[float, Floats]:
            point = start + steps * move.reshape(start.shape)
            loss, slopes = self.likelihood.loss(self.scores(point))
            if self.is_whole:
                gradient = slopes @ self.rotated.T
            else:
                gradient = np.column_stack([slopes.sum(axis=1), self.design.products(slopes) @ self.axes])
            return loss + (penalties * point**2).sum() / 2, (steps * (gradient + penalties * point)).ravel()

        options = {"gtol": precision, "ftol": 1e-15, "maxiter": most}
        found = minimize(
            loss_and_gradient, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
        )
        return start + steps * found.x.reshape(start.shape), found.nit < most


def fit_terms(
    design: Design,
    target: Target,
    likelihood: Likelihood,
    penalty: float | None = None,
    like: Fit | None = None,
    is_rough: bool = False,
) -> Fit:
    """MacKay's (1992) updates find the penalty: from that of a `like` fit on, or of one usual shape.

    A rough fit ends within a tenth of a standard error, for which single precision is enough.
    """
    problem, is_given = _Problem(design, target, likelihood, is_rough), penalty is not None
    point = np.column_stack(
        [likelihood.intercept, np.zeros((len(likelihood.intercept), problem.axes.shape[1]))]
    )
    penalty, dispersion = penalty or (like.penalty if like else 1 / likelihood.usual_variance), 1.0
    curvature = problem.curvature(problem.scores(point))
    for _ in range(_MOST_ROUNDS):
        point = problem.minimise(point, curvature, penalty, (0.1 if is_rough else 0.02) * dispersion**0.5)
        curvature = problem.curvature(scores := problem.scores(point))
        n_determined = float((curvature / (curvature + penalty))[:, 1:].sum())
        dispersion = likelihood.dispersion(scores, n_determined)
        size = float((point[:, 1:] ** 2).sum())
        better = dispersion * (n_determined + 1) / (size + likelihood.usual_variance)
        if is_given or abs(np.log(better / penalty)) < 0.1:
            break
        penalty = better
    precision = (1e-5 if problem.is_whole else 1e-2) * dispersion**0.5  # in standard errors
    point = point if is_rough else problem.minimise(point, curvature, penalty, precision)
    return Fit(point[:, 0], point[:, 1:] @ problem.axes.T, penalty)


def shrunk(fit: Fit, slope: float, design: Design, likelihood: Likelihood) -> Fit:
    """With smaller terms, and the intercept that keeps the mean prediction right."""
    if slope == 1:
        return fit
    terms = design.times(slope * fit.coefficients)

    def loss_and_gradient(intercept: Floats) -> tuple[float, Floats]:
        loss, slopes = likelihood.loss(terms + intercept[:, None])
        return loss, slopes.sum(axis=1)

    found = minimize(loss_and_gradient, fit.intercept, jac=True, method="L-BFGS-B", options={"ftol": 1e-14})
    return Fit(found.x, slope * fit.coefficients, fit.penalty)
