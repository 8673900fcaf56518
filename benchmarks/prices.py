"""The default picks of `fit` and `select` on every real table with gaps, beside those of the last release."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from featurefront import ParetoSelector

import common
import judging
import last_release
import tables

N_SPLITS, MOST_SELECTED_ROWS = 10, 2000
HALVES = {"development": tables.WITH_GAPS[0], "other": tables.WITH_GAPS[1]}


def figures(X, features, score):
    return {"score": score, "features": len(features), "incomplete": X[features].isna().any(axis=1).mean()}


def of_fit(name, seed, features=None):
    """Also the figure of the model of the given `features`, which shows what its handling of gaps does."""
    model, _, test = judging.fitted(name, seed)
    found = figures(test.X, model.features_, judging.score(test.y, judging.predicted(model, test.X)))
    found["names"] = model.features_
    if features:
        model.choose(features=features)
    return found | {"same": judging.score(test.y, judging.predicted(model, test.X))}


def of_select(name, seed):
    warnings.simplefilter("ignore")
    train, test = tables.split(name, seed, MOST_SELECTED_ROWS)
    selector = ParetoSelector(random_state=seed).fit(*train)
    selector.model_.profile = None
    error = np.mean(selector.model_.predict(test.X) != test.y)
    return figures(test.X, list(selector.get_feature_names_out()), error)


def means(tasks, before, now):
    index = pd.Index([task[0] for task in tasks], name="table")
    sides = {last_release.NAME: pd.DataFrame(before, index), "now": pd.DataFrame(now, index)}
    return pd.concat(sides, axis=1).select_dtypes("number").groupby("table", sort=False).mean()


def show(title, metric, by_table, groups):
    rows = {f"{name} ({len(own)})": by_table.loc[own].mean() for name, own in groups.items()}
    table = pd.concat([pd.DataFrame(rows).T, by_table])
    formats = {
        "score": (metric, "{:.3f}"),
        "features": ("Features", "{:.1f}"),
        "incomplete": ("Incomplete rows", "{:.1%}"),
    }
    shown = {
        f"{heading}, {side}": table[side, figure].map(form.format)
        for figure, (heading, form) in formats.items()
        for side in (last_release.NAME, "now")
    }
    common.print_frame(title, pd.DataFrame(shown).rename_axis("Tables"))


def main():
    names = [name for half in HALVES.values() for name in half]
    tasks = [(name, seed) for name in names for seed in range(N_SPLITS)]
    before = last_release.under_the_release("prices", "of_fit", tasks)
    now = Parallel(-1)(delayed(of_fit)(*task, own["names"]) for task, own in zip(tasks, before, strict=True))
    by_table = means(tasks, before, now)
    show("`fit`:", "AUC, R² or C", by_table, {"all": names} | HALVES)
    same = by_table.xs("same", axis=1, level=1).mean()
    then, name = same[last_release.NAME], last_release.NAME
    print(f"\nWith the features of {name}'s picks, the mean is {then:.4f} then and {same['now']:.4f} now.")

    names = [name for name in names if tables.kind(name) == "classes"]
    tasks = [task for task in tasks if task[0] in names]
    before = last_release.under_the_release("prices", "of_select", tasks)
    now = Parallel(-1)(delayed(of_select)(*task) for task in tasks)
    halves = {half: [name for name in own if name in names] for half, own in HALVES.items()}
    show(
        "`select`:",
        "Error",
        means(tasks, before, now),
        {"all": names, **halves, "Xue et al.": list(tables.PAPER)},
    )


if __name__ == "__main__":
    main()
