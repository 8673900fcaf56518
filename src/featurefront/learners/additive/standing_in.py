"""Learning how the recorded features stand in for the absent ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from featurefront.arrays import Floats, Masks, Rows
from featurefront.learners.additive.basis import Design, principal_directions
from featurefront.learners.additive.cells import Cells
from featurefront.learners.additive.moments import mean_and_covariance
from featurefront.model.stand_ins import NORMAL_TAIL, StandIns, Witness, as_matrix

_MOST_FEATURES = 25  # a weaker term has only its mean
_MOST_WITNESSES = 20  # the exports grow with the cube of their number
_MOST_OWN, _MOST_FURTHER, _MOST_SHAPES = 3, 2, 30  # curves of one feature
_PENALTY = 10.0  # in rows, on the shapes of a further curve
_LEAST_GAIN = 5e-4  # of the variance of the scores
_FEWEST_FOR_TAILS, _TAIL = 40, 0.05


class Sample(NamedTuple):
    """Training rows, and which of each feature's values they lack."""

    design: Design
    weights: Floats  # effective
    is_absent: Masks  # of shape (features, rows)

    @classmethod
    def of(cls, design: Design, rows: Rows, weights: Floats) -> "Sample":
        cells = [each._replace(positions=each.positions[rows]) for each in design.cells]
        return cls(
            Design(cells, design.bases),
            weights,
            np.array([each.positions >= each.n_recorded for each in cells]),
        )

    def dense(self, tables: Sequence[Floats]) -> Floats:
        """Each feature's curves in each row, with 0 where it is absent."""
        return Design(self.design.cells, tables).dense(slice(None))

    @property
    def n_rows(self) -> float:
        """How many independent rows it is worth."""
        return float(min(self.weights.sum(), self.weights.sum() ** 2 / (self.weights @ self.weights)))


def learn_stand_ins(
    names: Sequence[str], sample: Sample, terms: Sequence[Floats], intercept: Floats, unit: float
) -> StandIns:
    """`terms` has each feature's values, of shape (scores, cells), in that `unit`."""
    cells = sample.design.cells
    moments = list(map(_recorded_moments, cells))
    usual = np.array([term @ own.sum(axis=0) for term, own in zip(terms, moments, strict=True)])
    terms = list(map(_centred, terms, cells))
    variances = np.array([np.vdot(term @ own, term) for term, own in zip(terms, moments, strict=True)])
    is_strong = np.argsort(np.argsort(-variances, kind="stable")) < _MOST_FEATURES
    curves, freedom = _candidates(sample, list(map(np.multiply, terms, is_strong)))
    owners, values = np.repeat(np.arange(len(names)), [len(each) for each in curves]), sample.dense(curves)
    mean, covariance = mean_and_covariance(values.T, sample.is_absent[owners].T, sample.weights)
    mixtures = np.zeros(
        (*usual.shape, len(owners))
    )  # each term in its feature's curves, which are orthonormal
    for place, (term, own) in enumerate(zip(terms, curves, strict=True)):
        mixtures[place][:, owners == place] = term @ moments[place] @ own.T
    cross, means = mixtures @ covariance, usual + mixtures @ mean
    joint = np.tensordot(cross, mixtures, ([1, 2], [1, 2]))
    joint += np.diag((variances - (mixtures**2).sum(axis=(1, 2))).clip(0))
    counts = sample.n_rows * (1 - np.average(sample.is_absent, axis=1, weights=sample.weights))
    chosen, tables = (
        _witnesses(covariance, mixtures, owners, freedom, counts),
        [table for own in curves for table in own],
    )
    stand_ins = StandIns(
        features=tuple(names),
        means=as_matrix(means * unit),
        uncollected=as_matrix(means * unit),
        witnesses=tuple(
            _witness(names[owners[each]], cells[owners[each]], tables[each] - mean[each]) for each in chosen
        ),
        covariance=as_matrix(covariance[np.ix_(chosen, chosen)]),
        unit=1.0,
        cross=tuple(map(as_matrix, cross[:, :, chosen])),
        variances=as_matrix((joint + joint.T) / 2),
        tails=((-NORMAL_TAIL, NORMAL_TAIL),) * len(names),
    )
    values = (values - mean[:, None]) * ~sample.is_absent[owners]
    scores, tails = (
        (intercept + means.sum(axis=0))[:, None] + mixtures.sum(axis=0) @ values,
        np.array(stand_ins.tails),
    )
    for place in np.flatnonzero(is_strong & (counts >= _FEWEST_FOR_TAILS)).tolist():
        is_absent = np.broadcast_to(np.arange(len(names))[:, None] == place, sample.is_absent.shape)
        shifts, doubts = stand_ins.shifts(is_absent, values[chosen])
        misses = _misses(scores, scores - mixtures[place] @ values + shifts) / np.sqrt(doubts.clip(1e-300))
        tails[place] = _tails(misses, sample.weights * ~sample.is_absent[place])
    # The stand-ins were fitted to these very rows, and miss new ones by more.
    widening = np.sqrt(1 + np.minimum(1, 2 * freedom[chosen].sum() / counts.clip(1)))
    return replace(stand_ins, unit=unit, tails=as_matrix(tails * widening[:, None]))


def _misses(scores: Floats, guessed: Floats) -> Floats:
    """By how much the guessed score is too low; of many, the log odds of the class that is guessed."""
    if len(scores) == 1:
        return scores[0] - guessed[0]
    is_top = np.arange(len(scores))[:, None] == guessed.argmax(axis=0)
    true, own = (
        (each * is_top).sum(axis=0) - logsumexp(each, axis=0, b=~is_top) for each in (scores, guessed)
    )
    return np.asarray(true - own)


def _tails(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values)
    passed = weights[order].cumsum()
    return values[order[passed.searchsorted(passed[-1] * np.array([_TAIL, 1 - _TAIL]))]]


def _recorded_moments(cells: Cells) -> Floats:
    """Among the rows that have a value."""
    moments = cells.moments.copy()
    moments[cells.n_recorded :] = 0
    return moments / max(moments.sum(), 1e-300)


def _centred(tables: Floats, cells: Cells) -> Floats:
    """With the mean 0 where the value is recorded, and 0 where it is not."""
    centred = tables - (tables @ _recorded_moments(cells).sum(axis=0))[:, None]
    centred[:, cells.n_recorded :] = 0
    return centred


def _main_directions(tables: Floats, cells: Cells, most: int, least: float) -> Floats:
    """The few orthonormal curves that make up most of these. `least` is a variance that counts as none."""
    variances, directions = principal_directions(tables @ _recorded_moments(cells) @ tables.T)
    count = min(most, (variances > max(least, 1e-3 * variances[0])).sum())
    found = directions[:count] @ tables
    return found / np.sqrt(((found @ _recorded_moments(cells)) * found).sum(axis=1, keepdims=True))


def _candidates(sample: Sample, terms: Sequence[Floats]) -> tuple[list[Floats], Floats]:
    """Each feature's own term, and the further curves that tell most of the others; and what each has fitted.

    The latter come from a ridge regression of each term on the shapes of all the other features.
    """
    cells = sample.design.cells
    own = [_main_directions(term, each, _MOST_OWN, 1e-12) for term, each in zip(terms, cells, strict=True)]
    shapes = [
        _centred(basis[: _MOST_SHAPES * bool(len(mine))], each)
        for basis, mine, each in zip(sample.design.bases, own, cells, strict=True)
    ]
    sized = [
        mine * np.linalg.norm(term @ _recorded_moments(each) @ mine.T, axis=0)[:, None]
        for mine, term, each in zip(own, terms, cells, strict=True)
    ]
    matrix, responses = sample.dense(shapes), sample.dense(sized)
    weighted = matrix * sample.weights * (sample.n_rows / sample.weights.sum())
    inverse = np.linalg.inv(weighted @ matrix.T + _PENALTY * np.eye(len(matrix)))
    slopes = inverse @ (weighted @ responses.T)
    blocks, columns = (_slices(each) for each in (shapes, own))
    for block, column in zip(blocks, columns, strict=True):  # as if the term's own feature were left out
        slopes[:, column] -= inverse[:, block] @ np.linalg.solve(inverse[block, block], slopes[block, column])
    curves, freedom = [], []
    for mine, basis, block, each in zip(own, shapes, blocks, cells, strict=True):
        told = slopes[block].T @ basis
        told -= told @ _recorded_moments(each) @ mine.T @ mine
        further = _main_directions(told, each, _MOST_FURTHER, 1e-9) if len(mine) else mine
        curves.append(np.vstack([mine, further]))
        n_fitted = len(basis) - _PENALTY * np.trace(inverse[block, block])
        freedom += [1.0] * len(mine) + [max(1.0, n_fitted / 2)] * len(further)
    return curves, np.array(freedom)


def _slices(parts: Sequence[Floats]) -> list[slice]:
    ends = np.cumsum([len(each) for each in parts]).tolist()
    return [slice(end - len(each), end) for each, end in zip(parts, ends, strict=True)]


def _witnesses(
    covariance: Floats, mixtures: Floats, owners: Rows, freedom: Floats, counts: Floats
) -> list[int]:
    """By forward selection, the curves that tell most of each term where it alone is absent.

    A curve must explain more than its fitted shapes would by chance.
    """
    features = np.unique(owners)
    mixtures, whole = mixtures[features], mixtures.sum(axis=0)
    left = np.tile(covariance, (len(features), 1, 1))  # given the witnesses of each feature's others
    is_other = features[:, None] != owners
    chance = 2 * freedom / np.minimum(counts[features, None], counts[owners]).clip(1)
    least, chosen = _LEAST_GAIN * np.vdot(whole @ covariance, whole), list[int]()
    while len(chosen) < min(_MOST_WITNESSES, len(owners)):
        cross = mixtures @ left
        gains = (cross**2).sum(axis=1) / left.diagonal(axis1=1, axis2=2).clip(1e-12)
        merits = ((gains - chance * (cross * mixtures).sum(axis=(1, 2))[:, None]) * is_other).sum(axis=0)
        merits[chosen] = 0
        if merits[best := int(merits.argmax())] <= least:
            break
        chosen.append(best)
        column = left[:, best] * is_other[:, [best]]
        left -= column[:, :, None] * (column / left[:, best, [best]])[:, None, :]
    return sorted(chosen)


def _witness(name: str, cells: Cells, table: Floats) -> Witness:
    count = len(cells.knots) or len(cells.levels)
    return Witness(name, tuple(table[:count].tolist()), 0.0 if len(cells.knots) else float(table[count]))
