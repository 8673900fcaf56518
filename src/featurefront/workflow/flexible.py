"""A model that can find what an additive one cannot: how columns act together."""

import numpy as np
import pandas as pd

from featurefront.arrays import Floats
from featurefront.metrics.catalog import evaluation_of
from featurefront.problem.hints import shortlist
from featurefront.problem.problem import Problem
from featurefront.tables.preparation import Preparation
from featurefront.targets.sampling import balanced_sample

_MOST_ROWS, _MOST_FEATURES, _MOST_TRIED = 4000, 500, 30
_ROWS_AT_ONCE = 20_000


def flexible_predictions(problem: Problem, frame: pd.DataFrame) -> pd.DataFrame:
    """Those of extremely randomised trees on all columns. Only their order and their R² mean anything."""
    from sklearn.ensemble import ExtraTreesRegressor  # a tenth of a second, which only an estimate spends

    bits = np.isin(np.arange(problem.space.n_bits), shortlist(problem)[:_MOST_FEATURES])
    features = np.flatnonzero(problem.expand(bits[None])[0])
    rows, inflation = balanced_sample(problem.data.target.strata, _MOST_ROWS, problem.seed)
    training = problem.data.frame.take(rows)
    preparation = Preparation(training, features, imputer=None)

    def matrix(part: pd.DataFrame) -> Floats:
        """A gap lies apart from all values, where a split can single it out."""
        return np.nan_to_num(preparation.matrix(part)[0], nan=-0.3).clip(-1, 2)

    seen = matrix(training)
    tried = int(np.clip(seen.shape[1] // 2, 1, _MOST_TRIED))
    responses = problem.data.target.responses()[:, rows]
    # To rank many classes a leaf needs several rows, and then fewer trees will do.
    leaf = max(2, min(len(responses) // 4, len(rows) // len(responses) // 2))
    forest = ExtraTreesRegressor(
        max(20, 100 // leaf),
        min_samples_leaf=leaf,
        max_features=tried,
        random_state=problem.seed,
        n_jobs=problem.trainer.method.n_jobs,
    )
    forest.fit(
        seen,
        responses.T if len(responses) > 1 else responses[0],
        inflation * problem.data.target.effective_weights()[rows],
    )
    forest.set_params(n_jobs=1)  # threads would add the trees in any order
    parts = (frame.iloc[at : at + _ROWS_AT_ONCE] for at in range(0, len(frame), _ROWS_AT_ONCE))
    fitted = np.concatenate([forest.predict(matrix(part)) for part in parts])
    return evaluation_of(problem.data.target).predictions_of_responses(fitted.reshape(len(frame), -1).T)
