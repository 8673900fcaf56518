"""Predicting from what was recorded, against tables whose truth is known."""

import itertools
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from featurefront import InputError, ParetoClassifier, ParetoRegressor, ParetoSurvival, load_model, validate
from featurefront.learners.additive.moments import mean_and_covariance

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

TASKS = {
    "two": ParetoClassifier,
    "more": ParetoClassifier,
    "numbers": ParetoRegressor,
    "survival": ParetoSurvival,
}
PATTERNS = [list(each) for size in (1, 2, 3) for each in itertools.combinations("abc", size)]


@cache
def fitted(task, gaps=0.0):
    return TASKS[task](min_features=5).fit(*samples.correlated(4000, task, gaps))


def complete(task="numbers", n_rows=4000):
    X, y = samples.correlated(n_rows, task, seed=1)
    return X[X["d"] >= 0], y[X["d"] >= 0]


def blank(X, names):
    return X.assign(**dict.fromkeys(names, np.nan))


@pytest.mark.parametrize("absent", PATTERNS, ids="".join)
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_any_pattern_gets_the_conditional_mean(absent, gaps):
    X, slopes = samples.correlated(4000, gaps=gaps)[0][list("abc")], pd.Series({"a": 1.5, "b": 1, "c": -0.5})
    y = samples.correlated(4000)[0][list("abc")] @ slopes + np.random.default_rng(2).normal(0, 0.2, 4000)
    model = ParetoRegressor(min_features=3, gaps="fill").fit(X, y)
    new, seen = complete()[0][list("abc")].clip(-2, 2), [name for name in "abc" if name not in absent]
    # With equal correlations, each absent value is expected at this multiple of the others' sum.
    filled = new.assign(**dict.fromkeys(absent, new[seen].sum(axis=1) * 0.7 / (0.3 + 0.7 * len(seen))))
    assert np.std(model.predict(blank(new, absent)) - filled @ slopes) < (0.3 if gaps else 0.1)


@pytest.mark.slow
def test_collinear_columns_do_as_well_as_a_model_without_them():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-30, 30, (600, 1)) + rng.uniform(-1, 1, (600, 4)), columns=list("abcd"))
    y = X @ [1, -1, 1, -0.9] + rng.normal(0, 0.1, 600)
    model = ParetoRegressor(min_features=4).fit(X[:400], y[:400])
    for absent in (["a"], ["b", "d"]):
        refitted = ParetoRegressor(min_features=4 - len(absent), exclude=absent).fit(X[:400], y[:400])
        assert model.score(blank(X[400:], absent), y[400:]) == pytest.approx(
            refitted.score(X[400:], y[400:]), abs=0.02
        )


def test_a_row_with_nothing_recorded_gets_the_share_of_cases():
    X, y = samples.correlated(4000)
    model = ParetoClassifier(min_features=5, gaps="fill").fit(X, y > 3)
    assert model.predict_proba(blank(X.head(1), X))[0, 1] == pytest.approx((y > 3).mean(), abs=0.02)


@pytest.mark.parametrize("task", TASKS)
def test_a_complete_row_is_the_sum_of_its_terms_and_no_row_depends_on_another(task):
    model, X = fitted(task, 0.1).model_.additive, complete(task, 50)[0]
    plain = type(model)(model.task, model.inputs, model.intercept, model.terms, model.link)
    np.testing.assert_array_equal(model.outputs(X), plain.outputs(X))
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.4)
    alone = np.hstack([model.outputs(X[row : row + 1]) for row in range(len(X))])
    np.testing.assert_array_equal(model.outputs(X), alone)


@pytest.mark.parametrize("without", [[], ["a"]])
def test_contributions_add_up_and_only_absent_ones_move(without):
    model, X = fitted("two").without(*without), complete("two", 100)[0]
    parts, whole = model.model_.contributions(rows := blank(X, "b")), model.model_.contributions(X)
    np.testing.assert_allclose(expit(parts.sum(axis=1)), model.predict_proba(rows)[:, 1])
    np.testing.assert_allclose(parts["contribution_c"], whole["contribution_c"])
    assert parts["contribution_b"].corr(whole["contribution_b"]) > 0.6


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("absent", [["a"], ["b", "c"], ["a", "b", "c", "ward"]], ids="".join)
def test_the_range_holds_nine_predictions_in_ten(task, absent):
    model, X = fitted(task), complete(task)[0]
    ranges, additive = model.predict_range(rows := blank(X, absent)), model.model_.additive
    whole = additive.outputs(X)[additive.outputs(rows).argmax(axis=0), np.arange(len(X))]
    covered = ((ranges["low"] <= whole) & (whole <= ranges["high"])).mean()
    assert covered == pytest.approx(0.9, abs=0.07 if task == "more" else 0.03)
    assert set(ranges["most_needed"]) == {absent[0]}


def test_a_complete_row_has_no_range():
    model, X = fitted("survival"), complete("survival", 20)[0]
    ranges = model.predict_range(X)
    assert ranges["low"].tolist() == ranges["high"].tolist() == model.predict_risk(X).tolist()
    assert ranges["most_needed"].isna().all()
    assert ranges.index.equals(X.index)


@pytest.fixture(scope="module")
def telling():
    """`b` is absent mostly for the cases."""
    X, y = samples.correlated(3000, "two")
    X["b"] = X["b"].mask(np.random.default_rng(5).random(3000) < np.where(y, 0.3, 0.03))
    return ParetoClassifier(min_features=5).fit(X, y)


def test_absence_says_something_only_where_training_had_it(telling):
    X = complete("two", 6)[0]
    assert (telling.predict_proba(blank(X, "b"))[:, 1] > telling.without("b").predict_proba(X)[:, 1]).all()
    np.testing.assert_allclose(telling.predict_proba(blank(X, "a")), telling.without("a").predict_proba(X))
    assert "The pick keeps the gaps of 'b'" in telling.result_.pick["reason"]


def test_a_column_that_is_not_collected_stops_until_the_model_does_without(telling, tmp_path):
    X, y = complete("two")
    with pytest.raises(InputError, match=r"'b' is blank.*--absent b.*without\('b'\)"):
        telling.predict(blank(X, "b"))
    model = telling.without("b")
    assert ("b" in telling.features_, "b" in model.features_) == (True, False)
    risks = model.predict_proba(X := X.drop(columns="b"))
    assert risks[:, 1].mean() == pytest.approx(y.mean(), abs=0.05)
    model.export(tmp_path / "model.json")
    np.testing.assert_allclose(load_model(tmp_path / "model.json").predict_proba(X), risks)
    assert validate(model, X, y).metrics["calibration_slope"]["value"] == pytest.approx(1, abs=0.15)


def test_the_command_line_does_without_too(telling, run, tmp_path):
    telling.save(folder := tmp_path / "run", report=False)
    X, y = complete("two", 300)
    blank(X, "b").assign(y=y).to_csv(file := tmp_path / "new.csv", index=False)
    command = "apply", folder, file, "--probabilities", "--range", "--out", tmp_path / "out.csv"
    assert "--absent b" in run(*command).err
    assert run(*command, "--absent", "b").status == run("validate", folder, file, "--absent", "b").status == 0
    written, model = pd.read_csv(tmp_path / "out.csv"), telling.without("b")
    np.testing.assert_allclose(written["probability_True"], model.predict_proba(X)[:, 1])
    np.testing.assert_allclose(written[["low", "high"]], model.predict_range(X)[["low", "high"]])
    assert run("export", folder, "--absent", "b", "--out", tmp_path / "model.json").status == 0
    assert "b" not in load_model(tmp_path / "model.json").features


def test_what_cannot_be_done_without(telling):
    with pytest.raises(InputError, match="does not use 'z'"):
        telling.without("z")
    with pytest.raises(InputError, match="nothing left"):
        telling.without(*telling.features_)
    with pytest.raises(InputError, match="Only an additive"):
        ParetoClassifier("knn").fit(*samples.planted(60, 3)).without("f0")


def test_the_covariance_allows_for_why_values_are_absent():
    values = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 5000)
    is_absent = np.column_stack([np.zeros(5000, bool), values[:, 0] > 0.8])
    mean, covariance = mean_and_covariance(values * ~is_absent, is_absent, np.ones(5000))
    np.testing.assert_allclose([*mean, *covariance.ravel()], [0, 0, 1, 0.8, 0.8, 1], atol=0.05)
