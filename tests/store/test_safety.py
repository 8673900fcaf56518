"""Stored work is neither lost, mixed nor misread."""

import json
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from featurefront import InputError, ParetoSelector, assess, load_result

from samples import planted

X, y = planted(60, 4)
RELEASED = Path(__file__).parents[1] / "released/6dd1bc4"


@pytest.fixture(scope="module")
def selector():
    return ParetoSelector(random_state=0).fit(X, y)


@pytest.fixture
def stored(selector, tmp_path):
    selector.save(tmp_path / "run", data=True)
    X.assign(y=y).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "run"


def change_arrays(path, **changes):
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays | {name: change(arrays[name]) for name, change in changes.items()})


@pytest.mark.slow
def test_a_second_writer_is_refused_until_the_first_is_killed(run, stored, selector):
    code = (
        "import sys, pathlib; from featurefront.store.files import locked\n"
        "with locked(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    select = ["select", stored.parent / "in.csv", "--target", "y", "--no-estimate", "--out", stored]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, stored], **pipes) as first:
        first.stdout.readline()
        (draft := stored / ".result.json.1.draft").touch()
        for command in ([*select, "--overwrite"], ["pick", stored, "knee"], ["report", stored]):
            assert "being written by another" in run(*command).err
        with pytest.raises(InputError, match="being written by another"):
            selector.save(stored, overwrite=True)
        assert draft.exists()
        first.kill()
    assert run(*select, "--overwrite").status == 0
    assert not list(stored.glob(".*"))


@pytest.mark.slow
@pytest.mark.parametrize("out", ["in.csv", "link.csv", "run/../in.csv", "run/front.csv"])
def test_apply_never_writes_over_its_input(run, stored, out):
    (stored.parent / "link.csv").symlink_to(table := stored.parent / "in.csv")
    before = (stored.parent / out).read_bytes()
    assert (
        "would replace the input"
        in run("apply", stored, table, "--out", stored.parent / out, "--overwrite").err
    )
    assert (stored.parent / out).read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "is_old"),
    [
        *product([lambda a: a[:-1], lambda a: a + 7, lambda a: a / 2], [False, True]),
        (lambda a: a[::-1], False),  # version 1 has no hash, which alone shows this
    ],
)
def test_changed_labels_are_refused(stored, change, is_old):
    if is_old:
        stored = shutil.copytree(RELEASED / "finished/knn", stored.parent / "old")
    assert load_result(stored).training_rows
    change_arrays(stored / "rows.npz", labels=change)
    with pytest.raises(InputError, match=r"rows\.npz is damaged"):
        load_result(stored)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", [{"features": []}, {"features": ["f0"] * 9}, {"error": float("nan")}, {"error": "1e999"}]
)
@pytest.mark.parametrize("part", ["picked", "front"])
def test_an_impossible_subset_is_refused(stored, part, change):
    content = json.loads((stored / "result.json").read_text())
    (content["picked"] if part == "picked" else content["front"][0]).update(change)
    (stored / "result.json").write_text(json.dumps(content).replace('"1e999"', "1e999"))
    with pytest.raises(InputError, match="damaged"):
        load_result(stored)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {"folds": lambda _: "[]"},
        {"folds": lambda _: '{"0": {}}'},
        {"search.loop": lambda _: '[1, "", 3, "", 0]'},
        {"search.problem.front_objectives": lambda a: a * np.nan},
        {"search.problem.front_masks": lambda a: a[:, 1:]},
    ],
)
def test_a_damaged_checkpoint_is_refused(tmp_path, change):
    selector = ParetoSelector(pick="best", random_state=0).fit(X, y, checkpoint=tmp_path)
    change_arrays(tmp_path / "checkpoint.npz", **change)
    with pytest.raises(InputError, match="damaged"):
        selector.fit(X, y, checkpoint=tmp_path)


def test_an_unfinished_run_names_the_way_on(run, stored):
    ParetoSelector(pick="best").fit(X, y, checkpoint=stored.parent / "cut")
    assert "--resume" in run("apply", stored.parent / "cut", stored.parent / "in.csv", "--out", "x.csv").err


@pytest.mark.parametrize("failing_step", range(6))
@pytest.mark.slow
def test_no_failure_while_storing_leaves_a_mixed_run(stored, monkeypatch, failing_step):
    later = ParetoSelector(keep=["f3"], max_features=1, random_state=1).fit(X, y)
    later.save(stored.parent / "later", data=True)
    versions = [
        {path.name: path.read_bytes() for path in each.iterdir()}
        for each in (stored, stored.parent / "later")
    ]
    steps = iter(range(100))

    def failing(function):
        def step(path, *others, **options):
            is_visible = not (others[0] if others else path).name.startswith(".")
            if is_visible and next(steps) == failing_step:
                raise PermissionError(13, "Permission denied", str(path))
            return function(path, *others, **options)

        return step

    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, failing(getattr(Path, name)))
    with pytest.raises(InputError, match="Permission denied"):
        later.save(stored, data=True, overwrite=True)
    left = {path.name: path.read_bytes() for path in stored.iterdir() if path.name != "rows.npz"}
    assert any(left.items() <= version.items() for version in versions)
    if failing_step == 3:  # between the rows and the result
        with pytest.raises(InputError, match="another run's"):
            load_result(stored)
    else:
        assert load_result(stored).model().features in [("f0", "f1"), ("f3",)]


@pytest.mark.slow
def test_held_out_predictions_are_kept_with_the_rows(selector, tmp_path):
    estimate = assess(selector, X, y, cv=3)
    held_out = estimate.predictions.sort_values("row")
    assert held_out["row"].tolist() == list(range(len(y)))
    np.testing.assert_array_equal(confusion_matrix(y, held_out["prediction"]), estimate.confusion)
    np.testing.assert_array_equal(held_out["probability_1"] > 0.5, held_out["prediction"])
    selector.save(tmp_path, estimate=estimate, data=True, report=False)
    pd.testing.assert_frame_equal(load_result(tmp_path).predictions, estimate.predictions)
    selector.save(tmp_path, estimate=estimate, overwrite=True, report=False)
    assert load_result(tmp_path).predictions is None
    assert not (tmp_path / "rows.npz").exists()
