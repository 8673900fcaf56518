"""What the user's `scoring` means here: its name, its direction and its scikit-learn scorer."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn import metrics

from featurefront.arrays import Rows, Split
from featurefront.messages import InputError, suggestion
from featurefront.metrics.catalog import evaluation_of
from featurefront.targets.target import Target


class Scoring:
    """`scoring` is a name that scikit-learn knows, a callable scorer, or None."""

    def __init__(self, scoring: Any, target: Target) -> None:
        self.scorer_or_name = evaluation_of(target).default_scoring if scoring is None else scoring
        self._squares = 0.0  # a split's part of the sum of squares, once R² is pooled
        self.given, self.is_default, self.target = scoring, scoring is None, target
        if callable(self.scorer_or_name):
            _check_scorer(self.scorer_or_name)
        elif self.scorer_or_name != evaluation_of(target).default_scoring:
            _check_name(self.scorer_or_name)
            evaluation_of(target).check_scoring(self.scorer_or_name)
        self.name: str = getattr(scoring, "__name__", str(self.scorer_or_name))
        # A scorer shows its direction nowhere but in its description.
        self.is_loss = self.name.startswith("neg_") or "greater_is_better=False" in str(self.scorer_or_name)

    def over(self, target: Target, splits: Sequence[Split]) -> "Scoring":
        """Such that the mean over these splits is the R² of all their test rows together.

        A small fold's own R² can be anything, since its values may hardly vary.
        """
        if self.scorer_or_name != "r2" or self._squares:
            return self
        pooled, tested = copy(self), target.take(np.concatenate([split.test for split in splits]))
        values, weights = tested.values.astype(float), tested.weights
        spread = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
        pooled._squares = float(spread * (len(values) if weights is None else weights.sum()) / len(splits))
        return pooled

    def scorer(self) -> Any:
        if self._squares:
            return partial(_share_explained, self._squares)
        own = None if callable(self.scorer_or_name) else evaluation_of(self.target).scorer(self.name)
        return own or metrics.get_scorer(self.scorer_or_name)

    def error(self, model: Any, X: Any, target: Target) -> float:
        """Of a fitted model on these rows."""
        weights = {} if target.weights is None else {"sample_weight": target.weights}
        return (not self.is_loss) - float(self.scorer()(model, X, target.values, **weights))

    def needed_classes(self) -> Rows:
        return evaluation_of(self.target).needed_classes(self.name)


def _share_explained(squares: float, model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    errors = (np.asarray(y, float) - np.ravel(model.predict(X))) ** 2
    return 1 - float((errors if sample_weight is None else errors * sample_weight).sum()) / squares


def _check_name(scoring: Any) -> None:
    known = metrics.get_scorer_names()
    if not isinstance(scoring, str) or scoring not in known:
        raise InputError(
            "scoring must be the name of a scikit-learn scorer, such as 'balanced_accuracy', 'f1' or "
            f"'roc_auc', or a callable; got {scoring!r}.{suggestion(scoring, known)}"
        )


def _check_scorer(scorer: Any) -> None:
    try:
        signature(scorer).bind("estimator", "X", "y")
    except TypeError:
        raise InputError(
            f"A callable scoring takes (estimator, X, y), and {getattr(scorer, '__name__', scorer)} does "
            "not. Wrap a metric of (y_true, y_pred) in sklearn.metrics.make_scorer."
        ) from None
