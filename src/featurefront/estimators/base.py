"""What selectors and predictors share: their parameters become a plan, and the workflow does the rest."""

from contextlib import nullcontext
from copy import copy, deepcopy
from dataclasses import dataclass, replace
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
from featurefront.present import notebook
from featurefront.present.saving import save_run
from featurefront.reading.declarations import gaps_carried_by
from featurefront.reading.labels import labels_carried_by, labels_from
from featurefront.results.labelling import labelled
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

_NEEDS_ROWS = (
    "This needs the training rows, which a pickle does not hold. Fit again, or do it before pickling."
)


@dataclass
class _InMemory:
    """A run with its table. A copy of it has them too, but a pickle, which may be handed on, does not."""

    run: Run | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _InMemory, ()

    def __deepcopy__(self, memo: dict[int, Any]) -> "_InMemory":
        return _InMemory(deepcopy(self.run, memo))


class Procedure(notebook.ShownInNotebooks, BaseEstimator):
    """A subclass supplies its parameters and `plan`."""

    accept: Any
    result_: Result
    model_: FittedModel
    front_: pd.DataFrame
    _held: _InMemory

    def plan(self) -> Plan:
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, checkpoint: Folder, **roles: Any) -> Self:
        plan, labels = self.plan(), labels_from(getattr(self, "labels", None))
        # So that a fit which is cut short never leaves an earlier table's answer, whole or in part.
        for name in ("result_", "model_", "front_", "exact_", "n_evaluations_", "features_", "_held"):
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
        result = labelled(replace(run.result, findings=findings), labels, labels_carried_by(X))
        self._adopt(replace(run, result=result))
        if run.result.partial:
            raise KeyboardInterrupt
        return self

    def _adopt(self, run: Run) -> None:
        assert run.model
        self._held, self.front_ = _InMemory(run), run.result.front.copy()
        self.model_ = run.model.with_gaps(run.result.declared_gaps).accepting(self.accept)
        self.exact_, self.n_evaluations_ = run.result.exact, run.result.n_evaluations
        self.result_ = run.result.without_rows()  # last, since it marks the estimator as fitted

    def _with_model(self, model: FittedModel, result: Result) -> Self:
        """A copy with another model of its features. It has no rows, since those were the first model's."""
        twin = copy(self)
        twin.model_, twin.result_, twin._held = model, result, _InMemory()
        return twin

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
        gap_price: float | None = None,
    ) -> Self:
        """Pick again with no new search: by a rule, within limits, without some columns, or by name.

        `max_missing` is a share of the table's gaps, and `max_incomplete_rows` a share of its rows.
        A `gap_price` is that of the rule "auto", which it then takes.
        Another subset needs the training rows for its model, so it cannot be taken after unpickling.
        """
        self._check_fitted()
        limits = {
            "max_features": max_features,
            "max_missing": max_missing,
            "max_cost": max_cost,
            "max_incomplete_rows": max_incomplete_rows,
            "exclude": exclude,
            "features": features,
            "gap_price": gap_price,
        }
        within = PickLimits.of(limits, tuple(self.result_.feature_names))
        pick = "auto" if pick == "best" and gap_price is not None else pick
        if run := self._held.run:
            self._adopt(picks.pick(run, pick, within))
            return self
        result = picks.pick_stored(self.result_, pick, within, self.plan, _NEEDS_ROWS)
        if result.picked["features"] != self.model_.features:
            raise InputError(f"Another subset needs a model of its own. {_NEEDS_ROWS}")
        self.result_ = result
        return self

    def complete_result(self, *, data: bool = False, estimate: Any = None) -> Result:
        """`result_` with all that another pick, a report or a prediction needs: what `save` stores."""
        self._check_fitted()
        if not (run := self._held.run):
            if data:
                raise InputError(f"data=True cannot be met. {_NEEDS_ROWS}")
            return with_estimate(self.result_, estimate).without_rows()
        self._held = _InMemory(run := completed(run))
        self.result_ = run.result.without_rows()
        return to_store(replace(run, result=with_estimate(run.result, estimate)), keeps_rows=data)

    def save(
        self,
        folder: str | PathLike[str],
        *,
        data: bool = False,
        estimate: Any = None,
        report: bool = True,
        overwrite: bool = False,
    ) -> None:
        """Store the result as `--out` does, for `load_result` to open. `report=False` leaves out its page.

        The folder holds no training row, unless `data` is True. A model with no formula is refitted when it
        is opened, and k-NN predicts from the rows of its own columns and no others. So those need either
        `data=True`, which stores the columns of the front and the pick, or `load_result`'s `training` file.

        `estimate` is what `assess` gave for this selector, once fitted, on the same table.
        """
        save_run(self.complete_result(data=data, estimate=estimate), folder, overwrite, report)

    def _remember_columns(self, X: Any, frame: pd.DataFrame) -> None:
        has_text_names = has_names(X) and all(isinstance(name, str) for name in X.columns)
        validate_data(self, frame if has_text_names else np.empty((0, frame.shape[1])), skip_check_array=True)

    def _as_html(self) -> str | None:
        return notebook.run_summary(type(self).__name__, self.result_) if hasattr(self, "result_") else None

    def _check_fitted(self) -> None:
        check_is_fitted(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


def with_estimate(result: Result, estimate: Any) -> Result:
    """`estimate` is None, or what `assess` gave."""
    if estimate is None:
        return result
    if not isinstance(estimate, Assessment) or not estimate.is_of(result):
        raise InputError(
            "estimate must come from assess, for this fitted selector, its present pick and its table."
        )
    return result.with_estimate(estimate.to_json(), estimate.predictions)
