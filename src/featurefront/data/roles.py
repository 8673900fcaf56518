"""The arguments that describe rows: their groups and their weights."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Rows
from featurefront.messages import InputError, counted
from featurefront.tables.frames import levels_of
from featurefront.targets.numbers import Numbers
from featurefront.targets.target import Target


def read_groups(groups: Any, n_rows: int) -> Rows | None:
    """Each row's group, as a number."""
    if groups is None:
        return None
    values = np.asarray(groups, dtype=object if isinstance(groups, list | tuple) else None)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"groups must hold one value for each of the {n_rows:,} rows; got shape {values.shape}."
        )
    values = values.ravel()
    if n_gaps := int(pd.isna(values).sum()):
        raise InputError(f"The group is missing in {counted(n_gaps, 'row')}. Fill it in, or leave them out.")
    is_typed = values.dtype.kind != "O"
    return np.unique(values, return_inverse=True)[1] if is_typed else levels_of(pd.Series(values))[0]


def read_weights(weights: Any, n_rows: int) -> Floats | None:
    if weights is None:
        return None
    try:
        values = np.array(weights.to_numpy() if hasattr(weights, "to_numpy") else weights)
        values = np.where(pd.isna(values), np.nan, values).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The weights (sample_weight) must be numbers: {error}.") from error
    if values.shape not in ((), (n_rows,)):
        raise InputError(
            f"sample_weight must hold one number for each of the {n_rows:,} rows; got shape {values.shape}."
        )
    values = np.broadcast_to(values, n_rows)
    faults = {"missing": np.isnan(values), "negative": values < 0, "infinite": np.isinf(values)}
    for fault, is_bad in faults.items():
        if is_bad.any():
            raise InputError(
                f"The weight is {fault} in {counted(int(is_bad.sum()), 'row')}, first in data row "
                f"{is_bad.argmax() + 1}. A weight is a number of at least 0."
            )
    if not values.any():
        raise InputError("Every weight is zero, so no row is left.")
    return values


def as_rates(target: Target, exposure: Any, weights: Floats | None) -> tuple[Target, Floats]:
    """A rate, weighted by its exposure, has the likelihood of the count with that exposure as offset."""
    if not isinstance(target, Numbers):
        raise InputError(
            "An exposure needs a target of counts or amounts. Give --task numbers, or use ParetoRegressor."
        )
    try:
        own, counts = np.asarray(exposure, float).reshape(len(target.labels)), target.values.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The exposure must be one number for each of the {len(target.labels):,} rows."
        ) from error
    if n_bad := int((~np.isfinite(own) | (own < 0) | ((own == 0) & (counts != 0))).sum()):
        raise InputError(
            f"The exposure is missing, negative, or 0 beside a count, in {counted(n_bad, 'row')}."
        )
    if counts.min() < 0:
        raise InputError(f"With an exposure the target cannot be negative, and it has {counts.min():g}.")
    classes, labels = np.unique(counts / np.where(own > 0, own, 1), return_inverse=True)
    rates = replace(target, labels=labels, classes=classes, is_rate=True)
    return rates, own * (1 if weights is None else weights)
