"""What every algorithm on bit masks must do."""

import moocore
import numpy as np
import pytest

from featurefront.problem.space import Space
from featurefront.search.algorithms.daea import DAEA
from featurefront.search.algorithms.sparseea import SparseEA

from driving import build, search, subset_scores, through_npz, unconstrained

pytestmark = pytest.mark.parametrize("kind", [DAEA, SparseEA])

GROUPS = np.array([1, 3, 1, 4, 2, 1, 5, 1, 1, 2])


@pytest.mark.slow
@pytest.mark.parametrize(
    "space",
    [
        unconstrained(2),
        Space(np.ones(2000, np.intp), 1, 5),
        Space(np.ones(20, np.intp), 15, 15),
        Space(np.ones(3, np.intp), 0, 1),
        Space(GROUPS, 4, 6),
        Space(GROUPS, 0, 2),
        Space(np.array([2, 2, 3]), 4, 4),
        Space(np.array([3, 4]), 0, 2),
    ],
)
def test_masks_are_admissible_and_members_keep_their_objectives(kind, space):
    algorithm = build(kind, space, population_size=50)
    for _ in range(50):
        masks = algorithm.ask()
        totals = masks @ space.sizes
        assert space.least <= totals.min() <= totals.max() <= space.most
        algorithm.tell(subset_scores(masks))
        assert 1 <= len(algorithm.population()) <= 50
        assert (subset_scores(algorithm.population()) == algorithm.objectives).all()


@pytest.mark.slow
@pytest.mark.parametrize("steps", range(6))
@pytest.mark.parametrize("scored", [0, 1, 3])
def test_the_budget_may_end_anywhere(kind, steps, scored):
    algorithm = build(kind, 25, population_size=10)
    seen = [search(algorithm, 1) for _ in range(steps)] + [algorithm.ask()[:scored]]
    algorithm.tell(subset_scores(seen[-1]))
    members = {mask.tobytes() for mask in algorithm.population()}
    assert members <= {mask.tobytes() for mask in np.vstack(seen)}
    assert bool(members) == bool(steps or scored)
    search(algorithm, 30)
    assert len(algorithm.population()) == 10


def test_the_seed_decides_the_search(kind):
    first, again, other = (search(build(kind, 30, seed=seed), 10) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("steps", [0, 1, 2, 3, 12])
def test_a_restored_search_continues_identically(kind, steps):
    space = Space(np.tile(GROUPS, 3), 3, 25)
    original, restored = (build(kind, space, seed=seed, population_size=20) for seed in (0, 9))
    if steps:
        search(original, steps)
    restored.restore(through_npz(original.state()))
    assert np.array_equal(search(restored, 10), search(original, 10))
    np.testing.assert_equal(restored.state(), original.state())


@pytest.mark.parametrize("n_objectives", [2, 3, 4, 5])
@pytest.mark.parametrize(("n_bits", "population_size"), [(1, 100), (2, 4), (3, 100), (13, 7), (130, 30)])
@pytest.mark.parametrize("varying", [0, 1, 2, 5])
@pytest.mark.slow
def test_degenerate_searches_go_on(kind, n_objectives, n_bits, population_size, varying):
    algorithm = build(kind, n_bits, n_objectives, population_size=population_size)
    scale = np.arange(n_objectives) < varying
    with np.errstate(all="raise"):
        asked = search(algorithm, 10, lambda masks: subset_scores(masks, n_objectives) * scale)
    assert asked.any(axis=1).all()
    assert 1 <= len(algorithm.population()) <= population_size
    assert len(algorithm.ask())


def test_the_enumerated_front_is_found(kind):
    every = (np.arange(1, 2**14)[:, None] >> np.arange(14) & 1).astype(bool)
    front = {tuple(point) for point in moocore.filter_dominated(subset_scores(every))}
    found = {tuple(point) for point in subset_scores(search(build(kind, 14), 60))}
    assert len(front & found) >= 0.95 * len(front)


@pytest.mark.slow
def test_a_few_useful_bits_are_found_among_many(kind):
    def score(masks):
        return np.column_stack([1 - masks[:, 50::100].mean(axis=1), masks.mean(axis=1)])

    algorithm = build(kind, 600, n_objectives=2)
    search(algorithm, 150, score)
    assert [0, 0.01] in algorithm.objectives.tolist()
