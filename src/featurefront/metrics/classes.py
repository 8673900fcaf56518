"""How predictions of classes are measured."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from featurefront.arrays import Floats, Masks, Rows
from featurefront.messages import InputError
from featurefront.metrics import measures, sizes
from featurefront.metrics.concordance import concordance
from featurefront.metrics.curves import Curves, risk_curves
from featurefront.metrics.evaluation import Evaluation
from featurefront.metrics.measures import Measure
from featurefront.tables.frames import level_name
from featurefront.targets.classes import Classes

_MOST_CURVES = 4
_OF_THE_POSITIVE_CLASS = {
    "average_precision": (metrics.average_precision_score, ("decision_function", "predict_proba")),
    "f1": (metrics.f1_score, "predict"),
    "jaccard": (metrics.jaccard_score, "predict"),
    "precision": (metrics.precision_score, "predict"),
    "recall": (metrics.recall_score, "predict"),
}
_OF_TWO_CLASSES = {"f1": "f1_macro", "jaccard": "jaccard_macro", "precision": "precision_macro"}
_OF_TWO_CLASSES |= {"recall": "recall_macro", "roc_auc": "roc_auc_ovr"}
SCORINGS = (*_OF_THE_POSITIVE_CLASS, "accuracy", "balanced_", "matthews", "roc_", "neg_brier", "neg_log_")


class OfClasses(Evaluation[Classes]):
    default_scoring, baseline_name = "accuracy", "the majority class"

    def baseline(self) -> Any:
        return DummyClassifier()

    def check_scoring(self, name: str) -> None:
        if name in _OF_TWO_CLASSES and len(self.target.classes) > 2:
            raise InputError(
                f"The scoring {name!r} is for two classes, and the target has {len(self.target.classes)}. "
                f"Use {_OF_TWO_CLASSES[name]!r}."
            )

    def score(self, y: Any, predicted: NDArray[Any], sample_weight: Floats | None = None) -> float:
        return float(metrics.accuracy_score(y, predicted, sample_weight=sample_weight))

    def scorer(self, name: str) -> Any:
        """Unlike scikit-learn's, these cope with classes named in words."""
        if name == "accuracy":
            return _accuracy
        if len(self.target.classes) > 2:
            return _neg_brier_score if name == "neg_brier_score" else None
        positive = self.target.classes[self.target.positive]
        if name in _OF_THE_POSITIVE_CLASS:
            function, method = _OF_THE_POSITIVE_CLASS[name]
            return metrics.make_scorer(function, response_method=method, pos_label=positive)
        if name == "neg_brier_score":
            options = {"response_method": "predict_proba", "greater_is_better": False, "pos_label": positive}
            return metrics.make_scorer(metrics.brier_score_loss, **options)
        return None

    def needed_classes(self, scoring: str) -> Rows:
        every, is_binary = np.arange(len(self.target.classes)), len(self.target.classes) == 2
        if scoring.startswith("roc_auc") or scoring == "neg_log_loss":
            return every
        if scoring == "average_precision" and not is_binary:
            return every
        if scoring == "matthews_corrcoef":
            return every if is_binary else np.argsort(-self.target.class_sizes, kind="stable")[:2]
        return np.array(
            [self.target.positive] if scoring in _OF_THE_POSITIVE_CLASS and is_binary else [], np.intp
        )

    def predictions(self, model: Any, X: Any) -> pd.DataFrame:
        """The predicted class, as its place in `classes`; and if the model has them, the probabilities."""
        places = self.target.classes.searchsorted(model.classes_)  # the model may not have seen a rare class
        own = model.predict_proba(X) if model.has_probabilities else None
        predicted = (
            places[self.target.decide(own)]
            if own is not None and model.decides_by_probability
            else self.target.classes.searchsorted(model.predict(X))
        )
        columns = {"prediction": predicted.astype(float)}
        if own is not None:
            shares = np.zeros((len(self.target.classes), len(own)))
            shares[places] = own.T
            columns |= {
                f"probability_{name}": each
                for name, each in zip(self.target.class_names, shares, strict=True)
            }
        return pd.DataFrame(columns)

    def predictions_for(self, metric: str | None, model: Any, X: Any) -> pd.DataFrame:
        if metric not in measures.OF_DECISIONS:
            return self.predictions(model, X)
        return pd.DataFrame({"prediction": self.target.classes.searchsorted(model.predict(X)).astype(float)})

    def predictions_of_responses(self, fitted: Floats) -> pd.DataFrame:
        scores = (
            fitted * np.where(np.arange(2) == self.target.positive, 1, -1)[:, None]
            if len(fitted) == 1
            else fitted
        )
        return pd.DataFrame(scores.T, columns=[f"score_{name}" for name in self.target.class_names])

    def measures(self, predictions: pd.DataFrame, folds: Rows) -> dict[str, Measure]:
        """With more than two classes, the AUC is that of each against the rest, averaged by their shares.

        In a plain mean, a class of one row, which no fold can learn, would count as much as the largest.
        """
        target = self.target
        found: dict[str, Measure] = {}
        is_own = target.labels == np.arange(len(target.classes))[:, None]
        shares, scores = self._by_class(predictions, "probability"), self._by_class(predictions, "score")
        if (ranking := shares if scores is None else scores) is not None:
            found["auc"] = partial(self._auc, ranking, is_own, measures.fold_rows(folds))
        if shares is not None:
            squares = ((shares - is_own) ** 2).sum(axis=0)
            found["brier"] = measures.mean_of(squares / 2 if len(shares) == 2 else squares)
        if "prediction" in predictions:
            predicted = predictions["prediction"].to_numpy(int)
            found |= measures.of_decisions(target.labels, predicted, len(is_own), target.positive)
        if shares is not None and len(shares) == 2 and is_own.any(axis=1).all():
            risks, is_case = shares[target.positive], is_own[target.positive]
            calibration = partial(measures.logistic_calibration, risks, is_case)
            found |= {
                "average_precision": partial(measures.average_precision, risks, is_case),
                "calibration_slope": partial(calibration, has_slope=True),
                "calibration_intercept": partial(calibration, has_slope=False),
                "observed_expected": lambda weights: (weights @ is_case) / (weights @ risks),
            }
        return found

    def _by_class(self, predictions: pd.DataFrame, prefix: str) -> Floats | None:
        """Of shape (classes, rows), with 0 for a class that a fold's model never saw."""
        names = [f"{prefix}_{name}" for name in self.target.class_names]
        columns = dict(zip(predictions, predictions.to_numpy().T, strict=True))
        if columns.keys().isdisjoint(names):
            return None
        zeros = np.zeros(len(predictions))
        return np.nan_to_num(np.array([columns.get(name, zeros) for name in names], float))

    def _auc(self, ranking: Floats, is_own: Masks, parts: list[Rows], weights: Floats) -> Floats:
        ranked = [self.target.positive] if len(is_own) == 2 else np.flatnonzero(is_own.any(axis=1))
        areas = [concordance(ranking[each], is_own[each], parts, weights) for each in ranked]
        sizes = is_own[ranked] @ weights.T
        return np.asarray(areas[0] if len(areas) == 1 else (areas * sizes).sum(axis=0) / sizes.sum(axis=0))

    def largest(self, metric: str) -> float:
        return 2 if metric == "brier" and len(self.target.classes) > 2 else 1

    def blind_predictions(self, n_rows: int) -> pd.DataFrame:
        """The scores are equal across folds too, so that even pooled folds rank no row above another."""
        target = self.target
        shares = np.bincount(target.labels, target.weights, len(target.classes))
        columns = {"prediction": float(shares.argmax())}
        for name, share in zip(target.class_names, shares / shares.sum(), strict=True):
            columns |= {f"probability_{name}": share, f"score_{name}": 0.0}
        return pd.DataFrame(columns, index=range(n_rows))

    def forecast(self, predictions: pd.DataFrame) -> Floats:
        names = [f"probability_{name}" for name in self.target.class_names]
        if names[0] in predictions:
            return predictions[names].to_numpy().T / 2
        return (predictions["prediction"].to_numpy() == np.arange(len(names))[:, None]) / 2

    def _risks(self, predictions: pd.DataFrame, label: int) -> Floats | None:
        name = f"probability_{self.target.class_names[label]}"
        return predictions[name].to_numpy() if name in predictions else None

    def curves(self, predictions: pd.DataFrame) -> Curves:
        """Of more than two classes, the commonest, each against the rest."""
        if (risks := self._risks(predictions, self.target.positive)) is None:
            return Curves()
        names, weights = (
            [level_name(each) for each in self.target.class_names],
            self.target.effective_weights(),
        )
        if len(names) == 2:
            return risk_curves(
                names[self.target.positive],
                risks,
                self.target.labels == self.target.positive,
                weights,
                self.target.cutoff or 0.5,
            )
        curves, shares = Curves(calibration={}, roc={}), 2 * self.forecast(predictions)
        for label in np.argsort(-self.target.class_sizes, kind="stable")[:_MOST_CURVES].tolist():
            own = risk_curves(names[label], shares[label], self.target.labels == label, weights, None)
            curves["calibration"] |= own.get("calibration", {})
            curves["roc"] |= own.get("roc", {})
        return curves

    def needed_rows(self, n_parameters: int, predictions: pd.DataFrame) -> sizes.Need | None:
        risks, is_case, weights = (
            self._risks(predictions, self.target.positive),
            self.target.labels == self.target.positive,
            self.target.effective_weights(),
        )
        share = float(np.average(is_case, weights=weights))
        if risks is None or len(self.target.classes) > 2 or not 0 < share < 1:
            return None
        ratios = np.where(is_case, risks / share, (1 - risks) / (1 - share)).clip(1e-3)
        return sizes.for_two_classes(
            n_parameters, float(-np.expm1(-2 * np.average(np.log(ratios), weights=weights))), share
        )

    def confusion(self, predictions: pd.DataFrame) -> list[list[int]]:
        counts = np.zeros((len(self.target.classes),) * 2, int)
        np.add.at(counts, (self.target.labels, predictions["prediction"].to_numpy(int)), 1)
        return list(counts.tolist())


def _accuracy(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """With no warning that a small fold has many classes."""
    return float(np.average(np.ravel(model.predict(X)) == np.asarray(y), weights=sample_weight))


def _neg_brier_score(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Also where the training or the test rows lack a class."""
    is_own = np.asarray(y)[:, None] == model.classes_
    losses = ((model.predict_proba(X) - is_own) ** 2).sum(axis=1) + ~is_own.any(axis=1)
    return -float(np.average(losses, weights=sample_weight))
