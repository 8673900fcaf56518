"""Every admissible subset in turn, which proves the front."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from featurefront.compiling import compiled, inlined
from featurefront.messages import InputError
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.state import Saved

_SECONDS_THAT_ARE_FEW, _SECONDS_OF_A_RERUN = 20, 1
MOST_SUBSETS = 2**30
_MOST_BYTES_OF_A_BATCH = 2**21


class Exhaustive(Algorithm):
    """Small subsets first. It remembers only its place, so its memory does not grow with their number."""

    default_budget: ClassVar[int | None] = None
    repeats: ClassVar[bool] = False
    saved: ClassVar[Saved] = {"n_chosen": None, "chosen": None}

    def __init__(self, space: Space, n_objectives: int, rng: np.random.Generator, tuning: Tuning) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self.order = np.argsort(space.sizes, kind="stable")
        largest_totals = np.append(0, space.sizes[self.order[::-1]].cumsum())
        self.n_chosen = int(largest_totals.searchsorted(space.least))
        self.chosen = np.arange(
            space.n_bits
        )  # its first n_chosen are the next subset, as places in the order

    def ask(self) -> Masks:
        n_bits = self.space.n_bits
        masks = np.zeros((min(8192, 1 + _MOST_BYTES_OF_A_BATCH // (1 + n_bits)), n_bits), bool)
        totals = np.append(0, self.space.sizes[self.order].cumsum())
        limits = int(self.space.least), int(self.space.most)
        count, self.n_chosen = _fill(masks, self.chosen, self.n_chosen, self.order, totals, *limits)
        return masks[:count]

    def tell(self, objectives: Objectives) -> None:
        """Nothing is learned: the order of the subsets does not depend on their scores."""


@compiled
def _fill(
    masks: Masks,
    chosen: NDArray[np.intp],
    n_chosen: int,
    order: NDArray[np.intp],
    totals: NDArray[np.intp],
    least: int,
    most: int,
) -> tuple[int, int]:
    """Write the next subsets. Bits rise in size, and `totals[i]` is the size of the first i together."""
    count = 0
    while count < len(masks) and n_chosen <= len(order) and totals[n_chosen] <= most:
        total = 0
        for place in range(n_chosen):
            total += totals[chosen[place] + 1] - totals[chosen[place]]
        if total >= least:
            for place in range(n_chosen):
                masks[count, order[chosen[place]]] = True
            count += 1
        if not _advance(chosen, n_chosen, totals, total, most):
            n_chosen += 1
            for place in range(min(n_chosen, len(order))):
                chosen[place] = place
    return count, n_chosen


@inlined
def _advance(
    chosen: NDArray[np.intp], n_chosen: int, totals: NDArray[np.intp], total: int, most: int
) -> bool:
    """Step to the next combination, in lexicographic order, that is not above `most`."""
    for place in range(n_chosen - 1, -1, -1):
        start = chosen[place] + 1
        stop = start + n_chosen - place
        total -= totals[start] - totals[start - 1]
        if stop < len(totals) and total + totals[stop] - totals[start] <= most:
            for later in range(place, n_chosen):
                chosen[later] = start + later - place
            return True
    return False


def enumeration_seconds(problem: Problem) -> float:
    """The nominal time to score every admissible subset, from their count and the table's shape."""
    space = problem.space
    if space.count > MOST_SUBSETS:
        return math.inf
    mean_size = sum(total * count for total, count in space.counts_by_total.items()) / space.count
    return space.count * problem.scorer.seconds(mean_size + problem.constraints.kept.sum())


def can_enumerate(problem: Problem, is_rerun: bool = False) -> bool:
    return enumeration_seconds(problem) <= (_SECONDS_OF_A_RERUN if is_rerun else _SECONDS_THAT_ARE_FEW)


def refuse_too_many(space: Space) -> None:
    if space.count > MOST_SUBSETS:
        exponent = math.log10(space.count)
        count = f"{space.count:,}" if exponent < 21 else f"about {10 ** (exponent % 1):.1f}e{int(exponent)}"
        raise InputError(
            f"There are {count} admissible subsets, and exhaustive search takes at most {MOST_SUBSETS:,}. "
            "Set max_features, exclude columns, or choose another algorithm."
        )
