"""Writing files so that nothing is lost, and so that text stays text in a spreadsheet."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from featurefront.messages import InputError

_STARTS_OF_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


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
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format_version"] > newest
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or was not written by featurefront.") from error
    if is_newer:
        raise InputError(
            f"{path} has format version {stored['format_version']}, and this release reads up to {newest}. "
            "Upgrade featurefront."
        )
    return stored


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
    return "'" + cell if isinstance(cell, str) and cell.startswith(_STARTS_OF_A_FORMULA) else cell
