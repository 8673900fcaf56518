import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import confusion_matrix, recall_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score

from featurefront import InputError, ParetoSelector, assess, load_result
from featurefront.search.algorithms import exhaustive
from featurefront.search.algorithms.memetic import Memetic
from featurefront.search.loop import Search

import samples
import twins


@pytest.mark.slow
def test_it_equals_a_plain_loop_over_the_outer_folds():
    X, y = samples.planted()
    selector, outer = ParetoSelector(random_state=3), StratifiedKFold(4, shuffle=True, random_state=1)
    estimate = assess(selector, X, y, cv=outer)
    predicted, errors, all_errors = np.empty_like(y), [], []
    for train, test in outer.split(X, y):
        picked = list(clone(selector).fit(X.iloc[train], y[train]).get_feature_names_out())
        for columns, found in ((list(X), all_errors), (picked, errors)):
            matrix = samples.plainly_prepared(X[columns], X[columns].iloc[train])
            predicted[test] = twins.predict(matrix[train], y[train], matrix[test], 2, 5)
            found.append(np.mean(predicted[test] != y[test]))
    assert estimate.folds["error"].tolist() == pytest.approx(errors)
    assert estimate.error_sd == pytest.approx(np.std(errors, ddof=1))
    assert estimate.all_features_error == pytest.approx(np.mean(all_errors))
    assert estimate.majority_error == pytest.approx(
        1 - cross_val_score(DummyClassifier(), X, y, cv=outer).mean()
    )
    assert estimate.confusion.to_numpy().tolist() == confusion_matrix(y, predicted).tolist()
    assert estimate.recall.tolist() == pytest.approx(recall_score(y, predicted, average=None))
    assert not hasattr(selector, "result_")
    assert estimate.beats("majority")


@pytest.mark.slow
def test_on_noise_it_averages_chance_while_the_search_flatters():
    estimates, claims = [], []
    for seed in range(8):
        X, y = np.random.default_rng(seed).normal(size=(60, 40)), np.arange(60) % 2
        selector = ParetoSelector(max_evaluations=1000, pick="best", random_state=seed)
        estimates.append(assess(selector, X, y))
        claims.append(selector.fit(X, y).result_.picked["error"])
    assert np.mean([each.error for each in estimates]) == pytest.approx(0.5, abs=0.06)
    assert np.mean(claims) < 0.3
    assert sum("cannot be told from a model with no columns" in repr(each) for each in estimates) >= 7


@pytest.mark.slow
def test_groups_are_honoured():
    rng, groups = np.random.default_rng(0), np.arange(400) // 5
    X, y = (
        rng.normal(size=(80, 4))[groups] + 0.01 * rng.normal(size=(400, 4)),
        rng.integers(2, size=80)[groups],
    )
    selector = ParetoSelector(pick="best", random_state=0)
    assert assess(selector, X, y).error < 0.1
    assert assess(selector, X, y, groups).error > 0.35


def test_a_regression_has_no_confusion_matrix():
    X, _ = samples.planted(n_features=3)
    estimate = assess(ParetoSelector("linear_regression", cv=2, random_state=0), X, X["f0"] - X["f1"], cv=2)
    assert (estimate.confusion, estimate.recall) == (None, None)
    assert estimate.error < 1e-9 < 1 <= estimate.majority_error


def test_classes_in_words_and_of_one_row_are_counted():
    X, y = samples.planted()
    words = pd.Series(np.where(y, "yes", "no")).mask(X.index == 0, "maybe")
    selector = ParetoSelector(pick="best", scoring="balanced_accuracy", random_state=0)
    estimate = assess(selector, X.to_numpy(), words)  # beside named columns, it would be a stray label
    assert estimate.confusion.sum(axis=1).to_dict() == words.value_counts().to_dict()
    assert estimate.recall["maybe"] == 0


def test_what_fits_one_table_only_is_refused():
    X, y = samples.planted()
    with pytest.raises(InputError, match="list of indices"):
        assess(ParetoSelector(cv=list(KFold(3).split(X))), X, y)
    with pytest.raises(InputError, match="got a DummyClassifier"):
        assess(DummyClassifier(), X, y)


@pytest.mark.slow
def test_a_fitted_selector_is_assessed_with_its_last_pick_and_saved_with_it(tmp_path):
    X, y = samples.planted()
    selector = ParetoSelector(pick="best").fit(X, y).choose("best", max_features=1)
    estimate = assess(selector, X, y)
    assert estimate.folds["features"].map(len).tolist() == [1] * 5
    selector.save(tmp_path, estimate=estimate, report=False)
    assert load_result(tmp_path).estimate["error"] == estimate.error
    with pytest.raises(InputError, match="its present pick"):
        selector.choose("best").save(tmp_path / "other", estimate=estimate, report=False)


@pytest.mark.slow
def test_a_clear_loss_is_called_worse():
    X = np.random.default_rng(0).normal(size=(300, 3))
    estimate = assess(ParetoSelector(pick="best", max_features=1, random_state=0), X, X.sum(axis=1) > 0)
    assert "predicts worse than one with all columns" in repr(estimate)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "whole", "in_a_fold"),
    [({}, 900, 500), ({"algorithm": "memetic"}, 900, 900), ({"max_evaluations": 700}, 700, 700)],
)
def test_the_folds_search_more_briefly_only_where_all_is_left_to_the_defaults(
    options, whole, in_a_fold, monkeypatch
):
    budgets, run = [], Search.run
    monkeypatch.setattr(Memetic, "default_budget", 900)  # a third is under the 25 for each feature
    monkeypatch.setattr(exhaustive, "_SECONDS_THAT_ARE_FEW", 1)
    monkeypatch.setattr(Search, "run", lambda self, *own: budgets.append(self.budget) or run(self, *own))
    X, y = samples.planted(60, 20)
    assess(ParetoSelector(pick="best", random_state=0, **options).fit(X, y), X, y, cv=2)
    assert budgets == [whole, in_a_fold, in_a_fold]
