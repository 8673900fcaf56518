"""Scaling, encoding and the filling of gaps: learned from training rows, applied to any."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.tables.frames import as_dates, is_numeric, level_name, levels_of, numbers_of
from featurefront.tables.limits import check_magnitudes
from featurefront.tables.points import GAP_CODE, Points
from featurefront.tables.scaling import NumberPreparation


class Preparation:
    """What is learned about the `features` (positions) of a table. The other columns are never read."""

    def __init__(
        self,
        frame: pd.DataFrame,
        features: Sequence[int] | NDArray[np.intp],
        scaler: Any = "minmax",
        imputer: Any = "mean",
        weights: NDArray[np.float64] | None = None,
    ) -> None:
        features = np.asarray(features, np.intp)
        numeric = np.array([is_numeric(dtype) for dtype in frame.dtypes.iloc[features]], bool)
        self._numeric, self._categorical = features[numeric], features[~numeric]
        self._numeric_names = frame.columns[self._numeric]
        self._dates = [name for name, dtype in frame.dtypes.iloc[self._numeric].items() if dtype.kind == "M"]
        numbers = numbers_of(frame[self._numeric_names])
        if scaler != "minmax":
            check_magnitudes(numbers, self._numeric_names, "use the scaler 'minmax'")
        self._numbers = NumberPreparation(numbers, scaler, imputer, weights)
        self._levels = {name: _Levels(frame[name], weights) for name in frame.columns[self._categorical]}
        self._keeps_gaps = imputer is None

    def points(self, frame: pd.DataFrame) -> Points:
        """The prepared rows of a table that has these features, in any order."""
        codes = [encode_levels(frame[name], levels.names) for name, levels in self._levels.items()]
        measured = frame[self._numeric_names].copy(deep=False)
        for name in self._dates:
            measured[name] = as_dates(measured[name])
        return Points(
            numbers=self._numbers.apply(numbers_of(measured)),
            numeric_features=self._numeric[self._numbers.sources],
            codes=np.array(codes, np.int32).reshape(len(codes), len(frame)),
            categorical_features=self._categorical,
            gap_distances=tuple(levels.gap_distances() for levels in self._levels.values()),
        )

    def matrix(self, frame: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The same rows for an estimator, with a column for each level; and each column's feature."""
        points = self.points(frame)
        encodings = [levels.encoding(self._keeps_gaps) for levels in self._levels.values()]
        parts = [encoding[codes] for encoding, codes in zip(encodings, points.codes, strict=True)]
        widths = np.array([encoding.shape[1] for encoding in encodings], np.intp)
        features = np.concatenate([points.numeric_features, np.repeat(self._categorical, widths)])
        order = np.argsort(features, kind="stable")
        return np.hstack([points.numbers.T, *parts])[:, order], features[order]


class _Levels:
    """A categorical column. Its codes are the gap's, one for each level, and one for all unseen levels."""

    def __init__(self, column: pd.Series, weights: NDArray[np.float64] | None) -> None:
        rows, self.names = levels_of(column)
        counts = np.bincount(rows + 1, weights, len(self.names) + 1)[1:]
        self.shares = counts / (counts.sum() or 1)

    def gap_distances(self) -> NDArray[np.float64]:
        """Squared distances to a gap, the mean of one-hot vectors that are scaled to lie 1 apart."""
        shares = np.append(self.shares, 0.0)
        return np.append(0.0, np.maximum(1 - 2 * shares + np.square(shares).sum(), 0) / 2)

    def encoding(self, keeps_gaps: bool) -> NDArray[np.float64]:
        """Those one-hot vectors, a row a code. An unseen level has none of the known ones."""
        gap = np.full_like(self.shares, np.nan) if keeps_gaps else self.shares
        return np.vstack([gap, np.eye(len(gap) + 1, len(gap))]) / np.sqrt(2)


def encode_levels(column: pd.Series, known: list[str]) -> NDArray[Any]:
    """The gap's code, the next for each known level in turn, and the last for any other."""
    rows, names = levels_of(column)
    exact = {name: code for code, name in enumerate(known, start=GAP_CODE + 1)}
    folded = {_folded(name): code for name, code in exact.items()}
    if column.dtype.kind in "iuf":  # numbers have lost their spelling: 1 may have been "01"
        values = pd.to_numeric(pd.Series(known, dtype=object), errors="coerce").dropna()
        sole = values.drop_duplicates(keep=False)
        folded |= {level_name(value): exact[known[place]] for place, value in sole.items()}
    codes = [exact.get(name) or folded.get(_folded(name), GAP_CODE + len(known) + 1) for name in names]
    return np.array([*codes, GAP_CODE])[rows]


def _folded(level: str) -> str:
    """What the forms of one level share, when tables differ in letter case, padding or type.

    >>> _folded(" Mild"), _folded("TRUE") == _folded("1")
    ('mild', True)
    """
    folded = level.strip().casefold()
    return {"true": "1", "false": "0"}.get(folded, folded)
