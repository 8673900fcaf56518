"""The models of `fit` on held-out rows of real tables, beside the peers and the last release.

The peers take most of the time. With BENCHMARK_CACHE set to a folder, a second run reuses their figures.
"""

import os
import warnings

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from peers import Peers, judge

import common
import judging
import last_release
import tables

N_SPLITS, SIZES, OURS = 10, (5, 10), "featurefront"
KINDS = {"Classes, AUC": tables.CLASSES, "Numbers, R²": tables.NUMBERS}


def of_peers(name, seed):
    warnings.simplefilter("ignore")
    train, test = tables.split(name, seed)
    if tables.kind(name) == "classes":
        classes = np.unique(train.y)
        test = tables.Table(*(part[test.y.isin(classes)] for part in test[:2]))
        y, truth = np.searchsorted(classes, train.y), np.searchsorted(classes, test.y)
    else:
        classes, y, truth = [], train.y.to_numpy(float), test.y.to_numpy(float)
    found = Peers(train.X, y, test.X, len(classes)).predictions(SIZES)
    return [{"method": peer, "size": size, "score": judge(truth, own)[0]} for peer, size, own in found]


def count_turns(formula):
    """Of the curves of a model with one score. A step of under a hundredth of a curve's range is none."""
    count = 0
    for term in formula["terms"]:
        if term.get("feature") and term["knots"] and len(term["values"]) == 1:
            steps = np.diff(values := term["values"][0])
            count += np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > np.ptp(values) / 100])))
    return count


def of_ours(name, seed, method):
    model, _, test = judging.fitted(name, seed)

    def row(size):
        predicted, y = judging.predicted(model, test.X), test.y
        if tables.kind(name) == "classes":
            score = judge(np.searchsorted(model.classes_, y), predicted.to_numpy())[0]
        else:
            score = judging.score(y, predicted)
        formula = model.model_.formula
        figures = {"features": len(model.features_), "pairs": len(formula["terms"]) - len(model.features_)}
        return {"method": method, "size": size, "score": score, "turns": count_turns(formula), **figures}

    if method == OURS:
        model.choose(gap_price=0)
    rows = [row("default")]
    for size in SIZES:
        model.choose("best", max_features=size)
        rows.append(row(size))
    return rows


def table_of(tasks, found):
    return pd.DataFrame(
        [{"table": task[0], **row} for task, rows in zip(tasks, found, strict=True) for row in rows]
    )


def compare(scores, title, halves):
    columns = {
        f"{size} features, {half}": scores.loc[names].xs(size, level="size").unstack().mean()
        for size in SIZES
        for half, names in zip(("development", "other"), halves, strict=True)
    }
    table = pd.DataFrame(columns)
    counts = " and ".join(str(len(names)) for names in halves)
    order = table.mean(axis=1).sort_values(ascending=False).index
    common.print_frame(f"{title}: the mean of {counts} tables.", table.loc[order])


def by_table(means):
    scores, columns = means["score"].unstack(["method", "size"]), {}
    for size in SIZES:
        own = scores.xs(size, axis=1, level="size")
        columns[f"{size}: now"], columns[f"{size}: {last_release.NAME}"] = own[OURS], own[last_release.NAME]
        columns[f"{size}: best peer"] = own.drop(columns=[OURS, last_release.NAME]).max(axis=1)
    default = means.xs((OURS, "default"), level=[1, 2])
    columns |= {"Default": default["score"], "LightGBM, all columns": scores["LightGBM", "all"]}
    table = pd.DataFrame(columns)
    for title, halves in {**KINDS, "Survival, C": (tables.SURVIVAL, ())}.items():
        table.loc[f"**{title}**"] = table.loc[[*halves[0], *halves[1]]].mean()
    table = table.map("{:.3f}".format).assign(
        **{f"Its {name}": default[name].map("{:.1f}".format) for name in ("features", "pairs")}
    )
    title = "By table, at 5 and 10 features, and the default with `gap_price=0`; last, the means:"
    common.print_frame(title, table.replace("nan", "").fillna(""))


def main():
    names = [name for halves in KINDS.values() for half in halves for name in half]
    tasks = [(name, seed) for seed in range(N_SPLITS) for name in names]
    cached = Memory(os.environ.get("BENCHMARK_CACHE"), verbose=0).cache
    rows = [table_of(tasks, Parallel(-1)(delayed(cached(of_peers))(*task) for task in tasks))]
    tasks += [(name, seed) for seed in range(N_SPLITS) for name in tables.SURVIVAL]
    before = [(*task, last_release.NAME) for task in tasks]
    rows.append(table_of(tasks, cached(last_release.under_the_release)("models", "of_ours", before)))
    rows.append(table_of(tasks, Parallel(-1)(delayed(of_ours)(*task, OURS) for task in tasks)))
    means = pd.concat(rows).groupby(["table", "method", "size"], sort=False).mean()
    for title, halves in KINDS.items():
        compare(means["score"], title, halves)
    by_table(means)
    turns = means["turns"].xs(SIZES[-1], level="size").unstack()[[last_release.NAME, OURS]].sum()
    print(
        f"\nThe curves of the models of {SIZES[-1]} features turn {turns[OURS]:.0f} times, summed over the "
        f"tables. In {last_release.NAME} they turned {turns[last_release.NAME]:.0f} times."
    )


if __name__ == "__main__":
    from models import main  # so that the cache and the workers know its functions by this module's name

    main()
