"""Cross-validated error of the built-in k-NN."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from featurefront.neighbors import Voter, lay_out_folds, lay_out_split
from featurefront.problem.folds import Split
from featurefront.problem.space import Masks
from featurefront.tables.points import Points
from featurefront.tables.target import Target

_MOST_VOTES_AT_ONCE = 2**19


class KernelScorer:
    """Splits that together test every row once, each on all the other rows, take one pass of the kernel."""

    def __init__(
        self, points: Points, target: Target, splits: list[Split], n_neighbors: int, n_threads: int
    ) -> None:
        self._voters, rows, folds = [], [], []
        for numbers in _passes(splits, len(points)):
            if len(numbers) > 1:
                fold_of_row = np.empty(len(points), np.intp)
                for fold, number in enumerate(numbers):
                    fold_of_row[splits[number].test] = fold
                layout, order = lay_out_folds(
                    points, target.labels, fold_of_row, len(target.classes), n_neighbors
                )
                folds.append(numbers[0] + fold_of_row[order])
            else:
                train, order = splits[numbers[0]]
                layout = lay_out_split(
                    points.take(train),
                    target.labels[train],
                    points.take(order),
                    len(target.classes),
                    n_neighbors,
                )
                folds.append(np.full(len(order), numbers[0]))
            self._voters.append(Voter(layout, n_threads))
            rows.append(order)
        self._truth = target.labels[np.concatenate(rows)].astype(np.int32)
        fold_of_query = np.concatenate(folds)
        self._weights, self._whole = _whole_weights(np.bincount(fold_of_query)[fold_of_query] * len(splits))
        self.pairs = sum(len(train) * len(test) for train, test in splits)

    def errors(self, masks: Masks) -> NDArray[np.float64]:
        step = max(1, _MOST_VOTES_AT_ONCE // len(self._truth))
        return np.concatenate([self._errors(masks[at : at + step]) for at in range(0, len(masks), step)])

    def _errors(self, masks: Masks) -> NDArray[np.float64]:
        wrong = np.hstack([voter.predict(masks) for voter in self._voters]) != self._truth
        return np.round(np.einsum("mq,q->m", wrong, self._weights) / self._whole, 14)


def _whole_weights(denominators: NDArray[np.intp]) -> tuple[NDArray[np.float64], int]:
    """The weights 1 / denominators as whole numbers over a common one, so that equal errors are equal."""
    whole = min(math.lcm(*np.unique(denominators).tolist()), 2**52)
    return np.round(whole / denominators), whole


def _passes(splits: list[Split], n_rows: int) -> Iterator[range]:
    """Runs of splits that are the folds of one partition; any other split by itself."""
    start = 0
    while start < len(splits):
        tested, stop = np.zeros(n_rows, np.intp), start
        while stop < len(splits) and not tested.all() and _uses_each_row_once(splits[stop], n_rows):
            tested[splits[stop].test] += 1
            stop += 1
            if tested.max() > 1:
                break
        stop = stop if (tested == 1).all() else start + 1
        yield range(start, stop)
        start = stop


def _uses_each_row_once(split: Split, n_rows: int) -> bool:
    return bool((np.bincount(np.concatenate(split), minlength=n_rows) == 1).all())
