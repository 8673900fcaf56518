"""Other libraries' estimators are fitted by their own rules."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featurefront import ParetoClassifier, ParetoRegressor, assess, validate
from featurefront.present.report.methods import methods_paragraph

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

N = 150
rng = np.random.default_rng(0)
X = pd.DataFrame({"a": rng.normal(size=N), "ward": rng.choice(list("abcdefghijkl"), N)})
SIGNAL = X["a"].to_numpy() + rng.normal(0, 0.5, N)
CODES = np.digitize(SIGNAL, [-0.5, 0.5])


def with_all_columns(estimator, table=X, kind=ParetoClassifier, **options):
    return kind(estimator, cv=2, keep=list(table), **options)


@pytest.mark.parametrize(
    "late", [rng.normal(size=N), rng.choice(["low", "high"], N)], ids=["number", "level"]
)
def test_a_test_that_was_introduced_late(late):
    table, order = X.assign(late=pd.Series(late).where(np.arange(N) > 125)), np.arange(N)
    model = with_all_columns("gradient_boosting", table, ParetoRegressor).fit(table, SIGNAL, order=order)
    without = with_all_columns("gradient_boosting", X, ParetoRegressor).fit(X, SIGNAL, order=order)
    # No split trains on a row that has it, so it can change no error.
    assert model.front_["error"].tolist() == pytest.approx(without.front_["error"].tolist())


@pytest.mark.parametrize("names", [["low", "mid", "top"], [1, 2, 3], [0.0, 2.0, 5.0]])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_xgboost_takes_any_labels(names, in_pipeline):
    trees = pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, n_jobs=1, random_state=0)
    estimator = make_pipeline(StandardScaler(), trees) if in_pipeline else trees
    model = with_all_columns(estimator, X[["a"]], scaler=None).fit(X[["a"]], np.array(names)[CODES])
    assert type(model.model_.estimator_) is type(estimator)
    peer = estimator.fit(X[["a"]].to_numpy(), CODES)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X[["a"]].to_numpy()), abs=1e-6)
    assert model.predict(X).tolist() == [names[code] for code in peer.predict(X[["a"]].to_numpy())]


def test_xgboost_in_a_fold_that_lacks_a_class():
    trees = pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, n_jobs=1)
    y = np.append(0, 1 + CODES[1:])
    assert assess(with_all_columns(trees), X, y, cv=2).metrics["auc"]["value"] > 0.75


class InAColumn(LogisticRegression):
    """As CatBoost predicts more than two classes."""

    def predict(self, X):
        return super().predict(X)[:, None]


def test_predictions_that_come_as_a_column():
    model, peer = (
        with_all_columns(each).fit(X[:100], CODES[:100]) for each in (InAColumn(), LogisticRegression())
    )
    assert validate(model, X[100:], CODES[100:]).metrics == validate(peer, X[100:], CODES[100:]).metrics


def test_levels_are_capped_by_the_estimators_bins():
    model = with_all_columns(HistGradientBoostingClassifier(max_iter=5, max_bins=8)).fit(X, CODES)
    assert model.model_.estimator_.is_categorical_.tolist() == [False, True]
    assert model.score(X, CODES) > 0.6


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        ("logistic_regression", "Classes were neither resampled nor reweighted, and"),
        (
            LogisticRegression(class_weight="balanced"),
            "reweighting of the classes was the estimator's own, and",
        ),
    ],
)
def test_the_methods_claim_nothing_of_an_estimator_that_may_weigh_classes(estimator, words):
    assert words in methods_paragraph(with_all_columns(estimator).fit(X, CODES).result_)
