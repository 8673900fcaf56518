"""How predictions of a time to an event are measured."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from featurefront.arrays import Floats, Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.metrics import sizes
from featurefront.metrics.concordance import concordance, concordance_in_time
from featurefront.metrics.curves import Curves, risk_curves, risk_groups
from featurefront.metrics.evaluation import Evaluation
from featurefront.metrics.hazard_slopes import cox_slope, risk_slope
from featurefront.metrics.measures import Measure, fold_rows, mean_of
from featurefront.tables.blurring import rounded_down
from featurefront.targets.survival import Survival


class OfSurvival(Evaluation[Survival]):
    default_scoring, baseline_name = "concordance", "one risk for all"

    def baseline(self) -> Any:
        return _OneRisk()

    def check_scoring(self, name: str) -> None:
        if name != self.default_scoring:
            raise InputError(f"The scoring {name!r} is not for survival. Use 'concordance', or a callable.")

    def score(self, y: Any, predicted: NDArray[Any], sample_weight: Floats | None = None) -> float:
        """Harrell's C; 0.5 if no two rows can be compared."""
        target = self.target.of_any_rows(y, len(predicted))
        weights = np.ones(len(predicted)) if sample_weight is None else np.asarray(sample_weight, float)
        with np.errstate(invalid="ignore"):
            sets, whole = target.risk_sets, [np.arange(len(weights))]
            share = concordance_in_time(
                predicted, sets, whole, np.ones(len(weights)), sets.most_followed(weights), weights[None]
            )
        return float(np.nan_to_num(share[0], nan=0.5))

    def scorer(self, name: str) -> Any:
        return self._score_model

    def _score_model(self, model: Any, X: Any, y: Any, sample_weight: Floats | None = None) -> float:
        return self.score(y, model.predict(X), sample_weight)

    def predictions(self, model: Any, X: Any) -> pd.DataFrame:
        """From one start for all, as the metrics need."""
        return model.risks(X, entry=self.target.judged_from)[["prediction", "risk"]]

    @cached_property
    def _judged(self) -> Survival:
        """As the metrics at the horizon see it."""
        return replace(self.target, start=self.target.judged_from) if self.target.has_entry else self.target

    def measures(self, predictions: pd.DataFrame, folds: Rows) -> dict[str, Measure]:
        target, scores, parts = self._judged, predictions["prediction"].to_numpy(), fold_rows(folds)
        sets, is_case, weights = self.target.risk_sets, target.is_case, target.effective_weights()

        def by_horizon(measure: Measure) -> Measure:
            return lambda weights: measure(weights * target.known_weights(weights))

        found: dict[str, Measure] = {
            "concordance": partial(
                concordance_in_time, scores, sets, parts, np.ones(len(scores)), sets.most_followed(weights)
            )
        }
        auc: dict[str, Measure] = {"auc": by_horizon(partial(concordance, scores, is_case, parts))}
        slope: dict[str, Measure] = (
            {} if sets.is_competing.any() else {"calibration_slope": partial(cox_slope, scores, sets)}
        )
        if target.scope == "at_horizon":  # its scores say nothing of who is first
            found, slope = dict(auc), {}
        if "risk" not in predictions:
            return found | slope
        risks = predictions["risk"].to_numpy()
        found |= {"brier": by_horizon(mean_of((risks - is_case) ** 2))} | auc
        if "concordance" in found:
            emphasis, own = is_case * target.known_weights(weights) ** 2, target.risk_sets
            found["uno_concordance"] = partial(
                concordance_in_time, scores, own, parts, emphasis, own.followed(weights)
            )
        return found | {
            **(slope or {"calibration_slope": by_horizon(partial(risk_slope, risks, is_case))}),
            "observed_expected": lambda w: by_horizon(mean_of(is_case))(w) / self._mean_risk(risks, w),
        }

    def _mean_risk(self, risks: Floats, weights: Floats) -> Floats:
        """Those who enter late are survivors, and so no fair sample of the risks at the start."""
        return mean_of(risks)(weights * (self._judged.known_weights(weights) if self.target.has_entry else 1))

    def curves(self, predictions: pd.DataFrame) -> Curves:
        target, weights = self._judged, self.target.effective_weights()
        scores, times = predictions["prediction"].to_numpy(), target.distinct_times[0]
        groups = Curves(risk_groups=risk_groups(scores, target.start, times, target.risk_sets, weights))
        if "risk" not in predictions:
            return groups
        known = weights * target.known_weights(weights)
        known *= (known.sum() / (known @ known or 1)) / target.design_effect
        groups["horizon"] = target.horizon
        return groups | risk_curves("", predictions["risk"].to_numpy(), target.is_case, known, cutoff=0.5)

    def judgeable(self, predictions: pd.DataFrame) -> pd.DataFrame:
        times, horizon = self.target.times, self.target.horizon
        if times.max() >= horizon or self.target.has_ended[times == times.max()].all():
            return predictions
        end = rounded_down(float(times.max()), float(times.max()) / 20)  # the exact one is a single row's
        notify(Finding("short_follow_up", facts={"follow_up": end, "horizon": horizon}))
        return predictions[["prediction"]]

    def forecast(self, predictions: pd.DataFrame) -> Floats:
        return predictions[["risk"]].to_numpy().T

    def needed_rows(self, n_parameters: int, predictions: pd.DataFrame) -> sizes.Need | None:
        scores, cox = predictions["prediction"].to_numpy()[None], self.target.cox()
        share, follow_up = (
            float(np.average(each, weights=cox.weights))
            for each in (self.target.is_event, self.target.durations)
        )
        r2 = -np.expm1(2 * (cox.loss(scores)[0] - cox.loss(0 * scores)[0]) / cox.weights.sum())
        return (
            sizes.for_survival(
                n_parameters, float(r2), share, follow_up, self.target.horizon - self.target.start
            )
            if share and follow_up
            else None
        )


class _OneRisk(BaseEstimator):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self

    def predict(self, X: Any) -> Floats:
        return np.zeros(len(X))
