"""Any of the predictors on any real table, and its held-out figures by other libraries."""

import warnings

import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from featurefront import ParetoClassifier, ParetoRegressor, ParetoSurvival

import tables

PREDICTORS = {"classes": ParetoClassifier, "regression": ParetoRegressor, "survival": ParetoSurvival}
METRICS = {"classes": "AUC", "regression": "R²", "survival": "C"}


def fitted(name, seed, **options):
    """The predictor, the training rows, and the test rows whose class it knows."""
    warnings.simplefilter("ignore")
    (train, test), kind = tables.split(name, seed), tables.kind(name)
    y = train.y.astype("category") if kind == "classes" else train.y
    model = PREDICTORS[kind](**options).fit(train.X, y, groups=train.groups)
    is_known = test.y.isin(model.classes_) if kind == "classes" else slice(None)
    return model, train, tables.Table(test.X[is_known], test.y[is_known])


def predicted(model, X):
    """Whatever the rows look like beside those of training."""
    model.model_.profile = None
    if isinstance(model, ParetoClassifier):
        return pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    return model.predict(X)


def score(y, predictions):
    """R², Harrell's C, or the AUC: of each class against the rest, weighted by their shares."""
    if isinstance(y, pd.DataFrame):
        return concordance_index_censored(y["event"], y["time"], predictions)[0]
    if predictions.ndim == 1:
        return r2_score(y, predictions)
    shares = y.value_counts(normalize=True)
    return sum(
        share * roc_auc_score(y == name, predictions[name]) for name, share in shares[shares > 0].items()
    )


def slope(y, predictions):
    """The calibration slope. More than two classes have none."""
    if isinstance(y, pd.DataFrame):
        return (
            CoxPHSurvivalAnalysis()
            .fit(predictions[:, None], Surv.from_dataframe("event", "time", y))
            .coef_[0]
        )
    if predictions.ndim == 1:
        return np.polyfit(predictions, y, 1)[0]
    if predictions.shape[1] > 2:
        return np.nan
    odds = special.logit(predictions.iloc[:, [1]].clip(1e-9, 1 - 1e-9))
    return LogisticRegression(C=1e4).fit(odds.to_numpy(), y == predictions.columns[1]).coef_.item()
