"""The mean and the covariance of columns with gaps, by the EM algorithm for a normal distribution."""

import numpy as np

from featurefront.arrays import Floats, Masks, Rows

_N_ROUNDS = 8
_FLOOR = 1e-7  # of any direction's variance, so that copies of a column can be solved for
_MOST_WORK = 2 * 10**7  # multiplications a round


def mean_and_covariance(values: Floats, is_absent: Masks, weights: Floats) -> tuple[Floats, Floats]:
    """Of shape (rows, columns). Each column has about the mean 0 and the variance 1, and 0 for a gap."""
    counts = is_absent.sum(axis=1)
    step = 1 + int((counts.astype(float) ** 3).sum() // _MOST_WORK)
    values, is_absent, counts, weights = (
        values[::step].copy(),
        is_absent[::step],
        counts[::step],
        weights[::step],
    )
    weights, width = weights / weights.sum(), values.shape[1]
    groups = [_gaps_of(is_absent, np.flatnonzero(counts == count)) for count in np.unique(counts[counts > 0])]
    doubt = np.diag(weights @ is_absent)
    for done in range(1, _N_ROUNDS + 1):
        mean = weights @ values
        centred = values - mean
        covariance = (centred.T * weights) @ centred + doubt + _FLOOR * np.eye(width)
        if not groups or done == _N_ROUNDS:
            break
        precision, doubt = np.linalg.inv(covariance), np.zeros((width, width))
        pulls = centred @ precision
        for rows, columns in groups:
            pairs = columns[:, :, None] * width + columns[:, None, :]
            left = np.linalg.inv(precision.take(pairs))
            values[rows, columns] -= (left @ pulls[rows, columns][:, :, None])[:, :, 0]
            sums = np.bincount(pairs.ravel(), (left * weights[rows, None]).ravel(), width**2)
            doubt += sums.reshape(width, width)
    return mean, (covariance + covariance.T) / 2


def _gaps_of(is_absent: Masks, rows: Rows) -> tuple[Rows, Rows]:
    """For rows with equally many gaps: the rows, and each one's absent columns."""
    return rows[:, None], np.nonzero(is_absent[rows])[1].reshape(len(rows), -1)
