"""The built-in k-NN, as a learner."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Masks, Split
from featurefront.learners.estimators.learner import EstimatorLearner
from featurefront.learners.learner import Learner, Predictor, Scorer, Training
from featurefront.learners.neighbors.classifier import NeighborsClassifier
from featurefront.learners.neighbors.layout import lay_out_split
from featurefront.learners.neighbors.metrics import OF_SHARES, OF_WINNERS
from featurefront.learners.neighbors.scorer import KernelScorer
from featurefront.learners.neighbors.voting import Voter
from featurefront.messages import InputError, check_count
from featurefront.metrics.scoring import Scoring
from featurefront.targets.classes import Classes


@dataclass(frozen=True, kw_only=True)
class NeighborsLearner(Learner):
    n_neighbors: int = 5

    name = "knn"
    resamples = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_neighbors", self.n_neighbors)
        if self.imputer is None:
            raise InputError(
                "k-NN cannot use gaps. Name an imputer, or an estimator that handles them itself."
            )

    @property
    def tasks(self) -> tuple[str, ...]:
        return ("classes",)

    @property
    def description(self) -> str:
        return (
            f"k-nearest neighbours (k = {self.n_neighbors}, Euclidean distance, tied neighbours sharing "
            "their votes)"
        )

    @property
    def least_rows(self) -> int:
        return self.n_neighbors

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"n_neighbors": self.n_neighbors}

    def scorer(self, training: Training, splits: list[Split], scoring: Scoring, n_jobs: int) -> Scorer:
        frame, target, preparation = training
        if isinstance(scoring.scorer_or_name, str) and scoring.name in OF_WINNERS | OF_SHARES:
            points, classes = preparation.points(frame), cast(Classes, target)
            return KernelScorer(points, classes, splits, scoring.name, self.n_neighbors, n_jobs)
        general = EstimatorLearner(estimator=NeighborsClassifier(self.n_neighbors))
        return general.scorer(training, splits, scoring, n_jobs)

    def scorer_with_classes_reversed(
        self, training: Training, splits: list[Split], scoring: Scoring
    ) -> Scorer | None:
        if not isinstance(scoring.scorer_or_name, str) or scoring.name not in OF_WINNERS:
            return None
        return self.scorer(
            training._replace(target=cast(Classes, training.target).reversed()), splits, scoring, 1
        )

    def fit(self, training: Training, mask: Masks, n_jobs: int) -> Predictor:
        return _Neighbors(training, mask, self.n_neighbors, n_jobs)


class _Neighbors(Predictor):
    has_probabilities = True

    def __init__(self, training: Training, mask: Masks, n_neighbors: int, n_jobs: int) -> None:
        frame, self._target, self._preparation = training
        self._points, self._masks = self._preparation.points(frame), mask[None]
        self._n_neighbors, self._n_jobs = n_neighbors, n_jobs

    def predict(self, frame: pd.DataFrame) -> NDArray[Any]:
        return self._target.classes[self._voter(frame).predict(self._masks)[0]]

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        return np.ascontiguousarray(self._voter(frame).shares(self._masks)[0])

    def _voter(self, frame: pd.DataFrame) -> Voter:
        # Laid out anew each time: a layout fits one processor, and a pickled model may move to another.
        queries, target = self._preparation.points(frame), self._target
        layout = lay_out_split(self._points, target.labels, queries, len(target.classes), self._n_neighbors)
        return Voter(layout, self._n_jobs)
