"""`fit`, and `pick`, `apply` and `report` on its runs, against the predictors in Python."""

import json

import numpy as np
import pandas as pd
import pytest

from featurefront import ParetoClassifier, ParetoRegressor, load_result, read_table
from featurefront.targets.catalog import guess_task

import samples

pytestmark = pytest.mark.filterwarnings("ignore:Column .* (lies far out|has levels that were not seen)")


@pytest.fixture
def fit(run, tmp_path):
    def fit_table(*options, task="classes", estimate=False, report=False):
        X, y = samples.graded(task=task)
        X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
        more = [] if estimate else ["--no-estimate"]
        return run(
            "fit",
            tmp_path / "table.csv",
            "--target",
            "y",
            "--out",
            tmp_path / "run",
            *more,
            *options,
            report=report,
        )

    return fit_table


@pytest.fixture
def predict(run, tmp_path):
    """The stored run's predictions for new rows, and those rows."""

    def apply():
        X, _ = samples.graded(40, seed=1)
        X.loc[0, "ward"], X.loc[1, "a"] = "unseen", 1e6
        X.to_csv(tmp_path / "new.csv", index=False)
        out = tmp_path / "out.csv"
        ran = run("apply", tmp_path / "run", tmp_path / "new.csv", "--predict", "--out", out, "--overwrite")
        assert ran.status == 0, ran.err
        return pd.read_csv(out)["predicted_y"].tolist(), X

    return apply


@pytest.mark.parametrize(
    ("file", "column", "task"),
    [
        ("more/penguins.csv", "body_mass_g", "numbers"),
        ("outcomes/student-por.csv", "G3", "numbers"),
        ("paper/arrhythmia.data", -1, "classes"),
        ("paper/primary-tumor.data", 0, "classes"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_task_of_real_targets(data_folder, file, column, task):
    table = read_table(data_folder / file)
    y = table[column if isinstance(column, str) else table.columns[column]].dropna()
    assert guess_task(y, len(y)) == task


@pytest.mark.slow
@pytest.mark.parametrize(("options", "task"), [([], "numbers"), (["--task", "classes"], "classes")])
def test_days_are_numbers_unless_told_otherwise(run, tmp_path, options, task):
    X, y = samples.graded(task="numbers")
    X.assign(days=(y / 2 + 3).round().clip(0, 6)).to_csv(tmp_path / "stays.csv", index=False)
    ran = run("fit", tmp_path / "stays.csv", "--target", "days", "--no-estimate", "--json", *options)
    assert json.loads(ran.out)["data"]["task"] == task
    assert ("taken as numbers" in ran.err) == (not options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "kind", "keys", "title"),
    [
        ("classes", ParetoClassifier, ["auc", "brier", "accuracy", "calibration_slope"], "AUC"),
        ("numbers", ParetoRegressor, ["r2", "rmse", "mae", "calibration_slope"], "RMSE"),
    ],
)
def test_a_whole_run(fit, run, predict, tmp_path, task, kind, keys, title):
    printed = json.loads(fit("--json", task=task, estimate=True, report=True).out)
    model = kind().fit(*samples.graded(task=task))
    assert (printed["data"]["task"], printed["picked"]["features"]) == (task, model.features_)
    metrics = printed["estimate"]["metrics"]
    assert all(metrics[key]["low"] < metrics[key]["value"] < metrics[key]["high"] for key in keys)
    assert title in run("pick", tmp_path / "run").out
    (tmp_path / "run/report.html").unlink()
    predicted, X = predict()
    assert predicted == pytest.approx(model.predict(X).tolist())
    assert run("report", tmp_path / "run").status == 0
    assert (tmp_path / "run/report.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        (
            "--cost panel=4 --cost *=1 --cost n2=9 --feature-group panel=b,n0 --exclude n2 --gaps fill",
            {
                "costs": {"panel": 4, "*": 1, "n2": 9},
                "feature_groups": {"panel": ["b", "n0"]},
                "exclude": ["n2"],
                "gaps": "fill",
            },
        ),
    ],
)
def test_pick_equals_choose(fit, run, predict, tmp_path, options, parameters):
    fit(*options.split(), task="numbers")
    model = ParetoRegressor(**parameters).fit(*samples.graded(task="numbers"))
    for words, limits in {
        "best": {"pick": "best"},
        "--max-incomplete-rows 0": {"max_incomplete_rows": 0},
        "--exclude a": {"exclude": ["a"]},
        "--feature n1 --feature a": {"features": ["a", "n1"]},
        "auto": {},
    }.items():
        ran = run("pick", tmp_path / "run", "--json", *words.split())
        picked, expected = json.loads(ran.out)["picked"], model.choose(**limits).result_.picked
        assert picked.pop("features") == model.features_
        assert picked == pytest.approx({name: expected[name] for name in picked})
        predicted, X = predict()
        assert predicted == pytest.approx(model.predict(X).tolist())


@pytest.mark.slow
def test_a_later_pick_keeps_the_weights_and_groups(run, predict, tmp_path):
    X, y = samples.graded(task="numbers")
    weights, groups = np.arange(len(y)) % 4, np.arange(len(y)) // 3
    X.assign(y=y, w=weights, g=groups).to_csv(tmp_path / "table.csv", index=False)
    options = ["--target=y", "--weight=w", "--group=g", "--no-estimate"]
    run("fit", tmp_path / "table.csv", *options, "--out", tmp_path / "run")
    run("pick", tmp_path / "run", "--exclude", "a")
    model = ParetoRegressor().fit(X, y, weights, groups).choose(exclude=["a"])
    predicted, X = predict()
    assert predicted == pytest.approx(model.predict(X).tolist())


@pytest.mark.slow
@pytest.mark.parametrize("later", [False, True])
def test_a_run_without_rows_holds_the_smaller_models_of_its_pick(fit, run, predict, tmp_path, later):
    if later:
        fit("--data", task="numbers")
    fit("--no-data", *["--resume"] * later, task="numbers")
    assert not (tmp_path / "run/rows.npz").exists()
    load_result(tmp_path / "run").training_path.unlink()
    model = ParetoRegressor().fit(*samples.graded(task="numbers"))
    for most in (1, 2, 6):
        assert run("pick", tmp_path / "run", "--max-features", most).status == 0
        predicted, X = predict()
        assert predicted == pytest.approx(model.choose(max_features=most).predict(X).tolist())
    for options in (["--feature", "n0", "--feature", "n1"], ["--exclude", "a"]):
        refused = run("pick", tmp_path / "run", *options)
        assert (refused.status, "--training FILE" in refused.err) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task survival", "--task"),
        ("--task numbers", "holds text"),
        ("--gaps drop", "gaps"),
        ("--estimator forest", "forest"),
        ("--estimator linear_regression", "is for numbers"),
        ("--weight ward", "weight"),
        ("--weight a", "weight"),
        ("--weight y", "is the target"),
        ("--keep a --exclude a", "'a'"),
        ("--max-features 0", "max_features"),
    ],
)
def test_bad_input_gets_one_message(fit, tmp_path, options, message):
    ran = fit(*options.split())
    assert (ran.status, ran.out, (tmp_path / "run").exists()) == (2, "", False)
    assert message in ran.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda formula: formula["terms"][0]["knots"].reverse(),
        lambda formula: formula["terms"][0]["values"][0].pop(),
        lambda formula: formula["terms"][0].update(gap=[float("nan")]),
        lambda formula: formula["terms"][0].update(levels=["east"]),
        lambda formula: formula["terms"][2].update(levels=["east"] * 3),
        lambda formula: formula["terms"].pop(),
        lambda formula: formula["intercept"].append(0.0),
        lambda formula: formula.update(task="numbers"),
        lambda formula: formula.update(task="other"),
        lambda formula: formula.update(classes=None),
        lambda formula: formula.update(classes=["ill"]),
    ],
)
def test_a_damaged_table_of_terms_is_refused(fit, run, tmp_path, damage):
    fit()
    stored = load_result(tmp_path / "run").to_json()
    damage(stored["formula"])
    (tmp_path / "run/result.json").write_text(json.dumps(stored))
    ran = run("apply", tmp_path / "run", tmp_path / "table.csv", "--predict", "--out", tmp_path / "out.csv")
    assert (ran.status, "result.json" in ran.err) == (2, True)
