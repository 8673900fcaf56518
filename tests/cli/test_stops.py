"""Stops, and what the audit decides, through the commands and into what they store."""

import html
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import featurefront as ff
from featurefront.estimators.restoring import stored_plan

N = 120
QUICK = ("--no-estimate", "--jobs", 1)
pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def table(**columns):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(N, 2)).round(3), columns=["a", "b"])
    return frame.assign(y=(frame["a"] + rng.normal(size=N) > 0).astype(int)).assign(**columns)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(path := tmp_path / "t.csv", index=False)
        return path

    return save


def exported_texts(run, folder):
    for suffix in ("json", "sql", "html", "xlsx"):
        path = folder.parent / f"model.{suffix}"
        assert run("export", folder, "--out", path).status == 0
        if suffix == "xlsx":
            yield " ".join(str(row) for sheet in openpyxl.load_workbook(path) for row in sheet.values)
        else:
            yield html.unescape(path.read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"pweight": np.arange(N) % 5 + 1}, ["--accept", "sampling_weight"], "(sampling_weight)"),
        ({"y": table()["a"] > 0}, [], "gives the target away"),
    ],
)
def test_a_caution_reaches_the_page_once_and_every_export(run, saved, tmp_path, columns, options, words):
    folder = tmp_path / "run"
    done = run(
        "fit", saved(table(**columns)), "--target", "y", *options, *QUICK, "--out", folder, report=True
    )
    assert words in " ".join(done.out.split())
    assert (folder / "report.html").read_text("utf-8").partition("In more detail")[0].count(words) == 1
    assert all(words in text for text in exported_texts(run, folder))


@pytest.mark.parametrize("command", ["fit", "select", "study"])
def test_a_stop_names_its_code_and_can_be_accepted(run, saved, tmp_path, command):
    file = saved(table(y=[0, 1, 0, 1, -999] * 24))
    quick = ("--seeds", 1, "--algorithm", "forward", "--jobs", 1) if command == "study" else QUICK
    arguments = (command, file, "--target", "y", *quick, "--out", tmp_path / "out")
    done = run(*arguments)
    assert done.status == 2
    assert "--accept gap_in_target" in " ".join(done.err.split())
    assert run(*arguments, "--accept", "gap_in_targets").status == 2
    assert run(*arguments, "--accept", "gap_in_target").status == 0
    assert run("inspect", file, "--target", "y").status == 0


@pytest.mark.parametrize("kind", [ff.ParetoClassifier, ff.ParetoSelector, ff.GeneticSelector])
def test_allow_makes_a_candidate_and_keep_forces_it(kind):
    X = table(id=range(N))
    y = X.pop("y")
    allowed = kind(allow=["id"], max_features=1, random_state=0).fit(X, y).result_
    assert (allowed.set_aside, allowed.picked["features"]) == ({}, ("a",))


@pytest.mark.slow
def test_the_groups_of_people_reach_the_estimate_and_the_stored_run(run, saved, tmp_path):
    person = np.arange(N) // 4
    file = saved(table().iloc[person].assign(b=table()["b"].to_numpy(), patient_id=person))
    folder = tmp_path / "run"
    assert run("fit", file, "--target", "y", *QUICK, "--out", folder).status == 0
    done = run("assess", folder, file, "--jobs", 1)
    assert "The rows of one 'patient_id' stay together" in " ".join(done.out.split())
    result = ff.load_result(folder)
    assert (result.n_groups, result.data["grouped_by"]) == (30, "patient_id")
    X = pd.read_csv(file)
    held_out = ff.assess(ff.ParetoClassifier(), X.drop(columns="y"), X["y"]).predictions
    assert held_out.groupby(person[held_out["row"]])["fold"].nunique().max() == 1


@pytest.mark.parametrize("event", [(), ("--event", "died")])
def test_times_in_two_columns_stop(run, saved, event):
    days, died = np.arange(N) * 7 % 101 + 1, table()["y"] == 1
    frame = table(died=died, days_to_death=np.where(died, days, np.nan), seen=np.where(died, np.nan, days))
    done = run("fit", saved(frame.drop(columns="y")), "--target", "days_to_death", *event)
    assert done.status == 2
    assert "another column, 'seen'" in " ".join(done.err.split())


def test_a_stop_about_a_column_is_settled_by_excluding_it(run, saved):
    file = saved(table(price=[f"{'$€'[row % 2]}{row % 9}" for row in range(N)]))
    assert "mixed_currencies" in run("fit", file, "--target", "y").err
    assert run("fit", file, "--target", "y", "--exclude", "price", *QUICK).status == 0
    with pytest.raises(ff.InputError, match="mixes the currencies"):
        ff.read_table(file)
    assert ff.read_table(file, accept="mixed_currencies")["price"][1] == 1


def test_formulas_without_results_stop_only_inside_the_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in (
        ["a", "b", "c"],
        *([row + 0.5, row % 3, row % 4] for row in range(20)),
        ["Total", "=SUM(B2:B21)"],
    ):
        book.active.append(row)
    book.save(path)
    assert len(ff.read_table(path)) == 20
    book.active["C5"] = "=A5*2"
    book.save(path)
    with pytest.raises(ff.InputError, match="1 formula in 'c'"):
        ff.read_table(path)


def test_the_row_weights_of_an_arff_file_are_used(run, tmp_path):
    rows = [f"{a},{b},{y},{{{1 + row % 3}}}" for row, (a, b, y) in enumerate(table().itertuples(index=False))]
    header = ["@relation r", "@attribute a real", "@attribute b real", "@attribute y {0,1}", "@data"]
    (file := tmp_path / "t.arff").write_text("\n".join(header + rows))
    fit = ("fit", file, "--target", "y", *QUICK, "--json")
    assert json.loads(run(*fit).out)["data"]["effective_rows"] == 102.9
    assert "effective_rows" not in json.loads(run(*fit, "--exclude", "sample_weight").out)["data"]
    assert "sampling_weight" in run("select", file, "--target", "y").err


def test_fit_uses_a_column_that_is_plainly_weights(run, saved):
    fit = ("fit", saved(table(sample_weight=1 + np.arange(N) % 3)), "--target", "y", *QUICK, "--json")
    assert json.loads(run(*fit).out)["reading"]["roles"] == {"sample_weight": "sample_weight"}
    assert json.loads(run(*fit, "--allow", "sample_weight").out)["reading"]["roles"] == {}


def test_select_reads_limits_as_fit_does(run, saved):
    file = saved(table(b=[f"{row % 50}.5" if row % 4 else "<0.5" for row in range(N)]))
    assert (
        json.loads(run("select", file, "--target", "y", *QUICK, "--json").out)["data"]["missing_cells"] == 0
    )


def test_a_stored_run_keeps_its_positive_class(tmp_path):
    X = table()
    y = X.pop("y").map({1: "ckd", 0: "notckd"})
    ff.ParetoSelector(random_state=0).fit(X, y).save(tmp_path / "run", report=False, data=True)
    result = ff.load_result(tmp_path / "run")
    assert (result.data["positive"], result.model().target.positive) == ("ckd", 0)
    del result.data["positive"]  # as in a run that took the class that sorts last
    assert not stored_plan(result).finds_positive


@pytest.mark.parametrize(
    ("time", "event"),
    [("Überlebenszeit", "Ereignis"), ("days_in_study", "status"), ("futime", "outcome"), ("time", "delta")],
)
def test_a_censored_time_is_not_regressed(time, event):
    X = table().rename(columns={"y": event})
    with pytest.raises(ff.InputError, match="censored_time"):
        ff.ParetoRegressor().fit(X, pd.Series(np.arange(1.0, N + 1), name=time))


def test_an_order_that_leaves_few_new_people_to_test_stops(run, saved):
    people = np.r_[np.arange(N - 4) % 30, 30:34]
    file = saved(table(patient_id=[f"P{each}" for each in people], day=np.arange(N)))
    done = run("fit", file, "--target", "y", "--order", "day", *QUICK)
    assert (done.status, "people_across_splits" in done.err) == (2, True)


def test_an_interrupt_among_the_spare_models_keeps_the_answer(run, saved, tmp_path, monkeypatch):
    def interrupt(result):
        raise KeyboardInterrupt

    monkeypatch.setattr("featurefront.workflow.completing._likely_picks", interrupt)
    assert run("fit", saved(table()), "--target", "y", *QUICK, "--out", tmp_path / "run").status == 130
    assert "a" in ff.load_result(tmp_path / "run").model().features


@pytest.mark.slow
def test_a_resumed_estimate_is_made_again_if_it_split_people(run, saved, tmp_path, monkeypatch):
    people = table().iloc[np.arange(2 * N) % 60].assign(patient_id=np.arange(2 * N) % 60 + 100)
    people["y"] = np.random.default_rng(1).integers(2, size=60)[np.arange(2 * N) % 60]
    people["a"] += np.arange(2 * N) / 1e5
    arguments = ("select", saved(people), "--target", "y", "--exclude", "patient_id", "--jobs", 1)
    with monkeypatch.context() as earlier:
        earlier.setattr("featurefront.audit.people._names_people", lambda *_: False)
        assert run(*arguments, "--out", tmp_path / "run").status == 0
    leaked = ff.load_result(tmp_path / "run").estimate["error"]
    assert run(*arguments, "--out", tmp_path / "run", "--resume").status == 0
    assert ff.load_result(tmp_path / "run").estimate["error"] > leaked + 0.15


def test_a_run_that_kept_stray_labels_finds_its_table(run, saved, tmp_path, monkeypatch):
    file = saved(table(y=["yes", "no"] * (N // 2 - 1) + ["yse", "yse"]))
    with monkeypatch.context() as earlier:
        earlier.setattr("featurefront.workflow.posing._unwanted_rows", lambda data: np.zeros(N, bool))
        assert run("select", file, "--target", "y", *QUICK, "--out", tmp_path / "run").status == 0
    assert ff.load_result(tmp_path / "run").model().classes_.tolist() == ["no", "yes", "yse"]
