"""Tables and settings in forms that once gave a wrong answer in silence, or a traceback."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

from featurefront import InputError, ParetoSelector, SelectionProblem, assess
from featurefront.findings.notices import noticing
from featurefront.messages import Notice

from samples import planted

Y = np.arange(40) % 2
DAYS = pd.to_datetime(["2020-01-01", "2021-06-01"])


def selector_on(levels):
    """Fitted on one column, which has one value for each class."""
    with noticing(silent=True):
        return ParetoSelector(keep="a", pick="best", cv=2).fit(pd.DataFrame({"a": pd.Index(levels)[Y]}), Y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trained", "given"),
    [
        ([False, True], [0, 1]),
        ([False, True], [0.0, 1.0]),
        (pd.Categorical([0, 1]), [False, True]),
        (["01", "02"], [1, 2]),
        (["1.50", "2"], [1.5, 2.0]),
        (["east", "west"], ["East ", " west"]),
        (DAYS, ["2020-01-01", "2021-06-01"]),
    ],
)
def test_a_value_is_known_in_another_type(trained, given):
    assert selector_on(trained).model_.predict(pd.DataFrame({"a": given})).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("trained", "given"),
    [(["female", "male"], ["F", "M", None]), (["female", "male"], [0, 1]), (["250.1", "3"], ["250.10"])],
)
def test_a_column_of_only_unseen_levels_gets_a_notice(trained, given):
    with pytest.warns(Notice, match="only levels that were not seen"):
        selector_on(trained).model_.predict(pd.DataFrame({"a": given}))


def test_numbers_are_not_taken_for_dates():
    with pytest.raises(InputError, match="held dates in training"):
        selector_on(DAYS).model_.predict(pd.DataFrame({"a": [20200101, 20210601]}))


def test_no_rows_get_no_predictions():
    model, rows = selector_on([1.5, 2.5]).model_, pd.DataFrame({"a": []})
    assert (model.predict(rows).shape, model.predict_proba(rows).shape) == ((0,), (0, 2))


def test_masked_cells_are_gaps():
    X, y = planted(n_features=3)
    masked, masks = np.ma.masked_equal(X.fillna(-999).to_numpy(), -999), np.eye(3, dtype=bool)
    assert masked.mask.any()
    assert (SelectionProblem(masked, y).evaluate(masks) == SelectionProblem(X, y).evaluate(masks)).all()
    with pytest.raises(InputError, match="no label"):
        SelectionProblem(X, np.ma.masked_array(y, np.arange(len(y)) == 0))


@pytest.mark.slow
def test_intervals_can_be_classes():
    X, y = planted(n_features=3)
    selector, bins = ParetoSelector(pick="best", cv=2, random_state=0), pd.cut(pd.Series(y), 2)
    assert assess(selector, X, bins, cv=2).error == assess(selector, X, y, cv=2).error


def test_polars_columns_keep_their_types_as_pandas():
    X = pl.DataFrame({"a": np.arange(40) / 7, "b": ["u", "u", "v", "v"] * 10})
    selector = ParetoSelector(keep=["a", "b"], pick="best", cv=2).set_output(transform="pandas")
    assert selector.fit(X, Y).transform(X)["a"].dtype == float


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": pl.LazyFrame({"a": Y})}, r"X.collect\(\)"),
        ({"X": pa.table({"a": Y})}, r"X.to_pandas\(\)"),
        ({"X": pd.Series(Y)}, "table of rows and columns"),
        ({"y": "label"}, "got 'label'"),
        ({"y": np.eye(2)[Y]}, r"shape \(40, 2\)"),
        ({"scoring": accuracy_score}, "make_scorer"),
        ({"scoring": lambda estimator, X, y: {"a": 1}}, "one number"),
        ({"scoring": "roc_auc", "estimator": "linear_regression"}, "is a regressor"),
        ({"imputer": StandardScaler()}, "left gaps unfilled"),
        ({"imputer": SimpleImputer(missing_values=-1)}, "could not be fitted"),
        ({"scaler": FunctionTransformer(lambda X: X + np.inf)}, "infinity"),
        ({"scaler": Normalizer(), "X": np.random.default_rng(0).random((40, 2))}, "mixes them"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(change, cause):
    X = np.random.default_rng(0).random((40, 2))
    X[0, 0] = np.nan
    with pytest.raises(InputError, match=cause):
        SelectionProblem(**{"X": X, "y": Y, "cv": 2, **change}).evaluate([[True, True]])
