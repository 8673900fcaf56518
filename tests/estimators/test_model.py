import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.impute import KNNImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from featurefront import InputError, ParetoSelector, load_result

from samples import plainly_prepared, planted

pytestmark = pytest.mark.filterwarnings("ignore:Column 'ward' has levels that were not seen")

PICKED = ["f0", "f2", "ward"]


def tables():
    X, y = planted(200)
    X["ward"] = np.array(["east", "west", "north", None])[np.arange(200) % 4]
    new = X[150:].copy()
    new.loc[150, "ward"] = "unseen"
    return X[:150], np.where(y[:150], "ill", "well"), new


def fitted(X, y, **options):
    return ParetoSelector(keep=PICKED, max_features=3, cv=3, **options).fit(X, y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "peer"), [(None, KNeighborsClassifier()), ("logistic_regression", LogisticRegression())]
)
def test_the_model_equals_its_plain_twin_also_when_stored(estimator, peer, tmp_path):
    X, y, new = tables()
    selector = fitted(X, y, estimator=estimator)
    both = plainly_prepared(pd.concat([X, new])[PICKED], X[PICKED])
    expected = peer.fit(both[:150], y).predict_proba(both[150:])
    selector.save(tmp_path, data=True, report=False)
    for model in (
        selector.model_,
        pickle.loads(pickle.dumps(selector)).model_,
        load_result(tmp_path).model(),
    ):
        assert model.predict_proba(new) == pytest.approx(expected, abs=1e-6)
        assert model.predict(new).tolist() == peer.predict(both[150:]).tolist()


@pytest.mark.slow
def test_columns_are_matched_by_name():
    X, y, new = tables()
    model = fitted(X, y).model_
    expected = model.predict(new).tolist()
    for table in (
        new.iloc[:, ::-1].assign(extra=1),
        new[PICKED],
        new.to_numpy(),
        pl.from_pandas(new),
        new.convert_dtypes(),
    ):
        assert model.predict(table).tolist() == expected
    with pytest.raises(InputError, match="lacks 'f2'"):
        model.predict(new.drop(columns="f2"))
    with pytest.raises(InputError, match="expecting 7 features"):
        model.predict(new[PICKED].to_numpy())


def test_scikit_learns_scorers_take_the_model():
    X, y, _ = tables()
    model = fitted(X, y).model_
    assert get_scorer("roc_auc")(model, X, y) == roc_auc_score(y, model.predict_proba(X)[:, 1])


@pytest.mark.slow
def test_an_imputer_that_reads_other_columns_gets_them(tmp_path):
    X, y, new = tables()
    selector = fitted(X, y, imputer=KNNImputer())
    numbers, picked = list(X.columns[:-1]), ["f0", "f2"]
    steps = make_pipeline(MinMaxScaler(), KNNImputer()).set_output(transform="pandas").fit(X[numbers])
    rows = pd.concat([X, new])
    both = np.hstack([steps.transform(rows[numbers])[picked], plainly_prepared(rows[["ward"]], X)])
    expected = KNeighborsClassifier().fit(both[:150], y).predict_proba(both[150:])
    assert selector.model_.predict_proba(new) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="lacks"):
        selector.model_.predict(new[PICKED])
    selector.save(tmp_path, report=False)
    with pytest.raises(InputError, match="imputer was a Python object"):
        load_result(tmp_path).model()


def test_a_regression():
    X, _ = planted(n_features=5)
    y = 3 * X["f0"] - X["f1"] + np.random.default_rng(1).normal(0, 0.1, len(X))
    selector = ParetoSelector(LinearRegression(), cv=3, random_state=0).fit(X, y)
    assert list(selector.get_feature_names_out()) == ["f0", "f1"]
    assert selector.model_.score(X, y) > 0.99
    assert selector.result_.data["classes"] is None


def test_groups_follow_metadata_routing():
    X, y = planted(n_features=3, gaps=0)
    pipeline = make_pipeline(ParetoSelector(cv=GroupKFold(3), pick="best"), LogisticRegression())
    with sklearn.config_context(enable_metadata_routing=True):
        done = cross_validate(
            pipeline, X, y, cv=GroupKFold(2), params={"groups": np.arange(120) // 5}, return_estimator=True
        )
    assert [each[0].result_.n_groups for each in done["estimator"]] == [12, 12]
