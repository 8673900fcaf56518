"""What a run found. The fields are the keys of `result.json`, so a change here needs an upgrade."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
import pandas as pd

from featurefront.arrays import Finite
from featurefront.audit.shifts import ColumnProfile, TrainingProfile, profile_of
from featurefront.audit.sketch import Sketch
from featurefront.data.data import Data
from featurefront.findings.finding import Finding
from featurefront.findings.registry import in_words
from featurefront.learners.catalog import restore_learner
from featurefront.learners.fitted import FittedModel, model_without
from featurefront.learners.learner import LearnerRecord, Outlook, Training
from featurefront.messages import InputError, listed
from featurefront.metrics.registry import error_name
from featurefront.model.formula import Formula, features_of, formula_of, model_of
from featurefront.model.inputs import DeclaredGaps
from featurefront.model.model import Model
from featurefront.parallel import count_jobs
from featurefront.reading.load import Table
from featurefront.results import records
from featurefront.results.expecting import expected_at
from featurefront.results.records import Count, Positive, Subset, with_tuple
from featurefront.results.sealing import seal_of
from featurefront.search.loop import Progress
from featurefront.tables.codes import Codes
from featurefront.targets.catalog import TARGETS
from featurefront.targets.target import Target

FORMAT_VERSION = 3
_NOT_IN_JSON = ("training_rows", "predictions", "training_path", "reread")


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
    by_outcome: dict[str, TrainingProfile] = field(default_factory=dict)  # the same, for each kind of row
    outcome: records.Outcome | None = None
    labels: dict[str, str] = field(default_factory=dict)  # of columns, the target, and for survival "event"
    sketch: Sketch | None = None
    reading: records.Reading | None = None
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        object.__setattr__(self, "findings", [finding.unquoted() for finding in self.findings])

    @property
    def notices(self) -> list[str]:
        return list(map(in_words, self.findings))

    def label(self, column: str) -> str:
        return self.labels.get(column, column)

    @property
    def target_kind(self) -> type[Target]:
        return TARGETS[self.task]

    @property
    def tick_boxes(self) -> dict[str, int | str]:
        return self.data.get("tick_boxes", {})

    @property
    def codes(self) -> Codes:
        return self.data.get("codes", {})

    @property
    def declared_gaps(self) -> DeclaredGaps:
        return self.reading["declarations"] if self.reading else self.data.get("gap_codes", {})

    @property
    def roles(self) -> dict[str, str]:
        """The file's columns of the groups, the weights and so on."""
        return self.reading["roles"] if self.reading else {}

    @property
    def role_columns(self) -> dict[str, str]:
        """The role of each of those.

        They are among the `feature_names`, and excluded, but are no features.
        """
        names = {
            role: text if text in self.feature_names else text.rpartition("=")[0]
            for role, text in self.roles.items()
        }
        return {name: role for role, name in reversed(names.items()) if name in self.excluded}

    @property
    def n_candidates(self) -> int:
        return self.data["features"] - len(self.role_columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchRecord:
    """The front, and how it was found."""

    front: pd.DataFrame
    exact: bool
    partial: bool = False
    has_signal: bool | None = None
    outlook: Outlook | None = None
    copies: list[list[str]] = field(default_factory=list)  # pairs of the front's features that say the same
    majority_error: Finite | None = None  # the search error of a model with no columns, if cross-validated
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
    training_file: str | None = None  # its place, relative to the run's folder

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
    other_formulas: list[Formula] = field(default_factory=list)  # for other picks, where no rows are at hand
    unflagged: str | None = None  # a rare class that the pick predicts for none of its training rows
    renamed: records.ReversedClasses | None = None
    estimate: records.RunEstimate | None = None
    outdated_estimate: records.RunEstimate | None = None  # that of an earlier pick, kept in case it returns
    # What was done to the formula since, in order.
    updates: list[records.Update] = field(default_factory=list)

    training_rows: Data | None = field(default=None, repr=False)
    predictions: pd.DataFrame | None = field(default=None, repr=False)  # the estimate's, out of fold
    training_path: Path | None = field(default=None, repr=False)  # the training file, on this machine
    reread: Callable[["Result"], "Result"] | None = field(default=None, repr=False)  # gives it its rows

    def __repr__(self) -> str:
        picked = listed(self.picked["features"])
        return f"Result({self.command} for {self.target!r}: {picked}, from a front of {len(self.front):,})"

    def to_json(self) -> dict[str, Any]:
        stored = {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in STORED_FIELDS}
        findings = {"findings": msgspec.to_builtins(self.findings), "notices": self.notices}
        stored |= {"front": self.front.to_dict("records")} | findings
        return stored | {"seal": seal_of(stored)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values = {name: stored[name] for name in STORED_FIELDS}
        values["front"] = pd.DataFrame([with_tuple(subset) for subset in stored["front"]])
        values["picked"] = with_tuple(stored["picked"])
        values["findings"] = msgspec.convert(stored["findings"], list[Finding])
        return cls(**values)

    def with_estimate(self, estimate: records.Estimate, predictions: pd.DataFrame) -> Self:
        """One that was made for the present pick."""
        self.check_not_updated("An estimate")
        own = records.RunEstimate(**estimate, features=list(self.picked["features"]), pick=self.pick)
        result = replace(self, estimate=own, outdated_estimate=None, predictions=predictions)
        if (expected := result.expected([*self.front["error"], self.picked["error"]])) is None:
            return result
        front, picked = self.front.assign(expected=expected[:-1]), self.picked | {"expected": expected[-1]}
        return replace(result, front=front, picked=picked)

    def check_not_updated(self, wanted: str) -> None:
        if self.updates:
            raise InputError(
                f"{wanted} is for the run that this model was first fitted in, and this one was updated on "
                "other rows. Use that run, and then update it again."
            )

    @cached_property
    def additive(self) -> Model | None:
        """The pick's formula as a model, with the run's labels and its words for a gap."""
        if not self.formula:
            return None
        return model_of(self.formula).with_gaps(self.declared_gaps).with_labels(self.labels)

    @property
    def any_estimate(self) -> records.RunEstimate | None:
        """That of the pick, or else of an earlier one."""
        return self.estimate or self.outdated_estimate

    @property
    def held_out(self) -> records.Estimate | records.Update | None:
        """What was measured of the model as it now is: both kinds have `metrics` and `curves`."""
        return self.updates[-1] if self.updates else self.estimate

    def expected(self, errors: Sequence[float]) -> list[float] | None:
        """The main metric to expect of subsets with these search errors, if there is an estimate."""
        estimate = self.any_estimate
        if not (estimate and estimate["metrics"]):
            return None
        return expected_at(errors, estimate, pd.DataFrame(self.subsets()), self.outlook)

    def subsets(self) -> list[Subset]:
        """The front's rows, and then the pick if it is not among them."""
        front = self.front.to_dict("records")
        is_listed = any(subset["features"] == self.picked["features"] for subset in front)
        return front if is_listed else [*front, self.picked]

    def stored_in(self, folder: Path) -> Self:
        """With the way from there to its training file. An absolute path would tell of this machine."""
        if self.training_path is None:
            return self
        try:
            way = os.path.relpath(self.training_path.parent.resolve(), folder.resolve())
        except ValueError:  # on another drive
            return replace(self, training_file=None)
        return replace(self, training_file=Path(way, self.training_path.name).as_posix())

    @property
    def can_refit(self) -> bool:
        """Whether it has its rows, or knows where they were."""
        return self.training_rows is not None or self.training_path is not None

    def formulas(self) -> dict[tuple[str, ...], Formula]:
        """All that it holds, by their features."""
        return {features_of(each): each for each in (self.formula, *self.other_formulas) if each}

    def with_rows(self, data: Data, table: Table) -> Self:
        """With the searched columns of its training table, and how each was read from the file."""
        unused = {*self.excluded, *self.set_aside} - set(self.columns_in_use())
        names = [name for name in self.feature_names if name not in unused]
        if reading := self.reading:
            reading = reading | {"declarations": reading["declarations"] | table.declarations(names)}
        return replace(
            self, training_rows=replace(data, frame=data.frame[names], column_keys=()), reading=reading
        )

    def without_rows(self) -> Self:
        """With nothing that tells of a single row, and no value of a column that none of its models reads."""
        used = set(self.picked["features"]).union(*self.formulas())
        profile = {name: each for name, each in self.training_profile().items() if name in used}
        if reading := self.reading:
            event = self.roles.get("event", "")
            outcomes = {event, event.rpartition("=")[0], self.target if self.data["classes"] else ""}
            declarations = {
                name: each if name in outcomes else _with_shared_levels(each, profile.get(name))
                for name, each in reading["declarations"].items()
            }
            reading = reading | {"declarations": declarations}
        by_outcome = {
            group: {name: each for name, each in own.items() if name in used}
            for group, own in self.by_outcome.items()
        }
        return replace(
            self,
            training_rows=None,
            predictions=None,
            profile=profile,
            by_outcome=by_outcome,
            reading=reading,
        )

    def able_to_predict(self) -> "Result":
        """With the rows of its training file, if its model must be refitted and it has none."""
        if self.formula or self.training_rows is not None:
            return self
        if self.reread is None:
            raise InputError(
                "This model has no formula, and is refitted from the training rows, which this result does "
                "not hold. Predict with the selector's model_, or give complete_result data=True."
            )
        return self.reread(self)

    def model(self, *, accept: Any = None) -> FittedModel:
        """The predictor on the picked columns: from its table of terms, or else refitted.

        `accept` names the stops that it passes when it is given new rows.
        """
        result = self.able_to_predict()
        model = result._of_terms(result.formula) if result.formula else result._refitted()
        model.profile = {
            name: each for name, each in result.training_profile().items() if name in model.features
        }
        model.with_boxes(self.tick_boxes or model.tick_boxes).with_gaps(result.declared_gaps)
        return model.with_codes(self.codes).accepting(accept)

    def _of_terms(self, formula: Formula) -> FittedModel:
        try:
            learner = restore_learner(self.learner, self.seed).for_columns(self.feature_names)
        except InputError:  # terms predict without it
            learner = None
        searched = list(self.training_rows.frame.columns) if self.training_rows else []
        return FittedModel.of_formula(formula, self.target, self.feature_names, learner, searched=searched)

    def _refitted(self) -> FittedModel:
        rows = self.training_rows
        assert rows is not None
        learner, training = restore_learner(self.learner, self.seed), Training(rows.frame, rows.target, None)
        model = FittedModel.fitted(learner, training, self.picked["features"], n_jobs=count_jobs(-1))
        return model.with_boxes(rows.tick_boxes)

    def without(self, columns: Sequence[str]) -> Self:
        """For where these are not collected. It keeps no estimate and no row: those were of another model."""
        if not columns:
            return self
        model = model_without(model_of(self.formula) if self.formula else None, columns)
        reason = f"It is the model of the pick, with the others standing in for {listed(columns)}."
        return replace(
            self,
            formula=formula_of(model),
            other_formulas=[],
            picked=self.picked | {"features": model.features, "n_features": len(model.features)},
            pick=records.Pick(
                rule="auto", limits={"features": list(model.features)}, reason=reason, decided_by="named"
            ),
            estimate=None,
            outdated_estimate=None,
            updates=[each | {"metrics": {}, "before": {}, "curves": {}} for each in self.updates],
            predictions=None,
            training_rows=None,
            profile=self.training_profile(),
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


def _with_shared_levels(declaration: dict[str, Any], profile: ColumnProfile | None) -> dict[str, Any]:
    """Of the spellings that it lists, only those that the column's profile has too."""
    shared = profile["levels"] if profile else {}
    spellings = {
        key: [each for each in declaration.get(key, ()) if each in shared] for key in ("codes", "levels")
    }
    return {key: value for key, value in (declaration | spellings).items() if value}


STORED_FIELDS = {each.name: each.type for each in fields(Result) if each.name not in _NOT_IN_JSON}
