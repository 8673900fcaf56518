"""The start of a search for a front, by any algorithm."""

from featurefront.estimators.base import Procedure
from featurefront.picking.rules import check_rule
from featurefront.problem.problem import SelectionProblem
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.exhaustive import can_enumerate
from featurefront.search.catalog import check_algorithm, resolve, start_search
from featurefront.search.loop import Limits, Search


class FrontSearch(Procedure):
    algorithm: str
    pick: str
    max_evaluations: int | None
    max_time: float | None
    patience: int | None
    population_size: int
    threshold: float
    scale_n_features: bool

    def _first_rule(self) -> str:
        check_rule(self.pick)
        check_algorithm(self.algorithm)
        Limits(self.max_evaluations, self.max_time, self.patience)
        return self.pick

    def _can_prove(self, problem: SelectionProblem) -> bool:
        is_in_budget = problem.space.count <= (self.max_evaluations or problem.space.count)
        return self.algorithm == "exhaustive" or (is_in_budget and can_enumerate(problem))

    def _start(self, problem: SelectionProblem) -> tuple[str, Search]:
        tuning = Tuning(self.population_size, self.threshold, self.scale_n_features)
        limits = Limits(self.max_evaluations, self.max_time, self.patience)
        name = resolve(self.algorithm, problem, limits)
        return name, start_search(name, problem, tuning, limits)
