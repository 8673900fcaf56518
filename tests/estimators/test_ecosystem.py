"""scikit-learn's tools take the model."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from featurefront import (
    InputError,
    NeighborsClassifier,
    ParetoClassifier,
    ParetoRegressor,
    ParetoSurvival,
    load_result,
)

from samples import cohort, graded

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")
PICKED = ["a", "b"]
ONLY_THOSE = {"keep": PICKED, "max_features": 2, "cv": 2, "pick": "best"}
X, y = graded(150)
NEW, NEW_Y = graded(100, seed=1)


def beside_its_twin(estimator):
    steps = make_column_transformer((make_pipeline(MinMaxScaler(), SimpleImputer()), PICKED))
    return ParetoClassifier(estimator, **ONLY_THOSE).fit(X, y), make_pipeline(steps, estimator).fit(X, y)


@pytest.mark.parametrize("estimator", [LinearSVC(), LogisticRegression(), NeighborsClassifier()], ids=str)
@pytest.mark.slow
def test_methods_scores_and_importances_are_a_pipelines(estimator):
    predictor, twin = beside_its_twin(estimator)
    options = {"n_repeats": 1, "random_state": 0, "sample_weight": np.arange(100) % 3}
    expected = permutation_importance(twin, NEW, NEW_Y, **options).importances
    for model in (predictor, pickle.loads(pickle.dumps(predictor.model_))):
        check_is_fitted(model)
        for method in ("predict_proba", "decision_function"):
            assert hasattr(model, method) == hasattr(clone(model), method) == hasattr(estimator, method)
        auc = get_scorer("roc_auc")
        assert auc(model, NEW, NEW_Y) == pytest.approx(auc(twin, NEW, NEW_Y))
        assert permutation_importance(model, NEW, NEW_Y, **options).importances == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [LinearSVC(), NeighborsClassifier()], ids=str)
@pytest.mark.parametrize(("wrap", "ensemble"), [(FrozenEstimator, "auto"), (clone, True), (clone, False)])
def test_calibration_is_a_pipelines(estimator, wrap, ensemble):
    predictor, twin = beside_its_twin(estimator)
    expected, *ours = (
        CalibratedClassifierCV(wrap(each), cv=2, ensemble=ensemble).fit(NEW, NEW_Y).predict_proba(X)
        for each in (twin, predictor.model_, predictor)
    )
    assert ours == [pytest.approx(expected, abs=1e-5)] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("predictor", "table", "weighted"),
    [
        (ParetoClassifier(positive="ill", cutoff=0.2, **ONLY_THOSE), (X, y), False),
        (ParetoClassifier("knn", imputer=KNNImputer(add_indicator=True), **ONLY_THOSE), (X, y), False),
        (ParetoRegressor("linear", **ONLY_THOSE), graded(150, "numbers"), True),
        (ParetoSurvival(**ONLY_THOSE), cohort(150), False),
    ],
)
def test_a_clone_learns_the_same_model_again(predictor, table, weighted):
    weights = 1 + np.arange(150) % 3 if weighted else None
    model, rows = predictor.fit(*table, weights).model_, table[0]
    twin = clone(model)
    assert (is_classifier(twin), is_regressor(twin)) == (is_classifier(predictor), is_regressor(predictor))
    with pytest.raises(NotFittedError):
        twin.predict(rows)
    for given in (rows, rows.to_numpy()):
        assert twin.fit(given, table[1], weights).predict(rows) == pytest.approx(model.predict(rows))
    assert list(twin.feature_names_in_) == list(rows)


def test_a_stored_table_of_terms_can_be_fitted_again(tmp_path):
    predictor = ParetoClassifier(**ONLY_THOSE).fit(X, y)
    predictor.save(tmp_path, report=False)
    result = load_result(tmp_path)
    assert clone(result.model()).fit(X, y).predict_proba(NEW) == pytest.approx(predictor.predict_proba(NEW))
    assert result.model().fit(NEW[PICKED], NEW_Y).formula["intercept"] != result.formula["intercept"]
    unknown = replace(result, learner=result.learner | {"name": "a learner of its author"}).model()
    assert unknown.score(X, y) == predictor.score(X, y)
    with pytest.raises(InputError, match="FrozenEstimator"):
        unknown.fit(X, y)


def test_bad_rows_to_fit_on():
    knn, linear = (ParetoClassifier(name, **ONLY_THOSE).fit(X, y).model_ for name in ("knn", "linear"))
    for model, given, message in [
        (linear, (X.drop(columns="b"), y), "lacks 'b'"),
        (linear, (X, y, np.arange(150) - 1), "at least 0"),
        (knn, (X, y, np.ones(150)), "Weights cannot be used"),
        (knn, (X[:4], [0, 1, 0, 1]), "at least 5 rows"),
    ]:
        with pytest.raises(InputError, match=message):
            model.fit(*given)
