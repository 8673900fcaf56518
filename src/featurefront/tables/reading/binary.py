"""Parquet and MATLAB files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurefront.messages import InputError, listed, notify
from featurefront.tables.limits import check_size
from featurefront.tables.reading.contents import Contents, frame_contents, optional_reader, reading_as


def read_parquet(path: Path) -> Contents:
    parquet = optional_reader("pyarrow.parquet", "parquet", path)
    with reading_as("a Parquet file", path), parquet.ParquetFile(path) as file:
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas(integer_object_nulls=True)
    # pandas stores its index too. One with a name is a column; one without numbers the rows.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame_contents(frame.reset_index(named) if named else frame, {"format": "parquet"})


def read_matlab(path: Path) -> Contents:
    """The columns of X are named "1", "2" and so on, and Y follows them."""
    from scipy import io, sparse

    with reading_as("a MATLAB file", path), path.open("rb") as file:
        if io.matlab.matfile_version(file)[0] == 2:
            raise InputError(f"{path} is in MATLAB's 7.3 format. Save it with save(name, 'X', 'Y', '-v7').")
        names = _find_variables(path, {name: shape for name, shape, _ in io.whosmat(file)})
        stored = io.loadmat(file, variable_names=names)
    X, *Y = (stored[name].toarray() if sparse.issparse(stored[name]) else stored[name] for name in names)
    if X.dtype.kind not in "iufb":
        raise InputError(f"X in {path} is not a matrix of real numbers. Save the table as CSV.")
    labels = _labels(path, Y[0]) if Y else None
    if labels is not None and len(labels) != len(X):
        if len(labels) != X.shape[1]:
            raise InputError(f"In {path}, X has {len(X):,} rows, but Y has {len(labels):,} values.")
        notify("X has a column for each value of Y, so its columns were read as rows.")
        X = X.T
    frame = pd.DataFrame(X.astype(X.dtype.newbyteorder("=")), columns=range(1, X.shape[1] + 1))
    return frame_contents(frame if labels is None else frame.assign(Y=labels), {"format": "mat"})


def _find_variables(path: Path, shapes: dict[str, tuple[int, ...]]) -> list[str]:
    X, Y = (next((name for name in spellings if name in shapes), None) for spellings in ("Xx", "Yy"))
    if X is None or len(shapes[X]) != 2:
        raise InputError(f"{path} must hold a matrix X, and its targets as Y; it holds {listed(shapes)}.")
    check_size(*shapes[X])
    return [X, Y] if Y else [X]


def _labels(path: Path, Y: Any) -> list[Any]:
    if Y.size != max(Y.shape):
        raise InputError(f"Y in {path} has the shape {Y.shape}, but it must be one column of targets.")
    if Y.dtype.kind != "O":
        return Y.ravel().tolist()
    return [np.ravel(cell)[0] if np.size(cell) else None for cell in Y.ravel()]  # a cell array
