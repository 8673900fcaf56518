"""Cross-validated error of any learner under any scorer, by fitting it in each fold."""

from functools import cached_property

import numpy as np

from featurefront.arrays import Floats, Masks, Split
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import Learner, Scorer, Training
from featurefront.metrics.scoring import Scoring

_NOMINAL_SECONDS_OF_A_FIT = 0.02


class RefittingScorer(Scorer):
    is_slow = True

    def __init__(self, learner: Learner, training: Training, splits: list[Split], scoring: Scoring) -> None:
        self._learner, self._training, self._splits = learner.for_comparing(), training, splits
        self._scoring = scoring.over(training.target, splits)

    def seconds(self, n_features: float) -> float:
        return sum(_NOMINAL_SECONDS_OF_A_FIT * (1 + len(train) / 5000) for train, _ in self._splits)

    @cached_property
    def _trainings(self) -> list[Training]:
        frame, target, preparation = self._training
        parts = [(frame.take(train), target.take(train)) for train, _ in self._splits]
        return [Training(X, y, self._learner.prepare(X, preparation.usable, y)) for X, y in parts]

    def split_errors(self, masks: Masks) -> Floats:
        frame, target, _ = self._training
        errors = np.empty((len(masks), len(self._splits)))
        for number, (training, (_, test)) in enumerate(zip(self._trainings, self._splits, strict=True)):
            for place, mask in enumerate(masks):
                model = FittedModel.fitted(self._learner, training, list(frame.columns[mask]))
                errors[place, number] = self._scoring.error(model, frame.take(test), target.take(test))
        return errors
