"""The likelihoods of classes."""

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.targets.likelihood import Likelihood

_LARGEST_POWER = 300  # whose square does not overflow


class Logistic(Likelihood):
    """Of two classes. The one score is the log odds of a case."""

    def __init__(self, is_case: Masks, weights: Floats) -> None:
        super().__init__(weights)
        self._signs = np.where(is_case, -1.0, 1.0)
        self.intercept = np.diff(np.log(np.bincount(is_case, weights, 2).clip(1e-3)))

    def _odds(self, scores: Floats) -> Floats:
        """Against each row's own class. The steps are in place, since a tall table makes them large."""
        odds = self._signs * scores
        return np.asarray(np.exp(np.minimum(odds, _LARGEST_POWER, out=odds), out=odds))

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        slopes = self._odds(scores)
        slopes /= (totals := 1 + slopes)
        slopes *= self._signs
        slopes *= self.weights
        return float(np.log(totals, out=totals)[0] @ self.weights), slopes

    def curvature(self, scores: Floats) -> Floats:
        odds = self._odds(scores)
        return odds / (1 + odds) ** 2 * self.weights


class Multinomial(Likelihood):
    """A score for each class."""

    def __init__(self, labels: Rows, n_classes: int, weights: Floats) -> None:
        super().__init__(weights)
        self._own = labels, np.arange(len(labels))
        logs = np.log(np.bincount(labels, weights, n_classes).clip(1e-3))
        self.intercept = logs - logs.mean()

    def _shares(self, scores: Floats) -> tuple[Floats, Floats]:
        """The probabilities, and the log of their denominator."""
        top = scores.max(axis=0)
        powers = scores - top  # and then in place, since many classes make it large
        np.exp(powers, out=powers)
        powers /= (totals := powers.sum(axis=0))
        return powers, top + np.log(totals)

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        slopes, logs = self._shares(scores)
        slopes[self._own] -= 1
        slopes *= self.weights.astype(slopes.dtype)
        return float((logs - scores[self._own]) @ self.weights), slopes

    def curvature(self, scores: Floats) -> Floats:
        shares = self._shares(scores)[0]
        return shares * (1 - shares) * self.weights
