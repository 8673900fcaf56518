"""Independent tasks, on this machine's cores."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any

import joblib
from sklearn.utils.parallel import Parallel, delayed

from featurefront.messages import InputError


class Workers:
    """Runs `function(shared, item)` for many items. `shared` is the bulky part, such as a table."""

    def __init__(self, shared: Any, n_jobs: int) -> None:
        self.shared = shared
        self.n_jobs = n_jobs

    def map(self, function: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """The results, in the order of the items."""
        tasks = (delayed(function)(self.shared, item) for item in items)
        return Parallel(self.n_jobs, return_as="generator")(tasks)


def count_jobs(n_jobs: int | None) -> int:
    """As in joblib: None is 1, -1 is every core, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, or None; got {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))
