"""The calibration slope of a survival model, under many weightings at once."""

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled
from featurefront.targets.risk_sets import RiskSets


def cox_slope(scores: Floats, sets: RiskSets, weights: Floats) -> Floats:
    """The coefficient of the scores in a Cox model of them alone."""
    if not (spread := scores.std()) or not sets.is_event.any():
        return np.full(len(weights), np.nan)
    ranks, is_event = sets.lasts, sets.is_event
    if sets.firsts is not None:  # a twin of the opposite weight cancels each row before it enters
        scores, weights = np.tile(scores, 2), np.hstack([weights, -weights])
        ranks, is_event = np.append(ranks, sets.firsts - 1), np.append(is_event, 0 * is_event).astype(bool)
    order = np.argsort(-ranks, kind="stable")
    standard = (scores[order] - scores.mean()) / spread
    return _slopes(standard, ranks[order], is_event[order], np.ascontiguousarray(weights[:, order])) / spread


def risk_slope(risks: Floats, is_case: Masks, weights: Floats) -> Floats:
    """On the scale log(-log(1 - risk)), by least squares, as van Geloven and others (2022) have it."""
    scores = np.log(-np.log1p(-risks.clip(1e-9, 1 - 1e-9)))
    if not np.ptp(scores) > 1e-9 or not is_case.any():
        return np.full(len(weights), np.nan)
    design = np.array([np.ones(len(scores)), scores - scores.mean()])
    squares, weights = (
        (design[:, None] * design).reshape(4, -1),
        weights / weights.mean(axis=1, keepdims=True),
    )
    point = np.tile(
        [np.log(-np.log1p(-min(0.99, np.average(is_case, weights=weights[0])))), 1.0], (len(weights), 1)
    )
    for _ in range(60):  # of Gauss and Newton
        hazards = np.exp((point @ design).clip(-30, 5))
        rises = hazards * (free := np.exp(-hazards))
        hessians = (weights * rises**2 @ squares.T).reshape(-1, 2, 2) + 1e-9 * np.eye(2)
        step = np.linalg.solve(hessians, (weights * rises * (is_case - 1 + free) @ design.T)[..., None])[
            ..., 0
        ]
        point += step / np.abs(2 * step).max(axis=1, keepdims=True).clip(1)
        if np.abs(step).max() < 1e-3:
            break
    return point[:, 1]


@compiled
def _slopes(x: Floats, ranks: Rows, is_event: Masks, weights: Floats) -> Floats:
    """By Newton's method. Rows come latest first."""
    slopes = np.zeros(len(weights))
    for each in range(len(weights)):
        slope = slopes[0]
        for _ in range(40):
            gradient = information = s0 = s1 = s2 = t0 = t1 = t2 = tied_weight = 0.0
            n_tied = 0
            for row in range(len(x)):
                rate = weights[each, row] * np.exp(slope * x[row])
                s0, s1, s2 = s0 + rate, s1 + rate * x[row], s2 + rate * x[row] ** 2
                if is_event[row]:
                    t0, t1, t2 = t0 + rate, t1 + rate * x[row], t2 + rate * x[row] ** 2
                    n_tied, tied_weight = n_tied + 1, tied_weight + weights[each, row]
                    gradient += weights[each, row] * x[row]
                if row + 1 == len(x) or ranks[row + 1] != ranks[row]:
                    for gone in range(n_tied):
                        total = s0 - gone / n_tied * t0
                        mean = (s1 - gone / n_tied * t1) / total
                        gradient -= tied_weight / n_tied * mean
                        information += tied_weight / n_tied * ((s2 - gone / n_tied * t2) / total - mean**2)
                    t0 = t1 = t2 = tied_weight = 0.0
                    n_tied = 0
            step = gradient / (information + 1e-12)
            slope += min(1.0, max(-1.0, step))
            if not abs(step) > 1e-4:
                break
        slopes[each] = slope if abs(step) <= 1e-4 and information > 1e-8 else np.nan  # or it has no end
    return slopes
