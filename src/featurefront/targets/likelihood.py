"""How well scores fit a target. Scores have the shape (outputs, rows)."""

from abc import ABC, abstractmethod

import numpy as np

from featurefront.arrays import Floats


class Likelihood(ABC):
    intercept: Floats  # the best scores that ignore the features
    origin, unit = 0.0, 1.0  # they turn a score into the target's own scale
    has_intercept = True  # False if adding one number to all scores changes nothing
    usual_variance = 0.5  # of the effect of a standardised feature

    def __init__(self, weights: Floats) -> None:
        self.weights = weights

    @abstractmethod
    def loss(self, scores: Floats) -> tuple[float, Floats]:
        """The negative log likelihood, and its derivative by each score."""

    @abstractmethod
    def curvature(self, scores: Floats) -> Floats:
        """About its second derivative by each score."""

    def residuals(self) -> Floats:
        """Of the best scores that ignore the features."""
        scores = np.broadcast_to(self.intercept[:, None], (len(self.intercept), len(self.weights)))
        return -self.loss(scores)[1] / self.weights

    def dispersion(self, scores: Floats, n_parameters: float) -> float:
        """What the loss must be divided by."""
        return 1.0
