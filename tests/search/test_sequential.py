import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

from featurefront import ParetoSelector, SelectionProblem, run_study
from featurefront.problem.problem import Problem
from featurefront.problem.space import Space
from featurefront.search.algorithm import Tuning
from featurefront.search.algorithms.sequential import Backward, FloatingBackward, FloatingForward, Forward
from featurefront.search.catalog import start_search
from featurefront.search.loop import Limits

from driving import build, search, through_npz, unconstrained
from samples import plainly_prepared, planted

KINDS = [Forward, Backward, FloatingForward, FloatingBackward]
NAMES = ["forward", "backward", "floating_forward", "floating_backward"]


def rugged(masks):
    """Errors without ties, in which bits interact."""
    weights = np.random.default_rng(1).normal(size=(masks.shape[1],) * 2)
    return np.einsum("mi,ij,mj->m", masks, weights, masks)[:, None]


def walk(algorithm, score=rugged):
    asked = []
    while algorithm.n_left and len(masks := algorithm.ask()):
        algorithm.tell(score(masks))
        asked.append(masks)
    return np.vstack(asked)


def plain_floating(n_bits, adds):
    """The lowest error at each size, by floating selection on sets."""
    every, lowest = frozenset(range(n_bits)), {}

    def error(bits):
        return rugged(np.isin(range(n_bits), list(bits))[None])[0, 0]

    def best_move(bits, adding):
        return min((bits ^ {bit} for bit in (every - bits if adding else bits)), key=error)

    bits = frozenset() if adds else every
    while len(bits) != (n_bits if adds else 1):
        bits = best_move(bits, adds)
        lowest[len(bits)] = min(error(bits), lowest.get(len(bits), np.inf))
        while error(back := best_move(bits, not adds)) < lowest.get(len(back), -np.inf):
            bits, lowest[len(back)] = back, error(back)
    return lowest


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_it_picks_what_scikit_learn_picks(direction, seed):
    X, y = planted(211, 7, gaps=0, seed=seed)
    cv = StratifiedKFold(3, shuffle=True, random_state=0)
    options = {"cv": cv, "scoring": "neg_brier_score"}
    peer = SequentialFeatureSelector(
        KNeighborsClassifier(5), n_features_to_select=4, direction=direction, **options
    )
    own = ParetoSelector(algorithm=direction, min_features=4, max_features=4, pick="best", **options)
    assert own.fit(X, y).get_support().tolist() == peer.fit(plainly_prepared(X), y).get_support().tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "plain"), [(FloatingForward, Forward), (FloatingBackward, Backward)])
def test_floating_equals_a_plain_twin_and_beats_plain_steps(kind, plain):
    floating, single = build(kind, 16, 1), build(plain, 16, 1)
    walk(floating), walk(single)
    expected = plain_floating(16, kind.adds)
    assert floating.lowest[list(expected)] == pytest.approx(list(expected.values()))
    assert (floating.lowest < single.lowest - 1e-9).any()


@pytest.mark.slow
@given(
    st.sampled_from(KINDS),
    st.lists(st.integers(1, 3), min_size=1, max_size=9),
    st.integers(0, 8),
    st.integers(0, 5),
    st.integers(1, 80),
)
def test_an_admissible_subset_is_scored_within_any_budget(kind, sizes, least, span, budget):
    space = Space(np.array(sizes), least, min(least + span, sum(sizes)))
    assume(least <= space.most and space.count)
    asked = walk(kind(space, 1, np.random.default_rng(0), Tuning(), 0, budget))
    assert len(asked) <= budget
    assert space.admits(asked).any()
    totals = space.totals(asked)
    assert (totals <= space.most).all() if kind.adds else (totals >= space.least).all()


@pytest.mark.parametrize("kind", [Backward, FloatingBackward])
def test_backward_strides_to_reach_small_subsets_of_a_wide_table(kind):
    merits = np.random.default_rng(0).random(600)
    algorithm = kind(unconstrained(600), 1, np.random.default_rng(0), Tuning(), 0, 5000)
    asked = walk(algorithm, lambda masks: -(masks @ merits)[:, None])
    assert len(asked) <= 5000
    assert np.flatnonzero(algorithm.mask).tolist() == [merits.argmax()]


@pytest.mark.parametrize("kind", KINDS)
def test_a_restored_walk_goes_on_alike(kind):
    first, second = build(kind, 14, 1), build(kind, 14, 1)
    search(first, 5, rugged)
    second.restore(through_npz(first.state()))
    assert np.array_equal(walk(first), walk(second))


def test_kept_features_alone_are_a_subset():
    selector = ParetoSelector(algorithm="forward", keep=["f0", "f1"], pick="best", random_state=0)
    assert selector.fit(*planted()).front_["features"][0] == ("f0", "f1")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("limit", [{"max_time": 1e-9}, {"patience": 1}, {"max_evaluations": 1}])
def test_a_walk_that_is_stopped_on_its_way_still_has_a_front(name, limit):
    selector = ParetoSelector(
        algorithm=name, min_features=4, max_features=7, pick="best", random_state=0, **limit
    )
    assert set(selector.fit(*planted(60, 12)).front_["n_features"]) <= {4, 5, 6, 7}
    assert len(selector.front_)
    # Each plain step back adds a smaller subset to the front, so that walk never stalls.
    expected = "algorithm" if name == "backward" and "patience" in limit else next(iter(limit))
    assert selector.result_.stopped_by == expected


def test_a_size_limit_lifts_the_small_default_budget_of_an_estimator():
    def budget(**options):
        problem = SelectionProblem(*planted(60, 300), estimator=LogisticRegression(), **options)
        return start_search("forward", problem, Tuning(), Limits()).budget

    assert budget() <= 1000 < sum(range(291, 301)) <= budget(max_features=10)


@pytest.mark.slow
def test_the_classical_searches_take_part_in_a_study():
    names = [*NAMES, "branch_and_bound"]
    study = run_study({"planted": planted()}, names, seeds=1, n_jobs=1, exact=False)
    assert sorted(study.runs["algorithm"]) == sorted(names)
    assert (study.runs["picked_test_error"] < 0.25).all()


@pytest.mark.parametrize("name", NAMES)
def test_only_the_size_limits_are_passed_on_the_way_and_the_front_is_within_them(name, monkeypatch):
    X, y = planted(n_features=12)
    scored, measure = [], Problem.measure
    monkeypatch.setattr(Problem, "measure", lambda *given: scored.extend(given[1]) or measure(*given))
    limits = {
        "min_features": 3,
        "max_features": 5,
        "keep": [2],
        "exclude": [0],
        "feature_groups": [[4, 5, 7]],
    }
    front = ParetoSelector(algorithm=name, pick="best", **limits).fit(X, y).front_
    assert len(scored) > 5
    assert all(mask[2] and not mask[0] and mask[4] == mask[5] == mask[7] for mask in scored)
    assert set() < set(front["n_features"]) <= {3, 4, 5}
