"""Special codes: which are found, and that each has a value of its own."""

import pickle

import numpy as np
import pandas as pd
import pytest

from featurefront import InputError, ParetoClassifier, ParetoRegressor, ParetoSelector, assess, load_result
from featurefront.findings.notices import noticing
from featurefront.workflow.posing import prepare

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")

RISKS = {-9: 0.1, -8: 0.9, -7: 0.4}
MONTHS = [*range(80)] * 2


def codes_in(columns, **options):
    X = pd.DataFrame(
        {name: np.random.default_rng(0).permutation(np.resize(cells, 200)) for name, cells in columns.items()}
    )
    with noticing(silent=True):
        return prepare(ParetoClassifier(**options).plan(), X, np.arange(200) % 2).codes


def arrears(n_rows=3000):
    rng = np.random.default_rng(0)
    months = pd.Series(rng.choice([*range(80), *[*RISKS] * 15], n_rows))
    risks = months.map(RISKS).fillna(1 / (1 + np.exp(months / 20 - 2)))
    return pd.DataFrame({"months": months, "noise": rng.normal(size=n_rows)}), (
        rng.random(n_rows) < risks
    ).rename("y")


@pytest.mark.parametrize("codes", [[-9, -8, -7], [997, 998], [888.8], [-1.0], [-999, 9999]])
def test_plain_codes_are_found(codes):
    cells = [*range(1, 80), *codes * 4]
    assert codes_in({"x": cells}) == codes_in({"x": np.array(cells, np.float32)}) == {"x": codes}


@pytest.mark.parametrize(
    "cells",
    [
        [*range(-9, 60)],
        [*MONTHS, *[5000] * 4],
        [*range(50, 90), *[0] * 9],
        [0, 1, 2, 100],
        [*MONTHS, *[365] * 4],
    ],
)
def test_measurements_are_left_alone(cells):
    assert codes_in({"x": cells}) == {}


def test_a_code_of_several_columns_is_known_wherever_it_stands_apart():
    plain = [*MONTHS, *[-8] * 20]
    table = {"once": [*range(1000, 200_000, 1000), -8], "never": MONTHS, "below zero": [*range(-20, 20)]}
    assert codes_in({"a": plain, **table}) == {"a": [-8]}
    assert codes_in({"a": plain, "b": plain[::-1], **table}) == {
        "a": [-8],
        "b": [-8],
        "once": [-8],
        "never": [-8],
    }


def test_declared_codes_add_to_those_and_an_empty_list_says_none():
    table = {"a": [*MONTHS, *[-8] * 20], "b": [*range(-5, 50)]}
    assert codes_in(table, codes={"a": [0], "b": -1}) == {"a": [-8, 0], "b": [-1]}
    assert codes_in(table, codes=[-1]) == {"a": [-8, -1], "b": [-1]}
    assert codes_in(table, codes=[]) == codes_in(table, codes={"a": []}) == {}


@pytest.mark.parametrize(
    ("codes", "words"), [(["x"], "must be numbers"), ({"z": [1]}, "'z'"), ({"t": [1]}, "not one")]
)
def test_bad_codes_are_refused(codes, words):
    with pytest.raises(InputError, match=words):
        codes_in({"a": MONTHS, "t": list("pq")}, codes=codes)


@pytest.mark.parametrize("dtype", ["int64", "float32", "Int64", str])
def test_each_has_its_own_risk_and_counts_as_a_gap(dtype):
    X, y = arrears()
    model = pickle.loads(
        pickle.dumps(ParetoClassifier().fit(X.astype({"months": "int64" if dtype is str else dtype}), y))
    )
    risks = model.predict_proba(pd.DataFrame({"months": [*RISKS, 0]}).astype(dtype))[:, 1]
    np.testing.assert_allclose(risks, [*RISKS.values(), 0.88], atol=0.05)
    assert model.result_.picked["complete_rows"] == (X["months"] >= 0).sum()
    assert model.model_.formula["terms"][0]["knots"][0] == 0


def test_codes_reach_the_folds_the_stored_rows_and_a_refit(tmp_path, run):
    X, y = arrears()
    model = ParetoClassifier().fit(X, y)
    assert assess(model, X, y).metrics["auc"]["value"] > 0.8  # as one gap they would give 0.73
    model.save(tmp_path, data=True, report=False)
    run("pick", tmp_path, "--feature", "months", "--feature", "noise")
    rows = pd.DataFrame({"months": [*RISKS], "noise": 0})
    for each in (load_result(tmp_path).model(), model.model_.fit(X, y)):
        np.testing.assert_allclose(each.predict_proba(rows)[:, 1], [*RISKS.values()], atol=0.05)


def test_a_code_that_training_lacked_is_a_plain_gap():
    model = ParetoRegressor(codes=[-1], min_features=5).fit(*samples.correlated(500))
    rows = samples.correlated(3, seed=1)[0]
    np.testing.assert_array_equal(model.predict(rows.assign(d=-1)), model.predict(rows.assign(d=np.nan)))


def test_neighbours_take_them_for_gaps_and_hand_them_on():
    X, y = arrears(300)
    selector = ParetoSelector(keep=["months"], random_state=0).fit(X, y)
    blank = X.assign(months=X["months"].where(X["months"] >= 0))
    np.testing.assert_array_equal(selector.model_.predict_proba(X), selector.model_.predict_proba(blank))
    assert selector.transform(X)[:, 0].tolist() == X["months"].tolist()


def test_the_command_line(run, tmp_path):
    X, y = arrears()
    X.assign(y=y).to_csv(file := tmp_path / "t.csv", index=False)
    command = (
        "fit",
        file,
        "--target",
        "y",
        "--no-estimate",
        "--no-report",
        "--overwrite",
        "--out",
        tmp_path / "run",
    )
    assert "Special codes (-9, -8, -7, 79)" in run(*command, "--code", "months=79").err
    run("apply", tmp_path / "run", file, "--probabilities", "--out", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert written["months"].tolist() == X["months"].tolist()
    np.testing.assert_allclose(
        written.groupby("months")["probability_True"].mean()[[*RISKS]], [*RISKS.values()], atol=0.05
    )
    assert "Special codes" not in run(*command, "--code", "none").err


def test_the_users_table_keeps_its_codes():
    X, y = samples.correlated(300, gaps=0.1)
    before = X.copy(deep=True)
    model = samples.fitted("numbers", X, y, keep=["d"])
    model.predict(X)
    model.model_.additive.outputs(X)
    assert model.result_.codes == {"d": [-8, -7]}
    pd.testing.assert_frame_equal(X, before)
