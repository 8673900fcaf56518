import csv
import json

import numpy as np
import pandas as pd
import pytest

from featurefront import ParetoSelector, load_result

from samples import planted


@pytest.fixture
def table():
    X, y = planted(n_features=4)
    return X.round(3).assign(label=np.where(y, "yes", "no"))


@pytest.fixture
def applied(run, tmp_path):
    """Selects on one table, applies the run to another, and returns the ending with the written rows."""

    def apply(training, new, selecting=(), applying=("--predict",), header=True):
        for name, frame in (("training.csv", training), ("new.csv", new)):
            frame.to_csv(tmp_path / name, index=False, header=header)
        selecting = ["--target", "label" if header else "first", "--no-estimate", *selecting]
        done = run("select", tmp_path / "training.csv", *selecting, "--out", tmp_path / "run", "--overwrite")
        assert done.status == 0, done.err
        out = tmp_path / "out.csv"
        done = run("apply", tmp_path / "run", tmp_path / "new.csv", "--out", out, "--overwrite", *applying)
        done.rows = list(csv.reader(out.read_text().splitlines())) if done.status == 0 else None
        return done

    return apply


@pytest.mark.parametrize("estimator", ["knn", "logistic_regression"])
@pytest.mark.slow
def test_predictions_are_those_of_the_selector_in_any_order_of_columns(applied, table, estimator):
    X, new = table[:80].drop(columns="label"), table[80:].drop(columns="label")
    selector = ParetoSelector(estimator, cv=3, random_state=0).fit(X, table["label"][:80])
    done = applied(table[:80], new.iloc[:, ::-1].assign(extra="x"), ["--estimator", estimator, "--cv", 3])
    # One of these rows is beyond the training range, so there is a column of notes.
    assert done.rows[0] == [*selector.get_feature_names_out(), "Note", "predicted_label"]
    assert [row[-1] for row in done.rows[1:]] == selector.model_.predict(new).tolist()
    assert [float(row[0]) for row in done.rows[1:]] == new[done.rows[0][0]].tolist()


@pytest.mark.slow
def test_a_lacking_column_is_refused(applied, table):
    done = applied(table, table.drop(columns="f0"))
    assert (done.status, "lacks 'f0'" in done.err) == (2, True)


@pytest.mark.slow
def test_without_a_header_columns_go_by_position_with_or_without_the_target(applied, table):
    table = table[["label", "f2", "f3", "f0", "f1"]]
    whole = applied(table, table, header=False)
    assert whole.rows[0] == ["4", "5", "predicted_1"]
    assert applied(table, table.iloc[:, 1:], header=False).rows == whole.rows
    assert "matched by position" in applied(table, table.iloc[:, 2:], header=False).err


@pytest.mark.slow
def test_declared_gaps_carry_over(applied, table):
    table["f2"] = table["f2"].fillna(-999)
    done = applied(table, table, ["--missing", "f2=-999", "--keep", "f2"], [])
    written = [row[done.rows[0].index("f2")] for row in done.rows[1:]]
    assert [cell == "" for cell in written] == (table["f2"] == -999).tolist()


@pytest.mark.slow
def test_formulas_stay_text_and_negative_numbers_stay_numbers(applied, table):
    table = table.assign(note=["=1+1", "-3", "@x"] * 40).rename(columns={"f0": "=[red]f0"})
    done = applied(table, table, ["--keep", "note"], [])
    assert done.rows[0][0] == "'=[red]f0"
    assert {row[-1] for row in done.rows[1:]} == {"'=1+1", "-3", "'@x"}
    assert min(float(row[0]) for row in done.rows[1:]) < 0


@pytest.mark.slow
def test_only_the_columns_in_use_are_stored(applied, table, tmp_path):
    applied(table.assign(secret=table["f3"] * 2), table, ["--exclude", "secret", "--data"])
    assert "secret" not in load_result(tmp_path / "run").training_rows.frame


@pytest.mark.slow
def test_an_existing_file_is_not_replaced_unasked(run, applied, table, tmp_path):
    applied(table, table)
    (out := tmp_path / "other.csv").write_text("mine")
    done = run("apply", tmp_path / "run", tmp_path / "new.csv", "--out", out)
    assert (done.status, "already exists" in done.err, out.read_text()) == (2, True, "mine")


@pytest.mark.slow
def test_the_options_of_select_reach_the_problem(run, table, tmp_path):
    table.assign(patient=np.arange(120) // 4).to_csv(tmp_path / "t.csv", index=False)
    options = ["--group", "patient", "--feature-group", "lab=f1,3", "--cost", "lab=5", "--cost", "*=1"]
    options += ["--scoring", "roc_auc", "--imputer", "median", "--exclude", "f3", "--json", "--no-estimate"]
    result = json.loads(run("select", tmp_path / "t.csv", "--target", "label", *options).out)
    front = pd.DataFrame(result["front"])
    assert (result["n_groups"], result["data"]["features"], result["scoring"]) == (30, 5, "roc_auc")
    assert dict(zip(front["features"].map(tuple), front["cost"], strict=True))[("f0", "f1", "f2")] == 6
    assert result["excluded"] == ["f3", "patient"]


@pytest.mark.slow
def test_a_copied_column_comes_out_as_it_went_in(applied, table):
    ids = ["00123", "12345678901234567891", "1E5", "1.10", "NA", "-4", ""]
    done = applied(table, table[:7].assign(id=ids), applying=["--keep", "id"])
    assert [row[0] for row in done.rows] == ["id", *ids]


@pytest.mark.slow
def test_whole_classes_are_predicted_without_decimals(applied, table):
    labels = (table["label"] == "yes").astype("Int64").mask(table.index == 0)
    done = applied(table.assign(label=labels), table)
    assert {row[-1] for row in done.rows[1:]} == {"0", "1"}


@pytest.mark.slow
def test_a_file_declared_to_have_no_header_is_matched_by_position(applied, run, table, tmp_path):
    expected = applied(table, table).rows
    table.drop(columns="label").to_csv(tmp_path / "bare.csv", index=False, header=False)
    out = tmp_path / "bare-out.csv"
    run("apply", tmp_path / "run", tmp_path / "bare.csv", "--no-header", "--predict", "--out", out)
    assert list(csv.reader(out.read_text().splitlines())) == expected
