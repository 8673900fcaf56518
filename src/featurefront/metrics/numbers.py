"""How predictions of a number are measured."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.dummy import DummyRegressor
from sklearn.metrics import r2_score

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError
from featurefront.metrics import classes, sizes
from featurefront.metrics.curves import Curves, cloud, margins
from featurefront.metrics.evaluation import Evaluation
from featurefront.metrics.measures import Measure, linear_slope, mean_of
from featurefront.targets.numbers import Numbers


class OfNumbers(Evaluation[Numbers]):
    default_scoring, baseline_name = "r2", "the mean"

    def baseline(self) -> Any:
        return DummyRegressor()

    def check_scoring(self, name: str) -> None:
        if name.startswith(classes.SCORINGS):
            raise InputError(
                f"The scoring {name!r} is for classes, and the estimator is a regressor. Use 'r2' or "
                "'neg_mean_absolute_error', or a classifier."
            )

    def score(self, y: Any, predicted: NDArray[Any], sample_weight: Floats | None = None) -> float:
        return float(r2_score(y, predicted, sample_weight=sample_weight))

    def measures(self, predictions: pd.DataFrame, folds: Rows) -> dict[str, Measure]:
        observed, predicted = self.target.values.astype(float), predictions["prediction"].to_numpy()
        unit = np.abs(observed).max() or 1.0  # so that no square overflows
        errors, centred = (observed - predicted) / unit, observed / unit - (observed / unit).mean()
        squared, absolute = mean_of(errors**2), mean_of(np.abs(errors))
        return {
            "r2": lambda w: 1 - squared(w) / (mean_of(centred**2)(w) - mean_of(centred)(w) ** 2),
            "rmse": lambda w: unit * np.sqrt(squared(w)),
            "mae": lambda w: unit * absolute(w),
            "calibration_slope": partial(linear_slope, predicted / unit, centred),
        }

    def predictions_of_responses(self, fitted: Floats) -> pd.DataFrame:
        target, weights = self.target, self.target.effective_weights()
        mean = (target.values.astype(float).clip(*target.fences()) * (weights / weights.sum())).sum()
        return pd.DataFrame({"prediction": mean + target.least_squares().unit * fitted[0]})

    def needed_rows(self, n_parameters: int, predictions: pd.DataFrame) -> sizes.Need:
        r2 = self.measures(predictions, self.target.labels)["r2"](self.target.effective_weights()[None])[0]
        return sizes.for_numbers(n_parameters, float(r2))

    def curves(self, predictions: pd.DataFrame) -> Curves:
        columns = (
            predictions["prediction"].to_numpy(),
            self.target.values.astype(float),
            self.target.effective_weights(),
        )
        # A rate's margin depends on the row's exposure.
        return cloud(*columns) | (Curves() if self.target.is_rate else Curves(margins=margins(*columns)))
