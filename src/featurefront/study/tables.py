"""The tables of a study, and the problem that each seed makes of them."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import msgspec
import pandas as pd

from featurefront.audit.disguises import gap_codes_in
from featurefront.audit.outcomes import numbers_as_classes
from featurefront.audit.pairing import report_other_order
from featurefront.estimators.selection_problem import SelectionProblem
from featurefront.findings.notices import noticing, notify
from featurefront.messages import InputError, as_list, check_count, listed
from featurefront.reading import find_column
from featurefront.study.contenders import MEASURED, check_labels
from featurefront.study.plan import Settings, TableRecord
from featurefront.study.splitting import split_rows
from featurefront.study.uci import load_uci
from featurefront.tables.frames import as_frame, has_names
from featurefront.targets.classes import Classes


class SplitProblem(NamedTuple):
    """The problem on a seed's training rows, and the rows that it never sees."""

    problem: SelectionProblem
    X_test: pd.DataFrame
    y_test: pd.Series


@dataclass(frozen=True)
class StudyTable:
    name: str
    frame: pd.DataFrame
    target: Classes
    exclude: list[str]
    max_rows: int | None
    credit: str

    def split(self, seed: int, settings: Settings, objectives: Sequence[str] | None = None) -> SplitProblem:
        train, test = split_rows(self.target.labels, seed, self.max_rows)
        y = pd.Series(pd.Categorical(self.target.values), name=self.target.name)
        problem = SelectionProblem(
            self.frame.iloc[train],
            y.iloc[train],
            settings.cv,
            seed,
            n_jobs=1,
            n_neighbors=settings.n_neighbors,
            objectives=objectives or MEASURED,
            exclude=self.exclude or None,
            prepare_on=self.frame if settings.impute_first else None,
        )
        return SplitProblem(problem, self.frame.iloc[test], y.iloc[test])

    def record(self) -> TableRecord:
        return TableRecord(
            rows=len(self.frame),
            features=self.frame.shape[1],
            classes=len(self.target.classes),
            missing_cells=int(self.frame.isna().to_numpy().sum()),
            target=self.target.name,
            exclude=self.exclude,
            max_rows=self.max_rows,
            data_hash=self._hash(),
            credit=self.credit,
            feature_names=list(self.frame.columns),
        )

    def _hash(self) -> str:
        is_categorical = [dtype.kind not in "iufmM" for dtype in self.frame.dtypes]
        digest = hashlib.sha256(repr((list(self.frame.columns), is_categorical)).encode())
        for part in (self.frame, pd.Series(self.target.values)):
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
        return digest.hexdigest()


def as_tables(
    tables: Any, data: str | PathLike[str] | None, exclude: Mapping[str, Any], max_rows: int | None
) -> dict[str, StudyTable]:
    if isinstance(tables, Mapping):
        pairs = [(str(name), table) for name, table in tables.items()]
    elif not hasattr(tables, "shape") and all(isinstance(name, str) for name in as_list(tables)):
        pairs = [(name, name) for name in as_list(tables)]
    else:
        raise InputError("tables must be names of UCI tables, or a dict from a name to (X, y).")
    check_labels("table", [name for name, _ in pairs])
    if not isinstance(exclude, Mapping) or set(exclude) - {name for name, _ in pairs}:
        raise InputError(
            f"exclude must be a dict from some of the tables ({listed(dict(pairs))}) to columns; "
            f"got {exclude!r}."
        )
    if max_rows is not None:
        check_count("max_rows", max_rows)
    loaded = {name: load_uci(table, data) if isinstance(table, str) else table for name, table in pairs}
    return {name: _as_table(name, table, exclude.get(name), max_rows) for name, table in loaded.items()}


def _as_table(name: str, table: Any, exclude: Any, max_rows: int | None) -> StudyTable:
    with prefixing_messages(f"Table {name!r}"):
        if not isinstance(table, tuple | list) or len(table) != 2:
            raise InputError(f"Expected (X, y) or the name of a UCI table; got a {type(table).__name__}.")
        frame = as_frame(table[0])
        report_other_order(table[0], y=table[1])
        excluded = {find_column(frame.columns, column) for column in as_list(exclude)}
        target = Classes.read(table[1], len(frame))
        for finding in (*numbers_as_classes(target), *(gap_codes_in(target) if has_names(table[0]) else ())):
            notify(finding)
        return StudyTable(
            name=name,
            frame=frame,
            target=target,
            exclude=[column for column in frame.columns if column in excluded],
            max_rows=int(max_rows) if max_rows and max_rows < len(frame) else None,
            credit=str(frame.attrs.get("credit", "")),
        )


@contextmanager
def prefixing_messages(prefix: str) -> Iterator[None]:
    """Start each refusal and notice with `prefix`, since a study has many tables. Repeats are dropped."""
    with noticing(silent=True) as findings:
        try:
            yield
        except InputError as error:
            refusal = InputError(f"{prefix}: {error}")
            refusal.finding = error.finding
            raise refusal from error
    for place, finding in enumerate(findings):
        if finding not in findings[:place]:
            has_remedy = "--allow" not in finding.remedy  # a study has no such option
            notify(msgspec.structs.replace(finding, source=prefix), with_remedy=has_remedy)
