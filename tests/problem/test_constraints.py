import numpy as np
import pandas as pd
import pytest

from featurefront import InputError, Notice, ParetoSelector, SelectionProblem
from featurefront.problem import memory
from featurefront.problem.problem import Problem
from featurefront.search.catalog import ALGORITHMS

from samples import all_masks, plain_front, planted, points_of

LIMITS = {
    "min_features": 3,
    "max_features": 5,
    "keep": ["f2"],
    "exclude": "f0",
    "feature_groups": [["f4", 5, "f7"]],
}


def is_within_limits(features, any_size=False):
    features = set(features)
    is_whole = len(features & {"f4", "f5", "f7"}) in (0, 3)
    return (any_size or 3 <= len(features) <= 5) and "f2" in features and "f0" not in features and is_whole


def letters(features):
    return len("".join(features))


@pytest.mark.parametrize("algorithm", sorted(set(ALGORITHMS) - {"branch_and_bound"}))
@pytest.mark.slow
def test_every_scored_subset_is_within_the_limits(algorithm, monkeypatch):
    X, y = planted(n_features=12)
    scored, measure = [], Problem.measure
    monkeypatch.setattr(Problem, "measure", lambda *given: scored.extend(given[1]) or measure(*given))
    selector = ParetoSelector(algorithm=algorithm, max_evaluations=400, random_state=0, **LIMITS).fit(X, y)
    assert len(scored) > 5
    is_walk = algorithm.endswith(("forward", "backward"))  # it passes other sizes on its way
    assert all(is_within_limits(X.columns[mask], is_walk) for mask in scored)
    assert all(map(is_within_limits, selector.front_["features"]))
    assert all(is_within_limits(selector.choose(rule).get_feature_names_out()) for rule in ("auto", "stable"))


@pytest.mark.slow
def test_the_front_under_limits_is_that_of_plain_enumeration():
    X, y = planted(n_features=9)
    masks = np.array([mask for mask in all_masks(9) if is_within_limits(X.columns[mask])])
    selector = ParetoSelector(random_state=0, **LIMITS).fit(X, y)
    assert (selector.exact_, selector.n_evaluations_) == (True, len(masks))
    assert points_of(selector.front_) == plain_front(SelectionProblem(X, y).evaluate(masks))


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["auto", "nsga3", "daea"])
def test_a_cap_of_5_among_2000_columns(algorithm):
    X, y = planted(100, 2000, gaps=0)
    selector = ParetoSelector(
        algorithm=algorithm, max_features=5, max_evaluations=1500, pick="best", random_state=0
    )
    assert set(selector.fit(X, y).front_["n_features"]) <= {1, 2, 3, 4, 5}
    assert selector.result_.n_subsets > 500


def test_all_features_kept():
    X, y = planted(n_features=2)
    selector = ParetoSelector(algorithm="nsga3", keep=["f0", "f1"]).fit(X, y)
    assert (selector.exact_, list(selector.front_["features"])) == (True, [("f0", "f1")])


def test_an_identifier_is_set_aside_unless_kept():
    X, y = planted()
    X["patient_id"] = np.arange(len(X))
    with pytest.warns(Notice, match="patient_id"):
        assert SelectionProblem(X, y).set_aside == {"patient_id": "identifier"}
    assert SelectionProblem(X, y, keep="patient_id").set_aside == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_features": 4, "max_features": 3}, "above max_features"),
        ({"min_features": 6, "exclude": [0]}, "only 5 features"),
        ({"keep": ["f0", "f1"], "max_features": 1}, "keep brings 2"),
        ({"keep": "f0", "feature_groups": [["f0", "f1"]], "max_features": 1}, "keep brings 2"),
        ({"keep": "f0", "exclude": "f0"}, "both kept and excluded"),
        ({"keep": "F0"}, "Did you mean 'f0'"),
        ({"exclude": [6]}, "no feature"),
        ({"exclude": range(6)}, "no feature to choose"),
        ({"exclude": "f0", "feature_groups": [["f0", "f1"]]}, "takes it together"),
        ({"feature_groups": [["f0", "f1"], ["f1", "f2"]]}, "in several"),
        ({"feature_groups": ["f0", "f1"]}, "list of lists"),
        ({"feature_groups": [[0, 1, 2], [3, 4, 5]], "max_features": 2}, "No subset of whole"),
        ({"objectives": ["error"]}, "two to five"),
        ({"objectives": ["n_features", "missing"]}, "'error' among"),
        ({"objectives": ["error", "size"]}, "must be one of"),
        ({"objectives": ["error", "cost"]}, "needs costs"),
        ({"objectives": ["error", lambda features: None]}, "finite number"),
        ({"costs": {"f0": 1}}, "no entry for 'f1'"),
        ({"costs": {"*": -1}}, "at least 0"),
        ({"costs": [1, 2]}, "list all 6"),
        ({"estimator": "forest"}, "must be one of"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
    ],
)
def test_contradictions_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        SelectionProblem(*planted(), **options)


def test_a_number_that_could_be_a_name_or_a_position_is_refused():
    X, y = planted()
    with pytest.raises(InputError, match="may be a position"):
        SelectionProblem(X.set_axis(list("123456"), axis=1), y, exclude=[3])
    assert SelectionProblem(X.set_axis(range(1, 7), axis=1), y, exclude=[3]).subsets.excluded == ["3"]


def test_five_objectives_by_hand():
    X, y = planted(20, 4, gaps=0)
    X.loc[:3, "f2"], X.loc[2:7, "f3"] = np.nan, np.nan
    problem = SelectionProblem(
        X,
        y,
        2,
        objectives=["cost", "error", "incomplete_rows", "missing", letters],
        costs={"f0": 0.1, "*": 0.2, "panel": 7},
        feature_groups={"panel": ["f2", "f3"]},
    )
    figures = np.delete(problem.evaluate([[1, 1, 0, 0], [1, 0, 1, 1]]), 1, axis=1)
    assert problem.objectives[-1] == "letters"
    assert figures.tolist() == [[0.3, 0, 0, 4], [7.1, 8 / 20, 1, 6]]
    assert problem.scale(problem.evaluate([[1] * 4]))[0, [0, 4]].tolist() == [1, 1]


def test_a_group_costs_as_much_as_its_dearest_member():
    costs = pd.Series([1, 2, 3, 4, 5, 6], index=[f"f{place}" for place in range(6)])
    problem = SelectionProblem(
        *planted(), objectives=["error", "cost"], costs=costs, feature_groups=[[1, 2, 3]]
    )
    assert problem.evaluate([[1, 1, 1, 1, 0, 0]])[0, 1] == 5


@pytest.mark.parametrize("algorithm", sorted(set(ALGORITHMS) - {"branch_and_bound"}))
@pytest.mark.parametrize(
    "objectives", [["missing", "error"], ["error", "n_features", "missing", "cost", "incomplete_rows"]]
)
@pytest.mark.slow
def test_two_to_five_objectives_with_every_algorithm(algorithm, objectives):
    X, y = planted(n_features=10)
    options = {"objectives": objectives, "costs": range(10), "max_evaluations": 300, "pick": "knee"}
    front = ParetoSelector(algorithm=algorithm, random_state=0, **options).fit(X, y).front_
    assert list(front.columns[1 : 1 + len(objectives)]) == objectives
    assert points_of(front, objectives) == plain_front(front[objectives].to_numpy())
    assert front["complete_rows"].tolist() == [len(X[list(each)].dropna()) for each in front["features"]]


def test_memory_past_its_bound_keeps_hashes_and_then_stops_the_search(monkeypatch):
    X, y = planted(n_features=9)
    options = {"algorithm": "nsga2", "max_evaluations": 3000, "pick": "best", "random_state": 0}
    unbounded = ParetoSelector(**options).fit(X, y)
    monkeypatch.setattr(memory, "MOST_BYTES", 190 * unbounded.result_.n_subsets * 2 // 3)
    bounded = ParetoSelector(**options).fit(X, y)
    pd.testing.assert_frame_equal(bounded.front_, unbounded.front_)
    assert bounded.result_.n_subsets == unbounded.result_.n_subsets
    monkeypatch.setattr(memory, "MOST_BYTES", 5000)
    assert ParetoSelector(**options).fit(X, y).result_.stopped_by == "memory"
