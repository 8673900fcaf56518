"""The pick that goes by agreement across resamples, and the figures of that agreement."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from featurefront.messages import counted
from featurefront.picking.pricing import lowest_error
from featurefront.picking.resampling import N_RESAMPLES, as_masks, fast_enough, resample
from featurefront.picking.stability import StandIn, find_stand_ins, nogueira_index
from featurefront.problem.hints import gather_hints, single_evidence
from featurefront.problem.problem import Problem
from featurefront.problem.space import Masks
from featurefront.results.describing import subset_table
from featurefront.results.records import Agreed, Resampling, StandInPair, Subset, figure_of
from featurefront.settings import as_json

_MOST_BITS = 50
_MOST_PAIRS_SHOWN = 20


def study_agreement(problem: Problem, front: pd.DataFrame, show: Callable[[int], None]) -> Resampling:
    agreement = Agreement(fast_enough(problem), show)
    stable = subset_table(problem, problem.expand(agreement.stable()[None])).to_dict("records")[0]
    reason = agreement.reason_for_stable() + _why_off_front(stable, front, problem)
    return {
        **agreement.figures(),
        "is_own_learner": problem.trainer.learner.resamples,
        "subsets": {"stable": as_json(stable)},
        "reasons": {"stable": "It is the only admissible subset." if problem.space.count == 1 else reason},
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
        self._bit_of = problem.constraints.bit_of_feature
        ranks, is_significant = single_evidence(problem)
        has_a_chance = (self._frequencies > 0) | (is_significant & (ranks < _MOST_BITS))
        leading = np.isin(self._bit_of, self._order[has_a_chance[self._order]][: 2 * _MOST_BITS])
        pairs = find_stand_ins(problem, np.flatnonzero(leading))
        self._stand_ins = [
            pair for pair in pairs if self._bit_of[pair.other] not in (-1, self._bit_of[pair.feature])
        ]

    def stable(self) -> Masks:
        """What half of the resamples chose. Features that stand in for each other pool their votes."""
        taken: list[int] = []
        for bit in self._order[:_MOST_BITS].tolist():
            others = self._stand_ins_of(bit)
            pooled = self._selections[:, [bit, *others]].any(axis=1).mean()
            if self._frequencies[bit] >= 0.5 or (pooled >= 0.5 and not set(others) & set(taken)):
                taken.append(bit)
        masks = as_masks([taken], self._space.n_bits)
        return self._space.repair(masks, self._rng, -np.argsort(self._order))[0]

    def reason_for_stable(self) -> str:
        if self._frequencies.max(initial=1) < 0.5:
            return f"No feature was chosen in half of {N_RESAMPLES} resamples; this is what came nearest."
        return f"Its features, or their stand-ins, were chosen in at least half of {N_RESAMPLES} resamples."

    def _stand_ins_of(self, bit: int) -> list[int]:
        return [
            int(self._bit_of[pair.other]) for pair in self._stand_ins if self._bit_of[pair.feature] == bit
        ]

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


def _why_off_front(subset: Subset, front: pd.DataFrame, problem: Problem) -> str:
    if subset["features"] in set(front["features"]):
        return ""
    excess = front[list(problem.objectives)] - [figure_of(subset, name) for name in problem.objectives]
    if not (is_as_good := (excess <= 1e-9).all(axis=1)).any():
        return " Nothing on the front beats it: it is off the front only because the search passed it over."
    if (excess[is_as_good] >= -1e-9).all(axis=None):
        return " The front lists an equivalent subset in its place."
    rival = lowest_error(front[is_as_good])
    return (
        f" It is off the front, where a subset of {counted(rival['n_features'], 'feature')} is as good in "
        f"every objective (search error {rival['error']:.3f} against {subset['error']:.3f}). But that was "
        "chosen for its score on these rows, which flatters it."
    )
