"""A fitted predictor on chosen columns."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import reduce
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from featurefront.arrays import Floats
from featurefront.audit.boxes import Boxes, without_blanks
from featurefront.audit.shifts import TrainingProfile, input_of, profile_of, report_shifts
from featurefront.findings.notices import accepted_codes, stopping
from featurefront.learners.learner import Learner, Predictor, Training
from featurefront.messages import InputError, listed
from featurefront.metrics.catalog import evaluation_of
from featurefront.model.formula import Formula, formula_of, model_of
from featurefront.model.hazards import CumulativeIncidence, ProportionalHazards
from featurefront.model.inputs import DeclaredGaps, Input, with_gaps_blank
from featurefront.model.model import Model
from featurefront.model.ranges import ranges_of
from featurefront.tables.codes import Codes, with_codes_as_gaps
from featurefront.tables.frames import as_frame, has_names, match_columns
from featurefront.targets.catalog import target_of
from featurefront.targets.classes import Classes
from featurefront.targets.events import read_entries
from featurefront.targets.horizons import link_at
from featurefront.targets.target import Target

_MOST_SHOWN = 12
IF_NOT_COLLECTED = (
    " If a column is not collected here, give --absent COLUMN (in Python, model.without(COLUMN))."
)


class AdditivePredictor(Predictor):
    additive: Model

    def __init__(self, model: Model) -> None:
        self.additive, self.has_probabilities = model, bool(model.classes)

    def predict(self, frame: pd.DataFrame) -> NDArray[Any]:
        """The mean; for survival a log hazard ratio."""
        model = self.additive
        if isinstance(model.link, ProportionalHazards):
            return model.link.hazard_ratios(model.scores(frame))
        return model.outputs(frame)[0]

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        return self.additive.probabilities(frame).T


class FittedModel(BaseEstimator):
    """The preparation and the estimator, fitted on a subset. It takes rows as they are, gaps and text too.

    Columns are matched by name where both tables have names: then only the subset's need to be there.
    It is a fitted scikit-learn estimator, and a clone of it learns from the same features.

    It holds no training row, unless its learner predicts from them: a k-NN model holds the rows of its own
    columns and of the target, and no others.
    """

    title = "the model"  # in messages
    # Of the training rows. With one, new rows that differ get a notice or a stop.
    profile: TrainingProfile | None = None
    accept: frozenset[str] = frozenset()  # the stops that it passes

    has_probabilities = False
    _has_decisions = False
    tick_boxes: Boxes = MappingProxyType({})
    declared_gaps: DeclaredGaps = MappingProxyType({})
    codes: Codes = MappingProxyType({})

    def __init__(
        self,
        learner: Learner | None,
        target: Target,
        features: tuple[str, ...],
        columns: Sequence[str],
        *,
        searched: Sequence[str] = (),
        is_named: bool = True,
        n_jobs: int = 1,
    ) -> None:
        """`searched` names the columns that the learner may read beside the subset's."""
        self.learner, self.target, self.features, self.columns = learner, target, features, columns
        self.searched, self.is_named, self.n_jobs = searched, is_named, n_jobs

    @classmethod
    def fitted(cls, learner: Learner, training: Training, features: Sequence[str], **options: Any) -> Self:
        model = cls(learner, training.target, tuple(features), list(training.frame.columns), **options)
        return model._learn(learner, training)

    @classmethod
    def of_formula(
        cls,
        formula: Formula,
        target_name: str,
        columns: Sequence[str],
        learner: Learner | None = None,
        **options: Any,
    ) -> Self:
        """Without its learner, it cannot be fitted again."""
        additive = model_of(formula)
        target = target_of(additive, target_name)
        model = cls(learner, target, additive.features, list(columns), **options)
        return model._adopt(AdditivePredictor(additive), target)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the same learner on the same features of these rows. There is no new search."""
        if not (learner := self.learner):
            raise InputError("This model is only a table of terms. Wrap it in FrozenEstimator.")
        given = set(map(str, X.columns) if self.is_named and has_names(X) else self.columns)
        others = [name for name in self.searched if name in given]
        names = list(learner.columns_to_fit(self._needed, others))
        frame = self._take(X, names)
        new = self.target.read(y, len(frame))
        target = replace(self.target, labels=new.labels, classes=new.classes, weights=None)
        if sample_weight is not None:
            learner.check_takes_weights()
            weights = np.asarray(sample_weight, float)
            if weights.shape != (len(frame),) or not (weights.min() >= 0 and 0 < weights.max() < np.inf):
                raise InputError("sample_weight needs a number of at least 0 for each row, and not only 0.")
            rows = np.flatnonzero(weights)
            frame, target = frame.take(rows), replace(target, weights=weights).take(rows)
        if len(frame) < learner.least_rows:
            raise InputError(f"Fitting needs at least {learner.least_rows} rows; got {len(frame)}.")
        self._learn(learner, Training(frame, target, None))
        self.profile = profile_of(frame[list(self.features)])
        return self.with_boxes(self.tick_boxes).with_gaps(self.declared_gaps).with_codes(self.codes)

    def _learn(self, learner: Learner, training: Training) -> Self:
        training = learner.training_for_model(training, self._needed)
        mask = training.frame.columns.isin(self.features)
        return self._adopt(learner.fit(training, mask, self.n_jobs), training.target)

    def _adopt(self, predictor: Predictor, target: Target) -> Self:
        if _has_cutoff(target) and not predictor.has_probabilities:
            raise InputError("A cutoff needs probabilities, and this estimator gives none.")
        self._predictor, self.target = predictor, target.without_rows()
        self.has_probabilities, self.n_features_in_ = predictor.has_probabilities, len(self.columns)
        if self.is_named:
            self.feature_names_in_ = np.array(self.columns, object)
        if target.class_names:
            self.classes_ = target.classes
        if hasattr(predictor, "estimator_"):
            self.estimator_ = predictor.estimator_
            self._has_decisions = hasattr(self.estimator_, "decision_function")
        return self

    @property
    def _needed(self) -> list[str]:
        """The columns that a prediction reads."""
        reads_others = self.searched and self.learner and self.learner.reads_other_columns
        return list(self.searched if reads_others else self.features)

    def with_boxes(self, boxes: Boxes) -> Self:
        """Taking a blank in these columns as unticked. Its formula says so too, for the exports."""
        self.tick_boxes = {name: boxes[name] for name in self._needed if name in boxes}
        if self.tick_boxes and self.additive:
            self._predictor = AdditivePredictor(self.additive.with_boxes(self.tick_boxes))
        return self

    def with_gaps(self, declared: DeclaredGaps) -> Self:
        """Taking these codes and words for gaps. Its formula says so too, for the exports."""
        self.declared_gaps = {name: declared[name] for name in self._needed if name in declared}
        if self.declared_gaps and self.additive:
            self._predictor = AdditivePredictor(self.additive.with_gaps(self.declared_gaps))
        return self

    def with_codes(self, codes: Codes) -> Self:
        """Taking these numbers for special codes. Its formula says so too, for the exports."""
        self.codes = {name: codes[name] for name in (*self.features, *self.searched) if name in codes}
        if self.codes and self.additive:
            self._predictor = AdditivePredictor(self.additive.with_codes(self.codes))
        return self

    def without(self, *columns: str) -> Self:
        """A new model, for where these columns are not collected. The others stand in for them."""
        model = self.with_terms(model_without(self.additive, columns))
        model.searched = [name for name in self.searched if name not in columns]
        return model

    def with_terms(self, additive: Model) -> Self:
        model = copy(self)
        model._predictor, model.features = AdditivePredictor(additive), additive.features
        return model

    def accepting(self, accept: Any) -> Self:
        """The same model, passing the stops with these codes and no others."""
        model = copy(self)
        model.accept = accepted_codes(accept)
        return model

    @property
    def inputs(self) -> Sequence[Input]:
        """How it reads its features."""
        if self.additive:
            return self.additive.inputs
        known = [name for name in self.features if name in (self.profile or {})]
        inputs = (input_of(name, (self.profile or {})[name]) for name in known)
        return [each.with_gaps(self.declared_gaps).with_codes(self.codes) for each in inputs]

    @property
    def additive(self) -> Model | None:
        """The additive or linear model itself, if it is one."""
        check_is_fitted(self)
        return self._predictor.additive

    @property
    def formula(self) -> Formula | None:
        """The table of terms of an additive or linear model."""
        return formula_of(self.additive) if self.additive else None

    def predict(self, X: Any) -> NDArray[Any]:
        frame = self.columns_of(X)
        if not len(frame):
            return self.classes_[:0] if self.target.class_names else np.empty(0)
        if isinstance(self.target, Classes) and self.decides_by_probability:
            return self.classes_[self.target.decide(self._predictor.predict_proba(frame))]
        return self._predictor.predict(frame)

    @property
    def decides_by_probability(self) -> bool:
        return self.has_probabilities and (self.additive is not None or _has_cutoff(self.target))

    @available_if(lambda model: model.has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        frame = self.columns_of(X)
        return self._predictor.predict_proba(frame) if len(frame) else np.empty((0, len(self.classes_)))

    @available_if(lambda model: model._has_decisions)
    def decision_function(self, X: Any) -> Floats:
        """The estimator's own."""
        frame, n_classes = self.columns_of(X), len(self.target.classes)
        if not len(frame):
            return np.empty((0, n_classes) if n_classes > 2 else 0)
        return self._predictor.decision_function(frame)

    def contributions(self, X: Any) -> pd.DataFrame:
        """The intercept and the terms, which add up to a row's score; with many classes, to each class's."""
        if not (model := self.additive):
            raise InputError("Only an additive or linear model has contributions.")
        frame, columns = self.columns_of(X), {}
        adds = model.contributions(frame)
        for place, name in enumerate(model.link.score_names):
            ending = f"_{name}" if len(model.intercept) > 1 else ""
            columns[f"intercept{ending}"] = np.full(len(frame), model.intercept[place])
            for contributor, values in zip(model.contributors, adds, strict=True):
                columns[f"contribution_{' and '.join(contributor)}{ending}"] = values[place]
        return pd.DataFrame(columns)

    def predict_range(self, X: Any) -> pd.DataFrame:
        """Each row's `low` and `high` were its gaps recorded, and its `most_needed` feature."""
        if not (model := self.additive):
            raise InputError("Only an additive or linear model gives a range.")
        ranges = ranges_of(model, self.inputs_of(X))
        return ranges.set_axis(X.index) if isinstance(X, pd.DataFrame) else ranges

    def predict_points(self, X: Any) -> NDArray[np.int64]:
        """Of a points score, each row's total."""
        if not ((model := self.additive) and model.per_point):
            raise InputError("Only a points score gives points. Fit one with points=N.")
        return model.points(self.columns_of(X))

    def with_cutoff(self, cutoff: float | None) -> Self:
        """The same model, deciding at another probability."""
        model = copy(self)
        if cutoff is not None:
            model.target = self.target.with_options(cutoff=cutoff)
        return model

    def predict_risk(self, X: Any, horizon: float | None = None, entry: Any = None) -> Floats:
        """For survival, the probability of the event by the horizon."""
        return self.risks(X, horizon, entry)["risk"].to_numpy()

    def risks(self, X: Any, horizon: float | None = None, entry: Any = None) -> pd.DataFrame:
        """For survival, each row's `prediction` and `risk`, and any `competing_risk`."""
        link, frame, model = self._hazards, self.inputs_of(X, entry), self.additive
        assert model
        scores, own = model.scores(frame), link if horizon is None else link_at(link, horizon)
        cells = {each.name: frame[each.name].to_numpy() for each in link.inputs}
        risks = {"prediction": link.hazard_ratios(scores), "risk": own.apply(scores, cells=cells)[0]}
        if isinstance(own, CumulativeIncidence) and own.competing:
            risks["competing_risk"] = own.of_competing().apply(scores[::-1], cells=cells)[0]
        return pd.DataFrame(risks)

    def inputs_of(self, X: Any, entry: Any = None) -> pd.DataFrame:
        """The model's columns and, if it reads one, each row's entry: as given, or from the column of X."""
        frame = self.columns_of(X)
        if not (self.additive and self.additive.link.inputs):
            if entry is not None and np.any(entry):
                raise InputError("This model was fitted without entries, so its risks count from the time 0.")
            return frame
        (own,) = self.additive.link.inputs
        if entry is None and has_names(X):
            entry = next((X[name] for name in (own.name, "entry") if name in X.columns), None)
        return frame.assign(**{own.name: read_entries(entry, len(frame))})

    @property
    def _hazards(self) -> ProportionalHazards:
        if not (self.additive and isinstance(self.additive.link, ProportionalHazards)):
            raise InputError("Only a survival model has risks by a horizon.")
        return self.additive.link

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy; for a regressor, R²; for survival, Harrell's C."""
        return evaluation_of(self.target).score(y, self.predict(X), sample_weight)

    def columns_of(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = self._take(X, self._needed, self.inputs)
        if self.profile:
            with stopping(self.accept):
                report_shifts(self.profile, frame[list(self.features)], self.additive)
        return frame

    def _take(self, X: Any, names: list[str], inputs: Sequence[Input] = ()) -> pd.DataFrame:
        table = X if has_names(X) else as_frame(X)
        remedy = IF_NOT_COLLECTED if inputs and self.additive else ""
        places = match_columns(table, self.columns, self.is_named and has_names(X), names, self.title, remedy)
        columns = table.iloc[:, places] if isinstance(table, pd.DataFrame) else table[:, places]
        frame = with_gaps_blank(as_frame(columns).set_axis(names, axis=1), inputs)
        for name in self.codes.keys() & set(names):
            if frame[name].dtype.kind in "iuf":
                frame = frame.assign(**{name: with_codes_as_gaps(frame[name], self.codes[name])})
        return without_blanks(frame, self.tick_boxes)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def __sklearn_clone__(self) -> Self:
        # scikit-learn asks which methods there are before it fits.
        twin = super().__sklearn_clone__()
        twin.has_probabilities, twin._has_decisions = self.has_probabilities, self._has_decisions
        twin.tick_boxes, twin.declared_gaps = dict(self.tick_boxes), dict(self.declared_gaps)
        twin.accept, twin.codes = self.accept, dict(self.codes)
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        if self.target.measured_as == "classes":
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        elif self.target.measured_as == "numbers":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        shown = (
            repr(self.features)
            if len(self.features) <= _MOST_SHOWN
            else f"({listed(self.features, _MOST_SHOWN)})"
        )
        return f"Model(features={shown})"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Not scikit-learn's box of parameters, which are none of the user's."""
        return {"text/plain": repr(self)}

    def _repr_html_(self) -> None:
        return None


def model_without(model: Model | None, columns: Sequence[str]) -> Model:
    if not model:
        raise InputError(
            "Only an additive or linear model has stand-ins for a column. Pick one that does not need it, "
            "with pick --exclude (in Python, choose(exclude=...))."
        )
    if unknown := [name for name in columns if name not in model.features]:
        raise InputError(
            f"The model does not use {listed(unknown)}. Its columns are {listed(model.features)}."
        )
    if set(columns) == set(model.features):
        raise InputError(f"Without {listed(columns)} the model has nothing left to predict from.")
    return reduce(Model.without, dict.fromkeys(columns), model)


def _has_cutoff(target: Target) -> bool:
    return isinstance(target, Classes) and target.cutoff is not None
