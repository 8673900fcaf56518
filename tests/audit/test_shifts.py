"""Which new rows stop a model, and which must not."""

import numpy as np
import pandas as pd
import pytest

from featurefront import InputError, Notice, ParetoClassifier, ParetoRegressor, ParetoSurvival, validate
from featurefront.audit.shifts import profile_of, report_shifts
from featurefront.audit.sketch import are_mostly_sketched, sketch_of
from featurefront.audit.units import is_in_other_unit
from featurefront.findings.notices import noticing, stopping

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def people(n_rows=600, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, n_rows),
            "weight": rng.normal(75, 14, n_rows).round(1),
            "celsius": rng.normal(37, 0.6, n_rows).round(1),
            "crp": rng.lognormal(2, 1, n_rows).round(2),
            "smoker": rng.integers(0, 2, n_rows),
            "year": rng.integers(2015, 2018, n_rows),
            "day": rng.integers(0, 365, n_rows),
            "seen": pd.to_datetime(rng.integers(1.4e9, 1.5e9, n_rows), unit="s"),
            "sex": rng.choice(["F", "M"], n_rows),
            "site": rng.choice(list("abcdefgh"), n_rows),
        }
    )


def stops(rows):
    with noticing(silent=True) as findings:
        report_shifts(profile_of(people()), rows)
    return [(each.code, *each.columns) for each in findings if each.action == "stop"]


@pytest.mark.parametrize(
    ("code", "name", "change"),
    [
        ("other_unit", "weight", lambda kg: kg * 2.2),
        ("other_unit", "weight", lambda kg: kg.where(kg.index % 3 > 0, kg * 1000)),
        ("other_unit", "celsius", lambda degrees: degrees * 1.8 + 32),
        ("other_unit", "age", lambda years: years * 12),
        ("other_unit", "crp", lambda values: values / 100),
        ("other_unit", "crp", lambda values: values * 18),
        ("other_unit", "smoker", lambda flag: flag + 1),
        ("other_levels", "sex", lambda sex: sex.map({"F": 2, "M": 1})),
        ("other_levels", "site", lambda site: "site " + site),
    ],
)
def test_another_unit_or_coding_stops_but_never_for_one_row(code, name, change):
    rows = people(100, seed=1)
    rows[name] = change(rows[name])
    assert stops(rows) == [(code, name)]
    assert not any(stops(rows[row : row + 1]) for row in range(5))


def test_subgroups_later_times_and_a_new_site_go_through():
    rows = people(2000, seed=1)
    for name in ("age", "weight", "crp", "day"):
        assert not stops(rows.nlargest(60, name)) + stops(rows.nsmallest(100, name))
    later = {
        "year": rows["year"] + 9,
        "day": rows["day"] + 365,
        "seen": rows["seen"] + pd.Timedelta(days=9000),
    }
    assert not stops(rows.assign(**later)) + stops(rows.assign(site="a")) + stops(rows.assign(site="new"))
    assert not any(stops(rows[start : start + 3]) for start in range(0, 60, 3))


def test_a_fitted_predictor_takes_accept_without_a_new_fit():
    X = people()[["age", "weight"]]
    model = ParetoClassifier(keep=["weight"]).fit(X, X["weight"] + X.index % 30 > 90)
    grams = X.assign(weight=X["weight"] * 1000)
    for predict in (model.predict, model.predict_proba, model.model_.contributions):
        with pytest.raises(InputError, match="accept=\\['other_unit'\\]"):
            predict(grams)
    for passing in (model.result_.model(accept="other_unit"), model.set_params(accept=["other_unit"])):
        with pytest.warns(Notice, match="Accepted"):
            passing.predict(grams)
    with pytest.raises(InputError, match="another unit"):
        model.set_params(accept=None).predict(grams)


def follow_up(X, seed, end=1500):
    times = np.random.default_rng(seed).exponential(1000 * np.exp((55 - X["age"]) / 40))
    return pd.DataFrame({"time": times.clip(max=end), "event": times < end})


def test_follow_up_in_another_unit_stops_and_a_shorter_or_longer_one_does_not():
    X, new = people()[["age", "weight"]], people(seed=1)[["age", "weight"]]
    model, y = ParetoSurvival().fit(X, follow_up(X, 2)), follow_up(new, 3)
    for factor in (1 / 365, 1 / 7, 30):
        with pytest.raises(InputError, match="outcome_in_other_unit"):
            validate(model, new, y.assign(time=y["time"] * factor))
    for end in (100, 20_000):
        validate(model, new, follow_up(new, 3, end))


def test_a_number_in_another_unit_stops():
    X, new = people()[["age", "weight"]], people(seed=1)[["age", "weight"]]
    model = ParetoRegressor().fit(X, X["weight"] + X.index % 30)
    for factor in (1e-3, 1e3):
        with pytest.raises(InputError, match="outcome_in_other_unit"):
            validate(model, new, factor * (new["weight"] + new.index % 30))
    validate(model, new, 2 * (new["weight"] + new.index % 30))


def test_the_sketch_shows_many_training_rows_and_no_single_one():
    old, new, y = people(2000), people(2000, seed=1), np.arange(2000) % 2
    sketch = sketch_of(old, y, ["age", "sex", "seen"], old.columns)
    assert "seen" not in sketch["columns"]
    assert len(sketch["bits"]) * 4 <= 2000 / 4

    def found(n_old, n_new):
        rows = pd.concat([old[:n_old], new[:n_new]]).astype({"age": float, "sex": "category"})
        return are_mostly_sketched(sketch, rows, np.append(y[:n_old], y[:n_new]))

    assert [found(2000, 0), found(300, 0), found(700, 300)] == [True] * 3
    assert [found(0, 2000), found(400, 1600), found(1, 0), found(10, 0)] == [False] * 4


def test_rows_that_anyone_could_match_get_no_sketch():
    assert sketch_of(people(), np.arange(600) % 2, ["sex"], ["smoker", "site"]) is None


@pytest.mark.parametrize(("mean", "spread"), [(37, 0.7), (15, 5)])
def test_fahrenheit_is_not_celsius(mean, spread):
    celsius = np.random.default_rng(0).normal(mean, spread, 300)
    shares = [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1]
    assert is_in_other_unit(celsius * 1.8 + 32, np.quantile(celsius, shares))
    assert is_in_other_unit(celsius, np.quantile(celsius * 1.8 + 32, shares))
    assert not is_in_other_unit(celsius + 2 * spread, np.quantile(celsius, shares))


def test_one_new_site_among_two_goes_through_and_one_spelt_out_does_not():
    profile = profile_of(pd.DataFrame({"site": ["N", "S"] * 50}))
    with stopping(None), pytest.warns(Notice, match="East"):
        report_shifts(profile, pd.DataFrame({"site": ["East"] * 50}))
    with stopping(None), pytest.raises(InputError, match="other_levels"):
        report_shifts(profile, pd.DataFrame({"site": ["North"] * 50}))


def test_a_stray_label_does_not_stop_a_validation_and_a_third_class_does():
    X, new = people(), people(300, seed=1)
    y, new_y = (pd.Series(np.where(each["age"] > 50, "yes", "no")) for each in (X, new))
    model = ParetoClassifier().fit(X, y.mask(X.index % 5 == 0, "no"))
    with pytest.warns(Notice, match="Left out 1 row"):
        found = validate(model, new, new_y.mask(new.index == 0, "yse"))
    assert found.metrics == validate(model, new[1:], new_y[1:]).metrics
    with pytest.raises(InputError, match="but the classes are"):
        validate(model, new, new_y.mask(new.index < 30, "maybe"))
