"""Where a row's prediction would lie, nine times in ten, were its gaps recorded."""

import itertools
from functools import partial, reduce

import numpy as np
import pandas as pd

from featurefront.arrays import Floats
from featurefront.messages import InputError
from featurefront.model.model import Cells, Model
from featurefront.model.stand_ins import StandIns
from featurefront.model.terms import MainEffect, Pair, Term

_SLACK = 1e-9  # so that rounding does not put a term's own extreme outside the range


def ranges_of(model: Model, frame: pd.DataFrame) -> pd.DataFrame:
    """Of the model's output; with more than two classes, of the probability of the row's likeliest."""
    if model.stand_ins:
        find, features = partial(_ranges, model, model.stand_ins), model.stand_ins.features
    elif model.per_point:
        find, features = partial(_ranges_of_points, model, model.per_point), model.features
    else:
        raise InputError("This model has no stand-ins, which a range needs. Fit it again.")
    low, high, needed = model.by_parts(find, frame)
    names = np.array([*features, None], object)
    ranges = pd.DataFrame({"low": low, "high": high, "most_needed": names[needed.astype(int)]})
    if len(model.classes) > 2:
        ranges["class"] = np.array(model.classes)[model.outputs(frame).argmax(axis=0)]
    return ranges


def _ranges(model: Model, stand_ins: StandIns, cells: Cells) -> Floats:
    outputs, is_absent = model.link.apply(model.scores_of(cells), cells=cells), model.absences_of(cells)
    predicted, has_gaps = outputs.max(axis=0), is_absent.any(axis=0)
    if not has_gaps.any():
        return np.array([predicted, predicted, np.full(len(predicted), -1)])
    # The sums with each absent term at its least, its mean and its most
    is_read = np.isin(stand_ins.features, model.features)
    uncollected = ~is_read @ np.array(stand_ins.uncollected)  # which recorded values would not get
    start = model.intercept - uncollected
    sums = np.tile(start[:, None], (3, 1, len(predicted)))
    lacks = stand_ins.by_term(is_absent)
    for term, adds in zip(model.terms, model.adds_of(cells), strict=True):
        sums += np.where(
            lacks[stand_ins.terms.index(term.features)], reach_of(stand_ins, term)[:, :, None], adds
        )
    least, middle, most = sums
    middle += stand_ins.shifts(is_absent, model.seen_in(cells))[0]
    spread, top = stand_ins.spread(is_absent, is_read), outputs.argmax(axis=0)
    is_top, ends = np.arange(len(middle))[:, None] == top, []
    for move in (spread.low, spread.high):
        scores = middle + is_top * move
        if len(scores) == 1 and len(stand_ins.terms) == len(model.terms):  # a dropped one has no known reach
            scores = scores.clip(least - _SLACK * stand_ins.unit, most + _SLACK * stand_ins.unit)
        ends.append(model.link.apply(scores, cells=cells)[top, np.arange(len(top))])
    # An effect of absence can put the prediction itself outside, and a decision rests on that too.
    low, high = np.minimum(ends[0], predicted), np.maximum(ends[1], predicted)
    return np.where(has_gaps, [low, high, spread.most_needed], [predicted, predicted, np.full(len(top), -1)])


def _ranges_of_points(model: Model, per_point: float, cells: Cells) -> Floats:
    """A score has no stand-ins, so each absent feature's band is drawn by its share of the training rows."""
    terms = [model.main_effects[name] for name in model.features]
    is_absent = np.array([term.input.is_gap(cells[term.name]) for term in terms])
    adds = np.array([term.adds(cells)[0] for term in terms])
    chances = [
        np.bincount(np.rint(np.divide(term.values[0], per_point)).astype(int), np.add(term.shares, 1e-9))
        for term in terms
    ]
    variances = np.array([np.cov(np.arange(len(each)), aweights=each, ddof=0) for each in chances])
    patterns, own = np.unique(is_absent.T, axis=0, return_inverse=True)
    tails = np.zeros((len(patterns), 2))
    for tail, pattern in zip(tails, patterns, strict=True):
        passed = reduce(np.convolve, itertools.compress(chances, pattern), np.ones(1)).cumsum()
        tail[:] = passed.searchsorted(np.multiply((0.05, 0.95), passed[-1]))
    ends = model.intercept[0] + (adds * ~is_absent).sum(axis=0) + per_point * tails[own.ravel()].T
    outputs = [model.link.apply(each[None], cells=cells)[0] for each in (*ends, model.scores_of(cells)[0])]
    needed = np.where(is_absent.any(axis=0), np.where(is_absent, variances[:, None], -1).argmax(axis=0), -1)
    return np.array([np.min(outputs, axis=0), np.max(outputs, axis=0), needed])


def reach_of(stand_ins: StandIns, term: Term) -> Floats:
    """The least, the mean and the most that its recorded values add to each score."""
    assert isinstance(term, MainEffect | Pair)
    mean = stand_ins.means[stand_ins.terms.index(term.features)]
    return np.array([term.recorded.min(axis=1), mean, term.recorded.max(axis=1)])
