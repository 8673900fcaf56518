"""The additive model, as a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from featurefront.arrays import Floats, Masks, Rows, Split
from featurefront.learners.additive.absence import with_stand_ins
from featurefront.learners.additive.cells import Cells
from featurefront.learners.additive.fitting import fit_terms, shrunk
from featurefront.learners.additive.reference import Reference
from featurefront.learners.additive.scorer import ReferenceScorer
from featurefront.learners.additive.screening import MOST_CANDIDATES
from featurefront.learners.fitted import AdditivePredictor
from featurefront.learners.learner import Learner, Predictor, Scorer, Training
from featurefront.learners.refitting import RefittingScorer
from featurefront.messages import InputError
from featurefront.metrics.scoring import Scoring
from featurefront.model.inputs import Input
from featurefront.model.model import Model
from featurefront.model.stand_ins import as_matrix
from featurefront.model.terms import MainEffect
from featurefront.parallel import one_blas_thread, threads_for
from featurefront.tables.blurring import FEWEST_ROWS
from featurefront.targets.catalog import TARGETS
from featurefront.targets.target import Target

_MOST_SHAPES, _MOST_CELLS = 2000, 10**7  # of a model of all columns, which past both has only the screened


@dataclass(frozen=True, kw_only=True)
class AdditiveLearner(Learner):
    stands_in: bool = True

    name = "additive"
    revision = 2
    curvature: ClassVar[float] = 1.0
    _shape: ClassVar[str] = "a piecewise linear function on at most ten knots"

    def __post_init__(self) -> None:
        super().__post_init__()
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
        absence = ", and an effect of its absence was estimated on top" if self.gaps == "flag" else ""
        return (
            f"Each feature had one term: for a number {self._shape}, constant beyond the training range and "
            f"for far outliers, and for a category a value for each level, those of fewer than {FEWEST_ROWS} "
            "rows being pooled. The term of a missing value was predicted by least squares from the row's "
            f"other features{absence}."
        )

    @property
    def reads_other_columns(self) -> bool:
        return False

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"gaps": self.gaps}

    def for_comparing(self) -> Self:
        """With the gaps that training had, a constant for a gap predicts about as well as the stand-ins."""
        return replace(self, stands_in=False)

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
        options = self.curvature, self.gaps == "flag", self.seed, threads_for(n_jobs, len(frame))
        with one_blas_thread():
            return Reference(frame, target, np.asarray(features), *options)

    def scorer(self, training: Training, splits: list[Split], scoring: Scoring, n_jobs: int) -> Scorer:
        return RefittingScorer(self, training, splits, scoring)

    def direct_scorer(self, training: Training, scoring: Scoring, n_jobs: int) -> Scorer | None:
        if not scoring.is_default:
            return None
        return ReferenceScorer(training.preparation, training.frame.shape[1], n_jobs)

    def fit(self, training: Training, mask: Masks, n_jobs: int) -> Predictor:
        frame, target, reference = training
        features = np.flatnonzero(mask).tolist()
        is_selection = len(features) < len(reference.usable)
        if not is_selection and _is_too_wide(reference, features):
            features = sorted(reference.pool)
        design, likelihood = reference.design(features), target.likelihood()
        with one_blas_thread():
            fit = fit_terms(design, target, likelihood)
            if is_selection and design.starts[-1] <= _MOST_SHAPES:
                fit = shrunk(fit, reference.expected_slope(features), design, likelihood)
            dtypes, link = frame.dtypes.iloc[features], target.link(design.terms(fit.coefficients))
            tables, stand_ins = list(design.values(fit.coefficients)), None
            if self.stands_in:
                names = list(map(str, dtypes.index))
                tables, stand_ins = with_stand_ins(names, design, fit, target, link, self.gaps == "flag")
        terms = tuple(
            _term(str(name), dtype.kind == "M", cells, values * likelihood.unit)
            for (name, dtype), cells, values in zip(dtypes.items(), design.cells, tables, strict=True)
        )
        intercept = fit.intercept * likelihood.unit + likelihood.origin
        model = Model(
            task=target.task,
            inputs=tuple(term.input for term in terms),
            intercept=tuple(intercept.tolist()) if likelihood.has_intercept else (0.0,) * len(intercept),
            terms=terms,
            link=link,
            stand_ins=stand_ins,
        )
        return AdditivePredictor(model)


@dataclass(frozen=True, kw_only=True)
class LinearLearner(AdditiveLearner):
    name = "linear"
    curvature = 0.0
    _shape = "a straight line"


def _is_too_wide(reference: Reference, features: list[int]) -> bool:
    if len(features) > MOST_CANDIDATES:
        return True
    width = reference.design(features).starts[-1]
    return bool(width > _MOST_SHAPES and width * len(reference.weights) > _MOST_CELLS)


def _term(name: str, is_date: bool, cells: Cells, values: Floats) -> MainEffect:
    shares, count, first_gap = cells.shares, len(cells.knots) or len(cells.levels), cells.n_recorded
    largest = np.abs(values).max() or 1.0  # so that the squares of a huge target do not overflow
    centred = values / largest - (values / largest @ shares)[:, None]
    variance = float(np.vdot(centred @ cells.moments, centred))
    gaps, gap_share = centred[:, first_gap:], float(shares[first_gap:].sum())
    # The mean is 0, so the mean where there is a value follows from the values for the gaps.
    by_absence = (
        gaps**2 @ shares[first_gap:] + (gaps @ shares[first_gap:]) ** 2 / max(1 - gap_share, 1e-12)
    ).sum()
    if len(cells.knots):
        own = Input(name, "date" if is_date else "number", gap_share=round(gap_share, 6), codes=cells.codes)
    else:
        own = Input(name, "level", tuple(cells.levels), round(gap_share, 6))
    return MainEffect(
        inputs=(own,),
        knots=tuple(cells.knots.tolist()),
        values=as_matrix(values[:, :count]),
        gap=tuple(values[:, -1].tolist()),
        unseen=(0.0,) * len(values) if len(cells.knots) else tuple(values[:, -2].tolist()),
        shares=tuple(shares[:count].round(4).tolist()),
        spread=float(largest * max(variance, 0) ** 0.5),
        absence=round(min(1.0, float(by_absence) / variance), 6) if variance > 0 else 0.0,
        codes=cells.codes,
        coded=as_matrix(values[:, first_gap:-1].T),
    )
