"""A table, posed as a problem of choosing its columns."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from featurefront.arrays import Floats, Rows, Split, State
from featurefront.audit.audit import Subject, audit
from featurefront.audit.boxes import Boxes, without_blanks
from featurefront.audit.pairing import report_other_order
from featurefront.audit.screening import set_aside_findings, useless_columns
from featurefront.data.dependence import design_effect
from featurefront.data.folds import among_rows, look_forward, make_splits, read_groups, read_weights
from featurefront.findings.notices import notify
from featurefront.gaps import Gaps
from featurefront.learners.additive.learner import AdditiveLearner
from featurefront.learners.catalog import resolve_learner
from featurefront.learners.estimators.learner import EstimatorLearner
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import Scorer, Training
from featurefront.learners.neighbors.learner import NeighborsLearner
from featurefront.messages import InputError, check_choice, listed
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.scoring import Scoring
from featurefront.parallel import count_jobs
from featurefront.problem.constraints import Columns, Constraints
from featurefront.problem.front import Archive, Front
from featurefront.problem.memory import Memory
from featurefront.problem.objectives import DEFAULT_OBJECTIVES, Costs, FreeObjectives
from featurefront.problem.space import Masks, Objectives
from featurefront.tables.dates import read_order
from featurefront.tables.frames import as_frame, has_names, match_columns
from featurefront.tables.limits import check_table
from featurefront.targets.catalog import TARGETS, read_target
from featurefront.targets.classes import Classes
from featurefront.targets.target import Target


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
        The number of cores to use; -1 is all. It never changes a result.
    groups : array of shape (rows,) or None
        The rows of a group are never on both sides of a split.
    prepare_on : DataFrame or None
        Other rows from which to learn the scaling and the filling of gaps.
    sample_weight, order : array of shape (rows,) or None
        As for `ParetoClassifier.fit`.
    audit : bool
        Do as the selectors do: keep repeated rows together, follow a `cv` that looks forward, and set aside
        columns that look like a person's identifier, a weight or follow-up time, and find tick boxes.
    tick_boxes : dict or None
        From a column to the value that its blanks stand for.
    for_a_model : bool
        Do as the predictors do: with no `scoring`, judge probabilities by the Brier score.
    task : "classes", "numbers", "survival" or None
        For an estimator that takes either. None goes by the look of `y`.
    gaps, horizon, positive, cutoff
        As for `ParetoClassifier`.
    **others
        As for `ParetoSelector`. `evaluate` scores any mask, but only admissible ones enter the front.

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
        groups: Any = None,
        estimator: Any = None,
        scoring: Any = None,
        n_neighbors: int = 5,
        scaler: Any = "minmax",
        imputer: Any = "mean",
        objectives: Any = DEFAULT_OBJECTIVES,
        costs: Any = None,
        min_features: int = 1,
        max_features: int | None = None,
        keep: Any = None,
        exclude: Any = None,
        feature_groups: Any = None,
        prepare_on: Any = None,
        task: str | None = None,
        gaps: str = "flag",
        sample_weight: Any = None,
        order: Any = None,
        audit: bool = False,
        tick_boxes: Boxes | None = None,
        for_a_model: bool = False,
        horizon: float | None = None,
        positive: Any = None,
        cutoff: float | None = None,
    ) -> None:
        self.seed, self.n_jobs = as_seed(random_state), count_jobs(n_jobs)
        self.learner = resolve_learner(
            estimator, n_neighbors, task, scaler=scaler, imputer=imputer, gaps=gaps, seed=self.seed
        )
        check_table(X)
        self.frame, self.is_named = as_frame(X), has_names(X)
        self._audits, self.n_repeats = audit, 0
        self.tick_boxes = dict(tick_boxes or {})
        self.frame = without_blanks(self.frame, self.tick_boxes)
        report_other_order(X, y=y, groups=groups, sample_weight=sample_weight, order=order)
        self.feature_names: tuple[str, ...] = tuple(self.frame.columns)
        self.target = read_target(y, len(self.frame), self._tasks(task))
        self.groups, self.order = read_groups(groups, len(self.frame)), read_order(order, len(self.frame))
        self._weigh(read_weights(sample_weight, n_given := len(self.frame)))
        self.target = self.target.with_options(horizon=horizon, positive=positive, cutoff=cutoff)
        if (
            scoring is None
            and for_a_model
            and self.learner.gives_probabilities
            and not self.learner.prepares_once
        ):
            scoring = evaluation_of(self.target).smooth_scoring
        self.metric = Scoring(scoring, self.target)
        self._cv, self.needs_folds = among_rows(cv, self.rows, n_given), self.learner.needs_folds(self.metric)

        columns = Columns(self.feature_names, getattr(X, "columns", ()))
        panels = columns.groups(feature_groups)
        self._constrain(columns, keep, exclude, panels, min_features, max_features)
        self.gaps = Gaps(self.frame.isna().to_numpy(), self.target.weights)
        self._settle_sampling()
        prices = None if costs is None else Costs(costs, columns, panels, self.constraints.usable)
        self.free_objectives = FreeObjectives(objectives, columns, self.gaps, prices)
        self.objectives: tuple[str, ...] = self.free_objectives.names

        rows = (self.frame, self.target) if prepare_on is None else (self._matched(prepare_on), None)
        usable = np.flatnonzero(self.constraints.usable)
        self._prepare = partial(self.learner.prepare, rows[0], usable, rows[1], self.n_jobs)
        if not self.learner.prepares_once:  # it is quick, and refuses bad cells
            self.preparation = self._prepare()
        self._set_bounds()
        self.forget()

    def _weigh(self, weights: Floats | None) -> None:
        """Rows of weight 0 are left out, so that they have no influence at all. `rows` stay."""
        self.rows = np.arange(len(self.frame)) if weights is None else np.flatnonzero(weights)
        if weights is None:
            return
        if len(self.rows) < len(self.frame):
            self.frame = self.frame.take(self.rows).reset_index(drop=True)
            self.target = type(self.target).read(self.target.take(self.rows).as_y(), len(self.rows))
            self.groups = read_groups(None if self.groups is None else self.groups[self.rows], len(self.rows))
            self.order = None if self.order is None else self.order[self.rows]
        if np.ptp(weights := weights[self.rows]):
            self.learner.check_takes_weights()
            self.target = replace(self.target, weights=weights)

    def _settle_sampling(self) -> None:
        """Which rows belong together, which come first, and so the splits."""
        usable, is_count = self.frame.loc[:, self.constraints.usable], isinstance(self._cv, Integral | None)
        if self.needs_folds or not is_count:
            self.splits = self._make_splits(self._cv, self.seed)
        if self._audits and not is_count and self.order is None and look_forward(self.splits, self.rows):
            self.order = np.arange(len(self.frame))
        if self.groups is not None and self.learner.prepares_once:
            effect = design_effect(usable, self.target.responses(), self.groups)
            self.target = replace(self.target, design_effect=effect)

    def of_rows(self, rows: Rows | slice = slice(None)) -> dict[str, Any]:
        """The arguments of `fit`, beside X and y, for some of the rows."""
        given = {"groups": self.groups, "order": self.order, "sample_weight": self.target.weights}
        return {name: values[rows] for name, values in given.items() if values is not None}

    def _tasks(self, task: str | None) -> tuple[str, ...]:
        if task is None:
            return self.learner.tasks
        check_choice("task", task, TARGETS)
        if task not in self.learner.tasks:
            raise InputError(
                f"The target is to be {task}, but {self.learner.description} is for {self.learner.tasks[0]}."
            )
        return (task,)

    @cached_property
    def splits(self) -> list[Split]:
        return self._make_splits(self._cv, self.seed)

    @cached_property
    def preparation(self) -> Any:
        return self._prepare()

    def _make_splits(self, cv: Any, seed: int) -> list[Split]:
        return make_splits(
            cv, self.frame, self.target, self.learner.least_rows, seed, self.groups, self.metric, self.order
        )

    def _constrain(
        self,
        columns: Columns,
        keep: Any,
        exclude: Any,
        panels: dict[Any, Masks],
        least: int,
        most: int | None,
    ) -> None:
        kept, excluded = columns.mask("keep", keep), columns.mask("exclude", exclude)
        self.excluded = columns.named(excluded)
        self.set_aside = reasons = self._screen(columns.named(np.any([kept, *panels.values()], axis=0)))
        useless = self.frame.columns.isin(list(reasons))
        try:
            self.constraints = Constraints(columns, kept, excluded, useless, panels, least, most)
        except InputError as error:
            causes = ", ".join(dict.fromkeys(reasons.values()))
            raise InputError(
                f"{error} Set aside ({causes}): {listed(reasons)}." if reasons else error
            ) from None
        self.space = self.constraints.space

    def _screen(self, forced: list[str]) -> dict[str, str]:
        if not self._audits:
            reasons = useless_columns(self.frame.drop(columns=[*self.excluded, *forced]), self.is_named)
            for finding in set_aside_findings(reasons):
                notify(finding)
            return reasons
        subject = Subject(
            self.frame,
            self.target,
            self.is_named,
            self.excluded,
            forced,
            self.tick_boxes or None,
            has_groups=self.groups is not None,
            has_own_splits=not isinstance(self._cv, Integral | None),
            is_scaled=self.learner.scaler in ("minmax", "standard") and not self.learner.own_preparation,
            search_scoring=self.metric.name if self.needs_folds else "reference",
        )
        found = audit(subject)
        self.frame, self.tick_boxes = found.frame, dict(found.tick_boxes)
        if found.groups is not None:
            self.groups, self.n_repeats = found.groups, int(len(found.groups) - found.groups.max() - 1)
        return found.set_aside

    def _set_bounds(self) -> None:
        bounds = [self.free_objectives.bounds(name, self.constraints.usable) for name in self.objectives]
        self._low, self._high = np.array(bounds, float).T
        self.error_axis = self.objectives.index("error")
        if self.metric.name == "matthews_corrcoef":
            self._high[self.error_axis] = 2
        elif self.metric.is_loss and self.metric.name != "neg_brier_score":  # it has no natural scale
            self._high[self.error_axis] = self.baseline_error(self.frame, self.target, self.splits) or 1

    @cached_property
    def scorer(self) -> Scorer:
        return self.scorer_on(self.splits if self.needs_folds else [])

    def __getstate__(self) -> dict[str, Any]:
        # The kernel's layout fits one processor, and a pickle may move to another.
        return {name: value for name, value in vars(self).items() if name != "scorer"}

    def forget(self) -> None:
        """Drop the remembered scores and the front."""
        self.n_subsets = 0
        self.memory = Memory(len(self.feature_names), len(self.objectives))
        self.archive = Archive(len(self.feature_names), len(self.objectives))

    def evaluate(self, masks: ArrayLike) -> Objectives:
        """The objectives of each mask: bool of shape (m, features) to float of shape (m, objectives)."""
        masks = self._checked(masks)
        objectives, new = self.memory.recall(masks, self.measure)
        if new:
            self._record(masks[new], objectives[new])
        return objectives

    def evaluate_new(self, masks: Masks) -> Objectives:
        """Like `evaluate`, but remembers only the front. The caller never passes a subset twice."""
        objectives = self.measure(masks)
        self._record(masks, objectives)
        return objectives

    def measure(self, masks: Masks) -> Objectives:
        """The objectives, with nothing remembered."""
        objectives, filled = self.known_objectives(masks), masks.any(axis=1)
        objectives[:, self.error_axis] = max(1.0, self._high[self.error_axis] * self.metric.is_loss)
        objectives[filled, self.error_axis] = self.scorer.errors(masks if filled.all() else masks[filled])
        return objectives

    def known_objectives(self, masks: Masks) -> Objectives:
        """The objectives that cost nothing to measure, with 0 in the place of the error."""
        objectives = np.zeros((len(masks), len(self.objectives)))
        for axis, name in enumerate(self.objectives):
            if axis != self.error_axis:
                objectives[:, axis] = self.free_objectives.measure(name, masks)
        return objectives

    def _record(self, masks: Masks, objectives: Objectives) -> None:
        admissible = self.constraints.admits(masks)
        self.archive.add(masks[admissible], objectives[admissible])
        self.n_subsets += int(admissible.sum())

    def front(self) -> Front:
        """The non-dominated subsets among the admissible ones scored so far."""
        return self.archive.front()

    @property
    def is_exhausted(self) -> bool:
        """Whether every admissible subset has been scored, which proves the front."""
        return self.n_subsets == self.space.count

    def expand(self, bits: Masks) -> Masks:
        """Masks over the bits of `space` to masks over all the features."""
        return self.constraints.expand(bits)

    def scale(self, objectives: Objectives) -> Objectives:
        """Each objective on [0, 1], as searches and indicators see it."""
        return (objectives - self._low) / (self._high - self._low)

    def scorer_on(self, splits: list[Split]) -> Scorer:
        """A scorer on other splits of the same rows."""
        training = Training(self.frame, self.target, self.preparation)
        return self.learner.scorer(training, splits, self.metric, self.n_jobs)

    def model(self, features: Sequence[str]) -> FittedModel:
        """The learner, fitted on these columns of all the rows."""
        searched = list(self.frame.columns[self.constraints.usable])
        options: dict[str, Any] = {"searched": searched, "is_named": self.is_named, "n_jobs": self.n_jobs}
        training = Training(self.frame, self.target, self.preparation)
        return FittedModel.fitted(self.learner, training, features, **options).with_boxes(self.tick_boxes)

    def on_rows(self, rows: Rows, cv: Any, seed: int, scoring: Any = None) -> Self:
        """The same problem with nothing scored, and the error measured on some rows (ascending)."""
        part = copy(self)
        if len(rows) < len(self.frame):
            part.frame, part.target = self.frame.take(rows), self.target.take(rows)
        part.groups = None if self.groups is None else self.groups[rows]
        part.order = None if self.order is None else self.order[rows]
        part.metric = Scoring(scoring or self.metric.scoring, part.target)
        part.splits = part._make_splits(cv, seed)
        if self.learner.prepares_once and part.frame is not self.frame:
            part.preparation = self.learner.prepare(
                part.frame, np.flatnonzero(self.constraints.usable), part.target
            )
        part.forget()
        return part

    def narrowed(self, barred: Masks) -> Self:
        """The same scores, with nothing remembered, among the subsets that have none of these features."""
        part = copy(self)
        part.preparation, part.scorer = self.preparation, self.scorer
        part.constraints = self.constraints.without(barred)
        part.space = part.constraints.space
        part.forget()
        return part

    def additive(self) -> Self:
        """The same subsets under the additive model's score, with nothing remembered."""
        twin, usable = copy(self), np.flatnonzero(self.constraints.usable)
        twin.learner, twin.metric, twin.needs_folds = (
            AdditiveLearner(seed=self.seed),
            Scoring(None, self.target),
            False,
        )
        twin.preparation = twin.learner.prepare(self.frame, usable, self.target, self.n_jobs)
        twin._high = np.where(np.arange(len(self._high)) == self.error_axis, 1, self._high)
        twin.forget()
        return twin

    def for_resampling(self) -> Self:
        """The same subsets under a learner that is fast enough: its own, or else the built-in k-NN.

        For k-NN the target becomes its strata.
        """
        if self.learner.resamples:
            return self
        twin, strata = copy(self), self.target.strata
        twin.learner = NeighborsLearner(n_neighbors=min(5, *(len(split.train) for split in self.splits)))
        twin.preparation = twin.learner.prepare(self.frame, np.flatnonzero(self.constraints.usable), None)
        twin.splits, twin.needs_folds = self.splits, True
        twin.target = Classes(self.target.name, strata, np.arange(strata.max() + 1))
        twin.metric = Scoring(None, twin.target)
        twin.forget()
        return twin

    def state(self) -> State:
        """All that scoring has changed."""
        return {"n_subsets": np.array(self.n_subsets), **self.memory.state()} | {
            f"front_{name}": part for name, part in self.front()._asdict().items()
        }

    def restore(self, state: State) -> None:
        self.n_subsets = int(state["n_subsets"])
        self.memory.restore(state)
        front = Front(*(state[f"front_{name}"] for name in Front._fields))
        widths = (len(self.feature_names),), (len(self.objectives),), ()
        shapes = [(len(front.masks), *width) for width in widths]
        if [part.shape for part in front] != shapes or not np.isfinite(front.objectives).all():
            raise ValueError("front")
        self.archive.restore(front)

    def held_out_errors(
        self, X: Any, y: Any, masks: ArrayLike, sample_weight: Any = None
    ) -> NDArray[np.float64]:
        """Each mask's error on other rows, when trained on all the rows of this problem."""
        rows = self._matched(X)
        target = self.target.extended(y, len(rows), read_weights(sample_weight, len(rows)))
        if self.learner.prepares_once:
            held_out = target.take(len(self.frame) + np.arange(len(rows)))
            models = (self.model(self.frame.columns[mask].tolist()) for mask in self._checked(masks))
            return np.array([self.metric.error(model, X, held_out) for model in models])
        frame = pd.concat([self.frame, rows], ignore_index=True)
        split = Split(np.arange(len(self.frame)), np.arange(len(self.frame), len(frame)))
        scorer = self.learner.scorer(
            Training(frame, target, self.preparation), [split], self.metric, self.n_jobs
        )
        return scorer.errors(self._checked(masks))

    def baseline_error(self, frame: pd.DataFrame, target: Target, splits: list[Split]) -> float:
        """The error of always answering with the training rows' majority class, or the like."""
        learner = EstimatorLearner(estimator=evaluation_of(target).baseline())
        scorer = learner.scorer(
            Training(frame, target, learner.prepare(frame, [], None)), splits, self.metric, 1
        )
        return float(scorer.errors(np.zeros((1, frame.shape[1]), bool))[0])

    def _matched(self, X: Any) -> pd.DataFrame:
        frame, names = as_frame(X), self.feature_names
        places = match_columns(frame, names, self.is_named and has_names(X), names, "the problem")
        return without_blanks(frame.iloc[:, places].set_axis(self.frame.columns, axis=1), self.tick_boxes)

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
