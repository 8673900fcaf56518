"""Writing files so that nothing is lost, and reading them so that damage is refused."""

import io
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any, NoReturn, TypeVar
from zipfile import BadZipFile

import filelock
import msgspec
import numpy as np

from featurefront.arrays import State
from featurefront.messages import InputError

Record = TypeVar("Record")

_SIGNS_OF_DAMAGE = (
    ValueError,
    LookupError,
    AttributeError,
    TypeError,
    EOFError,
    RuntimeError,
    OverflowError,
    SyntaxError,
    TokenError,
    msgspec.MsgspecError,
    BadZipFile,
    zlib.error,
)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        if (name := Path(error.filename2 or error.filename or folder)).parent == folder and name.is_file():
            raise InputError(f"Cannot replace {name}: {cause}. Is it open in another program?") from error
        raise InputError(f"Cannot write in the folder {folder}: {cause}.") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's one writer. The system releases the lock of a process that is killed."""
    with writing(folder):
        path = folder.resolve() / ".lock"
        lock = filelock.FileLock(path, timeout=0, is_singleton=True)  # so that a holder can take it again
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"{folder} is being written by another featurefront process. Wait for it to end, or choose "
                "another folder."
            ) from None
    try:
        if lock.lock_counter == 1:
            for left in folder.glob(".*.[0-9]*.draft"):  # by a writer that was killed
                left.unlink(missing_ok=True)
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows deletes it on release
                path.unlink()
        lock.release()


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Links, and other spellings of one path, count as the same file."""
    existing = [each for each in map(Path.expanduser, inputs) if each.exists()]
    for output in filter(Path.exists, outputs):
        if any(map(output.samefile, existing)):
            raise InputError(f"Writing {output} would replace the input. Choose another place.")


def check_room(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    """Refuse, before any work is done, a folder that cannot be written or that has these files."""
    with writing(folder), tempfile.TemporaryFile(dir=folder):
        taken = [folder / name for name in names if (folder / name).exists()]
    if taken and not overwrite:
        raise InputError(
            f"{taken[0]} already exists. Choose another place, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


def write_files(
    folder: Path, contents: Mapping[str, str | bytes | Iterable[str]], outdated: Iterable[str] = ()
) -> None:
    """Write all the files beside their places. Only then delete the outdated, and move them in, in order."""
    drafts = {name: folder / f".{name}.{os.getpid()}.draft" for name in contents}
    with writing(folder):
        try:
            for name, content in contents.items():
                with drafts[name].open("wb") as file:
                    for part in [content] if isinstance(content, str | bytes) else content:
                        file.write(part.encode() if isinstance(part, str) else part)
                    file.flush()
                    os.fsync(file.fileno())
            for path in filter(Path.exists, map(folder.joinpath, outdated)):
                path.unlink()
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)


def json_text(content: object) -> str:
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def parse_json(text: str | bytes) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    return json.loads(text, parse_constant=refuse)


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A stored JSON file, unless it is damaged or from a later release."""
    with reading(path):
        stored = parse_json(path.read_bytes())
        _check_version(path, stored["format_version"], newest)
    return stored


def checked(stored: Any, record: type[Record], path: Path) -> Record:
    """`stored` itself, with any keys that the record leaves open, if it has the record's form."""
    try:
        msgspec.convert(stored, record)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        raise InputError(f"{path} is damaged: {place.strip('`$.') or 'it'} is malformed. {cause}.") from error
    return stored


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with the file's content is a refusal of that file."""
    try:
        yield
    except InputError:
        raise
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
    if version < 1:
        raise ValueError(version)


def npz_bytes(version: int, arrays: Mapping[str, Any]) -> bytes:
    stream = io.BytesIO()
    np.savez(stream, format_version=version, allow_pickle=False, **arrays)
    return stream.getvalue()


def read_npz(path: Path, newest: int) -> tuple[State, int]:
    """Stored arrays and their version, unless they are damaged or from a later release."""
    with reading(path), path.open("rb") as file:
        stored = dict(np.load(file, allow_pickle=False))
        _check_version(path, version := int(stored.pop("format_version")), newest)
    return stored, version
