"""A path to lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError, option, suggestion
from featurefront.tables.limits import check_memory

BLOCK_BYTES = 1 << 24
COPIES_IN_MEMORY = 3  # the bytes, the text and the cells
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Source:
    content: bytes
    encoding: str
    n_lines: int

    @property
    def name(self) -> str:
        return self.encoding.replace("_", "-")

    def open(self) -> io.TextIOWrapper:
        """The text from its start, with every kind of line end as a newline."""
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding)


def read_source(path: Path, encoding: str | None) -> Source:
    content = _read_bytes(path)
    if encoding is None:
        # Tables are not prose, and judging them as prose garbles "°C": a sample of one byte leaves
        # the choice to the byte-order mark and to which encoding can decode the whole file.
        match = from_bytes(
            content, steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(
                f"{path} is in no known format, and not text in UTF-8, UTF-16 or Windows-1252. Save the "
                f"table as CSV, or name its encoding, such as {option('encoding', 'cp1250')}."
            )
        source = Source(content, match.encoding, _count_lines(path, content, match.encoding))
        if source.encoding == "cp1252":
            notify(Finding("guessed_encoding"))
        return source
    return Source(content, encoding, _count_lines(path, content, encoding))


def _count_lines(path: Path, content: bytes, encoding: str) -> int:
    """Decodes the whole file, and so refuses one that is not text in this encoding."""
    count = 1
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding)
        while block := text.read(1 << 20):
            if "\0" in block:
                line = count + block.count("\n", 0, block.index("\0"))
                raise InputError(
                    f"Line {line} of {path} holds a NUL character, so the file is damaged or not text. If it "
                    f"is UTF-16 without a byte-order mark, use {option('encoding', 'utf-16-le')}."
                )
            count += block.count("\n")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding!r} ({error}). Name its encoding, such as "
            f"{option('encoding', 'cp1252')}."
        ) from None
    return count


def first_bytes(path: Path) -> bytes:
    if path.is_fifo():  # what is read from a pipe is gone, so a pipe is taken for text
        return b""
    with _opening(path), path.open("rb") as file:
        return file.read(32)


def _read_bytes(path: Path) -> bytes:
    with _opening(path):
        check_memory(COPIES_IN_MEMORY * path.stat().st_size)
        content = path.read_bytes()
        return _decompress(content) if content.startswith(b"\x1f\x8b") else content


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file that holds the table.")
    try:
        yield
    except FileNotFoundError:
        neighbours = (entry.name for entry in path.parent.glob("*"))
        raise InputError(f"There is no file {path}.{suggestion(path.name, neighbours)}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _decompress(packed: bytes) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(packed)) as stream:
        while unpacked.write(stream.read(BLOCK_BYTES)):
            check_memory(COPIES_IN_MEMORY * unpacked.tell())
    return unpacked.getvalue()
