"""What a search score means in the target's main metric."""

from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from featurefront.arrays import Floats, Masks
from featurefront.learners.additive.reference import Reference
from featurefront.learners.learner import Outlook
from featurefront.metrics.catalog import evaluation_of
from featurefront.targets.sampling import balanced_sample

_MOST_SUBSETS, _MOST_ROWS, _LARGEST = 40, 4000, 60


def outlook_of(reference: Reference, masks: Masks, errors: Floats) -> Outlook:
    """A subset keeps 1 - score of the reference's R², and the root of that of its lead over a random order.

    A ranking that is nearly perfect loses less than that. So a subset falls no further behind than its fit
    to the reference does in the training rows, where larger subsets are flattered.
    """
    rows, inflation = balanced_sample(reference.target.strata, _MOST_ROWS, seed=0)
    evaluation, weights = evaluation_of(reference.target.take(rows)), reference.weights[rows] * inflation

    def measured(fitted: Floats) -> tuple[str, float]:
        measures = evaluation.measures(
            evaluation.predictions_of_responses(fitted), np.zeros(len(rows), np.intp)
        )
        with np.errstate(all="ignore"):
            return next(
                (name, float(np.nan_to_num(measure(weights[None])[0], nan=0.5)))
                for name, measure in measures.items()
            )

    (metric, top), grid = measured(reference.fitted[:, rows]), np.union1d(errors.clip(0, 1), [0, 1])
    if metric == "r2":
        values: Any = top if top > 0.9 else reference.explained_share
        values = min(1 - 1e-6, values + reference.paired_share) * (1 - grid)
    elif reference.pairs:  # which a subset's least squares fit would not show
        model = reference.sketch.model
        top = max(top, measured(model.design.take(rows).times(model.fit.coefficients))[1])
        values = 0.5 + max(0, top - 0.5) * np.sqrt(1 - grid)
    else:
        values = 0.5 + max(0, top - 0.5) * np.sqrt(1 - grid)
        order = [each for each in np.argsort(errors, kind="stable") if masks[each].sum() <= _LARGEST]
        if tried := order[:: 1 + len(order) // _MOST_SUBSETS]:
            own = [measured(each)[1] for each in reference.projections(masks[tried], rows)]
            smooth = np.interp(grid, errors[tried], isotonic_regression(own, increasing=False).x)
            best = np.interp(errors[tried[0]], grid, values)
            values = np.where(
                grid <= errors[tried[-1]], np.maximum(values, best + smooth - smooth[0]), values
            )
    return Outlook(metric=metric, errors=grid.tolist(), values=values.round(9).tolist())
