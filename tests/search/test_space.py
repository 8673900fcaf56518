from collections import Counter
from itertools import product
from math import comb

import numpy as np
import pytest

from featurefront.problem.space import Space

from driving import unconstrained

SIZES = [[1], [3], [1, 1, 1, 1, 1], [1, 3, 1, 2], [2, 2, 5], [4, 1, 4, 1, 3]]


def spaces(sizes):
    """Every pair of limits, with all masks and which of them are admissible."""
    masks = np.array(list(product([False, True], repeat=len(sizes))))
    totals = masks @ np.array(sizes)
    for least in range(sum(sizes) + 1):
        for most in range(max(least, 1), sum(sizes) + 2):
            yield Space(np.array(sizes), least, most), masks, (least <= totals) & (totals <= most)


@pytest.mark.parametrize("sizes", SIZES)
def test_counts_equal_enumeration(sizes):
    for space, masks, admissible in spaces(sizes):
        assert space.admits(masks).tolist() == admissible.tolist()
        assert space.count == admissible.sum()
        assert space.counts_by_total == Counter((masks[admissible] @ space.sizes).tolist())


def test_large_counts_are_exact():
    assert unconstrained(6000).count == 2**6000 - 1
    assert Space(np.ones(6000, np.intp), 9, 10).count == comb(6000, 9) + comb(6000, 10)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("ranked", [False, True])
def test_repair_changes_the_inadmissible_masks_only(sizes, ranked):
    rng = np.random.default_rng(0)
    for space, masks, admissible in spaces(sizes):
        if admissible.any():
            masks.flags.writeable = False
            repaired = space.repair(masks, rng, rng.random(masks.shape) if ranked else None)
            assert space.admits(repaired).all()
            assert (repaired[admissible] == masks[admissible]).all()


def test_repair_drops_the_lowest_priorities_and_adds_the_highest():
    masks = np.array([[1, 1, 0, 1, 1], [0, 0, 0, 0, 1], [0, 0, 0, 0, 0]], bool)
    priorities = np.array([0.5, 0.2, 0.9, 0.4, 0.3])
    repaired = Space(np.ones(5, np.intp), 2, 3).repair(masks, np.random.default_rng(0), priorities)
    assert repaired.astype(int).tolist() == [[1, 0, 0, 1, 1], [0, 0, 1, 0, 1], [1, 0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("sizes", "least", "most", "mask", "expected"),
    [
        ([3, 2, 1], 1, 4, [1, 1, 0], [1, 0, 0]),
        ([2, 3, 1], 1, 3, [1, 1, 0], [1, 0, 0]),
        ([3, 1, 1], 1, 5, [0, 0, 0], [1, 0, 0]),
        ([2, 3, 1], 3, 6, [1, 0, 0], [1, 1, 0]),
        ([2, 3, 2], 3, 3, [1, 0, 1], [0, 1, 0]),
    ],
    ids=["adds nothing", "keeps the best", "adds the best", "drops nothing", "must exchange"],
)
def test_repair_of_groups_follows_the_priorities(sizes, least, most, mask, expected):
    space = Space(np.array(sizes), least, most)
    repaired = space.repair(np.array([mask], bool), np.random.default_rng(0), np.array([3.0, 2.0, 1.0]))
    assert repaired.astype(int).tolist() == [expected]


def test_masks_far_above_the_cap_get_every_size():
    repaired = Space(np.ones(50, np.intp), 2, 5).repair(np.ones((200, 50), bool), np.random.default_rng(0))
    assert set(repaired.sum(axis=1).tolist()) == {2, 3, 4, 5}
    assert repaired.any(axis=0).all()
