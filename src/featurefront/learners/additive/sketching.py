"""A real model of some features, with its link and its pairs; and the features that may act together."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats
from featurefront.learners.additive.basis import Design, waves_of
from featurefront.learners.additive.refining import CLEAR_EVIDENCE, Refined, can_pair, pair_strengths
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_MOST_WORK = 3e9  # multiplications
_MOST_FOR_TWO_PROBES, _MOST_ROWS, _MOST_PAIRS, _MOST_OUTPUTS = 100, 20_000, 8, 10


class Sketch(NamedTuple):
    target: Target  # with its link settled
    features: list[int]
    model: Refined


def partners(design: Design, amounts: Floats, target: Target) -> list[int]:
    """The places of the features whose products go clearly with what their own terms leave."""
    n_probes = 2 if len(design.cells) <= _MOST_FOR_TWO_PROBES else 1
    amounts = amounts[np.argsort(-(amounts**2).sum(axis=1), kind="stable")[:_MOST_OUTPUTS]]
    n_rows = min(_MOST_ROWS, int(_MOST_WORK / (1 + len(amounts)) / (n_probes * len(design.cells)) ** 2))
    rows, inflation = balanced_sample(target.strata, max(n_rows, 500), seed=0)
    probes = [
        Design([cells], [waves_of(cells, 1.0)[:n_probes]]).dense(rows)
        if can_pair(cells)
        else np.empty((0, len(rows)))
        for cells in design.cells
    ]
    strengths = np.triu(pair_strengths(probes, amounts[:, rows] * inflation), 1).round(3)
    order = np.argsort(-strengths, None, "stable")[:_MOST_PAIRS]
    clear = order[strengths.flat[order] / 2 > CLEAR_EVIDENCE + 2 * math.log(len(probes))]
    return np.column_stack(np.unravel_index(clear, strengths.shape)).ravel().tolist()


def sketch(target: Target, features: list[int], refine: Callable[[Target], Refined]) -> Sketch:
    """Under the link that predicts left-out rows better by a standard error, or else needs fewer pairs."""
    best, *others = (Sketch(each, features, refine(each)) for each in target.with_each_link())
    for other in others if best.model.working else ():
        gains = _left_out_errors(best) - _left_out_errors(other)
        is_plainer = len(other.model.pairs) < len(best.model.pairs)
        if gains.sum() > np.sqrt(len(gains)) * gains.std() * (-1 if is_plainer else 1):
            best = other
    return best._replace(model=best.model._replace(working=None))


def _left_out_errors(sketch: Sketch) -> Floats:
    """About what each row would get from the model fitted without it."""
    target, _, (design, fit, _, _, working) = sketch
    assert working
    likelihood, rows, leverages = target.likelihood(), working.rows, working.leverages.clip(0, 0.9)
    scores = design.times(fit.coefficients) + fit.intercept[:, None]
    steps = likelihood.loss(scores)[1][:, rows] / likelihood.curvature(scores)[:, rows].clip(1e-12)
    scores = scores[:, rows] + steps * leverages / (1 - leverages)
    values = target.values[rows].astype(float)
    errors = target.link().apply(scores * likelihood.unit + likelihood.origin)[0] - values
    return np.asarray((errors / np.abs(values).max()) ** 2 * target.effective_weights()[rows])
