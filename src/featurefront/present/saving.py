"""A run's folder, with its report if one is wanted."""

import os
from os import PathLike

from featurefront.results.result import Result
from featurefront.store.storage import REPORT_FILE, save_result


def save_run(result: Result, folder: str | PathLike[str], overwrite: bool, report: bool) -> None:
    page = {}
    try:
        if report:
            from featurefront.present.report.page import render_page  # only a report waits for Jinja

            page[REPORT_FILE] = render_page(result, os.fspath(folder))
    finally:  # no failure of the page, nor a second Ctrl-C, may cost the search
        save_result(result, folder, overwrite, more_files=page)
