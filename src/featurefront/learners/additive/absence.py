"""What the absence of a value says by itself, once the row's other values have stood in for it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.basis import GAP_SCALE, Design
from featurefront.learners.additive.cells import add_values
from featurefront.learners.additive.fitting import Fit
from featurefront.learners.additive.standing_in import Sample, learn_stand_ins
from featurefront.model.links import Link
from featurefront.model.stand_ins import StandIns, as_matrix
from featurefront.tables.blurring import FEWEST_ROWS
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_ROWS_FOR_STAND_INS, _ROWS_FOR_EFFECTS = 5000, 100_000
_N_STEPS, _NUDGE = 6, 1e-4


def with_stand_ins(
    names: Sequence[str], design: Design, fit: Fit, target: Target, link: Link, flags_gaps: bool
) -> tuple[list[Floats], StandIns]:
    """Each term's value in each cell, and the stand-ins. A recorded value keeps what the fit gave it."""
    tables, unit = list(design.values(fit.coefficients)), target.likelihood().unit
    few = _sample(design, target, _ROWS_FOR_STAND_INS)[0]
    stand_ins = learn_stand_ins(names, few, tables, fit.intercept, unit)
    for table, cells, mean in zip(tables, design.cells, stand_ins.means, strict=True):
        table[:, cells.n_recorded :] = np.array(mean)[:, None] / unit
    gaps = [
        (place, cell)
        for place, cells in enumerate(design.cells)
        for cell in range(cells.n_recorded, len(cells.shares))
        if cells.shares[cell] and np.count_nonzero(cells.positions == cell) >= FEWEST_ROWS
    ]
    if not (flags_gaps and gaps):
        return tables, stand_ins
    sample, rows = _sample(design, target, _ROWS_FOR_EFFECTS)
    scores, slopes = _scores(sample, tables, fit.intercept, stand_ins, link)
    flags = np.array([sample.design.cells[place].positions == cell for place, cell in gaps], float)
    part = target if len(rows) == design.n_rows else replace(target.take(rows), weights=sample.weights)
    effects = _effects(part.likelihood(), scores, flags * slopes, fit.penalty / GAP_SCALE**2)
    for (place, cell), effect in zip(gaps, effects.T, strict=True):
        tables[place][:, cell] += effect
    # The rows that have a value are then no fair sample, and a place that never records it has all rows.
    uncollected, weights = np.zeros(np.shape(stand_ins.means)), few.weights / few.weights.sum()
    wanted = link.apply(_scores(few, tables, fit.intercept, stand_ins, link)[0]) @ weights
    for place in {place for place, _ in gaps}:
        own = [
            *tables[:place],
            0 * tables[place] + np.array(stand_ins.means[place])[:, None] / unit,
            *tables[place + 1 :],
        ]
        is_absent = few.is_absent | (np.arange(len(names)) == place)[:, None]
        scores, slopes = _scores(few._replace(is_absent=is_absent), own, fit.intercept, stand_ins, link)
        uncollected[place] = _offsets(link, scores, slopes, weights, wanted) * unit
    return tables, replace(stand_ins, uncollected=as_matrix(uncollected + stand_ins.means))


def _scores(
    sample: Sample, tables: Sequence[Floats], intercept: Floats, stand_ins: StandIns, link: Link
) -> tuple[Floats, Floats]:
    """The rows' scores, and how much of a change in its sum each row's hedging leaves."""
    sums = np.tile(intercept[:, None], len(sample.weights))
    for table, cells in zip(tables, sample.design.cells, strict=True):
        add_values(cells.positions, table, sums)
    shifts, doubts = stand_ins.shifts(sample.is_absent, _seen(stand_ins, sample))
    slopes = link.hedge(np.ones(len(doubts)), doubts) - link.hedge(np.zeros(len(doubts)), doubts)
    return link.hedge(sums + shifts / stand_ins.unit, doubts), slopes


def _offsets(link: Link, scores: Floats, slopes: Floats, weights: Floats, wanted: Floats) -> Floats:
    """What must be added to the sums for the mean outputs to be the wanted ones."""

    def means(offsets: Floats) -> Floats:
        return link.apply(scores + offsets[:, None] * slopes) @ weights

    offsets = np.zeros(len(scores))
    for _ in range(_N_STEPS):
        found = means(offsets)
        if len(scores) > 1:  # iterative proportional fitting of the classes' shares
            offsets += np.log((wanted + 1e-12) / (found + 1e-12))
        else:
            rise = (means(offsets + _NUDGE) - found) / _NUDGE
            offsets += ((wanted - found) / (rise + 1e-12)).clip(-1, 1)
    return offsets


def _seen(stand_ins: StandIns, sample: Sample) -> Floats:
    seen = np.zeros((len(stand_ins.witnesses), len(sample.weights)))
    for values, witness in zip(seen, stand_ins.witnesses, strict=True):
        cells = sample.design.cells[stand_ins.features.index(witness.feature)]
        table = np.zeros((1, len(cells.shares)))
        table[0, : cells.n_recorded] = [*witness.values, witness.unseen][: cells.n_recorded]
        add_values(cells.positions, table, values[None])
    return seen


def _sample(design: Design, target: Target, n_rows: int) -> tuple[Sample, Rows]:
    rows, inflation = balanced_sample(target.strata, n_rows, seed=0)
    return Sample.of(design, rows, target.effective_weights()[rows] * inflation), rows


def _effects(likelihood: Likelihood, scores: Floats, flags: Floats, penalty: float) -> Floats:
    """Of shape (scores, kinds of gap). `flags` has how far each kind's effect moves each row's scores."""
    steps = 1 / np.sqrt(likelihood.curvature(scores) @ (flags**2).T + penalty)

    def loss_and_gradient(move: Floats) -> tuple[float, Floats]:
        effects = steps * move.reshape(steps.shape)
        loss, slopes = likelihood.loss(scores + effects @ flags)
        gradient = steps * (slopes @ flags.T + penalty * effects)
        return loss + penalty * (effects**2).sum() / 2, gradient.ravel()

    options = {"gtol": 1e-4 * likelihood.dispersion(scores, 0) ** 0.5, "ftol": 1e-15, "maxiter": 200}
    found = minimize(loss_and_gradient, np.zeros(steps.size), jac=True, method="L-BFGS-B", options=options)
    return steps * found.x.reshape(steps.shape)
