"""Synthetic tables, and plain twins of the problem's definitions."""

import itertools

import numpy as np
import pandas as pd

from featurefront import ParetoClassifier, ParetoRegressor, ParetoSurvival, read_table
from featurefront.findings.notices import noticing

import twins

PAPER_FILES = {
    "processed.va.data": -1,
    "processed.hungarian.data": -1,
    "hepatitis.data": 0,
    "primary-tumor.data": 0,
    "processed.switzerland.data": -1,
    "arrhythmia.data": -1,
}


def paper_table(data_folder, name):
    table = read_table(data_folder / "paper" / name)
    y = table.pop(table.columns[PAPER_FILES[name]])
    return table, y


def planted(n_rows=120, n_features=6, gaps=0.1, seed=0):
    """The class depends on the columns f0 and f1; the others have gaps."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, n_features))).add_prefix("f")
    y = (X.iloc[:, :2].sum(axis=1) > 0).to_numpy(int)
    X.iloc[:, 2:] = X.iloc[:, 2:].mask(rng.random((n_rows, max(0, n_features - 2))) < gaps)
    return X, y


def all_masks(n_features):
    return np.array(list(itertools.product([False, True], repeat=n_features))[1:])


def plainly_prepared(X, training=None):
    """A matrix with a column for each number or level, learned from the `training` rows."""
    training = X if training is None else training
    parts = []
    for name in X:
        if X[name].dtype.kind in "iuf":
            low, span = training[name].min(), training[name].max() - training[name].min()
            part, seen = ((side[[name]] - low) / (span if span > 0 else np.inf) for side in (X, training))
        else:
            levels = pd.concat([training[name], X[name]]).dropna().unique()
            part, seen = (_one_hot(side[name], levels) for side in (X, training))
        parts.append(part.fillna(seen.mean()).fillna(0).to_numpy(float))
    return np.hstack(parts)


def _one_hot(column, levels):
    return pd.DataFrame(
        {level: (column == level).astype(float).mask(column.isna()) / 2**0.5 for level in levels}
    )


def plain_error(X, y, splits, k=5):
    matrix = plainly_prepared(X)
    classes, labels = np.unique(y, return_inverse=True)
    accuracies = [
        np.mean(twins.predict(matrix[train], labels[train], matrix[test], len(classes), k) == labels[test])
        for train, test in splits
    ]
    return 1 - np.mean(accuracies)


def plain_front(points):
    points = {tuple(point) for point in np.round(points, 10).tolist()}
    return {
        point
        for point in points
        if not any(other != point and all(np.less_equal(other, point)) for other in points)
    }


def points_of(front, objectives=("error", "n_features", "missing")):
    return {tuple(point) for point in np.round(front[list(objectives)].to_numpy(float), 10).tolist()}


def graded(n_rows=300, task="classes", seed=0):
    """`a`, `b` and `ward` (text) predict, `b` has gaps, and `n0` to `n2` are noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 5)).round(3), columns=["a", "b", "n0", "n1", "n2"])
    X.insert(2, "ward", rng.choice(["east", "north", "west"], n_rows))
    y = (2.5 * X["a"] + 2 * X["b"] + 3 * (X["ward"] == "east") - 1 + rng.logistic(size=n_rows)).round(3)
    X["b"] = X["b"].mask(rng.random(n_rows) < 0.15)
    return X, (y if task == "numbers" else y.gt(0).map({True: "ill", False: "well"})).rename("y")


def cohort(n_rows=200, seed=0, step=None):
    """`a` and `b` change the hazard, and `noise` does not. Times are tied at multiples of `step`, from 0."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(-1.5, 1.5, (n_rows, 3)).round(3), columns=["a", "b", "noise"])
    death, end = rng.exponential(10 * np.exp(0.7 * X["b"] - X["a"])), rng.uniform(0, 40, n_rows)
    time = np.minimum(death, end)
    return X, pd.DataFrame({"time": time // step * step if step else time, "event": death <= end})


def correlated(n_rows=2000, task="numbers", gaps=0.0, seed=0):
    """`a`, `b` and `c` are normal, with a correlation of 0.7. `ward` goes with `a`, and `d` has codes."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.multivariate_normal(np.zeros(3), 0.3 * np.eye(3) + 0.7, n_rows), columns=list("abc"))
    score = 1.5 * X["a"] + X["b"] - 0.5 * X["c"]
    X["ward"] = np.array(["east", "north", "west"])[
        np.digitize(X["a"] + rng.normal(size=n_rows), [-0.6, 0.6])
    ]
    X["d"] = rng.choice([*range(40), *[-7] * 5, *[-8] * 5], n_rows)
    score += (X["ward"] == "north") + X["d"].map({-7: 1.0, -8: -1.0}).fillna(X["d"] / 40 - 0.5)
    X = X.mask((rng.random(X.shape) < gaps) & (X.columns != "a"))
    return X, outcome_of(score, task, rng)


def outcome_of(score, task, rng):
    """Of a score on the scale of log odds: "numbers", "counts", "two" or "more" classes, or "survival"."""
    if task == "survival":
        death, end = rng.exponential(10 * np.exp(-score / 2)), rng.uniform(0, 40, len(score))
        return pd.DataFrame({"time": np.minimum(death, end), "event": death <= end})
    if task == "counts":
        return pd.Series(rng.poisson(np.exp(1 + score / 4)), name="y")
    y = (score + rng.logistic(size=len(score))).rename("y")
    return {"numbers": y, "two": y > 0, "more": pd.cut(y, [-np.inf, -1, 1, np.inf], labels=list("pqr"))}[task]


def predictor(task, **options):
    """For a task of `outcome_of`."""
    kinds = {"numbers": ParetoRegressor, "counts": ParetoRegressor, "survival": ParetoSurvival}
    return kinds.get(task, ParetoClassifier)(**options)


def fitted(task, X, y, roles=None, **options):
    with noticing(silent=True):
        return predictor(task, **options).fit(X, y, **roles or {})


def paired(n_rows=1500, task="numbers", gaps=0.0, seed=0):
    """`a` acts with `b` and with `ward`. `c` goes with `b`, and acts alone."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc")).round(3)
    X["c"] = (0.8 * X["b"] + 0.6 * X["c"]).round(3)
    X["ward"] = rng.choice(["east", "north", "west"], n_rows)
    score = X["a"] * (1.5 * X["b"] + 3 * (X["ward"] == "north")) + X["c"]
    return X.mask(rng.random(X.shape) < gaps), outcome_of(score, task, rng)


def with_causes(n_rows=1500, seed=0, enters_late=False, gaps=0.0):
    """`marker` raises the hazard of the event, and `age` only that of a competing one. Both are constant."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"marker": rng.normal(size=n_rows), "age": rng.uniform(40, 90, n_rows)}).round(2)
    X["noise"] = rng.normal(size=n_rows)
    entry = rng.uniform(-4, 8, n_rows).clip(0).round(1) * enters_late
    waits = rng.exponential(1 / np.array([*hazards_of(X), np.full(n_rows, 0.04)]))
    y = pd.DataFrame({"time": entry + waits.min(axis=0), "event": (waits.argmin(axis=0) + 1) % 3})
    return X.mask(rng.random(X.shape) < gaps), y.assign(entry=entry) if enters_late else y


def hazards_of(X):
    return 0.06 * np.exp(0.7 * X["marker"].to_numpy()), 0.05 * np.exp((X["age"].to_numpy() - 65) / 10)


def true_incidence(X, span):
    own, other = hazards_of(X)
    return own / (own + other) * -np.expm1(-(own + other) * span)
