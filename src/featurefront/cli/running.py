"""The course of `select` and `fit`: search, estimate, show and store, with no work lost on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from featurefront.cli.pick import picked_again
from featurefront.cli.problem_options import Options, subset_parameters
from featurefront.cli.reading import Reading as ReadingOptions
from featurefront.cli.reading import read
from featurefront.cli.roles import column_and_value, resolve_roles, split_roles
from featurefront.cli.run_options import RunOptions
from featurefront.cli.scheduler import connected
from featurefront.compiling import announcing_compilation
from featurefront.estimators.base import Procedure, with_estimate
from featurefront.estimators.restoring import with_stored_rows
from featurefront.findings.notices import noticing, notify
from featurefront.findings.registry import in_words
from featurefront.messages import InputError
from featurefront.picking.limits import PickLimits
from featurefront.present.saving import save_run
from featurefront.present.showing import print_result
from featurefront.reading import Table, find_column
from featurefront.results.records import Reading
from featurefront.results.result import Result
from featurefront.store.checkpoint import CHECKPOINT_FILE, Checkpoint, check_same_run
from featurefront.store.files import check_not_input, check_room, locked
from featurefront.store.storage import REPORT_FILE, RESULT_FILE, ROWS_FILE, RUN_FILES, load_result
from featurefront.terminal import say
from featurefront.workflow.assessment import Assessment
from featurefront.workflow.nesting import nest
from featurefront.workflow.reruns import UnfitFolds


def run_on_file(
    file: Path,
    target: str,
    reading: ReadingOptions,
    run: RunOptions,
    roles: dict[str, str | None],
    build: Callable[[Any, Callable[[Options], Options]], tuple[Procedure, Any]],
) -> None:
    """`build` gives the procedure and its y. It gets y, and what turns `subset_options` into parameters."""
    limits = PickLimits.of(run.limits).given
    claim = Destination.claimed(run.out, file, run.overwrite, run.resume) if run.out else nullcontext()
    with claim as destination:
        with noticing() as notices:
            table = read(file, reading, target)
            named = resolve_roles(columns := list(table.frame.columns), roles, target)
            X, y, of_rows = split_roles(table.frame, target, named)
            others = [column_and_value(columns, text)[0] for text in named.values()]
            procedure, y = build(
                y,
                partial(
                    subset_parameters, columns=columns, target=find_column(columns, target), roles=others
                ),
            )
        if "max_cost" in limits and procedure.get_params()["costs"] is None:
            raise InputError("--max-cost needs costs: give --cost COLUMN=COST.")
        job = Job(procedure, X, y, of_rows, destination, run.resamples, limits)
        with connected(run.scheduler), announcing_compilation():
            result = job.run(run.estimates, run.keeps_data)
        job.finish(with_reading(result, file, table, named, reading, notices), run.as_json)


@dataclass(frozen=True)
class Destination:
    folder: Path
    resumes: bool

    @classmethod
    @contextmanager
    def claimed(cls, out: Path, file: Path, overwrite: bool, resume: bool) -> Iterator[Self]:
        """Refuse, before any work is done, a folder in which the run could not be stored; else hold it."""
        folder = out.expanduser()
        check_not_input([folder / name for name in (*RUN_FILES, CHECKPOINT_FILE)], [file])
        is_new = not folder.exists()
        try:
            with locked(folder):
                cls._check(folder, overwrite, resume)
                yield cls(folder, resume)
        finally:
            if is_new:
                with suppress(OSError):  # unless it is still empty
                    folder.rmdir()

    @staticmethod
    def _check(folder: Path, overwrite: bool, resume: bool) -> None:
        if (folder / CHECKPOINT_FILE).exists() and not (overwrite or resume):
            raise InputError(
                f"{folder} holds an unfinished run. Go on with --resume, or replace it with --overwrite."
            )
        is_ours = resume and any((folder / name).exists() for name in (CHECKPOINT_FILE, RESULT_FILE))
        check_room(folder, RUN_FILES, overwrite or is_ours)

    def stored_result(self) -> Result | None:
        """The finished run that is to be resumed, if that is what the folder holds."""
        is_finished = (self.folder / RESULT_FILE).exists() and not (self.folder / CHECKPOINT_FILE).exists()
        return load_result(self.folder) if self.resumes and is_finished else None

    def store(self, result: Result) -> None:
        save_run(result, self.folder, overwrite=True)
        if not result.partial:
            (self.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        say(
            f"Stored the result in {self.folder}. Open {self.folder / REPORT_FILE} for the report.",
            stderr=True,
        )
        if result.training_rows:
            is_all = result.command == "fit" and result.formula
            which = "the searched columns" if is_all else "the columns on the front and in the pick"
            say(
                f"{ROWS_FILE} there holds the training rows of {which}, which may be "
                "confidential. --no-data leaves them out.",
                stderr=True,
            )
        if result.partial:
            say("The same command with --resume finishes the run.", stderr=True)


class _BeyondLimits(InputError):
    """The search is whole, but there is nothing to recommend."""


@dataclass
class Job:
    selector: Procedure
    X: Any
    y: Any
    of_rows: dict[str, Any]
    destination: Destination | None
    resamples: int = 0
    limits: dict[str, Any] = field(default_factory=dict)
    is_stored: bool = False
    failure: InputError | None = None

    def run(self, estimates: bool, keeps_data: bool) -> Result:
        """The result; after Ctrl-C, as much of it as there is."""
        if finished := self._finished_earlier():
            return self._completed(finished, estimates, keeps_data)
        folder = self.destination.folder if self.destination else None
        try:
            self.selector._fit(self.X, self.y, folder, **self.of_rows)
            self._pick_within_limits()
            self.selector.complete_result()
            estimate = self._estimate(folder) if estimates else None
            return self.selector.complete_result(data=keeps_data, estimate=estimate)
        except (KeyboardInterrupt, InputError) as error:  # such as a cluster that is lost in the estimate
            if not hasattr(self.selector, "model_") or isinstance(error, _BeyondLimits):
                raise
            self.failure = error if isinstance(error, InputError) else None
            self.selector.result_ = replace(self.selector.result_, partial=True)
            with suppress(_BeyondLimits):  # the front so far may have nothing within them
                self._pick_within_limits()
            return self.selector.complete_result(data=keeps_data)

    def _pick_within_limits(self) -> None:
        if (pick := self.selector.result_.pick)["limits"] != self.limits:
            try:
                self.selector.choose(pick["rule"], **self.limits)
            except InputError as error:
                advice = " With wider limits, --resume takes up this search." * bool(self.destination)
                raise _BeyondLimits(f"{error}{advice}") from None

    def finish(self, result: Result, as_json: bool) -> None:
        try:
            if self.destination and not self.is_stored:
                self.destination.store(result)
        finally:  # a full disk does not cost the answer, nor a closed pipe the stored run
            print_result(result, as_json)
        if result.partial:
            raise self.failure or KeyboardInterrupt

    def _completed(self, stored: Result, estimates: bool, keeps_data: bool) -> Result:
        """A finished run, with the estimate that it lacks, and without rows that are no longer wanted."""
        result = stored
        if self.limits and self.limits != stored.pick["limits"]:
            result = picked_again(stored, self.selector._first_rule(), dict(self.limits))
        stability = result.estimate.get("stability") if result.estimate else None
        lacks_resamples = self.resamples and (not stability or stability["are_folds"])
        if estimates and (not result.estimate or lacks_resamples):
            self.selector.result_ = result  # its seed and its pick are what is assessed
            if estimate := self._estimate(None):
                result = with_estimate(result, estimate)
        if not keeps_data and (result.training_rows or result.predictions is not None):
            has_models = result.formula and result.training_rows
            result = with_stored_rows(result)._without_rows(result) if has_models else result.without_rows()
        self.is_stored = result is stored
        return result

    def _finished_earlier(self) -> Result | None:
        if not self.destination:
            return None
        stored = self.destination.stored_result()
        if stored is None and self.destination.resumes:
            return None
        with noticing(silent=True):  # bad input is refused here, before an earlier checkpoint is dropped
            identity = self.selector._identity(self.selector._pose(self.X, self.y, **self.of_rows))
        if stored is None:
            (self.destination.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
            return None
        check_same_run(self.destination.folder, stored.identity, identity, self.selector._defaults())
        return None if stored.partial else stored

    def _estimate(self, folder: Path | None) -> Assessment | None:
        checkpoint = (
            Checkpoint(folder, self.selector.result_.identity, self.selector._defaults()) if folder else None
        )
        if checkpoint:
            checkpoint.follow_limits(self.limits)
        try:
            return nest(
                self.selector, self.X, self.y, self.of_rows, checkpoint=checkpoint, resamples=self.resamples
            )
        except UnfitFolds as error:
            notify(f"The error on new rows could not be estimated. {error}")
            return None


def with_reading(
    result: Result,
    file: Path,
    table: Table,
    roles: dict[str, str],
    options: ReadingOptions,
    notices: list[Any],
) -> Result:
    """With how its file was read, which a finished run that was resumed already has."""
    if result.reading:
        return result
    declarations = table.declarations(None if result.command == "fit" else result.columns_in_use())
    reading = Reading(
        file=file.name,
        columns=list(table.frame.columns),
        how=table.how,
        declarations=declarations,
        roles=roles,
        options=options,
    )
    return replace(result, reading=reading, notices=[*map(in_words, notices), *result.notices])
