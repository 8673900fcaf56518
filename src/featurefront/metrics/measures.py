"""Metrics of predictions, each under many weightings of the rows at once: weights are (weightings, rows)."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

from featurefront.arrays import Floats, Masks, Rows

Measure = Callable[[Floats], Floats]

OF_DECISIONS = ("accuracy", "balanced_accuracy", "f1", "f1_macro", "mcc")


def mean_of(values: Floats | Masks) -> Measure:
    return lambda weights: weights @ values / weights.sum(axis=1)


def _by_score(scores: Floats, is_case: Masks, weights: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """The weights of the cases and of the others at each different score, rising."""
    rows = rows[np.argsort(scores[rows], kind="stable")]
    starts, own = np.flatnonzero(np.append(True, np.diff(scores[rows]) != 0)), weights[:, rows]
    cases = np.add.reduceat(own * is_case[rows], starts, axis=1)
    return cases, np.add.reduceat(own * ~is_case[rows], starts, axis=1)


def fold_rows(folds: Rows) -> list[Rows]:
    """The rows among which to compare scores: each fold has its own model. Tiny folds are pooled."""
    parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    return parts if len(folds) >= 5 * len(parts) else [np.arange(len(folds))]


def average_precision(scores: Floats, is_case: Masks, weights: Floats) -> Floats:
    cases, others = _by_score(-scores, is_case, weights, np.arange(len(scores)))
    return (cases * cases.cumsum(axis=1) / (cases + others).cumsum(axis=1)).sum(axis=1) / cases.sum(axis=1)


def logistic_calibration(risks: Floats, is_case: Masks, weights: Floats, has_slope: bool) -> Floats:
    """The slope of the outcome on the log odds or, with the slope held at 1, the intercept.

    There is no slope if a cutoff separates the cases from the others.
    """
    odds = logit(
        np.where(risks % 1, risks.clip(1e-12, 1 - 1e-12), risks.clip(0.005, 0.995))
    )  # votes can be unanimous
    cases, others = odds[is_case], odds[~is_case]
    if has_slope and (cases.min() >= others.max() or cases.max() <= others.min()):
        return np.full(len(weights), np.nan)
    unit = odds.std() if has_slope else 1.0
    design = np.vstack([np.ones(len(odds)), (odds - odds.mean()) / unit][: 1 + has_slope])
    offset, squares = (0 if has_slope else odds), (design[:, None] * design).reshape(-1, len(odds))
    weights, point = weights / weights.mean(axis=1, keepdims=True), np.zeros((len(weights), len(design)))
    ridge = 1e-9 * np.eye(len(design))
    for _ in range(40):
        fitted = expit(offset + point @ design)
        hessians = (weights * fitted * (1 - fitted) @ squares.T).reshape(len(weights), len(design), -1)
        step = np.linalg.solve(hessians + ridge, (weights * (is_case - fitted) @ design.T)[..., None])[..., 0]
        point += step / np.abs(step / 2).max(axis=1, keepdims=True).clip(1)
        if np.abs(step).max() < 1e-4:  # the next step would be its square
            break
    return point[:, -1] / unit


def linear_slope(predicted: Floats, observed: Floats, weights: Floats) -> Floats:
    if not np.ptp(predicted):
        return np.full(len(weights), np.nan)
    x, y = predicted - predicted.mean(), observed - observed.mean()
    mean_x, mean_y, mean_xx, mean_xy = (mean_of(each)(weights) for each in (x, y, x * x, x * y))
    return (mean_xy - mean_x * mean_y) / (mean_xx - mean_x**2)


def of_decisions(labels: Rows, predicted: Rows, n_classes: int, positive: int) -> dict[str, Measure]:
    """The metrics that follow from how many rows of each class there are, are predicted, and are found."""

    def counts(weights: Floats) -> list[Floats]:
        """Each of shape (weightings, classes)."""
        parts = (labels, weights), (predicted, weights), (labels, weights * (labels == predicted))
        return [np.array([np.bincount(own, each, n_classes) for each in amounts]) for own, amounts in parts]

    def balanced_accuracy(weights: Floats) -> Floats:
        present, _, found = counts(weights)
        return np.nanmean(found / present, axis=1)

    def f1_by_class(weights: Floats) -> Floats:
        present, named, found = counts(weights)
        return 2 * found / (present + named)

    def matthews(weights: Floats) -> Floats:
        present, named, found = (each / weights.sum(axis=1, keepdims=True) for each in counts(weights))
        spread = np.sqrt((1 - (present**2).sum(axis=1)) * (1 - (named**2).sum(axis=1)).clip(0))
        return np.where(spread > 1e-6, (found.sum(axis=1) - (present * named).sum(axis=1)) / spread, 0)

    return {
        "accuracy": mean_of(labels == predicted),
        "balanced_accuracy": balanced_accuracy,
        "f1": lambda weights: f1_by_class(weights)[:, positive],
        "f1_macro": lambda weights: np.nanmean(f1_by_class(weights), axis=1),
        "mcc": matthews,
    }
