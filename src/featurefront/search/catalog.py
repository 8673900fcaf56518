"""The algorithms by name."""

import numpy as np

from featurefront.messages import check_choice
from featurefront.problem.problem import SelectionProblem
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.daea import DAEA
from featurefront.search.exhaustive import Exhaustive, refuse_too_many
from featurefront.search.ibea import IBEA
from featurefront.search.knea import KnEA
from featurefront.search.loop import Limits, Search
from featurefront.search.nsga2 import NSGA2
from featurefront.search.nsga3 import NSGA3
from featurefront.search.sparseea import SparseEA
from featurefront.search.spea2 import SPEA2

ALGORITHMS: dict[str, type[Algorithm]] = {
    "exhaustive": Exhaustive,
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
    if problem.space.count == 1:
        return "exhaustive"
    return "nsga3" if name == "auto" else name


def start_search(name: str, problem: SelectionProblem, tuning: Tuning, limits: Limits) -> Search:
    if name == "exhaustive":
        refuse_too_many(problem.space)
    rng = np.random.default_rng([problem.seed, 1])  # a stream apart from that of the folds
    return Search(problem, ALGORITHMS[name](problem.space, len(problem.objectives), rng, tuning), limits)
