"""The loop that every algorithm runs on."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from featurefront.messages import InputError, check_count
from featurefront.problem.problem import SelectionProblem
from featurefront.problem.space import Masks, Objectives
from featurefront.search.algorithm import Algorithm

_PAIRS_OF_A_SLICE = 2e8  # a fraction of a second, so that the clock and the progress are never stale


@dataclass(frozen=True)
class Limits:
    max_evaluations: int | None = None
    max_time: float | None = None

    def __post_init__(self) -> None:
        if self.max_evaluations is not None:
            check_count("max_evaluations", self.max_evaluations)
        if self.max_time is not None and not (isinstance(self.max_time, Real) and self.max_time > 0):
            raise InputError(f"max_time must be a positive number of seconds; got {self.max_time!r}.")


class Search:
    """Asks, scores and tells until a limit is met. The last batch is cut to fit the budget."""

    def __init__(self, problem: SelectionProblem, algorithm: Algorithm, limits: Limits) -> None:
        self.problem = problem
        self.algorithm = algorithm
        self.limits = limits
        self.budget = limits.max_evaluations or algorithm.default_budget
        self.n_evaluations = 0
        self.stopped_by = ""
        self._deadline = math.inf

    def run(self, observe: Callable[["Search"], None] = lambda search: None) -> None:
        """`observe` is called whenever more subsets have been scored."""
        self._deadline = time.monotonic() + (self.limits.max_time or math.inf)
        while not self.stopped_by:
            bits = self.algorithm.ask()[: None if self.budget is None else self.budget - self.n_evaluations]
            if len(bits):
                self.algorithm.tell(self.problem.scale(self._score(bits, observe)))
            self.stopped_by = self._reason_to_stop() or ("" if len(bits) else "algorithm")

    def _score(self, bits: Masks, observe: Callable[["Search"], None]) -> Objectives:
        step = max(1, int(_PAIRS_OF_A_SLICE / self.problem.scorer.pairs))
        parts = []
        for start in range(0, len(bits), step):
            parts.append(self.problem.evaluate(self.problem.expand(bits[start : start + step])))
            self.n_evaluations += len(parts[-1])
            observe(self)
            if time.monotonic() > self._deadline:
                break
        return np.concatenate(parts)

    def _reason_to_stop(self) -> str:
        if self.problem.is_exhausted:
            return "exhaustion"
        if self.n_evaluations == self.budget:
            return "max_evaluations"
        return "max_time" if time.monotonic() > self._deadline else ""
