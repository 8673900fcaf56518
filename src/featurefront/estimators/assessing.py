"""The estimate of a selector or a predictor."""

from typing import Any

from sklearn.base import clone

from featurefront.estimators.assessment import Assessment
from featurefront.estimators.base import Procedure
from featurefront.findings.notices import noticing, notify, stopping
from featurefront.messages import InputError
from featurefront.results.cautions import estimate_cautions
from featurefront.workflow import nesting
from featurefront.workflow.posing import prepare


def assess(
    selector: Procedure,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    *,
    sample_weight: Any = None,
    order: Any = None,
    exposure: Any = None,
    resamples: int = 0,
) -> Assessment:
    """Estimate how a whole procedure does on new rows: its preparation, search and pick.

    It costs one fit for each fold. If the selector or predictor is fitted, the rule and limits of its last
    `choose` are assessed. If this is its own table, its `front_` gains the column `expected`; nothing else of
    it changes.

    Parameters
    ----------
    selector : a selector or a predictor of this package
        Its `random_state` also shuffles the outer folds.
    X, y, groups, sample_weight, order, exposure
        As for `fit`. One group's rows never straddle outer or inner folds.
    cv : int or splitter
        The outer folds. If the selector's own `cv` looks forward, so do they.
    resamples : int
        Run the procedure on this many halves of the rows too, for a sounder `stability` than the folds give.

    Returns
    -------
    estimate
        It prints as sentences. Its `metrics` each have a `value`, a `low` and a `high`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featurefront import ParetoSelector
    >>> estimate = assess(ParetoSelector(random_state=0), *load_iris(return_X_y=True))
    >>> estimate.error < 0.1, round(estimate.majority_error, 2)
    (True, 0.67)
    """
    if not isinstance(selector, Procedure):
        raise InputError(
            "assess takes a ParetoSelector or a GeneticSelector, or a predictor such as ParetoClassifier; "
            f"got a {type(selector).__name__}."
        )
    pick, given = None, selector
    if fitted := getattr(selector, "result_", None):
        fitted.check_not_updated("An estimate")
        selector, pick = clone(selector).set_params(random_state=fitted.seed), fitted.pick
        if ("is_rate" in fitted.data) != (exposure is not None):
            raise InputError("A model of rates is assessed with its exposure, and no other model takes one.")
    plan = selector.plan()
    roles = {"groups": groups, "sample_weight": sample_weight, "order": order, "exposure": exposure}
    with noticing(silent=True), stopping(plan.accept):  # `fit` gives the table's notices
        data = prepare(plan, X, y, outer_cv=cv, **roles)
    estimate, predictions = nesting.assess(plan, data, pick, cv, resamples)
    for caution in estimate_cautions(estimate, data.target.trees):
        notify(caution)
    found = Assessment(estimate, predictions, data.target.without_rows(), plan.identity(data), pick)
    if fitted and found.is_of(fitted):
        given.front_ = fitted.with_estimate(estimate, predictions).front.copy()
    return found
