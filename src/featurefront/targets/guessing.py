"""What a target's values look like."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Rows

# "counts" are numbers that a classifier can take too. "fractions" and "distinct" values it cannot.
Look = Literal["classes", "counts", "fractions", "distinct numbers", "distinct labels"]

_FEW_CODES, _MOST_CODES = 10, 30
_NAME_OF_CLASSES = re.compile(r"class|label|type|categ|species|diagnos|code|group|cluster|digit")
_NAME_OF_NUMBERS = re.compile(
    r"\b(days?|nights?|hours?|weeks?|months?|years?|age|los|counts?|number|num|n|visits)\b"
)


def look_of(y: Any, name: str, values: NDArray[Any], counts: Rows) -> Look:
    """From the different values of `y`, sorted if they are numbers, and the rows that have each.

    Whole numbers are classes if they are few, or if their counts jump about as no measurement's do.
    """
    are_distinct = len(values) > max(counts.sum() / 2, _FEW_CODES)
    if values.dtype.kind not in "iuf" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return "distinct labels" if are_distinct else "classes"
    if (values != values.round()).any():
        return "fractions"
    if are_distinct:
        return "distinct numbers"
    words = re.sub(r"[\W_]+", " ", name.lower())
    if len(values) > _MOST_CODES or (len(values) > 5 and _NAME_OF_NUMBERS.search(words)):
        return "counts"
    if len(values) <= _FEW_CODES or _NAME_OF_CLASSES.search(words):
        return "classes"
    roots = np.sqrt(counts)  # whose noise is about 0.5, whatever the count
    is_jagged = np.median(np.abs(np.diff(roots, 2))) > max(1.8, 0.35 * roots.mean())
    return "classes" if is_jagged and values[0] in (0, 1) and values[-1] <= 2 * len(values) else "counts"
