"""A path to lines of text."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from featurefront.messages import InputError, suggestion
from featurefront.tables.limits import check_memory
from featurefront.tables.reading.options import option

BLOCK_BYTES = 1 << 24
COPIES_IN_MEMORY = 3  # the bytes, the text and the cells
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SIGNATURES = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"MATLAB 5.0": "a MATLAB file",
    b"MATLAB 7.3": "a MATLAB file",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"%PDF-": "a PDF document",
}


@dataclass(frozen=True)
class Source:
    content: bytes
    encoding: str

    def open(self) -> io.TextIOWrapper:
        """The text from its start, with every kind of line end as a newline."""
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding)


def read_source(path: Path, encoding: str | None) -> Source:
    content = _read_bytes(path)
    for signature, kind in SIGNATURES.items():
        if content.startswith(signature):
            raise InputError(f"{path} is {kind}, not delimited text. Save the table as CSV.")
    if encoding is None:
        # Tables are not prose, and judging them as prose garbles "°C": a sample of one byte leaves
        # the choice to the byte-order mark and to which encoding can decode the whole file.
        match = from_bytes(
            content, steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(
                f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save the table as CSV, or name its "
                f"encoding, such as {option('encoding', 'cp1250')}."
            )
        encoding = match.encoding
    return Source(content, encoding)


def _read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file that holds the table.")
    try:
        check_memory(COPIES_IN_MEMORY * path.stat().st_size)
        content = path.read_bytes()
        return _decompress(content) if content.startswith(b"\x1f\x8b") else content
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
