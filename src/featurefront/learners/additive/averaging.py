"""The average of all additive models, each weighted by how well the data supports its features.

A Gibbs sampler for a spike-and-slab prior on whole terms (George and McCulloch 1993), on a Gram matrix.
"""

from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled

_PENALTIES = np.geomspace(1e-5, 1e7, 73)
_SLAB = 0.05  # the prior guess of a shape's variance over that of the noise


class Moments(NamedTuple):
    """All that least squares needs of the rows."""

    gram: Floats
    products: Floats  # of shape (outputs, shapes)
    squares: float  # of the responses
    n_rows: float  # effective


class Ridge(NamedTuple):
    penalty: float
    log_evidence: float
    coefficients: Floats


def ridge_by_evidence(moments: Moments) -> Ridge:
    """With the penalty under which the responses are likeliest."""
    variances, directions = np.linalg.eigh(moments.gram)
    variances, rotated = variances.clip(0), moments.products @ directions
    explained = ((rotated**2).sum(axis=0) / (variances + _PENALTIES[:, None])).sum(axis=1)
    left = np.maximum(moments.squares - explained, 1e-9 * moments.squares)
    costs = (moments.n_rows - 1) * np.log(left) + np.log1p(variances / _PENALTIES[:, None]).sum(axis=1)
    penalty = float(_PENALTIES[costs.argmin()])
    return Ridge(penalty, -len(rotated) * costs.min() / 2, rotated / (variances + penalty) @ directions.T)


class Average(NamedTuple):
    coefficients: Floats
    inclusion: Floats  # the chance that each feature has any effect
    penalty: float
    noise: float  # the variance of one response


def average_models(
    moments: Moments, starts: Rows, n_features: int, first: Floats, n_sweeps: int, seed: int
) -> Average:
    """The shapes of one feature are uncorrelated. `n_features` also counts those that were screened out."""
    mean, inclusion, is_in = np.zeros_like(first), np.zeros(len(starts) - 1), np.ones(len(starts) - 1, bool)
    state = first.copy(), first @ moments.gram, is_in
    return Average(
        mean, inclusion, *_sample(*moments, starts, n_features, *state, mean, inclusion, n_sweeps, seed)
    )


@compiled
def _sample(
    gram: Floats,
    products: Floats,
    squares: float,
    n_rows: float,
    starts: Rows,
    n_features: int,
    drawn: Floats,
    fitted: Floats,  # the drawn coefficients times the Gram matrix
    is_in: Masks,
    mean: Floats,
    inclusion: Floats,
    n_sweeps: int,
    seed: int,
) -> tuple[float, float]:
    """Fills `mean` and `inclusion`.

    Every draw is a gamma's or a normal's, as each kind takes long to compile.
    """
    np.random.seed(seed)  # noqa: NPY002  (Numba's own, for this thread)
    n_outputs, width = products.shape
    n_skipped = n_sweeps // 5
    penalty = mean_penalty = mean_noise = 0.0
    for sweep in range(n_sweeps):
        size, left, n_shapes, n_in = 0.0, squares, 0, 0
        for feature in range(len(is_in)):
            n_in += is_in[feature]
            for shape in range(starts[feature], starts[feature + 1] if is_in[feature] else 0):
                for output in range(n_outputs):
                    size += drawn[output, shape] ** 2
                    left -= drawn[output, shape] * (2 * products[output, shape] - fitted[output, shape])
                    n_shapes += 1
        dof = max(1.0, n_rows - 1) * n_outputs + n_shapes * (sweep > 0)
        noise = (max(left, 1e-9 * squares) + size * penalty) / np.random.gamma(dof / 2, 2.0)  # noqa: NPY002
        penalty = np.random.gamma(n_shapes / 2 + 1, 2.0) / (size / noise + 2 * _SLAB)  # noqa: NPY002
        odds = np.random.gamma(1.0 + n_in, 1.0) / np.random.gamma(1.0 + n_features - n_in, 1.0)  # noqa: NPY002
        weight = (sweep >= n_skipped) / (n_sweeps - n_skipped)
        mean_penalty += weight * penalty
        mean_noise += weight * noise
        for feature in range(len(is_in)):
            log_odds = np.log(odds)
            for shape in range(starts[feature], starts[feature + 1]):
                own = gram[shape, shape]
                log_odds -= n_outputs / 2 * np.log1p(own / penalty)
                for output in range(n_outputs):
                    pull = products[output, shape] - fitted[output, shape] + own * drawn[output, shape]
                    log_odds += pull**2 / (2 * noise * (own + penalty))
            chance = 1 / (1 + np.exp(-max(log_odds, -700.0)))
            was_in, is_in[feature] = is_in[feature], np.random.random() < chance  # noqa: NPY002
            inclusion[feature] += weight * chance
            for shape in range(starts[feature], starts[feature + 1]):
                own = gram[shape, shape]
                for output in range(n_outputs):
                    pull = products[output, shape] - fitted[output, shape] + own * drawn[output, shape]
                    mean[output, shape] += weight * chance * pull / (own + penalty)
                    if was_in or is_in[feature]:
                        scatter = np.random.normal(0.0, 1.0) * np.sqrt(noise / (own + penalty))  # noqa: NPY002
                        change = is_in[feature] * (pull / (own + penalty) + scatter) - drawn[output, shape]
                        drawn[output, shape] += change
                        row, sums = gram[shape], fitted[output]
                        for other in range(width):
                            sums[other] += change * row[other]
    return mean_penalty, mean_noise
