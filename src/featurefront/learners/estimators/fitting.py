"""Fitting another library's estimator, by that library's own rules."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_regressor
from sklearn.utils.metaestimators import available_if

from featurefront.arrays import Floats

_TAKE_ONLY_CODES = ("xgboost", "catboost")  # the first refuses other labels, and the second respells them


def comes_from(estimator: Any, *libraries: str) -> bool:
    return any(kind.__module__.partition(".")[0] in libraries for kind in type(estimator).__mro__)


def fitted(estimator: Any, table: Any, y: NDArray[Any], weights: Floats | None) -> Any:
    """A fitted clone. The weights get a mean of 1, since a penalty would otherwise depend on their scale."""
    options = {} if weights is None else {"sample_weight": weights / weights.mean()}
    fresh, table = clone(estimator, safe=False), _without_empty_columns(table)
    if not _takes_only_codes(estimator):
        fresh.fit(table, y, **options)
        return fresh
    return Coded(fresh).fit(table, y, **options)


def own_estimator(model: Any) -> Any:
    return model.estimator if isinstance(model, Coded) else model


def _takes_only_codes(estimator: Any) -> bool:
    """Also inside a pipeline or a search. Weights that are given by label need the labels themselves."""
    parameters = estimator.get_params()
    by_label = isinstance(parameters.get("class_weights"), dict) or "class_names" in parameters
    is_strict = any(comes_from(part, *_TAKE_ONLY_CODES) for part in (estimator, *parameters.values()))
    return is_strict and not by_label and not is_regressor(estimator)


def _without_empty_columns(table: Any) -> Any:
    """A column with no value in these rows becomes a constant: it teaches as little, and is never refused."""
    if not isinstance(table, pd.DataFrame):
        return np.where(is_empty, 0, table) if (is_empty := np.isnan(table).all(axis=0)).any() else table
    constants = {}
    for name in table.columns[table.isna().all()]:
        dtype = table[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories):
            constants[name] = dtype.categories[0]
        elif dtype.kind == "f":
            constants[name] = 0.0
    return table.fillna(constants) if constants else table


def _has(method: str) -> Any:
    return available_if(lambda coded: hasattr(coded.estimator, method))


class Coded(ClassifierMixin, BaseEstimator):
    """A classifier that sees its classes as 0, 1 and so on. It fits the estimator that it is given."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **options: Any) -> "Coded":
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator.fit(X, codes, **options)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[np.ravel(self.estimator.predict(X)).astype(np.intp)]

    @_has("predict_proba")
    def predict_proba(self, X: Any) -> Floats:
        shares = np.asarray(self.estimator.predict_proba(X), float)[:, : len(self.classes_)]
        return shares / shares.sum(axis=1, keepdims=True)  # single precision adds up to 1 only roughly

    @_has("decision_function")
    def decision_function(self, X: Any) -> Floats:
        return self.estimator.decision_function(X)
