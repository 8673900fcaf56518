"""What a fitted selector does with its pick."""

import json
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from featurefront.results.result import Result
from featurefront.results.storage import save_result
from featurefront.tables.frames import as_frame, has_names, match_columns


class BaseSelector(SelectorMixin, BaseEstimator):
    result_: Result

    def transform(self, X: Any) -> Any:
        """The picked columns, with their values and gaps untouched. Named columns are matched by name."""
        check_is_fitted(self)
        if not has_names(X):
            X = X if isinstance(X, np.ndarray) and X.ndim == 2 else as_frame(X).to_numpy()
        picked = self.result_.picked["features"]
        places = match_columns(X, self.result_.feature_names, self._is_named, picked, type(self).__name__)
        columns = X.iloc[:, places] if isinstance(X, pd.DataFrame) else X[:, places]
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if has_names(columns) and output != "default":
            return columns
        if has_names(columns):
            columns = as_frame(columns)
            is_number = all(dtype.kind in "iuf" for dtype in columns.dtypes)
            has_gaps = is_number and columns.isna().any(axis=None)
            return (
                columns.to_numpy(float, na_value=np.nan) if has_gaps else columns.infer_objects().to_numpy()
            )
        return check_array(columns, dtype=None, ensure_all_finite=False, ensure_min_samples=0)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the picked columns."""
        check_is_fitted(self)
        if input_features is None:
            return np.array(self.result_.picked["features"], dtype=object)
        return super().get_feature_names_out(input_features)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Store the result as `--out` does, for `load_result` to open."""
        check_is_fitted(self)
        save_result(self.result_, folder, overwrite)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return pd.Index(self.result_.feature_names).isin(self.result_.picked["features"])

    def _remember_columns(self, X: Any, frame: pd.DataFrame) -> None:
        self._is_named = has_names(X)
        has_text_names = self._is_named and all(isinstance(name, str) for name in X.columns)
        validate_data(self, frame if has_text_names else np.empty((0, frame.shape[1])), skip_check_array=True)

    def _settings(self) -> dict[str, Any]:
        """The parameters that bear on the result, as JSON holds them."""
        settings = self.get_params(deep=False)
        for name in ("n_jobs", "verbose", "random_state"):
            del settings[name]
        if not isinstance(settings["cv"], int | np.integer | None) and not hasattr(settings["cv"], "split"):
            settings["cv"] = "a list of splits"
        return json.loads(json.dumps(settings, default=_as_json))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


def _as_json(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return getattr(value, "__name__", None) or " ".join(repr(value).split())
