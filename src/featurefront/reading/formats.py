"""Which reader a file needs. Its first bytes decide, as names mislead: many an .xls file is text."""

from pathlib import Path

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.reading.arff import is_arff, read_arff
from featurefront.reading.binary import read_matlab, read_parquet
from featurefront.reading.contents import Contents
from featurefront.reading.delimited import read_delimited
from featurefront.reading.options import ReadOptions
from featurefront.reading.packages import PACKAGES, read_package
from featurefront.reading.source import first_bytes, read_source
from featurefront.reading.workbooks import read_workbook

SIGNATURES = {
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
    b"PAR1\x15": "parquet",
    b"MATLAB 5.0": "mat",
    b"MATLAB 7.3": "mat",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD*******LIB": "xport",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
}
SUFFIXES = {".dta": "dta", ".por": "por", ".mat": "mat", ".parquet": "parquet"}  # not all have a signature
USED_BY = {  # the options that only some formats have a use for
    "sheet": ("excel",),
    "header": ("delimited", "excel"),
    "transpose": ("delimited", "excel"),
    "delimiter": ("delimited",),
    "encoding": ("delimited", "arff", "spss", "stata", "sas"),
}


def read_contents(path: Path, options: ReadOptions) -> Contents:
    contents = _read(path, options)
    kind = contents.how["format"]
    for name, formats in USED_BY.items():
        if getattr(options, name) is not None and kind not in formats:
            notify(Finding("option_ignored", facts={"option": name, "file": path.name, "format": kind}))
    return contents


def _read(path: Path, options: ReadOptions) -> Contents:
    kind = _signed(first_bytes(path)) or SUFFIXES.get(path.suffix.lower())
    if kind == "excel":
        return read_workbook(path, options)
    if kind == "parquet":
        return read_parquet(path)
    if kind == "mat":
        return read_matlab(path)
    if kind in PACKAGES:
        return read_package(path, kind, options.encoding)
    source = read_source(path, options.encoding)
    return (read_arff if is_arff(source) else read_delimited)(path, source, options)


def _signed(start: bytes) -> str | None:
    if start.startswith(b"%PDF-"):
        raise InputError("The file is a PDF document. Save the table as CSV.")
    return next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), None)
