"""The genetic algorithm and forward selection on arrhythmia, beside other libraries' on one thread.

Both sides get 5-NN, the same ten folds, the same columns and the same number of subsets to score. Our times
are those of a whole `fit` on the raw table. Every error in the table is measured by one scorer, ours.
"""

import random

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.neighbors import KNeighborsClassifier
from sklearn_genetic import GAFeatureSelectionCV
from threadpoolctl import threadpool_limits

from featurefront import GeneticSelector, ParetoSelector, SelectionProblem

import common

PEER_GENERATIONS, N_STEPS, N_SEEDS = 10, 2, 5


def described(problem, masks):
    errors, sizes, _ = problem.evaluate(masks).T
    worst = f" (worst {errors.max():.3f})" if len(masks) > 1 else ""
    return f"{np.median(errors):.3f}{worst}", f"{np.median(sizes):g}"


def genetic_rows(problem, X, y):
    random.seed(0)  # the peer draws from the global generators
    np.random.seed(0)  # noqa: NPY002
    peer = GAFeatureSelectionCV(
        KNeighborsClassifier(5), cv=problem.splits, generations=PEER_GENERATIONS, verbose=False
    )
    theirs = common.seconds(peer.fit, common.prepared(X), y)
    n_subsets = len(peer.fitness_cache)  # its repeats are free, while ours count
    selectors = [
        GeneticSelector(cv=problem.splits, max_evaluations=n_subsets, random_state=seed)
        for seed in range(N_SEEDS)
    ]
    ours = np.median([common.seconds(selector.fit, X, y) for selector in selectors])
    masks = [selector.get_support() for selector in selectors]
    yield "sklearn-genetic-opt", n_subsets, *described(problem, [peer.support_]), f"{theirs:.1f} s"
    time = f"{ours:.2f} s ({theirs / ours:.0f}x)"
    yield f"`GeneticSelector`, median of {N_SEEDS} seeds", n_subsets, *described(problem, masks), time


def forward_rows(problem, X, y):
    matrix, knn, options = common.prepared(X), KNeighborsClassifier(5), {"cv": problem.splits}
    own = ParetoSelector(
        algorithm="forward", min_features=N_STEPS, max_features=N_STEPS, pick="best", **options
    )
    ours = np.median([common.seconds(own.fit, X, y) for _ in range(N_SEEDS)])
    first = SequentialFeatureSelector(knn, n_features_to_select=N_STEPS, **options)
    second = MlxtendSelector(knn, k_features=N_STEPS, **options)
    times = [common.seconds(peer.fit, matrix, y) for peer in (first, second)]
    masks = first.get_support(), np.isin(range(X.shape[1]), second.k_feature_idx_)
    count = sum(X.shape[1] - step for step in range(N_STEPS))
    for name, mask, theirs in zip(("scikit-learn", "mlxtend"), masks, times, strict=True):
        yield f"{name}, forward", count, *described(problem, [mask]), f"{theirs:.1f} s"
    time = f"{ours:.2f} s ({times[0] / ours:.0f}x, {times[1] / ours:.0f}x)"
    yield '`algorithm="forward"`', own.n_evaluations_, *described(problem, [own.get_support()]), time


def main():
    X, y = common.arrhythmia()
    X = X.drop(columns=list(SelectionProblem(X, y).set_aside))
    problem = SelectionProblem(X, y)
    GeneticSelector(max_evaluations=200).fit(X, y)
    with threadpool_limits(1):  # the peers' libraries were loaded before `common` could limit them
        rows = [*genetic_rows(problem, X, y), *forward_rows(problem, X, y)]
    common.print_table(["Search", "Subsets", "Search error", "Features", "Time"], rows)


if __name__ == "__main__":
    main()
