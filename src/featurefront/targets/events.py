"""A survival outcome as the user gives it: times, what ended them, and any entries."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.arrays import Floats
from featurefront.messages import InputError, counted, listed
from featurefront.tables.frames import as_frame, levels_of

_WORD = (
    r"(?:\d )?(?:still |right |administratively )?(?:alive|living|survived|cens(?:or(?:ed|ing)?)?|"
    r"lost|e?migrated|moved|withdr[ae]wn?|ongoing|active|current|running|drop(?:ped)? ?out|"
    r"(?:event|disease) free|end of (?:study|follow ?up)|study end(?:ed)?)"
)
_ENDING = (
    r"(?:to )?(?:follow ?up|fu)|away|abroad|out|consent|ned|and well|\w+ free|(?:at|without|no evidence) .*"
)
_NO_EVENT = r"(?:no|not) (?:event|recurrence|relapsed?|death|dead|progression|fail(?:ed|ure)|default(?:ed)?)"
_CENSORING = re.compile(rf"0(?: 0+)?|false|no|none|ltfu|{_NO_EVENT}|{_WORD}(?: (?:{_ENDING}))?")


def is_censoring(value: str) -> bool:
    """Whether this value of an event column plainly says that follow-up ended with no event.

    >>> [is_censoring(each) for each in ("0", "Lost to follow-up", "0:LIVING", "2", "lost graft")]
    [True, True, True, False, False]
    """
    return bool(_CENSORING.fullmatch(_words(value)))


def is_doubtful(value: str) -> bool:
    """Such as "alive with disease" or "lost graft", which may be censoring or an event."""
    return bool(re.match(rf"{_WORD} ", _words(value))) and not is_censoring(value)


def _words(value: str) -> str:
    return re.sub(r"[\W_]+", " ", value.casefold()).strip()


def is_flagged(y: Any) -> bool:
    """Whether its events are true and false, and so name no cause."""
    return bool(_columns_of(y)[1].dtype.kind == "b")


def read_records(y: Any, name: str, n_rows: int) -> NDArray[Any]:
    """With `time` and `event`, and `entry` if y has it. The event is a flag, or else the name of a cause."""
    time, event, entry = _columns_of(y)
    if len(time) != n_rows:
        raise InputError(f"X has {counted(n_rows, 'row')}, but the target has {len(time):,}.")
    if gaps := int((time.isna() | event.isna()).sum()):
        is_one_sided = gaps > 1 and event[time.isna()].nunique() == 1 and not event.hasnans
        remedy = (
            "Leaving them out would bias the risks: give each its time."
            if is_one_sided
            else "Leave them out."
        )
        raise InputError(f"The time or the event is missing in {counted(gaps, 'row')}. {remedy}")
    fields = {"time": read_times(time, f"time {name!r}"), "event": _causes(event)}
    if entry is not None:
        if entry.hasnans:
            raise InputError(f"The entry is missing in {counted(int(entry.isna().sum()), 'row')}.")
        fields["entry"] = read_times(entry, "entry")
        if count := int((fields["entry"] > fields["time"]).sum()):
            raise InputError(
                f"The entry lies after the time {name!r} in {counted(count, 'row')}. Both must count from "
                "the same origin, such as birth, so the time is not the length of follow-up."
            )
    dtype = np.dtype([(field, values.dtype) for field, values in fields.items()])
    return np.rec.fromarrays(list(fields.values()), dtype).view(dtype, np.ndarray)


def read_times(column: pd.Series, title: str, least: float = 0) -> Floats:
    if column.dtype.kind not in "iufm":
        raise InputError(f"The {title} must be numbers, but it has {listed(column.unique(), 3)}.")
    times = (column / pd.Timedelta(days=1) if column.dtype.kind == "m" else column).to_numpy(
        float, na_value=np.nan
    )
    if (is_bad := np.isinf(times) | (times < least)).any():
        raise InputError(
            f"The {title} is negative or infinite in {counted(int(is_bad.sum()), 'row')}, such as "
            f"{times[is_bad][0]:g}. It must count from the start of follow-up."
        )
    return np.asarray(times + 0.0)


def read_entries(entry: Any, n_rows: int) -> Floats:
    """Of new rows: one time for all or one for each, with NaN for the model's own start."""
    if entry is None or not np.ndim(entry):
        entry = np.full(n_rows, np.nan if entry is None else entry)
    if np.shape(entry) != (n_rows,):
        raise InputError(f"The entry must be one time, or one for each of the {n_rows:,} rows.")
    column = pd.Series(np.asarray(entry)).infer_objects()
    return read_times(column, "entry", least=-np.inf) if column.notna().any() else np.full(n_rows, np.nan)


def _causes(event: pd.Series) -> NDArray[Any]:
    """A censored row has the cause "0"."""
    if event.isin([0, 1, False, True]).all():
        return event.to_numpy(bool)
    codes, names = levels_of(event)
    causes = np.array(["0" if is_censoring(each) else each for each in names])
    return (causes == "1")[codes] if set(causes) <= {"0", "1"} else causes[codes]


def _columns_of(y: Any) -> tuple[pd.Series, pd.Series, pd.Series | None]:
    """By their names, or else as a pair of which one is boolean."""
    is_records = getattr(getattr(y, "dtype", None), "names", None)
    frame = (
        as_frame(pd.DataFrame(y) if is_records else y)
        if is_records or hasattr(y, "columns")
        else pd.DataFrame()
    )
    if {"time", "event"} <= set(frame):
        return frame["time"], frame["event"], frame.get("entry")
    flags = [name for name, dtype in frame.dtypes.items() if dtype.kind == "b"]
    if frame.shape[1] != 2 or len(flags) != 1:
        raise InputError(
            "A survival target y is a frame with the columns 'time' and 'event', or scikit-survival's "
            "records of a boolean event and a time."
        )
    return frame.drop(columns=flags).iloc[:, 0], frame[flags[0]], None
