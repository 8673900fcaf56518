"""The genetic algorithm's generations."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from featurefront.messages import InputError
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.algorithms.genetic.novelty import Novelty
from featurefront.search.algorithms.genetic.selection import n_replaced, select
from featurefront.search.algorithms.genetic.settings import Breeding
from featurefront.search.algorithms.genetic.theory import mean_hamming, overlap
from featurefront.search.algorithms.genetic.variation import cross, first_masks, mutate
from featurefront.search.state import Saved

_FIGURES = ("best_fitness", "mean_fitness", "best_n_features", "mean_hamming", "overlap")
HISTORY_COLUMNS = ("generation", *_FIGURES)
_MOST_BITS = 2**28


class Genetic(Algorithm):
    """Parents come from a pool of the last children and the best before them, sorted by their keys.

    That pool is the population. With disjoint generations only the children are, and the best stay outside.
    """

    default_budget: ClassVar[int | None] = 10_000
    default_seconds: ClassVar[float | None] = 10
    saved: ClassVar[Saved] = {
        "pool": "pool",
        "keys": "pool",
        "members": "members",
        "children": "children",
        "figures": "generations",
        **dict.fromkeys(["n_generations", "last_gain", "is_full"]),
    }

    def __init__(
        self,
        space: Space,
        n_objectives: int,
        rng: np.random.Generator,
        tuning: Tuning,
        fitness: Callable[[Masks, Objectives], Objectives],
        breeding: Breeding | None = None,
    ) -> None:
        super().__init__(space, n_objectives, rng, tuning)
        self.fitness, self.breeding = fitness, breeding or Breeding()
        self._check_sizes()
        self.pool: Masks = np.empty((0, space.n_bits), bool)
        self.keys: Objectives = np.empty((0, 3))
        self.members, self.children = self.pool, self.pool
        self.figures = np.zeros((64, len(_FIGURES)))  # a row a generation, and room for more
        self.n_generations = self.last_gain = 0
        self._novelty = Novelty(space, rng) if self.breeding.disjoint else None

    def _check_sizes(self) -> None:
        size, n_elites = self.tuning.population_size, self.breeding.n_elites
        if size > (most := _MOST_BITS // max(256, self.space.n_bits)):
            raise InputError(f"population_size must be at most {most:,} for this table; got {size:,}.")
        if n_elites >= size:
            raise InputError(f"n_elites must be below population_size ({size}); got {n_elites}.")
        if self.breeding.tournament_size > size:
            raise InputError(
                f"tournament_size must be at most population_size ({size}); "
                f"got {self.breeding.tournament_size}."
            )

    @property
    def _n_survivors(self) -> int:
        if self.breeding.selection != "steady_state":
            return self.breeding.n_elites
        size = self.tuning.population_size
        return max(self.breeding.n_elites, size - n_replaced(size))

    @property
    def reason_to_stop(self) -> str:
        """The setting that ends the search here, if any."""
        breeding = self.breeding
        if (
            len(self.keys)
            and breeding.target_fitness is not None
            and self.keys[0, 0] <= breeding.target_fitness
        ):
            return "target_fitness"
        if breeding.max_generations and self.n_generations >= breeding.max_generations:
            return "max_generations"
        if breeding.stall_generations and self.n_generations - self.last_gain >= breeding.stall_generations:
            return "stall_generations"
        return ""

    def ask(self) -> Masks:
        size = int(self.tuning.population_size)
        self.is_full = self._novelty is not None and not self._novelty.make_room(size)
        if self.reason_to_stop or self.is_full:
            return self.pool[:0]
        if not len(self.pool) or not self.space.n_bits:
            masks = first_masks(self.space, size, self.breeding.initial_density, self.rng)
        else:
            masks = self._breed(size if self._novelty else size - self._n_survivors)
        self.children = self._novelty.renew(masks) if self._novelty else masks
        return self.children

    def _breed(self, count: int) -> Masks:
        breeding, rng = self.breeding, self.rng
        parents = select(
            breeding.selection,
            self.keys[:, 0],
            count + count % 2,
            self.n_generations,
            breeding.tournament_size,
            rng,
        )
        children = cross(self.pool[parents], breeding.n_cuts, breeding.crossover_rate, rng)[:count]
        return self.space.repair(mutate(children, breeding.flip_chance(self.space.n_bits), rng), rng)

    def tell(self, objectives: Objectives) -> None:
        if not len(objectives):
            return
        children = self.children[: len(objectives)]
        child_keys = self.fitness(children, objectives)
        pool = np.concatenate([self.pool[: self._n_survivors], children])
        keys = np.concatenate([self.keys[: self._n_survivors], child_keys])
        order = np.lexsort(keys.T[::-1])
        if not len(self.keys) or keys[order[0], 0] < self.keys[0, 0]:
            self.last_gain = self.n_generations + 1
        self.pool, self.keys = pool[order], keys[order]
        self._record(*((children, child_keys) if self._novelty else (self.pool, self.keys)))

    def _record(self, members: Masks, keys: Objectives) -> None:
        if self.n_generations == len(self.figures):
            self.figures = np.concatenate([self.figures, np.zeros_like(self.figures)])
        best_fitness, best_size, _ = self.keys[0]
        mean_fitness = max((keys[:, 0] / len(keys)).sum(), best_fitness)  # rounding must not put it below
        row = best_fitness, mean_fitness, best_size, mean_hamming(members), overlap(members, self.members)
        self.figures[self.n_generations], self.members = row, members
        self.n_generations += 1

    def history(self) -> list[dict[str, float]]:
        """A row a generation, counted from 1."""
        rows = enumerate(self.figures[: self.n_generations].tolist(), start=1)
        named = [dict(zip(HISTORY_COLUMNS, (number, *row), strict=True)) for number, row in rows]
        return [row | {"best_n_features": int(row["best_n_features"])} for row in named]

    def population(self) -> Masks:
        return self.pool.copy()

    def parts(self) -> dict[str, Novelty]:
        return {"novelty_": self._novelty} if self._novelty else {}
