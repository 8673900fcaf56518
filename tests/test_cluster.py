"""Against a real scheduler and worker processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
from unittest.mock import patch

import dask
import distributed
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from featurefront import InputError, ParetoClassifier, ParetoSelector, assess, run_study
from featurefront.parallel import Workers

import samples

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "silence_logs": 50}
    # Without a dashboard, the scheduler would still take port 8787, which another cluster may have.
    options |= {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    # Dask sets these to 1, which would hide whether we limit a task's threads.
    threads = {f"{library}_NUM_THREADS": 2 for library in ("OMP", "MKL", "OPENBLAS")}
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": threads}),
        patch.dict(os.environ),  # Dask sets them in this process too
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
    ):
        yield cluster.scheduler_address


def count_tasks(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def on_cluster(address, work):
    """The work's result, which must have come from the workers."""
    with distributed.Client(address) as client:
        before, result = count_tasks(client), work()
        assert count_tasks(client) > before
        assert not any(
            name.startswith("featurefront")
            for names in client.run(lambda dask_worker: [*dask_worker.plugins]).values()
            for name in names
        )
        return result


def test_outer_folds_give_the_local_result(address):
    def work():
        return assess(ParetoSelector(random_state=0, n_jobs=2), *samples.planted()).to_json()

    assert on_cluster(address, work) == work()


def test_resamples_give_the_local_result(address):
    def work():
        return assess(ParetoClassifier(random_state=0), *samples.graded(), resamples=4).evidence["stability"]

    assert on_cluster(address, work) == work()


def test_subsets_of_a_slow_estimator_give_the_local_result(address):
    def work():
        return (
            ParetoSelector("logistic_regression", cv=3, random_state=0)
            .fit(*samples.planted(n_features=4))
            .front_
        )

    pd.testing.assert_frame_equal(on_cluster(address, work), work())


def test_the_command_line_reaches_a_scheduler(run, address, clinic_file):
    command = [
        "select",
        clinic_file,
        "--target",
        "readmitted",
        "--evaluations",
        200,
        "--pick",
        "best",
        "--json",
    ]
    with distributed.Client(address, set_as_default=False) as watcher:
        before, remote = count_tasks(watcher), run(*command, "--scheduler", address)
        assert count_tasks(watcher) == before + 5
    assert remote.out == run(*command).out


def test_a_model_and_its_estimate_give_the_local_result(address):
    def work():
        return assess(ParetoClassifier(), *samples.graded(), cv=2).to_json()

    assert on_cluster(address, work) == work()


@pytest.mark.parametrize("kind", [FileNotFoundError, ConnectionError, ModuleNotFoundError])
@pytest.mark.slow
def test_a_scorers_own_error_is_reported_as_itself(address, kind):
    def scoring(estimator, X, y):
        raise kind("no prices")

    with distributed.Client(address), pytest.raises(kind, match="no prices"):
        ParetoSelector(scoring=scoring, cv=2).fit(*samples.planted(n_features=2))


def test_a_cancelled_task_is_a_lost_connection(address, monkeypatch):
    def cancelled(futures):
        client.cancel(futures)
        return futures

    monkeypatch.setattr(distributed, "as_completed", cancelled)
    with distributed.Client(address) as client, pytest.raises(InputError, match="was lost"):
        Workers(1, n_jobs=1).map(max, [2])


def test_the_table_travels_once_a_worker(address):
    def look(shared, item):
        return os.getpid(), id(shared)

    with distributed.Client(address):
        workers = Workers(list(range(1000)), n_jobs=8)
        seen = {*workers.map(look, range(20)), *workers.map(look, range(20))}
        assert workers.count == 4
    assert len(seen) == len({process for process, _ in seen}) <= 2


@pytest.mark.parametrize("overlapping", [False, True])
def test_tasks_get_one_thread(address, overlapping):
    def look(shared, item):
        return max(pool["num_threads"] for pool in threadpool_info())

    with distributed.Client(address):
        workers = Workers(None, n_jobs=8)
        batches = [range(40)] if overlapping else [[0]] * 4
        assert {threads for batch in batches for threads in workers.map(look, batch)} == {1}


def test_a_study_survives_a_killed_worker(address, tmp_path):
    parent, marker = os.getpid(), tmp_path / "killed"

    def deadly(problem):
        if os.getpid() != parent and problem.seed == 2 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        problem.evaluate([[True] * problem.n_features])

    def work():
        study = run_study({"t": samples.planted()}, ["nsga2", deadly], seeds=5, max_evaluations=300, n_jobs=1)
        return study.runs.drop(columns=["seconds", "cpu_seconds"])

    with distributed.Client(address):
        remote = work()
    assert marker.exists()
    pd.testing.assert_frame_equal(remote, work())


@pytest.mark.slow
def test_an_unreachable_scheduler_is_named(run, clinic_file, monkeypatch):
    monkeypatch.setattr("featurefront.cluster._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "what://is this"):
            ran = run("select", clinic_file, "--target", "readmitted", "--scheduler", address)
            assert (ran.status, "Cannot reach a Dask scheduler" in ran.err) == (2, True)


@pytest.mark.slow
def test_without_dask_only_the_scheduler_is_refused(clinic_file):
    hidden = (
        "import sys; sys.modules.update(dask=None, distributed=None); import featurefront.cli as f; f.main()"
    )
    command = [
        sys.executable,
        "-c",
        hidden,
        "select",
        clinic_file,
        "--target=readmitted",
        "--evaluations=50",
        "--pick=best",
    ]
    assert subprocess.run(command, capture_output=True).returncode == 0
    refused = subprocess.run([*command, "--scheduler=tcp://127.0.0.1:1"], capture_output=True, text=True)
    assert (refused.returncode, "featurefront[cluster]" in refused.stderr) == (2, True)
