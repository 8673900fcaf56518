"""How a problem is searched: for a front by any algorithm, or for one subset by the genetic one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from featurefront.problem.problem import Problem
from featurefront.results import records
from featurefront.results.describing import subset_table
from featurefront.results.records import Subset
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.exhaustive import can_enumerate
from featurefront.search.algorithms.genetic.evolution import Genetic
from featurefront.search.algorithms.genetic.fitness import Fitness
from featurefront.search.algorithms.genetic.settings import Breeding
from featurefront.search.algorithms.genetic.theory import generation_bound
from featurefront.search.catalog import check_algorithm, resolve, start_genetic, start_search
from featurefront.search.loop import Limits, Search
from featurefront.settings import as_json


@dataclass(frozen=True)
class Strategy(ABC):
    tuning: Tuning
    limits: Limits

    @abstractmethod
    def name(self, problem: Problem) -> str:
        """Of the algorithm that searches this problem."""

    @abstractmethod
    def start(self, problem: Problem) -> Search: ...

    def can_prove(self, problem: Problem) -> bool:
        """Whether the search would end in an exact front, which a sample of the rows would forfeit."""
        return False

    def for_reruns(self) -> Self:
        """For the many searches of an estimate. An algorithm that the user named runs as it is."""
        return self

    def evolution(self, search: Search) -> records.Genetic | None:
        """The record of its generations, if it evolves one subset."""
        return None


@dataclass(frozen=True)
class FrontSearch(Strategy):
    algorithm: str

    def __post_init__(self) -> None:
        check_algorithm(self.algorithm)

    def name(self, problem: Problem) -> str:
        return resolve(self.algorithm, problem, self.limits)

    def start(self, problem: Problem) -> Search:
        return start_search(self.name(problem), problem, self.tuning, self.limits)

    def can_prove(self, problem: Problem) -> bool:
        is_in_budget = problem.space.count <= (self.limits.max_evaluations or problem.space.count)
        return self.algorithm == "exhaustive" or (
            is_in_budget and can_enumerate(problem, self.limits.is_rerun)
        )

    def for_reruns(self) -> Self:
        return replace(self, limits=replace(self.limits, is_rerun=self.algorithm == "auto"))


@dataclass(frozen=True)
class GeneticSearch(Strategy):
    breeding: Breeding
    fitness: Any
    fitness_weights: Any
    resubstitution: bool

    def name(self, problem: Problem) -> str:
        return "ga"

    def start(self, problem: Problem) -> Search:
        fitness = Fitness(problem, self.fitness, self.fitness_weights, self.resubstitution)
        return start_genetic(problem, self.tuning, self.limits, fitness, self.breeding)

    def evolution(self, search: Search) -> records.Genetic:
        genetic, problem = cast(Genetic, search.algorithm), search.problem
        fitness = cast(Fitness, genetic.fitness)
        subset, best_fitness = _fittest(problem, genetic, fitness)
        return records.Genetic(
            subset=subset,
            fitness=fitness.name,
            best_fitness=best_fitness,
            generations=genetic.n_generations,
            stopped_by=genetic.reason_to_stop or search.stopped_by,
            bound=generation_bound(problem.space.count, self.tuning.population_size),
            visited_share=problem.n_subsets / problem.space.count,
            history=cast(Any, genetic.history()),
        )


def _fittest(problem: Problem, genetic: Genetic, fitness: Fitness) -> tuple[Subset, float]:
    """The front competes too: an interruption may come after a subset is scored and before that is told."""
    front, best = problem.front(), problem.expand(genetic.pool[:1])
    masks = np.concatenate([best, front.masks])
    errors = np.append(problem.scorer.errors(best), front.objectives[:, problem.error_axis])
    keys = fitness.keys(masks, errors)
    first = np.lexsort(keys.T[::-1])[:1]
    n_equivalent = front.n_equivalent[(front.objectives == problem.measure(masks[first])).all(axis=1)].sum()
    (subset,) = subset_table(problem, masks[first], errors[first], n_equivalent).to_dict("records")
    return as_json(subset), float(keys[first[0], 0])
