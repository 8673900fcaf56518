"""A run's folder, with its report if one is wanted."""

import os
from os import PathLike
from pathlib import Path

from featurefront.results.result import Result
from featurefront.store.files import write_files
from featurefront.store.storage import FIGURES_FOLDER, REPORT_FILE, save_result


def save_run(result: Result, folder: str | PathLike[str], overwrite: bool, report: bool) -> None:
    page = {}
    try:
        if report:
            from featurefront.present.report.page import render_page  # only a report waits for Jinja

            page[REPORT_FILE] = render_page(result, os.fspath(folder))
    finally:  # no failure of the page, nor a second Ctrl-C, may cost the search
        save_result(result, folder, overwrite, more_files=page)


def save_again(result: Result, folder: Path) -> None:
    """Over the run that it came from, renewing the report and the figures that were there."""
    kinds = {path.suffix[1:] for path in (folder / FIGURES_FOLDER).glob("front.*")} & {"png", "svg"}
    save_run(result, folder, overwrite=True, report=(folder / REPORT_FILE).exists())
    for kind in kinds:
        from featurefront.present.report.figures import figure_files

        write_files(folder / FIGURES_FOLDER, figure_files(result, kind, dpi=300))
