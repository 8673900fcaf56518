import json
import shutil

import pytest

from featurefront import load_result
from featurefront.cli import main
from featurefront.learners.neighbors.scorer import KernelScorer

import samples

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def finished(tmp_path_factory, clinic_file):
    folder = tmp_path_factory.mktemp("run")
    with pytest.raises(SystemExit):
        main(["select", str(clinic_file), "--target", "readmitted", "--out", str(folder)])
    return folder


@pytest.fixture
def stored(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(KernelScorer, "errors", None)  # a pick scores nothing
    return shutil.copytree(finished, tmp_path / "run")


def test_the_estimate_is_shown_only_with_the_pick_for_which_it_was_made(run, stored):
    expected = (
        f"To expect on new rows: accuracy {1 - load_result(stored).estimate['error']:.3f} (95% interval"
    )
    heading = "On rows that the selection never saw"
    assert expected in run("pick", stored).out
    assert heading in (stored / "report.html").read_text()
    other = run("pick", stored, "--max-features", 1)
    assert "made for another pick" in other.out
    assert expected not in other.out
    assert heading not in (stored / "report.html").read_text()
    assert json.loads((stored / "result.json").read_text())["estimate"] is None
    assert expected in run("pick", stored, "auto").out


@pytest.mark.parametrize("rule", ["best", "knee", "one_se", "stable"])
def test_apply_follows_a_new_pick(run, stored, clinic_file, tmp_path, rule):
    picked = json.loads(run("pick", stored, "--pick", rule, "--json").out)["picked"]["features"]
    options = ["--predict", "--training", clinic_file, "--out", tmp_path / "new.csv"]
    assert run("apply", stored, clinic_file, *options).status == 0
    assert (tmp_path / "new.csv").read_text().splitlines()[0].split(",") == [*picked, "predicted_readmitted"]


def test_the_columns_of_a_new_pick_are_described_by_outcome(run, stored, clinic_file):
    before = load_result(stored).picked["features"]
    run("pick", stored, "--max-features", 1, "--training", clinic_file)
    run("pick", stored, "auto", "--training", clinic_file)
    assert len(before) > 1
    assert [set(own) for own in load_result(stored).by_outcome.values()] == [set(before)] * 2


def test_a_look_or_a_refusal_leaves_the_run_as_it_was(run, stored):
    before = (stored / "result.json").read_bytes()
    assert run("pick", stored, "knee", "--no-save").status == 0
    assert "Did you mean 'knee'" in run("pick", stored, "kne").err
    assert "costs" in run("pick", stored, "--max-cost", 1).err
    assert (stored / "result.json").read_bytes() == before


def test_a_table_too_small_for_an_estimate_still_gets_its_front(run, tmp_path):
    X, y = samples.planted(n_rows=11, n_features=2)
    X.assign(y=y).to_csv(tmp_path / "tiny.csv", index=False)
    ran = run("select", tmp_path / "tiny.csv", "--target", "y")
    assert (ran.status, "could not be estimated" in ran.err, "The front has" in ran.out) == (0, True, True)
