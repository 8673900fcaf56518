"""Cross-validated error of any scikit-learn estimator under any scorer."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning, UndefinedMetricWarning

from featurefront.arrays import Floats, Masks, Rows, Split, State, as_keys
from featurefront.learners.estimators import fitting
from featurefront.learners.estimators.importances import own_importances, shuffling_importances
from featurefront.learners.learner import Scorer
from featurefront.messages import InputError
from featurefront.parallel import Workers, one_blas_thread, openmp_threads

_NOMINAL_SECONDS_OF_A_FIT = 0.005
_NOMINAL_SECONDS_OF_A_TREE = 0.001
_SECONDS_ALONE = 1.5
_MOST_SHUFFLED = 500  # rows


class Task(NamedTuple):
    """All that scoring needs but the subset."""

    estimator: Any
    table: Any  # a prepared matrix, or a DataFrame for an estimator that takes one
    features: Rows  # the feature of each of its columns
    y: NDArray[Any]
    splits: list[Split]
    scorer: Callable[..., float]
    is_loss: bool
    weights: Floats | None = None


class EstimatorScorer(Scorer):
    is_slow = can_race = True

    def __init__(self, task: Task, n_jobs: int) -> None:
        self._known: dict[bytes, Floats] = {}  # NaN for a split that is not yet scored
        parameters = task.estimator.get_params()
        trees = [
            value if isinstance(value, int) else 100
            for name, value in parameters.items()
            if name.endswith(("n_estimators", "max_bins"))
        ]
        fit = _NOMINAL_SECONDS_OF_A_FIT + _NOMINAL_SECONDS_OF_A_TREE * min(sum(trees), 1000)
        self._seconds = sum(fit * (1 + len(train) / 2000) for train, _ in task.splits)
        may_be_quick = self._seconds / len(task.splits) < 2 * _NOMINAL_SECONDS_OF_A_FIT
        self._task, self._workers = task, Workers(task, n_jobs, _SECONDS_ALONE if may_be_quick else 0)

    @property
    def n_workers(self) -> int:  # type: ignore[override]
        return self._workers.count

    def seconds(self, n_features: float) -> float:
        return self._seconds

    def split_errors(self, masks: Masks) -> Floats:
        return self.first_errors(masks, len(self._task.splits))

    def first_errors(self, masks: Masks, n_splits: int) -> Floats:
        """They are remembered, since a fit is slow."""
        keys, splits = as_keys(np.packbits(masks, axis=1)).tolist(), self._task.splits
        jobs, by_key = [], dict(zip(keys, masks, strict=True))
        for key, mask in by_key.items():
            numbers = np.flatnonzero(
                np.isnan(self._known.setdefault(key, np.full(len(splits), np.nan))[:n_splits])
            )
            is_shared = numbers.size and splits[numbers[0]].train is splits[numbers[-1]].train
            n_parts = 1 if is_shared or len(by_key) % self.n_workers == 0 else self.n_workers
            jobs += [(key, mask, part) for part in np.array_split(numbers, n_parts) if len(part)]
        for place, errors in self._workers.as_completed(_split_errors, [job[1:] for job in jobs]):
            self._known[jobs[place][0]][jobs[place][2]] = errors
        return np.array([self._known[key][:n_splits] for key in keys])

    def importances(self, mask: Masks, may_permute: bool) -> Floats | None:
        task, columns = self._task, np.flatnonzero(mask[self._task.features])
        table, rows = (
            task.table.take(columns, axis=1),
            np.unique(np.concatenate([each.train for each in task.splits])),
        )
        with _scoring(task):
            by_column = own_importances(fitting.own_estimator(fitted := _fit(task, table, rows)), table)
            if by_column is None and may_permute:
                by_column = shuffling_importances(
                    fitted, table.take(rows[:: 1 + len(rows) // _MOST_SHUFFLED], axis=0)
                )
        return (
            None
            if by_column is None
            else np.asarray(np.bincount(task.features[columns], by_column, len(mask)), float)
        )

    def state(self) -> State:
        if not self._known:
            return {}
        subsets = np.frombuffer(b"".join(self._known), np.uint8).reshape(len(self._known), -1)
        return {"subsets": subsets, "errors": np.array(list(self._known.values()))}

    def restore(self, state: State) -> None:
        errors = state["errors"].reshape(-1, len(self._task.splits)).copy()
        self._known.update(zip(as_keys(state["subsets"]).tolist(), errors, strict=True))


@contextmanager
def _scoring(task: Task) -> Iterator[None]:
    with warnings.catch_warnings(), openmp_threads(1), one_blas_thread():
        # A poor subset may never predict some class. That is a low score, and no cause for a warning.
        warnings.simplefilter("ignore", UndefinedMetricWarning)
        warnings.filterwarnings(
            "ignore", "y_pred contains classes not in y_true|X does not have valid feature names"
        )
        warnings.filterwarnings("once", category=ConvergenceWarning)
        try:
            yield
        except InputError:
            raise
        except (ValueError, AttributeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{type(task.estimator).__name__} could not be scored on a subset: {cause}"
            ) from error


def _split_errors(task: Task, job: tuple[Masks, Rows]) -> Floats:
    """Splits that share their training rows share a fit."""
    columns, scores = np.flatnonzero(job[0][task.features]), []
    table = task.table.take(columns, axis=1) if len(columns) else np.zeros((len(task.y), 1))
    with _scoring(task):
        for _, (first, *others) in groupby(job[1].tolist(), lambda number: id(task.splits[number].train)):
            fitted = _fit(task, table, task.splits[first].train)
            scores += [_score(task, fitted, table, number) for number in (first, *others)]
    return (not task.is_loss) - np.array(scores, float)


def _fit(task: Task, table: Any, rows: Rows) -> Any:
    weights = None if task.weights is None else task.weights[rows]
    return fitting.fitted(task.estimator, table.take(rows, axis=0), task.y[rows], weights)


def _score(task: Task, fitted: Any, table: Any, number: int) -> float:
    test = task.splits[number].test
    weights = {} if task.weights is None else {"sample_weight": task.weights[test]}
    score = task.scorer(fitted, table.take(test, axis=0), task.y[test], **weights)
    if np.ndim(score) or np.asarray(score).dtype.kind not in "iufb":
        raise InputError(f"scoring must give one number; it gave a {type(score).__name__}.")
    if not np.isfinite(score):
        raise InputError(
            f"The score is not defined on split {number + 1}, of {len(test)} test rows: the scorer gave "
            f"{score}. Use fewer folds, or another scoring."
        )
    return score
