"""A run's folder."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from featurefront.messages import InputError
from featurefront.results.files import (
    check_room,
    csv_text,
    json_text,
    npz_bytes,
    read_npz,
    read_versioned,
    write_files,
)
from featurefront.results.result import FORMAT_VERSION, Result
from featurefront.results.rows import ROWS_VERSION, TrainingRows
from featurefront.results.shape import RESULT_SHAPE, first_misfit
from featurefront.results.wording import ENDINGS

RESULT_FILE, ROWS_FILE, REPORT_FILE = "result.json", "rows.npz", "report.html"
RUN_FILES = (RESULT_FILE, "front.csv", ROWS_FILE, REPORT_FILE)


def save_result(
    result: Result,
    folder: str | PathLike[str],
    overwrite: bool = False,
    more_files: Mapping[str, str] | None = None,
) -> None:
    folder = Path(folder).expanduser()
    check_room(folder, RUN_FILES, overwrite)
    files: dict[str, str | bytes] = {**(more_files or {}), "front.csv": csv_text(_front_for_a_sheet(result))}
    if result.training_rows:
        files[ROWS_FILE] = npz_bytes(
            ROWS_VERSION, {**result.training_rows.to_arrays(), "data_hash": result.data_hash}
        )
    write_files(folder, files | {RESULT_FILE: json_text(result.to_json())})
    for name in set(RUN_FILES) - {RESULT_FILE, *files}:
        (folder / name).unlink(missing_ok=True)  # it belongs to the run that was replaced


def _front_for_a_sheet(result: Result) -> pd.DataFrame:
    table = pd.DataFrame(result.subsets())
    return table.assign(
        features=table["features"].map("; ".join),
        on_front=table.index < len(result.front),
        picked=[features == result.picked["features"] for features in table["features"]],
    )


def load_result(folder: str | PathLike[str]) -> Result:
    """Open the folder that `--out` or a selector's `save` wrote."""
    path = Path(folder).expanduser()
    path = path if path.is_file() else path / RESULT_FILE
    stored = read_versioned(path, FORMAT_VERSION)
    if place := first_misfit(stored, RESULT_SHAPE) or _first_contradiction(stored):
        raise InputError(f"{path} is damaged: {place} is missing or malformed.")
    result = Result.from_json(stored)
    return replace(result, training_rows=_load_rows(path.with_name(ROWS_FILE), result))


def _first_contradiction(stored: dict[str, Any]) -> str | None:
    subsets, names = [stored["picked"], *stored["front"]], set(stored["feature_names"])
    is_sound = {
        "front": stored["front"],
        "objectives": all(subset.keys() >= {*stored["objectives"]} for subset in subsets),
        "feature_names": all(names.issuperset(subset["features"]) for subset in subsets),
        "stopped_by": stored["stopped_by"] in ENDINGS,
    }
    return next((place for place, holds in is_sound.items() if not holds), None)


def run_folder(path: str | PathLike[str]) -> Path:
    """A run may be named by its folder, or by a file in it."""
    path = Path(path).expanduser()
    return path.parent if path.is_file() else path


def _load_rows(path: Path, result: Result) -> TrainingRows | None:
    if not path.exists():
        return None
    arrays = read_npz(path, ROWS_VERSION)
    try:
        rows, data_hash = TrainingRows.from_arrays(arrays), arrays["data_hash"].item()
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error} is missing or malformed.") from error
    is_own = data_hash == result.data_hash and set(rows.frame) >= set(result.columns_in_use())
    return rows if is_own else None  # a kill between two files can leave another run's
