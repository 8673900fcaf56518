"""The records of a run. They are the stored format: a change here needs a version, and an upgrade."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

from msgspec import Meta

from featurefront.arrays import Finite
from featurefront.audit.shifts import TrainingProfile
from featurefront.learners.learner import LearnerRecord
from featurefront.metrics.curves import Curves
from featurefront.model.formula import Formula
from featurefront.search.loop import Progress

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Names = Annotated[tuple[str, ...], Meta(min_length=1)]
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


def figure_of(subset: Subset, name: str) -> float:
    """Any objective of a subset, or another of its figures."""
    return cast(Mapping[str, float], subset)[name]


def with_tuple(subset: Subset) -> Subset:
    return subset | {"features": tuple(subset["features"])}


class Data(TypedDict):
    """The table as read."""

    rows: Positive
    features: Positive
    missing_cells: Count
    classes: Positive | None
    task: NotRequired[str]  # for `fit`, which decides it
    events: NotRequired[Count]
    horizon: NotRequired[Finite]
    effective_rows: NotRequired[Finite]  # if the rows have weights
    repeated_rows: NotRequired[Count]  # if they were kept together
    is_ordered: NotRequired[bool]
    tick_boxes: NotRequired[dict[str, int | str]]  # column -> what a blank stands for


class Pick(TypedDict):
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


class Interval(TypedDict):
    """With 95% confidence."""

    value: Finite
    low: Finite
    high: Finite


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


class Evidence(TypedDict, total=False):
    """A selector has no baselines here, nor what follows them. The first metric is the main one."""

    metrics: dict[str, Interval]
    curves: Curves
    stability: Stability
    baselines: dict[str, Comparison]
    expected: list[Expectation]
    without: dict[str, Interval]  # the main metric when a feature is blank
    sample_size: SampleSize


class Estimate(Evidence):
    error: Finite
    error_sd: Finite
    majority_error: Finite
    all_features_error: Finite
    beats_majority: bool
    beats_all_features: bool
    folds: Annotated[list[Fold], Meta(min_length=1)]
    classes: list[str] | None
    confusion: list[list[Count]] | None
    recall: list[Share | None] | None


class RunEstimate(Estimate):
    """With the subset and the pick for which it was made."""

    features: list[str]
    pick: Pick


class Subgroup(TypedDict):
    rows: Positive
    metrics: dict[str, Interval]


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


class Sample(TypedDict):
    search_rows: Positive
    finalists: NotRequired[Count]
    training_rows: NotRequired[Count]
    test_rows: NotRequired[Count]


class Renamed(TypedDict):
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
    is_overruled: bool  # the front was far better than the agreement, and gave the subset of "auto"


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


class Gaps(TypedDict):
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
    roles: NotRequired[dict[str, str]]  # the columns of the groups, the weights and so on
    options: NotRequired[dict[str, Any]]  # as they were given


class Identity(TypedDict):
    """All that decides what a run finds."""

    data_hash: str
    seed: Count
    settings: Settings
    learner: LearnerRecord


class StoredResult(TypedDict):
    """`result.json`."""

    format_version: int
    data: Data
    command: Literal["select", "fit"]
    task: str
    exact: bool
    picked: Subset
    pick: Pick
    estimate: RunEstimate | None
    outdated_estimate: RunEstimate | None
    front: Annotated[list[Subset], Meta(min_length=1)]
    formula: Formula | None
    other_formulas: list[Formula]
    has_signal: bool | None
    profile: TrainingProfile
    unflagged: str | None
    renamed: Renamed | None
    target: str
    objectives: list[str]
    scoring: str
    algorithm: str
    n_evaluations: Count
    n_subsets: Count
    stopped_by: str
    partial: bool
    sample: Sample | None
    resampling: Resampling | None
    genetic: Genetic | None
    convergence: list[Progress]
    feature_names: list[str]
    categorical: list[str]
    excluded: list[str]
    set_aside: dict[str, str]
    gaps: Gaps
    n_groups: Positive | None
    n_splits: Count
    notices: list[str]
    reading: Reading | None
    settings: Settings
    learner: LearnerRecord
    seed: Count
    data_hash: str
    versions: dict[str, str]


class CheckpointFold(Fold):
    confusion: list[list[Count]] | None
    alternatives: NotRequired[dict[str, list[str]]]
