"""Two or more classes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from featurefront.arrays import Floats, Masks, Rows
from featurefront.messages import InputError, counted, listed
from featurefront.model.links import Link, Logit, Softmax
from featurefront.settings import as_json
from featurefront.tables.frames import level_name
from featurefront.tables.preparation import encode_levels
from featurefront.targets.guessing import look_of
from featurefront.targets.likelihood import Likelihood
from featurefront.targets.logistic import Logistic, Multinomial
from featurefront.targets.target import Target, folds_of

_MOST_DESCRIBED = 6


@dataclass(frozen=True)
class Classes(Target):
    named_positive: int | None = None
    cutoff: float | None = None  # the probability from which a row is given the positive class
    looks_counted: bool = False  # its values would be taken as numbers, had the choice been open

    counted_as = "rows of the rarer outcome"
    task = measured_as = "classes"
    folds_name, trees = "stratified ", "gradient_boosting"

    @classmethod
    def read(cls, y: Any, n_rows: int) -> Self:
        target = super().read(y, n_rows)
        name, classes = target.name, target.classes
        look = look_of(y, name, classes, target.class_sizes)
        if look == "fractions":
            raise InputError(
                f"Unknown label type: the target {name!r} is continuous, with values such as "
                f"{classes[classes != classes.round()][0]:g}, but a classifier needs classes. Use fit, or "
                "choose a regressor as the estimator or, if these are classes, declare the column "
                "categorical."
            )
        if look in ("distinct numbers", "distinct labels"):
            raise InputError(
                f"The target {name!r} has {len(classes):,} different values in {n_rows:,} rows. It "
                "looks continuous, or like an identifier, rather than like classes. To predict a number, "
                "use fit, or choose a regressor as the estimator."
            )
        return replace(target, looks_counted=look == "counts")

    @property
    def class_names(self) -> list[Any]:
        return list(self.classes.tolist())

    @property
    def class_sizes(self) -> Rows:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def positive(self) -> int:
        """The positive one of two classes: as named, or 1 as in scikit-learn, or the one that sorts last."""
        if self.named_positive is not None:
            return self.named_positive
        return 0 if self.class_names[0] == 1 else len(self.classes) - 1

    def with_options(self, positive: Any = None, cutoff: Any = None, **others: Any) -> Self:
        super().with_options(**others)
        if positive is None and cutoff is None:
            return self
        if len(self.classes) != 2:
            raise InputError(
                f"positive and cutoff are for two classes, and the target has {len(self.classes)}."
            )
        if cutoff is not None and not (isinstance(cutoff, Real) and 0 < float(cutoff) < 1):
            raise InputError(f"cutoff must be a probability between 0 and 1; got {cutoff!r}.")
        place = self.named_positive if positive is None else int(self._places([positive], "positive is")[0])
        return replace(self, named_positive=place, cutoff=None if cutoff is None else float(cutoff))

    def facts(self) -> dict[str, Any]:
        return (
            {} if self.named_positive is None else {"positive": level_name(self.class_names[self.positive])}
        )

    def base_rate(self) -> list[float]:
        sums = np.bincount(self.labels, self.weights, len(self.classes))
        return list((sums / sums.sum())[[self.positive] if len(sums) == 2 else slice(None)].tolist())

    def outcome_groups(self) -> dict[str, Masks]:
        commonest = np.sort(np.argsort(-self.class_sizes, kind="stable")[:_MOST_DESCRIBED])
        return {level_name(self.class_names[place]): self.labels == place for place in commonest}

    def reversed(self) -> Self:
        """As if the names sorted the other way. The positive class stays."""
        last = len(self.classes) - 1
        return replace(
            self, labels=last - self.labels, classes=self.classes[::-1], named_positive=last - self.positive
        )

    def places_of(self, values: Any) -> Rows:
        """Whatever their type or letter case, since files differ in both. Others come after the last."""
        return encode_levels(pd.Series(values), [level_name(each) for each in self.class_names]) - 1

    def _places(self, values: Any, subject: str) -> Rows:
        codes, known = self.places_of(values), [level_name(each) for each in self.class_names]
        if len(unknown := pd.unique(np.asarray(values)[codes == len(known)])):
            raise InputError(f"{subject} {listed(unknown)}, but the classes are {listed(known)}.")
        return codes

    def of_new_rows(self, y: Any, n_rows: int) -> Self:
        labels = self._places(self.read_values(y, self.name, n_rows), f"The target {self.name!r} has")
        if len(present := np.unique(labels)) < 2:
            raise InputError(
                f"Every row has the class {self.class_names[present[0]]!r}. Judging a model needs rows of at "
                "least two."
            )
        return replace(self, labels=labels, weights=None, design_effect=1.0)

    def decide(self, probabilities: Floats) -> Rows:
        """The place of each row's predicted class."""
        if self.cutoff is None or probabilities.shape[1] != 2:
            return probabilities.argmax(axis=1)
        return np.where(probabilities[:, self.positive] >= self.cutoff, self.positive, 1 - self.positive)

    @property
    def strata(self) -> Rows:
        return self.labels

    def draw_folds(self, n_folds: int, seed: int) -> Rows:
        return stratified_folds(self.labels, n_folds, seed)

    @classmethod
    def describe(cls, n_classes: int | None) -> tuple[str, str]:
        return "has", counted(n_classes or 0, "class", "classes")

    def likelihood(self) -> Likelihood:
        if len(self.classes) == 2:
            return self._weighted_by_outcome(partial(Logistic, self.labels == self.positive))
        return self._weighted_by_outcome(partial(Multinomial, self.labels, len(self.classes)))

    def link(self, terms: Iterable[Floats] = ()) -> Link:
        names = tuple(as_json(self.class_names))
        return Logit(names, names[self.positive], self.cutoff) if len(names) == 2 else Softmax(names)

    def responses(self) -> Floats:
        """Each class's is scaled by about its own noise, so that a rare one counts too."""
        residuals, weights = super().responses(), self.effective_weights()
        shares = np.bincount(self.labels, weights, len(self.classes)) / weights.sum()
        return residuals if len(residuals) == 1 else residuals / np.sqrt(shares + 5 / weights.sum())[:, None]

    def information(self) -> float:
        weights = self.effective_weights()
        sums, squares = (
            np.bincount(self.labels == self.class_sizes.argmax(), each, 2) for each in (weights, weights**2)
        )
        return float((sums**2 / squares.clip(1e-300)).min() / self.design_effect)

    def as_y(self) -> Any:
        return pd.Series(pd.Categorical(self.values), name=self.name)


def stratified_folds(labels: Rows, n_folds: int, seed: int) -> Rows:
    """Each row's fold. Where scikit-learn can stratify, these are its folds."""
    if np.unique(labels, return_counts=True)[1].min() >= n_folds:
        return folds_of(StratifiedKFold(n_folds, shuffle=True, random_state=seed), labels)
    folds = np.empty(len(labels), np.intp)
    dealing_order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    folds[dealing_order] = np.arange(len(labels)) % n_folds
    return folds
