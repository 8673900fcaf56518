"""What the selectors share: posing the problem, and what a fitted one does with its pick."""

from copy import copy
from dataclasses import replace
from inspect import signature
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from featurefront.messages import noticing
from featurefront.picking.rules import PickLimits, check_rule, choose, needs_resampling
from featurefront.problem.model import Model
from featurefront.problem.problem import SelectionProblem
from featurefront.results.describing import as_json, describe_problem, front_table
from featurefront.results.result import Result
from featurefront.results.rows import TrainingRows
from featurefront.results.storage import save_result
from featurefront.search.loop import Search
from featurefront.tables.frames import as_frame, has_names, match_columns
from featurefront.tables.screening import report_suspects
from featurefront.terminal import progress

_OF_THE_PROBLEM = set(signature(SelectionProblem).parameters)
_WITHOUT_EFFECT = ("n_jobs", "verbose")


class BaseSelector(SelectorMixin, BaseEstimator):
    """A subclass supplies `_start`. Its parameters that `SelectionProblem` has too are passed on to it."""

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True}

    result_: Result
    verbose: bool

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search the subsets of the columns of `X`, an array or a DataFrame that may have gaps and text.

        The rows of one of `groups`, such as one patient's, are never on both sides of a split.
        """
        rule = self._first_rule()
        with noticing() as notices:
            options = {
                name: value for name, value in self.get_params(False).items() if name in _OF_THE_PROBLEM
            }
            problem = SelectionProblem(X, y, groups=groups, **options)
            name, search = self._start(problem)
            report_suspects(
                problem.frame.loc[:, problem.constraints.usable],
                problem.target.values,
                problem.target.is_regression,
            )
            problem.scoring.report_rare_class()
            with progress(
                f"Searching with {name}", search.budget or problem.space.count, self.verbose
            ) as show:
                search.run(lambda search: show(search.n_evaluations))
        self._remember_columns(X, problem.frame)
        self.result_ = Result(
            **describe_problem(problem),
            **self._findings(search),
            algorithm=name,
            notices=notices,
            settings=self._settings(),
            picked={},
            pick={},
        )
        self._problem = copy(problem)
        self._problem.forget()
        self.front_: pd.DataFrame = self.result_.front.copy()
        self.exact_ = self.result_.exact
        self.n_evaluations_ = self.result_.n_evaluations
        return self.choose(rule)

    def _first_rule(self) -> str:
        """The rule that `fit` picks by, checked."""
        raise NotImplementedError

    def _start(self, problem: SelectionProblem) -> tuple[str, Search]:
        """The algorithm's name, and its search."""
        raise NotImplementedError

    def _findings(self, search: Search) -> dict[str, Any]:
        """The fields of the result that come from the search."""
        return {
            "front": front_table(search.problem),
            "exact": search.problem.is_exhausted,
            "n_evaluations": search.n_evaluations,
            "n_subsets": search.problem.n_subsets,
            "stopped_by": search.stopped_by,
            "convergence": search.convergence,
        }

    def choose(
        self,
        pick: str = "best",
        *,
        max_features: int | None = None,
        max_missing: float | None = None,
        max_cost: float | None = None,
    ) -> Self:
        """Pick again by a rule, among the subsets within these limits, with no new search."""
        check_is_fitted(self)
        check_rule(pick, self.result_.genetic is not None)
        problem, limits = self._problem, PickLimits(max_features, max_missing, max_cost)
        if needs_resampling(pick, bool(problem.learner.k)):
            self._resample()
        result = choose(self.result_, pick, limits)
        searched = list(problem.frame.columns[problem.constraints.usable])
        self.model_ = Model(
            problem.learner,
            problem.frame,
            problem.target,
            result.picked["features"],
            searched=searched,
            is_named=problem.is_named,
            n_jobs=problem.n_jobs,
        )
        self.result_ = result
        return self

    def _resample(self) -> None:
        pass

    def transform(self, X: Any) -> Any:
        """The picked columns, with their values and gaps untouched. Named columns are matched by name."""
        check_is_fitted(self)
        if not has_names(X):
            X = X if isinstance(X, np.ndarray) and X.ndim == 2 else as_frame(X).to_numpy()
        picked, is_named = self.result_.picked["features"], self._problem.is_named
        places = match_columns(X, self.result_.feature_names, is_named, picked, type(self).__name__)
        columns = X.iloc[:, places] if isinstance(X, pd.DataFrame) else X[:, places]
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if has_names(columns):
            return _as_array(as_frame(columns)) if output == "default" else columns
        return check_array(columns, dtype=None, ensure_all_finite=False, ensure_min_samples=0)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the picked columns."""
        check_is_fitted(self)
        if input_features is None:
            return np.array(self.result_.picked["features"], dtype=object)
        return super().get_feature_names_out(input_features)

    def complete_result(self, data: bool = True) -> Result:
        """`result_` with all that another pick, a report or a prediction needs: what `save` stores."""
        check_is_fitted(self)
        self._resample()
        rows = TrainingRows(self._problem.frame[self.result_.columns_in_use()], self._problem.target)
        return replace(self.result_, training_rows=rows if data else None)

    def save(self, folder: str | PathLike[str], *, data: bool = True, overwrite: bool = False) -> None:
        """Store the result as `--out` does, for `load_result` to open.

        Unless `data` is False, that includes the training rows of the columns on the front and in the pick.
        """
        save_result(self.complete_result(data), folder, overwrite)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return pd.Index(self.result_.feature_names).isin(self.result_.picked["features"])

    def _remember_columns(self, X: Any, frame: pd.DataFrame) -> None:
        has_text_names = has_names(X) and all(isinstance(name, str) for name in X.columns)
        validate_data(self, frame if has_text_names else np.empty((0, frame.shape[1])), skip_check_array=True)

    def _settings(self) -> dict[str, Any]:
        """The parameters that bear on the result, as JSON holds them. The seed is stored beside them."""
        settings = self.get_params(deep=False)
        for name in (*_WITHOUT_EFFECT, "random_state"):
            del settings[name]
        if not isinstance(settings["cv"], int | np.integer | None) and not hasattr(settings["cv"], "split"):
            settings["cv"] = "a list of splits"
        return as_json(settings)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


def _as_array(columns: pd.DataFrame) -> NDArray[Any]:
    has_gaps = all(dtype.kind in "iuf" for dtype in columns.dtypes) and columns.isna().any(axis=None)
    return columns.to_numpy(float, na_value=np.nan) if has_gaps else columns.infer_objects().to_numpy()
