"""A fit's values in each cell, as the terms of a model."""

from collections.abc import Sequence

import numpy as np

from featurefront.arrays import Floats
from featurefront.learners.additive.cells import Cells, Crossed
from featurefront.model.inputs import Input
from featurefront.model.stand_ins import as_matrix
from featurefront.model.terms import MainEffect, Pair


def main_effect(name: str, is_date: bool, cells: Cells, values: Floats, is_straight: bool) -> MainEffect:
    shares, count, first_gap = cells.shares, len(cells.knots) or len(cells.levels), cells.n_recorded
    largest = np.abs(values).max() or 1.0  # so that the squares of a huge target do not overflow
    centred = values / largest - (values / largest @ shares)[:, None]
    variance = float(np.vdot(centred @ cells.moments, centred))
    gaps, gap_share = centred[:, first_gap:], float(shares[first_gap:].sum())
    # The mean is 0, so the mean where there is a value follows from the values for the gaps.
    by_absence = (
        gaps**2 @ shares[first_gap:] + (gaps @ shares[first_gap:]) ** 2 / max(1 - gap_share, 1e-12)
    ).sum()
    if len(cells.knots):
        own = Input(
            name,
            "date" if is_date else "number",
            gap_share=abs(round(gap_share - cells.wild_share, 6)),
            codes=cells.codes,
        )
    else:
        own = Input(name, "level", tuple(cells.levels), round(gap_share, 6))
    return MainEffect(
        inputs=(own,),
        knots=tuple(cells.knots.tolist()),
        values=as_matrix(values[:, :count]),
        gap=tuple(values[:, -1].tolist()),
        unseen=(0.0,) * len(values) if len(cells.knots) else tuple(values[:, -2].tolist()),
        shares=tuple(shares[:count].round(4).tolist()),
        spread=float(largest * max(variance, 0) ** 0.5),
        absence=round(min(1.0, float(by_absence) / variance), 6) if variance > 0 else 0.0,
        codes=cells.codes,
        coded=as_matrix(values[:, first_gap:-1].T),
        ends=_ends(cells.knots.tolist()) if is_straight else (),
    )


def _ends(knots: Sequence[float]) -> tuple[float, ...]:
    """A line goes on for its own length again. Cut off, nearly collinear ones would no longer cancel."""
    if len(knots) < 2 or not (length := knots[-1] - knots[0]) < 1e300:
        return ()
    low, high = (float(f"{end:.12g}") for end in (knots[0] - length, knots[-1] + length))
    return min(knots[0], max(low, 0.0) if knots[0] >= 0 else low), max(knots[-1], high)


def pair_term(first: MainEffect, second: MainEffect, crossed: Crossed, values: Floats) -> Pair:
    largest = np.abs(values).max() or 1.0
    centred = values / largest - (values / largest @ crossed.moments.sum(axis=0))[:, None]
    tables = values.reshape(-1, *crossed.shape)[:, : crossed.first.n_recorded, : crossed.second.n_recorded]
    return Pair(
        inputs=(first.input, second.input),
        knots=(first.knots, second.knots),
        values=tuple(map(as_matrix, tables)),
        gap=tuple(values[:, -1].tolist()),
        spread=float(largest * max(np.vdot(centred @ crossed.moments, centred), 0) ** 0.5),
    )
