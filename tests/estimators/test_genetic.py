import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from featurefront import GeneticSelector, InputError, SelectionProblem, load_result, run_study
from featurefront.cli.genetic_options import genetic_options
from featurefront.search.algorithms.genetic.evolution import Genetic

from samples import all_masks, plainly_prepared, planted


def quick(**settings):
    return GeneticSelector(**{"max_evaluations": 400, "population_size": 20, "random_state": 0, **settings})


@pytest.mark.filterwarnings("ignore::featurefront.Notice")
@parametrize_with_checks([GeneticSelector(max_generations=2, population_size=10, cv=2, n_neighbors=3)])
@pytest.mark.slow
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_planted_columns(seed):
    selector = quick(max_evaluations=1500, random_state=seed).fit(*planted(300, 25, seed=seed))
    assert {"f0", "f1"} <= set(selector.get_feature_names_out())
    assert selector.get_support().sum() <= 5
    assert selector.n_evaluations_ == 1500


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "formula"),
    [
        ({"fitness": "oluleye_ratio"}, lambda error, size, missing: error / (8 - size or 0.5)),
        ({"fitness": "oluleye_exp"}, lambda error, size, missing: error / size + math.exp(-1 / size)),
        (
            {"fitness": "weighted", "fitness_weights": {"error": 2, "n_features": 0.3, "missing": 0.2}},
            lambda error, size, missing: 2 * error + 0.3 * size / 8 + 0.2 * missing,
        ),
        (
            {"fitness": lambda subset: subset["error"] - subset["missing"] - len(subset["features"]) / 50},
            lambda error, size, missing: error - missing - size / 50,
        ),
    ],
)
def test_disjoint_generations_reach_the_optimum_within_the_bound(options, formula):
    X, y = planted(n_features=8)
    values = [formula(*row) for row in SelectionProblem(X, y).evaluate(all_masks(8))]
    selector = quick(disjoint=True, **options).fit(X, y)
    genetic = selector.result_.genetic
    assert selector.get_support().tolist() == all_masks(8)[np.argmin(values)].tolist()
    assert genetic["best_fitness"] == selector.history_["best_fitness"].iloc[-1] == pytest.approx(min(values))
    assert genetic["generations"] == genetic["bound"] == math.ceil(255 / 20)
    assert (genetic["visited_share"], selector.n_evaluations_, selector.exact_) == (1, 255, True)


def test_the_ratio_is_finite_on_the_full_set():
    selector = quick(fitness="oluleye_ratio", min_features=6).fit(*planted())
    assert selector.result_.genetic["best_fitness"] == pytest.approx(2 * selector.result_.picked["error"])


def test_of_subsets_without_error_the_smallest_wins():
    X, y = planted()
    X = X.assign(f3=np.where(y, 1, -1) * np.sign(X["f4"].fillna(1)), f4=np.sign(X["f4"].fillna(1)))
    selector = quick(fitness="oluleye_ratio", disjoint=True).fit(X, y)
    assert (selector.result_.picked["features"], selector.result_.picked["error"]) == (("f3", "f4"), 0)


def test_resubstitution_is_the_error_on_the_training_rows():
    X, y = planted(gaps=0)
    selector = quick(fitness=lambda subset: subset["error"], resubstitution=True, min_features=4).fit(X, y)
    matrix, mask = plainly_prepared(X[selector.get_feature_names_out()]), selector.get_support()
    expected = 1 - KNeighborsClassifier(5).fit(matrix, y).score(matrix, y)
    assert selector.result_.genetic["best_fitness"] == pytest.approx(expected)
    assert selector.result_.picked["error"] == SelectionProblem(X, y).evaluate([mask])[0, 0] > expected


def test_a_weight_on_cost_avoids_a_dear_column():
    X, y = planted()
    options = {"costs": {"f0": 100, "*": 1}, "disjoint": True}
    assert "f0" in quick(**options).fit(X, y).get_feature_names_out()
    assert "f0" not in quick(fitness_weights={"cost": 1}, **options).fit(X, y).get_feature_names_out()


def test_a_callable_gets_a_loss_in_its_own_units():
    X, _ = planted(n_features=3, gaps=0)
    options = {"scoring": "neg_mean_squared_error", "cv": 2, "fitness": lambda subset: subset["error"]}
    selector = quick(estimator=LinearRegression(), max_features=1, **options).fit(
        X, 30 * X["f1"] + 9 * X["f2"]
    )
    assert selector.result_.picked["features"] == ("f1",)
    assert selector.history_["best_fitness"].iloc[-1] == pytest.approx(selector.result_.picked["error"])


@pytest.mark.parametrize("disjoint", [False, True])
@pytest.mark.parametrize("free", [[], ["f5"]])
def test_next_to_nothing_to_choose(free, disjoint):
    X, y = planted()
    selector = quick(keep=["f0", "f1"], disjoint=disjoint).fit(X[["f0", "f1", *free]], y)
    assert (selector.result_.picked["features"], selector.exact_) == (("f0", "f1"), True)


@pytest.mark.parametrize(
    ("limit", "generations"),
    [
        ({"max_generations": 3}, 3),
        ({"target_fitness": 9.0}, 1),
        ({"max_time": 1e-9}, 1),
        ({"max_evaluations": 39}, 3),
        ({"stall_generations": 4, "fitness": lambda subset: 0}, 5),
    ],
)
def test_each_way_to_stop(limit, generations):
    genetic = quick(**limit).fit(*planted(n_features=20)).result_.genetic
    assert (genetic["stopped_by"], genetic["generations"]) == (next(iter(limit)), generations)


def test_the_default_budget_does_not_cut_the_generations_asked_for(monkeypatch):
    monkeypatch.setattr(Genetic, "default_budget", 50)
    assert len(quick(max_evaluations=None, max_generations=9).fit(*planted(n_features=20)).history_) == 9


@pytest.mark.parametrize("n_told", [0, 3])
def test_an_interruption_between_ask_and_tell_keeps_the_best_scored(n_told, monkeypatch):
    X, y = planted(n_features=20)
    expected, tell = quick(max_generations=n_told + 1).fit(X, y), Genetic.tell

    def interrupted(self, objectives):
        if self.n_generations == n_told:
            raise KeyboardInterrupt
        tell(self, objectives)

    monkeypatch.setattr(Genetic, "tell", interrupted)
    selector = quick()
    with pytest.raises(KeyboardInterrupt):
        selector.fit(X, y)
    assert selector.result_.genetic["best_fitness"] == expected.result_.genetic["best_fitness"]
    assert len(selector.history_) == n_told


@pytest.mark.slow
def test_a_wide_run_is_plain_json_and_is_stored(tmp_path):
    X, y = planted(60, 1100, gaps=0)
    selector = quick(max_evaluations=60).fit(X, y)
    genetic = selector.result_.genetic
    assert json.loads(json.dumps(genetic, allow_nan=False)) == genetic
    assert genetic["bound"] == "6.8e329"
    selector.save(tmp_path / "run", data=True, report=False)
    stored = load_result(tmp_path / "run")
    assert stored.genetic == genetic
    assert np.array_equal(stored.model().predict(X), selector.model_.predict(X))
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(selector)).history_, selector.history_)


def test_one_seed_gives_one_history_and_choosing_can_return_to_the_fitness():
    X, y = planted(n_features=20)
    first, second, other = (quick(random_state=seed).fit(X, y) for seed in (0, 0, 1))
    assert first.history_.equals(second.history_)
    assert not first.history_.equals(other.history_)
    assert second.choose("best", max_features=1).choose("fitness").result_.picked == first.result_.picked


@pytest.mark.parametrize(
    "options",
    [
        {"selection": "wheel"},
        {"crossover": 2},
        {"fitness": "oluleye"},
        {"fitness": lambda subset: math.nan},
        {"fitness_weights": [1, 2]},
        {"fitness_weights": {"size": 1}},
        {"fitness_weights": {"error": -1}},
        {"fitness_weights": {"cost": 1}},
        {"fitness_weights": {"error": 1}, "fitness": "oluleye_exp"},
        {"mutation_rate": 2},
        {"crossover_rate": None},
        {"initial_density": "half"},
        {"n_elites": 20},
        {"n_elites": 0},
        {"tournament_size": 21},
        {"population_size": 3},
        {"population_size": 10**9},
        {"max_generations": 0},
        {"stall_generations": 1.5},
        {"target_fitness": math.nan},
        {"disjoint": "no"},
        {"resubstitution": "no"},
    ],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        quick(**options).fit(*planted())


def test_the_command_line_passes_on_only_what_was_given():
    assert genetic_options() == {}
    given = genetic_options(mutation_rate=0.0, disjoint=True, fitness_weight=["missing=0.5"])
    assert given == {"mutation_rate": 0, "disjoint": True, "fitness_weights": {"missing": 0.5}}
    assert set(genetic_options.__annotations__) - set(quick().get_params()) == {"fitness_weight", "return"}
    with pytest.raises(InputError, match="NAME=NUMBER"):
        genetic_options(fitness_weight=["0.5"])


def test_it_takes_part_in_a_study():
    study = run_study({"planted": planted()}, ["ga"], seeds=1, max_evaluations=300, n_jobs=1)
    assert study.runs["n_evaluations"].tolist() == [300]
    assert (study.runs["picked_test_error"] < 0.25).all()
