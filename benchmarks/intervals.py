"""Whether the estimate of `fit` can be trusted: under a known truth, on noise, and on real tables."""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special  # a bare ufunc cannot be sent to a worker
from scipy.signal import lfilter

from featurefront import ParetoClassifier, ParetoRegressor, ParetoSelector, ParetoSurvival, assess
from featurefront.metrics.catalog import evaluation_of
from featurefront.workflow import reruns

import common
import tables

N_RUNS, N_SPLITS = 100, 2
FIRST_SEED = 1000  # the intervals' widths were set with seeds below 1,000
KINDS = {"classes": ParetoClassifier, "numbers": ParetoRegressor, "survival": ParetoSurvival}
CASES = [
    (kind, n_rows, share, "")
    for kind in ("classes", "survival")
    for n_rows, share in ((100, 0.5), (400, 0.05), (400, 0.25), (2000, 0.05))
]
CASES += [("numbers", n_rows, None, "") for n_rows in (100, 400, 2000)]
CASES += [
    (kind, 400, share, design)
    for design in ("groups", "weights", "order", "pairs")
    for kind, share in (("classes", 0.25), ("numbers", None))
]
CASES += [("survival", 400, 0.25, "competing events")]


def lighten():
    """Leaves out the parts of an estimate that bear on no figure here."""
    warnings.simplefilter("ignore")
    reruns.SIZES = reruns._SHARES_OF_INCOMPLETE_ROWS = ()
    reruns._rivals = lambda setting, split, problem, model: {
        "no_features": evaluation_of(problem.data.target).blind_predictions(len(split.test))
    }


def noise(rng, shape, design):
    """Standard normal. Half of its variance is shared by a group of four, or it drifts from row to row."""
    own = rng.normal(size=shape)
    if design == "groups":
        return (own + rng.normal(size=shape)[np.arange(len(own)) // 4]) / np.sqrt(2)
    return lfilter([np.sqrt(1 - 0.7**2)], [1, -0.7], own, axis=0) if design == "order" else own


def synthetic(rng, kind, n_rows, share, design="", signal=1.0):
    """Four of twelve columns matter, one of them through a bend, and one has gaps."""
    X = noise(rng, (n_rows, 12), design)
    score = signal * (X[:, :3] @ (0.8, 0.5, 0.3) + 0.6 * (np.abs(X[:, 3]) - 0.8))
    score += 0.8 * X[:, 0] * X[:, 2] * (design == "pairs")
    X[rng.random(n_rows) < 0.15, 1] = np.nan
    if kind == "numbers":
        return X, score + noise(rng, n_rows, design)
    if kind == "classes":
        risks = special.expit(score + {0.5: 0, 0.25: -1.35, 0.05: -3.4}[share])
        return X, special.ndtr(noise(rng, n_rows, design)) < risks
    time = rng.exponential(np.exp(-score))
    end = rng.uniform(0.2, 1, n_rows) * {0.5: 1.2, 0.25: 0.38, 0.05: 0.053}[share]
    other = (
        rng.exponential(np.exp(-0.5 * X[:, 0] - 0.5 * X[:, 4])) if design == "competing events" else np.inf
    )
    first = np.minimum(np.minimum(time, end), other)
    return X, pd.DataFrame({"time": first, "event": (first == time) + 2 * (first == other)})


def study(rng, kind, n_rows, share, design):
    """A table, and the arguments that tell of its design.

    Weights undo a threefold sampling of high outcomes.
    """
    if design != "weights":
        roles = {"groups": {"groups": np.arange(n_rows) // 4}, "order": {"order": np.arange(n_rows)}}
        return *synthetic(rng, kind, n_rows, share, design), roles.get(design, {})
    X, y = synthetic(rng, kind, 20 * n_rows, share)
    chances = np.where(y > 0.5, 3.0, 1.0)
    rows = rng.choice(len(y), n_rows, False, chances / chances.sum())
    return X[rows], y[rows], {"sample_weight": 1 / chances[rows]}


def measured(model, X, y):
    target = model.model_.target.of_new_rows(y, len(X))
    measures = evaluation_of(target).measures(
        evaluation_of(target).predictions(model.model_, X), np.zeros(len(X), int)
    )
    return {name: measure(np.ones((1, len(X))))[0] for name, measure in measures.items()}


def covered(kind, n_rows, share, design, seed):
    """The truth is the final model's value on 30,000 further rows."""
    lighten()
    rng = np.random.default_rng([seed, n_rows, len(kind), int(100 * (share or 0))])
    X, y, roles = study(rng, kind, n_rows, share, design)
    own = {"event_of_interest": 1} if design == "competing events" else {}
    model = KINDS[kind](random_state=seed, **own).fit(X, y, **roles)
    truth = measured(model, *synthetic(rng, kind, 30_000, share, design))
    case = f"{kind.capitalize()}, {n_rows:,} rows" + (f", {share:.0%} events" if share else "")
    case += f", {design}" if design else ""
    metrics = assess(model, X, y, **roles).metrics
    return [
        {"case": case, "kind": kind, "metric": name, "truth": truth[name], **each}
        for name, each in metrics.items()
    ]


def beats_on_noise(door, seed):
    lighten()
    X, y = synthetic(np.random.default_rng(seed), "classes", 100, 0.5, signal=0)
    procedure = (
        ParetoClassifier()
        if door == "fit"
        else ParetoSelector(max_evaluations=200, pick="one_se", random_state=seed)
    )
    estimate = assess(procedure, X, y)
    return estimate.beats("majority") or estimate.beats("all_features")


def on_a_real_table(name, seed):
    lighten()
    train, test = tables.split(name, seed)
    model = (ParetoSurvival if name in tables.SURVIVAL else ParetoClassifier)().fit(
        train.X, train.y, groups=train.groups
    )
    (main, estimate), *_ = assess(model, *train).metrics.items()
    is_known = np.ones(len(test.y), bool) if name in tables.SURVIVAL else test.y.isin(train.y).to_numpy()
    return estimate["value"], measured(model, test.X[is_known], test.y[is_known])[main]


def coverage():
    seeds = range(FIRST_SEED, FIRST_SEED + N_RUNS)
    runs = Parallel(-1)(delayed(covered)(*case, seed) for case in CASES for seed in seeds)
    rows = pd.DataFrame([row for each in runs for row in each])
    if sys.argv[1:]:
        rows.to_csv(sys.argv[1], index=False)
    rows["Covered"], rows["Width"] = (
        rows["truth"].between(rows["low"], rows["high"]),
        rows["high"] - rows["low"],
    )
    misses = (rows["value"] - rows["truth"]).abs()
    rows["Narrowest width that covers 95%"] = 2 * misses.groupby([rows["case"], rows["metric"]]).transform(
        "quantile", 0.95
    )
    main, figures = rows["metric"].isin(["auc", "r2", "concordance"]), list(rows)[-3:]
    common.print_frame(
        f"The main metric, in {N_RUNS} runs a case:",
        rows[main].groupby("case", sort=False)[figures].mean(),
        2,
    )
    by_metric = rows.groupby(rows["kind"] + ": `" + rows["metric"] + "`", sort=False)
    common.print_frame(
        "Every metric, over all cases (widths are medians):",
        by_metric.agg({"Covered": "mean", "Width": "median", figures[2]: "median"}),
        2,
    )


def main():
    coverage()
    for door in ("fit", "select"):
        count = sum(Parallel(-1)(delayed(beats_on_noise)(door, FIRST_SEED + run) for run in range(100)))
        print(f"\nOn pure noise, `{door}` says that it beats a baseline in {count} of 100 runs.")
    names = [*tables.CLASSES[0], *tables.CLASSES[1], *tables.SURVIVAL]
    estimate, held_out = np.mean(
        Parallel(-1)(delayed(on_a_real_table)(name, seed) for name in names for seed in range(N_SPLITS)),
        axis=0,
    )
    print(
        f"\nOver {len(names)} tables and {N_SPLITS} splits, the mean estimate of the AUC or C is "
        f"{estimate:.3f}, and held-out rows give {held_out:.3f}."
    )


if __name__ == "__main__":
    main()
