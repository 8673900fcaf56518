"""Settings as a stored run holds them: plain values, and one seed."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from featurefront.messages import InputError


def as_json(value: Any) -> Any:
    """A setting as JSON can hold it. Objects become their description."""
    if isinstance(value, Mapping | pd.Series):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return [
            as_json(item)
            for item in (sorted(value, key=str) if isinstance(value, set | frozenset) else value)
        ]
    if hasattr(value, "tolist"):
        return as_json(value.tolist())
    if isinstance(value, str | int | None) or (isinstance(value, float) and np.isfinite(value)):
        return value
    text = value.__repr__(N_CHAR_MAX=10**5) if isinstance(value, BaseEstimator) else repr(value)
    return getattr(value, "__name__", None) or " ".join(text.split())


def as_seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31 - 1))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise InputError(
            f"The seed (random_state) must be a whole number from 0 to 2**32 - 1; got {random_state!r}."
        )
    return int(random_state)
