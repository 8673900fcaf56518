"""Scores in whole points."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from featurefront import InputError, assess, load_model
from featurefront.learners.additive.banding import MOST_BANDS, Bins, Scorecard
from featurefront.present.reading_a_model import points_by_feature, risk_by_total
from featurefront.tables.blurring import roundest_between

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def by_hand(terms, row):
    """A row's total, from the words of the card."""
    total = 0
    for name, lines in terms.groupby("feature"):
        value, points = row[name], dict(zip(lines["value"], lines["points"], strict=True))
        if pd.isna(value) or isinstance(value, str):
            total += points["(not recorded)"] if pd.isna(value) else points.get(value, points["(any other)"])
            continue
        bands = {text: re.fullmatch(r"(?:(\S+) (?:to |or more))?(?:under (\S+))?", text) for text in points}
        (own,) = (
            [f"(code {value:g})"]
            if f"(code {value:g})" in points
            else [
                text
                for text, ends in bands.items()
                if ends and float(ends[1] or "-inf") <= value < float(ends[2] or "inf")
            ]
        )
        total += points[own]
    return total


def risks(model, X):
    return model.predict_risk(X) if hasattr(model, "predict_risk") else model.predict_proba(X)[:, 1]


@pytest.mark.parametrize("most", [1, 5, 20, 300])
@pytest.mark.parametrize("task", ["two", "survival"])
def test_the_card_gives_the_models_risks(task, most, tmp_path):
    model = samples.fitted(task, *samples.correlated(1200, task, gaps=0.1), points=most)
    new = samples.correlated(150, seed=1, gaps=0.2)[0].replace({"ward": {"west": "new"}}).round(1)
    terms, totals = model.terms_, model.predict_points(new)
    assert totals.tolist() == [by_hand(terms, row) for _, row in new.iterrows()]
    np.testing.assert_array_equal(risks(model, new), model.totals_["risk"][totals])
    ranges = terms.groupby("feature")["points"].agg(["min", "max"])
    assert (ranges["min"] == 0).all()
    assert (ranges["max"] > 0).all()
    assert ranges["max"].sum() == model.totals_["points"].max() <= most
    assert terms[~terms["value"].str.startswith("(")].groupby("feature").size().max() <= MOST_BANDS
    model.export(tmp_path / "score.json")
    np.testing.assert_array_equal(load_model(tmp_path / "score.json").predict_points(new), totals)
    assert risk_by_total(model.model_.additive)[-1][0] == ranges["max"].sum()


def test_a_true_score_is_found_again():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(30, 91, 20_000), "smokes": rng.integers(0, 2, 20_000)})
    X["ward"] = rng.choice(list("abcd"), len(X))
    total = 2 * (X["age"] >= 60) + X["smokes"] + 3 * X["ward"].isin(["b", "d"])
    model = samples.fitted("two", X, 0.8 * total - 2 + rng.logistic(size=len(X)) > 0, points=6)
    np.testing.assert_array_equal(model.predict_points(X), total)
    np.testing.assert_allclose(model.totals_["risk"], 1 / (1 + np.exp(2 - 0.8 * np.arange(7))), atol=0.03)
    assert dict(points_by_feature(model.model_.additive))["ward"][:2] == [("a, c", 0), ("b, d", 3)]


@pytest.mark.parametrize("seed", range(4))
def test_the_points_are_the_best_that_enumeration_finds(seed):
    rng = np.random.default_rng(seed)
    flags = rng.random((4, 400)) < rng.uniform(0.2, 0.8, (4, 1))
    scores = rng.uniform(0.2, 2, 4) @ flags
    card = Scorecard([Bins(each.astype(int), 2, 3, 1) for each in flags], scores, np.ones(400), 8)
    every = [each for each in itertools.product(range(1, 6), repeat=4) if sum(each) <= 8]
    found = [own[1] for own in card.points]
    best = max(np.corrcoef(each @ flags, scores)[0, 1] for each in np.array(every))
    assert np.corrcoef(np.array(found) @ flags, scores)[0, 1] == pytest.approx(best)


@given(st.floats(-1e9, 1e9), st.floats(1e-6, 1e6))
def test_a_round_cut_lies_in_its_stretch(low, width):
    assert low < roundest_between(low, low + width) <= low + width


@pytest.mark.parametrize("sign", [1, -1])
def test_a_declared_direction_holds_against_the_data(sign):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["u", "v"])
    y = X["u"] ** 2 + X["v"] + rng.logistic(size=1500) > 1
    model = samples.fitted("two", X, y, points=20, monotonic_cst={"u": sign}, min_features=2)
    steps = np.diff(model.predict_points(pd.DataFrame({"u": np.linspace(-4, 4, 99), "v": 0})))
    assert (sign * steps >= 0).all()
    assert steps.any()


def test_the_estimate_is_of_the_score_and_says_what_it_costs():
    X, y = samples.correlated(1500, "two")
    model = samples.fitted("two", X, y, points=2)
    estimate, (new, outcomes) = assess(model, X, y), samples.correlated(20_000, "two", seed=1)
    auc, curves = estimate.metrics["auc"], estimate.evidence["baselines"]["curves"]
    assert auc["low"] < roc_auc_score(outcomes, model.predict_points(new)) < auc["high"] < curves["value"]
    assert f"whole points change it by {curves['gain']['value']:+.3f}" in repr(estimate)


def test_with_competing_events_a_total_gives_the_cumulative_incidence():
    X, y = samples.with_causes(6000)
    model = samples.fitted("survival", X, y, points=12, horizon=10)
    table = pd.DataFrame({"risk": model.predict_risk(X), "truth": samples.true_incidence(X, 10)})
    means = table.groupby(pd.qcut(table["risk"], 4, labels=False)).mean()
    np.testing.assert_allclose(means["risk"], means["truth"], atol=0.04)


def test_single_precision_falls_in_the_same_band():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.choice([0.6, 0.7, 0.8, 0.9], 2000)})
    y = 3 * (X["x"] >= 0.7) + rng.logistic(size=2000) > 1
    for training in (X, X.astype(np.float32)):
        model = samples.fitted("two", training, y, points=1)
        for rows in (X, X.astype(np.float32)):
            np.testing.assert_array_equal(model.predict_points(rows), X["x"] >= 0.7)


def test_a_range_covers_the_recorded_risk_and_a_dropped_column_keeps_the_mean():
    X, y = samples.graded(3000)
    model, whole = samples.fitted("two", X, y, points=20), X.dropna()
    ranges = model.predict_range(whole.assign(b=np.nan))
    assert pd.Series(risks(model, whole), whole.index).between(ranges["low"], ranges["high"]).mean() >= 0.88
    assert set(ranges["most_needed"]) == {"b"}
    assert (model.predict_range(whole).eval("low == high")).all()
    assert risks(model.without("ward"), X).mean() == pytest.approx(risks(model, X).mean(), abs=0.03)


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("numbers", {}, "two classes, or for a time"),
        ("more", {}, "two classes, or for a time"),
        ("two", {"points": 0}, "whole number of at least 1"),
        ("two", {"points": 2.5}, "whole number of at least 1"),
        ("two", {"points": 10**6}, "at most 1,000"),
        ("two", {"max_pairs": 2}, "no terms of two features"),
        ("two", {"estimator": "knn"}, "additive and linear models only"),
    ],
)
def test_refusals(task, options, message):
    with pytest.raises(InputError, match=message):
        samples.fitted(task, *samples.correlated(100, task), **{"points": 10} | options)


def test_on_the_command_line(run, tmp_path):
    X, y = samples.graded(400)
    X.assign(y=y).to_csv(file := tmp_path / "table.csv", index=False)
    ending = run("fit", file, "--target=y", "--points=12", "--out", folder := tmp_path / "run", report=True)
    assert "Total: risk" in ending.out
    assert "As smooth curves" in ending.out
    assert 'id="score"' in (folder / "report.html").read_text()
    assert run("pick", folder, "--max-features=2").status == 0
    run("apply", folder, file, "--probabilities", "--out", out := tmp_path / "new.csv")
    predicted = pd.read_csv(out)
    assert predicted.groupby("points")["probability_ill"].nunique().max() == 1
    assert predicted["points"].between(0, 12).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_direction_holds_along_ordered_levels(seed):
    X, y = samples.graded(400, seed=seed)
    places = (y == "well") * 2 + np.random.default_rng(seed).integers(0, 2, 400)
    X["grade"] = pd.Categorical.from_codes(
        places.where(X["n0"] > 1, X.index % 4), ["I", "II", "III", "IV"], True
    )
    options = {"points": 20, "keep": ["grade"], "monotonic_cst": {"grade": -1}, "positive": "well"}
    assert (
        samples.fitted("two", X, y, **options)
        .terms_.query("feature == 'grade'")["points"][:4]
        .is_monotonic_decreasing
    )


@pytest.mark.parametrize("seed", range(8))
def test_rounding_noise_decides_no_band_and_no_point(seed):
    rng = np.random.default_rng(seed)
    places = rng.integers(21, size=(4, 1000))
    scores = rng.uniform(0.02, 0.2, 4) @ np.where(places < 20, places, 10) + 0.05 * rng.normal(size=1000)
    bins = [Bins(each, 20, 21, 1) for each in places]
    cards = [Scorecard(bins, scores + 1e-14 * rng.normal(size=1000), np.ones(1000), 12) for _ in range(4)]
    assert len({np.concatenate(card.points).tobytes() for card in cards}) == 1
