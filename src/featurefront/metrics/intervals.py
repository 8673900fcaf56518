"""95% intervals of metrics, by the Bayesian bootstrap (Rubin 1981) of rows or of whole groups."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd
from scipy import stats

from featurefront.arrays import Finite, Floats, Rows
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.registry import METRICS
from featurefront.tables.likeness import largest_usual
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_N_WEIGHTINGS = 200
_MOST_ROWS = 10_000  # that are weighted anew; each then stands for several
# Folds share training rows, and the final model is none of theirs. These cover both in simulations.
WIDENING = 1.25
FOR_MORE_ROWS = 1.25  # on the better side, since the final model learns from more rows than any fold's
WIDENING_OF_A_GAIN = 1.5  # each of two baselines is a chance for noise to "beat" one
# In events. With few, each fold's model is another than the final one, and is shrunk by another amount.
_DOUBLES_AT, _SLOPE_DOUBLES_AT = 2, 20

Transform = Callable[[Floats], Floats]
_SCALES: dict[str, tuple[Transform, Transform]] = {
    "share": (lambda x: np.arcsin(np.sqrt(x.clip(0, 1))), lambda x: np.sin(x.clip(0, np.pi / 2)) ** 2),
    "positive": (lambda x: np.log(x.clip(1e-300)), np.exp),
    "at most 1": (lambda x: -np.log((1 - x).clip(1e-300)), lambda x: 1 - np.exp(-x)),
    "free": (lambda x: x, lambda x: x),
}


class Interval(TypedDict):
    """With 95% confidence."""

    value: Finite
    low: Finite
    high: Finite


def spread_of(metric: str, groups: Sequence[Interval]) -> Interval:
    """The mean of some groups' true values, and a 95% prediction interval for another's.

    It is a random-effects meta-analysis, so what the groups differ by chance is taken out.
    """
    forth, back = _SCALES[METRICS[metric].scale]
    values, lows, highs = forth(np.array([[each["value"], each["low"], each["high"]] for each in groups]).T)
    variances = ((highs - lows) / 4) ** 2 + 1e-12
    weights = 1 / variances
    excess = weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1)
    between = max(0.0, excess / (weights.sum() - weights @ weights / weights.sum()))
    weights = 1 / (variances + between)
    margin = stats.t.ppf(0.975, len(values) - 1) * np.sqrt(between + 1 / weights.sum())
    value, low, high = back(np.average(values, weights=weights) + margin * np.array([0, -1, 1])).tolist()
    return Interval(value=value, low=low, high=high)


def _units(groups: Rows) -> Rows:
    """The groups, with one that dwarfs the others in pieces: its one weight would decide the interval."""
    groups = np.unique(groups, return_inverse=True)[1]
    most = largest_usual(np.bincount(groups))
    pieces = pd.Series(groups).groupby(groups).cumcount().to_numpy() // most
    return np.unique(groups + pieces * len(groups), return_inverse=True)[1]


class Judge:
    """Measures predictions for these rows. All get the same weightings, so their differences are paired.

    A nested estimate's intervals are wider, for what weighting the rows anew does not show. Within a single
    group, such as one new hospital, the rows are weighted.
    """

    def __init__(self, target: Target, folds: Rows, groups: Rows | None, is_nested: bool = False) -> None:
        self._target, self._folds = target, folds
        self._weights = target.effective_weights()
        self._rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
        rng = np.random.default_rng(0)
        groups = groups if groups is not None and (groups != groups[0]).any() else None
        units = np.arange(len(folds)) if groups is None else _units(groups)
        if groups is None:
            draws = rng.gamma(inflation, size=(_N_WEIGHTINGS, len(inflation)))
        else:
            own = np.unique(units[self._rows], return_inverse=True)[1]
            unseen = (units.max() + 1) / (own.max() + 1)
            draws = rng.gamma(unseen, 1 / unseen, size=(_N_WEIGHTINGS, own.max() + 1))[:, own] * inflation
        self._part = replace(target.take(self._rows), weights=inflation * self._weights[self._rows])
        self._draws = np.asfortranarray(draws * self._weights[self._rows])
        n_units = max(2, int(units.max()) + 1)
        self._n_events = max(2.0, target.information())
        self._count = min(n_units, self._n_events)
        shortfall = np.sqrt((n_units + 1) / (n_units - 1))  # the weightings of few units vary too little
        self._factor = shortfall * stats.t.ppf(0.975, min(self._count, n_units - 1))
        self._is_nested = is_nested

    def _margins(self, draws: Floats, widening: Floats | float) -> Floats:
        """Downwards and upwards."""
        return np.array([-1, 1]) * (widening if self._is_nested else 1) * self._factor * draws.std(ddof=1)

    def _widening(self, name: str) -> Floats:
        sides, metric = np.ones(2), METRICS[name]
        sides[int(not metric.is_loss)] = 1 if metric.has_ideal else FOR_MORE_ROWS
        doubles_at = _SLOPE_DOUBLES_AT if name == "calibration_slope" else _DOUBLES_AT
        return WIDENING * (1 + doubles_at / self._n_events) * sides

    def _measured(self, predictions: pd.DataFrame, names: list[str] | None) -> dict[str, Floats]:
        """For each metric that is defined, its value and then its value under each weighting."""
        whole = evaluation_of(self._target).measures(predictions, self._folds)
        part = evaluation_of(self._part).measures(predictions.take(self._rows), self._folds[self._rows])
        with np.errstate(all="ignore"):
            values = {
                name: np.append(whole[name](self._weights[None]), part[name](self._draws))
                for name in whole
                if name in part and (METRICS[name].is_usual if names is None else name in names)
            }
        if not np.all(values.get("observed_expected", 1)):  # without a case there is nothing to weight
            del values["observed_expected"]
        return {name: each for name, each in values.items() if np.isfinite(each).all()}

    def metrics(self, predictions: pd.DataFrame, names: list[str] | None = None) -> dict[str, Interval]:
        measured = self._measured(predictions, names)
        return {name: self._interval(name, each, self._widening(name)) for name, each in measured.items()}

    def _interval(self, name: str, values: Floats, widening: Floats | float) -> Interval:
        forth, back = _SCALES[scale := METRICS[name].scale]
        top = evaluation_of(self._target).largest(name)
        low, high = top * back(forth(values[:1] / top) + self._margins(forth(values[1:] / top), widening))
        if scale == "share":  # no mistake among few rows does not prove that there is none
            unseen = 1 - 0.025 ** (1 / len(self._folds)) if name == "accuracy" else 1 / self._count
            low, high = min(low, top * (1 - unseen)), max(high, top / len(self._folds))
        return Interval(
            value=float(values[0]), low=float(min(low, values[0])), high=float(max(high, values[0]))
        )

    def gain(self, predictions: pd.DataFrame, rivals: pd.DataFrame, name: str) -> Interval | None:
        """By how much the predictions are better than the rival's, whichever way the metric runs."""
        own, theirs = (self._measured(each, [name]).get(name) for each in (predictions, rivals))
        if own is None or theirs is None:
            return None
        value = float(own[0] - theirs[0])
        if np.ptp(theirs) < 1e-9:  # such as guessing: the doubt is all the model's, and has its shape
            alone = self._interval(name, own, WIDENING_OF_A_GAIN)
            low, high = alone["low"] - float(theirs[0]), alone["high"] - float(theirs[0])
        else:
            low, high = (value + self._margins((own - theirs)[1:], WIDENING_OF_A_GAIN)).tolist()
        if METRICS[name].is_loss:
            value, low, high = -value, -high, -low
        return Interval(value=value, low=low, high=high)
