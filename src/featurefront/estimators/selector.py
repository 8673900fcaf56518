"""What makes a procedure a scikit-learn selector."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array

from featurefront.estimators.base import Folder, Procedure
from featurefront.estimators.planning import method_of, shared_parts_of, subset_rules_of
from featurefront.tables.frames import as_frame, has_names, match_columns, unmasked
from featurefront.workflow.plan import Plan


class BaseSelector(SelectorMixin, Procedure):
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"groups": True}

    def _plan_with(self, **search: Any) -> Plan:
        given = self.get_params(deep=False)
        return Plan(
            method=method_of(given),
            subsets=subset_rules_of(given),
            default_rules={"auto": "priced", "limits": "best"},
            reports_agreement=True,
            leads_with_scoring=True,
            command="select",
            **shared_parts_of(given),
            **search,
        )

    def fit(
        self, X: Any, y: Any, groups: Any = None, *, checkpoint: Folder = None, order: Any = None
    ) -> Self:
        """Search the subsets of the columns of `X`, an array or a DataFrame that may have gaps and text.

        The rows of one of `groups`, such as one patient's, are never on both sides of a split. With an
        `order`, such as dates, every split tests on later rows than it trains on.

        With a `checkpoint` folder the search stores its state there, and goes on from what it finds there.
        After Ctrl-C the selector holds the front so far, and the KeyboardInterrupt is raised again.
        """
        return self._fit(X, y, checkpoint, groups=groups, order=order)

    def transform(self, X: Any) -> Any:
        """The picked columns, with their values and gaps untouched. Named columns are matched by name."""
        self._check_fitted()
        if not has_names(X):
            X = unmasked(X)
            X = X if isinstance(X, np.ndarray) and X.ndim == 2 else as_frame(X).to_numpy()
        picked, is_named = self.result_.picked["features"], self.model_.is_named
        places = match_columns(X, self.result_.feature_names, is_named, picked, type(self).__name__)
        columns = X.iloc[:, places] if isinstance(X, pd.DataFrame) else X[:, places]
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if has_names(columns) and output == "pandas" and not isinstance(columns, pd.DataFrame):
            return as_frame(columns)  # scikit-learn would go through an array, and lose the types
        if has_names(columns):
            return _as_array(as_frame(columns)) if output == "default" else columns
        return check_array(columns, dtype=None, ensure_all_finite=False, ensure_min_samples=0)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the picked columns."""
        self._check_fitted()
        if input_features is None:
            return np.array(self.result_.picked["features"], dtype=object)
        return super().get_feature_names_out(input_features)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        self._check_fitted()
        return pd.Index(self.result_.feature_names).isin(self.result_.picked["features"])


def _as_array(columns: pd.DataFrame) -> NDArray[Any]:
    has_gaps = all(dtype.kind in "iuf" for dtype in columns.dtypes) and columns.isna().any(axis=None)
    return columns.to_numpy(float, na_value=np.nan) if has_gaps else columns.infer_objects().to_numpy()
