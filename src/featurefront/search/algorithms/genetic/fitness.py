"""One number for a subset, of which lower is better."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.data.folds import Split
from featurefront.messages import InputError, check_choice, listed
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks, Objectives
from featurefront.search.algorithms.genetic.selection import Values
from featurefront.search.algorithms.genetic.settings import check_flag, is_finite

FITNESSES = ("weighted", "oluleye_ratio", "oluleye_exp")
DEFAULT_FITNESS = "weighted"
DEFAULT_WEIGHTS = {"error": 1.0, "n_features": 0.1, "missing": 0.01, "cost": 0.0}


def oluleye_ratio(errors: Values, sizes: NDArray[Any], n_usable: int) -> Values:
    """The error over the number of features left out. The full set, which leaves out none, divides by 1/2."""
    return errors / np.maximum(n_usable - sizes, 0.5)


def oluleye_exp(errors: Values, sizes: NDArray[Any]) -> Values:
    return errors / sizes + np.exp(-1 / sizes)


class Fitness:
    """Gives a row of keys for each subset: its fitness, and then its size and missingness, for ties."""

    def __init__(
        self,
        problem: Problem,
        fitness: Any = DEFAULT_FITNESS,
        weights: Any = None,
        resubstitution: bool = False,
    ) -> None:
        if not callable(fitness):
            check_choice("fitness", fitness, FITNESSES)
        check_flag("resubstitution", resubstitution)
        if weights is not None and fitness != "weighted":
            raise InputError("fitness_weights are for the fitness 'weighted' only.")
        self.name: str = (
            getattr(fitness, "__name__", type(fitness).__name__) if callable(fitness) else fitness
        )
        self._problem, self._fitness = problem, fitness
        self._weights = _checked_weights(weights, "cost" in problem.free_objectives.reported)
        self._n_usable = int(problem.constraints.usable.sum())
        self._error_scale = problem.scale(np.ones((1, len(problem.objectives))))[0, problem.error_axis]
        rows = np.arange(len(problem.data))
        self._own_scorer = problem.trainer.scorer_on([Split(rows, rows)]) if resubstitution else None

    def __call__(self, bits: Masks, scaled: Objectives) -> Objectives:
        """The fitness of each subset, from the objectives that a search is told."""
        return self.keys(self._problem.expand(bits), scaled[:, self._problem.error_axis] / self._error_scale)

    def keys(self, masks: Masks, errors: Values) -> Objectives:
        """From masks over all the features, and their cross-validated errors."""
        errors = self._own_scorer.errors(masks) if self._own_scorer else errors
        sizes, missing = np.count_nonzero(masks, axis=1), self._problem.gaps.missing(masks)
        if callable(self._fitness):
            values = self._call(masks, errors)
        elif self._fitness == "weighted":
            values = self._weighted(masks, errors * self._error_scale, sizes, missing)
        elif self._fitness == "oluleye_ratio":
            values = oluleye_ratio(errors * self._error_scale, sizes, self._n_usable)
        else:
            values = oluleye_exp(errors * self._error_scale, sizes)
        return np.column_stack([_rounded(values), sizes, missing])

    def _weighted(self, masks: Masks, errors: Values, sizes: NDArray[Any], missing: Values) -> Values:
        terms = {"error": errors, "n_features": sizes / self._n_usable, "missing": missing}
        if self._weights["cost"]:
            free, usable = self._problem.free_objectives, self._problem.constraints.usable
            terms["cost"] = free.measure("cost", masks) / free.bounds("cost", usable)[1]
        return np.sum([self._weights[name] * term for name, term in terms.items()], axis=0)

    def _call(self, masks: Masks, errors: Values) -> Values:
        free, names = self._problem.free_objectives, np.array(self._problem.feature_names, object)
        figures = {
            name: (errors if name == "error" else free.measure(name, masks)).tolist()
            for name in free.reported
        }
        values = np.empty(len(masks))
        for row, mask in enumerate(masks):
            features = tuple(names[mask])
            value = self._fitness(
                {"features": features} | {name: each[row] for name, each in figures.items()}
            )
            if not is_finite(value):
                raise InputError(
                    f"fitness must give a finite number; for {listed(features)} it gave {value!r}."
                )
            values[row] = value
        return values


def _rounded(values: Values) -> Values:
    """To 12 significant digits, so that rounding noise does not separate equal values."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])


def _checked_weights(weights: Any, has_costs: bool) -> dict[str, float]:
    weights = {} if weights is None else weights
    if not isinstance(weights, Mapping):
        raise InputError(f"fitness_weights must be a dict, such as {{'n_features': 0.2}}; got {weights!r}.")
    for name, weight in weights.items():
        check_choice("A key of fitness_weights", name, DEFAULT_WEIGHTS)
        if not is_finite(weight) or not 0 <= weight <= 1e100:
            raise InputError(f"fitness_weights must be numbers of at least 0; got {weight!r} for {name!r}.")
    if weights.get("cost") and not has_costs:
        raise InputError("fitness_weights has 'cost', which needs costs.")
    return DEFAULT_WEIGHTS | dict(weights)
