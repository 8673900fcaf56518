"""Sequential selection: add or drop the one bit that leaves the lowest error, again and again."""

import math
import time
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.loop import Limits, Search, default_budget
from featurefront.search.state import Saved

_MOST_BYTES_OF_A_BATCH = 2**22
_PASSES_OF_A_FLOATING_STEP = 2  # over all the bits, with the steps back that succeed


class Sequential(Algorithm):
    """A walk from no bits or from all. Of equal errors, the first bit's wins, as in scikit-learn.

    A floating walk follows each step with steps back, for as long as they beat the best subset that it has
    had of that size.

    Unlike other algorithms, it asks for subsets outside the size limits, which lie on its way. They enter no
    front. It plans with its `budget`, so that it always scores an admissible one.
    """

    default_seconds: ClassVar[float | None] = 20
    adds: ClassVar[bool]
    floats: ClassVar[bool] = False
    saved: ClassVar[Saved] = {
        "waiting": "flips",
        **dict.fromkeys(["n_left", "mask", "lowest", "errors"]),
        **dict.fromkeys(["is_stepping_back", "has_admissible", "is_hurried"]),
    }

    def __init__(
        self,
        space: Space,
        n_objectives: int,
        rng: np.random.Generator,
        tuning: Tuning,
        error_axis: int = 0,
        budget: int | None = None,
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self.error_axis = error_axis
        self.n_left = math.inf if budget is None else budget
        self.mask: Masks = np.full(space.n_bits, not self.adds)
        self.lowest = np.full(space.sizes.sum() + 1, np.inf)  # the walk's error at each number of features
        self.errors = np.full(space.n_bits, np.inf)  # after each flip that this step has tried
        self.waiting = self._moves(self.adds)  # the flips that it has yet to try
        self.is_stepping_back = self.has_admissible = self.is_hurried = False
        self._asked: Masks = np.empty((0, space.n_bits), bool)
        self._is_step = False

    def ask(self) -> Masks:
        room = self.n_left - (not self.has_admissible)
        self._is_step = bool(len(self.waiting) and room > 0 and not self.is_hurried)
        if not self.has_admissible and (not self._is_step or self.space.admits(self.mask[None])[0]):
            self._is_step, self._asked = False, self._nearest_admissible()
            return self._asked
        flips = self.waiting[: int(min(room, 1 + _MOST_BYTES_OF_A_BATCH // self.space.n_bits))]
        self._asked = np.tile(self.mask, (len(flips), 1))
        self._asked[np.arange(len(flips)), flips] ^= True
        return self._asked

    def tell(self, objectives: Objectives) -> None:
        count = len(objectives)
        self.n_left -= count
        self.has_admissible |= bool(self.space.admits(self._asked[:count]).any())
        if not self._is_step:
            return
        self.errors[self.waiting[:count]] = objectives[:, self.error_axis]
        self.waiting = self.waiting[count:]
        if not len(self.waiting):
            self._end_step()

    @classmethod
    def n_evaluations_to_limit(cls, space: Space) -> int:
        """What a walk takes to the size limit that was set for it, at most; 0 if none was."""
        is_capped = space.most < space.sizes.sum()
        if cls.adds:
            least = space.least if space.least > 1 else 0
            n_steps = space.most if is_capped else least
        else:
            n_steps = space.n_bits if is_capped or space.least > 1 else 0
        return 1 + n_steps * space.n_bits * (2 * _PASSES_OF_A_FLOATING_STEP if cls.floats else 1)

    @property
    def _total(self) -> int:
        return int(self.space.sizes[self.mask].sum())

    def _moves(self, adding: bool) -> NDArray[np.intp]:
        sizes, is_onward = self.space.sizes, adding == self.adds
        totals = self._total + (sizes if adding else -sizes)
        bits = np.flatnonzero(self.mask != adding)
        if not is_onward:
            return bits[np.isfinite(self.lowest[totals[bits]])]
        return bits[totals[bits] <= self.space.most if adding else totals[bits] >= self.space.least]

    def _end_step(self) -> None:
        order = np.argsort(self.errors, kind="stable")[: np.isfinite(self.errors).sum()]
        bit, error = order[0], self.errors[order[0]]
        change = -self.space.sizes[bit] if self.mask[bit] else self.space.sizes[bit]
        has_moved = not self.is_stepping_back or error < self.lowest[self._total + change]
        if has_moved:
            self.mask[bit] ^= True
            self.lowest[self._total] = min(error, self.lowest[self._total])
        if not self.is_stepping_back:
            self._stride(order[1:])
        self.errors[:] = np.inf
        back = self._moves(not self.adds)
        back = back[back != bit]
        self.is_stepping_back = bool(has_moved and len(back) and self._can_float())
        self.waiting = back if self.is_stepping_back else self._moves(self.adds)

    def _steps_to_go(self) -> int:
        """To the least admissible size: a forward walk is of use from there on, and a backward one ends."""
        gap = self.space.least - self._total if self.adds else self._total - self.space.least
        return max(0, min(gap, int(np.count_nonzero(self.mask != self.adds))))

    def _can_float(self) -> bool:
        needed = self._steps_to_go() * self.space.n_bits * _PASSES_OF_A_FLOATING_STEP
        return self.floats and needed <= self.n_left

    def _stride(self, next_best: NDArray[np.intp]) -> None:
        """If single steps would run out of budget, flip the next best bits too."""
        n_steps, n_choices = self._steps_to_go(), len(next_best)
        if n_steps * n_choices - n_steps * (n_steps - 1) // 2 <= self.n_left:
            return
        n_flips = min(math.ceil(n_steps * n_choices / max(self.n_left, 1)), n_steps) - 1
        bits = next_best[:n_flips]
        room = self.space.most - self._total if self.adds else self._total - self.space.least
        self.mask[bits[self.space.sizes[bits].cumsum() < room]] ^= True

    def _nearest_admissible(self) -> Masks:
        """The present subset, filled up or cut down by what this step has learned."""
        merits = -self.errors if self.adds else self.errors
        return self.space.repair(self.mask[None].copy(), self.rng, merits)


class Forward(Sequential):
    adds: ClassVar[bool] = True


class Backward(Sequential):
    adds: ClassVar[bool] = False


class FloatingForward(Forward):
    floats: ClassVar[bool] = True


class FloatingBackward(Backward):
    floats: ClassVar[bool] = True


class Walk(Search):
    """The loop for a sequential search, whose front is empty until it is within the size limits."""

    algorithm: Sequential

    def _note_progress(self) -> None:
        if self.problem.n_subsets:
            super()._note_progress()

    def _reason_to_stop(self) -> str:
        if self.problem.n_subsets:
            self.algorithm.is_hurried = False
            return super()._reason_to_stop()
        self.algorithm.is_hurried = time.monotonic() > self._deadline
        return ""


def walk_budget(problem: Problem, kind: type[Sequential], limits: Limits) -> int:
    """By default, a size limit is a request to walk that far, however slow the scoring."""
    if limits.max_evaluations:
        return limits.max_evaluations
    to_limit = min(kind.n_evaluations_to_limit(problem.space), kind.default_budget or 0)
    return max(default_budget(problem, kind) or 0, to_limit)
