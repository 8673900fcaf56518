"""Terms of two features, against simulations with a known truth and against plain twins."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import RegularGridInterpolator
from sklearn.metrics import r2_score

from featurefront import InputError, ParetoClassifier, ParetoRegressor, load_result
from featurefront.model.inputs import Input
from featurefront.model.terms import Pair, Term

import samples

pytestmark = pytest.mark.filterwarnings("ignore::featurefront.Notice")
every_task = pytest.mark.parametrize("task", ["numbers", "counts", "two", "more", "survival"])


def pairs_of(model):
    return {frozenset(term.features) for term in model.model_.additive.pairs}


@pytest.mark.slow
@every_task
@pytest.mark.parametrize("is_binary", [False, True])
def test_two_columns_that_act_only_together_are_found_among_twenty_of_noise(task, is_binary):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.choice([-1, 1], (600, 22)) if is_binary else rng.normal(size=(600, 22)))
    X = X.add_prefix("f")
    model = samples.predictor(task).fit(X, samples.outcome_of(2 * X["f4"] * X["f17"], task, rng))
    assert pairs_of(model) == {frozenset(["f4", "f17"])}
    assert model.choose("best", max_features=2).features_ == ["f4", "f17"]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["numbers", "two", "more", "survival"])
def test_a_sum_of_curves_gets_no_pair(task):
    found = [
        pairs_of(samples.predictor(task).fit(*samples.correlated(800, task, 0.1, seed))) for seed in range(4)
    ]
    assert found == [set()] * 4


def test_the_true_surface_is_learnt_and_max_pairs_limits_it():
    (X, y), new = samples.paired(), samples.paired(seed=1)[0]
    truth = new["a"] * (1.5 * new["b"] + 3 * (new["ward"] == "north")) + new["c"]
    models = [ParetoRegressor(max_pairs=most).fit(X, y) for most in (None, 1, 0)]
    assert pairs_of(models[0]) == {frozenset("ab"), frozenset(["a", "ward"])}
    assert [len(pairs_of(each)) for each in models[1:]] == [1, 0]
    whole, one, none = (r2_score(truth, each.predict(new)) for each in models)
    assert whole > 0.96 > one > none + 0.2
    assert not pairs_of(ParetoRegressor("linear").fit(X, y))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_pairs": -1}, "max_pairs"),
        ({"max_pairs": 2, "estimator": "random_forest"}, "additive and linear"),
    ],
)
def test_a_bad_max_pairs_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        ParetoClassifier(**options).fit(*samples.paired(100, "two"))


@pytest.mark.parametrize("shape", [(4, 6), (6, 3)])
def test_a_table_is_interpolated_as_by_scipy(shape):
    rng = np.random.default_rng(0)
    knots, table = [np.sort(rng.normal(size=count)) for count in shape], rng.normal(size=shape)
    pair = Pair(
        inputs=(Input("u", "number"), Input("v", "number")),
        knots=tuple(tuple(each.tolist()) for each in knots),
        values=(tuple(map(tuple, table.tolist())),),
        gap=(0.25,),
        spread=1.0,
    )
    points = np.where(rng.random((200, 2)) < 0.1, np.nan, rng.normal(0, 1.5, (200, 2)))
    inside = np.nan_to_num(points).clip([each[0] for each in knots], [each[-1] for each in knots])
    expected = np.where(np.isnan(points).any(axis=1), 0.25, RegularGridInterpolator(knots, table)(inside))
    cells = {"u": points[:, 0], "v": points[:, 1]}
    np.testing.assert_allclose(pair.adds(cells)[0], expected, atol=1e-12)
    np.testing.assert_allclose(Term.adds(pair, cells)[0], expected, atol=1e-12)  # as the exports have it


@pytest.mark.slow
@pytest.mark.parametrize("task", ["numbers", "two", "more"])
def test_bounds_prove_the_front_that_enumeration_finds(task, monkeypatch):
    monkeypatch.setattr("featurefront.search.algorithms.beam._MOST_CANDIDATES", 2)
    X, y = samples.paired(600, task, gaps=0.05)
    X = X.join(pd.DataFrame(np.random.default_rng(5).normal(size=(600, 7))).add_prefix("n"))
    proven, counted = (samples.predictor(task, algorithm=each).fit(X, y) for each in ("beam", "exhaustive"))
    names = proven.result_.objectives
    assert pairs_of(proven)
    assert proven.exact_
    assert samples.points_of(proven.front_, names) == samples.points_of(counted.front_, names)


@pytest.fixture(scope="module")
def with_gaps():
    return ParetoRegressor(gap_price=0).fit(*samples.paired(3000, gaps=0.05))


def test_contributions_name_the_pairs_and_add_up(with_gaps):
    X = samples.paired(200, gaps=0.3, seed=1)[0]
    parts = with_gaps.model_.contributions(X)
    assert {"contribution_a and b", "contribution_a and ward"} < set(parts)
    np.testing.assert_allclose(parts.sum(axis=1), with_gaps.predict(X), atol=1e-9)


@pytest.mark.parametrize("column", ["a", "b", "ward"])
def test_without_a_paired_column_the_mean_stays_and_the_rest_still_predicts(with_gaps, column):
    X, y = samples.paired(4000, seed=1)
    whole, less = with_gaps.predict(X), with_gaps.without(column).predict(X.drop(columns=column))
    assert less.mean() == pytest.approx(whole.mean(), abs=0.15)
    assert np.polyfit(less, y, 1)[0] == pytest.approx(1, abs=0.15)
    assert all(column not in pair for pair in pairs_of(with_gaps.without(column)))


@pytest.mark.parametrize("column", ["a", "b", "ward"])
def test_the_range_of_a_paired_column_covers_nine_rows_in_ten(with_gaps, column):
    X = samples.paired(2000, seed=1)[0]
    ranges = with_gaps.set_params(accept="not_collected").predict_range(X.assign(**{column: None}))
    whole = with_gaps.predict(X)
    assert 0.85 < np.mean((ranges["low"] <= whole) & (whole <= ranges["high"])) < 0.95
    assert set(ranges["most_needed"]) == {column}


@pytest.mark.slow
@every_task
def test_a_stored_model_of_pairs_predicts_as_it_did(task, tmp_path):
    X, y = samples.paired(800, task, gaps=0.05)
    model = samples.predictor(task, gap_price=0).fit(X, y)
    model.save(tmp_path)
    assert pairs_of(model)
    pd.testing.assert_frame_equal(
        load_result(tmp_path).model().contributions(X), model.model_.contributions(X)
    )
