"""What each release stored, and what it offered, still works. Additions are allowed everywhere."""

import json
import math
import re
import shutil
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from released.freeze import answer, applied, command, picked, predicted, resumed
from released.interface import describe_call, describe_commands, describe_interface
from typer import Option, Typer

from featurefront import InputError, load_result, load_study

HERE = Path(__file__).parent
MARK = 1e-10  # far below the tolerance, and far above rounding


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


RELEASES = {file.parent.name: read(file) for file in sorted(HERE.glob("*/expected.json"))}
every_release = pytest.mark.parametrize("release", RELEASES)


def every(kind):
    cases = [(release, name) for release, expected in RELEASES.items() for name in expected[kind]]
    return pytest.mark.parametrize(("release", "name"), cases)


@pytest.fixture
def expected(release, tmp_path, monkeypatch):
    """What the release recorded. The test runs in a copy of its folder."""
    monkeypatch.chdir(shutil.copytree(HERE / release, tmp_path / release))
    return RELEASES[release]


def losses(old, new, tolerance=1e-7, place=""):
    """Where `new` lacks or changes something of `old`."""
    if isinstance(old, dict) and hasattr(new, "keys"):
        found = [f"{place}/{key} is gone" for key in old if key not in new]
        if place.endswith("/parameters"):
            found += [
                f"{place}/{key} needs a default" for key in new if not new[key].get("optional", key in old)
            ]
        pairs = [(key, old[key], new[key]) for key in old if key in new]
    elif isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        found, pairs = [], zip(range(len(old)), old, new, strict=True)
    else:
        are_floats = isinstance(old, float) and isinstance(new, float)
        is_same = math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance) if are_floats else old == new
        return [] if is_same else [f"{place} was {old!r} and is {new!r}"]
    return found + [loss for key, *pair in pairs for loss in losses(*pair, tolerance, f"{place}/{key}")]


@every("finished")
def test_a_run_opens_whole(expected, name):
    stored, result = read(f"finished/{name}/result.json"), load_result(f"finished/{name}")
    del stored["format_version"]
    attributes = {key: getattr(result, key) for key in stored} | {"front": result.front.to_dict("records")}
    assert not losses(stored, result.to_json(), tolerance=0)
    assert not losses(stored, attributes, tolerance=0)


@pytest.mark.slow
@every("finished")
def test_a_run_predicts_the_same(expected, name):
    run, then = f"finished/{name}", expected["finished"][name]
    assert not losses(then["columns"], applied(run))
    if "applied" in then:
        assert not losses(then["applied"], applied(run, "--predict"))
    try:
        model = load_result(run).model()
    except InputError:
        assert "applied" not in then  # the release refused too
    else:
        assert not losses(then["model"], predicted(model), tolerance=1e-3)  # solvers stop at about 1e-4


@every("finished")
@pytest.mark.slow
def test_a_run_is_picked_again_and_reported(expected, name):
    run, then = f"finished/{name}", expected["finished"][name]
    command(f"report {run}")
    assert load_result(run).pick["reason"][:20] in Path(run, "report.html").read_text(encoding="utf-8")
    assert not losses(then["picks"], {rule: picked(run, rule) for rule in then["picks"]})

    # Saving writes the run in the present format, which must lose nothing either.
    stored = read(f"{run}/result.json")
    limits = [f"--{limit.replace('_', '-')} {most:g}" for limit, most in stored["pick"]["limits"].items()]
    command(f"pick {run} knee")
    assert not losses(then["picks"]["knee"]["picked"], load_result(run).picked)
    command(f"pick {run} {stored['pick']['rule']} {' '.join(limits)}")
    del stored["format_version"], stored["pick"]["reason"]
    assert not losses(stored, load_result(run).to_json())
    if "applied" in then:
        assert not losses(then["applied"], applied(run, "--predict"))


def mark(checkpoint, key):
    """Shift the stored figures of this name, so that they can be told from any that are computed anew."""
    with np.load(checkpoint) as file:
        arrays = dict(file)
    marked = []

    def shift(match):
        marked.append(float(match[2]) + MARK)
        return f"{match[1]}{marked[-1]}"

    for name, array in arrays.items():
        if array.dtype.kind == "U" and not array.ndim:
            arrays[name] = np.array(re.sub(rf'("{key}": ?)([-+.\de]+)', shift, array.item()))
    np.savez(checkpoint, **arrays)
    return marked


@every("unfinished")
@pytest.mark.slow
def test_a_checkpoint_goes_on_to_the_same_end(expected, name):
    run, then = f"unfinished/{name}", expected["unfinished"][name]
    steps, folds = (mark(f"{run}/checkpoint.npz", key) for key in ("hypervolume", "majority_error"))
    end, n_fits = resumed(then["command"], run)
    assert not losses(then["uncut"], end)
    assert n_fits <= then["fits_left"]
    assert [step["hypervolume"] for step in end["convergence"][: len(steps)]] == steps
    if name == "estimate":
        assert 0 < len(folds) < len(end["estimate"]["folds"])
        assert [fold["majority_error"] for fold in end["estimate"]["folds"][: len(folds)]] == folds
    else:
        assert 0 < len(steps) < len(end["convergence"])


@every_release
def test_a_study_opens_whole(expected):
    assert not losses(expected["study"]["json"], load_study("study").to_json())


@pytest.mark.slow
@every_release
@pytest.mark.skipif(pd.__version__.startswith("2."), reason="pandas 2 hashes -0.0 differently")
def test_a_study_is_extended_without_repeating_a_run(expected):
    def times():  # a repeated run would take another time
        return {file.name: read(file)["seconds"] for file in Path("study/runs").glob("*.json")}

    before = times()
    command(f"{expected['study']['command']} --seeds 3 --algorithm nsga2")
    assert before.items() < times().items()
    runs = load_study("study").runs
    assert runs.groupby("algorithm")["seed"].agg(list).tolist() == [[0, 1, 2]] * 3
    kept = runs.query("seed < 2 and algorithm != 'nsga2'")["seconds"].tolist()
    assert kept == pytest.approx([run["seconds"] for run in expected["study"]["json"]["runs"]])


@every_release
def test_inspect_describes_the_table_as_it_did(expected):
    if True:
        assert not losses(expected["inspect"]["json"], answer(expected["inspect"]["command"]))


@pytest.mark.slow
@every_release
def test_the_interface_has_only_grown(release):
    assert not losses(read(HERE / release / "interface.json"), describe_interface())


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        (lambda a, b=1, new=0, *, c=2, **more: 0, False),
        (lambda a=0, b=1, c=2: 0, False),
        (lambda a, b=1: 0, True),
        (lambda a, b=3, *, c=2: 0, True),
        (lambda a, b, *, c=2: 0, True),
        (lambda a, new=0, b=1, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, /, b=1, *, c=2: 0, True),
        (lambda a, b=1, *, c=2, new: 0, True),
    ],
)
def test_a_changed_signature_is_noticed(later, breaks):
    assert bool(losses(describe_call(lambda a, b=1, *, c=2: 0), describe_call(later))) == breaks


def test_changed_flags_are_noticed():
    def first(file: str, seed: int = 0, data: bool = True, jobs: int = 1): ...
    def later(file: str, out: str, seed: int = 1, data: Annotated[bool, Option("--data")] = True, new=""): ...

    def described(function):
        app = Typer()
        app.callback()(lambda: None)
        app.command("go")(function)
        return describe_commands(app)

    assert sorted(
        loss.removeprefix("/go/parameters/") for loss in losses(*map(described, (first, later)))
    ) == [
        "--jobs is gone",
        "--no-data is gone",
        "--seed/default was '0' and is '1'",
        "argument 2 needs a default",
    ]


@pytest.mark.slow
def test_a_first_checkpoint_of_repeated_rows_goes_on_by_its_own_rules(tmp_path, monkeypatch):
    """6dd1bc4 wrote it, with `freeze_checkpoint`. That release let copies of a row straddle the folds."""
    monkeypatch.chdir(shutil.copytree(HERE / "repeats", tmp_path / "repeats"))
    then = read("then.json")
    assert not losses(then["uncut"], resumed(then["command"], "unfinished/search")[0])
    assert losses(then["uncut"]["front"], answer(f"{then['command']} --json")["front"])
