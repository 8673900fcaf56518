"""Weights, time order, and rows that are not independent."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import brier_score_loss, mean_absolute_error, r2_score, roc_auc_score
from sklearn.model_selection import KFold, PredefinedSplit, TimeSeriesSplit

import featurefront as ff
from featurefront.tables.dates import read_order

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")
KINDS = {"classes": ff.ParetoClassifier, "numbers": ff.ParetoRegressor, "survival": ff.ParetoSurvival}


def weighted_table(task):
    X, y = samples.cohort(step=1) if task == "survival" else samples.graded(200, task)
    return X, y, np.random.default_rng(1).uniform(0.2, 3, len(X))


@pytest.mark.slow
@pytest.mark.parametrize("task", KINDS)
def test_neither_the_scale_of_weights_nor_rows_of_weight_0_change_anything(task):
    def outcome(X_fit, y_fit, weights):
        model = KINDS[task]().fit(X_fit, y_fit, sample_weight=weights)
        found = ff.assess(model, X_fit, y_fit, sample_weight=weights).metrics
        scores = model.predict_proba(X)[:, 0] if task == "classes" else model.predict(X)
        front = model.front_[["error", "incomplete_rows"]].to_numpy().ravel()
        return [*scores, *front, *(each for metric in found.values() for each in metric.values())]

    X, y, weights = weighted_table(task)
    expected = pytest.approx(outcome(X, y, weights), abs=1e-4)
    assert outcome(X, y, weights * 1e6) == expected
    more = pd.concat([X[:30].assign(a=99.0, b=np.nan), X]), pd.concat([y[-30:], y])
    assert outcome(*(each.reset_index(drop=True) for each in more), [0] * 30 + [*weights]) == expected
    assert outcome(X, y, None) != expected


@pytest.mark.parametrize("form", ["list", "predefined"])
def test_given_splits_count_the_rows_of_weight_0(form):
    X, y = samples.planted(60)
    folds = PredefinedSplit(np.arange(60) // 20)
    cv = list(folds.split()) if form == "list" else folds
    problem = ff.SelectionProblem(X, y, cv, sample_weight=np.arange(60) >= 5)
    tests = [problem.data.given_places[split.test].tolist() for split in problem.splits]
    assert tests == [[*range(5, 20)], [*range(20, 40)], [*range(40, 60)]]


@pytest.mark.parametrize(
    "estimator",
    ["additive", "linear_regression", pytest.param("gradient_boosting_regressor", marks=pytest.mark.slow)],
)
def test_the_heavy_rows_decide(estimator):
    rng, is_heavy = np.random.default_rng(0), np.arange(300) % 3 == 0
    X = pd.DataFrame(rng.normal(size=(300, 2)), columns=["light", "heavy"])
    y = np.where(is_heavy, X["heavy"], X["light"] - X["heavy"] / 2) + rng.normal(0, 0.1, 300)
    model = ff.ParetoRegressor(estimator, max_features=1, cv=2)
    assert model.fit(X, y).features_ == ["light"]
    assert model.fit(X, y, sample_weight=1 + 99 * is_heavy).features_ == ["heavy"]
    assert r2_score(y[is_heavy], model.predict(X[is_heavy])) > 0.85


def test_weights_reach_the_filling_of_gaps_the_score_and_incomplete_rows():
    X, y, weights = weighted_table("numbers")
    X, is_gap = X[["a", "b"]], X["b"].isna()
    filled = X.fillna(np.average(X["b"][~is_gap], weights=weights[~is_gap]))
    options = {"estimator": "linear_regression", "objectives": ("error", "incomplete_rows")}
    problem = ff.SelectionProblem(
        X, y, KFold(2), scoring="neg_mean_absolute_error", sample_weight=weights, **options
    )
    errors = []
    for train, test in KFold(2).split(X):
        predicted = LinearRegression().fit(filled.iloc[train], y[train], weights[train]).predict(filled)
        errors.append(mean_absolute_error(y[test], predicted[test], sample_weight=weights[test]))
    expected = [np.mean(errors), np.average(is_gap, weights=weights)]
    assert problem.evaluate([[True, True]])[0] == pytest.approx(expected)
    whole = LinearRegression().fit(filled, y, weights).predict(filled)
    assert problem.trainer.model(["a", "b"]).predict(X) == pytest.approx(whole)


@pytest.mark.slow
def test_weights_reach_the_metrics_and_widen_their_intervals():
    X, y, weights = weighted_table("classes")
    even, uneven = (ff.assess(ff.ParetoClassifier(), X, y, sample_weight=w) for w in (None, weights**3))
    held = uneven.predictions.assign(
        y=lambda f: y.to_numpy()[f["row"]] == "well", w=lambda f: weights[f["row"]] ** 3
    )
    brier = brier_score_loss(held["y"], held["probability_well"], sample_weight=held["w"])
    assert uneven.metrics["brier"]["value"] == pytest.approx(brier)
    areas, pairs = zip(
        *(
            (
                roc_auc_score(f["y"], f["probability_well"], sample_weight=f["w"]),
                f.groupby("y")["w"].sum().prod(),
            )
            for _, f in held.groupby("fold")
        ),
        strict=True,
    )
    assert uneven.metrics["auc"]["value"] == pytest.approx(np.average(areas, weights=pairs))
    narrow, wide = (each.metrics["brier"]["high"] - each.metrics["brier"]["low"] for each in (even, uneven))
    assert wide > 1.15 * narrow


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ["linear_regression", "linear"])
def test_weights_reach_the_error_of_each_outer_fold(estimator):
    X, y, weights = weighted_table("numbers")
    model = ff.ParetoRegressor(estimator, scoring="neg_mean_absolute_error", cv=2, pick="best")
    estimate = ff.assess(model, X[["a", "n0"]], y, cv=2, sample_weight=weights)
    expected = [
        mean_absolute_error(y[fold["row"]], fold["prediction"], sample_weight=weights[fold["row"]])
        for _, fold in estimate.predictions.groupby("fold")
    ]
    assert estimate.folds["error"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("estimator", "first", "message"),
    [("additive", -1, "negative"), ("additive", np.nan, "missing"), ("knn", 2, "Weights cannot")],
)
def test_weights_that_cannot_be_used_are_refused(estimator, first, message):
    with pytest.raises(ff.InputError, match=message):
        ff.ParetoClassifier(estimator).fit(*samples.graded(100), sample_weight=[first, *[1] * 99])


def drifting(n_rows=300):
    """The class comes in spells, which `clock` can look up but not foresee. `signal` tells a little."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) // 15 % 2
    clock = np.arange(n_rows) + rng.normal(0, 0.3, n_rows)
    return pd.DataFrame({"clock": clock, "signal": 1.5 * y + rng.normal(size=n_rows)}), y


@pytest.mark.slow
def test_the_pick_and_the_estimate_follow_an_ordered_splitter():
    X, y = drifting()
    shuffled, forward = (
        ff.ParetoSelector(cv=cv, max_features=1, random_state=0) for cv in (4, TimeSeriesSplit(4))
    )
    assert [each.fit(X, y).get_feature_names_out()[0] for each in (shuffled, forward)] == ["clock", "signal"]
    estimate = ff.assess(forward, X, y)
    assert estimate.error > 0.2 > 0.1 > ff.assess(shuffled, X, y).error
    tests = estimate.predictions.groupby("fold")["row"].agg(list).tolist()
    assert tests == [test.tolist() for _, test in TimeSeriesSplit(4).split(X)]


def test_ordered_splits_look_forward_and_keep_dates_and_groups_whole():
    X, y = samples.planted(200)
    rng = np.random.default_rng(0)
    days, groups = rng.integers(40, size=200), rng.integers(150, size=200)
    dates = (pd.Timestamp("2020-01-20") + pd.to_timedelta(days, "D")).strftime("%d.%m.%Y")
    problem = ff.SelectionProblem(X, y, 4, order=dates, groups=groups)
    assert len(problem.splits) == 4
    for train, test in problem.splits:
        assert days[train].max() < days[test].min()
        assert not set(groups[train]) & set(groups[test])
    with pytest.raises(ff.InputError, match="later rows"):
        ff.SelectionProblem(X, y, KFold(4), order=dates)


@pytest.mark.parametrize(
    ("ascending", "convention"),
    [
        (["2019/12/31", "01JAN2020", "2020-1-5", "02-Feb-20", "5 Mar 2020", "March 7, 2020"], None),
        (["13/01/2020", "03/02/2020", "01/03/2020"], None),
        (["01/13/2020 2:30 PM", "02/03/2020 09:00", "03/01/2020 08:00"], None),
        (["02/01/2020", "01/02/2020"], "day-first"),
        (["01/02/2020", "02/01/2020"], "month-first"),
        (["28/12/19", "15/01/20", "03/02/20"], None),
        (["19-12-20", "20-01-15", "20-02-03"], "year-first"),
        (["98-12-20", "99-01-15", "00-02-29"], None),
        (["13/2/65", "14/2/75", "15/2/03"], None),
        (["Q4 2019", "Q1 2020"], None),
        (["11/2019", "03/2020"], None),
        ([12.2019, 1.202, 2.202], None),
        ([31122019, 1012020, 13012020], None),
        (["12312019", "01012020"], None),
        ([20191231, 20200101], None),
        ([1999, 2000.5, 2021], None),
        (["2", "10"], None),
        (["2020-01-01T10:00+02:00", "2020-01-01T09:00Z"], None),
    ],
)
def test_dates_are_read_as_written(ascending, convention):
    assert read_order(ascending[::-1], len(ascending), convention).tolist() == [*range(len(ascending))][::-1]


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["01/02/2020", "02/01/2020"], "day-first or month-first"),
        ([1022020, 2012020], "day-first or month-first"),
        (["20-01-15", "19-12-20", "20-02-03"], "day-first or year-first"),
        (["13/02/2020", "02/14/2020"], "all written one way"),
        (["Jan", "Feb"], "numbers or dates"),
        (["2020-01-01", None], "missing in 1 row"),
    ],
)
def test_dates_are_never_guessed(dates, message):
    with pytest.raises(ff.InputError, match=message):
        read_order(dates, len(dates))


@pytest.mark.slow
def test_copies_of_noise_do_not_flatter():
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.arange(200) // 4)
    X, y = rng.normal(size=(50, 4))[rows], rows % 2
    with pytest.warns(ff.Notice, match="150 rows repeat"):
        selector = ff.ParetoSelector(random_state=0).fit(X, y)
    estimate = ff.assess(selector, X, y)
    assert estimate.error > 0.35
    assert estimate.predictions.groupby(rows[estimate.predictions["row"]])["fold"].nunique().max() == 1


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "likeness"), [(300, 4, 0), (1000, 12, 0), (400, 16, 2), (60, 8, 1)]
)
def test_natural_repeats_of_yes_and_no_are_left_alone(n_rows, n_columns, likeness):
    rng = np.random.default_rng(0)
    answers = likeness * rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, n_columns + 1)) > 0.5
    assert pd.DataFrame(answers).duplicated().sum() > 10
    assert ff.SelectionProblem(answers[:, 1:], answers[:, 0], audit=True).data.groups is None
