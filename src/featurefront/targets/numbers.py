"""A measured or counted outcome."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.model_selection import KFold

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError, check_choice, listed
from featurefront.model.links import Identity, Link, Log
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.target import Target, folds_of

_FENCE = 30  # how far past the middle 90% of the different values one counts, in widths of that middle
_LEAST_SKEW = 0.3


@dataclass(frozen=True)
class Numbers(Target):
    link_name: str = "auto"
    is_rate: bool = False  # its values are counts over their exposures, which are in its weights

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

    def with_options(self, link: Any = None, **others: Any) -> Self:
        super().with_options(**others)
        check_choice("link", link := "auto" if link is None else link, ["auto", "identity", "log"])
        if link == "log" and len(self.labels) and self.values.min() < 0:
            raise InputError(
                f"The log link needs a target of at least 0, and {self.name!r} has {self.values.min():g}."
            )
        return replace(self, link_name=link)

    def facts(self) -> dict[str, Any]:
        return {"is_rate": True} if self.is_rate else {}

    def with_each_link(self) -> list[Self]:
        if self.link_name != "auto":
            return [self]
        if self.is_rate:
            return [replace(self, link_name="log")]
        is_skewed = self.values.min() >= 0 and np.mean(self.responses() ** 3) > _LEAST_SKEW
        return [replace(self, link_name=name) for name in ("identity", "log")[: 1 + is_skewed]]

    def likelihood(self) -> Likelihood:
        if self.link_name == "log":
            return _Poisson(self._tame(), self.effective_weights())
        return self.least_squares()

    def least_squares(self) -> Likelihood:
        return _Gaussian(self._tame(), self.effective_weights())

    def responses(self) -> Floats:
        """On the target's own scale under either link, since that is where a model is judged."""
        return self.least_squares().residuals()

    def link(self, terms: Iterable[Floats] = ()) -> Link:
        return Log() if self.link_name == "log" else Identity(0.0 if self.values.min() >= 0 else None)

    def _tame(self) -> Floats:
        return self.values.astype(float).clip(*self.fences())

    def fences(self) -> tuple[float, float]:
        """One wild value would otherwise decide a least squares fit."""
        distinct = self.classes[np.bincount(self.labels, minlength=len(self.classes)) > 0].astype(float)
        if len(distinct) < 5 or self.is_rate:  # a wild rate has a tiny weight
            return -np.inf, np.inf
        low, high = distinct[[skipped := max(1, len(distinct) // 20), -1 - skipped]].tolist()
        reach = _FENCE * (high - low)
        tame = distinct[(low - reach <= distinct) & (distinct <= high + reach)]
        return (-np.inf, np.inf) if len(tame) == len(distinct) else (tame[0], tame[-1])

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


class _Poisson(Likelihood):
    """A quasi-likelihood: the variance grows with the mean. Unlike a fit to logarithms, it predicts means."""

    usual_variance = 0.1

    def __init__(self, values: Floats, weights: Floats) -> None:
        super().__init__(weights)
        largest = values.max() or 1.0
        mean = np.average(values / largest, weights=weights) or 1.0
        self._values, self.intercept = values / largest / mean, np.zeros(1)
        self.origin = float(np.log(mean * largest))

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        means = np.exp(scores := scores.clip(-50, 50))
        return float((means - self._values * scores)[0] @ self.weights), (means - self._values) * self.weights

    def curvature(self, scores: Floats) -> Floats:
        return np.exp(scores.clip(-50, 50)) * self.weights

    def dispersion(self, scores: Floats, n_parameters: float) -> float:
        """Pooled over the rows, so that one whose mean is tiny cannot decide it."""
        means, count = np.exp(scores[0].clip(-50, 50)), self.weights.sum()
        pooled = (means - self._values) ** 2 @ self.weights / (means @ self.weights)
        return max(1e-10, float(pooled * count / max(1.0, count - 1 - n_parameters)))
