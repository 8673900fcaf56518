"""The log link, the floor at 0, and rates."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import r2_score

from featurefront import InputError, ParetoClassifier, ParetoRegressor, assess, load_result, validate

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def policies(n_rows=3000, seed=0):
    """The table, each row's true rate, its exposure and its count."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.uniform(18, 80, n_rows).round(), "urban": rng.integers(2, size=n_rows)})
    X["noise"] = rng.normal(size=n_rows)
    rate, exposure = (
        np.exp(2.2 - 0.04 * X["age"] + X["urban"]),
        rng.uniform(0.05, 2, n_rows) / (1 + X["urban"]),
    )
    return X, rate, exposure, pd.Series(rng.poisson(rate * exposure), name="claims")


def link_of(model):
    return model.model_.formula["link"]


def test_a_rate_is_that_of_a_poisson_regression_with_an_offset():
    X, rate, exposure, claims = policies()
    model = ParetoRegressor("linear").fit(X, claims, exposure=exposure)
    design = sm.add_constant(X[["age", "urban"]])
    twin = sm.GLM(claims, design, sm.families.Poisson(), exposure=exposure).fit()
    assert (model.features_, link_of(model)) == (["age", "urban"], "log")
    np.testing.assert_allclose(model.predict(X), np.exp(design @ twin.params), rtol=0.015)
    np.testing.assert_allclose(model.predict(X), rate, rtol=0.15)


@pytest.mark.slow
def test_rates_are_assessed_validated_stored_and_picked_again(tmp_path):
    X, _, exposure, claims = policies(1500)
    model = ParetoRegressor().fit(X, claims, exposure=exposure)
    new, _, new_exposure, new_claims = policies(seed=1)
    plain = r2_score(new_claims / new_exposure, model.predict(new), sample_weight=new_exposure)
    assert validate(model, new, new_claims, exposure=new_exposure).metrics["r2"]["value"] == pytest.approx(
        plain
    )
    assert assess(model, X, claims, exposure=exposure).metrics["r2"]["value"] == pytest.approx(
        plain, abs=0.08
    )
    with pytest.raises(InputError, match="needs the new rows' exposure"):
        validate(model, new, new_claims)
    assert model.score(new, new_claims, exposure=new_exposure) == pytest.approx(plain)
    for judge in (model.score, partial(assess, model)):
        with pytest.raises(InputError, match="A model of rates"):
            judge(X, claims)
    model.save(tmp_path, data=True)
    np.testing.assert_allclose(load_result(tmp_path).model().predict(new), model.predict(new))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda own: own.mask(own.index == 3), "missing, negative, or 0 beside a count, in 1 row"),
        (lambda own: -own, "missing, negative"),
        (lambda own: 0 * own, "0 beside a count"),
        (lambda own: own[:5], "one number for each"),
        (lambda own: own.map("{} years".format), "one number for each"),
    ],
)
def test_a_bad_exposure_is_refused(spoil, words):
    X, _, exposure, claims = policies(100)
    with pytest.raises(InputError, match=words):
        ParetoRegressor().fit(X, claims, exposure=spoil(exposure))


def test_a_link_or_an_exposure_is_refused_where_it_cannot_hold():
    X, _, exposure, claims = policies(100)
    for model, y, roles, words in [
        (ParetoRegressor(link="log"), claims - 1, {}, "at least 0"),
        (ParetoRegressor(link="logit"), claims, {}, "link"),
        (ParetoRegressor(), claims - 1, {"exposure": exposure}, "cannot be negative"),
        (ParetoClassifier(link="log"), claims > 0, {}, "does not apply"),
        (ParetoClassifier(), claims > 0, {"exposure": exposure}, "counts or amounts"),
    ]:
        with pytest.raises(InputError, match=words):
            model.fit(X, y, **roles)


@pytest.mark.parametrize(("multiplies", "link"), [(True, "log"), (False, "identity")])
def test_the_link_that_made_a_skewed_amount_is_found_and_predicts_its_mean(multiplies, link):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.lognormal(0, 0.5, (3000, 4)))
    mean = X.prod(axis=1) ** 0.7 if multiplies else X.sum(axis=1)
    y = mean * rng.gamma(10, 0.1, 3000) if multiplies else mean + rng.normal(0, 0.2, 3000)
    model = ParetoRegressor().fit(X[:1500], y[:1500])
    assert link_of(model) == link
    assert model.predict(X[1500:]).mean() == pytest.approx(mean[1500:].mean(), rel=0.03)
    assert r2_score(mean[1500:], model.predict(X[1500:])) > 0.95


@pytest.mark.parametrize("link", ["auto", "identity", "log"])
def test_no_count_is_predicted_below_zero(link):
    X, _, exposure, claims = policies(1200)
    model = ParetoRegressor(link=link, max_pairs=0).fit(X.assign(exposure=exposure), claims)
    lowest = model.predict(X.assign(exposure=0.05, urban=0)).min()
    assert lowest == 0 if link == "identity" else lowest > 0
    assert model.predict_range(X.assign(exposure=0.05, age=X["age"].mask(X.index < 50)))["low"].min() >= 0


@pytest.mark.slow
def test_the_command_gives_rates_and_reads_terms_as_factors(run, tmp_path):
    X, rate, exposure, claims = policies()
    X.assign(years=exposure, claims=claims).to_csv(file := tmp_path / "policies.csv", index=False)
    ran = run(
        "fit", file, "--target", "claims", "--exposure", "years", "--no-estimate", "--out", tmp_path / "run"
    )
    assert "times" in ran.out
    run("apply", tmp_path / "run", file, "--predict", "--out", tmp_path / "out.csv")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").iloc[:, -1], rate, rtol=0.15)
