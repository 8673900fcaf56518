"""Tick boxes: columns of one value or a blank, in which the blank is an answer and no gap."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from featurefront.audit.subject import Examined
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.tables.frames import is_numeric, level_name, levels_of

Boxes = Mapping[str, int | str]  # column -> what a blank stands for

_OPPOSITES = {"1": "0", "true": "False", "yes": "no", "y": "n", "checked": "unchecked"}
_TICKS = {*_OPPOSITES, "x", "ticked", "selected", "ja", "oui", "✓", "✔"}
_DENIALS = {"0", "false", "f", "no", "n", "none", "unchecked", "absent", "negative", "normal"}
_FEWEST, _LEAST_SHARE, _FIRST_ROWS, _MOST_CODES = 2, 0.05, 200, 50


def tick_boxes(table: Examined) -> Iterator[Finding]:
    subject = table.subject
    if boxes := find_boxes(subject.frame) if subject.tick_boxes is None else subject.tick_boxes:
        yield Finding("tick_boxes", tuple(boxes), {"blanks": dict(boxes)})


def find_boxes(frame: pd.DataFrame) -> Boxes:
    """A box may hold a word of its name; or any label or number, if there are other boxes."""
    ticks = {name: tick for name in _unvaried(frame.iloc[:_FIRST_ROWS]) if (tick := _sole_value(frame[name]))}
    ticks = {
        name: tick
        for name, tick in ticks.items()
        if not is_numeric(frame[name].dtype) or (tick.isdecimal() and int(tick) <= _MOST_CODES)
    }
    return {
        name: _unticked(frame[name], tick)
        for name, tick in ticks.items()
        if tick in _TICKS or len(ticks) > 1 or (not tick.isdecimal() and tick in name.casefold())
    }


def _unvaried(rows: pd.DataFrame) -> list[str]:
    """The columns with a blank and at most one value. Numbers are compared all at once, for a wide table."""
    rows = rows.loc[:, rows.isna().any()]
    kinds = dict(zip(rows.columns, (dtype.kind for dtype in rows.dtypes), strict=True))
    numeric = [name for name, kind in kinds.items() if kind in "iuf"]
    numbers = rows[numeric].to_numpy(float, na_value=np.nan)
    varied = set(
        compress(numeric, np.fmin.reduce(numbers, initial=np.nan) < np.fmax.reduce(numbers, initial=np.nan))
    )
    varied |= {
        name for name, kind in kinds.items() if kind not in "iuf" and len(levels_of(rows[name])[1]) > 1
    }
    return [name for name, kind in kinds.items() if name not in varied and kind not in "mM"]


def _sole_value(column: pd.Series) -> str | None:
    present = column.dropna()
    if len(present) < _FEWEST or len(column) - len(present) < max(_FEWEST, _LEAST_SHARE * len(column)):
        return None
    value = level_name(present.iloc[0]).strip().casefold()
    return value if value not in _DENIALS and present.nunique() == 1 else None


def _unticked(column: pd.Series, tick: str) -> int | str:
    return 0 if is_numeric(column.dtype) else _OPPOSITES.get(tick, "unticked")


def without_blanks(frame: pd.DataFrame, boxes: Boxes) -> pd.DataFrame:
    if not (names := [name for name in boxes if name in frame]):
        return frame
    frame = frame.copy(deep=False)
    for name in names:
        frame[name] = _filled(frame[name], boxes[name])
    return frame


def _filled(column: pd.Series, blank: int | str) -> Any:
    if isinstance(blank, str):
        codes, names = levels_of(column)
        return np.array([*names, blank], object)[codes]
    if column.dtype.kind in "iuf":
        return column.fillna(blank)
    return column.astype(object).where(column.notna(), blank).infer_objects()


def as_outcome(column: pd.Series) -> pd.Series:
    """An outcome that is a tick or a blank would have one class without its blank rows."""
    if not column.hasnans or (tick := _sole_value(column)) not in _TICKS:
        return column
    notify(Finding("ticked_outcome", (str(column.name),), {"tick": tick}))
    return pd.Series(_filled(column, _unticked(column, str(tick))), column.index, name=column.name)
