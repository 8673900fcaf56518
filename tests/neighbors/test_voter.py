"""Threads, memory, and what a voter leaves alone."""

import pickle
import queue
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
from neighbors.cases import draw_masks, draw_table, vote_in_folds

from featurefront.learners.neighbors import Voter, lay_out_folds, lay_out_split, voting
from featurefront.messages import InputError
from featurefront.tables.points import Points

KINDS = ["smooth", "grid", "band edges", "categorical"] * 2


def draw(n_rows):
    random = np.random.default_rng(0)
    return draw_table(random, KINDS, n_rows, 4), np.arange(n_rows) % 10, draw_masks(random, len(KINDS), 9)


def make_voter(table, folds, n_threads=1):
    return Voter(lay_out_folds(table.points(), table.labels, folds, table.n_classes, 5)[0], n_threads)


@pytest.mark.parametrize("n_threads", [2, 3, 7])
@pytest.mark.parametrize("chosen", [slice(1, 2), slice(None)], ids=["one mask", "many"])
def test_any_number_of_threads(monkeypatch, n_threads, chosen):
    table, folds, masks = draw(900)
    alone = vote_in_folds(table, folds, masks[chosen], 5)
    np.testing.assert_equal(vote_in_folds(table, folds, masks[chosen], 5, n_threads), alone)


def test_helpers_do_the_work_that_the_caller_does_not_reach(monkeypatch):
    table, folds, masks = draw(900)
    alone, vote, helped = make_voter(table, folds).predict(masks), voting.vote, threading.Event()

    def after_a_helper(*call):
        if threading.current_thread() is threading.main_thread():
            assert helped.wait(60)
        done = vote(*call)
        helped.set()
        return done

    monkeypatch.setattr(voting, "vote", after_a_helper)
    monkeypatch.setattr(voting, "_PATIENCE", 0)
    np.testing.assert_array_equal(make_voter(table, folds, 2).predict(masks), alone)


def test_a_helper_that_wakes_late_holds_nothing_up(monkeypatch):
    table, folds, masks = draw(900)
    alone, vote, answered = make_voter(table, folds).predict(masks), voting.vote, threading.Event()
    waits, woken = queue.Queue(), threading.Event()

    def late(*call):
        if threading.current_thread() is threading.main_thread():
            assert woken.wait(60)
        else:
            woken.set()
            waits.put(answered.wait(60))
        return vote(*call)

    monkeypatch.setattr(voting, "vote", late)
    winners = make_voter(table, folds, 2).predict(masks)
    answered.set()
    assert waits.get(timeout=60)
    np.testing.assert_array_equal(winners, alone)


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_helpers_that_never_woke_are_left_no_work(monkeypatch, is_interrupted):
    table, folds, masks = draw(900)
    voter, vote, threads, free = make_voter(table, folds, 2), voting.vote, set(), threading.Event()

    def record(*call):
        if call[0] is voter.layout:
            threads.add(threading.current_thread())
            if is_interrupted:
                raise KeyboardInterrupt
        return vote(*call)

    monkeypatch.setattr(voting, "vote", record)
    with ThreadPoolExecutor(1) as helpers:
        busy = helpers.submit(free.wait, 30)
        monkeypatch.setattr(voting, "_helpers", lambda *_: helpers)
        with pytest.raises(KeyboardInterrupt) if is_interrupted else nullcontext():
            voter.predict(masks)
        free.set()
    assert busy.result()  # the caller did not wait for the helper
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("n_threads", [1, 3])
def test_work_cut_into_more_pieces_than_there_are_tiles(monkeypatch, n_threads):
    table, folds, masks = draw(40)
    whole = vote_in_folds(table, folds, masks, 5)
    monkeypatch.setattr(voting, "_LEAST_WORK_OF_A_THREAD", 1)
    monkeypatch.setattr(voting, "_MOST_WORK_OF_A_CALL", 3000)
    np.testing.assert_equal(vote_in_folds(table, folds, masks, 5, n_threads), whole)


def test_slow_calls_are_followed_by_shorter_ones(monkeypatch):
    table, folds, masks = draw(100)
    voter, vote, stops = make_voter(table, folds), voting.vote, []
    at_once = voter.predict(masks)

    def record(*call):
        if call[0] is voter.layout:  # nobody waits for a helper of an earlier voter that has just woken
            stops.append(call[-2])
        return vote(*call)

    monkeypatch.setattr(voting, "vote", record)
    monkeypatch.setattr(voting, "_MOST_WORK_OF_A_CALL", 10**7)
    monkeypatch.setattr(voting, "_SECONDS_OF_A_CALL", 0)
    np.testing.assert_array_equal(voter.predict(masks), at_once)
    assert stops[0] > 1
    assert stops == list(range(stops[0], len(masks) + 1))


def test_votes_do_not_depend_on_earlier_masks():
    table, folds, masks = draw(70)
    voter = make_voter(table, folds)
    one_by_one = [voter.shares(mask[None])[0] for mask in masks]
    np.testing.assert_array_equal(one_by_one[::-1], make_voter(table, folds).shares(masks[::-1]))


def test_no_masks():
    table, folds, masks = draw(30)
    voter = make_voter(table, folds, n_threads=2)
    assert voter.predict(masks[:0]).shape == (0, 30)
    assert voter.shares(masks[:0]).shape == (0, 30, 4)


def test_a_used_voter_can_be_pickled():
    table, folds, masks = draw(70)
    voter = make_voter(table, folds, n_threads=2)
    shares = voter.shares(masks)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(voter)).shares(masks), shares)


def test_inputs_are_unchanged():
    table, folds, masks = draw(64)
    points = table.points()
    inputs = pickle.dumps((points, table.labels, folds, masks))
    in_folds, _ = lay_out_folds(points, table.labels, folds, 4, 5)
    for layout in in_folds, lay_out_split(points, table.labels, points, 4, 5):
        laid_out = pickle.dumps(layout)
        Voter(layout).shares(masks)
        assert pickle.dumps(layout) == laid_out
    assert pickle.dumps((points, table.labels, folds, masks)) == inputs


def test_memory_is_linear_in_the_rows():
    def peak(n_rows):
        table, folds, masks = draw(n_rows)
        tracemalloc.start()
        try:
            make_voter(table, folds).predict(masks[1:2])
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    table, folds, masks = draw(30)
    make_voter(table, folds).predict(masks)  # compiling takes memory too
    small, large = peak(2100), peak(16_800)  # too many rows to mirror
    assert 4 * small < large < 9 * small
    assert large < 16_800 * 600


def test_voters_on_one_thread_share_a_mirror():
    table, folds, masks = draw(1000)
    make_voter(table, folds).predict(masks[1:2])
    tracemalloc.start()
    try:
        make_voter(table, folds).predict(masks[1:2])
        assert tracemalloc.get_traced_memory()[1] < 1000 * 1000  # the mirror takes twice this
    finally:
        tracemalloc.stop()


def test_votes_that_would_overflow_are_refused():
    points = Points.from_matrix(np.zeros((50_000, 1)))
    layout = lay_out_split(points, np.zeros(50_000, np.intp), points, 1, 50_000)
    with pytest.raises(InputError, match="n_neighbors=50000 is too many for 50,000 rows"):
        Voter(layout)
