"""Scores of five columns and 20 points on held-out rows, beside FasterRisk and our own curves.

FasterRisk gets the same rows, at most five columns, and as many lines as our score has. Its candidate lines
are each number's deciles, each level and each gap. Of a wide table it gets the 50 columns whose best line
goes most with the outcome. Times are the processor's, for the whole fit with its choice of columns.

FasterRisk takes most of the time. With BENCHMARK_CACHE set to a folder, a second run reuses its figures.
"""

import inspect
import os
import time
import warnings

import numpy as np
import pandas as pd
from fasterrisk import rounding
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
from joblib import Memory, Parallel, delayed
from sklearn.metrics import roc_auc_score

from featurefront import ParetoClassifier

import common
import judging
import tables

N_SPLITS, N_COLUMNS, POINTS, MOST_ROWS, MOST_COLUMNS = 10, 5, 20, 2000, 50

# FasterRisk 0.1.10 calls a method by a name that NumPy has dropped.
_mended = {}
exec(inspect.getsource(rounding).replace(".tostring()", ".tobytes()"), _mended)
rounding.starRaySearchModel.star_ray_search_scale_and_round = _mended[
    "starRaySearchModel"
].star_ray_search_scale_and_round


def candidate_lines(train, test):
    """Both sides as 0 and 1, and each line's column."""
    both, lines, owners = pd.concat([train, test], ignore_index=True), [], []
    for place, (name, column) in enumerate(both.items()):
        if column.dtype.kind in "iuf":
            cuts = train[name].quantile(np.arange(1, 10) / 10, interpolation="lower").dropna().unique()
            own = [column <= cut for cut in cuts]
        else:
            own = [column == level for level in train[name].value_counts().index[:20]]
        own = [each.to_numpy(float) for each in (*own, column.isna()) if 0 < each[: len(train)].mean() < 1]
        lines += own
        owners += [place] * len(own)
    return np.transpose(lines)[: len(train)], np.transpose(lines)[len(train) :], np.array(owners)


def fasterrisk(train, is_case, test, n_lines):
    X, new, owners = candidate_lines(train, test)
    strengths = pd.Series(np.abs((is_case - is_case.mean()) @ X) / X.std(axis=0)).groupby(owners).max()
    used = np.isin(owners, strengths.nlargest(MOST_COLUMNS).index)
    groups = np.unique(owners[used], return_inverse=True)[1]
    start = time.process_time()
    optimizer = RiskScoreOptimizer(
        X[:, used], 2.0 * is_case - 1, n_lines, group_sparsity=N_COLUMNS, featureIndex_to_groupIndex=groups
    )
    optimizer.optimize()
    seconds = time.process_time() - start
    return RiskScoreClassifier(*optimizer.get_models(0)).predict_prob(new[:, used]), seconds


def count_lines(formula):
    """As FasterRisk counts them: one for each cut-off, and for each level or gap with points of its own."""
    count = 0
    for term in formula["terms"]:
        (values,) = term["values"]
        count += len(values) - (1 if term["knots"] else max(map(values.count, values), default=0))
        count += term["gap_share"] > 0 and term["gap"][0] not in values[-1:]
    return max(1, count)


def ours(train, **options):
    model = ParetoClassifier(max_features=N_COLUMNS, pick="best", n_jobs=1, **options)
    return model.fit(train.X, train.y.astype("category"))


def one_split(name, seed):
    warnings.simplefilter("ignore")
    train, test = tables.split(name, seed, MOST_ROWS)
    curves = {"Curves": ours(train, max_pairs=0), "Curves and pairs": ours(train)}
    start = time.process_time()
    score = ours(train, points=POINTS)
    seconds, case = time.process_time() - start, score.classes_[1]
    n_lines, risks = count_lines(score.model_.formula), judging.predicted(score, test.X)
    cached = Memory(os.environ.get("BENCHMARK_CACHE"), verbose=0).cache(fasterrisk)
    theirs, their_seconds = cached(train.X, (train.y == case).to_numpy(float), test.X, n_lines)
    return {
        "Table": name,
        "Points": judging.score(test.y, risks),
        "FasterRisk": roc_auc_score(test.y == case, theirs),
        **{title: judging.score(test.y, judging.predicted(each, test.X)) for title, each in curves.items()},
        "Slope": judging.slope(test.y, risks),
        "Lines": n_lines,
        "Seconds": seconds,
        "FasterRisk's seconds": their_seconds,
    }


def main():
    halves = [[name for name in half if tables.load(name).y.nunique() == 2] for half in tables.CLASSES]
    tasks = [(name, seed) for seed in range(N_SPLITS) for half in halves for name in half]
    by_table = pd.DataFrame(Parallel(-1, verbose=5)(delayed(one_split)(*task) for task in tasks)).groupby(
        "Table", sort=False
    )
    table = by_table.mean().assign(Slope=by_table["Slope"].median())
    parts = {"Development tables": halves[0], "Other tables": halves[1], "All": list(table.index)}
    for title, names in parts.items():
        table.loc[f"**{title}**"] = table.loc[names].mean()
        table.loc[f"**{title}**", "Slope"] = table.loc[names, "Slope"].median()
    for name, form in {
        "Slope": "{:.2f}",
        "Lines": "{:.0f}",
        "Seconds": "{:.2f}",
        "FasterRisk's seconds": "{:.1f}",
    }.items():
        table[name] = table[name].map(form.format)
    common.print_frame("Mean held-out AUC, and the median calibration slope of the points:", table, 4)


if __name__ == "__main__":
    from points import main  # so that the workers import this module, and mend FasterRisk too

    main()
