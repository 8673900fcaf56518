"""Metrics, curves and sample sizes, against other implementations and published figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit, softmax
from sklearn import metrics
from sksurv import metrics as survival_metrics
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from featurefront import ParetoSurvival, validate
from featurefront.metrics import sizes
from featurefront.metrics.catalog import evaluation_of
from featurefront.metrics.intervals import WIDENING, Judge
from featurefront.targets.classes import Classes
from featurefront.targets.numbers import Numbers
from featurefront.targets.survival import Survival

N = 300
ONES, COUNTS = np.ones(N, int), np.random.default_rng(9).integers(1, 5, N)
each_weighting = pytest.mark.parametrize("counts", [ONES, COUNTS], ids=["plain", "weighted"])


def target_of(kind, y, counts=None, **options):
    return replace(kind.read(y, len(y)), weights=None if counts is None else 0.37 * counts, **options)


def judged(target, predictions, groups=None, is_nested=False):
    return Judge(target, np.zeros(len(predictions), int), groups, is_nested).metrics(predictions)


def values(target, predictions):
    return {name: each["value"] for name, each in judged(target, predictions).items()}


def of_risks(risks):
    return pd.DataFrame({"prediction": risks > 0.5, "probability_0": 1 - risks, "probability_1": risks})


def two_classes(seed=0, spread=1.5):
    """The risks have ties, and are miscalibrated."""
    rng = np.random.default_rng(seed)
    odds = rng.normal(-0.5, spread, N).round(1)
    return (rng.random(N) < expit(0.7 * odds + 0.3)).astype(int), expit(odds)


def follow_up(decimals=12):
    rng = np.random.default_rng(1)
    scores = rng.normal(size=N).round(1)
    times, ends = rng.exponential(np.exp(-scores)), rng.uniform(0, 3, N)
    y = pd.DataFrame({"time": np.minimum(times, ends).round(decimals), "event": times <= ends})
    return y, pd.DataFrame({"prediction": scores, "risk": 1 - np.exp(-0.8 * np.exp(scores))})


def logistic(y, design, **options):
    return sm.GLM(y, design, sm.families.Binomial(), **options).fit()


@each_weighting
def test_two_classes(counts):
    y, risks = two_classes()
    weighted, odds = {"sample_weight": counts}, logit(risks)
    assert values(target_of(Classes, y, counts), of_risks(risks)) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, risks, **weighted),
            "brier": metrics.brier_score_loss(y, risks, **weighted),
            "accuracy": metrics.accuracy_score(y, risks > 0.5, **weighted),
            "average_precision": metrics.average_precision_score(y, risks, **weighted),
            "calibration_slope": logistic(y, sm.add_constant(odds), freq_weights=counts).params[1],
            "calibration_intercept": logistic(y, ONES, offset=odds, freq_weights=counts).params[0],
            "observed_expected": counts @ y / (counts @ risks),
        }
    )


@each_weighting
def test_more_classes(counts):
    rng = np.random.default_rng(0)
    y, weighted = rng.integers(3, size=N), {"sample_weight": counts}
    shares = softmax(rng.normal(size=(N, 3)) + np.eye(3)[y], axis=1)
    predictions = pd.DataFrame(shares).add_prefix("probability_").assign(prediction=shares.argmax(axis=1))
    assert values(target_of(Classes, y, counts), predictions) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, shares, multi_class="ovr", average="weighted", **weighted),
            "brier": 3 * metrics.mean_squared_error(np.eye(3)[y], shares, **weighted),
            "accuracy": metrics.accuracy_score(y, shares.argmax(axis=1), **weighted),
        }
    )


@each_weighting
def test_numbers(counts):
    predicted, noise = np.random.default_rng(0).normal(size=(2, N))
    y, weighted = 0.5 + 0.8 * predicted + noise, {"sample_weight": counts}
    assert values(target_of(Numbers, y, counts), pd.DataFrame({"prediction": predicted})) == pytest.approx(
        {
            "r2": metrics.r2_score(y, predicted, **weighted),
            "rmse": metrics.root_mean_squared_error(y, predicted, **weighted),
            "mae": metrics.mean_absolute_error(y, predicted, **weighted),
            "calibration_slope": sm.WLS(y, sm.add_constant(predicted), counts).fit().params[1],
        }
    )


@pytest.mark.slow
@each_weighting
def test_survival(counts):
    """A weight counts as that many copies of the row. Copies are no ties in Efron's sense."""
    y, predictions = follow_up()
    time, event, scores, risks = (
        np.repeat(each.to_numpy(), counts) for _, each in y.join(predictions).items()
    )
    records, (times, free) = Surv.from_arrays(event, time), kaplan_meier_estimator(event, time)
    assert values(target_of(Survival, y, counts, horizon=1.0), predictions) == pytest.approx(
        {
            "concordance": survival_metrics.concordance_index_censored(event, time, scores)[0],
            "brier": survival_metrics.brier_score(records, records, 1 - risks, 1.0)[1][0],
            "auc": survival_metrics.cumulative_dynamic_auc(records, records, scores, 1.0)[1],
            "uno_concordance": survival_metrics.concordance_index_ipcw(records, records, scores, 1.0)[0],
            "calibration_slope": sm.PHReg(time, scores, event, ties="breslow").fit().params[0],
            "observed_expected": (1 - free[times <= 1][-1]) / risks.mean(),
        }
    )


def test_survival_with_tied_times():
    y, predictions = follow_up(decimals=1)
    found, scores = values(target_of(Survival, y, horizon=1.0), predictions), predictions["prediction"]
    times, free = kaplan_meier_estimator(y["event"], y["time"])
    assert [
        found[name] for name in ("concordance", "calibration_slope", "observed_expected")
    ] == pytest.approx(
        [
            survival_metrics.concordance_index_censored(y["event"], y["time"], scores)[0],
            sm.PHReg(y["time"], scores, y["event"], ties="efron").fit().params[0],
            (1 - free[times <= 1][-1]) / predictions["risk"].mean(),
        ]
    )


def test_the_slope_of_timid_risks_is_found_however_steep():
    y, risks = two_classes()
    slopes = [
        values(target_of(Classes, y), of_risks(expit(logit(risks) / scale)))["calibration_slope"]
        for scale in (1, 1000)
    ]
    assert slopes[1] == pytest.approx(1000 * slopes[0])


def test_what_the_rows_do_not_define_is_left_out():
    y, risks = two_classes()
    target, predictions = target_of(Classes, y), of_risks(risks)
    assert set(values(target.take(np.flatnonzero(y == 0)), predictions[y == 0])) == {"brier", "accuracy"}
    for separating_or_constant in (0.2 + 0.5 * y + 0.1 * risks, np.full(N, 0.3)):
        assert "calibration_slope" not in values(target, of_risks(separating_or_constant))
    y, predictions = follow_up()
    target, censored = target_of(Survival, y, horizon=1.0), np.flatnonzero(~y["event"])
    assert set(values(target.take(censored), predictions.take(censored))) == {"brier"}
    assert "calibration_slope" not in values(target, predictions.assign(prediction=-y["time"]))


def width(interval):
    return interval["high"] - interval["low"]


def test_intervals_are_as_wide_as_the_textbooks():
    y, risks = two_classes()
    target, predictions = target_of(Classes, y), of_risks(risks)
    found, wins = judged(target, predictions), np.sign(risks[y == 1, None] - risks[y == 0]) / 2
    delong = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    wald = logistic(y, sm.add_constant(logit(risks))).bse[1]
    assert [width(found[name]) for name in ("auc", "brier", "calibration_slope")] == pytest.approx(
        3.92 * np.array([delong, stats.sem((risks - y) ** 2), wald]), rel=0.12
    )
    nested = judged(target, predictions, is_nested=True)
    for name, better in ("auc", "high"), ("brier", "low"):
        for end in "low", "high":
            wide, plain = (each[name][end] - each[name]["value"] for each in (nested, found))
            factor = WIDENING * (1 + 2 / np.bincount(y).min()) * (1.25 if end == better else 1)
            assert wide == pytest.approx(factor * plain, rel=0.05)
    slopes = [width(each["calibration_slope"]) for each in (nested, found)]
    assert slopes[0] == pytest.approx(WIDENING * (1 + 20 / np.bincount(y).min()) * slopes[1])
    flawless = judged(target, of_risks(0.1 + 0.8 * y))["accuracy"]
    assert flawless["low"] == pytest.approx(stats.binomtest(N, N).proportion_ci().low)


def test_intervals_take_a_group_as_one_unless_it_is_the_only_one():
    y, risks = two_classes()
    target, predictions, copies = target_of(Classes, y), of_risks(risks), np.repeat(np.arange(N), 4)
    plain = judged(target, predictions)
    copied = judged(target.take(copies), predictions.take(copies), groups=copies)
    assert width(copied["brier"]) == pytest.approx(width(plain["brier"]), rel=0.15)
    assert judged(target, predictions, groups=ONES) == plain


def test_an_interval_over_three_sites_is_students():
    sites = np.arange(N) % 3
    errors = np.array([1.0, 1.1, 1.3])
    y = np.arange(N, dtype=float)
    found = judged(target_of(Numbers, y), pd.DataFrame({"prediction": y + errors[sites]}), sites)["mae"]
    assert width(found) == pytest.approx(2 * stats.t.ppf(0.975, 2) * stats.sem(errors), rel=0.12)


def test_the_gain_over_guessing_is_as_uncertain_as_the_auc():
    y = np.arange(10) % 2
    judge, flawless = Judge(target_of(Classes, y), 0 * y, None), of_risks(0.1 + 0.8 * y)
    gain = judge.gain(flawless, of_risks(np.full(10, 0.5)), "auc")
    assert gain == pytest.approx({"value": 0.5, "low": 0.3, "high": 0.5})


@each_weighting
def test_net_benefit_cutoffs_and_roc(counts):
    y, risks = two_classes()
    curves = evaluation_of(target_of(Classes, y, counts, cutoff=0.33)).curves(of_risks(risks))

    def cells(cutoff):
        return metrics.confusion_matrix(y, risks >= cutoff, sample_weight=counts, normalize="all").ravel()

    model, everyone = curves["net_benefit"], curves["net_benefit_of_all"]
    for cutoff, own, of_all in list(zip(model["x"], model["y"], everyone["y"], strict=True))[::7]:
        (tn, fp, fn, tp), odds = cells(cutoff), cutoff / (1 - cutoff)
        assert (own, of_all) == pytest.approx((tp - odds * fp, tp + fn - odds * (fp + tn)), abs=1e-4)
    assert {0.1, 0.33, 0.5} < {row["cutoff"] for row in curves["cutoffs"]}
    for row in curves["cutoffs"]:
        tn, fp, fn, tp = cells(row["cutoff"])
        rates = {"sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp), "flagged": tp + fp}
        rates |= {"ppv": tp / (tp + fp), "npv": tn / (tn + fn), "cutoff": row["cutoff"]}
        assert row == pytest.approx(rates, abs=1e-6)
    area = metrics.auc(curves["roc"]["1"]["x"], curves["roc"]["1"]["y"])
    assert area == pytest.approx(metrics.roc_auc_score(y, risks, sample_weight=counts), abs=1e-3)


def restricted_cubic(x, knots):
    """Harrell's basis for three knots."""
    first, middle, last = ((x - knot).clip(0) ** 3 for knot in knots)
    a, b, c = knots
    return np.column_stack(
        [x, (first - middle * (c - a) / (c - b) + last * (b - a) / (c - b)) / (c - a) ** 2]
    )


@pytest.mark.parametrize("spread", [1, 3, 5])
def test_the_calibration_curve_is_a_logistic_spline(spread):
    y, risks = (each[:190] for each in two_classes(spread=spread))
    band, odds = (
        evaluation_of(target_of(Classes, y)).curves(of_risks(risks))["calibration"]["1"],
        logit(risks.clip(1e-4, 1 - 1e-4)),
    )
    own, at_grid = (
        sm.add_constant(restricted_cubic(each, np.quantile(odds, (0.1, 0.5, 0.9))))
        for each in (odds, logit(band["x"]))
    )
    expected = logistic(y, own).get_prediction(at_grid).summary_frame()
    found = np.transpose([band["y"], band["low"], band["high"]])
    assert found == pytest.approx(expected[["mean", "mean_ci_lower", "mean_ci_upper"]].to_numpy(), abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_true_risks_near_0_and_1_lie_on_the_diagonal(seed):
    rng = np.random.default_rng(seed)
    risks = expit(rng.normal(-1, 3.5, 2000))
    curves = evaluation_of(target_of(Classes, (rng.random(2000) < risks).astype(int))).curves(of_risks(risks))
    assert curves["calibration"]["1"]["y"] == pytest.approx(curves["calibration"]["1"]["x"], abs=0.08)


@each_weighting
def test_risk_groups_are_kaplan_meier_curves(counts):
    y, predictions = follow_up(decimals=1)
    curves = evaluation_of(target_of(Survival, y, counts, horizon=1.0)).curves(predictions)["risk_groups"]
    thirds = pd.qcut(predictions["prediction"], 3, labels=False)
    assert list(curves) == ["Lowest third", "Middle third", "Highest third"]
    for third, curve in enumerate(curves.values()):
        own = y.loc[y.index.repeat(counts * (thirds == third))]
        times, free = kaplan_meier_estimator(own["event"], own["time"])
        expected = np.append(1, free)[times.searchsorted(curve["x"][1:], "right")]
        assert curve["y"] == pytest.approx([1, *expected], abs=1e-5)


def test_rileys_published_examples():
    """Those of Riley and others (2019). With the shrinkage rounded first, the first gives 668."""
    assert sizes.for_two_classes(24, 0.288, 0.174).rows == 662
    assert sizes.for_survival(30, 0.051, 0.065 * 2.07, 2.07, 2).rows == 5143
    assert sizes.for_numbers(25, 0.2).rows == 918
    assert sizes.for_two_classes(1, 0.5, 0.5).rows == 385  # 1.96² x 0.25 / 0.05², for the overall risk
    assert sizes.for_numbers(1, 0.7).rows == 235  # for the residual variance
    assert sizes.for_two_classes(10, -0.1, 0.5)[1:] == (pytest.approx(0.15 * 0.75), True)


@each_weighting
@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_of_decisions(counts, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=N)
    predicted = np.where(rng.random(N) < 0.6, y, rng.integers(n_classes, size=N))
    weighted = {"y_true": y, "y_pred": predicted, "sample_weight": counts}
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(**weighted),
        "f1_macro": metrics.f1_score(**weighted, average="macro"),
        "mcc": metrics.matthews_corrcoef(**weighted),
    }
    if n_classes == 2:
        expected["f1"] = metrics.f1_score(**weighted)
    judge = Judge(target_of(Classes, y, counts), np.zeros(N, int), None)
    found = judge.metrics(pd.DataFrame({"prediction": predicted}), list(expected))
    assert {name: each["value"] for name, each in found.items()} == pytest.approx(expected)
    assert all(each["low"] < each["value"] < each["high"] for each in found.values())


def test_a_gain_is_positive_for_the_better_model_whichever_way_its_metric_runs():
    y = np.random.default_rng(0).normal(size=N)
    judge = Judge(target_of(Numbers, y), np.zeros(N, int), None)
    good, poor = (pd.DataFrame({"prediction": share * y}) for share in (0.8, 0.2))
    for name in ("r2", "rmse", "mae"):
        gain = judge.gain(good, poor, name)
        assert 0 < gain["low"] < gain["value"] < gain["high"]
        assert judge.gain(poor, good, name)["high"] == pytest.approx(-gain["low"])
    assert judge.gain(good, poor, "mae")["value"] == pytest.approx(0.6 * np.abs(y).mean())


@pytest.fixture
def cohorts(data_folder):
    return [pd.read_csv(data_folder / f"outcomes/{name}-rfs.csv") for name in ("rotterdam", "gbsg")]


def test_the_published_validation_of_a_cox_model_from_rotterdam_on_gbsg(cohorts):
    """McLernon and others (2023), Annals of Internal Medicine 176:105."""
    (old, new), cap = cohorts, cohorts[0]["nodes_count"].quantile(0.99)
    seen, unseen = (
        np.column_stack(
            [
                *(each["size"] == "20-50", each["size"] == ">50", each["grade"] == "3"),
                restricted_cubic(each["nodes_count"].clip(upper=cap), (0, 1, 9)),
            ]
        )
        for each in cohorts
    )
    slopes = sm.PHReg(old["time"], seen, old["event"], ties="efron").fit().params
    rates, scores = np.exp(seen @ slopes), unseen @ slopes
    hazard = sum(1 / rates[old["time"] >= time].sum() for time in old["time"][old["event"] == 1])
    predictions = pd.DataFrame({"prediction": scores, "risk": 1 - np.exp(-hazard * np.exp(scores))})
    found = values(target_of(Survival, new[["time", "event"]], horizon=5.0), predictions)
    published = {"concordance": 0.652, "calibration_slope": 1.056, "observed_expected": 1.017, "brier": 0.225}
    assert {name: found[name] for name in published} == pytest.approx(published, abs=0.0015)


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
def test_our_own_model_does_as_well_on_gbsg_as_the_published_one(cohorts):
    (old, new), columns, outcome = cohorts, ["size", "nodes_count", "grade", "pgr"], ["time", "event"]
    model = ParetoSurvival(keep=columns, horizon=5).fit(old[columns], old[outcome])
    assert validate(model, new, new[outcome]).metrics["concordance"]["value"] == pytest.approx(
        0.675, abs=0.01
    )


def test_a_class_of_one_row_does_not_decide_the_auc():
    y, risks = two_classes()
    predictions = of_risks(risks).assign(probability_2=0.0, probability_3=0.0)
    with_strays = values(target_of(Classes, np.append([2, 3], y[2:])), predictions)["auc"]
    assert with_strays == pytest.approx(metrics.roc_auc_score(y[2:], risks[2:]), abs=0.01)


def test_the_brier_score_of_many_classes_and_its_interval_can_pass_1():
    rng = np.random.default_rng(0)
    y, votes = rng.integers(4, size=(2, N))
    predictions = pd.DataFrame(np.eye(4)[votes]).add_prefix("probability_")
    brier = judged(target_of(Classes, y), predictions)["brier"]
    share = stats.binomtest(int((y != votes).sum()), N).proportion_ci(method="wilson")
    assert list(brier.values()) == pytest.approx(
        [2 * (y != votes).mean(), 2 * share.low, 2 * share.high], abs=0.02
    )
