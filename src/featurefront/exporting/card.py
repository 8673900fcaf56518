"""What every export says about a model, beside its terms."""

from dataclasses import dataclass

from featurefront import __version__
from featurefront.audit.shifts import TrainingProfile
from featurefront.findings.registry import in_words
from featurefront.messages import InputError, counted
from featurefront.metrics.intervals import Interval
from featurefront.metrics.registry import METRICS
from featurefront.model.expressions import knots_in
from featurefront.model.formula import model_of
from featurefront.model.hazards import ProportionalHazards
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.present.performance import number, span
from featurefront.present.wording import risk_sentences
from featurefront.results.cautions import cautions
from featurefront.results.result import Result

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

    @property
    def outputs(self) -> list[str]:
        """The names of the predicted columns."""
        classes = self.model.classes
        return [f"probability_{name}" for name in classes] if len(classes) > 2 else ["prediction"]

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.model.classes) or self.model.horizon is not None

    @property
    def threshold(self) -> tuple[str, float]:
        """The comparison that gives the positive class. With no cutoff, a tie goes to the first class."""
        return ">=" if self.model.cutoff or self.model.positive == 0 else ">", self.model.cutoff or 0.5

    @property
    def scale(self) -> str:
        """What the terms add up to."""
        return self.model.link.scale(self.target)

    @property
    def title(self) -> str:
        model = self.model
        if isinstance(model.link, ProportionalHazards):
            return model.link.title(self.target)
        if model.positive is not None:
            return f"Probability that {self.target} is {model.classes[model.positive]}"
        return f"Probability of each class of {self.target}" if model.classes else f"Predicted {self.target}"

    @property
    def origin(self) -> str:
        features = counted(len(self.model.inputs), "feature")
        words = f"A model of {features}, fitted on {counted(self.rows, 'row')} by featurefront {__version__}."
        rate = [f"It predicts for one unit of {self.rate_of}."] if self.rate_of else []
        return " ".join([words, *rate, *risk_sentences(self.model.link)])

    def performance(self) -> list[tuple[str, str, str, str]]:
        """Each metric's title, value, interval and meaning."""
        return [
            (METRICS[name].title, number(each["value"]), span(each), METRICS[name].gloss)
            for name, each in self.metrics.items()
        ]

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

    def expects(self, feature: Input) -> str:
        """What training had in a column."""
        if feature.kind == "level":
            return counted(len(feature.levels), "level")
        return " to ".join(
            feature.spell(end) if feature.kind == "date" else f"{end:.10g}" for end in self.range_of(feature)
        )


def card_of(result: Result) -> Card:
    if not result.formula:
        raise InputError(
            f"This run's model ({result.learner['name']}) has no formula, so it cannot be exported. Only an "
            "additive or linear model has one: fit again with --estimator additive (estimator='additive'), "
            "or predict with featurefront apply."
        )
    profile = result.training_profile()
    return Card(
        model=model_of(result.formula).with_gaps(result.declared_gaps),
        target=result.target,
        columns=result.feature_names,
        rows=result.data["rows"],
        profile={name: profile[name] for name in result.picked["features"] if name in profile},
        metrics=result.estimate["metrics"] if result.estimate else {},
        cautions=[in_words(caution, with_remedy=False) for caution in cautions(result)],
        rate_of=result.roles.get("exposure", "exposure") if "is_rate" in result.data else "",
    )
