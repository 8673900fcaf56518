"""A file of new rows, read as a run's training file was."""

from collections.abc import Collection
from dataclasses import asdict, replace
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from featurefront.arrays import Masks
from featurefront.audit.shifts import input_of
from featurefront.cli.reading import Reading
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.learners.fitted import IF_NOT_COLLECTED
from featurefront.messages import InputError, listed
from featurefront.model.formula import model_of
from featurefront.model.inputs import TRUTHS, Input
from featurefront.reading.bounds import limits_in
from featurefront.reading.contents import Column
from featurefront.reading.declarations import Declaration, declare
from featurefront.reading.load import Table, open_table, settle_table
from featurefront.reading.numerals import parse_number
from featurefront.reading.options import ReadOptions
from featurefront.results.result import Result
from featurefront.tables.frames import dates_or_gaps, match_columns

_FEWEST_TO_STOP = 3  # rows: one or two odd ones never stop a batch


class ReadRows(NamedTuple):
    frame: pd.DataFrame  # with a gap for each cell that cannot be read
    table: Table
    inputs: list[Input]
    unreadable: dict[str, Masks]  # for each feature that is a number or a date

    @property
    def is_readable(self) -> Masks:
        return ~np.any([np.zeros(len(self.frame), bool), *self.unreadable.values()], axis=0)

    def report_unreadable(self) -> None:
        for each in self.inputs:
            if each.name in self.unreadable and (count := self.unreadable[each.name].sum()):
                cells = pd.Series(self.table.written.get(each.name, self.table.frame[each.name]))
                quoted = {"cells": listed(cells[self.unreadable[each.name]].unique(), 3)}
                facts = {"count": count, "rows": len(cells), "held": f"{each.kind}s", "holds": "other values"}
                is_most = count >= _FEWEST_TO_STOP and count > self.frame[each.name].count()
                notify(Finding("other_type" if is_most else "unreadable_rows", (each.name,), facts, quoted))


class NewRows:
    """With the training file's gaps and kinds of column, beside any that are declared now."""

    def __init__(self, file: Path, reading: Reading, result: Result) -> None:
        kinds = {
            name: {"categorical" if name in result.categorical else "numeric": True}
            for name in result.feature_names
        }
        kinds = {name: own | dict(result.declared_gaps.get(name, {})) for name, own in kinds.items()}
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
        self.names, self.inputs = self._contents.names, _inputs_of(result)

    def check_has_features(self, result: Result, reader: str) -> None:
        header, remedy = pd.DataFrame(columns=self.names), IF_NOT_COLLECTED if result.formula else ""
        match_columns(header, result.feature_names, True, result.picked["features"], reader, remedy)

    def read(self, names: Collection[str], verbatim: Collection[str] = ()) -> "ReadRows":
        """Columns in `verbatim` are copied, and not interpreted."""
        inherited = {**(self._options.inherited or {}), **{name: {"verbatim": True} for name in verbatim}}
        declared = declare(self.names, self._options)
        inputs = [
            each.with_gaps({each.name: asdict(declared[each.name])})
            for each in self.inputs
            if each.name in self.names
        ]
        strays = {each.name: self._stray_words(each, declared[each.name]) for each in inputs}
        for name in filter(strays.__getitem__, strays):  # or else one word could make levels of the numbers
            own = inherited.get(name, {})
            inherited[name] = {**own, "missing": [*own.get("missing", ()), *strays[name]]}
        table = settle_table(self._contents, replace(self._options, inherited=inherited), {*names, *verbatim})
        frame, unreadable = table.frame.copy(deep=False), {}
        for each in inputs:
            if each.kind != "level":
                frame[each.name], unreadable[each.name] = _readable(table, each, strays[each.name])
        return ReadRows(frame, table, inputs, unreadable)

    def _stray_words(self, feature: Input, said: Declaration) -> set[str]:
        """In a column of numbers, the cells that are neither numbers nor gaps."""
        if feature.kind != "number" or self._contents.plain(feature.name):
            return set()
        if not isinstance(column := self._contents.column(feature.name), Column):
            return set()
        known = {*feature.gap_words, *TRUTHS}
        words = {cell for cell in set(column.cells) if not isfinite(parse_number(cell))} - set(column.missing)
        words = {word for word in words if word.casefold() not in known}
        return words - set(limits_in(words)) if said.at_limits else words

    def with_empty_records(self, frame: pd.DataFrame) -> pd.DataFrame:
        """So that row i is the file's record i."""
        if not (places := self._contents.empty_records):
            return frame
        return frame.reindex(np.insert(np.arange(len(frame)), places, -1)).reset_index(drop=True)


def _inputs_of(result: Result) -> list[Input]:
    if result.formula:
        inputs = model_of(result.formula).all_inputs  # a column of two numbers is still read as numbers
        return [
            each
            if each.name in result.categorical or each.kind != "level"
            else replace(each, kind="number", levels=())
            for each in inputs
        ]
    profile = result.training_profile()
    return [
        input_of(name, profile[name]).with_codes(result.codes)
        for name in result.picked["features"]
        if name in profile
    ]


def _readable(table: Table, feature: Input, strays: set[str]) -> tuple[pd.Series, Masks]:
    """A feature's numbers or dates, and the rows in which it has something else."""
    column = table.frame[feature.name]
    if feature.kind == "date":
        if column.dtype.kind == "M":  # the reader has made gaps of whatever was no date
            gaps = table.gap_spellings[feature.name]
            strays = {word for word in gaps if word.casefold() not in feature.gap_words}
            strays -= set(table.declared[feature.name].missing)
        else:
            dates = dates_or_gaps(column)
            is_word = column.astype(str).str.casefold().isin(feature.gap_words)
            return dates, (dates.isna() & column.notna() & ~is_word).to_numpy()
    elif column.dtype.kind in "iuf" and (is_infinite := np.isinf(column.to_numpy(float))).any():
        return column.mask(is_infinite), is_infinite
    is_stray = table.written[feature.name].isin(strays) if strays else np.zeros(len(column), bool)
    return feature.with_gaps_blank(column), is_stray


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
