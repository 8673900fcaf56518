"""`validate`, `assess`, --positive and --cutoff."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from featurefront import ParetoClassifier, ParetoSelector, assess, load_result, validate
from featurefront.store import checkpoint
from featurefront.workflow import nesting

import samples

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::featurefront.Notice")]


@pytest.fixture(autouse=True)
def new(tmp_path, monkeypatch):
    """Writes old.csv and new.csv."""
    monkeypatch.chdir(tmp_path)
    old, new = (pd.concat(samples.graded(200, seed=seed), axis=1) for seed in (0, 1))
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    return new


@pytest.fixture
def ok(run):
    def succeeding(line):
        ran = run(*line.split())
        assert ran.status == 0, ran.err
        return json.loads(ran.out) if "--json" in line else " ".join(ran.out.split())

    return succeeding


def test_validate_measures_the_frozen_model_beside_its_development(ok, new):
    developed = ok("fit old.csv --target y --out run --json")["estimate"]["metrics"]
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    found = ok("validate run new.csv --by ward --json")
    risks = load_result("run").model().predict_proba(new)[:, 1]
    for own, rows in [(found, new.index >= 0), (found["subgroups"]["east"], new["ward"] == "east")]:
        assert own["rows"] == rows.sum()
        assert own["metrics"]["auc"]["value"] == pytest.approx(roc_auc_score(new["y"][rows], risks[rows]))
    assert found["development"] == developed
    assert found["profile"]["b"]["gaps"] == new["b"].isna().sum()
    assert "'east'" in found["notices"][0]
    assert "By ward" in Path("run/validation-new.html").read_text("utf-8")
    assert all(path.read_bytes() == content for path, content in before.items())


def test_validate_says_what_a_file_lacks(ok, run, new):
    ok("select old.csv --target y --no-estimate --out run")
    ill, well = (new[new["y"] == name] for name in ("ill", "well"))
    for rows, status, words in [
        (ill, 2, "Every row has the class 'ill'"),
        (new.drop(columns="y"), 2, "no column 'y', the target"),
        (new.replace({"y": {"ill": "sick"}}), 2, "has 'sick', but the classes are"),
        (pd.concat([ill[:3], well]), 0, "too few rows of the rarer outcome (3)"),
    ]:
        rows.to_csv("rows.csv", index=False)
        ran = run("validate", "run", "rows.csv")
        assert (ran.status, words in " ".join(ran.err.split())) == (status, True), ran.err


def test_validate_takes_weights_in_any_unit_and_ignores_rows_of_weight_0(new):
    model, weights = ParetoClassifier().fit(*samples.graded(200)), np.arange(200) % 4
    brier = validate(model, new, new["y"], sample_weight=weights).metrics["brier"]
    risks, rest = model.predict_proba(new)[:, 1], new[weights > 0]
    assert brier["value"] == pytest.approx(brier_score_loss(new["y"] == "well", risks, sample_weight=weights))
    scaled = validate(model, rest, rest["y"], sample_weight=1e3 * weights[weights > 0])
    assert scaled.metrics["brier"] == pytest.approx(brier)


def test_the_estimate_is_that_of_the_held_out_predictions():
    X, y = samples.graded(200)
    estimate = assess(ParetoClassifier(keep=["a"]), X, y)
    held_out = estimate.predictions.assign(y=lambda rows: y[rows["row"]].to_numpy() == "well")
    pairs, aucs = np.transpose(
        [
            (each["y"].sum() * (~each["y"]).sum(), roc_auc_score(each["y"], each["probability_well"]))
            for _, each in held_out.groupby("fold")
        ]
    )
    auc, baselines = estimate.metrics["auc"]["value"], estimate.evidence["baselines"]
    assert auc == pytest.approx(np.average(aucs, weights=pairs))
    assert baselines["no_features"]["value"] == 0.5
    assert baselines["kept"]["gain"]["value"] == pytest.approx(auc - baselines["kept"]["value"])
    assert baselines["kept"]["gain"]["low"] > 0 > baselines["all_columns"]["gain"]["low"]
    sizes = {each["most"]: each["value"] for each in estimate.evidence["expected"] if each["most"] >= 1}
    assert baselines["kept"]["value"] == sizes[1] < sizes[2] < sizes[3]
    assert estimate.evidence["sample_size"]["parameters"] == 8  # five numbers, two levels and a gap


def test_the_positive_class_and_the_cutoff_reach_apply_and_the_estimate(ok, new):
    estimate = ok("fit old.csv --target y --positive ill --cutoff 0.15 --out run --json")["estimate"]
    ok("pick run --max-features 2")
    ok("apply run new.csv --predict --out out.csv")
    risks = load_result("run").model().predict_proba(new)[:, 0]
    assert ((risks > 0.15) & (risks < 0.5)).any()
    assert np.array_equal(pd.read_csv("out.csv").iloc[:, -1] == "ill", risks >= 0.15)
    own = next(row for row in estimate["curves"]["cutoffs"] if row["cutoff"] == 0.15)
    assert [own["sensitivity"], own["specificity"]] == pytest.approx(estimate["recall"], abs=1e-6)
    model = ParetoClassifier(positive="ill", cutoff=0.15).fit(*samples.graded(200))
    assert np.array_equal(model.predict(new) == "ill", model.predict_proba(new)[:, 0] >= 0.15)


def test_a_model_that_flags_nobody_says_so_and_its_remedy_works(ok, new):
    is_ill = np.random.default_rng(0).random(200) < np.where(new["ward"] == "east", 0.3, 0.01)
    new.assign(y=np.where(is_ill, "ill", "well"))[["ward", "y"]].to_csv("rare.csv", index=False)
    said = ok(line := "fit rare.csv --target y --no-estimate")
    assert "flags nobody" in said
    assert "--positive ill and a lower --cutoff" in said
    assert "flags nobody" not in ok(f"{line} --positive ill --cutoff 0.1")


def test_assess_estimates_the_present_pick(ok, run):
    ok("select old.csv --target y --out run")
    assert "featurefront assess run" in ok("pick run --max-missing 0")
    estimate = ok("assess run old.csv --json")["estimate"]
    assert estimate["pick"]["limits"] == {"max_missing": 0}
    assert not any("b" in fold["features"] for fold in estimate["folds"])
    assert load_result("run").estimate["error"] == estimate["error"]
    assert "is not the table" in run("assess", "run", "new.csv").err


def test_assess_warns_of_named_features(ok):
    ok("fit old.csv --target y --no-estimate --out run")
    ok("pick run --feature a --feature n0")
    assert "cannot account for that choice" in ok("assess run old.csv")
    assert {tuple(each["features"]) for each in load_result("run").estimate["folds"]} == {("a", "n0")}


def test_assess_takes_a_run_saved_from_python_on_some_of_the_columns(ok):
    X, y = samples.graded(200)
    selector = ParetoSelector(random_state=0).fit(X := X[["ward", "a", "b"]], y)
    selector.save("run", report=False)
    assert ok("assess run old.csv --json")["estimate"]["error"] == assess(selector, X, y).error


def test_a_version_1_run_is_assessed_under_todays_rules(ok):
    shutil.copytree(Path(__file__).parents[1] / "released/6dd1bc4", "v1")
    stored = load_result("v1/finished/limited").outdated_estimate, load_result("v1/finished/knn").estimate
    estimate = ok("assess v1/finished/knn v1/data.csv --json")["estimate"]
    assert estimate["all_features_error"] == stored[1]["all_features_error"]  # so the folds are the same
    assert estimate["error"] == pytest.approx(stored[1]["error"], abs=0.05)
    assert ok("assess v1/finished/limited v1/data.csv --json")["estimate"]["error"] > stored[0]["error"]


def test_interrupted_resamples_resume_to_the_same_answer(ok, run, monkeypatch):
    ok("fit old.csv --target y --no-estimate --out run")
    line, real, searched = "assess run old.csv --resamples 6 --jobs 1 --json", nesting.run_resample, []

    def cut_once(setting, task):
        searched.extend([task[0]] * (task[1] is None))
        if searched == [0, 1, 2, 3]:
            searched.append("cut")
            raise KeyboardInterrupt
        return real(setting, task)

    monkeypatch.setattr(checkpoint, "_next_time", lambda start: 0)
    uncut = ok(line)["estimate"]
    assert (uncut["stability"]["n_resamples"], uncut["stability"]["frequency"]["a"]) == (6, 1)
    monkeypatch.setattr(nesting, "run_resample", cut_once)
    assert run(*line.split()).status == 130
    assert ok(f"{line} --resume")["estimate"] == uncut
    assert searched == [0, 1, 2, 3, "cut", 3, 4, 5]
    assert not Path("run/assessment.npz").exists()
