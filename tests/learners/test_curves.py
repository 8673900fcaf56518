"""Curves that follow their tails, turn only on evidence, and rise or fall when they are told to."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from featurefront import InputError, ParetoClassifier, ParetoRegressor, load_result

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")


def turns_of(values):
    steps = np.diff(values)
    return np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 1e-6 * np.ptp(values)])))


def curve_of(model, name):
    return np.array(model.model_.additive.main_effects[name].values[0])


@pytest.mark.parametrize("estimator", ["additive", "linear"])
@pytest.mark.parametrize("has_wild_cell", [False, True])
def test_a_long_tail_is_followed_to_its_end_and_a_wild_cell_has_no_leverage(estimator, has_wild_cell):
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 1.5, 800)
    X = pd.DataFrame({"size": np.where(has_wild_cell & (np.arange(800) == 0), 1e7, size)})
    model = ParetoRegressor(estimator).fit(X, 3 * size + rng.normal(size=800))
    new = pd.DataFrame({"size": np.linspace(5, size.max(), 20)})
    np.testing.assert_allclose(model.predict(new), 3 * new["size"], rtol=0.05)
    assert model.model_.formula["inputs"][0]["gap_share"] == 0


def test_beyond_the_range_a_curve_is_flat_and_a_line_goes_on_for_its_own_length():
    x = np.linspace(0, 10, 201)
    X, y, new = (
        pd.DataFrame({"x": x}),
        2 * x + np.sin(50 * x),
        pd.DataFrame({"x": [10, 15, 20, 90, -10, -50]}),
    )
    line = ParetoRegressor("linear").fit(X, y - 5).model_.contributions(new)["contribution_x"]
    np.testing.assert_allclose(line, [10, 20, 30, 30, -10, -10], rtol=0.02)
    curve = ParetoRegressor().fit(X, np.abs(x - 4) + np.sin(50 * x) / 5).predict(new)
    assert len(set(curve[:4])) == len(set(curve[4:])) == 1


@pytest.mark.slow
@pytest.mark.parametrize("task", ["numbers", "two", "survival"])
def test_a_curve_turns_as_often_as_the_truth(task):
    counts = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.uniform(-2, 2, (1500, 3)), columns=["step", "bowl", "wave"])
        score = 1.5 * (X["step"] > 0) + 0.7 * X["bowl"] ** 2 + 1.5 * np.sin(2 * X["wave"])
        model = samples.predictor(task, keep=list(X)).fit(X, samples.outcome_of(score - 1.5, task, rng))
        counts.append([turns_of(curve_of(model, name)) for name in X])
    assert np.median(counts, axis=0).tolist() == [0, 1, 2]
    assert np.sum(counts) <= 5 * 3 + 2


def test_a_tall_table_gets_the_finer_knots_that_its_peaks_need():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.integers(24, size=4000)})
    truth = 5.0 * X["hour"].isin([8, 17]) - 1
    assert r2_score(truth, ParetoRegressor().fit(X, truth + rng.normal(size=4000)).predict(X)) > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("task", ["numbers", "counts", "two", "survival"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_declared_direction_holds_in_every_row_whatever_its_pairs_and_gaps(task, sign):
    X, y = samples.paired(1000, task, gaps=0.05)
    model = samples.predictor(
        task, monotonic_cst={"a": sign, "c": -1}, keep=list(X), accept="not_collected"
    ).fit(X, y)
    rows, grid = samples.paired(60, gaps=0.3, seed=1)[0], np.linspace(-5, 5, 81)
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if task == "two" else model.predict
    model.model_.profile = None
    for name, own in model.monotonic_cst.items():
        many = rows.loc[rows.index.repeat(len(grid))].assign(**{name: np.tile(grid, len(rows))})
        assert (own * np.diff(predict(many).reshape(len(rows), -1)) >= 0).all()
    assert model.model_.additive.pairs


def test_a_direction_that_the_data_share_costs_nothing_and_may_be_given_as_in_scikit_learn():
    X, y = samples.correlated(600)
    X, free = X[["a", "b", "c"]], ParetoRegressor(min_features=3)
    expected = free.fit(X, y).predict(X)
    for signs in ({"a": 1, "c": -1}, [1, 0, -1], {0: 1, 2: -1}):
        assert r2_score(expected, free.set_params(monotonic_cst=signs).fit(X, y).predict(X)) > 0.999
    against = free.set_params(monotonic_cst={"a": -1}).fit(X, y)
    assert np.ptp(curve_of(against, "a")) < 1e-6


@pytest.mark.parametrize(
    ("signs", "task", "words"),
    [
        ({"aa": 1}, "two", "no column"),
        ({"a": 2}, "two", "1, -1 or 0"),
        ([1, 0], "two", "list all 4"),
        ({"ward": 1}, "two", "no order"),
        ({"a": 1}, "more", "two classes"),
    ],
)
def test_a_direction_that_cannot_hold_is_refused(signs, task, words):
    with pytest.raises(InputError, match=words):
        ParetoClassifier(monotonic_cst=signs).fit(*samples.paired(100, task))


@pytest.mark.slow
def test_the_command_keeps_a_direction_through_a_later_pick(run, tmp_path):
    X, y = samples.correlated(400)
    X.assign(y=y).to_csv(file := tmp_path / "table.csv", index=False)
    words = ("fit", file, "--target", "y", "--no-estimate", "--out", tmp_path / "run", "--falling", "b")
    assert "both --rising and --falling" in run(*words, "--rising", "b").err
    run(*words)
    assert run("pick", tmp_path / "run", "--feature", "a", "--feature", "b").status == 0
    assert (np.diff(load_result(tmp_path / "run").model().additive.main_effects["b"].values[0]) < 0).all()


def test_ordered_levels_borrow_from_their_neighbours(tmp_path):
    grades, errors = list("qwertyuiopasdfg"), {True: [], False: []}
    for seed in range(4):
        rng = np.random.default_rng(seed)
        places = rng.permutation(120) % 15
        y = places / 4 + rng.normal(size=120)
        for is_ordered, own in errors.items():
            X = pd.DataFrame({"grade": pd.Categorical.from_codes(places, grades, ordered=is_ordered)})
            model = ParetoRegressor().fit(X, y)
            own.append(np.mean((model.predict(X) - places / 4) ** 2))
    assert np.mean(errors[True]) < np.mean(errors[False]) / 2
    X["grade"] = X["grade"].cat.as_ordered()
    ParetoRegressor(monotonic_cst={"grade": 1}).fit(X, y).save(tmp_path, data=True)
    stored = load_result(tmp_path)
    assert list(stored.training_rows.frame["grade"].cat.categories) == grades
    assert (np.diff(stored.model().predict(pd.DataFrame({"grade": grades}))) > 0).all()


def test_a_column_of_two_values_is_two_levels():
    X = pd.DataFrame({"sex": np.arange(80) % 2 + 1})
    model = ParetoRegressor().fit(X, 3 * X["sex"] + np.sin(np.arange(80)))
    (term,) = model.model_.formula["terms"]
    assert (term["knots"], model.model_.formula["inputs"][0]["levels"]) == ([], ["1", "2"])
    np.testing.assert_allclose(model.predict(pd.DataFrame({"sex": [1.0, 2.0]})), [3, 6], atol=0.1)
