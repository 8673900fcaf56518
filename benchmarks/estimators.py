"""The search for a user's own trees, beside RFECV, Boruta and elimination by gain, with the same folds."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier, LGBMRegressor
from peers import judge
from scipy.stats import binom
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFE, RFECV
from sklearn.model_selection import KFold

from featurefront import ParetoSelector

import common
import tables

NAMES = ("arrhythmia", "secom", "bank", "ames", "madelon", "pcos", "sonar", "horse-colic", "nhefs")
SIZES, N_SPLITS, N_TREES = (5, 10, 20), 5, 40


def trees(kind, is_number):
    if kind == "LightGBM":
        options = {
            "n_estimators": N_TREES,
            "num_leaves": 12,
            "max_bin": 63,
            "importance_type": "gain",
            "verbose": -1,
        }
        return (LGBMRegressor if is_number else LGBMClassifier)(**options, n_jobs=1, random_state=0)
    forest = RandomForestRegressor if is_number else RandomForestClassifier
    return forest(N_TREES, min_samples_leaf=3, max_features="sqrt", random_state=0)


def boruta(estimator, X, y):
    """The columns by how often they beat the best shuffled column, and then by their importance."""
    rng, (hits, worth), open_ = np.random.default_rng(0), np.zeros((2, X.shape[1])), np.arange(X.shape[1])
    for turn in range(1, 21):
        own, shadows = np.split(
            clone(estimator)
            .fit(np.hstack([X[:, open_], rng.permuted(X[:, open_], axis=0)]), y)
            .feature_importances_,
            2,
        )
        hits[open_] += own > shadows.max()
        worth[open_] += own / own.sum()
        is_open = binom.cdf(hits[open_], turn, 0.5) >= 0.01
        open_ = open_[is_open] if is_open.sum() >= 5 else open_
    return np.lexsort((-worth, -hits))


def trial(name, kind, seed):
    """All get the same matrix: numbers and the codes of levels, with a gap below all values."""
    warnings.simplefilter("ignore")
    (train, y, _), (test, truth, _) = tables.split(name, seed)
    is_number, both = name in ("ames", "nhefs"), pd.concat([train, test], ignore_index=True)
    if name == "arrhythmia":  # normal or not, since boosting would grow trees for each of 13 classes
        y, truth = y != 1, truth != 1
    y, truth = (
        np.asarray(each, float) if is_number else np.searchsorted(sorted(set(y)), each) for each in (y, truth)
    )
    gaps = both.isna().to_numpy()
    matrix = np.column_stack(
        [each if each.dtype.kind in "iuf" else pd.factorize(each)[0] for _, each in both.items()]
    )
    X, unseen = np.split(np.where(gaps, np.nanmin(matrix, axis=0) - 1, matrix), [len(y)])
    X, unseen = np.nan_to_num(X), np.nan_to_num(unseen)
    estimator, folds = trees(kind, is_number), KFold(5, shuffle=True, random_state=0)
    scoring, step = "r2" if is_number else "neg_brier_score", max(1, X.shape[1] // 25)
    costs = np.random.default_rng(0).lognormal(size=X.shape[1]).round(2)

    def row(method, size, columns):
        fitted = clone(estimator).fit(X[:, columns], y)
        score = judge(truth, (fitted.predict if is_number else fitted.predict_proba)(unseen[:, columns]))[0]
        return {
            "table": name,
            "trees": kind,
            "seed": seed,
            "method": method,
            "size": size,
            "score": score,
            "cost": costs[columns].sum(),
        }

    start = time.process_time()
    options = {"objectives": ("error", "n_features", "cost"), "costs": costs, "scoring": scoring, "cv": folds}
    selector = ParetoSelector(estimator, **options, pick="best", random_state=0).fit(X, y)
    seconds = [time.process_time() - start]
    if not seed:
        RFECV(estimator, step=step, cv=folds, scoring=scoring).fit(X, y)
        seconds.append(time.process_time() - start - seconds[0])
    first = (
        RFE(estimator, n_features_to_select=min(X.shape[1], 20), step=step)
        .fit(X, y)
        .get_support(indices=True)
    )
    orders = {
        "RFECV's ranking": first[
            np.argsort(RFE(estimator, n_features_to_select=5).fit(X[:, first], y).ranking_, kind="stable")
        ],
        "Boruta": boruta(estimator, X, y),
    }
    left, rows = np.arange(X.shape[1]), []
    for size in SIZES[::-1]:
        while len(left) > size:
            left = left[
                np.argsort(-clone(estimator).fit(X[:, left], y).feature_importances_)[
                    : max(size, int(0.8 * len(left)))
                ]
            ]
        rows += [
            row("Elimination by gain", size, left),
            *(row(method, size, order[:size]) for method, order in orders.items()),
        ]
        rows.append(row("featurefront", size, selector.choose("best", max_features=size).get_support()))
    limit = (
        2
        / 3
        * next(each["cost"] for each in rows if (each["method"], each["size"]) == ("Elimination by gain", 10))
    )
    if (selector.front_["cost"] <= limit).any():
        rows.append(row("featurefront", "cheaper", selector.choose("best", max_cost=limit).get_support()))
    return rows, [name, kind, *seconds] if not seed else None


def main():
    trials = Parallel(-1, verbose=3)(
        delayed(trial)(name, kind, seed)
        for seed in range(N_SPLITS)
        for name in NAMES
        for kind in ("LightGBM", "Random forest")
    )
    rows = pd.DataFrame([row for each, _ in trials for row in each])
    if sys.argv[1:]:
        rows.to_csv(sys.argv[1], index=False)
    for kind, own in rows.groupby("trees"):
        means = own[own["size"] != "cheaper"].pivot_table("score", "method", "size").add_suffix(" features")
        common.print_frame(f"{kind}: mean held-out AUC or R².", means)
        pair = own[
            (own["size"] == "cheaper") | ((own["method"] == "Elimination by gain") & (own["size"] == 10))
        ]
        pair = pair.pivot_table(["score", "cost"], ["table", "seed"], "method").dropna().mean()
        print(
            "\nWithin two thirds of the cost of elimination's ten features, we reach "
            f"{pair['score', 'featurefront']:.3f} at a cost of {pair['cost', 'featurefront']:.1f}, against "
            f"{pair['score', 'Elimination by gain']:.3f} at {pair['cost', 'Elimination by gain']:.1f}."
        )
    times = (
        pd.DataFrame([each for _, each in trials if each], columns=["table", "trees", "ours", "RFECV"])
        .set_index(["table", "trees"])
        .unstack()
    )
    times.columns = [f"{kind}, {method}" for method, kind in times.columns]
    common.print_frame("Seconds of one core:", times.sort_index(axis=1), digits=1)


if __name__ == "__main__":
    main()
