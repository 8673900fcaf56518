"""The held-out error of each pick, beside all columns, SelectKBest and forward selection."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_selection import f_classif

from featurefront import Notice, ParetoSelector, SelectionProblem

import common
import tables

N_SPLITS = 10
REAL = sorted(set(tables.NAMES) - {"madelon"})
DEVELOPMENT = [name for name in REAL if name in (*tables.WITH_GAPS[0], "colon", "warppie")]
HALVES = {"development": DEVELOPMENT, "other": sorted(set(REAL) - set(DEVELOPMENT)), "all": REAL}
RIVALS = ["auto", "best", "k_best", "k_best_cv", "forward", "all"]


def k_best(problem):
    """SelectKBest's ranking, with a category as good as its best level; at its default k, and the best."""
    matrix, features = problem.trainer.preparation.matrix(problem.data.frame)
    with warnings.catch_warnings(action="ignore"):
        strengths = np.nan_to_num(f_classif(matrix, problem.data.target.labels)[0])
    scores = np.full(len(problem.feature_names), -1.0)
    np.maximum.at(scores, features, strengths)
    ranks = np.argsort(np.argsort(-scores, kind="stable"))
    masks = (ranks < np.array([[1, 2, 3, 5, 10, 15, 20, 30, 50, 100]]).T) & problem.constraints.usable
    return {"k_best": masks[4], "k_best_cv": masks[problem.evaluate(masks)[:, 0].argmin()]}


def try_split(name, seed):
    warnings.simplefilter("ignore", Notice)
    train, test = tables.split(name, seed)
    problem = SelectionProblem(train.X, train.y, random_state=seed, groups=train.groups)
    selector = ParetoSelector(gap_price=0, random_state=seed).fit(*train)
    masks = {
        rule: selector.choose(rule).get_support() for rule in ("auto", "stable", "one_se", "knee", "best")
    }
    masks["forward"] = (
        ParetoSelector(algorithm="forward", max_features=50, pick="best", random_state=seed)
        .fit(*train)
        .get_support()
    )
    masks |= {**k_best(problem), "all": problem.constraints.usable}
    stack = np.array(list(masks.values()))
    figures = {
        "error": problem.held_out_errors(test.X, test.y, stack),
        "claimed": problem.evaluate(stack)[:, 0],
    }
    return pd.DataFrame(
        {
            "table": name,
            "pick": list(masks),
            "size": stack.sum(axis=1),
            "share": stack.mean(axis=1),
            **figures,
        }
    )


def summarise(runs, names):
    means = runs[runs["table"].isin(names)].pivot_table(
        ["error", "share", "claimed"], "table", "pick", sort=False
    )
    changes = means["error"].sub(means["error"]["all"], axis=0)
    return (
        pd.DataFrame(
            {
                "search score": means["claimed"].mean(),
                "held-out error": means["error"].mean(),
                "against all, mean": changes.mean().map("{:+.3f}".format),
                "against all, median": changes.median().map("{:+.3f}".format),
                "median share of columns": means["share"].median().map("{:.0%}".format),
                "mean rank": means["error"][RIVALS].round(9).rank(axis=1).mean().map("{:.2f}".format),
            }
        )
        .loc[runs["pick"].unique()]
        .fillna("")
    )


def main():
    tasks = [delayed(try_split)(name, seed) for name in tables.NAMES for seed in range(N_SPLITS)]
    runs = pd.concat(Parallel(-1)(tasks))
    for half, names in HALVES.items():
        title = f"All {len(names)} tables:" if half == "all" else f"The {half} half ({', '.join(names)}):"
        common.print_frame(title, summarise(runs, names).loc[slice(None) if half == "all" else RIVALS])
    errors = runs.pivot_table("error", "table", "pick", sort=False)[RIVALS]
    errors["size of auto"] = runs[runs["pick"] == "auto"].groupby("table")["size"].mean().map("{:.1f}".format)
    common.print_frame("Held-out error by table; the synthetic madelon is in no mean above:", errors)


if __name__ == "__main__":
    main()
