"""A learner from outside the package, which is not changed for it."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestCentroid

from featurefront import InputError, Notice, ParetoSelector, SelectionProblem, assess, load_result
from featurefront.learners import catalog
from featurefront.learners.estimators import learner as estimators
from featurefront.learners.learner import Learner, Predictor, Scorer
from featurefront.store import checkpoint

import samples


class Centroids(Predictor):
    def __init__(self, training, mask):
        self.training, self.mask = training, mask
        matrix, labels = self.columns(training.frame), training.target.labels
        self.means = np.array([matrix[labels == label].mean(axis=0) for label in np.unique(labels)])

    def columns(self, frame):
        matrix, features = self.training.preparation.matrix(frame)
        return matrix[:, self.mask[features]]

    def predict(self, frame):
        distances = ((self.columns(frame)[:, None] - self.means) ** 2).sum(axis=2)
        return self.training.target.classes[distances.argmin(axis=1)]


class CentroidScorer(Scorer):
    stop_at = None

    def __init__(self, training, splits):
        self.training, self.splits, self.n_scored = training, splits, 0

    def seconds(self, n_features):
        return 1e-3

    def split_errors(self, masks):
        self.n_scored += len(masks)
        if self.stop_at and self.n_scored > self.stop_at:
            raise MemoryError
        return np.array([[self.error(mask, *split) for split in self.splits] for mask in masks])

    def error(self, mask, train, test):
        frame, target, _ = self.training
        model = Centroids(self.training._replace(frame=frame.take(train), target=target.take(train)), mask)
        return np.mean(model.predict(frame.take(test)) != target.values[test])

    def state(self):
        return {"n_scored": np.array(self.n_scored)}

    def restore(self, state):
        self.n_scored = int(state["n_scored"])


@dataclass(frozen=True, kw_only=True)
class Toy(Learner):
    name, tasks, description = "toy", ("classes",), "the nearest class mean"

    def scorer(self, training, splits, metric, n_jobs):
        return CentroidScorer(training, splits)

    def fit(self, training, mask, n_jobs):
        return Centroids(training, mask)


X, y = samples.planted(60, 4)


def toy(**options):
    return ParetoSelector(Toy(), cv=2, random_state=0, **options)


@pytest.mark.slow
def test_it_is_searched_assessed_and_reported(tmp_path, monkeypatch):
    selector = toy().fit(X, y)
    splits = SelectionProblem(X, y, cv=2).splits
    for subset in selector.front_.itertuples():
        matrix = samples.plainly_prepared(X[list(subset.features)])
        assert subset.error == pytest.approx(
            1 - cross_val_score(NearestCentroid(), matrix, y, cv=splits).mean()
        )
    estimate = assess(selector, X, y, cv=2)
    assert estimate.error < 0.2 < estimate.majority_error
    selector.save(tmp_path, data=True, estimate=estimate)
    assert "accuracy of the nearest class mean" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="nearest class mean, which is not stored"):
        load_result(tmp_path).model()
    monkeypatch.setitem(catalog.LEARNERS, "toy", Toy)
    np.testing.assert_array_equal(load_result(tmp_path).model().predict(X), selector.model_.predict(X))


@pytest.fixture
def cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_next_time", lambda start: 0)
    selector = toy(algorithm="forward")
    with monkeypatch.context() as patch:
        patch.setattr(CentroidScorer, "stop_at", 7)
        with pytest.raises(MemoryError):
            selector.fit(X, y, checkpoint=tmp_path)
    return selector


def test_it_resumes_with_its_own_state(cut_short, tmp_path, monkeypatch):
    restored = []
    monkeypatch.setattr(CentroidScorer, "restore", lambda _, state: restored.append(int(state["n_scored"])))
    assert cut_short.fit(X, y, checkpoint=tmp_path).front_.equals(toy(algorithm="forward").fit(X, y).front_)
    assert restored == [7]


def test_the_scores_of_another_revision_are_not_reused(cut_short, tmp_path, monkeypatch):
    monkeypatch.setattr(Toy, "revision", 2)
    monkeypatch.setattr(CentroidScorer, "error", lambda self, mask, train, test: 0.9 - mask.sum() / 10)
    with pytest.warns(Notice, match="scored under other rules"):
        front = cut_short.fit(X, y, checkpoint=tmp_path).front_
    assert front["error"].tolist() == pytest.approx(0.9 - front["n_features"] / 10)


@pytest.mark.slow
def test_a_changed_default_leaves_a_stored_model_as_it_was(tmp_path, monkeypatch):
    selector = ParetoSelector("logistic_regression", cv=2, max_features=1).fit(X, y)
    selector.save(tmp_path, data=True, report=False)
    changed = estimators.ESTIMATORS["logistic_regression"]._replace(parameters={"C": 1e-3})
    monkeypatch.setitem(estimators.ESTIMATORS, "logistic_regression", changed)
    np.testing.assert_allclose(
        load_result(tmp_path).model().predict_proba(X), selector.model_.predict_proba(X)
    )
