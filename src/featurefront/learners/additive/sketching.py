"""A real model of some features, with its link and its pairs; and the features that may act together."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats
from featurefront.learners.additive.basis import Design, waves_of
from featurefront.learners.additive.refining import CLEAR_EVIDENCE, Refined, can_pair, pair_strengths
from featurefront.learners.additive.working import Working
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


def sketch(
    target: Target, features: list[int], refine: Callable[[Target], tuple[Refined, Working | None]]
) -> Sketch:
    """Under the first link, unless another predicts rows that are left out better by a standard error."""
    best, *others = target.with_each_link()
    model, working = refine(best)
    for other in others:
        own, its_working = refine(other)
        if working and its_working:
            gains = _left_out_errors(best, working) - _left_out_errors(other, its_working)
            if gains.sum() > np.sqrt(len(gains)) * gains.std():
                best, model, working = other, own, its_working
    return Sketch(best, features, model)


def _left_out_errors(target: Target, working: Working) -> Floats:
    likelihood, values = target.likelihood(), target.values[working.rows].astype(float)
    predicted = target.link().apply(working.left_out_scores() * likelihood.unit + likelihood.origin)[0]
    errors = (predicted - values) / np.abs(values).max()
    return np.asarray(errors**2 * target.effective_weights()[working.rows])
