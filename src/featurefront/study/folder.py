"""A study's folder: `study.json` says what is compared, and each run is a file of its own."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from featurefront.messages import InputError, notify
from featurefront.results.files import check_room, json_text, read_versioned, write_files
from featurefront.study.runs import FORMAT_VERSION, Key, Run

Record = dict[str, Any]
_UNCOMPARED = ("credit", "feature_names")  # the names are part of data_hash


@dataclass(frozen=True)
class Plan:
    """All that decides a study's runs, but for their seeds."""

    settings: Record
    tables: dict[str, Record]
    algorithms: dict[str, Record]
    versions: dict[str, str]

    def fingerprint(self, key: Key) -> str:
        """Ties a stored run to the settings, data and algorithm that made it."""
        algorithm = None if key.algorithm is None else self.algorithms[key.algorithm]
        return _digest(json.dumps([self.settings, self._table_digests[key.table], algorithm], sort_keys=True))

    @cached_property
    def _table_digests(self) -> dict[str, str]:
        return {name: _digest(json.dumps(_compared(table))) for name, table in self.tables.items()}

    def narrowed(self, keys: Iterable[Key]) -> "Plan":
        """Without the tables and algorithms that none of these runs has."""
        used = {(key.table, key.algorithm) for key in keys}
        names, labels = {name for name, _ in used}, {label for _, label in used}
        tables = {name: table for name, table in self.tables.items() if name in names}
        algorithms = {label: each for label, each in self.algorithms.items() if label in labels}
        return Plan(self.settings, tables, algorithms, self.versions)

    def differences(self, asked: "Plan") -> list[str]:
        found = _differences("", self.settings, asked.settings)
        for noun, old, new in (
            ("table", self.tables, asked.tables),
            ("algorithm", self.algorithms, asked.algorithms),
        ):
            for name in filter(old.__contains__, new):
                found += _differences(f" of the {noun} {name!r}", old[name], new[name])
        return found


@dataclass
class Folder:
    path: Path
    plan: Plan
    runs: dict[Key, Run]

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = read_versioned(path / "study.json", FORMAT_VERSION)
        parts = [stored.get(name) for name in ("settings", "tables", "algorithms", "versions")]
        if not all(isinstance(part, dict) for part in parts):
            raise InputError(f"{path / 'study.json'} is damaged, or was not written by featurefront.")
        plan = Plan(*map(dict, parts))  # type: ignore[arg-type]
        runs = [_read_run(file, plan) for file in sorted(path.glob("runs/[!.]*.json"))]
        return cls(path, plan, {run.key: run for run in runs})

    @classmethod
    def open(cls, path: Path, asked: Plan, outputs: Iterable[str]) -> Self:
        """Start a folder, or add to one whose stored runs agree with the plan."""
        is_started = (path / "study.json").exists()
        check_room(path, [], overwrite=True)
        if not is_started and (taken := [name for name in ("runs", *outputs) if (path / name).exists()]):
            raise InputError(f"{path} holds {taken[0]} but no study.json. Choose another folder.")
        folder = cls.read(path) if is_started else cls(path, asked, {})
        folder.plan = folder._extended(asked) if folder.runs else asked
        stored = {name: getattr(folder.plan, name) for name in Plan.__annotations__}
        write_files(path, {"study.json": json_text({"format_version": FORMAT_VERSION, **stored})})
        return folder

    def add(self, run: Run) -> None:
        heading = {"format_version": FORMAT_VERSION, "fingerprint": self.plan.fingerprint(run.key)}
        text = json.dumps(heading | run.to_json(), separators=(",", ":"), allow_nan=False)
        write_files(self.path / "runs", {_file_name(run.key): text + "\n"})

    def _extended(self, asked: Plan) -> Plan:
        old = self.plan.narrowed(self.runs)
        if differences := old.differences(asked):
            raise InputError(
                f"{self.path} holds a study with other settings or data: {'; '.join(differences)}. "
                "Choose another folder, or give a changed table or algorithm a new name."
            )
        if changed := _differences("", old.versions, asked.versions):
            notify(f"The study in {self.path} was started with other software: {'; '.join(changed)}.")
        tables, algorithms = _merged(old.tables, asked.tables), _merged(old.algorithms, asked.algorithms)
        return Plan(old.settings, tables, algorithms, old.versions)


def _merged(old: dict[str, Record], new: dict[str, Record]) -> dict[str, Record]:
    """In the new order if that covers everything, so that a kill does not reorder the tables."""
    return new if old.keys() <= new.keys() else old | new


def _compared(record: Record) -> Record:
    return {name: record[name] for name in sorted(record) if name not in _UNCOMPARED}


def _differences(owner: str, old: Record, new: Record) -> list[str]:
    return [
        f"the cells or column names{owner} differ"
        if name == "data_hash"
        else f"{name}{owner} was {old.get(name)!r} and is now {value!r}"
        for name, value in _compared(new).items()
        if old.get(name) != value
    ]


def _read_run(file: Path, plan: Plan) -> Run:
    remedy = "Delete that file, and the study will repeat its run."
    try:
        stored = read_versioned(file, FORMAT_VERSION)
    except InputError as error:
        raise InputError(f"{error} {remedy}" if "damaged" in str(error) else str(error)) from error
    try:
        run = Run.from_json(stored)
        belongs = stored["fingerprint"] == plan.fingerprint(run.key)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged, or belongs to another study. {remedy}") from error
    if not belongs:
        raise InputError(f"{file} was made with other settings or data than study.json says. {remedy}")
    return run


def _file_name(key: Key) -> str:
    """
    >>> _file_name(Key("va", 3, "nsga3")), _file_name(Key("va", 3, None))
    ('va.3.nsga3.json', 'va.3.json')
    """
    parts = [key.table, str(key.seed)] + ([] if key.algorithm is None else [key.algorithm])
    return ".".join(map(_slug, parts)) + ".json"


def _slug(name: str) -> str:
    """Safe on any file system, and different for different names."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:40]
    return safe if safe == name else f"{safe}~{_digest(ascii(name))[:8]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
