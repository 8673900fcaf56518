"""What cheap models say about a problem whose own score is slow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from featurefront.arrays import Rows
from featurefront.learners.additive.learner import AdditiveLearner
from featurefront.problem.hints import gather_hints, paired_bits, shortlist
from featurefront.problem.problem import Problem
from featurefront.problem.trainer import Trainer
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.beam import Beam
from featurefront.search.algorithms.racing import Proposals, Track
from featurefront.search.loop import Limits, Search

_MOST_PERMUTED = 40


def track_of(problem: Problem, n_evaluations: int | None) -> Track:
    """By default it spends a little less than recursive elimination would on a narrow table."""
    objectives = problem.objectives
    return Track(
        propose=lambda: _propose(problem),
        first_errors=lambda bits, count: problem.scorer.first_errors(problem.expand(bits), count),
        known_objectives=lambda bits: problem.scale(problem.known_objectives(problem.expand(bits))),
        n_splits=len(problem.splits),
        error_axis=problem.error_axis,
        size_axis=objectives.index("n_features") if "n_features" in objectives else -1,
        n_evaluations=n_evaluations or int(np.clip(0.8 * problem.space.n_bits, 10, 22)),
    )


def _propose(problem: Problem) -> Proposals:
    method = replace(problem.trainer.method, learner=AdditiveLearner(seed=problem.seed), scoring=None)
    twin = Problem(problem.subsets, Trainer(problem.data, method, problem.constraints.usable))
    beam = Beam(
        twin.space,
        len(twin.objectives),
        np.random.default_rng(0),
        Tuning(),
        promising := shortlist(twin),
        twin.error_axis,
        None,
        paired_bits(twin),
    )
    Search(twin, beam, Limits()).run()
    masks, objectives, _ = twin.front()
    front = problem.constraints.bits_of(masks[np.argsort(objectives[:, twin.error_axis], kind="stable")])
    bests = front[np.unique(problem.space.totals(front), return_index=True)[1]]
    # A bit ranks by how many of the sizes' best subsets have it.
    fast = promising[np.argsort(-bests.sum(axis=0)[promising], kind="stable")]
    return Proposals(_eliminate(problem, fast), fast, front)


def _eliminate(problem: Problem, fast: Rows) -> Rows:
    """The bits by how long they outlast the dropping of the least important. Each fit steadies the next."""
    every = left = np.arange(problem.space.n_bits)
    dropped, worth = [], np.zeros(len(every))
    while len(left) > 1:
        mask = problem.expand(np.isin(every, left)[None])[0]
        if (importances := problem.scorer.importances(mask, may_permute=len(left) <= _MOST_PERMUTED)) is None:
            if len(left) <= _MOST_PERMUTED:
                return fast
            # Neighbours see columns that act together, which the additive model does not.
            order = pd.unique(np.column_stack([fast, np.argsort(gather_hints(problem).ranks)]).ravel())
            left, dropped = order[:_MOST_PERMUTED], [order[_MOST_PERMUTED:]]
            continue
        own = problem.constraints.per_bit(importances, np.add)
        worth = worth / 2 + own / (np.abs(own).sum() or 1)
        order = left[np.lexsort((np.argsort(fast)[left], -worth[left].round(9)))]
        left, rest = np.split(order, [int(len(left) * (0.5 if len(left) > 60 else 0.75))])
        dropped.append(rest)
    return np.concatenate([left, *dropped[::-1]])
