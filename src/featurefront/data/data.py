"""The rows, their target and their roles."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Masks, Rows, Split
from featurefront.data.roles import as_rates, read_groups, read_weights
from featurefront.tables.codes import Codes
from featurefront.tables.dates import read_order
from featurefront.tables.frames import as_frame, has_names, level_name
from featurefront.tables.limits import check_table
from featurefront.targets.catalog import read_target
from featurefront.targets.target import Target

MOST_NAMED_GROUPS = 60


@dataclass(frozen=True, eq=False)
class Data:
    """The weights are the target's. Groups are numbered from 0, and `order` holds ranks in time."""

    frame: pd.DataFrame
    target: Target
    groups: Rows | None = None
    order: Rows | None = None

    is_named: bool = True  # or else the columns are called x0, x1 and so on
    column_keys: Sequence[Any] = ()  # as the given table had them, which may be numbers
    all_columns: Sequence[str] = ()  # the table's, if the frame has only some
    is_used: Masks | None = None  # for each given row, if some were left out
    group_names: Sequence[str] = ()  # of the user's groups, if they are few
    digest: str = ""  # `hash_of` the table as it was given

    # What the audit decided
    own_splits: list[Split] | None = None  # the user's, drawn once: a second draw may give others or none
    tick_boxes: Mapping[str, int | str] = field(default_factory=dict)  # their blanks are filled in
    codes: Codes = field(default_factory=dict)  # the frame has them as gaps
    set_aside: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    n_repeats: int = 0  # the copies of rows, if the groups are there only to keep those together
    grouped_by: str | None = None  # the column of people that gave the groups, if the user gave none

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def given_places(self) -> Rows:
        """Where its rows were in the given table."""
        return np.arange(len(self)) if self.is_used is None else np.flatnonzero(self.is_used)

    def take(self, rows: Rows) -> Self:
        """Some rows, with all the classes and the group numbers of the whole."""
        return replace(
            self,
            frame=self.frame.take(rows),
            own_splits=None,
            target=self.target.take(rows),
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
        )

    def as_table(self, rows: Rows) -> Self:
        """Some rows as a table of their own, which knows nothing of the other rows' classes or groups."""
        part = self.take(rows)
        own = part.target.read(part.target.as_y(), len(rows))
        target = replace(
            part.target,
            labels=own.labels,
            classes=own.classes,
            weights=_unless_equal(part.target.weights),
            design_effect=1.0,
        )
        groups = read_groups(part.groups, len(rows))
        return replace(
            part, frame=part.frame.reset_index(drop=True), target=target, groups=groups, is_used=None
        )


def read_data(
    X: Any,
    y: Any,
    tasks: Sequence[str],
    target_options: Mapping[str, Any],
    *,
    groups: Any = None,
    sample_weight: Any = None,
    order: Any = None,
    exposure: Any = None,
    unwanted: Callable[[Data], Masks] | None = None,
) -> Data:
    """`y` is read as one of the `tasks`. The `unwanted` rows are left out, as are those of weight 0."""
    check_table(X)
    n_rows = len(frame := as_frame(X))
    target, weights = read_target(y, n_rows, tasks), read_weights(sample_weight, n_rows)
    if exposure is not None:
        target, weights = as_rates(target, exposure, weights)
    data = Data(
        frame,
        replace(target, weights=_unless_equal(weights)),
        read_groups(groups, n_rows),
        read_order(order, n_rows),
        is_named=has_names(X),
        column_keys=getattr(X, "columns", ()),
    )
    is_used = np.ones(n_rows, bool) if weights is None else weights > 0
    if unwanted:
        is_used &= ~unwanted(data)
    if not is_used.all():
        data = replace(data.as_table(np.flatnonzero(is_used)), is_used=is_used)
    if data.groups is not None and data.groups.max() < MOST_NAMED_GROUPS:
        firsts = data.given_places[np.unique(data.groups, return_index=True)[1]]
        data = replace(data, group_names=list(map(level_name, np.asarray(groups, object).ravel()[firsts])))
    return replace(data, target=data.target.with_options(**target_options))


def _unless_equal(weights: Floats | None) -> Floats | None:
    return weights if weights is not None and np.ptp(weights) else None


def hash_of(data: Data) -> str:
    """SHA-256 over the names, the cells, the target, the groups, the weights and the order."""
    digest = hashlib.sha256(repr(tuple(data.frame.columns)).encode())
    numbers = data.frame.select_dtypes(["integer", "floating"], exclude="timedelta")
    for start in range(0, len(numbers), step := max(1000, 2**20 // max(1, numbers.shape[1]))):
        part = numbers.iloc[start : start + step].to_numpy(np.float64, na_value=np.nan)
        digest.update(np.ascontiguousarray(part).tobytes())
    others = (
        [column for name, column in data.frame.items() if name not in numbers]
        if numbers.size < data.frame.size
        else []
    )
    others += [pd.Series(each) for each in (data.target.weights, data.order) if each is not None]
    values = data.target.values
    outcome = pd.DataFrame(values) if values.dtype.names else pd.Series(values)
    for column in (*others, outcome, pd.Series(data.groups, dtype=float)):
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()
