"""featurefront update"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.cli.reading import Reading, reads_tables
from featurefront.cli.run_options import Absent, Accept, Censored, Event, Exposure
from featurefront.messages import InputError


@reads_tables
def update(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[Path, Argument(help="The new site's rows, with their outcome.", readable=False)],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the updated run.")],
    event: Event = None,
    censored: Censored = None,
    exposure: Exposure = None,
    absent: Absent = None,
    accept: Accept = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a run that is stored in --out.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    reading: Reading,
) -> None:
    """Recalibrate a run's model on a new site's rows, as a new run. The first is not changed."""
    from featurefront.cli.destination import Destination
    from featurefront.cli.outcomes import rows_with_outcomes
    from featurefront.estimators import updating
    from featurefront.estimators.restoring import load_result
    from featurefront.present.showing import print_result
    from featurefront.store.storage import run_folder
    from featurefront.workflow.updating import check_updatable

    result, home = load_result(folder, rows_if_needed=True).without(absent or []), run_folder(folder)
    if out.expanduser().exists() and out.expanduser().samefile(home):
        raise InputError("--out must name another folder, since the first run is to stay as it is.")
    check_updatable(result)
    with Destination.claimed(out, file, overwrite, resume=False) as destination:
        X, y, roles, _, findings = rows_with_outcomes(
            file, reading, result, accept, event, censored, exposure
        )
        result = updating.update(result, X, y, accept=accept, **roles)
        result.updates[-1].update(folder=home.resolve().name, file=file.name)
        accepted = [each for each in findings if each.action == "accepted"]
        destination.store(
            result := replace(result, findings=[*result.findings, *accepted]), writes_report=True
        )
    print_result(result, as_json)
