"""The course of `select` and `fit`: search, estimate, show and store, with no work lost on the way."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from featurefront.cli.destination import Destination
from featurefront.cli.problem_options import Options, subset_parameters
from featurefront.cli.reading import Reading as ReadingOptions
from featurefront.cli.reading import for_training, read
from featurefront.cli.run_options import RunOptions
from featurefront.cli.scheduler import connected
from featurefront.compiling import announcing_compilation
from featurefront.data.data import Data
from featurefront.findings.finding import Finding
from featurefront.findings.notices import noticing, notify, stopping
from featurefront.messages import InputError
from featurefront.picking.limits import PickLimits
from featurefront.present.showing import print_result
from featurefront.reading import Table, find_column
from featurefront.reading.labels import labels_from
from featurefront.results.labelling import labelled
from featurefront.results.records import Reading
from featurefront.results.result import Result
from featurefront.store.checkpoint import Checkpoint
from featurefront.workflow.completing import columns_to_store, completed, to_store
from featurefront.workflow.nesting import assess
from featurefront.workflow.picks import fit, pick, pick_stored, reopened
from featurefront.workflow.plan import Plan
from featurefront.workflow.posing import prepare
from featurefront.workflow.reruns import UnfitFolds
from featurefront.workflow.roles import column_and_value, resolve_roles, split_roles, with_own_weights
from featurefront.workflow.searching import Interrupted, Run


def run_on_file(
    file: Path,
    target: str,
    reading: ReadingOptions,
    options: RunOptions,
    roles: dict[str, str | None],
    subsets: Options,
    build: Callable[[Any, Options, list[str]], tuple[Plan, Any]],
) -> None:
    """`build` gives the plan and its y. It gets y, `subsets` as parameters, and the file's columns."""
    reading, accept = for_training(reading), options.parameters["accept"]
    limits, out, labels = PickLimits.of(options.limits), options.out, labels_from(options.labels)
    with (
        Destination.claimed(out, file, options.overwrite, options.resume)
        if out
        else nullcontext() as destination
    ):
        with connected(options.scheduler), announcing_compilation(), noticing() as findings:
            with stopping(accept, unused=subsets["exclude"] or ()):
                table = read(file, reading, target)
            with stopping(accept):
                if "sampling_weight" not in (accept or ()):
                    roles = with_own_weights(roles, table, target, subsets)
                named = resolve_roles(columns := list(table.frame.columns), roles, target)
                X, y, of_rows = split_roles(table.frame, target, named)
                others = list(dict.fromkeys(column_and_value(columns, text)[0] for text in named.values()))
                target = find_column(columns, target)
                plan, y = build(y, subset_parameters(subsets, columns, target, others), columns)
                if limits.max_cost is not None and plan.subsets.costs is None:
                    raise InputError("--max-cost needs costs: give --cost COLUMN=COST.")
                course = Course(plan, prepare(plan, X, y, **of_rows), options, limits, destination)
            if stored := course.finished_run():
                if "positive" not in stored.data and "positive" in course.data.target.facts():
                    plan = replace(plan, finds_positive=False)  # the run keeps its positive class
                    with noticing(silent=True):
                        course = replace(course, data=prepare(plan, X, y, **of_rows))
                result, failure = course.extended(stored, table, _unless_a_pipe(file)), None
            else:
                run, failure = course.new_run()
                declared = table.declarations([*columns_to_store(run), target, *others])
                how = Reading(
                    file=file.name,
                    columns=columns,
                    how=table.how,
                    declarations=declared,
                    roles=named,
                    options=reading,
                )
                run = run.with_result(reading=how, findings=findings, training_path=_unless_a_pipe(file))
                try:
                    result = to_store(run, bool(options.keeps_data))
                except KeyboardInterrupt as interrupt:  # the spare models are not worth the answer
                    result, failure = to_store(run, bool(options.keeps_data), fits_spares=False), interrupt
        result = labelled(result, labels, table.labels)
        try:
            if destination and result is not stored:
                destination.store(result := result.stored_in(destination.folder), options.writes_report)
        finally:  # a full disk does not cost the answer, nor a closed pipe the stored run
            print_result(result, options.as_json, out)
        if failure:
            raise failure


def _unless_a_pipe(file: Path) -> Path | None:
    """A pipe cannot be read again."""
    return path if (path := file.expanduser().absolute()).is_file() else None


class _BeyondLimits(InputError):
    """The search is whole, but there is nothing to recommend."""


@dataclass(frozen=True)
class Course:
    plan: Plan
    data: Data
    options: RunOptions
    limits: PickLimits
    destination: Destination | None

    def finished_run(self) -> Result | None:
        identity = self.plan.identity(self.data)
        return self.destination.finished_run(identity, self.data) if self.destination else None

    def new_run(self) -> tuple[Run, BaseException | None]:
        """The run, or as much of it as there is; and what cut it short."""
        identity, run = self.plan.identity(self.data), None
        checkpoint = self.destination.checkpoint(identity, self.data) if self.destination else None
        try:
            run = fit(self.plan, self.data, checkpoint)
            run = self._within_limits(run)
            run = completed(run)
            if self.options.estimates:
                run = replace(run, result=self._estimated(run.result, checkpoint))
            return run, None
        except (KeyboardInterrupt, InputError) as error:  # such as a cluster that is lost in the estimate
            run = error.run if isinstance(error, Interrupted) else run
            if run is None or isinstance(error, _BeyondLimits):
                raise
            run = run.with_result(partial=True)
            with suppress(_BeyondLimits):  # the front so far may have nothing within them
                run = self._within_limits(run)
            return run, error

    def _within_limits(self, run: Run) -> Run:
        if run.result.pick["limits"] == self.limits.given:
            return run
        try:
            return pick(run, run.result.pick["rule"], self.limits)
        except InputError as error:
            advice = " With wider limits, --resume takes up this search." if self.destination else ""
            raise _BeyondLimits(f"{error}{advice}") from None

    def extended(self, result: Result, table: Table, path: Path | None) -> Result:
        """A finished run, with the estimate that it lacks, and with or without rows if that was asked for."""
        has_rows = result.training_rows is not None
        if self.data.grouped_by and self.data.grouped_by != result.data.get("grouped_by"):
            # Its estimate had one person's rows on both sides of a split.
            result = replace(result, estimate=None, outdated_estimate=None, predictions=None)
        if self.limits.given and self.limits.given != result.pick["limits"]:
            at_hand = result if has_rows else result.with_rows(self.data, table)
            result = pick_stored(at_hand, self.plan.rule, self.limits, lambda: self.plan)
            result = result if has_rows else result.without_rows()
        stability = result.estimate.get("stability") if result.estimate else None
        lacks_resamples = self.options.resamples and (not stability or stability["are_folds"])
        if self.options.estimates and (not result.estimate or lacks_resamples):
            result = self._estimated(result, None)
        if path and not (result.training_path and path.resolve() == result.training_path.resolve()):
            result = replace(result, training_path=path)
        if self.options.keeps_data in (None, has_rows):
            return result
        at_hand = result if has_rows else result.with_rows(self.data, table)
        return to_store(reopened(self.plan, at_hand), keeps_rows=not has_rows)

    def _estimated(self, result: Result, checkpoint: Checkpoint | None) -> Result:
        if checkpoint:
            checkpoint.follow_limits(self.limits.given)
        try:
            found = assess(
                self.plan, self.data, result.pick, resamples=self.options.resamples, checkpoint=checkpoint
            )
        except UnfitFolds as error:
            notify(Finding("no_estimate", quoted={"cause": str(error)}))
            return result
        return result.with_estimate(*found)
