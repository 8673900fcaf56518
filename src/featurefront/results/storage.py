"""A run's folder."""

from os import PathLike
from pathlib import Path

from featurefront.messages import InputError
from featurefront.results.files import check_room, csv_text, json_text, read_versioned, write_files
from featurefront.results.result import FORMAT_VERSION, Result

RUN_FILES = ("result.json", "front.csv")


def save_result(result: Result, folder: str | PathLike[str], overwrite: bool = False) -> None:
    folder = Path(folder).expanduser()
    check_room(folder, RUN_FILES, overwrite)
    front = result.front.assign(
        features=result.front["features"].map("; ".join),
        picked=[features == result.picked["features"] for features in result.front["features"]],
    )
    write_files(folder, {"front.csv": csv_text(front), "result.json": json_text(result.to_json())})


def load_result(folder: str | PathLike[str]) -> Result:
    """Open the folder that `--out` or a selector's `save` wrote."""
    path = Path(folder).expanduser()
    path = path if path.is_file() else path / "result.json"
    stored = read_versioned(path, FORMAT_VERSION)
    try:
        return Result.from_json(stored)
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error} is missing or malformed.") from error
