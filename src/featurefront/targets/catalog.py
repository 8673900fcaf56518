"""The kinds of outcome by name, and which one a column looks like."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featurefront.model.links import ClassLink
from featurefront.model.model import Model
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target, name_of, read_column

TARGETS: dict[str, type[Target]] = {kind.task: kind for kind in (Classes, Numbers, Survival)}
OPTIONS = ("horizon", "positive", "cutoff")  # each of one kind

_FEW_CODES, _MOST_CODES = 10, 30
_NAME_OF_CLASSES = re.compile(r"class|label|type|categ|species|diagnos|code|group|cluster|digit")
_NAME_OF_NUMBERS = re.compile(
    r"\b(days?|nights?|hours?|weeks?|months?|years?|age|los|counts?|number|num|n|visits)\b"
)


def target_of(model: Model, name: str) -> Target:
    """The target that a model predicts, with its classes and options and no rows."""
    classes = model.link.classes if isinstance(model.link, ClassLink) else ()
    target = TARGETS[model.task](name, np.empty(0, np.intp), np.array(classes))
    if (target.class_names is None) != (not classes):
        raise ValueError(f"The link {model.link.name!r} is not for a target of {model.task}.")
    positive = None if model.positive is None else classes[model.positive]
    return target.with_options(positive=positive, cutoff=model.cutoff, horizon=model.horizon)


def read_target(y: Any, n_rows: int, tasks: Sequence[str]) -> Target:
    """As the one of these kinds that it looks like."""
    return TARGETS[tasks[0] if len(tasks) == 1 else guess_task(y, n_rows)].read(y, n_rows)


def looks_measured(y: Any, target: Target) -> bool:
    """Whether a target that was read from `y` as classes would have been guessed to be numbers."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype) or target.classes.dtype.kind not in "iuf":
        return False
    return guess_task(pd.Series(target.values, name=target.name), len(target.labels)) == "numbers"


def guess_task(y: Any, n_rows: int) -> str:
    """Whole numbers are codes if they are few, or if their counts jump about as no measurement's do.

    >>> guess_task([1, 2, 3] * 9, 27), guess_task(pd.Series([*range(7)] * 9, name="days"), 63)
    ('classes', 'numbers')
    """
    name = name_of(y)
    values, counts = np.unique(read_column(y, name, n_rows), return_counts=True)
    if values.dtype.kind not in "iuf" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return "classes"
    if (values != values.round()).any() or len(values) > min(_MOST_CODES, max(n_rows / 2, _FEW_CODES)):
        return "numbers"
    words = re.sub(r"[\W_]+", " ", name.lower())
    if len(values) > 5 and _NAME_OF_NUMBERS.search(words):
        return "numbers"
    if len(values) <= _FEW_CODES or _NAME_OF_CLASSES.search(words):
        return "classes"
    roots = np.sqrt(counts)  # whose noise is about 0.5, whatever the count
    is_jagged = np.median(np.abs(np.diff(roots, 2))) > max(1.8, 0.35 * roots.mean())
    return "classes" if is_jagged and values[0] in (0, 1) and values[-1] <= 2 * len(values) else "numbers"
