"""Competing events, against a known truth, scikit-survival, plain twins and published figures."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sksurv.linear_model.coxph import BreslowEstimator
from sksurv.nonparametric import cumulative_incidence_competing_risks
from statsmodels.duration.hazard_regression import PHReg

import featurefront as ff
from featurefront.metrics.catalog import evaluation_of
from featurefront.targets.survival import Survival

from samples import true_incidence, with_causes

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def aalen_johansen(y, horizon):
    times, incidences = cumulative_incidence_competing_risks(y["event"].to_numpy(), y["time"].to_numpy())
    return incidences[1][times <= horizon][-1]


def measured(y, risks, horizon):
    target = Survival.read(y, len(y)).with_options(horizon=horizon)
    found = evaluation_of(target).measures(
        pd.DataFrame({"prediction": risks, "risk": risks}), np.zeros(len(y), int)
    )
    return {name: measure(np.ones((1, len(y))))[0] for name, measure in found.items()}


@pytest.fixture(scope="module")
def model():
    return ff.ParetoSurvival(horizon=10).fit(*with_causes(20_000))


def test_a_column_that_acts_only_through_the_other_cause_is_chosen_and_risks_are_true(model):
    X = with_causes(5000, seed=1)[0]
    assert model.features_ == ["marker", "age"]
    for horizon in (3, 10, 20):
        errors = pd.Series(model.predict_risk(X, horizon) - true_incidence(X, horizon))
        assert errors.groupby(pd.qcut(X["age"], 3, labels=False)).mean().abs().max() < 0.02
        assert errors.abs().mean() < 0.02
    assert (np.argsort(model.predict(X)) == np.argsort(model.predict_risk(X))).all()


def test_risks_rise_with_time_and_never_add_up_past_1(model):
    X = pd.DataFrame(itertools.product([-9, 0, 9, np.nan], [0, 60, 200, np.nan]), columns=["marker", "age"])
    fitted = model.model_.accepting(["other_unit", "not_collected"])
    risks = np.array([fitted.risks(X, each)[["risk", "competing_risk"]] for each in np.linspace(0, 40, 81)])
    assert risks.min() == 0
    assert np.diff(risks, axis=0).min() > -1e-15
    assert 0.999 < risks.sum(axis=2).max() < 1 + 1e-15


def test_causes_may_be_words_or_other_numbers():
    X, y = with_causes(400)
    expected = ff.ParetoSurvival().fit(X, y).predict_risk(X)
    for names in (["Alive", "relapse", "death"], [0, 7, 1]):
        named = y.assign(event=np.array(names)[y["event"]])
        model = ff.ParetoSurvival(event_of_interest=names[1]).fit(X, named)
        np.testing.assert_allclose(model.predict_risk(X), expected)
        assert model.score(X, named) > 0.6


@pytest.mark.parametrize(
    ("change", "cause", "words"),
    [
        (lambda event: event + 1, 1, "not plain which"),
        (lambda event: event, 3, "No row has the event '3'"),
    ],
)
def test_causes_that_cannot_be_read_are_refused(change, cause, words):
    X, y = with_causes(200)
    with pytest.raises(ff.InputError, match=words):
        ff.ParetoSurvival(event_of_interest=cause).fit(X, y.assign(event=change(y["event"])))


@pytest.mark.parametrize("is_tied", [False, True])
def test_metrics_are_those_of_a_count_of_all_pairs(is_tied):
    X, y = with_causes(150)
    y, risks, horizon = y.round() if is_tied else y, true_incidence(X, 8).round(2), 8.5
    time, cause = y["time"].to_numpy(), y["event"].to_numpy()

    def uncensored_before(moment):
        steps = [
            1
            - ((time == each) & (cause == 0)).sum() / ((time > each) | ((time == each) & (cause == 0))).sum()
            for each in np.unique(time[(time < moment) & (cause == 0)])
        ]
        return np.prod(steps)

    chances = np.array([uncensored_before(min(each, horizon)) for each in time])
    weights, is_case = ((time > horizon) | (cause > 0)) / chances, (time <= horizon) & (cause == 1)
    is_right = (risks[:, None] > risks) + (risks[:, None] == risks) / 2
    at_horizon = np.outer(weights * is_case, weights * ~is_case)
    is_later = (time[:, None] < time) | ((time[:, None] == time) & (cause != 1))
    is_out = (time[:, None] > time) & (cause == 2)
    in_time = is_case[:, None] * (is_later / chances[:, None] ** 2 + is_out / np.outer(chances, chances))
    expected = {
        "auc": np.average(is_right, weights=at_horizon),
        "uno_concordance": np.average(is_right, weights=in_time),
        "brier": np.mean(weights * (risks - is_case) ** 2),
        "observed_expected": aalen_johansen(y, horizon) / risks.mean(),
    }
    found = measured(y, risks, horizon)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_the_true_risks_are_calibrated_and_their_curves_are_those_of_aalen_and_johansen():
    X, y = with_causes(20_000)
    risks = true_incidence(X, 10)
    found = measured(y, risks, 10)
    assert (found["calibration_slope"], found["observed_expected"]) == pytest.approx((1, 1), abs=0.04)
    target = Survival.read(y, len(y)).with_options(horizon=10)
    curves = evaluation_of(target).curves(pd.DataFrame({"prediction": risks, "risk": risks}))
    top, benefit = curves["risk_groups"]["Highest third"], curves["net_benefit"]
    assert 1 - top["y"][20] == pytest.approx(
        aalen_johansen(y[risks > np.quantile(risks, 2 / 3)], top["x"][20]), abs=1e-5
    )
    cutoff = benefit["x"][20]
    assert benefit["y"][20] == pytest.approx(
        np.mean((risks >= cutoff) * (risks - cutoff) / (1 - cutoff)), abs=0.01
    )


@pytest.mark.slow
def test_the_estimate_comes_true_and_ranges_cover_nine_rows_in_ten(model):
    (X, y), (new, outcomes) = with_causes(1500, gaps=0.05), with_causes(8000, seed=1)
    small = ff.ParetoSurvival(horizon=10).fit(X, y)
    expected, found = ff.assess(small, X, y).metrics, ff.validate(small, new, outcomes).metrics
    for name in ("concordance", "auc", "brier"):
        assert expected[name]["low"] < found[name]["value"] < expected[name]["high"]
    whole = model.predict_risk(new)
    for name in model.features_:
        ranges = model.without(name).predict_range(new)
        assert 0.84 < np.mean((ranges["low"] <= whole) & (whole <= ranges["high"])) < 0.94
        assert model.without(name).predict_risk(new).mean() == pytest.approx(whole.mean(), abs=0.005)


@pytest.mark.slow
def test_mgus2_has_the_risks_of_aalen_and_johansen_in_each_third_of_age(data_folder):
    table = pd.read_csv(data_folder / "studies/mgus2.csv.gz").rename(columns={"etime": "time"})
    X = table[["age", "sex", "dxyr", "hgb", "creat", "mspike"]]
    table["risk"] = ff.ParetoSurvival(horizon=120).fit(X, table[["time", "event"]]).predict_risk(X)
    for _, third in table.groupby(pd.qcut(table["age"], 3, labels=False)):
        assert third["risk"].mean() == pytest.approx(aalen_johansen(third, 120), abs=0.02)


@pytest.mark.slow
def test_the_figures_of_van_geloven_and_others(data_folder):
    old, new = (
        pd.read_csv(data_folder / f"studies/breast-geloven-{part}.csv.gz").rename(
            columns={"status_num": "event"}
        )
        for part in ("development", "validation")
    )
    seen, unseen = (
        np.column_stack(
            [own["age"], own["size"], own["ncat"] == "positive", own["hr_status"].str.contains("-")]
        )
        for own in (old, new)
    )
    times, steps = np.unique(old["time"][old["time"] <= 5]), []
    for cause in (1, 2):
        slopes = PHReg(old["time"], seen, status=old["event"] == cause, ties="efron").fit().params
        baseline = (
            BreslowEstimator().fit(seen @ slopes, old["event"] == cause, old["time"]).cum_baseline_hazard_
        )
        steps.append(np.outer(np.exp(unseen @ slopes), np.diff(baseline(times), prepend=0)))
        assert cause == 2 or slopes == pytest.approx([0.0153, 0.2510, 0.5090, 0.6433], abs=1e-4)
    free = np.exp(sum(steps) - sum(steps).cumsum(axis=1))
    found = measured(new[["time", "event"]], (free * steps[0]).sum(axis=1), 5)
    published = {
        "auc": 0.71,
        "uno_concordance": 0.71,
        "brier": 0.09,
        "observed_expected": 0.81,
        "calibration_slope": 1.22,
    }
    assert {name: found[name] for name in published} == pytest.approx(published, abs=0.007)
    names = ["age", "size", "ncat", "hr_status"]
    ours = ff.ParetoSurvival(horizon=5).fit(old[names], old[["time", "event"]])
    assert ff.validate(ours, new[names], new[["time", "event"]]).metrics["auc"]["value"] >= published["auc"]


def test_the_time_of_another_outcome_is_set_aside():
    X, y = with_causes(400)
    later = y["time"] + (y["event"] == 1) * np.random.default_rng(0).exponential(5, 400)
    assert ff.ParetoSurvival().fit(X.assign(until=later), y).result_.set_aside == {
        "until": "restates the time"
    }


@pytest.mark.slow
def test_a_declared_direction_holds_for_the_risk():
    X, y = with_causes(800, gaps=0.05)
    model = ff.ParetoSurvival(monotonic_cst={"age": 1, "marker": 1}, keep=["age"]).fit(X, y)
    risks = model.predict_risk(
        pd.DataFrame(itertools.product([-1, 0, 2], range(40, 91)), columns=["marker", "age"])
    )
    assert min(np.diff(risks.reshape(3, -1), axis=axis).min() for axis in (0, 1)) >= 0


def test_flags_are_scored_as_the_event_of_interest():
    X, y = with_causes(400)
    model = ff.ParetoSurvival(event_of_interest=2).fit(X, y)
    assert model.score(X, y.assign(event=y["event"] == 2)) > 0.7
