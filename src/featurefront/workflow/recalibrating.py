"""A model, recalibrated as far as new rows support: not at all, in its level, in its slope, or term by term.

The four steps are those of Vergouwe and others (2017). They choose by a closed test. Here each step has a
normal prior, which shrinks it, and the one with the highest marginal likelihood is taken.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from featurefront.arrays import Floats
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import Judge
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.links import Identity
from featurefront.model.model import Model
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.target import Target

Method = Literal["none", "intercept", "slope", "terms"]

# The priors' standard deviations
_OF_A_SHIFT, _OF_A_SLOPE, _OF_A_TERM = 1.0, 0.5, (0.15, 0.3, 0.6)
_PRICE_OF_A_STEP = 1.0  # in the logarithm of the evidence, for each step past the intercept
_LEAST_FACTOR = 0.01


class Recalibrated(NamedTuple):
    model: Model
    method: Method
    factors: Floats  # of shape (contributors, scores)


class _Fit(NamedTuple):
    cost: float  # the negative logarithm of the evidence
    shifts: Floats
    factors: Floats
    scores: Floats


def recalibrated(
    frozen: FittedModel, frame: pd.DataFrame, target: Target, signed: Collection[str]
) -> Recalibrated:
    """The features in `signed` keep their direction."""
    model = frozen.additive
    assert model
    if isinstance(model.link, ProportionalHazards):
        if len(target.by_score()) != len(model.intercept):
            raise InputError(
                "Competing events must be in both the model's own rows and the new ones, or in neither. Say "
                "which values are censoring, with --censored."
            )
    elif not model.classes:
        target = target.with_options(link=model.link.name)
    likelihood = target.likelihood()
    method, fit = _best_step(model, frame, likelihood, blocks := _blocks(model, signed))
    if isinstance(model.link, ProportionalHazards) and method in ("none", "intercept"):
        method = "intercept" if _misses_the_risk(frozen, frame, target) else "none"
    factors = fit.factors
    if method == "none":
        return Recalibrated(model, method, factors)
    is_held = [bool(model.per_point) or not set(signed).isdisjoint(each) for each in blocks]
    factors[is_held] = factors[is_held].clip(_LEAST_FACTOR)
    if isinstance(model.link, ProportionalHazards):
        model = model.rescaled(factors, (factors[0] - 1) * model.intercept)
        return Recalibrated(_with_own_baseline(model, frame, target), method, factors)
    model = model.rescaled(factors, np.zeros(len(model.intercept)))
    for _ in range(3):  # since in a row with gaps, a shift is hedged too
        shifts = _Problem(model, frame, likelihood).fit([], [], 3 * _OF_A_SHIFT).shifts
        model = model.rescaled(np.ones_like(factors), shifts * likelihood.unit)
    if isinstance(model.link, Identity) and target.values.min() < 0:
        model = replace(model, link=Identity())
    return Recalibrated(model, method, factors)


def _best_step(
    model: Model, frame: pd.DataFrame, likelihood: Likelihood, blocks: list[tuple[str, ...]]
) -> tuple[Method, _Fit]:
    problem, n_scores = _Problem(model, frame, likelihood), len(model.intercept)
    # The scores of classes share a slope; each cause's hazard has its own.
    scores = np.ones((1, n_scores)) if model.classes else np.eye(n_scores)
    slopes = [np.tile(each, (len(model.contributors), 1)) for each in scores]
    priors = [_OF_A_SLOPE] * len(slopes)
    problem.dispersion = likelihood.dispersion(problem.fit(slopes, priors).scores, 1)
    steps: list[tuple[Method, int, _Fit]] = [
        ("intercept", 0, problem.fit([], [])),
        ("slope", 1, problem.fit(slopes, priors)),
    ]
    if likelihood.has_intercept:
        steps.insert(0, ("none", 0, steps[0][2]._replace(cost=problem.cost_as_it_is)))
    if not model.per_point and len(distinct := list(dict.fromkeys(blocks))) > 1:  # a score keeps its points
        own = [np.outer([each == block for each in blocks], score) for block in distinct for score in scores]
        steps += [
            ("terms", 2, problem.fit(slopes + own, priors + [prior] * len(own))) for prior in _OF_A_TERM
        ]
    method, _, fit = min(steps, key=lambda step: step[2].cost + _PRICE_OF_A_STEP * step[1])
    return method, fit


def _blocks(model: Model, signed: Collection[str]) -> list[tuple[str, ...]]:
    """For each contributor, a name for those that share its factor.

    A declared direction holds for a term and its pairs together, so all such terms share one.
    """
    tied = tuple(name for pair in model.pairs for name in pair.features if name in signed)
    return [each if set(tied).isdisjoint(each) else tied for each in model.contributors]


class _Problem:
    """The likelihood of shifts of the scores, and of factors on the terms."""

    def __init__(self, model: Model, frame: pd.DataFrame, likelihood: Likelihood) -> None:
        self._likelihood, self.dispersion = likelihood, 1.0
        self._scores = (model.scores(frame) - likelihood.origin) / likelihood.unit
        self._adds = model.contributions(frame) / likelihood.unit
        self._adds -= np.average(self._adds, axis=2, weights=likelihood.weights, keepdims=True)

    @property
    def cost_as_it_is(self) -> float:
        return self._likelihood.loss(self._scores)[0] / self.dispersion

    def fit(self, masks: list[Floats], priors: list[float], of_a_shift: float = _OF_A_SHIFT) -> _Fit:
        """Each mask says which terms and scores one parameter multiplies."""
        n_scores, basis = len(self._scores), np.reshape(masks, (-1, *self._adds.shape[:2]))
        spreads = np.append([of_a_shift] * n_scores, priors)
        shapes = np.einsum("pts,tsr->psr", basis, self._adds)

        def scores_at(point: Floats) -> Floats:
            return np.asarray(
                self._scores + point[:n_scores, None] + np.tensordot(point[n_scores:], shapes, 1)
            )

        def cost_and_gradient(standard: Floats) -> tuple[float, Floats]:
            loss, slopes = self._likelihood.loss(scores_at(spreads * standard))
            gradient = np.append(slopes.sum(axis=1), np.tensordot(shapes, slopes, 2))
            cost = loss / self.dispersion + float(standard @ standard) / 2
            return cost, spreads * gradient / self.dispersion + standard

        found = minimize(cost_and_gradient, 0 * spreads, jac=True, method="L-BFGS-B", options={"ftol": 1e-13})
        point = spreads * found.x
        scores = scores_at(point)
        curvature = self._likelihood.curvature(scores) / self.dispersion
        scaled = shapes * np.sqrt(curvature) * spreads[n_scores:, None, None]
        flat = scaled.reshape(len(shapes), scores.size)
        of_shifts = np.log1p(curvature.sum(axis=1) * of_a_shift**2).sum()
        occam = (of_shifts + np.linalg.slogdet(np.eye(len(flat)) + flat @ flat.T)[1]) / 2  # Laplace's
        return _Fit(found.fun + occam, point[:n_scores], 1 + np.tensordot(point[n_scores:], basis, 1), scores)


def _misses_the_risk(frozen: FittedModel, frame: pd.DataFrame, target: Target) -> bool:
    """Whether the events by the horizon are clearly more or fewer than predicted."""
    predictions, name = evaluation_of(target).predictions(frozen, frame), "observed_expected"
    ratio = Judge(target, np.zeros(len(frame), np.intp), None).metrics(predictions, [name]).get(name)
    return bool(ratio and not ratio["low"] <= 1 <= ratio["high"])


def _with_own_baseline(model: Model, frame: pd.DataFrame, target: Target) -> Model:
    old, new = model.link, target.link([model.scores(frame)])
    assert isinstance(old, ProportionalHazards)
    assert isinstance(new, ProportionalHazards)
    return replace(model, link=replace(new, drifts=old.drifts, event=old.event, cause=old.cause))
