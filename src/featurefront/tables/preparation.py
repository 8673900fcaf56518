"""Scaling, encoding and the filling of gaps: learned from training rows, applied to any."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.tables.frames import is_numeric, levels_of, numbers_of
from featurefront.tables.points import GAP_CODE, Points


class Preparation:
    """What is learned about the `features` (positions) of a table. The other columns are never read."""

    def __init__(self, frame: pd.DataFrame, features: Sequence[int] | NDArray[np.intp]) -> None:
        features = np.asarray(features, np.intp)
        numeric = np.array([is_numeric(dtype) for dtype in frame.dtypes.iloc[features]], bool)
        self._numeric, self._categorical = features[numeric], features[~numeric]
        self._numeric_names = frame.columns[self._numeric]
        self._scales = _Scales(numbers_of(frame[self._numeric_names]))
        self._levels = {name: _Levels(frame[name]) for name in frame.columns[self._categorical]}

    def points(self, frame: pd.DataFrame) -> Points:
        """The prepared rows of a table that has these features, in any order."""
        codes = [levels.encode(frame[name]) for name, levels in self._levels.items()]
        return Points(
            numbers=self._scales.apply(numbers_of(frame[self._numeric_names])),
            numeric_features=self._numeric,
            codes=np.array(codes, np.int32).reshape(len(codes), len(frame)),
            categorical_features=self._categorical,
            gap_distances=tuple(levels.gap_distances() for levels in self._levels.values()),
        )


class _Scales:
    """Maps each numeric column's observed values to [0, 1], and its gaps to their mean."""

    def __init__(self, numbers: NDArray[np.float64]) -> None:
        # Halves, so that the range of the largest floats does not overflow.
        self.half_low = np.nan_to_num(np.fmin.reduce(numbers, axis=1, keepdims=True)) / 2
        half_range = np.nan_to_num(np.fmax.reduce(numbers, axis=1, keepdims=True)) / 2 - self.half_low
        self.half_range = np.where(half_range > 0, half_range, np.inf)  # a constant column becomes 0
        scaled = self._scale(numbers)
        observed = np.count_nonzero(~np.isnan(scaled), axis=1, keepdims=True)
        self.fills = np.nansum(scaled, axis=1, keepdims=True) / np.maximum(observed, 1)

    def _scale(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return (numbers / 2 - self.half_low) / self.half_range

    def apply(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        scaled = self._scale(numbers)
        np.copyto(scaled, self.fills, where=np.isnan(scaled))
        return scaled


class _Levels:
    """A categorical column. Its codes are the gap's, one for each level, and one for all unseen levels."""

    def __init__(self, column: pd.Series) -> None:
        rows, self.names = levels_of(column)
        self.shares = np.bincount(rows[rows >= 0], minlength=len(self.names)) / max(1, (rows >= 0).sum())

    def encode(self, column: pd.Series) -> NDArray[Any]:
        rows, names = levels_of(column)
        exact = {name: code for code, name in enumerate(self.names, start=GAP_CODE + 1)}
        folded = {name.casefold(): code for name, code in exact.items()}
        codes = [exact.get(name) or folded.get(name.casefold(), len(exact) + 1) for name in names]
        return np.array([*codes, GAP_CODE])[rows]

    def gap_distances(self) -> NDArray[np.float64]:
        """Squared distances to a gap, the mean of one-hot vectors that are scaled to lie 1 apart."""
        shares = np.append(self.shares, 0.0)
        return np.append(0.0, np.maximum(1 - 2 * shares + np.square(shares).sum(), 0) / 2)
