"""A run without rows goes back to its training file, and an edited run is refused."""

import json
import shutil
from functools import reduce

import numpy as np
import pytest

from featurefront import InputError, NeighborsClassifier, ParetoSelector, load_result, read_table, validate

import samples

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::featurefront.Notice")]


@pytest.fixture
def ok(run, tmp_path, monkeypatch):
    """Runs a command, which must succeed, in a folder with tables/t.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tables").mkdir()
    X, y = samples.graded(150)
    codes = np.resize(["01", "02", "03"], len(y))
    X.assign(y=y, code=codes, n1=X["n1"].mask(X.index % 9 == 0, -99)).to_csv("tables/t.csv", index=False)

    def command(line):
        ran = run(*line.split())
        assert ran.status == 0, ran.err
        return ran

    return command


def made(door, options=""):
    reading = "--missing n1=-99 --categorical code"
    return (
        f"{door} tables/t.csv --target y --cv 3 --max-features 3 --no-estimate --jobs 1 {reading} {options}"
    )


def predictions(ok, folder, options=""):
    ok(f"apply {folder} tables/t.csv --probabilities --out out.csv --overwrite {options}")
    return read_table("out.csv").filter(like="probability").to_numpy()


@pytest.mark.parametrize("door", ["fit", "select"])
def test_the_file_gives_the_picks_and_predictions_of_stored_rows(ok, tmp_path, door):
    ok(made(door, "--keep code --out lean"))
    ok(made(door, "--keep code --out full --data"))
    for words in ("best", "--exclude a", "--max-features 2", "--feature code --feature b", "stable"):
        lean, full = (json.loads(ok(f"pick {each} {words} --json").out) for each in ("lean", "full"))
        assert (lean["picked"], lean["pick"]) == (full["picked"], full["pick"])
        for name in lean["picked"]["features"]:
            assert lean["profile"][name] == full["profile"][name]
            assert lean["reading"]["declarations"][name] == full["reading"]["declarations"][name]
        np.testing.assert_allclose(predictions(ok, "lean"), predictions(ok, "full"), atol=1e-9)
    assert ok("assess lean --jobs 1").out == ok("assess full --jobs 1").out
    assert [path.parent.name for path in tmp_path.glob("*/rows.npz")] == ["full"]
    assert load_result("lean").training_file == "../tables/t.csv"


def test_a_file_that_has_moved_or_changed_is_asked_for(ok, run, tmp_path, monkeypatch):
    assert "refitted from the training file" in ok(made("select", "--out run")).err
    before = predictions(ok, "run")
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-moved")))
    shutil.rmtree(tmp_path)
    np.testing.assert_array_equal(predictions(ok, "run"), before)  # they moved together

    shutil.copy("tables/t.csv", "kept.csv")
    read_table("kept.csv")[1:].to_csv("tables/t.csv", index=False)
    needy = [
        "apply run kept.csv --predict --out x.csv",
        "validate run kept.csv --accept validates_training_rows",
        "assess run",
    ]
    for cause in "is not the table", "there is no file":
        for line in [*needy, "pick run --feature n0 --feature n2"]:
            ran = run(*line.split())
            assert (ran.status, cause in ran.err, "--training FILE" in ran.err) == (2, True, True), line
        assert run("pick", "run", "knee", "--training", "tables/t.csv").status == 2
        ok("pick run knee --no-save")
        shutil.rmtree("tables", ignore_errors=True)
    ok("apply run kept.csv --out columns.csv")
    for line in needy:
        ok(f"{line} --training kept.csv")
    assert load_result("run").training_file == "../kept.csv"  # assess has stored the run


def test_a_run_from_python_is_told_its_file(ok):
    X = read_table("tables/t.csv")
    selector = ParetoSelector(NeighborsClassifier(3), cv=3, max_features=2, random_state=0).fit(
        X, y := X.pop("y")
    )
    selector.save("run", report=False)
    with pytest.raises(InputError, match=r"training=.*data=True"):
        load_result("run").model()
    result = load_result("run", training="tables/t.csv")
    np.testing.assert_array_equal(result.model().predict(X), selector.model_.predict(X))
    ok("pick run auto --training tables/t.csv")
    stored, held = (validate(each, X, y, accept="validates_training_rows") for each in ("run", selector))
    assert stored.metrics == held.metrics


@pytest.mark.parametrize("door", ["fit", "select"])
def test_resuming_adds_or_removes_rows_only_when_told(ok, tmp_path, door):
    steps = {
        "": False,
        "--data": True,
        "--max-missing 0.5": True,
        "--no-data": False,
        "--max-missing 0": False,
    }
    for options, has_rows in steps.items():
        ok(made(door, f"--out run --resume {options}"))
        assert (tmp_path / "run/rows.npz").exists() == has_rows, options
        assert len(predictions(ok, "run")) == 150


EDITS = {
    "formula intercept": lambda values: [values[0] + 1],
    "formula classes": lambda classes: classes[::-1],
    "formula positive": lambda name: "well" if name == "ill" else "ill",
    "formula cutoff": lambda _: 0.1,
    "other_formulas": lambda _: [],
    "reading declarations": lambda _: {},
    "data": lambda data: data | {"tick_boxes": {"a": 0}},
    "seal": lambda _: None,
}


def test_an_edited_run_is_refused_but_not_one_that_is_laid_out_anew(ok, run, tmp_path):
    ok(made("fit", "--out run"))
    text, before = (file := tmp_path / "run/result.json").read_text(), predictions(ok, "run")
    for place, edit in EDITS.items():
        stored, (*parents, key) = json.loads(text), place.split()
        part = reduce(dict.get, parents, stored)
        part[key] = edit(part[key])
        file.write_text(json.dumps(stored))
        ran = run("apply", "run", "tables/t.csv", "--predict", "--out", "edited.csv")
        assert (ran.status, "was changed after it was stored" in ran.err) == (2, True), place
    file.write_text(json.dumps(json.loads(text.replace(".0,\n", ",\n")), sort_keys=True))
    np.testing.assert_array_equal(predictions(ok, "run"), before)
