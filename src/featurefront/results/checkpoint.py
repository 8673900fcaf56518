"""An unfinished run, stored so that it can go on to the same end."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.messages import InputError
from featurefront.results.files import npz_bytes, read_npz, write_files
from featurefront.search.loop import Search

CHECKPOINT_FILE, CHECKPOINT_VERSION = "checkpoint.npz", 1
_SECONDS_BETWEEN = 2.0
_MOST_SHARE_OF_THE_TIME = 0.02

Identity = dict[str, Any]  # as `Result.identity`


class Checkpoint:
    """One file, replaced atomically: the search between two steps, and the estimate's finished folds."""

    def __init__(self, folder: Path, identity: Identity) -> None:
        self._path = folder / CHECKPOINT_FILE
        self._due = 0.0
        self._arrays: dict[str, NDArray[Any]] = {"identity": _as_text(identity), "folds": _as_text({})}
        if self._path.exists():
            self._arrays = read_npz(self._path, CHECKPOINT_VERSION)
            check_same_run(folder, self._stored("identity"), identity)

    def restore(self, search: Search) -> None:
        state = {name.removeprefix("search."): each for name, each in self._arrays.items() if "." in name}
        if not state:
            return
        if search.state().keys() - state.keys():
            raise InputError(
                f"{self._path} does not fit this release's search. Resume it with the release that wrote "
                "it, or start again with --overwrite."
            )
        search.restore(state)

    def keep(self, search: Search) -> None:
        """Store the search if that is due, or if it has ended."""
        start = time.monotonic()
        if start >= self._due or search.stopped_by:
            self._write({f"search.{name}": each for name, each in search.state().items()})
            self._due = start + max(_SECONDS_BETWEEN, (time.monotonic() - start) / _MOST_SHARE_OF_THE_TIME)

    @property
    def folds(self) -> dict[int, Any]:
        return {int(number): fold for number, fold in self._stored("folds").items()}

    def keep_fold(self, number: int, fold: Any) -> None:
        self._write({"folds": _as_text(self.folds | {number: fold})})

    def _stored(self, name: str) -> Any:
        try:
            return json.loads(self._arrays[name].item())
        except (KeyError, ValueError, TypeError) as error:
            raise InputError(f"{self._path} is damaged, or was not written by featurefront.") from error

    def _write(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays |= arrays
        write_files(self._path.parent, {CHECKPOINT_FILE: npz_bytes(CHECKPOINT_VERSION, self._arrays)})


def _as_text(content: Any) -> NDArray[np.str_]:
    return np.array(json.dumps(content))


def check_same_run(folder: Path, stored: Identity, asked: Identity) -> None:
    before, now = ({"seed": each["seed"], **each["settings"]} for each in (stored, asked))
    changes = [
        f"{name} was {before.get(name)!r} and is now {now.get(name)!r}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if stored["data_hash"] != asked["data_hash"]:
        changes.insert(0, "the data has changed")
    if changes:
        raise InputError(
            f"The run in {folder} cannot be resumed: {'; '.join(changes[:4])}. Use another folder, or start "
            "again with --overwrite."
        )
