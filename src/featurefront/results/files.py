"""Writing files so that nothing is lost, and so that text stays text in a spreadsheet."""

import glob
import io
import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featurefront.messages import InputError

_SIGNS_OF_DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    RuntimeError,
    OverflowError,
    SyntaxError,
    TokenError,
    BadZipFile,
    zlib.error,
)
_STARTS_OF_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write in the folder {folder}: {cause}.") from error


def check_room(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    """Refuse, before any work is done, a folder that cannot be written or that has these files."""
    with _writing(folder), tempfile.TemporaryFile(dir=folder):
        taken = [folder / name for name in names if (folder / name).exists()]
    if taken and not overwrite:
        raise InputError(
            f"{taken[0]} already exists. Choose another place, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write all the files beside their places, and only then move them in, in order."""
    drafts = {name: folder / f".{name}.{os.getpid()}.draft" for name in contents}
    with _writing(folder):
        for name in contents:
            for left in folder.glob(f".{glob.escape(name)}.*.draft"):  # by a process that was killed
                left.unlink(missing_ok=True)
        try:
            for name, content in contents.items():
                with drafts[name].open("wb") as file:
                    file.write(content.encode() if isinstance(content, str) else content)
                    file.flush()
                    os.fsync(file.fileno())
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)


def json_text(content: object) -> str:
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A stored JSON file, unless it is damaged or from a later release."""
    with _reading(path):
        stored = json.loads(path.read_bytes())
        version = int(stored["format_version"])
    _check_version(path, version, newest)
    return stored


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(f"{path} is damaged, or was not written by featurefront.") from error


def _check_version(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {newest}. "
            "Upgrade featurefront."
        )


def csv_text(table: pd.DataFrame, delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers are left alone.

    >>> print(csv_text(pd.DataFrame({"=a": [-1, 2], "b": ["-x", "y"]})), end="")
    '=a,b
    -1,'-x
    2,y
    """
    safe = table.rename(columns=_as_text)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(place, table.iloc[:, place].astype(object).map(_as_text))
    return safe.to_csv(index=False, sep=delimiter, lineterminator="\n")


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_STARTS_OF_A_FORMULA)
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(str(cell)) else cell


def npz_bytes(version: int, arrays: Mapping[str, Any]) -> bytes:
    stream = io.BytesIO()
    np.savez(stream, format_version=version, allow_pickle=False, **arrays)
    return stream.getvalue()


def read_npz(path: Path, newest: int) -> dict[str, NDArray[Any]]:
    """Stored arrays, unless they are damaged or from a later release."""
    with _reading(path), path.open("rb") as file:
        stored = dict(np.load(file, allow_pickle=False))
        version = int(stored.pop("format_version"))
    _check_version(path, version, newest)
    return stored
