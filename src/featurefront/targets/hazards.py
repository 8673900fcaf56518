"""Cox's partial likelihood with Efron's ties, and Kaplan-Meier curves. Times are given as ranks."""

import numpy as np
from scipy.stats import chi2

from featurefront.arrays import Floats, Masks, Rows
from featurefront.compiling import compiled
from featurefront.targets.likelihood import Likelihood

_CHANCE_OF_A_FALSE_DRIFT, _LEAST_DRIFT = 0.002, 0.75


def _from_then_on(amounts: Floats) -> Floats:
    return amounts[..., ::-1].cumsum(axis=-1)[..., ::-1]


class Cox(Likelihood):
    """Of d tied events the j-th has j / d of them taken from its risk set. Each has their mean weight."""

    has_intercept = False
    usual_variance = 0.1

    def __init__(self, ranks: Rows, is_event: Masks, weights: Floats) -> None:
        super().__init__(weights)
        self.intercept, self._ranks, self._is_event = np.zeros(1), ranks, is_event
        self._n_times, self._when = ranks.max() + 1, np.sort(ranks[is_event])
        counts = np.bincount(self._when, minlength=self._n_times)[self._when]
        self._gone = (np.arange(len(counts)) - self._when.searchsorted(self._when)) / counts
        self._event_weights = self._by_time(weights * is_event)[self._when] / counts

    def _by_time(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self._ranks, amounts, self._n_times), float)

    def _at_risk(self, amounts: Floats) -> Floats:
        """For each event, the sum over its risk set."""
        leaving = self._by_time(amounts * self._is_event)[self._when]
        return _from_then_on(self._by_time(amounts))[self._when] - self._gone * leaving

    def _rates(self, scores: Floats) -> Floats:
        return self.weights * np.exp(scores.clip(-200, 200))

    def _expected(self, rates: Floats, at_risk: Floats) -> Floats:
        steps = self._event_weights / at_risk
        whole, spared = (np.bincount(self._when, each, self._n_times) for each in (steps, steps * self._gone))
        return rates * (whole.cumsum()[self._ranks] - self._is_event * spared[self._ranks])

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

    def drifts(self, terms: Floats) -> list[float]:
        """The share of its effect that each term gains from the first event to the last, where that is clear.

        It is the score test of Grambsch and Therneau (1994), against the rank of the time.
        """
        at_risk, weights = self._at_risk(rates := self._rates(terms.sum(axis=0))), self._event_weights
        passed = np.bincount(self._when, weights, self._n_times)
        when, drifts = (passed.cumsum() - passed / 2) / weights.sum(), []
        for term in terms:
            means = self._at_risk(rates * term) / at_risk
            variances = weights * (self._at_risk(rates * term**2) / at_risk - means**2).clip(0) + 1e-12
            centred = when - np.average(when[self._when], weights=variances)
            score = (self.weights * self._is_event * term) @ centred[self._ranks] - weights * means @ centred[
                self._when
            ]
            information = variances @ centred[self._when] ** 2 + 1e-6
            is_clear = score**2 / information > chi2.isf(_CHANCE_OF_A_FALSE_DRIFT, 1)
            drifts.append(
                round(float(score / information), 3)
                if is_clear and abs(score) > _LEAST_DRIFT * information
                else 0.0
            )
        return drifts


def product_limit(ranks: Rows, is_event: Masks, weights: Floats, of_censoring: bool = False) -> Floats:
    """For each weighting, the share still free of the event after each time. Tied censorings come last."""
    present, events = (
        np.array([np.bincount(ranks, each, ranks.max() + 1) for each in amounts], float)
        for amounts in (weights, weights * is_event)
    )
    at_risk, ending = (
        _from_then_on(present) - events * of_censoring,
        present - events if of_censoring else events,
    )
    return (1 - ending / at_risk.clip(1e-300)).clip(0, 1).cumprod(axis=1)


def cox_slope(scores: Floats, ranks: Rows, is_event: Masks, weights: Floats) -> Floats:
    """For each weighting, the coefficient of the scores in a Cox model of them alone."""
    order, spread = np.argsort(-ranks, kind="stable"), scores.std()
    if not spread or not is_event.any():
        return np.full(len(weights), np.nan)
    standard = (scores[order] - scores.mean()) / spread
    return _slopes(standard, ranks[order], is_event[order], np.ascontiguousarray(weights[:, order])) / spread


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
