"""The records of a run. They are the stored format: a change here needs a version, and an upgrade."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

from msgspec import Meta

from featurefront.arrays import Finite
from featurefront.audit.shifts import ColumnProfile, TrainingProfile
from featurefront.audit.sketch import Sketch
from featurefront.learners.learner import LearnerRecord
from featurefront.metrics.curves import Curves
from featurefront.metrics.intervals import Interval

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Names = Annotated[tuple[str, ...], Meta(min_length=1)]
Ending = Literal[
    "exhaustion", "proof", "max_evaluations", "max_time", "patience", "memory", "interruption", "algorithm"
]
Settings = dict[str, Any]  # a selector's parameters, as JSON holds them


class Subset(TypedDict):
    """A row of the front. It also has a key for each further objective."""

    features: Names
    error: Finite
    n_features: Positive
    missing: Share
    complete_rows: Count
    error_se: Finite
    n_equivalent: Count
    expected: NotRequired[Finite]  # the main metric on new rows, once the run has an estimate


def figure_of(subset: Subset, name: str) -> float:
    """Any objective of a subset, or another of its figures."""
    return cast(Mapping[str, float], subset)[name]


def with_tuple(subset: Subset) -> Subset:
    return subset | {"features": tuple(subset["features"])}


class TableSummary(TypedDict):
    """The table as read."""

    rows: Positive
    features: Positive
    missing_cells: Count
    classes: Positive | None
    task: NotRequired[str]  # if it was stated, and not left to the learner
    events: NotRequired[Count]
    competing_events: NotRequired[Count]  # absent if the run took them for censoring
    horizon: NotRequired[Finite]
    judged_from: NotRequired[Finite]  # with entries, the start of the risks that the metrics are of
    effective_rows: NotRequired[Finite]  # if the rows have weights
    repeated_rows: NotRequired[Count]  # if they were kept together
    grouped_by: NotRequired[str]  # the column of people, if the audit took the groups from it
    positive: NotRequired[str]  # the positive class, if it was named or its name marks the cases
    is_rate: NotRequired[bool]  # the target was divided by an exposure
    is_ordered: NotRequired[bool]
    tick_boxes: NotRequired[dict[str, int | str]]  # column -> what a blank stands for
    codes: NotRequired[dict[str, list[Finite]]]  # column -> the special codes that count as its gaps
    gap_codes: NotRequired[dict[str, dict[str, list[str]]]]  # what `read_table` was told of each column


class DefaultRules(TypedDict):
    auto: str  # what the rule "auto" stands for
    limits: str  # the rule that picks when only limits are given


class Grounds(TypedDict, total=False):
    method: str  # what the rule took in this run, where that says more than its entry in `RULES`
    rivals: dict[str, Subset]  # those that the reason speaks of, by what it calls them


class Pick(Grounds):
    rule: str
    limits: dict[str, Finite | list[str]]
    reason: str
    decided_by: str  # the rule itself, or the one that it fell back on


class Fold(TypedDict):
    """One outer fold of a nested estimate."""

    features: Names
    error: Finite
    all_features_error: Finite
    majority_error: Finite
    test_rows: Positive
    training_rows: NotRequired[Positive]


class Comparison(Interval):
    """A baseline's main metric, and the model's gain over it."""

    gain: Interval


class Expectation(Interval):
    """The main metric of the models that the outer folds picked within a limit."""

    limit: str
    most: Finite


class SampleSize(TypedDict):
    """Riley's least number of rows, for a model of this R²."""

    needed: Positive
    rows: Finite  # effective
    parameters: Positive
    r2: Finite
    is_r2_assumed: bool


class Stability(TypedDict):
    """Of the whole procedure, run again on parts of the rows."""

    n_resamples: Positive
    are_folds: bool  # or else halves
    frequency: dict[str, Share]
    stability: Finite | None
    movement: Finite  # the mean distance of a row's prediction from its average
    largest_movement: Finite  # the same at the 95th percentile of the rows


class Subgroup(TypedDict):
    rows: Positive
    metrics: dict[str, Interval]


class ByGroup(TypedDict):
    """Each large group, as predicted by a model that never saw it."""

    groups: dict[str, Subgroup]
    spread: dict[str, Interval]  # for a metric, the groups' mean, and where 95% of such groups' would lie


class Estimate(TypedDict):
    """What the outer folds measured."""

    metrics: dict[str, Interval]  # the main one first
    curves: Curves
    baselines: dict[str, Comparison]
    expected: list[Expectation]
    without: dict[str, Interval]  # the main metric when a feature is blank
    stability: NotRequired[Stability]
    sample_size: NotRequired[SampleSize]
    by_group: NotRequired[ByGroup]
    beats_majority: bool  # by the gain over "no_features"
    beats_all_features: bool  # by the gain over "all_columns"

    scoring: str  # of the errors here and in the folds
    error: Finite
    error_sd: Finite
    majority_error: Finite
    all_features_error: Finite
    folds: Annotated[list[Fold], Meta(min_length=1)]
    classes: list[str] | None
    confusion: list[list[Count]] | None
    recall: list[Share | None] | None


class RunEstimate(Estimate):
    """With the subset and the pick for which it was made."""

    features: list[str]
    pick: Pick


class Outcome(TypedDict):
    profile: ColumnProfile  # of the target; for survival, of the times
    base_rate: list[Finite]  # the mean, the shares of the classes, or the risk by the horizon
    groups: dict[str, Count]  # the rows of each class or kind of end, or on each side of the median


class Update(Subgroup):
    """A recalibration on new rows. Its `metrics` are cross-validated on them."""

    method: Literal["none", "intercept", "slope", "terms"]
    factors: dict[str, list[Finite]]  # by which each term was multiplied, for each score
    before: dict[str, Interval]  # the model's metrics on those rows, as it came
    curves: Curves
    sketch: Sketch | None
    origin: str  # the seal of the run that was updated
    folder: NotRequired[str]  # the name of that run's
    file: NotRequired[str]  # the name of that of the new rows


class ValidationRecord(Subgroup):
    """What `validate --json` prints."""

    format_version: int
    features: list[str]
    development: dict[str, Interval]  # the run's own estimate
    subgroups: dict[str, Subgroup]
    curves: Curves
    profile: TrainingProfile
    training_profile: TrainingProfile
    notices: list[str]
    accepted: list[str]  # the codes of the stops that were passed
    outcome: Outcome
    by: NotRequired[str]  # the column of the subgroups
    file: NotRequired[str]  # the name of that of the new rows


class Sample(TypedDict):
    search_rows: Positive
    finalists: NotRequired[Count]
    training_rows: NotRequired[Count]
    test_rows: NotRequired[Count]


class ReversedClasses(TypedDict):
    """A subset's search error if the classes sorted the other way, so that equal votes went to the last."""

    features: list[str]
    error: Finite


class StandInPair(TypedDict):
    features: Annotated[list[str], Meta(min_length=2, max_length=2)]
    association: Finite
    frequency: Share


class Agreed(TypedDict):
    n_resamples: Positive
    frequency: dict[str, Share]
    stability: Finite | None
    stand_ins: list[StandInPair]


class Resampling(Agreed):
    subsets: dict[str, Subset]  # by rule
    reasons: dict[str, str]
    is_own_learner: bool  # or else k-NN stood in


class Generation(TypedDict):
    generation: Count
    best_fitness: Finite
    mean_fitness: Finite
    best_n_features: Count
    mean_hamming: Finite
    overlap: Finite


class Genetic(TypedDict):
    subset: Subset
    fitness: str
    best_fitness: Finite
    generations: Count
    stopped_by: str
    bound: int | str
    visited_share: Finite
    history: list[Generation]


class GapPattern(TypedDict):
    columns: list[str]
    rows: Count


class GapSummary(TypedDict):
    counts: list[Count]
    complete_rows: Count
    pattern_columns: list[str]
    patterns: list[GapPattern]


class Reading(TypedDict):
    """How the command line read the file."""

    file: str
    columns: list[str]
    how: dict[str, Any]
    declarations: dict[str, dict[str, Any]]
    roles: dict[str, str]  # the columns of the groups, the weights and so on
    options: dict[str, Any]  # as they were given


class Identity(TypedDict):
    """All that decides what a run finds."""

    data_hash: str
    seed: Count
    settings: Settings
    learner: LearnerRecord


class CheckpointFold(Fold):
    confusion: list[list[Count]] | None
    alternatives: NotRequired[dict[str, list[str]]]
