"""The algorithms by name."""

import numpy as np

from featurefront.messages import check_choice
from featurefront.problem.problem import SelectionProblem
from featurefront.search.algorithm import Algorithm, Tuning
from featurefront.search.loop import Limits, Search
from featurefront.search.nsga3 import NSGA3

ALGORITHMS: dict[str, type[Algorithm]] = {"nsga3": NSGA3}


def check_algorithm(name: object) -> None:
    check_choice("algorithm", name, ["auto", *ALGORITHMS])


def resolve(name: str) -> str:
    return "nsga3" if name == "auto" else name


def start_search(name: str, problem: SelectionProblem, tuning: Tuning, limits: Limits) -> Search:
    rng = np.random.default_rng([problem.seed, 1])  # a stream apart from that of the folds
    return Search(problem, ALGORITHMS[name](problem.space, len(problem.objectives), rng, tuning), limits)
