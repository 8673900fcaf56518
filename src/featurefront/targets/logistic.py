"""The likelihood of classes."""

import numpy as np

from featurefront.arrays import Floats, Rows
from featurefront.targets.likelihood import Likelihood


class Logistic(Likelihood):
    """With two classes one score, the log odds of the positive one; with more, a score for each."""

    def __init__(self, labels: Rows, n_classes: int, positive: int, weights: Floats) -> None:
        super().__init__(weights)
        rows = np.flatnonzero(labels == positive) if n_classes == 2 else np.arange(len(labels))
        self._own = (0 if n_classes == 2 else labels, rows)  # the score of each row's class, if that has one
        logs = np.log(np.bincount(labels, weights, n_classes).clip(1e-3))
        self.intercept = logs[[positive]] - logs[1 - positive] if n_classes == 2 else logs - logs.mean()

    def _shares(self, scores: Floats) -> tuple[Floats, Floats]:
        """The probabilities, and the log of their denominator."""
        top = scores.max(axis=0) if len(scores) > 1 else np.maximum(scores[0], 0)
        powers = scores - top  # and then in place, since many classes make it large
        np.exp(powers, out=powers)
        totals = powers.sum(axis=0) if len(scores) > 1 else powers[0] + np.exp(-top)
        powers /= totals
        return powers, top + np.log(totals)

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        slopes, losses = self._shares(scores)
        losses[self._own[1]] -= scores[self._own]
        slopes[self._own] -= 1
        slopes *= self.weights
        return float(losses @ self.weights), slopes

    def curvature(self, scores: Floats) -> Floats:
        shares = self._shares(scores)[0]
        return shares * (1 - shares) * self.weights
