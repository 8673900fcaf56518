"""The learners: from what a user names, and from what a run has stored."""

from dataclasses import replace
from typing import Any

from featurefront.learners.additive.learner import AdditiveLearner, LinearLearner
from featurefront.learners.estimators.learner import ESTIMATORS, KNN_REGRESSOR, EstimatorLearner
from featurefront.learners.learner import Learner, LearnerRecord, not_stored
from featurefront.learners.neighbors.classifier import NeighborsClassifier
from featurefront.learners.neighbors.learner import NeighborsLearner
from featurefront.messages import InputError, check_choice, check_count

LEARNERS: dict[str, type[Learner]] = {
    kind.name: kind for kind in (NeighborsLearner, AdditiveLearner, LinearLearner, EstimatorLearner)
}


def resolve_learner(estimator: Any, n_neighbors: int, task: str | None = None, **shared: Any) -> Learner:
    """`shared` are the fields that every learner has."""
    check_count("n_neighbors", n_neighbors)
    if isinstance(estimator, Learner):
        return replace(estimator, **shared)
    if isinstance(estimator, NeighborsClassifier):
        return NeighborsLearner(n_neighbors=estimator.n_neighbors, **shared)
    if isinstance(estimator, str | None):
        name = "knn" if estimator is None else estimator
        check_choice("estimator", name, [*(each for each in LEARNERS if each != "estimator"), *ESTIMATORS])
        if (name, task) == ("knn", "numbers"):
            regressor = KNN_REGRESSOR._replace(parameters={"n_neighbors": int(n_neighbors)})
            return EstimatorLearner(estimator=regressor, **shared)
        if task == "numbers" and f"{name}_regressor" in ESTIMATORS:
            name += "_regressor"
        if name in ESTIMATORS:
            return EstimatorLearner(estimator=ESTIMATORS[name], **shared)
        if name == "knn":
            return NeighborsLearner(n_neighbors=n_neighbors, **shared)
        return LEARNERS[name](**shared)
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise InputError(f"estimator must be a scikit-learn estimator or a name; got {estimator!r}.")
    return EstimatorLearner(estimator=estimator, **shared)


def restore_learner(record: LearnerRecord, seed: int) -> Learner:
    if not (kind := LEARNERS.get(record["name"])):
        raise not_stored("estimator", record["description"])
    try:
        return kind.from_settings(record["settings"], seed)
    except (KeyError, TypeError) as error:
        raise InputError("The run is damaged: learner.settings is malformed.") from error
