"""featurefront assess"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.cli.reading import Reading, read, reads_tables
from featurefront.cli.run_options import Resamples
from featurefront.cli.scheduler import Scheduler, connected
from featurefront.findings.notices import noticing
from featurefront.messages import InputError
from featurefront.terminal import say

_PROGRESS_FILE = "assessment.npz"


@reads_tables
def assess(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[Path, Argument(help="Its training file.", readable=False)],
    resamples: Resamples = 0,
    resume: Annotated[bool, Option("--resume", help="Go on with an estimate that was cut short.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Estimate how a run's present pick does on new rows, and store that with the run."""
    from featurefront.cli.roles import as_task, split_roles
    from featurefront.compiling import announcing_compilation
    from featurefront.estimators.base import with_estimate
    from featurefront.estimators.restoring import procedure_of
    from featurefront.present.saving import save_run
    from featurefront.present.showing import print_result
    from featurefront.results.describing import hash_data
    from featurefront.store.checkpoint import Checkpoint
    from featurefront.store.files import locked
    from featurefront.store.storage import load_result, run_folder
    from featurefront.workflow.nesting import nest

    load_result(folder)  # a lock would make the folder
    with locked(home := run_folder(folder)):
        result = load_result(folder)
        if result.partial:
            raise InputError("The run is partial. Finish it first: give its command again, with --resume.")
        procedure, roles = procedure_of(result, n_jobs=jobs, verbose=True), result.roles()
        options = result.reading.get("options", {}) if result.reading else {}
        with noticing(silent=True):
            frame = read(
                file, reading | options | {name: each for name, each in reading.items() if each}
            ).frame
            X, y, of_rows = split_roles(frame, result.target, roles)
            if not result.reading:  # saved from Python, where X was some of the file's columns
                X = X.filter(result.feature_names)
            y = as_task(y, result.task)[1] if result.command == "fit" and "event" not in roles else y
            of_rows = of_rows or (
                result.training_rows.of_rows() if result.training_rows and not result.reading else {}
            )
            if (
                tuple(X) != tuple(result.feature_names)
                or hash_data(procedure._pose(X, y, **of_rows)) != result.data_hash
            ):
                raise InputError(
                    f"{file} is not the table that this run was made from, or needs the options that it was "
                    "read with. To judge the model on other rows, use validate."
                )
        if not resume:
            (home / _PROGRESS_FILE).unlink(missing_ok=True)
        identity = result.identity | {
            "settings": result.settings | {"the pick": [result.pick["rule"], result.pick["limits"]]}
        }
        checkpoint = Checkpoint(home, identity, procedure._defaults(), _PROGRESS_FILE)
        with connected(scheduler), announcing_compilation():
            estimate = nest(procedure, X, y, of_rows, checkpoint=checkpoint, resamples=resamples)
        assessed = with_estimate(result, estimate)
        save_run(assessed if result.training_rows else assessed.without_rows(), home, overwrite=True)
        (home / _PROGRESS_FILE).unlink(missing_ok=True)
    say(f"The run in {home} now has this estimate.", stderr=True)
    print_result(assessed, as_json)
