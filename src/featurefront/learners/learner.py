"""What every learner answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from featurefront.arrays import Finite, Floats, Masks, Rows, Split, State
from featurefront.messages import InputError, check_choice
from featurefront.metrics.scoring import Scoring
from featurefront.model.model import Model
from featurefront.tables.preparation import Preparation
from featurefront.tables.scaling import IMPUTERS, SCALERS, check_step, reads_other_columns
from featurefront.targets.target import Target

SAMPLE_ROWS = 5000


class LearnerRecord(TypedDict):
    """A learner as it was resolved for a run, so that no later default alters that run."""

    name: str
    revision: int
    settings: dict[str, Any]
    description: str  # for the methods: "A subset's error was that of ..."
    own_preparation: str | None  # a sentence, if the scaler and the imputer of the settings are not used


class Outlook(TypedDict):
    """The main metric along the search score. Only its differences hold for new rows."""

    metric: str
    errors: list[Finite]  # rising
    values: list[Finite]


class Training(NamedTuple):
    """Rows to learn from, and what was learned about their columns."""

    frame: pd.DataFrame
    target: Target
    preparation: Any  # from the learner's `prepare`


class Proof(NamedTuple):
    """A problem whose objectives, but for the error, never fall when a feature is added."""

    features: Rows  # the kept ones first
    n_kept: int
    least: int
    most: int
    increments: Floats  # what each feature adds to each objective that is a sum
    gaps: NDArray[np.uint64]  # as in `Gaps`
    weights: Floats
    known: Floats  # the front so far: the error, the share of incomplete rows, and those sums
    most_work: float  # in multiplications


class Scorer(ABC):
    """The errors of subsets on fixed splits."""

    n_workers = 1  # how many subsets it scores at a time
    is_slow = False  # whether a search can afford only hundreds of subsets
    can_race = False  # whether its first errors cost less than all
    is_monotone = False  # whether its error never rises with a feature, so that bounds can rule out subsets
    has_signal: bool | None = None  # whether any column predicts the target, if it knows

    @abstractmethod
    def seconds(self, n_features: float) -> float:
        """The nominal time to score a subset. It comes from shapes, never from a clock."""

    @abstractmethod
    def split_errors(self, masks: Masks) -> Floats:
        """Of shape (masks, splits)."""

    def errors(self, masks: Masks) -> Floats:
        # Twelve significant digits, so that rounding noise does not separate equal errors.
        return np.array([float(f"{errors.mean():.12g}") for errors in self.split_errors(masks)])

    def standard_errors(self, masks: Masks) -> Floats:
        """How far each error could be off by chance."""
        errors = self.split_errors(masks)
        return np.round(errors.std(axis=1, ddof=1) / np.sqrt(errors.shape[1]), 12)

    def first_errors(self, masks: Masks, n_splits: int) -> Floats:
        """In the first few splits only."""
        return self.split_errors(masks)[:, :n_splits]

    def importances(self, mask: Masks, may_permute: bool) -> Floats | None:
        """Of each feature, in a model of the mask's, if it knows."""
        return None

    def outlook(self, masks: Masks, errors: Floats) -> Outlook | None:
        """From these subsets of a front, if its errors are in no metric that users know."""
        return None

    def shortlist(self) -> Rows | None:
        """Features, the most promising first, if it knows."""
        return None

    def pairs(self) -> Rows:
        """Of shape (pairs, 2): the features that it knows to act together."""
        return np.empty((0, 2), np.intp)

    def contenders(self, proof: Proof) -> Masks | None:
        """Every subset of the proof's features that nothing known beats, if bounds can settle that."""
        return None

    def state(self) -> State:
        """What a checkpoint should hold, beside the scores that the problem remembers."""
        return {}

    def restore(self, state: State) -> None:  # noqa: B027
        """Take up a `state` that is not empty."""


class Predictor(ABC):
    """A fitted learner. It gets a frame with the columns that it was fitted on."""

    has_probabilities = False
    additive: Model | None = None  # if it is a sum of terms

    @abstractmethod
    def predict(self, frame: pd.DataFrame) -> NDArray[Any]: ...

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        raise AttributeError("This model gives no probabilities.")

    def decision_function(self, frame: pd.DataFrame) -> Floats:
        raise AttributeError("This model has no decision function.")


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """How columns become predictions."""

    scaler: Any = "minmax"
    imputer: Any = "mean"
    gaps: str = "flag"
    seed: int = 0

    name: ClassVar[str]
    revision: ClassVar[int] = 1  # raise it when a score changes, so that no checkpoint's is reused
    resamples: ClassVar[bool] = False  # whether it is fast enough to select in each resample itself

    def __post_init__(self) -> None:
        if self.imputer == "auto":
            object.__setattr__(self, "imputer", "mean")
        check_step("scaler", self.scaler, SCALERS)
        check_step("imputer", self.imputer, IMPUTERS)
        check_choice("gaps", self.gaps, ["flag", "fill"])

    @property
    @abstractmethod
    def tasks(self) -> tuple[str, ...]:
        """The kinds of target that it takes."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def scorer(self, training: Training, splits: list[Split], scoring: Scoring, n_jobs: int) -> Scorer: ...

    @abstractmethod
    def fit(self, training: Training, mask: Masks, n_jobs: int) -> Predictor:
        """On the columns of the mask."""

    @property
    def least_rows(self) -> int:
        """The fewest that it can be trained on."""
        return 2

    @property
    def own_preparation(self) -> str | None:
        return None

    @property
    def reads_other_columns(self) -> bool:
        """Whether a prediction needs more columns than the subset's."""
        return reads_other_columns(self.imputer)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def scorer_with_classes_reversed(
        self, training: Training, splits: list[Split], scoring: Scoring
    ) -> Scorer | None:
        """None unless the order of the classes can decide a prediction."""
        return None

    def for_columns(self, names: Sequence[str]) -> Self:
        """With any columns that it was told of by their places named, among all of the table's."""
        return self

    def suited(self, frame: pd.DataFrame, target: Target) -> Target:
        """The target as it must be posed, for this learner's model of these candidates to be right."""
        return target

    def for_comparing(self) -> Self:
        """One that is quicker to fit and predicts held-out rows alike, for models that are only compared."""
        return self

    def without_points(self) -> Self:
        """If it makes a points score, the learner of the curves that the score is made from."""
        return self

    def check_takes_weights(self) -> None:
        raise InputError(
            f"Weights cannot be used with {self.description}. The additive and linear models take them."
        )

    def choose_scoring(self, given: Any, of_probabilities: str | None) -> Any:
        """The user's scoring, or else the one that is preferred for a model with probabilities."""
        return of_probabilities if given is None and self.gives_probabilities else given

    def score_name(self, scoring: Scoring) -> str:
        """Of the score by which a search compares its subsets."""
        return scoring.name

    def direct_scorer(self, training: Training, scoring: Scoring, n_jobs: int) -> Scorer | None:
        """One that searches in the place of `scorer`, with no splits."""
        return None

    def most_searched_rows(self, scoring: Scoring) -> int | None:
        """A taller table is searched on a sample. None if a score's cost does not grow with the rows."""
        return SAMPLE_ROWS

    def columns_to_fit(self, features: Sequence[str], searched: Sequence[str]) -> Sequence[str]:
        """Those of the searched columns that fitting a model of these features learns from."""
        return features

    def training_for_model(self, training: Training, names: list[str]) -> Training:
        """For a model that reads these columns. `training` may have no preparation yet."""
        frame = training.frame[names]
        return Training(frame, training.target, self.prepare(frame, range(len(names)), training.target))

    def preparation_for_sample(self, preparation: Any, frame: pd.DataFrame, target: Target) -> Any:
        """For some of the rows that `preparation` was learned from."""
        return preparation

    def prepare(
        self, frame: pd.DataFrame, features: Sequence[int] | Rows, target: Target | None, n_jobs: int = 1
    ) -> Any:
        """What is learned once about these columns.

        There is no target if the rows are not the training rows.
        """
        return Preparation(
            frame,
            features,
            self.seeded(self.scaler),
            self.seeded(self.imputer),
            target.weights if target else None,
        )

    def settings(self) -> dict[str, Any]:
        """All but the seed that `from_settings` needs."""
        return {"scaler": self.scaler, "imputer": self.imputer}

    @classmethod
    def from_settings(cls, settings: dict[str, Any], seed: int) -> Self:
        for name, known in {"scaler": SCALERS, "imputer": IMPUTERS}.items():
            if settings[name] not in [None, *known]:
                raise not_stored(name, settings[name])
        return cls(**settings, seed=seed)

    def seeded(self, step: Any) -> Any:
        """With every open seed fixed, so that a subset has one score."""
        if not hasattr(step, "get_params"):
            return step
        unset = [
            name
            for name, value in step.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return clone(step).set_params(**dict.fromkeys(unset, self.seed))


def not_stored(role: str, description: object) -> InputError:
    return InputError(
        f"The run's {role} was a Python object, {description}, which is not stored. Predict with the "
        "selector's model_."
    )
