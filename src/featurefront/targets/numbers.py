"""A measured or counted outcome."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError, listed
from featurefront.model.links import Identity, Link
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.target import Target, folds_of

_FENCE = 30  # how far past the middle 90% of the different values one counts, in widths of that middle


class Numbers(Target):
    task = measured_as = "numbers"
    trees = "gradient_boosting"
    strata_note = "with the target cut into fifths"

    def _check(self, y: Any) -> None:
        if self.classes.dtype.kind not in "iufb":
            raise InputError(
                f"A regressor needs numbers, but the target {self.name!r} has {listed(self.classes, 3)}."
            )
        super()._check(y)

    @property
    def strata(self) -> Rows:
        """Each row's fifth of the rows. Equal values stay together, in the fifth of their middle rank."""
        counts = np.bincount(self.labels)
        fifths = 5 * (2 * counts.cumsum() - counts) // (2 * len(self.labels))
        return np.unique(fifths[counts > 0]).searchsorted(fifths)[self.labels]

    def draw_folds(self, n_folds: int, seed: int) -> Rows:
        return folds_of(KFold(n_folds, shuffle=True, random_state=seed), self.labels)

    def likelihood(self) -> Likelihood:
        return _Gaussian(self.values.astype(float).clip(*self.fences()), self.effective_weights())

    def link(self, terms: Iterable[Floats] = ()) -> Link:
        return Identity()

    def fences(self) -> tuple[float, float]:
        """One wild value would otherwise decide a least squares fit."""
        distinct = self.classes[np.bincount(self.labels, minlength=len(self.classes)) > 0].astype(float)
        if len(distinct) < 5:
            return -np.inf, np.inf
        low, high = distinct[[skipped := max(1, len(distinct) // 20), -1 - skipped]].tolist()
        if distinct[0] >= low - _FENCE * (high - low) and distinct[-1] <= high + _FENCE * (high - low):
            return -np.inf, np.inf
        tame = distinct[
            (low - _FENCE * (high - low) <= distinct) & (distinct <= high + _FENCE * (high - low))
        ]
        return tame[0], tame[-1]

    @classmethod
    def describe(cls, n_classes: int | None) -> tuple[str, str]:
        return "is", "a number"


class _Gaussian(Likelihood):
    usual_variance = 0.1

    def __init__(self, values: Floats, weights: Floats) -> None:
        super().__init__(weights)
        largest = np.abs(values).max() or 1.0  # so that no square overflows
        mean = np.average(values / largest, weights=weights)
        spread = np.sqrt(np.average((values / largest - mean) ** 2, weights=weights)) or 1.0
        self._values, self.intercept = (values / largest - mean) / spread, np.zeros(1)
        self.origin, self.unit = float(mean * largest), float(spread * largest)

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        slopes = (scores - self._values) * self.weights
        return float(np.vdot(slopes, scores - self._values)) / 2, slopes

    def curvature(self, scores: Floats) -> Floats:
        return self.weights[None]

    def dispersion(self, scores: Floats, n_parameters: float) -> float:
        return max(1e-10, 2 * self.loss(scores)[0] / max(1.0, self.weights.sum() - 1 - n_parameters))
