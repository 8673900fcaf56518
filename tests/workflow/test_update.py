"""Updating a model for a new site, in simulations with a known truth."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from featurefront import InputError, assess, load_model, load_result, update, validate

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")
SITES = {"none": (0, 1, 1), "intercept": (1.5, 1, 1), "slope": (0.5, 0.4, 0.4), "terms": (0, 1.3, 0.1)}


def site(task, kind, n_rows, seed, gaps=0.0):
    rng, (shift, one, other) = np.random.default_rng(seed), SITES[kind]
    X = pd.DataFrame(rng.uniform(-1.5, 1.5, (n_rows, 2)), columns=["a", "b"])
    y = samples.outcome_of(shift + 1.5 * one * X["a"] - 1.5 * other * X["b"], task, rng)
    return X.mask(rng.random(X.shape) < gaps), y


def outputs(model, X):
    return model.result_.additive.outputs(X)


@pytest.fixture(scope="module", params=["two", "more", "numbers", "counts", "survival"])
def developed(request):
    options = {"counts": {"link": "log"}, "survival": {"horizon": 8}}.get(request.param, {})
    return (
        request.param,
        options,
        samples.fitted(request.param, *site(request.param, "none", 8000, 0, 0.05), **options),
    )


@pytest.mark.parametrize("kind", SITES)
def test_it_takes_the_step_that_the_site_needs_and_ends_near_a_model_of_many_rows(developed, kind):
    task, options, model = developed
    before, (X, y) = pickle.dumps(model.result_.formula), site(task, kind, 1500, 1, 0.05)
    updated, new = update(model, X, y), site(task, kind, 2000, 2, 0.05)[0]
    assert updated.result_.updates[-1]["method"] == kind or task == "more"  # whose classes cut one score
    best = outputs(samples.fitted(task, *site(task, kind, 20_000, 3, 0.05), min_features=2, **options), new)
    assert np.abs(outputs(updated, new) - best).mean() < 0.2 * best.std()
    assert pickle.dumps(model.result_.formula) == before
    assert not model.result_.updates
    assert np.array_equal(updated.predict(new), updated.result_.model().predict(new))


def test_the_estimate_is_of_rows_that_the_update_did_not_see():
    model, gaps = samples.fitted("numbers", *site("numbers", "none", 2000, 0)), []
    for seed in range(8):
        X, y = site("numbers", "terms", 30, seed)
        updated = update(model, X, y + 5)
        gaps.append(
            updated.result_.updates[-1]["metrics"]["rmse"]["value"] - (y + 5 - updated.predict(X)).std(ddof=0)
        )
    assert min(gaps) > 0


def test_a_score_keeps_its_points():
    for task in ("two", "survival"):
        model = samples.fitted(task, *site(task, "none", 3000, 0), points=15)
        X, y = site(task, "slope", 3000, 1)
        updated = update(model, X, y)
        assert updated.terms_["points"].tolist() == model.terms_["points"].tolist()
        assert validate(updated, *site(task, "slope", 9000, 2)).metrics["calibration_slope"][
            "value"
        ] == pytest.approx(1, abs=0.2)


def test_a_declared_direction_is_not_reversed():
    model = samples.fitted("two", *site("two", "none", 2000, 0), monotonic_cst={"a": 1})
    X, y = site("two", "none", 2000, 1)
    updated = update(model, X.assign(a=-X["a"]), y)
    assert (np.diff(outputs(updated, pd.DataFrame({"a": np.linspace(-1, 1, 9), "b": 0}))[0]) >= 0).all()


def test_each_cause_gets_its_own_baseline():
    model = samples.fitted("survival", *samples.with_causes(4000), horizon=5, min_features=2)
    X, y = samples.with_causes(4000, seed=1)
    updated = update(model, X, y.assign(time=y["time"] / 2))
    for horizon in (2, 5):
        assert (
            np.abs(updated.predict_risk(X, horizon) - samples.true_incidence(X, 2 * horizon)).mean() < 0.025
        )
    with pytest.raises(InputError, match="Competing events must be in both"):
        update(model, X, y.assign(event=y["event"] == 1))
    with pytest.raises(InputError, match="5 competing events too, and there are 1"):
        update(model, X, y.assign(event=(y["event"] == 1) * (y.index > 0) + 2 * (y.index == 0)))
    with pytest.raises(InputError, match="follow-up ends before the horizon"):
        update(model, X, y.assign(time=y["time"].clip(upper=3), event=y["event"] * (y["time"] < 3)))


def test_rates_weights_pairs_and_a_dropped_column():
    rng = np.random.default_rng(0)
    X, years = site("numbers", "none", 4000, 0)[0], rng.uniform(0.2, 3, 4000)
    model = samples.fitted("counts", X, rng.poisson(years * np.exp(X["a"])), {"exposure": years})
    X = site("numbers", "none", 4000, 1)[0]
    updated = update(model, X, rng.poisson(1.5 * years * np.exp(X["a"])), exposure=years)
    assert updated.predict(X).mean() == pytest.approx(1.5 * np.exp(X["a"]).mean(), rel=0.04)
    model = samples.fitted("two", *samples.paired(1500, "two", gaps=0.05), min_features=4).without("c")
    X, y = samples.paired(3000, "two", gaps=0.05, seed=1)
    weights = np.where(y, 3.0, 1.0)
    risks = update(model, X.drop(columns="c"), y, sample_weight=weights).predict_proba(X)[:, 1]
    assert np.average(risks, weights=weights) == pytest.approx(np.average(y, weights=weights), abs=0.005)


def test_what_an_updated_model_refuses():
    X, y = site("two", "none", 400, 0)
    model = samples.fitted("two", X, y)
    updated = update(model, *site("two", "intercept", 400, 1))
    for call in (lambda: updated.choose("best"), lambda: assess(updated, X, y)):
        with pytest.raises(InputError, match="was updated"):
            call()
    with pytest.raises(InputError, match="at least 5 rows of the rarer"):
        update(model, X[:40], np.arange(40) < 3)
    with pytest.raises(InputError, match="Only an additive or linear"):
        update(samples.fitted("two", X, y, estimator="knn"), X, y)
    with pytest.raises(InputError, match="validates_training_rows"):
        validate(updated, *site("two", "intercept", 400, 1))


@pytest.mark.parametrize("task", ["two", "numbers", "survival"])
def test_an_outcome_that_is_coded_in_reverse_is_a_stop(task):
    model, (X, y) = samples.fitted(task, *site(task, "none", 400, 0)), site(task, "none", 300, 1)
    with pytest.raises(InputError, match="outcome_reversed"):
        update(model, -X, y)
    assert "outcome_reversed" in update(model, -X, y, accept="outcome_reversed").result_.notices[-1]


def test_one_site_with_a_few_stray_rows_is_judged_as_one_site():
    model, (X, y) = samples.fitted("two", *site("two", "none", 400, 0)), site("two", "intercept", 300, 1)
    alone, grouped = (update(model, X, y, groups=each).result_.updates[-1] for each in (None, X.index < 3))
    assert alone["metrics"] == grouped["metrics"]


def test_a_new_intercept_changes_no_effect_of_many_classes():
    def labelled(n_rows, seed, shifts):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"a": rng.normal(size=n_rows)})
        return X, (np.outer(X["a"], [0, 1, -1]) + shifts + rng.gumbel(size=(n_rows, 3))).argmax(axis=1)

    model = samples.fitted("more", *labelled(3000, 0, [1, 0, -2]))
    updated = update(model, *labelled(200, 1, [0, 0, 1]))
    assert updated.result_.updates[-1]["method"] == "intercept"
    pd.testing.assert_frame_equal(updated.effects_, model.effects_)


def test_on_the_command_line(run, tmp_path):
    files = {kind: tmp_path / f"{kind}.csv" for kind in ("none", "intercept")}
    for seed, (kind, file) in enumerate(files.items()):
        X, y = site("two", kind, 600, seed)
        X.assign(y=y.astype(int)).to_csv(file, index=False)
    run("fit", files["none"], "--target=y", "--data", "--out", first := tmp_path / "first")
    stored = {path: path.read_bytes() for path in first.iterdir()}
    ending = run("update", first, files["intercept"], "--out", second := tmp_path / "second")
    assert "The model of the run 'first' was updated on 600 new rows of intercept.csv" in ending.out
    assert run("update", first, files["intercept"], "--out", first, "--overwrite").status == 2
    assert run("update", first, files["intercept"], "--out", second).status == 2
    assert {path: path.read_bytes() for path in first.iterdir()} == stored
    assert sorted(path.name for path in second.iterdir()) == ["front.csv", "report.html", "result.json"]
    (record,) = load_result(second).updates
    assert record["origin"] == json.loads(stored[first / "result.json"])["seal"]
    assert "Before the update" in (second / "report.html").read_text()
    assert [run(*words).status for words in (["pick", second, "best"], ["assess", second])] == [2, 2]
    assert run("export", second, "--out", exported := tmp_path / "model.json").status == 0
    assert json.loads(exported.read_text())["metrics"] == record["metrics"]
    truth = expit(1.5 + 1.5 * X["a"] - 1.5 * X["b"])
    assert np.abs(load_model(exported).predict_proba(X)[:, 1] - truth).mean() < 0.04
