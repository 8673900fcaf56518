import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

from featurefront import GeneticSelector, InputError, Notice, ParetoSelector, SelectionProblem
from featurefront.problem import tall

import samples


def fit_sample(X, y, kind=ParetoSelector, groups=None, **options):
    with pytest.warns(Notice, match="uses a sample of 2.. of the 600 rows"):
        return kind(max_rows=200, random_state=0, **options).fit(X, y, groups)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [ParetoSelector, GeneticSelector])
@pytest.mark.parametrize("cv", [5, TimeSeriesSplit(3)])
def test_finalists_carry_the_errors_of_all_rows_and_are_never_exact(kind, cv):
    X, y = samples.planted(600)
    selector = fit_sample(X, y, kind, cv=cv)
    splits = SelectionProblem(X, y, cv).splits
    for subset in selector.result_.subsets():
        assert subset["error"] == pytest.approx(samples.plain_error(X[list(subset["features"])], y, splits))
    assert not selector.exact_
    assert (selector.result_.sample["search_rows"], selector.result_.data["rows"]) == (200, 600)


@pytest.mark.slow
def test_on_a_very_tall_table_a_stated_sample_is_tested_against_all_training_rows(monkeypatch):
    monkeypatch.setattr(tall, "_SECONDS_FOR_FINALISTS", 0)
    monkeypatch.setattr(tall, "MOST_QUERIES", 40)
    X, y = samples.planted(600)
    selector = fit_sample(X, y)
    assert (selector.result_.sample["training_rows"], selector.result_.sample["test_rows"]) == (540, 40)
    for subset in selector.result_.subsets():
        plain = samples.plain_error(X[list(subset["features"])], y, selector._held.run.problem.splits)
        assert subset["error"] == pytest.approx(plain)


def test_a_sample_takes_whole_groups():
    X, y = samples.planted(600)
    part = tall.sampled(SelectionProblem(X, y, groups=np.arange(600) // 7), 200)
    assert set(np.bincount(part.data.groups)[:85]) == {0, 7}


@pytest.mark.filterwarnings("ignore:The search uses a sample")
def test_auto_samples_unless_it_can_prove_and_none_never_does(monkeypatch):
    monkeypatch.setattr("featurefront.learners.learner.SAMPLE_ROWS", 100)
    X, y = samples.planted(300)
    assert ParetoSelector(pick="best").fit(X, y).exact_
    assert ParetoSelector(pick="best", max_evaluations=20).fit(X, y).result_.sample["search_rows"] == 100
    assert ParetoSelector(pick="best", max_evaluations=20, max_rows=None).fit(X, y).result_.sample is None
    with pytest.raises(InputError, match="max_rows must be"):
        ParetoSelector(max_rows="all").fit(X, y)


def test_finalists_are_few_and_keep_the_lowest_error():
    points = np.random.default_rng(0).dirichlet([1, 1, 1], 300)
    kept = tall._finalists(points, error_axis=0)
    assert (len(kept), points[:, 0].argmin() in kept) == (30, True)
