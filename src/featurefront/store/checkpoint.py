"""An unfinished run, stored so that it can go on to the same end."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featurefront.arrays import Masks, State, prefixed, under
from featurefront.data.data import Data, hash_of
from featurefront.findings.finding import Finding
from featurefront.findings.notices import notify
from featurefront.messages import InputError
from featurefront.problem.problem import Problem
from featurefront.results.records import CheckpointFold, Identity
from featurefront.search.loop import Search
from featurefront.store.files import checked, npz_bytes, parse_json, read_npz, reading, write_files
from featurefront.store.identity import check_same_run
from featurefront.store.upgrades import CHECKPOINT_STEPS, upgraded, version_of

CHECKPOINT_FILE, ASSESSMENT_FILE = "checkpoint.npz", "assessment.npz"
_SECONDS_BETWEEN = 2.0
_MOST_SHARE_OF_THE_TIME = 0.02


class Checkpoint:
    """One file, replaced atomically: the search between two steps, and the estimate's finished folds.

    Its user holds the folder's lock. Unless it `resumes`, a file that is there is replaced unread.
    """

    folds: dict[int, CheckpointFold]
    resamples: dict[int, list[str]]
    _arrays: State

    def __init__(self, path: Path, identity: Identity, data: Data, resumes: bool = True) -> None:
        self._path, self._identity, self._scored = path, identity, hash_of(data)
        # A scoring may depend on the positive class, which the settings hold only if the user named it.
        if identity["settings"].get("scoring") and identity["settings"].get("positive") is None:
            self._scored += data.target.facts().get("positive", "")
        self._due = self._scorer_due = 0.0
        self._start_again()
        if resumes and path.exists():
            with reading(path):
                self._arrays = upgraded(*read_npz(path, version_of(CHECKPOINT_STEPS)), CHECKPOINT_STEPS)
                stored = self._stored("identity", Identity)
                folds = self._stored("folds", dict[str, CheckpointFold])
                self.folds = {int(number): fold for number, fold in folds.items()}
                halves = self._stored("resamples", dict[str, list[str]])
                self.resamples = {int(number): features for number, features in halves.items()}
                is_same_learner = stored["learner"]["revision"] == identity["learner"]["revision"]
            check_same_run(path.parent, stored, identity, data)
            if not is_same_learner or str(self._arrays.get("scored")) != self._scored:
                self._give_up_scores()

    def _start_again(self) -> None:
        self._arrays = {"identity": _as_text(self._identity), "scored": np.array(self._scored)}
        self.folds, self.resamples = {}, {}

    def _give_up_scores(self) -> None:
        """They were made under other rules. Only the subsets of the front are still of use."""
        front = self._arrays.get("search.problem.front_masks", self.earlier_front)
        self._start_again()
        if front is not None and len(front):
            self._arrays["earlier_front"] = front
        notify(Finding("search_starts_again", facts={"subsets": 0 if front is None else len(front)}))

    @property
    def earlier_front(self) -> Masks | None:
        """That of a stored search whose scores no longer hold."""
        return self._arrays.get("earlier_front")

    def resumed(self, start: Callable[[], Search]) -> Search:
        """The search, in its stored state if that was reached among today's subsets, in today's splits."""
        problem = (search := start()).problem
        conditions = {"splits": _hash_splits(problem), "searched": _as_text(problem.subsets.searched)}
        changed = [name for name, now in conditions.items() if self._arrays.get(name, now) != now]
        if "splits" in changed and not isinstance(problem.trainer.method.cv, Integral | None):
            raise InputError(
                f"The run in {self._path.parent} cannot be resumed: cv now gives other splits. Give the same "
                "splits, or a splitter with a random_state, or use another folder."
            )
        with reading(self._path):
            if changed or not self._restores(search):
                self._give_up_scores()
                problem.forget()
                search = start()
            elif state := under("scorer.", self._arrays):
                problem.scorer.restore(state)
        self._arrays |= conditions
        return search

    def _restores(self, search: Search) -> bool:
        try:
            if state := under("search.", self._arrays):
                search.restore(state)
        except ValueError:
            if "searched" in self._arrays:  # they are today's columns, so the state is damaged
                raise
            return False
        return bool(search.problem.constraints.admits(search.problem.front().masks).all())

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


def _hash_splits(problem: Problem) -> NDArray[np.str_]:
    """The settings cannot tell two lists of splits apart, nor two draws of an unseeded splitter."""
    sides = (
        np.append(side, -1).astype(np.int64) for split in problem.trainer.scored_splits for side in split
    )
    return np.array(hashlib.sha256(b"".join(side.tobytes() for side in sides)).hexdigest())


def _as_text(content: Any) -> NDArray[np.str_]:
    return np.array(json.dumps(content))
