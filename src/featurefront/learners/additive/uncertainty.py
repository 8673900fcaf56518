"""The standard errors of a model's curves and effects, given its features.

They are those of the ridge's posterior (Wahba 1983); or the sandwich's, where that is wider because the noise
is uneven or the rows have weights. To that comes the bias of shrinking and smoothing: how far one Newton step
on the likelihood alone would move the estimate.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from featurefront.arrays import Floats
from featurefront.learners.additive.refining import Refined
from featurefront.model.stand_ins import as_matrix
from featurefront.model.terms import MainEffect
from featurefront.tables.blurring import round_step
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_MOST_ROWS, _MOST_SHAPES = 10_000, 1200


class _Noise(NamedTuple):
    """Of one score. The arrays have a value for each row."""

    curvature: Floats
    slopes: Floats  # of the loss
    dispersion: float
    penalty: float


def with_contrast(term: MainEffect, column: pd.Series) -> MainEffect:
    """Of a number: its quartiles, rounded; or values further out, if those are equal."""
    if not term.knots:
        return term
    values = term.input.read(column)
    for shares in ((0.25, 0.75), (0.05, 0.95), (0.01, 0.99)) if not np.isnan(values).all() else ():
        low, high = (
            np.nanquantile(values, shares, method="lower").clip(term.knots[0], term.knots[-1]).tolist()
        )
        if low < high:
            step = 10.0 ** np.floor(np.log10(round_step(high / 10 - low / 10)))
            return replace(
                term, contrast=tuple(float(f"{round(end / step) * step:.12g}") for end in (low, high))
            )
    return term


def with_errors(terms: Sequence[MainEffect], model: Refined, target: Target) -> list[MainEffect]:
    """With more than two classes, those of the contrasts alone, against the class of highest intercept."""
    design, fit = model.design, model.fit
    if design.starts[-1] > _MOST_SHAPES or target.has_many_classes:
        return list(terms)
    rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
    matrix = np.vstack([np.ones(len(rows)), design.dense(rows)])
    blocks = []  # for each term, what the coefficients add at its cells, and then along its contrasts
    for term, basis, start in zip(terms, design.bases, design.starts.tolist(), strict=False):
        cells = basis[:, : len(term.shares)]
        own = np.hstack([cells, _with_values(term, cells).contrasts()]) if cells.size else cells
        blocks.append(np.pad(own, [(1 + start, len(matrix) - 1 - start - len(own)), (0, 0)]))
    wanted, unit, errors = np.hstack(blocks), target.likelihood().unit, []
    for noise in _noises(model, target):
        hessian = matrix * (noise.curvature[rows] * inflation) @ matrix.T
        hessian += np.diag(np.append(1e-9, np.full(len(matrix) - 1, noise.penalty)))
        solved = cho_solve(cho_factor(hessian), wanted)
        posterior = noise.dispersion * (solved * wanted).sum(axis=0)
        sandwich = (
            matrix * (noise.slopes[rows] ** 2 * inflation * target.design_effect) @ matrix.T @ solved * solved
        ).sum(axis=0)
        sandwich += noise.dispersion * noise.penalty * (solved[1:] ** 2).sum(axis=0)
        bias = np.append(noise.slopes.sum(), design.products(noise.slopes[None])) @ solved
        errors.append(np.sqrt(np.maximum(posterior, sandwich).clip(0) + bias**2) * unit)
    if not (has_bands := len(target.class_names or ()) < 3):
        errors[fit.intercept.argmax()] *= 0
    parts = np.split(np.array(errors), np.cumsum([each.shape[1] for each in blocks])[:-1], axis=1)
    return [
        replace(
            term,
            errors=as_matrix(own[:, : len(term.shares)]) if has_bands else (),
            contrast_errors=as_matrix(own[:, len(term.shares) :]),
        )
        if own.shape[1] > len(term.shares)
        else term
        for term, own in zip(terms, parts, strict=True)
    ]


def _with_values(term: MainEffect, values: Floats) -> MainEffect:
    """With a score for each row of these."""
    zeros = (0.0,) * len(values)
    return replace(term, values=as_matrix(values), gap=zeros, unseen=zeros, codes=(), coded=())


def _noises(model: Refined, target: Target) -> Iterator[_Noise]:
    fit = model.fit
    scores = model.design.times(fit.coefficients) + fit.intercept[:, None]
    if len(target.class_names or ()) > 2:  # as if each class were fitted against that one alone
        shares, weights = softmax(scores, axis=0), target.likelihood().weights
        usual = shares[fit.intercept.argmax()]
        for own in shares:
            yield _Noise(weights * own * usual / (own + usual + 1e-300), 0 * own, 1.0, fit.penalty / 2)
        return
    for part, own in zip(target.by_score(), scores[:, None], strict=True):
        likelihood = part.likelihood()
        n_parameters = min(model.design.starts[-1], likelihood.weights.sum() / 2)
        slopes = likelihood.loss(own)[1][0]
        yield _Noise(
            likelihood.curvature(own)[0], slopes, likelihood.dispersion(own, n_parameters), fit.penalty
        )
