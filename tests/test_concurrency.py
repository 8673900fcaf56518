import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import joblib
import pytest

from featurefront import ParetoSelector, assess, run_study
from featurefront.parallel import Workers

import samples

pytestmark = pytest.mark.slow
FIT = ParetoSelector(max_evaluations=500, n_jobs=2, random_state=0).fit


@pytest.fixture(scope="module")
def table_and_result():
    table = samples.planted(400, 14)  # large enough for the kernel to start its threads
    return table, fit(*table)


def fit(X, y):
    return ParetoSelector(max_evaluations=500, n_jobs=2, random_state=0).fit(X, y).result_.to_json()


def test_fits_in_threads(table_and_result):
    table, expected = table_and_result
    with ThreadPoolExecutor(3) as pool:
        assert [future.result(120) for future in [pool.submit(fit, *table) for _ in range(3)]] == [
            expected
        ] * 3


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_fit_in_a_child_of_a_process_that_has_fitted(table_and_result, method):
    table, expected = table_and_result
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(FIT, *table).result(120).result_.to_json() == expected


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_joblibs_multiprocessing_backend(n_jobs):
    def work(n_jobs):
        table = samples.planted(n_features=4)  # 15 subsets, which take more than one round
        selector = ParetoSelector("logistic_regression", cv=2, pick="best", n_jobs=n_jobs, random_state=0)
        study = run_study({"t": table}, ["nsga2"], seeds=2, max_evaluations=100, n_jobs=n_jobs)
        return (
            selector.fit(*table).result_.to_json(),
            assess(selector, *table, cv=2).to_json(),
            study.runs.drop(columns=["seconds", "cpu_seconds"]).to_json(),
        )

    with joblib.parallel_config("multiprocessing"):
        forked = work(n_jobs)
    assert forked == work(1)


def test_fits_in_joblib_workers(table_and_result):
    table, expected = table_and_result
    fitted = joblib.Parallel(2, timeout=120, max_nbytes=100)(joblib.delayed(FIT)(*table) for _ in range(2))
    assert [each.result_.to_json() for each in fitted] == [expected] * 2


@pytest.mark.parametrize(("seconds", "n_alone"), [(0, 0), (1e-12, 1), (1e6, 3)])
def test_tasks_stay_in_this_process_until_they_have_taken_their_time(seconds, n_alone):
    processes = Workers(None, 2, seconds).map(lambda shared, item: os.getpid(), range(3))
    assert [each == os.getpid() for each in processes] == [place < n_alone for place in range(3)]
