"""A learner at work on one table: its splits, what it prepared, its scorer and its models."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Masks, Rows, Split
from featurefront.data.data import Data
from featurefront.data.folds import make_splits
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import Learner, Scorer, Training
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.scoring import Scoring
from featurefront.targets.target import Target


@dataclass(frozen=True)
class Method:
    """How a subset is scored."""

    learner: Learner
    scoring: Any = None
    cv: Any = 10
    seed: int = 0
    n_jobs: int = 1


class Trainer:
    """All that takes time is done on first use. Only the `usable` columns are prepared."""

    def __init__(self, data: Data, method: Method, usable: Masks) -> None:
        self.data, self.method, self.learner, self._usable = data, method, method.learner, usable
        self.scoring = Scoring(method.scoring, data.target)

    @cached_property
    def splits(self) -> list[Split]:
        return self.split(self.method.cv, self.method.seed)

    def split(self, cv: Any, seed: int) -> list[Split]:
        return make_splits(self.data, cv, self.scoring, self.learner.least_rows, seed)

    @cached_property
    def preparation(self) -> Any:
        data = self.data
        return self.learner.prepare(data.frame, np.flatnonzero(self._usable), data.target, self.method.n_jobs)

    @property
    def training(self) -> Training:
        return Training(self.data.frame, self.data.target, self.preparation)

    @cached_property
    def _direct_scorer(self) -> Scorer | None:
        return self.learner.direct_scorer(self.training, self.scoring, self.method.n_jobs)

    @cached_property
    def scorer(self) -> Scorer:
        return self._direct_scorer or self.scorer_on(self.splits)

    @property
    def scored_splits(self) -> list[Split]:
        """Those behind the scorer's errors."""
        return [] if self._direct_scorer else self.splits

    def make_ready(self) -> None:
        """Prepare the columns and draw the splits now, so that bad input is refused now."""
        _ = self.scored_splits, self.preparation

    def scorer_on(self, splits: list[Split]) -> Scorer:
        return self._direct_scorer or self.learner.scorer(
            self.training, splits, self.scoring, self.method.n_jobs
        )

    @cached_property
    def worst_error(self) -> float:
        """What searches scale to 1."""
        if self.scoring.name == "matthews_corrcoef":
            return 2.0
        if self.scoring.is_loss and self.scoring.name != "neg_brier_score":  # it has no natural scale
            return baseline_error(self.data.target, self.splits, self.scoring) or 1.0
        return 1.0

    def model(self, features: Sequence[str], variant: Learner | None = None) -> FittedModel:
        """The learner, or a variant that prepares alike, fitted on these columns of all the rows."""
        model = FittedModel.fitted(
            variant or self.learner,
            self.training,
            features,
            searched=list(self.data.frame.columns[self._usable]),
            is_named=self.data.is_named,
            n_jobs=self.method.n_jobs,
        )
        return model.with_boxes(self.data.tick_boxes).with_codes(self.data.codes)

    def held_out_errors(
        self,
        new: Data,
        masks: Masks,
        scoring: Scoring,
        model_of: Callable[[tuple[str, ...]], FittedModel] | None = None,
    ) -> Floats:
        """Each mask's error on new rows, when trained on all of these. `model_of` may spare a second fit."""
        if (
            self._direct_scorer or self.learner.for_comparing() is not self.learner
        ):  # a scorer fits the latter
            models = ((model_of or self.model)(tuple(new.frame.columns[mask])) for mask in masks)
            return np.array([scoring.error(model, new.frame, new.target) for model in models])
        frame = pd.concat([self.data.frame, new.frame], ignore_index=True)
        target = self.data.target.extended(new.target.values, len(new), new.target.weights)
        split = Split(*np.split(np.arange(len(frame)), [len(self.data)]))
        training = Training(frame, target, self.preparation)
        return self.learner.scorer(training, [split], scoring, self.method.n_jobs).errors(masks)

    def on_rows(self, rows: Rows, cv: Any, seed: int, scoring: Any = None) -> "Trainer":
        """On some rows (ascending), in new splits, with errors on the same scale."""
        data = self.data.take(rows) if len(rows) < len(self.data) else self.data
        part = Trainer(data, replace(self.method, scoring=scoring or self.method.scoring), self._usable)
        part.splits, part.worst_error = part.split(cv, seed), self.worst_error
        part.preparation = self.preparation
        if data is not self.data:
            part.preparation = self.learner.preparation_for_sample(self.preparation, data.frame, data.target)
        return part

    def released(self) -> Self:
        """Without a scorer on splits, which may hold a cluster or a copy of the table."""
        idle = copy(self)
        if self._direct_scorer:
            idle._direct_scorer = self._direct_scorer
        return idle

    def __getstate__(self) -> dict[str, Any]:
        # The kernel's layout fits one processor, and a pickle may move to another.
        return {name: value for name, value in vars(self).items() if not name.endswith("scorer")}


def baseline_error(target: Target, splits: list[Split], scoring: Scoring) -> float:
    """The error of always answering with the training rows' majority class, or the like."""
    scoring, errors = scoring.over(target, splits), []
    for train, test in splits:
        seen = target.take(train)
        model = evaluation_of(target).baseline().fit(np.zeros((len(train), 1)), seen.values, seen.weights)
        errors.append(scoring.error(model, np.zeros((len(test), 1)), target.take(test)))
    return float(f"{np.mean(errors):.12g}")
