"""What the absence of a value says by itself, once the row's other values have stood in for it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.basis import GAP_SCALE, Design
from featurefront.learners.additive.cells import add_values
from featurefront.learners.additive.refining import Refined
from featurefront.learners.additive.standing_in import Sample, learn_stand_ins
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.links import Identity, Link
from featurefront.model.stand_ins import StandIns, as_matrix
from featurefront.tables.blurring import FEWEST_ROWS
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_ROWS_FOR_STAND_INS, _ROWS_FOR_EFFECTS = 5000, 100_000
_MOST_SCORES = 200_000  # rows times classes
_N_STEPS, _NUDGE = 6, 1e-4


def with_stand_ins(
    names: Sequence[str],
    model: Refined,
    tables: list[Floats],
    target: Target,
    link: Link,
    flags_gaps: bool,
    silent: Collection[int],
) -> StandIns:
    """They set the values of the gaps and the codes in `tables`. A recorded value keeps what it has."""
    design, intercept, unit = model.design, model.fit.intercept, target.likelihood().unit
    few = _sample(design, target, min(_ROWS_FOR_STAND_INS, _MOST_SCORES // len(intercept)))[0]
    stand_ins = learn_stand_ins(names, model.pairs, few, tables, intercept, link, silent)
    for table, cells, mean in zip(tables, design.parts, stand_ins.means, strict=True):
        table[:, ~cells.is_recorded] = np.array(mean)[:, None]
    gaps = [
        (place, cell)
        for place, cells in enumerate(design.cells if flags_gaps else ())
        for cell in range(cells.n_recorded, len(cells.shares))
        if cells.shares[cell] and np.count_nonzero(cells.positions == cell) >= FEWEST_ROWS
    ]
    uncollected = np.array(stand_ins.uncollected)
    if gaps:
        sample, rows = _sample(design, target, _ROWS_FOR_EFFECTS)
        scores, slopes = _scores(sample, tables, intercept, stand_ins, link)
        flags = np.array([sample.design.cells[place].positions == cell for place, cell in gaps], float)
        part = target if len(rows) == design.n_rows else replace(target.take(rows), weights=sample.weights)
        effects = _effects(part.likelihood(), scores, flags * slopes, model.fit.penalty / GAP_SCALE**2)
        for (place, cell), effect in zip(gaps, effects.T, strict=True):
            tables[place][:, cell] += effect
        for place in {place for place, _ in gaps}:
            uncollected[place] = _uncollected(place, few, tables, intercept, stand_ins, link)
    if isinstance(link, ProportionalHazards):  # whose hedging keeps the slope, but not the mean risk
        for place in sorted(set(range(len(names))) - {place for place, _ in gaps}):
            uncollected[place] = _uncollected(place, few, tables, intercept, stand_ins, link)
            tables[place][:, ~design.cells[place].is_recorded] += uncollected[place][:, None]
    means = np.array(stand_ins.means)
    return replace(
        stand_ins, unit=unit, means=as_matrix(means * unit), uncollected=as_matrix(uncollected * unit)
    )


def _scores(
    sample: Sample, tables: Sequence[Floats], intercept: Floats, stand_ins: StandIns, link: Link
) -> tuple[Floats, Floats]:
    """The rows' scores, and how much of a change in its sum each row's hedging leaves."""
    sums = np.tile(intercept[:, None], len(sample.weights))
    for table, cells in zip(tables, sample.design.parts, strict=True):
        cells.add(table, sums)
    shifts, doubts = stand_ins.shifts(sample.is_absent, _seen(stand_ins, sample))
    slopes = link.hedge(np.ones(len(doubts)), doubts) - link.hedge(np.zeros(len(doubts)), doubts)
    return link.hedge(sums + shifts, doubts), slopes


def _uncollected(
    place: int, sample: Sample, tables: Sequence[Floats], intercept: Floats, stand_ins: StandIns, link: Link
) -> Floats:
    """What must be added where no row has this feature, for the mean outputs to stay as they are.

    If its absence says something, the rows that have it are no fair sample of all.
    """
    link, weights = Identity() if isinstance(link, Identity) else link, sample.weights / sample.weights.sum()
    wanted = link.apply(_scores(sample, tables, intercept, stand_ins, link)[0]) @ weights
    blank = [
        0 * table + np.array(mean)[:, None] if stand_ins.features[place] in term else table
        for table, mean, term in zip(tables, stand_ins.means, stand_ins.terms, strict=True)
    ]
    is_absent = sample.is_absent | (np.arange(len(sample.is_absent)) == place)[:, None]
    scores, slopes = _scores(sample._replace(is_absent=is_absent), blank, intercept, stand_ins, link)

    def means(offsets: Floats) -> Floats:
        return link.apply(scores + offsets[:, None] * slopes) @ weights

    offsets = np.zeros(len(scores))
    for _ in range(_N_STEPS):
        if np.allclose(found := means(offsets), wanted, rtol=1e-5, atol=0):
            break
        if len(wanted) > 1:  # iterative proportional fitting of the classes' shares
            offsets += np.log((wanted + 1e-12) / (found + 1e-12))
        else:
            rise = (means(offsets + _NUDGE * np.eye(len(scores))[0]) - found) / _NUDGE
            offsets[:1] += ((wanted - found) / (rise + 1e-12)).clip(-1, 1)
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
    return Sample.of(design, rows, target.likelihood().weights[rows] * inflation), rows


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
