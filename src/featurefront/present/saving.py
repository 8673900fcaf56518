"""A run's folder, with its report."""

import os
from os import PathLike

from featurefront.results.result import Result
from featurefront.store.storage import REPORT_FILE, save_result


def save_run(result: Result, folder: str | PathLike[str], overwrite: bool) -> None:
    from featurefront.present.report.page import render_page  # only a run that is saved waits for Jinja

    page = {}
    try:
        page[REPORT_FILE] = render_page(result, os.fspath(folder))
    finally:  # no failure of the page, nor a second Ctrl-C, may cost the search
        save_result(result, folder, overwrite, more_files=page)
