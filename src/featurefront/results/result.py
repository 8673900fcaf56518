"""What a run found."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

import pandas as pd

from featurefront.audit.shifts import TrainingProfile, profile_of
from featurefront.learners.catalog import restore_learner
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import LearnerRecord, Training
from featurefront.messages import InputError
from featurefront.metrics import naming
from featurefront.metrics.catalog import EVALUATIONS
from featurefront.model.formula import Formula
from featurefront.parallel import count_jobs
from featurefront.results import records
from featurefront.results.records import StoredResult, Subset, with_tuple
from featurefront.search.loop import Progress
from featurefront.store.rows import TrainingRows
from featurefront.store.upgrades import RESULT_STEPS, version_of
from featurefront.targets.catalog import OPTIONS, TARGETS
from featurefront.targets.target import Target

FORMAT_VERSION = version_of(RESULT_STEPS)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A finished run. The keys of `result.json` are its attributes."""

    data: records.Data
    command: str
    task: str
    exact: bool
    picked: Subset
    pick: records.Pick
    estimate: records.RunEstimate | None = None
    outdated_estimate: records.RunEstimate | None = None  # that of an earlier pick, kept in case it returns
    front: pd.DataFrame
    formula: Formula | None = None  # of the pick, if its learner has one
    other_formulas: list[Formula] = field(default_factory=list)  # for other picks, in a run without rows
    has_signal: bool | None = None
    profile: TrainingProfile = field(default_factory=dict)
    unflagged: str | None = None  # a class that the pick gives to no training row
    renamed: records.Renamed | None = None
    target: str
    objectives: list[str]
    scoring: str
    algorithm: str
    n_evaluations: int
    n_subsets: int  # different ones among the evaluations
    stopped_by: str
    partial: bool = False
    sample: records.Sample | None = None
    resampling: records.Resampling | None = None
    genetic: records.Genetic | None = None
    convergence: list[Progress]
    feature_names: list[str]
    categorical: list[str]
    excluded: list[str]
    set_aside: dict[str, str]  # column -> reason
    gaps: records.Gaps
    n_groups: int | None
    n_splits: int
    notices: list[str] = field(default_factory=list)
    reading: records.Reading | None = None
    settings: records.Settings
    learner: LearnerRecord
    seed: int
    data_hash: str
    versions: dict[str, str]
    training_rows: TrainingRows | None = field(default=None, repr=False)
    predictions: pd.DataFrame | None = field(default=None, repr=False)  # the estimate's, out of fold

    def to_json(self) -> StoredResult:
        stored = {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in _KEYS}
        return cast(StoredResult, stored | {"front": self.front.to_dict("records")})

    @classmethod
    def from_json(cls, stored: StoredResult) -> Self:
        values: dict[str, Any] = {name: value for name, value in stored.items() if name in _KEYS}
        values["front"] = pd.DataFrame([with_tuple(subset) for subset in stored["front"]])
        values["picked"] = with_tuple(stored["picked"])
        return cls(**values)

    @property
    def identity(self) -> records.Identity:
        """All that decides what a run finds."""
        return {
            "data_hash": self.data_hash,
            "seed": self.seed,
            "settings": self.settings,
            "learner": self.learner,
        }

    @property
    def target_kind(self) -> type[Target]:
        return TARGETS[self.task]

    @property
    def searches_error(self) -> bool:
        """Whether the front's `error` is shown as one. A model's is only ever called a score."""
        return self.command == "select" and self.n_splits > 0

    @property
    def error_name(self) -> str:
        return naming.error_name(self.scoring)

    @property
    def search_error_name(self) -> str:
        return naming.search_error_name(self.scoring) if self.n_splits else "search score"

    @property
    def baseline_name(self) -> str:
        return naming.baseline_name(self.scoring, EVALUATIONS[self.target_kind.measured_as].baseline_name)

    @property
    def tick_boxes(self) -> dict[str, int | str]:
        return self.data.get("tick_boxes", {})

    def roles(self) -> dict[str, str]:
        """The file's columns of the groups, the weights and so on. Version 1 excluded its groups last."""
        if self.reading and "roles" not in self.reading and self.n_groups:
            return {"groups": self.settings["exclude"][-1]}
        return self.reading.get("roles", {}) if self.reading else {}

    def subsets(self) -> list[Subset]:
        """The front's rows, and then the pick if it is not among them."""
        front = self.front.to_dict("records")
        is_listed = any(subset["features"] == self.picked["features"] for subset in front)
        return front if is_listed else [*front, self.picked]

    def without_rows(self) -> Self:
        """With nothing that tells of a single row."""
        return replace(self, training_rows=None, predictions=None)

    def model(self) -> FittedModel:
        """The predictor on the picked columns: from its table of terms, or else refitted."""
        model = self._of_terms(self.formula) if self.formula else self._refitted()
        model.profile = self.training_profile()
        return model.with_boxes(self.tick_boxes)

    def _of_terms(self, formula: Formula) -> FittedModel:
        try:
            learner = restore_learner(self.learner, self.seed)
        except InputError:  # terms predict without it
            learner = None
        searched = list(self.training_rows.frame.columns) if self.training_rows else []
        return FittedModel.of_formula(formula, self.target, self.feature_names, learner, searched=searched)

    def _refitted(self) -> FittedModel:
        if self.training_rows is None:
            raise InputError(
                "This run was stored without its training rows (--no-data), or its rows.npz is gone or is "
                "another run's, so it cannot predict."
            )
        learner, (frame, target, *_) = restore_learner(self.learner, self.seed), self.training_rows
        target = target.with_options(**{name: self.settings.get(name) for name in OPTIONS})
        return FittedModel.fitted(
            learner, Training(frame, target, None), self.picked["features"], n_jobs=count_jobs(-1)
        )

    def training_profile(self) -> TrainingProfile:
        """With the pick's columns, wherever the rows allow."""
        absent = [name for name in self.picked["features"] if name not in self.profile]
        return self.profile | (profile_of(self.training_rows.frame[absent]) if self.training_rows else {})

    def columns_in_use(self) -> list[str]:
        """Those of any subset that can be picked, in the table's order."""
        subsets = [*self.subsets(), *(self.resampling["subsets"].values() if self.resampling else ())]
        subsets += [self.genetic["subset"]] if self.genetic else []
        used = {name for subset in subsets for name in subset["features"]}
        return [name for name in self.feature_names if name in used]


_KEYS = [name for name in StoredResult.__annotations__ if name != "format_version"]
