"""A fitted additive model. It holds no training row, and needs only NumPy to predict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Floats
from featurefront.model.expressions import Named, Node, evaluate, total
from featurefront.model.inputs import DeclaredGaps, Input
from featurefront.model.links import ClassLink, Link, Logit, ProportionalHazards
from featurefront.model.terms import Term
from featurefront.tables.frames import level_name

_ROWS_AT_ONCE = 2**15  # so that the arrays between the nodes stay in the processor's cache


class Tree(NamedTuple):
    """A model as expressions."""

    terms: list[Sequence[Node]]  # for each term, what it adds to each score
    scores: list[Named]  # the intercept plus those
    outputs: list[Node]


@dataclass(frozen=True)
class Model:
    """Each score is an intercept plus the terms, and the link turns the scores into the outputs."""

    task: str  # the kind of target
    inputs: tuple[Input, ...]
    intercept: tuple[float, ...]  # one for each score
    terms: tuple[Term, ...]
    link: Link

    def __post_init__(self) -> None:
        read = [term.inputs for term in self.terms]
        if len(set(read)) < len(read) or len(set(self.features)) < len(self.inputs):
            raise ValueError("A model has each input once, and one term for the same inputs.")
        if not read or {each for inputs in read for each in inputs} != set(self.inputs):
            raise ValueError("A model's inputs are those that its terms read.")
        if {len(self.intercept), *map(len, self._adds)} != {len(self.link.score_names)}:
            raise ValueError("The intercept and each term need a value for each of the link's scores.")

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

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
        return [term.lower() for term in self.terms]

    @cached_property
    def _scores(self) -> list[Named]:
        sums = [total(parts) for parts in zip(self.intercept, *self._adds, strict=True)]
        if len(sums) == 1:
            return [Named("score", sums[0])]
        return [Named(f"score_{place}", each) for place, each in enumerate(sums, start=1)]

    @cached_property
    def tree(self) -> Tree:
        return Tree(self._adds, self._scores, self.link.outputs(self._scores))

    @cached_property
    def _probabilities(self) -> list[Node]:
        assert isinstance(self.link, ClassLink)
        return self.link.probabilities(self._scores)

    def scores(self, frame: pd.DataFrame) -> Floats:
        """Of shape (scores, rows)."""
        return self._evaluate(self._scores, frame)

    def outputs(self, frame: pd.DataFrame) -> Floats:
        """What every export computes, of shape (outputs, rows)."""
        return self._evaluate(self.tree.outputs, frame)

    def probabilities(self, frame: pd.DataFrame) -> Floats:
        """Of shape (classes, rows)."""
        return self._evaluate(self._probabilities, frame)

    def contributions(self, frame: pd.DataFrame) -> Floats:
        """What each term adds, of shape (terms, scores, rows)."""
        values = self._evaluate([node for adds in self._adds for node in adds], frame)
        return values.reshape(len(self.terms), len(self.intercept), len(frame))

    def _evaluate(self, nodes: Sequence[Node], frame: pd.DataFrame) -> Floats:
        cells = {each.name: each.read(frame[each.name]) for each in self.inputs}
        values = np.empty((len(nodes), len(frame)))
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            part = {name: column[rows] for name, column in cells.items()}
            known: dict[Named, Any] = {}
            values[:, rows] = [evaluate(node, part, known) for node in nodes]
        return values

    def strongest_first(self) -> list[Term]:
        return sorted(self.terms, key=lambda term: -term.spread)

    def with_boxes(self, boxes: Mapping[str, int | str]) -> Self:
        """The model that takes a blank in each of these columns for the value given, and not for a gap."""
        return self._with_inputs(
            replace(each, blank=boxes.get(each.name, each.blank)) for each in self.inputs
        )

    def with_gaps(self, declared: DeclaredGaps) -> Self:
        """The model that takes these codes and words for gaps."""
        return self._with_inputs(each.with_gaps(declared) for each in self.inputs)

    def _with_inputs(self, changed: Iterable[Input]) -> Self:
        inputs = {each.name: each for each in changed}
        terms = [term.with_inputs(tuple(inputs[each.name] for each in term.inputs)) for term in self.terms]
        return replace(self, inputs=tuple(inputs.values()), terms=tuple(terms))
