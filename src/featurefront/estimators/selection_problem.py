"""A problem from plain arguments, for an optimiser of the user's own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featurefront.arrays import Floats
from featurefront.audit.boxes import Boxes, without_blanks
from featurefront.audit.screening import set_aside_findings
from featurefront.data.data import Data
from featurefront.data.roles import read_weights
from featurefront.estimators.planning import method_of
from featurefront.findings.notices import notify, stopping
from featurefront.problem.objectives import DEFAULT_OBJECTIVES
from featurefront.problem.problem import Problem
from featurefront.problem.subsets import SubsetRules
from featurefront.tables.frames import as_frame, has_names, match_columns
from featurefront.workflow.posing import audited, pose, read_for, without_useless


class SelectionProblem(Problem):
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
        Do as the selectors do: keep a person's rows and repeated rows together, follow a `cv` that looks
        forward, set aside columns that restate the outcome, find tick boxes, and meet the audit's stops.
    tick_boxes : dict or None
        From a column to the value that its blanks stand for.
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
        allow: Any = None,
        accept: Any = None,
        prepare_on: Any = None,
        task: str | None = None,
        gaps: str = "flag",
        sample_weight: Any = None,
        order: Any = None,
        audit: bool = False,
        tick_boxes: Boxes | None = None,
        horizon: float | None = None,
        positive: Any = None,
        cutoff: float | None = None,
    ) -> None:
        learning = {
            "estimator": estimator,
            "n_neighbors": n_neighbors,
            "scaler": scaler,
            "imputer": imputer,
            "gaps": gaps,
        }
        scores = {"scoring": scoring, "cv": cv, "random_state": random_state, "n_jobs": n_jobs}
        method = method_of(learning | scores, task)
        rules = SubsetRules(
            objectives, costs, min_features, max_features, keep, exclude, feature_groups, allow
        )
        options = {"horizon": horizon, "positive": positive, "cutoff": cutoff}
        roles = {"groups": groups, "sample_weight": sample_weight, "order": order}
        with stopping(accept):
            data = read_for(method.learner, task, options, X, y, **roles)
        data = replace(data, frame=without_blanks(data.frame, tick_boxes or {}), tick_boxes=tick_boxes or {})
        if audit:
            with stopping(accept):
                data = audited(data, rules, method)
        else:
            data = without_useless(data, rules)
            for finding in set_aside_findings(data.set_aside):
                notify(finding)
        posed = pose(data, rules, method)
        super().__init__(posed.subsets, posed.trainer)
        self.set_aside = dict(data.set_aside)
        if prepare_on is not None:
            usable = np.flatnonzero(self.constraints.usable)
            self.trainer.preparation = method.learner.prepare(self._matched(prepare_on), usable, None)
        self.trainer.make_ready()

    def held_out_errors(self, X: Any, y: Any, masks: ArrayLike, sample_weight: Any = None) -> Floats:
        """Each mask's error on other rows, when trained on all the rows of this problem."""
        n_own, n_rows = len(self.data), len(frame := self._matched(X))
        both = self.data.target.extended(y, n_rows, read_weights(sample_weight, n_rows))
        new = Data(frame, both.take(n_own + np.arange(n_rows)))
        return self.trainer.held_out_errors(new, self.checked_masks(masks), self.trainer.scoring)

    def _matched(self, X: Any) -> pd.DataFrame:
        frame, names = as_frame(X), self.feature_names
        places = match_columns(frame, names, self.data.is_named and has_names(X), names, "the problem")
        own = frame.iloc[:, places].set_axis(self.data.frame.columns, axis=1)
        return without_blanks(own, self.data.tick_boxes)
