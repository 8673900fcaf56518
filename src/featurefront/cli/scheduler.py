"""The option that sends work to a cluster."""

import logging
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Annotated, Any

from typer import Option

from featurefront.messages import InputError

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the work to this Dask scheduler's cluster.")
]


def connected(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install 'featurefront[cluster]'.")
    from featurefront.cluster import connect

    # A lost scheduler gets our message, not Dask's traceback.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return connect(scheduler)
