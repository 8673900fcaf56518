import numpy as np
import pytest
from sklearn.model_selection import KFold, StratifiedKFold

from featurefront import InputError, Notice, ParetoSelector, SelectionProblem

import samples
from samples import planted


def test_default_folds_are_scikit_learns_shuffled_stratified_ones():
    X, y = planted()
    expected = StratifiedKFold(10, shuffle=True, random_state=4).split(X, y)
    for own, theirs in zip(SelectionProblem(X, y, random_state=4).splits, expected, strict=True):
        np.testing.assert_array_equal(own.test, theirs[1])
        np.testing.assert_array_equal(own.train, theirs[0])


def test_rare_classes_are_spread_as_far_as_they_go():
    y = np.repeat([0, 1, 2, 3], [1, 4, 33, 62])
    splits = SelectionProblem(planted(100)[0], y).splits
    counts = np.array([np.bincount(y[split.test], minlength=4) for split in splits])
    assert counts.sum(axis=0).tolist() == [1, 4, 33, 62]
    assert np.ptp(counts, axis=0).max() == 1
    assert counts.sum(axis=1).tolist() == [10] * 10


def test_a_short_table_gets_fewer_folds():
    with pytest.warns(Notice, match="23 rows, 4 folds are used instead of 10"):
        assert len(SelectionProblem(*planted(23)).splits) == 4


@pytest.mark.parametrize(
    ("cv", "cause"),
    [
        (1, "at least 2"),
        ("ten", "cv must be"),
        (2.5, "cv must be"),
        (iter(()), "no splits"),
        ([(np.arange(50), np.arange(50, 200))], "does not fit this table"),
        ([(np.arange(3), np.arange(3, 9))], "trains on 3"),
        ([(np.arange(30), [])], "no test rows"),
        (KFold(500), "n_splits=500"),
    ],
)
def test_unusable_folds_are_refused(cv, cause):
    with pytest.raises(ValueError, match=cause):
        SelectionProblem(*planted(), cv=cv)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="Too few rows: the table has 9"):
        SelectionProblem(*planted(9))


@pytest.mark.parametrize("as_generator", [False, True])
def test_the_users_splits_are_drawn_once(as_generator):
    X, y = samples.planted(60, 3)

    def shuffling():
        return KFold(3, shuffle=True, random_state=np.random.RandomState(1))

    given = shuffling().split(X) if as_generator else shuffling()
    found, expected = (
        ParetoSelector(cv=cv, pick="best").fit(X, y) for cv in (given, list(shuffling().split(X)))
    )
    assert found.front_.equals(expected.front_)
