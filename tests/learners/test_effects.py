"""Effects and their intervals, beside statsmodels; and the model as a table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from featurefront.present import samples as described

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def table(task, n_rows=4000):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"age": rng.normal(60, 10, n_rows), "ward": rng.choice(list("pq"), n_rows, p=[0.3, 0.7])}
    )
    return X, samples.outcome_of((X["age"] - 60) / 12 + 0.8 * (X["ward"] == "p"), task, rng)


def peer(task, X, y):
    """The coefficients of age and of the ward p, and their standard errors."""
    matrix = sm.add_constant(np.column_stack([X["age"], X["ward"] == "p"]))
    if task == "survival":
        fit = sm.PHReg(y["time"], matrix[:, 1:], y["event"]).fit()
    else:
        fit = {"numbers": sm.OLS, "two": sm.Logit, "counts": sm.Poisson}[task](y.astype(float), matrix).fit(
            disp=0
        )
    return np.asarray(fit.params)[-2:], np.asarray(fit.bse)[-2:]


@pytest.mark.parametrize("task", ["numbers", "two", "counts", "survival"])
def test_a_linear_models_effects_are_those_of_statsmodels(task):
    X, y = table(task)
    options = {"link": "log"} if task == "counts" else {}
    effects = samples.fitted(task, X, y, estimator="linear", min_features=2, **options).effects_.set_index(
        "feature"
    )
    end, start = map(float, effects["contrast"]["age"].split(" against "))
    np.testing.assert_allclose([start, end], X["age"].quantile([0.25, 0.75]), atol=0.6)
    assert effects["contrast"]["ward"] == "p against q"
    figures = effects.loc[["age", "ward"], ["difference" if task == "numbers" else "ratio", "low", "high"]]
    value, low, high = (figures if task == "numbers" else np.log(figures)).to_numpy().T
    slopes, errors = np.array(peer(task, X, y)) * [end - start, 1]
    np.testing.assert_allclose(value, slopes, rtol=0.03)
    np.testing.assert_allclose((high - low) / 3.92, errors, rtol=0.08)


def test_each_of_three_classes_is_compared_with_one():
    X, y = table("more")
    effects = samples.fitted("more", X, y, estimator="linear", min_features=2).effects_.query(
        "feature == 'ward'"
    )
    (usual,) = {each.split(" against ")[1] for each in effects["outcome"]}
    order = [usual, *sorted(set("pqr") - {usual})]
    matrix = sm.add_constant(np.column_stack([X["age"], X["ward"] == "p"]))
    fit = sm.MNLogit(pd.Categorical(y, order).codes, matrix).fit(disp=0)
    np.testing.assert_allclose(np.log(effects["ratio"]), fit.params[2], atol=0.04)
    np.testing.assert_allclose(np.log(effects["high"] / effects["low"]) / 3.92, fit.bse[2], rtol=0.1)


def test_uneven_noise_widens_an_interval_as_the_sandwich_does():
    X, y = table("numbers")
    y += 8 * (X["ward"] == "p") * np.random.default_rng(1).normal(size=len(X))
    effect = samples.fitted("numbers", X, y, min_features=2).effects_.query("feature == 'ward'").iloc[0]
    fit = sm.OLS(y, sm.add_constant(np.column_stack([X["age"], X["ward"] == "p"]))).fit(cov_type="HC0")
    assert (effect["high"] - effect["low"]) / 3.92 == pytest.approx(fit.bse.iloc[2], rel=0.05)


def test_the_terms_can_be_added_up_by_hand():
    X, y = table("numbers")
    model = samples.fitted("numbers", X, y, min_features=2)
    terms = model.terms_.set_index(["feature", "value"])["adds"]
    curve = terms["age"].drop("(not recorded)")
    sums = (
        terms["(intercept)"].item()
        + np.interp(X["age"], curve.index.astype(float), curve)
        + X["ward"].map(terms["ward"])
    )
    np.testing.assert_allclose(sums, model.predict(X))
    assert not hasattr(samples.fitted("numbers", X[:99], y[:99], estimator="knn"), "terms_")


def test_the_columns_by_outcome_are_those_of_pandas():
    X, y = samples.graded(600)
    X["flag"] = (np.arange(600) % 3 == 0).astype(int)
    titles, lines = described.by_outcome(samples.fitted("two", X, y, keep=["b", "ward", "flag"]).result_)
    ill, cells = X[y == "ill"], {(column, what): own[1] for column, what, *own in lines}
    assert titles[:2] == ["All (600)", f"ill ({len(ill)})"]
    assert cells["ward", "east"] == f"{ill['ward'].eq('east').sum()} ({ill['ward'].eq('east').mean():.0%})"
    assert cells["flag", "1"] == f"{ill['flag'].sum()} ({ill['flag'].mean():.0%})"
    assert cells["b", "not recorded"].startswith(f"{ill['b'].isna().sum()} (")
    shown = cells["b", "median"].replace(" (", " to ").rstrip(")").split(" to ")
    np.testing.assert_allclose([*map(float, shown)], ill["b"].quantile([0.5, 0.25, 0.75]), atol=0.06)
