"""The predictors: a small model, chosen from the front of such models."""

from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Any, ClassVar, Self

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from featurefront.arrays import Floats
from featurefront.data.roles import as_rates, read_weights
from featurefront.estimators.base import Folder, Procedure, with_estimate
from featurefront.estimators.planning import front_search_of, method_of, shared_parts_of, subset_rules_of
from featurefront.exporting.writing import export
from featurefront.findings.notices import notify
from featurefront.messages import InputError, as_list, check_count
from featurefront.model.model import Model
from featurefront.model.tables import effects_of, terms_of, totals_of
from featurefront.results.cautions import model_cautions
from featurefront.targets.catalog import OPTIONS
from featurefront.targets.numbers import Numbers
from featurefront.workflow.plan import Plan
from featurefront.workflow.searching import Run

OBJECTIVES = ("error", "n_features", "incomplete_rows")


@dataclass(eq=False, repr=False)
class BasePredictor(Procedure):
    """Find the front of models over fit, size and reliance on filled-in values, and fit one of them.

    It takes a table as it is, with gaps and text. `assess` gives the performance to expect on new rows.

    Parameters
    ----------
    estimator : name or scikit-learn estimator
        "additive" has a smooth term for each feature, and "linear" a straight one. "knn" and the other names
        of `ParetoSelector` work too, as does any estimator; they are searched by cross-validation.
    gaps : "flag" or "fill"
        A row's other values stand in for an absent one. With "flag" an effect of its absence is learnt on
        top. With "fill" the fact of a gap says nothing, which is right when gaps will mean something else.
    positive : class or None
        Of two classes, the one that is a case. None is 1, or else the one that sorts last.
    cutoff : float or None
        The probability from which `predict` gives the positive class. None is 0.5.
    horizon : float or None
        For survival, the time at which risks are judged. None is a round one that follow-up supports.
    event_of_interest : a value of y's "event"
        For survival, the cause whose risk is predicted. 0 is censoring, and any other cause competes.
    link : "auto", "identity" or "log"
        For numbers. With "log" the terms multiply. "auto" takes it for a skewed target of at least 0, if it
        predicts better.
    max_pairs : int or None
        The most terms of two features, each added only on clear evidence. None is 8, and 0 for "linear".
    monotonic_cst : dict, sequence or None
        1 for a column with which the prediction must never fall, and -1 for one with which it must never
        rise, as in scikit-learn. With two classes the prediction is the positive one's probability.
    points : int or None
        For two classes or survival, make the model a score in whole points, from 0 to at most this. Unless
        `max_features` is given, it has at most a third as many features, or five.
    labels : dict or None
        What to call a column wherever it is shown, as in {"bili": "Bilirubin (mg/dL)"}. The target, and for
        survival "time" and "event", take one too.
    objectives : sequence or None
        None is "error", "n_features" and "incomplete_rows", and "cost" if there are costs.
    scoring : str, callable or None
        With a scorer, the additive model too is searched by cross-validation, which is far slower. For any
        other classifier None is the Brier score.
    **others
        As for `ParetoSelector`.

    Attributes
    ----------
    features_ : list of str
        The chosen columns.
    front_ : DataFrame
        A row a model. Its `error` is the search score. After `assess`, `expected` is the main metric to
        expect on new rows.
    terms_ : DataFrame
        The whole model: a row for each knot, band, level or gap, with what it `adds`, and any `points`.
    effects_ : DataFrame
        Each feature's `ratio` (of odds, hazards, rates or means) or `difference` over its `contrast`, with
        the `low` and `high` of a 95% interval. They hold beside the other chosen columns, and are not causal.
    totals_ : DataFrame
        With `points`, the `risk` at each total.
    model_ : FittedModel
        Its `formula` is the table of terms.
    exact_, n_evaluations_, result_
        As for `ParetoSelector`.
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True}
    task: ClassVar[str]
    _preferred_scoring: ClassVar[str | None] = None  # for a search by cross-validation

    estimator: Any = "additive"
    _: KW_ONLY
    gaps: str = "flag"
    positive: Any = None
    cutoff: float | None = None
    horizon: float | None = None
    event_of_interest: Any = 1
    link: str = "auto"
    max_pairs: int | None = None
    monotonic_cst: Any = None
    points: int | None = None
    labels: Any = None
    algorithm: str = "auto"
    objectives: Any = None
    scoring: Any = None
    cv: Any = 5
    n_neighbors: int = 5
    scaler: Any = "minmax"
    imputer: Any = "auto"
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
    random_state: Any = 0
    verbose: bool = False

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        order: Any = None,
        exposure: Any = None,
        checkpoint: Folder = None,
    ) -> Self:
        """Search and fit. `X` is an array or a DataFrame, and may have gaps and text.

        `sample_weight` holds sampling weights: their scale changes nothing. The rows of one of `groups`, such
        as one patient's, are never on both sides of a split. With an `order`, such as dates, every split
        tests on later rows than it trains on. `checkpoint` is as for `ParetoSelector.fit`.

        With an `exposure`, such as the years insured, `y` holds counts or amounts, and the model predicts
        them for one unit of exposure.
        """
        return self._fit(
            X, y, checkpoint, sample_weight=sample_weight, groups=groups, order=order, exposure=exposure
        )

    def plan(self) -> Plan:
        given = self.get_params(deep=False)
        usual = OBJECTIVES if self.costs is None else (*OBJECTIVES, "cost")
        method = method_of(given, self.task, self._preferred_scoring)
        own = {"objectives": usual if self.objectives is None else self.objectives}
        return Plan(
            method=method,
            subsets=subset_rules_of(given | own | {"max_features": self._most_features()}),
            task=self.task,
            target_options={name: given[name] for name in OPTIONS},
            default_rules={"auto": "priced", "limits": "auto"},
            reports_agreement=False,
            leads_with_scoring=False,
            command="fit",
            **front_search_of(given),
            **shared_parts_of(given),
        )

    def _most_features(self) -> int | None:
        """Every feature of a score gets a point, and most need several."""
        if self.points is None:
            return self.max_features
        if self.max_features is None:
            return min(self.points, max(5, self.points // 3, self.min_features, len(as_list(self.keep))))
        check_count("max_features", self.max_features)
        return min(self.points, self.max_features)

    def _adopt(self, run: Run) -> None:
        super()._adopt(run)
        self.features_, self.model_.title = list(self.model_.features), type(self).__name__
        for caution in model_cautions(self.result_):
            notify(caution)

    def choose(self, pick: str = "auto", **limits: Any) -> Self:
        """Take another model, with no new search of the table.

        By a rule; within `max_features`, `max_incomplete_rows`, `max_missing` or `max_cost`; without the
        columns in `exclude`; with exactly the columns in `features`; or at another `gap_price`.
        """
        return super().choose(pick, **limits)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class or the number of each row; for survival a score, where higher is sooner.

        Columns are matched by name where both tables have names; then only `features_` must be there.
        """
        self._check_fitted()
        return self.model_.predict(X)

    def predict_range(self, X: Any) -> pd.DataFrame:
        """Where each row's prediction would lie, nine times in ten, were its gaps recorded.

        `low` and `high` are on the scale of the positive class's probability, the number, or the risk by the
        horizon; with more than two classes, of the likeliest one's probability. They include the prediction,
        and equal it in a complete row. `most_needed` is the absent feature that would narrow them most.
        """
        self._check_fitted()
        return self.model_.predict_range(X)

    def without(self, *columns: str) -> Self:
        """A new model, for where these columns are not collected. This one is left as it is.

        The other features stand in for them, and their absence says nothing. New rows need not have them.
        """
        self._check_fitted()
        twin = self._with_model(self.model_.without(*columns), self.result_.without(columns))
        twin.features_ = list(twin.model_.features)
        return twin

    @property
    def _terms(self) -> Model:
        self._check_fitted()
        if not (model := self.result_.additive):
            raise AttributeError("Only an additive or linear model has terms.")
        return model

    @property
    def terms_(self) -> pd.DataFrame:
        return terms_of(self._terms)

    @property
    def effects_(self) -> pd.DataFrame:
        return effects_of(self._terms)

    @property
    def totals_(self) -> pd.DataFrame:
        if not self._terms.per_point:
            raise AttributeError("Only a points score has totals. Fit one with points=N.")
        return totals_of(self._terms)

    @available_if(lambda predictor: predictor.points is not None)
    def predict_points(self, X: Any) -> NDArray[Any]:
        """With `points`, each row's total."""
        self._check_fitted()
        return self.model_.predict_points(X)

    def export(
        self, file: str | PathLike[str], *, estimate: Any = None, labels: Any = None, overwrite: bool = False
    ) -> None:
        """Write the model as .json, .sql, .xlsx or .html, to predict without Python.

        With `estimate`, which is what `assess` gave, the file states the performance to expect.
        """
        self._check_fitted()
        export(with_estimate(self.result_, estimate), file, labels=labels, overwrite=overwrite)


def _has_probabilities(predictor: "ParetoClassifier") -> bool:
    return (
        isinstance(own := predictor.get_params(deep=False)["estimator"], str | None)
        or hasattr(own, "predict_proba")
        or not hasattr(own, "get_params")
    )


class ParetoClassifier(ClassifierMixin, BasePredictor):
    """A small model of two or more classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = ParetoClassifier(max_features=2).fit(X, y)
    >>> "petal width (cm)" in model.features_, model.predict_proba(X).shape
    (True, (150, 3))
    """

    task = "classes"
    _preferred_scoring = "neg_brier_score"  # accuracy moves in steps, and ignores calibration

    @property
    def classes_(self) -> NDArray[Any]:
        return self.model_.classes_

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        self._check_fitted()
        return self.model_.predict_proba(X)

    @available_if(lambda predictor: hasattr(predictor.estimator, "decision_function"))
    def decision_function(self, X: Any) -> Floats:
        """That of the estimator, where one was given that has it."""
        self._check_fitted()
        return self.model_.decision_function(X)


class ParetoRegressor(RegressorMixin, BasePredictor):
    """A small model of a number.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> ParetoRegressor(max_features=2).fit(X, y).features_
    ['bmi', 's5']
    """

    task = "numbers"

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """R². For a model of rates, that of the rates, weighted by the `exposure`."""
        self._check_fitted()
        if ("is_rate" in self.result_.data) != (exposure is not None):
            raise InputError(
                "A model of rates is scored with the rows' exposure, and no other model takes one."
            )
        if exposure is not None:
            rates, sample_weight = as_rates(
                Numbers.read(y, len(y)), exposure, read_weights(sample_weight, len(y))
            )
            y = rates.values
        return float(super().score(X, y, sample_weight))


class ParetoSurvival(BasePredictor):
    """A small Cox model of the time to an event.

    `y` is a frame of "time" and "event", or scikit-survival's records. The event may hold causes, with 0
    for censoring, and a column "entry" says from when each row was at risk. `predict` gives a score: higher
    is sooner.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"dose": [row % 7 for row in range(70)]})
    >>> y = pd.DataFrame({"time": 1 + X["dose"] + X.index % 5, "event": X.index % 4 > 0})
    >>> low, high = ParetoSurvival().fit(X, y).predict_risk(pd.DataFrame({"dose": [0, 6]}), horizon=5)
    >>> bool(low > 0.5 > high)
    True
    """

    task = "survival"

    @property
    def horizon_(self) -> float:
        """The horizon that was given, or else chosen."""
        return self.result_.data["horizon"]

    def predict_risk(self, X: Any, horizon: float | None = None, entry: Any = None) -> Floats:
        """The probability of the event by then; by default, by `horizon_`.

        If y had entries, it is for a row that is free of events at its `entry`, and keeps its values. That
        is one time or one for each row; by default the column of X, or else the earliest that training had.
        `model_.risks` also gives the risk of a competing event.
        """
        self._check_fitted()
        return self.model_.predict_risk(X, horizon, entry)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's C."""
        self._check_fitted()
        return self.model_.score(X, y, read_weights(sample_weight, len(y)))


PREDICTORS: dict[str, type[BasePredictor]] = {
    kind.task: kind for kind in (ParetoClassifier, ParetoRegressor, ParetoSurvival)
}
for _kind in PREDICTORS.values():  # they share their parameters, which `help` should show for each
    _summary, _, _examples = (_kind.__doc__ or "").partition("\n\n")
    _kind.__doc__ = f"{_summary}\n\n    {BasePredictor.__doc__}\n{_examples}"
