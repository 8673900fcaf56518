"""Cox models and their metrics, against scikit-survival, statsmodels and cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from sksurv import metrics
from sksurv.linear_model.coxph import BreslowEstimator
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv
from statsmodels.duration.hazard_regression import PHReg

import featurefront as ff
from featurefront.learners.additive.fitting import fit_terms
from featurefront.metrics.catalog import evaluation_of
from featurefront.targets.hazards import Cox
from featurefront.targets.risk_sets import RiskSets
from featurefront.targets.survival import Survival

from samples import cohort

tied_or_not = pytest.mark.parametrize("step", [None, 3])


def efron(X, y):
    return PHReg(y["time"], np.asarray(X), status=y["event"], ties="efron").fit().params


def measured(y, scores, risks, horizon, weights=None):
    target = Survival.read(y, len(y)).with_options(horizon=horizon)
    found = evaluation_of(target).measures(
        pd.DataFrame({"prediction": scores, "risk": risks}), np.zeros(len(y), int)
    )
    weights = np.ones(len(y)) if weights is None else weights
    return {name: measure(np.array([weights], float))[0] for name, measure in found.items()}


@pytest.mark.slow
@tied_or_not
def test_without_a_penalty_the_coefficients_are_those_of_statsmodels(step):
    X, y = cohort(step=step)
    problem = ff.SelectionProblem(X, y, estimator="linear", task="survival")
    design = problem.trainer.preparation.design([0, 1, 2])
    scores = design.times(
        fit_terms(design, problem.data.target, problem.data.target.likelihood(), 1e-8).coefficients
    )
    assert scores[0] == pytest.approx((X - X.mean()).to_numpy() @ efron(X, y), abs=1e-4)


def test_a_model_of_many_rows_is_hardly_shrunk():
    X, y = cohort(3000, step=3)
    model = ff.ParetoSurvival("linear").fit(X, y)
    assert model.features_ == ["a", "b"]
    origin, *moved = model.predict(pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1]}))
    assert np.array(moved) - origin == pytest.approx(efron(X[["a", "b"]], y), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("n_rows", "tolerance"), [(200, 1e-7), (2000, 0.01)])  # a long baseline is thinned
def test_without_ties_risks_are_those_of_breslow(n_rows, tolerance):
    X, y = cohort(n_rows)
    model = ff.ParetoSurvival().fit(X, Surv.from_dataframe("event", "time", y))
    scores = model.predict(X)
    curves = BreslowEstimator().fit(scores, y["event"], y["time"]).get_survival_function(scores[:9])
    for horizon, within in {1: tolerance, 7.5: tolerance, 30: tolerance, model.horizon_: 1e-7}.items():
        expected = [1 - curve(horizon) for curve in curves]
        assert model.predict_risk(X[:9], horizon) == pytest.approx(expected, abs=within)


def test_tied_and_weighted_events_by_hand():
    # Rates are 2, 3, 1 and 2. The first two rows tie, so each has the weight 2, and 8 - 5 / 2 follows 8.
    cox = Cox(
        RiskSets(np.array([0, 0, 0, 1]), np.array([True, True, False, True]), np.zeros(4, bool)),
        np.array([1.0, 3, 1, 2]),
    )
    scores = np.log([2.0, 1, 1, 1])
    assert cox.baseline(scores) == pytest.approx([2 / 8 + 2 / 5.5, 2 / 8 + 2 / 5.5 + 2 / 2])
    loss, gradient = cox.loss(scores[None])
    assert loss == pytest.approx(2 * np.log(8 * 5.5 * 2) - np.log(2))
    slopes = [(cox.loss((scores + move)[None])[0] - loss) / 1e-7 for move in 1e-7 * np.eye(4)]
    assert gradient[0] == pytest.approx(slopes, abs=1e-5)


@tied_or_not
def test_metrics_agree_with_the_references(step):
    X, y = cohort(step=step)
    scores, horizon, records = X["a"].round(1).to_numpy(), 10, Surv.from_dataframe("event", "time", y)
    risks = 1 - np.exp(-np.exp(scores))
    found = measured(y, scores, risks, horizon)
    times, free = kaplan_meier_estimator(y["event"], y["time"])
    expected = {
        "concordance": metrics.concordance_index_censored(y["event"], y["time"], scores)[0],
        "calibration_slope": efron(scores[:, None], y)[0],
        "observed_expected": (1 - free[times <= horizon][-1]) / risks.mean(),
    }
    if step:  # scikit-survival weighs an event by the censoring up to and at its time, and not before it
        records["time"] -= 0.01 * records["event"] - 0.01
    expected |= {
        "uno_concordance": metrics.concordance_index_ipcw(records, records, scores, horizon)[0],
        "auc": metrics.cumulative_dynamic_auc(records, records, scores, horizon)[1],
        "brier": metrics.brier_score(records, records, 1 - risks, horizon)[1][0],
    }
    assert found == pytest.approx(expected, abs=1e-6)


def test_weighted_metrics_by_hand():
    y = pd.DataFrame({"time": [1, 2, 3, 5], "event": [1, 0, 1, 0]})
    found = measured(y, [2.0, 2, 3, 1], [0.5, 0.5, 0.8, 0.2], 4, weights=[1, 2, 3, 1])
    assert found["concordance"] == pytest.approx((2 / 2 + 0 + 1 + 3) / (2 + 3 + 1 + 3))
    # The censored row hands its weight to the two later ones, which then have 4.5 and 1.5.
    assert found["brier"] == pytest.approx((0.25 + 4.5 * 0.04 + 1.5 * 0.04) / 7)
    assert found["observed_expected"] == pytest.approx(5.5 / (0.5 + 1 + 2.4 + 0.2))


def test_the_score_counts_a_weight_as_copies():
    X, y = cohort()
    model, weights = ff.ParetoSurvival().fit(X, y), np.arange(len(y)) % 3
    rows = y.index.repeat(weights)
    expected = metrics.concordance_index_censored(y["event"][rows], y["time"][rows], model.predict(X)[rows])
    assert model.score(X, y, sample_weight=weights) == pytest.approx(expected[0])


def test_a_time_of_0_is_kept():
    X, y = cohort(step=3)
    model = ff.ParetoSurvival().fit(X, y)
    assert model.result_.data["events"] == y["event"].sum()
    assert model.predict_risk(X, 0).mean() == pytest.approx((y["event"] & (y["time"] == 0)).mean(), abs=0.02)


def crossing(n_rows, seed=0):
    """The arms' cumulative hazards are the root and the square of the time, so they meet at 1."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"arm": rng.integers(2, size=n_rows), "z": rng.normal(size=n_rows)})
    time, end = (
        (rng.exponential(size=n_rows) / np.exp(X["z"] / 2)) ** np.where(X["arm"], 2, 0.5),
        rng.uniform(0, 5, n_rows),
    )
    return X, pd.DataFrame({"time": np.minimum(time, end), "event": time <= end})


@pytest.mark.parametrize("horizon", [0.3, 1, 1.5])
def test_where_hazards_cross_the_risk_at_the_horizon_is_right_and_no_other_is_given(horizon, tmp_path):
    X, y = crossing(4000)
    with pytest.warns(ff.Notice, match="'arm'.* changes over time"):
        model = ff.ParetoSurvival(horizon=horizon).fit(X, y)
    truth = -np.expm1(-(horizon ** np.where(X["arm"], 0.5, 2)) * np.exp(X["z"] / 2))
    assert (model.predict_risk(X) - truth).groupby(X["arm"]).mean().abs().max() < 0.025
    model.export(tmp_path / "model.json")
    for each, other in ((model, horizon / 2), (ff.load_model(tmp_path / "model.json"), 2)):
        with pytest.raises(ff.InputError, match=f"Fit it again with the horizon {other:g}"):
            each.predict_risk(X, other)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::featurefront.Notice")
def test_a_model_of_one_horizon_is_judged_at_it(tmp_path):
    X, y = crossing(1500)
    model = ff.ParetoSurvival(horizon=1.5).fit(X, y)
    estimate, found = ff.assess(model, X, y), ff.validate(model, *crossing(9000, seed=1)).metrics
    assert next(iter(estimate.metrics)) == next(iter(found)) == "auc"
    assert estimate.metrics["auc"]["low"] < found["auc"]["value"] < estimate.metrics["auc"]["high"]
    model.save(tmp_path, estimate=estimate, data=True)
    assert ff.load_result(tmp_path).training_rows.target.scope == "at_horizon"


@pytest.mark.slow
@tied_or_not
def test_proportional_hazards_get_none(step):
    for seed in range(5):
        assert not any(ff.ParetoSurvival().fit(*cohort(400, seed, step)).model_.formula["drifts"])


@pytest.mark.parametrize(
    ("changes", "horizon", "message"),
    [
        ({"time": lambda y: y["time"] - 1}, None, "negative"),
        ({"time": lambda y: y["time"].shift()}, None, "missing in 1 row"),
        ({"event": False}, None, "No row has the event"),
        ({"event": lambda y: y["event"] + 1}, None, "not plain which"),
        ({}, 50, "past the end of follow-up"),
        ({"time": lambda y: y["time"] + 1}, 0.5, "before the first event"),
    ],
)
def test_a_bad_outcome_is_refused(changes, horizon, message):
    X, y = cohort()
    with pytest.raises(ff.InputError, match=message):
        ff.ParetoSurvival(horizon=horizon).fit(X, y.assign(**changes))


@pytest.mark.parametrize(
    "kind", [ff.ParetoSelector, ff.GeneticSelector, ff.ParetoClassifier, ff.ParetoRegressor]
)
def test_the_other_estimators_name_the_right_one(kind):
    X, y = cohort()
    with pytest.raises(ff.InputError, match="ParetoSurvival"):
        kind().fit(X, y[["event", "time"]].to_records(index=False))
