"""A study's folder: `study.json` says what is compared, and each run is a file of its own."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import msgspec
from msgspec.structs import replace

from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.store.files import check_room, json_text, read_versioned, write_files
from featurefront.study.plan import Plan, digest
from featurefront.study.runs import FORMAT_VERSION, Key, Run

_Record = TypeVar("_Record")


@dataclass
class Folder:
    path: Path
    plan: Plan
    runs: dict[Key, Run]

    @classmethod
    def read(cls, path: Path) -> Self:
        plan = read_plan(path)
        runs = [_read_run(file, plan) for file in sorted(path.glob("runs/[!.]*.json"))]
        return cls(path, plan, {run.key: run for run in runs})

    @classmethod
    def open(cls, path: Path, asked: Plan, outputs: Iterable[str]) -> Self:
        """Start a folder, or add to one whose stored runs agree with the plan. The caller holds its lock."""
        is_started = (path / "study.json").exists()
        check_room(path, [], overwrite=True)
        if not is_started and (taken := [name for name in ("runs", *outputs) if (path / name).exists()]):
            raise InputError(f"{path} holds {taken[0]} but no study.json. Choose another folder.")
        folder = cls.read(path) if is_started else cls(path, asked, {})
        folder.plan = folder._extended(asked) if folder.runs else asked
        stored = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(folder.plan)}
        write_files(path, {"study.json": json_text(stored)})
        return folder

    def add(self, run: Run) -> None:
        heading = {"format_version": FORMAT_VERSION, "fingerprint": self.plan.fingerprint(run.key)}
        text = json.dumps(heading | msgspec.to_builtins(run), separators=(",", ":"), allow_nan=False)
        write_files(self.path / "runs", {_file_name(run.key): text + "\n"})

    def _extended(self, asked: Plan) -> Plan:
        old = self.plan.narrowed(self.runs)
        if differences := old.differences(asked):
            raise InputError(
                f"{self.path} holds a study with other settings or data: {'; '.join(differences)}. "
                "Choose another folder, or give a changed table or algorithm a new name."
            )
        if changed := {
            name: [old.versions.get(name), version]
            for name, version in sorted(asked.versions.items())
            if old.versions.get(name) != version
        }:
            notify(Finding("other_software", facts={"folder": str(self.path), "versions": changed}))
        tables, algorithms = _merged(old.tables, asked.tables), _merged(old.algorithms, asked.algorithms)
        return replace(old, tables=tables, algorithms=algorithms)


def read_plan(path: Path) -> Plan:
    file = path / "study.json"
    try:
        return msgspec.convert(read_versioned(file, FORMAT_VERSION), Plan)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{file} is damaged, or is from a later release: {error}.") from error


def _merged(old: dict[str, _Record], new: dict[str, _Record]) -> dict[str, _Record]:
    """In the new order if that covers everything, so that a kill does not reorder the tables."""
    return new if old.keys() <= new.keys() else old | new


def _read_run(file: Path, plan: Plan) -> Run:
    remedy = "Delete that file, and the study will repeat its run."
    try:
        stored = read_versioned(file, FORMAT_VERSION)
    except InputError as error:
        raise InputError(f"{error} {remedy}" if "damaged" in str(error) else str(error)) from error
    try:
        run = msgspec.convert(stored, Run)
        belongs = stored["fingerprint"] == plan.fingerprint(run.key)
    except (KeyError, msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{file} is damaged, or belongs to another study. {remedy}") from error
    if not belongs:
        raise InputError(f"{file} was made with other settings or data than study.json says. {remedy}")
    subsets = run.all.features + (run.population.features if run.population else [])
    if max(map(max, subsets)) >= plan.tables[run.table].features:
        raise InputError(f"{file} is damaged: it has a feature that its table lacks. {remedy}")
    return run


def _file_name(key: Key) -> str:
    """
    >>> _file_name(Key("va", 3, "nsga3")), _file_name(Key("va", 3, None))
    ('va.3.nsga3.json', 'va.3.json')
    """
    parts = [key.table, str(key.seed)] + ([] if key.algorithm is None else [key.algorithm])
    return ".".join(map(_slug, parts)) + ".json"


def _slug(name: str) -> str:
    """A run's file name: safe on any file system, and different for different keys."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:40]
    return safe if safe == name else f"{safe}~{digest(ascii(name))[:8]}"
