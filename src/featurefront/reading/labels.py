"""What columns are called where they are shown: from a file of labels, or from the table's own file."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from featurefront.findings.notices import noticing
from featurefront.messages import InputError
from featurefront.reading.contents import Column, Contents, as_cells
from featurefront.reading.formats import read_contents
from featurefront.reading.options import ReadOptions

_KEY = "featurefront.labels"
_LABELS, _UNITS = ("label", "variable label", "field label", "description"), ("unit", "units")


def labels_from(given: Any) -> dict[str, str]:
    """From a mapping, or from the file at a path."""
    if isinstance(given, str | PathLike):
        given = _read(Path(given).expanduser())
    if given is None:
        return {}
    if not hasattr(given, "items") or not all(isinstance(label, str) for _, label in given.items()):
        raise InputError('labels must map columns to text, as in {"bili": "Bilirubin (mg/dL)"}.')
    return {str(name): " ".join(label.split()) for name, label in given.items() if label.strip()}


def _read(path: Path) -> Any:
    """JSON; or a table of names and labels, whose heading may name a column of labels and one of units."""
    if path.suffix.lower() == ".json":
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"The labels in {path} cannot be read: {error}") from error
    with noticing(silent=True):  # its advice would be of options that are the table's
        contents = read_contents(path, ReadOptions(header=False))
    names, *others = (_cells(contents, name) for name in contents.names)
    headed = {cells[0].casefold(): cells for cells in others}
    labels, units = (
        next((headed[each] for each in titles if each in headed), None) for titles in (_LABELS, _UNITS)
    )
    if not others or (len(others) > 1 and not (labels or units)):
        raise InputError(
            f"{path} must have two columns: a column's name, and its label. With more, the first has the "
            "names, and a heading must say 'label' or 'unit'."
        )
    found: dict[str, str] = {}
    rows = list(
        zip(names, labels or (names if units else others[0]), units or [""] * len(names), strict=True)
    )
    for name, label, unit in rows[1:] if labels or units else rows:
        label = f"{label or name} ({unit})" if unit else label
        if found.setdefault(name, label) != label:
            raise InputError(f"{path} has two labels for {name!r}: {found[name]!r} and {label!r}.")
    return found


def _cells(contents: Contents, name: str) -> list[str]:
    column = contents.column(name)
    return [cell.strip() for cell in (column if isinstance(column, Column) else as_cells(column)).cells]


def carrying_labels(frame: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """They are one text, since pandas copies `attrs` at each step."""
    if labels:
        frame.attrs[_KEY] = json.dumps(labels)
    return frame


def labels_carried_by(X: Any) -> dict[str, str]:
    return labels_from(json.loads(X.attrs.get(_KEY, "{}"))) if isinstance(X, pd.DataFrame) else {}
