"""Any table in memory to a DataFrame with text names, and its columns to numbers or levels."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types
from scipy import sparse
from sklearn.utils import check_array

from featurefront.messages import InputError, listed
from featurefront.tables.dates import read_dates

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def has_names(X: Any) -> bool:
    """Refuses the tables that have columns, but whose cells cannot be taken from them."""
    if hasattr(type(X), "collect"):
        raise InputError(f"X is a {type(X).__name__}, which holds no rows yet. Pass X.collect().")
    if hasattr(type(X), "column_names"):
        raise InputError(f"X is a {type(X).__name__}, and not an array or a DataFrame. Pass X.to_pandas().")
    return hasattr(X, "columns")


def as_frame(X: Any) -> pd.DataFrame:
    """The columns of an array are named x0, x1 and so on, as scikit-learn names them."""
    if sparse.issparse(X):
        raise InputError("X is sparse, and a gap cannot be told from a zero in it. Pass X.toarray().")
    if isinstance(X, pd.DataFrame):
        frame = X.reset_index(drop=True)
    elif has_names(X):
        frame = pd.DataFrame({name: _from_polars(X[name]) for name in X.columns})
    else:
        frame = pd.DataFrame(_as_array(X)).add_prefix("x")
    frame.columns = pd.Index([str(name) for name in frame.columns], dtype=object)
    if repeated := [name for name, count in Counter(frame.columns).items() if count > 1]:
        raise InputError(f"Each column needs a name of its own, but {listed(repeated)} names several.")
    for place, dtype in enumerate(frame.dtypes):
        if types.is_complex_dtype(dtype):
            raise InputError(f"Complex data not supported: column {frame.columns[place]!r}.")
        if types.is_object_dtype(dtype):
            frame.isetitem(place, _with_own_type(frame.iloc[:, place]))
    return frame


def take_rows(X: Any, rows: NDArray[np.intp]) -> Any:
    """Some rows of any table that `as_frame` takes, with names only if it has them."""
    if isinstance(X, pd.DataFrame):
        return X.take(rows)
    return X[rows] if has_names(X) else _as_array(X)[rows]


def _from_polars(column: Any) -> Any:
    values = column.to_numpy()
    return pd.Categorical(values) if str(column.dtype).startswith(("Categorical", "Enum")) else values


def _as_array(X: Any) -> NDArray[Any]:
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # NumPy would turn the numbers beside a word into text
    try:
        return check_array(unmasked(X), dtype=None, ensure_all_finite=False, input_name="X")
    except ValueError as error:
        raise InputError(f"X must be a table of rows and columns. {error}") from error


def unmasked(values: Any) -> Any:
    """With NaN for the masked cells of a masked array, whose hidden values NumPy would otherwise use."""
    if not (isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values)):
        return values
    return np.ma.filled(values.astype(float if values.dtype.kind in "iuf" else object), np.nan)


def _with_own_type(column: pd.Series) -> pd.Series:
    kind = types.infer_dtype(column.dropna())
    if kind in _NUMBER_KINDS:
        return column.where(column.notna(), np.nan).astype(np.float64)
    return pd.to_datetime(column, utc=True) if kind in ("date", "datetime") else column


def is_numeric(dtype: Any) -> bool:
    """Whether a column is measured on a scale. Dates and durations are."""
    return dtype.kind in "iufmM" and not isinstance(dtype, pd.CategoricalDtype)


def numbers_of(frame: pd.DataFrame) -> NDArray[np.float64]:
    """A fresh array of shape (columns, rows), with NaN for a gap."""
    frame = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "iufb" or isinstance(dtype, pd.CategoricalDtype):
            frame.isetitem(place, _to_numbers(frame.iloc[:, place]))
        elif not isinstance(dtype, np.dtype):  # `na_value` on the whole would wipe the codes of other gaps
            frame.isetitem(place, frame.iloc[:, place].to_numpy(np.float64, na_value=np.nan))
    numbers = np.array(frame.to_numpy(np.float64).T, order="C")
    if (infinite := np.isinf(numbers)).any():
        column, row = np.argwhere(infinite)[0]
        raise InputError(
            f"Column {frame.columns[column]!r} holds infinity, first in data row {row + 1}. "
            "Replace it with a number, or with a gap."
        )
    return numbers


def numbers_in(column: pd.Series) -> NDArray[np.float64]:
    """Like `numbers_of`, but far quicker for one short column, and perhaps a view."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        numbers = column.to_numpy(np.float64)
        if not np.isinf(numbers).any():
            return numbers
    return numbers_of(column.to_frame())[0]


def _to_numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if len(words := column[numbers.isna() & column.notna()].unique()):
        raise InputError(f"Column {column.name!r} held numbers in training, but here it has {listed(words)}.")
    return numbers.astype(np.float64)


def as_dates(column: pd.Series) -> pd.Series:
    """A column that held dates in training. Text must be clear by itself; a number has no known unit."""
    if column.dtype.kind == "M":
        return column
    cells, dates = column.astype(object), dates_or_gaps(column)
    if len(others := cells[dates.isna() & cells.notna()].unique()):
        raise InputError(
            f"Column {column.name!r} held dates in training, but here it has {listed(others, 3)}. "
            "Convert it with pandas.to_datetime."
        )
    return dates


def dates_or_gaps(column: pd.Series) -> pd.Series:
    """Of ISO 8601 text, or of another form that is clear by itself."""
    cells = column.astype(object)
    is_text = cells.map(lambda cell: isinstance(cell, str) and cell not in ("now", "today")).astype(bool)
    dates = pd.to_datetime(cells.where(is_text), format="ISO8601", errors="coerce", utc=True)
    is_left = is_text & dates.isna()
    spelled = read_dates(cells.where(is_left)) if is_left.any() else None
    return dates if spelled is None else dates.where(~is_left, spelled)


def levels_of(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's level (-1 for a gap), and the levels' names, sorted. 1, 1.0 and "1" are one level."""
    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise InputError(f"Column {column.name!r} holds cells that are neither numbers nor text.") from error
    names = [level_name(value) for value in values]
    places = {name: place for place, name in enumerate(sorted(set(names)))}
    return np.array([*map(places.get, names), -1], np.intp)[codes], list(places)


def order_of(column: pd.Series) -> list[str]:
    """The names of its levels from the lowest on, if they have an order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return list(map(level_name, column.dtype.categories)) if column.dtype.ordered else []
    return ["False", "True"] if column.dtype.kind == "b" else []


def words_of(name: str) -> str:
    """
    >>> words_of("PassengerId"), words_of("Sl. No")
    ('passenger id', 'sl no')
    """
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def level_name(value: object) -> str:
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value)


def match_columns(
    X: Any, names: Sequence[str], named: bool, needed: Sequence[str], user: str, remedy: str = ""
) -> list[int]:
    """Where the needed columns are in `X`: by name if both tables have names, otherwise by position."""
    if named and has_names(X):
        given = [str(name) for name in X.columns]
        counts = Counter(given)
        if absent := [name for name in needed if not counts[name]]:
            raise InputError(f"The table lacks {listed(absent)}, which {user} needs.{remedy}")
        if repeated := [name for name in needed if counts[name] > 1]:
            raise InputError(f"The table has several columns named {listed(repeated)}.")
    elif X.shape[1] == len(names):
        given = list(names)
    else:
        raise InputError(
            f"X has {X.shape[1]} features, but {user} is expecting {len(names)} features as input."
        )
    places = {name: place for place, name in enumerate(given)}
    return [places[name] for name in needed]
