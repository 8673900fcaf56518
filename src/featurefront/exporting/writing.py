"""Choosing the format by a file's name, and writing the file safely."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from featurefront.exporting.card import card_of
from featurefront.messages import InputError
from featurefront.store.files import check_not_input, check_room, write_files
from featurefront.store.storage import RESULT_FILE, RUN_FILES, result_of, run_folder

_MODULES = {".json": "document", ".sql": "sql", ".xlsx": "workbook", ".html": "calculator"}


def export(run: Any, file: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Write an additive or linear model as a file that predicts without Python, and holds no training row.

    Parameters
    ----------
    run : fitted predictor or selector, Result, or a stored run's folder
    file : path
        Its ending is the format: .json (which `load_model` opens), .sql, .xlsx, or .html for a calculator.
    overwrite : bool
        Whether to replace the file. A run's own files are never replaced.
    """
    path = Path(file).expanduser()
    if path.suffix.lower() not in _MODULES:
        raise InputError(f"The file must end in .json, .sql, .xlsx or .html; got {path.name!r}.")
    result = result_of(run)
    card = card_of(result)
    if path.name.lower() in RUN_FILES and path.with_name(RESULT_FILE).exists():
        raise InputError(f"{path} is one of a run's own files. Choose another name.")
    if result.reading and path.name == result.reading["file"] and path.exists():
        raise InputError(f"{path} has the name of the run's training file. Choose another name.")
    if isinstance(run, str | PathLike):
        check_not_input([path], [Path(run), *(run_folder(run) / name for name in RUN_FILES)])
    check_room(path.parent, [path.name], overwrite)
    writer = import_module(f"featurefront.exporting.{_MODULES[path.suffix.lower()]}")
    write_files(path.parent, {path.name: writer.render(card)})
