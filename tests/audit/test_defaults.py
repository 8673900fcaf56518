"""The audit acts where the table says what is right, and stops where only the user knows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold

import featurefront as ff
from featurefront.data.dependence import design_effect
from featurefront.data.folds import grouped_folds
from featurefront.findings.notices import noticing, stopping
from featurefront.targets.positive import case_among
from featurefront.workflow.posing import prepare

N = 300
pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def draw(seed=0):
    return np.random.default_rng(seed)


def measured(**columns):
    return pd.DataFrame(draw().normal(size=(N, 3)).round(3), columns=["a", "b", "c"]).assign(**columns)


def prepared(X, y, kind=ff.ParetoClassifier, roles=None, **parameters):
    plan = kind(**parameters).plan()
    with stopping(plan.accept):
        return prepare(plan, X, y, **roles or {})


def stop(*arguments, **options):
    with pytest.raises(ff.InputError, match="--accept") as refusal:
        prepared(*arguments, **options)
    return refusal.value.finding.code


COIN = draw(1).integers(2, size=N)
TIME = pd.Series(draw(2).exponential(100, N).round(1), name="days")
PERSON = draw(3).permutation(np.arange(N) // 5)


def visits(**columns):
    X = pd.DataFrame(draw().normal(size=(N, 4))[PERSON] + draw(1).normal(0, 0.2, (N, 4))).add_prefix("x")
    return X.assign(**columns), COIN[PERSON]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", PERSON),
        ("Subject", [f"S{each}" for each in PERSON]),
        ("Tier", [f"K-{each:03}" for each in PERSON]),
        ("wer", PERSON + 1000),
        ("owner", ["".join(chr(97 + int(digit)) for digit in f"{each:03}") for each in PERSON]),
        ("MouseID", [f"{each}_{row}" for row, each in enumerate(PERSON)]),
    ],
)
def test_people_are_grouped_whatever_their_column_is_called(name, values):
    data = prepared(*visits(**{name: values}))
    assert (data.grouped_by, list(data.set_aside)) == (name, [name])
    assert data.groups.tolist() == pd.factorize(PERSON)[0].tolist()
    assert prepared(*visits(**{name: values}), exclude=[name]).grouped_by == name
    assert prepared(*visits(**{name: values}), allow=[name]).groups is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("region_id", draw(5).integers(12, size=N)),
        ("subject", draw(5).choice(list("abcdefghijkl"), N)),
        ("household", draw(5).geometric(0.3, N)),
        ("age", (50 + 6 * measured()["a"]).round()),
    ],
)
def test_a_category_or_a_measurement_names_nobody(name, values):
    X = measured(**{name: values})
    data = prepared(X, X["a"] + pd.factorize(X[name])[0] % 2 + draw(6).normal(size=N) > 0.5)
    assert (data.groups, data.set_aside) == (None, {})


def test_a_few_animals_are_grouped_too():
    assert prepared(*visits(mouse_id=PERSON % 8)).groups.max() == 7


def test_people_without_an_identifier_are_not_one_person():
    for nobody in (np.nan, -9):
        data = prepared(*visits(patient_id=np.where(np.arange(N) < 150, nobody, PERSON)))
        assert np.bincount(data.groups).max() <= 5


def test_splits_that_cannot_keep_people_together_stop():
    X, y = visits(patient_id=PERSON)
    assert stop(X, y, cv=KFold(3)) == "people_across_splits"
    assert stop(X, y, roles={"order": pd.Series(PERSON).groupby(PERSON).cumcount()}) == "people_across_splits"
    with pytest.raises(ff.InputError, match="--accept people_across_splits"):
        ff.assess(ff.ParetoClassifier(), X, y, cv=KFold(3))
    assert prepared(X, y, cv=GroupKFold(3)).grouped_by == "patient_id"
    data = prepared(X, y, cv=KFold(3), accept="people_across_splits")
    assert (data.groups, list(data.set_aside)) == (None, ["patient_id"])


def test_an_array_is_never_stopped():
    X, y = measured().iloc[PERSON].reset_index(drop=True), COIN[PERSON]
    assert stop(X, y, cv=KFold(3)) == "repeats_across_splits"
    assert prepared(X.to_numpy(), y, cv=KFold(3)).groups is None
    assert len(prepared(X.to_numpy(), np.where(y, TIME, -999), ff.ParetoRegressor)) == N


@pytest.mark.parametrize("blank", [np.nan, -9, 0, 999, 0.123])
def test_rows_with_nothing_recorded_are_not_copies(blank):
    X = measured(sex=draw(7).integers(1, 3, N))
    X.loc[:80, ["a", "b", "c"]] = blank
    assert prepared(X, COIN).groups is None
    X.iloc[200:] = X.iloc[100:200].to_numpy()
    assert prepared(X, np.append(COIN[:200], COIN[100:200])).n_repeats == 100


def test_one_large_group_spoils_neither_the_folds_nor_the_other_rows():
    groups, labels = np.maximum(np.arange(N) - 59, 0), np.where(np.arange(N) < 60, 0, COIN)
    X = measured().mask(pd.Series(groups == 0), -9)
    assert design_effect(X, labels[None] - labels.mean(), groups) < 1.25
    folds = grouped_folds(labels, groups, 5, 0)
    assert np.bincount(folds[(labels == 0) & (groups > 0)], minlength=5).min() >= 5


def test_one_large_group_does_not_decide_an_interval():
    X = pd.DataFrame({"a": draw().normal(size=2000)})
    y = X["a"] + draw(1).logistic(size=2000) / 2 > 0
    X.loc[:149, "a"] = 0
    rows = np.arange(2000)
    alone, together = (
        ff.assess(ff.ParetoClassifier(), X, y, groups).metrics["auc"] for groups in (rows, rows.clip(149))
    )
    assert together["high"] - together["low"] < 1.5 * (alone["high"] - alone["low"])


REASON = np.where(COIN, draw(4).choice(["heart", "lung"], N), draw(4).choice(["moved", "ended"], N))
COPIES = {
    "levels": REASON,
    "codes": pd.Series(REASON).map({"heart": 1, "moved": 2, "lung": 3, "ended": 4}),
    "flag": 1 - COIN,
    "gaps": np.where(COIN, TIME, np.nan),
    "mostly filled": np.where(COIN & (np.arange(N) % 5 > 0), draw(8).normal(size=N), np.nan),
}


@pytest.mark.parametrize("form", COPIES)
def test_a_column_that_restates_the_outcome_or_the_event_is_set_aside(form):
    X = measured(x=COPIES[form])
    assert prepared(X, COIN).set_aside == {"x": "restates the outcome"}
    y = pd.DataFrame({"time": TIME, "event": COIN})
    assert prepared(X, y, ff.ParetoSurvival).set_aside == {"x": "restates the event"}
    assert not prepared(X, COIN, allow=["x"]).set_aside


def test_bands_of_the_target_and_a_copy_of_the_time_are_set_aside():
    assert "x" in prepared(measured(x=pd.qcut(TIME, 4, labels=False)), TIME, ff.ParetoRegressor).set_aside
    y = pd.DataFrame({"time": TIME, "event": COIN})
    assert prepared(measured(x=TIME / 30), y, ff.ParetoSurvival).set_aside == {"x": "restates the time"}


def test_a_merely_excellent_predictor_stays():
    X = measured(grade=draw(5).integers(6, size=N), vote=np.where(np.arange(N) % 20, COIN, 1 - COIN))
    for y in (X["a"] > 0, X["grade"] > 2, COIN):
        assert not prepared(X, y).set_aside
    for y in (3 * X["a"], 3 * X["grade"], 20 * X["grade"] + X["a"]):
        assert not prepared(X, y, ff.ParetoRegressor).set_aside


@pytest.mark.parametrize(
    ("target", "name", "values"),
    [
        ("days", "died", COIN),
        ("futime", "status", COIN + 1),
        ("OS_MONTHS", "OS_STATUS", np.where(COIN, "1:DECEASED", "0:LIVING")),
        ("Zeit", "end", np.where(COIN, "Died of Disease", "Living")),
    ],
)
def test_a_censored_time_without_its_event_stops(target, name, values):
    X, y = measured(**{name: values}), TIME.rename(target)
    assert stop(X, y, ff.ParetoRegressor) == stop(X, y, ff.ParetoRegressor, exclude=[name]) == "censored_time"
    assert not prepared(X, y, ff.ParetoRegressor, allow=[name]).set_aside
    assert not prepared(X, y.rename("cost"), ff.ParetoRegressor).set_aside


def test_the_end_of_follow_up_shows_a_time_of_any_name():
    assert (
        stop(measured(died=TIME < 150), TIME.clip(0, 150).rename("y"), ff.ParetoRegressor) == "censored_time"
    )


def test_a_name_alone_gives_no_role():
    X = measured(
        final_weight=draw(5).normal(70, 9, N), weight=draw(6).normal(70, 25, N).clip(3), marital_status=COIN
    )
    X = X.assign(
        **{"ER Status": np.where(draw(7).random(N) < 0.5, "Positive", "Negative"), "heart_failure": COIN}
    )
    assert not prepared(X, TIME, ff.ParetoRegressor).set_aside
    y = pd.DataFrame({"time": TIME, "event": draw(8).random(N) < 0.5})
    y.attrs["name"] = "months"
    assert not prepared(X.assign(relapse=COIN), y, ff.ParetoSurvival).set_aside
    died = pd.Series(COIN, name="died")
    assert not prepared(measured(years=TIME * (1 + COIN)), died).set_aside
    assert prepared(measured(years=TIME * (2 - COIN)), died).set_aside == {"years": "follow-up time"}


@pytest.mark.parametrize(("name", "values"), [("pweight", TIME + 1), ("w", np.where(COIN, 1, 100))])
def test_a_sampling_weight_stops_until_it_is_settled(name, values):
    X = measured(**{name: values})
    assert stop(X, COIN) == "sampling_weight"
    assert prepared(X, COIN, roles={"sample_weight": X[name]}).set_aside == {name: "weight"}
    assert prepared(X, COIN, exclude=[name]).target.weights is None


@pytest.mark.parametrize("code", [-999, 9999, -9])
def test_a_gap_code_in_the_target_stops(code):
    assert (
        stop(measured(), TIME.rename("y").mask(np.arange(N) < 20, code), ff.ParetoRegressor)
        == "gap_in_target"
    )


@pytest.mark.parametrize("role", ["y", "groups", "sample_weight", "order"])
def test_an_index_in_another_order_stops(role):
    given = {"y": pd.Series(COIN), role: pd.Series(COIN + 1)[::-1]}
    assert stop(measured(), given.pop("y"), roles=given) == "index_in_other_order"
    assert len(prepared(measured()[::-1], pd.Series(COIN)[::-1])) == N


def test_numbers_held_as_text_stop():
    X = measured(glucose=np.where(TIME < 20, "<20", (TIME // 4).astype(str)))
    assert stop(X, COIN) == "numbers_as_text"
    assert not prepared(X, COIN, allow=["glucose"]).set_aside


def test_a_row_of_totals_is_left_out():
    table = measured().abs().assign(y=COIN)
    table.loc["Total"] = table.sum()
    data = prepared(table.drop(columns="y"), table["y"], positive=1)
    assert (len(data), data.target.class_names) == (N, [0, 1])


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%b %d, %Y"])
def test_text_dates_that_are_asked_for_are_dates(form):
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(draw(5).integers(360, size=N), "D")
    X, y = measured(visit=days.strftime(form)), days.day_of_year + draw(6).normal(size=N)
    model = ff.ParetoRegressor(allow=["visit"]).fit(X, y)
    assert model.features_ == ["visit"]
    assert model.score(X, y) > 0.99


def test_dates_that_can_be_read_in_two_ways_stop():
    X = measured(visit=[f"{1 + row % 11}/{1 + row % 12}/2023" for row in range(N)])
    assert stop(X, COIN, keep=["visit"]) == "unclear_dates"


@pytest.mark.parametrize(
    ("case", "other"),
    [
        ("appendicitis", "noAppendicitis"),
        ("ckd", "notckd"),
        ("Diabetic", "Non-Diabetic"),
        ("relapse", "relapse-free"),
        ("Diabetes", "kein Diabetes"),
        ("AD", "control"),
        ("cancer", "healthy"),
        ("adenoma", "benign"),
        ("COVID", "negative"),
        ("abnormal", "normal"),
        ("unhealthy", "healthy"),
        ("ja", "nein"),
        ("#yes", "#no"),
        ("Not survived", "Survived"),
    ],
)
def test_the_case_is_the_positive_class(case, other):
    assert (case_among([case, other]), case_among([other, case])) == (0, 1)
    target = prepared(measured(), np.where(COIN, case, other)).target
    assert target.class_names[target.positive] == case


def test_names_that_say_nothing_leave_the_positive_class_alone():
    for pair in (["north", "south"], ["stable", "unstable"], ["note", "e1"], [0, 1]):
        assert case_among(pair) is None
    with noticing(silent=True) as findings:
        target = prepared(measured(), np.where(COIN, "ckd", "notckd"), positive="notckd").target
    assert (target.positive, findings) == (1, [])
