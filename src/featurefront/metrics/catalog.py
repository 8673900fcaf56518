"""The evaluation of each kind of target."""

from typing import Any

from featurefront.metrics.classes import OfClasses
from featurefront.metrics.evaluation import Evaluation
from featurefront.metrics.numbers import OfNumbers
from featurefront.metrics.survival import OfSurvival
from featurefront.targets.target import Target

EVALUATIONS: dict[str, type[Evaluation[Any]]] = {
    "classes": OfClasses,
    "numbers": OfNumbers,
    "survival": OfSurvival,
}


def evaluation_of(target: Target) -> Evaluation[Any]:
    return EVALUATIONS[target.measured_as](target)
