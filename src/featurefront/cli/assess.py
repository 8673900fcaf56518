"""featurefront assess"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurefront.cli.reading import Reading, Training, reads_tables
from featurefront.cli.run_options import Resamples
from featurefront.cli.scheduler import Scheduler, connected
from featurefront.messages import InputError
from featurefront.terminal import say


@reads_tables
def assess(
    *,
    folder: Annotated[Path, Argument(metavar="DIR", help="A stored run.", readable=False)],
    file: Annotated[
        Path | None, Argument(help="Its training file, if that has moved.", readable=False)
    ] = None,
    training: Training = None,
    resamples: Resamples = 0,
    resume: Annotated[bool, Option("--resume", help="Go on with an estimate that was cut short.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    jobs: Annotated[int, Option(help="The number of cores to use; -1 is all.")] = -1,
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Estimate how a run's present pick does on new rows, and store that with the run."""
    from featurefront.compiling import announcing_compilation
    from featurefront.estimators.restoring import load_result, stored_plan, training_data
    from featurefront.present.saving import save_again
    from featurefront.present.showing import print_result
    from featurefront.store.checkpoint import ASSESSMENT_FILE, Checkpoint
    from featurefront.store.files import locked
    from featurefront.store.storage import run_folder
    from featurefront.workflow import nesting

    if file and training and file != training:
        raise InputError(f"Name one training file; got {file} and {training}.")
    load_result(folder, rows_if_needed=True)  # a lock would make the folder
    with locked(home := run_folder(folder)):
        if (result := load_result(folder, training=file or training)).partial:
            raise InputError("The run is partial. Finish it first: give its command again, with --resume.")
        result.check_not_updated("An estimate")
        plan = stored_plan(result, jobs, verbose=True)
        switches = {
            name: each for name, each in reading.items() if each is False and name != "skip_bad_lines"
        }
        given = switches | {name: each for name, each in reading.items() if each}
        try:
            data, _ = training_data(plan, result, given)
        except InputError as error:
            raise InputError(f"{error} To judge the model on other rows, use validate.") from error
        identity = plan.identity(data)
        identity["settings"] = result.settings | {"the pick": [result.pick["rule"], result.pick["limits"]]}
        checkpoint = Checkpoint(home / ASSESSMENT_FILE, identity, data, resume)
        with connected(scheduler), announcing_compilation():
            found = nesting.assess(plan, data, result.pick, resamples=resamples, checkpoint=checkpoint)
        assessed = result.with_estimate(*found).stored_in(home)
        save_again(assessed, home)
        (home / ASSESSMENT_FILE).unlink(missing_ok=True)
    say(f"The run in {home} now has this estimate.", stderr=True)
    print_result(assessed, as_json)
