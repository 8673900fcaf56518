"""A run of NSGA-III with 100,000 evaluations on arrhythmia, beside pymoo with `cross_val_score` and a memo.

The peer's run would take many minutes. So pymoo runs in full on fast scores, which gives its loop's time
and the subsets that it asks for; `cross_val_score` is timed on a sample of those, and scaled.
"""

import time

import numpy as np
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.optimize import minimize
from pymoo.util.ref_dirs import get_reference_directions

from featurefront import ParetoSelector, SelectionProblem

import common

BUDGET, SAMPLE = 100_000, 300


class Recorded(Problem):
    def __init__(self, problem):
        super().__init__(n_var=len(problem.feature_names), n_obj=3, xl=0, xu=1)
        self.problem, self.distinct, self.scoring_seconds = problem, {}, 0.0

    def _evaluate(self, genes, out):
        masks = genes >= 0.6
        self.distinct.update((mask.tobytes(), mask) for mask in masks if mask.any())
        start = time.perf_counter()
        out["F"] = self.problem.evaluate(masks)
        self.scoring_seconds += time.perf_counter() - start


def peer_seconds(X, y):
    recorded = Recorded(SelectionProblem(X, y))
    lattice = get_reference_directions("das-dennis", 3, n_partitions=12)
    algorithm = NSGA3(lattice, crossover=SBX(eta=20, prob=1))
    loop = common.seconds(lambda: minimize(recorded, algorithm, ("n_eval", BUDGET), seed=0))
    matrix, distinct = common.prepared(X), list(recorded.distinct.values())
    sample = np.random.default_rng(0).choice(len(distinct), SAMPLE, replace=False)
    splits = recorded.problem.splits
    timed = sum(common.seconds(common.sklearn_error, matrix[:, distinct[each]], y, splits) for each in sample)
    return loop - recorded.scoring_seconds, timed / SAMPLE * len(distinct), len(distinct)


def own_seconds(X, y, n_jobs):
    selectors = [
        ParetoSelector(algorithm="nsga3", pick="best", n_jobs=n_jobs, random_state=seed) for seed in range(5)
    ]
    return np.median([common.seconds(selector.fit, X, y) for selector in selectors])


def main():
    X, y = common.arrhythmia()
    ParetoSelector(algorithm="nsga3", max_evaluations=500).fit(X, y)
    file = common.data_folder() / "paper/arrhythmia.data"
    command = common.featurefront("select", file, "--target=last", "--algorithm=nsga3", "--no-estimate")
    one, two = own_seconds(X, y, 1), own_seconds(X, y, 2)
    loop, scoring, n_distinct = peer_seconds(X, y)
    peer = f"{loop + scoring:.0f} s: loop {loop:.0f} s, {n_distinct:,} subsets {scoring:.0f} s (scaled)"
    common.print_table(
        ["Run", "Time"],
        [
            ["pymoo, `cross_val_score` and a memo, one thread", peer],
            ["`ParetoSelector.fit`, one thread", f"{one:.1f} s ({(loop + scoring) / one:.0f}x)"],
            ["`ParetoSelector.fit`, two threads", f"{two:.1f} s"],
            ["`featurefront select --no-estimate`, start to end, every core", command.cost],
        ],
    )


if __name__ == "__main__":
    main()
