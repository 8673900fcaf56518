"""Cross-validated error of the built-in k-NN."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Masks, Split
from featurefront.learners.learner import Scorer
from featurefront.learners.neighbors import Voter, lay_out_folds, lay_out_split
from featurefront.learners.neighbors.metrics import OF_SHARES, OF_WINNERS, Queries
from featurefront.tables.points import Points
from featurefront.targets.classes import Classes

_MOST_VOTES_AT_ONCE = 2**19
_MOST_MASK_CELLS_AT_ONCE = 2**22
# A nominal core, from which budgets are set. It is a constant so that a seed gives one result anywhere.
_PAIR_COLUMNS_A_SECOND = 5e10
_COLUMNS_OF_OVERHEAD = 9
_SECONDS_OF_OVERHEAD = 3e-6


class KernelScorer(Scorer):
    """Splits that together test every row once, each on all the other rows, take one pass of the kernel."""

    def __init__(
        self,
        points: Points,
        target: Classes,
        splits: list[Split],
        scoring: str,
        n_neighbors: int,
        n_threads: int,
    ) -> None:
        self.n_workers = n_threads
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
        truth, n_classes = target.labels[np.concatenate(rows)], len(target.classes)
        self._queries = Queries(truth, np.concatenate(folds), n_classes, target.positive)
        self._scoring, self._metric = scoring, (OF_WINNERS | OF_SHARES)[scoring]
        self._votes_a_subset = len(truth) * (n_classes if scoring in OF_SHARES else 1)
        self._pairs = sum(len(train) * len(test) for train, test in splits)

    def seconds(self, n_features: float) -> float:
        """The nominal time to score a subset of this size."""
        return (
            self._pairs * (n_features + _COLUMNS_OF_OVERHEAD) / _PAIR_COLUMNS_A_SECOND + _SECONDS_OF_OVERHEAD
        )

    def errors(self, masks: Masks) -> NDArray[np.float64]:
        step = max(
            1, min(_MOST_VOTES_AT_ONCE // self._votes_a_subset, _MOST_MASK_CELLS_AT_ONCE // masks.shape[1])
        )
        parts = [self._errors(masks[at : at + step]) for at in range(0, len(masks), step)]
        return np.round(np.concatenate([np.empty(0), *parts]), 12) + 0.0  # the sum turns -0 into 0

    def _errors(self, masks: Masks) -> NDArray[np.float64]:
        return self._metric(self._votes(masks), self._queries)

    def split_errors(self, masks: Masks) -> NDArray[np.float64]:
        """The error of each mask in each split, of shape (masks, splits)."""
        parts = self._queries.by_fold()
        each_votes = (self._votes(mask[None]) for mask in masks)
        return np.array(
            [[self._metric(votes[:, rows], part)[0] for rows, part in parts] for votes in each_votes]
        )

    def _votes(self, masks: Masks) -> NDArray[Any]:
        ask = Voter.shares if self._scoring in OF_SHARES else Voter.predict
        passes = [ask(voter, masks) for voter in self._voters]
        return passes[0] if len(passes) == 1 else np.concatenate(passes, axis=1)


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
