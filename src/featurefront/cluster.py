"""Tasks on a Dask cluster. Dask does all the scheduling.

joblib's Dask backend scatters large arguments, and scattered data dies with its worker. Here the table goes
in a worker plugin instead: the scheduler keeps it, and sends it once to each worker, also to a later one.
"""

import uuid
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

import distributed
from threadpoolctl import threadpool_limits

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError

_SECONDS_TO_CONNECT = 5


class _Holder(distributed.WorkerPlugin):
    def __init__(self, shared: Any) -> None:
        self.shared = shared


class Cluster:
    def __init__(self, client: distributed.Client, shared: Any) -> None:
        self._client, self._shared, self._name = client, shared, ""

    def count_threads(self) -> int:
        with _reporting_failure():
            return max(1, sum(self._client.nthreads().values()))

    def as_completed(
        self, function: Callable[[Any, Any], Any], items: list[Any]
    ) -> Iterator[tuple[int, Any]]:
        if not items:
            return
        with _reporting_failure():
            name = self._name or self._send()
            futures = [self._client.submit(_run, function, name, item, pure=False) for item in items]
            places = {future.key: place for place, future in enumerate(futures)}
            for future in distributed.as_completed(futures):
                if future.status == "error" and not isinstance(future.exception(), distributed.KilledWorker):
                    break
                yield places[future.key], future.result()
            else:
                return
        future.result()  # raises the task's own error, out here where it is not taken for the cluster's

    def _send(self) -> str:
        self._name = f"featurefront-{uuid.uuid4().hex}"
        self._client.register_plugin(_Holder(self._shared), name=self._name)
        weakref.finalize(self, _withdraw, self._client, self._name)
        return self._name


def _run(function: Callable[[Any, Any], Any], name: str, item: Any) -> Any:
    holder: Any = distributed.get_worker().plugins[name]
    # Dask already runs a task on each of a worker's threads. The limit is the whole process's, so it stays.
    threadpool_limits(1)
    return function(holder.shared, item)


def _withdraw(client: distributed.Client, name: str) -> None:
    if client.status == "running":
        with suppress(OSError):
            client.unregister_worker_plugin(name)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"The cluster lacks {error.name}. Install the same packages there as here."
        ) from error
    except distributed.KilledWorker as error:
        raise InputError("One task killed several workers. They may have too little memory.") from error
    except (OSError, CancelledError) as error:
        raise InputError("The connection to the Dask scheduler was lost.") from error


def active_client() -> distributed.Client | None:
    """The user's client. A task never uses one: it would wait for the very workers that it occupies."""
    with suppress(ValueError):
        distributed.get_worker()
        return None
    with suppress(ValueError):
        client = distributed.default_client()
        return client if client.status == "running" else None  # one that failed to connect lingers
    return None


def connect(address: str) -> distributed.Client:
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address!r}. Check that it runs, and that the address has the "
            "form tcp://HOST:PORT."
        ) from error
    if not client.nthreads():
        notify(Finding("no_workers", facts={"address": address}))
    return client
