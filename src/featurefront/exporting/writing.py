"""Choosing the format by a file's name, and writing the file safely."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from featurefront.exporting.card import card_of
from featurefront.messages import InputError
from featurefront.reading.labels import labels_from
from featurefront.results.labelling import labelled
from featurefront.store.files import write_files
from featurefront.store.outputs import check_output
from featurefront.store.storage import result_of

_MODULES = {".json": "document", ".sql": "sql", ".xlsx": "workbook", ".html": "calculator"}


def export(run: Any, file: str | PathLike[str], *, labels: Any = None, overwrite: bool = False) -> None:
    """Write an additive or linear model as a file that predicts without Python, and holds no training row.

    Parameters
    ----------
    run : fitted predictor or selector, Result, or a stored run's folder
    file : path
        Its ending is the format: .json (which `load_model` opens), .sql, .xlsx, or .html for a calculator.
    labels : dict, path or None
        What to call the columns in this file, beside any labels that the run has.
    overwrite : bool
        Whether to replace the file. A run's own files and its training file are never replaced.
    """
    path = Path(file).expanduser()
    if path.suffix.lower() not in _MODULES:
        raise InputError(f"The file must end in .json, .sql, .xlsx or .html; got {path.name!r}.")
    result = result_of(run)
    card = card_of(labelled(result, labels_from(labels)))
    check_output(
        path, result, overwrite, [Path(each) for each in (run, labels) if isinstance(each, str | PathLike)]
    )
    writer = import_module(f"featurefront.exporting.{_MODULES[path.suffix.lower()]}")
    write_files(path.parent, {path.name: writer.render(card)})
