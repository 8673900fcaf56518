"""The predictors as scikit-learn estimators, and the additive learner behind the selectors."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from featurefront import (
    InputError,
    ParetoClassifier,
    ParetoRegressor,
    ParetoSelector,
    SelectionProblem,
    assess,
    load_result,
)

import samples

SIGNAL = ["a", "b", "ward"]
KINDS = {"classes": ParetoClassifier, "numbers": ParetoRegressor}


def as_polars(X):
    return pl.DataFrame({name: [None if pd.isna(cell) else cell for cell in X[name]] for name in X})


def merit(model, task):
    """AUC or R² on new rows."""
    X, y = samples.graded(1000, task, seed=1)
    return (
        roc_auc_score(y, model.predict_proba(X)[:, 1]) if task == "classes" else r2_score(y, model.predict(X))
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS.values())
def test_the_estimator_checks_of_scikit_learn(kind):
    unlike = {"check_sample_weight_equivalence_on_dense_data": "ours are sampling weights, not counts"}
    checks = check_estimator(kind(), expected_failed_checks=unlike, on_fail=None)
    assert len(checks) > 40
    assert [(each["check_name"], each["exception"]) for each in checks if each["status"] == "failed"] == []


@pytest.mark.slow
@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars])
@pytest.mark.parametrize("task", KINDS)
def test_in_a_pipeline_a_grid_search_and_permutation_importance(task, convert):
    X, y = samples.graded(task=task)
    pipeline = make_pipeline(FunctionTransformer(), KINDS[task]())
    name = f"{pipeline.steps[-1][0]}__max_features"
    search = GridSearchCV(pipeline, {name: [1, 3]}, cv=2, error_score="raise").fit(convert(X), y)
    model = search.best_estimator_[-1]
    assert (search.best_params_, model.features_) == ({name: 3}, SIGNAL)
    # scikit-learn cannot shuffle a Polars frame, and makes an array of it.
    table = X if convert is pd.DataFrame else X.to_numpy()
    importances = permutation_importance(model, table, y, n_repeats=2, random_state=0).importances_mean
    assert np.sign(importances).tolist() == [1, 1, 1, 0, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars])
def test_calibration(convert):
    X, y = samples.graded()
    assert merit(CalibratedClassifierCV(ParetoClassifier(), cv=2).fit(convert(X), y), "classes") > 0.88


@pytest.mark.slow
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-1.0, 2.0), (3, 7)])
def test_classes_come_back_as_they_were_given(labels, tmp_path):
    X, y = samples.graded()
    y = np.array(labels)[(y == "well").to_numpy(int)]
    model = ParetoClassifier().fit(X, y)
    model.save(tmp_path, data=False, report=False)
    copies = (
        pickle.loads(pickle.dumps(model)),
        clone(model).fit(as_polars(X), y),
        load_result(tmp_path).model(),
    )
    for each in (model, *copies):
        assert (each.classes_.tolist(), each.predict(X).dtype.kind) == (list(labels), y.dtype.kind)
        assert np.mean(each.predict(X) == y) > 0.75
        np.testing.assert_allclose(each.predict_proba(X[SIGNAL[::-1]]), model.predict_proba(X))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("classes", {"estimator": "linear"}),
        ("numbers", {"estimator": "linear"}),
        ("classes", {"estimator": "knn"}),
        ("numbers", {"estimator": "knn"}),
        ("classes", {"estimator": LogisticRegression()}),
        ("numbers", {"estimator": Ridge()}),
        ("classes", {"scoring": "roc_auc"}),
        ("numbers", {"scoring": "neg_mean_absolute_error"}),
    ],
    ids=str,
)
def test_other_estimators_and_scorings(task, options, tmp_path):
    X, y = samples.graded(task=task)
    model = KINDS[task](cv=3, exclude=["n1", "n2"], **options).fit(X, y)
    assert {"a", "b"} <= set(model.features_)
    assert model.result_.picked["features"] in set(model.front_["features"])
    assert merit(model, task) > {"classes": 0.85, "numbers": 0.55}[task]
    model.save(tmp_path, data=True, report=False)
    if isinstance(model.estimator, str):
        np.testing.assert_array_equal(load_result(tmp_path).model().predict(X), model.predict(X))
    assert "a" not in model.choose(exclude=["a"]).features_


@pytest.mark.slow
@pytest.mark.parametrize("task", KINDS)
@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "nsga2", "max_evaluations": 300}, {"pick": "stable"}], ids=str
)
def test_the_additive_learner_serves_a_selector(task, options, tmp_path):
    X, y = samples.graded(task=task)
    selector = ParetoSelector("additive", random_state=0, **options).fit(X, y)
    chosen = selector.get_feature_names_out().tolist()
    assert ({"a", "b"} <= set(chosen), len(chosen) <= 4) == (True, True)
    selector.save(tmp_path, report=False)
    np.testing.assert_array_equal(load_result(tmp_path).model().predict(X), selector.model_.predict(X))


@pytest.mark.slow
@pytest.mark.parametrize("task", KINDS)
def test_the_additive_learner_serves_a_problem_and_an_estimate(task):
    (X, y), new = samples.graded(task=task), samples.graded(task=task, seed=1)
    problem = SelectionProblem(X, y, estimator="additive")
    subsets = [SIGNAL, ["a"], ["n0"]]
    masks = [X.columns.isin(each) for each in subsets]
    assert np.argsort(problem.evaluate(masks)[:, 0]).tolist() == [0, 1, 2]
    expected = [1 - problem.trainer.model(each).score(*new) for each in subsets]
    np.testing.assert_allclose(problem.held_out_errors(*new, masks), expected)
    estimate = assess(ParetoSelector("additive", random_state=0), X, y, cv=3)
    assert estimate.error == pytest.approx(expected[0], abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"keep": ["n0"]}, lambda subset: "n0" in subset),
        ({"exclude": ["a"]}, lambda subset: "a" not in subset),
        ({"min_features": 4}, lambda subset: len(subset) >= 4),
        ({"max_features": 2}, lambda subset: len(subset) <= 2),
        ({"feature_groups": {"panel": ["a", "n1"]}}, lambda subset: ("a" in subset) == ("n1" in subset)),
    ],
)
def test_constraints_hold_on_the_front_and_in_later_picks(options, holds):
    model = ParetoClassifier(**options).fit(*samples.graded())
    assert all(map(holds, [*model.front_["features"], model.features_]))
    assert holds(model.choose(exclude=["b"]).features_)


@pytest.mark.parametrize("dear", ["a", "copy"])
def test_a_dear_copy_is_never_paid_for(dear):
    X, y = samples.graded()
    model = ParetoClassifier(costs={dear: 100, "*": 1}).fit(X.assign(copy=X["a"]), y)
    assert set(model.features_) == {*SIGNAL, "copy"} - {dear}


def test_budgets_end_the_search():
    X, y = samples.planted(200, 40)
    counted = ParetoClassifier(max_evaluations=100).fit(X, y)
    assert (counted.n_evaluations_ <= 100, counted.exact_, counted.features_) == (True, False, ["f0", "f1"])
    assert "time" in ParetoClassifier(max_time=1e-6).fit(X, y).result_.stopped_by


def test_the_scale_of_weights_and_rows_of_weight_zero_change_nothing():
    X, y = samples.graded(task="numbers")
    weights = np.arange(len(y)) % 3
    kept = weights > 0
    spoilt = ParetoRegressor().fit(X, y.where(kept, 1e6), sample_weight=1000 * weights)
    plain = ParetoRegressor().fit(X[kept], y[kept], sample_weight=weights[kept])
    np.testing.assert_allclose(spoilt.predict(X), plain.predict(X), atol=1e-6)


@pytest.mark.parametrize(
    ("model", "task", "message"),
    [
        (ParetoClassifier(gaps="drop"), "classes", "gaps"),
        (ParetoClassifier(pick="named"), "classes", "pick"),
        (ParetoClassifier(Ridge()), "classes", "is for numbers"),
        (ParetoClassifier(), "numbers", "continuous"),
        (ParetoRegressor(), "classes", "number"),
    ],
)
def test_bad_settings_are_refused(model, task, message):
    with pytest.raises(InputError, match=message):
        model.fit(*samples.graded(task=task))
