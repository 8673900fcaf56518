"""featurefront export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.cli.run_options import Absent, Labels
from featurefront.terminal import say


def export(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    out: Annotated[Path, Option(metavar="FILE", help="The .json, .sql, .xlsx or .html file to write.")],
    labels: Labels = None,
    absent: Absent = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a run's model as JSON, SQL, a workbook or a calculator page, to predict without Python."""
    from featurefront.exporting import writing
    from featurefront.store.storage import load_result

    writing.export(
        load_result(folder).without(absent) if absent else folder, out, labels=labels, overwrite=overwrite
    )
    say(f"Wrote {out}.", stderr=True)
