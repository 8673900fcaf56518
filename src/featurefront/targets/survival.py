"""A time, and whether it ended in the event or was censored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Rows
from featurefront.messages import InputError, counted, listed
from featurefront.model.links import Baseline, Link, ProportionalHazards
from featurefront.tables.blurring import rounded_down, rounded_up
from featurefront.tables.frames import as_frame
from featurefront.targets.classes import stratified_folds
from featurefront.targets.hazards import Cox
from featurefront.targets.target import Target

RECORD = np.dtype([("time", float), ("event", bool)])


@dataclass(frozen=True)
class Survival(Target):
    horizon: float = np.inf  # the time at which risks are given

    task = measured_as = "survival"
    folds_name, counted_as = "stratified ", "events"

    @classmethod
    def read_values(cls, y: Any, name: str, n_rows: int) -> NDArray[Any]:
        time, event = _time_and_event(y)
        if len(time) != n_rows:
            raise InputError(f"X has {counted(n_rows, 'row')}, but the target has {len(time):,}.")
        if gaps := int((time.isna() | event.isna()).sum()):
            is_one_sided = gaps > 1 and event[time.isna()].nunique() == 1 and not event.hasnans
            remedy = (
                "Leaving them out would bias the risks: give each its time."
                if is_one_sided
                else "Leave them out."
            )
            raise InputError(f"The time or the event is missing in {counted(gaps, 'row')}. {remedy}")
        if time.dtype.kind not in "iufm":
            raise InputError(f"The time {name!r} must be numbers, but it has {listed(time.unique(), 3)}.")
        times = (time / pd.Timedelta(days=1) if time.dtype.kind == "m" else time).to_numpy(float)
        if (is_bad := ~np.isfinite(times) | (times < 0)).any():
            raise InputError(
                f"The time {name!r} is negative or infinite in {counted(int(is_bad.sum()), 'row')}, such as "
                f"{times[is_bad][0]:g}. It must count from the start of follow-up."
            )
        if not event.isin([0, 1, False, True]).all():
            raise InputError(
                f"The event must be True or 1 for an event and False or 0 for a censored row, but it has "
                f"{listed(sorted(event.unique(), key=str))}. Say which is the event, as in status == 2."
            )
        return np.rec.fromarrays([times + 0.0, event.to_numpy(bool)], RECORD).view(RECORD, np.ndarray)

    def _check(self, y: Any) -> None:
        if not self.is_event.any():
            raise InputError("No row has the event, so there is nothing to predict.")
        if len(self.classes) < 2:
            raise InputError("Every row has the event at the same time, so there is nothing to predict.")

    @cached_property
    def times(self) -> Floats:
        return self.classes["time"][self.labels]

    @cached_property
    def is_event(self) -> Masks:
        return self.classes["event"][self.labels]

    @cached_property
    def distinct_times(self) -> tuple[Floats, Rows]:
        """The different times, and each row's rank among them."""
        return np.unique(self.times, return_inverse=True)

    @property
    def plain_values(self) -> NDArray[Any]:
        return self.times

    def with_options(self, horizon: Any = None, **others: Any) -> Self:
        super().with_options(**others)
        if horizon is None:
            return replace(self, horizon=self._round_horizon())
        if len(self.labels):  # a stored model's target has no rows
            check_horizon(horizon, self.times.max())
            if horizon < (first := self.times[self.is_event].min()):
                raise InputError(f"The horizon {horizon:g} lies before the first event, at {first:g}.")
        return replace(self, horizon=float(horizon))

    def _round_horizon(self) -> float:
        """The last round time that a quarter of the rows reach, if some events precede it."""
        events = np.sort(self.times[self.is_event])
        early, reached = events[len(events) // 4], np.quantile(self.times, 0.75, method="lower")
        rounds = [float(f"{lead}e{power}") for power in range(-9, 19) for lead in (1, 2, 3, 5)]
        within = [each for each in rounds if early <= each <= self.times.max()]
        last = float(self.times.max())
        latest = rounded_down(last, last - early)  # where follow-up spans none of those
        return max([each for each in within if each <= reached] or within[:1] or [latest])

    def facts(self) -> dict[str, Any]:
        return {"events": int(self.is_event.sum()), "horizon": self.horizon}

    @property
    def strata(self) -> Rows:
        """Events and censored rows, each early and late."""
        return 2 * self.is_event + (
            self.times > np.median(self.times[self.is_event] if self.is_event.any() else 0)
        )

    def draw_folds(self, n_folds: int, seed: int) -> Rows:
        return stratified_folds(self.strata, n_folds, seed)

    @classmethod
    def describe(cls, n_classes: int | None) -> tuple[str, str]:
        return "is", "a time to an event"

    def likelihood(self) -> Cox:
        return self._weighted_by_outcome(partial(Cox, self.distinct_times[1], self.is_event))

    def link(self, terms: Iterable[Floats] = ()) -> Link:
        values = np.array([each[0] for each in terms]).reshape(-1, len(self.labels))
        cox, times = self.likelihood(), self.distinct_times[0]
        grid = self._round_times
        hazards = np.append(0, cox.baseline(values.sum(axis=0)))[times.searchsorted(grid, "right")]
        steps = np.flatnonzero(np.diff(hazards, prepend=0))
        baseline = Baseline(tuple(grid[steps].tolist()), tuple(hazards[steps].tolist()), float(grid[-1]))
        return ProportionalHazards(baseline, float(self.horizon), tuple(cox.drifts(values)))

    @cached_property
    def _round_times(self) -> Floats:
        """Where the baseline is stored, since its own steps are the times of single people's events.

        They hold the horizon, reach the end of follow-up, and are at most a twentieth of the median event's
        time apart, or later a fiftieth of their own.
        """
        last, events = float(self.times.max()), self.times[self.is_event & (self.times > 0)]
        least = (float(np.median(events)) if len(events) else last) / 20
        grid = [0.0]
        while grid[-1] < last:
            most = max(least, grid[-1] / 50, 1e-300)
            grid.append(rounded_up(grid[-1] + most / 1000, most))
        return np.union1d(grid, [self.horizon] if self.horizon <= grid[-1] else [])

    def information(self) -> float:
        weights = self.effective_weights()[self.is_event]
        return float(weights.sum() ** 2 / max(weights @ weights, 1e-300) / self.design_effect)

    def as_y(self) -> Any:
        frame = pd.DataFrame({"time": self.times, "event": self.is_event})
        frame.attrs["name"] = self.name
        return frame


def check_horizon(horizon: Any, follow_up: float) -> None:
    if isinstance(horizon, bool) or not isinstance(horizon, Real) or not float(horizon) >= 0:
        raise InputError(f"The horizon must be a time of at least 0; got {horizon!r}.")
    if float(horizon) > follow_up:
        raise InputError(
            f"The horizon {float(horizon):g} lies past the end of follow-up, which is {follow_up:g}."
        )


def _time_and_event(y: Any) -> tuple[pd.Series, pd.Series]:
    """By their names, or else as a pair of which one is boolean."""
    is_records = getattr(getattr(y, "dtype", None), "names", None)
    frame = (
        as_frame(pd.DataFrame(y) if is_records else y)
        if is_records or hasattr(y, "columns")
        else pd.DataFrame()
    )
    if {"time", "event"} <= set(frame):
        return frame["time"], frame["event"]
    flags = [name for name, dtype in frame.dtypes.items() if dtype.kind == "b"]
    if frame.shape[1] != 2 or len(flags) != 1:
        raise InputError(
            "A survival target y is a frame with the columns 'time' and 'event', or scikit-survival's "
            "records of a boolean event and a time."
        )
    return frame.drop(columns=flags).iloc[:, 0], frame[flags[0]]
