"""An estimate, as Python's users get it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from featurefront.metrics.curves import Curves
from featurefront.metrics.intervals import Interval
from featurefront.present import notebook
from featurefront.present.performance import estimate_sentences
from featurefront.results.records import Estimate, Identity, Pick
from featurefront.results.result import Result
from featurefront.targets.target import Target

_EVIDENCE = ("metrics", "curves", "baselines", "expected", "without", "sample_size", "stability", "by_group")


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """The performance to expect on new rows from a whole procedure: preparation, search and pick.

    Attributes
    ----------
    metrics : dict
        Each metric, the main one first, as its `value` and the `low` and `high` of a 95% interval.
    evidence : dict
        Also the `baselines`, what is `expected` within limits and `without` a feature, the `sample_size`, the
        `stability` and the `curves`; and with a few large groups, the metrics `by_group`.
    error, error_sd : float
        In the procedure's `scoring`: the mean over the outer folds, and their standard deviation.
    majority_error, all_features_error : float
        The baselines on the same folds. For a regression the first always answers with the mean.
    folds : DataFrame
        A row a fold: those three errors, and the `features` picked in it.
    confusion : DataFrame or None
        A row for each true class, and a column for each predicted one.
    recall : Series or None
    predictions : DataFrame
        A row for each held-out row: its position `row`, its `fold`, and the `prediction`. For classes that
        is the class's place in sorted order, and `probability_CLASS` follows if the model has one.
    """

    _record: Estimate
    predictions: pd.DataFrame
    _target: Target  # with no rows
    _identity: Identity
    _pick: Pick | None

    def is_of(self, result: Result) -> bool:
        return (self._identity, self._pick) == (result.identity, result.pick)

    def to_json(self) -> Estimate:
        return self._record

    @property
    def evidence(self) -> dict[str, Any]:
        return {name: value for name, value in self._record.items() if name in _EVIDENCE}

    @property
    def metrics(self) -> dict[str, Interval]:
        return self._record["metrics"]

    @property
    def curves(self) -> Curves:
        return self._record["curves"]

    @property
    def error(self) -> float:
        return self._record["error"]

    @property
    def error_sd(self) -> float:
        return self._record["error_sd"]

    @property
    def majority_error(self) -> float:
        return self._record["majority_error"]

    @property
    def all_features_error(self) -> float:
        return self._record["all_features_error"]

    @property
    def folds(self) -> pd.DataFrame:
        return pd.DataFrame(self._record["folds"])

    @property
    def confusion(self) -> pd.DataFrame | None:
        if not (names := self._target.class_names):
            return None
        return pd.DataFrame(
            self._record["confusion"], pd.Index(names, name="true"), pd.Index(names, name="predicted")
        )

    @property
    def recall(self) -> pd.Series | None:
        if not (names := self._target.class_names):
            return None
        return pd.Series(self._record["recall"], pd.Index(names, name="true"), float, "recall")

    def beats(self, baseline: str) -> bool:
        """Whether the main metric is clearly better than that of "majority" or of "all_features"."""
        return {
            "majority": self._record["beats_majority"],
            "all_features": self._record["beats_all_features"],
        }[baseline]

    def _repr_html_(self) -> str:
        return notebook.metrics_table(self.metrics) + notebook.paragraph(repr(self))

    def __repr__(self) -> str:
        return " ".join(estimate_sentences(self._record, type(self._target)))
