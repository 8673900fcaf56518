"""featurefront report"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.messages import check_choice
from featurefront.terminal import say


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    figures: Annotated[
        str | None, Option(metavar="png|svg", help="Also save the figures for print, in DIR/figures.")
    ] = None,
    dpi: Annotated[int, Option(min=30, max=1200, help="The resolution of png figures.")] = 300,
) -> None:
    """Write a stored run's report again: one HTML file, which opens with no network."""
    from featurefront.present.report.page import render_page
    from featurefront.store.files import locked, write_files
    from featurefront.store.storage import REPORT_FILE, load_result, run_folder

    if figures is not None:
        check_choice("--figures", figures, ["png", "svg"])
    home = run_folder(folder)
    with locked(home) if home.is_dir() else nullcontext():
        result = load_result(home if folder.name == REPORT_FILE else folder)
        write_files(home, {REPORT_FILE: render_page(result, str(home))})
    say(home / REPORT_FILE)
    if figures:
        from featurefront.present.report.figures import figure_files

        files = figure_files(result, figures, dpi)
        write_files(home / "figures", files)
        for name in files:
            say(home / "figures" / name)
