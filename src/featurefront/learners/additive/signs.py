"""`monotonic_cst` as the user gave it, and whether the table can obey it."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from featurefront.messages import InputError, suggestion
from featurefront.tables.frames import is_numeric, order_of
from featurefront.targets.target import Target


def signs_by_name(given: Any, names: Sequence[str]) -> dict[str, int] | None:
    """From a sign for each column, or for some by name or place (as text). A column with 0 is left out."""
    if given is None:
        return None
    if not hasattr(given, "items"):
        if np.shape(given) != (len(names),):
            raise InputError(f"monotonic_cst must map columns to 1 or -1, or list all {len(names)} in order.")
        given = dict(zip(names, given, strict=True))
    signs = {}
    for key, sign in given.items():
        is_place = key not in names and key.isdecimal() and int(key) < len(names)
        if (name := names[int(key)] if is_place else key) not in names:
            raise InputError(f"monotonic_cst names {key!r}, which is no column.{suggestion(name, names)}")
        if not isinstance(sign, Real) or sign not in (-1, 0, 1):
            raise InputError(f"monotonic_cst takes 1, -1 or 0, and {name!r} has {sign!r}.")
        signs[name] = int(float(sign))
    return {name: sign for name, sign in signs.items() if sign}


def check_signs(signs: Mapping[str, int], frame: pd.DataFrame, target: Target) -> None:
    if signs and len(target.class_names or ()) > 2:
        raise InputError("A feature can be made to rise or fall only with two classes, and not with more.")
    for name in signs.keys() & set(frame):
        if not (is_numeric(frame[name].dtype) or order_of(frame[name])):
            raise InputError(f"{name!r} cannot be made to rise or fall, since its levels have no order.")
