"""What a predictor recommends on tables whose truth is known, and the other picks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from featurefront import InputError, ParetoClassifier, ParetoRegressor, assess

import samples


def noise(n_rows, n_features, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n_rows, n_features))).add_prefix("f"), rng


@pytest.fixture
def model():
    return ParetoClassifier(costs={"a": 5, "*": 1}, exclude=["n2"]).fit(*samples.graded())


@pytest.mark.slow
@pytest.mark.parametrize("kind", [ParetoClassifier, ParetoRegressor])
def test_three_signals_among_twenty_of_noise(kind):
    extra = 0
    for seed in range(4):
        X, rng = noise(500, 23, seed)
        y = X["f3"] - X["f11"] + X["f20"] + rng.logistic(size=500)
        model = kind().fit(X, y > 0 if kind is ParetoClassifier else y)
        assert {"f3", "f11", "f20"} <= set(model.features_)
        assert tuple(model.features_) in set(model.front_["features"])
        extra += len(model.features_) - 3
    assert extra <= 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", [ParetoClassifier, ParetoRegressor])
@pytest.mark.parametrize("seed", range(3))
def test_in_pure_noise_nothing_predicts(kind, seed):
    X, rng = noise(300, 15, seed)
    y = rng.normal(size=300)
    with pytest.warns(UserWarning, match="Nothing predicts"):
        assert len(kind().fit(X, y > 0 if kind is ParetoClassifier else y).features_) == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_class_of_one_in_a_thousand():
    X, _ = noise(50_000, 10)
    y = np.arange(50_000) % 1000 == 0
    X.loc[y, ["f2", "f7"]] += 1.5
    model = ParetoClassifier().fit(X, y)
    assert (model.features_, model.result_.sample) == (["f2", "f7"], None)
    risk = model.predict_proba(X)[:, 1]
    assert risk.sum() == pytest.approx(50, rel=0.05)
    assert roc_auc_score(y, risk) > roc_auc_score(y, X["f2"] + X["f7"]) - 0.01


def test_a_feature_that_predicts_by_absence_is_named():
    X, rng = noise(400, 4)
    y = X["f0"] + rng.logistic(size=400) > 0
    X["f1"] = X["f1"].mask(rng.random(400) < np.where(y, 0.7, 0.1))
    with pytest.warns(UserWarning, match="f1.? predicts mainly by being absent"):
        ParetoClassifier().fit(X, y)
    assert ParetoClassifier(gaps="fill").fit(X, y).features_ == ["f0"]


@pytest.mark.slow
def test_an_interaction_of_three_gets_the_caution_about_a_flexible_model(run, tmp_path):
    X, _ = noise(400, 4)
    y = (X["f0"] > 0) ^ (X["f1"] > 0) ^ (X["f2"] > 0)
    with pytest.warns(UserWarning, match="flexible model.*act together"):
        assess(ParetoClassifier(), X, y)
    X.assign(y=y).to_csv(tmp_path / "xor.csv", index=False)
    ran = run("fit", tmp_path / "xor.csv", "--target", "y")
    assert " ".join((ran.out + ran.err).split()).count("A flexible model") == 1


def test_rules_and_limits(model):
    X, _ = samples.graded()
    assert model.features_ == ["a", "b", "ward"]
    assert model.choose("best").result_.picked["error"] == model.front_["error"].min()
    assert model.choose(max_features=1).features_ == ["a"]
    assert model.choose(max_incomplete_rows=0.05).features_ == ["a", "ward"]
    assert model.choose(max_cost=4).features_ == ["b", "ward"]
    assert model.predict(X[["ward", "b"]]).tolist() == model.predict(X).tolist()
    assert model.choose().features_ == ["a", "b", "ward"]


def test_barring_a_column_finds_what_a_new_search_would():
    X, y = samples.graded()
    model = ParetoClassifier().fit(X, y).choose(exclude=["a"])
    assert model.features_ == ParetoClassifier(exclude=["a"]).fit(X, y).features_ == ["b", "ward"]


def test_named_features_need_not_be_on_the_front(model):
    assert ("n0", "n1") not in set(model.front_["features"])
    assert model.choose(features=["n1", "n0"]).features_ == ["n0", "n1"]
    assert [term["feature"] for term in model.model_.formula["terms"]] == ["n0", "n1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"features": ["nope"]}, "nope"),
        ({"features": []}, "at least one"),
        ({"features": ["a"], "exclude": ["a"]}, "both"),
        ({"features": ["a", "b"], "max_features": 1}, "named features are not within max_features 1"),
        ({"exclude": ["a", "b", "ward", "n0", "n1"]}, "exclude"),
        ({"max_incomplete_rows": 5}, "share"),
        ({"max_features": 0}, "No subset"),
    ],
)
def test_an_impossible_pick_is_refused_and_changes_nothing(model, limits, message):
    with pytest.raises(InputError, match=message):
        model.choose(**limits)
    assert model.features_ == list(model.model_.features) == ["a", "b", "ward"]
