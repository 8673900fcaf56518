"""What apply writes, and what it notices."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import expit

from featurefront import InputError, ParetoClassifier, ParetoSelector, load_result
from featurefront.findings.notices import noticing

import samples


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, (X, y) = tmp_path_factory.mktemp("runs"), samples.graded()
    X["a"] = 100 + 20 * X["a"]
    with noticing(silent=True):
        ParetoClassifier(positive="well", keep=["a", "b", "ward"], max_features=3).fit(X, y).save(
            folder / "fit"
        )
        ParetoSelector(keep=["a", "b", "ward"], max_features=3, random_state=0).fit(X, y).save(
            folder / "select", data=True
        )
    return folder


def new_rows(n_rows=200, seed=1):
    X = samples.graded(n_rows, seed=seed)[0]
    return X.assign(a=100 + 20 * X["a"])


@pytest.fixture
def applied(run, runs, tmp_path):
    def apply(table, *options, door="fit", out="out.csv"):
        (tmp_path / "new.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
        ran = run(
            "apply", runs / door, tmp_path / "new.csv", "--out", tmp_path / out, "--overwrite", *options
        )
        assert ran.status == 0, ran.err
        return tmp_path / out, ran.err

    return apply


@pytest.mark.slow
@pytest.mark.parametrize("door", ["fit", "select"])
def test_probabilities_are_those_of_python(applied, runs, door):
    out, said = applied(X := new_rows(), "--predict", "--probabilities", door=door)
    written = pd.read_csv(out)
    np.testing.assert_allclose(
        written[["probability_ill", "probability_well"]],
        load_result(runs / door).model().predict_proba(X),
        atol=1e-12,
    )
    assert "Notice" not in said


def test_contributions_add_up_and_a_cutoff_decides(applied):
    written = pd.read_csv(applied(new_rows(), "--probabilities", "--contributions", "--cutoff=0.1")[0])
    np.testing.assert_allclose(
        expit(written.filter(regex="intercept|contribution_").sum(axis=1)), written["probability_well"]
    )
    assert written["predicted_y"].eq("well").tolist() == written["probability_well"].ge(0.1).tolist()


SHIFTS = {
    "'b' is blank in 200 of 200 rows": {"b": np.nan},
    "'ward' has levels that were not seen in training, in 100 of 200 rows": {"ward": ["ICU", "east"] * 100},
    "'ward' is constant": {"ward": "east"},
    "'a' lies far out of its usual range": {"a": lambda X: X["a"] / 2 + 140},
}


@pytest.mark.slow
@pytest.mark.parametrize("door", ["fit", "select"])
@pytest.mark.parametrize("message", SHIFTS)
def test_a_shift_gets_one_notice(applied, door, message):
    said = applied(new_rows().assign(**SHIFTS[message]), "--predict", "--accept=not_collected", door=door)[1]
    assert (message in said, said.count("Notice")) == (True, 1)


@pytest.mark.slow
def test_timestamps_stop_and_the_training_population_gets_no_notice(runs):
    model = load_result(runs / "fit").model()
    with noticing(silent=True) as notices:
        for seed, n_rows in enumerate([1] * 100 + [5, 30, 300] * 20 + [200_000], start=1):
            model.predict(new_rows(n_rows, seed))
    assert not notices
    with pytest.raises(InputError, match="holds timestamps in 3 of 3 rows"):
        model.predict(new_rows(3).assign(a=pd.Timestamp("2020-01-01")))


@pytest.mark.parametrize("repeats", [1, 2000])
def test_every_record_has_its_row_and_codes_their_spelling(applied, repeats):
    text = "id,a,b,ward\n" + "007,090,1.5,east\n,,,\n008,120,,west\n" * repeats + ",,,north\n,,,\n"
    written = pd.read_csv(applied(text, "--predict", "--keep=id")[0], dtype=str, keep_default_na=False)
    assert written["id"].tolist() == ["007", "", "008"] * repeats + ["", ""]
    assert written["a"].tolist()[:3] == ["090", "", "120"]
    assert (written["ward"].iloc[-2], written["predicted_y"].isin(["ill", "well"]).all()) == ("north", True)


def test_a_workbook_keeps_text_as_text(applied):
    out = applied("note,a,b,ward\n=1+1,90,,east\n", "--predict", "--keep=note", out="out.xlsx")[0]
    cells = openpyxl.load_workbook(out).active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:3]] == [("=1+1", "s"), (90, "n"), (None, "n")]


def test_parquet_draws_no_notice(run, runs, tmp_path):
    new_rows().to_parquet(tmp_path / "new.parquet")
    ran = run("apply", runs / "fit", tmp_path / "new.parquet", "--predict", "--out", tmp_path / "out.csv")
    assert (ran.status, "Notice" in ran.err) == (0, False)


STOPS = [
    ("other_unit", {"a": lambda X: X["a"] / 18}),
    ("other_unit", {"b": lambda X: X["b"] * 1000}),
    ("other_levels", {"ward": lambda X: X["ward"].str[0]}),
    ("other_type", {"a": ["low", "high"] * 100}),
]


@pytest.mark.parametrize("door", ["fit", "select"])
@pytest.mark.parametrize(("code", "change"), STOPS)
def test_a_stop_writes_nothing_until_it_is_accepted(run, runs, applied, tmp_path, door, code, change):
    rows = new_rows().assign(**change)
    applied(rows, door=door)  # a copy of the columns is right anyway
    ran = run("apply", runs / door, tmp_path / "new.csv", "--predict", "--out", tmp_path / "stopped.csv")
    assert (ran.status, f"--accept {code}" in " ".join(ran.err.split())) == (2, True)
    assert repr(*change) in ran.err
    assert not (tmp_path / "stopped.csv").exists()
    assert "Accepted by the user" in applied(rows, "--predict", "--accept", code, door=door)[1]


@pytest.mark.parametrize("door", ["fit", "select"])
@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_an_odd_row_is_marked_and_stops_no_other(applied, runs, door, out):
    lines = ["90,1,east", "high,1,east", "90,inf,east", "9000,1,east", "90,1,ICU", "unknown,,east", ",,"]
    path = applied("\n".join(["a,b,ward", *lines]), "--predict", "--probabilities", door=door, out=out)[0]
    written = pd.read_csv(path) if out == "out.csv" else pd.read_excel(path, engine="openpyxl")
    assert written["Note"].fillna("").tolist() == [
        *("", "Cannot read: a", "Cannot read: b"),
        "Unlike the model's data: a, far outside its range",
        *("Unlike the model's data: ward", "2 not recorded", "3 not recorded"),
    ]
    assert written["a"][1] == "high"
    for name in ("predicted_y", "probability_ill"):
        assert np.flatnonzero(written[name].isna()).tolist() == [1, 2]
    first = load_result(runs / door).model().predict_proba(pd.DataFrame({"a": [90], "b": 1, "ward": "east"}))
    assert written["probability_ill"][0] == pytest.approx(first[0, 0])


def test_a_sole_odd_row_and_a_stored_infinity_are_marked(applied, run, runs, tmp_path):
    assert "Cannot read: a" in applied("a,b,ward\nhigh,1,east\n", "--predict")[0].read_text()
    new_rows(2).assign(a=[90, np.inf]).to_parquet(tmp_path / "new.parquet")
    run("apply", runs / "fit", tmp_path / "new.parquet", "--predict", "--out", tmp_path / "stored.csv")
    assert pd.read_csv(tmp_path / "stored.csv")["Note"][1] == "Cannot read: a"
