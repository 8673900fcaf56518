"""What every algorithm on real genes must do."""

import numpy as np
import pytest

from featurefront.problem.space import Space
from featurefront.search.algorithms.ibea import IBEA
from featurefront.search.algorithms.knea import KnEA
from featurefront.search.algorithms.nsga2 import NSGA2
from featurefront.search.algorithms.nsga3 import NSGA3
from featurefront.search.algorithms.spea2 import SPEA2

from driving import build, search, subset_scores, through_npz, unconstrained

pytestmark = pytest.mark.parametrize("kind", [NSGA3, NSGA2, SPEA2, IBEA, KnEA])

GROUPS = np.array([1, 3, 1, 4, 2, 1, 5, 1, 1, 2])


@pytest.mark.parametrize("threshold", [0.6, 0.2])
def test_a_bit_is_set_when_its_gene_reaches_the_threshold(kind, threshold):
    assert build(kind, 200, threshold=threshold).ask().mean() == pytest.approx(1 - threshold, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    "space",
    [
        unconstrained(2),
        Space(np.ones(60, np.intp), 1, 4),
        Space(np.ones(20, np.intp), 15, 15),
        Space(GROUPS, 4, 6),
    ],
)
def test_masks_are_admissible_and_repairs_are_inherited(kind, space):
    algorithm = build(kind, space, population_size=20)
    for _ in range(15):
        masks = algorithm.ask()
        totals = masks @ space.sizes
        assert space.least <= totals.min() <= totals.max() <= space.most
        assert ((algorithm.proposed >= 0.6) == masks).all()
        assert 0 <= algorithm.proposed.min() <= algorithm.proposed.max() <= 1
        algorithm.tell(subset_scores(masks))
        assert (subset_scores(algorithm.population()) == algorithm.objectives).all()


@pytest.mark.parametrize("scored", [0, 1, 7])
def test_the_budget_may_end_in_the_first_generation(kind, scored):
    algorithm = build(kind, 30)
    masks = algorithm.ask()[:scored]
    algorithm.tell(subset_scores(masks))
    assert np.array_equal(algorithm.population(), masks)
    search(algorithm, 2)
    assert len(algorithm.population()) == algorithm.size


@pytest.mark.parametrize("scored", [0, 1, 7])
def test_only_scored_children_can_survive(kind, scored):
    algorithm = build(kind, 100)
    parents = search(algorithm, 1)
    children = algorithm.ask()[:scored]
    algorithm.tell(np.full((scored, 3), -1.0))
    old, new = np.split(algorithm.population(), [algorithm.size - scored])
    assert np.array_equal(new, children)
    assert {mask.tobytes() for mask in old} <= {mask.tobytes() for mask in parents}


def test_objectives_are_neither_changed_nor_kept(kind):
    algorithm = build(kind, 30)
    masks = algorithm.ask()
    objectives = subset_scores(masks)
    algorithm.tell(objectives)
    assert (objectives == subset_scores(masks)).all()
    assert not np.shares_memory(objectives, algorithm.objectives)


def test_the_seed_decides_the_search(kind):
    first, again, other = (search(build(kind, 30, seed=seed), 10) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.slow
@pytest.mark.parametrize("steps", [0, 1, 12])
def test_a_restored_search_continues_identically(kind, steps):
    space = Space(np.tile(GROUPS, 3), 2, 25)
    original, restored = build(kind, space), build(kind, space, seed=9)
    if steps:
        search(original, steps)
    restored.restore(through_npz(original.state()))
    assert np.array_equal(search(restored, 10), search(original, 10))
    np.testing.assert_equal(restored.state(), original.state())


@pytest.mark.parametrize("n_objectives", [2, 3, 4, 5])
@pytest.mark.parametrize(("n_bits", "population_size"), [(1, 100), (2, 4), (3, 100), (13, 7), (6000, 4)])
@pytest.mark.parametrize("varying", [0, 1, 2, 5])
@pytest.mark.slow
def test_degenerate_searches_keep_a_full_population(kind, n_objectives, n_bits, population_size, varying):
    algorithm = build(kind, n_bits, n_objectives, population_size=max(population_size, n_objectives))
    scale = np.arange(n_objectives) < varying
    with np.errstate(all="raise"):
        search(algorithm, 6, lambda masks: subset_scores(masks, n_objectives) * scale)
    assert algorithm.population().shape == (algorithm.size, n_bits)
    assert algorithm.population().any(axis=1).all()
