"""One run: a search on the training rows, and its fronts scored again on the test rows."""

import math
import time
from collections.abc import Callable
from functools import cache

import numpy as np

from featurefront.estimators.selection_problem import SelectionProblem
from featurefront.findings.notices import noticing
from featurefront.problem.front import Archive, Front
from featurefront.problem.space import Masks, Objectives
from featurefront.search.algorithms.exhaustive import can_enumerate
from featurefront.search.catalog import resolve
from featurefront.search.loop import Search
from featurefront.study.contenders import Contender
from featurefront.study.custom import BudgetedProblem, run_custom
from featurefront.study.indicators import hypervolume, log_hypervolume
from featurefront.study.plan import Settings
from featurefront.study.runs import Curve, FrontRecord, Key, Run
from featurefront.study.tables import SplitProblem, StudyTable, prefixing_messages
from featurefront.workflow.strategies import FrontSearch

ENUMERATION = Contender("exhaustive")
_POINTS_A_DECADE = 8


def perform(key: Key, table: StudyTable, contender: Contender, settings: Settings) -> Run:
    """It depends on its arguments alone and writes nothing, so it can run in any process."""
    place = f"Table {key.table!r}, seed {key.seed}, {key.algorithm or 'the exact front'}"
    with prefixing_messages(place), noticing(silent=True):  # `check_table` gives the notices, once a table
        split = table.split(key.seed, settings, contender.objectives)
        problem = split.problem
        if isinstance(contender.algorithm, str):
            _load_compiled_code(resolve(contender.algorithm, problem, contender.limits))
        recorder = _Recorder(problem)
        population, n_evaluations = _search(problem, contender, recorder.observe)
        recorder.record(n_evaluations)
        all_features = problem.expand(np.ones((1, problem.space.n_bits), bool))
        return Run(
            *key,
            n_evaluations=int(n_evaluations),
            n_subsets=int(problem.n_subsets),
            seconds=recorder.seconds,
            cpu_seconds=recorder.cpu_seconds,
            all_features_test_error=float(problem.held_out_errors(*split[1:], all_features)[0]),
            all=_tested(split, problem.front()),
            population=None if population is None else _tested(split, _front_of(problem, population)),
            curve=Curve(*np.array(list(recorder.curve.values())).T.tolist()),
        )


def check_table(table: StudyTable, contenders: list[Contender], seed: int, settings: Settings) -> bool:
    """Give a table's notices and refusals before any run. Returns whether it can be enumerated."""
    with prefixing_messages(f"Table {table.name!r}, training rows of seed {seed}"):
        problem = table.split(seed, settings).problem
        for contender in contenders:
            if contender.algorithm == ENUMERATION.algorithm:
                _start(problem, contender)
        return can_enumerate(problem)


def _start(problem: SelectionProblem, contender: Contender) -> Search:
    return FrontSearch(contender.tuning, contender.limits, str(contender.algorithm)).start(problem)


def _search(
    problem: SelectionProblem, contender: Contender, observe: Callable[[int], None]
) -> tuple[Masks | None, int]:
    """The final population, as bits, and the number of evaluations."""
    if callable(contender.algorithm):
        budgeted = BudgetedProblem(problem, contender, observe)
        return run_custom(contender.algorithm, budgeted), budgeted.n_evaluations
    search = _start(problem, contender)
    search.run(lambda search: observe(search.n_evaluations))
    return search.algorithm.population(), search.n_evaluations


@cache
def _load_compiled_code(algorithm: str) -> None:
    """A tiny search, long enough to converge, so that a process's first run is not timed with the loading."""
    problem = SelectionProblem(np.random.default_rng(0).random((50, 8)), np.arange(50) % 2)
    _start(problem, Contender(algorithm, max_evaluations=3000)).run()


def _front_of(problem: SelectionProblem, population: Masks) -> Front:
    masks = problem.expand(np.unique(population, axis=0))
    archive = Archive(len(problem.feature_names), len(problem.objectives))
    archive.add(masks, problem.measure(masks))
    return archive.front()


def _measured(problem: SelectionProblem, front: Front) -> Objectives:
    """Error, n_features and missing, whichever of them the search saw."""
    errors = front.objectives[:, problem.objectives.index("error")]
    return np.column_stack([errors, front.masks.sum(axis=1), problem.gaps.missing(front.masks)])


def _tested(split: SplitProblem, front: Front) -> FrontRecord:
    train = _measured(split.problem, front)
    errors = split.problem.held_out_errors(split.X_test, split.y_test, front.masks)
    features = [np.flatnonzero(mask).tolist() for mask in front.masks]
    return FrontRecord(features, train.tolist(), np.column_stack([errors, train[:, 1:]]).tolist())


class _Recorder:
    """Follows the front's HV at log-spaced counts of evaluations. Its own work is kept off the clocks."""

    def __init__(self, problem: SelectionProblem) -> None:
        self.curve: dict[int, list[float]] = {}
        self.seconds = self.cpu_seconds = 0.0
        self._problem = problem
        self._next_mark = 1.0
        self._resumed = time.perf_counter(), time.thread_time()

    def observe(self, n_evaluations: int) -> None:
        if n_evaluations >= self._next_mark and self._problem.n_subsets:
            self.record(n_evaluations)
            step = math.floor(_POINTS_A_DECADE * math.log10(n_evaluations)) + 1
            self._next_mark = 10 ** (step / _POINTS_A_DECADE)

    def record(self, n_evaluations: int) -> None:
        self.seconds += time.perf_counter() - self._resumed[0]
        self.cpu_seconds += time.thread_time() - self._resumed[1]
        points, width = _measured(self._problem, self._problem.front()), len(self._problem.feature_names)
        volumes = hypervolume(points, width), log_hypervolume(points, width)
        self.curve[n_evaluations] = [n_evaluations, self.seconds, *volumes]
        self._resumed = time.perf_counter(), time.thread_time()
