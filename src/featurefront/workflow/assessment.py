"""What a nested estimate found."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pandas as pd

from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.curves import Curves
from featurefront.metrics.naming import baseline_name
from featurefront.present.performance import comparison_sentences, headline
from featurefront.present.wording import estimate_sentences, is_clear_lead
from featurefront.results.records import CheckpointFold, Estimate, Evidence, Interval
from featurefront.targets.target import Target


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """The error to expect on new rows from a whole procedure: preparation, search and pick.

    Attributes
    ----------
    metrics : dict
        Each metric of the kind of target, as its `value` and the `low` and `high` of a 95% interval.
    evidence : dict
        Also the `baselines`, what is `expected` within limits and `without` a feature, the `sample_size`, the
        `stability` and the `curves`.
    error, error_sd : float
        The mean over the outer folds, and their standard deviation.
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

    folds: pd.DataFrame
    confusion: pd.DataFrame | None
    run: dict[str, Any]  # the data, settings and pick that were assessed
    predictions: pd.DataFrame | None = None
    baseline_name: str = "the baseline"
    trees: str = ""
    evidence: Evidence = field(default_factory=Evidence)
    scoring: str = "accuracy"

    @classmethod
    def of(
        cls,
        folds: list[CheckpointFold],
        target: Target,
        run: dict[str, Any],
        predictions: pd.DataFrame,
        evidence: Evidence,
        scoring: str,
    ) -> "Assessment":
        table, confusion = pd.DataFrame(folds).drop(columns="alternatives", errors="ignore"), None
        if "training_rows" in table and table["training_rows"].isna().any():  # some folds are a checkpoint's
            del table["training_rows"]
        table["features"] = table["features"].map(tuple)
        counts = table.pop("confusion").tolist()
        if classes := target.class_names:
            axes = pd.Index(classes, name="true"), pd.Index(classes, name="predicted")
            confusion = pd.DataFrame(np.sum(counts, axis=0), *axes)
        blind = baseline_name(scoring, evaluation_of(target).baseline_name)
        return cls(table, confusion, run, predictions, blind, target.trees, evidence, scoring)

    @property
    def metrics(self) -> dict[str, Interval]:
        return self.evidence.get("metrics", {})

    @property
    def curves(self) -> Curves:
        return self.evidence.get("curves", Curves())

    @property
    def error(self) -> float:
        return float(self.folds["error"].mean())

    @property
    def error_sd(self) -> float:
        return _spread(self.folds["error"])

    @property
    def majority_error(self) -> float:
        return float(self.folds["majority_error"].mean())

    @property
    def all_features_error(self) -> float:
        return float(self.folds["all_features_error"].mean())

    @property
    def recall(self) -> pd.Series | None:
        if self.confusion is None:
            return None
        return (np.diag(self.confusion) / self.confusion.sum(axis=1)).rename("recall")

    def beats(self, baseline: str) -> bool:
        """Whether the error is below that of "majority" or "all_features" by two paired standard errors.

        For a model it goes by the interval of the gain in its main metric.
        """
        if "baselines" in self.evidence:
            own = self.evidence["baselines"].get(
                {"majority": "no_features", "all_features": "all_columns"}[baseline]
            )
            return bool(own and own["gain"]["low"] > 0)
        return is_clear_lead(self.folds.to_dict("records"), f"{baseline}_error", "error")

    def to_json(self) -> Estimate:
        names = ("error", "error_sd", "majority_error", "all_features_error")
        stored = {name: getattr(self, name) for name in names}
        stored |= {f"beats_{baseline}": self.beats(baseline) for baseline in ("majority", "all_features")}
        stored |= {"folds": self.folds.to_dict("records"), "classes": None, "confusion": None, "recall": None}
        if self.confusion is not None and self.recall is not None:
            stored["classes"] = [str(name) for name in self.confusion.index]
            stored["confusion"] = self.confusion.to_numpy().tolist()
            stored["recall"] = [None if np.isnan(share) else share for share in self.recall]
        return cast(Estimate, {**self.evidence, **stored})

    def __repr__(self) -> str:
        if "baselines" in self.evidence:
            estimate = self.to_json()
            return " ".join([headline(self.metrics), *comparison_sentences(estimate)])
        return " ".join(estimate_sentences(self.to_json(), self.baseline_name, self.scoring))


def _spread(values: pd.Series) -> float:
    return float(values.std()) if len(values) > 1 else 0.0
