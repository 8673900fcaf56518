"""A run's folder, with its report."""

from os import PathLike

from featurefront.results.result import Result
from featurefront.results.storage import save_result


def save_run(result: Result, folder: str | PathLike[str], overwrite: bool) -> None:
    save_result(result, folder, overwrite)
