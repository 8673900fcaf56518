"""A time, and whether it ended in the event, in a competing one, or by censoring."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, listed
from featurefront.model.hazards import Baseline, CumulativeIncidence, ProportionalHazards, Scope
from featurefront.model.links import Link
from featurefront.tables.blurring import FEWEST_ROWS, rounded_down, rounded_up
from featurefront.tables.frames import level_name
from featurefront.targets.classes import stratified_folds
from featurefront.targets.events import is_doubtful, is_flagged, read_records
from featurefront.targets.hazards import ByHorizon, Causes, Cox
from featurefront.targets.horizons import check_horizon, round_horizon, round_times, thinned
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.risk_sets import RiskSets
from featurefront.targets.target import Target, name_of


@dataclass(frozen=True)
class Survival(Target):
    horizon: float = np.inf  # the time at which risks are given
    cause: str = "1"  # the event of interest, among the records' causes
    start: float = 0.0  # with entries, the time from which enough rows are at risk
    judged_from: float = 0.0  # and from which enough are to measure the risk by the horizon
    scope: Scope = "any_time"  # of the risks. With another, follow-up ends at the horizon.
    event_name: str = ""
    entry_name: str = "entry"

    task = measured_as = "survival"
    folds_name, counted_as = "stratified ", "events"

    @classmethod
    def read(cls, y: Any, n_rows: int) -> Self:
        said = getattr(y, "attrs", {})
        return replace(
            super().read(y, n_rows), event_name=said.get("event", ""), entry_name=said.get("entry", "entry")
        )

    @classmethod
    def read_values(cls, y: Any, name: str, n_rows: int) -> NDArray[Any]:
        return read_records(y, name, n_rows)

    def _check(self, y: Any) -> None:
        if not self.has_ended.any():
            raise InputError("No row has the event, so there is nothing to predict.")
        if len(self.classes) < 2:
            raise InputError("Every row has the event at the same time, so there is nothing to predict.")

    @property
    def has_entry(self) -> bool:
        return "entry" in (self.classes.dtype.names or ())

    @cached_property
    def own_times(self) -> Floats:
        """As they were given."""
        return self.classes["time"][self.labels]

    @cached_property
    def times(self) -> Floats:
        return self.own_times if self.scope == "any_time" else self.own_times.clip(max=self.horizon)

    @cached_property
    def entries(self) -> Floats:
        return self.classes["entry"][self.labels] if self.has_entry else np.zeros(len(self.labels))

    @property
    def durations(self) -> Floats:
        return (self.times - self.entries).clip(0)

    @property
    def _causes(self) -> NDArray[np.str_]:
        causes = self.classes["event"]
        return np.where(causes, "1", "0") if causes.dtype.kind == "b" else causes

    @cached_property
    def has_ended(self) -> Masks:
        """In any event, within the time that is modelled."""
        is_within = (self.start <= self.own_times) & (self.own_times == self.times)
        return np.asarray((self._causes != "0")[self.labels] & is_within)

    @cached_property
    def is_event(self) -> Masks:
        return np.asarray(self.has_ended & (self._causes == self.cause)[self.labels])

    @cached_property
    def is_competing(self) -> Masks:
        return self.has_ended & ~self.is_event

    @property
    def is_case(self) -> Masks:
        return self.is_event & (self.times <= self.horizon)

    @cached_property
    def distinct_times(self) -> tuple[Floats, Rows]:
        """The different times, and each row's rank among them."""
        return np.unique(self.times, return_inverse=True)

    @cached_property
    def risk_sets(self) -> RiskSets:
        (times, lasts), firsts = self.distinct_times, None
        if self.has_entry:  # an event at the very moment of entry still counts
            firsts = np.minimum(times.searchsorted(self.entries, "right"), lasts + ~self.has_ended)
        return RiskSets(lasts, self.is_event, self.is_competing, firsts)

    def known_weights(self, weights: Floats) -> Floats:
        """For each weighting, how many rows each stands for at the horizon: none if it was censored before.

        Under them, the share of cases is that of Aalen and Johansen.
        """
        sets, last = self.risk_sets, self.distinct_times[0].searchsorted(self.horizon)
        is_there = (sets.lasts >= last) & (True if sets.firsts is None else sets.firsts <= last)
        is_known = is_there | (self.has_ended & (sets.lasts < last))
        followed = sets.followed(weights)[..., np.minimum(sets.lasts, last)]
        return np.asarray(weights.sum(axis=-1, keepdims=True) / np.where(is_known, followed, np.inf))

    @property
    def plain_values(self) -> NDArray[Any]:
        return self.times

    def with_options(self, horizon: Any = None, event_of_interest: Any = None, **others: Any) -> Self:
        super().with_options(**others)
        cause = (
            "1" if event_of_interest is None or event_of_interest is True else level_name(event_of_interest)
        )
        if not len(self.labels):  # a stored model's target
            return replace(self, horizon=float(horizon), cause=cause)
        target = replace(self, cause=cause, start=self._own_start())
        target._check_causes()
        if horizon is None:
            horizon = round_horizon(target.times, target.is_event, target.start)
        check_horizon(horizon, target.times.max())
        if horizon < (first := target.times[target.is_event].min()):
            raise InputError(f"The horizon {horizon:g} lies before the first event, at {first:g}.")
        return replace(target, horizon=float(horizon))._with_judged_start()

    def _check_causes(self) -> None:
        causes = sorted(set(self._causes.tolist()))
        if not self.is_event.any():
            raise InputError(
                f"No row has the event {self.cause!r}: the rows end in {listed(causes)}. Say which "
                "is the event, with event_of_interest."
            )
        is_unclear = any(is_doubtful(each) for each in causes if each != self.cause)
        if (is_unclear or (len(causes) > 1 and "0" not in causes)) and not self.event_name:
            notify(Finding("no_censoring", ("event",), quoted={"cells": listed(causes)}))

    def _own_start(self) -> float:
        """Earlier, a single event would say that a large share of everyone has one."""
        entries = np.sort(self.entries)
        first = entries[min(len(entries) - 1, int(np.clip(len(entries) // 50, FEWEST_ROWS, 20)) - 1)]
        return rounded_down(float(first), float(self.own_times.max() - first) / 25)

    def like(self, link: Link) -> Self:
        """With what was decided for the model that has this link."""
        assert isinstance(link, ProportionalHazards)
        target = replace(
            self, horizon=link.horizon, scope=link.scope, event_name=link.event, cause=link.cause
        )
        return replace(target, start=link.start, entry_name=link.inputs[0].name if link.inputs else "entry")

    def of_any_rows(self, y: Any, n_rows: int) -> Self:
        """Also of rows without an event."""
        classes, labels = np.unique(self.read_values(y, name_of(y), n_rows), return_inverse=True)
        cause = "1" if is_flagged(y) else self.cause
        return replace(self, labels=labels, classes=classes, weights=None, design_effect=1.0, cause=cause)

    def of_new_rows(self, y: Any, n_rows: int) -> Self:
        (new := self.of_any_rows(y, n_rows))._check(y)
        return replace(new, start=max(self.start, new._own_start()))._with_judged_start()

    def _with_judged_start(self) -> Self:
        """Each event counts for more the fewer are followed then. From here on, that is at most fourfold."""
        times, start = self.distinct_times[0], self.start
        if self.has_entry and (is_within := (start <= times) & (times <= self.horizon)).any():
            followed = self.risk_sets.followed(self.effective_weights()) * is_within
            first = float(times[np.argmax(followed >= followed.max() / 4)])
            start = max(start, rounded_down(first, (self.horizon - start) / 10))
        return replace(self, judged_from=start)

    def facts(self) -> dict[str, Any]:
        whole = replace(self, scope="any_time", start=0.0)
        counts = {"events": int(whole.is_event.sum()), "competing_events": int(whole.is_competing.sum())}
        return (
            counts | {"horizon": self.horizon} | ({"judged_from": self.judged_from} if self.has_entry else {})
        )

    def base_rate(self) -> list[float]:
        judged = replace(self, start=self.judged_from) if self.has_entry else self
        weights = judged.effective_weights()
        weights = weights * judged.known_weights(weights)
        return [float(weights @ judged.is_case / (weights.sum() or 1))]

    def outcome_groups(self) -> dict[str, Masks]:
        whole = replace(self, scope="any_time", start=0.0)
        return {"event": whole.is_event, "competing event": whole.is_competing, "censored": ~whole.has_ended}

    @property
    def strata(self) -> Rows:
        """Censored rows, events and competing ones, each early and late."""
        is_late = self.times > np.median(self.times[self.is_event] if self.is_event.any() else 0)
        return 2 * self.is_event + 4 * self.is_competing + is_late

    def draw_folds(self, n_folds: int, seed: int) -> Rows:
        return stratified_folds(self.strata, n_folds, seed)

    @classmethod
    def describe(cls, n_classes: int | None) -> tuple[str, str]:
        return "is", "a time to an event"

    def by_score(self) -> list[Self]:
        if self.scope == "at_horizon" or not self.is_competing.any():
            return [self]
        return [self._of_one_cause(self.is_event), self._of_one_cause(self.is_competing)]

    def _of_one_cause(self, is_own: Masks) -> Self:
        """With every other end as censoring."""
        records = np.empty(
            len(is_own),
            [(name, bool if name == "event" else float) for name in self.classes.dtype.names or ()],
        )
        records["time"], records["event"] = self.own_times, is_own
        if self.has_entry:
            records["entry"] = self.entries
        return replace(self, labels=np.arange(len(records)), classes=records, cause="1")

    def cox(self) -> Cox:
        """Of the event's own hazard."""
        return self._weighted_by_outcome(partial(Cox, self.risk_sets))

    def likelihood(self) -> Likelihood:
        if self.scope == "at_horizon":
            return self.by_horizon()
        parts = self.by_score()
        return Causes([each.cox() for each in parts], self.cox().weights) if len(parts) > 1 else self.cox()

    def by_horizon(self) -> ByHorizon:
        known = self.known_weights(self.effective_weights())
        return self._weighted_by_outcome(partial(ByHorizon, self.is_case, known))

    def responses(self) -> Floats:
        """With competing events, whatever raises the share who ever have this one, by either hazard."""
        if self.scope == "at_horizon" or not self.is_competing.any():
            return super().responses()
        return self.risk_sets.incidence_residuals(self.effective_weights())[None]

    def link(self, terms: Iterable[Floats] = ()) -> Link:
        parts, times = self.by_score(), self.distinct_times[0]
        values = np.array(list(terms)).reshape(-1, len(parts), len(self.labels))
        scores, grid = values.sum(axis=0), round_times(self.times, self.is_event, self.start, self.horizon)
        if len(parts) > 1:
            grid = thinned(grid, self.horizon, self.times[self.is_event], self.times[self.has_ended])
        hazards, *competing = (
            np.append(0, part.cox().baseline(own))[times.searchsorted(grid, "right")]
            for part, own in zip(parts, scores, strict=True)
        )
        drifts = tuple(self.cox().drifts(values[:, 0], scores[0]))
        if self.scope == "at_horizon":
            hazards, drifts = hazards * self.by_horizon().hazard(scores[0]) / hazards[-1], ()
        last, has_causes = float(self.own_times.max()), self.is_competing.any() or self.cause != "1"
        end = float(grid[-1]) if self.scope == "any_time" else rounded_up(last, last / 50)
        name = self.event_name or (f"event {self.cause}" if has_causes else "")
        shared = float(self.horizon), drifts, self.scope, name, self.cause
        if competing or self.has_entry:
            baseline = Baseline(tuple(grid.tolist()), tuple(hazards.tolist()), end)
            others = tuple(competing[0].tolist()) if competing else ()
            return CumulativeIncidence(baseline, *shared, others, self.entry_name if self.has_entry else None)
        steps = np.flatnonzero(np.diff(hazards, prepend=0))
        baseline = Baseline(tuple(grid[steps].tolist()), tuple(hazards[steps].tolist()), end)
        return ProportionalHazards(baseline, *shared)

    def information(self) -> float:
        weights = self.effective_weights()[self.is_event]
        return float(weights.sum() ** 2 / max(weights @ weights, 1e-300) / self.design_effect)

    def as_y(self) -> Any:
        frame = pd.DataFrame(self.values)
        frame.attrs["name"] = self.name
        return frame
