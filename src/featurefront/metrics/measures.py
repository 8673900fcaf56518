"""Metrics of predictions, each under many weightings of the rows at once: weights are (weightings, rows)."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from featurefront.arrays import Floats, Masks, Rows

Measure = Callable[[Floats], Floats]


class Meaning(NamedTuple):
    title: str
    gloss: str
    scale: Literal["share", "positive", "r2", "free"]  # on which its interval is symmetric


MEANINGS = {
    "auc": Meaning("AUC", "the chance that a case is ranked above a non-case; 0.5 is guessing", "share"),
    "brier": Meaning("Brier score", "the mean squared error of the probabilities; lower is better", "share"),
    "accuracy": Meaning("Accuracy", "the share of rows that get the right class", "share"),
    "average_precision": Meaning("Average precision", "the mean share of cases among those flagged", "share"),
    "calibration_slope": Meaning(
        "Calibration slope", "1 is ideal; below it, predictions are too extreme", "free"
    ),
    "calibration_intercept": Meaning(
        "Calibration intercept", "0 is ideal; above it, risks are too low", "free"
    ),
    "observed_expected": Meaning(
        "Observed / expected", "1 is ideal; above it, risks are too low", "positive"
    ),
    "r2": Meaning("R²", "the share of the variance that is explained; 0 is guessing the mean", "r2"),
    "rmse": Meaning("RMSE", "the root of the mean squared error, in the target's units", "positive"),
    "mae": Meaning("MAE", "the mean absolute error, in the target's units", "positive"),
    "concordance": Meaning(
        "Harrell's C", "the chance that the earlier event has the higher risk; 0.5 is guessing", "share"
    ),
    "uno_concordance": Meaning("Uno's C", "the same up to the horizon, corrected for censoring", "share"),
}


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
