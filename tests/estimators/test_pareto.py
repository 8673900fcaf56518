import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from featurefront import InputError, Notice, ParetoSelector, SelectionProblem

from samples import all_masks, plain_front, planted, points_of


def quick(**settings):
    return ParetoSelector(**{"max_evaluations": 1500, "random_state": 0, "pick": "best", **settings})


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
@parametrize_with_checks([ParetoSelector(max_evaluations=200, cv=2, n_neighbors=3)])
@pytest.mark.slow
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_planted_columns(seed):
    selector = quick(algorithm="nsga3", max_evaluations=6000, random_state=seed).fit(
        *planted(200, 15, seed=seed)
    )
    assert ("f0", "f1") in selector.front_["features"].tolist()
    assert selector.result_.picked["error"] == selector.front_["error"].min()
    assert not selector.exact_


@pytest.mark.parametrize("n_features", [1, 2, 3])
@pytest.mark.filterwarnings("ignore:Column .f0. alone")
def test_a_small_table_gets_its_whole_front(n_features):
    X, y = planted(n_features=n_features)
    selector = quick(algorithm="nsga3").fit(X, y)
    assert selector.exact_
    assert points_of(selector.front_) == plain_front(SelectionProblem(X, y).evaluate(all_masks(n_features)))


@pytest.mark.slow
def test_one_seed_gives_one_front_on_any_number_of_threads():
    X, y = planted(300, 30)[0], np.arange(300) % 3
    one, three, other = (quick(n_jobs=n, random_state=seed).fit(X, y) for n, seed in [(1, 0), (3, 0), (1, 1)])
    pd.testing.assert_frame_equal(one.front_, three.front_, check_exact=True)
    assert not one.front_.equals(other.front_)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1, 50, 91, 92, 1000])
def test_the_budget_is_spent_and_never_exceeded(budget):
    assert quick(algorithm="nsga3", max_evaluations=budget).fit(*planted(60, 20)).n_evaluations_ == budget


def test_max_time_ends_a_search():
    selector = quick(algorithm="nsga3", max_evaluations=10**9, max_time=0.05).fit(*planted(60, 40))
    assert selector.result_.stopped_by == "max_time"


@pytest.mark.slow
@pytest.mark.parametrize("setting", [{"population_size": 20}, {"threshold": 0.9}])
def test_tuning_changes_the_search(setting):
    X, y = planted(60, 40)
    usual, tuned = (quick(algorithm="nsga3", max_evaluations=300, **each).fit(X, y) for each in ({}, setting))
    assert not usual.front_.equals(tuned.front_)


def _no_complete_row(X):
    return X.mask(np.arange(len(X))[:, None] % X.shape[1] == np.arange(X.shape[1]))


@pytest.mark.parametrize(
    "spoil", [lambda X: X, lambda X: X.assign(f3=X["f3"].mask(X["f2"] > 0)), _no_complete_row]
)
def test_any_pattern_of_gaps(spoil):
    X, y = planted(100, 10, gaps=0)
    X = spoil(X)
    for subset in quick().fit(X, y).front_.itertuples():
        columns = X[list(subset.features)]
        assert subset.missing == pytest.approx(columns.isna().sum().sum() / max(1, X.isna().sum().sum()))
        assert subset.complete_rows == len(columns.dropna())


def test_constant_and_empty_columns_are_set_aside_and_the_other_names_stay_right():
    X, y = planted(200, 3)
    X.insert(0, "flat", 7.0)
    X.insert(2, "blank", np.nan)
    X.insert(3, "word", ["same", None] * 100)
    with pytest.warns(Notice, match="empty column: 'blank'"), pytest.warns(Notice, match="'flat', 'word'"):
        selector = quick().fit(X, y)
    assert selector.get_support().tolist() == [False, True, False, False, True, False]
    assert selector.get_feature_names_out().tolist() == ["f0", "f1"]
    assert selector.exact_


@pytest.mark.filterwarnings("ignore:The class 2 is rare")
def test_a_class_of_one_row():
    X, y = planted(200)
    y[0] = 2  # beside named columns, it would be a stray label
    assert quick().fit(X.to_numpy(), y).get_feature_names_out().tolist() == ["x0", "x1"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda X, y: (X, np.where(np.arange(len(y)) < 2, np.nan, y)), r"no label \(NaN\) in 2 rows"),
        (lambda X, y: (X, ["a", "b", np.nan] * 40), "no label"),
        (lambda X, y: (X, pd.array([0, 1, None] * 40)), "no label"),
        (lambda X, y: (X, y * 0), "only one class"),
        (lambda X, y: (X, X["f0"]), "'f0' is continuous"),
        (lambda X, y: (X, np.arange(120)), "looks continuous"),
        (lambda X, y: (X, y[:-1]), "120 rows, but the target has 119"),
        (lambda X, y: (X.assign(f1=np.where(np.arange(len(y)) % 3, 1, -np.inf)), y), "'f1' holds infinity"),
        (lambda X, y: (X * 0, y), "no feature to choose"),
        (lambda X, y: (X.rename(columns={"f1": "f0"}), y), "'f0' names several"),
    ],
)
@pytest.mark.filterwarnings("ignore::featurefront.Notice")
def test_bad_tables_are_refused_with_the_cause(spoil, cause):
    with pytest.raises(InputError, match=cause):
        quick().fit(*spoil(*planted()))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("algorithm", "nsga4"),
        ("pick", "worst"),
        ("n_neighbors", 0),
        ("max_evaluations", 0),
        ("max_time", -1),
        ("population_size", 1),
        ("threshold", 1.0),
        ("n_jobs", 0),
        ("random_state", -1),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(InputError, match=f"{name}.* must be .*{value}"):
        quick(**{name: value}).fit(*planted())


def test_transform_keeps_values_gaps_and_types():
    X, y = planted(200, 3)
    X["f0"] = (X["f0"] * 100).round().astype("Int64").mask(X.index < 3)
    X.index += 1000
    before = X.copy()
    selector = quick().fit(X, y)
    np.testing.assert_array_equal(selector.transform(X), X[["f0", "f1"]].to_numpy(float, na_value=np.nan))
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(X), X[["f0", "f1"]])
    pd.testing.assert_frame_equal(X, before)


def test_arrays_get_scikit_learns_names():
    X, y = planted(200)
    selector = quick().fit(X.to_numpy(), y)
    assert ("x0", "x1") in selector.front_["features"].tolist()
    assert not hasattr(selector, "feature_names_in_")
    np.testing.assert_array_equal(selector.transform(X.to_numpy()), X.to_numpy()[:, selector.get_support()])


@pytest.mark.slow
def test_clone_pickle_pipeline_and_grid_search():
    X, y = planted(150)
    pipeline = make_pipeline(quick(cv=3), SimpleImputer(), LogisticRegression())
    grid = GridSearchCV(pipeline, {"paretoselector__n_neighbors": [3, 7]}, cv=2, error_score="raise").fit(
        X, y
    )
    assert grid.best_score_ > 0.9
    selector = grid.best_estimator_[0]
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(selector)).front_, selector.front_)
    pd.testing.assert_frame_equal(clone(selector).fit(X, y).front_, selector.front_)
