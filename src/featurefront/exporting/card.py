"""What every export says about a model, beside its terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from featurefront import __version__
from featurefront.audit.shifts import TrainingProfile
from featurefront.findings.registry import in_words
from featurefront.messages import InputError, counted
from featurefront.metrics.curves import Band
from featurefront.metrics.intervals import Interval
from featurefront.model.expressions import knots_in
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.present.performance import metric_rows, update_sentence
from featurefront.present.row_notes import plausible
from featurefront.present.wording import output_title, risk_sentences
from featurefront.results.cautions import readers_cautions
from featurefront.results.result import Result
from featurefront.tables.blurring import FEWEST_ROWS

UNMEASURED = "Its performance has not been measured."


@dataclass(frozen=True)
class Card:
    model: Model
    target: str
    columns: list[str]
    rows: int
    profile: TrainingProfile
    metrics: dict[str, Interval]
    cautions: list[str]
    rate_of: str = ""  # the exposure, if the model gives rates
    labels: Mapping[str, str] = field(default_factory=dict)  # of the target and the event
    base_rate: Sequence[float] = ()  # the outputs for a case of which nothing is known
    margins: Band | None = None  # of a number
    history: Sequence[str] = ()  # its updates

    @property
    def outputs(self) -> list[str]:
        """The names of the predicted columns."""
        classes = self.model.classes
        return [f"probability_{name}" for name in classes] if len(classes) > 2 else ["prediction"]

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.model.classes) or self.model.horizon is not None

    @property
    def gives_a_class(self) -> bool:
        """Of two, only at the user's own cutoff: "no" beside a risk of 37% would read as all clear."""
        return len(self.model.classes) > 2 or self.model.cutoff is not None

    @property
    def scale(self) -> str:
        """What the terms add up to."""
        return self.model.link.scale(self.labels.get(self.target, self.target))

    @property
    def title(self) -> str:
        return output_title(self.model, self.target, self.labels)

    @property
    def origin(self) -> str:
        features = counted(len(self.model.inputs), "feature")
        words = f"A model of {features}, fitted on {counted(self.rows, 'row')} by featurefront {__version__}."
        rate = [f"It predicts for one unit of {self.rate_of}."] if self.rate_of else []
        return " ".join([words, *self.history, *rate, *risk_sentences(self.model.link)])

    def performance(self) -> list[tuple[str, str, str, str]]:
        return metric_rows(self.metrics)

    def knots_of(self, feature: Input) -> list[float]:
        if feature in self.model.link.inputs:
            return knots_in(self.model.tree.outputs, feature)
        terms = zip(self.model.terms, self.model.tree.terms, strict=True)
        return knots_in((node for term, adds in terms if feature in term.inputs for node in adds), feature)

    def range_of(self, feature: Input) -> tuple[float, float]:
        """Of a number or a date in training, rounded outwards."""
        if isinstance(link := self.model.link, ProportionalHazards) and feature in link.inputs:
            return link.entry_range
        own = self.profile.get(feature.name)
        ends = (own and own["quantiles"]) or self.knots_of(feature)
        return ends[0], ends[-1]

    def limits_of(self, feature: Input) -> tuple[float, float]:
        return plausible(feature, *self.range_of(feature))

    def choices_of(self, feature: Input) -> list[str]:
        """The values of a number that had only two."""
        if feature.kind != "number" or feature.codes or not (own := self.profile.get(feature.name)):
            return []
        is_flag = (
            self.knots_of(feature) == [0, 1] and own["rows"] - own["gaps"] - own["commonest"] < FEWEST_ROWS
        )
        return ["0", "1"] if is_flag else list(own["levels"])

    def expects(self, feature: Input) -> str:
        """What training had in a column."""
        if feature.kind == "level":
            return counted(len(feature.levels), "level")
        return " to ".join(
            feature.spell(end) if feature.kind == "date" else f"{end:.10g}" for end in self.range_of(feature)
        )


def card_of(result: Result) -> Card:
    if not result.additive:
        raise InputError(
            f"This run's model ({result.learner['name']}) has no formula, so it cannot be exported. Only an "
            "additive or linear model has one: fit again with --estimator additive (estimator='additive'), "
            "or predict with featurefront apply."
        )
    profile, measured = result.training_profile(), result.held_out
    return Card(
        model=result.additive,
        target=result.target,
        columns=result.feature_names,
        rows=result.data["rows"],
        profile={name: profile[name] for name in result.picked["features"] if name in profile},
        metrics=measured["metrics"] if measured else {},
        cautions=[in_words(caution, with_remedy=False) for caution in readers_cautions(result)],
        rate_of=result.roles.get("exposure", "exposure") if "is_rate" in result.data else "",
        labels={name: result.labels[name] for name in (result.target, "event") if name in result.labels},
        base_rate=result.outcome["base_rate"] if result.outcome else (),
        margins=measured["curves"].get("margins") if measured else None,
        history=[update_sentence(each, result.task) for each in result.updates],
    )
