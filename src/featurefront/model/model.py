"""A fitted additive model. It holds no training row, and needs only NumPy to predict."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks
from featurefront.messages import listed
from featurefront.model.expressions import Expression, Named, Node, evaluate, total
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.inputs import DeclaredGaps, Input
from featurefront.model.links import ClassLink, Link, Logit
from featurefront.model.stand_ins import StandIns
from featurefront.model.terms import Bands, MainEffect, Pair, Term, exact
from featurefront.tables.codes import Codes
from featurefront.tables.frames import level_name

_ROWS_AT_ONCE = 2**14  # so that the arrays between the nodes stay in the processor's cache

Cells = Mapping[str, NDArray[Any]]  # each input's column, as it reads it


class Tree(NamedTuple):
    """A model as expressions."""

    terms: list[Sequence[Node]]  # for each term, what it adds to each score
    sums: list[Named]  # the intercept plus those
    scores: list[Named]  # with the stand-ins. They are the sums if there are none.
    outputs: list[Node]


@dataclass(frozen=True)
class Model:
    """Each score is an intercept plus the terms, and the link turns the scores into the outputs.

    In a row with gaps the other values stand in, and the link hedges the scores for the doubt that is left.
    """

    task: str  # the kind of target
    inputs: tuple[Input, ...]
    intercept: tuple[float, ...]  # one for each score
    terms: tuple[Term, ...]
    link: Link
    stand_ins: StandIns | None = None
    per_point: float | None = None  # in a points score, what one point adds to the score

    def __post_init__(self) -> None:
        read = [term.inputs for term in self.terms]
        if len(set(read)) < len(read) or len({each.name for each in self.all_inputs}) < len(self.all_inputs):
            raise ValueError("A model has each input once, and one term for the same inputs.")
        if not read or {each for inputs in read for each in inputs} != set(self.inputs):
            raise ValueError("A model's inputs are those that its terms read.")
        if {len(self.intercept), *map(len, self._adds)} != {len(self.link.score_names)}:
            raise ValueError("The intercept and each term need a value for each of the link's scores.")
        if self.per_point is not None and not (
            self.per_point > 0
            and all(isinstance(term, Bands) for term in self.terms)
            and all(
                value >= 0 and value % self.per_point == 0
                for term in self.terms
                for _, (value,) in term.tabulate()
            )
        ):
            raise ValueError("The terms of a points score are bands, each with a whole number of points.")
        if self.stand_ins and not (
            len(self.stand_ins.means[0]) == len(self.intercept)
            and {term.features for term in self.terms} <= set(self.stand_ins.terms)
            and set(self.stand_ins.features) >= set(self.features) == set(self.main_effects)
            and all(
                len(each.values) == len(self.main_effects[each.feature].shares)
                for each in self.stand_ins.witnesses
            )
        ):
            raise ValueError("The stand-ins must be those of the model's terms.")

    def __repr__(self) -> str:
        return f"Model({self.link.name}: {listed(term.name for term in self.terms)})"

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def all_inputs(self) -> tuple[Input, ...]:
        """The features, and then what the link reads."""
        return (*self.inputs, *self.link.inputs)

    @cached_property
    def main_effects(self) -> dict[str, MainEffect]:
        return {term.name: term for term in self.terms if isinstance(term, MainEffect)}

    @property
    def pairs(self) -> list[Pair]:
        return [term for term in self.terms if isinstance(term, Pair)]

    @property
    def classes(self) -> list[str]:
        """Their names as text; none unless the target is classes."""
        return [level_name(each) for each in self.link.classes] if isinstance(self.link, ClassLink) else []

    @property
    def positive(self) -> int | None:
        """Of two classes, the place of the one whose probability is the output."""
        return self.link.classes.index(self.link.positive) if isinstance(self.link, Logit) else None

    @property
    def cutoff(self) -> float | None:
        return self.link.cutoff if isinstance(self.link, Logit) else None

    @property
    def horizon(self) -> float | None:
        """If the output is a risk, the time by which."""
        return self.link.horizon if isinstance(self.link, ProportionalHazards) else None

    @cached_property
    def _adds(self) -> list[Sequence[Node]]:
        return [term.nodes for term in self.terms]

    @cached_property
    def _sums(self) -> list[Named]:
        sums = [total(parts) for parts in zip(self.intercept, *self._adds, strict=True)]
        return _numbered("sum" if self.stand_ins else "score", sums)

    @cached_property
    def _flags(self) -> list[Expression]:
        """For each feature of the stand-ins, 1 in a row where it is absent."""
        terms = map(self.main_effects.get, self.stand_ins.features if self.stand_ins else ())
        return [
            Named("is_absent", term.table([0] * len(term.shares), 1, 0)) if term else 1.0 for term in terms
        ]

    @cached_property
    def witnesses(self) -> list[Named]:
        return [
            Named("witness", self.main_effects[each.feature].table(each.values, 0, each.unseen))
            for each in (self.stand_ins.witnesses if self.stand_ins else ())
        ]

    def _hedged(self, shifts: Sequence[Node], doubt: Node) -> list[Named]:
        return _numbered(
            "score",
            [self.link.hedged(own + shift, doubt) for own, shift in zip(self._sums, shifts, strict=True)],
        )

    @cached_property
    def tree(self) -> Tree:
        """What the exports render."""
        scores = (
            self._hedged(*self.stand_ins.lower(self._flags, self.witnesses)) if self.stand_ins else self._sums
        )
        return Tree(self._adds, self._sums, scores, self.link.outputs(scores))

    @cached_property
    def link_tree(self) -> tuple[list[Named], list[Node]]:
        """The scores and the outputs of a complete row, which is all that there is to say of the link."""
        scores = _numbered("score", [each.of for each in self._sums])
        return scores, self.link.outputs(scores)

    def scores(self, frame: pd.DataFrame) -> Floats:
        """Of shape (scores, rows)."""
        return self.by_parts(self.scores_of, frame)

    def outputs(self, frame: pd.DataFrame) -> Floats:
        """What every export computes, of shape (outputs, rows)."""
        return self.by_parts(lambda cells: self.link.apply(self.scores_of(cells), cells=cells), frame)

    def probabilities(self, frame: pd.DataFrame) -> Floats:
        """Of shape (classes, rows)."""
        link = self.link
        assert isinstance(link, ClassLink)
        return self.by_parts(lambda cells: link.apply(self.scores_of(cells), link.probabilities), frame)

    def points(self, frame: pd.DataFrame) -> NDArray[np.int64]:
        """Of a points score, each row's total."""
        assert self.per_point
        return np.rint((self.scores(frame)[0] - self.intercept[0]) / self.per_point).astype(np.int64)

    @property
    def contributors(self) -> list[tuple[str, ...]]:
        """The features of each term, and then of those that are stood in for in every row."""
        own = [term.features for term in self.terms]
        return list(dict.fromkeys([*own, *(self.stand_ins.terms if self.stand_ins else ())]))

    def contributions(self, frame: pd.DataFrame) -> Floats:
        """Of shape (contributors, scores, rows). An absent one has its stand-in and some hedging."""
        return self.by_parts(self._contributions_of, frame)

    def by_parts(self, function: Callable[[Cells], NDArray[Any]], frame: pd.DataFrame) -> NDArray[Any]:
        """Rows are the last axis of what the function gives."""
        cells = {each.name: each.read(frame[each.name]) for each in self.inputs}
        for each in self.link.inputs:
            cells[each.name] = (
                each.read(frame[each.name]) if each.name in frame else np.full(len(frame), np.nan)
            )
        starts = range(0, max(1, len(frame)), _ROWS_AT_ONCE)
        parts = (
            {name: column[start : start + _ROWS_AT_ONCE] for name, column in cells.items()}
            for start in starts
        )
        return np.concatenate([function(part) for part in parts], axis=-1)

    def adds_of(self, cells: Cells) -> Floats:
        """Of shape (terms, scores, rows), before any standing in."""
        return np.array([term.adds(cells) for term in self.terms])

    def absences_of(self, cells: Cells) -> Masks:
        """For each feature of the stand-ins."""
        is_absent = np.ones((len(self._flags), len(cells[self.inputs[0].name])), bool)
        for place, name in enumerate(self.stand_ins.features if self.stand_ins else ()):
            if term := self.main_effects.get(name):
                is_absent[place] = term.input.is_gap(cells[name])
        return is_absent

    def seen_in(self, cells: Cells) -> Floats:
        values = [evaluate(node, cells, {}) for node in self.witnesses]
        return np.array(values, float).reshape(len(values), len(next(iter(cells.values()))))

    def scores_of(self, cells: Cells) -> Floats:
        scores = sum((term.adds(cells) for term in self.terms), np.array(self.intercept)[:, None])
        is_absent = self.absences_of(cells)
        if self.stand_ins and len(rows := np.flatnonzero(is_absent.any(axis=0))):
            seen = self.seen_in({name: column[rows] for name, column in cells.items()})
            shifts, doubts = self.stand_ins.shifts(is_absent[:, rows], seen)
            scores[:, rows] = self.link.hedge(scores[:, rows] + shifts, doubts)
        return scores

    def _contributions_of(self, cells: Cells) -> Floats:
        adds, names = self.adds_of(cells), self.contributors
        if self.stand_ins:
            adds = np.pad(adds, [(0, len(names) - len(adds)), (0, 0), (0, 0)])
            is_absent, places = self.absences_of(cells), list(map(names.index, self.stand_ins.terms))
            adds[places] += self.stand_ins.shifts_by_term(is_absent, self.seen_in(cells))
            hedging = self.scores_of(cells) - adds.sum(axis=0) - np.array(self.intercept)[:, None]
            adds[places] += self.stand_ins.shares(is_absent)[:, None] * hedging
        return adds

    def uncollected(self, feature: str) -> Floats:
        """What its terms add to each score, before the stand-ins, where its absence says nothing."""
        if self.per_point:
            term = self.main_effects[feature]
            return exact([np.average(term.values[0], weights=np.add(term.shares, 1e-9))])
        if not (stand_ins := self.stand_ins):
            return np.zeros(len(self.intercept))  # the mean of a term
        means = [
            stand_ins.means[stand_ins.terms.index(term.features)]
            for term in self.terms
            if feature in term.features
        ]
        return np.asarray(np.sum([*means, stand_ins.uncollected[stand_ins.features.index(feature)]], axis=0))

    def without(self, feature: str) -> Self:
        """For where it is not collected: the others stand in for it, and its absence says nothing."""
        link = self.link
        if isinstance(link, ProportionalHazards):
            drifts = zip(self.terms, link.drifts, strict=False)
            link = replace(
                link, drifts=tuple(drift for term, drift in drifts if feature not in term.features)
            )
        return replace(
            self,
            link=link,
            inputs=tuple(each for each in self.inputs if each.name != feature),
            intercept=tuple((self.intercept + self.uncollected(feature)).tolist()),
            terms=tuple(term for term in self.terms if feature not in term.features),
            stand_ins=self.stand_ins and self.stand_ins.without(feature),
        )

    def strongest_first(self) -> list[Term]:
        return sorted(self.terms, key=lambda term: -term.spread)

    def rescaled(self, factors: Floats, shifts: Floats) -> Self:
        """Each contributor times its factors, of shape (contributors, scores), and the intercept shifted."""
        intercept, per_point = self.intercept + shifts, self.per_point
        if per_point:  # the points stay, and only what they are worth changes
            intercept, per_point = exact(intercept), float(exact(max(per_point * factors[0, 0], 1e-6)))
            factors = np.full_like(factors, per_point / (self.per_point or 1))
        model = replace(self, intercept=tuple(intercept.tolist()))
        if (factors == 1).all():
            return model
        own = dict(zip(self.contributors, factors, strict=True))
        stand_ins = self.stand_ins and self.stand_ins.scaled(
            np.array([own[features] for features in self.stand_ins.terms])
        )
        terms = tuple(term.scaled(own[term.features]) for term in self.terms)
        return replace(model, terms=terms, stand_ins=stand_ins, per_point=per_point)

    def with_labels(self, labels: Mapping[str, str]) -> Self:
        if labels.keys().isdisjoint(self.features):
            return self
        return self._with_inputs(
            replace(each, label=labels.get(each.name, each.label)) for each in self.inputs
        )

    def with_boxes(self, boxes: Mapping[str, int | str]) -> Self:
        """The model that takes a blank in each of these columns for the value given, and not for a gap."""
        return self._with_inputs(
            replace(each, blank=boxes.get(each.name, each.blank)) for each in self.inputs
        )

    def with_gaps(self, declared: DeclaredGaps) -> Self:
        """The model that takes these codes and words for plain gaps."""
        return self._with_inputs(each.with_gaps(declared) for each in self.inputs)

    def with_codes(self, codes: Codes) -> Self:
        """The model that knows these special codes too. One that it has no value for is a plain gap."""
        return self._with_inputs(each.with_codes(codes) for each in self.inputs)

    def _with_inputs(self, changed: Iterable[Input]) -> Self:
        inputs = {each.name: each for each in changed}
        terms = [term.with_inputs(tuple(inputs[each.name] for each in term.inputs)) for term in self.terms]
        return replace(self, inputs=tuple(inputs.values()), terms=tuple(terms))


def _numbered(name: str, nodes: Sequence[Expression]) -> list[Named]:
    if len(nodes) == 1:
        return [Named(name, nodes[0])]
    return [Named(f"{name}_{place}", each) for place, each in enumerate(nodes, start=1)]
