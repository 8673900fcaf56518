"""The selector that evolves one subset under one fitness."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from featurefront.estimators.planning import limits_of
from featurefront.estimators.selector import BaseSelector
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.genetic.evolution import HISTORY_COLUMNS
from featurefront.search.algorithms.genetic.fitness import DEFAULT_FITNESS
from featurefront.search.algorithms.genetic.settings import Breeding
from featurefront.workflow.plan import Plan
from featurefront.workflow.strategies import GeneticSearch


@dataclass(eq=False, repr=False)
class GeneticSelector(BaseSelector):
    """Evolve bit strings, a bit a feature, and pick the subset with the lowest fitness.

    The search chose that subset for its cross-validated error, so that score flatters it. `assess` gives the
    error to expect on new rows.

    Parameters
    ----------
    fitness : "weighted", "oluleye_ratio", "oluleye_exp" or callable
        With k of D usable features: a weighted sum; error / (D - k); error / k + exp(-1 / k). A callable
        gets a dict of `features`, `error`, `n_features`, `missing` and, with costs, `cost`.
    fitness_weights : dict or None
        Of "error" (1), "n_features" (0.1), "missing" (0.01) and "cost" (0), the last three as shares.
    resubstitution : bool
        Give the fitness the error on the training rows themselves. Reported errors stay cross-validated.
    population_size : int
        The members of a generation.
    selection : "roulette", "boltzmann", "tournament", "rank" or "steady_state"
        How parents are chosen.
    tournament_size : int
        The members of a "tournament".
    crossover : "one_point", "two_point", "n_point" or "uniform"
        How a pair is crossed. Both children are kept.
    n_points : int
        The cuts of "n_point".
    crossover_rate : float
        The chance that a pair of parents is crossed.
    mutation_rate : float or None
        The chance that a bit flips. None flips one bit a child on average.
    initial_density : float or None
        The chance that a bit of the first generation is set. None spreads its sizes on a log scale.
    n_elites : int
        The best members, which survive unchanged. So the best fitness never worsens.
    disjoint : bool
        Never visit a subset twice. The elites then stay outside the population, and still breed.
    max_generations, stall_generations : int or None
        Stop after this many generations, or this many without a better fitness.
    target_fitness : float or None
        Stop at a fitness this low.
    max_evaluations : int or None
        The budget, which counts repeated subsets too. Unless `max_generations` is set, None is 10,000, and
        less on a tall table or with an estimator.
    **others
        As for `ParetoSelector`.

    Attributes
    ----------
    history_ : DataFrame
        A row a generation: `generation`, `best_fitness`, `mean_fitness`, `best_n_features`, `mean_hamming`,
        the bits in which two members differ, and `overlap`, the share that were in the generation before.
    result_ : Result
        Its `genetic` has the `best_fitness`, the `bound` on disjoint generations and the `visited_share`.
    front_, exact_, n_evaluations_, model_
        As for `ParetoSelector`. The front is that of all the subsets which were scored on the way.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> selector = GeneticSelector(population_size=4, disjoint=True, random_state=0).fit(X, y)
    >>> len(selector.history_), selector.result_.genetic["bound"], selector.exact_
    (4, 4, True)
    """

    estimator: Any = None
    _: KW_ONLY
    fitness: Any = DEFAULT_FITNESS
    fitness_weights: Any = None
    resubstitution: bool = False
    population_size: int = 50
    selection: str = Breeding.selection
    tournament_size: int = Breeding.tournament_size
    crossover: str = Breeding.crossover
    n_points: int = Breeding.n_points
    crossover_rate: float = Breeding.crossover_rate
    mutation_rate: float | None = None
    initial_density: float | None = None
    n_elites: int = Breeding.n_elites
    disjoint: bool = False
    max_generations: int | None = None
    stall_generations: int | None = None
    target_fitness: float | None = None
    scoring: Any = None
    cv: Any = 10
    n_neighbors: int = 5
    scaler: Any = "minmax"
    imputer: Any = "mean"
    max_evaluations: int | None = None
    max_time: float | None = None
    patience: int | None = None
    max_rows: int | str | None = "auto"
    min_features: int = 1
    max_features: int | None = None
    keep: Any = None
    exclude: Any = None
    allow: Any = None
    accept: Any = None
    feature_groups: Any = None
    costs: Any = None
    codes: Any = None
    gap_price: float | None = None
    n_jobs: int | None = None
    random_state: Any = None
    verbose: bool = False

    @property
    def history_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return pd.DataFrame(self.result_.genetic and self.result_.genetic["history"], columns=HISTORY_COLUMNS)

    def plan(self) -> Plan:
        given = self.get_params(deep=False)
        strategy = GeneticSearch(
            Tuning(self.population_size),
            limits_of(given),
            Breeding(**{each.name: given[each.name] for each in fields(Breeding)}),
            self.fitness,
            self.fitness_weights,
            self.resubstitution,
        )
        return self._plan_with(strategy=strategy, rule="fitness")
