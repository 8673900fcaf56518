"""Columns as they are, for an estimator that takes gaps and categories itself."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import get_tags

from featurefront.arrays import Rows
from featurefront.learners.estimators.fitting import comes_from
from featurefront.tables.frames import as_dates, is_numeric, levels_of, numbers_in
from featurefront.tables.preparation import Preparation, encode_levels

_MOST_LEVELS = 250


def takes_gaps(estimator: Any) -> bool:
    return (
        hasattr(estimator, "__sklearn_tags__")
        and not hasattr(estimator, "steps")
        and get_tags(estimator).input_tags.allow_nan
    )


def takes_categories(estimator: Any) -> bool:
    parameters = estimator.get_params(deep=False)
    return (
        comes_from(estimator, "lightgbm")
        or parameters.get("enable_categorical") is True
        or str(parameters.get("categorical_features")) == "from_dtype"
    )


def most_levels(estimator: Any) -> int:
    """scikit-learn's boosting refuses a column with more levels than it has bins."""
    return min(_MOST_LEVELS, estimator.get_params(deep=False).get("max_bins") or _MOST_LEVELS)


class NativePreparation:
    """Names and levels become numbers, since libraries refuse some text. A rare or unseen level is a gap."""

    def __init__(self, frame: pd.DataFrame, features: Any, most_levels: int) -> None:
        self._features, self._dtypes = np.asarray(features, np.intp), frame.dtypes.iloc[features]
        self._levels = {
            name: _commonest(frame[name], most_levels)
            for name, dtype in self._dtypes.items()
            if not is_numeric(dtype)
        }

    def table(self, frame: pd.DataFrame) -> tuple[Any, Rows]:
        """A DataFrame if there are categories, and otherwise an array; and each column's feature."""
        table = pd.DataFrame(
            {f"x{place}": self._column(frame[name]) for place, name in enumerate(self._dtypes.index)}
        )
        return table if self._levels else table.to_numpy(), self._features

    def matrix(self, frame: pd.DataFrame) -> Any:
        """As any preparation gives it, for the searches that look at the columns themselves."""
        return Preparation(frame, self._features).matrix(frame)

    def _column(self, column: pd.Series) -> Any:
        if (levels := self._levels.get(column.name)) is None:
            return numbers_in(as_dates(column) if self._dtypes[column.name].kind == "M" else column)
        codes = encode_levels(column, levels) - 1
        return pd.Categorical.from_codes(np.where(codes < len(levels), codes, -1), range(len(levels)))


def _commonest(column: pd.Series, count: int) -> list[str]:
    codes, names = levels_of(column)
    order = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable")
    return [names[place] for place in np.sort(order[:count])]
