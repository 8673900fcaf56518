"""Predictions summed up as curves and tables. They are a stored format, and tell of no single row."""

from typing import TypedDict

import numpy as np
from scipy.special import expit, logit

from featurefront.arrays import Finite, Floats, Masks
from featurefront.tables.blurring import FEWEST_ROWS, round_range, round_step, rounded_down
from featurefront.targets.risk_sets import RiskSets

_CUTOFFS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_N_POINTS, _N_BINS = 50, 40


class Curve(TypedDict):
    x: list[Finite]
    y: list[Finite]


class Band(Curve):
    low: list[Finite]
    high: list[Finite]


class Cloud(Curve):
    shares: list[Finite]  # of the rows, in each cell of a grid


class Cutoff(TypedDict):
    cutoff: Finite
    flagged: Finite
    sensitivity: Finite | None
    specificity: Finite | None
    ppv: Finite | None
    npv: Finite | None


class Curves(TypedDict, total=False):
    calibration: dict[str, Band]  # these by the name of a class or a group
    roc: dict[str, Curve]
    risk_groups: dict[str, Curve]
    risks: Curve  # their distribution
    net_benefit: Curve
    net_benefit_of_all: Curve
    cutoffs: list[Cutoff]
    horizon: Finite  # of the risks, for survival
    cloud: Cloud
    margins: Band  # at some predictions of a number, the median miss, and its 5% and 95% points


def _listed(values: Floats) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _curve(x: Floats, y: Floats) -> Curve:
    return Curve(x=_listed(x), y=_listed(y))


def _flagged(risks: Floats, weights: Floats, cutoffs: Floats) -> Floats:
    """The weight of the rows whose risk is at least each cutoff."""
    order = np.argsort(-risks, kind="stable")
    return np.append(0, weights[order].cumsum())[(-risks[order]).searchsorted(-cutoffs, "right")]


def risk_curves(name: str, risks: Floats, is_case: Masks, weights: Floats, cutoff: float | None) -> Curves:
    """None but the first two without a `cutoff`. The weights add up to the effective number of rows."""
    cases, others = weights * is_case / weights.sum(), weights * ~is_case / weights.sum()
    if not (cases.any() and others.any()):
        return Curves()
    steps = np.append(
        np.inf,
        np.unique(
            [
                np.quantile(each, np.linspace(0, 1, 2 * _N_POINTS), method="lower")
                for each in (risks, risks[is_case])
            ]
        )[::-1],
    )
    roc = _curve(*(_flagged(risks, each, steps) / each.sum() for each in (others, cases)))
    curves = Curves(calibration={name: calibration(risks, is_case, weights)}, roc={name: roc})
    if cutoff is None:
        return curves
    top = float(np.clip(np.quantile(risks, 0.99), min(0.9, 2 * cases.sum()), 0.95))
    counts, edges = np.histogram(
        risks, _N_BINS, (0, min(1, max(top, np.quantile(risks, 0.995)))), weights=weights
    )
    grid = np.linspace(top / _N_POINTS, top, _N_POINTS)
    odds = grid / (1 - grid)
    return curves | Curves(
        risks=_curve((edges[1:] + edges[:-1]) / 2, counts / weights.sum()),
        net_benefit=_curve(grid, _flagged(risks, cases, grid) - odds * _flagged(risks, others, grid)),
        net_benefit_of_all=_curve(grid, cases.sum() - odds * others.sum()),
        cutoffs=_cutoffs(risks, cases, others, cutoff),
    )


def _cutoffs(risks: Floats, cases: Floats, others: Floats, own: float) -> list[Cutoff]:
    def share(part: float, whole: float) -> float | None:
        return round(float(np.clip(part / whole, 0, 1)), 6) if whole > 1e-10 else None

    cutoffs, rows = np.union1d(_CUTOFFS, [own]), []
    for cutoff, hits, alarms in zip(
        cutoffs, _flagged(risks, cases, cutoffs), _flagged(risks, others, cutoffs), strict=True
    ):
        if cutoff == own or (hits >= 0.02 * cases.sum() and alarms <= 0.95 * others.sum()):
            cleared, flagged = others.sum() - alarms, hits + alarms
            rates = (
                share(hits, cases.sum()),
                share(cleared, others.sum()),
                share(hits, flagged),
                share(cleared, 1 - flagged),
            )
            rows.append(
                Cutoff(
                    cutoff=float(cutoff),
                    flagged=round(float(flagged), 6),
                    sensitivity=rates[0],
                    specificity=rates[1],
                    ppv=rates[2],
                    npv=rates[3],
                )
            )
    return rows


def calibration(risks: Floats, is_case: Masks, weights: Floats) -> Band:
    """A logistic model of the outcome on a restricted cubic spline of the log odds, with a 95% band."""
    odds = logit(risks.clip(1e-4, 1 - 1e-4))
    is_large = min(weights[is_case].sum(), weights[~is_case].sum()) >= 100
    knots = np.unique(np.quantile(odds, (0.05, 0.35, 0.65, 0.95) if is_large else (0.1, 0.5, 0.9)))
    grid = np.linspace(expit(np.quantile(odds, 0.01)), expit(np.quantile(odds, 0.99)), _N_POINTS)
    design, at_grid = _spline(odds, knots), _spline(logit(grid), knots)
    point, ridge = np.zeros(len(design)), np.diag([1e-6, *[0.02] * (len(design) - 1)])
    for _ in range(50):
        fitted = expit(point @ design)
        hessian = design * (weights * fitted * (1 - fitted)) @ design.T + ridge
        step = np.linalg.solve(hessian, design @ (weights * (is_case - fitted)) - ridge @ point)
        point += step / max(1, (move := np.abs(step @ design).max()) / 4)
        if move < 1e-6:
            break
    middle, margin = (
        point @ at_grid,
        1.96 * np.sqrt((at_grid * np.linalg.solve(hessian, at_grid)).sum(axis=0)),
    )
    return Band(
        **_curve(grid, expit(middle)),
        low=_listed(expit(middle - margin)),
        high=_listed(expit(middle + margin)),
    )


def _spline(x: Floats, knots: Floats) -> Floats:
    cubes = [
        ((x - knot).clip(0) ** 3 - (x - knots[-1]).clip(0) ** 3) / (knots[-1] - knot) for knot in knots[:-1]
    ]
    return np.array(
        [np.ones(len(x)), x - knots.mean(), *((each - cubes[-1]) / np.ptp(knots) for each in cubes[:-1])]
    )


def cloud(predicted: Floats, observed: Floats, weights: Floats) -> Curves:
    """The rows in the cells of a grid, and the mean outcome in each tenth of the predictions.

    Cells of very few rows are left out, so a small table has larger ones.
    """
    low, high = round_range(np.sort(observed))
    step = round_step((high - low or 1.0) / min(_N_BINS, 0.6 * len(observed) ** 0.5))
    cells, cell_of_row, counts = np.unique(
        np.round(np.array([predicted, observed]) / step), axis=1, return_inverse=True, return_counts=True
    )
    x, y = step * cells[:, counts >= FEWEST_ROWS] + 0.0
    shares = np.bincount(cell_of_row.ravel(), weights)[counts >= FEWEST_ROWS] / weights.sum()
    cuts = np.quantile(predicted, np.linspace(0, 1, min(10, max(1, len(predicted) // 10)) + 1)[1:-1])
    tenths = np.unique(cuts.searchsorted(predicted), return_inverse=True)[1]
    sizes = np.bincount(tenths, weights)
    means, outcomes = (np.bincount(tenths, weights * each) / sizes for each in (predicted, observed))
    margins = (
        1.96
        * step
        * np.sqrt(np.bincount(tenths, (weights * (observed - outcomes[tenths]) / step) ** 2))
        / sizes
    )
    band = Band(**_curve(means, outcomes), low=_listed(outcomes - margins), high=_listed(outcomes + margins))
    return Curves(cloud=Cloud(**_curve(x, y), shares=_listed(shares)), calibration={"": band})


def risk_groups(
    scores: Floats, start: float, times: Floats, sets: RiskSets, weights: Floats
) -> dict[str, Curve]:
    """In each third of the risk, 1 less the cumulative incidence, to a round time that five rows reach."""
    thirds, curves = np.quantile(scores, (1 / 3, 2 / 3)).searchsorted(scores), {}
    for third, name in enumerate(("Lowest third", "Middle third", "Highest third")):
        if (rows := thirds == third).sum() >= FEWEST_ROWS:
            free = 1 - np.append(0, sets.take(rows).incidence(weights[rows]))
            end = float(times[np.sort(sets.lasts[rows])[-FEWEST_ROWS]])
            grid = np.linspace(start, rounded_down(end, (end - start) / 10), 2 * _N_POINTS + 1)
            places = times.searchsorted(grid, "right").clip(max=len(free) - 1)
            curves[name] = _curve(np.append(start, grid), np.append(1, free[places]))
    return curves


def margins(predicted: Floats, observed: Floats, weights: Floats) -> Band:
    """In up to five parts of the rows, by their prediction. They are rounded, since each is one row's."""
    count, found = int(np.clip(len(predicted) // 100, 1, 5)), []
    for rows in np.array_split(np.argsort(predicted, kind="stable"), count):
        misses = observed[rows] / 2 - predicted[rows] / 2
        ends = 2 * np.quantile(misses, (0.5, 0.05, 0.95), weights=weights[rows], method="inverted_cdf")
        middle = float(predicted[rows[len(rows) // 2]])
        found.append(
            [rounded_down(middle, float(ends[2] - ends[1]) / 50), *(float(f"{end:.2g}") for end in ends)]
        )
    x, y, low, high = np.nan_to_num(found).T.tolist()
    return Band(x=x, y=y, low=low, high=high)
