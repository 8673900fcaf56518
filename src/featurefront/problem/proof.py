"""A problem, put to a scorer that can rule out subsets without scoring them."""

import numpy as np

from featurefront.arrays import Masks
from featurefront.learners.learner import Proof
from featurefront.problem.objectives import OBJECTIVES
from featurefront.problem.problem import Problem

_SUBSETS_SURELY_PROVEN = 2**23
_MOST_FEATURES, _MOST_FEATURES_TRIED = 400, 32
_WORK_OF_A_TRY = 4e8  # about a tenth of a second


def can_try_proof(problem: Problem) -> bool:
    n_features, space = problem.constraints.usable.sum(), problem.space
    has_bounds = problem.scorer.is_monotone and set(problem.objectives) <= set(OBJECTIVES)
    is_small = n_features <= _MOST_FEATURES and space.count <= _SUBSETS_SURELY_PROVEN
    return bool(has_bounds and space.is_plain and (is_small or n_features <= _MOST_FEATURES_TRIED))


def find_contenders(problem: Problem) -> Masks | None:
    """As bits, every subset that the present front does not beat; None if bounds cannot settle that."""
    kept, space = problem.constraints.kept, problem.space
    free = np.flatnonzero(problem.constraints.usable & ~kept)
    features, front = np.concatenate([np.flatnonzero(kept), free]), problem.front()
    names = [name for name in problem.objectives if name not in ("error", "incomplete_rows")]
    singles = features[:, None] == np.arange(len(kept))
    measured = np.array(
        [problem.free_objectives.measure(name, np.vstack([singles, front.masks])) for name in names]
    )
    measured = measured.reshape(len(names), len(singles) + len(front.masks)).T.astype(float)
    measured /= np.maximum(measured.max(axis=0), 1e-300)
    counts_rows = "incomplete_rows" in problem.objectives
    incomplete = problem.gaps.incomplete_share(front.masks) * counts_rows
    proof = Proof(
        features=features,
        n_kept=int(kept.sum()),
        least=int(kept.sum() + space.least),
        most=int(kept.sum() + space.most),
        increments=measured[: len(features)],
        gaps=problem.gaps.words(features)[:, : None if counts_rows else 0],
        weights=problem.gaps.weights,
        known=np.column_stack(
            [front.objectives[:, problem.error_axis], incomplete, measured[len(features) :]]
        ),
        most_work=np.inf if space.count <= _SUBSETS_SURELY_PROVEN else _WORK_OF_A_TRY,
    )
    found = problem.scorer.contenders(proof)
    return None if found is None else found[:, proof.n_kept :]
