"""A target with another link, added from outside the package, which is not changed for it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from export.engines import calculated, filled, ported, queried, recalculate
from export.examples import Example

from featurefront import ParetoRegressor, assess, load_model, load_result
from featurefront.exporting.card import card_of
from featurefront.model.links import Log
from featurefront.targets.catalog import TARGETS
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.numbers import Numbers


class Poisson(Likelihood):
    def __init__(self, counts, weights):
        super().__init__(weights)
        self.counts, self.intercept = counts, np.log([np.average(counts, weights=weights)])

    def loss(self, scores):
        means = np.exp(scores.clip(max=50))
        return float(((means - self.counts * scores) * self.weights).sum()), (
            means - self.counts
        ) * self.weights

    def curvature(self, scores):
        return np.exp(scores.clip(max=50)) * self.weights


class Counts(Numbers):
    task = "counts"

    def likelihood(self):
        return Poisson(self.values.astype(float), self.effective_weights())

    def link(self, terms=()):
        return Log()


class ParetoCounts(ParetoRegressor):
    task = "counts"


rng = np.random.default_rng(0)
X = pd.DataFrame({"dose": rng.uniform(-1, 1, 1500), "ward": rng.choice(["a", "b"], 1500)})
X["noise"] = rng.normal(size=len(X))
MEANS = np.exp(2.7 + 0.8 * X["dose"] + 0.4 * (X["ward"] == "b"))
y = pd.Series(rng.poisson(MEANS), name="visits")


@pytest.fixture(scope="module")
def model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(TARGETS, "counts", Counts)
        yield ParetoCounts("linear").fit(X, y)


@pytest.fixture(scope="module")
def example(model):
    rows = X[model.features_].head(40)
    return Example(card_of(model.result_), rows.mask(np.eye(*rows.shape, dtype=bool)))


def test_a_likelihood_without_its_link_is_refused():
    with pytest.raises(TypeError, match="must define its link"):

        class Forgetful(Numbers):
            likelihood = Counts.likelihood


def test_it_predicts_the_means_of_statsmodels(model):
    design = sm.add_constant(np.column_stack([X["dose"], X["ward"] == "b"]))
    twin = sm.GLM(y, design, sm.families.Poisson()).fit()
    assert model.features_ == ["dose", "ward"]
    np.testing.assert_allclose(model.predict(X), twin.fittedvalues, rtol=0.01)
    np.testing.assert_allclose(np.exp(model.model_.contributions(X).sum(axis=1)), model.predict(X))


@pytest.mark.slow
def test_it_is_assessed_stored_and_reported(model, tmp_path):
    estimate, best = assess(model, X, y, cv=3), 1 - np.var(y - MEANS) / np.var(y)
    assert estimate.metrics["r2"]["value"] == pytest.approx(best, abs=0.01)
    assert estimate.metrics["calibration_slope"]["value"] == pytest.approx(1, abs=0.03)
    model.save(tmp_path, estimate=estimate)
    stored = load_result(tmp_path)
    assert stored.estimate["baselines"]["no_features"]["value"] == pytest.approx(0, abs=0.01)
    assert stored.estimate["baselines"]["flexible"]["value"] == pytest.approx(best, abs=0.06)
    np.testing.assert_array_equal(stored.model().predict(X), model.predict(X))
    assert "multiply by each feature" in (tmp_path / "report.html").read_text()


def test_the_json_gives_the_means(model, example, tmp_path):
    model.export(tmp_path / "model.json")
    np.testing.assert_array_equal(load_model(tmp_path / "model.json").predict(X), model.predict(X))
    assert "prediction = exp(score)" in (tmp_path / "model.json").read_text()
    example.check(list(ported(example)))


def test_the_query_gives_the_means(example, database):
    example.check(queried(database, example)[1])


def test_the_calculator_gives_the_means(example, opened):
    example.check(calculated(opened(example.card), example)[0])


@pytest.mark.slow
def test_the_workbook_gives_the_means(example, tmp_path):
    columns = recalculate({"counts": filled(example.card, example.records())}, tmp_path)("counts")
    example.check(np.transpose([columns["prediction"][:-1]]))


def test_a_stored_run_is_picked_again(model, run, tmp_path):
    model.save(tmp_path, report=False, data=True)
    assert run("pick", tmp_path, "--max-features", 1).status == 0
    assert load_result(tmp_path).model().predict(X).mean() == pytest.approx(np.mean(y), rel=0.01)
