"""Parquet and MATLAB files."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, listed
from featurefront.reading.contents import Contents, frame_contents, optional_reader, reading_as
from featurefront.tables.limits import check_size

_ON_OBJECTS = (
    " The file's strings, tables and other MATLAB objects cannot be read. "
    "Convert X with table2array or double."
)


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
        # SciPy cannot list a file that holds an object, such as a string. It names each one "None".
        with warnings.catch_warnings(action="ignore", category=io.matlab.MatReadWarning):
            stored = io.loadmat(file, variable_names=[*"XxYy", "None"])
            if not stored.keys() & {"X", "x"}:
                stored = io.loadmat(file)
    objects = [name for name, value in stored.items() if isinstance(value, io.matlab.MatlabOpaque)]
    arrays = {name: value for name, value in stored.items() if name[:2] != "__" and name not in objects}
    X, *Y = (
        each.toarray() if sparse.issparse(each) else each
        for each in _find_variables(path, arrays, bool(objects))
    )
    if X.dtype.kind not in "iufb":
        raise InputError(f"X in {path} is not a matrix of real numbers. Save the table as CSV.")
    labels = _labels(path, Y[0]) if Y else None
    if labels is not None and len(labels) != len(X):
        if len(labels) != X.shape[1]:
            raise InputError(f"In {path}, X has {len(X):,} rows, but Y has {len(labels):,} values.")
        notify(Finding("matlab_transposed"))
        X = X.T
    frame = pd.DataFrame(X.astype(X.dtype.newbyteorder("=")), columns=range(1, X.shape[1] + 1))
    return frame_contents(frame if labels is None else frame.assign(Y=labels), {"format": "mat"})


def _find_variables(path: Path, arrays: dict[str, Any], has_objects: bool) -> list[Any]:
    X, Y = (next((arrays[name] for name in names if name in arrays), None) for names in ("Xx", "Yy"))
    if X is None or np.ndim(X) != 2:
        raise InputError(
            f"{path} must hold a matrix X, and its targets as Y; it holds {listed(arrays) or 'no matrix'}."
            + (_ON_OBJECTS if has_objects else "")
        )
    check_size(*np.shape(X))
    if Y is None and has_objects:
        notify(Finding("matlab_objects"))
    return [X] if Y is None else [X, Y]


def _labels(path: Path, Y: Any) -> list[Any]:
    if Y.size != max(Y.shape):
        raise InputError(f"Y in {path} has the shape {Y.shape}, but it must be one column of targets.")
    if Y.dtype.kind != "O":
        return Y.ravel().tolist()
    return [np.ravel(cell)[0] if np.size(cell) else None for cell in Y.ravel()]  # a cell array
