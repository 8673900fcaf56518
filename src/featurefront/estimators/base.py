"""What selectors and predictors share: their parameters become a plan, and the workflow does the rest."""

from contextlib import nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from featurefront.estimators.assessment import Assessment
from featurefront.findings.notices import noticing, stopping
from featurefront.learners.fitted import FittedModel
from featurefront.messages import InputError
from featurefront.picking.limits import PickLimits
from featurefront.present.saving import save_run
from featurefront.reading.declarations import gaps_carried_by
from featurefront.results.result import Result
from featurefront.store.checkpoint import CHECKPOINT_FILE, Checkpoint
from featurefront.store.files import locked
from featurefront.tables.frames import has_names
from featurefront.workflow import picks
from featurefront.workflow.completing import completed, to_store
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import prepare
from featurefront.workflow.searching import Interrupted, Run

Folder = str | PathLike[str] | None


class Procedure(BaseEstimator):
    """A subclass supplies its parameters and `plan`."""

    accept: Any
    result_: Result
    model_: FittedModel
    _run: Run

    def plan(self) -> Plan:
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, checkpoint: Folder, **roles: Any) -> Self:
        plan = self.plan()
        # So that a fit which is cut short never leaves an earlier table's answer, whole or in part.
        for name in ("result_", "model_", "front_", "exact_", "n_evaluations_", "features_", "_run"):
            self.__dict__.pop(name, None)
        folder = None if checkpoint is None else Path(checkpoint).expanduser()
        with noticing() as findings, locked(folder) if folder else nullcontext():
            with stopping(plan.accept):
                data = prepare(plan, X, y, **roles)
            store = Checkpoint(folder / CHECKPOINT_FILE, plan.identity(data), data) if folder else None
            try:
                run = picks.fit(plan, data, store)
            except Interrupted as stop:
                run = stop.run
        self._remember_columns(X, data.frame)
        if gap_codes := gaps_carried_by(X):
            run = run.with_result(data=run.result.data | {"gap_codes": gap_codes})
        self._adopt(run.with_result(findings=findings))
        if run.result.partial:
            raise KeyboardInterrupt
        return self

    def _adopt(self, run: Run) -> None:
        assert run.model
        self._run, self.front_ = run, run.result.front.copy()
        self.model_ = run.model.with_gaps(run.result.declared_gaps).accepting(self.accept)
        self.exact_, self.n_evaluations_ = run.result.exact, run.result.n_evaluations
        self.result_ = run.result  # last, since it marks the estimator as fitted

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `accept` takes effect at once, so that a stop at new rows needs no new fit."""
        super().set_params(**params)
        if "accept" in params and hasattr(self, "model_"):
            self.model_ = self.model_.accepting(self.accept)
        return self

    def choose(
        self,
        pick: str = "best",
        *,
        max_features: int | None = None,
        max_missing: float | None = None,
        max_cost: float | None = None,
        max_incomplete_rows: float | None = None,
        exclude: Any = None,
        features: Any = None,
    ) -> Self:
        """Pick again with no new search: by a rule, within limits, without some columns, or by name.

        `max_missing` is a share of the table's gaps, and `max_incomplete_rows` a share of its rows.
        """
        self._check_fitted()
        limits = {
            "max_features": max_features,
            "max_missing": max_missing,
            "max_cost": max_cost,
            "max_incomplete_rows": max_incomplete_rows,
            "exclude": exclude,
            "features": features,
        }
        self._adopt(picks.pick(self._run, pick, PickLimits.of(limits, self._run.problem.feature_names)))
        return self

    def complete_result(self, *, data: bool = True, estimate: Any = None) -> Result:
        """`result_` with all that another pick, a report or a prediction needs: what `save` stores."""
        self._check_fitted()
        run = self._run = completed(self._run)
        self.result_ = run.result
        if estimate is not None:
            if not isinstance(estimate, Assessment) or not estimate.is_of(run.result):
                raise InputError(
                    "estimate must come from assess, for this fitted selector, its present pick and its "
                    "table."
                )
            run = replace(run, result=run.result.with_estimate(estimate.to_json(), estimate.predictions))
        return to_store(run, keeps_rows=data)

    def save(
        self,
        folder: str | PathLike[str],
        *,
        data: bool = True,
        estimate: Any = None,
        report: bool = True,
        overwrite: bool = False,
    ) -> None:
        """Store the result as `--out` does, for `load_result` to open. `report=False` leaves out its page.

        Unless `data` is False, that includes the training rows of the columns on the front and in the pick.
        `estimate` is what `assess` gave for this selector, once fitted, on the same table.
        """
        save_run(self.complete_result(data=data, estimate=estimate), folder, overwrite, report)

    def _remember_columns(self, X: Any, frame: pd.DataFrame) -> None:
        has_text_names = has_names(X) and all(isinstance(name, str) for name in X.columns)
        validate_data(self, frame if has_text_names else np.empty((0, frame.shape[1])), skip_check_array=True)

    def _check_fitted(self) -> None:
        check_is_fitted(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags
