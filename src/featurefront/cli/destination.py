"""The folder of --out."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from featurefront.data.data import Data
from featurefront.messages import InputError, counted
from featurefront.present.saving import save_run
from featurefront.results.records import Identity
from featurefront.results.result import Result
from featurefront.store.checkpoint import CHECKPOINT_FILE, Checkpoint
from featurefront.store.files import check_not_input, check_room, locked
from featurefront.store.identity import check_same_run
from featurefront.store.storage import REPORT_FILE, RESULT_FILE, ROWS_FILE, RUN_FILES, load_result
from featurefront.terminal import say

_OF_A_REFITTED_MODEL = (
    " To predict, a model such as k-NN needs the rows of its own columns and no others; the rest serve "
    "another pick."
)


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

    def finished_run(self, identity: Identity, data: Data) -> Result | None:
        """The one that is to be resumed, if that is what the folder holds."""
        if (
            not self.resumes
            or not (self.folder / RESULT_FILE).exists()
            or (self.folder / CHECKPOINT_FILE).exists()
        ):
            return None
        stored = load_result(self.folder)
        check_same_run(self.folder, stored.identity, identity, data)
        return None if stored.partial else stored

    def checkpoint(self, identity: Identity, data: Data) -> Checkpoint:
        return Checkpoint(self.folder / CHECKPOINT_FILE, identity, data, self.resumes)

    def store(self, result: Result, writes_report: bool) -> None:
        save_run(result, self.folder, overwrite=True, report=writes_report)
        if not result.partial:
            (self.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        advice = f" Open {self.folder / REPORT_FILE} for the report." if writes_report else ""
        say(f"Stored the result in {self.folder}.{advice}", stderr=True)
        if result.training_rows:
            columns = counted(result.training_rows.frame.shape[1], "column")
            say(
                f"{ROWS_FILE} there holds the training rows of {columns}, which may be confidential. "
                "Without --data they are left out." + ("" if result.formula else _OF_A_REFITTED_MODEL),
                stderr=True,
            )
        elif not result.formula:
            say(
                "It holds no training row, so to predict, its model is refitted from the training file. Keep "
                "that file, or give --data.",
                stderr=True,
            )
        if result.partial:
            say("The same command with --resume finishes the run.", stderr=True)
