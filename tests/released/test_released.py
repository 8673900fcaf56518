"""What each release stored, and what it offered, still works.

Only the public interface is used. Additions are allowed everywhere, and sentences are never compared.
"""

import json
import math
import re
import shutil
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import pandas as pd
import pytest
from released.interface import describe_call, describe_commands, describe_interface, documented_members
from released.using import (
    answer,
    applied,
    command,
    counting_fits,
    picked,
    predicted,
    promised,
    read,
    validated,
)
from typer import Option, Typer

from featurefront import InputError, load_model, load_result, load_study

import documented

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

HERE = Path(__file__).parent
RELEASES = {file.parent.name: read(file) for file in sorted(HERE.glob("*/expected.json"))}
EXAMPLES = {file.parent.name: read(file) for file in sorted(HERE.glob("*/examples.json"))}
BEFORE_0_3 = ["6dd1bc4", "5462c52"]
MARK = 1e-10  # far below the tolerance, and far above rounding
SOLVER_TOLERANCE = 1e-3  # a refitted estimator's solver stops at about 1e-4

# What was taken out of the interface on purpose.
DELIBERATE_BREAKS = [
    "/exported/featurefront.SelectionProblem/parameters/for_a_model is gone",
    "/exported/featurefront.read_table/parameters/at_limits/default was 'False' and is 'True'",
]
# Training rows are stored only if they are asked for.
NO_ROWS_BY_DEFAULT = re.compile(
    r"/parameters/(data|--data|--no-data)/default was 'True' and is '(False|None)'"
)
# What told of single rows in a validation's record, and is now coarser.
COARSER = re.compile(r"/curves/(cloud|risk_groups)/|/profile/[^/]+/(quantiles/[06] |levels/|rare )")
# Checkpoints whose scores need not hold under today's rules.
MAY_BE_SCORED_AGAIN = [
    ("6dd1bc4", "estimator"),
    ("5462c52", "select"),  # its folds picked by agreement
    ("5462c52", "select-identifier"),  # it let one person's rows straddle the folds
    *(  # the additive model has other outer knots
        ("5462c52", f"fit{each}")
        for each in ("", "-search", "-survival", "-estimate", "-repeats", "-identifier")
    ),
]
# An additive model's pick that was not stored is scored with those knots too.
SCORED_TODAY = re.compile(r"/stable/picked/error(_se)? ")

every_release = pytest.mark.parametrize("release", RELEASES)


def every(kind, having=None):
    cases = [
        (release, name)
        for release, expected in RELEASES.items()
        for name, then in expected.get(kind, {}).items()
        if having is None or having in then
    ]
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
        pairs = [(key, old[key], new[key]) for key in old if key in new]
    elif isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        found, pairs = [], zip(range(len(old)), old, new, strict=True)
    else:
        are_floats = isinstance(old, float) and isinstance(new, float)
        is_same = math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance) if are_floats else old == new
        return [] if is_same else [f"{place} was {old!r} and is {new!r}"]
    return found + [loss for key, *pair in pairs for loss in losses(*pair, tolerance, f"{place}/{key}")]


def apart_from(pattern, found):
    return [loss for loss in found if not pattern.search(loss)]


def new_requirements(old, new, place=""):
    """The parameters of an interface that a caller must now give, and did not have to."""
    found = []
    for key, each in new.items():
        if place.endswith("/parameters"):
            if key not in old and not each.get("optional"):
                found.append(f"{place}/{key} needs a default")
        elif key in old and isinstance(each, dict):
            found += new_requirements(old[key], each, f"{place}/{key}")
    return found


def breaks(old, new):
    return losses(old, new) + new_requirements(old, new)


def by_features(stored):
    """The same run with all its formulas by name, since a new pick moves one out of the others."""
    formulas = [*stored["other_formulas"], stored["formula"]] if stored.get("formula") else []
    keyed = {" ".join(term.get("feature", "") for term in each["terms"]): each for each in formulas}
    return stored | {"other_formulas": keyed}


def tolerance_of(run):
    return 1e-7 if load_result(run).formula else SOLVER_TOLERANCE


def changed_predictions(run, then):
    found = applied(run, then.get("flags", "--predict"))
    return losses(then["applied"], found, tolerance_of(run))


@every("finished")
def test_a_run_opens_whole(expected, name):
    stored, result = read(f"finished/{name}/result.json"), load_result(f"finished/{name}")
    attributes = {key: getattr(result, key) for key in promised(stored)}
    attributes |= {"front": result.front.to_dict("records"), "findings": msgspec.to_builtins(result.findings)}
    assert not losses(promised(stored), attributes, tolerance=0)
    assert len(result.notices) >= len(stored["notices"])


@pytest.mark.slow
@every("finished")
def test_a_run_predicts_the_same(expected, name):
    run, then = f"finished/{name}", expected["finished"][name]
    assert not losses(then["columns"], applied(run))
    if "applied" in then:
        assert not changed_predictions(run, then)
    result = load_result(run)
    try:
        model = result.model()
    except InputError:
        assert "applied" not in then  # the release refused too
    else:
        assert not losses(then["model"], predicted(model, result.task), tolerance_of(run))


@pytest.mark.slow
@every("finished")
def test_a_run_is_picked_again(expected, name):
    run, then = f"finished/{name}", expected["finished"][name]
    if load_result(run).updates:
        pytest.skip("an updated run takes no other pick")
    changed = losses(then["picks"], {rule: picked(run, rule) for rule in then["picks"]})
    assert not (apart_from(SCORED_TODAY, changed) if load_result(run).formula else changed)

    # Saving writes the run in the present format, which must lose nothing either.
    stored = promised(read(f"{run}/result.json"))
    limits = [f"--{limit.replace('_', '-')} {most:g}" for limit, most in stored["pick"]["limits"].items()]
    command(f"pick {run} knee")
    assert not losses(then["picks"]["knee"]["picked"], load_result(run).picked)
    command(f"pick {run} {stored['pick']['rule']} {' '.join(limits)}")
    assert not losses(by_features(stored), by_features(read(f"{run}/result.json")))
    if "applied" in then:
        assert not changed_predictions(run, then)


@pytest.mark.slow
@every("finished")
def test_a_run_is_reported(expected, name):
    run = Path("finished", name)
    stored = read(run / "result.json")
    command(f"report {run}")
    page = (run / "report.html").read_text(encoding="utf-8")
    for name in stored["target"], *stored["picked"]["features"]:
        assert re.search(rf"{name}\b(?<!\w{name})", page)


@pytest.mark.slow
@every("finished", having="validated")
def test_a_run_is_validated_the_same(expected, release, name):
    run = f"finished/{name}"
    then = expected["finished"][name]["validated"]
    has_many_classes = (load_result(run).data["classes"] or 0) > 2
    if has_many_classes and release in BEFORE_0_3:  # since corrected: see the changelog
        for part in (then, *then["subgroups"].values()):
            del part["metrics"]["auc"], part["metrics"]["brier"]["low"], part["metrics"]["brier"]["high"]
    assert not apart_from(COARSER, losses(then, validated(run), tolerance_of(run)))


@pytest.mark.slow
@every("finished")
def test_a_run_predicts_from_its_training_file_as_from_its_rows(expected, name):
    run, then = f"finished/{name}", expected["finished"][name]
    if (result := load_result(run)).formula or not Path(run, "rows.npz").exists() or not result.reading:
        pytest.skip("it is not refitted, or has no rows or no file")
    Path(run, "rows.npz").unlink()
    found = applied(run, f"{then.get('flags', '--predict')} --training {result.reading['file']}")
    assert not losses(then["applied"], found, SOLVER_TOLERANCE)


@every("exported")
def test_an_exported_model_predicts_the_same(expected, name):
    then = expected["exported"][name]
    assert not losses(then["model"], predicted(load_model(f"exported/{name}.json"), then["task"]))


@pytest.mark.slow
@every("exported")
def test_a_run_is_exported_again(expected, name, short_workbooks):
    then = expected["exported"][name]
    for ending in "json", "sql", "xlsx", "html":
        command(f"export finished/{name} --out model.{ending}")
        assert Path(f"model.{ending}").stat().st_size
    assert not losses(then["model"], predicted(load_model("model.json"), then["task"]))
    assert not losses(read(f"exported/{name}.json")["metrics"], read("model.json")["metrics"])


def rewrite(file, name, change):
    """Change a JSON text among a checkpoint's arrays, and return what it now holds."""
    with np.load(file) as stored:
        arrays = dict(stored)
    content = json.loads(arrays[name].item())
    change(content)
    np.savez(file, **arrays | {name: np.array(json.dumps(content))})
    return content


def mark_steps(checkpoint):
    """Shift the stored hypervolumes, so that they can be told from any that are computed anew."""

    def shift(loop):
        for step in loop[2]:
            step["hypervolume"] += MARK

    return [step["hypervolume"] for step in rewrite(checkpoint, "search.loop", shift)[2]]


def mark_folds(checkpoint):
    """Take a column from each finished fold's pick, so that a repeated search would give another."""

    def shorten(folds):
        longer = [fold for fold in folds.values() if len(fold["features"]) > 1]
        assert longer
        for fold in longer:
            fold["features"].pop()

    return {int(number): fold["features"] for number, fold in rewrite(checkpoint, "folds", shorten).items()}


def has_kept_steps(end, steps):
    hypervolumes = [step["hypervolume"] for step in end["convergence"]]
    return len(steps) > 0 and hypervolumes[: len(steps)] == steps


def has_kept_folds(end, marked):
    folds = end["estimate"]["folds"]
    return 0 < len(marked) < len(folds) and {number: folds[number]["features"] for number in marked} == marked


def outcome(result):
    folds = result["estimate"] and result["estimate"]["folds"]
    return promised({key: result[key] for key in ("front", "picked", "pick", "partial")} | {"folds": folds})


def resume(line, run):
    """Check that the run ends as an uncut one of today does. True if it went on from its saved search."""
    steps = mark_steps(f"{run}/checkpoint.npz")
    uncut, all_fits = counting_fits(line)
    end, n_fits = counting_fits(f"{line} --out {run} --resume")
    assert not Path(run, "checkpoint.npz").exists()
    if has_kept_steps(end, steps):
        assert not losses(outcome(uncut), outcome(end))
        assert n_fits < all_fits or not all_fits
        return True
    assert len(end["notices"]) > len(uncut["notices"])  # it says that it scored again
    # The stored front joins that of a new search, which it can only improve.
    theirs, own = (pd.DataFrame(each["front"])[end["objectives"]].to_numpy() for each in (uncut, end))
    assert (own[:, None] <= theirs).all(axis=2).any(axis=0).all()
    assert not uncut["estimate"] or not losses(uncut["estimate"]["folds"], end["estimate"]["folds"])
    return False


@pytest.mark.slow
@every("unfinished")
def test_a_checkpoint_ends_as_an_uncut_run_does(expected, release, name):
    has_kept_its_search = resume(expected["unfinished"][name]["command"], f"unfinished/{name}")
    assert has_kept_its_search or (release, name) in MAY_BE_SCORED_AGAIN


@pytest.mark.slow
def test_a_checkpoint_whose_scores_no_longer_hold_is_scored_again(tmp_path, monkeypatch):
    """6dd1bc4 wrote it. That release let copies of a row straddle the folds."""
    monkeypatch.chdir(shutil.copytree(HERE / "repeats", tmp_path / "repeats"))
    assert not resume(read("then.json")["command"], "unfinished/search")


def checkpoints_with_folds():
    for file in sorted(HERE.glob("*/unfinished/*/checkpoint.npz")):
        with np.load(file) as arrays:
            case = file.parents[2].name, file.parent.name
            if json.loads(arrays["folds"].item()) and case not in MAY_BE_SCORED_AGAIN:
                yield case


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), list(checkpoints_with_folds()))
def test_finished_folds_are_kept_unless_an_earlier_default_rule_picked_them(expected, release, name):
    marked = mark_folds(f"unfinished/{name}/checkpoint.npz")
    end = answer(f"{expected['unfinished'][name]['command']} --out unfinished/{name} --resume --json")
    assert marked
    assert has_kept_folds(end, marked) == (release not in BEFORE_0_3)


@pytest.mark.slow
@every("assessing")
def test_an_assessment_goes_on_to_the_end_of_an_uncut_one(expected, release, name):
    run = f"assessing/{name}"
    for copy in "uncut", "marked":
        shutil.copytree(run, copy)
    uncut = answer("assess uncut data.csv --jobs 1 --json")
    end = answer(f"assess {run} data.csv --jobs 1 --resume --json")
    assert uncut["estimate"]
    assert not losses(outcome(uncut), outcome(end))
    assert not Path(run, "assessment.npz").exists()

    marked = mark_folds("marked/assessment.npz")
    end = answer("assess marked data.csv --jobs 1 --resume --json")
    assert has_kept_folds(end, marked) or (release, name) in MAY_BE_SCORED_AGAIN


@pytest.mark.slow
@every_release
def test_a_study_opens_whole(expected):
    assert not losses(expected["study"]["json"], answer("study --out study --json"))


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
def test_inspect_keeps_its_keys_and_figures(expected):
    then, now = expected["inspect"]["json"], answer(expected["inspect"]["command"])
    for before, column in zip(then["columns"], now["columns"], strict=True):
        assert column["set_aside"] or not before["set_aside"]
        column["set_aside"] = before["set_aside"]  # more columns may be set aside, and for other reasons
    assert not losses(then, now)


@pytest.fixture(scope="module")
def interface():
    return describe_interface()


@pytest.mark.slow
@every_release
def test_the_documented_interface_has_only_grown(release, interface):
    then = read(HERE / release / "interface.json")
    then["members"] = documented_members(then["members"])
    found = apart_from(NO_ROWS_BY_DEFAULT, breaks(then, interface))
    assert [loss for loss in found if loss not in DELIBERATE_BREAKS] == []


def without_output(blocks):
    return [step._replace(shown="") for step in documented.steps_of(blocks)]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "page"), [(each, page) for each in EXAMPLES for page in EXAMPLES[each]])
def test_the_documented_examples_still_run(release, page, run, tmp_path, monkeypatch):
    steps = without_output(EXAMPLES[release][page])
    if any(steps == without_output(documented.runnable_blocks(today)) for today in documented.PAGES):
        pytest.skip("the docs still have this page's examples, and test_docs.py runs them")
    shutil.copytree(HERE / release / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    documented.run_steps(steps, run, page)


@pytest.mark.parametrize(
    ("later", "is_broken"),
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
def test_a_changed_signature_is_noticed(later, is_broken):
    assert bool(breaks(describe_call(lambda a, b=1, *, c=2: 0), describe_call(later))) == is_broken


def test_changed_flags_are_noticed():
    def first(file: str, seed: int = 0, data: bool = True, jobs: int = 1): ...
    def later(file: str, out: str, seed: int = 1, data: Annotated[bool, Option("--data")] = True, new=""): ...

    def described(function):
        app = Typer()
        app.callback()(lambda: None)
        app.command("go")(function)
        return describe_commands(app)

    assert sorted(
        loss.removeprefix("/go/parameters/") for loss in breaks(*map(described, (first, later)))
    ) == [
        "--jobs is gone",
        "--no-data is gone",
        "--seed/default was '0' and is '1'",
        "argument 2 needs a default",
    ]


def test_a_run_of_one_release_that_the_next_stored_again_opens_whole():
    """5462c52's `pick DIR best` wrote it, over the run with groups of 6dd1bc4."""
    stored, result = read(HERE / "stored-again/result.json"), load_result(HERE / "stored-again")
    del stored["format_version"], stored["edition"]
    assert not losses(stored, result.to_json(), tolerance=0)
    assert result.roles == {"groups": "patient"}
