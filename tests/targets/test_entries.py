"""Late entry and start-stop rows, against statsmodels, lifelines' figures and a known truth."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

import featurefront as ff
from featurefront.learners.additive.fitting import fit_terms
from featurefront.metrics.catalog import evaluation_of
from featurefront.targets.survival import Survival

from samples import cohort, true_incidence, with_causes

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def by_age(n_rows=3000, seed=0):
    """People enter at 40 to 70 and are followed for 15 years. The hazard doubles in ten, and with smoking."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"smoker": rng.integers(2, size=n_rows), "noise": rng.normal(size=n_rows)})
    entry = rng.integers(40, 71, n_rows)
    death = 10 * np.log2(2 ** (entry / 10) + rng.exponential(size=n_rows) * 300 / 2 ** X["smoker"])
    return X, pd.DataFrame(
        {"time": np.minimum(death, entry + 15), "event": death <= entry + 15, "entry": entry}
    )


def measured(y, scores, risks, horizon):
    target = Survival.read(y, len(y)).with_options(horizon=horizon)
    found = evaluation_of(target).measures(
        pd.DataFrame({"prediction": scores, "risk": risks}), np.zeros(len(y), int)
    )
    return {name: measure(np.ones((1, len(y))))[0] for name, measure in found.items()}


def test_the_fit_and_its_baseline_are_those_of_statsmodels_and_of_lifelines():
    X, y = by_age(400)
    y["time"] = np.ceil(y["time"] * 2) / 2  # with ties, also of entries and events
    problem = ff.SelectionProblem(X, y, estimator="linear", task="survival")
    design, target = problem.trainer.preparation.design([0, 1]), problem.data.target
    scores = design.times(fit_terms(design, target, target.likelihood(), 1e-8).coefficients)[0]
    twin = PHReg(y["time"], X, status=y["event"], entry=y["entry"] + 0.25, ties="efron").fit().params
    assert scores == pytest.approx((X - X.mean()).to_numpy() @ twin, abs=1e-4)
    # From lifelines 0.30.3: CoxPHFitter with entry_col, and KaplanMeierFitter with entry
    assert np.linalg.lstsq(X - X.mean(), scores)[0] == pytest.approx([0.58859, 0.10637], abs=1e-4)
    incidence = target.risk_sets.incidence(np.ones(len(y)))[target.distinct_times[0].searchsorted([60, 75])]
    assert incidence == pytest.approx([0.1974738, 0.5691135], abs=1e-6)


def test_a_risk_counts_from_the_rows_own_entry():
    X, y = by_age(8000)
    model = ff.ParetoSurvival(horizon=75).fit(X.assign(first_seen=y["entry"]), y)
    new = pd.DataFrame({"smoker": [0, 1, 0, 1, 1], "first_seen": [40, 40, 60, 67.3, 80]})
    truth = -np.expm1(-(2**7.5 - 2 ** (new["first_seen"] / 10)).clip(0) / 300 * 2 ** new["smoker"])
    assert model.features_ == ["smoker"]
    np.testing.assert_allclose(model.predict_risk(new), truth, atol=0.025)
    assert (
        model.predict_risk(new[["smoker"]], entry=new["first_seen"]).tolist()
        == model.predict_risk(new).tolist()
    )
    assert model.predict_risk(new[["smoker"]]).tolist() == model.predict_risk(new, entry=40).tolist()
    assert model.predict_range(new)["high"].tolist() == model.predict_risk(new).tolist()
    found = ff.validate(model, *by_age(8000, seed=1)).metrics
    assert [found[name]["value"] for name in ("calibration_slope", "observed_expected")] == pytest.approx(
        [1, 1], abs=0.12
    )


def test_with_competing_events_too():
    model, X = ff.ParetoSurvival(horizon=12).fit(*with_causes(6000, enters_late=True)), with_causes(seed=1)[0]
    for entry in (0, 5, 10.5):
        assert np.abs(model.predict_risk(X, entry=entry) - true_incidence(X, 12 - entry)).mean() < 0.02


@pytest.mark.parametrize("has_causes", [False, True])
def test_cutting_each_row_in_two_changes_no_metric(has_causes):
    X, y = with_causes(300) if has_causes else cohort(300)
    scores, cut = X.iloc[:, 0].to_numpy(), y["time"] * np.random.default_rng(0).random(300)
    halves = pd.concat([y.assign(time=cut, event=0, entry=0), y.assign(event=1 * y["event"], entry=cut)])
    risks = 1 - np.exp(-np.exp(scores - 1))
    whole, parts = measured(y, scores, risks, 8), measured(halves, np.tile(scores, 2), np.tile(risks, 2), 8)
    assert parts.pop("observed_expected") == pytest.approx(whole.pop("observed_expected"), abs=0.03)
    assert parts == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize("name", ["entry_age", "age", "v3"])
def test_a_column_of_entries_is_never_a_feature(name):
    X, y = by_age(500)
    X[name] = y.pop("entry")
    with pytest.raises(ff.InputError, match=f"--entry {name}"):
        ff.ParetoSurvival().fit(X, y)
    assert name not in ff.ParetoSurvival(accept="late_entry").fit(X, y).features_


def test_entries_in_whole_years_and_with_gaps_are_seen():
    X, y = by_age(500)
    X["entry_age"] = y.pop("entry").mask(X.index % 8 == 0)
    y["time"] = np.minimum(y["time"], X["entry_age"].fillna(99) + X.index % 4).round()
    with pytest.raises(ff.InputError, match="--entry entry_age"):
        ff.ParetoSurvival().fit(X, y)


def test_a_small_count_beside_long_times_is_no_entry():
    X, y = cohort(500)
    X["stage"] = np.digitize(X.pop("a"), [-0.5, 0.5])
    assert "stage" in ff.ParetoSurvival().fit(X, y.assign(time=30 + 365 * y["time"])).features_


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda y: y["time"] + 1, "lies after the time"),
        (lambda y: y["entry"].shift(), "missing in 1 row"),
        ("soon", "must be numbers"),
    ],
)
def test_a_bad_entry_is_refused(change, words):
    X, y = by_age(100)
    with pytest.raises(ff.InputError, match=words):
        ff.ParetoSurvival().fit(X, y.assign(entry=change))


def test_a_model_without_entries_takes_none():
    X, y = cohort()
    with pytest.raises(ff.InputError, match="without entries"):
        ff.ParetoSurvival().fit(X, y).predict_risk(X, entry=3)


@pytest.mark.slow
def test_an_early_competing_event_hides_no_signal_and_spoils_no_metric():
    areas = []
    for seed in range(12):
        X, y = with_causes(800, seed)
        entry = np.random.default_rng(seed).uniform(40, 70, 800)
        y = y.assign(time=y["time"] + entry, entry=entry)
        model = ff.ParetoSurvival(horizon=75).fit(X, y)
        assert model.result_.has_signal
        assert "marker" in model.features_
        areas.append(ff.validate(model, X, y, accept="validates_training_rows").metrics["auc"]["value"])
    assert min(areas) > 0.65
