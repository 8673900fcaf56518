"""How a model's scores become its outputs, and what those mean. A link's fields are keys of the formula."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta

from featurefront.arrays import Finite, Floats
from featurefront.model.expressions import (
    LARGEST_POWER,
    Named,
    Node,
    Operation,
    evaluate,
    exp,
    largest,
    log,
    total,
)
from featurefront.model.inputs import Input
from featurefront.tables.frames import level_name

ClassName = str | bool | int | float
Cutoff = Annotated[float, Meta(gt=0, lt=1)]


@dataclass(frozen=True)
class Link(ABC):
    name: ClassVar[str]
    multiplies: ClassVar[bool] = False  # whether a term is best read as a factor on the prediction

    @abstractmethod
    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        """What the model predicts: a mean, a risk, or probabilities."""

    @abstractmethod
    def scale(self, target: str) -> str:
        """What the terms add up to, for a target of that name."""

    @property
    def ratio(self) -> str:
        """What the exponential of a difference of scores is called, if that is how an effect is stated."""
        return ""

    @property
    def score_names(self) -> list[str]:
        """What each score is for. A sole score needs no name."""
        return [""]

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Columns that it reads itself. They are no features, and new rows may lack them."""
        return ()

    def misses(self, scores: Floats, guessed: Floats) -> Floats:
        """By how much the guessed scores are too low, on the scale of the one whose output is shown."""
        return np.asarray(scores[0] - guessed[0])

    def hedged(self, score: Node, doubt: Node) -> Node:
        """The score that predicts as the mean of many would, if they lay around this one.

        `doubt` is their variance, summed over the scores.
        """
        return score

    def hedge(self, scores: Floats, doubts: Floats) -> Floats:
        """`hedged`, of scores that are at hand."""
        score, doubt = Named("score", math.nan), Named("doubt", math.nan)
        return np.asarray(evaluate(self.hedged(score, doubt), {}, {score: scores, doubt: doubts}))

    def apply(
        self,
        scores: Floats,
        outputs: Callable[[list[Named]], list[Node]] | None = None,
        cells: Mapping[str, Any] | None = None,
    ) -> Floats:
        """The outputs of scores that are at hand. Both have a column for each row."""
        known = {Named("score", math.nan): each for each in scores}  # NaN, since they have no bounds
        cells = cells or {each.name: np.full(scores.shape[1], np.nan) for each in self.inputs}
        return np.array([evaluate(each, cells, known) for each in (outputs or self.outputs)(list(known))])


@dataclass(frozen=True)
class Identity(Link):
    least: Finite | None = None  # 0 for a count or an amount

    name = "identity"

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        return [scores[0] if self.least is None else largest([scores[0], self.least])]

    def scale(self, target: str) -> str:
        return target


@dataclass(frozen=True)
class Log(Link):
    name, multiplies = "log", True

    @property
    def ratio(self) -> str:
        return "ratio of means"

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        return [exp(scores[0])]

    def hedged(self, score: Node, doubt: Node) -> Node:
        return score + doubt / 2

    def scale(self, target: str) -> str:
        return f"the logarithm of the mean of {target}"


@dataclass(frozen=True)
class ClassLink(Link):
    classes: tuple[ClassName, ...]

    @property
    def ratio(self) -> str:
        return "odds ratio"

    def probabilities(self, scores: Sequence[Named]) -> list[Node]:
        """One for each class."""
        return self.outputs(scores)

    def hedged(self, score: Node, doubt: Node) -> Node:
        """After MacKay (1992), with the variance of the difference of two classes' scores."""
        n_classes = len(self.classes)
        return flattened(score, doubt, math.pi / 8 * (1 if n_classes == 2 else 2 / (n_classes - 1)))


def flattened(score: Node, doubt: Node, rate: float) -> Node:
    """The score over the root of 1 + rate * doubt."""
    return score * Operation("exp", (-0.5 * log(1 + rate * doubt),))


@dataclass(frozen=True)
class Logit(ClassLink):
    """Its one output is the probability of the positive class."""

    positive: ClassName
    cutoff: Cutoff | None = None  # the probability from which a row is given the positive class

    name = "logit"

    def __post_init__(self) -> None:
        if len(self.classes) != 2 or self.positive not in self.classes:
            raise ValueError("The positive class must be one of two.")

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        return [self.probabilities(scores)[self.classes.index(self.positive)]]

    def probabilities(self, scores: Sequence[Named]) -> list[Node]:
        # Not 1 less the other's, which would round a small probability to 0.
        return [1 / (1 + exp(-scores[0] if each == self.positive else scores[0])) for each in self.classes]

    def scale(self, target: str) -> str:
        return f"the log odds that {target} is {level_name(self.positive)}"


@dataclass(frozen=True)
class Softmax(ClassLink):
    name = "softmax"

    def __post_init__(self) -> None:
        if len(self.classes) < 3:
            raise ValueError("A score for each class needs more than two classes.")

    @property
    def score_names(self) -> list[str]:
        return [level_name(each) for each in self.classes]

    def outputs(self, scores: Sequence[Named]) -> list[Node]:
        if all(abs(end) < LARGEST_POWER / 2 for score in scores for end in score.bounds):
            powers = [exp(score) for score in scores]
        else:
            top = Named("top", largest(scores))
            powers = [exp(score - top) for score in scores]
        whole = Named("total", total(powers))
        return [power / whole for power in powers]

    def misses(self, scores: Floats, guessed: Floats) -> Floats:
        """In the log odds of the class that is guessed."""
        is_top = np.arange(len(scores))[:, None] == guessed.argmax(axis=0)
        true, own = (
            (each * is_top).sum(axis=0) - np.logaddexp.reduce(np.where(is_top, -np.inf, each))
            for each in (scores, guessed)
        )
        return np.asarray(true - own)

    def scale(self, target: str) -> str:
        return "a score for each class, as in a multinomial logistic model"
