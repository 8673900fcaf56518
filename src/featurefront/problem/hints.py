"""What can be told about features without scoring a subset."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from featurefront.problem.problem import Problem
from featurefront.problem.tall import some_rows

Matrix = NDArray[np.float64]

_MOST_ROWS = 2000
_MOST_CELLS = 4_000_000
_MOST_PRODUCTS = 2e10
_N_PAIRS = 32
_N_NEIGHBORS = 10


class Hints(NamedTuple):
    """Over the bits of a problem's space."""

    ranks: NDArray[np.intp]  # by relevance to the target, from 0 for the most relevant
    pairs: NDArray[np.intp]  # the two bits of each pair whose product says most about the target
    increments: Matrix  # what each bit adds to each scaled objective, at most; 0 for the error
    error_axis: int
    size_axis: int  # -1 if the size is no objective
    is_slow: bool  # whether scoring is so slow that a search should learn from small batches


def gather_hints(problem: Problem) -> Hints:
    matrix, features, strata = _sample_with_strata(problem)
    n_features, constraints = len(problem.feature_names), problem.constraints
    ranks = []
    for scores in (class_separation(matrix, strata), relief(matrix, strata)):
        by_feature = np.full(n_features, -np.inf)
        np.maximum.at(by_feature, features, np.round(scores, 9))
        ranks.append(_ranks(-constraints.per_bit(by_feature)))
    objectives = problem.objectives
    increments = [problem.free_objectives.per_feature(name) for name in objectives]
    return Hints(
        ranks=_ranks(np.minimum(*ranks) + np.maximum(*ranks) / n_features),
        pairs=_interacting_bits(problem, matrix, features, strata),
        increments=np.column_stack([constraints.per_bit(each, np.add) for each in increments]),
        error_axis=problem.error_axis,
        size_axis=objectives.index("n_features") if "n_features" in objectives else -1,
        is_slow=problem.scorer.seconds(1) > 0.002,
    )


def leading_bits(problem: Problem, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """At most that many bits, and the pairs of `Hints`. Ranking takes time, so it is done only to choose."""
    if problem.space.n_bits <= count:
        return np.arange(problem.space.n_bits), _interacting_bits(problem, *_sample_with_strata(problem))
    hints = gather_hints(problem)
    return np.argsort(hints.ranks)[:count], hints.pairs


def _interacting_bits(
    problem: Problem, matrix: Matrix, features: NDArray[np.intp], strata: NDArray[np.intp]
) -> NDArray[np.intp]:
    pairs = problem.constraints.bit_of_feature[features[interacting_pairs(matrix, strata)]]
    return pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]


def shortlist(problem: Problem) -> NDArray[np.intp]:
    """The bits that are worth trying, the most promising first."""
    if (features := problem.scorer.shortlist()) is None:
        return np.argsort(gather_hints(problem).ranks)
    bits = problem.constraints.bit_of_feature[features]
    return pd.unique(np.concatenate([bits[bits >= 0], np.arange(problem.space.n_bits)]))


def paired_bits(problem: Problem) -> NDArray[np.intp]:
    """The pairs of bits that the scorer knows to act together."""
    pairs = problem.constraints.bit_of_feature[problem.scorer.pairs()]
    return pairs[(pairs >= 0).all(axis=1)]


def single_evidence(problem: Problem) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each bit's rank by the F-test, and whether it is significant at a false discovery rate of 5%."""
    matrix, features, strata = _sample_with_strata(problem)
    by_feature = np.zeros(len(problem.feature_names))
    np.maximum.at(by_feature, features, np.round(class_separation(matrix, strata), 9))
    shares, between = problem.constraints.per_bit(by_feature), max(1, strata.max())
    chances = stats.beta.sf(shares, between / 2, max(1, len(strata) - between - 1) / 2)
    return _ranks(-shares), stats.false_discovery_control(chances) < 0.05


def sample_matrix(problem: Problem) -> tuple[Matrix, NDArray[np.intp], NDArray[np.intp]]:
    """Enough prepared rows to judge columns by; each column's feature; and which rows they are."""
    n_rows = min(_MOST_ROWS, max(100, _MOST_CELLS // len(problem.feature_names)))
    rows = some_rows(problem, n_rows, np.random.default_rng(problem.seed), None)
    matrix, features = problem.trainer.preparation.matrix(problem.data.frame.take(rows))
    return np.nan_to_num(matrix), features, rows


def _sample_with_strata(problem: Problem) -> tuple[Matrix, NDArray[np.intp], NDArray[np.intp]]:
    matrix, features, rows = sample_matrix(problem)
    return matrix, features, np.unique(problem.data.target.strata[rows], return_inverse=True)[1]


def _ranks(values: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.argsort(np.argsort(values, kind="stable"))


def _standardised(matrix: Matrix) -> Matrix:
    centred = matrix - matrix.mean(axis=0)
    spreads = centred.std(axis=0)
    return centred / np.where(spreads > 1e-12, spreads, np.inf)


def class_separation(matrix: Matrix, labels: NDArray[np.intp]) -> NDArray[np.float64]:
    """The share of each column's variance that lies between the classes."""
    members = (labels == np.unique(labels)[:, None]).astype(np.float64)
    return ((members @ _standardised(matrix)) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0) / len(
        labels
    )


def relief(matrix: Matrix, labels: NDArray[np.intp]) -> NDArray[np.float64]:
    """After ReliefF: how much more a column differs to the nearest rows of other classes than of the same.

    Since neighbours are found in all the columns, it also sees columns that matter only together.
    """
    norms = np.einsum("rc,rc->r", matrix, matrix)
    # Rounded, and with ties broken by the row, so that every processor finds the same neighbours.
    distances = np.round(1e6 * (norms[:, None] + norms - 2 * matrix @ matrix.T))
    distances += np.arange(len(matrix)) / len(matrix)
    np.fill_diagonal(distances, np.inf)
    is_same, scores = labels[:, None] == labels, np.zeros(matrix.shape[1])
    n_nearest = min(_N_NEIGHBORS, len(matrix))
    for sign, is_candidate in ((1, ~is_same), (-1, is_same)):
        among = np.where(is_candidate, distances, np.inf)
        nearest = np.argpartition(among, n_nearest - 1, axis=1)[:, :n_nearest]
        is_found = np.isfinite(np.take_along_axis(among, nearest, axis=1))
        for others in np.where(is_found, nearest, np.arange(len(matrix))[:, None]).T:
            scores += sign * np.abs(matrix - matrix[others]).sum(axis=0) / max(1, is_found.sum())
    return scores


def interacting_pairs(matrix: Matrix, labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """The pairs of columns whose product best tells the largest class from the rest, as in an XOR."""
    n_rows, n_columns = matrix.shape
    if n_columns < 2 or n_rows * n_columns**2 > _MOST_PRODUCTS:
        return np.empty((0, 2), np.intp)
    # Whole numbers, whose sums are exact in float32 and so the same on any processor.
    levels = np.round(np.clip(_standardised(matrix), -2, 2) * 8).astype(np.float32)
    is_largest = labels == np.bincount(labels).argmax()
    contrast = np.round(16 * (is_largest - is_largest.mean())).astype(np.float32)
    partners, strengths = np.zeros(n_columns, np.intp), np.zeros(n_columns)
    for start in range(0, n_columns, 512):
        products = np.abs((levels[:, start : start + 512].T * contrast) @ levels[:, start:])
        products[np.tril_indices(len(products))] = -1
        partners[start : start + 512] = start + products.argmax(axis=1)
        strengths[start : start + 512] = products.max(axis=1)
    firsts = np.argsort(-strengths, kind="stable")[: min(_N_PAIRS, n_columns - 1)]
    return np.column_stack([firsts, partners[firsts]])
