"""The selector that searches a front."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from featurefront.estimators.planning import front_search_of
from featurefront.estimators.selector import BaseSelector
from featurefront.problem.objectives import DEFAULT_OBJECTIVES
from featurefront.workflow.plan import Plan


@dataclass(eq=False, repr=False)
class ParetoSelector(BaseSelector):
    """Search the trade-off between error, number of features and missingness, and pick one subset.

    The search chose its subsets for their cross-validated error, so that score flatters them. `assess` gives
    the error to expect on new rows.

    Parameters
    ----------
    estimator : scikit-learn estimator, name or None
        None is the built-in k-NN. "additive" and "linear" are the fast models of `ParetoClassifier`. The
        other names are "logistic_regression", "random_forest", "gradient_boosting", "linear_regression",
        "random_forest_regressor" and "gradient_boosting_regressor".
    algorithm : str
        "auto" enumerates where that takes seconds. Otherwise it runs "memetic" for k-NN, "beam" for the
        additive model and "racing" for any other. There are also "exhaustive", "nsga3", "nsga2", "spea2",
        "ibea", "knea", "daea", "sparseea", "ga", "forward", "backward", "floating_forward",
        "floating_backward" and "branch_and_bound".
    objectives : sequence
        "error", and one to four of "n_features", "missing", "cost", "incomplete_rows" and functions from a
        tuple of column names to a number. All are minimised. With `costs`, the default ones gain "cost",
        unless an algorithm or a rule is named.
    scoring : str, callable or None
        A scikit-learn scorer. None is accuracy; for a regressor, R².
    cv : int, splitter or list of splits
        A number means that many shuffled, stratified folds.
    n_neighbors : int
        The k of the built-in k-NN.
    scaler : "minmax", "standard", "robust", transformer or None
        For the numeric columns. A transformer must treat each column by itself.
    imputer : "mean", "median", "auto", imputer or None
        Fills gaps after scaling. None gives them to the estimator. "auto" gives it gaps and categories as
        they are if it takes them, and is otherwise "mean".
    max_evaluations : int or None
        The search's budget, which counts repeated subsets too. None is the algorithm's default.
    max_time : float or None
        Stop the search this many seconds after its first scores. The result then depends on the machine.
    patience : int or None
        Stop after this many evaluations without a change in the front.
    min_features, max_features : int
        The size of a subset, kept columns included.
    keep, exclude : list of columns or None
        In every subset, and in none. A column is a name, or a position counted from 0.
    allow : list of columns or None
        Columns that would be set aside, such as a date, as ordinary candidates.
    accept : list of str or None
        The codes of stops to pass. What was accepted is stated with the result, and in its exports.
    feature_groups : list of lists of columns, dict of such lists, or None
        Columns that are taken together or not at all.
    costs : dict, sequence or None
        For each column or named group; "*" stands for all the others. A group is paid once.
    codes : list of numbers, dict of such lists, or None
        Special codes, such as -7 for "refused", in all columns or in the named ones. They count as gaps, and
        an additive model gives each a value of its own. Those that are plain from the data are found
        anyway; an empty list says that there are none.
    gap_price : float or None
        What all rows being incomplete is worth, in the search's metric. 0 ignores gaps. None is 0.08 of
        error, or 0.05 of an additive model's AUC, R² or C, and less near a perfect score.
    pick : "auto", "best", "knee", "one_se", "sufficient" or "stable"
        "auto" takes the best subset after paying for its features, their cost and its incomplete rows.
    population_size : int
        Of the published evolutionary algorithms.
    threshold : float
        In those with real genes, a gene at or above it selects its feature.
    scale_n_features : bool
        If False, they see the plain count of features beside the other, scaled objectives.
    max_rows : "auto", int or None
        A taller table is searched on a stratified sample of this many rows, and the finalists are scored
        again against all rows. "auto" is 5,000, unless the whole table can be enumerated. None searches all.
    n_jobs : int or None
        The number of cores to use; -1 is all. It never changes a result.
    random_state : int, RandomState or None
        One seed gives one result, unless `max_time` ends the search.
    verbose : bool
        Show progress on standard error.

    Attributes
    ----------
    front_ : DataFrame
        A row a subset: `features`, the objectives, `complete_rows`, `error_se`, and `n_equivalent`, the
        number of other subsets that were scored and have the same objectives. After `assess` also `expected`,
        the main metric on new rows.
    exact_ : bool
        Whether the front is proven: every admissible subset was scored on all rows, or ruled out by a bound.
    n_evaluations_ : int
        The subsets that the search asked for, repeats included.
    model_ : FittedModel
        Has `predict`, `predict_proba` and `score`, on raw tables.
    result_ : Result
        Among the rest, `picked`, and in `pick` the reason for it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> selector = ParetoSelector(random_state=0).fit(X, y)
    >>> selector.front_["features"][0], selector.exact_
    (('petal width (cm)',), True)
    """

    estimator: Any = None
    _: KW_ONLY
    algorithm: str = "auto"
    objectives: Any = DEFAULT_OBJECTIVES
    scoring: Any = None
    cv: Any = 10
    n_neighbors: int = 5
    scaler: Any = "minmax"
    imputer: Any = "mean"
    max_evaluations: int | None = None
    max_time: float | None = None
    patience: int | None = None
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
    pick: str = "auto"
    population_size: int = 100
    threshold: float = 0.6
    scale_n_features: bool = True
    max_rows: int | str | None = "auto"
    n_jobs: int | None = None
    random_state: Any = None
    verbose: bool = False

    def plan(self) -> Plan:
        plan = self._plan_with(**front_search_of(self.get_params(deep=False)))
        is_auto = (self.algorithm, self.pick) == ("auto", "auto")
        if self.costs is None or not is_auto or plan.settings["objectives"] != list(DEFAULT_OBJECTIVES):
            return plan
        # The pick is one of the front, which must then have the cheap subsets.
        return replace(plan, subsets=replace(plan.subsets, objectives=(*DEFAULT_OBJECTIVES, "cost")))
