import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import chisquare

from featurefront.problem.space import Space
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.genetic.evolution import Genetic
from featurefront.search.algorithms.genetic.selection import SELECTIONS, boltzmann_sectors, select
from featurefront.search.algorithms.genetic.settings import Breeding
from featurefront.search.algorithms.genetic.theory import generation_bound, mean_hamming, overlap
from featurefront.search.algorithms.genetic.variation import CROSSOVERS, cross, first_masks, mutate
from featurefront.search.parts import visited

from driving import search, through_npz, unconstrained

FITNESS = np.array([0.1, 0.2, 0.2, 0.5])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def genetic(space, size=12, seed=0, **breeding):
    """Its fitness is the first objective."""
    space = space if isinstance(space, Space) else unconstrained(space)

    def keys(masks, objectives):
        return np.column_stack([objectives[:, 0], masks.sum(axis=1), np.zeros(len(masks))])

    return Genetic(space, 1, np.random.default_rng(seed), Tuning(size), keys, Breeding(**breeding))


def wrong_bits(masks):
    return (masks != (np.arange(masks.shape[1]) % 3 == 0)).sum(axis=1, keepdims=True) * 1.0


def generations(algorithm, score=wrong_bits):
    """The children and the population of each."""
    while len(masks := algorithm.ask()):
        algorithm.tell(score(masks))
        yield masks, algorithm.members


@pytest.mark.parametrize(
    ("name", "sectors"),
    [
        ("roulette", [0.5, 0.4, 0.4, 0.1]),  # the lead over 0.5, plus a quarter of the range
        ("boltzmann", np.exp(-FITNESS / (2 * FITNESS.std()))),
        ("rank", [4, 2.5, 2.5, 1]),
        ("tournament", [7, 5, 3, 1]),
    ],
)
def test_frequencies_match_the_sectors(name, sectors, rng):
    counts = np.bincount(select(name, FITNESS, 100_000, 1, 2, rng))
    assert chisquare(counts, np.array(sectors) / np.sum(sectors) * 100_000).pvalue > 0.001


@pytest.mark.parametrize("name", ["roulette", "boltzmann", "rank"])
@pytest.mark.parametrize("fitness", [[0, 0, 0], [-1e308, 0, 1e308], [0, 1e-300, 2e-300]])
def test_any_finite_fitness_leaves_every_member_a_chance(name, fitness, rng):
    assert set(select(name, np.array(fitness, float), 1000, 1, 2, rng)) == {0, 1, 2}


def test_boltzmann_favours_the_best_more_as_it_cools():
    assert boltzmann_sectors(FITNESS, 30)[0] > 1.5 * boltzmann_sectors(FITNESS, 1)[0]


def test_a_steady_state_breeds_the_best_fifth_and_replaces_the_worst(rng):
    assert set(select("steady_state", np.arange(20.0), 500, 1, 2, rng)) == {0, 1, 2, 3}
    algorithm = genetic(40, 20, selection="steady_state", max_generations=2)
    (_, before), (children, after) = generations(algorithm)
    assert sorted(after.tolist()) == sorted([*before[:16].tolist(), *children.tolist()])
    assert len(children) == 4


@pytest.mark.parametrize(("n_points", "expected"), [(1, 1), (2, 2), (5, 5), (99, 11)])
def test_a_child_changes_parent_at_each_cut(n_points, expected, rng):
    children = cross(np.repeat([[False] * 12, [True] * 12], 200, axis=0), n_points, 1, rng)
    assert (np.diff(children, axis=1).sum(axis=1) == expected).all()
    assert np.diff(children, axis=1).any(axis=0).all()
    assert (children[:200] != children[200:]).all()


def test_uniform_crossover_and_its_rate(rng):
    children = cross(np.repeat([[False] * 50, [True] * 50], 4000, axis=0), None, 0.7, rng)[:4000]
    assert children.any(axis=1).mean() == pytest.approx(0.7, abs=0.03)
    assert children.mean(axis=0) == pytest.approx(0.35, abs=0.04)


@pytest.mark.parametrize("n_points", [1, 2, 6, None])
def test_crossover_alone_preserves_the_mean_hamming_distance(n_points, rng):
    first = masks = rng.random((30, 40)) < rng.random(40)
    for _ in range(10):
        masks = cross(rng.permutation(masks), n_points, 1, rng)
        assert mean_hamming(masks) == pytest.approx(pdist(first, "cityblock").mean())
        assert pdist(masks, "cityblock").mean() == pytest.approx(mean_hamming(first))
    assert overlap(masks, first) < 0.2


@pytest.mark.parametrize("rate", [0, 0.02, 0.5, 1])
def test_mutation_flips_at_its_rate(rate, rng):
    masks = rng.random((5000, 10)) < 0.3
    assert (mutate(masks, rate, rng) ^ masks).mean(axis=0) == pytest.approx(rate, abs=0.2 * rate**0.5 / 5)


def test_first_sizes_are_spread_or_follow_a_density(rng):
    space = unconstrained(2000)
    sizes = first_masks(space, 600, None, rng).sum(axis=1)
    assert np.histogram(sizes, [1, 19, 199, 2001])[0] == pytest.approx(200, abs=40)
    assert first_masks(space, 50, 0.3, rng).mean() == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("disjoint", [False, True])
@pytest.mark.parametrize(("selection", "crossover"), list(zip(SELECTIONS, itertools.cycle(CROSSOVERS))))
def test_the_best_never_worsens_and_reaches_a_plain_optimum(selection, crossover, disjoint):
    options = {"selection": selection, "crossover": crossover, "disjoint": disjoint}
    algorithm = genetic(30, 20, max_generations=400, target_fitness=0, **options)
    list(generations(algorithm))
    assert (np.diff([row["best_fitness"] for row in algorithm.history()]) <= 0).all()
    assert algorithm.reason_to_stop == "target_fitness"


@pytest.mark.parametrize("disjoint", [False, True])
def test_the_history_is_that_of_the_generations(disjoint):
    algorithm = genetic(14, max_generations=70, disjoint=disjoint)
    populations = [members for _, members in generations(algorithm)]
    assert len(populations) == 70
    for number, (row, members) in enumerate(zip(algorithm.history(), populations, strict=True), start=1):
        before = populations[number - 2].tolist() if number > 1 else []
        so_far = np.vstack(populations[:number])
        lowest = wrong_bits(so_far).min()
        assert len(members) == 12
        assert row["best_n_features"] == so_far[wrong_bits(so_far)[:, 0] == lowest].sum(axis=1).min()
        assert (row["generation"], row["best_fitness"]) == (number, lowest)
        assert row["mean_fitness"] == pytest.approx(wrong_bits(members).mean())
        assert row["mean_hamming"] == pytest.approx(pdist(members, "cityblock").mean())
        assert row["overlap"] == np.mean([mask in before for mask in members.tolist()])
        assert (row["overlap"] == 0) == (disjoint or number == 1)


@pytest.mark.slow
@given(
    st.lists(st.integers(1, 3), max_size=8),
    st.integers(0, 4),
    st.integers(0, 20),
    st.integers(4, 9),
    st.sampled_from(SELECTIONS),
)
def test_disjoint_generations_visit_each_subset_once_within_the_bound(sizes, least, span, size, selection):
    space = Space(np.array(sizes, np.intp), least, min(least + span, sum(sizes)))
    every = itertools.product([0, 1], repeat=len(sizes))
    admissible = [mask for mask in every if least <= np.dot(mask, sizes) <= space.most]
    assume(admissible)
    algorithm = genetic(space, size, disjoint=True, selection=selection, mutation_rate=0)
    assert sorted(tuple(mask) for masks, _ in generations(algorithm) for mask in masks.tolist()) == admissible
    assert algorithm.n_generations == generation_bound(space.count, size) == math.ceil(len(admissible) / size)


def test_a_full_record_of_visits_ends_the_search(monkeypatch):
    monkeypatch.setattr(visited, "MOST_SLOTS", 1024)
    algorithm = genetic(40, 100, disjoint=True)
    assert (len(list(generations(algorithm))), algorithm.is_full) == (5, True)


def test_it_stops_after_so_many_generations_without_a_gain():
    algorithm = genetic(25, stall_generations=7)
    list(generations(algorithm))
    best = [row["best_fitness"] for row in algorithm.history()]
    assert algorithm.reason_to_stop == "stall_generations"
    assert best[-9] > best[-8] == best[-1]


@pytest.mark.parametrize("disjoint", [False, True])
def test_a_restored_search_goes_on_alike(disjoint):
    first, second = (genetic(8, seed=seed, disjoint=disjoint, max_generations=30) for seed in (0, 1))
    search(first, 19, wrong_bits)
    second.restore(through_npz(first.state()))
    ahead = [[masks.tolist() for masks, _ in generations(each)] for each in (first, second)]
    assert ahead[0] == ahead[1] != []
    assert first.history() == second.history()
