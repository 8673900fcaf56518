"""The picks that go by agreement across resamples, and the figures of that agreement."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.learners.learner import SAMPLE_ROWS
from featurefront.messages import counted
from featurefront.metrics.registry import error_name
from featurefront.picking.resampling import (
    N_RESAMPLES,
    SMOOTH_SCORING,
    as_masks,
    fast_enough,
    refolded,
    resample,
)
from featurefront.picking.rules import Choice, best, near_best, one_se
from featurefront.picking.stability import StandIn, find_stand_ins, nogueira_index
from featurefront.problem.hints import gather_hints, single_evidence
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks
from featurefront.problem.tall import some_rows
from featurefront.results.describing import subset_table
from featurefront.results.records import Agreed, Resampling, StandInPair, Subset, figure_of
from featurefront.settings import as_json

_MOST_BITS = 50
_MOST_ROWS = 2000
_N_SHUFFLES = 3
_TOLERANCE = 0.01
_ASSOCIATION_OF_A_COPY = 0.999
_MOST_OF_THE_FRONT = 100
_BONUS, _RANK_OF_HALF_THE_BONUS = 0.6, 5  # in shares of the resamples, for the best feature by the F-test
_MOST_PAIRS_SHOWN = 20
_STANDARD_ERRORS_BEYOND_FLATTERY = 4


def study_agreement(problem: Problem, front: pd.DataFrame, show: Callable[[int], None]) -> Resampling:
    agreement = Agreement(fast_enough(problem), show)
    stable = _subset(problem, agreement.stable())
    choices = {"stable": (stable, agreement.reason_for_stable() + _why_off_front(stable, front, problem))}
    is_overruled = False
    if problem.trainer.learner.resamples:
        bits, reason = agreement.recommended(front)
        better = _far_better(subset := _subset(problem, bits), front, problem)
        choices["auto"] = better or (subset, reason + _why_off_front(subset, front, problem, agreement))
        is_overruled = better is not None
    if problem.space.count == 1:
        choices = {
            rule: (subset, "It is the only admissible subset.") for rule, (subset, _) in choices.items()
        }
    return {
        **agreement.figures(),
        "is_own_learner": problem.trainer.learner.resamples,
        "is_overruled": is_overruled and problem.space.count > 1,
        "subsets": {rule: as_json(subset) for rule, (subset, _) in choices.items()},
        "reasons": {rule: reason for rule, (_, reason) in choices.items()},
    }


class Agreement:
    """Ranks the bits of a problem's space by how often, and how early, the resamples chose them."""

    def __init__(self, problem: Problem, show: Callable[[int], None]) -> None:
        self._problem, self._space = problem, problem.space
        self._rng = np.random.default_rng([problem.seed, 6])
        selections = resample(problem, show)
        self._selections = as_masks(selections, self._space.n_bits)
        self._frequencies = self._selections.mean(axis=0)
        earliness = np.zeros(self._space.n_bits)
        for bits in selections:
            earliness[bits] += 1 / np.arange(1, len(bits) + 1)
        self._order = np.lexsort((gather_hints(problem).ranks, -earliness.round(9), -self._frequencies))
        self._places = np.argsort(self._order)
        self._bit_of = problem.constraints.bit_of_feature
        self._ranks, self._is_significant = single_evidence(problem)
        has_a_chance = (self._frequencies > 0) | (self._is_significant & (self._ranks < _MOST_BITS))
        leading = np.isin(self._bit_of, self._order[has_a_chance[self._order]][: 2 * _MOST_BITS])
        pairs = find_stand_ins(problem, np.flatnonzero(leading))
        self._stand_ins = [
            pair for pair in pairs if self._bit_of[pair.other] not in (-1, self._bit_of[pair.feature])
        ]
        self._copies = [pair for pair in pairs if pair.association >= _ASSOCIATION_OF_A_COPY]
        self._has_costs = "cost" in problem.free_objectives.reported
        self._follows_scorer = _follows_scorer(problem)
        self._score_name = error_name(
            problem.trainer.scoring.name if self._follows_scorer else SMOOTH_SCORING
        )

    def stable(self) -> Masks:
        """What half of the resamples chose. Features that stand in for each other pool their votes."""
        taken: list[int] = []
        for bit in self._order[:_MOST_BITS].tolist():
            others = self._stand_ins_of(bit)
            pooled = self._selections[:, [bit, *others]].any(axis=1).mean()
            if self._frequencies[bit] >= 0.5 or (pooled >= 0.5 and not set(others) & set(taken)):
                taken.append(bit)
        return self._admissible([taken])[0]

    def reason_for_stable(self) -> str:
        if self._frequencies.max(initial=1) < 0.5:
            return f"No feature was chosen in half of {N_RESAMPLES} resamples; this is what came nearest."
        return f"Its features, or their stand-ins, were chosen in at least half of {N_RESAMPLES} resamples."

    def recommended(self, front: pd.DataFrame) -> tuple[Masks, str]:
        """The top of a ranking, as far as it lowers the score; made lighter where that is free.

        Forward selection passes over weak and redundant features, which do steady k-NN on new rows. So the
        ranking also rewards a feature's evidence by itself.
        """
        merits = self._frequencies + _BONUS / (1 + self._ranks / _RANK_OF_HALF_THE_BONUS)
        order = np.argsort(-merits, kind="stable")
        has_evidence = self._is_significant | (self._frequencies >= 0.5)
        originals = self._originals(np.argsort(order))
        ranked = pd.unique(originals[order])
        has_evidence[originals[has_evidence & (originals >= 0)]] = True
        n_worthy = int(has_evidence[ranked := ranked[ranked >= 0]].sum())
        tops = self._admissible([ranked[:size] for size in range(min(_MOST_BITS, max(1, n_worthy)) + 1)])
        errors = (measure := self._measure)(tops)
        bits, lowest = tops[errors.argmin()], errors.min()
        reason = (
            f"These features rank first by the agreement of {N_RESAMPLES} resamples and by their own link to "
            "the target"
        )
        has_tried_more = (tops.sum(axis=1) > bits.sum()).any()
        reason += (
            f", and adding the next in rank did not lower the {self._score_name}." if has_tried_more else "."
        )

        def of_front(subsets: Any) -> Masks:
            own = [originals[self._bits(features)] for features in subsets]
            return self._admissible([each[each >= 0] for each in own])

        if self._follows_scorer:
            rival = of_front([_rival(front)["features"]])
            if self._bound(error := measure(rival)[0]) < lowest:
                bits, lowest = rival[0], error
                reason = (
                    f"The search found these features, and in new folds their {self._score_name} is lower "
                    f"than that of any top of the ranking by {N_RESAMPLES} resamples."
                )
        first, price, others = bits, self._costs_and_gaps(bits[None])[0][0], tops[:0]
        if self._has_costs:
            cheaper = front[front["cost"] < price]
            others = of_front(cheaper.nsmallest(_MOST_OF_THE_FRONT, "error")["features"])
        while len(trials := self._lighter(bits, has_evidence, others)):
            if not (is_equal := measure(trials) <= self._bound(lowest)).any():
                break
            bits = trials[is_equal.argmax()]
        if self._costs_and_gaps(bits[None])[0][0] < price:
            reason = (
                f"It is the cheapest subset found whose {self._score_name} in new folds is about as low as "
                f"that of the best candidate, which costs {price:,.6g}."
            )
        elif (bits != first).any():
            reason += f" Some gave way for fewer gaps, which hardly raised the {self._score_name}, if at all."
        has_copies = np.isin(originals[originals != np.arange(len(bits))], [-1, *np.flatnonzero(bits)]).any()
        return bits, f"{reason} Copies of its features are left out." if has_copies else reason

    def comparison(self, subset: Subset, rival: Subset) -> str:
        own, other = self._measure(np.array([self._bits(each["features"]) for each in (subset, rival)]))
        return f" In new folds that one's {self._score_name} is {other:.3f}, and the pick's {own:.3f}."

    def _bound(self, lowest: float) -> float:
        """Within it the data cannot tell subsets apart: a small share, and one row's worth."""
        return lowest + abs(lowest) * _TOLERANCE + 1 / len(self._problem.data)

    @cached_property
    def _measure(self) -> Callable[[Masks], NDArray[np.float64]]:
        problem = self._problem
        n_rows = min(len(problem.data), _MOST_ROWS)
        samples = [some_rows(problem, n_rows, self._rng, problem.data.groups) for _ in range(_N_SHUFFLES)]
        scoring = problem.trainer.scoring.scorer_or_name if self._follows_scorer else SMOOTH_SCORING
        scorers = [refolded(problem, rows, self._rng, scoring).scorer for rows in samples]
        return lambda bits: np.mean([scorer.errors(problem.expand(bits)) for scorer in scorers], axis=0)

    def _originals(self, places: NDArray[np.intp]) -> NDArray[np.intp]:
        """Each bit, or the cheapest, most complete and earliest of its copies; -1 if a copy is kept anyway.

        A copy only doubles a feature's weight in the distance, which can pass for a gain.
        """
        originals, frame = np.arange(len(places)), self._problem.data.frame

        def key(bit: int) -> tuple[float, ...]:
            return (
                (-1,) if bit < 0 else (*self._costs_and_gaps(as_masks([[bit]], len(places)))[0], places[bit])
            )

        for feature, other, _ in self._copies:
            bit, own = self._bit_of[[feature, other]].tolist()
            knows_more = (frame.iloc[:, feature].notna() & frame.iloc[:, other].isna()).mean() > _TOLERANCE
            if self._space.sizes[bit] == 1 and not knows_more and key(own) < key(int(originals[bit])):
                originals[bit] = own
        return originals

    def _costs_and_gaps(self, bits: Masks) -> list[tuple[float, float]]:
        """Each subset's cost, and its share of the gaps."""
        masks, measure = self._problem.expand(bits), self._problem.free_objectives.measure
        costs = measure("cost", masks) if self._has_costs else np.zeros(len(masks))
        return list(zip(costs, measure("missing", masks), strict=True))

    def _lighter(self, bits: Masks, has_evidence: Masks, others: Masks) -> Masks:
        """The subsets that cost less, or else have fewer gaps; the lightest first.

        Beside `others`, they hand a member's part to a stand-in, or drop one that costs or lacks evidence.
        """
        members, subsets = set(np.flatnonzero(bits).tolist()), []
        bit_costs = self._problem.constraints.per_bit(self._problem.free_objectives.per_feature("cost"))
        for bit in sorted(members):
            subsets += [members - {bit} | {other} for other in self._stand_ins_of(bit)]
            is_paid_for = self._has_costs and bit_costs[bit] > 0
            if is_paid_for or not has_evidence[bit]:
                subsets.append(members - {bit})
        trials = np.vstack([as_masks([sorted(subset) for subset in subsets], len(bits)), others])
        own, *costs_and_gaps = self._costs_and_gaps(np.vstack([bits, trials]))
        places = [
            place for place in np.flatnonzero(self._space.admits(trials)) if costs_and_gaps[place] < own
        ]
        return trials[sorted(places, key=costs_and_gaps.__getitem__)]

    def _bits(self, features: Any) -> Masks:
        return self._problem.constraints.bits_of(self._problem.data.frame.columns.isin(features)[None])[0]

    def _stand_ins_of(self, bit: int) -> list[int]:
        return [
            int(self._bit_of[pair.other]) for pair in self._stand_ins if self._bit_of[pair.feature] == bit
        ]

    def _admissible(self, subsets: Any) -> Masks:
        masks = as_masks(subsets, self._space.n_bits)
        return self._space.repair(masks, self._rng, -self._places)

    def figures(self) -> Agreed:
        names, chosen = self._problem.feature_names, self._problem.expand(self._selections)
        shares = chosen.mean(axis=0)
        pairs = {frozenset(pair[:2]): _describe(pair, names, chosen) for pair in self._stand_ins}
        ranked = sorted(pairs.values(), key=lambda pair: (-pair["frequency"], -pair["association"]))
        return {
            "n_resamples": N_RESAMPLES,
            "frequency": {
                names[place]: float(shares[place])
                for place in np.argsort(-shares, kind="stable")
                if shares[place]
            },
            "stability": nogueira_index(self._selections),
            "stand_ins": [pair for pair in ranked if pair["frequency"]][:_MOST_PAIRS_SHOWN],
        }


def _describe(pair: StandIn, names: tuple[str, ...], chosen: Masks) -> StandInPair:
    places = sorted([pair.feature, pair.other])
    return {
        "features": [names[place] for place in places],
        "association": pair.association,
        "frequency": float(chosen[:, places].any(axis=1).mean()),
    }


def _subset(problem: Problem, bits: Masks) -> Subset:
    return subset_table(problem, problem.expand(bits[None])).to_dict("records")[0]


def _rival(front: pd.DataFrame) -> Subset:
    """The smallest subset within one standard error of the lowest; with costs, the cheapest."""
    if "cost" not in front:
        return one_se(front)[0]
    return near_best(front).sort_values(["cost", "n_features", "error"], kind="stable").to_dict("records")[0]


def _far_better(subset: Subset, front: pd.DataFrame, problem: Problem) -> Choice | None:
    """Forward selection misses features that matter only in threes. Then the search is far ahead of it."""
    rival, error = _rival(front), subset["error"]
    noise = max(subset["error_se"], np.sqrt(max(error * (1 - error), 0) / len(problem.data)))
    # On a tall table the candidates were judged on a sample, and only the front speaks for all the rows.
    is_surer = len(problem.data) > SAMPLE_ROWS and _follows_scorer(problem)
    if error - rival["error"] > (1 if is_surer else _STANDARD_ERRORS_BEYOND_FLATTERY) * noise:
        merit = "cheapest" if "cost" in front else "smallest"
        return rival, (
            f"The search found it {'' if is_surer else 'far '}better than what {N_RESAMPLES} resamples "
            f"agreed on ({error_name(problem.trainer.scoring.name)} {error:.3f}), and it is the {merit} "
            "within one standard error of the lowest."
        )
    return None


def _follows_scorer(problem: Problem) -> bool:
    """For accuracy, the Brier score is a steadier judge."""
    return problem.trainer.scoring.name != "accuracy"


def _why_off_front(
    subset: Subset, front: pd.DataFrame, problem: Problem, judge: Agreement | None = None
) -> str:
    if subset["features"] in set(front["features"]):
        return ""
    excess = front[list(problem.objectives)] - [figure_of(subset, name) for name in problem.objectives]
    if not (is_as_good := (excess <= 1e-9).all(axis=1)).any():
        return " Nothing on the front beats it: it is off the front only because the search passed it over."
    if (excess[is_as_good] >= -1e-9).all(axis=None):
        return " The front lists an equivalent subset in its place."
    rival = best(front[is_as_good])[0]
    return (
        f" It is off the front, where a subset of {counted(rival['n_features'], 'feature')} is as good in "
        f"every objective (search error {rival['error']:.3f} against {subset['error']:.3f}). But that was "
        "chosen for its score on these rows, which flatters it."
    ) + (judge.comparison(subset, rival) if judge else "")
