import errno
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold

from featurefront import GeneticSelector, InputError, ParetoSelector, load_result
from featurefront.learners.estimators import scorer as estimator_scorer
from featurefront.picking import resampling
from featurefront.problem.problem import Problem
from featurefront.problem.trainer import Trainer
from featurefront.search import loop
from featurefront.search.algorithms.racing import Racing
from featurefront.search.catalog import ALGORITHMS
from featurefront.store import checkpoint
from featurefront.workflow import nesting

import samples

pytestmark = pytest.mark.slow


@pytest.fixture
def interrupt(monkeypatch):
    """Arms a Ctrl-C inside a later call of a function. A checkpoint is then written at every step."""
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoint, "_MOST_SHARE_OF_THE_TIME", np.inf)

    def arm(call, owner=Problem, name="measure"):
        calls, function = [], getattr(owner, name)

        def counting(*arguments):
            calls.append(arguments)
            if len(calls) == call:
                raise KeyboardInterrupt
            return function(*arguments)

        monkeypatch.setattr(owner, name, counting)
        return calls

    return arm


@pytest.mark.parametrize("algorithm", sorted({*ALGORITHMS, "ga"} - {"branch_and_bound"}))
def test_every_search_resumes_to_the_end_of_an_unbroken_one(algorithm, interrupt, tmp_path):
    X, y = samples.planted(60, 15)
    options = {"max_evaluations": 30_000 if algorithm == "exhaustive" else 900, "random_state": 0}
    selector = (
        GeneticSelector(**options)
        if algorithm == "ga"
        else ParetoSelector(algorithm=algorithm, pick="best", **options)
    )
    place = ()
    if algorithm == "racing":  # its first scores are the proposer's, and two columns take it one round
        place, y = (Racing, "ask"), (X.iloc[:, :8].sum(axis=1) > 0).to_numpy(int)
    calls = interrupt(None, *place)
    unbroken, n_calls = selector.fit(X, y).result_, len(calls)
    interrupt(3, *place)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y, checkpoint=tmp_path)
    assert (selector.result_.partial, selector.exact_) == (True, False)
    assert 0 < selector.n_evaluations_ < unbroken.n_evaluations
    calls.clear()
    assert selector.fit(X, y, checkpoint=tmp_path).result_.to_json() == unbroken.to_json()
    assert len(calls) < n_calls


@pytest.fixture
def select(run, tmp_path):
    X, y = samples.planted(n_features=20)
    X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    command = [
        "select",
        tmp_path / "table.csv",
        "--target",
        "y",
        "--evaluations",
        600,
        "--pick",
        "best",
        "--json",
    ]
    return lambda *more: run(*command, "--out", tmp_path / "run", *more)


def test_ctrl_c_leaves_a_partial_result_that_resume_finishes(select, interrupt, tmp_path):
    unbroken = select("--no-estimate").out
    interrupt(4)
    broken = select("--no-estimate", "--overwrite")
    assert (broken.status, json.loads(broken.out)["partial"]) == (130, True)
    assert load_result(tmp_path / "run").stopped_by == "interruption"
    assert "--resume" in select().err
    assert select("--no-estimate", "--resume").out == unbroken
    assert not (tmp_path / "run/checkpoint.npz").exists()
    calls = interrupt(None)
    assert (select("--no-estimate", "--resume").out, calls) == (unbroken, [])


def test_the_finished_folds_of_an_estimate_are_not_run_again(select, interrupt):
    unbroken = select().out
    calls = interrupt(3, Trainer, "held_out_errors")
    assert json.loads(select("--overwrite").out)["estimate"] is None
    assert (select("--resume").out, len(calls)) == (unbroken, 6)


@pytest.mark.parametrize("place", [(Problem, "measure"), (nesting, "run_fold")])
def test_fit_resumes_in_the_search_and_in_the_estimate(run, interrupt, tmp_path, place):
    X, y = samples.planted(n_features=20)
    X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    command = ["fit", tmp_path / "table.csv", "--target=y", "--json", "--out", tmp_path / "run"]
    unbroken = json.loads(run(*command).out)
    interrupt(3, *place)
    broken = run(*command, "--overwrite")
    assert (broken.status, json.loads(broken.out)["partial"]) == (130, True)
    assert json.loads(run(*command, "--resume").out) == unbroken


@pytest.mark.parametrize("call", [4, None])
def test_changed_settings_or_data_are_refused(select, interrupt, tmp_path, call):
    interrupt(call)
    select("--no-estimate")
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    assert "seed was 0 and is now 1" in select("--resume", "--seed", 1).err
    assert "n_neighbors was 5 and is now 3" in select("--resume", "--n-neighbors", 3).err
    pd.read_csv(tmp_path / "table.csv").iloc[1:].to_csv(tmp_path / "table.csv", index=False)
    assert "the data has changed" in select("--resume").err
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before


def test_a_damaged_or_newer_checkpoint_is_named(select, interrupt, tmp_path):
    interrupt(4)
    select()
    path = tmp_path / "run/checkpoint.npz"
    whole, arrays = path.read_bytes(), dict(np.load(path))
    for damaged in (whole[: len(whole) // 2], b"", whole[:900] + b"rot" + whole[903:]):
        path.write_bytes(damaged)
        assert "checkpoint.npz is damaged" in select("--resume").err
    np.savez(path, **arrays | {"format_version": 99})
    assert "format version 99" in select("--resume").err


def test_a_full_disk_spoils_nothing(select, tmp_path, monkeypatch):
    select("--no-estimate")
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    ran = select("--no-estimate", "--overwrite", "--seed", 1)
    assert (ran.status, "No space left" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (9, -9)])
def test_a_real_signal_and_a_resume(run, tmp_path, sent, status):
    X, y = samples.planted(200, 40)
    X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    command = [
        "select",
        str(tmp_path / "table.csv"),
        "--target=y",
        "--evaluations=60000",
        "--no-estimate",
        "--json",
    ]
    unbroken, stored = run(*command, "--out", tmp_path / "unbroken").out, tmp_path / "run/checkpoint.npz"
    eager = "from featurefront.store import checkpoint as c; c._SECONDS_BETWEEN = 0"
    eager += "; import featurefront.cli as f; f.main()"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", eager, *command, "--out", stored.parent], **quiet
    ) as process:
        while process.poll() is None and not (stored.exists() and stored.stat().st_size > 50_000):
            time.sleep(0.005)
        process.send_signal(sent)
    assert process.returncode == status
    assert run(*command, "--out", stored.parent, "--resume").out == unbroken


def test_a_failure_in_the_estimate_does_not_cost_the_search(select, monkeypatch):
    def lose(*arguments):
        raise InputError("The scheduler was lost.")

    unbroken = select().out
    with monkeypatch.context() as patch:
        patch.setattr(nesting, "run_fold", lose)
        broken = select("--overwrite")
    assert (broken.status, "was lost" in broken.err) == (2, True)
    front = pd.DataFrame(json.loads(unbroken)["front"]).drop(columns="expected")
    assert json.loads(broken.out)["front"] == front.to_dict("records")
    assert select("--resume").out == unbroken


def test_resuming_a_finished_run_adds_its_estimate_and_drops_unwanted_rows(select, tmp_path):
    unbroken = select().out
    select("--no-estimate", "--overwrite", "--data")
    assert select("--resume", "--no-data").out == unbroken
    assert load_result(tmp_path / "run").estimate
    assert not (tmp_path / "run/rows.npz").exists()


def test_an_interrupted_refit_leaves_nothing_of_the_earlier_fit(interrupt):
    X, y = samples.planted()
    selector = ParetoSelector(pick="best").fit(X, y)
    interrupt(1)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y[::-1])
    assert not hasattr(selector, "model_")
    with pytest.raises(NotFittedError):
        selector.transform(X)


@pytest.mark.filterwarnings("ignore:The search uses a sample")
def test_ctrl_c_in_the_resampling_keeps_the_finalists_of_a_sample(interrupt):
    X, y = samples.planted()
    selector = ParetoSelector(max_rows=60, cv=3, random_state=0)
    whole = selector.fit(X, y).front_
    interrupt(1, resampling, "select_forward")
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y)
    assert selector.result_.partial
    pd.testing.assert_frame_equal(selector.front_, whole)


def test_an_estimator_is_not_fitted_again_within_a_step(interrupt, tmp_path, monkeypatch):
    X, y = samples.planted(60, 4)
    selector = ParetoSelector("logistic_regression", cv=2, pick="best", random_state=0)
    unbroken = selector.fit(X, y).result_.to_json()
    monkeypatch.setattr(loop, "_SECONDS_OF_A_SLICE", 0)
    calls = interrupt(11, estimator_scorer, "_split_errors")
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y, checkpoint=tmp_path)
    assert selector.fit(X, y, checkpoint=tmp_path).result_.to_json() == unbroken
    assert len(calls) == 15 + 1


def test_other_splits_are_refused(tmp_path):
    X, y = samples.planted()
    first, second = (list(KFold(3, shuffle=True, random_state=seed).split(X)) for seed in (0, 1))
    ParetoSelector(cv=first, pick="best", random_state=0).fit(X, y, checkpoint=tmp_path)
    with pytest.raises(InputError, match="other splits"):
        ParetoSelector(cv=second, pick="best", random_state=0).fit(X, y, checkpoint=tmp_path)


def test_a_search_that_is_past_todays_default_budget_ends_when_it_is_resumed(
    interrupt, tmp_path, monkeypatch
):
    X, y = samples.planted(60, 15)
    selector = ParetoSelector(algorithm="memetic", pick="best", random_state=0)
    interrupt(6)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y, checkpoint=tmp_path)
    count = selector.n_evaluations_
    monkeypatch.setattr(ALGORITHMS["memetic"], "default_budget", 100)
    assert 100 < selector.fit(X, y, checkpoint=tmp_path).n_evaluations_ <= count
