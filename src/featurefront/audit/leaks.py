"""Columns that alone give the target away.

Rows are put in the order of a column. If the column decides the target, neighbours in that order agree on
it. Rows with equal values stand in a shuffled order, so that a table sorted by its target proves nothing.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Rows
from featurefront.audit.profiles import Profile
from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.targets.survival import Survival

FEWEST_ROWS = 20
MOST_MISTAKES = 0.03  # as a share of those made by always naming the largest class
MOST_UNEXPLAINED = 0.002  # of the variance of a continuous target's ranks
ROWS_PER_VALUE = 5  # with fewer, a column is no recoding of the target: it merely tells rows apart
LOG_ODDS_AGAINST_CHANCE = 12
SAMPLE_ROWS = 3_000
CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class _Neighbours:
    """Arrays with a row for each column, and an entry for each pair of neighbouring rows."""

    steps: NDArray[Any]  # in the target
    tied: Masks
    observed: Masks
    is_coarse: Masks  # one entry a column

    @classmethod
    def along(cls, columns: Floats, target: NDArray[Any]) -> "_Neighbours":
        order = np.argsort(columns, axis=1, kind="stable")
        values = np.take_along_axis(columns, order, axis=1)
        gaps = np.isnan(values)
        tied = (values[:, 1:] == values[:, :-1]) | gaps[:, :-1]
        is_coarse = ((~tied).sum(axis=1) + 1) * ROWS_PER_VALUE <= len(target)
        return cls(np.diff(target[order], axis=1), tied, ~gaps[:, 1:], is_coarse)


Test = Callable[[Floats, Masks, NDArray[Any], float], Masks]


def leaks(table: Examined) -> Iterator[Finding]:
    if (target := table.target) is None or len(table.usable) < FEWEST_ROWS:
        return
    names = deciding(table.profile, target.plain_values, not target.class_names)
    if isinstance(target, Survival):
        names += deciding(table.profile, target.is_event, False)
    if names:
        yield Finding("leak", tuple(dict.fromkeys(names)))


def deciding(profile: Profile, y: NDArray[Any], is_measured: bool) -> list[str]:
    """The columns whose values, thresholds or gaps each decide `y`."""
    if not (names := [*profile.numeric, *profile.levels]):
        return []
    test: Test
    labels = pd.factorize(y)[0]
    if is_measured and labels.max() >= 10:
        test, target = _decides_number, pd.Series(y).rank().to_numpy()
    elif is_beyond_chance(labels, len(names)):
        test, target = _decides_class, labels
    else:
        return []
    codes = [np.where(each.codes < 0, np.nan, each.codes) for each in profile.levels.values()]
    columns = np.vstack([profile.numbers, *codes])
    return [
        names[place] for place in _search(test, columns, np.arange(len(names)) < len(profile.numeric), target)
    ]


def is_beyond_chance(labels: Rows, n_columns: int) -> bool:
    """Whether there are so many ways to order the labels that no column will sort them by luck."""
    sizes = np.bincount(labels).tolist()
    orders = math.lgamma(len(labels) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    odds = orders - math.lgamma(len(sizes) + 1) - math.log(n_columns)
    return len(labels) - max(sizes) >= 5 and odds >= LOG_ODDS_AGAINST_CHANCE


def _search(test: Test, columns: Floats, ordered: Masks, target: NDArray[Any]) -> Rows:
    """A lenient test on a sample of the rows spares most columns of a tall table their sorting."""
    shuffled = np.random.default_rng(0).permutation(len(target))
    stages = [(shuffled[:SAMPLE_ROWS], 10.0)] if len(target) > SAMPLE_ROWS else []
    found = np.arange(len(columns))
    for rows, leniency in [*stages, (shuffled, 1.0)]:
        blocks = np.array_split(found, 1 + len(found) * len(rows) // CELLS_AT_ONCE)
        passed = [
            test(columns[np.ix_(block, rows)], ordered[block], target[rows], leniency) for block in blocks
        ]
        found = found[np.concatenate(passed)]
    return found


def _decides_class(columns: Floats, ordered: Masks, labels: NDArray[Any], leniency: float) -> Masks:
    sizes = np.bincount(labels)
    allowed = leniency * MOST_MISTAKES * (len(labels) - sizes.max())
    pairs = _Neighbours.along(columns, labels)
    differ = pairs.steps != 0
    by_thresholds = differ.sum(axis=1) - (np.count_nonzero(sizes) - 1) <= allowed
    # A stray label among equal values disagrees with both its neighbours. A value that occurs once might
    # have had any label, so it counts as much as a guess would.
    alone = ~np.pad(pairs.tied, ((0, 0), (1, 0))) & ~np.pad(pairs.tied, ((0, 0), (0, 1)))
    mistakes = (differ & pairs.tied).sum(axis=1) / 2 + alone.sum(axis=1) * (1 - sizes.max() / len(labels))
    return (ordered & by_thresholds) | (pairs.is_coarse & (mistakes <= allowed))


def _decides_number(columns: Floats, ordered: Masks, ranks: NDArray[Any], leniency: float) -> Masks:
    pairs = _Neighbours.along(columns, ranks)
    compared = pairs.observed & (ordered[:, None] | pairs.tied)
    count = compared.sum(axis=1)
    unavoidable = np.square(np.diff(np.sort(ranks))).sum() * ordered
    excess = (np.square(pairs.steps) * compared).sum(axis=1) - unavoidable
    is_smooth = excess <= leniency * MOST_UNEXPLAINED * 2 * ranks.var() * count
    return is_smooth & (count * 2 >= len(ranks)) & (ordered | pairs.is_coarse)
