import time

from featurefront import ParetoSelector
from featurefront.problem.problem import Problem

from samples import planted


def test_the_first_scores_take_none_of_max_time(monkeypatch):
    """They wait for the kernel to be compiled, which here takes an hour."""
    now, evaluate = 0.0, Problem.evaluate

    def evaluate_slowly(problem, masks):
        nonlocal now
        now += 1 if now else 3600
        return evaluate(problem, masks)

    monkeypatch.setattr(Problem, "evaluate", evaluate_slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now)
    selector = ParetoSelector(
        algorithm="nsga2", population_size=10, max_time=2.5, pick="best", random_state=0
    )
    result = selector.fit(*planted(60, 40)).result_
    assert (result.stopped_by, result.n_evaluations) == ("max_time", 4 * 10)
