"""Whether hazards are proportional, and if they are not, for which horizons a model can be right."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chi2

from featurefront.arrays import Floats
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.learners.additive.basis import Design, basis_of
from featurefront.learners.additive.cells import level_cells, numeric_cells
from featurefront.learners.additive.fitting import fit_terms
from featurefront.learners.additive.screening import candidates
from featurefront.tables.frames import is_numeric, numbers_in
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.survival import Survival

_MOST_ROWS, _MOST_FEATURES, _N_SHAPES, _N_STRONGEST = 10_000, 40, 3, 8
_FEWEST_CASES = 30
_LEAST_IMBALANCE = 0.04  # in standard deviations of a column
_CLEAR_MISS = 2.5  # a squared z-score. Chance gives less than usual, since both fits have the same rows.
_CHANCE, _USUAL_EFFECT = 0.005, 0.4  # the latter in log hazards a standard deviation


def with_scope(frame: pd.DataFrame, target: Survival) -> Survival:
    """Where an effect changes, follow-up ends at the horizon. If it still does, only that risk is fitted."""
    if target.is_case.sum() < _FEWEST_CASES:  # the average effect is then the better guess
        return target
    rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
    weights = inflation * target.effective_weights()[rows]
    part = replace(target.take(rows), weights=weights if np.ptp(weights) else None)
    names, design = _design(frame.take(rows), part)
    if not (found := _drifting(design, part, _terms(design, part)) if names else []):
        return target
    target, part = (replace(each, scope="until_horizon") for each in (target, part))
    terms = _terms(design, part)
    if (
        not target.has_entry
        and _drifting(design, part, terms)
        and _is_censored_at_random(design, part)
        and _misses_the_horizon(design, part, terms)
    ):
        target = replace(target, scope="at_horizon")
    facts = {"horizon": target.horizon, "scope": target.scope}
    notify(Finding("hazards_not_proportional", tuple(names[place] for place in found), facts))
    return target


def _design(frame: pd.DataFrame, target: Survival) -> tuple[list[str], Design]:
    """Of the columns that go most with the events, or the early ones: crossing hazards average to 0."""
    weights, early = target.effective_weights(), replace(target, scope="until_horizon")
    early = replace(early, horizon=float(np.median(target.times[target.is_event])))
    amounts = np.vstack([each.cox().residuals() for each in (target, early)]) * weights
    names = list(frame.columns[candidates(frame, np.arange(frame.shape[1]), amounts, _MOST_FEATURES)])
    cells = [
        numeric_cells(numbers_in(column), weights, target.weights is not None)
        if is_numeric(column.dtype)
        else level_cells(column, weights)
        for _, column in frame[names].items()
    ]
    bases = [basis_of(each, 1.0, True)[: _N_SHAPES * (3 if each.levels else 1)] for each in cells]
    pulls = [((own.sums(amounts) @ basis.T) ** 2).sum() for own, basis in zip(cells, bases, strict=True)]
    kept = [
        place for place in np.sort(np.argsort(pulls, kind="stable")[-_MOST_FEATURES:]) if len(bases[place])
    ]
    return [names[each] for each in kept], Design(
        [cells[each] for each in kept], [bases[each] for each in kept]
    )


def _probes(design: Design) -> Floats:
    shapes = design._replace(bases=[basis[:1] for basis in design.bases]).dense(slice(None))
    return np.asarray(
        (shapes - shapes.mean(axis=1, keepdims=True)) / shapes.std(axis=1, keepdims=True).clip(1e-12)
    )


def _terms(design: Design, target: Survival) -> Floats:
    return np.vstack(list(design.terms(fit_terms(design, target, target.cox()).coefficients)))


def _misses_the_horizon(design: Design, target: Survival, terms: Floats) -> bool:
    """Whether the outcome at the horizon clearly asks for other sizes of the terms, or of the columns."""
    likelihood, scores = target.by_horizon(), terms.sum(axis=0, keepdims=True)
    shapes = np.vstack([np.ones(len(scores[0])), scores, _probes(design), terms])
    scores = scores + np.log(likelihood.hazard(scores[0]) / likelihood.hazard(0 * scores[0]))
    pulls, curvature = shapes @ likelihood.loss(scores)[1][0], shapes**2 @ likelihood.curvature(scores)[0]
    return bool((pulls**2 / (curvature + 1e-9)).max() > _CLEAR_MISS)


def _drifting(design: Design, target: Survival, terms: Floats) -> list[int]:
    """The places of the strong terms whose effect changes by most of it, and of others that gain one."""
    cox = target.cox()
    scores, strongest = terms.sum(axis=0), np.argsort(-terms.std(axis=1), kind="stable")[:_N_STRONGEST]
    strongest = strongest[terms[strongest].std(axis=1) > _USUAL_EFFECT / 4]
    sizes = terms.std(axis=1, keepdims=True).clip(_USUAL_EFFECT)
    drifts = np.array(cox.drifts(sizes * _probes(design), scores, _CHANCE / len(terms))) != 0
    drifts[strongest] |= np.array(cox.drifts(terms[strongest], scores)) != 0
    return np.flatnonzero(drifts).tolist()


def _is_censored_at_random(design: Design, target: Survival) -> bool:
    """Whether the rows with a known outcome can stand for the others. With a year of entry they cannot."""
    weights = target.effective_weights()
    amounts = _probes(design) * weights * (target.known_weights(weights) - 1)
    sums = amounts.sum(axis=1)
    is_clear = sums**2 / ((amounts**2).sum(axis=1) + 1) > chi2.isf(_CHANCE / len(sums), 1)
    return not (is_clear & (np.abs(sums) > _LEAST_IMBALANCE * weights.sum())).any()
