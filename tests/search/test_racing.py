"""The search for a slow estimator."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from featurefront import (
    ParetoClassifier,
    ParetoRegressor,
    ParetoSelector,
    SelectionProblem,
    assess,
    load_result,
)
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.racing import Proposals, Racing, Track

import samples
from driving import unconstrained

FOLDS = KFold(5, shuffle=True, random_state=0)


def planted(n_rows=300, n_columns=30):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((n_rows, n_columns))).add_prefix("x")
    return (X - X.min()) / (X.max() - X.min()), rng


class Counted(LogisticRegression):
    n_fits = 0

    def fit(self, X, y):
        Counted.n_fits += 1
        return super().fit(X, y)


@pytest.mark.slow
def test_every_error_is_the_estimators_own_and_few_fits_are_spent():
    X, rng = planted()
    y = X["x3"] + X["x11"] + X["x20"] + 0.1 * rng.normal(size=len(X)) > 1.5
    selector = ParetoSelector(Counted(), cv=FOLDS, scoring="roc_auc", pick="one_se").fit(X, y)
    assert selector.result_.algorithm == "racing"
    assert Counted.n_fits < 5 * 30  # as many as recursive elimination takes
    assert selector.get_feature_names_out().tolist() == ["x3", "x11", "x20"]
    for features, error in zip(selector.front_["features"], selector.front_["error"], strict=True):
        assert error == pytest.approx(
            1
            - cross_val_score(LogisticRegression(), X[list(features)], y, cv=FOLDS, scoring="roc_auc").mean()
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [KNeighborsClassifier(), DecisionTreeClassifier(min_samples_leaf=10)],
    ids=["shuffled", "own"],
)
def test_the_estimators_importances_find_what_the_additive_model_cannot(estimator):
    X, _ = planted(600, 8)
    y = (X["x2"] > 0.4) ^ (X["x5"] > 0.5)
    assert ParetoSelector(estimator, cv=FOLDS, pick="one_se", random_state=0).fit(
        X, y
    ).get_feature_names_out().tolist() == ["x2", "x5"]


@pytest.mark.parametrize(
    ("gains", "wins"),
    [([3, 2, 3, 2, 1], True), ([5, 1, -3, 4, -2], False), ([0, 0, 0, 0, 0], False), ([1], True)],
)
def test_the_estimators_own_proposal_needs_a_lead_of_two_standard_errors(gains, wins):
    def first_errors(masks, count):
        return 0.3 - masks[:, 2:] * np.array(gains[:count]) / 100

    proposals = Proposals(own=np.array([2, 1, 0]), fast=np.arange(3), front=np.eye(3, dtype=bool)[:1])
    track = Track(lambda: proposals, first_errors, None, len(gains), 0, 1, 10)
    asked = Racing(unconstrained(3), 2, np.random.default_rng(0), Tuning(), track).ask()
    assert asked[asked.sum(axis=1) == 1].tolist() == [[not wins, False, wins]]


@pytest.mark.slow
def test_the_front_has_the_cheap_stand_in():
    X, rng = planted()
    X["x1"] = X["x0"] + 0.05 * rng.normal(size=len(X))
    y = X["x0"] + X["x2"] + 0.1 * rng.normal(size=len(X)) > 1
    options = {"objectives": ("error", "n_features", "cost"), "costs": {"x0": 100, "*": 1}, "cv": FOLDS}
    selector = ParetoSelector(LogisticRegression(), **options, pick="best", random_state=0).fit(X, y)
    assert {"x1", "x2"} <= set(selector.choose(max_cost=10).get_feature_names_out())


@pytest.mark.slow
def test_trees_get_gaps_and_categories_as_they_are(tmp_path):
    X, y = samples.graded(200)
    model = ParetoClassifier("gradient_boosting", cv=2, keep=["a", "b", "ward"], max_features=3).fit(X, y)
    table = X[["a", "b", "ward"]].astype({"ward": "category"})
    expected = HistGradientBoostingClassifier(random_state=0).fit(table, y).predict_proba(table)
    model.save(tmp_path, data=True, report=False)
    for each in (model, load_result(tmp_path).model()):
        np.testing.assert_allclose(each.predict_proba(X), expected)
    assert (
        "regressor"
        in ParetoRegressor("gradient_boosting", cv=2).fit(X[["a"]], X["n0"]).result_.learner["description"]
    )


@pytest.mark.slow
def test_r2_is_pooled_over_the_folds():
    X, rng = planted(30, 3)
    y = np.where(X["x1"] > 0.75, 50 * X["x1"] + rng.random(30), 0)
    problem = SelectionProblem(X, y, cv=KFold(10), estimator=LinearRegression())
    pooled = [
        1 - r2_score(y, cross_val_predict(LinearRegression(), X[[name]], y, cv=KFold(10))) for name in X
    ]
    np.testing.assert_allclose(problem.evaluate(np.eye(3, dtype=bool))[:, 0], pooled)
    estimate = assess(ParetoSelector(LinearRegression(), pick="best", random_state=0), X, y)
    held_out = estimate.predictions
    assert estimate.error == pytest.approx(1 - r2_score(y[held_out["row"]], held_out["prediction"]))
