"""The links of survival models: how scores on the log hazard become a risk by the horizon."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from featurefront.arrays import Finite, Floats
from featurefront.model.expressions import (
    LARGEST_POWER,
    Curve,
    Expression,
    Named,
    Node,
    Operation,
    exp,
    largest,
    total,
)
from featurefront.model.inputs import Input
from featurefront.model.links import Link, flattened

# The horizons at which a model's risks hold. Effects that change over time narrow them.
Scope = Literal["any_time", "until_horizon", "at_horizon"]

_UNIT = re.compile(
    r"(?:(?!age).*[\W_])?(hour|day|week|month|year)s?(?:[\W_]+(?:to|until|since)\b.*|\)|_to_.*)?"
)
_LARGEST_SCORE = 40.0


@dataclass(frozen=True)
class Baseline:
    """The cumulative hazard of a score of 0, which steps up at these times."""

    times: tuple[Finite, ...]
    hazards: tuple[Finite, ...]
    follow_up: Finite  # the last time that was observed

    def __post_init__(self) -> None:
        times, hazards = list(self.times), [0, *self.hazards]
        if not 0 < len(times) == len(self.hazards) or times != sorted(times) or hazards != sorted(hazards):
            raise ValueError("A baseline needs rising times, and at each a hazard that rises from 0.")

    def by(self, time: float) -> float:
        return (0.0, *self.hazards)[bisect_right(self.times, time)]


@dataclass(frozen=True)
class ProportionalHazards(Link):
    """Its one output is the risk of the event by the horizon."""

    baseline: Baseline
    horizon: Finite
    drifts: tuple[Finite, ...]  # the share of its effect that each term clearly gains over time
    scope: Scope = "any_time"
    event: str = ""  # its name
    cause: str = "1"  # its value among the causes of y

    name = "proportional_hazards"

    @property
    def ratio(self) -> str:
        return "cumulative hazard ratio" if self.scope == "at_horizon" else "hazard ratio"

    @property
    def start(self) -> float:
        """The time from which risks count."""
        return 0.0

    @property
    def entry_range(self) -> tuple[float, float]:
        """An earlier entry counts as the start, and from the horizon on no risk is left."""
        return self.start, self.horizon

    def hazard_ratios(self, scores: Floats) -> Floats:
        """One logarithm for each row, in the order of the risks."""
        return scores[0]

    def title(self, time: str) -> str:
        """For a time column of that name.

        >>> ProportionalHazards(Baseline((1,), (1,), 1), 60, (), event="'relapse'").title("fu_months")
        "Risk of 'relapse' within 60 months"
        """
        if not self.event:
            return f"Risk of the event by {time} = {self.horizon:,.10g}"
        if (unit := _UNIT.fullmatch(time.casefold())) and not self.inputs:
            return f"Risk of {self.event} within {self.horizon:,.10g} {unit[1]}{'s' * (self.horizon != 1)}"
        span = f"from {self.inputs[0].name} to" if self.inputs else "by"
        return f"Risk of {self.event} {span} {time} = {self.horizon:,.10g}"

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        hazard = self.baseline.by(self.horizon)
        shift = math.log(hazard or 1)
        # A cumulative hazard of exp(6) is already a risk of 1, and a far larger one would overflow.
        ratio = exp(scores[0], low=-LARGEST_POWER - min(shift, 0), high=min(6 - shift, LARGEST_POWER))
        return [Operation("one_minus_exp", (-hazard * ratio,))]

    def hedged(self, score: Node, doubt: Node) -> Node:
        """What is left out of a Cox model weakens the rest, about as in a logistic one."""
        return flattened(score, doubt, math.pi / 8 / len(self.score_names))

    def scale(self, target: str) -> str:
        return "the log hazard ratio to an average row"


@dataclass(frozen=True)
class CumulativeIncidence(ProportionalHazards):
    """The risk where another event may come first, or from a row's own entry on.

    The first of the baseline's times is the start. Between two of them the hazards are constant, so the
    risks of all causes and the chance of none add up to 1.
    """

    competing: tuple[Finite, ...] = ()  # the other causes' cumulative hazard, which has the second score
    entry: str | None = None  # the column with the time at which a row is known to be free of events

    name = "cumulative_incidence"

    def __post_init__(self) -> None:
        if self.competing:
            replace(self.baseline, hazards=self.competing)  # which checks them

    @property
    def score_names(self) -> list[str]:
        return ["event", "competing"] if self.competing else [""]

    @property
    def start(self) -> float:
        return self.baseline.times[0] if self.entry is not None else 0.0

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return () if self.entry is None else (Input(self.entry, "number", gap_share=1.0),)

    def of_competing(self) -> Self:
        """For the scores in reverse."""
        return replace(
            self, baseline=replace(self.baseline, hazards=self.competing), competing=self.baseline.hazards
        )

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        times = self.baseline.times
        ends = (
            [*(time for time in times if time < self.horizon), self.horizon]
            if self.competing
            else [self.horizon]
        )
        causes = [self.baseline.hazards, self.competing][: len(scores)]
        ratios = [Named("ratio", exp(score, -_LARGEST_SCORE, _LARGEST_SCORE)) for score in scores]
        passed = [self._at_entry(each) for each in causes]
        hazards = np.array([np.interp(ends, times, each) for each in causes]).T.tolist()
        parts: list[Expression] = []
        before, had = [0.0] * len(causes), None
        for by_then in hazards:
            if any(steps := np.subtract(by_then, before).tolist()):
                since = [
                    own if gone is None else largest([own - gone, 0.0])
                    for own, gone in zip(by_then, passed, strict=True)
                ]
                whole = total(ratio * own for ratio, own in zip(ratios, since, strict=True))
                any_event = Named(
                    "any_event",
                    Operation("one_minus_exp", (Operation("clip", (-whole, -LARGEST_POWER, 0.0)),)),
                )
                if steps[0]:
                    within = any_event if had is None else any_event - had
                    parts.append(
                        within / (1 + steps[1] / steps[0] * ratios[1] / ratios[0])
                        if self.competing
                        else within
                    )
                before, had = by_then, any_event
        return [total(parts or [0.0 * ratios[0]])]

    def _at_entry(self, hazards: Sequence[float]) -> Named | None:
        """With no entry, or an earlier one than the start, nothing has passed."""
        if not self.inputs:
            return None
        passed = [0.0, *hazards[1:]]
        return Named("passed", Curve(self.inputs[0], passed, 0.0, self.baseline.times))

    def hazard_ratios(self, scores: Floats) -> Floats:
        """With competing events, the ratio that would give the same risk without them."""
        if not self.competing:
            return scores[0]
        usual = np.interp(self.horizon, self.baseline.times, self.baseline.hazards) or 1.0
        return np.asarray(np.log(-np.log1p(-self.apply(scores)[0].clip(1e-300, 1 - 1e-16)) / usual))

    def misses(self, scores: Floats, guessed: Floats) -> Floats:
        """As the change of the event's own score that would move the risk as far."""
        own, nudged = (self.hazard_ratios(guessed + step * np.eye(len(scores))[:, :1]) for step in (0, 0.01))
        return np.asarray((self.hazard_ratios(scores) - own) / (100 * (nudged - own)).clip(0.1))

    def scale(self, target: str) -> str:
        if self.competing:
            return "the log hazard ratio to an average row, for the event and for a competing one"
        return super().scale(target)
