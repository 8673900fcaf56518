"""Learning how the recorded features stand in for the absent ones."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats, Masks, Rows
from featurefront.learners.additive.basis import Design, principal_directions
from featurefront.learners.additive.cells import Cells, Crossed
from featurefront.learners.additive.moments import mean_and_covariance
from featurefront.model.links import Link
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
    weights: Floats  # the likelihood's
    is_absent: Masks  # of shape (features, rows)

    @classmethod
    def of(cls, design: Design, rows: Rows, weights: Floats) -> "Sample":
        design = design.take(rows) if len(rows) < design.n_rows else design
        return cls(design, weights, np.array([each.is_absent for each in design.cells]))

    def dense(self, tables: Sequence[Floats]) -> Floats:
        """Each term's curves in each row, with 0 where it is absent."""
        return self.design._replace(bases=tables).dense(slice(None))

    @property
    def n_rows(self) -> float:
        """How many independent rows it is worth."""
        return float(min(self.weights.sum(), self.weights.sum() ** 2 / (self.weights @ self.weights)))


def learn_stand_ins(
    names: Sequence[str],
    pairs: Sequence[tuple[int, int]],
    sample: Sample,
    terms: Sequence[Floats],
    intercept: Floats,
    link: Link,
    silent: Collection[int],
) -> StandIns:
    """`terms` has each one's values, of shape (scores, cells). The `silent` features stand in for none."""
    parts, count = sample.design.parts, len(names)
    reads = np.vstack([np.eye(count, dtype=bool), *(np.isin(np.arange(count), pair) for pair in pairs)])
    moments = list(map(_recorded_moments, parts))
    usual = np.array([term @ own.sum(axis=0) for term, own in zip(terms, moments, strict=True)])
    terms = list(map(_centred, terms, parts, moments))
    variances = np.array([np.vdot(term @ own, term) for term, own in zip(terms, moments, strict=True)])
    is_strong = np.argsort(np.argsort(-(variances @ reads), kind="stable")) < _MOST_FEATURES
    curves, freedom = _candidates(sample, list(map(np.multiply, terms, reads @ is_strong)), moments, reads)
    owners, values = np.repeat(np.arange(len(terms)), [len(each) for each in curves]), sample.dense(curves)
    lacks = (reads @ sample.is_absent)[owners]
    mean, covariance = mean_and_covariance(values.T, lacks.T, sample.weights)
    mixtures = np.zeros((*usual.shape, len(owners)))  # each term in its curves, which are orthonormal
    for place, (term, own) in enumerate(zip(terms, curves, strict=True)):
        mixtures[place][:, owners == place] = term @ moments[place] @ own.T
    cross, means = mixtures @ covariance, usual + mixtures @ mean
    joint = np.tensordot(cross, mixtures, ([1, 2], [1, 2]))
    joint += np.diag((variances - (mixtures**2).sum(axis=(1, 2))).clip(0))
    counts = sample.n_rows * (1 - np.average(sample.is_absent, axis=1, weights=sample.weights))
    by_feature, tables = np.tensordot(reads.T, mixtures, 1), [table for own in curves for table in own]
    may_tell = (owners < count) & ~np.isin(owners, list(silent))
    chance = 2 * freedom / np.minimum(counts[:, None], counts[owners * may_tell]).clip(1)
    whole = mixtures.sum(axis=0)
    is_heard = (np.arange(count)[:, None] != owners) & may_tell
    chosen = _witnesses(
        covariance,
        by_feature[is_strong],
        is_heard[is_strong],
        chance[is_strong],
        np.vdot(whole @ covariance, whole),
    )
    stand_ins = StandIns(
        features=tuple(names),
        pairs=tuple(pairs),
        means=as_matrix(means),
        uncollected=as_matrix(0 * means[:count]),
        witnesses=tuple(
            _witness(names[owners[each]], sample.design.cells[owners[each]], tables[each] - mean[each])
            for each in chosen
        ),
        covariance=as_matrix(covariance[np.ix_(chosen, chosen)]),
        unit=1.0,
        cross=tuple(map(as_matrix, cross[:, :, chosen])),
        variances=as_matrix((joint + joint.T) / 2),
        tails=((-NORMAL_TAIL, NORMAL_TAIL),) * count,
    )
    values = (values - mean[:, None]) * ~lacks
    scores, tails = (intercept + means.sum(axis=0))[:, None] + whole @ values, np.array(stand_ins.tails)
    for place in np.flatnonzero(is_strong & (counts >= _FEWEST_FOR_TAILS)).tolist():
        is_absent = np.broadcast_to(np.arange(count)[:, None] == place, sample.is_absent.shape)
        shifts, doubts = stand_ins.shifts(is_absent, values[chosen])
        misses = link.misses(scores, scores - by_feature[place] @ values + shifts)
        tails[place] = _tails(
            misses / np.sqrt(doubts.clip(1e-300)), sample.weights * ~sample.is_absent[place]
        )
    # The stand-ins were fitted to these very rows, and miss new ones by more.
    widening = np.sqrt(1 + np.minimum(1, 2 * freedom[chosen].sum() / counts.clip(1)))
    return replace(stand_ins, tails=as_matrix(tails * widening[:, None]))


def _tails(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values)
    passed = weights[order].cumsum()
    return values[order[passed.searchsorted(passed[-1] * np.array([_TAIL, 1 - _TAIL]))]]


def _recorded_moments(cells: Cells | Crossed) -> Floats:
    """Among the rows that have a value."""
    moments = cells.moments * cells.is_recorded[:, None]
    return moments / max(moments.sum(), 1e-300)


def _centred(tables: Floats, cells: Cells | Crossed, moments: Floats) -> Floats:
    """With the mean 0 where the value is recorded, and 0 where it is not."""
    return (tables - (tables @ moments.sum(axis=0))[:, None]) * cells.is_recorded


def _main_directions(tables: Floats, moments: Floats, most: int, least: float) -> Floats:
    """The few orthonormal curves that make up most of these. `least` is a variance that counts as none."""
    variances, directions = principal_directions(tables @ moments @ tables.T)
    count = min(most, (variances > max(least, 1e-3 * variances[0])).sum())
    found = directions[:count] @ tables
    return found / np.sqrt(((found @ moments) * found).sum(axis=1, keepdims=True))


def _candidates(
    sample: Sample, terms: Sequence[Floats], moments: Sequence[Floats], reads: Masks
) -> tuple[list[Floats], Floats]:
    """Each term itself, and a feature's further curves that tell most of the others; and their freedom.

    The latter come from a ridge regression of each term on the shapes of all the other features.
    """
    own = [_main_directions(term, each, _MOST_OWN, 1e-12) for term, each in zip(terms, moments, strict=True)]
    is_heard = np.array([len(each) for each in own]) @ reads > 0
    shapes = [
        _centred(basis[: _MOST_SHAPES if is_used else 0], cells, each)
        for is_used, basis, cells, each in zip(
            is_heard, sample.design.bases, sample.design.cells, moments, strict=False
        )
    ]
    sized = [
        mine * np.linalg.norm(term @ each @ mine.T, axis=0)[:, None]
        for mine, term, each in zip(own, terms, moments, strict=True)
    ]
    matrix = Design(sample.design.cells, shapes).dense(slice(None))
    weighted = matrix * sample.weights * (sample.n_rows / sample.weights.sum())
    inverse = np.linalg.inv(weighted @ matrix.T + _PENALTY * np.eye(len(matrix)))
    whole, blocks, parts = inverse @ (weighted @ sample.dense(sized).T), _slices(shapes), []
    for block, of_terms in zip(blocks, np.repeat(reads, [len(each) for each in own], axis=0).T, strict=True):
        part = whole[:, of_terms]  # as if this feature were left out
        parts.append(part - inverse[:, block] @ np.linalg.solve(inverse[block, block], part[block]))
    slopes, curves, freedom = np.hstack(parts), [], []
    for mine, basis, block, each in zip(own, shapes, blocks, moments, strict=False):
        told = slopes[block].T @ basis
        further = (
            _main_directions(told - told @ each @ mine.T @ mine, each, _MOST_FURTHER, 1e-9)
            if len(basis)
            else basis
        )
        curves.append(np.vstack([mine, further]))
        n_fitted = len(basis) - _PENALTY * np.trace(inverse[block, block])
        freedom += [1.0] * len(mine) + [max(1.0, n_fitted / 2)] * len(further)
    of_pairs = own[len(curves) :]
    return [*curves, *of_pairs], np.array(freedom + [1.0] * sum(map(len, of_pairs)))


def _slices(parts: Sequence[Floats]) -> list[slice]:
    ends = np.cumsum([len(each) for each in parts]).tolist()
    return [slice(end - len(each), end) for each, end in zip(parts, ends, strict=True)]


def _witnesses(
    covariance: Floats, mixtures: Floats, is_heard: Masks, chance: Floats, whole: float
) -> list[int]:
    """By forward selection, the curves that tell most of each feature's terms where it alone is absent.

    A curve must explain more than the share that its fitted shapes would by `chance`.
    """
    left = np.tile(covariance, (len(mixtures), 1, 1))  # given the witnesses that it hears
    chosen: list[int] = []
    while len(chosen) < min(_MOST_WITNESSES, len(covariance)):
        cross = mixtures @ left
        gains = (cross**2).sum(axis=1) / left.diagonal(axis1=1, axis2=2).clip(1e-12)
        merits = ((gains - chance * (cross * mixtures).sum(axis=(1, 2))[:, None]) * is_heard).sum(axis=0)
        merits[chosen] = 0
        if merits[best := int(merits.argmax())] <= _LEAST_GAIN * whole:
            break
        chosen.append(best)
        column = left[:, best] * is_heard[:, [best]]
        left -= column[:, :, None] * (column / left[:, best, [best]])[:, None, :]
    return sorted(chosen)


def _witness(name: str, cells: Cells, table: Floats) -> Witness:
    count = len(cells.knots) or len(cells.levels)
    return Witness(name, tuple(table[:count].tolist()), 0.0 if len(cells.knots) else float(table[count]))
