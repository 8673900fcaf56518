"""Branch and bound: the subset of one size whose classes lie furthest apart."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.problem.problem import Problem
from featurefront.problem.separation import Inverted, Separation
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.state import Saved

MOST_COLUMNS = 400
MOST_WORK = 100_000  # nodes of a narrow table, which take some seconds
_COLUMNS_THAT_DOUBLE_THE_WORK = 60
_MOST_SIZES = 20


class _Branch(NamedTuple):
    """The subsets of `parent` that lack `dropped`, have all of `taken`, and may have any of `free`."""

    parent: Inverted
    dropped: int
    loss: float
    taken: NDArray[np.intp]
    free: NDArray[np.intp]


class Tree:
    """No subset beats a set that holds it, so a branch is cut once its whole set is no better than the best.

    A node ranks its free bits by how much each would be missed. Its first subset takes the leading bits that
    fit, and its i-th branch takes those before the i-th and drops that one. Forward selection gives the
    first subset to beat.
    """

    def __init__(self, criterion: Separation, space: Space) -> None:
        self.criterion, self.space = criterion, space
        self.best: Masks = np.zeros(space.n_bits, bool)
        self.value = -math.inf
        self.n_visited = 0  # values of the criterion that were computed, bounds included

    def solve(self, most_work: float = MOST_WORK, deadline: float = math.inf) -> bool:
        """Whether `best` was proven within these limits."""
        self._start_greedily(deadline)
        work, bits = 0.0, np.arange(self.space.n_bits)
        stack = self._branches(self.criterion.whole(), bits[:0], bits)
        while stack:
            parent, dropped, loss, taken, free = stack.pop()
            if parent.value - loss <= self.value:
                continue
            work += 1 + (len(parent.bits) / _COLUMNS_THAT_DOUBLE_THE_WORK) ** 2
            work += (len(parent.bits) - len(taken) - len(free)) / 10  # bits of several columns are slower
            if work > most_work or time.monotonic() > deadline:
                return False
            stack += self._branches(parent.without(dropped, loss), taken, free)
        return True

    def _branches(self, node: Inverted, taken: NDArray[np.intp], free: NDArray[np.intp]) -> list[_Branch]:
        sizes, room = self.space.sizes, self.space.most - self.space.sizes[taken].sum()
        if sizes[free].sum() <= room:
            self._offer(np.concatenate([taken, free]))
            return []
        losses = node.losses(free)
        self.n_visited += len(free)
        order = np.argsort(-losses, kind="stable")
        free, losses = free[order], losses[order]
        totals = sizes[free].cumsum()
        n_fitting = int(totals.searchsorted(room, "right"))
        is_full = n_fitting > 0 and totals[n_fitting - 1] == room
        if is_full and node.value - losses[n_fitting] > self.value:
            self._offer(np.concatenate([taken, free[:n_fitting]]))
        return [
            _Branch(
                node, free[place], losses[place], np.concatenate([taken, free[:place]]), free[place + 1 :]
            )
            for place in range(n_fitting + (not is_full))
            if node.value - losses[place] > self.value
        ]

    def _offer(self, bits: NDArray[np.intp]) -> float:
        mask = np.zeros(self.space.n_bits, bool)
        mask[bits] = True
        value = self.criterion.measure(mask)
        self.n_visited += 1
        if value > self.value and self.space.least <= self.space.sizes[bits].sum():
            self.best, self.value = mask, value
        return value

    def _start_greedily(self, deadline: float) -> None:
        sizes, taken = self.space.sizes, np.empty(0, np.intp)
        while len(taken) < _MOST_SIZES and time.monotonic() < deadline:
            free = np.setdiff1d(np.flatnonzero(sizes <= self.space.most - sizes[taken].sum()), taken)
            if not len(free):
                break
            taken = np.append(taken, free[np.argmax([self._offer(np.append(taken, bit)) for bit in free])])
        start = np.isin(np.arange(len(sizes)), taken)[None]
        self._offer(np.flatnonzero(self.space.repair(start, np.random.default_rng(0))[0]))


class BranchAndBound(Algorithm):
    """Asks for one subset for each of `sizes`: the tree's best. The error plays no part in finding it."""

    default_budget: ClassVar[int | None] = None
    saved: ClassVar[Saved] = {"n_solved": None}

    def __init__(
        self,
        space: Space,
        n_objectives: int,
        rng: np.random.Generator,
        tuning: Tuning,
        criterion: Separation,
        sizes: Sequence[int],
        max_time: float | None = None,
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self._criterion, self._sizes, self._max_time = criterion, sizes, max_time
        self.n_solved = 0

    def ask(self) -> Masks:
        if self.n_solved == len(self._sizes):
            return np.empty((0, self.space.n_bits), bool)
        size = self._sizes[self.n_solved]
        tree = Tree(self._criterion, replace(self.space, most=size))
        deadline = time.monotonic() + (self._max_time or math.inf)
        if not tree.solve(MOST_WORK / len(self._sizes), deadline):
            notify(Finding("not_proven", facts={"subsets": tree.n_visited}))
        return tree.best[None]

    def tell(self, objectives: Objectives) -> None:
        self.n_solved += len(objectives)


def fixed_size(space: Space) -> list[int]:
    if space.least != space.most and (space.least > 1 or space.most == space.sizes.sum()):
        raise InputError(
            "branch_and_bound finds the best subset of one size. Set max_features to that size, below the "
            "number of usable features, and leave min_features alone or set it to the same."
        )
    return [space.most]


def small_sizes(space: Space) -> list[int]:
    return [total for total in space.counts_by_total if total][:_MOST_SIZES]


def criterion_of(problem: Problem) -> Separation:
    usable = problem.data.frame.loc[:, problem.constraints.usable]
    n_columns = usable.shape[1] + int((usable.select_dtypes(exclude="number").nunique() - 1).sum())
    if n_columns > MOST_COLUMNS:
        raise InputError(
            f"branch_and_bound takes at most {MOST_COLUMNS} columns, counting each level of a categorical "
            f"one; this table has {n_columns:,}. Exclude columns, or choose floating_forward."
        )
    return Separation.of_problem(problem)
