"""Curves that turn only on strong evidence, and curves that the user says rise or fall.

Both are signs on the steps between neighbouring cells. The fit is moved to the nearest that obeys them, in
the metric of its own Hessian.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import nnls

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.fitting import Fit
from featurefront.learners.additive.refining import Refined
from featurefront.learners.additive.working import Working
from featurefront.targets.target import Target

_EVIDENCE_FOR_A_TURN, _SHARE_FOR_A_TURN = 2.5, 0.003  # the latter of the evidence for the whole model
_MOST_STEPS, _SMALL_MOVE = 8, 0.05


def shaped(model: Refined, target: Target, declared: Mapping[int, int], smooths: bool) -> Fit:
    """`declared` has 1 or -1 for the features that must rise or fall. `smooths` takes out needless turns."""
    design, fit, likelihood = model.design, model.fit, target.likelihood()
    working, steps = Working(design, fit, target, likelihood), {}
    for place, (cells, basis, start) in enumerate(
        zip(design.cells, design.bases, design.starts, strict=False)
    ):
        steps[place] = _placed(np.diff(basis[:, : cells.n_steps]).T, start, len(working.factor))
    point = np.append(fit.intercept, fit.coefficients)
    rules = [sign * _with_pairs(model, place, steps[place]) for place, sign in declared.items()]
    if smooths:
        explained = np.sum((working.factor[1:, 1:].T @ point[1:]) ** 2) / 2
        least = max(_EVIDENCE_FOR_A_TURN * working.dispersion, _SHARE_FOR_A_TURN * explained)
        free = [own for place, own in steps.items() if place not in declared and len(own) > 1]
        rules += [_plainest_signs(own, point, working.factor, least)[:, None] * own for own in free]
    if not rules or ((constraints := np.vstack(rules)) @ point >= 0).all():
        return fit
    penalties, aim = np.append(0, np.full(len(point) - 1, fit.penalty)), point
    for _ in range(_MOST_STEPS):  # Newton's, since a far move changes the curvature
        inward = _move(working.factor.T @ aim, _whitened(constraints, working.factor))
        move = aim + solve_triangular(working.factor.T, inward) - point
        point = point + move
        fit = Fit(point[:1], point[None, 1:], fit.penalty)
        if np.sum((working.factor.T @ move) ** 2) < _SMALL_MOVE * working.dispersion or not declared:
            break
        working = Working(design, fit, target, likelihood)
        slopes = likelihood.loss(design.times(fit.coefficients) + fit.intercept[:, None])[1]
        gradient = np.append(slopes.sum(), design.products(slopes)) + penalties * point
        aim = point - cho_solve((working.factor, True), gradient)
    return fit


def _placed(rows: Floats, start: int, width: int) -> Floats:
    """Over all the coefficients, of which the intercept is the first."""
    return np.pad(rows, [(0, 0), (1 + start, width - 1 - start - rows.shape[1])])


def _with_pairs(model: Refined, place: int, steps: Floats) -> Floats:
    """A feature's steps by themselves, and beside each cell of a feature that it is paired with."""
    design, found = model.design, [steps]
    for number, (pair, crossed) in enumerate(
        zip(model.pairs, design.pairs, strict=True), start=len(design.cells)
    ):
        if place in pair:
            tables = np.moveaxis(design.bases[number].reshape(-1, *crossed.shape), 1 + pair.index(place), -1)
            for beside in np.diff(tables[:, :, : len(steps) + 1]).transpose(1, 2, 0):
                if beside.any():
                    found.append(steps + _placed(beside, design.starts[number], steps.shape[1]))
    return np.vstack(found)


def _whitened(constraints: Floats, factor: Floats) -> Floats:
    """A column for each, where the Hessian is the identity."""
    directions = solve_triangular(factor, constraints.T, lower=True, check_finite=False)
    return np.asarray(directions / np.linalg.norm(directions, axis=0).clip(1e-300))


def _move(place: Floats, directions: Floats) -> Floats:
    """The shortest from this whitened place to one where no direction's product is negative."""
    return np.asarray(directions @ nnls(directions, -place, maxiter=50 * directions.shape[1])[0])


def _plainest_signs(steps: Floats, point: Floats, factor: Floats, least: float) -> Floats:
    """Stretches of a curve are turned over, the cheapest first, while a turn saved costs under `least`."""
    signs, cost = np.where(steps @ point < 0, -1.0, 1.0), 0.0
    directions, place = _whitened(steps, factor), factor.T @ point
    while len(turns := _turns(signs)):
        trials = []
        for start, stop in itertools.pairwise([0, *turns, len(signs)]):
            trial = np.concatenate([signs[:start], -signs[start:stop], signs[stop:]])
            own = float(np.sum(_move(place, directions * trial) ** 2)) / 2
            trials.append(((own - cost) / (len(turns) - len(_turns(trial))), own, trial))
        price, own, trial = min(trials, key=lambda each: each[0])
        if price > least:
            break
        signs, cost = trial, own
    return signs


def _turns(signs: Floats) -> Rows:
    return np.flatnonzero(np.diff(signs)) + 1


def make_certain(tables: Sequence[Floats], model: Refined, declared: Mapping[int, int]) -> None:
    """Lift each step of a declared curve until no rounding, and no two of its pairs together, can undo it."""
    design = model.design
    for (place, own), score in itertools.product(declared.items(), range(len(tables[0]))):
        count, sign = design.cells[place].n_steps, -own if score else own  # a competing event lowers the risk
        curve = tables[place][score, :count]
        least = sign * np.diff(curve)
        for pair, crossed, table in zip(model.pairs, design.pairs, tables[len(design.cells) :], strict=True):
            if place in pair:
                least += (
                    sign
                    * np.diff(
                        np.moveaxis(table[score].reshape(crossed.shape), pair.index(place), -1)[:, :count]
                    )
                ).min(axis=0)
        curve[1:] += sign * np.cumsum(np.maximum(0, 1e-10 - least))
