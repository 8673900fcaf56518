"""The additive model, as a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Masks, Rows, Split
from featurefront.learners.additive.absence import with_stand_ins
from featurefront.learners.additive.drifting import with_scope
from featurefront.learners.additive.fitting import Fit, fit_terms, shrunk
from featurefront.learners.additive.points import as_points
from featurefront.learners.additive.reference import Reference
from featurefront.learners.additive.refining import Refined
from featurefront.learners.additive.scorer import ReferenceScorer
from featurefront.learners.additive.screening import MOST_CANDIDATES
from featurefront.learners.additive.shaping import make_certain, shaped
from featurefront.learners.additive.signs import check_signs, signs_by_name
from featurefront.learners.additive.tabling import main_effect, pair_term
from featurefront.learners.additive.uncertainty import with_contrast, with_errors
from featurefront.learners.fitted import AdditivePredictor
from featurefront.learners.learner import Learner, Predictor, Scorer, Training
from featurefront.learners.refitting import RefittingScorer
from featurefront.messages import InputError, check_count
from featurefront.metrics.scoring import Scoring
from featurefront.model.model import Model
from featurefront.parallel import one_blas_thread, threads_for
from featurefront.tables.blurring import FEWEST_ROWS
from featurefront.targets.catalog import TARGETS
from featurefront.targets.survival import Survival
from featurefront.targets.target import Target

_MOST_SHAPES, _MOST_CELLS = 2000, 10**7  # of a model of all columns, which past both has only the screened
_MOST_SMOOTHED = 1200  # shapes
_MOST_POINTS = 1000


@dataclass(frozen=True, kw_only=True)
class AdditiveLearner(Learner):
    max_pairs: int | None = None
    monotonic_cst: Any = None  # once its columns are known, a name -> 1 or -1
    points: int | None = None  # the largest total, if the model is to be a score in whole points
    is_thorough: bool = True

    name = "additive"
    revision = 3
    curvature: ClassVar[float] = 1.0
    usual_pairs: ClassVar[int] = 8
    _shape: ClassVar[str] = (
        "a penalised piecewise linear function with knots at its quantiles, which turned only on strong "
        "evidence (or a straight line, if the data clearly favoured lines)"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_pairs is not None:
            check_count("max_pairs", self.max_pairs, least=0)
        if self.points is not None:
            check_count("points", self.points)
            if self.points > _MOST_POINTS:
                raise InputError(f"points must be at most {_MOST_POINTS:,}; got {self.points:,}.")
            if self.max_pairs:
                raise InputError("A points score has no terms of two features, so leave out max_pairs.")
        if (self.scaler, self.imputer) != ("minmax", "mean"):
            raise InputError(
                f"The {self.name} model takes no scaler or imputer. See its option gaps instead."
            )

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(TARGETS)

    @property
    def description(self) -> str:
        article = "an" if self.name[0] in "aeiou" else "a"
        return f"{article} {self.name} model with a ridge penalty chosen by marginal likelihood"

    @property
    def own_preparation(self) -> str:
        sentences = [
            f"Each feature had one term: for a number {self._shape}, and for a category a value for each "
            f"level, those of fewer than {FEWEST_ROWS} rows being pooled."
        ]
        if self.most_pairs:
            sentences.append(
                f"Up to {self.most_pairs} interactions of two features were allowed, if their Bayes "
                "factor exceeded 20 times the number of candidates."
            )
        if self.monotonic_cst is not None:
            sentences.append("Some features were constrained to rise or to fall.")
        absence = ", and an effect of its absence was estimated on top" if self.gaps == "flag" else ""
        sentences.append(
            f"The term of a missing value was predicted by least squares from the row's other "
            f"features{absence}."
        )
        return " ".join(sentences)

    @property
    def reads_other_columns(self) -> bool:
        return False

    def settings(self) -> dict[str, Any]:
        return super().settings() | {
            "gaps": self.gaps,
            "max_pairs": self.max_pairs,
            "monotonic_cst": self.monotonic_cst,
            "points": self.points,
        }

    def for_comparing(self) -> Self:
        """With the gaps that training had, a constant for a gap predicts about as well as the stand-ins.

        It also seeks no pairs of its own, and leaves its curves' turns.
        """
        return replace(self, is_thorough=False)

    def without_points(self) -> Self:
        return replace(self, points=None, max_pairs=self.most_pairs)

    @property
    def most_pairs(self) -> int:
        if self.points:
            return 0
        return self.usual_pairs if self.max_pairs is None else self.max_pairs

    def for_columns(self, names: Sequence[str]) -> Self:
        return replace(self, monotonic_cst=signs_by_name(self.monotonic_cst, names))

    def suited(self, frame: pd.DataFrame, target: Target) -> Target:
        if not isinstance(target, Survival):
            if self.points and len(target.class_names or ()) != 2:
                raise InputError("A points score is for two classes, or for a time to an event.")
            return target
        if self.points and target.is_competing.any():  # one total cannot stand for two hazards
            if target.has_entry:
                raise InputError("A points score cannot have both competing events and late entries.")
            return replace(target, scope="at_horizon")
        with one_blas_thread():
            return with_scope(frame, target)

    def check_takes_weights(self) -> None:
        pass

    def choose_scoring(self, given: Any, of_probabilities: str | None) -> Any:
        return given

    def score_name(self, scoring: Scoring) -> str:
        return "reference" if scoring.is_default else scoring.name

    def most_searched_rows(self, scoring: Scoring) -> int | None:
        return None if scoring.is_default else super().most_searched_rows(scoring)

    def columns_to_fit(self, features: Sequence[str], searched: Sequence[str]) -> Sequence[str]:
        """Chosen features are shrunk by what the others hold."""
        return list(dict.fromkeys([*searched, *features]))

    def training_for_model(self, training: Training, names: list[str]) -> Training:
        if training.preparation is None:
            return super().training_for_model(training, list(training.frame.columns))
        return training

    def preparation_for_sample(self, preparation: Any, frame: pd.DataFrame, target: Target) -> Any:
        return self.prepare(frame, preparation.usable, target)

    def prepare(
        self, frame: pd.DataFrame, features: Sequence[int] | Rows, target: Target | None, n_jobs: int = 1
    ) -> Any:
        if target is None:
            raise InputError(
                f"The {self.name} model learns its terms with the target, so it takes no prepare_on."
            )
        check_signs(self.monotonic_cst or {}, frame, target)
        options = (
            self.curvature,
            self.gaps == "flag",
            self.most_pairs,
            self.seed,
            threads_for(n_jobs, len(frame)),
        )
        with one_blas_thread():
            return Reference(frame, target, np.asarray(features), *options)

    def scorer(self, training: Training, splits: list[Split], scoring: Scoring, n_jobs: int) -> Scorer:
        return RefittingScorer(self, training, splits, scoring)

    def direct_scorer(self, training: Training, scoring: Scoring, n_jobs: int) -> Scorer | None:
        if not scoring.is_default:
            return None
        return ReferenceScorer(training.preparation, training.frame.shape[1], n_jobs)

    def fit(self, training: Training, mask: Masks, n_jobs: int) -> Predictor:
        frame, _, reference = training
        features = np.flatnonzero(mask).tolist()
        is_selection = len(features) < len(reference.usable)
        if not is_selection and _is_too_wide(reference, features):
            features = sorted(reference.pool)
        # The model of all columns, which is only there to be compared with, keeps its curves.
        has_points = self.is_thorough or (is_selection and len(features) <= (self.points or 0))
        if self.points and has_points and len(features) > self.points:
            raise InputError(f"A score of {self.points} points cannot have {len(features)} features.")
        names, signs = list(map(str, frame.columns[features])), self.monotonic_cst or {}
        declared = {place: signs[name] for place, name in enumerate(names) if name in signs}
        with one_blas_thread():
            target, model = self._fitted(reference, features, declared, is_selection)
            design, fit, likelihood = model.design, model.fit, target.likelihood()
            tables, link = list(design.values(fit.coefficients)), target.link(design.terms(fit.coefficients))
            make_certain(tables, model, declared)
            stand_ins = None
            if self.is_thorough:
                stand_ins = with_stand_ins(names, model, tables, target, link, self.gaps == "flag", declared)
        tables = [table * likelihood.unit for table in tables]
        own = [
            main_effect(name, frame[name].dtype.kind == "M", cells, table, reference.is_straight)
            for name, cells, table in zip(names, design.cells, tables, strict=False)
        ]
        if self.is_thorough:
            with one_blas_thread():
                own = with_errors([with_contrast(term, frame[term.name]) for term in own], model, target)
        pairs = [
            pair_term(own[one], own[other], crossed, table)
            for (one, other), crossed, table in zip(
                model.pairs, design.pairs, tables[len(own) :], strict=True
            )
        ]
        intercept = (fit.intercept * likelihood.unit + likelihood.origin) * likelihood.has_intercept + 0.0
        inputs = tuple(term.input for term in own)
        curves = Model(target.task, inputs, tuple(intercept.tolist()), (*own, *pairs), link, stand_ins)
        if not (self.points and has_points):
            return AdditivePredictor(curves)
        with one_blas_thread():
            return AdditivePredictor(as_points(curves, frame, target, self.points, signs))

    def _fitted(
        self, reference: Reference, features: list[int], declared: dict[int, int], is_selection: bool
    ) -> tuple[Target, Refined]:
        """With the target under the chosen link. `declared` has the signs by their features' places."""
        if self.is_thorough:
            target, _, model = reference.sketched(features, self.most_pairs)
        else:
            target, _, model = reference.like_the_sketch(features)
        design = model.design
        smooths = self.is_thorough and not reference.is_straight and design.starts[-1] <= _MOST_SMOOTHED
        if len(model.fit.intercept) == 1 and (declared or smooths):
            model = model._replace(fit=shaped(model, target, declared, smooths))
        if is_selection and design.starts[-1] <= _MOST_SHAPES:
            slope = reference.expected_slope(features)
            model = model._replace(fit=shrunk(model.fit, slope, design, target.likelihood()))
        for other in reference.target.by_score()[1:]:  # on the main score's cells and pairs
            own = fit_terms(design, other, other.likelihood())
            if smooths or declared:
                own = shaped(
                    model._replace(fit=own), other, {at: -sign for at, sign in declared.items()}, smooths
                )
            intercept, coefficients = (
                np.concatenate(each) for each in zip(model.fit[:2], own[:2], strict=True)
            )
            target, model = (
                reference.target,
                model._replace(fit=Fit(intercept, coefficients, model.fit.penalty)),
            )
        return target, model


@dataclass(frozen=True, kw_only=True)
class LinearLearner(AdditiveLearner):
    name = "linear"
    curvature, usual_pairs = 0.0, 0
    _shape = "a straight line"


def _is_too_wide(reference: Reference, features: list[int]) -> bool:
    if len(features) > MOST_CANDIDATES:
        return True
    width = reference.design(features).starts[-1]
    return bool(width > _MOST_SHAPES and width * len(reference.weights) > _MOST_CELLS)
