"""The default pick follows the costs and the scorer, and its reason is true."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit

from featurefront import ParetoSelector, SelectionProblem
from featurefront.data.samples import sample_rows, with_rare_rows
from featurefront.picking.agreement import _why_off_front
from featurefront.problem import tall
from featurefront.results.describing import front_table, subset_table
from featurefront.targets.numbers import Numbers

import samples

WITH_COST = ("error", "n_features", "missing", "cost")


def fit(X, y, *arguments, **options):
    return ParetoSelector(*arguments, random_state=0, **options).fit(X, y).result_


def rare(n_rows, one_in, n_columns=6, shift=3.7):
    """It takes both f0 and f1 to find the rare class."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, n_columns))).add_prefix("f")
    y = np.arange(n_rows) % one_in == 0
    X.loc[y, ["f0", "f1"]] += shift
    return X, y


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "picked"),
    [
        ({"costs": {"*": 1, "f0": 1000}, "objectives": WITH_COST}, ("f1", "copy")),
        ({"costs": {"*": 1, "copy": 1000}}, ("f0", "f1")),
        ({"keep": ["copy"]}, ("f1", "copy")),
        ({}, ("f0", "f1")),
    ],
)
def test_a_copy_is_never_paid_for(options, picked):
    X, _ = samples.planted(200, 3)
    result = fit(X.assign(copy=X["f0"]), 2.5 * X["f0"] + X["f1"] > 0, **options)
    assert result.picked["features"] == picked


def test_a_cheap_stand_in_takes_a_dear_features_part_but_a_needed_one_is_paid_for():
    X, y = samples.planted(200, 3)
    X["cheap"] = X["f0"] + 0.06 * np.random.default_rng(1).normal(size=200)
    result = fit(X, y, costs={"*": 1, "f0": 1000, "f1": 500}, objectives=WITH_COST)
    assert result.picked["features"] == ("f1", "cheap")
    assert "a unit of cost" in result.pick["reason"]


def test_a_cheap_copy_with_many_gaps_does_not_replace_the_original():
    X, y = samples.planted(200, 2)
    result = fit(X.assign(copy=X["f0"].mask(X.index % 2 == 0)), y, costs={"*": 1, "f0": 9})
    assert "f0" in result.picked["features"]


def test_with_an_estimator_and_costs_auto_takes_the_cheapest_that_suffices():
    X, _ = samples.planted(100, 2)
    y = X.sum(axis=1) + np.random.default_rng(1).normal(size=100)
    options = {"costs": {"*": 1, "sum": 1000}, "objectives": WITH_COST, "cv": 3}
    result = fit(X.assign(sum=X.sum(axis=1)), y, "linear_regression", **options)
    assert (result.picked["features"], result.pick["decided_by"]) == (("f0", "f1"), "priced")


@pytest.mark.slow
def test_the_scorer_decides_between_the_candidates():
    X, y = samples.planted(400, 3, gaps=0)
    scorer = lambda model, rows, _: 1 / rows.shape[1]  # noqa: E731
    assert fit(X, y, cv=3).picked["n_features"] == 2
    result = fit(X, y, cv=3, scoring=scorer)
    assert result.picked["n_features"] == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The search uses a sample")
def test_a_class_of_one_in_a_thousand_is_found_in_a_tall_table():
    result = fit(*rare(20_000, 1000, 8, shift=4), scoring="balanced_accuracy", max_evaluations=60)
    assert result.picked["features"] == ("f0", "f1")
    assert min(result.resampling["frequency"][name] for name in ("f0", "f1")) >= 0.9


@pytest.mark.parametrize("groups", [None, np.arange(6000) // 3])
def test_a_sample_keeps_a_rare_class(groups):
    problem = SelectionProblem(*rare(6000, 300), groups=groups)
    part = tall.sampled(problem, 500)
    assert part.data.target.labels.sum() == 20
    assert groups is None or set(np.bincount(part.data.groups)) == {0, 3}
    half = tall.some_rows(problem, 500, np.random.default_rng(0), groups, share=0.5)
    assert problem.data.target.labels[half].sum() == 10


def test_large_groups_do_not_swell_a_sample():
    strata, groups, rng = (np.arange(6000) % 200 == 0) * 1, np.arange(6000) // 200, np.random.default_rng(0)
    assert len(with_rare_rows(sample_rows(strata, 600, rng, groups), strata, rng, groups)) == 1200


@pytest.mark.parametrize(
    ("scoring", "n_rare", "n_rows"), [("accuracy", 1, 100), ("balanced_accuracy", 54, 145), ("f1", 5, 500)]
)
def test_finalists_are_tested_on_more_rare_rows_without_biasing_the_score(
    monkeypatch, scoring, n_rare, n_rows
):
    monkeypatch.setattr(tall, "MOST_QUERIES", 100)
    problem = SelectionProblem(*rare(6000, 100), scoring=scoring)
    tested = np.concatenate([split.test for split in tall._few_splits(problem)])
    assert problem.data.target.labels[tested].sum() == n_rare
    assert len(tested) == pytest.approx(n_rows, abs=10)


def test_the_reason_for_being_off_the_front_is_the_true_one():
    X, y = samples.planted(n_features=3)
    problem = SelectionProblem(X.assign(copy=X["f0"]), y)
    problem.evaluate([[1, 1, 0, 0]])

    def why(*mask):
        subset = subset_table(problem, np.array([mask], bool)).to_dict("records")[0]
        return _why_off_front(subset, front_table(problem), problem)

    assert why(1, 1, 0, 0) == ""
    assert "equivalent" in why(0, 1, 0, 1)
    assert "Nothing on the front beats it" in why(1, 0, 0, 0)
    assert "a subset of 2 features is as good in every objective" in why(1, 0, 1, 0)


def test_a_numbers_strata_are_fifths_of_its_rows():
    def sizes(values):
        return np.bincount(Numbers.read(np.array(values, float), len(values)).strata).tolist()

    assert sizes([0] * 20 + [1] * 20 + [2] * 20 + list(range(3, 43))) == [20] * 5
    assert sizes([0] * 90 + list(range(1, 11))) == [90, 10]


@pytest.mark.parametrize("groups", [None, np.arange(600) // 2])
def test_one_split_has_a_standard_error_in_the_scorers_own_unit(groups):
    X, _ = samples.planted(600, 2)
    y = 100 * X["f0"] + 56 * np.random.default_rng(1).normal(size=600)
    options = {"estimator": "linear_regression", "scoring": "neg_mean_absolute_error", "groups": groups}
    problem = SelectionProblem(X, y, [(np.arange(300), np.arange(300, 600))], **options)
    (subset,) = subset_table(problem, np.array([[True, False]])).to_dict("records")
    assert subset["error"] == pytest.approx(45, rel=0.15)
    assert subset["error_se"] == pytest.approx(56 * np.sqrt((1 - 2 / np.pi) / 300), rel=0.5)


def test_one_split_with_a_single_case_still_has_a_standard_error():
    X, _ = samples.planted(100, 2)
    cv, y = ShuffleSplit(1, test_size=20, random_state=0), np.zeros(100, int)
    train, test = next(cv.split(X))
    y[[*train[:9], test[0]]] = 1
    table = subset_table(SelectionProblem(X, y, cv, scoring="roc_auc"), np.array([[True, False]]))
    assert 0 < table["error_se"][0] < 0.5
