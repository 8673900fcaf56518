"""What every export says about a model, beside its terms."""

from dataclasses import dataclass

import numpy as np

from featurefront import __version__
from featurefront.audit.shifts import TrainingProfile
from featurefront.findings.registry import in_words
from featurefront.learners.formula import Formula, Term, hazard_by
from featurefront.messages import InputError, counted
from featurefront.metrics.intervals import Interval
from featurefront.metrics.registry import METRICS
from featurefront.present.performance import number, scale_of, span
from featurefront.results.cautions import cautions
from featurefront.results.result import Result
from featurefront.tables.frames import level_name

UNMEASURED = "Its performance has not been measured."


@dataclass(frozen=True)
class Card:
    formula: Formula
    target: str
    columns: list[str]
    rows: int
    scale: str  # what the terms add up to
    profile: TrainingProfile
    metrics: dict[str, Interval]
    cautions: list[str]

    @property
    def classes(self) -> list[str]:
        return [level_name(each) for each in self.formula["classes"] or ()]

    @property
    def n_outputs(self) -> int:
        return len(self.formula["intercept"])

    @property
    def outputs(self) -> list[str]:
        """The names of the predicted columns."""
        return [f"probability_{name}" for name in self.classes] if self.n_outputs > 1 else ["prediction"]

    @property
    def positive(self) -> int | None:
        """Its place among two classes."""
        classes = self.formula["classes"] or []
        return classes.index(self.formula["positive"]) if len(classes) == 2 else None

    @property
    def threshold(self) -> tuple[str, float]:
        """The comparison that gives the positive class. With no cutoff, a tie goes to the first class."""
        cutoff = self.formula.get("cutoff")
        return ">=" if cutoff or self.positive == 0 else ">", cutoff or 0.5

    @property
    def hazard(self) -> float | None:
        """For survival, that of a score of 0 by the horizon."""
        return hazard_by(self.formula, self.formula["horizon"]) if "baseline" in self.formula else None

    @property
    def title(self) -> str:
        if self.hazard is not None:
            return f"Risk of the event by {self.target} = {self.formula['horizon']:,.10g}"
        if self.positive is not None:
            return f"Probability that {self.target} is {self.classes[self.positive]}"
        return f"Probability of each class of {self.target}" if self.classes else f"Predicted {self.target}"

    @property
    def origin(self) -> str:
        features = counted(len(self.formula["terms"]), "feature")
        return f"A model of {features}, fitted on {counted(self.rows, 'row')} by featurefront {__version__}."

    def performance(self) -> list[tuple[str, str, str, str]]:
        """Each metric's title, value, interval and meaning."""
        return [
            (METRICS[name].title, number(each["value"]), span(each), METRICS[name].gloss)
            for name, each in self.metrics.items()
        ]

    def range_of(self, term: Term) -> tuple[float, float]:
        """Of a number or a date in training, rounded outwards."""
        own = self.profile.get(term["feature"])
        ends = (own and own["quantiles"]) or term["knots"]
        return ends[0], ends[-1]

    def expects(self, term: Term) -> str:
        """What training had in a column."""
        if not term["knots"]:
            return counted(len(term["levels"]), "level")
        return " to ".join(
            date_text(end)[:10] if term["is_date"] else f"{end:.10g}" for end in self.range_of(term)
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
        formula=result.formula,
        target=result.target,
        columns=result.feature_names,
        rows=result.data["rows"],
        scale=scale_of(result),
        profile={name: profile[name] for name in result.picked["features"] if name in profile},
        metrics=result.estimate["metrics"] if result.estimate else {},
        cautions=[in_words(caution, with_remedy=False) for caution in cautions(result)],
    )


def date_text(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s"))


def slopes_of(knots: list[float], values: list[float]) -> list[float]:
    """From each knot on. Halved, so that the range of the largest floats does not overflow.

    >>> slopes_of([0, 2, 3], [1, 2, 0])
    [0.5, -2.0, 0.0]
    """
    return [*(np.diff(np.divide(values, 2)) / np.diff(np.divide(knots, 2))).tolist(), 0.0]
