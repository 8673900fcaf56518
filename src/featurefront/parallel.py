"""Independent tasks, on this machine's cores or on an active Dask client's cluster."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

import joblib
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from featurefront.messages import InputError

if TYPE_CHECKING:
    from featurefront.cluster import Cluster

_ROWS_WORTH_THREADS = 20_000
_TASKS_OF_A_JOB_IN_A_ROUND = 4

Value = TypeVar("Value")


class Workers:
    """Runs `function(shared, item)` for many items. `shared` is the bulky part, such as a table.

    Other processes take seconds to start, so tasks run in this one until they have taken `seconds_alone`.
    """

    def __init__(self, shared: Any, n_jobs: int, seconds_alone: float = 0) -> None:
        self.shared, self.n_jobs, self._seconds_alone = shared, n_jobs, seconds_alone
        self.cluster = _cluster_for(shared)

    @property
    def count(self) -> int:
        """How many tasks run at a time."""
        return self.cluster.count_threads() if self.cluster else self.n_jobs

    def map(self, function: Callable[[Any, Any], Any], items: Iterable[Any]) -> list[Any]:
        results = dict(self.as_completed(function, items))
        return [results[place] for place in range(len(results))]

    def as_completed(
        self, function: Callable[[Any, Any], Any], items: Iterable[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Each item's place and result, as soon as it is there."""
        if self.cluster:
            yield from self.cluster.as_completed(function, list(items))
            return
        waiting = enumerate(items)
        while self._seconds_alone > 0 and (placed := next(waiting, None)):
            start = time.perf_counter()
            done = _placed(function, self.shared, *placed)
            self._seconds_alone -= time.perf_counter() - start
            yield done
        if not (tasks := [delayed(_placed)(function, self.shared, *placed) for placed in waiting]):
            return
        if joblib.parallel.get_active_backend()[0].supports_return_generator:
            yield from Parallel(self.n_jobs, return_as="generator_unordered", batch_size=1)(tasks)
        else:
            yield from _in_rounds(tasks, self.n_jobs)


def _in_rounds(tasks: list[Any], n_jobs: int) -> Iterator[Any]:
    """For a backend that returns only whole lists, so that results can still be stored along the way."""
    step = _TASKS_OF_A_JOB_IN_A_ROUND * n_jobs
    with Parallel(n_jobs, batch_size=1) as parallel:
        for start in range(0, len(tasks), step):
            yield from parallel(tasks[start : start + step])


def _placed(function: Callable[[Any, Any], Any], shared: Any, place: int, item: Any) -> tuple[int, Any]:
    return place, function(shared, item)


def _cluster_for(shared: Any) -> "Cluster | None":
    if not sys.modules.get("distributed"):  # then there is no client, and Dask need not be installed
        return None
    from featurefront.cluster import Cluster, active_client

    client = active_client()
    return None if client is None else Cluster(client, shared)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the libraries takes milliseconds


def one_blas_thread() -> AbstractContextManager[Any]:
    """Its own threads spin when cores are shared, and their number changes the rounding."""
    return _thread_pools().limit(limits=1, user_api="blas")


def openmp_threads(n_jobs: int) -> AbstractContextManager[Any]:
    """Boosting would take every core for each small fit, and crawls as soon as one is shared."""
    return _thread_pools().limit(limits=n_jobs, user_api="openmp")


def threads_for(n_jobs: int, n_rows: int) -> int:
    """On a short table, threads spend more time waiting for each other than they save."""
    return n_jobs if n_rows > _ROWS_WORTH_THREADS else 1


def in_threads(n_threads: int, function: Callable[..., Value], *items: Iterable[Any]) -> Iterator[Value]:
    """Like `map`, for a function that releases the GIL."""
    if n_threads < 2:
        yield from map(function, *items)
        return
    with ThreadPoolExecutor(n_threads) as threads:
        yield from threads.map(function, *items)


def count_jobs(n_jobs: int | None) -> int:
    """As in joblib: None is 1, -1 is every core, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, or None; got {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))
