"""Predicting held-out rows with a column blank: the stand-ins beside other ways, and the ranges."""

import lightgbm
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import common
import judging
import tables

N_SPLITS, MOST_DECIDED_ROWS = 10, 1500
NAMES = [
    *tables.WITH_GAPS[0],
    *tables.WITH_GAPS[1],
    "meats",
    "diamonds",
    "hitters",
    "student",
    "whas500",
    "gbsg",
]
WIDENINGS = (1, 1.25, 1.5, 2, 3, 5)


def blank(X, name):
    return X.assign(**{name: X[name].where(np.zeros(len(X), bool))})


def mean_filled(train, X, name):
    return X.assign(
        **{name: train[name].mean() if train[name].dtype.kind in "iuf" else train[name].mode()[0]}
    )


def imputed(train, X, name):
    """Levels are imputed as their indicators, and the largest is taken."""
    both = pd.concat([train, blank(X, name)], ignore_index=True)
    parts = {
        column: own.to_frame()
        if own.dtype.kind in "iuf"
        else pd.get_dummies(own, dtype=float).mask(own.isna(), axis=0)
        for column, own in both.items()
    }
    wide = pd.concat(parts, axis=1)
    imputer = IterativeImputer(
        max_iter=5, n_nearest_features=40, skip_complete=False, random_state=0, keep_empty_features=True
    )
    imputer.fit(wide.to_numpy(float)[: min(len(train), 2000)])
    own = pd.DataFrame(imputer.transform(wide.to_numpy(float)[len(train) :]), X.index, wide.columns)[name]
    return X.assign(**{name: own[name] if train[name].dtype.kind in "iuf" else own.idxmax(axis=1)})


def boosted(kind, train, y):
    """LightGBM on the same columns, which takes the gaps itself. It has no model of survival."""
    levels = {
        name: pd.CategoricalDtype(own.dropna().unique())
        for name, own in train.items()
        if own.dtype.kind not in "iuf"
    }

    def coded(X):
        return X.astype(levels).set_axis(range(X.shape[1]), axis=1)

    settings = {
        "n_estimators": 150,
        "learning_rate": 0.05,
        "num_leaves": 8,
        "min_child_samples": 10,
        "verbose": -1,
        "n_jobs": 1,
    }
    if kind == "regression":
        model = lightgbm.LGBMRegressor(**settings).fit(coded(train), y)
        return lambda X: model.predict(coded(X))
    model = lightgbm.LGBMClassifier(**settings).fit(coded(train), y)
    return lambda X: pd.DataFrame(model.predict_proba(coded(X)), columns=model.classes_)


def coverage(model, X, blanked):
    """Of the complete rows' own predictions."""
    complete = X.notna().all(axis=1).to_numpy()
    model.model_.profile, additive = None, model.model_.additive
    top, ranges = additive.outputs(blanked).argmax(axis=0), model.predict_range(blanked)
    full = additive.outputs(X)[top, np.arange(len(X))]
    return ((ranges["low"] <= full) & (full <= ranges["high"]))[complete].mean()


def trial(name, seed):
    model, train, test = judging.fitted(name, seed, min_features=3)
    kind, features, rows = tables.kind(name), model.features_, []
    seen, X = train.X[features], test.X[features]
    trees = kind != "survival" and boosted(kind, seen, train.y)
    strongest = [term.name for term in model.model_.additive.strongest_first() if len(term.inputs) == 1][:3]
    at_random = X.mask(np.random.default_rng(seed).random(X.shape) < 0.3)
    for column in strongest:
        predictions = {
            "Stand-ins, `without`": judging.predicted(model.without(column), X),
            "Stand-ins, left blank": judging.predicted(model, blank(X, column)),
            "Mean filling": judging.predicted(model, mean_filled(seen, X, column)),
            "Iterative imputation": judging.predicted(model, imputed(seen, X, column)),
        }
        if trees:
            predictions["LightGBM, left blank"] = trees(blank(X, column))
        own = {way: judging.score(test.y, each) for way, each in predictions.items()}
        own["slope"] = judging.slope(test.y, predictions["Stand-ins, `without`"])
        own["One strong column"] = coverage(model, X, blank(X, column))
        has_gaps = at_random.isna().any(axis=1)
        own["30% of the cells"] = coverage(model, X[has_gaps], at_random[has_gaps])
        rows.append(own | {"table": name, "metric": judging.METRICS[kind]})
    for row, column in zip(rows, strongest, strict=True):
        refitted = judging.predicted(model.choose(features=[each for each in features if each != column]), X)
        row |= {"Refitted": judging.score(test.y, refitted), "its slope": judging.slope(test.y, refitted)}
    return rows


def decided(model, X, cutoff, widening):
    """Each row's most needed value is measured until its range, widened in log odds, clears the cutoff."""
    X = X[X.notna().all(axis=1)].head(MOST_DECIDED_ROWS)
    is_measured = pd.DataFrame(False, X.index, X.columns)
    for _ in range(X.shape[1] + 1):
        known = X.where(is_measured)
        ranges, middle = model.predict_range(known), special.logit(model.predict_proba(known)[:, 1])
        low, high = (middle + widening * (special.logit(ranges[end]) - middle) for end in ("low", "high"))
        is_open = (low < special.logit(cutoff)) & (special.logit(cutoff) < high)
        for name in X:
            is_measured[name] |= is_open & (ranges["most_needed"] == name)
    agrees = (middle >= special.logit(cutoff)) == (model.predict_proba(X)[:, 1] >= cutoff)
    return agrees.mean(), 1 - is_measured.to_numpy().mean()


def saving(name, seed):
    """The least widening that keeps 99% of the training rows' decisions, judged on the test rows."""
    model, train, test = judging.fitted(name, seed, gaps="fill", min_features=3)
    model.model_.profile, cutoff = None, np.mean(train.y == model.classes_[1])
    if model.model_.additive.positive != 1:
        model = type(model)(**model.get_params() | {"positive": model.classes_[1]}).fit(
            train.X, train.y, groups=train.groups
        )
        model.model_.profile = None
    seen = train.X[model.features_]
    widening = next(
        (each for each in WIDENINGS if decided(model, seen, cutoff, each)[0] >= 0.99), WIDENINGS[-1]
    )
    agreement, unmeasured = decided(model, test.X[model.features_], cutoff, widening)
    return {"table": name, "agreement": agreement, "unmeasured": unmeasured, "widening": widening}


def main():
    trials = Parallel(-1)(delayed(trial)(name, seed) for name in NAMES for seed in range(N_SPLITS))
    by_table = pd.DataFrame([row for each in trials for row in each]).groupby(["metric", "table"]).mean()
    means = by_table.groupby("metric").mean()
    means.index += by_table.groupby("metric").size().map(", {} tables".format)
    ways = ["Refitted", *by_table.columns[by_table.columns.str.contains("Stand|fill|imput|Light")]]
    shown = means[ways].T.map(lambda value: "" if np.isnan(value) else f"{value:.3f}")
    slopes = by_table[["slope", "its slope"]].groupby("metric").median().T.map("{:.2f}".format)
    shown.loc["Calibration slope of `without`, median table"] = slopes.loc["slope"].to_numpy()
    shown.loc["And of the refitted model"] = slopes.loc["its slope"].to_numpy()
    common.print_frame("The mean held-out metric with one of the three strongest columns blank:", shown)
    covered = ["One strong column", "30% of the cells"]
    shown = pd.concat([means[covered], by_table[covered].agg(["mean", "min", "max"])]).T.map("{:.1%}".format)
    common.print_frame("How often the range holds the complete row's prediction:", shown.rename_axis("Blank"))

    names = [name for name in NAMES if tables.kind(name) == "classes" and tables.load(name).y.nunique() == 2]
    saved = pd.DataFrame(
        Parallel(-1)(delayed(saving)(name, seed) for name in names for seed in range(N_SPLITS))
    )
    saved = saved.groupby("table").mean()
    print(
        f"\nOver {len(names)} tables of two classes, {saved['unmeasured'].mean():.0%} of the values went "
        f"unmeasured ({saved['unmeasured'].min():.0%} to {saved['unmeasured'].max():.0%} by table), and "
        f"{saved['agreement'].mean():.1%} of the decisions stayed the same. The mean widening was "
        f"{saved['widening'].mean():.2f}."
    )


if __name__ == "__main__":
    main()
