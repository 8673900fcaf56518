"""A mistyped label is no class."""

import numpy as np
import pandas as pd
import pytest

from featurefront import Notice, ParetoClassifier, assess

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(300, 2)), columns=["dose", "age"])
SIGNAL = X["dose"] + rng.normal(0, 0.4, 300)
y = pd.Series(np.where(SIGNAL > 0, "yes", "no"), name="relapse")


def test_strays_beside_two_classes_change_nothing_but_their_own_rows():
    typed = y.mask(y.index == 7, "yse").mask(y.index == 90, "see notes")
    with pytest.warns(Notice, match="Left out 2 rows .* 'see notes', 'yse'"):
        model = ParetoClassifier(cutoff=0.3).fit(X, typed)
    clean = X.drop([7, 90]), y.drop([7, 90])
    np.testing.assert_array_equal(model.predict_proba(X), ParetoClassifier().fit(*clean).predict_proba(X))
    estimate = assess(model, X, typed)
    assert estimate.metrics == assess(ParetoClassifier(cutoff=0.3), *clean).metrics
    assert sorted(estimate.predictions["row"]) == clean[0].index.tolist()


def test_among_more_classes_they_are_named_and_stay():
    three = pd.Series(np.digitize(SIGNAL, [-0.5, 0.5])).mask(y.index == 7, 11)
    with pytest.warns(Notice, match="'11' can hardly be learned from 1 row"):
        assert ParetoClassifier().fit(X, three).classes_.tolist() == [0, 1, 2, 11]


@pytest.mark.parametrize(("table", "n_rare"), [(X, 6), (X.to_numpy(), 1)], ids=["a small class", "an array"])
def test_what_stays_a_class(table, n_rare):
    assert ParetoClassifier().fit(table, y.mask(y.index < n_rare, "maybe")).classes_.tolist() == [
        "maybe",
        "no",
        "yes",
    ]
