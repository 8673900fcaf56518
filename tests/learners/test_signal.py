"""Telling signal from noise: under weights that favour the rare outcome, and with few rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from featurefront import Notice, ParetoClassifier, ParetoRegressor, ParetoSurvival, read_table

SLOPES = [1, 0.7, 0.5]


def slopes_of(model):
    rows = pd.DataFrame(np.vstack([np.eye(8)[:3], -np.eye(8)[:3]])).add_prefix("x")
    scores = model.model_.contributions(rows).sum(axis=1).to_numpy()
    return (scores[:3] - scores[3:]) / 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::featurefront.Notice")
@pytest.mark.parametrize("is_survival", [False, True])
def test_sampling_the_cases_more_often_leaves_the_slopes(is_survival):
    slopes = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(100_000, 8))).add_prefix("x")
        score = X.iloc[:, :3] @ SLOPES - 6.3
        time = rng.exponential(np.exp(-score))
        is_case = time < 1 if is_survival else rng.random(len(X)) < expit(score)
        y = pd.DataFrame({"time": time.clip(max=1), "event": is_case}) if is_survival else is_case
        is_drawn = is_case | (rng.random(len(X)) < 0.005)
        kind = ParetoSurvival if is_survival else ParetoClassifier
        model = kind().fit(X[is_drawn], y[is_drawn], np.where(is_case, 1, 200)[is_drawn])
        assert set(model.features_) >= {"x0", "x1", "x2"}
        slopes.append(slopes_of(model))
    np.testing.assert_allclose(np.mean(slopes, axis=0), SLOPES, atol=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(50, 200), (30, 8), (100, 1000), (1000, 20)], ids=str)
def test_noise_is_said_to_predict_nothing(shape, recwarn):
    n_said = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=shape), rng.normal(size=shape[0])
        recwarn.clear()
        model = ParetoRegressor().fit(X, y) if seed % 2 else ParetoClassifier().fit(X, y > 0)
        if any(isinstance(each.message, Notice) and "Nothing" in str(each.message) for each in recwarn):
            n_said += 1
            assert np.ptp(model.predict(X) / 6 if seed % 2 else model.predict_proba(X)[:, 1]) < 0.2
    assert n_said >= 9


@pytest.mark.slow
@pytest.mark.parametrize("file", ["colon.mat", "Prostate-GE.mat"])
def test_the_signal_of_a_wide_table_of_genes_is_found(file, data_folder):
    X = read_table(data_folder / "more" / file)
    y = X.pop("Y")
    model = ParetoClassifier().fit(X, y)  # a notice would be an error
    assert np.ptp(model.predict_proba(X)[:, 1]) > 0.8
