"""Any scikit-learn estimator, as a learner."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_regressor
from sklearn.utils.validation import has_fit_parameter

from featurefront.arrays import Floats, Masks, Rows, Split
from featurefront.learners.estimators.fitting import fitted, own_estimator
from featurefront.learners.estimators.native import (
    NativePreparation,
    most_levels,
    takes_categories,
    takes_gaps,
)
from featurefront.learners.estimators.scorer import EstimatorScorer, Task
from featurefront.learners.learner import Learner, Predictor, Scorer, Training, not_stored
from featurefront.messages import InputError
from featurefront.metrics.scoring import Scoring
from featurefront.parallel import openmp_threads, threads_for
from featurefront.settings import as_json
from featurefront.tables.limits import check_magnitudes
from featurefront.targets.target import Target


class Named(NamedTuple):
    """Imported on use: the ensembles alone would add a tenth of a second to every start."""

    name: str
    path: str  # within scikit-learn
    parameters: dict[str, Any]


ESTIMATORS = {
    each.name: each
    for each in (
        Named("logistic_regression", "linear_model.LogisticRegression", {"max_iter": 1000}),
        Named("random_forest", "ensemble.RandomForestClassifier", {}),
        Named("gradient_boosting", "ensemble.HistGradientBoostingClassifier", {}),
        Named("linear_regression", "linear_model.LinearRegression", {}),
        Named("random_forest_regressor", "ensemble.RandomForestRegressor", {}),
        Named("gradient_boosting_regressor", "ensemble.HistGradientBoostingRegressor", {}),
    )
}
KNN_REGRESSOR = Named("k-NN_regressor", "neighbors.KNeighborsRegressor", {})  # what "knn" means for numbers
# A stored run can have nothing else imported.
_STORED_PATHS = {each.path for each in (*ESTIMATORS.values(), KNN_REGRESSOR)}


@dataclass(frozen=True, kw_only=True)
class EstimatorLearner(Learner):
    estimator: Any  # or a `Named`
    is_native: bool = False  # whether it gets numbers and categories as they are

    name = "estimator"

    def __post_init__(self) -> None:
        if self.imputer == "auto" and self.gaps == "flag" and takes_gaps(self.build()):
            object.__setattr__(self, "imputer", None)
            object.__setattr__(self, "is_native", takes_categories(self.build()))
        super().__post_init__()

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.build(), "predict_proba")

    def prepare(self, frame: pd.DataFrame, features: Any, target: Target | None, n_jobs: int = 1) -> Any:
        return (
            NativePreparation(frame, features, most_levels(self.build()))
            if self.is_native
            else super().prepare(frame, features, target)
        )

    def table(self, preparation: Any, frame: pd.DataFrame) -> tuple[Any, Rows]:
        """What the estimator gets, and the feature of each of its columns."""
        if self._has_own_pipeline:
            return frame, np.arange(frame.shape[1])
        return preparation.table(frame) if self.is_native else preparation.matrix(frame)

    @property
    def tasks(self) -> tuple[str, ...]:
        return ("numbers" if is_regressor(self.build()) else "classes",)

    @property
    def description(self) -> str:
        if isinstance(self.estimator, Named):
            return f"scikit-learn's {self.estimator.name.replace('_', ' ')}"
        return str(as_json(self.estimator))

    @property
    def own_preparation(self) -> str | None:
        if self.is_native:
            return (
                "The estimator was given the columns as they were, with their missing values and categories."
            )
        if self._has_own_pipeline:
            return "The columns were prepared by the estimator's own pipeline, within each fold."
        return None

    @property
    def _has_own_pipeline(self) -> bool:
        """A pipeline that starts with a ColumnTransformer expects the table's own columns."""
        first = self.estimator
        while hasattr(first, "steps"):
            first = first.steps[0][1]
        return hasattr(first, "transformers")

    def check_takes_weights(self) -> None:
        if not has_fit_parameter(self.build(), "sample_weight"):
            super().check_takes_weights()
        if self.scaler not in ("minmax", None) or self.imputer not in ("mean", None):
            raise InputError("Weights go only with the scaler 'minmax' and the imputer 'mean', or with none.")

    def settings(self) -> dict[str, Any]:
        is_named = isinstance(self.estimator, Named)
        own = {"estimator": self.estimator._asdict() if is_named else self.estimator}
        return super().settings() | own | ({"is_native": True} if self.is_native else {})

    @classmethod
    def from_settings(cls, settings: dict[str, Any], seed: int) -> Self:
        if not isinstance(stored := settings["estimator"], dict) or stored["path"] not in _STORED_PATHS:
            raise not_stored("estimator", stored)
        return super().from_settings(settings | {"estimator": Named(**stored)}, seed)

    def build(self) -> Any:
        """A fresh estimator."""
        if not isinstance(self.estimator, Named):
            return self.seeded(self.estimator)
        module, name = self.estimator.path.split(".")
        return self.seeded(getattr(import_module(f"sklearn.{module}"), name)(**self.estimator.parameters))

    def scorer(self, training: Training, splits: list[Split], scoring: Scoring, n_jobs: int) -> Scorer:
        frame, target, preparation = training
        if target.task == "numbers":
            check_magnitudes(target.classes[None].astype(float), [target.name], "use the additive model")
        (table, features), scoring = self.table(preparation, frame), scoring.over(target, splits)
        task = Task(
            self.build(),
            table,
            features,
            target.values,
            splits,
            scoring.scorer(),
            scoring.is_loss,
            target.weights,
        )
        return EstimatorScorer(task, n_jobs)

    def fit(self, training: Training, mask: Masks, n_jobs: int) -> Predictor:
        return _Fitted(self, training, mask, threads_for(n_jobs, len(training.frame)))


class _Fitted(Predictor):
    def __init__(self, learner: EstimatorLearner, training: Training, mask: Masks, n_threads: int) -> None:
        (frame, target, self._preparation), self._learner, self._mask = training, learner, mask
        self._n_threads = n_threads
        with openmp_threads(n_threads):
            self._model = fitted(learner.build(), self._input(frame), target.values, target.weights)
        self.estimator_ = own_estimator(self._model)
        self.has_probabilities = hasattr(self.estimator_, "predict_proba")

    def predict(self, frame: pd.DataFrame) -> NDArray[Any]:
        return np.ravel(self._call("predict", frame))  # some libraries give a column

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        return self._call("predict_proba", frame)

    def decision_function(self, frame: pd.DataFrame) -> Floats:
        return self._call("decision_function", frame)

    def _call(self, method: str, frame: pd.DataFrame) -> Any:
        with openmp_threads(self._n_threads):
            return getattr(self._model, method)(self._input(frame))

    def _input(self, frame: pd.DataFrame) -> Any:
        table, features = self._learner.table(self._preparation, frame)
        return table.take(np.flatnonzero(self._mask[features]), axis=1)
