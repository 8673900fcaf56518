"""Stepwise search along the whole front. It suits a score that is cheap, and that noise does not mislead."""

from collections.abc import Callable
from typing import ClassVar

import moocore
import numpy as np

from featurefront.arrays import Rows
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.parts.visited import hash_keys, visit_masks, with_room
from featurefront.search.state import Saved

_LARGEST, _LARGEST_ASKED_FOR = 25, 60  # bits of a subset, unless a limit on the size says otherwise
_MOST_CANDIDATES = 100
_RUNNERS_UP, _MOST_LEADERS = 3, 20
_NEW, _EXTENDED, _SWAPPED = 0, 1, 2


class Beam(Algorithm):
    """Keeps the few best subsets of each size, over all objectives, and improves them until none changes.

    Each is extended by every candidate or pair, cut by every member, and then has each member swapped. At the
    end `prove` may name all subsets that could still belong to the front, which makes that exact.
    """

    default_budget: ClassVar[int | None] = 500_000  # it ends by itself long before
    repeats: ClassVar[bool] = False
    saved: ClassVar[Saved] = {
        **dict.fromkeys(("masks", "objectives", "stages"), "members"),
        **dict.fromkeys(("n_visited", "has_ended", "has_proof")),
        "visited": "slots",
    }

    def __init__(
        self,
        space: Space,
        n_objectives: int,
        rng: np.random.Generator,
        tuning: Tuning,
        candidates: Rows,
        error_axis: int,
        prove: Callable[[], Masks | None] | None,
        pairs: Rows,
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self._candidates = candidates[: max(_MOST_CANDIDATES, space.least)]
        self._error_axis, self._prove = error_axis, prove
        self._pairs = np.zeros((len(pairs), space.n_bits), bool)  # neither of two may gain anything alone
        np.put_along_axis(self._pairs, pairs, True, axis=1)
        is_capped = space.most < space.sizes.sum()
        self._most = min(space.most, max(_LARGEST_ASKED_FOR if is_capped else _LARGEST, space.least + 5))
        self._most = min(space.most, max(self._most, space.least + int(space.sizes.max())))
        self.masks: Masks = np.empty((0, space.n_bits), bool)
        self.objectives: Objectives = np.empty((0, n_objectives))
        self.stages = np.empty(0, np.intp)
        self.keys, self.visited, self.n_visited = hash_keys(space.n_bits), np.zeros(1024, np.int64), 0
        self.has_ended = self.has_proof = False
        self._asked = self.masks

    def ask(self) -> Masks:
        self._asked = self.masks[:0] if len(self.masks) else self._unvisited(self._starts())
        while not len(self._asked) and (self.stages < _SWAPPED).any():
            self._asked = self._unvisited(self._neighbors())
        if not len(self._asked) and not self.has_ended:
            self.has_ended = True
            if self._prove and (found := self._prove()) is not None:
                self._asked = self._unvisited(found)
                self.has_proof = not len(self._asked) and not self.is_full
        return self._asked

    def _unvisited(self, masks: Masks) -> Masks:
        if (table := with_room(self.visited, self.n_visited + len(masks))) is None:
            self.is_full = True
            return masks[:0]
        self.visited, is_new = table, visit_masks(table, self.keys, masks)
        self.n_visited += int(is_new.sum())
        return masks[is_new]

    def tell(self, objectives: Objectives) -> None:
        if self.has_ended:
            self.has_proof = len(objectives) == len(self._asked)
            return
        masks = np.concatenate([self.masks, self._asked[: len(objectives)]])
        points = np.concatenate([self.objectives, objectives])
        stages = np.concatenate([self.stages, np.full(len(objectives), _NEW)])
        sizes = np.concatenate(
            [self.space.totals(self.masks), self.space.totals(self._asked[: len(objectives)])]
        )
        kept = np.concatenate(
            [self._leaders(points, np.flatnonzero(sizes == size), size) for size in np.unique(sizes)]
        )
        self.masks, self.objectives, self.stages = masks[kept], points[kept], stages[kept]

    def _leaders(self, points: Objectives, places: Rows, size: int) -> Rows:
        """The lowest error in each step of the other objectives. Small subsets matter most, and get more."""
        places, is_small = places[np.argsort(points[places, self._error_axis], kind="stable")], size <= 10
        steps = np.ceil((10 if is_small else 4) * points[places].clip(0) ** 0.4)
        steps[:, self._error_axis] = np.arange(len(places))
        front = places[moocore.is_nondominated(steps)]
        return np.union1d(front[:_MOST_LEADERS], places[: _RUNNERS_UP if is_small else 1])

    def _starts(self) -> Masks:
        masks = np.zeros((len(self._candidates) + 1, self.space.n_bits), bool)
        masks[np.arange(len(self._candidates)), self._candidates] = True
        priorities = np.zeros(self.space.n_bits)
        priorities[self._candidates] = np.arange(len(self._candidates), 0, -1)
        return self.space.repair(np.vstack([masks, self._pairs]), self.rng, priorities)

    def _neighbors(self) -> Masks:
        """The neighbours of the smallest members that are at the earliest stage."""
        stage, sizes = self.stages.min(), self.space.totals(self.masks)
        size = sizes[self.stages == stage].min()
        turns = np.flatnonzero((self.stages == stage) & (sizes == size))
        self.stages[turns] += 1
        if stage == _EXTENDED:  # swaps are many, so only the best small subsets get them
            turns = turns[np.argsort(self.objectives[turns, self._error_axis], kind="stable")]
            turns = turns[: 3 if size <= 5 or size == self.space.least else 1 if size <= 12 else 0]
        trials = [self.masks[:0]]
        for mask in self.masks[turns]:
            members, others = np.flatnonzero(mask), self._candidates[~mask[self._candidates]]
            cut = _flipped(mask, members)
            trials += (
                [_flipped(mask, others), cut, mask | self._pairs]
                if stage == _NEW
                else [_flipped(each, others) for each in cut]
            )
        masks = np.concatenate(trials)
        totals = self.space.totals(masks)
        return masks[(self.space.least <= totals) & (totals <= self._most)]


def _flipped(mask: Masks, bits: Rows) -> Masks:
    masks = np.tile(mask, (len(bits), 1))
    masks[np.arange(len(bits)), bits] ^= True
    return masks
