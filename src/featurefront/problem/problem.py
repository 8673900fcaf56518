"""A table, posed as a problem of choosing its columns."""

from numbers import Integral
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike

from featurefront.messages import InputError, check_count
from featurefront.problem.folds import make_splits
from featurefront.problem.front import Archive, Front, as_keys
from featurefront.problem.kernel_scorer import KernelScorer
from featurefront.problem.objectives import Gaps
from featurefront.problem.space import Masks, Objectives, Space
from featurefront.tables.frames import as_frame
from featurefront.tables.preparation import Preparation
from featurefront.tables.screening import report_set_aside, useless_columns
from featurefront.tables.target import Target


class SelectionProblem:
    """Scores subsets of a table's columns, for the built-in searches or for any other optimiser.

    Preparation and folds are fixed here, so a subset has one score. Scores are remembered, and the front
    of all that was scored is kept.

    Parameters
    ----------
    X : array or DataFrame of shape (rows, features)
        Gaps are NaN, None or NA.
    y : array of shape (rows,)
    cv : int, splitter or list of splits
        A number means that many shuffled, stratified folds.
    random_state : int, RandomState or None
        Shuffles the folds.
    n_jobs : int or None
        The number of threads; -1 is one for each core. It never changes a result.
    n_neighbors : int

    Attributes
    ----------
    feature_names : tuple of str
    objectives : tuple of str
        The names of the columns that `evaluate` returns.
    splits : list of (train, test)
    set_aside : dict
        The reason for each column that no search will use.

    Examples
    --------
    >>> X = [[row % 2, np.nan if row < 5 else row] for row in range(50)]
    >>> problem = SelectionProblem(X, y=[row % 2 for row in range(50)])
    >>> problem.evaluate([[True, False], [True, True], [False, False]])
    array([[0., 1., 0.],
           [0., 2., 1.],
           [1., 0., 0.]])
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        cv: Any = 10,
        random_state: Any = 0,
        n_jobs: int | None = 1,
        *,
        n_neighbors: int = 5,
    ) -> None:
        check_count("n_neighbors", n_neighbors)
        self.seed = as_seed(random_state)
        self.n_jobs = count_jobs(n_jobs)
        self.n_neighbors = n_neighbors
        self.frame = as_frame(X)
        self.target = Target.read(y, len(self.frame))
        self.feature_names: tuple[str, ...] = tuple(self.frame.columns)
        self.objectives: tuple[str, ...] = ("error", "n_features", "missing")
        self.splits = make_splits(cv, self.frame, self.target, n_neighbors, self.seed)
        self.set_aside = useless_columns(self.frame)
        self._usable = np.flatnonzero(~self.frame.columns.isin(list(self.set_aside)))
        if not len(self._usable):
            raise InputError(
                "There is no feature to choose: every column but the target is constant or empty."
            )
        report_set_aside(self.set_aside)
        self.space = Space.unconstrained(len(self._usable))
        self.gaps = Gaps(self.frame.isna().to_numpy())
        self.preparation = Preparation(self.frame, self._usable)
        points = self.preparation.points(self.frame)
        self.scorer = KernelScorer(points, self.target, self.splits, n_neighbors, self.n_jobs)
        self.n_subsets = 0
        self._archive = Archive(len(self.feature_names), len(self.objectives))
        self._rows: dict[bytes, int] = {}
        self._remembered = np.empty((1024, len(self.objectives)))

    def evaluate(self, masks: ArrayLike) -> Objectives:
        """The objectives of each mask: bool of shape (m, features) to float of shape (m, objectives)."""
        masks = self._checked(masks)
        keys = as_keys(np.packbits(masks, axis=1)).tolist()
        new = {key: place for place, key in enumerate(keys) if key not in self._rows}
        if new:
            start, stop = len(self._rows), len(self._rows) + len(new)
            if stop > len(self._remembered):
                self._remembered = np.resize(self._remembered, (2 * stop, len(self.objectives)))
            self._remembered[start:stop] = self.evaluate_new(masks[list(new.values())])
            self._rows.update(zip(new, range(start, stop), strict=True))
        return self._remembered[[self._rows[key] for key in keys]]

    def evaluate_new(self, masks: Masks) -> Objectives:
        """Like `evaluate`, but remembers only the front. The caller never passes a subset twice."""
        sizes = np.count_nonzero(masks, axis=1)
        errors = np.where(sizes > 0, self.scorer.errors(masks), 1.0)
        objectives = np.column_stack([errors, sizes, self.gaps.missing(masks)])
        admissible = (sizes > 0) & (sizes == np.count_nonzero(masks[:, self._usable], axis=1))
        self._archive.add(masks[admissible], objectives[admissible])
        self.n_subsets += int(admissible.sum())
        return objectives

    def front(self) -> Front:
        """The non-dominated subsets among the admissible ones scored so far."""
        return self._archive.front()

    @property
    def is_exhausted(self) -> bool:
        """Whether every admissible subset has been scored, which proves the front."""
        return self.n_subsets == self.space.count

    def expand(self, bits: Masks) -> Masks:
        """Masks over the bits of `space` to masks over all the features."""
        masks = np.zeros((len(bits), len(self.feature_names)), bool)
        masks[:, self._usable] = bits
        return masks

    def scale(self, objectives: Objectives) -> Objectives:
        """Each objective on [0, 1], as searches and indicators see it."""
        return objectives / [1, len(self.feature_names), 1]

    def _checked(self, masks: ArrayLike) -> Masks:
        array = np.asarray(masks)
        if array.ndim != 2 or array.shape[1] != len(self.feature_names):
            raise InputError(f"masks must have the shape (m, {len(self.feature_names)}); got {array.shape}.")
        if array.dtype != bool and not np.isin(array, (0, 1)).all():
            raise InputError("masks must hold only True and False, or 1 and 0.")
        return array.astype(bool, copy=False)


def as_seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31 - 1))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise InputError(
            f"The seed (random_state) must be a whole number from 0 to 2**32 - 1; got {random_state!r}."
        )
    return int(random_state)


def count_jobs(n_jobs: int | None) -> int:
    """As in joblib: None is 1, -1 is every core, -2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a whole number other than 0, or None; got {n_jobs!r}.")
    return (
        1 if n_jobs is None else int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))
    )
