"""The default pick, its reason, and the performance to expect along the front."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from featurefront import InputError, ParetoClassifier, ParetoRegressor, ParetoSelector, assess, load_result

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def with_a_gappy_test(n_rows=3000, seed=0):
    """`lab` measures the illness a little better than `pulse` does, and is absent in half of the rows."""
    rng = np.random.default_rng(seed)
    illness, age, *errors = rng.normal(size=(5, n_rows))
    X = pd.DataFrame({"age": age, "pulse": illness + 0.6 * errors[0], "lab": illness, "noise": errors[1]})
    y = pd.Series(2 * illness + age + rng.logistic(size=n_rows) > 0, name="y")
    return X.assign(lab=X["lab"].mask(rng.random(n_rows) < 0.5)), y


def test_gaps_have_a_price_that_can_be_moved():
    X, y = with_a_gappy_test()
    model = ParetoClassifier().fit(X, y)
    assert model.features_ == ["age", "pulse"]
    assert (
        model.choose(gap_price=0).features_
        == ParetoClassifier(gap_price=0).fit(X, y).features_
        == ["age", "pulse", "lab"]
    )
    assert ParetoClassifier(objectives=["error", "n_features"]).fit(X, y).features_ == ["age", "pulse", "lab"]


def test_a_selector_picks_on_its_front_and_dropping_the_objective_changes_that():
    X, y = with_a_gappy_test()
    selector = ParetoSelector(random_state=0).fit(X.assign(lab=X["lab"] * 3), y)
    picked = selector.result_.picked["features"]
    assert picked in set(selector.front_["features"])
    assert set(picked) - {"noise"} == {"age", "pulse"}
    assert (
        "lab"
        in ParetoSelector(objectives=["error", "n_features"], random_state=0)
        .fit(X, y)
        .get_feature_names_out()
    )


@pytest.mark.parametrize("price", [-1, "much", np.inf, True])
def test_a_bad_price_is_refused(price):
    with pytest.raises(InputError, match="gap_price must be"):
        ParetoClassifier(gap_price=price).fit(*samples.planted())


def test_what_is_expected_along_the_front_comes_true():
    (X, y), (new, outcomes) = with_a_gappy_test(), with_a_gappy_test(20_000, seed=1)
    model = ParetoClassifier().fit(X, y)
    assert "expected" not in model.front_
    own = assess(model, X, y).metrics["auc"]["value"]
    front = model.front_.set_index("features")["expected"]
    assert front[tuple(model.features_)] == own
    for features, expected in front.items():
        risks = model.choose(features=features).predict_proba(new)[:, 1]
        assert roc_auc_score(outcomes, risks) == pytest.approx(expected, abs=0.025)


def test_the_reason_has_the_figures_of_the_table(run, tmp_path):
    X, y = samples.graded(600)
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    out = run("fit", tmp_path / "t.csv", "--target", "y", "--out", tmp_path / "run", "--no-report").out
    result = load_result(tmp_path / "run")
    size, loss = re.search(
        r"for fewer gaps \((\d) features, 0% incomplete\) would lose ([\d.]*\d)", result.pick["reason"]
    ).groups()
    rows = dict(re.findall(r"(\d +\d+)% +(0\.\d+)", re.sub(" +", " ", out)))
    assert result.picked["expected"] - float(rows[f"{size} 0"]) == pytest.approx(float(loss), abs=0.0011)
    bills = 0.0006 * result.front["n_features"] + 0.05 * result.front["incomplete_rows"]
    assert result.front["features"][(result.front["expected"] - bills).idxmax()] == result.picked["features"]
    assert (
        "b"
        not in run("pick", tmp_path / "run", "--gap-price", 1).out.split("Recommended: ")[1].split("\n")[0]
    )


@pytest.mark.parametrize("estimator", ["additive", "linear_regression"])
@pytest.mark.parametrize("strength", [20, 300])
def test_one_dominant_column_does_not_hide_the_others(estimator, strength):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-2, 2, (1000, 6))).add_prefix("x")
    y = X @ [strength, 1, 1, 0.7, 0, 0] + rng.normal(0, 0.3, 1000)
    assert ParetoRegressor(estimator).fit(X, y).features_ == ["x0", "x1", "x2", "x3"]


@pytest.mark.parametrize("command", ["fit", "select", "select --no-estimate"])
def test_noise_is_not_recommended(run, tmp_path, command):
    X, _ = samples.planted(200, 4)
    X.assign(y=np.random.default_rng(3).random(200) < 0.3).to_csv(tmp_path / "t.csv", index=False)
    name, *options = command.split()
    out = run(name, tmp_path / "t.csv", "--target", "y", "--out", tmp_path / "run", *options, report=True).out
    assert out.startswith("Selection does no better than")
    assert "recommended" not in out.lower()
    assert "Recommended" not in (tmp_path / "run/report.html").read_text(encoding="utf-8")
