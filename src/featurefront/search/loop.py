"""The loop that every algorithm runs on."""

import hashlib
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TypedDict

import msgspec
import numpy as np

from featurefront.arrays import State, prefixed, under
from featurefront.messages import InputError, check_count
from featurefront.problem.front import hypervolume
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks, Objectives
from featurefront.search.algorithm import Algorithm
from featurefront.search.interrupting import holding_interrupts

_SECONDS_OF_A_SLICE = 0.1  # so that the clock and the progress are never stale
_USUAL_SIZE = 15
_LEAST_FOR_A_BIT, _LEAST_BUDGETS = 25, (300, 2000)
_SHARE_OF_A_RERUN = 1 / 3

Observer = Callable[["Search"], None]


class Progress(TypedDict):
    """The front after some evaluations."""

    evaluations: int
    error: float
    hypervolume: float


@dataclass(frozen=True)
class Limits:
    max_evaluations: int | None = None
    max_time: float | None = None
    patience: int | None = None  # evaluations that may pass without a change in the front
    stop_when_exhausted: bool = True
    is_rerun: bool = False  # for an estimate, which a longer search would hardly change

    def __post_init__(self) -> None:
        for name in ("max_evaluations", "patience"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        if self.max_time is not None and not (isinstance(self.max_time, Real) and self.max_time > 0):
            raise InputError(f"max_time must be a positive number of seconds; got {self.max_time!r}.")


class Search:
    """Asks, scores and tells until a limit is met. The last batch is cut to fit the budget."""

    def __init__(self, problem: Problem, algorithm: Algorithm, limits: Limits) -> None:
        self.problem = problem
        self.algorithm = algorithm
        self.limits = limits
        self.budget = limits.max_evaluations or default_budget(problem, type(algorithm), limits.is_rerun)
        self.n_evaluations = 0
        self.stopped_by = ""
        self.convergence: list[Progress] = []  # the front, at evaluations that grow by a fifth
        self._deadline = math.inf
        self._last_front, self._last_change = "", 0

    def run(self, observe: Observer = lambda search: None, keep: Observer = lambda search: None) -> None:
        """`observe` is called whenever more subsets have been scored, and `keep` between two steps."""
        self._deadline = math.inf
        with holding_interrupts() as raise_held:
            while not self.stopped_by:
                raise_held()
                self._step(observe)
                keep(self)

    def _step(self, observe: Observer) -> None:
        bits = self.algorithm.ask()[: self._n_left]
        if len(bits):
            self.algorithm.tell(self._scaled(self._score(bits, observe)))
        self.stopped_by = self._reason_to_stop() or ("" if len(bits) else "algorithm")
        self._note_progress()

    @property
    def _n_left(self) -> int | None:
        """A resumed search may have had a larger default budget."""
        return None if self.budget is None else max(0, self.budget - self.n_evaluations)

    @property
    def is_exact(self) -> bool:
        return self.problem.is_exhausted or self.algorithm.has_proof

    def state(self) -> State:
        """All that a search needs to go on from between two steps."""
        own = [self.n_evaluations, self.stopped_by, self.convergence, self._last_front, self._last_change]
        parts = prefixed("problem.", self.problem.state()) | prefixed("algorithm.", self.algorithm.state())
        return {"loop": np.array(json.dumps(own)), **parts}

    def restore(self, state: State) -> None:
        own = msgspec.json.decode(state["loop"].item(), type=tuple[int, str, list[Progress], str, int])
        self.n_evaluations, self.stopped_by, self.convergence, self._last_front, self._last_change = own
        self.problem.restore(under("problem.", state))
        self.algorithm.restore(under("algorithm.", state))

    def _note_progress(self) -> None:
        last = self.convergence[-1]["evaluations"] if self.convergence else 0
        if self.n_evaluations > (last if self.stopped_by else 1.2 * last):
            points = self.problem.front().objectives
            self.convergence.append(
                {
                    "evaluations": self.n_evaluations,
                    "error": float(points[:, self.problem.error_axis].min()),
                    "hypervolume": round(hypervolume(self.problem.scale(points)), 12),
                }
            )

    def _score(self, bits: Masks, observe: Observer) -> Objectives:
        scorer = self.problem.scorer
        step = scorer.n_workers * max(
            1, int(_SECONDS_OF_A_SLICE / scorer.seconds(np.count_nonzero(bits) / len(bits)))
        )
        evaluate = self.problem.evaluate if self.algorithm.repeats else self.problem.evaluate_new
        parts = []
        for start in range(0, len(bits), step):
            parts.append(evaluate(self.problem.expand(bits[start : start + step])))
            self.n_evaluations += len(parts[-1])
            observe(self)
            if self._deadline == math.inf:  # max_time starts here, as the first scores may need compiling
                self._deadline = time.monotonic() + (self.limits.max_time or math.inf)
            if time.monotonic() > self._deadline:
                break
        return np.concatenate(parts)

    def _scaled(self, objectives: Objectives) -> Objectives:
        scaled = self.problem.scale(objectives)
        if not self.algorithm.tuning.scale_n_features and "n_features" in self.problem.objectives:
            axis = self.problem.objectives.index("n_features")
            scaled[:, axis] = objectives[:, axis]
        return scaled

    def _has_stalled(self) -> bool:
        if self.limits.patience is None:
            return False
        front = hashlib.sha256(self.problem.front().objectives.tobytes()).hexdigest()
        if front != self._last_front:
            self._last_front, self._last_change = front, self.n_evaluations
        return self.n_evaluations - self._last_change >= self.limits.patience

    def _reason_to_stop(self) -> str:
        if self.limits.stop_when_exhausted and self.problem.is_exhausted:
            return "exhaustion"
        if self.algorithm.has_proof:
            return "proof"
        if self._n_left == 0:
            return "max_evaluations"
        if self.problem.memory.is_full or self.algorithm.is_full:
            return "memory"
        if self._has_stalled():
            return "patience"
        return "max_time" if time.monotonic() > self._deadline else ""


def default_budget(problem: Problem, algorithm: type[Algorithm], is_rerun: bool = False) -> int | None:
    """The algorithm's own; with an estimator, which is far slower, what a nominal minute buys."""
    if algorithm.default_budget is None:
        return None
    if problem.scorer.is_slow:
        return int(np.clip(round(60 / problem.scorer.seconds(1), -2), 100, 1000))
    if algorithm.default_seconds is None:
        return algorithm.default_budget
    affordable = min(
        algorithm.default_seconds / problem.scorer.seconds(_USUAL_SIZE), algorithm.default_budget
    )
    least = min(np.clip(_LEAST_FOR_A_BIT * problem.space.n_bits, *_LEAST_BUDGETS), algorithm.default_budget)
    return int(max(round(affordable * (_SHARE_OF_A_RERUN if is_rerun else 1), -2), least))
