"""What a run found. The fields are the keys of `result.json`, so a change here needs an upgrade."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import msgspec
import pandas as pd

from featurefront.audit.shifts import TrainingProfile, profile_of
from featurefront.audit.sketch import Sketch
from featurefront.data.data import Data
from featurefront.findings.finding import Finding
from featurefront.findings.registry import in_words
from featurefront.learners.catalog import restore_learner
from featurefront.learners.fitted import FittedModel
from featurefront.learners.learner import LearnerRecord, Training
from featurefront.messages import InputError
from featurefront.metrics.registry import error_name
from featurefront.model.formula import Formula
from featurefront.model.inputs import DeclaredGaps
from featurefront.parallel import count_jobs
from featurefront.results import records
from featurefront.results.records import Count, Positive, Subset, with_tuple
from featurefront.search.loop import Progress
from featurefront.targets.catalog import TARGETS
from featurefront.targets.target import Target

FORMAT_VERSION = 3
_OF_SINGLE_ROWS = ("training_rows", "predictions")  # which are stored apart


@dataclass(frozen=True, eq=False, kw_only=True)
class TableRecord:
    """The table, and what was made of it before the search."""

    data: records.TableSummary
    task: str
    target: str
    feature_names: list[str]
    categorical: list[str]
    excluded: list[str]
    set_aside: dict[str, str]  # column -> reason
    gaps: records.GapSummary
    n_groups: Positive | None
    profile: TrainingProfile = field(default_factory=dict)
    sketch: Sketch | None = None
    reading: records.Reading | None = None
    findings: list[Finding] = field(default_factory=list)

    @property
    def notices(self) -> list[str]:
        return list(map(in_words, self.findings))

    @property
    def target_kind(self) -> type[Target]:
        return TARGETS[self.task]

    @property
    def tick_boxes(self) -> dict[str, int | str]:
        return self.data.get("tick_boxes", {})

    @property
    def declared_gaps(self) -> DeclaredGaps:
        return self.reading["declarations"] if self.reading else self.data.get("gap_codes", {})

    @property
    def roles(self) -> dict[str, str]:
        """The file's columns of the groups, the weights and so on."""
        return self.reading["roles"] if self.reading else {}


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchRecord:
    """The front, and how it was found."""

    front: pd.DataFrame
    exact: bool
    partial: bool = False
    has_signal: bool | None = None
    objectives: list[str]
    scoring: str  # of the front's errors
    n_splits: Count  # 0 if they are not cross-validated
    algorithm: str
    n_evaluations: Count
    n_subsets: Count  # different ones among the evaluations
    stopped_by: records.Ending
    convergence: list[Progress]
    sample: records.Sample | None = None
    genetic: records.Genetic | None = None
    resampling: records.Resampling | None = None

    @property
    def search_error_name(self) -> str:
        if not self.n_splits:
            return "search score"
        return "search error" if self.scoring == "accuracy" else error_name(self.scoring)


@dataclass(frozen=True, eq=False, kw_only=True)
class Provenance:
    """What is needed to repeat the run."""

    command: Literal["select", "fit"]
    settings: records.Settings
    default_rules: records.DefaultRules
    learner: LearnerRecord
    seed: Count
    data_hash: str
    versions: dict[str, str]

    @property
    def identity(self) -> records.Identity:
        """All that decides what a run finds."""
        return {
            "data_hash": self.data_hash,
            "seed": self.seed,
            "settings": self.settings,
            "learner": self.learner,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Provenance, SearchRecord, TableRecord):
    """A finished run. The keys of `result.json` are its attributes."""

    picked: Subset
    pick: records.Pick
    formula: Formula | None = None  # of the pick, if its learner has one
    other_formulas: list[Formula] = field(default_factory=list)  # for other picks, in a run without rows
    unflagged: str | None = None  # a rare class that the pick predicts for none of its training rows
    renamed: records.ReversedClasses | None = None
    estimate: records.RunEstimate | None = None
    outdated_estimate: records.RunEstimate | None = None  # that of an earlier pick, kept in case it returns

    training_rows: Data | None = field(default=None, repr=False)
    predictions: pd.DataFrame | None = field(default=None, repr=False)  # the estimate's, out of fold

    def to_json(self) -> dict[str, Any]:
        stored = {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in STORED_FIELDS}
        findings = {"findings": msgspec.to_builtins(self.findings), "notices": self.notices}
        return stored | {"front": self.front.to_dict("records")} | findings

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values = {name: stored[name] for name in STORED_FIELDS}
        values["front"] = pd.DataFrame([with_tuple(subset) for subset in stored["front"]])
        values["picked"] = with_tuple(stored["picked"])
        values["findings"] = msgspec.convert(stored["findings"], list[Finding])
        return cls(**values)

    def with_estimate(self, estimate: records.Estimate, predictions: pd.DataFrame) -> Self:
        """One that was made for the present pick."""
        own = records.RunEstimate(**estimate, features=list(self.picked["features"]), pick=self.pick)
        return replace(self, estimate=own, outdated_estimate=None, predictions=predictions)

    def subsets(self) -> list[Subset]:
        """The front's rows, and then the pick if it is not among them."""
        front = self.front.to_dict("records")
        is_listed = any(subset["features"] == self.picked["features"] for subset in front)
        return front if is_listed else [*front, self.picked]

    def without_rows(self) -> Self:
        """With nothing that tells of a single row."""
        return replace(self, training_rows=None, predictions=None)

    def model(self, *, accept: Any = None) -> FittedModel:
        """The predictor on the picked columns: from its table of terms, or else refitted.

        `accept` names the stops that it passes when it is given new rows.
        """
        model = self._of_terms(self.formula) if self.formula else self._refitted()
        model.profile = self.training_profile()
        return model.with_boxes(self.tick_boxes).with_gaps(self.declared_gaps).accepting(accept)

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
        training = Training(self.training_rows.frame, self.training_rows.target, None)
        learner = restore_learner(self.learner, self.seed)
        return FittedModel.fitted(learner, training, self.picked["features"], n_jobs=count_jobs(-1))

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


STORED_FIELDS = {each.name: each.type for each in fields(Result) if each.name not in _OF_SINGLE_ROWS}
