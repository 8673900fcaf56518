"""The selector that searches a front."""

from typing import Any, Self

import pandas as pd

from featurefront.picking import check_rule, pick
from featurefront.problem.problem import SelectionProblem
from featurefront.results.result import Result, describe_data, front_table, hash_data, package_versions
from featurefront.search.algorithm import Tuning
from featurefront.search.catalog import check_algorithm, resolve, start_search
from featurefront.search.loop import Limits
from featurefront.selectors.base import BaseSelector
from featurefront.terminal import progress


class ParetoSelector(BaseSelector):
    """Search the trade-off between error, number of features and missingness, and pick one subset.

    The error is that of cross-validated k-NN, on columns scaled to [0, 1] with gaps filled by the mean.
    The search chose its subsets for that score, so the score flatters them: it is no expected error.

    Parameters
    ----------
    algorithm : "auto" or "nsga3"
    cv : int, splitter or list of splits
        A number means that many shuffled, stratified folds.
    n_neighbors : int
    max_evaluations : int or None
        The budget, which counts repeated subsets too. None is the algorithm's default.
    max_time : float or None
        Seconds after which the search stops. The result then depends on the machine.
    population_size : int
    threshold : float
        A gene at or above it selects its feature.
    pick : "auto" or "best"
        Both take the lowest error.
    n_jobs : int or None
        The number of threads; -1 is one for each core. It never changes a result.
    random_state : int, RandomState or None
    verbose : bool
        Show a progress bar on standard error.

    Attributes
    ----------
    front_ : DataFrame
        A row a subset: `features`, the objectives, `complete_rows`, and `n_equivalent`, the number of
        other subsets that were scored and have the same objectives.
    exact_ : bool
        True only when every subset was scored, which proves the front.
    n_evaluations_ : int
    result_ : Result
        All that `save` stores.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> selector = ParetoSelector(random_state=0).fit(X, y)
    >>> selector.front_["features"][0], selector.exact_
    (('petal width (cm)',), True)
    """

    def __init__(
        self,
        *,
        algorithm: str = "auto",
        cv: Any = 10,
        n_neighbors: int = 5,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        population_size: int = 100,
        threshold: float = 0.6,
        pick: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.algorithm = algorithm
        self.cv = cv
        self.n_neighbors = n_neighbors
        self.max_evaluations = max_evaluations
        self.max_time = max_time
        self.population_size = population_size
        self.threshold = threshold
        self.pick = pick
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any) -> Self:
        """Search the subsets of the columns of `X`, an array or a DataFrame that may have gaps."""
        check_algorithm(self.algorithm)
        check_rule(self.pick)
        tuning = Tuning(self.population_size, self.threshold)
        limits = Limits(self.max_evaluations, self.max_time)
        problem = SelectionProblem(
            X, y, self.cv, self.random_state, self.n_jobs, n_neighbors=self.n_neighbors
        )
        algorithm = resolve(self.algorithm)
        search = start_search(algorithm, problem, tuning, limits)
        with progress(f"Searching with {algorithm}", search.budget, self.verbose) as show:
            search.run(lambda search: show(search.n_evaluations))
        front = front_table(problem)
        self._remember_columns(X, problem.frame)
        self.result_ = Result(
            data=describe_data(problem),
            target=problem.target.name,
            feature_names=list(problem.feature_names),
            set_aside=problem.set_aside,
            objectives=list(problem.objectives),
            algorithm=algorithm,
            n_evaluations=search.n_evaluations,
            n_subsets=problem.n_subsets,
            stopped_by=search.stopped_by,
            exact=problem.is_exhausted,
            front=front,
            picked=pick(front),
            settings=self._settings(),
            seed=problem.seed,
            data_hash=hash_data(problem),
            versions=dict(package_versions()),
        )
        self.front_: pd.DataFrame = front.copy()
        self.exact_ = self.result_.exact
        self.n_evaluations_ = search.n_evaluations
        return self
