"""What an algorithm of the user's own is given."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from featurefront.estimators.selection_problem import SelectionProblem
from featurefront.messages import InputError
from featurefront.problem.front import as_keys
from featurefront.problem.space import Masks, Objectives
from featurefront.search.algorithm import Algorithm
from featurefront.study.contenders import Contender


class BudgetSpent(Exception):
    """Ends a search that asks for more evaluations than its budget."""


class BudgetedProblem:
    """The problem that the built-in algorithms see, for an algorithm of your own.

    Attributes
    ----------
    n_features : int
        The length of a mask. Columns that were set aside or excluded have no place in it.
    n_objectives : int
    budget, n_evaluations : int
        The evaluations allowed and made so far, repeats included.
    seed : int
        Draw every random number from it, so that a study can be repeated.
    """

    def __init__(
        self, problem: SelectionProblem, contender: Contender, observe: Callable[[int], None]
    ) -> None:
        self.n_features = problem.space.n_bits
        self.n_objectives = len(problem.objectives)
        self.budget = contender.max_evaluations or Algorithm.default_budget or 0
        self.n_evaluations = 0
        self.seed = problem.seed
        self._problem, self._observe = problem, observe
        unit = 1 if contender.tuning.scale_n_features else len(problem.feature_names)
        self._worst = np.array([unit if name == "n_features" else 1.0 for name in problem.objectives])
        self._scored: set[bytes] = set()

    def evaluate(self, masks: ArrayLike) -> Objectives:
        """Objectives on [0, 1], all minimised: bool of shape (m, n_features) to (m, n_objectives).

        The empty subset gets the worst value of each. When the masks do not all fit the budget, those that
        fit are scored and `BudgetSpent` is raised, which ends the run.
        """
        asked = self._checked(masks, "masks")
        bits = asked[: self.budget - self.n_evaluations]
        objectives = np.ones((len(bits), self.n_objectives))
        if (filled := bits.any(axis=1)).any():
            objectives[filled] = self._problem.scale(
                self._problem.evaluate(self._problem.expand(bits[filled]))
            )
            self._scored.update(_keys(bits[filled]))
        self.n_evaluations += len(bits)
        self._observe(self.n_evaluations)
        if len(bits) < len(asked):
            raise BudgetSpent(f"All {self.budget:,} evaluations are spent.")
        return objectives * self._worst

    def _checked(self, masks: ArrayLike, name: str) -> Masks:
        array = np.asarray(masks)
        if array.ndim != 2 or array.shape[1] != self.n_features:
            raise InputError(f"The {name} must have the shape (m, {self.n_features}); got {array.shape}.")
        if array.dtype != bool and not np.isin(array, (0, 1)).all():
            raise InputError(f"The {name} must hold only True and False, or 1 and 0.")
        return array.astype(bool)


def run_custom(algorithm: Callable[[BudgetedProblem], Any], problem: BudgetedProblem) -> Masks | None:
    """The non-empty members of the algorithm's final population, if it returns one."""
    returned = None
    with suppress(BudgetSpent):
        returned = algorithm(problem)
    if not problem._scored:
        raise InputError("The algorithm scored no subset with a feature in it. Call problem.evaluate(masks).")
    if returned is None:
        return None
    population = problem._checked(returned, "returned population")
    population = population[population.any(axis=1)]
    if not len(population) or not problem._scored.issuperset(_keys(population)):
        raise InputError("The returned population must consist of subsets that the algorithm has scored.")
    return population


def _keys(bits: Masks) -> list[bytes]:
    return as_keys(np.packbits(bits, axis=1)).tolist()
