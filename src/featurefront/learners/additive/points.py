"""A model of curves as a score in whole points.

The bands and the points are fitted to the curves' own scores, and not to the outcome. So they inherit the
curves' smoothing and shrinkage, and a cut-off does not chase a few rows.
"""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from featurefront.arrays import Floats, Rows
from featurefront.learners.additive.banding import Bins, Scorecard
from featurefront.model.expressions import Curve
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.model import Cells, Model
from featurefront.model.stand_ins import as_matrix
from featurefront.model.terms import Bands, MainEffect, exact
from featurefront.tables.blurring import roundest_between
from featurefront.targets.sampling import balanced_sample
from featurefront.targets.target import Target

_MOST_ROWS, _N_CUTS, _DAY = 20_000, 30, 86400
_LEAST_WEIGHT = 0.1  # of the mean, so that rows of a nearly certain outcome are still ranked


class _Binned(NamedTuple):
    bins: Bins
    cuts: list[float]  # of a number, between its bins
    ranks: Rows  # of a category, each level's bin


def as_points(
    curves: Model, frame: pd.DataFrame, target: Target, most: int, signs: Mapping[str, int]
) -> Model:
    """With totals from 0 to at most `most`. `curves` has one score and no pairs."""
    likelihood, scores = target.likelihood(), curves.scores(frame)
    rows, inflation = balanced_sample(target.strata, _MOST_ROWS, seed=0)
    weights, curvature = likelihood.weights, likelihood.curvature(scores)[0]
    emphasis = curvature / (curvature.sum() + 1e-300) + _LEAST_WEIGHT * weights / weights.sum()
    terms = list(curves.main_effects.values())
    cells = {term.name: term.input.read(frame[term.name].iloc[rows]) for term in terms}
    binned = [_binned(term, cells, signs.get(term.name, 0)) for term in terms]
    card = Scorecard([each.bins for each in binned], scores[0, rows], emphasis[rows] * inflation, most)
    per_point = float(exact(max(card.slope, 1e-6)))
    bands = tuple(
        _as_bands(term, own, points, per_point, weights[rows] * inflation)
        for term, own, points in zip(terms, binned, card.points, strict=True)
    )
    model = replace(curves, terms=bands, intercept=(0.0,), stand_ins=None, per_point=per_point)
    sums = model.scores(frame)
    intercept = -np.average(sums[0], weights=weights)
    if likelihood.has_intercept:
        start = intercept + likelihood.intercept[0]
        intercept = minimize_scalar(lambda shift: likelihood.loss(sums + shift)[0], (start - 1, start)).x
    link = target.link([sums + (intercept := float(exact(intercept)))])
    if isinstance(link, ProportionalHazards) and isinstance(curves.link, ProportionalHazards):
        link = replace(link, drifts=curves.link.drifts)
    return replace(model, intercept=(intercept,), link=link)


def _binned(term: MainEffect, cells: Cells, declared: int) -> _Binned:
    own, values = cells[term.name], np.array(term.values[0])
    if not term.knots:  # levels of like effect share a band
        ranks = np.argsort(
            np.argsort(declared * np.arange(len(values)) if declared else values, kind="stable")
        )
        places = np.array([len(ranks) + 1, *ranks, len(ranks)])[own]
        return _Binned(Bins(places, len(ranks), len(ranks) + 2, 1), [], ranks)
    cuts = _round_cuts(term, own[~np.isnan(own)])
    count = len(cuts) + 1
    coded = {code: count + place for place, code in enumerate(term.codes)}
    knots = (term.knots[0], *cuts)
    places = Curve(term.input, range(count), count + len(coded), knots, True, coded).at(own)
    steps = np.diff(values)
    rises, falls = ((sign * steps > 1e-6 * np.ptp(values)).any() for sign in (1, -1))
    sign = declared or int(rises) - int(falls)
    return _Binned(
        Bins(places.astype(np.intp), count, count + len(coded) + 1, sign), cuts, np.empty(0, np.intp)
    )


def _round_cuts(term: MainEffect, values: Floats) -> list[float]:
    """The roundest number in each stretch of the values."""
    unit = _DAY if term.input.kind == "date" else 1
    marks = np.unique(values)
    width = 2 if len(marks) > _N_CUTS else 1  # stretches that overlap leave more room for a round number
    if len(marks) > _N_CUTS:
        marks = np.unique(np.quantile(values, np.linspace(0.005, 0.995, _N_CUTS), method="lower"))
    # Through text, since in single precision 0.7 is a little under 0.7.
    marks = np.unique([float(f"{each:.7g}") if each % 1 else each for each in marks.tolist()])
    ends = (marks / unit).tolist()
    stretches = {
        *zip(ends, ends[width:], strict=False),
        *itertools.pairwise(ends[:2]),
        *itertools.pairwise(ends[-2:]),
    }
    cuts = {unit * roundest_between(low, high) for low, high in stretches}
    return sorted(cut for cut in cuts if term.knots[0] < cut <= term.knots[-1])


def _as_bands(term: MainEffect, binned: _Binned, points: Rows, per_point: float, weights: Floats) -> Bands:
    """`points` has those of each bin."""
    count, values = binned.bins.n_ordered, per_point * points.astype(float)
    shares = np.bincount(binned.bins.places, weights / weights.sum(), len(values))
    variance = float(np.cov(values, aweights=shares, ddof=0))
    if term.knots:
        kept = np.flatnonzero(np.diff(points[:count], prepend=-1))
        knots = tuple((term.knots[0], *binned.cuts)[place] for place in kept)
        recorded, own_shares = values[kept], np.add.reduceat(shares[:count], kept)
    else:
        knots, recorded, own_shares = (), values[binned.ranks], shares[binned.ranks]
    return Bands(
        inputs=term.inputs,
        knots=knots,
        values=as_matrix(recorded[None]),
        gap=(float(values[-1]),),
        unseen=(0.0 if term.knots else float(values[-2]),),
        shares=tuple(own_shares.round(4).tolist()),
        spread=max(variance, 0) ** 0.5,
        absence=term.absence,
        codes=term.codes,
        coded=as_matrix(values[count : count + len(term.codes), None]),
        contrast=term.contrast,
        contrast_errors=term.contrast_errors,
        unrounded=as_matrix(term.contrasts()),
    )
