"""Forward selection, repeated on resamples of the rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from featurefront.arrays import Rows
from featurefront.findings.notices import noticing
from featurefront.learners.neighbors.learner import NeighborsLearner
from featurefront.messages import InputError
from featurefront.problem.hints import leading_bits
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks
from featurefront.problem.tall import on_rows, some_rows
from featurefront.problem.trainer import Trainer
from featurefront.targets.classes import Classes

N_RESAMPLES = 20
SMOOTH_SCORING = "neg_brier_score"  # accuracy moves in steps of a row, so it ties and follows noise
_SHARE_OF_ROWS = 0.5  # larger samples overlap more, and agree on chance patterns too
_MOST_ROWS = 1000
_MOST_CANDIDATES = 40
_MOST_PAIRS = 8
_MOST_STEPS = 25
_PATIENCE = 3


def fast_enough(problem: Problem) -> Problem:
    """The same subsets under their own learner if it can be resampled, or else k-NN on the strata."""
    if problem.trainer.learner.resamples:
        return problem
    target, splits = problem.data.target, problem.splits
    data = replace(
        problem.data, target=Classes(target.name, target.strata, np.arange(target.strata.max() + 1))
    )
    learner = NeighborsLearner(n_neighbors=min(5, *(len(split.train) for split in splits)))
    method = replace(problem.trainer.method, learner=learner, scoring=None, cv=splits)
    return Problem(problem.subsets, Trainer(data, method, problem.constraints.usable))


def resample(problem: Problem, show: Callable[[int], None]) -> list[list[int]]:
    """For each resample, the bits that it chose, in the order in which it took them."""
    rng, selections = np.random.default_rng([problem.seed, 2]), []
    most_rows = np.clip(len(problem.data) // 5, _MOST_ROWS, 2 * _MOST_ROWS)
    n_rows = min(round(_SHARE_OF_ROWS * len(problem.data)), most_rows)
    for done in range(1, N_RESAMPLES + 1):
        rows = some_rows(problem, n_rows, rng, problem.data.groups, _SHARE_OF_ROWS)
        selections.append(select_forward(refolded(problem, rows, rng)))
        show(done)
    return selections


def refolded(problem: Problem, rows: Rows, rng: np.random.Generator) -> Problem:
    """The problem on some rows, in new folds."""
    seed = int(rng.integers(2**31))
    with noticing(silent=True):
        try:
            return on_rows(problem, rows, 10, seed, SMOOTH_SCORING)
        except InputError:  # too few rows or groups to spare any
            return on_rows(problem, np.arange(len(problem.data)), problem.splits, seed, SMOOTH_SCORING)


def select_forward(problem: Problem) -> list[int]:
    """The second step also tries the pairs that interact, since neither of them would be taken alone."""
    space = problem.space
    candidates, pairs = leading_bits(problem, max(_MOST_CANDIDATES, space.least))
    bits: list[int] = []
    best, lowest = bits, np.inf
    while lowest == np.inf or len(bits) < min(_MOST_STEPS, len(best) + _PATIENCE):
        trials = [[*bits, bit] for bit in candidates.tolist() if bit not in bits]
        trials += pairs[:_MOST_PAIRS].tolist() if len(bits) == 1 else []
        trials = [trial for trial in trials if space.sizes[trial].sum() <= space.most]
        if not trials:
            break
        errors = problem.scorer.errors(problem.expand(as_masks(trials, space.n_bits)))
        bits = trials[errors.argmin()]
        if errors.min() < lowest and space.sizes[bits].sum() >= space.least:
            best, lowest = bits, errors.min()
    return best or bits


def as_masks(subsets: Sequence[Any], n_bits: int) -> Masks:
    masks = np.zeros((len(subsets), n_bits), bool)
    for mask, bits in zip(masks, subsets, strict=True):
        mask[bits] = True
    return masks
