"""Numeric columns: scale the observed values, then fill the gaps."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import RobustScaler, StandardScaler

from featurefront.messages import InputError, check_choice

Numbers = NDArray[np.float64]  # a row for each column of the table

SCALERS = {"minmax": None, "standard": StandardScaler(), "robust": RobustScaler()}
IMPUTERS = {"mean": None, "median": SimpleImputer(strategy="median")}
_PROBED_ROWS = 200


def check_step(name: str, step: Any, known: dict[str, Any]) -> None:
    if step is not None and (isinstance(step, type) or not hasattr(step, "transform")):
        check_choice(name, step, known)


def reads_other_columns(imputer: Any) -> bool:
    """Whether a gap's filling may depend on the rest of its row."""
    return not (imputer is None or isinstance(imputer, str | SimpleImputer))


class NumberPreparation:
    """`scaler` and `imputer` are each a name, a scikit-learn transformer, or None to skip that step.

    An imputer's indicators of gaps follow the columns. `sources` has the column that each result came from.
    """

    def __init__(self, numbers: Numbers, scaler: Any, imputer: Any, weights: Numbers | None = None) -> None:
        self._observed: Any = ~np.isnan(numbers).all(axis=1)
        self._steps: list[Any] = []
        self._imputer = imputer
        self.sources = np.arange(len(numbers))
        numbers = numbers[self._observed]
        for step, known, default in (
            (scaler, SCALERS, _MinMax),
            (imputer, IMPUTERS, partial(_Mean, weights=weights)),
        ):
            if step is not None and len(numbers):
                transformer = known[step] if isinstance(step, str) else step
                if transformer is None:
                    self._steps.append(default(numbers))
                else:
                    self._steps.append(fitted := _Fitted(transformer, numbers, known is IMPUTERS))
                    self.sources = np.append(self.sources, np.flatnonzero(self._observed)[fitted.indicated])
                    if known is SCALERS and not isinstance(step, str):
                        _check_columnwise(fitted, numbers)
                numbers = self._steps[-1].apply(numbers)

    def apply(self, numbers: Numbers) -> Numbers:
        """Scale and fill the columns. One that was empty in training becomes 0."""
        prepared, part = np.zeros((len(self.sources), numbers.shape[1])), numbers[self._observed]
        for step in self._steps:
            part = step.apply(part)
        if hasattr(self._imputer, "transform") and np.isnan(part).any():
            raise InputError(f"The imputer {self._imputer!r} left gaps unfilled.")
        prepared[self._observed[self.sources]] = part
        return prepared


def _check_columnwise(scaler: "_Fitted", numbers: Numbers) -> None:
    """A scaler that mixes columns would let a subset's score profit from columns that it does not hold."""
    sample = numbers[:, :: max(1, numbers.shape[1] // _PROBED_ROWS)]
    shifted = sample.copy()
    shifted[::2] = np.roll(sample[::2], 1, axis=1)
    if not np.allclose(scaler.apply(sample)[1::2], scaler.apply(shifted)[1::2], equal_nan=True):
        raise InputError(
            f"A scaler must treat each column by itself, but {scaler.transformer!r} mixes them. Put it in "
            "the estimator's pipeline, where it sees only the subset."
        )


class _MinMax:
    def __init__(self, numbers: Numbers) -> None:
        # Halves, so that the range of the largest floats does not overflow.
        self.half_low = np.fmin.reduce(numbers, axis=1, keepdims=True) / 2
        half_range = np.fmax.reduce(numbers, axis=1, keepdims=True) / 2 - self.half_low
        self.half_range = np.where(half_range > 0, half_range, np.inf)  # a constant column becomes 0

    def apply(self, numbers: Numbers) -> Numbers:
        return (numbers / 2 - self.half_low) / self.half_range


class _Mean:
    def __init__(self, numbers: Numbers, weights: Numbers | None) -> None:
        if weights is None:
            self.means = np.nanmean(numbers, axis=1, keepdims=True)
        else:
            self.means = (np.nan_to_num(numbers) @ weights / (~np.isnan(numbers) @ weights))[:, None]

    def apply(self, numbers: Numbers) -> Numbers:
        return np.where(np.isnan(numbers), self.means, numbers)


class _Fitted:
    def __init__(self, transformer: Any, numbers: Numbers, is_imputer: bool) -> None:
        try:
            self.transformer = clone(transformer).fit(numbers.T)
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{transformer!r} could not be fitted to the table: {cause}") from error
        indicator = getattr(self.transformer, "indicator_", None) if is_imputer else None
        self.indicated = np.arange(0) if indicator is None else indicator.features_

    def apply(self, numbers: Numbers) -> Numbers:
        result = np.asarray(self.transformer.transform(numbers.T), np.float64).T
        if result.shape != (len(numbers) + len(self.indicated), numbers.shape[1]):
            raise InputError(
                f"{self.transformer!r} turned {len(numbers)} columns into {len(result)}. A scaler or an "
                "imputer must keep the columns; put any other step in the estimator's pipeline."
            )
        if np.isinf(result).any():
            raise InputError(f"{self.transformer!r} turned some values into infinity.")
        return result
