"""What validate stops at, and what it, apply and export never replace."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featurefront import InputError, ParetoClassifier, validate

import samples

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::featurefront.Notice")]


def table(seed, n_rows=400):
    rows = pd.concat(samples.graded(n_rows, seed=seed), axis=1)
    return rows.assign(w=1 + rows.index % 3, person=rows.index // 2)


@pytest.fixture
def ff(run, tmp_path, monkeypatch):
    """Runs a line in a folder with old.csv and new.csv, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    table(0).to_csv("old.csv", index=False)
    table(1).to_csv("new.csv", index=False)

    def command(line, status=0):
        ran = run(*line.split())
        assert ran.status == status, ran.err
        return json.loads(ran.out) if "--json" in line else " ".join(ran.err.split())

    return command


FIT = "fit old.csv --target y --no-estimate --out run"


def pages(folder="run"):
    return sorted(path.name for path in Path(folder).glob("*.html"))


def test_mostly_training_rows_stop_and_what_is_accepted_shows(ff):
    ff(f"{FIT} --exclude w --exclude person --no-data")
    pd.concat([table(0)[:330], table(1)[:50]]).to_csv("mixed.csv", index=False)
    for file in ("old.csv", "mixed.csv"):
        assert "--accept validates_training_rows" in ff(f"validate run {file}", 2)
    assert not pages()
    found = ff("validate run mixed.csv --accept validates_training_rows --json")
    assert found["accepted"] == ["validates_training_rows"]
    assert "Accepted by the user" in Path("run/validation-mixed.html").read_text("utf-8")
    assert ff("validate run new.csv --json")["accepted"] == []


@pytest.mark.parametrize(("flag", "column"), [("--weight", "w"), ("--group", "person")])
def test_the_weights_and_the_groups_are_used_or_asked_for(ff, flag, column):
    ff(f"{FIT} {flag} {column}")
    new = table(1)
    by_file = ff("validate run new.csv --json")["metrics"]["auc"]
    assert validate("run", new, new["y"]).metrics["auc"] == pytest.approx(by_file)
    assert "are taken from" in validate("run", new, new["y"]).record["notices"][0]
    new.drop(columns=column).to_csv("bare.csv", index=False)
    assert f"({column!r}), and the new rows have none" in ff("validate run bare.csv", 2)
    assert ff("validate run bare.csv --accept role_absent --json")["accepted"] == ["role_absent"]


def test_the_people_that_the_audit_found_are_groups_here_too(ff):
    for seed, file in enumerate(["old.csv", "new.csv"]):
        rows = table(seed).drop(columns="w").rename(columns={"person": "patient_id"})
        rows.assign(patient_id=rows["patient_id"].mask(rows.index == 5)).to_csv(file, index=False)
    assert ff(f"{FIT} --json")["data"]["grouped_by"] == "patient_id"
    assert "The groups are taken from 'patient_id'" in ff("validate run new.csv")


def test_python_asks_for_the_weights_too():
    (X, y), new = samples.graded(200), samples.graded(200, seed=1)
    model = ParetoClassifier().fit(X, y, sample_weight=1 + np.arange(200) % 3)
    with pytest.raises(InputError, match="sample_weight="):
        validate(model, *new)
    assert validate(model, *new, sample_weight=np.ones(200)).record["accepted"] == []
    assert validate(model, *new, accept="role_absent").record["accepted"] == ["role_absent"]


def test_a_row_that_cannot_be_read_is_left_out(ff):
    ff(f"{FIT} --keep a")
    new = table(1).astype({"a": object})
    new.loc[3, "a"] = "inf"
    new.to_csv("new.csv", index=False)
    assert ff("validate run new.csv --json")["rows"] == 399


def test_no_page_replaces_another_or_stays_beside_another_model(ff):
    ff(f"{FIT} --exclude w --exclude person")
    Path("other").mkdir()
    for seed, file in enumerate(["site.2023.csv", "site.2024.csv", "other/site.2024.csv"], start=1):
        table(seed, 100).to_csv(file, index=False)
        ff(f"validate run {file}")
    ff("validate run site.2023.csv")
    written = ["validation-site.2023.html", "validation-site.2024-2.html", "validation-site.2024.html"]
    assert pages() == written
    Path("run/validation-notes.html").write_text("mine")
    ff(f"{FIT} --exclude w --exclude person --overwrite")
    assert len(pages()) == 4
    assert "3 validation pages of the earlier one moved" in ff("pick run --max-features 1")
    assert (pages(), pages("run/superseded")) == (["validation-notes.html"], written)


def test_the_ending_chooses_between_the_page_and_json(ff):
    ff(FIT)
    assert ff("validate run new.csv --out x.json --json") == json.loads(Path("x.json").read_text())
    assert "as .html or as .json" in ff("validate run new.csv --out x.csv", 2)


def test_overwrite_spares_the_training_file_the_input_and_any_runs_files(ff):
    ff(FIT)
    ff(FIT.replace("--out run", "--out other"))
    Path("link.csv").symlink_to("old.csv")
    Path("link.json").symlink_to("other/result.json")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for line in [
        *(f"apply run new.csv --out {out}" for out in ("old.csv", "link.csv", "new.csv", "other/front.csv")),
        *(
            f"validate run new.csv --out {out}"
            for out in ("old.csv", "other/result.json", "other/report.html")
        ),
        *(f"export run --out {out}" for out in ("other/result.json", "link.json")),
    ]:
        assert "Choose another" in ff(f"{line} --overwrite", 2)
    assert before == {path: path.read_bytes() for path in Path().rglob("*.*")}
