"""An unfinished run, stored so that it can go on to the same end."""

import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import State, prefixed, under
from featurefront.messages import InputError
from featurefront.results.records import CheckpointFold, Identity, Settings
from featurefront.search.loop import Search
from featurefront.store.files import checked, npz_bytes, parse_json, read_npz, reading, write_files
from featurefront.store.upgrades import CHECKPOINT_STEPS, upgraded, version_of

CHECKPOINT_FILE = "checkpoint.npz"
_SECONDS_BETWEEN = 2.0
_MOST_SHARE_OF_THE_TIME = 0.02


class Checkpoint:
    """One file, replaced atomically: the search between two steps, and the estimate's finished folds.

    Its user holds the folder's lock. `defaults` are as for `check_same_run`.
    """

    def __init__(
        self, folder: Path, identity: Identity, defaults: Settings, name: str = CHECKPOINT_FILE
    ) -> None:
        self._path = folder / name
        self._due = self._scorer_due = 0.0
        self._arrays: State = {"identity": _as_text(identity)}
        self.folds: dict[int, CheckpointFold] = {}
        self.resamples: dict[int, list[str]] = {}
        if self._path.exists():
            with reading(self._path):
                self._arrays = upgraded(*read_npz(self._path, version_of(CHECKPOINT_STEPS)), CHECKPOINT_STEPS)
                stored, folds = (
                    self._stored("identity", Identity),
                    self._stored("folds", dict[str, CheckpointFold]),
                )
                self.folds = {int(number): fold for number, fold in folds.items()}
                halves = self._stored("resamples", dict[str, list[str]])
                self.resamples = {int(number): features for number, features in halves.items()}
            check_same_run(folder, stored, identity, defaults)

    def restore(self, search: Search) -> None:
        splits = _hash_splits(search)
        if str(self._arrays.setdefault("splits", np.array(splits))) != splits:
            raise InputError(
                f"The run in {self._path.parent} cannot be resumed: cv now gives other splits. Give the same "
                "splits, or a splitter with a random_state, or use another folder."
            )
        with reading(self._path):
            for prefix, part in (("scorer.", search.problem.scorer), ("search.", search)):
                if state := under(prefix, self._arrays):
                    part.restore(state)

    def keep(self, search: Search) -> None:
        """Store the search if that is due, or if it has ended."""
        start = time.monotonic()
        if start >= self._due or search.stopped_by:
            self._write(
                prefixed("search.", search.state()) | prefixed("scorer.", search.problem.scorer.state())
            )
            self._due = _next_time(start)

    def keep_scorer(self, search: Search) -> None:
        """Within a step, which with a slow estimator can be the whole search. A resumed step finds it."""
        start = time.monotonic()
        if start >= self._scorer_due and (state := search.problem.scorer.state()):
            self._write(prefixed("scorer.", state))
            self._scorer_due = _next_time(start)

    def follow_limits(self, limits: dict[str, Any]) -> None:
        """A search holds for any limits of the pick, but an estimate's finished parts only for their own."""
        if str(self._arrays.get("limits", "{}")) != str(given := _as_text(limits)):
            self.folds, self.resamples, self._arrays["limits"] = {}, {}, given

    def finished_folds(self, n_folds: int, names: Sequence[str], n_classes: int) -> dict[int, CheckpointFold]:
        with reading(self._path):
            for number, fold in self.folds.items():
                is_square = np.shape(fold["confusion"] or ()) == (n_classes,) * (2 if n_classes else 1)
                is_known = number < n_folds and set(fold["features"]) <= set(names)
                if not (is_square and is_known and fold.keys() <= CheckpointFold.__annotations__.keys()):
                    raise ValueError(number)
        return dict(self.folds)

    def keep_fold(self, number: int, fold: CheckpointFold) -> None:
        self.folds[number] = fold
        self._write({})

    def keep_resample(self, number: int, features: list[str]) -> None:
        self.resamples[number], start = features, time.monotonic()
        if start >= self._due:
            self._write({})
            self._due = _next_time(start)

    def _stored(self, name: str, record: Any) -> Any:
        return checked(parse_json(self._arrays[name].item()), record, self._path)

    def _write(self, arrays: State) -> None:
        self._arrays |= arrays | {"folds": _as_text(self.folds), "resamples": _as_text(self.resamples)}
        content = npz_bytes(version_of(CHECKPOINT_STEPS), self._arrays)
        write_files(self._path.parent, {self._path.name: content})


def _next_time(start: float) -> float:
    return start + max(_SECONDS_BETWEEN, (time.monotonic() - start) / _MOST_SHARE_OF_THE_TIME)


def _hash_splits(search: Search) -> str:
    """The settings cannot tell two lists of splits apart, nor two draws of an unseeded splitter."""
    splits = search.problem.splits if search.problem.needs_folds else []
    sides = (np.append(side, -1).astype(np.int64) for split in splits for side in split)
    return hashlib.sha256(b"".join(side.tobytes() for side in sides)).hexdigest()


def _as_text(content: Any) -> NDArray[np.str_]:
    return np.array(json.dumps(content))


def check_same_run(folder: Path, stored: Identity, asked: Identity, defaults: Settings) -> None:
    """A setting that is newer than the stored run had its default, which is why that is never changed."""
    changes = _changes(*({"seed": each["seed"], **defaults, **each["settings"]} for each in (stored, asked)))
    changes = changes or _changes(*(_resolved(each) for each in (stored, asked)))
    if stored["data_hash"] != asked["data_hash"]:
        changes.insert(0, "the data has changed")
    if changes:
        raise InputError(
            f"The run in {folder} cannot be resumed: {'; '.join(changes[:4])}. Use another folder, or start "
            "again with --overwrite."
        )


def _resolved(identity: Identity) -> Settings:
    learner = identity["learner"]
    own = {"revision": learner["revision"], **learner["settings"]}
    return {"the learner": learner["name"]} | {f"the learner's {name}": each for name, each in own.items()}


def _changes(before: Settings, now: Settings) -> list[str]:
    return [
        f"{name} was {before.get(name)!r} and is now {now.get(name)!r}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
