"""Limits on a run's own pick, and what the output calls its figures."""

import json

import numpy as np
import pandas as pd
import pytest

from featurefront import Notice, ParetoSelector, load_result
from featurefront.results.cautions import cautions
from featurefront.store.checkpoint import Checkpoint

import samples


@pytest.fixture
def file(tmp_path):
    X, y = samples.graded(150)
    X[["a", "b", "ward"]].assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def answer(run, *arguments):
    ran = run(*arguments, "--target", "y", "--jobs", 1, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def folds_with_b(found):
    return sum("b" in fold["features"] for fold in found["estimate"]["folds"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "select --max-missing 0",
        "select --cost *=1 --cost b=9 --max-cost 5",
        "select --algorithm ga --evaluations 30 --population-size 4 --max-missing 0",
        "fit --max-incomplete-rows 0.01",
    ],
)
def test_the_pick_and_its_estimate_keep_within_the_limits(run, file, line):
    found = answer(run, *line.split(), file)
    assert "b" not in found["picked"]["features"]
    assert (folds_with_b(found), found["estimate"]["pick"]) == (0, found["pick"])


@pytest.mark.slow
def test_folds_that_were_finished_under_other_limits_are_not_reused(run, file, tmp_path, monkeypatch):
    command, keep = (
        ("select", file, "--out", tmp_path / "run", "--resume", "--pick=best"),
        Checkpoint.keep_fold,
    )

    def keep_and_stop(self, number, fold):
        keep(self, number, fold)
        assert "b" in fold["features"]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "keep_fold", keep_and_stop)
        assert run(*command, "--target", "y").status == 130
    assert folds_with_b(answer(run, *command, "--max-missing", 0)) == 0
    finished = answer(run, *command, "--max-missing", 1)
    assert "b" in finished["picked"]["features"]
    assert folds_with_b(finished) > 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--max-cost 3", "--max-cost needs costs"),
        ("--max-incomplete-rows 5", "a share of the rows"),
        ("--keep b --max-missing 0 --pick best", "No subset of the front is within max_missing 0"),
    ],
)
def test_limits_that_cannot_hold_are_refused(run, file, flags, message):
    ran = run("select", file, "--target", "y", *flags.split())
    assert (ran.status, ran.out) == (2, "")
    assert message in " ".join(ran.err.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "name", "metric"),
    [
        ("--target y --scoring roc_auc", "1 - AUC", "AUC"),
        ("--target a --estimator linear_regression", "1 - R²", "R²"),
        ("--target a --estimator linear_regression --scoring neg_mean_absolute_error", "MAE", "MAE"),
    ],
)
def test_the_metric_is_named(run, file, tmp_path, flags, name, metric):
    ran = run(
        "select",
        file,
        *flags.split(),
        "--cv",
        2,
        "--pick",
        "best",
        "--jobs",
        1,
        "--out",
        tmp_path / "run",
        report=True,
    )
    out, page = " ".join(ran.out.split()), (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert f"The front's {name} is a search score" in out
    assert f"To expect on new rows: {metric} " in out
    for text in (out, page):
        assert f"a model with no columns ({metric} " in text


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_caution_gives_the_error_under_reversed_names_where_it_differs(tmp_path, n_classes):
    X = samples.planted(90, 2)[0]
    y = np.random.default_rng(0).integers(n_classes, size=90)
    options = {
        "cv": [(np.arange(45), np.arange(45, 90))],
        "pick": "best",
        "min_features": 2,
        "random_state": 0,
    }
    ParetoSelector(**options).fit(X, y).save(tmp_path / "run", report=False)
    other = ParetoSelector(**options).fit(X, -y).result_.picked["error"]
    found = [
        each.facts["reversed"]
        for each in cautions(load_result(tmp_path / "run"))
        if each.code == "class_order_matters"
    ]
    assert found == ([round(other, 3)] if n_classes == 3 else [])


def test_a_far_cell_is_noticed_unless_the_scaler_is_robust():
    X, y = samples.planted(n_features=2)
    X = X.assign(sparse=pd.Series([7.0, 900.0]).reindex(X.index, fill_value=0), skewed=np.exp(2 * X["f1"]))
    ParetoSelector(pick="best").fit(X, y)
    X.loc[3, "f0"] = 1e9
    with pytest.warns(
        Notice, match=r"In 'f0' the value 1e\+09 .*alone\. Correct it, or give --scaler 'robust'"
    ):
        ParetoSelector(pick="best").fit(X, y)
    assert "f0" in ParetoSelector(pick="best", scaler="robust").fit(X, y).get_feature_names_out()
