"""The training and test rows of each seed."""

import numpy as np
from numpy.typing import NDArray

from featurefront.data.folds import Split

TEST_SHARE = 0.3


def split_rows(labels: NDArray[np.intp], seed: int, max_rows: int | None = None) -> Split:
    """A stratified 70/30 split, of a stratified sample if there are over `max_rows` rows.

    Every class of the sample keeps a training row, so a class of one row is never tested.

    >>> [len(part) for part in split_rows(np.arange(100) % 2, seed=0, max_rows=50)]
    [35, 15]
    """
    rng = np.random.default_rng([seed, 2])  # a stream apart from those of the folds and the search
    rows = np.arange(len(labels))
    if max_rows is not None and max_rows < len(rows):
        rows = _draw(rows, labels, max_rows, rng)
    testable = rows[np.bincount(labels[rows])[labels[rows]] > 1]
    test = _draw(testable, labels, min(round(TEST_SHARE * len(rows)), len(testable) // 2), rng)
    return Split(np.setdiff1d(rows, test), test)


def _draw(
    rows: NDArray[np.intp], labels: NDArray[np.intp], count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Evenly spaced rows of a shuffle sorted by class: each class gets its share, to within one row."""
    by_class = rows[np.lexsort((rng.random(len(rows)), labels[rows]))]
    return np.sort(by_class[((np.arange(count) + rng.random()) * len(rows) / max(count, 1)).astype(np.intp)])
