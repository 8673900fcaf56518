"""The kinds of outcome by name, and which one a column looks like."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from featurefront.model.links import ClassLink
from featurefront.model.model import Model
from featurefront.targets.classes import Classes
from featurefront.targets.guessing import look_of
from featurefront.targets.numbers import Numbers
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target, name_of, read_column

TARGETS: dict[str, type[Target]] = {kind.task: kind for kind in (Classes, Numbers, Survival)}
OPTIONS = ("horizon", "positive", "cutoff", "link", "event_of_interest")  # each of one kind


def target_of(model: Model, name: str) -> Target:
    """The target that a model predicts, with its classes and options and no rows."""
    classes = model.link.classes if isinstance(model.link, ClassLink) else ()
    target = TARGETS[model.task](name, np.empty(0, np.intp), np.array(classes))
    if (target.class_names is None) != (not classes):
        raise ValueError(f"The link {model.link.name!r} is not for a target of {model.task}.")
    positive = None if model.positive is None else classes[model.positive]
    return target.with_options(positive=positive, cutoff=model.cutoff, horizon=model.horizon).like(model.link)


def read_target(y: Any, n_rows: int, tasks: Sequence[str]) -> Target:
    """As the one of these kinds that it looks like."""
    return TARGETS[tasks[0] if len(tasks) == 1 else guess_task(y, n_rows)].read(y, n_rows)


def guess_task(y: Any, n_rows: int) -> str:
    """The kind of target that `y` looks like.

    >>> guess_task([1, 2, 3] * 9, 27), guess_task(list(range(40)) * 2, 80)
    ('classes', 'numbers')
    """
    name = name_of(y)
    look = look_of(y, name, *np.unique(read_column(y, name, n_rows), return_counts=True))
    return "classes" if look in ("classes", "distinct labels") else "numbers"
