"""The likelihoods of a time to an event: Cox's, with Efron's ties, and that of the risk by one time."""

import numpy as np
from scipy.optimize import brentq
from scipy.stats import chi2

from featurefront.arrays import Floats, Masks
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.risk_sets import RiskSets

CHANCE_OF_A_FALSE_DRIFT, _LEAST_DRIFT = 0.002, 0.75


class Cox(Likelihood):
    """Of d tied events the j-th has j / d of them taken from its risk set. Each has their mean weight."""

    has_intercept = False
    usual_variance = 0.1

    def __init__(self, sets: RiskSets, weights: Floats) -> None:
        super().__init__(weights)
        self.intercept, self._sets, self._ranks, self._is_event = np.zeros(1), sets, sets.lasts, sets.is_event
        self._n_times, self._when = sets.n_times, np.sort(sets.lasts[sets.is_event])
        counts = np.bincount(self._when, minlength=self._n_times)[self._when]
        self._gone = (np.arange(len(counts)) - self._when.searchsorted(self._when)) / counts
        self._event_weights = sets.by_time(weights * sets.is_event)[self._when] / counts

    def _at_risk(self, amounts: Floats) -> Floats:
        """For each event, the sum over its risk set."""
        leaving = self._sets.by_time(amounts * self._is_event)[self._when]
        return self._sets.at_risk(amounts)[self._when] - self._gone * leaving

    def _rates(self, scores: Floats) -> Floats:
        return self.weights * np.exp(scores.clip(-200, 200))

    def _expected(self, rates: Floats, at_risk: Floats) -> Floats:
        steps = self._event_weights / at_risk
        whole, spared = (
            np.bincount(self._when, each, self._n_times).astype(float) for each in (steps, steps * self._gone)
        )
        return rates * (self._sets.while_at_risk(whole) - self._is_event * spared[self._ranks]).clip(0)

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        at_risk, events = self._at_risk(rates := self._rates(scores[0])), self.weights * self._is_event
        loss = self._event_weights @ np.log(at_risk) - events @ scores[0].clip(-200, 200)
        return float(loss), (self._expected(rates, at_risk) - events)[None]

    def curvature(self, scores: Floats) -> Floats:
        return self._expected(rates := self._rates(scores[0]), self._at_risk(rates))[None]

    def baseline(self, scores: Floats) -> Floats:
        """At each time, the cumulative hazard of a score of 0."""
        steps = self._event_weights / self._at_risk(self._rates(scores))
        return np.bincount(self._when, steps, self._n_times).cumsum()

    def drifts(self, terms: Floats, scores: Floats, chance: float = CHANCE_OF_A_FALSE_DRIFT) -> list[float]:
        """The share of its effect that each term gains from the first event to the last, where that is clear.

        It is the score test of Grambsch and Therneau (1994), against the rank of the time.
        """
        at_risk, weights = self._at_risk(rates := self._rates(scores)), self._event_weights
        passed = np.bincount(self._when, weights, self._n_times)
        when, drifts = (passed.cumsum() - passed / 2) / weights.sum(), []
        for term in terms:
            term = term - term.min()  # sums over risk sets take no negative amounts
            means = self._at_risk(rates * term) / at_risk
            variances = weights * (self._at_risk(rates * term**2) / at_risk - means**2).clip(0) + 1e-12
            centred = when - np.average(when[self._when], weights=variances)
            observed = (self.weights * self._is_event * term) @ centred[self._ranks]
            score = observed - weights * means @ centred[self._when]
            information = variances @ centred[self._when] ** 2 + 1e-6
            is_clear = score**2 / information > chi2.isf(chance, 1)
            drifts.append(
                round(float(score / information), 3)
                if is_clear and abs(score) > _LEAST_DRIFT * information
                else 0.0
            )
        return drifts


class Causes(Likelihood):
    """A score for each cause, with a likelihood of its own."""

    has_intercept = False

    def __init__(self, parts: list[Likelihood], weights: Floats) -> None:
        super().__init__(weights)
        self._parts, self.intercept = parts, np.zeros(len(parts))

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        losses, slopes = zip(
            *(part.loss(own[None]) for part, own in zip(self._parts, scores, strict=True)), strict=True
        )
        return sum(losses), np.vstack(slopes)

    def curvature(self, scores: Floats) -> Floats:
        return np.vstack([part.curvature(own[None]) for part, own in zip(self._parts, scores, strict=True)])


class ByHorizon(Likelihood):
    """Of having the event by one time, with the risk 1 - exp(-exp(score)), whenever before that it came.

    The rows whose outcome is known stand for those that were censored (Scheike, Zhang and Gerds 2008).
    """

    has_intercept = False
    usual_variance = 0.1

    def __init__(self, is_case: Masks, known: Floats, weights: Floats) -> None:
        super().__init__(weights)
        self.intercept, self._is_case = np.zeros(1), is_case
        self._known = weights * known * (weights @ known) / (weights @ known**2)
        self._usual = self.hazard(np.zeros(len(weights)))

    def hazard(self, scores: Floats) -> float:
        """The cumulative hazard of a score of 0, at which the mean risk is right."""
        share = np.clip(np.average(self._is_case, weights=self._known), 1e-9, 1 - 1e-9)
        ratios = np.exp(scores.clip(-30, 30))

        def excess(logarithm: float) -> float:
            return float(np.average(-np.expm1(-np.exp(logarithm) * ratios), weights=self._known) - share)

        return float(np.exp(brentq(excess, -60, 60)))

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        risks = -np.expm1(-(hazards := self._usual * np.exp(scores.clip(-30, 30))))
        losses = np.where(self._is_case, -np.log(risks), hazards)
        slopes = np.where(self._is_case, -hazards * (1 - risks) / risks, hazards)
        return float(losses[0] @ self._known), slopes * self._known

    def curvature(self, scores: Floats) -> Floats:
        risks = -np.expm1(-(hazards := self._usual * np.exp(scores.clip(-30, 30))))
        return np.asarray(hazards**2 * (1 - risks) / risks * self._known)
