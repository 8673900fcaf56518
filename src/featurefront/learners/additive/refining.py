"""What is added to a sum of smooth curves on clear evidence: finer curves, and pairs."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from featurefront.arrays import Floats
from featurefront.learners.additive.basis import Design, principal_directions, variances_of, waves_of
from featurefront.learners.additive.cells import Cells, Crossed
from featurefront.learners.additive.fitting import Fit, fit_terms
from featurefront.learners.additive.working import Block, Working
from featurefront.targets.target import Target

CLEAR_EVIDENCE = 3.0  # beyond the logarithm of the number of candidates
_LEAST_SHARE = 0.002  # of the evidence for the whole model, so that a tall table gets no trifles
_EVIDENCE_FOR_DETAIL, _LEAST_ROWS_FOR_DETAIL = 10.0, 1000
_DECAY_OF_DETAIL, _DECAY_OF_A_PAIR = 0.5, 0.8
_MOST_PRODUCTS, _MOST_CELLS_OF_A_SIDE, _MOST_CELLS = 64, 40, 800
_N_WEIGHED, _MOST_SHAPES = 4, 600

Pair = tuple[int, int]


class Refined(NamedTuple):
    design: Design
    fit: Fit
    pairs: list[Pair]  # the places of their features
    evidence: list[float]  # for each pair
    working: Working | None = None  # with all that was added


def refined(
    design: Design,
    target: Target,
    finer: Callable[[int], tuple[Cells, Floats] | None],
    most_pairs: int,
    n_candidates: int = 0,
) -> Refined:
    """`finer` gives a feature's finer cells and its basis on them. `n_candidates` counts pairs seen before.

    A pair is weighed beside all that the model has so far, with no new fit. The pairs then get one.
    """
    likelihood = target.likelihood()
    fit = fit_terms(design, target, likelihood)
    if design.starts[-1] > _MOST_SHAPES:
        return Refined(design, fit, [], [], None)
    working, plain = Working(design, fit, target, likelihood), design
    nothing = np.broadcast_to(likelihood.intercept[:, None], (len(fit.intercept), design.n_rows))
    gain = (
        likelihood.loss(nothing)[0]
        - likelihood.loss(design.times(fit.coefficients) + fit.intercept[:, None])[0]
    )
    least = _LEAST_SHARE * gain / likelihood.dispersion(nothing, 0)
    if target.information() >= _LEAST_ROWS_FOR_DETAIL / 4 and design.n_rows >= _LEAST_ROWS_FOR_DETAIL:
        design = _with_detail(design, fit, working, finer, max(_EVIDENCE_FOR_DETAIL, least))
    found = _pairs(design, list(plain.terms(fit.coefficients)), working, most_pairs, n_candidates, least)
    pairs, bases, penalties, evidence = map(list, zip(*found, strict=True)) if found else ([], [], [], [])
    if found:
        scaled = [
            basis * (fit.penalty / penalty) ** 0.5 for basis, penalty in zip(bases, penalties, strict=True)
        ]
        crossed = [
            Crossed(design.cells[one], design.cells[other], likelihood.weights) for one, other in pairs
        ]
        design = design._replace(bases=[*design.bases, *scaled], pairs=crossed)
    if design is not plain:
        fit = fit_terms(design, target, likelihood, like=fit)
    return Refined(design, fit, pairs, evidence, working)


def _with_detail(
    design: Design,
    fit: Fit,
    working: Working,
    finer: Callable[[int], tuple[Cells, Floats] | None],
    least: float,
) -> Design:
    """An hour of the day, say, has peaks that ten knots cannot follow."""
    cells, bases, is_changed = list(design.cells), list(design.bases), False
    for place in range(len(cells)):
        if not (offer := finer(place)):
            continue
        fine, smooth = offer
        waves = waves_of(fine, _DECAY_OF_DETAIL)
        if (block := working.weigh(Design([fine], [waves]).dense(working.rows))).evidence > least:
            working.add(block)
            shapes = np.vstack([smooth, waves * (fit.penalty / block.penalty) ** 0.5])
            variances, directions = principal_directions(shapes @ fine.moments @ shapes.T)
            cells[place], bases[place], is_changed = (
                fine,
                directions[variances > 1e-9 * variances[0]] @ shapes,
                True,
            )
    return design._replace(cells=cells, bases=bases) if is_changed else design


def _pairs(
    design: Design, terms: Sequence[Floats], working: Working, most: int, n_candidates: int, least: float
) -> list[tuple[Pair, Floats, float, float]]:
    """Each with its basis, its penalty and its evidence."""
    if not most:
        return []
    cells = [each.take(working.rows) for each in design.cells]
    waves = [
        waves_of(each, _DECAY_OF_A_PAIR) if can_pair(each) else np.empty((0, 0)) for each in design.cells
    ]
    open_pairs = [
        (one, other)
        for one, other in itertools.combinations(range(len(cells)), 2)
        if len(waves[one])
        and len(waves[other])
        and len(cells[one].moments) * len(cells[other].moments) <= _MOST_CELLS
    ]
    if not open_pairs:
        return []
    least = max(least, CLEAR_EVIDENCE + math.log(max(n_candidates, len(open_pairs))))
    # Its own term stands for a feature of many levels better than any few of them do.
    probes = [
        np.vstack([Design([each], [own[:2]]).dense(slice(None)), term[:1, working.rows]])
        if len(own)
        else term[:0, working.rows]
        for each, own, term in zip(cells, waves, terms, strict=True)
    ]
    found: list[tuple[Pair, Floats, float, float]] = []
    blocks: dict[Pair, Block] = {}
    bases: dict[Pair, Floats] = {}

    def weighed(one: int, other: int) -> Block:
        bases[one, other] = basis = _products(cells[one], waves[one], cells[other], waves[other])
        Crossed(cells[one], cells[other]).add(basis, shapes := np.zeros((len(basis), len(working.rows))))
        return working.weigh(shapes)

    while open_pairs and len(found) < most:
        hints = pair_strengths(probes, working.residuals * working.roots)
        open_pairs.sort(key=lambda pair: -round(float(hints[pair]), 3))
        blocks = {
            pair: working.weigh_again(blocks[pair]) if pair in blocks else weighed(*pair)
            for pair in open_pairs[:_N_WEIGHED]
            if hints[pair] > least
        }
        if (
            not blocks
            or blocks[pair := max(blocks, key=lambda pair: blocks[pair].evidence)].evidence <= least
        ):
            break
        working.add(block := blocks[pair])
        open_pairs.remove(pair)
        found.append((pair, bases[pair], block.penalty, block.evidence))
    return found


def can_pair(cells: Cells) -> bool:
    """Whether a table over its cells could still be read."""
    return cells.n_recorded > 1 and len(cells.moments) <= _MOST_CELLS_OF_A_SIDE


def _products(first: Cells, ones: Floats, second: Cells, others: Floats) -> Floats:
    """The likeliest products of two features' shapes, over their crossed cells."""
    variances = np.outer(variances_of(first, ones), variances_of(second, others))
    rows, columns = np.unravel_index(
        np.argsort(-variances.round(9), None, "stable")[:_MOST_PRODUCTS], variances.shape
    )
    return np.reshape(ones[rows, :, None] * others[columns, None, :], (len(rows), -1))


def pair_strengths(probes: Sequence[Floats], amounts: Floats) -> Floats:
    """For each two features, how far the products of their probes go with these amounts, beyond chance.

    It is a sum of squared z-scores, less their number. Each is measured against its own spread.
    """
    matrix = np.vstack(probes)
    matrix = (matrix / (np.abs(matrix).max(axis=1, keepdims=True, initial=0) + 1e-300)).astype(np.float32)
    amounts = (amounts / (np.abs(amounts).max() + 1e-300)).astype(np.float32)
    squares = matrix**2
    spreads = squares * (amounts**2).mean(axis=0) @ squares.T
    scores = sum((matrix * each @ matrix.T) ** 2 for each in amounts) / (spreads + 1e-30) - len(amounts) * (
        spreads > 0
    )
    owners = (
        np.repeat(np.arange(len(probes)), [len(each) for each in probes]) == np.arange(len(probes))[:, None]
    )
    return np.asarray(owners @ scores.astype(float) @ owners.T)
