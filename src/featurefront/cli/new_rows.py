"""A file of new rows, read as a run's training file was."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featurefront.cli.reading import Reading
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.reading.load import Table, open_table, settle_table
from featurefront.reading.options import ReadOptions
from featurefront.results.result import Result


class NewRows:
    """With the training file's gaps and kinds of column, beside any that are declared now."""

    def __init__(self, file: Path, reading: Reading, result: Result) -> None:
        kinds = {
            name: {"categorical" if name in result.categorical else "numeric": True}
            for name in result.feature_names
        }
        trained: Any = result.reading or {"how": {}, "declarations": kinds}  # a run saved from Python
        if reading.get("transpose") is None:
            reading = reading | {"transpose": trained["how"].get("transpose")}
        self._options = ReadOptions(
            **reading, inherited=trained["declarations"], expects_header=trained["how"].get("header", True)
        )
        self._contents = open_table(file, self._options)
        if (
            "columns" in trained
            and self._contents.how.get("header", trained["how"].get("header", True)) is False
        ):
            self._contents = self._contents.renamed(
                _by_position(self._contents.names, trained["columns"], result.target)
            )
        self.names = self._contents.names

    def read(self, names: Collection[str], verbatim: Collection[str] = ()) -> Table:
        """Columns in `verbatim` are copied, and not interpreted."""
        inherited = {**(self._options.inherited or {}), **{name: {"verbatim": True} for name in verbatim}}
        options = replace(self._options, inherited=inherited)
        return settle_table(self._contents, options, {*names, *verbatim})

    def with_empty_records(self, frame: pd.DataFrame) -> pd.DataFrame:
        """So that row i is the file's record i."""
        if not (places := self._contents.empty_records):
            return frame
        return frame.reindex(np.insert(np.arange(len(frame)), places, -1)).reset_index(drop=True)


def _by_position(present: list[str], columns: list[str], target: str) -> list[str]:
    """The training file's names for the columns of a file that has none."""
    if len(present) == len(columns):
        return columns
    if len(present) != len(columns) - 1:
        raise InputError(
            "The file has no header, so columns are matched by position. The training file had "
            f"{len(columns)}, the target among them, and this one has {len(present)}."
        )
    notify(Finding("target_absent", (target,)))
    return [name for name in columns if name != target]
