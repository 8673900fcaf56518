"""The algorithms by name."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from featurefront.messages import check_choice
from featurefront.problem.hints import gather_hints, paired_bits, shortlist
from featurefront.problem.problem import Problem
from featurefront.problem.proof import can_try_proof, find_contenders
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.algorithms.beam import Beam
from featurefront.search.algorithms.branch_and_bound import (
    BranchAndBound,
    criterion_of,
    fixed_size,
    small_sizes,
)
from featurefront.search.algorithms.daea import DAEA
from featurefront.search.algorithms.exhaustive import (
    MOST_SUBSETS,
    Exhaustive,
    can_enumerate,
    enumeration_seconds,
    refuse_too_many,
)
from featurefront.search.algorithms.genetic.evolution import Genetic
from featurefront.search.algorithms.genetic.fitness import Fitness
from featurefront.search.algorithms.genetic.settings import Breeding
from featurefront.search.algorithms.ibea import IBEA
from featurefront.search.algorithms.knea import KnEA
from featurefront.search.algorithms.memetic import Memetic
from featurefront.search.algorithms.nsga2 import NSGA2
from featurefront.search.algorithms.nsga3 import NSGA3
from featurefront.search.algorithms.racing import Racing
from featurefront.search.algorithms.sequential import (
    Backward,
    FloatingBackward,
    FloatingForward,
    Forward,
    Sequential,
    Walk,
    walk_budget,
)
from featurefront.search.algorithms.sparseea import SparseEA
from featurefront.search.algorithms.spea2 import SPEA2
from featurefront.search.loop import Limits, Search, default_budget
from featurefront.search.proposing import track_of

_MOST_SLOW_SUBSETS, _MOST_QUICK_SUBSETS, _QUICKER_THAN_BOUNDS = 63, 2**16, 2**12
ALGORITHMS: dict[str, type[Algorithm]] = {
    "exhaustive": Exhaustive,
    "memetic": Memetic,
    "beam": Beam,
    "racing": Racing,
    "nsga3": NSGA3,
    "nsga2": NSGA2,
    "spea2": SPEA2,
    "ibea": IBEA,
    "knea": KnEA,
    "daea": DAEA,
    "sparseea": SparseEA,
    "ga": Genetic,
    "forward": Forward,
    "backward": Backward,
    "floating_forward": FloatingForward,
    "floating_backward": FloatingBackward,
    "branch_and_bound": BranchAndBound,
}


def check_algorithm(name: object) -> None:
    check_choice("algorithm", name, ["auto", *ALGORITHMS])


def resolve(name: str, problem: Problem, limits: Limits) -> str:
    """What "auto" stands for here. It depends on counts and shapes alone, never on a clock."""
    if not problem.space.n_bits:
        return "exhaustive"  # every feature is kept or excluded
    if name != "auto":
        return name
    if problem.scorer.is_monotone:  # then the beam has bounds, unless the problem rules them out
        most = _QUICKER_THAN_BOUNDS if can_try_proof(problem) else _MOST_QUICK_SUBSETS
        return "exhaustive" if problem.space.count <= min(limits.max_evaluations or most, most) else "beam"
    if problem.scorer.can_race:
        is_small = problem.space.count <= min(limits.max_evaluations or _MOST_SLOW_SUBSETS, MOST_SUBSETS)
        return "exhaustive" if is_small and limits.max_time is None else "racing"
    if limits.max_evaluations is not None:
        is_small = problem.space.count <= min(limits.max_evaluations, MOST_SUBSETS)
    else:
        budget = default_budget(problem, Memetic, limits.is_rerun) or 0
        is_small = can_enumerate(problem, limits.is_rerun) or problem.space.count <= budget
    is_in_time = limits.max_time is None or enumeration_seconds(problem) <= limits.max_time
    return "exhaustive" if is_small and is_in_time else "memetic"


def start_search(name: str, problem: Problem, tuning: Tuning, limits: Limits) -> Search:
    if name == "exhaustive":
        refuse_too_many(problem.space)
    if name == "ga":
        return start_genetic(problem, tuning, limits, Fitness(problem), Breeding())
    kind: Any = ALGORITHMS[name]
    build = partial(kind, problem.space, len(problem.objectives), _rng(problem), tuning)
    if issubclass(kind, Sequential):
        budget = walk_budget(problem, kind, limits)
        return Walk(problem, build(problem.error_axis, budget), replace(limits, max_evaluations=budget))
    if kind is Beam:
        prove = partial(find_contenders, problem) if can_try_proof(problem) else None
        return Search(
            problem,
            build(shortlist(problem), problem.error_axis, prove, paired_bits(problem)),
            limits,
        )
    if kind is Racing:
        return Search(problem, build(track_of(problem, limits.max_evaluations)), limits)
    if kind is BranchAndBound:
        # Only a study searches on after exhaustion. It sets no size and compares fronts, so it gets several.
        sizes = fixed_size(problem.space) if limits.stop_when_exhausted else small_sizes(problem.space)
        return Search(problem, build(criterion_of(problem), sizes, limits.max_time), limits)
    return Search(problem, build(gather_hints(problem)) if issubclass(kind, Memetic) else build(), limits)


def start_genetic(
    problem: Problem, tuning: Tuning, limits: Limits, fitness: Fitness, breeding: Breeding
) -> Search:
    genetic = Genetic(problem.space, len(problem.objectives), _rng(problem), tuning, fitness, breeding)
    if breeding.max_generations and limits.max_evaluations is None:  # the default must not cut them short
        limits = replace(limits, max_evaluations=int(breeding.max_generations) * int(tuning.population_size))
    return Search(problem, genetic, limits)


def _rng(problem: Problem) -> np.random.Generator:
    return np.random.default_rng([problem.seed, 1])  # a stream apart from that of the folds
