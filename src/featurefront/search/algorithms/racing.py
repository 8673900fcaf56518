"""A search for a score that is slow: cheap models propose subsets, and only the best are scored in full."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, NamedTuple

import moocore
import numpy as np

from featurefront.arrays import Floats, Rows
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.state import Saved

_SIZES = (5, 10, 20, 3, 1, 2, 7, 14, 30)  # as far as the budget goes
_SHARE_FOR_SIZES, _SHARE_WITH_LIGHT_ONES = 0.65, 0.85  # of the budget
_CAPS = (0.55, 0.25, 0.0)  # on cost and gaps, as shares of those of the best subset
_CLEAR_LEAD = 2  # standard errors


class Proposals(NamedTuple):
    own: Rows  # the bits in the order of the estimator's own importances
    fast: Rows  # and of a fast model
    front: Masks  # that model's, the lowest error first


class Track(NamedTuple):
    """What a race needs of a problem, over its bits."""

    propose: Callable[[], Proposals]
    first_errors: Callable[[Masks, int], Floats]  # in that many of the splits
    known_objectives: Callable[[Masks], Objectives]  # scaled, with 0 for the error
    n_splits: int
    error_axis: int
    size_axis: int  # -1 if the size is no objective
    n_evaluations: int  # what it may spend, in whole cross-validations


class Racing(Algorithm):
    """Rivals are scored a few splits at a time, and one that falls behind is dropped.

    First come rivals of each size, then rivals with less cost and fewer gaps, then neighbours of the best.
    What was found by the estimator's own fit to these rows scores too well on them, so it must win clearly.
    """

    repeats: ClassVar[bool] = False
    saved: ClassVar[Saved] = {
        **dict.fromkeys(("masks", "objectives", "is_refined"), "members"),
        **dict.fromkeys(("stage", "n_fits")),
    }

    def __init__(
        self, space: Space, n_objectives: int, rng: np.random.Generator, tuning: Tuning, track: Track
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self._track, self._budget = track, track.n_evaluations * track.n_splits
        counts = (-(-track.n_splits * tenths // 10) for tenths in (4, 6, 10))
        self._heats = sorted({min(2, track.n_splits), *counts} - {1} or {1})
        self.masks: Masks = np.empty((0, space.n_bits), bool)
        self.objectives: Objectives = np.empty((0, n_objectives))
        self.is_refined, self.stage, self.n_fits, self._asked = np.empty(0, bool), 0, 0, self.masks

    @cached_property
    def _proposals(self) -> Proposals:
        return self._track.propose()

    @cached_property
    def _worth(self) -> Floats:
        """How promising each bit is, from its places in both rankings."""
        return 1.1 / (3 + np.argsort(self._proposals.own)) + 1 / (3 + np.argsort(self._proposals.fast))

    def ask(self) -> Masks:
        self._asked = self.masks[:0]
        while (
            not len(self._asked)
            and self.n_fits < self._budget
            and (self.stage < 2 or not self.is_refined.all())
        ):
            found = (self._of_each_size, self._lighter, self._neighbors)[min(self.stage, 2)]()
            self.stage, self._asked = self.stage + 1, self._new(found)
        self.n_fits += len(self._asked) * self._track.n_splits
        return self._asked

    def tell(self, objectives: Objectives) -> None:
        self.masks = np.concatenate([self.masks, self._asked[: len(objectives)]])
        self.objectives = np.concatenate([self.objectives, objectives])
        self.is_refined = np.append(self.is_refined, np.zeros(len(objectives), bool))
        self.is_refined |= ~moocore.is_nondominated(self.objectives)

    def _new(self, masks: Masks) -> Masks:
        firsts = np.unique(np.concatenate([self.masks, masks]), axis=0, return_index=True)[1] - len(
            self.masks
        )
        masks = masks[np.sort(firsts[firsts >= 0])]
        return masks[self.space.admits(masks)]

    def _room(self, share: float, cost: float) -> int:
        """How many more races fit, at that many whole cross-validations each."""
        return max(0, int((share * self._budget - self.n_fits) / (cost * self._track.n_splits)))

    def _top(self, order: Rows, size: int) -> Masks:
        mask, count = np.zeros((1, self.space.n_bits), bool), (self.space.sizes[order].cumsum() <= size).sum()
        mask[0, order[:count]] = True
        return self.space.repair(mask, self.rng, -np.argsort(order))[0]

    def _burdens(self, masks: Masks) -> Floats:
        axes = {*range(self.n_objectives)} - {self._track.size_axis}
        return self._track.known_objectives(masks)[:, sorted(axes)].sum(axis=1)

    def _of_each_size(self) -> Masks:
        (own, fast, front), space = self._proposals, self.space
        sizes, winners = [*dict.fromkeys(np.clip(_SIZES, space.least, space.most).tolist())], []
        for size in sizes[: max(6, self._room(_SHARE_FOR_SIZES, 1.5))]:
            fitting = front[space.totals(front) == size]
            winners.append(
                self._winner(fitting[0] if len(fitting) else self._top(fast, size), self._top(own, size))
            )
        return np.array(winners)

    def _lighter(self) -> Masks:
        best = self.masks[self.objectives[:, self._track.error_axis].argmin()][None]
        size, burden, front = (
            min(self.space.totals(best)[0], 20),
            self._burdens(best)[0],
            self._proposals.front,
        )
        leading = np.argsort(-self._worth, kind="stable")[:100]
        thrifty = leading[
            np.argsort(
                -self._worth[leading]
                / (self._burdens(leading[:, None] == np.arange(self.space.n_bits)) + 0.02 * burden + 1e-12),
                kind="stable",
            )
        ]
        winners = [self.masks[:0]]
        for share in _CAPS[: max(1, self._room(_SHARE_WITH_LIGHT_ONES, 1.5))] if burden > 0 else ():
            rivals = [self._filled(order, share * burden, size) for order in (leading, thrifty)]
            fitting = front[(self._burdens(front) <= share * burden) & (self.space.totals(front) <= size)]
            if rivals := [each for each in (*fitting[:1], *rivals) if self.space.admits(each[None])[0]]:
                winners.append(self._winner(*rivals)[None])
        return np.concatenate(winners)

    def _filled(self, order: Rows, cap: float, size: int) -> Masks:
        """Add each bit in turn, unless the subset would then be too large or over the cap."""
        mask = np.zeros((1, self.space.n_bits), bool)
        for bit in order:
            mask[0, bit] = True
            mask[0, bit] = self.space.totals(mask)[0] <= size and self._burdens(mask)[0] <= cap
        return mask[0]

    def _winner(self, holder: Masks, *challengers: Masks) -> Masks:
        for challenger in challengers:
            if (challenger != holder).any() and self._beats(challenger, holder):
                holder, self.n_fits = challenger, self.n_fits + self._track.n_splits  # the loser's
        return holder

    def _beats(self, challenger: Masks, holder: Masks) -> bool:
        """A challenger that loses is charged for here, and one that wins when it is asked for."""
        for count in self._heats:
            theirs, own = self._track.first_errors(np.vstack([holder, challenger]), count)
            gains, is_last = theirs - own, count == self._track.n_splits
            if gains.mean() <= is_last * _CLEAR_LEAD * gains.std() / np.sqrt(max(1, count - 1)):
                self.n_fits += count
                return False
        return True

    def _neighbors(self) -> Masks:
        """Of the best subset that has had none. One goes on while it leads all that are no heavier."""
        errors = self.objectives[:, self._track.error_axis]
        standing = (errors - errors.min()) / (np.ptp(errors) or 1) + 0.01 * self.space.totals(self.masks)
        parent = np.where(self.is_refined, np.inf, standing).argmin()
        self.is_refined[parent], mask, survivors = True, self.masks[parent], [self.masks[:0]]
        order = np.argsort(-self._worth, kind="stable")
        members, others = order[mask[order]], order[~mask[order]][:20]
        if not len(members):
            return self._new(others[:1, None] == np.arange(len(mask)))
        heaviest = members[::-1][self._burdens(members[::-1, None] == np.arange(len(mask))).argmax()]
        spare = (
            others[np.argsort(self._burdens(others[:, None] == np.arange(len(mask))), kind="stable")]
            if len(others)
            else others
        )
        moves = [
            [heaviest],
            others[:1],
            [heaviest, *spare[:1]],
            members[-1:],
            [members[-1], *others[:1]],
            members[-2:-1],
        ]
        for child in self._new(np.array([mask ^ np.isin(np.arange(len(mask)), move) for move in moves])):
            if len(survivors) <= self._room(1, 1) and self._leads(child[None]):
                survivors.append(child[None])
        self.is_refined |= not self._room(1, 1)  # nothing more could be scored in full
        return np.concatenate(survivors)

    def _leads(self, child: Masks) -> bool:
        is_rival = (self._track.known_objectives(self.masks) <= self._track.known_objectives(child)).all(
            axis=1
        )
        if not is_rival.any():
            return True
        rival = self.masks[np.where(is_rival, self.objectives[:, self._track.error_axis], np.inf).argmin()]
        return self._beats(child[0], rival)
