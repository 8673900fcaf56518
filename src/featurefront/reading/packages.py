"""The files of statistical packages, with their value labels and their own kinds of missing value."""

import datetime
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurefront.reading.contents import (
    Column,
    Contents,
    as_cells,
    cell_text,
    frame_contents,
    optional_reader,
    reading_as,
)
from featurefront.tables.limits import check_size

PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_package(path: Path, kind: str, encoding: str | None) -> Contents:
    pyreadstat = optional_reader("pyreadstat", "stats", path)
    read = getattr(pyreadstat, f"read_{kind}")
    settings: dict[str, Any] = {} if kind == "por" else {"encoding": encoding}
    if kind not in ("por", "xport"):
        settings["user_missing"] = True
    if kind == "sas7bdat" and (catalog := path.with_suffix(".sas7bcat")).exists():
        with reading_as("a SAS catalog", catalog):
            formats = pyreadstat.read_sas7bcat(catalog, encoding)[1].value_labels
    else:
        formats = {}
    with reading_as(f"a file of {PACKAGES[kind]}", path):
        about = read(path, metadataonly=True, **settings)[1]
        check_size(about.number_rows or 0, about.number_columns)
        frame, about = read(path, **settings)
        if times := [name for name in frame if _holds_times(frame[name])]:
            # pyreadstat makes times of day of them, which wrap at 24 hours.
            counts, own = read(path, usecols=times, disable_datetime_conversion=True, **settings)
            frame[times] = counts[times].map(_seconds) if kind == "dta" else counts[times]
            about.missing_ranges |= own.missing_ranges
    labels = {name: formats.get(label, {}) for name, label in about.variable_to_label.items()}
    labels |= about.variable_value_labels
    contents = frame_contents(frame, {"format": PACKAGES[kind].lower()})
    singles = {name for name, stored in about.readstat_variable_types.items() if stored == "float"}
    singles -= set(times)
    stored_names = dict(zip(contents.names, frame.columns, strict=True))

    def column(name: str) -> Column | pd.Series:
        stored = stored_names[name]
        tags, ranges = about.missing_user_values.get(stored, []), about.missing_ranges.get(stored, [])
        is_single = stored in singles
        if tags or ranges or labels.get(stored):
            values = frame[stored].rename(name)
            return _annotated(
                _as_single(values) if is_single else values, labels.get(stored, {}), tags, ranges
            )
        own = contents.column(name)
        return _as_single(own) if is_single and isinstance(own, pd.Series) else own

    titles = {name: about.column_names_to_labels.get(stored) for name, stored in stored_names.items()}
    titles = {name: title for name, title in titles.items() if title and title != name}
    return replace(contents, column=column, labels=titles)


def _holds_times(values: pd.Series) -> bool:
    return values.dtype == object and isinstance(values.get(values.first_valid_index()), datetime.time)


def _seconds(milliseconds: Any) -> Any:
    return milliseconds if isinstance(milliseconds, str) else milliseconds / 1000


def _as_single(values: pd.Series) -> pd.Series:
    """Stata's floats arrive as doubles, in which 99.9 is 99.90000152587891."""
    if values.dtype.kind == "f":
        return values.astype(np.float32)
    return values.map(lambda value: float(str(np.float32(value))) if isinstance(value, float) else value)


def _annotated(values: pd.Series, labels: dict[Any, str], tags: list[str], ranges: list[Any]) -> Column:
    """Tagged missing values are spelled as Stata and SAS show them: .a, .B"""
    if tags:
        values = values.map(lambda value: f".{value}" if value in tags else value)
    # New rows may have a declared code that these lack.
    ends = [span[end] for span in ranges for end in ("lo", "hi") if span[end] not in (-np.inf, np.inf)]
    known = dict.fromkeys([*values.dropna().unique(), *ends, *labels])
    in_range = [value for value in known if _is_in(value, ranges)]
    missing = (*(f".{tag}" for tag in tags), *(cell_text(value)[0] for value in in_range))
    uses = Counter(label.strip() for label in labels.values())
    meanings = {cell_text(code)[0]: label.strip() for code, label in labels.items() if label.strip()}
    distinct = {code: label if uses[label] == 1 else f"{label} ({code})" for code, label in meanings.items()}
    return replace(as_cells(values), labels=distinct, missing=missing)


def _is_in(value: Any, ranges: list[Any]) -> bool:
    is_comparable = isinstance(value, str | int | float)  # dates are not
    spans = [span for span in ranges if isinstance(span["lo"], str) == isinstance(value, str)]
    return is_comparable and any(span["lo"] <= value <= span["hi"] for span in spans)
