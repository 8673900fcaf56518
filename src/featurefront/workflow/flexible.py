"""A model that can find what an additive one cannot: how columns act together."""

import numpy as np
import pandas as pd

from featurefront.metrics.catalog import evaluation_of
from featurefront.problem.hints import shortlist
from featurefront.problem.problem import Problem
from featurefront.tables.preparation import Preparation
from featurefront.targets.sampling import balanced_sample

_MOST_ROWS, _MOST_FEATURES, _MOST_TRIED = 4000, 500, 30


def flexible_predictions(problem: Problem, frame: pd.DataFrame) -> pd.DataFrame:
    """Those of extremely randomised trees on all columns. Only their order and their R² mean anything."""
    from sklearn.ensemble import ExtraTreesRegressor  # a tenth of a second, which only an estimate spends

    bits = np.isin(np.arange(problem.space.n_bits), shortlist(problem)[:_MOST_FEATURES])
    features = np.flatnonzero(problem.expand(bits[None])[0])
    rows, inflation = balanced_sample(problem.data.target.strata, _MOST_ROWS, problem.seed)
    training = problem.data.frame.take(rows)
    preparation = Preparation(training, features, imputer=None)
    # A gap lies apart from all values, where a split can single it out.
    seen, new = (
        np.nan_to_num(preparation.matrix(each)[0], nan=-0.3).clip(-1, 2) for each in (training, frame)
    )
    tried = int(np.clip(seen.shape[1] // 2, 1, _MOST_TRIED))
    forest = ExtraTreesRegressor(
        50,
        min_samples_leaf=2,
        max_features=tried,
        random_state=problem.seed,
        n_jobs=problem.trainer.method.n_jobs,
    )
    responses = problem.data.target.responses()[:, rows]
    forest.fit(
        seen,
        responses.T if len(responses) > 1 else responses[0],
        inflation * problem.data.target.effective_weights()[rows],
    )
    fitted = forest.set_params(n_jobs=1).predict(new)  # threads would add the trees in any order
    return evaluation_of(problem.data.target).predictions_of_responses(fitted.reshape(len(new), -1).T)
