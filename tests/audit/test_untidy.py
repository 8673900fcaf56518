"""Columns whose meaning only the whole table shows, in Python and on the command line."""

import json

import numpy as np
import pandas as pd
import pytest

from featurefront import ParetoClassifier, ParetoSelector, SelectionProblem, assess, load_result
from featurefront.audit.audit import Subject, audit
from featurefront.audit.boxes import find_boxes
from featurefront.findings.notices import noticing
from featurefront.findings.registry import in_words
from featurefront.targets.classes import Classes

N = 120
pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def draw(seed=0):
    return np.random.default_rng(seed)


def said(function, *arguments, **options):
    with noticing(silent=True) as notices:
        function(*arguments, **options)
    return " ".join(map(in_words, notices))


def suspects(values, name="x"):
    return said(audit, Subject(pd.DataFrame({name: values})))


def patients(**columns):
    return pd.DataFrame({"bmi": draw().normal(27, 4, N).round(1), "y": np.arange(N) % 2} | columns)


def boxed(tick):
    return patients(fever=pd.Series([tick] * N).where((np.arange(N) % 2 == 1) ^ (np.arange(N) % 17 == 0)))


def set_aside(table, audit=True):
    return SelectionProblem(table.drop(columns="y"), table["y"], audit=audit).set_aside


@pytest.fixture
def on_file(run, tmp_path):
    def command(name, table, *options, **writing):
        table.to_csv(tmp_path / "t.csv", index=False, **writing)
        return run(name, tmp_path / "t.csv", "--target", "y", *options)

    return command


@pytest.mark.parametrize("codes", [[-555], [-200], [777, 888], [-77, 5000], [-8, -7], [888.8], [997, 998]])
def test_far_spikes(codes):
    notices = suspects([*draw().integers(20, 90, N), *codes * 5])
    read = [code for code in sorted(codes) if code != 5000]  # a round amount may well be measured
    assert f"Special codes ({', '.join(map(str, read))})" in notices
    assert ("--missing x=5000 " in notices) == (5000 in codes)


def test_tails_and_doses_are_no_spikes():
    assert not suspects([0, 1, 2, 100] * 30)
    for seed in range(30):
        assert not suspects(draw(seed).lognormal(3, 1.5, N).round())
        assert not suspects(draw(seed).normal(4, 4, N).round())


def test_zeros_below_a_skewed_measurement():
    assert "x=0" in suspects([*draw().lognormal(4.8, 0.6, 260).round(), 11, *[0] * 250])
    assert not suspects([*draw().exponential(120, 260).round(), *[0] * 250])


def test_gap_codes_in_the_target():
    notice = said(audit, Subject(patients()[["bmi"]], Classes.read([0, 1] * 50 + [-9, 99] * 10, N)))
    assert "--missing y=-9 --missing y=99" in notice
    assert "100 rows in 2 classes" in notice
    assert not said(audit, Subject(patients()[["bmi"]], Classes.read([-1, 0, 1] * 40, N)))
    table = patients(y=[0, 1, 0, 1, 0, 88] * 20)
    assert "y=88" in said(ParetoClassifier(accept="gap_in_target").fit, table[["bmi"]], table["y"])


PREFIXED = 520_000 + draw().permutation(9000)[:N]
SPREAD = 10_000 + draw().permutation(90_000)[:N]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("3", PREFIXED, "identifier"),
        ("V1", SPREAD, "identifier"),
        ("3", draw().lognormal(11, 0.5, N).round(), None),
        ("idle", SPREAD, None),
        ("seen", ["01/03/2023", "44949", "44950"] * 40, "date"),
        ("labs_complete", [0, 2, 2] * 40, "form status"),
        ("treatment_complete", [0, 1, 1] * 40, None),
    ],
)
def test_set_aside_by_the_audit(name, values, reason):
    table = patients(**{name: values})
    assert set_aside(table).get(name) == reason
    assert not set_aside(table, audit=False)


def test_named_columns_are_only_doubted():
    assert "--exclude akte" in suspects(PREFIXED, "akte")
    assert not suspects(PREFIXED, "northing")


def test_what_is_a_box():
    columns = {"a": 1, "b": "x", "c": "Cough", "d": True, "e": 3, "zero": 0, "no": "No", "dose": 2.5}
    table = pd.DataFrame([columns, {}] * 20)
    assert find_boxes(table) == {"a": 0, "b": "unticked", "c": "unticked", "d": "False", "e": 0}
    assert not find_boxes(table[["e"]])
    assert not find_boxes(pd.DataFrame({"a": [1] * 99 + [None] * 2, "b": [None] * 99 + [1, 2]}))


@pytest.mark.slow
@pytest.mark.parametrize(("tick", "estimator"), [(1, "additive"), ("x", "additive"), (True, "knn")])
def test_models_take_raw_boxes(tick, estimator, tmp_path):
    X = boxed(tick)
    y = X.pop("y")
    model = ParetoClassifier(estimator, gaps="fill").fit(X, y)
    model.save(tmp_path / "run", data=True, report=False)
    assert model.features_ == ["fever"]
    for each in (model, load_result(tmp_path / "run").model()):
        with noticing(silent=True) as notices:
            assert (each.predict(X) == y).mean() > 0.9
            assert not each.predict(pd.DataFrame({"fever": [np.nan] * 3})).any()
        assert not notices
    if formula := model.model_.formula:  # the exports know only this
        assert formula["terms"][0]["gap"] == [min(formula["terms"][0]["values"][0])]
    assert assess(model, X, y, cv=2).error < 0.15


def test_a_target_of_ticks(on_file):
    found = json.loads(on_file("inspect", patients(y=[1, None] * 60), "--json").out)
    assert found["target"]["class_counts"] == {"0": 60, "1": 60}


def test_records_of_several_rows(on_file):
    rows = [row for n in range(30) for row in ({"n": n, "age": n % 7, "y": n % 2}, {"n": n, "lab": n / 3})]
    found = json.loads(on_file("inspect", pd.DataFrame(rows), "--json").out)
    notices = " ".join(found["notices"])
    assert "'lab' has values only in rows with no label" in notices
    assert "Each 'n' spans 2 rows" in notices
    assert "empty" not in notices


@pytest.mark.slow
def test_an_unopened_form(on_file):
    status, boxes = np.array([0, 2, 2] * 40), draw().integers(2, size=N)
    for ticks, is_doubted in ((boxes * (status > 0), True), (boxes, False)):
        notices = json.loads(on_file("inspect", patients(a___1=ticks, a_complete=status), "--json").out)[
            "notices"
        ]
        assert any("40 rows where 'a_complete'" in notice for notice in notices) == is_doubted


@pytest.mark.slow
def test_a_count_is_pointed_to_fit():
    X, y = patients()[["bmi"]], pd.Series(draw().poisson(5, N), name="days")
    notices = said(ParetoSelector(cv=2).fit, X, y)
    assert "use fit" in notices
    assert "balanced_accuracy" not in notices
    assert "use fit" not in said(ParetoSelector(cv=2).fit, X, y.astype("category"))


@pytest.mark.slow
def test_classes_keep_their_names_beside_unlabelled_rows(on_file):
    assert "of '0', " in on_file("select", patients(y=[0, 1] * 59 + [None] * 2), "--jobs", 1).out


@pytest.mark.slow
def test_later_commands_read_as_fit_did(on_file, run, tmp_path):
    values = draw(1).normal(7, 3, N).round(1)
    table = boxed(1).assign(marker=np.where(values < 5, "<5", values.astype(str)))
    table = table.assign(y=((values > 5) & table["fever"].notna()).astype(int)).T.reset_index()
    assert "--transpose" in on_file("inspect", table, header=False).err
    folder, file = tmp_path / "run", tmp_path / "t.csv"
    assert on_file("fit", table, "--transpose", "--no-estimate", "--out", folder, header=False).status == 0
    applied = run("apply", folder, file, "--predict", "--out", tmp_path / "p.csv")
    assert "is blank" not in applied.err
    written = pd.read_csv(tmp_path / "p.csv")
    assert written["marker"].tolist() == values.clip(5).tolist()
    assert (written["predicted_y"] == table.iloc[1, 1:].tolist()).mean() > 0.85
    assert (
        run("validate", folder, file, "--accept=validates_training_rows").status
        == run("assess", folder, file, "--jobs", 1).status
        == 0
    )
    assert run("pick", folder, "--max-features", 1).status == 0
    kept = on_file("fit", table, "--transpose", "--no-estimate", "--no-at-limits", header=False)
    assert "read as gaps" in " ".join(kept.err.split())
