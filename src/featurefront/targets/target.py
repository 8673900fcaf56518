"""What every kind of outcome answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types
from sklearn.utils import column_or_1d

from featurefront.arrays import Floats, Masks, Rows
from featurefront.messages import InputError, counted
from featurefront.model.links import Link
from featurefront.tables.frames import unmasked
from featurefront.targets.likelihood import Likelihood

_TEXT_KINDS = ("string", "mixed", "mixed-integer", "interval", "period")

_MANY_CLASSES = 10
USUAL = {"link": "auto", "event_of_interest": 1}  # the defaults of options, where they are not None

Kind = TypeVar("Kind", bound=Likelihood)


@dataclass(frozen=True)
class Target(ABC):
    """Each row's value, as its place among the sorted different values, which are called `classes`."""

    name: str
    labels: Rows
    classes: NDArray[Any]
    weights: Floats | None = None  # sampling weights, all positive
    design_effect: float = 1.0  # how many rows tell as much as one independent row would

    task: ClassVar[str]
    measured_as: ClassVar[str]  # the kind whose metrics it has
    folds_name: ClassVar[str] = ""  # what its plain folds are called
    trees: ClassVar[str] = ""  # the name of boosted trees for it
    counted_as: ClassVar[str] = "rows"  # what `information` counts
    strata_note: ClassVar[str] = ""  # how it became classes for a learner that takes nothing else

    def __init_subclass__(cls) -> None:
        # With its parent's link, a new likelihood would be fitted on one scale and predict on another.
        if "likelihood" in vars(cls) and "link" not in vars(cls):
            raise TypeError(f"{cls.__name__} defines its likelihood, so it must define its link too.")

    @classmethod
    def read(cls, y: Any, n_rows: int) -> Self:
        name = name_of(y)
        classes, labels = np.unique(cls.read_values(y, name, n_rows), return_inverse=True)
        target = cls(name, labels, classes)
        target._check(y)
        return target

    @classmethod
    def read_values(cls, y: Any, name: str, n_rows: int) -> NDArray[Any]:
        return read_column(y, name, n_rows)

    def _check(self, y: Any) -> None:
        if len(self.classes) < 2:
            raise InputError(
                f"The target {self.name!r} has only one class, {self.classes.tolist()[0]!r}, in its "
                f"{counted(len(self.labels), 'sample')}: there is nothing to predict."
            )

    @property
    def values(self) -> NDArray[Any]:
        return self.classes[self.labels]

    @property
    def plain_values(self) -> NDArray[Any]:
        """One value for each row."""
        return self.values

    def with_options(self, **options: Any) -> Self:
        """With what the user said about this kind. Those of another kind must have their defaults."""
        if given := [name for name, value in options.items() if value not in (None, USUAL.get(name))]:
            raise InputError(f"{given[0]} does not apply to a target of {self.task}.")
        return self

    def facts(self) -> dict[str, Any]:
        """Further keys of a result's `data`."""
        return {}

    def base_rate(self) -> list[float]:
        """What a model would output for a row of which nothing is known."""
        weights = self.effective_weights()
        return [float(self.values.astype(float) @ (weights / weights.sum()))]

    def outcome_groups(self) -> dict[str, Masks]:
        """A few kinds of row by their outcome, to be described side by side."""
        is_high = self.labels > np.median(self.labels)
        return {"up to the median": ~is_high, "above the median": is_high}

    @property
    def class_names(self) -> list[Any] | None:
        """None unless the values are classes."""
        return None

    @property
    def has_many_classes(self) -> bool:
        """So many that a model which is only compared must be cheap."""
        return len(self.class_names or ()) > _MANY_CLASSES

    @property
    @abstractmethod
    def strata(self) -> Rows:
        """A few kinds of row, of which samples and grouped folds keep the shares."""

    @abstractmethod
    def draw_folds(self, n_folds: int, seed: int) -> Rows:
        """Each row's fold."""

    @classmethod
    @abstractmethod
    def describe(cls, n_classes: int | None) -> tuple[str, str]:
        """A verb, and what the target is or has."""

    @abstractmethod
    def likelihood(self) -> Likelihood:
        """For a model that adds up scores."""

    @abstractmethod
    def link(self, terms: Iterable[Floats] = ()) -> Link:
        """What turns the likelihood's scores into predictions.

        `terms` has each fitted term's values in these rows, for a link that is estimated after them.
        """

    def with_each_link(self) -> list[Self]:
        """As each of the links that may suit it would see it. The one that predicts best is then taken."""
        return [self]

    def by_score(self) -> list[Self]:
        """Itself, or a target for each score if those are fitted one by one. The first is the main one."""
        return [self]

    def like(self, link: Link) -> Self:
        """With what was decided for the model that has this link."""
        return self

    def responses(self) -> Floats:
        """Of shape (outputs, rows): what least squares fits in the target's place, with a mean of 0."""
        return self.likelihood().residuals()

    def effective_weights(self) -> Floats:
        """Scaled so that they add up to the effective number of rows, after Kish."""
        if self.weights is None:
            return np.full(len(self.labels), 1 / self.design_effect)
        weights = self.weights / self.weights.max()
        return weights * (weights.sum() / (weights @ weights) / self.design_effect)

    def _weighted_by_outcome(self, likelihood_with: Callable[[Floats], Kind]) -> Kind:
        """With the weights at the scale at which the likelihood is as sure as the sample allows.

        Kish's scale goes by all rows. Where the rare outcome was sampled more, it would leave it no weight.
        """
        likelihood = likelihood_with(weights := self.effective_weights())
        if self.weights is None:
            return likelihood
        squares = (likelihood.residuals() ** 2).sum(axis=0) + 1e-12
        return likelihood_with(weights * (weights @ squares) / (weights**2 @ squares) / self.design_effect)

    def of_new_rows(self, y: Any, n_rows: int) -> Self:
        """Other rows' outcomes, under this target's classes and options."""
        new = self.read(y, n_rows)
        return replace(self, labels=new.labels, classes=new.classes, weights=None, design_effect=1.0)

    def information(self) -> float:
        """The count that limits what can be learned: the rows, or the rarer of two outcomes."""
        return float(self.effective_weights().sum())

    def as_y(self) -> Any:
        """The values in a form that is read as this kind again."""
        return pd.Series(self.values, name=self.name)

    def extended(self, y: Any, n_rows: int, weights: Floats | None = None) -> Self:
        """With more rows after its own, which may have new classes. Rows without weights have 1."""
        values = np.concatenate([self.values, self.read_values(y, self.name, n_rows)])
        classes, labels = np.unique(values, return_inverse=True)
        if self.weights is not None or weights is not None:
            sides = (self.weights, len(self.labels)), (weights, n_rows)
            weights = np.concatenate([np.ones(count) if own is None else own for own, count in sides])
        return replace(self, labels=labels, classes=classes, weights=weights)

    def without_rows(self) -> Self:
        """Its kind and its options. Its different values are single rows' too, unless they are classes."""
        empty = self.take(np.empty(0, np.intp))
        return empty if self.class_names else replace(empty, classes=self.classes[:0].copy())

    def take(self, rows: Rows) -> Self:
        return replace(
            self, labels=self.labels[rows], weights=None if self.weights is None else self.weights[rows]
        )


def name_of(y: Any) -> str:
    if y is None:
        raise InputError("Feature selection requires y to be passed, but the target y is None.")
    name = y.attrs.get("name") if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    return "y" if name in (None, "") else str(name)


def folds_of(splitter: Any, labels: Rows) -> Rows:
    folds = np.empty(len(labels), np.intp)
    for fold, (_, test) in enumerate(splitter.split(labels, labels)):
        folds[test] = fold
    return folds


def read_column(y: Any, name: str, n_rows: int) -> NDArray[Any]:
    fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(fields) == 2 or {"time", "event"} <= set(getattr(y, "columns", ())):
        raise InputError("The target y is a time and an event. Use ParetoSurvival, or fit with --event.")
    # As objects, so that a list's NaN beside words is not turned into the word "nan".
    array = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(unmasked(y))
    if not array.ndim or array.shape[1:] not in ((), (1,)):
        given = f"the shape {array.shape}" if array.ndim else repr(y)
        raise InputError(f"y should be a 1d array, with the target's value for each row; got {given}.")
    gaps = pd.isna(array)
    if len(array) != n_rows:
        raise InputError(f"X has {counted(n_rows, 'row')}, but the target has {len(array):,}.")
    if not n_rows:
        raise InputError("The table has no rows.")
    if gaps.any():
        raise InputError(
            f"The target {name!r} has no label (NaN) in {counted(int(gaps.sum()), 'row')}. Leave them out."
        )
    if array.dtype.kind == "O":
        is_text = types.infer_dtype(array.ravel()) in _TEXT_KINDS
        array = array.astype(str).astype(object) if is_text else np.array(array.tolist())
    values = column_or_1d(array, warn=True)
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise InputError(f"The target {name!r} holds infinity.")
    return values
