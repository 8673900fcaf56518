"""The default search: local moves and crossover on bits, from a pool of the best subsets found."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from featurefront.problem.hints import Hints
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.exhaustive import Exhaustive
from featurefront.search.moves import Brood, Guide, Pool, breed, first_of
from featurefront.search.sorting import front_numbers
from featurefront.search.visited import hash_keys, visit_masks, with_room


class Memetic(Algorithm):
    """Never proposes a mask twice.

    The hypervolume is the integral, over all caps on the objectives that cost nothing, of how low the error
    is under each cap. So each child draws a cap, takes one of the best members under it as its parent, and
    makes a move that is likely to stay under it.
    """

    default_budget: ClassVar[int | None] = 30_000
    default_seconds: ClassVar[float | None] = 10
    repeats: ClassVar[bool] = False
    move_shares: ClassVar[tuple[float, ...]] = (
        0.35,
        0.15,
        0.3,
        0.17,
        0.03,
    )  # add, drop, swap, cross, restart
    pool_size: ClassVar[int] = 256
    breadth: ClassVar[float] = 3.0
    ageing: ClassVar[float] = 0.01
    learning: ClassVar[float] = 2.0
    memory: ClassVar[float] = 0.2
    pressure: ClassVar[float] = 0.1
    cap_shares: ClassVar[tuple[float, float]] = (0.4, 0.7)
    batch: ClassVar[int] = 64
    prior_power: ClassVar[float] = 1.0
    prior_offset: ClassVar[float] = 10.0

    def __init__(
        self, space: Space, n_objectives: int, rng: np.random.Generator, tuning: Tuning, hints: Hints
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self.hints = hints
        self.batch_size = self.batch // 4 if hints.is_dear else self.batch
        self.priors = (hints.ranks + self.prior_offset) ** -self.prior_power
        self.gains = np.zeros(
            (2, space.n_bits)
        )  # how adding and dropping each bit has lately lowered the error
        self.step = 0.0  # how far one move changes the error, on average
        self.masks: Masks = np.empty((0, space.n_bits), bool)
        self.objectives: Objectives = np.empty((0, n_objectives))
        self.tries = np.empty(0)
        self.n_leaders = 0
        self.keys, self.visited, self.n_visited = hash_keys(space.n_bits), np.zeros(1024, np.int64), 0
        self._leftovers = Exhaustive(space, n_objectives, rng, tuning)
        self._brood = self._empty_brood(0)

    def ask(self) -> Masks:
        if not self._make_room(4 * self.batch_size + len(self.hints.pairs)):
            return self.masks[:0]
        brood = self._breed() if len(self.masks) else self._adopt(self._starts())
        while not len(brood.masks) and len(masks := self._leftovers.ask()) and self._make_room(len(masks)):
            brood = self._adopt(masks)  # moves find nothing new, so hardly a subset is left
        self._brood = brood
        self.n_visited += len(brood.masks)
        return brood.masks

    def tell(self, objectives: Objectives) -> None:
        brood = first_of(self._brood, len(objectives))
        self._learn(brood, objectives[:, self.hints.error_axis])
        merged = np.concatenate([objectives, self.objectives])  # of equal members, the newer stay
        tries = np.concatenate([np.zeros(len(objectives)), self.tries])
        fronts = front_numbers(self._aged(merged, tries))
        kept = np.argsort(fronts, kind="stable")[: self.pool_size]
        self.masks = np.concatenate([brood.masks, self.masks])[kept]
        self.objectives, self.tries = merged[kept], tries[kept]
        self.n_leaders = int(np.count_nonzero(fronts[kept] == 0))

    def _starts(self) -> Masks:
        """The most relevant bits alone and together, the pairs that interact, and small random subsets."""
        ranks, count = self.hints.ranks, self.batch_size
        sizes = np.unique(np.geomspace(2, 64, count // 4).astype(int))
        pairs = np.zeros((len(self.hints.pairs), len(ranks)), bool)
        np.put_along_axis(pairs, self.hints.pairs, True, axis=1)
        chances = np.geomspace(2, 24, count // 2)[:, None] * self.priors / self.priors.sum()
        masks = [ranks < sizes[:, None], ranks == np.arange(count // 2)[:, None], pairs[: count // 2]]
        masks.append(self.rng.random(chances.shape) < chances)
        return self.space.repair(np.concatenate(masks), self.rng, self.priors)

    def _adopt(self, masks: Masks) -> Brood:
        masks = masks[visit_masks(self.visited, self.keys, masks)]
        return self._empty_brood(len(masks))._replace(masks=masks)

    def _breed(self) -> Brood:
        aged = self._aged(self.objectives, self.tries)
        promise = aged[:, self.hints.error_axis] * (1 - self.pressure) + self.pressure * aged.sum(axis=1)
        pool = Pool(self.masks, self.objectives, np.argsort(promise, kind="stable"), self.tries)
        weights = np.exp(np.clip(self.gains * (self.learning / (self.step or 1)), -3, 3))
        space, odds = self.space, (np.cumsum(self.move_shares), np.cumsum(self.priors * weights[0]))
        guide = Guide(
            *odds,
            weights[1],
            self.hints.burdens,
            space.sizes,
            int(space.least),
            int(space.most),
            self.breadth,
        )
        brood = self._empty_brood(self.batch_size)
        count = breed(pool, guide, self._caps(), self.keys, self.visited, brood, self.rng)
        return first_of(brood, count)

    def _caps(self) -> Objectives:
        """Uniform in the box; uniform with the size on a log scale; or where a member of the front is."""
        caps = self.rng.uniform(0, 1.1, (self.batch_size, self.n_objectives))
        n_plain, n_drawn = (int(share * len(caps)) for share in self.cap_shares)
        if (axis := self.hints.size_axis) >= 0:
            caps[n_plain:, axis] = self.hints.burdens[:, axis].min() ** (1 - caps[n_plain:, axis])
        caps[n_drawn:] = self.objectives[self.rng.integers(self.n_leaders, size=len(caps) - n_drawn)]
        caps[:, self.hints.error_axis] = np.inf
        return caps

    def _aged(self, objectives: Objectives, tries: NDArray[np.float64]) -> Objectives:
        """A member seems worse each time it is a parent, so the search leaves a local optimum in time."""
        aged = objectives.copy()
        aged[:, self.hints.error_axis] += self.ageing * self.step * tries
        return aged

    def _learn(self, brood: Brood, errors: NDArray[np.float64]) -> None:
        steps = np.flatnonzero((brood.added >= 0) | (brood.dropped >= 0))
        if not len(steps):
            return
        gains = self.objectives[brood.parents[steps], self.hints.error_axis] - errors[steps]
        added, dropped = brood.added[steps], brood.dropped[steps]
        self.step += (float(np.abs(gains).mean()) - self.step) * (0.1 if self.step else 1)
        for row, (own, other) in enumerate([(added, dropped), (dropped, added)]):
            alone = (own >= 0) & (other < 0)
            if alone.any():
                surprises = gains[alone] - gains[alone].mean() - self.gains[row, own[alone]]
                self.gains[row, own[alone]] += self.memory * surprises

    def _empty_brood(self, count: int) -> Brood:
        return Brood(np.zeros((count, self.space.n_bits), bool), *np.full((3, count), -1, np.intp))

    def _make_room(self, count: int) -> bool:
        table = with_room(self.visited, self.n_visited + count)
        self.visited, self.is_full = self.visited if table is None else table, table is None
        return not self.is_full

    def state(self) -> dict[str, NDArray[Any]]:
        return super().state() | {f"leftovers_{name}": each for name, each in self._leftovers.state().items()}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        theirs = {name: name.removeprefix("leftovers_") for name in state if name.startswith("leftovers_")}
        self._leftovers.restore({own: state[name] for name, own in theirs.items()})
        super().restore({name: each for name, each in state.items() if name not in theirs})
