"""--event, --weight, --group and --order, and the commands that follow such a run."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featurefront import ParetoSurvival, load_result

import samples

FILE = Path(__file__).parents[2] / "examples/follow_up.csv"
SURVIVAL = ("--target", "months", "--event", "status=died")


def test_the_example_is_what_its_script_writes():
    script = runpy.run_path(FILE.with_name("make_follow_up.py"))
    assert FILE.read_text() == script["as_csv"](script["make_follow_up"]())


@pytest.mark.slow
def test_a_survival_run_is_reported_and_applied(run, tmp_path):
    excluded = ("--exclude", "entered", "--exclude", "sample_weight")
    ran = run("fit", FILE, *SURVIVAL, *excluded, "--out", tmp_path / "run", report=True)
    assert "'died' as the event; 'alive', 'moved' as censoring" in " ".join(ran.err.split())
    assert "risk of 'died' within 50 months, a round time" in " ".join(ran.out.split())
    result, page = load_result(tmp_path / "run"), (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert result.picked["features"][:3] == ("age", "stage", "albumin")
    assert f"{result.estimate['metrics']['uno_concordance']['value']:.3f}" in page

    run("apply", tmp_path / "run", FILE, "--predict", "--probabilities", "--out", tmp_path / "out.csv")
    written, table = pd.read_csv(tmp_path / "out.csv"), pd.read_csv(FILE)
    y = pd.DataFrame({"time": table["months"], "event": table["status"] == "died"})
    model = ParetoSurvival().fit(table.loc[:, "age":"sodium"], y)
    assert written["predicted_log_hazard"].to_numpy() == pytest.approx(model.predict(table), abs=1e-5)
    assert written["risk"].to_numpy() == pytest.approx(model.predict_risk(table, 50), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["classes", "numbers"])
def test_only_classes_have_probabilities(run, tmp_path, task):
    X, y = samples.graded(100, task)
    X.assign(y=y).to_csv(file := tmp_path / "table.csv", index=False)
    run("fit", file, "--target", "y", "--no-estimate", "--out", tmp_path / "run")
    ran = run("apply", tmp_path / "run", file, "--probabilities", "--out", tmp_path / "out.csv")
    if task == "numbers":
        assert "no probabilities" in " ".join(ran.err.split())
    else:
        written = pd.read_csv(tmp_path / "out.csv")[["probability_ill", "probability_well"]]
        assert written.to_numpy() == pytest.approx(load_result(tmp_path / "run").model().predict_proba(X))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "values", "advice"),
    [
        ("status", [0, 1, 2], "--event status=2"),
        ("status", [1, 2], "--event status=2"),
        ("censored", [0, 1], "--event censored=0"),
        ("is_alive", ["yes", "no"], "--event is_alive=no"),
    ],
)
def test_an_event_is_not_guessed(run, tmp_path, name, values, advice):
    X, y = samples.cohort()
    X.assign(time=y["time"], **{name: np.resize(values, len(X))}).to_csv(tmp_path / "t.csv", index=False)
    ran = run("fit", tmp_path / "t.csv", "--target", "time", "--event", name)
    assert ran.status == 2
    assert advice in " ".join(ran.err.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "fit --target months --event status=died --weight w",
        "fit --target months --event status=died --group family",
        "fit --target months --event status=died --weight w --group family --order entered",
        "fit --target bmi --estimator linear_regression --weight w --order entered --max-features 2 --cv 2",
        "select --target status --group family --order entered --max-features 2 --no-estimate",
    ],
)
def test_picking_again_keeps_the_weights_groups_and_order(run, tmp_path, options):
    table = pd.read_csv(FILE).drop(columns="sample_weight")
    table = table.assign(w=table.index % 4, family=table.index // 2)
    unused = [name for name in ("w", "family", "entered") if name not in options.split()]
    table.drop(columns=unused).to_csv(tmp_path / "t.csv", index=False)
    command, *options = options.split()
    ran = run(command, tmp_path / "t.csv", *options, "--pick", "best", "--out", tmp_path / "run", "--json")
    assert ran.status == 0, ran.err
    first = load_result(tmp_path / "run")
    ran = run("pick", tmp_path / "run", "--feature", other := first.picked["features"][0], "--json")
    assert ran.status == 0, ran.err
    assert json.loads(ran.out)["picked"]["features"] == [other]
    assert run("pick", tmp_path / "run", "best").status == 0
    again = load_result(tmp_path / "run")
    assert again.picked == first.picked
    if first.formula:
        assert again.model().predict(table) == pytest.approx(first.model().predict(table), abs=1e-6)


@pytest.mark.parametrize(
    ("values", "options", "said"),
    [
        (["0", "1", "2"], ["end=1"], "'1' as the event; '0' as censoring; '2' as competing"),
        (["0", "1", "2"], ["end=1", "--censored", "2"], "'1' as the event; '0', '2' as censoring."),
        (["0", "1", "2"], ["end=1,2"], "count as censored"),
        (
            ["Lost to follow-up", "ill", "dead"],
            ["end=ill"],
            "'Lost to follow-up' as censoring; 'dead' as competing",
        ),
        (["1", "2", "1"], ["end=2"], "'1' as censoring"),
        (["no recurrence", "recurrence", "no recurrence"], ["end=recurrence"], "count as censored"),
        (["alive", "died", "lost graft"], ["end=died"], "not plain which"),
        (["alive", "died", "lost graft"], ["end=died", "--censored", "alive"], "'lost graft' as competing"),
        (["0", "1", "2"], ["end=1", "--censored", "7"], "never '7'"),
        (["A", "B", "C"], ["end=B"], "not plain which"),
        (["A", "B", "C"], ["end=B", "--censored", "A"], "'A' as censoring; 'C' as competing"),
        (["A", "B", "C"], ["end=B", "--censored", "B"], "both the event and censoring"),
        (["A", "B", "C"], ["end=B", "--censored", "D"], "never 'D'"),
        (["other death", "cancer", "other death"], ["end=cancer"], "not plain which"),
    ],
)
def test_each_value_of_the_event_column_is_accounted_for(run, tmp_path, values, options, said):
    X, y = samples.with_causes(150)
    X.assign(years=y["time"], end=np.array(values)[y["event"]]).to_csv(tmp_path / "table.csv", index=False)
    ran = run("fit", tmp_path / "table.csv", "--target", "years", "--no-estimate", "--event", *options)
    assert said in " ".join((ran.out + ran.err).split())
    assert (ran.status == 2) == any(word in said for word in ("not plain", "both", "never"))


@pytest.mark.slow
def test_a_run_with_causes_and_entries_is_picked_again_applied_and_validated(run, tmp_path):
    for seed, name in enumerate(("old", "new")):
        X, y = samples.with_causes(1500, seed, enters_late=True)
        table = X.assign(since=y["entry"], until=y["time"], end=np.array(["A", "B", "C"])[y["event"]])
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    words = ("--target", "until", "--event", "end=B", "--censored", "A", "--entry", "since", "--horizon", 12)
    run("fit", tmp_path / "old.csv", *words, "--out", folder := tmp_path / "run", report=True)
    assert "risk of end = B from since to until = 12" in (folder / "report.html").read_text(encoding="utf-8")
    assert run("pick", folder, "--feature", "age", "--feature", "noise", "--feature", "marker").status == 0
    run("apply", folder, tmp_path / "new.csv", "--probabilities", "--out", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert np.abs(written["risk"] - samples.true_incidence(X, 12 - y["entry"])).mean() < 0.04
    assert (written["risk"] + written["competing_risk"]).max() < 1
    found = json.loads(run("validate", folder, tmp_path / "new.csv", "--json").out)["metrics"]
    assert found["observed_expected"]["low"] < 1 < found["observed_expected"]["high"]
    table[table["end"] != "A"].to_csv(tmp_path / "ended.csv", index=False)
    assert "'C' as competing" in " ".join(run("validate", folder, tmp_path / "ended.csv").err.split())
