"""What selectors and predictors share: the steps of a fit, and picking again."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from featurefront.audit.shifts import TrainingProfile, profile_of
from featurefront.findings.notices import noticing, notify
from featurefront.findings.registry import in_words
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import Training
from featurefront.messages import InputError, counted
from featurefront.picking.agreement import study_agreement
from featurefront.picking.limits import PickLimits
from featurefront.picking.resampling import N_RESAMPLES
from featurefront.picking.rescoring import candidates_for
from featurefront.picking.rules import RULES, check_rule, choose, rule_of
from featurefront.present.saving import save_run
from featurefront.problem.problem import SelectionProblem
from featurefront.problem.tall import SAMPLE_ROWS, check_max_rows, rescored, sampled
from featurefront.results.describing import (
    describe_learner,
    describe_problem,
    front_table,
    hash_data,
    subset_table,
)
from featurefront.results.records import Identity, Renamed, Sample, Settings
from featurefront.results.result import Result
from featurefront.search.loop import Search
from featurefront.settings import as_json
from featurefront.store.checkpoint import Checkpoint
from featurefront.store.files import locked
from featurefront.store.rows import TrainingRows
from featurefront.tables.frames import has_names, level_name
from featurefront.terminal import progress

_OF_THE_PROBLEM = set(signature(SelectionProblem).parameters)
_WITHOUT_EFFECT = ("n_jobs", "verbose")
_NOT_YET_PICKED: dict[str, Any] = {"picked": {}, "pick": {}}
_SECONDS_WORTH_A_NOTICE = 600  # nominal
_MOST_PROFILES = 300
_RARE, _MOST_TRIED = 0.25, 1000

Folder = str | PathLike[str] | None


class Procedure(BaseEstimator):
    """A subclass supplies `_start`. Its parameters that `SelectionProblem` has too are passed on to it."""

    _command: ClassVar[str]
    cv: Any
    max_rows: Any
    verbose: bool
    result_: Result
    _problem: SelectionProblem

    def _fit(self, X: Any, y: Any, checkpoint: Folder = None, **of_rows: Any) -> Self:
        """`of_rows` are the groups and the like, which have a value for each row."""
        rule = self._first_rule()
        self._forget_fit()
        folder = None if checkpoint is None else Path(checkpoint).expanduser()
        with (
            noticing() as notices,
            locked(folder) if folder else nullcontext(),
        ):
            whole = self._pose(X, y, **of_rows)
            store = Checkpoint(folder, self._identity(whole), self._defaults()) if folder else None
            name, search = self._start(self._searched_part(whole))
            _give_notices(whole, search)
            try:
                self._run(name, search, store)
                is_sampled = len(search.problem.frame) < len(whole.frame)
                final = rescored(whole, search.problem) if is_sampled else search.problem
                self._record(X, whole, final, search, algorithm=name, notices=list(map(in_words, notices)))
                return self.choose(rule)
            except KeyboardInterrupt:
                if hasattr(self, "result_"):  # the search is whole, and so are its finalists' scores
                    self.result_ = replace(self.result_, partial=True)
                elif len(search.problem.front().masks):
                    search.stopped_by = search.stopped_by or "interruption"
                    self._record(
                        X,
                        whole,
                        search.problem,
                        search,
                        algorithm=name,
                        notices=list(map(in_words, notices)),
                        partial=True,
                    )
                else:
                    raise
                self.choose("auto" if rule == "stable" else rule)
                raise

    def _forget_fit(self) -> None:
        """So that a fit which is cut short never leaves an earlier table's answer, whole or in part."""
        for name in ("result_", "model_", "front_", "exact_", "n_evaluations_", "features_", "_problem"):
            self.__dict__.pop(name, None)

    def _first_rule(self) -> str:
        """The rule that `fit` picks by, checked."""
        raise NotImplementedError

    def _start(self, problem: SelectionProblem) -> tuple[str, Search]:
        """The algorithm's name, and its search."""
        raise NotImplementedError

    def _can_prove(self, problem: SelectionProblem) -> bool:
        """Whether the search would end in an exact front, which a sample of the rows would forfeit."""
        return False

    def _findings(self, search: Search) -> dict[str, Any]:
        """The fields of the result that come from the search."""
        return {
            "n_evaluations": search.n_evaluations,
            "n_subsets": search.problem.n_subsets,
            "stopped_by": search.stopped_by,
            "convergence": search.convergence,
        }

    def _pose(self, X: Any, y: Any, **others: Any) -> SelectionProblem:
        check_max_rows(self.max_rows)
        options = {name: value for name, value in self.get_params(False).items() if name in _OF_THE_PROBLEM}
        others.setdefault("audit", True)
        return SelectionProblem(X, y, **options | others)

    def _searched_part(self, whole: SelectionProblem) -> SelectionProblem:
        n_rows = SAMPLE_ROWS if self.max_rows == "auto" else self.max_rows
        if (
            n_rows is None
            or len(whole.frame) <= n_rows
            or (self.max_rows == "auto" and (not whole.needs_folds or self._can_prove(whole)))
        ):
            return whole
        part = sampled(whole, n_rows, self.cv)
        if len(part.frame) < len(whole.frame):
            notify(
                f"The search uses a sample of {len(part.frame):,} of the {len(whole.frame):,} rows, and its "
                "finalists are scored again on the whole table. --max-rows all (max_rows=None) searches all."
            )
        return part

    def _run(self, name: str, search: Search, store: Checkpoint | None) -> None:
        if store:
            store.restore(search)
            store.keep(search)
        total = min(search.budget or search.problem.space.count, search.problem.space.count)
        with progress(
            f"Searching with {name}",
            total if total < 10**10 and search.problem.needs_folds else None,
            self.verbose,
        ) as show:

            def observe(search: Search) -> None:
                show(search.n_evaluations)
                if store:
                    store.keep_scorer(search)

            search.run(observe, store.keep if store else lambda search: None)

    def _record(
        self, X: Any, whole: SelectionProblem, final: SelectionProblem, search: Search, **fields: Any
    ) -> None:
        """`final` holds the front: it is the searched problem or, after a sample, the whole one."""
        fields |= self._findings(search)
        if len(search.problem.frame) < len(whole.frame):
            fields["sample"] = _describe_sample(whole, search.problem, final)
        if fields.get("genetic") and final is not search.problem:
            mask = whole.frame.columns.isin(fields["genetic"]["subset"]["features"])
            fields["genetic"]["subset"] = subset_table(final, mask[None]).to_dict("records")[0]
        description = describe_problem(whole)
        description["data"] |= {"task": whole.target.task} if self._command == "fit" else {}
        result = Result(
            **description,
            **fields,
            command=self._command,
            has_signal=final.scorer.has_signal,
            front=front_table(final, skips_rescoring="partial" in fields),
            exact=(search.problem.is_exhausted or search.stopped_by == "proof") and "sample" not in fields,
            settings=self._settings(),
            **_NOT_YET_PICKED,
        )
        self._problem = copy(whole if "partial" in fields else final)
        self._problem.forget()
        if not final.needs_folds:  # a copy drops the scorer, which here took a pass over the rows
            self._problem.scorer = final.scorer
        self._remember_columns(X, whole.frame)
        self.front_ = result.front.copy()
        self.exact_, self.n_evaluations_ = result.exact, result.n_evaluations
        self.result_ = result  # last, since it marks the selector as fitted

    def choose(
        self,
        pick: str = "best",
        *,
        max_features: int | None = None,
        max_missing: float | None = None,
        max_cost: float | None = None,
        max_incomplete_rows: float | None = None,
        exclude: Any = None,
        features: Any = None,
    ) -> Self:
        """Pick again with no new search: by a rule, within limits, without some columns, or by name.

        `max_missing` is a share of the table's gaps, and `max_incomplete_rows` a share of its rows.
        """
        limits = {name: value for name, value in locals().items() if name not in ("self", "pick")}
        self._check_fitted()
        check_rule(pick, self.result_.genetic is not None)
        problem, within = self._problem, PickLimits.of(limits, self._problem.feature_names)
        if RULES[rule_of(self.result_, pick)].needs_resampling(problem.learner) and not within.features:
            self._resample()
        result = choose(self.result_, pick, within, candidates_for(problem, self.result_.front, within))
        self.model_ = problem.model(result.picked["features"])
        unflagged, profile = _unflagged(problem, self.model_), self._profile(self.model_.features)
        self.result_ = replace(result, formula=self.model_.formula, profile=profile, unflagged=unflagged)
        self.model_.profile = profile
        return self

    def _profile(self, names: Sequence[str]) -> TrainingProfile:
        known = self.result_.profile
        return known | profile_of(self._problem.frame[[name for name in names if name not in known]])

    def _resample(self) -> None:
        if self.result_.resampling is None and not self.result_.partial:
            with progress("Resampling", N_RESAMPLES, self.verbose) as show:
                resampling = study_agreement(copy(self._problem), self.result_.front, show)
            self.result_ = replace(self.result_, resampling=resampling)

    def complete_result(self, *, data: bool = True, estimate: Any = None) -> Result:
        """`result_` with all that another pick, a report or a prediction needs: what `save` stores."""
        self._check_fitted()
        if self._command == "select":
            self._resample()
        problem, features = self._problem, list(self.result_.picked["features"])
        known = self.result_.renamed
        if problem.needs_folds and not self.result_.partial and not (known and known["features"] == features):
            self.result_ = replace(self.result_, renamed=_renamed(problem, features))
        rows = TrainingRows(problem.frame[self._stored_rows()], problem.target, problem.groups, problem.order)
        profile = self._profile(self.result_.columns_in_use()[:_MOST_PROFILES])
        result = replace(self.result_, training_rows=rows, profile=profile)
        result = result if estimate is None else with_estimate(result, estimate)
        return result if data else self._without_rows(result)

    def _stored_rows(self) -> list[str]:
        return self.result_.columns_in_use()

    def _without_rows(self, result: Result) -> Result:
        return result.without_rows()

    def save(
        self, folder: str | PathLike[str], *, data: bool = True, estimate: Any = None, overwrite: bool = False
    ) -> None:
        """Store the result and its report as `--out` does, for `load_result` to open.

        Unless `data` is False, that includes the training rows of the columns on the front and in the pick.
        `estimate` is what `assess` gave for this selector, once fitted, on the same table.
        """
        save_run(self.complete_result(data=data, estimate=estimate), folder, overwrite)

    def _identity(self, problem: SelectionProblem) -> Identity:
        return Identity(
            data_hash=hash_data(problem),
            seed=problem.seed,
            settings=self._settings(),
            learner=describe_learner(problem.learner),
        )

    def _defaults(self) -> Settings:
        return type(self)()._settings()

    def _settings(self) -> Settings:
        """The parameters that bear on the result, as JSON holds them. The seed is stored beside them."""
        settings = self.get_params(deep=False)
        for name in (*_WITHOUT_EFFECT, "random_state"):
            del settings[name]
        if not isinstance(self.cv, int | np.integer | None) and not hasattr(self.cv, "split"):
            settings["cv"] = "a list of splits"
        return as_json(settings)

    def _remember_columns(self, X: Any, frame: pd.DataFrame) -> None:
        has_text_names = has_names(X) and all(isinstance(name, str) for name in X.columns)
        validate_data(self, frame if has_text_names else np.empty((0, frame.shape[1])), skip_check_array=True)

    def _check_fitted(self) -> None:
        check_is_fitted(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


def _give_notices(whole: SelectionProblem, search: Search) -> None:
    count = min(search.budget or 0, whole.space.count) * whole.needs_folds
    seconds = count * search.problem.scorer.seconds(10)
    if seconds > _SECONDS_WORTH_A_NOTICE and not search.limits.max_time:
        notify(
            f"{counted(count, 'evaluation')} on {len(search.problem.frame):,} rows may take "
            f"{seconds / 60:,.0f} minutes of one core. A smaller budget, max_rows or max_time shortens that."
        )


def _renamed(problem: SelectionProblem, features: list[str]) -> Renamed | None:
    training = Training(problem.frame, problem.target, problem.preparation)
    if not (scorer := problem.learner.renamed_scorer(training, problem.splits, problem.metric)):
        return None
    return Renamed(
        features=features, error=float(scorer.errors(problem.frame.columns.isin(features)[None])[0])
    )


def _unflagged(problem: SelectionProblem, model: FittedModel) -> str | None:
    """The rarer of two classes, if the model does not give it even to its own rows."""
    target = problem.target
    if (
        len(names := target.class_names or []) != 2
        or (sizes := np.bincount(target.labels, minlength=2)).min() > _RARE * sizes.sum()
    ):
        return None
    rows = problem.frame.take(np.flatnonzero(target.labels == sizes.argmin())[:_MOST_TRIED])
    return None if (model.predict(rows) == names[sizes.argmin()]).any() else level_name(names[sizes.argmin()])


def _describe_sample(whole: SelectionProblem, searched: SelectionProblem, final: SelectionProblem) -> Sample:
    sample = Sample(search_rows=len(searched.frame))
    if final is not searched:
        sample["finalists"] = final.n_subsets
        n_tested, n_all = (sum(len(split.test) for split in each.splits) for each in (final, whole))
        if len(final.splits) == 1 or n_tested < n_all:
            sample |= {"training_rows": len(final.splits[-1].train), "test_rows": n_tested}
    return sample


def with_estimate(result: Result, estimate: Any) -> Result:
    run = getattr(estimate, "run", None)
    assessed = {"pick": result.pick, **result.identity}
    if run != assessed:
        raise InputError(
            "estimate must come from assess, for this fitted selector, its present pick and its table."
        )
    features = list(result.picked["features"])
    record = estimate.to_json() | {"features": features, "pick": result.pick}
    return replace(result, estimate=record, outdated_estimate=None, predictions=estimate.predictions)
