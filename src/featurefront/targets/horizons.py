"""The times at which a survival model is stored and asked. They are round, so none is a single person's."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from featurefront.arrays import Floats, Masks
from featurefront.messages import InputError
from featurefront.model.hazards import ProportionalHazards
from featurefront.tables.blurring import rounded_down, rounded_up

_N_STRETCHES = 12


def round_horizon(times: Floats, is_event: Masks, start: float) -> float:
    """The last round time that a quarter of the rows reach, if some events precede it."""
    events, last = np.sort(times[is_event]), float(times.max())
    early, reached = events[len(events) // 4], float(np.quantile(times, 0.75, method="lower"))
    rounds = [float(f"{lead}e{power}") for power in range(-9, 19) for lead in (1, 2, 3, 5)]
    if start:  # such as an age
        rounds = [rounded_down(reached, (reached - start) / 4)]
    within = [each for each in rounds if early <= each <= last]
    latest = rounded_down(last, last - early)  # where follow-up spans none of those
    return max([each for each in within if each <= reached] or within[:1] or [latest])


def round_times(times: Floats, is_event: Masks, start: float, horizon: float) -> Floats:
    """Those of a baseline. They hold the horizon, and reach the end of follow-up.

    Counted from the start, they are at most a twentieth of the median event's time apart, or later a fiftieth
    of their own.
    """
    last, events = float(times.max()), times[is_event & (times > start)]
    least, grid = ((float(np.median(events)) if len(events) else last) - start) / 20, [start]
    while grid[-1] < last:
        most = max(least, (grid[-1] - start) / 50, 1e-300)
        grid.append(max(rounded_up(grid[-1] + most / 1000, most), np.nextafter(grid[-1], np.inf)))
    return np.union1d(grid, [horizon] if horizon <= grid[-1] else [])


def thinned(grid: Floats, horizon: float, *events: Floats) -> Floats:
    """To a few stretches with equal shares of each kind of event, for a risk that is a sum over them."""
    marks = [np.quantile(each, np.arange(1, _N_STRETCHES + 1) / _N_STRETCHES) for each in events if len(each)]
    places = grid.searchsorted([*np.concatenate(marks), grid[0], horizon, grid[-1]])
    return grid[np.unique(places.clip(max=len(grid) - 1))]


def check_horizon(horizon: Any, follow_up: float) -> None:
    if isinstance(horizon, bool) or not isinstance(horizon, Real) or not float(horizon) >= 0:
        raise InputError(f"The horizon must be a time of at least 0; got {horizon!r}.")
    if float(horizon) > follow_up:
        raise InputError(
            f"The horizon {float(horizon):g} lies past the end of follow-up, which is {follow_up:g}."
        )


def link_at(link: ProportionalHazards, horizon: Any) -> ProportionalHazards:
    """For another horizon, if the model holds there."""
    check_horizon(horizon, link.baseline.follow_up)
    holds_earlier = link.scope == "until_horizon" and not any(link.drifts)
    if link.scope != "any_time" and (horizon > link.horizon if holds_earlier else horizon != link.horizon):
        when = "up to" if holds_earlier else "at"
        raise InputError(
            f"Effects change over time here, so the model holds only {when} its horizon, "
            f"{link.horizon:g}. Fit it again with the horizon {horizon:g}."
        )
    return replace(link, horizon=float(horizon))
