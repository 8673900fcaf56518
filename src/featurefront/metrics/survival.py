"""How predictions of a time to an event are measured."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from featurefront.arrays import Floats, Masks, Rows
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.metrics import sizes
from featurefront.metrics.concordance import concordance
from featurefront.metrics.curves import Curves, risk_curves, risk_groups
from featurefront.metrics.evaluation import Evaluation
from featurefront.metrics.measures import Measure, fold_rows, mean_of
from featurefront.tables.blurring import rounded_down
from featurefront.targets.hazards import cox_slope, product_limit
from featurefront.targets.survival import Survival
from featurefront.targets.target import name_of


class OfSurvival(Evaluation[Survival]):
    default_scoring, baseline_name = "concordance", "one risk for all"

    def baseline(self) -> Any:
        return _OneRisk()

    def check_scoring(self, name: str) -> None:
        if name != self.default_scoring:
            raise InputError(f"The scoring {name!r} is not for survival. Use 'concordance', or a callable.")

    def score(self, y: Any, predicted: NDArray[Any], sample_weight: Floats | None = None) -> float:
        """Harrell's C; 0.5 if no two rows can be compared."""
        records, weights = (
            self.target.read_values(y, name_of(y), len(predicted)),
            np.ones(len(predicted)) if sample_weight is None else np.asarray(sample_weight, float),
        )
        ranks = np.unique(records["time"], return_inverse=True)[1]
        with np.errstate(invalid="ignore"):
            share = concordance(predicted, records["event"], [np.arange(len(ranks))], weights[None], ranks)
        return float(np.nan_to_num(share[0], nan=0.5))

    def scorer(self, name: str) -> Any:
        return self._score_model

    def _score_model(self, model: Any, X: Any, y: Any, sample_weight: Floats | None = None) -> float:
        return self.score(y, model.predict(X), sample_weight)

    def predictions(self, model: Any, X: Any) -> pd.DataFrame:
        scores = model.predict(X)
        return pd.DataFrame({"prediction": scores, "risk": model.risk_of(scores, self.target.horizon)})

    def measures(self, predictions: pd.DataFrame, folds: Rows) -> dict[str, Measure]:
        scores, ranks, parts = (
            predictions["prediction"].to_numpy(),
            self.target.distinct_times[1],
            fold_rows(folds),
        )
        found: dict[str, Measure] = {
            "concordance": partial(concordance, scores, self.target.is_event, parts, times=ranks)
        }
        slope: dict[str, Measure] = {
            "calibration_slope": partial(cox_slope, scores, ranks, self.target.is_event)
        }
        if "risk" not in predictions:
            return found | slope
        risks, is_case = predictions["risk"].to_numpy(), self.is_case
        emphasis = is_case * self.known_weights(self.target.effective_weights()[None])[0] ** 2
        return found | {
            "brier": lambda w: mean_of((risks - is_case) ** 2)(w * self.known_weights(w)),
            "uno_concordance": partial(
                concordance, scores, self.target.is_event, parts, times=ranks, emphasis=emphasis
            ),
            **slope,
            "observed_expected": lambda w: mean_of(is_case)(w * self.known_weights(w)) / mean_of(risks)(w),
        }

    @property
    def is_case(self) -> Masks:
        return self.target.is_event & (self.target.times <= self.target.horizon)

    def known_weights(self, weights: Floats) -> Floats:
        """For each weighting, how many rows each stands for at the horizon: none if it was censored before.

        Under them, the share of cases is that of Kaplan and Meier.
        """
        times, ranks = self.target.distinct_times
        followed = product_limit(ranks, self.target.is_event, weights, of_censoring=True)
        before = np.column_stack([np.ones(len(weights)), followed])[
            :, np.minimum(ranks, times.searchsorted(self.target.horizon))
        ]
        return (self.is_case | (self.target.times >= self.target.horizon)) / before.clip(1e-300)

    def curves(self, predictions: pd.DataFrame) -> Curves:
        weights = self.target.effective_weights()
        groups = Curves(
            risk_groups=risk_groups(
                predictions["prediction"].to_numpy(),
                *self.target.distinct_times,
                self.target.is_event,
                weights,
            )
        )
        if "risk" not in predictions:
            return groups
        known = weights * self.known_weights(weights[None])[0]
        known *= (known.sum() / (known @ known or 1)) / self.target.design_effect
        return groups | risk_curves("", predictions["risk"].to_numpy(), self.is_case, known, cutoff=0.5)

    def judgeable(self, predictions: pd.DataFrame) -> pd.DataFrame:
        times, horizon = self.target.times, self.target.horizon
        if times.max() >= horizon or self.target.is_event[times == times.max()].all():
            return predictions
        end = rounded_down(float(times.max()), float(times.max()) / 20)  # the exact one is a single row's
        notify(Finding("short_follow_up", facts={"follow_up": end, "horizon": horizon}))
        return predictions[["prediction"]]

    def forecast(self, predictions: pd.DataFrame) -> Floats:
        return predictions[["risk"]].to_numpy().T

    def needed_rows(self, n_parameters: int, predictions: pd.DataFrame) -> sizes.Need | None:
        scores, cox = predictions["prediction"].to_numpy()[None], self.target.likelihood()
        share, follow_up = (
            float(np.average(each, weights=cox.weights)) for each in (self.target.is_event, self.target.times)
        )
        r2 = -np.expm1(2 * (cox.loss(scores)[0] - cox.loss(0 * scores)[0]) / cox.weights.sum())
        return (
            sizes.for_survival(n_parameters, float(r2), share, follow_up, self.target.horizon)
            if share and follow_up
            else None
        )


class _OneRisk(BaseEstimator):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self

    def predict(self, X: Any) -> Floats:
        return np.zeros(len(X))
