"""featurefront assess"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from featurefront.cli.reading import Reading, read, reads_tables
from featurefront.cli.run_options import Resamples
from featurefront.cli.scheduler import Scheduler, connected
from featurefront.findings.notices import noticing
from featurefront.messages import InputError
from featurefront.terminal import say

if TYPE_CHECKING:
    from featurefront.data.data import Data
    from featurefront.results.result import Result
    from featurefront.workflow.plan import Plan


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
    from featurefront.compiling import announcing_compilation
    from featurefront.estimators.restoring import stored_plan
    from featurefront.present.saving import save_run
    from featurefront.present.showing import print_result
    from featurefront.store.checkpoint import ASSESSMENT_FILE, Checkpoint
    from featurefront.store.files import locked
    from featurefront.store.storage import REPORT_FILE, load_result, run_folder
    from featurefront.workflow import nesting

    load_result(folder)  # a lock would make the folder
    with locked(home := run_folder(folder)):
        if (result := load_result(folder)).partial:
            raise InputError("The run is partial. Finish it first: give its command again, with --resume.")
        plan = stored_plan(result, jobs, verbose=True)
        data = _training_data(plan, result, file, reading)
        identity = plan.identity(data)
        identity["settings"] = result.settings | {"the pick": [result.pick["rule"], result.pick["limits"]]}
        checkpoint = Checkpoint(home / ASSESSMENT_FILE, identity, data, resume)
        with connected(scheduler), announcing_compilation():
            found = nesting.assess(plan, data, result.pick, resamples=resamples, checkpoint=checkpoint)
        assessed = result.with_estimate(*found)
        stored = assessed if result.training_rows is not None else assessed.without_rows()
        save_run(stored, home, overwrite=True, report=(home / REPORT_FILE).exists())
        (home / ASSESSMENT_FILE).unlink(missing_ok=True)
    say(f"The run in {home} now has this estimate.", stderr=True)
    print_result(assessed, as_json)


def _training_data(plan: "Plan", result: "Result", file: Path, reading: Reading) -> "Data":
    """The file, read as it was for the run, if it still is that run's table."""
    from featurefront.cli.roles import as_task, split_roles
    from featurefront.store.identity import is_same_table
    from featurefront.workflow.posing import prepare

    stored_options = result.reading["options"] if result.reading else {}
    with noticing(silent=True):
        frame = read(
            file, reading | stored_options | {name: each for name, each in reading.items() if each}
        ).frame
        X, y, roles = split_roles(frame, result.target, result.roles)
        if not result.reading:  # saved from Python, where X was some of the file's columns
            X = X.filter(result.feature_names)
            if (rows := result.training_rows) is not None:
                roles = {"groups": rows.groups, "order": rows.order, "sample_weight": rows.target.weights}
        if "event" not in result.roles and result.task in ("classes", "numbers"):
            y = as_task(y, result.task)[1]
        if list(X) == result.feature_names:
            data = prepare(plan, X, y, **roles)
            if is_same_table(result.data_hash, data):
                return data
    raise InputError(
        f"{file} is not the table that this run was made from, or needs the options that it was read with. "
        "To judge the model on other rows, use validate."
    )
