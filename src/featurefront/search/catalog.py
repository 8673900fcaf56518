"""The algorithms by name."""

from typing import Any

import numpy as np

from featurefront.messages import check_choice
from featurefront.problem.hints import gather_hints
from featurefront.problem.problem import SelectionProblem
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.daea import DAEA
from featurefront.search.exhaustive import (
    MOST_SUBSETS,
    Exhaustive,
    can_enumerate,
    enumeration_seconds,
    refuse_too_many,
)
from featurefront.search.ibea import IBEA
from featurefront.search.knea import KnEA
from featurefront.search.loop import Limits, Search, default_budget
from featurefront.search.memetic import Memetic
from featurefront.search.nsga2 import NSGA2
from featurefront.search.nsga3 import NSGA3
from featurefront.search.sparseea import SparseEA
from featurefront.search.spea2 import SPEA2

ALGORITHMS: dict[str, type[Algorithm]] = {
    "exhaustive": Exhaustive,
    "memetic": Memetic,
    "nsga3": NSGA3,
    "nsga2": NSGA2,
    "spea2": SPEA2,
    "ibea": IBEA,
    "knea": KnEA,
    "daea": DAEA,
    "sparseea": SparseEA,
}


def check_algorithm(name: object) -> None:
    check_choice("algorithm", name, ["auto", *ALGORITHMS])


def resolve(name: str, problem: SelectionProblem, limits: Limits) -> str:
    """What "auto" stands for here. It depends on counts and shapes alone, never on a clock."""
    if not problem.space.n_bits:
        return "exhaustive"  # every feature is kept or excluded
    if name != "auto":
        return name
    if limits.max_evaluations is not None:
        is_small = problem.space.count <= min(limits.max_evaluations, MOST_SUBSETS)
    else:
        is_small = can_enumerate(problem) or problem.space.count <= (default_budget(problem, Memetic) or 0)
    is_in_time = limits.max_time is None or enumeration_seconds(problem) <= limits.max_time
    return "exhaustive" if is_small and is_in_time else "memetic"


def start_search(name: str, problem: SelectionProblem, tuning: Tuning, limits: Limits) -> Search:
    if name == "exhaustive":
        refuse_too_many(problem.space)
    rng = np.random.default_rng([problem.seed, 1])  # a stream apart from that of the folds
    kind: Any = ALGORITHMS[name]
    hints = [gather_hints(problem)] if issubclass(kind, Memetic) else []
    return Search(problem, kind(problem.space, len(problem.objectives), rng, tuning, *hints), limits)
