"""How far resamples agree, and which features stand in for each other."""

from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.problem.hints import sample_matrix
from featurefront.problem.problem import Problem

LEAST_ASSOCIATION = 0.8
_ASSOCIATION_OF_A_COPY, _FEW_ROWS = 0.999, 0.01
_LEAST_SHARED_ROWS = 15
_MOST_STAND_INS = 5  # of one feature


class StandIn(NamedTuple):
    feature: int
    other: int
    association: float


def nogueira_index(selections: Masks) -> float | None:
    """1 if all the selections are equal, and near 0 if they are random; undefined if all are full or empty.

    After Nogueira, Sechidis and Brown (2018), On the Stability of Feature Selection Algorithms.

    >>> nogueira_index(np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool))
    0.0
    """
    share = selections.mean() if selections.size else 0.0
    if share in (0, 1):
        return None
    return round(float(1 - selections.var(axis=0, ddof=1).mean() / (share * (1 - share))), 12)


def find_stand_ins(problem: Problem, features: Rows) -> list[StandIn]:
    """For each of these features, the others that carry nearly the same information."""
    matrix, owners, rows = sample_matrix(problem)
    is_observed = problem.data.frame.take(rows).notna().to_numpy()
    centred = (matrix - matrix.mean(axis=0)) * is_observed[:, owners]
    directions = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    found = []
    for feature in features.tolist():
        # A rough likeness finds the candidates. Gaps weaken it, so each is measured again without them.
        likeness = np.zeros(is_observed.shape[1])
        np.maximum.at(
            likeness, owners, np.abs(directions[:, owners == feature].T @ directions).max(0, initial=0)
        )
        likeness[feature] = 0
        for other in np.argsort(-likeness.round(9), kind="stable")[:_MOST_STAND_INS].tolist():
            shared = is_observed[:, feature] & is_observed[:, other]
            if likeness[other] and shared.sum() >= _LEAST_SHARED_ROWS:
                strength = association(*(matrix[:, owners == each][shared] for each in (feature, other)))
                if strength >= LEAST_ASSOCIATION:
                    found.append(StandIn(feature, other, strength))
    return found


def find_copies(problem: Problem, is_used: Masks) -> list[list[str]]:
    """The pairs among these features of which one says all that the other does."""
    frame, names, pairs = problem.data.frame, problem.feature_names, set()
    for feature, other, strength in find_stand_ins(problem, np.flatnonzero(is_used)):
        if is_used[other] and strength >= _ASSOCIATION_OF_A_COPY:
            knows_more = (frame.iloc[:, feature].notna() & frame.iloc[:, other].isna()).mean() > _FEW_ROWS
            pairs |= set() if knows_more else {(min(feature, other), max(feature, other))}
    return [[names[place] for place in pair] for pair in sorted(pairs)]


def association(first: Floats, second: Floats) -> float:
    """The root of the RV coefficient: |Pearson's r| for two numbers, and 1 for two codings of a category."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    scale = np.linalg.norm(first.T @ first) * np.linalg.norm(second.T @ second)
    return round(float(np.linalg.norm(first.T @ second) / np.sqrt(scale)), 6) if scale > 1e-20 else 0.0
