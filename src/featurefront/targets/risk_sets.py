"""Who is at risk when, and what follows from that alone: the estimates of Aalen and Johansen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from featurefront.arrays import Floats, Masks, Rows


@dataclass(frozen=True)
class RiskSets:
    """Times are given as ranks. A row is at risk from its first time to its last, both included.

    Amounts and weights have the rows as their last axis, and what is summed has the times.
    """

    lasts: Rows
    is_event: Masks
    is_competing: Masks
    firsts: Rows | None = None  # None if all are at risk from the start

    @cached_property
    def n_times(self) -> int:
        return int(self.lasts.max(initial=0)) + 1

    def take(self, rows: Rows | Masks) -> Self:
        firsts = None if self.firsts is None else self.firsts[rows]
        return type(self)(self.lasts[rows], self.is_event[rows], self.is_competing[rows], firsts)

    def by_time(self, amounts: Floats, ranks: Rows | None = None) -> Floats:
        """By default, at each row's last."""
        if amounts.ndim > 1:
            return np.array([self.by_time(each, ranks) for each in amounts])
        return np.asarray(
            np.bincount(self.lasts if ranks is None else ranks, amounts, self.n_times + 1)[:-1], float
        )

    def at_risk(self, amounts: Floats) -> Floats:
        leaving = self.by_time(amounts)
        if self.firsts is None:
            return _from_then_on(leaving)
        waiting = _from_then_on(self.by_time(amounts * (self.firsts > 0), (self.firsts - 1).clip(0)))
        least = self.by_time(amounts * (self.firsts <= self.lasts))  # whatever the difference's rounding
        return np.maximum(_from_then_on(leaving) - waiting, least)

    def while_at_risk(self, steps: Floats) -> Floats:
        """For each row, the sum of the steps at its times."""
        sums = np.append(0, steps.cumsum())
        return sums[self.lasts + 1] - (0 if self.firsts is None else sums[self.firsts])

    def followed(self, weights: Floats) -> Floats:
        """How many would be under observation at each time, if no event had ended that.

        A row's weight over this is the share of everyone that it stands for. Tied censorings come last.
        """
        at_risk = self.at_risk(weights).clip(1e-300)
        staying = 1 - self.by_time(weights * (self.is_event | self.is_competing)) / at_risk
        staying[staying < 1e-9] = 0.5  # an emptied risk set says nothing of those who enter later
        return np.asarray(at_risk * staying / staying.cumprod(axis=-1).clip(1e-300))

    def most_followed(self, weights: Floats) -> Floats:
        """At that time or later. So no row that ended while few had entered stands for a crowd."""
        return np.maximum.accumulate(self.followed(weights)[::-1])[::-1]

    def incidence(self, weights: Floats) -> Floats:
        """The share who have had the event by each time."""
        return (self.by_time(weights * self.is_event) / self.followed(weights)).cumsum(axis=-1).clip(0, 1)

    def incidence_residuals(self, weights: Floats) -> Floats:
        """Events less those expected, where a competing event leaves a row at risk (Fine and Gray 1999)."""
        followed = self.most_followed(weights)
        staying = self.is_competing / followed[self.lasts]
        stayers = self.by_time(weights * staying)
        at_risk = self.at_risk(weights) + followed * (stayers.cumsum() - stayers)
        steps = self.by_time(weights * self.is_event) / at_risk.clip(1e-300)
        later = _from_then_on(steps * followed) - steps * followed
        return self.is_event - self.while_at_risk(steps) - staying * later[self.lasts]


def _from_then_on(amounts: Floats) -> Floats:
    return amounts[..., ::-1].cumsum(axis=-1)[..., ::-1]
