import json

import numpy as np
import pytest


@pytest.fixture
def table(tmp_path):
    rows = [
        f"{row + 1};{'?' if row < 4 else f'{row % 7},5'};{'ab'[row % 2]};{'ny'[row % 2]}" for row in range(40)
    ]
    (path := tmp_path / "table.csv").write_text("\n".join(["id;[red]dose;copy;sick", *rows, "41;NA;a;"]))
    return path


def test_json(run, table):
    done = run("inspect", table, "--target", "sick", "--json")
    found = json.loads(done.out)
    assert found["format_version"] == 1
    assert found["data"] == {"rows": 40, "features": 3, "missing_cells": 4, "classes": 2}
    assert (found["complete_rows"], found["how"]["decimal"]) == (36, ",")
    assert found["target"]["class_counts"] == {"n": 20, "y": 20}
    kinds = [(column["kind"], column["set_aside"]) for column in found["columns"]]
    assert kinds == [("numeric", "identifier"), ("numeric", None), ("categorical", "restates the outcome")]
    parts = ["no label", "--allow id", "--allow copy"]
    assert all(part in said and said in done.err for part, said in zip(parts, found["notices"], strict=True))
    assert [(each["code"], each["columns"], each["action"]) for each in found["findings"]] == [
        ("unlabelled_rows", ["sick"], "left_out"),
        ("identifier", ["id"], "set_aside"),
        ("restates_outcome", ["copy"], "set_aside"),
    ]


@pytest.mark.parametrize(
    ("values", "code"),
    [([1], "unusable_target"), ([1.5, np.inf], "unusable_target"), (range(40), "numbers_as_classes")],
)
def test_a_target_that_a_search_would_refuse_or_doubt(run, tmp_path, values, code):
    rows = [f"{row % 7},{values[row % len(values)]}" for row in range(120)]
    (path := tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    found = json.loads(run("inspect", path, "--target", "y", "--json").out)
    assert [each["code"] for each in found["findings"]] == [code]


def test_text(run, table):
    out = run("inspect", table, "--target", "last").out
    for part in ("delimiter ';'", "36 complete rows", "'n' (20)", "[red]dose", "0.5 to 6.5", "'?' (4)"):
        assert part in out


@pytest.mark.parametrize(("target", "shape"), [([], (41, 4)), (["--target", 2], (36, 3))])
def test_a_continuous_target_or_none(run, table, target, shape):
    data = json.loads(run("inspect", table, *target, "--json").out)["data"]
    assert (data["rows"], data["features"], data["classes"]) == (*shape, None)
    assert run("inspect", table, *target).status == 0


@pytest.mark.slow
def test_data_equals_that_of_select(run, clinic_file):
    common = (clinic_file, "--target", "readmitted", "--json")
    selected = json.loads(run("select", *common, "--evaluations", 200).out)
    inspected = json.loads(run("inspect", *common).out)["data"]
    assert inspected == selected["data"]


@pytest.mark.slow
def test_a_wide_table_is_abridged(run, tmp_path):
    X = np.random.default_rng(0).normal(size=(12, 300))
    X[3, 250], X[4, 7] = np.nan, np.inf
    np.savetxt(path := tmp_path / "wide.csv", X, "%.2f", ",")
    done = run("inspect", path)
    assert len(done.out.splitlines()) < 45
    assert " 251 " in done.out
    assert "infinite values in '8'" in done.err
    assert len(run("inspect", path, "--all").out.splitlines()) > 300
