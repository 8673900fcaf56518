"""How the predictions for one kind of target are tabled, scored and summed up."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats, Rows
from featurefront.metrics.curves import Curves
from featurefront.metrics.measures import Measure
from featurefront.metrics.sizes import Need
from featurefront.targets.target import Target

Kind = TypeVar("Kind", bound=Target)


@dataclass(frozen=True)
class Evaluation(ABC, Generic[Kind]):
    """Of predictions for the rows of `target`."""

    target: Kind

    default_scoring: ClassVar[str]
    baseline_name: ClassVar[str]  # what is predicted without any feature

    @abstractmethod
    def baseline(self) -> Any:
        """A scikit-learn estimator that ignores its features."""

    @abstractmethod
    def check_scoring(self, name: str) -> None:
        """Refuse a scorer of scikit-learn that does not apply."""

    @abstractmethod
    def score(self, y: Any, predicted: NDArray[Any], sample_weight: Floats | None = None) -> float:
        """The default scoring."""

    def scorer(self, name: str) -> Any:
        """The scikit-learn scorer of that name; None if scikit-learn's own will do."""
        return None

    def needed_classes(self, scoring: str) -> Rows:
        """The classes without which a fold cannot define the score."""
        return np.empty(0, np.intp)

    def predictions(self, model: Any, X: Any) -> pd.DataFrame:
        """All that a model says about each row, as numbers."""
        return pd.DataFrame({"prediction": np.asarray(model.predict(X), float)})

    def predictions_for(self, metric: str | None, model: Any, X: Any) -> pd.DataFrame:
        """Enough for this one metric."""
        return self.predictions(model, X)

    @abstractmethod
    def measures(self, predictions: pd.DataFrame, folds: Rows) -> dict[str, Measure]:
        """The metrics that these predictions allow, the main one first. Each fold had its own model."""

    def largest(self, metric: str) -> float:
        """The greatest value of a metric whose scale is "share"."""
        return 1

    @abstractmethod
    def curves(self, predictions: pd.DataFrame) -> Curves: ...

    def forecast(self, predictions: pd.DataFrame) -> Floats:
        """What a user of the model reads, of shape (outputs, rows). Distances between two are summed."""
        return predictions[["prediction"]].to_numpy().T

    def needed_rows(self, n_parameters: int, predictions: pd.DataFrame) -> Need | None:
        """For a model as good as these held-out predictions."""
        return None

    def judgeable(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Those that these rows can bear out."""
        return predictions

    def blind_predictions(self, n_rows: int) -> pd.DataFrame:
        """Those of a model without features that was trained on these rows."""
        return self.predictions_of_responses(np.zeros((1, n_rows)))

    def predictions_of_responses(self, fitted: Floats) -> pd.DataFrame:
        """Enough for the first metric, from a fit to the target's `responses`."""
        return pd.DataFrame({"prediction": fitted[0]})

    def confusion(self, predictions: pd.DataFrame) -> list[list[int]] | None:
        return None
