"""What apply writes, and what it notices."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import expit

from featurefront import ParetoClassifier, ParetoSelector, load_result
from featurefront.findings.notices import noticing
from featurefront.findings.registry import in_words

import samples


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, (X, y) = tmp_path_factory.mktemp("runs"), samples.graded()
    X["a"] = 100 + 20 * X["a"]
    ParetoClassifier(keep=["a", "b", "ward"], max_features=3).fit(X, y).save(folder / "fit")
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
    "'a' lies far out of its usual range in 200 of 200": {"a": lambda X: X["a"] / 18},
    "'b' lies far out": {"b": lambda X: X["b"] * 1000},
}


@pytest.mark.slow
@pytest.mark.parametrize("door", ["fit", "select"])
@pytest.mark.parametrize("message", SHIFTS)
def test_a_shift_gets_one_notice(applied, door, message):
    said = applied(new_rows().assign(**SHIFTS[message]), "--predict", door=door)[1]
    assert (message in said, said.count("Notice")) == (True, 1)


@pytest.mark.slow
def test_timestamps_get_a_notice_and_the_training_population_none(runs):
    model = load_result(runs / "fit").model()
    with noticing(silent=True) as notices:
        for seed, n_rows in enumerate([1] * 100 + [5, 30, 300] * 20 + [200_000], start=1):
            model.predict(new_rows(n_rows, seed))
    assert not notices
    with noticing(silent=True) as notices:
        model.predict(new_rows(3).assign(a=pd.Timestamp("2020-01-01")))
    assert "holds timestamps in 3 of 3 rows" in in_words(notices[0])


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
