"""Updating, as Python's users get it."""

from typing import Any

from featurefront.estimators.base import Procedure
from featurefront.estimators.validating import frozen_model
from featurefront.model.formula import model_of
from featurefront.workflow import updating


def update(
    model: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    exposure: Any = None,
    accept: Any = None,
) -> Any:
    """Recalibrate a fitted model on a new site's rows. The model itself is left as it is.

    The rows decide between no change, a new intercept or baseline hazard, a new slope as well, and a shrunk
    factor for each term. The features, and the shapes of their curves, stay.

    Parameters
    ----------
    model : a fitted predictor or selector, a Result, or the folder of a stored run
        Its model must be additive or linear.
    X, y, sample_weight, groups, exposure, accept
        As for `validate`.

    Returns
    -------
    model
        A new predictor or selector, or else a Result. The last of its result's `updates` has the `method`,
        the `metrics` on rows that the update did not see, and those from `before` it.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from featurefront import ParetoRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = ParetoRegressor(link="identity").fit(X[:300], y[:300])
    >>> update(model, X[300:], y[300:] + 50).result_.updates[-1]["method"]
    'intercept'
    """
    result, frozen = frozen_model(model, accept)
    updated = updating.update(
        result, frozen, X, y, sample_weight=sample_weight, groups=groups, exposure=exposure
    )
    if not isinstance(model, Procedure):
        return updated
    assert updated.formula
    return model._with_model(model.model_.with_terms(model_of(updated.formula)), updated)
